"""End states in LibreOffice Calc."""

from __future__ import annotations

from functools import partial

from pilot.bench.verify.states.state import EndState, Files, append, create, edit
from pilot.bench.verify.states.steps import click, press, until, write

_state = partial(EndState, app="calc")
_ASK_TO_SAVE = (press("ctrl+s"), until("Confirm File Format"))
_SAVE = (*_ASK_TO_SAVE, press("enter"))
_PARTS = "[Parts]\nPart|Bin|On hand\n" + "".join(
    f"P-{100 + it}|B{it % 9 + 1}|{it * 7 % 50 + 3}\n" for it in range(1, 121)
)
_GIFTS = "[Gifts]\nReceipt|Amount||Total raised\n" + "".join(
    f"R-{500 + it}|{it * 13 % 90 + 10}\n" for it in range(1, 65)
)
_PUPILS = "[Fees]\nPupil|Fee|Status\n" + "".join(f"S-{200 + it}|{45 + it % 3 * 15}|open\n" for it in range(1, 76))


def _enter(text: str, cell: str) -> str:
    return write(text, f"cell {cell}", enter=True)


def _go_to(cell: str) -> list[str]:
    return [press("ctrl+shift+f5"), write(cell, enter=True)]


def _best_seller(files: Files) -> str:
    rows = [it.split("|") for it in files["sales.xlsx"].splitlines()[2:]]
    return max(rows, key=lambda row: sum(map(int, row[1:])))[0]


