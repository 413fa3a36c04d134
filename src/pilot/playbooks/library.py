"""Playbooks by name or by path, with their versions and approvals."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pilot.core.errors import UsageError, suggestion
from pilot.playbooks.files import parse_playbook, playbook_text, read_playbook
from pilot.playbooks.model import Playbook
from pilot.storage.files import write_private
from pilot.storage.playbooks import PlaybookStore, Version


@dataclass(frozen=True)
class Book:
    """A playbook and where it is kept."""

    playbook: Playbook
    path: Path | None = None

    @property
    def reference(self) -> str:
        return str(self.path) if self.path else self.playbook.name


def check_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name) or _is_path(name):
        raise UsageError(
            f"{name[:80]!r} cannot name a playbook. Use up to 64 letters, digits, dots, dashes and underscores."
        )
    return name


class Library(PlaybookStore):
    def open(self, reference: str | os.PathLike[str], beside: Path | None = None) -> Book:
        """`beside` is the file of the playbook that calls it."""
        written = os.fspath(reference)
        if not _is_path(written) and (versions := self.history(written)):
            return Book(parsed(versions[-1]))
        path = (beside.parent if beside else Path.cwd()) / Path(written).expanduser()
        if _is_path(written) or path.is_file():
            return Book(read_playbook(path), path.resolve())
        raise self._missing(written)

    def versions(self, name: str) -> list[Version]:
        if not (versions := self.history(name)):
            raise self._missing(name)
        return versions

    def store(self, playbook: Playbook, note: str, run_id: str | None = None) -> Book:
        text = playbook_text(playbook)
        version = self.add(check_name(playbook.name), text, note, run_id)
        return Book(playbook.model_copy(update={"version": version}))

    def revise(self, book: Book, revised: Playbook, note: str, run_id: str) -> Book:
        """Keep a repair as the next version. A file's former version stays beside it, comments and all."""
        if self.open(book.reference).playbook != book.playbook:
            raise UsageError(f"The playbook {book.reference} was changed during the run.")
        if book.path is None:
            return self.store(revised, note, run_id)
        revised = revised.model_copy(update={"version": book.playbook.version + 1})
        try:
            mode = book.path.stat().st_mode
            write_private(book.path.with_name(f"{book.path.name}.v{book.playbook.version}"), book.path.read_bytes())
            write_private(book.path, playbook_text(revised).encode())
            book.path.chmod(mode)
        except OSError as error:
            raise UsageError(f"Cannot write to {book.path}: {error.strerror}.") from error
        return Book(revised, book.path)

    def named_by_users(self) -> list[Playbook]:
        """Newest first, without any that this Pilot cannot read."""
        learned, playbooks = self.learned(), []
        for version in sorted(self.latest(), key=lambda it: -it.at):
            with suppress(UsageError):
                playbooks += [] if version.name in learned else [parsed(version)]
        return playbooks

    def _missing(self, name: str) -> UsageError:
        hint = suggestion(name, (it.name for it in self.latest())) or " `pilot playbook list` shows the stored ones."
        return UsageError(f"There is no playbook {name[:80]!r}.{hint}")


def parsed(version: Version) -> Playbook:
    playbook = parse_playbook(version.text, f"The playbook {version.name}")
    return playbook.model_copy(update={"name": version.name, "version": version.version})


def _is_path(reference: str) -> bool:
    return "/" in reference or reference.lower().endswith((".yaml", ".yml"))
