"""What has come up in front of the work, and whether there is a way to be rid of it that decides nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pilot.core.element import FIELD_ROLES, Element, Snapshot, Window
from pilot.perception.wording import quoted, titled

_DECLINES = re.compile(
    r"not now|no,? thanks|no,? thank you|(maybe |remind me |ask me )?later|got it|dismiss|skip (the )?(tour|tips?)",
    re.I,
)
_CLOSES = re.compile(r"close|×|✕|✖|x", re.I)
_ACKNOWLEDGES = re.compile(r"ok(ay)?", re.I)
# Closing such a dialog, or acknowledging it, may be taken as an answer.
_AT_STAKE = re.compile(
    r"\b(unsaved|save (the |your )?changes|without saving|discard|delet|remov|overwrit|replac|lose\b"
    r"|lost\b|terms|agree|accept|consent|licen[cs]e|privacy"
    r"|cookies?|permission|allow|grant|pay|charge|sign(ed)? (in|out)|log(ged)? ?(in|out)|expired|restart|locked"
    r"|are you sure|confirm)",
    re.I,
)
_DECIDES = re.compile(r"\b(yes|no$|save|send|buy|install|up(date|grade)|enable|subscribe|continue|always|never)", re.I)
_COMPLAINS = re.compile(
    r"\b(errors?|invalid|fail(s|ed|ure)?|required|must|cannot|can.t|could ?n.t|could not|unable|rejected|refused|denied"
    r"|not (a |an )?(valid|saved|allowed|found|known|accepted)|unknown|no such|missing|already exists?|duplicate"
    r"|too (long|short|large|small|many)|incorrect|wrong|out of (range|stock)"
    r"|please (fill|enter|select|choose|include|match|correct|provide)|^(enter|choose|select) (a|an|the))\b",
    re.I,
)


@dataclass(frozen=True)
class Popup:
    window: Window | None
    """None if it is drawn inside another window."""
    elements: tuple[Element, ...]

    def __str__(self) -> str:
        what = titled(self.window) if self.window else "dialog"
        return f"{what}, which says {quoted(self.message, 200)}" if self.message else what

    @property
    def message(self) -> str:
        said = (it.name for it in self.elements if it.role in ("text", "heading", "alert"))
        return " ".join(dict.fromkeys(said))

    @property
    def complains(self) -> bool:
        return is_complaint(self.message) or bool(self.window and is_complaint(self.window.title))

    @property
    def is_refusal(self) -> bool:
        """A complaint that offers a choice, as "This cannot be undone" does, has refused nothing yet."""
        choices = [it for it in self.elements if it.role == "button" and not _CLOSES.fullmatch(it.caption)]
        return self.complains and len(choices) <= 1

    def way_out(self, *, of_a_complaint: bool = False) -> Element | None:
        if (self.complains or self._is_at_stake) and not (of_a_complaint and self.complains):
            return None
        buttons = self._buttons
        for caption in (_DECLINES, _CLOSES):
            if found := [it for it in buttons if caption.fullmatch(button_caption(it))]:
                return found[-1]
        # OK beside another choice, or beside something to fill in, is an answer.
        is_question = "?" in self._words or any(it.role in FIELD_ROLES for it in self.elements)
        choices = [it for it in buttons if it.role == "button" or _ACKNOWLEDGES.fullmatch(it.caption)]
        lone = len(choices) == 1 and not is_question and _ACKNOWLEDGES.fullmatch(choices[0].caption)
        return choices[0] if lone else None

    def undecisive_choices(self) -> list[Element]:
        """The buttons that a model may choose from, whatever else it would like to press."""
        if self.complains or self._is_at_stake or any(it.role in FIELD_ROLES for it in self.elements):
            return []
        return [it for it in self._buttons if not (_AT_STAKE.search(it.caption) or _DECIDES.search(it.caption))]

    @property
    def _buttons(self) -> list[Element]:
        return [it for it in self.elements if it.role in ("button", "link") or it.source == "ocr"]

    @property
    def _words(self) -> str:
        return f"{self.window.title if self.window else ''} {self.message}"

    @property
    def _is_at_stake(self) -> bool:
        return bool(_AT_STAKE.search(self._words))


def button_caption(element: Element) -> str:
    """From pixels, a default button with its sunken border looks like a field that has no label."""
    return element.caption or ((element.value or "") if element.source == "ocr" and element.role == "textbox" else "")


def is_complaint(text: str) -> bool:
    return bool(_COMPLAINS.search(text))


def declines(caption: str) -> bool:
    """A caption that only ever turns down an interruption."""
    return bool(_DECLINES.fullmatch(caption))


def popup_over(snapshot: Snapshot, own: Sequence[Window], spared: Sequence[Element] = ()) -> Popup | None:
    """The dialog that has come in front of `own` windows, unless it holds one of the `spared` elements."""
    active = snapshot.active_window
    if active and active not in own and (active.kind == "dialog" or _is_small_over(active, own)):
        return Popup(active, tuple(it for it in snapshot.elements if it.window == active.id))
    windows = {it.id for it in own}
    inside = tuple(it for it in snapshot.elements if it.in_dialog and it.window in windows)
    return Popup(None, inside) if inside and not any(it.in_dialog for it in spared) else None


def banner_in(snapshot: Snapshot, own: Sequence[Window]) -> Popup | None:
    """Something that says nothing of being a dialog, and is known by its button alone."""
    windows = {it.id for it in own}
    elements = [it for it in snapshot.elements if it.window in windows]
    button = next((it for it in elements if declines(it.caption)), None)
    if button is None:
        return None
    return Popup(None, tuple(it for it in elements if button.box.grown(120).intersection(it.box) and not it.row))


def _is_small_over(window: Window, own: Sequence[Window]) -> bool:
    """Some toolkits do not say that a window is a dialog."""
    return any(it.frame.intersection(window.frame) and 2 * window.box.area < it.box.area for it in own)
