"""A GTK 3 form. Each button appends its name to the file `fired`."""

from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402


def fire(widget):
    with Path("fired").open("a") as log:
        print(widget.get_label(), file=log)


def button(name):
    widget = Gtk.Button(label=name)
    widget.connect("clicked", fire)
    return widget


def packed(box, *widgets):
    for widget in widgets:
        box.pack_start(widget, False, False, 2)
    return box


def row(*widgets):
    return packed(Gtk.Box(), *widgets)


def scrolled(widget, width):
    area = Gtk.ScrolledWindow(width_request=width, height_request=130)
    area.add(widget)
    return area


def menu_bar():
    bar, top, menu = Gtk.MenuBar(), Gtk.MenuItem(label="File"), Gtk.Menu()
    for item in (Gtk.MenuItem(label="Export"), Gtk.SeparatorMenuItem(), Gtk.CheckMenuItem(label="Wrap")):
        item.connect("activate", fire)
        menu.append(item)
    top.set_submenu(menu)
    bar.append(top)
    return bar


def stock():
    store = Gtk.ListStore(str, str)
    for number in range(5000):
        store.append([f"Part {number}", str(number * 3)])
    view = Gtk.TreeView(model=store)
    for index, title in enumerate(("Part", "Count")):
        view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index))
    return view


name = Gtk.Entry()
label = Gtk.Label(label="Name", mnemonic_widget=name)
size = Gtk.ComboBoxText()
for choice in ("Small", "Medium", "Large"):
    size.append_text(choice)
size.set_active(1)
shipping = Gtk.Frame(label="Shipping")
shipping.add(row(Gtk.CheckButton(label="Express"), Gtk.ToggleButton(label="Gift"), Gtk.Switch(), size))
disabled = button("Archive")
disabled.set_sensitive(False)
items = packed(Gtk.Box(orientation="vertical"), *(button(f"Item {number}") for number in range(30)))
tabs = Gtk.Notebook()
tabs.append_page(scrolled(Gtk.TextView(), 150), Gtk.Label(label="Notes"))
tabs.append_page(row(button("Reset")), Gtk.Label(label="More"))
form = packed(
    Gtk.Box(orientation="vertical"),
    menu_bar(),
    row(label, name, Gtk.Entry(placeholder_text="Secret", visibility=False), Gtk.Entry(text="A-17", editable=False)),
    shipping,
    row(button("Save"), button("Delete"), disabled, Gtk.SpinButton.new_with_range(3, 9, 1)),
    row(scrolled(items, 120), scrolled(stock(), 200), tabs, Gtk.DrawingArea(width_request=40)),
)
window = Gtk.Window(title="Form")
window.add(form)
window.show_all()
Gtk.main()
