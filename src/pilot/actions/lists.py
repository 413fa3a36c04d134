"""Allow and deny lists for applications, commands and sites. A denial outranks an allowance."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePath
from urllib.parse import urlsplit

from pilot.actions.base import ForbiddenError
from pilot.core.settings import SafetySettings
from pilot.perception.wording import quoted

_OPERATORS = frozenset({"|", "||", "&&", ";"})
# With any of these, the words that are written are not all that runs, or not all that is touched.
_NOT_PLAIN = re.compile(r"[$`\n\r]")
_EMPTY_PAGES = re.compile(r"about:(blank|newtab|home)|chrome://new-?tab(-page)?/?")
_ALIASES = {"soffice": "libreoffice", "localc": "libreoffice", "lowriter": "libreoffice", "loimpress": "libreoffice"}


def require_app(names: Iterable[str], settings: SafetySettings) -> None:
    """`names` are what one application goes by: its window's class, its program, its name in the menu."""
    given = [PurePath(it).name.casefold() for it in names if it]
    # libreoffice-calc is also libreoffice, and org.gnome.Nautilus is also nautilus.
    known = {form for it in given for form in (it, it.partition("-")[0], it.rpartition(".")[2], _ALIASES.get(it, it))}
    subject = f"The application {quoted(given[0], 80)}" if given else "An application that gives no name"
    _require(subject, "apps", settings, lambda pattern: any(fnmatchcase(it, pattern.casefold()) for it in known))


def require_site(address: str, settings: SafetySettings) -> None:
    if not _EMPTY_PAGES.fullmatch(address):
        host = host_of(address)
        _require(f"The site {quoted(host, 80)}", "sites", settings, lambda pattern: _is_within(host, pattern))


def host_of(address: str) -> str:
    """As a browser would read it, which takes a backslash for a slash and needs no scheme."""
    text = (
        re.sub(r"[\t\r\n]", "", address).strip().replace("\\", "/").removeprefix("view-source:").removeprefix("blob:")
    )
    if text.startswith("/") or text.casefold().startswith("file:"):
        return "file"
    try:
        host = urlsplit("//" + re.sub(r"^(?:https?:/*|[a-z][a-z0-9+.-]*://)", "", text, flags=re.I)).hostname
    except ValueError:
        return text
    return (host or "").rstrip(".")


def refuse_denied_command(command: str, settings: SafetySettings) -> None:
    """A program counts wherever it stands, so that `sudo rm` and `sh -c 'rm'` are both an rm."""
    words = re.split(r"[\s;&|()<>`=]+", re.sub(r"""["'\\]""", "", command))
    for pattern in settings.deny_commands:
        program, *arguments = pattern.split() or [""]
        for index, word in enumerate(words):
            if fnmatchcase(word.rpartition("/")[2], program) and _in_order(arguments, words[index + 1 :]):
                raise ForbiddenError(f"The command holds {quoted(pattern)}, which is in safety.deny_commands.")


def is_allowed_command(command: str, patterns: Sequence[str]) -> bool:
    """Each part of a pipeline or a list has to start with one of the patterns. A redirection never passes."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    parts: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word in _OPERATORS:
                parts.append([])
            elif word and not word.strip("();<>|&"):
                return False
            else:
                parts[-1].append(word)
    except ValueError:
        return False
    return not _NOT_PLAIN.search(command) and all(any(_starts(part, it.split()) for it in patterns) for part in parts)


def _require(subject: str, kind: str, settings: SafetySettings, matches: Callable[[str], bool]) -> None:
    if any(map(matches, getattr(settings, f"deny_{kind}"))):
        raise ForbiddenError(f"{subject} is in safety.deny_{kind}.")
    if (allowed := getattr(settings, f"allow_{kind}")) and not any(map(matches, allowed)):
        raise ForbiddenError(f"{subject} is not in safety.allow_{kind}.")


def _is_within(host: str, pattern: str) -> bool:
    return fnmatchcase(host, pattern) or fnmatchcase(host, f"*.{pattern}")


def _starts(words: Sequence[str], pattern: Sequence[str]) -> bool:
    return 0 < len(pattern) <= len(words) and all(map(fnmatchcase, words, pattern))


def _in_order(patterns: Sequence[str], words: Sequence[str]) -> bool:
    rest = iter(words)
    return all(any(fnmatchcase(word, pattern) for word in rest) for pattern in patterns)
