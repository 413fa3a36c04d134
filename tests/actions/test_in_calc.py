"""Typing into LibreOffice Calc as it is on a user's own display, with its completion on."""

import openpyxl

from tests.support.witness import eventually


async def test_completion_is_prevented_and_lost_zeros_are_reported(place):
    book = openpyxl.Workbook()
    book.active["A1"] = "Apple pie"
    book.save(place.share / "fruit.xlsx")
    switch_on = 'sed -i "/AutoInput/s/false/true/" ~/.config/libreoffice/4/user/registrymodifications.xcu'
    assert (await place.desktop.run(["sh", "-c", switch_on], 30, b"")).exit_code == 0
    pilot = place.pilot(open="soffice fruit.xlsx")
    results = await pilot.act(
        'type("Apple", description="cell A2", enter=True)',
        'type("00123", enter=True)',
        """type("'00123\\n")""",
        'type("a\\t007\\n", description="cell B1")',
        'press("ctrl+s")',
        'wait(until_text="Confirm File Format")',
    )
    (keep,) = [it.id for it in (await pilot.observe()).elements if it.name.startswith("Use Excel")]
    await pilot.act(f"click(element={keep})")
    assert [result.outcome for result in results[:4]] == ["confirmed", "changed", "confirmed", "changed"], results
    await eventually(lambda: openpyxl.load_workbook(place.share / "fruit.xlsx").active["A2"].value)
    assert 'shows "123", which is not what was typed' in results[1].detail
    saved = openpyxl.load_workbook(place.share / "fruit.xlsx").active
    assert [saved[cell].value for cell in ("A2", "A3", "A4", "B1", "C1")] == ["Apple", 123, "00123", "a", 7]
    assert results[3].detail == 'No visible cell shows these as they were typed: "007".'
