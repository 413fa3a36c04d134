"""The model that serves each role."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import get_args

from pilot.core.config import load_settings, load_variables
from pilot.core.errors import UsageError
from pilot.core.settings import LLMSettings
from pilot.llm.hosted import HostedModel
from pilot.llm.messages import Role
from pilot.llm.model import Model
from pilot.llm.prices import Pricing
from pilot.llm.providers import BASE_URL_KEY, choose_endpoints
from pilot.llm.retries import Retrier


class Roles:
    """Everything is worked out on first use, and then shared by all the runs of one `LLM`."""

    def __init__(self, settings: LLMSettings | None, variables: Mapping[str, str] | None, model: Model | None):
        self._settings = settings
        self._variables = variables
        self._is_fixed = model is not None
        self._others: dict[tuple[str, str | None], Roles] = {}
        self._models: dict[Role, Model] = dict.fromkeys(get_args(Role), model) if model is not None else {}

    @cached_property
    def settings(self) -> LLMSettings:
        return load_settings().llm if self._settings is None else self._settings

    @cached_property
    def retrier(self) -> Retrier:
        return Retrier(self.settings)

    def model(self, role: Role) -> Model:
        if role not in get_args(Role):
            raise UsageError(f"There is no role called {role}. The roles are {', '.join(get_args(Role))}.")
        if not self._models:
            self._models = self._choose()
        return self._models[role]

    def other(self, settings: LLMSettings, key: str | None) -> Roles:
        """Those of other settings. A `key` is for their base URL, and is then the only one that they can send."""
        if self._is_fixed:
            return self
        variables = self._variables if key is None else {BASE_URL_KEY: key}
        return self._others.setdefault((settings.model_dump_json(), key), Roles(settings, variables, None))

    def distinct(self) -> list[Model]:
        return list({model.name: model for model in map(self.model, get_args(Role))}.values())

    async def aclose(self) -> None:
        for other in self._others.values():
            await other.aclose()
        for model in self._models.values():
            if isinstance(model, HostedModel):
                await model.aclose()

    def _choose(self) -> dict[Role, Model]:
        variables = load_variables() if self._variables is None else self._variables
        endpoints = choose_endpoints(self.settings, variables)
        prices = self._configured_prices()
        models = {
            endpoint: HostedModel(
                endpoint, Pricing(endpoint, prices, endpoint == endpoints["reasoning"]), self.settings, variables
            )
            for endpoint in endpoints.values()
        }
        return {role: models[endpoint] for role, endpoint in endpoints.items()}

    def _configured_prices(self) -> tuple[float, float] | None:
        input_price, output_price = self.settings.input_price, self.settings.output_price
        if input_price is None and output_price is None:
            return None
        if input_price is None or output_price is None:
            raise UsageError("Only one of llm.input_price and llm.output_price is set. Set both, or neither.")
        return input_price, output_price
