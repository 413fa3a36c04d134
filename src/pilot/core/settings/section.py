"""What every section of the settings is made of."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from pilot.core.geometry import Size

MIN_SCREEN_SIDE, MAX_SCREEN_SIDE = 200, 8192


def parse_size(text: str) -> Size:
    found = re.fullmatch(r"\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*", text)
    if not found or not all(MIN_SCREEN_SIDE <= int(side) <= MAX_SCREEN_SIDE for side in found.groups()):
        raise ValueError(f"write WIDTHxHEIGHT, such as 1280x800, with sides of {MIN_SCREEN_SIDE} to {MAX_SCREEN_SIDE}")
    return Size(int(found[1]), int(found[2]))


def without_password(variable: str, url: str) -> str:
    if re.match(r"[^/]*//[^/]*@", url):
        raise ValueError(f"a password in the address would be stored with each run, so put it in {variable}")
    return url


SizeText = Annotated[str, AfterValidator(lambda text: "{}x{}".format(*parse_size(text)))]
Names = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda it: [name.strip() for name in it.split(",") if name.strip()] if isinstance(it, str) else it),
]
"""A list, or as a variable gives it, one text with commas."""


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, validate_assignment=True, allow_inf_nan=False
    )
