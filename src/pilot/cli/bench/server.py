"""`pilot bench server`."""


def server() -> None:
    raise NotImplementedError
