"""Two buttons with a picture and no name, a button that swaps them, and a Save that only ctrl+s reaches."""

import itertools
import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GdkPixbuf, Gtk  # noqa: E402

counter = itertools.count(1)


def note(text):
    with Path(sys.argv[1]).open("a") as log:
        print(text, file=log)
    status.set_text(f"{next(counter)} done")


def icon(name, is_inked):
    rows = ["".join("#" if is_inked(x - 12, y - 12) else "." for x in range(24)) for y in range(24)]
    picture = GdkPixbuf.Pixbuf.new_from_xpm_data(["24 24 2 1", "# c #000000", ". c None", *rows])
    button = Gtk.Button(image=Gtk.Image.new_from_pixbuf(picture))
    button.connect("clicked", lambda _: note(name))
    return button


window, status, keys = Gtk.Window(title="Icons"), Gtk.Label(label="Ready", width_chars=44), Gtk.AccelGroup()
keys.connect(*Gtk.accelerator_parse("<Control>s"), 0, lambda *_: note("saved"))
window.add_accel_group(keys)
menus, tools, column = Gtk.MenuBar(), Gtk.Box(), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
menus.add(Gtk.MenuItem(label="File"))
swap = Gtk.Button(label="Swap the two")
swap.connect("clicked", lambda _: tools.reorder_child(tools.get_children()[1], 0))
for tool in (
    icon("ring", lambda x, y: 49 < x * x + y * y < 110),
    icon("diamond", lambda x, y: abs(x) + abs(y) < 9),
    swap,
):
    tools.add(tool)
for part in (menus, tools, status):
    column.add(part)
window.add(column)
window.show_all()
Gtk.main()
