"""Whether a description says again, in another way, what a thing was called when it was found before."""

from __future__ import annotations

from pilot.core.element import CONTROL_ROLES
from pilot.grounding.reading.words import Word, Words, ends_a_caption, is_a_letter, lexicon

_SAY_NOTHING = frozenset({"button", "icon", "tool", "toolbar", "tool bar", "toolbox"})
_LINKS = frozenset({"of", "for", "in", "on"})


def essence_of(words: Words) -> Words:
    """Without those that say only that it can be clicked."""
    return tuple(words[at] for at in _essential(words))


def sense_of(word: Word) -> str:
    """Its meaning, which is the same for a picture and for what that stands for, if it stands for one thing only."""
    known = lexicon()
    glyph = known.glyphs.get(word.stem, ())
    meaning = next(iter(glyph)) if len(glyph) == 1 and len(word.stem) > 1 else word.meaning
    return known.alike.get(word.stem) or known.alike.get(meaning, meaning)


def gist_of(words: Words) -> Words:
    """Those that a rewording has to keep."""
    return tuple(words[at] for at in _telling(words))


def kinds_in(alias: Words) -> frozenset[str]:
    """The roles that the thing was taken for."""
    spare = set(_essential(alias)) - set(_telling(alias))
    return frozenset().union(*(lexicon().kinds_of(alias[at]) for at in spare))


def saying(words: Words, alias: Words) -> frozenset[int]:
    """The positions of the words that say the alias's gist, in its order. Empty if they do not say all of it."""
    gist = _telling(alias)
    # Of "the zoom drop-down", "zoom" alone could as well be a tool that has no name.
    if len(gist) == 1 and kinds_in(alias) and not any(map(lexicon().kinds_of, words)):
        return frozenset()
    senses = [*map(sense_of, words)]
    orders = ((range(len(words)), gist), (_as_compound(words), [at for at in _as_compound(alias) if at in gist]))
    for ours, theirs in orders:
        left = iter(ours)
        wanted = dict.fromkeys(sense_of(alias[at]) for at in theirs)
        if wanted and all(any(sense == senses[at] for at in left) for sense in wanted):
            # A picture and its purpose may both be given, as in "the favourites button with a heart".
            said = {*map(sense_of, essence_of(alias))}
            return frozenset(at for at in _essential(words) if senses[at] in said)
    return frozenset()


def _essential(words: Words) -> list[int]:
    idle = lexicon().filler | _SAY_NOTHING
    return [
        at for at, it in enumerate(words) if it.stem not in idle or is_a_letter(words, at) or ends_a_caption(words, at)
    ]


def _telling(words: Words) -> list[int]:
    """A kind of control is checked against the thing itself, so it may be put otherwise if the rest is distinct."""
    known, essential = lexicon(), _essential(words)
    head = next((at for at, it in enumerate(words) if at and it.stem in known.sides | _LINKS - {"for"}), len(words))
    kinds = {
        at
        for at in essential
        if at < head and words[at].stem not in known.places and known.kinds_of(words[at]) & CONTROL_ROLES
    }
    vague = known.looks | known.relative | known.places
    if all(words[at].meaning in vague for at in essential if at < head and at not in kinds):
        return essential
    # "The eye next to Sky" is "the eye of Sky".
    beside = {at for at, it in enumerate(words[:-1]) if at == head and it.stem in ("next", "beside")}
    return [at for at in essential if at not in kinds | beside and words[at].stem not in known.sketch]


def _as_compound(words: Words) -> list[int]:
    """The positions, with "the opacity of the layer" put as "layer opacity"."""
    link = next((at for at, it in enumerate(words) if at and it.stem in _LINKS and not ends_a_caption(words, at)), 0)
    return [*range(link, len(words)), *range(link)]
