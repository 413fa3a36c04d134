"""The settings of the grounding cascade."""

from __future__ import annotations

from typing import Literal

from pilot.core.settings.section import Section


class GroundingSettings(Section):
    coordinates: Literal["pixels", "thousand", "fraction"] = "pixels"
    """How the grounding model gives a point: in pixels of the image, on a grid of 0 to 1000, or from 0 to 1."""
