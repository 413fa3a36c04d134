"""A desktop behind a VNC server: pixels and input, over RFB 3.3 to 3.8."""
