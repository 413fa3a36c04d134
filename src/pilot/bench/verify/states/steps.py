"""Actions in their text form."""

from __future__ import annotations

import json


def click(description: str, how: str = "click") -> str:
    return f"{how}(description={json.dumps(description)})"


def press(key: str, repeat: int = 1) -> str:
    return f'press("{key}", repeat={repeat})' if repeat > 1 else f'press("{key}")'


def write(text: str, into: str = "", *, enter: bool = False, overwrite: bool = False) -> str:
    options = {f"description={json.dumps(into)}": into, "overwrite=True": overwrite, "enter=True": enter}
    return f"type({', '.join([json.dumps(text), *(option for option, given in options.items() if given)])})"


def until(text: str) -> str:
    return f"wait(60, until_text={json.dumps(text)})"
