"""The words of a description that name an element: by its caption, its data or an alias."""

from __future__ import annotations

from typing import NamedTuple

from pilot.grounding.reading.profiles import Profile, Tokens
from pilot.grounding.reading.words import Word, Words, lexicon

PARTICLES = frozenset({"as", "to", "in", "on", "by", "with", "from", "for", "and"})
_COMMANDS = frozenset({"button", "menu", "menuitem"})
_SAY_NOTHING = frozenset({"button", "icon", "tool", "toolbar", "tool bar", "toolbox"})


class Naming(NamedTuple):
    used: frozenset[int] = frozenset()
    """The positions of those words."""
    is_whole: bool = False
    is_sure: bool = True
    """If not, too much of the caption is left out. It cannot be the answer, but it casts doubt on another."""
    is_literal: bool = True
    is_data: bool = False


def namings_of(words: Words, profile: Profile) -> list[Naming]:
    named = [
        it for it in (*(_by_name(words, it, profile) for it in profile.names), _by_alias(words, profile.alias)) if it
    ]
    data = [Naming(span, is_whole=True, is_data=True) for it in profile.data if (span := span_of(words, it))]
    # "The font box that shows Calibri" gives a name and a value.
    return [*named, *data, *(it._replace(used=it.used | other.used) for it in named for other in data)]


def span_of(words: Words, text: Tokens, taken: frozenset[int] = frozenset()) -> frozenset[int]:
    """The positions of the words that spell the whole text."""
    for start in (at for at, it in enumerate(words) if it.tokens[0] == text[0]):
        spelt: Tokens = ()
        for end in range(start, len(words)):
            spelt += words[end].tokens
            if end in taken or spelt != text[: len(spelt)]:
                break
            if spelt == text and any(it.stem not in lexicon().filler for it in words[start : end + 1]):
                return frozenset(range(start, end + 1))
    return frozenset()


def essence_of(words: Words) -> Words:
    """Without those that say only that it can be clicked."""
    idle = lexicon().filler | _SAY_NOTHING
    return tuple(
        it for at, it in enumerate(words) if it.stem not in idle or _is_a_letter(words, at) or ends_a_caption(words, at)
    )


def ends_a_caption(words: Words, at: int) -> bool:
    """As in "Save as" and "the zoom in icon"."""
    if at == 0 or words[at].stem not in PARTICLES:
        return False
    return at + 1 == len(words) or (
        bool(lexicon().kinds_of(words[at + 1]))
        and words[at + 1].stem not in lexicon().places
        and " " not in words[at + 1].stem
    )


def sense_of(word: Word) -> str:
    """Its meaning, which is the same for a picture and for what that usually stands for."""
    glyph = lexicon().glyphs.get(word.stem, ())
    return next(iter(glyph)) if len(glyph) == 1 and len(word.stem) > 1 else word.meaning


def _is_a_letter(words: Words, at: int) -> bool:
    """As in "the letter A" and "the slanted I icon"."""
    following = words[at + 1].stem if at + 1 < len(words) else "icon"
    return len(words[at].stem) == 1 and at > 0 and following in ("icon", "button")


def _by_alias(words: Words, alias: Words) -> Naming | None:
    positions = iter(range(len(words)))
    used = [next((at for at in positions if sense_of(words[at]) == sense_of(it)), -1) for it in alias]
    return Naming(frozenset(used), is_whole=True) if alias and -1 not in used else None


def _by_name(words: Words, name: Words, profile: Profile) -> Naming | None:
    known, meanings = lexicon(), {it.meaning for it in name}
    said: dict[int, frozenset[str]] = {}
    for at, word in enumerate(words):
        if word.meaning in meanings and word.stem not in ("a", "an", "the"):
            said[at] = frozenset({word.meaning})
        elif profile.is_icon and (word.stem not in known.filler or _is_a_letter(words, at)):
            said |= {at: depicted} if (depicted := known.glyphs.get(word.stem, frozenset()) & meanings) else {}
    telling = [words[at] for at, it in said.items() if not it <= known.filler]
    if not telling or _is_reordered(words, name):
        return None
    # The last word of "Save as" is no filler.
    unsaid = [it for it in name if not any(it.meaning in each for each in said.values())]
    unsaid = [it for it in unsaid if it.stem not in known.filler or it is name[-1]]
    unsaid = [it for it in unsaid if profile.kinds.isdisjoint(known.kinds_of(it))]
    distinct = [
        it for it in telling if not (known.kinds_of(it) or it.stem in known.places or it.meaning in known.light)
    ]
    if unsaid and not distinct:
        return None
    is_literal = all(any(word.stem == it.stem for it in name) for word in telling)
    return Naming(frozenset(said), not unsaid, _may_leave_out(unsaid, name, len(distinct), words, profile), is_literal)


def _is_reordered(words: Words, name: Words) -> bool:
    """As "PDF to Word" is against "Word to PDF"."""

    def after_to(these: Words) -> set[str]:
        stems = [it.stem for it in these]
        return {it.meaning for it in these[stems.index("to") + 1 :]} if "to" in stems[1:] else set()

    shared = {it.meaning for it in words} & {it.meaning for it in name} - lexicon().filler
    ours, theirs = after_to(words) & shared, after_to(name) & shared
    return bool(ours and theirs and ours.isdisjoint(theirs))


def _may_leave_out(unsaid: list[Word], name: Words, said: int, words: Words, profile: Profile) -> bool:
    known, role = lexicon(), profile.element.role
    weighty = known.weighty | known.verbs if role in _COMMANDS or role == "link" else known.weighty
    if any(it.has_digit or it.meaning in weighty for it in unsaid):
        return False
    missing = [
        it for it in unsaid if it.meaning not in known.light and (role in _COMMANDS or it.stem not in known.filler)
    ]
    if not missing:
        return True
    if len(missing) > said:
        return False
    if role in _COMMANDS:
        # "Print" is not "Print preview", but "PDF" is "Export as PDF".
        return profile.is_icon and (name[-1] not in missing or name[-1].meaning in known.objects)
    return any(not profile.kinds.isdisjoint(known.kinds_of(it)) for it in words)
