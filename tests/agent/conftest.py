from tests.playbooks.conftest import open_till, till  # noqa: F401
