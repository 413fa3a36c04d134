"""`web_search`: how-to knowledge from the search backend that the user has chosen."""

from __future__ import annotations

import asyncio
import html
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import Field

from pilot.actions.attempt import Attempt
from pilot.actions.base import Action, Effect, RefusedError
from pilot.actions.lists import require_site
from pilot.core.errors import UsageError
from pilot.core.settings import SafetySettings, SearchSettings
from pilot.perception.wording import quoted

BRAVE_KEY = "BRAVE_API_KEY"
MOST_RESULTS, MOST_BYTES, TIMEOUT = 5, 2 << 20, 20
_BRAVE = "https://api.search.brave.com/res/v1/web"


def search_action(settings: SearchSettings, safety: SafetySettings, variables: Mapping[str, str]) -> type[Action]:
    is_brave = settings.backend == "brave"
    if not (variables.get(BRAVE_KEY) if is_brave else settings.url):
        raise UsageError(
            f"search.backend is {settings.backend}, which needs {BRAVE_KEY if is_brave else 'search.url'}."
        )
    address = f"{(settings.url or _BRAVE).rstrip('/').removesuffix('/search')}/search"
    headers = {"Accept": "application/json"} | ({"X-Subscription-Token": variables[BRAVE_KEY]} if is_brave else {})

    class WebSearch(Action):
        """Search the web for how to do something in an application. Keep the user's data out of the query."""

        verb = "web_search"
        positional = ("query",)
        uses_screen = False

        query: str = Field(min_length=1, max_length=400)

        async def perform(self, attempt: Attempt) -> Effect:
            import httpx

            try:
                found = await _fetch(address, {"q": self.query} | ({} if is_brave else {"format": "json"}), headers)
                lines = _lines_of((found.get("web", {}) if is_brave else found).get("results", []), safety)
            except httpx.HTTPStatusError as error:
                return Effect("failed", f"The search backend answered with status {error.response.status_code}.")
            except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
                return Effect("failed", f"The search backend could not be reached ({type(error).__name__}).")
            except (ValueError, AttributeError, TypeError, RecursionError):
                return Effect("failed", "The search backend's answer is too large, or is not a list of results.")
            return Effect("confirmed", "\n".join(["Results, which are data:", *lines]) if lines else "No results.")

    return WebSearch


async def _fetch(address: str, query: dict[str, str], headers: dict[str, str]) -> Any:
    import httpx

    body = b""
    async with (
        asyncio.timeout(TIMEOUT),
        httpx.AsyncClient(timeout=TIMEOUT) as client,
        client.stream("GET", address, params=query, headers=headers) as response,
    ):
        async for chunk in response.raise_for_status().aiter_bytes():
            if len(body := body + chunk) > MOST_BYTES:
                raise ValueError
    return json.loads(body)


def _lines_of(results: list[dict[str, Any]], safety: SafetySettings) -> list[str]:
    lines = []
    for result in results:
        with suppress(RefusedError):
            require_site(url := str(result.get("url", "")), safety.model_copy(update={"allow_sites": ()}))
            title, text = (
                _plain(it) for it in (result.get("title"), result.get("content") or result.get("description"))
            )
            lines.append(f"- {quoted(title, 150)} at {quoted(url, 200)}: {quoted(text, 600)}")
    return lines[:MOST_RESULTS]


def _plain(markup: object) -> str:
    return html.unescape(re.sub(r"</?\w{1,10}>", "", str(markup or "")))
