"""Turn what was done in a run into a playbook's steps."""

from pilot.playbooks.learning.lesson import CannotLearnError, Lesson
from pilot.playbooks.learning.playbook import Agreement, playbook_of, why_it_may_not_hold, why_not_to_repeat
from pilot.playbooks.learning.steps import steps_of
from pilot.playbooks.learning.trace import Trace

__all__ = [
    "Agreement", "CannotLearnError", "Lesson", "Trace", "playbook_of", "steps_of", "why_it_may_not_hold",
    "why_not_to_repeat",
]  # fmt: skip
