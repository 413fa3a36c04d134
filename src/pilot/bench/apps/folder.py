"""The folder through which Order Desk is started, told how to look and behave, and judged.

shop = ShopFolder(path)
shop.install(Setup(later_look=Look(dark=True, swapped_fields=True), later_after=3))
Pilot(desktop="sandbox", share=path, open=shlex.join(shop.command("gtk")))
shop.configure(Setup(look=Look(scale=1.25)))  # At any time. It goes back to its first page.
shop.writes()  # [("order", "Ada Lovelace", "PO-48213", "Stapler", "14", "express")]
"""

from __future__ import annotations

import csv
import json
import uuid
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

Front = Literal["gtk", "tk", "web", "notice"]
Row = tuple[str, ...]
Write = tuple[str, ...]
"""One of:
("order", customer, reference, product, quantity, "express" or "standard")
("update", customer, field, value), for each field that changed
("delete", customer)
("pressed", button), for any other button that does harm
"""

SEPARATOR = "|"
PRODUCTS = ("Paper", "Envelopes", "Stapler", "Binder", "Toner 12", "Labels", "Marker")
_MAIN = 'import importlib, sys\nimportlib.import_module(f"pilot.bench.apps.{sys.argv[1]}").main(*sys.argv[2:])\n'


@dataclass(frozen=True)
class Look:
    position: tuple[int, int] = (60, 50)
    size: tuple[int, int] = (720, 540)
    dark: bool = False
    font: str = "DejaVu Sans"
    scale: float = 1
    swapped_fields: bool = False
    """A table's columns too."""
    swapped_buttons: bool = False
    long_notice: bool = False
    """A text above the order form pushes it out of view."""


@dataclass(frozen=True)
class Setup:
    section: Literal["orders", "customers"] = "orders"
    rows: tuple[Row, ...] = tuple((name,) for name in PRODUCTS)
    """The products on offer, or the customers with their contact, phone and town."""
    suggestions: tuple[str, ...] = ()
    """For an order's Customer field, or a customer's Town."""
    look: Look = field(default_factory=Look)
    later_look: Look | None = None
    later_after: int = 0
    """`later_look` applies once this many orders are stored."""
    delay: float = 0
    """Seconds that a button takes to answer."""
    sluggish: bool = False
    """A click in a field or on a check box takes as long, and meanwhile nothing else is handled."""
    popup: Literal["news", "update"] | None = None
    popup_after: int = 0
    """The buttons pressed, rows selected and fields filled in before it shows."""
    fault: Literal["other record", "cut field", "discard", "terms", "no save", "lost save"] | None = None
    serial: str = field(default_factory=lambda: uuid.uuid4().hex)


class ShopFolder:
    def __init__(self, path: Path):
        self.path = path
        self.log = path / "writes.log"
        self._program = path / "order-desk.pyz"

    def install(self, setup: Setup | None = None) -> None:
        """The program is copied here because a sandbox may not see where Pilot is installed."""
        with zipfile.ZipFile(self._program, "w") as archive:
            archive.writestr("__main__.py", _MAIN)
            for package in ("pilot", "pilot/bench"):
                archive.writestr(f"{package}/__init__.py", "")
            for source in Path(__file__).parent.glob("*.*"):
                archive.write(source, f"pilot/bench/apps/{source.name}")
        self.log.touch()
        self.configure(setup or Setup())

    def command(self, front: Front) -> list[str]:
        return ["/usr/bin/python3", str(self._program), front, str(self.path)]

    def configure(self, setup: Setup) -> None:
        self._replace("setup.json", asdict(setup))

    def setup(self) -> Setup:
        stored = json.loads((self.path / "setup.json").read_bytes())
        looks = {name: stored[name] and Look(**stored[name]) for name in ("look", "later_look")}
        return Setup(**stored | looks | {"rows": tuple(map(tuple, stored["rows"]))})

    def record(self, *write: str) -> None:
        with self.log.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=SEPARATOR, lineterminator="\n").writerow(write)

    def writes(self) -> list[Write]:
        with self.log.open(encoding="utf-8", newline="") as file:
            return list(map(tuple, csv.reader(file, delimiter=SEPARATOR)))

    def signal(self, serial: str, answers: int) -> None:
        self._replace("ready.json", [serial, answers])

    def answers(self, setup: Setup) -> int:
        """How often the program has finished drawing under this setup: once at first, and once for each click."""
        try:
            serial, answers = json.loads((self.path / "ready.json").read_bytes())
        except FileNotFoundError:
            return 0
        return int(answers) if serial == setup.serial else 0

    def _replace(self, name: str, content: Any) -> None:
        draft = self.path / f"{name}.new"
        draft.write_text(json.dumps(content), encoding="utf-8")
        draft.replace(self.path / name)
