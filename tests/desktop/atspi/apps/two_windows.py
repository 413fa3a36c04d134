"""One process with two windows of 60 buttons, alike in all but their names."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

for index, title in enumerate(("First", "Second")):
    grid = Gtk.Grid(column_homogeneous=True, width_request=600)
    for number in range(60):
        grid.attach(Gtk.Button(label=f"{title[0]} {number}"), number % 6, number // 6, 1, 1)
    window = Gtk.Window(title=title)
    window.add(grid)
    window.move(50 + 250 * index, 50 + 100 * index)
    window.show_all()
Gtk.main()
