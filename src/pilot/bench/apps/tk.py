"""Order Desk in Tk, which has no accessibility tree."""

from __future__ import annotations

import tkinter as tk
from functools import partial
from pathlib import Path
from tkinter import font, ttk

from pilot.bench.apps.folder import Look, ShopFolder
from pilot.bench.apps.shop import CHECKED, POLL_MS, TITLE, UNCHECKED, Dialog, Field, Page, Shop, suggested

_WHEEL = {"<Button-4>": -1, "<Button-5>": 1}


class Desk:
    def __init__(self, root: tk.Tk, folder: ShopFolder):
        self._root = root
        self._folder = folder
        self._shop = Shop(folder, errors_in_dialogs=True)
        self._look: Look | None = None
        self._page: Page | None = None
        self._body = ttk.Frame(root)
        self._dialog: tk.Toplevel | None = None
        self._values: dict[str, tk.StringVar] = {}
        self._row: int | None = None
        root.title(TITLE)
        root.bind("<Escape>", lambda _: self._press("Cancel"))
        self._answer()
        self._follow_setup()

    def _follow_setup(self) -> None:
        if self._shop.outdated:
            self._close_dialog()
            self._shop, self._look = Shop(self._folder, errors_in_dialogs=True), None
            self._answer()
        self._root.after(POLL_MS, self._follow_setup)

    def _answer(self) -> None:
        self._draw()
        self._root.after_idle(self._shop.drawn)

    def _draw(self) -> None:
        shop = self._shop
        if shop.page is not self._page:
            self._page, self._values, self._row = shop.page, {}, None
            self._body.destroy()
            if shop.look != self._look:
                self._restyle(shop.look)
            self._body = ttk.Frame(self._root, padding=20)
            self._body.pack(fill="both", expand=True)
            self._build(shop.page)
        if shop.dialog and not self._dialog:
            self._show_dialog(shop.dialog)

    def _restyle(self, look: Look) -> None:
        self._look, pixels = look, round(14 * look.scale)
        for name in ("TkDefaultFont", "TkTextFont", "TkHeadingFont"):
            font.nametofont(name).configure(family=look.font, size=-pixels)
        ground, paper, ink = ("#303236", "#1f2023", "#eceef0") if look.dark else ("#ececec", "#ffffff", "#151515")
        style = ttk.Style()
        style.theme_use("clam")
        style.configure(".", background=ground, foreground=ink, fieldbackground=paper, insertcolor=ink, arrowcolor=ink)
        style.configure(".", bordercolor="#808285", lightcolor=ground, darkcolor=ground, troughcolor=paper)
        for name in (".", "TButton", "TCheckbutton", "TCombobox"):
            style.map(name, background=[("active", paper)], fieldbackground=[("readonly", paper)], foreground=[])
        style.configure("Treeview", background=paper, foreground=ink, rowheight=pixels * 2)
        style.configure("Treeview.Heading", background=ground)
        style.configure("Heading.TLabel", font=(look.font, -pixels * 3 // 2, "bold"))
        for option, colour in {
            "Listbox.background": paper,
            "Listbox.foreground": ink,
            "Canvas.background": ground,
        }.items():
            self._root.option_add(f"*{option}", colour)
        self._root.geometry("{}x{}+{}+{}".format(*look.size, *look.position))

    def _build(self, page: Page) -> None:
        body = self._scrolling() if page.notice else self._body
        ttk.Label(body, text=page.heading, style="Heading.TLabel").pack(anchor="w", pady=(0, 12))
        for text in filter(None, (page.message, page.notice)):
            ttk.Label(body, text=text).pack(anchor="w", pady=(0, 12))
        content, buttons = ttk.Frame(body), ttk.Frame(body)
        buttons.pack(side="bottom", anchor="nw", pady=(14, 0), expand=bool(page.fields))
        content.pack(fill="both", expand=not page.fields)
        for name in page.buttons:
            ttk.Button(buttons, text=name, command=partial(self._press, name)).pack(side="left", padx=(0, 10))
        for line, field in enumerate(page.fields):
            if field.kind != "check":
                ttk.Label(content, text=field.label).grid(row=line, column=0, sticky="w", padx=(0, 18))
            self._control(content, field).grid(row=line, column=1, sticky="we", pady=6)
        if page.columns:
            self._table(content, page)

    def _scrolling(self) -> ttk.Frame:
        canvas = tk.Canvas(self._body, highlightthickness=0, yscrollincrement=50)
        self._pack_with_scrollbar(self._body, canvas)
        inner = ttk.Frame(canvas)
        canvas.create_window(0, 0, window=inner, anchor="nw")
        inner.bind("<Configure>", lambda _: canvas.configure(scrollregion=canvas.bbox("all")))

        def scroll(units: int, _: object) -> None:
            if canvas.winfo_exists():
                canvas.yview_scroll(units, "units")

        for event, units in _WHEEL.items():
            self._root.bind(event, partial(scroll, units))
        return inner

    def _pack_with_scrollbar(self, parent: ttk.Frame, widget: tk.Canvas | ttk.Treeview) -> None:
        bar = ttk.Scrollbar(parent, command=widget.yview)
        bar.pack(side="right", fill="y")
        widget["yscrollcommand"] = bar.set
        widget.pack(fill="both", expand=True)

    def _control(self, parent: ttk.Frame, field: Field) -> tk.Widget:
        value = self._values[field.label] = tk.StringVar(value=field.value)
        if field.kind == "check":
            return ttk.Checkbutton(parent, text=field.label, variable=value, onvalue=CHECKED, offvalue=UNCHECKED)
        if field.kind == "choice":
            return ttk.Combobox(parent, textvariable=value, values=list(field.options), state="readonly")
        entry = ttk.Entry(parent, textvariable=value, width=30)
        entry.bind("<FocusOut>", lambda _: self._leave(field.label, value))
        entry.bind("<Return>", lambda _: self._press("Save"))
        if field.options:
            self._suggest(entry, value, field)
        return entry

    def _suggest(self, entry: ttk.Entry, value: tk.StringVar, field: Field) -> None:
        box = tk.Listbox(self._body, takefocus=False, exportselection=False, height=0)

        def show(_: object) -> None:
            box.place_forget()
            box.delete(0, "end")
            if names := suggested(field.options, value.get()):
                box.insert("end", *names)
                box.place(in_=entry, relx=0, rely=1, relwidth=1, bordermode="outside")
                box.lift()

        def close(_: object) -> str | None:
            was_open = box.winfo_ismapped()
            box.place_forget()
            return "break" if was_open else None

        def choose(event: tk.Event[tk.Listbox]) -> str | None:
            value.set(box.get(f"@0,{event.y}"))
            return close(event)

        value.trace_add("write", lambda *it: show(it))
        entry.bind("<Escape>", close)
        entry.bind("<FocusOut>", lambda _: box.place_forget(), add=True)
        box.bind("<Button-1>", choose)

    def _table(self, parent: ttk.Frame, page: Page) -> None:
        columns = list(page.columns)
        table = ttk.Treeview(parent, columns=columns, show="headings", selectmode="browse", height=4)
        for title in columns:
            table.heading(title, text=title, anchor="w")
            table.column(title, width=100)
        for index, row in enumerate(page.rows):
            table.insert("", "end", str(index), values=row)
        table.bind("<<TreeviewSelect>>", lambda _: self._select(table.selection()))
        table.bind("<Double-1>", lambda _: self._press("Open"))
        self._pack_with_scrollbar(parent, table)

    def _show_dialog(self, dialog: Dialog) -> None:
        def respond(button: str | None) -> None:
            self._close_dialog()
            self._shop.answer(button)
            self._draw()

        window = self._dialog = tk.Toplevel(self._root)
        window.title(dialog.title)
        window.transient(self._root)
        window.geometry(f"+{self._root.winfo_rootx() + 60}+{self._root.winfo_rooty() + 110}")
        window.protocol("WM_DELETE_WINDOW", partial(respond, None))
        window.bind("<Escape>", lambda _: respond(None))
        window.bind("<Visibility>", lambda _: window.grab_set())
        frame = ttk.Frame(window, padding=20)
        frame.pack()
        ttk.Label(frame, text=dialog.text).pack(pady=(0, 18))
        for name in reversed(dialog.buttons):
            ttk.Button(frame, text=name, command=partial(respond, name)).pack(side="right", padx=(10, 0))

    def _close_dialog(self) -> None:
        if self._dialog:
            self._dialog.destroy()
            self._dialog = None

    def _press(self, button: str) -> None:
        shop, row, values = self._shop, self._row, {label: it.get() for label, it in self._values.items()}

        def answer() -> None:
            shop.press(button, values, row)
            self._answer()

        if button in shop.page.buttons:
            self._root.after(round(1000 * shop.setup.delay), answer)

    def _leave(self, label: str, value: tk.StringVar) -> None:
        if (kept := self._shop.leave(label, value.get())) != value.get():
            value.set(kept)
        self._root.after_idle(self._draw)

    def _select(self, selection: tuple[str, ...]) -> None:
        if selection:
            self._row = int(selection[0])
            self._shop.select()
            self._draw()


def main(folder: str) -> None:
    root = tk.Tk(className="order-desk")
    Desk(root, ShopFolder(Path(folder)))
    root.mainloop()
