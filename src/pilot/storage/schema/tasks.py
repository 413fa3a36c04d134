"""The tables of the server's tasks."""

FORMAT_3: tuple[str, ...] = ()
