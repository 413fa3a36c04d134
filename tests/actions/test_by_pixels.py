"""Applications with no accessibility tree."""

import asyncio
import shutil

import pytest

from pilot.core.errors import DesktopUnavailableError
from tests.support.witness import APPS, SYSTEM_PYTHON, eventually

BLACKOUT = """
import tkinter
root = tkinter.Tk()
root.overrideredirect(True)
root.geometry("1280x800+0+0")
root["background"] = "black"
root.mainloop()
"""


async def ledger(place, *arguments, **settings):
    shutil.copy(APPS / "pixels.py", place.share)
    pilot = place.pilot(open=" ".join([SYSTEM_PYTHON, "pixels.py", "log", *arguments]), settings=settings)
    return pilot, await pilot.observe()


@pytest.mark.parametrize("theme", ["light", "dark"])
async def test_a_tk_form_is_filled_in_through_ocr(place, theme):
    pilot, seen = await ledger(place, theme)
    assert seen.omitted == ("Ledger has no accessibility tree, so its text comes from OCR.",)
    (label,) = [it for it in seen.elements if it.name == "Customer"]
    field = f"x={label.box.right + 120}, y={label.box.center.y}"
    results = await pilot.act(
        f'type("wrong", {field})', f'type("Zoë", {field}, overwrite=True)',
        'click("Reject button")', 'expect(text="Reject done")',
    )  # fmt: skip
    assert [result.outcome for result in results] == ["changed", "changed", "changed", "confirmed"]
    assert (place.share / "log").read_text() == "Reject Zoë\n"


async def test_the_fingerprint_ignores_a_caret_a_clock_and_hovering_but_not_content(place):
    pilot, seen = await ledger(place, **{"execution.effect_timeout": 1.5})
    label = next(it for it in seen.elements if it.name == "Customer")
    await pilot.act(f"click(x={label.box.right + 120}, y={label.box.center.y})")
    fingerprints = set()
    for _ in range(8):
        fingerprints.add((await pilot.observe()).fingerprint)
        await asyncio.sleep(0.17)
    assert (await pilot.act('hover("Approve")', 'click("Waiting")'))[1].outcome == "no_effect"
    await pilot.act('hover("Approve")')
    assert fingerprints == {(await pilot.observe()).fingerprint}
    await pilot.act('click("Urgent")')
    assert (await pilot.observe()).fingerprint not in fingerprints


async def test_text_aimed_at_a_label_does_not_go_to_another_field(place):
    pilot, seen = await ledger(place)
    label = next(it for it in seen.elements if it.name == "Customer")
    await pilot.act(f'type("Ada", x={label.box.right + 120}, y={label.box.center.y})')
    assert (await pilot.act('type("Paris", description="Waiting field")'))[0].outcome == "failed"
    await pilot.act('click("Approve")')
    assert (place.share / "log").read_text() == "Approve Ada\n"


async def test_a_missing_ocr_language_is_named(place):
    _, seen = await ledger(place, **{"perception.ocr_languages": "eng+tlh"})
    assert "The OCR language tlh is not installed (package tesseract-ocr-tlh)." in seen.omitted
    assert "Approve" in [it.name for it in seen.elements]


async def test_a_terminal_is_readable_and_its_keys_need_approval(place):
    careful = place.pilot(open="xterm -fa Monospace -fs 12", approve="none")
    assert (await careful.act('type("touch marker", enter=True)'))[0].outcome == "refused"
    await place.pilot(approve="all").act(
        'type("echo $((6 * 7)) apples | tee made", enter=True)', 'wait(until_text="42 apples")'
    )
    assert [path.name for path in place.share.iterdir()] == ["made"]
    assert "42 apples" in [it.name for it in (await careful.observe()).elements]


async def test_nothing_is_clicked_on_a_screen_that_went_black(place):
    pilot, _ = await ledger(place)
    await place.desktop.spawn([SYSTEM_PYTHON, "-c", BLACKOUT])

    async def is_black():
        return not any((await place.desktop.capture()).bgrx[::4])

    await eventually(is_black)
    with pytest.raises(DesktopUnavailableError, match="Display unavailable"):
        await pilot.act("click(x=260, y=240)")
