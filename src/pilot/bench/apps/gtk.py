"""Order Desk in GTK 3."""

from __future__ import annotations

import importlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pilot.bench.apps.folder import Look, ShopFolder
from pilot.bench.apps.shop import CHECKED, POLL_MS, TITLE, UNCHECKED, Dialog, Field, Page, Shop

importlib.import_module("gi").require_versions({"Gtk": "3.0", "Gdk": "3.0"})
Gdk, GLib, Gtk = (importlib.import_module(f"gi.repository.{name}") for name in ("Gdk", "GLib", "Gtk"))

_STYLE = b".heading {font-size: 150%; font-weight: bold} .saved {color: #26924f} .problem {color: #e5484d}"
_ACCENTS = {"Save": "suggested-action", "New order": "suggested-action"}


class Desk:
    def __init__(self, folder: ShopFolder):
        self._folder = folder
        self._shop = Shop(folder)
        self._look: Look | None = None
        self._page: Page | None = None
        self._dialog: Any = None
        self._readers: dict[str, Callable[[], str]] = {}
        self._row: int | None = None
        self._window = Gtk.Window(title=TITLE)
        self._window.connect("destroy", Gtk.main_quit)
        self._window.connect_after("key-press-event", self._on_key)
        style = Gtk.CssProvider()
        style.load_from_data(_STYLE)
        Gtk.StyleContext.add_provider_for_screen(self._window.get_screen(), style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
        self._answer()
        GLib.timeout_add(POLL_MS, self._follow_setup)

    def _follow_setup(self) -> bool:
        if self._shop.outdated:
            if self._dialog:
                self._dialog.response(Gtk.ResponseType.DELETE_EVENT)
            self._shop, self._look = Shop(self._folder), None
            self._answer()
        return True

    def _answer(self) -> None:
        self._draw()
        GLib.idle_add(self._shop.drawn, priority=GLib.PRIORITY_LOW)

    def _draw(self) -> None:
        shop = self._shop
        if shop.page is not self._page:
            self._page, self._readers, self._row = None, {}, None
            if old := self._window.get_child():
                old.destroy()
            self._window.add(self._build(shop.page))
            self._page = shop.page
            if shop.look != self._look:
                self._restyle(shop.look)
            self._window.show_all()
        if shop.dialog and not self._dialog:
            self._show_dialog(shop.dialog)

    def _restyle(self, look: Look) -> None:
        self._look, settings = look, Gtk.Settings.get_default()
        settings.props.gtk_application_prefer_dark_theme = look.dark
        settings.props.gtk_font_name = f"{look.font} {10 * look.scale:g}"
        self._window.resize(*look.size)
        self._window.move(*look.position)

    def _build(self, page: Page) -> Any:
        box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=14, margin=20)
        texts = {"heading": page.heading, "saved": page.message, "problem": page.error, "notice": page.notice}
        for style, text in texts.items():
            if text:
                label = Gtk.Label(label=text, xalign=0, wrap=True)
                label.get_style_context().add_class(style)
                box.add(label)
        box.add(self._form(page) if page.fields else self._table(page))
        buttons = Gtk.Box(spacing=10, homogeneous=True, halign=Gtk.Align.START)
        for name in page.buttons:
            button = Gtk.Button(label=name)
            button.get_style_context().add_class(_ACCENTS.get(name, "plain"))
            button.connect("clicked", lambda it: self._press(it.get_label()))
            buttons.add(button)
        box.add(buttons)
        if not page.fields:
            return box
        scroller = Gtk.ScrolledWindow(hscrollbar_policy=Gtk.PolicyType.NEVER)
        scroller.add(box)
        return scroller

    def _form(self, page: Page) -> Any:
        grid = Gtk.Grid(row_spacing=12, column_spacing=18, margin_bottom=8)
        for line, field in enumerate(page.fields):
            widget = self._control(field)
            widget.connect("button-press-event", self._on_click)
            grid.attach(widget, 1, line, 1, 1)
            if line == 0 and not page.notice:
                widget.connect("map", Gtk.Widget.grab_focus)
            if field.kind != "check":
                grid.attach(Gtk.Label(label=field.label, xalign=0, mnemonic_widget=widget), 0, line, 1, 1)
        return grid

    def _control(self, field: Field) -> Any:
        if field.kind == "check":
            check = Gtk.CheckButton(label=field.label, active=field.value == CHECKED, halign=Gtk.Align.START)
            self._readers[field.label] = lambda: CHECKED if check.get_active() else UNCHECKED
            return check
        options = Gtk.ListStore(str)
        for option in field.options:
            options.append([option])
        if field.kind == "choice":
            choice = Gtk.ComboBoxText(model=options, active=field.options.index(field.value))
            self._readers[field.label] = choice.get_active_text
            return choice
        entry = Gtk.Entry(text=field.value, width_chars=34)
        if field.options:
            entry.set_completion(Gtk.EntryCompletion(model=options))
            entry.get_completion().set_text_column(0)
        entry.connect("focus-out-event", lambda *_: self._on_leave(entry, field.label))
        entry.connect("activate", lambda _: self._press("Save"))
        self._readers[field.label] = entry.get_text
        return entry

    def _table(self, page: Page) -> Any:
        store = Gtk.ListStore(*[str] * len(page.columns))
        for row in page.rows:
            store.append(row)
        table = Gtk.TreeView(model=store, enable_search=False)
        for index, title in enumerate(page.columns):
            column = Gtk.TreeViewColumn(title, Gtk.CellRendererText(ypad=4, xpad=6), text=index)
            column.set_expand(True)
            table.append_column(column)
        table.get_selection().set_mode(Gtk.SelectionMode.SINGLE if page.selectable else Gtk.SelectionMode.NONE)
        table.get_selection().connect("changed", self._on_select)
        table.connect("row-activated", lambda *_: self._press("Open"))
        scroller = Gtk.ScrolledWindow(vexpand=True, shadow_type=Gtk.ShadowType.IN)
        scroller.add(table)
        return scroller

    def _show_dialog(self, dialog: Dialog) -> None:
        def respond(_: Any, index: int) -> None:
            self._dialog.destroy()
            self._dialog = None
            self._shop.answer(dialog.buttons[index] if index >= 0 else None)
            self._draw()

        self._dialog = Gtk.MessageDialog(transient_for=self._window, modal=True, title=dialog.title, text=dialog.text)
        for index, name in enumerate(dialog.buttons):
            self._dialog.add_button(name, index)
        self._dialog.connect("response", respond)
        self._dialog.show()

    def _press(self, button: str) -> None:
        shop, row, values = self._shop, self._row, {label: read() for label, read in self._readers.items()}

        def answer() -> None:
            shop.press(button, values, row)
            self._answer()

        if button in shop.page.buttons:
            GLib.timeout_add(round(1000 * shop.setup.delay), answer)

    def _on_click(self, _: Any, event: Any) -> None:
        if event.type == Gdk.EventType.BUTTON_PRESS:
            time.sleep(self._shop.setup.delay * self._shop.setup.sluggish)
            self._answer()

    def _on_key(self, _: Any, event: Any) -> None:
        if event.keyval == Gdk.KEY_Escape:
            self._press("Cancel")

    def _on_leave(self, entry: Any, label: str) -> None:
        if self._page:
            entry.set_text(self._shop.leave(label, entry.get_text()))
            GLib.idle_add(self._draw)

    def _on_select(self, selection: Any) -> None:
        rows = selection.get_selected_rows()[1]
        if self._page and rows:
            self._row = rows[0][0]
            self._shop.select()
            GLib.idle_add(self._draw)


def main(folder: str) -> None:
    GLib.set_prgname("order-desk")
    Desk(ShopFolder(Path(folder)))
    Gtk.main()
