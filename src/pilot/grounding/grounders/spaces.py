"""The public demos of OS-Atlas and ShowUI, which are Gradio applications, at an address that the user gave."""

from __future__ import annotations

import asyncio
import json
import re
from dataclasses import dataclass, field
from typing import Any

import httpx
from PIL import Image

from pilot.core.errors import ModelError
from pilot.core.geometry import Size
from pilot.core.settings.grounding import GrounderKind, TargetKind
from pilot.grounding.grounders.chat import Pointing
from pilot.grounding.grounders.dialects import point_in
from pilot.perception.marks import as_jpeg

_RESULT = re.compile(r"^event: complete\r?\ndata: (.*)", re.M)


@dataclass(frozen=True)
class SpaceGrounder:
    kind: GrounderKind
    address: str
    key: str = field(repr=False)
    timeout: float
    targets: tuple[TargetKind, ...]

    async def point(self, description: str, image: Image.Image) -> Pointing:
        size, jpeg = Size(*image.size), await asyncio.to_thread(as_jpeg, image)
        if self.kind == "os-atlas":
            query = f"{description}\nGive its position as a bbox."
            answer = await self._call("run_example", jpeg, query, "OS-Copilot/OS-Atlas-Base-7B")
            return Pointing(point_in(answer, size, size, boxes=True), 0.0)
        return Pointing(point_in(await self._call("on_submit", jpeg, description, 1, "False"), Size(1, 1), size), 0.0)

    async def _call(self, function: str, jpeg: bytes, *arguments: object) -> str:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            # Redirects are not followed, so the screenshot reaches no other host.
            async with (
                asyncio.timeout(self.timeout),
                httpx.AsyncClient(base_url=self.address, headers=headers, timeout=None) as client,
            ):
                route = "/gradio_api" if _json(await client.get("/config")).get("api_prefix") else ""
                (path,) = _json(await client.post(f"{route}/upload", files={"files": ("screen.jpg", jpeg)}))
                data = [{"path": path, "meta": {"_type": "gradio.FileData"}}, *arguments]
                event = _json(await client.post(f"{route}/call/{function}", json={"data": data}))["event_id"]
                events = (await client.get(f"{route}/call/{function}/{event}")).raise_for_status().text
            return str(json.loads(_RESULT.findall(events)[0])[1])
        except (
            httpx.HTTPError,
            httpx.InvalidURL,
            TimeoutError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
        ) as error:
            raise ModelError(
                f"The space at {self.address} gave no answer ({type(error).__name__}). "
                "Check that it is awake, or name another grounder."
            ) from None


def _json(response: httpx.Response) -> Any:
    return response.raise_for_status().json()
