"""A GTK 4 form. Each button appends its name to the file `fired`."""

from pathlib import Path

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, Gtk  # noqa: E402


def fire(name):
    with Path("fired").open("a") as log:
        print(name, file=log)


def button(name):
    widget = Gtk.Button(label=name)
    widget.connect("clicked", lambda _: fire(name))
    return widget


def box(orientation, *widgets):
    container = Gtk.Box(orientation=orientation, spacing=4)
    for widget in widgets:
        container.append(widget)
    return container


def show(application):
    export = Gio.SimpleAction(name="export")
    export.connect("activate", lambda *_: fire("Export"))
    application.add_action(export)
    menu, bar = Gio.Menu(), Gio.Menu()
    menu.append("Export", "app.export")
    bar.append_submenu("File", menu)
    name = Gtk.Entry()
    size = Gtk.DropDown.new_from_strings(["Small", "Medium", "Large"])
    size.set_selected(1)
    items = box("vertical", *(button(f"Item {number}") for number in range(30)))
    tabs = Gtk.Notebook()
    tabs.append_page(Gtk.TextView(width_request=150), Gtk.Label(label="Notes"))
    tabs.append_page(button("Reset"), Gtk.Label(label="More"))
    form = box(
        "vertical",
        Gtk.PopoverMenuBar(menu_model=bar),
        box("horizontal", Gtk.Label(label="Name", mnemonic_widget=name), name, Gtk.PasswordEntry()),
        box("horizontal", Gtk.CheckButton(label="Express"), size, button("Save"), button("Delete")),
        box("horizontal", Gtk.ScrolledWindow(child=items, width_request=120, height_request=130), tabs),
    )
    window = Gtk.ApplicationWindow(application=application, title="Form", child=form)
    window.set_titlebar(Gtk.HeaderBar())
    window.present()


application = Gtk.Application()
application.connect("activate", show)
application.run()
