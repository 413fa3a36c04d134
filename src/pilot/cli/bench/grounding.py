"""`pilot bench grounding`."""


def grounding() -> None:
    raise NotImplementedError
