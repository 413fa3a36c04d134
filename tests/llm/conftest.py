import socket

import pytest


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """A mistake in a test or in Pilot must not reach a real provider, a proxy or a metadata service."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "*")
    resolve, connect, strays = socket.getaddrinfo, socket.socket.connect, []

    def allow(host):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            strays.append(host)
            raise OSError(f"{host} is not the test's own server")

    def guarded_resolve(host, *rest, **options):
        allow(host)
        return resolve(host, *rest, **options)

    def guarded_connect(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            allow(address[0])
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", guarded_resolve)
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)
    yield
    assert strays == []
