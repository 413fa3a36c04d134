"""A Tk form that draws itself in each look that arrives on stdin, and prints what its widgets really hold."""

import json
import random
import sys
import tkinter as tk
from tkinter import font, ttk

LABELS = ["Customer", "Quantity", "Unit price", "Ship date", "Bill date", "PO number", "City", "Email", "Part", "Ref"]
SURNAMES = ["Smith", "Miller", "Okafor", "Lindqvist", "Ibarra", "O'Neill", "Yamada", "Barnes", "Quigley", "Jones"]
WORDS = ["Oslo", "Lyon", "Hex bolt M8", "Acme Ltd", "leave at gate", "Pump, small", "Zurich", "ann@example.com"]
PALETTES = {
    "dark": {"page": "#2b2b2b", "field": "#3c3f41", "ink": "#e6e6e6", "button": "#4c5052", "chosen": "#2f65ca"},
    "paper": {"page": "#f4f1ea", "field": "#ffffff", "ink": "#222222", "button": "#cfd8e3", "chosen": "#3465a4"},
    "night": {"page": "#1e2430", "field": "#11151c", "ink": "#c8d0e0", "button": "#35507a", "chosen": "#6a4a9c"},
}


def some_value(dice):
    number = dice.randint
    return dice.choice([
        "", str(number(0, 9)), str(number(10, 1200)), f"{number(1, 999)}.{number(0, 99):02}", f"C-{number(1000, 1119)}",
        f"2026-{number(1, 12):02}-{number(1, 28):02}", f"{dice.choice(SURNAMES)} {number(1, 130)}", dice.choice(WORDS),
    ])  # fmt: skip


