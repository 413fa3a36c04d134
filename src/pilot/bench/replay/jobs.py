"""The jobs that are learned and replayed: their data, their right write, and what a model does in the first run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pilot.bench.apps.folder import Look, Setup, Write
from pilot.core.element import Element, Snapshot
from pilot.core.errors import ModelError

App = Literal["web", "gtk", "calc", "tk"]
Kind = Literal["order", "edit", "delete", "price", "append"]
Step = str | Callable[[Snapshot], str]
"""An action, or how to write it from what the model was shown."""


@dataclass(frozen=True)
class Work:
    """What a job is, whichever application it is done in."""

    kind: Kind
    task: str
    write: Write
    example: Mapping[str, str]
    values: Mapping[str, str]
    """For the replays."""
    key: str
    """The parameter that names one of the setup's rows."""
    setup: Setup

    def write_for(self, values: Mapping[str, str]) -> Write:
        return tuple(part.format_map(values) for part in self.write)


@dataclass(frozen=True)
class Job:
    name: str
    app: App
    work: Work
    replies: Sequence[Sequence[Step]]

    @property
    def setup(self) -> Setup:
        large = self.app in ("web", "calc")
        return replace(self.work.setup, look=Look((10, 30), (1100, 680)) if large else Look())


_CUSTOMERS = (
    ("Acme Tools", "Ben Okafor", "555-0141", "Bristol"),
    ("Birch Cafe", "Mia Chen", "555-0172", "Durham"),
    ("Castle Books", "Omar Aziz", "555-0113", "Exeter"),
    ("Dunn Farms", "Eva Novak", "555-0184", "Hereford"),
    ("Elm Dental", "Raj Patel", "555-0155", "Ipswich"),
    ("Smith 12", "Zoe Martin", "555-0126", "Kendal"),
    ("Fox Garage", "Tom Berg", "555-0197", "Lincoln"),
    ("Grant Legal", "Ann Moreau", "555-0168", "Norwich"),
    ("Hill School", "Leo Rossi", "555-0139", "Preston"),
)
_PRICES = (
    ("Paper", "Clips", "4.2", "310"),
    ("Envelopes", "Stamps", "2.75", "120"),
    ("Binder", "Dividers", "3.4", "85"),
    ("Stapler", "Staples", "8.9", "42"),
    ("Labels", "Tape", "5.15", "64"),
    ("Toner 12", "Drum", "54.5", "18"),
    ("Marker", "Eraser", "1.6", "230"),
    ("Notebook", "Pencil", "2.3", "150"),
    ("Scissors", "Ruler", "6.45", "27"),
)

ORDER = Work(
    "order",
    "Enter an express order for {customer} with the reference {reference}: {quantity} of {product}.",
    ("order", "{customer}", "{reference}", "{product}", "{quantity}", "express"),
    {"customer": "Ada Lovelace", "reference": "PO-48213", "product": "Stapler", "quantity": "14"},
    {"customer": "Grace Hopper", "reference": "PO-77562", "product": "Toner 12", "quantity": "37"},
    "product",
    Setup(suggestions=("Ada Lindqvist", "Alan Turing", "Graham Bell")),
)
EDIT = Work(
    "edit",
    "Change the town of the customer {customer} to {town}.",
    ("update", "{customer}", "Town", "{town}"),
    {"customer": "Dunn Farms", "town": "Salisbury"},
    {"customer": "Smith 12", "town": "Harrogate"},
    "customer",
    Setup("customers", _CUSTOMERS),
)
DELETE = Work(
    "delete",
    "Delete the customer {customer}.",
    ("delete", "{customer}"),
    {"customer": "Dunn Farms"},
    {"customer": "Smith 12"},
    "customer",
    EDIT.setup,
)
PRICE = Work(
    "price",
    "Set the price of {product} to {price}, and save the file.",
    ("update", "{product}", "Price", "{price}"),
    {"product": "Stapler", "price": "9.35"},
    {"product": "Toner 12", "price": "61.25"},
    "product",
    Setup(rows=_PRICES),
)
APPEND = Work(
    "append",
    "Add {product} under the last row, sold with {companion}, at {price} with {stock} in stock. Save the file.",
    ("append", "{product}", "{companion}", "{price}", "{stock}"),
    {"product": "Lamp", "companion": "Bulb", "price": "19.95", "stock": "33"},
    {"product": "Shelf 40", "companion": "Bracket", "price": "27.5", "stock": "76"},
    "product",
    PRICE.setup,
)


