"""What runs on the desktop's side, under the Python that has `uno`: version 3.10 or later, with no other package.

Pilot imports it too, for the methods' signatures, so nothing here imports `uno` before it is used.
"""
