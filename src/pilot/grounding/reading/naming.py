"""The words of a description that name an element: by its caption, its data or an alias."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from pilot.grounding.reading.aliases import saying
from pilot.grounding.reading.profiles import Profile, Tokens
from pilot.grounding.reading.words import Word, Words, is_a_letter, lexicon

NEED_THEIR_OBJECT = frozenset({"new", "close", "delete"})
_COMMANDS = frozenset({"button", "menu", "menuitem"})


class Naming(NamedTuple):
    used: frozenset[int] = frozenset()
    """The positions of those words."""
    is_whole: bool = False
    is_sure: bool = True
    """If not, too much of the caption is left out. It cannot be the answer, but it casts doubt on another."""
    is_literal: bool = True
    is_data: bool = False


def namings_of(words: Words, profile: Profile) -> list[Naming]:
    named = [it for it in (*(_by_name(words, it, profile) for it in profile.names), _by_alias(words, profile)) if it]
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


def _by_alias(words: Words, profile: Profile) -> Naming | None:
    used = profile.alias and saying(words, profile.alias)
    if not used or _is_reordered(words, profile.alias):
        return None
    own = {it.meaning for name in profile.names for it in name} - lexicon().filler
    return Naming(used | {at for at, it in enumerate(words) if it.meaning in own}, is_whole=True)


def _by_name(words: Words, name: Words, profile: Profile) -> Naming | None:
    known, meanings = lexicon(), {it.meaning for it in name}
    joined = {a.stem + b.stem: frozenset({a.meaning, b.meaning}) for a, b in pairwise(name) if _may_join(a, b)}
    spoken = {it.meaning for it in words}
    said: dict[int, frozenset[str]] = {}
    for at, word in enumerate(words):
        if word.meaning in meanings and word.stem not in ("a", "an", "the"):
            said[at] = frozenset({word.meaning})
        elif word.stem in joined:
            said[at] = joined[word.stem]
        elif loosely := known.loose.get(word.stem, frozenset()) & meanings - spoken:
            said[at] = loosely
        elif profile.is_icon and (word.stem not in known.filler or is_a_letter(words, at)):
            said |= {at: depicted} if (depicted := known.glyphs.get(word.stem, frozenset()) & meanings) else {}
    telling = [words[at] for at, it in said.items() if not it <= known.filler]
    if not telling or _is_reordered(words, name):
        return None
    # The last word of "Save as" is no filler.
    unsaid = [it for it in name if not any(it.meaning in each for each in said.values())]
    unsaid = [it for it in unsaid if it.stem not in known.filler or it is name[-1]]
    unsaid = [it for it in unsaid if profile.kinds.isdisjoint(known.kinds_of(it))]
    # A picture of a bucket or a marker says that it is a colour.
    if profile.is_icon and any(it.stem in known.glyphs for it in telling):
        unsaid = [it for it in unsaid if it.meaning != "color"]
    distinct = [
        it for it in telling if not (known.kinds_of(it) or it.stem in known.places or it.meaning in known.light)
    ]
    if unsaid and not distinct:
        return None
    # A loose word needs a firm one beside it: "text size" is Font size, but "text" is not Font.
    if all(it.meaning not in meanings and known.loose.get(it.stem, frozenset()) & meanings for it in telling):
        return None
    is_literal = all(any(it.stem in (word.stem, word.tokens[-1]) for it in name) for word in telling)
    return Naming(frozenset(said), not unsaid, _may_leave_out(unsaid, name, len(distinct), words, profile), is_literal)


def _may_join(first: Word, second: Word) -> bool:
    """As "time zone" does, but not "1 2" or "in form"."""
    return all(it.stem.isalpha() and len(it.stem) > 2 for it in (first, second))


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
    # "New tab for this folder" makes no folder.
    plain = [it for it in name if it.stem not in known.filler]
    if any(
        verb.meaning in NEED_THEIR_OBJECT and it in unsaid
        for verb, it in pairwise(plain)
        if it.meaning not in known.light
    ):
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
        is_an_object = name[-1].meaning in known.objects or (profile.aside == "browser" and name[-1].stem == "tab")
        return profile.is_icon and (name[-1] not in missing or is_an_object)
    return any(not profile.kinds.isdisjoint(known.kinds_of(it)) for it in words)
