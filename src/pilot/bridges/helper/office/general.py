"""The methods for documents of any kind."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pilot.bridges.helper.methods import Facts, Failure, Listing, Name, Refusal, files, listed, quote, reads
from pilot.bridges.helper.office.bindings import Uno, options, uno
from pilot.bridges.helper.office.connection import Office
from pilot.bridges.helper.office.documents import DELIMITED, Document, open_documents

_FORMATS = {
    "calc": {
        ".xlsx": "Calc MS Excel 2007 XML", ".ods": "calc8", ".xls": "MS Excel 97",
        ".csv": "Text - txt - csv (StarCalc)", ".fods": "OpenDocument Spreadsheet Flat XML",
        ".html": "HTML (StarCalc)", ".pdf": "calc_pdf_Export",
    },
    "writer": {
        ".docx": "MS Word 2007 XML", ".odt": "writer8", ".doc": "MS Word 97", ".rtf": "Rich Text Format",
        ".txt": "Text (encoded)", ".fodt": "OpenDocument Text Flat XML", ".html": "HTML (StarWriter)",
        ".pdf": "writer_pdf_Export",
    },
    "impress": {
        ".pptx": "Impress MS PowerPoint 2007 XML", ".odp": "impress8", ".ppt": "MS PowerPoint 97",
        ".fodp": "OpenDocument Presentation Flat XML", ".pdf": "impress_pdf_Export",
    },
    "draw": {".odg": "draw8", ".pdf": "draw_pdf_Export"},
}  # fmt: skip
_IN_UTF_8 = {".csv": "44,34,76", ".txt": "UTF8"}


@reads
def get_open_documents(office: Office) -> Listing:
    """Each with its kind and path, and whether it has unsaved changes."""
    active = office.desktop.getCurrentComponent()
    documents = open_documents(office)
    for doc in documents:
        doc.finish_typing()
    return Listing([
        {
            "document": doc.title, "kind": doc.kind, "path": doc.file and str(doc.file),
            "modified": doc.model.isModified(), "active": doc.model == active,
        }
        for doc in documents
    ])  # fmt: skip


@files
def save_document(doc: Document, output_path: Name | None = None) -> Facts:
    """Save in the file's own format with no dialog, or under a new name, whose extension gives the format."""
    if output_path:
        file = doc.office.call.file(output_path)
        if file.suffix.lower() == ".pdf":
            raise Refusal("A PDF cannot be edited further. Use export_to_pdf.")
        _require_room(doc, file)
        with writing(doc.office, file):
            doc.model.storeAsURL(file.as_uri(), _format_of(doc, file))
    else:
        _require_savable(doc)
        store(doc)
    return {"saved": str(doc.file or doc.title)}


@files
def save_all(office: Office) -> Facts:
    """Save each document that has unsaved changes."""
    documents = open_documents(office)
    for doc in documents:
        doc.finish_typing()
    modified = [doc for doc in documents if doc.model.isModified()]
    for doc in modified:
        _require_savable(doc)
    for doc in modified:
        store(doc)
    return {"saved": [str(doc.file or doc.title) for doc in modified]}


@files
def close_document(doc: Document, discard: bool = False) -> Facts:
    """Refuses if there are unsaved changes, unless they are to be discarded."""
    title = doc.title
    if not doc.is_open:
        raise Refusal(f"{quote(title)} is not open.")
    if doc.office.call.has_dialog:
        raise Refusal("LibreOffice has a dialog open. Answer that first.")
    if doc.model.isModified() and not discard:
        raise Refusal(f"{quote(title)} has unsaved changes. Save it first, or give discard=True.")
    doc.close()
    return {"closed": title}


@files
def convert_document(doc: Document, output_path: Name) -> Facts:
    """Write a copy in the format of the extension. A CSV takes the active sheet."""
    file = doc.office.call.file(output_path)
    if file == doc.file:
        raise Refusal("That is the document's own file. Use save_document, or give another name.")
    with writing(doc.office, file):
        doc.model.storeToURL(file.as_uri(), _format_of(doc, file))
    return {"written": str(file)}


@files
def export_to_pdf(doc: Document, output_path: Name) -> Facts:
    if Path(output_path).suffix.lower() != ".pdf":
        raise Refusal("The name of a PDF ends in .pdf.")
    return convert_document(doc, output_path)


def store(doc: Document) -> None:
    with _reporting(doc.file or doc.title):
        doc.model.store()


@contextmanager
def writing(office: Office, file: Path) -> Iterator[None]:
    if not office.exists(file.parent):
        raise Refusal(f"There is no folder {quote(file.parent)}.")
    with _reporting(file):
        yield


@contextmanager
def _reporting(file: object) -> Iterator[None]:
    try:
        yield
    except uno().getClass("com.sun.star.io.IOException") as error:
        raise Failure(f"Cannot write {quote(file)}. It may be read-only or in use, or the disk full.") from error


def _require_savable(doc: Document) -> None:
    if not doc.model.hasLocation() or doc.model.isReadonly():
        state = "is read-only" if doc.model.hasLocation() else "has no file yet"
        raise Refusal(f"{quote(doc.title)} {state}. Use save_document with an output_path.")
    if doc.file:
        _require_room(doc, doc.file)


def _require_room(doc: Document, file: Path) -> None:
    """The document would count as saved, and its other sheets would go when it is closed."""
    if doc.kind == "calc" and file.suffix.lower() in DELIMITED and doc.model.Sheets.Count > 1:
        raise Refusal(
            f"{quote(file.name)} can hold only one of the {doc.model.Sheets.Count} sheets. "
            "Save as .xlsx, or write the active sheet with convert_document."
        )


def _format_of(doc: Document, file: Path) -> tuple[Uno, ...]:
    formats, suffix = _FORMATS.get(doc.kind or "", {}), file.suffix.lower()
    if suffix not in formats:
        raise Refusal(f"{quote(doc.title)} cannot be written as {quote(suffix)}. Its formats are: {listed(formats)}.")
    return options(FilterName=formats[suffix], FilterOptions=_IN_UTF_8.get(suffix, ""), Overwrite=True)
