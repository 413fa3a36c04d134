"""The settings of what a run may do, and of how a person stops it."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator

from pilot.core.errors import InputRefusedError
from pilot.core.keys import MODIFIERS, NAMED_KEYS, parse_chord
from pilot.core.settings.section import Names, Section


def _single_key(text: str) -> str:
    try:
        key, *others = parse_chord(text)
    except InputRefusedError as error:
        raise ValueError(str(error).rstrip(".")) from None
    if others or key not in NAMED_KEYS or key in MODIFIERS:
        raise ValueError("name one key that types nothing, such as f12 or scrolllock")
    return key


def _bare_hosts(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """An entry that could never match would leave a deny list open without a word."""
    hosts = tuple(it.rpartition("://")[2].rstrip("/.").casefold() for it in patterns)
    for host in hosts:
        if not host or set(host) & set("/: "):
            raise ValueError(f"write a host alone, such as example.com, and not {host!r}")
    return hosts


Key = Annotated[str, AfterValidator(_single_key)]
Hosts = Annotated[Names, AfterValidator(_bare_hosts)]


class SafetySettings(Section):
    read_only: bool = False
    """Refuse every action that saves, sends, deletes or runs a command."""
    allow_apps: Names = ()
    """Work only in these applications, named as `pilot observe` names them. A * stands for anything."""
    deny_apps: Names = ()
    """Never work in these applications."""
    allow_commands: Names = ()
    """Run only commands that start with one of these, and without asking."""
    deny_commands: Names = ()
    """Never run a command that holds one of these, whatever is approved."""
    allow_sites: Hosts = ()
    """In a browser, work only on these hosts and their subdomains. `file` stands for local pages."""
    deny_sites: Hosts = ()
    """Never work on these hosts or their subdomains."""
    risky_captions: Names = ()
    """Further words that make a button need approval if its caption holds one, such as Löschen."""
    stop_key: Key = "f12"
    """A person who presses it on the desktop stops the run."""
    pause_key: Key = "pause"
    """A person who presses it on the desktop pauses the run, or lets it go on."""
