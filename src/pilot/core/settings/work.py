"""The settings of how a job is done and proved."""

from __future__ import annotations

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from pilot.core.settings.section import Section

Approval = Literal["ask", "all", "none"]


class AgentSettings(Section):
    max_steps: PositiveInt = 50
    """The most replies that the reasoning model gives in one run."""
    max_cost: PositiveFloat | None = None
    """The most that one run spends, in US dollars, over all models."""
    timeout: PositiveFloat | None = None
    """The longest run, in seconds."""


class ExecutionSettings(Section):
    approve: Approval = "ask"
    """For risky actions: ask a person, allow all, or allow none."""
    effect_timeout: PositiveFloat = 5
    """Seconds to wait for a click to change anything before it is reported as having no effect."""
    settle_timeout: PositiveFloat = 3
    """Seconds to wait for a changing screen to come to rest."""
    open_timeout: PositiveFloat = 60
    """Seconds to wait for an application's first window."""
    shell_timeout: PositiveFloat = 120
    """Seconds that a shell action may take."""


class VerificationSettings(Section):
    check_timeout: PositiveFloat = 60
    """Seconds that the --check command may take."""


class PlaybookSettings(Section):
    step_timeout: PositiveFloat = 15
    """Seconds that a replayed step waits for its target, and then for what should follow."""
    repair_steps: PositiveInt = 8
    """The most replies that the model gives to repair one step."""
    give_up_after: PositiveInt = 5
    """A batch halts once this many rows in a row have gone wrong for a reason other than their own data."""
