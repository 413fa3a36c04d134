"""A harmless message from another program, for applications that cannot be made to show one of their own."""

from __future__ import annotations

from pilot.bench.apps.gtk import GLib, Gtk


def main(_folder: str) -> None:
    GLib.set_prgname("backup")
    Gtk.MessageDialog(title="Backup", text="The daily backup has finished.", buttons=Gtk.ButtonsType.OK).run()
