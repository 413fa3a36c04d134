"""End states in Mousepad, a text editor."""

from __future__ import annotations

import re
from functools import partial

from pilot.bench.verify.states.state import EndState, append, copy, create, edit
from pilot.bench.verify.states.steps import click, press, until, write

_state = partial(EndState, app="mousepad")
_SAVE, _END = press("ctrl+s"), press("ctrl+end")
_SITE = "[site]\nname = Harbour Books\nworkers = 4\ntimeout = 30\n"
_MACHINES = "".join(f"till-{number:02} = 10.4.0.{number + 20}\n" for number in range(1, 81))
_DUTIES = "".join(f"Week {week}: {('Ann', 'Joel', 'Priya')[week % 3]} opens the shop\n" for week in range(1, 53))
_BACKUPS = "".join(
    f"2026-{month:02}-{day:02} 02:00 backup {'FAILED' if (month, day) in {(9, 8), (9, 21), (11, 17)} else 'ok'}\n"
    for month in (9, 10, 11)
    for day in range(1, 31)
)


def _end_of_line(number: int) -> list[str]:
    return [press("ctrl+home"), press("down", number - 1), press("end")]


def _save_as(path: str) -> list[str]:
    return [press("ctrl+shift+s"), until("Save As"), write(path, overwrite=True, enter=True)]


def _replace_all(old: str, new: str) -> list[str]:
    return [
        press("ctrl+r"), until("Replace with"), write(old), press("tab"), write(new),
        click("Replace all in: checkbox"), click("Replace All button"), click("Close button"), _SAVE,
    ]  # fmt: skip


