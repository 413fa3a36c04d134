"""What an action was aimed at, said so that it can be found again on a screen that has changed."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict

from pilot.core.geometry import Box, Point
from pilot.core.picture import Picture


class Target(BaseModel):
    model_config = ConfigDict(frozen=True)

    role: str = ""
    """Empty for a bare point with no element under it."""
    name: str = ""
    label: str = ""
    description: str = ""
    row: tuple[str, ...] = ()
    """The other texts in its table row or list item, from left to right."""
    section: str = ""
    window: str = ""
    app: str = ""
    source: str = "accessibility"
    multiline: bool = False
    patch: Picture | None = None
    """The pixels in and around it."""
    box: Box
    """Where it was. A hint only: position alone never identifies a target."""
    offset: Point | None = None
    """The chosen point from the box's corner, when the action named a point and not the element."""
