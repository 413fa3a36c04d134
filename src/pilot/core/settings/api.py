"""The settings of the server."""

from __future__ import annotations

from pydantic import Field, PositiveFloat, PositiveInt

from pilot.core.settings.section import Names, Section


class ApiSettings(Section):
    host: str = "127.0.0.1"
    """The address that `pilot serve` listens on."""
    port: int = Field(default=8420, ge=0, le=65535)
    """Its port. With 0, any free one."""
    # Left out of every dump, since a run stores the settings that it had.
    token: str | None = Field(default=None, pattern=r"^[!-~]+$", exclude=True, repr=False)
    """What each request must carry. By default one is made, and kept under PILOT_HOME."""
    allowed_hosts: Names = ()
    """The names by which the server may be addressed, beside those of loopback."""
    max_sandboxes: PositiveInt = 2
    """How many tasks may run side by side in sandboxes of their own."""
    answer_timeout: PositiveFloat = 900
    """Seconds that a question or an approval waits for a person. Then the run halts, and can be resumed."""
