"""`pilot bench bridges`."""


def bridges() -> None:
    raise NotImplementedError
