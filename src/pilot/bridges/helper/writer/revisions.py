"""Text that is deleted as a tracked change is still in the document, but must be neither read nor matched."""

from __future__ import annotations

from collections.abc import Iterator

from pilot.bridges.helper.office.bindings import Uno, parts
from pilot.bridges.helper.office.documents import Document


def is_table(part: Uno) -> bool:
    return bool(part.supportsService("com.sun.star.text.TextTable"))


def paragraphs_in(text: Uno) -> Iterator[Uno]:
    """Those in its tables too."""
    for part in parts(text):
        if is_table(part):
            for name in part.getCellNames():
                yield from paragraphs_in(part.getCellByName(name))
        else:
            yield part


class Revisions:
    def __init__(self, doc: Document):
        self.exist = bool(doc.model.Redlines.hasElements())
        self._runs: dict[Uno, list[tuple[Uno, bool]]] = {}
        # A deletion is marked only at its two ends, which may be paragraphs apart.
        is_deleted = False
        for paragraph in paragraphs_in(doc.model.Text) if self.exist else ():
            is_deleted = self._scan(paragraph, is_deleted)

    def runs_of(self, paragraph: Uno) -> list[Uno]:
        return [run for run, is_deleted in self._marked(paragraph) if not is_deleted]

    def text_of(self, paragraph: Uno) -> str:
        if not self.exist:
            return str(paragraph.getString())
        return "".join(it.getString() for it in self.runs_of(paragraph))

    def text_in(self, area: Uno) -> str:
        """Of a cell, a header or a footer."""
        return "\n".join(map(self.text_of, paragraphs_in(area))) if self.exist else str(area.getString())

    def is_kept(self, found: Uno) -> bool:
        if not self.exist:
            return True
        order = found.getText().compareRegionStarts
        return not any(
            is_deleted and order(run.getStart(), found.getEnd()) > 0 and order(found.getStart(), run.getEnd()) > 0
            for run, is_deleted in self._marked(found.getStart().TextParagraph)
        )

    def _marked(self, paragraph: Uno) -> list[tuple[Uno, bool]]:
        if paragraph not in self._runs:
            self._scan(paragraph, False)
        return self._runs[paragraph]

    def _scan(self, paragraph: Uno, is_deleted: bool) -> bool:
        runs = self._runs[paragraph] = []
        for run in parts(paragraph):
            if run.TextPortionType != "Redline":
                runs.append((run, is_deleted))
            elif run.RedlineType == "Delete":
                is_deleted = run.IsStart
        return is_deleted
