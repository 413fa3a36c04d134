"""A history that only ever grows, until it is replaced whole by a condensed one.

Editing earlier messages, even to drop an old screenshot, would empty the provider's cache at every step, and Anthropic
rejects it outright once thinking has been replayed. A fresh conversation replays none.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pilot.actions.replies import Part
from pilot.core.settings import LLMSettings
from pilot.llm import Message, Reply, UserMessage

# The bound for a model that is sent no images.
_FEWEST_TURNS = 8
# The system prompt, the tools and the JSON around it all.
_OVERHEAD_BYTES = 100_000


class Conversation:
    def __init__(self, opening: Callable[[], str], settings: LLMSettings):
        self._opening = opening
        self._settings = settings
        self._messages: list[Message] = []
        self._advised: set[str] = set()

    def extended(self, outcomes: Sequence[Part], news: Sequence[Part], advice: Sequence[str] = ()) -> list[Message]:
        """Add a turn. A fresh conversation needs no `outcomes`, because its opening tells them, but all `advice`."""
        longer = [*self._messages, UserMessage([*outcomes, *(it for it in advice if it not in self._advised), *news])]
        if self._messages and self._fits(longer):
            self._messages = longer
        else:
            self._messages, self._advised = [UserMessage([self._opening(), *advice, *news])], set()
        self._advised.update(advice)
        return list(self._messages)

    def add(self, question: UserMessage, reply: Reply) -> None:
        """`question` is the last turn as it was in the end sent."""
        self._messages[-1:] = question, reply

    def restart(self) -> None:
        self._messages = []

    def _fits(self, messages: list[Message]) -> bool:
        turns = [message for message in messages if isinstance(message, UserMessage)]
        images = [image for turn in turns for image in turn.images]
        # Base64 takes four bytes for three.
        size = sum(len(image.data) * 4 // 3 for image in images) + sum(len(ascii(it)) for it in messages)
        return (
            len(images) <= self._settings.max_images
            and len(turns) <= max(self._settings.max_images, _FEWEST_TURNS)
            and size + _OVERHEAD_BYTES <= self._settings.max_request_mb * 1e6
        )
