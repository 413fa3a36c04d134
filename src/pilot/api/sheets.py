"""Uploaded sheets. They are kept for a while, since a batch that is resumed reads its sheet again."""

from __future__ import annotations

import re
import shutil
import time
from datetime import timedelta
from pathlib import Path

from pilot.api.wire import NotFoundError, View
from pilot.core.errors import UsageError
from pilot.core.home import private_folder
from pilot.playbooks.sheets import read_sheet
from pilot.storage.files import write_private
from pilot.storage.runs import new_run_id

KEPT_FOR = timedelta(days=30)
_PREVIEW_ROWS = 5


class UploadedSheet(View):
    id: str
    name: str
    columns: list[str]
    rows: int
    preview: list[list[str]]


def keep_sheet(home: Path, name: str, data: bytes, wanted: list[str]) -> UploadedSheet:
    """`wanted` are the names that point to the header."""
    for old in private_folder(home, "sheets").iterdir():
        if time.time() - old.stat().st_mtime > KEPT_FOR.total_seconds():
            shutil.rmtree(old, ignore_errors=True)
    folder = private_folder(home, "sheets", new_run_id())
    path = folder / (re.sub(r"[^\w. -]", "_", name)[-48:].lstrip(". ") or "sheet")
    write_private(path, data)
    try:
        sheet = read_sheet(path, optional=wanted)
    except UsageError as error:
        shutil.rmtree(folder)
        raise UsageError(str(error).replace(f"{folder}/", "")) from None
    preview = [[row.values.get(it, "") for it in sheet.columns] for row in sheet.rows[:_PREVIEW_ROWS]]
    return UploadedSheet(
        id=folder.name, name=path.name, columns=[*sheet.columns], rows=len(sheet.rows), preview=preview
    )


def sheet_path(home: Path, sheet_id: str) -> Path:
    if re.fullmatch(r"[0-9a-f]{12}", sheet_id) and (found := next(home.glob(f"sheets/{sheet_id}/*"), None)):
        return found
    raise NotFoundError(f"There is no sheet {sheet_id[:80]!r}. Upload it to /api/sheets.")
