"""A playbook as YAML text."""

from __future__ import annotations

import base64
import binascii
import io
from pathlib import Path
from typing import Any

import PIL.Image
import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pilot.core.errors import UsageError, suggestion
from pilot.playbooks import model
from pilot.playbooks.model import FORMAT, Do, Mark, Playbook

MAX_BYTES = 1_000_000
MAX_NESTING = 30
_LARGEST_PICTURE = 400
_ON_ONE_LINE = frozenset({"target", "to", "focus", "given", "then", "if", "with"})


def read_playbook(path: Path) -> Playbook:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the playbook {path}: {error.strerror}.") from error
    playbook = parse_playbook(data, str(path))
    playbook.name = playbook.name or path.stem
    return playbook


def parse_playbook(data: bytes | str, origin: str) -> Playbook:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{origin} is too large for a playbook: the limit is {MAX_BYTES:,} bytes.")
    try:
        _refuse_excess(data, origin)
        document = yaml.load(data, _Loader)
    except yaml.YAMLError as error:
        raise UsageError(f"{origin} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise UsageError(f"{origin} is not a playbook. One starts with `format: {FORMAT}` and has `steps:`.")
    if (found := document.get("format")) != str(FORMAT):
        problem = f"has format {found}. Upgrade Pilot" if found else f"lacks the line `format: {FORMAT}`"
        raise UsageError(f"{origin} {problem}.")
    try:
        playbook = Playbook.model_validate({key: value for key, value in document.items() if value != ""})
    except ValidationError as error:
        raise UsageError(f"{origin}: {_problem(error.errors()[0])}") from None
    for step in playbook.all_steps():
        for mark in (step.target, step.to) if isinstance(step, Do) else ():
            if mark and mark.picture:
                picture_of(mark, playbook)
    return playbook


def playbook_text(playbook: Playbook) -> str:
    fields = playbook.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    document = {"format": FORMAT, "name": playbook.name, "version": playbook.version} | fields
    document["parameters"] = {name: _OneLine(it) for name, it in fields.get("parameters", {}).items()}
    return yaml.dump(
        _laid_out({key: value for key, value in document.items() if value}),
        Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 20,
    )  # fmt: skip


def picture_of(mark: Mark, playbook: Playbook) -> PIL.Image.Image:
    try:
        image = PIL.Image.open(io.BytesIO(base64.b64decode(playbook.pictures[mark.picture])), formats=["PNG"])
        if max(image.size) <= _LARGEST_PICTURE:
            return image.convert("RGB")
    except (KeyError, OSError, binascii.Error, ValueError, PIL.Image.DecompressionBombError):
        pass
    raise UsageError(f"The playbook's picture {mark.picture} is missing, or is not a small PNG in base64.")


class _Loader(yaml.BaseLoader):
    """Every value is text until the format says otherwise, so that `No` and `007` stay as they are written."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return mapping


class _OneLine(dict[str, Any]):
    pass


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


_Dumper.add_representer(_OneLine, lambda dumper, it: dumper.represent_mapping("tag:yaml.org,2002:map", it, True))
_Dumper.add_representer(str, lambda dumper, it: dumper.represent_scalar("tag:yaml.org,2002:str", it, _style_of(it)))


def _style_of(text: str) -> str | None:
    """Left to itself, the writer puts some line breaks where the reader folds them into spaces."""
    if text.isprintable():
        return None
    return "|" if text.endswith("\n") and text.replace("\n", "").isprintable() else '"'


def _laid_out(value: Any, key: str = "") -> Any:
    if isinstance(value, list):
        return [_laid_out(it) for it in value]
    if type(value) is dict:
        return _OneLine(value) if key in _ON_ONE_LINE else {name: _laid_out(it, name) for name, it in value.items()}
    return value


def _refuse_excess(data: bytes | str, origin: str) -> None:
    depth = 0
    for event in yaml.parse(data, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise UsageError(f"{origin} is nested more than {MAX_NESTING} deep.")
        if isinstance(event, yaml.AliasEvent):
            raise UsageError(f"{origin} repeats something with *{event.anchor}. Write it out, or use `call`.")


def _problem(error: ErrorDetails) -> str:
    place: list[str] = []
    for before, part in zip(("", *error["loc"]), error["loc"], strict=False):
        # After a step's index comes its kind, which is not a key.
        if not isinstance(before, int) and "[" not in str(part):
            place.append(str(part + 1) if isinstance(part, int) else part[:60])
    where = " > ".join(place)
    if error["type"] == "extra_forbidden":
        kinds = [it for it in vars(model).values() if isinstance(it, type) and issubclass(it, model.Part)]
        keys = {field.alias or name for kind in kinds for name, field in kind.model_fields.items()}
        return f"{where} is not a key that belongs there.{suggestion(place[-1], keys - {place[-1]})}"
    if isinstance(error["input"], dict) and error["type"] == "string_type":
        return f"{where} must be text. Put quotes around a text that starts with a brace or holds a colon."
    return f"{where}: {error['msg'].removeprefix('Value error, ')}."
