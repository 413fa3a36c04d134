"""Who may use the server: whoever has its token, or a key that stands in for it while this process lives."""

from __future__ import annotations

import hashlib
import secrets
from pathlib import Path

from pilot.core.errors import UsageError
from pilot.core.home import private_folder
from pilot.storage.files import write_private

TOKEN_FILE = "api-token"


class Access:
    def __init__(self, configured: str | None, home: Path):
        token = configured or _kept_token(private_folder(home) / TOKEN_FILE)
        # Digests are compared, so that the time of a look-up says nothing about a key.
        self._keys = {_digest(token)}
        self._tickets: set[bytes] = set()
        # A token that the user chose is not printed.
        self.link_key = self._new_key() if configured else token

    def admits(self, key: str) -> bool:
        return _digest(key) in self._keys

    def new_ticket(self) -> str:
        """For a browser's command line, which every user of the machine can read. It can be redeemed once."""
        ticket = secrets.token_urlsafe(32)
        self._tickets.add(_digest(ticket))
        return ticket

    def is_ticket(self, ticket: str) -> bool:
        return _digest(ticket) in self._tickets

    def redeem(self, ticket: str) -> str:
        if not self.is_ticket(ticket):
            raise UsageError("This route takes the ticket of a link that Pilot opened. A token needs no redeeming.")
        self._tickets.remove(_digest(ticket))
        return self._new_key()

    def _new_key(self) -> str:
        key = secrets.token_urlsafe(32)
        self._keys.add(_digest(key))
        return key


def _kept_token(path: Path) -> str:
    if token := path.exists() and path.read_text(encoding="utf-8-sig").strip():
        return token
    token = secrets.token_urlsafe(32)
    write_private(path, f"{token}\n".encode())
    return token


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
