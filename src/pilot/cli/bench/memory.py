"""`pilot bench memory`."""


def memory() -> None:
    raise NotImplementedError
