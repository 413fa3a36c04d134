"""Every method, in the order in which they are offered."""

from importlib import import_module

from pilot.bridges.helper.methods import METHODS as METHODS

for _module in (
    "office.general",
    "calc.cells", "calc.tables", "calc.filters", "calc.layout",
    "writer.reading", "writer.content", "writer.formatting",
    "impress.slides", "impress.shapes",
    "gimp.images",
):  # fmt: skip
    import_module(f"{__package__}.{_module}")
