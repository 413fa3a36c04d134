"""botocore's Bedrock client, with credentials from Pilot's variables and calls that do not outlive it."""
# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import threading
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError
from botocore.session import Session

from pilot.core.errors import ModelError
from pilot.llm.providers import Endpoint


class BedrockRuntime:
    """A blocked botocore call cannot be interrupted and would keep the process alive, so each gets a daemon thread."""

    def __init__(self, endpoint: Endpoint, variables: Mapping[str, str], connect_timeout: float, timeout: float):
        try:
            self.sdk = _create_sdk(endpoint, variables, connect_timeout, timeout)
        except (BotoCoreError, ValueError) as error:
            raise ModelError(f"Cannot set up Bedrock: {error}. Check the AWS profile and region.") from error
        self._pending: set[Future[Any]] = set()
        self._blocking_converse, self.sdk.converse = self.sdk.converse, self._converse

    async def aclose(self) -> None:
        for answer in list(self._pending):
            answer.cancel()
        self.sdk.close()

    def _converse(self, **parameters: Any) -> Any:
        answer: Future[Any] = Future()
        self._pending.add(answer)
        answer.add_done_callback(self._pending.discard)
        threading.Thread(target=self._fulfil, args=(answer, parameters), daemon=True).start()
        return answer.result()

    def _fulfil(self, answer: Future[Any], parameters: dict[str, Any]) -> None:
        with suppress(InvalidStateError):
            try:
                answer.set_result(self._blocking_converse(**parameters))
            except Exception as error:
                answer.set_exception(error)


def _create_sdk(endpoint: Endpoint, variables: Mapping[str, str], connect_timeout: float, timeout: float) -> Any:
    session = Session(profile=variables.get("AWS_PROFILE") or None)
    # Away from EC2, asking the instance metadata service for credentials only stalls.
    session.get_component("credential_provider").remove("iam-role")
    region = variables.get("AWS_REGION") or variables.get("AWS_DEFAULT_REGION")
    sdk = session.create_client(
        "bedrock-runtime",
        region_name=region or session.get_config_variable("region") or "us-east-1",
        endpoint_url=endpoint.url or None,
        aws_access_key_id=variables.get("AWS_ACCESS_KEY_ID") or None,
        aws_secret_access_key=variables.get("AWS_SECRET_ACCESS_KEY") or None,
        aws_session_token=variables.get("AWS_SESSION_TOKEN") or None,
        config=Config(
            signature_version=UNSIGNED if endpoint.key else "v4",
            defaults_mode="standard",
            retries={"total_max_attempts": 1},
            connect_timeout=connect_timeout,
            read_timeout=timeout,
        ),
    )
    if endpoint.key:
        # botocore reads a bearer token from the process's environment only.
        header = {"Authorization": f"Bearer {endpoint.key}"}
        sdk.meta.events.register("before-send", lambda request, **_: request.headers.update(header))
    return sdk
