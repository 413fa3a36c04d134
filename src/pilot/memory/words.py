"""The words of a task."""

from __future__ import annotations

import re

_WORD = re.compile(r"[^\W_]+")
_MOST_KEYWORDS = 32
_FILLERS = frozenset(
    _WORD.findall(
        "a an and are as at be by can could do for from has have i in into is it its me my of on onto or our please s "
        "so that the their them then there these this to us we which will with would you your"
    )
)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def keywords_in(text: str) -> list[str]:
    """Its first distinct words, without those that every task has."""
    words = list(dict.fromkeys(_WORD.findall(text.lower())))
    return ([it for it in words if it not in _FILLERS] or words)[:_MOST_KEYWORDS]
