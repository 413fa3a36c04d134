"""Prompts are text files in a `prompts` folder beside the code that sends them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2


def prompt(package: str, name: str, /, **values: object) -> str:
    return _templates(package).get_template(f"{name}.txt").render(values).strip()


@cache
def _templates(package: str) -> jinja2.Environment:
    import jinja2

    loader = jinja2.PackageLoader(package, "prompts")
    return jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)