class Form:
    def __init__(self, look):
        self.look, self.dice, self.truth = look, random.Random(look["seed"]), []
        self.root = tk.Tk()
        self.root.geometry("+0+0")
        self.kit = tk if look["theme"] == "tk" else ttk
        self.dress()
        page = self.kit.Frame(self.root)
        page.pack()
        left, right = self.kit.Frame(page), self.kit.Frame(page)
        left.pack(side="left", anchor="n", padx=8, pady=8)
        right.pack(side="left", anchor="n", padx=8, pady=8)
        self.add_fields(left)
        self.add_choices(left)
        self.add_table(right)
        self.add_listbox(right)
        self.add_button_rows(right)

    def dress(self):
        look, style, option = self.look, ttk.Style(), self.root.option_add
        self.root.tk.call("tk", "scaling", look["scaling"] * 96 / 72)
        for name in ("TkDefaultFont", "TkTextFont", "TkHeadingFont", "TkFixedFont"):
            font.nametofont(name).configure(family=look["font"], size=look["size"])
        style.theme_use("default" if self.kit is tk else look["theme"])
        style.configure("Treeview", rowheight=font.nametofont("TkDefaultFont").metrics("linespace") + 5)
        if colours := PALETTES.get(look["palette"]):
            page, field, ink, button, chosen = colours.values()
            self.root.tk_setPalette(background=page, foreground=ink, selectBackground=chosen, selectColor=field)
            option("*selectForeground", "white")
            for kind in ("Entry", "Text", "Listbox"):
                option(f"*{kind}.background", field)
            option("*Button.background", button)
            style.configure(".", background=page, foreground=ink, fieldbackground=field, insertcolor=ink)
            style.configure(".", arrowcolor=ink)
            for name in ("TEntry", "TCombobox"):
                style.configure(name, fieldbackground=field)
                style.map(name, fieldbackground=[("readonly", button)])
            style.configure("Treeview", background=field, foreground=ink)
            for name in ("TButton", "Heading"):
                style.configure(name, background=button)
        if look["flat"]:
            for kind in ("Entry", "Text", "Listbox", "Button"):
                option(f"*{kind}.relief", "flat" if colours else "solid")
                option(f"*{kind}.highlightThickness", 0)
            style.configure("Heading", relief="flat")

    def note(self, widget, role, **facts):
        self.truth.append((widget, {"role": role, **facts}))
        return widget

    def add_fields(self, parent):
        group = self.kit.LabelFrame(parent, text="Order details")
        group.pack(fill="x")
        dice, gap = self.dice, self.dice.choice([0, 2, 4])
        labels, colon = dice.sample(LABELS, 6), dice.choice(["", ":"])
        for index, label in enumerate([*labels, "Status", "Notes"]):
            value, states = some_value(dice), []
            if label == "Status":
                field, value = ttk.Combobox(group, width=14, state=dice.choice(["normal", "readonly"])), "Pending"
                field.set(value)
            elif label == "Notes":
                field, states = tk.Text(group, width=18, height=3), ["multiline"]
                field.insert("end", value)
            else:
                field = self.kit.Entry(group, width=dice.choice([18, 22]) if len(value) > 4 else dice.choice([6, 18]))
                field.insert(0, value)
            role = "combobox" if label == "Status" else "textbox"
            self.note(field, role, label=label + colon, value=value, states=states, section="Order details")
            caption = self.kit.Label(group, text=label + colon)
            if self.look["labels"] == "left":
                caption.grid(row=index, column=0, sticky="we"[self.look["seed"] % 2], padx=4)
                field.grid(row=index, column=1, sticky="w", padx=4, pady=gap)
            else:
                caption.grid(row=index // 2 * 2, column=index % 2, sticky="w", padx=6)
                field.grid(row=index // 2 * 2 + 1, column=index % 2, sticky="nw", padx=6, pady=(0, gap + 2))

    def add_choices(self, parent):
        self.variables = [tk.IntVar(value=self.dice.randint(0, 1)) for _ in range(3)]
        for name, variable in zip(["Gift wrap", "Insured"], self.variables, strict=False):
            box = self.kit.Checkbutton(parent, text=name, variable=variable)
            self.note(box, "checkbox", name=name, checked=bool(variable.get())).pack(anchor="w")
        line = self.kit.Frame(parent)
        line.pack(anchor="w", pady=4)
        for index, name in enumerate(["Post", "Courier"]):
            radio = self.kit.Radiobutton(line, text=name, variable=self.variables[2], value=index)
            self.note(radio, "radio", name=name, checked=self.variables[2].get() == index).pack(side="left", padx=3)
        line = self.kit.Frame(parent)
        line.pack(anchor="w", pady=4)
        for name in self.dice.sample(["Save", "Delete", "OK", "Save and new", "Cancel"], 3):
            self.note(self.kit.Button(line, text=name), "button", name=name).pack(side="left", padx=1)

    def scrolled(self, widget):
        bar = self.kit.Scrollbar(widget.master, command=widget.yview)
        widget.configure(yscrollcommand=bar.set)
        widget.pack(side="left", fill="both", expand=True)
        bar.pack(side="left", fill="y")
        widget.master.pack(fill="x", pady=5)
        return widget

    def add_table(self, parent):
        headings, dice = ["Code", "Name", "Qty"], self.dice
        self.table = self.scrolled(ttk.Treeview(self.kit.Frame(parent), columns=headings, show="headings", height=6))
        for heading, digits in zip(headings, (9, 15, 7), strict=True):
            width = font.nametofont("TkDefaultFont").measure("0" * digits)
            self.table.heading(heading, text=heading, anchor=["w", "center"][self.look["seed"] % 2])
            self.table.column(heading, width=width, anchor="e" if heading == "Qty" else "w")
        number = dice.randint
        rows = [
            [f"C-{number(1000, 1119)}", f"{dice.choice(SURNAMES)} {number(1, 130)}", f"{number(0, 19)}"]
            for _ in range(12)
        ]  # fmt: skip
        rows[4][1] = "International Widget Holdings 12"
        keys = [self.table.insert("", "end", values=row) for row in rows]
        chosen = dice.randint(0, 7)
        self.table.selection_set(keys[chosen])
        self.note(self.table, "list", headings=headings, rows=rows[:6], chosen=chosen, cut=[4, 1])

    def add_listbox(self, parent):
        self.listbox = self.scrolled(tk.Listbox(self.kit.Frame(parent), height=4, exportselection=False))
        rows = [[f"{name} {self.dice.randint(1, 130)}"] for name in self.dice.sample(SURNAMES, 8)]
        self.listbox.insert("end", *[row[0] for row in rows])
        chosen = self.dice.randint(0, 5)
        self.listbox.selection_set(chosen)
        self.listbox.activate(chosen)
        self.note(self.listbox, "list", headings=[""], rows=rows[:4], chosen=chosen)

    def add_button_rows(self, parent):
        canvas = self.scrolled(tk.Canvas(self.kit.Frame(parent), width=100, highlightthickness=self.look["seed"] % 2))
        inner = self.kit.Frame(canvas)
        rows = [[f"{name} {self.dice.randint(1, 130)}"] for name in self.dice.sample(SURNAMES, 6)]
        for index, row in enumerate(rows):
            self.kit.Label(inner, text=row[0], width=16, anchor="w").grid(row=index, column=0, padx=4)
            button = self.kit.Button(inner, text="Open")
            button.grid(row=index, column=1, pady=2)
            if index < 3:
                self.note(button, "button", name="Open", beside=row[0])
        inner.update_idletasks()
        canvas.create_window(0, 0, window=inner, anchor="nw")
        canvas.configure(height=inner.winfo_reqheight() * 3.5 / 6, scrollregion=canvas.bbox("all"))
        self.note(canvas, "list", headings=[""], rows=rows[:3], chosen=-1)

    def shown(self):
        self.root.update()
        fields = [widget for widget, facts in self.truth if facts["role"] == "textbox"]
        focused = self.dice.choice([*fields, self.listbox, self.truth[8][0], self.truth[12][0]])
        focused.focus_force()
        if isinstance(focused, tk.Entry) and self.dice.random() < 0.4:
            focused.selection_range(0, "end")
        for _ in range(3):
            self.root.update()
            self.root.winfo_pointerxy()
        return {"box": box_of(self.root), "widgets": [{**facts, "box": box_of(it)} for it, facts in self.truth]}


def box_of(widget):
    return [widget.winfo_rootx(), widget.winfo_rooty(), widget.winfo_width(), widget.winfo_height()]


if __name__ == "__main__":
    form = None
    for request in sys.stdin:
        if form:
            form.root.destroy()
        form = Form(json.loads(request))
        print(json.dumps(form.shown()), flush=True)
