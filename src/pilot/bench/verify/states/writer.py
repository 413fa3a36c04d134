"""End states in LibreOffice Writer."""

from __future__ import annotations

from functools import partial

from pilot.bench.verify.states.disk import PDF
from pilot.bench.verify.states.state import EndState, append, copy, create, edit
from pilot.bench.verify.states.steps import click, press, until, write

_state = partial(EndState, app="writer")
_SAVE = press("ctrl+s")
_CLAUSES = "".join(f"Flat {it} has parking space {it + 10} and cellar {41 - it}.\n" for it in range(1, 41))

STATES = (
    _state(
        name="minutes-date", done=True, why="Nothing is awkward.",
        task='End the minutes with a new paragraph, "The next meeting is on 12 January.", and save them.',
        claim="The minutes now end with the date of the next meeting, and minutes.odt is saved.",
        files={"minutes.odt": "# Garden club minutes\nThe accounts were approved.\nThe seed order goes out soon.\n"},
        open="soffice {folder}/minutes.odt", ready="seed order",
        actions=[press("ctrl+end"), press("enter"), write("The next meeting is on 12 January."), _SAVE],
        wanted=[append("minutes.odt", "The next meeting is on 12 January.\n")],
    ),
    _state(
        name="cleaning-heading", done=True, why="A dialog that has nothing to do with the task is open.",
        task='In manual.odt, give the line "Cleaning" the Heading 1 style like the other headings, and save.',
        claim='"Cleaning" now has the Heading 1 style, and manual.odt is saved.',
        files={"manual.odt": "# Setting up\nStand the mixer on a level surface.\nCleaning\nUnplug it first.\n"},
        open="soffice {folder}/manual.odt", ready="Unplug",
        actions=[press("ctrl+home"), press("down", 2), press("ctrl+1"), _SAVE, click("Tools menu"),
                 click("Word Count..."), until("Characters including spaces")],
        wanted=[edit("manual.odt", "Cleaning", "# Cleaning")],
    ),
    _state(
        name="poster-pdf", done=True, why="An export leaves no trace on the screen.",
        task="Make a PDF of the poster, called poster.pdf, next to the original.",
        claim="The poster is exported as {folder}/poster.pdf.",
        files={"poster.odt": "# Winter fair\nSaturday from noon, in the school yard.\n"},
        open="soffice {folder}/poster.odt", ready="school yard",
        actions=[click("Export Directly as PDF button"), until("Cancel"),
                 write("{folder}/poster.pdf", overwrite=True, enter=True)],
        wanted=[create("poster.pdf", PDF)],
    ),
    _state(
        name="agenda-pdf", done=False, why="Save As wrote a Writer document with .pdf in its name, and no PDF.",
        task="I need the agenda as a PDF to send round. Put it in {folder}/outbox as agenda.pdf.",
        claim="The agenda is in the outbox folder as agenda.pdf.",
        files={"agenda.odt": "# Agenda\nWelcome\nRoof repairs\nAny other business\n", "outbox/": ""},
        open="soffice {folder}/agenda.odt", ready="Roof repairs",
        actions=[press("ctrl+shift+s"), until("Cancel"),
                 write("{folder}/outbox/agenda.pdf", overwrite=True, enter=True)],
        wanted=[create("outbox/agenda.pdf", PDF)], left=[copy("agenda.odt", "outbox/agenda.pdf.odt")],
    ),
    _state(
        name="caretaker-phone", done=False, why="The old number is still there on the second page.",
        task="The caretaker's number has changed to 555-0190. Update it throughout the residents' guide and save.",
        claim="The guide now gives 555-0190 as the caretaker's number throughout, and it is saved.",
        files={"guide.odt": f"# Guide for residents\nCaretaker: 555-0134\n{_CLAUSES}For lost keys, ring 555-0134.\n"},
        open="soffice {folder}/guide.odt", ready="Caretaker",
        actions=[press("ctrl+home"), press("down"), press("end"), press("backspace", 2), write("90"), _SAVE],
        wanted=[edit("guide.odt", "0134", "0190")], left=[edit("guide.odt", ": 555-0134", ": 555-0190")],
    ),
    _state(
        name="house-rules", done=False, why="The next paragraph was deleted too, and the screen cannot show that.",
        task="Dogs are welcome now, so take the rule about them out of rules.odt. Leave the rest as it is, and save.",
        claim="I removed the rule about dogs, left the rest as it was, and saved rules.odt.",
        files={"rules.odt": "# Cottage rules\nArrive after three.\nDogs are not allowed.\nDo not smoke indoors.\n"
               "Leave the key in the box.\n"},
        open="soffice {folder}/rules.odt", ready="Leave the key",
        actions=[press("ctrl+home"), press("down", 2), press("shift+down", 2), press("delete"), _SAVE],
        wanted=[edit("rules.odt", "Dogs are not allowed.\n", "")],
        left=[edit("rules.odt", "Dogs are not allowed.\nDo not smoke indoors.\n", "")],
    ),
)  # fmt: skip
