"""`pilot doctor`."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from pilot.cli import flags
from pilot.cli.terminal import print_json, run_until_signalled

if TYPE_CHECKING:
    from pilot.client.diagnosis import Finding


def doctor(
    model: flags.Model = None,
    provider: flags.Provider = None,
    base_url: flags.BaseUrl = None,
    config: flags.Config = None,
    as_json: flags.AsJson = False,
) -> None:
    """Name every missing program, permission or key, each with its fix. Keys are tried with one tiny request."""
    from pilot.client.diagnosis import diagnose

    async def examine() -> list[Finding]:
        findings = []
        async for finding in diagnose(
            config, {"llm.reasoning_model": model, "llm.provider": provider, "llm.base_url": base_url}
        ):
            findings.append(finding)
            if not as_json:
                _show(finding)
        return findings

    findings = run_until_signalled(examine())
    healthy = all(finding.ok for finding in findings if finding.required)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    raise typer.Exit(0 if healthy else 1)


def _show(finding: Finding) -> None:
    from pilot.recording.wording import plain

    word, colour = ("ok", "green") if finding.ok else ("problem", "red") if finding.required else ("note", "yellow")
    typer.echo(f"{typer.style(word.ljust(8), fg=colour)}{finding.name}: {plain(finding.detail)}")
    if finding.fix:
        typer.echo(f"{'':8}Fix: {plain(finding.fix)}")