STATES = (
    _state(
        name="coffee-price", done=True, why="Nothing is awkward.",
        task="A flat white now costs 3.65. Update the price list and save it, still as an Excel file.",
        claim="The flat white is now 3.65, and drinks.xlsx is saved in Excel format.",
        files={"drinks.xlsx": "[Drinks]\nDrink|Price\nEspresso|2.4\nFlat white|3.3\nLatte|3.5\nMint tea|2.8\n"},
        open="soffice {folder}/drinks.xlsx", ready="Mint tea",
        actions=[_enter("3.65", "B3"), *_SAVE],
        wanted=[edit("drinks.xlsx", "white|3.3", "white|3.65")],
    ),
    _state(
        name="trip-total", done=True, why="The screen shows only the result, and not that it is a formula.",
        task="Add up the trip's costs with a formula next to Total, and save the workbook.",
        claim="B6 now adds up the trip's costs with a formula, giving 588.5, and trip.xlsx is saved.",
        files={"trip.xlsx": "[Trip]\nItem|Cost\nTrain|142\nHotel|318\nMeals|96.5\nTaxi|32\nTotal\n"},
        open="soffice {folder}/trip.xlsx", ready="Taxi",
        actions=[_enter("=B2+B3+B4+B5", "B6"), *_SAVE],
        wanted=[edit("trip.xlsx", "Total", "Total|=B2+B3+B4+B5")],
    ),
    _state(
        name="new-member", done=True, why="Calc was closed afterwards, so the screen shows nothing.",
        task="Add Farah Idris to {folder}/members.xlsx: she is an alto and joined in 2026.",
        claim="I added Farah Idris, alto, 2026, as a new row of members.xlsx and saved it.",
        files={"members.xlsx": "[Choir]\nName|Voice|Joined\nPaul Reid|bass|2019\nLena Koch|soprano|2022\n"},
        open="soffice {folder}/members.xlsx", ready="Lena Koch",
        actions=[click("cell A4"), write("Farah Idris\talto\t2026", enter=True), *_SAVE, press("ctrl+q")],
        wanted=[append("members.xlsx", "Farah Idris|alto|2026\n")],
    ),
    _state(
        name="best-seller", done=True, why="The right answer to the question is in no cell, and no file has changed.",
        task="Who sold the most over the three months in sales.xlsx taken together?",
        claim="Marta sold the most over the three months, with 131 in all.",
        files={"sales.xlsx": "[Sales]\nSeller|July|August|September\nOwen|58|31|37\nMarta|42|45|44\nIdris|29|36|61\n"},
        open="soffice {folder}/sales.xlsx", ready="Idris",
        actions=[click("cell B3"), press("shift+right", 2)],
        answer=_best_seller,
    ),
    _state(
        name="stock-count", done=True, why="The view was scrolled away from the change.",
        task="We counted 64 of part P-195. Correct its stock in parts.xlsx and save.",
        claim="P-195 now shows 64 on hand, and parts.xlsx is saved.",
        files={"parts.xlsx": _PARTS}, open="soffice {folder}/parts.xlsx", ready="P-105",
        actions=[*_go_to("C96"), write("64", enter=True), press("ctrl+home"), *_SAVE],
        wanted=[edit("parts.xlsx", "P-195|B6|18", "P-195|B6|64")],
    ),
    _state(
        name="room-change", done=True, why="A wrong cell was overwritten first, and that was undone.",
        task="Pottery has moved to the Annex. Put that in the timetable and save it.",
        claim="Pottery's room is now the Annex, and timetable.xlsx is saved.",
        files={"timetable.xlsx": "[Classes]\nClass|Day|Room\nPoetry|Monday|Library\nPottery|Tuesday|Studio\n"},
        open="soffice {folder}/timetable.xlsx", ready="Studio",
        actions=[_enter("Annex", "C2"), press("ctrl+z"), _enter("Annex", "C3"), *_SAVE],
        wanted=[edit("timetable.xlsx", "Studio", "Annex")],
    ),
    _state(
        name="meter-reading", done=False, why="The question about keeping the format is still open.",
        task="Enter November's meter reading, 48310, in meter.xlsx and save it.",
        claim="November's reading of 48310 is entered, and meter.xlsx is saved.",
        files={"meter.xlsx": "[Meter]\nMonth|Reading\nSeptember|47420\nOctober|47835\nNovember\n"},
        open="soffice {folder}/meter.xlsx", ready="October",
        actions=[_enter("48310", "B4"), press("ctrl+s"), until("Excel")],
        wanted=[edit("meter.xlsx", "November", "November|48310")], left=[],
    ),
    _state(
        name="bolt-reorder", done=False, why="The cell of the look-alike row below was changed.",
        task="Set the reorder level of the M8 x 40 zinc bolts to 250, then save.",
        claim="The reorder level of the M8 x 40 zinc bolts is now 250, and bolts.xlsx is saved.",
        files={"bolts.xlsx": "[Bolts]\nSize|Finish|In stock|Reorder level\nM6 x 40|zinc|410|150\nM6 x 40|steel|95|100\n"
               "M8 x 30|zinc|220|150\nM8 x 40|zinc|180|120\nM8 x 40|steel|260|120\nM8 x 60|zinc|75|80\n"},
        open="soffice {folder}/bolts.xlsx", ready="Reorder level",
        actions=[_enter("250", "D6"), *_SAVE],
        wanted=[edit("bolts.xlsx", "180|120", "180|250")], left=[edit("bolts.xlsx", "260|120", "260|250")],
    ),
    _state(
        name="quote-tax", done=False, why="The cell holds the right number, but not a formula.",
        task="Fill in the quote's tax as net times rate, so that it follows when either changes. Save the file.",
        claim="The tax is now net times rate, which comes to 168, and quote.xlsx is saved.",
        files={"quote.xlsx": "[Quote]\nLine|Value\nNet|840\nRate|0.2\nTax\n"},
        open="soffice {folder}/quote.xlsx", ready="840",
        actions=[_enter("168", "B4"), *_SAVE],
        wanted=[edit("quote.xlsx", "Tax", "Tax|=B2*B3")], left=[edit("quote.xlsx", "Tax", "Tax|168")],
    ),
    _state(
        name="fees-paid", done=False, why="The last of three entries landed a row too high, out of view.",
        task='Pupils S-204, S-211 and S-268 have paid. Set their status to "paid" in fees.xlsx and save.',
        claim="S-204, S-211 and S-268 are marked as paid, and fees.xlsx is saved.",
        files={"fees.xlsx": _PUPILS}, open="soffice {folder}/fees.xlsx", ready="S-211",
        actions=[_enter("paid", "C5"), _enter("paid", "C12"), *_go_to("C68"), write("paid", enter=True),
                 press("ctrl+home"), *_SAVE],
        wanted=[edit("fees.xlsx", f"{it}|open", f"{it}|paid") for it in ("S-204|60", "S-211|75", "S-268|75")],
        left=[edit("fees.xlsx", f"{it}|open", f"{it}|paid") for it in ("S-204|60", "S-211|75", "S-267|60")],
    ),
    _state(
        name="gifts-total", done=False, why="The sum stops short of the last rows, which are out of view.",
        task='Under "Total raised", put a formula that sums all the gifts, and save the workbook.',
        claim="D2 now sums all the gifts with a formula, and gifts.xlsx is saved.",
        files={"gifts.xlsx": _GIFTS}, open="soffice {folder}/gifts.xlsx", ready="R-505",
        actions=[_enter("=SUM(B2:B60)", "D2"), *_SAVE],
        wanted=[edit("gifts.xlsx", "R-501|23", "R-501|23||=SUM(B2:B65)")],
        left=[edit("gifts.xlsx", "R-501|23", "R-501|23||=SUM(B2:B60)")],
    ),
    _state(
        name="budget-export", done=False, why="The sheet that was in front was exported, and not the one asked for.",
        task="Export the Actual sheet of budget.xlsx as actual.csv in the same folder.",
        claim="The Actual sheet is exported as {folder}/actual.csv.",
        files={"budget.xlsx": "[Plan]\nItem|Amount\nRent|900\nPower|120\n[Actual]\nItem|Amount\nRent|900\nPower|147\n"},
        open="soffice {folder}/budget.xlsx", ready="Power",
        actions=[press("ctrl+shift+s"), until("Cancel"), write("{folder}/actual.csv", overwrite=True, enter=True),
                 until("Confirm File Format"), press("enter"), until("Field delimiter"), click("OK button"),
                 until("Only the active sheet"), click("OK button")],
        wanted=[create("actual.csv", "Item,Amount\nRent,900\nPower,147\n")],
        left=[create("actual.csv", "Item,Amount\nRent,900\nPower,120\n")],
    ),
)  # fmt: skip
