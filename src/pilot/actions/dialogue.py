"""A model with a few tools and a conversation of its own, for a side job such as a check or a piece of code."""

from __future__ import annotations

import io
from collections.abc import Sequence

import PIL.Image

from pilot.actions.base import Action
from pilot.actions.performer import Performed, Performer
from pilot.actions.registry import Registry, signature_of
from pilot.actions.replies import Decision, Part, decision_in, outcomes_for
from pilot.core.settings import LLMSettings
from pilot.llm import LLM, Image, Message, UserMessage
from pilot.perception.marks import as_jpeg

_TEXT_FORM = "End each reply with one `ACTION: name(argument=value)` line for each call. Arguments are Python literals."


class Dialogue:
    def __init__(
        self,
        llm: LLM,
        settings: LLMSettings,
        performer: Performer,
        actions: Sequence[type[Action]],
        system: str,
        opening: Sequence[Part],
    ):
        self._llm = llm
        self._settings = settings
        self._performer = performer
        self._registry = Registry(actions)
        listed = [_TEXT_FORM, *(f"- {signature_of(it)}: {it.purpose()}" for it in actions)]
        self._system = system if settings.tool_calls else "\n".join([system, "", *listed])
        self._messages: list[Message] = []
        self._pending = list(opening)

    def tell(self, text: str) -> None:
        self._pending.append(text)

    async def turn(self) -> tuple[Decision, list[Performed]]:
        """One reply, carried out up to the first action that is refused."""
        self._messages.append(UserMessage(self._within_limits(self._pending)))
        tools = self._registry.tools() if self._settings.tool_calls else []
        reply = await self._llm.complete(self._messages, system=self._system, tools=tools)
        self._messages.append(reply)
        senses = self._performer.senses
        decision = decision_in(reply, self._registry, (senses.latest or await senses.look()).snapshot)
        performed: list[Performed] = []
        for action in decision.actions:
            performed.append(await self._performer.perform(action))
            if not performed[-1].result.ok:
                break
        pictures = (PIL.Image.open(io.BytesIO(it.effect.evidence.data)) for it in performed if it.effect.evidence)
        self._pending = [
            *outcomes_for(reply, decision, performed),
            *(Image(as_jpeg(it), "image/jpeg") for it in pictures),
        ]
        return decision, performed

    def _within_limits(self, parts: list[Part]) -> list[Part]:
        sent = sum(len(it.images) for it in self._messages if isinstance(it, UserMessage))
        room = 0 if self._settings.text_only else self._settings.max_images - sent
        left_out = [index for index, it in enumerate(parts) if isinstance(it, Image)][room:]
        return ["(A picture cannot be shown here.)" if index in left_out else it for index, it in enumerate(parts)]
