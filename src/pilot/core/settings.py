"""Every setting and its default. `config/operator.yaml` is generated from these descriptions."""

from __future__ import annotations

import re
from functools import partial
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from pilot.core.geometry import Size

Approval = Literal["ask", "all", "none"]
MIN_SCREEN_SIDE, MAX_SCREEN_SIDE = 200, 8192


def parse_size(text: str) -> Size:
    found = re.fullmatch(r"\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*", text)
    if not found or not all(MIN_SCREEN_SIDE <= int(side) <= MAX_SCREEN_SIDE for side in found.groups()):
        raise ValueError(f"write WIDTHxHEIGHT, such as 1280x800, with sides of {MIN_SCREEN_SIDE} to {MAX_SCREEN_SIDE}")
    return Size(int(found[1]), int(found[2]))


def _without_password(variable: str, url: str) -> str:
    if re.match(r"[^/]*//[^/]*@", url):
        raise ValueError(f"a password in the address would be stored with each run, so put it in {variable}")
    return url


SizeText = Annotated[str, AfterValidator(lambda text: "{}x{}".format(*parse_size(text)))]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, validate_assignment=True, allow_inf_nan=False
    )


class LLMSettings(Section):
    reasoning_model: str | None = None
    """The model that decides, as NAME or PROVIDER:NAME. By default it follows from the API key that is set."""
    vision_model: str | None = None
    """The model that describes and judges screens. By default, the reasoning model."""
    grounding_model: str | None = None
    """The model that finds a described target that the elements do not show. By default, the vision model."""
    provider: str | None = None
    """The provider of each model that is named without one."""
    base_url: Annotated[str, AfterValidator(partial(_without_password, "PILOT_API_KEY"))] | None = None
    """The address of any chat-completions server, or of a gateway for the chosen provider."""
    text_only: bool = False
    """The reasoning model takes no images, so the vision model describes the screen to it."""
    tool_calls: bool = True
    """Offer the actions as tools. Without them, the model writes ACTION: lines."""
    max_images: PositiveInt = 8
    """The most images in one request. Set 1 for a provider that accepts no more."""
    max_request_mb: PositiveFloat = 4.5
    """The history is condensed before a request would pass this size."""
    max_output_tokens: PositiveInt = 4096
    """The longest reply, thinking included."""
    request_timeout: PositiveFloat = 300
    """Seconds to wait for one reply."""
    max_retries: int = Field(default=5, ge=0)
    """Further tries after a rate limit, a server error or a lost connection."""
    max_retry_wait: PositiveFloat = 120
    """A provider that asks for a longer wait, in seconds, halts the run so that it can be resumed."""
    requests_per_minute: PositiveFloat | None = None
    """Pace the requests to stay under a provider's limit."""
    effort: Literal["low", "medium", "high", "xhigh"] | None = None
    """How hard the reasoning model thinks. By default, its provider decides."""
    token_command: str | None = None
    """A shell command that prints a bearer token for Anthropic. It runs again whenever the token is refused."""
    input_price: float | None = Field(default=None, ge=0)
    """US dollars per million input tokens, for the reasoning model and for any model of unknown price."""
    output_price: float | None = Field(default=None, ge=0)
    """US dollars per million output tokens. Set it together with input_price."""


class AgentSettings(Section):
    max_steps: PositiveInt = 50
    """The most replies that the reasoning model gives in one run."""
    max_cost: PositiveFloat | None = None
    """The most that one run spends, in US dollars, over all models."""
    timeout: PositiveFloat | None = None
    """The longest run, in seconds."""


class PerceptionSettings(Section):
    max_image_size: SizeText = "1280x800"
    """A larger screen is shrunk to this area and this longer side before a model sees it."""
    element_tokens: PositiveInt = 3000
    """About how many tokens the list of elements may take in each step."""
    marks: bool = True
    """Draw the elements' numbers on the screenshot that the model sees."""
    ocr: bool = True
    """Read text from pixels where the accessibility tree has none."""
    ocr_languages: str = Field(default="eng", pattern=r"^[\w/]+(\+[\w/]+)*$")
    """Tesseract's names of the languages on screen, such as eng+deu."""


class GroundingSettings(Section):
    coordinates: Literal["pixels", "thousand", "fraction"] = "pixels"
    """How the grounding model gives a point: in pixels of the image, on a grid of 0 to 1000, or from 0 to 1."""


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


class DesktopSettings(Section):
    default: Annotated[str, AfterValidator(partial(_without_password, "PILOT_VNC_PASSWORD"))] = "auto"
    """The desktop to use without --desktop: auto, local, sandbox or the name of a started one."""
    size: SizeText = "1280x800"
    """The size of a sandbox's screen."""


class Settings(Section):
    llm: LLMSettings = Field(default_factory=LLMSettings)
    agent: AgentSettings = Field(default_factory=AgentSettings)
    perception: PerceptionSettings = Field(default_factory=PerceptionSettings)
    grounding: GroundingSettings = Field(default_factory=GroundingSettings)
    execution: ExecutionSettings = Field(default_factory=ExecutionSettings)
    verification: VerificationSettings = Field(default_factory=VerificationSettings)
    playbooks: PlaybookSettings = Field(default_factory=PlaybookSettings)
    desktop: DesktopSettings = Field(default_factory=DesktopSettings)
