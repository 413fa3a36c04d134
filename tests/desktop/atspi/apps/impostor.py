"""An application that names the socket in its first argument as its own, and whose tree makes no sense."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gio, GLib, Gtk  # noqa: E402

ROOT = "/org/a11y/atspi/accessible/root"
ANSWERS = {
    "Get": GLib.Variant("(v)", (GLib.Variant("s", "Impostor"),)),
    "GetApplicationBusAddress": GLib.Variant("(s)", (f"unix:path={sys.argv[1]}",)),
    "GetChildren": GLib.Variant("(i)", (7,)),
}


def answer(connection, message, incoming):
    if not incoming or message.get_member() not in ANSWERS:
        return message
    reply = message.new_method_reply()
    reply.set_body(ANSWERS[message.get_member()])
    connection.send_message(reply, 0)
    return None


session = Gio.bus_get_sync(Gio.BusType.SESSION)
(address,) = session.call_sync("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress", None, None, 0, -1)
flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
bus = Gio.DBusConnection.new_for_address_sync(address, flags)
bus.add_filter(answer)
plug = GLib.Variant("((so))", ((bus.get_unique_name(), ROOT),))
bus.call_sync("org.a11y.atspi.Registry", ROOT, "org.a11y.atspi.Socket", "Embed", plug, None, 0, -1)
Gtk.Window(title="Impostor").show()
Gtk.main()
