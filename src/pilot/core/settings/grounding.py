"""The settings of the grounding cascade."""

from __future__ import annotations

import re
from functools import partial
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pilot.core.settings.section import Section, without_password

LayerName = Literal[
    "accessibility", "structure", "atlas", "cache", "anticipation", "ocr", "vision", "keyboard", "replan"
]  # fmt: skip
GrounderKind = Literal[
    "ui-tars-1.0", "ui-tars-1.5", "ui-tars-2", "os-atlas", "showui", "qwen-vl", "reasoning", "grounding"
]  # fmt: skip
TargetKind = Literal["icon", "text", "field"]

LAYERS: tuple[LayerName, ...] = get_args(LayerName)
# One calls a model, and in the benchmark the other finds nothing that the cache and anticipation do not.
_OFF_BY_DEFAULT = ("replan", "atlas")
_ROLES, _ON_SPACES = ("reasoning", "grounding"), ("os-atlas", "showui")

_Address = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(partial(without_password, "key_variable"))]
_WITH_COMMAS = BeforeValidator(lambda it: re.findall(r"[^,\s]+", it) if isinstance(it, str) else it)


class GrounderSettings(Section):
    """In short, KIND, KIND=MODEL or KIND=MODEL@BASE_URL."""

    kind: GrounderKind
    model: str | None = None
    base_url: _Address | None = None
    space: _Address | None = None
    """A Gradio demo, in place of a model. It has no default, because whoever runs it gets the screenshots."""
    key_variable: str | None = None
    """The variable that holds the key for base_url or space."""
    targets: Annotated[tuple[TargetKind, ...], _WITH_COMMAS] = ()
    """It is asked first for these. By default, for what its kind is made for."""
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        kind, _, rest = given.partition("=")
        model, *address = re.split(r"@(?=https?://)", rest, maxsplit=1)
        return {"kind": kind, "model": model or None, "base_url": address[0] if address else None}

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.kind in _ROLES:
            if self.model or self.base_url or self.space:
                raise ValueError(f"the grounder {self.kind} is llm.{self.kind}_model, and takes no model or address")
        elif self.space:
            if self.kind not in _ON_SPACES or self.model or self.base_url:
                raise ValueError(f"only {' and '.join(_ON_SPACES)} have a space, which replaces model and base_url")
        elif not self.model:
            raise ValueError(f"name the model of {self.kind}, as in {self.kind}=NAME@http://localhost:8000/v1")
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give a grounder both input_price and output_price, or neither")
        return self


class GroundingSettings(Section):
    coordinates: Literal["pixels", "thousand", "fraction"] = "pixels"
    """How the grounding model gives a point: in pixels of the image, on a grid of 0 to 1000, or from 0 to 1."""
    layers: Annotated[tuple[LayerName, ...], _WITH_COMMAS] = tuple(it for it in LAYERS if it not in _OFF_BY_DEFAULT)
    """The layers that may find a described target. Their order is fixed. There are also atlas and replan."""
    grounders: Annotated[tuple[GrounderSettings, ...], _WITH_COMMAS] = ()
    """The models that find a target on a screenshot, each as KIND=MODEL@BASE_URL. See docs/grounding.md."""
    zoom: bool = True
    """Ask one of those grounders again, on an enlarged crop, when its point is on no small control."""
