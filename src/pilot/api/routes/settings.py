"""Read and change the settings."""

from __future__ import annotations

from fastapi import APIRouter

from pilot.api.service import TheService
from pilot.api.settings_file import SettingsPage, change_settings, settings_page
from pilot.api.wire import Text

router = APIRouter(prefix="/settings", tags=["Settings"])

Scalar = Text | bool | int | float


@router.get("")
def get_settings(service: TheService) -> SettingsPage:
    """Keys are variables and not settings, so they are never among these."""
    return settings_page(service)


@router.patch("")
async def patch_settings(
    changes: dict[Text, Scalar | list[Scalar] | dict[Text, Scalar] | None], service: TheService
) -> SettingsPage:
    """Write values by their dotted names to the settings file, all or none. Null restores a default.

    They apply to tasks that are submitted afterwards.
    """
    change_settings(service, changes)  # type: ignore[arg-type]
    service.queue.dispatch()
    return settings_page(service)
