"""The words of a task, and which of them are its values."""

from __future__ import annotations

import re

WORD = re.compile(r"[^\W_]+")
_MOST_KEYWORDS = 32
_FILLERS = frozenset(
    WORD.findall(
        "a an and are as at be by can could do for from has have i in into is it its me my of on onto or our please s "
        "so that the their them then there these this to us we which will with would you your"
    )
)
_PIECE = re.compile(r"""\"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)|\{[^{}]*\}|\S+""")
_LITERAL = re.compile(r"""^["“'{]|[\d@/\\]|\w\.\w""")


def words_in(text: str) -> list[str]:
    return WORD.findall(text.lower())


def keywords_in(text: str) -> list[str]:
    """Its first distinct words, without those that every task has."""
    words = list(dict.fromkeys(words_in(text)))
    return ([it for it in words if it not in _FILLERS] or words)[:_MOST_KEYWORDS]


def shape_and_values(task: str) -> tuple[str, str]:
    """What is to be done, and with what: the quotations, numbers, paths, addresses and proper names."""
    shape, values, starts_sentence = list[str](), list[str](), True
    for piece in _PIECE.findall(task):
        is_value = _LITERAL.search(piece) or (piece[0].isupper() and not starts_sentence)
        (values if is_value else shape).append(piece)
        starts_sentence = piece.endswith((".", "!", "?"))
    return " ".join(shape), " ".join(values)


def storable(text: str) -> str:
    """SQLite refuses half a surrogate pair, and FTS5 stops reading at a NUL."""
    return text.encode(errors="replace").decode().replace("\0", " ")
