"""Uploaded sheets. They are kept for a while, since a batch that is resumed reads its sheet again."""

from __future__ import annotations

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from pilot.actions.values import names_in
from pilot.api.wire import NotFoundError, View
from pilot.client.rows import unused_columns
from pilot.core.errors import UsageError
from pilot.core.home import private_folder
from pilot.playbooks.model import Playbook
from pilot.playbooks.sheets import read_sheet
from pilot.storage.files import write_private
from pilot.storage.runs import new_run_id

KEPT_FOR = timedelta(days=30)
_PREVIEW_ROWS = 5


class UploadedSheet(View):
    id: str
    name: str
    columns: list[str]
    unused: list[str]
    """The columns that the playbook knows nothing of. A replay may need them in `ignore`."""
    rows: int
    preview: list[list[str]]


def keep_sheet(home: Path, name: str, data: bytes, playbook: Playbook | None) -> UploadedSheet:
    for old in private_folder(home, "sheets").iterdir():
        if time.time() - old.stat().st_mtime > KEPT_FOR.total_seconds():
            shutil.rmtree(old, ignore_errors=True)
    folder = private_folder(home, "sheets", new_run_id())
    path = folder / (re.sub(r"[^\w. ()-]", "_", name)[-48:].lstrip(". ") or "sheet")
    write_private(path, data)
    try:
        with known_by_name(path):
            sheet = read_sheet(path, optional=playbook.inputs if playbook else ())
    except UsageError:
        shutil.rmtree(folder)
        raise
    preview = [[row.values.get(it, "") for it in sheet.columns] for row in sheet.rows[:_PREVIEW_ROWS]]
    unused = unused_columns(sheet, playbook, names_in(playbook.check or "")) if playbook else []
    return UploadedSheet(
        id=folder.name, name=path.name, columns=[*sheet.columns], unused=unused, rows=len(sheet.rows), preview=preview
    )


@contextmanager
def known_by_name(path: Path) -> Iterator[None]:
    """Whoever uploaded a sheet does not know the folder in which it is kept, so errors leave that out."""
    try:
        yield
    except UsageError as error:
        raise UsageError(str(error).replace(str(path), path.name)) from None


def sheet_path(home: Path, sheet_id: str) -> Path:
    if re.fullmatch(r"[0-9a-f]{12}", sheet_id) and (found := next(home.glob(f"sheets/{sheet_id}/*"), None)):
        return found
    raise NotFoundError(f"There is no sheet {sheet_id[:80]!r}. Upload it to /api/sheets.")