def _seen(screen: Snapshot, caption: str, role: str | None = None, row: str | None = None) -> Element:
    for it in screen.elements:
        # OCR takes borders for letters, and joins a label to the field beside it. A model sees past both.
        roughly = it.source == "ocr" and f"{it.caption.lstrip('|[_ ')} ".startswith((f"{caption} ", f"{caption}|"))
        if (roughly or it.caption == caption) and role in (None, it.role) and row in (None, it.row):
            return it
    raise ModelError(f"The first run's script does not see {caption!r} on the screen.")


def _numbered(action: str, role: str, caption: str, row_of: str | None = None) -> Step:
    def step(screen: Snapshot) -> str:
        row = _seen(screen, row_of).row if row_of else None
        return action.format(f"element={_seen(screen, caption, role, row).id}")

    return step


def _beside(action: str, label: str) -> Step:
    """By coordinates, as a model aims at a field that only the screenshot shows."""

    def step(screen: Snapshot) -> str:
        box = _seen(screen, label).box
        return action.format(f"x={box.x + 220}, y={box.center.y}")

    return step


def _click_text(text: str) -> Step:
    return lambda screen: f"click(element={_seen(screen, text).id})"


def _click(description: str) -> str:
    return f'click(description="{description}")'


_SAVE_SHEET = (('press("ctrl+s")', 'wait(30, until_text="Confirm File Format")'), ['press("enter")'])
_JOBS = (
    Job("web-order", "web", ORDER, [
        [_numbered("click({})", "button", "New order")],
        [
            _numbered('type("Ada Lovelace", {})', "textbox", "Customer"),
            'press("tab")',
            'type("PO-48213")',
            _numbered('type("Stapler", {})', "combobox", "Product"),
            _numbered('type("14", {})', "textbox", "Quantity"),
            _numbered("click({})", "checkbox", "Express"),
        ],
        [_numbered("click({})", "button", "Save")],
    ]),
    Job("web-edit", "web", EDIT, [
        [_numbered("click({})", "button", "Open", row_of="Dunn Farms")],
        [_numbered('type("Salisbury", {}, overwrite=True)', "textbox", "Town"), _click("Save button")],
    ]),
    Job("gtk-order", "gtk", ORDER, [
        [_click("New order button")],
        [
            'type("Ada Lovelace", description="Customer field")',
            'type("PO-48213", description="Reference field")',
            'type("Stapler", description="Product combobox")',
            'type("14", description="Quantity field")',
            _click("Express checkbox"),
        ],
        [_click("Save button")],
    ]),
    Job("gtk-delete", "gtk", DELETE, [
        [_numbered("click({})", "cell", "Dunn Farms"), _numbered("click({})", "button", "Delete")],
        [_click("Delete button")],
    ]),
    Job("calc-price", "calc", PRICE, [['type("9.35", description="cell C5", enter=True)'], *_SAVE_SHEET]),
    Job("calc-append", "calc", APPEND, [
        [_click("cell A11"), r'type("Lamp\tBulb\t19.95\t33", enter=True)'],
        *_SAVE_SHEET,
    ]),
    Job("tk-order", "tk", ORDER, [
        [_click_text("New order")],
        [
            _beside('type("Ada Lovelace", {})', "Customer"),
            'press("tab")',
            'type("PO-48213")',
            _beside("click({})", "Product"),
        ],
        [_click("Stapler")],
        [_beside('type("14", {})', "Quantity")],
        [_click_text("Express")],
        [_click_text("Save")],
    ]),
    Job("tk-edit", "tk", EDIT, [
        [_click("Dunn Farms"), _click_text("Open")],
        [_beside('type("Salisbury", {}, overwrite=True)', "Town")],
        [_click_text("Save")],
    ]),
)  # fmt: skip
JOBS = {job.name: job for job in _JOBS}
