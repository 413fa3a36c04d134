"""Keep the script that verified a run, if it would verify the same job with other values too."""

from __future__ import annotations

import ast

from pilot.core.events import Verified
from pilot.perception.text_search import contains_words
from pilot.playbooks.learning.lesson import CannotLearnError, Lesson
from pilot.playbooks.model import KeptCheck, Playbook, parameters_in


def script_of(verified: Verified | None, lesson: Lesson, playbook: Playbook) -> KeptCheck | None:
    if verified is None or not verified.passed or not all(it.passed for it in verified.evidence):
        return None
    followed = {name: it for name, it in lesson.examples.items() if name in playbook.followed()}
    try:
        values = {
            key: lesson.entire(it) or lesson.templated(it, {**lesson.dates, **followed})
            for key, it in verified.values.items()
        }
    except CannotLearnError:
        return None
    # A value that it leaves out would go unchecked, and one that it holds fast would fail every other row.
    checks_all = followed.keys() <= {name for it in values.values() for name in parameters_in(it)}
    fixed = [*_constants(verified.code), *(it for it in values.values() if not parameters_in(it))]
    holds_one = any(contains_words(text, it) for text in fixed for it in followed.values() if len(it.strip()) > 1)
    worked_out = bool(followed) and not all(
        parameters_in(it) or "/" in it or lesson.is_in_task(it) for it in values.values()
    )
    return KeptCheck(values=values, code=verified.code) if checks_all and not (holds_one or worked_out) else None


def _constants(code: str) -> list[str]:
    return [str(it.value) for it in ast.walk(ast.parse(code)) if isinstance(it, ast.Constant)]
