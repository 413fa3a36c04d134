"""The tables of episodes and failure patterns."""

FORMAT_3: tuple[str, ...] = ()
