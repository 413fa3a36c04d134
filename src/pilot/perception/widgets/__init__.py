"""Fields, buttons and lists from pixels alone, for windows that have no accessibility tree."""

from pilot.perception.widgets.elements import with_widgets
from pilot.perception.widgets.reading import could_be, reads_as

__all__ = ["could_be", "reads_as", "with_widgets"]
