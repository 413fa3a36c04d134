"""Turn text into words that know their meaning, so that "sign out" equals "Log out" and "saves" equals "Save"."""

from __future__ import annotations

import pkgutil
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeVar

import yaml

T = TypeVar("T")

# A file name, an address or a number is one token, so that none passes for a part of another.
_TOKEN = re.compile(r"(?<![\w-])-\d[\d.,]*\d|(?<![\w-])-\d|\w+(?:[.:/@]\w+|,\d+)*|[^\w\s]")
_PUNCTUATION = frozenset(".,:;!?\"'“”‘’`-–—()[]|…&")
_LONGEST_PHRASE = 3
PARTICLES = frozenset({"as", "to", "in", "on", "by", "with", "from", "for", "and"})


@dataclass(frozen=True)
class Word:
    """A word, or a phrase that counts as one."""

    tokens: tuple[str, ...]
    stem: str
    meaning: str
    is_possessive: bool = False

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdigit, self.stem))

    @property
    def is_plural(self) -> bool:
        return self.tokens[-1].endswith("s") and not self.stem.endswith("s")


Words = tuple[Word, ...]


class Lexicon:
    def __init__(self) -> None:
        source = yaml.load(pkgutil.get_data(__name__, "lexicon.yaml") or b"", yaml.BaseLoader)
        self.synonyms = {stem: _stems(line)[0] for line in source["synonyms"] for stem in _stems(line)}
        self.glyphs = _by_stem({names: self._meanings(it) for names, it in source["glyphs"].items()})
        self.kinds, self.gestures, self.padding, self.file_types, self.characters = (
            _by_stem({names: frozenset(it.split(", ")) for names, it in source[key].items()})
            for key in ("kinds", "gestures", "padding", "file_types", "characters")
        )
        self.loose = _by_stem({names: self._meanings(it) for names, it in source["loose"].items()})
        self.alike = {stem: _stems(line)[0] for line in source["alike"] for stem in _stems(line)}
        self.filler, self.places, self.sides, self.sketch, self.details, self.quoting = (
            frozenset(_stems(source[it])) for it in ("filler", "places", "sides", "sketch", "details", "quoting")
        )
        self.objects, self.looks, self.light, self.weighty, self.verbs, self.relative = (
            self._meanings(source[it]) for it in ("objects", "looks", "light", "weighty", "verbs", "relative")
        )
        self.works = self._meanings(source["works"])
        self.phrases = {
            *self.synonyms,
            *self.glyphs,
            *self.kinds,
            *self.filler,
            *self.places,
            *self.alike,
            *self.gestures,
        }

    def kinds_of(self, word: Word) -> frozenset[str]:
        return self.kinds.get(word.stem) or self.kinds.get(word.meaning, frozenset())

    def _meanings(self, line: str) -> frozenset[str]:
        return frozenset(self.synonyms.get(it, it) for it in _stems(line))


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def tokens_of(text: str) -> tuple[str, ...]:
    """As written, but for case and punctuation. Data is compared by these."""
    return tuple(token for word in words_of(text) for token in word.tokens)


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    tokens: list[str] = []
    owners = set()
    for piece in re.split(r"((?<=\w)['’]s\b)", unicodedata.normalize("NFKC", text).casefold()):
        if piece in ("'s", "’s"):
            owners.add(len(tokens))
        else:
            tokens += [it for it in _TOKEN.findall(piece) if it not in _PUNCTUATION]
    stems = [_verb_in(it) if tokens[at - 1 : at] == ["for"] else it for at, it in enumerate(map(_stem_of, tokens))]
    known, words, start = lexicon(), [], 0
    while start < len(tokens):
        ends = range(min(start + _LONGEST_PHRASE, len(tokens)), start, -1)
        end = next(it for it in ends if it == start + 1 or " ".join(stems[start:it]) in known.phrases)
        stem = " ".join(stems[start:end])
        words.append(Word(tuple(tokens[start:end]), stem, known.synonyms.get(stem, stem), end in owners))
        start = end
    return tuple(words)


def ends_a_caption(words: Words, at: int) -> bool:
    """As in "Save as" and "the zoom in icon"."""
    if at == 0 or words[at].stem not in PARTICLES:
        return False
    return at + 1 == len(words) or (
        bool(lexicon().kinds_of(words[at + 1]))
        and words[at + 1].stem not in lexicon().places
        and " " not in words[at + 1].stem
    )


def is_a_letter(words: Words, at: int) -> bool:
    """As in "the letter A" and "the slanted I icon"."""
    following = words[at + 1].stem if at + 1 < len(words) else "icon"
    return len(words[at].stem) == 1 and at > 0 and following in ("icon", "button")


def _stem_of(token: str) -> str:
    """Only a plural's ending goes. "Archived" and "Sharing" are not the commands Archive and Share."""
    if not token.isalpha() or token in ("news", "settings", "windows"):
        return token
    return re.sub(r"(?<=ch|sh|ss|do)es$|(?<=\wx)es$|(?<=\w\w[^su])s$", "", re.sub(r"(?<=\w\w)ies$", "y", token))


def _verb_in(token: str) -> str:
    """As in "the button for saving"."""
    verb = re.sub(r"(?<=\w{3})ing$", "", token)
    if verb == token or token in lexicon().phrases:
        return token
    return re.sub(r"([bgmnpt])\1$", r"\1", re.sub(r"(at|let|ast|[aou]s|[cvz]|nam)$", r"\1e", verb))


def _stems(line: str) -> list[str]:
    return [" ".join(map(_stem_of, it.split())) for it in line.split(", ")]


def _by_stem(entries: dict[str, T]) -> dict[str, T]:
    return {stem: value for names, value in entries.items() for stem in _stems(names)}