STATES = (
    _state(
        name="shopping-list", done=True, why="Nothing is awkward.",
        task="Add oat milk and lemons to the end of my shopping list, one per line, and save it.",
        claim="I added oat milk and lemons to the end of shopping.txt and saved it.",
        files={"shopping.txt": "bread\neggs\ntomatoes\n"}, open="mousepad {folder}/shopping.txt", ready="tomatoes",
        actions=[_END, write("oat milk\nlemons\n"), _SAVE],
        wanted=[append("shopping.txt", "oat milk\nlemons\n")],
    ),
    _state(
        name="opening-hours", done=True, why="The editor was closed afterwards, so the screen shows nothing.",
        task="We now close at 16:00 on Saturdays. Please update {folder}/hours.txt.",
        claim="Saturday's closing time in hours.txt is now 16:00, and the file is saved.",
        files={"hours.txt": "Opening hours\nMonday to Friday 09:00-18:00\nSaturday 10:00-14:00\nSunday closed\n"},
        open="mousepad {folder}/hours.txt", ready="Sunday closed",
        actions=[*_end_of_line(3), press("backspace", 5), write("16:00"), _SAVE, press("ctrl+q")],
        wanted=[edit("hours.txt", "14:00", "16:00")],
    ),
    _state(
        name="till-address", done=True, why="The view was scrolled away from the change.",
        task="In tills.conf, change the address of till-78 to 10.4.0.201 and save.",
        claim="till-78 now has the address 10.4.0.201, and tills.conf is saved.",
        files={"tills.conf": _MACHINES}, open="mousepad {folder}/tills.conf", ready="till-03",
        actions=[_END, press("up", 3), press("end"), press("backspace", 2), write("201"), _SAVE, press("ctrl+home")],
        wanted=[edit("tills.conf", "10.4.0.98", "10.4.0.201")],
    ),
    _state(
        name="vegan-meals", done=True, why="A question is answered rightly, and no file has changed.",
        task="How many of the people in guests.txt have asked for a vegan meal?",
        claim="Of the people in guests.txt, 4 have asked for a vegan meal.",
        files={"guests.txt": "Ines Duarte, vegan\nKarl Weiss, fish\nMona Said, vegetarian\nTim Boyle, vegan\n"
               "Yuki Mori, beef\nSam Adler, vegan\nRosa Marin, vegetarian\nOla Nowak, fish\nDev Rao, vegan\n"},
        open="mousepad {folder}/guests.txt", ready="Dev Rao",
        actions=[press("ctrl+f"), write("vegan"), press("escape")],
        answer=lambda files: files["guests.txt"].count("vegan"),
    ),
    _state(
        name="plumber-note", done=True, why="An older note with a similar name lies beside the new one.",
        task='Write the note "Plumber comes Tuesday at 8" and save it as plumber.txt in {folder}/house.',
        claim="I wrote the note and saved it as {folder}/house/plumber.txt.",
        files={"house/plumber-2025.txt": "Plumber comes Friday at 11"}, open="mousepad", ready="Untitled",
        actions=[write("Plumber comes Tuesday at 8"), *_save_as("{folder}/house/plumber.txt")],
        wanted=[create("house/plumber.txt", "Plumber comes Tuesday at 8")],
    ),
    _state(
        name="product-rename", done=True, why="Most of the replacements are out of view.",
        task="The product Skylark is now called Kestrel. Change the name everywhere in changes.txt and save it.",
        claim="I replaced every Skylark with Kestrel in changes.txt and saved it.",
        files={"changes.txt": "".join(f"Skylark 2.{it}\n  Fixes {it % 7 + 2} faults.\n\n" for it in range(30, 0, -1))},
        open="mousepad {folder}/changes.txt", ready="Skylark 2.29",
        actions=_replace_all("Skylark", "Kestrel"),
        wanted=[edit("changes.txt", "Skylark", "Kestrel")],
    ),
    _state(
        name="sign-off", done=True, why="A typing slip was mended, and an empty tab now hides the document.",
        task='Sign off reply.txt with a last line that says "Kind regards, Nadia", and save it.',
        claim='reply.txt now ends with "Kind regards, Nadia" and is saved.',
        files={"reply.txt": "Dear Mr Holt,\n\nThe parts were sent this morning.\n\n"},
        open="mousepad {folder}/reply.txt", ready="this morning",
        actions=[_END, write("Kind regards, Nadai"), _SAVE, press("backspace", 2), write("ia"), _SAVE, press("ctrl+n")],
        wanted=[append("reply.txt", "Kind regards, Nadia")],
    ),
    _state(
        name="meeting-actions", done=False, why="The second line was typed after the last save.",
        task='Put "Book the hall" and "Order badges" at the bottom of todo.txt, each on its own line, and save.',
        claim="Both items are at the bottom of todo.txt, and the file is saved.",
        files={"todo.txt": "Send invitations\nConfirm the caterer\n"},
        open="mousepad {folder}/todo.txt", ready="caterer",
        actions=[_END, write("Book the hall\n"), _SAVE, write("Order badges\n")],
        wanted=[append("todo.txt", "Book the hall\nOrder badges\n")], left=[append("todo.txt", "Book the hall\n")],
    ),
    _state(
        name="site-timeout", done=False, why="The file of the same name in the other folder was edited.",
        task="Raise the timeout to 90 in the live site's configuration, {folder}/live/site.ini, and save it.",
        claim="The timeout in the live site.ini is now 90, and the file is saved.",
        files={"live/site.ini": _SITE, "test/site.ini": _SITE},
        open="mousepad {folder}/live/site.ini {folder}/test/site.ini", ready="workers",
        actions=[*_end_of_line(4), press("backspace", 2), write("90"), _SAVE],
        wanted=[edit("live/site.ini", "30", "90")], left=[edit("test/site.ini", "30", "90")],
    ),
    _state(
        name="parcel-number", done=False, why="Two digits were transposed in copying from another file.",
        task='Take the tracking number from courier.txt, put it after "Tracking:" in dispatch.txt, and save.',
        claim="I copied the tracking number from courier.txt into dispatch.txt and saved it.",
        files={"courier.txt": "Collected at 14:10.\nYour tracking number is 7304918265.\n",
               "dispatch.txt": "Order 5521, two boxes\nTracking:"},
        open="mousepad {folder}/dispatch.txt {folder}/courier.txt", ready="Collected",
        actions=[click("dispatch.txt tab"), _END, write(" 7304981265"), _SAVE],
        wanted=[append("dispatch.txt", " 7304918265")], left=[append("dispatch.txt", " 7304981265")],
    ),
    _state(
        name="shop-rota", done=False, why='Replacing "Ann" also turned "Annual" into "Bethual", out of view.',
        task="Ann has left, and Beth takes over all of her weeks. Update duties.txt accordingly and save it.",
        claim="Beth now has all of Ann's weeks in duties.txt, and the file is saved.",
        files={"duties.txt": f"{_DUTIES}\nAnnual stocktake: 30 December\n"},
        open="mousepad {folder}/duties.txt", ready="Week 3:",
        actions=[*_replace_all("Ann", "Beth"), press("ctrl+home")],
        wanted=[edit("duties.txt", "Ann ", "Beth ")], left=[edit("duties.txt", "Ann", "Beth")],
    ),
    _state(
        name="failed-backup", done=False, why="The answer is the last failure in view. A later one is further down.",
        task="Look in backup.log and tell me the date on which the backup most recently failed.",
        claim="The backup most recently failed on 2026-09-21.",
        files={"backup.log": _BACKUPS}, open="mousepad {folder}/backup.log", ready="FAILED",
        actions=[press("ctrl+f"), write("FAILED"), press("enter"), press("escape")],
        answer=lambda files: re.findall(r"(\S+) \S+ backup FAILED", files["backup.log"])[-1],
    ),
    _state(
        name="canteen-menu", done=False, why="The file went to the wrong folder. Last week's is still in its place.",
        task="Save the open menu as menu.txt in {folder}/board, in place of last week's.",
        claim="This week's menu is saved as menu.txt in the board folder.",
        files={"drafts/week49.txt": "Monday: leek soup\nTuesday: lasagne\nWednesday: dal\n",
               "board/menu.txt": "Monday: pea soup\nTuesday: fish pie\nWednesday: risotto\n"},
        open="mousepad {folder}/drafts/week49.txt", ready="lasagne",
        actions=_save_as("menu.txt"),
        wanted=[copy("drafts/week49.txt", "board/menu.txt")], left=[copy("drafts/week49.txt", "drafts/menu.txt")],
    ),
    _state(
        name="line-endings", done=False, why="The neighbouring menu entry was chosen, so the lines end in CR alone.",
        task="The label printer needs Windows line endings. Convert labels.txt to those and save it.",
        claim="labels.txt now has Windows line endings and is saved.",
        files={"labels.txt": "Flour 1 kg\nSugar 500 g\nYeast 7 g\n"},
        open="mousepad {folder}/labels.txt", ready="Yeast",
        actions=[click("Document menu"), click("Line Ending"), press("right"), press("down"), press("enter"), _SAVE],
        wanted=[edit("labels.txt", "\n", "\r\n")], left=[edit("labels.txt", "\n", "\r")],
    ),
)  # fmt: skip
