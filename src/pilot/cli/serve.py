"""`pilot serve`."""


def serve() -> None:
    raise NotImplementedError
