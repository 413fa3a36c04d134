"""`pilot mcp`."""


def mcp() -> None:
    raise NotImplementedError
