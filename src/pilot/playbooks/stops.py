"""The ways in which a replay stops short. Each message is fit to show."""

from __future__ import annotations


class Stop(Exception):
    pass


class Broken(Stop):
    """The application is not as the step expects. A model may find another way."""


class Blocked(Broken):
    """A dialog is in the way, and Pilot cannot tell that closing it is harmless."""


class Unsafe(Stop):
    """Which record is meant, or what it holds, is in question. That is never handed to a model."""


class Forbidden(Stop):
    """The user or their rules have refused a step. The playbook is none the worse for it."""


class InDoubt(Stop):
    """A commit was sent, and nothing shows whether it was taken."""


class Rejected(Stop):
    """The application would not take the values."""


class Untrue(Stop):
    """An `expect` was not true, or a `fail` was reached."""
