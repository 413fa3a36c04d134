"""`pilot bench verify`."""


def verify() -> None:
    raise NotImplementedError
