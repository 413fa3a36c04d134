"""Order Desk, a small shop's program, with a GTK, a Tk and a web front. `folder.ShopFolder` starts and controls it.

The fronts run under the system's Python, so nothing here imports the rest of Pilot.
"""
