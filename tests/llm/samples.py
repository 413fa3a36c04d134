"""A tool, an image and a metered run for the tests to send."""

import io
from typing import Annotated, Literal

import PIL.Image
from pydantic import BaseModel, Field

from pilot.core.events import EventStream
from pilot.llm import Image, ToolResult, ToolSpec, UserMessage


class ByNumber(BaseModel):
    by: Literal["number"]
    number: int = Field(gt=0)


class ByName(BaseModel):
    by: Literal["name"]
    name: str = Field(json_schema_extra={"nullable": True})


class Click(BaseModel):
    element: int | None = None
    button: Literal["left", "right"] = "left"
    region: tuple[int, int, int, int] | None = None
    target: Annotated[ByNumber | ByName, Field(discriminator="by")] | None = None
    nullable: bool = False


CLICK = ToolSpec("click", "Click an element.", Click.model_json_schema())


def screenshot(size=(64, 40), colour="teal"):
    data = io.BytesIO()
    PIL.Image.new("RGB", size, colour).save(data, "PNG")
    return Image(data.getvalue())


def answering(reply, *more):
    return UserMessage([*(ToolResult(call, "Done.") for call in reply.tool_calls), *more])


def watched(llm, **limits):
    """A view for one run, and the list that its events go to."""
    events = []
    return llm.metered(EventStream("run", [events.append]), **limits), events


def of_kind(events, kind):
    return [event for event in events if event.kind == kind]
