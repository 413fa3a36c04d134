"""Do one row of a batch: from a known screen, by a playbook that fits its values, or else by the model."""

from __future__ import annotations

from dataclasses import dataclass, field

from pilot.agent.loop import RunEnded
from pilot.client import planning, thinking
from pilot.client.ledger import Ledger
from pilot.client.remembering import learn, remembered
from pilot.client.replaying import Carried, Replaying, open_what_it_needs, stage_of
from pilot.client.rows import RowPlan
from pilot.client.run import Run
from pilot.core.result import RunResult
from pilot.playbooks.actions_of_steps import last_write, writes_once
from pilot.playbooks.library import Book, Library
from pilot.playbooks.replay import require_unfrozen
from pilot.playbooks.starting import Homing, Start
from pilot.playbooks.stops import Rejected, Stop, Unsafe


@dataclass
class _Last:
    """The row before."""

    book: str | None
    went_wrong: bool = True
    left_in_document: bool = True


@dataclass
class RowWork:
    batch: Run
    library: Library
    plan: RowPlan
    carried: Carried = field(default_factory=Carried)
    was_the_rows_fault: bool = False

    def __post_init__(self) -> None:
        batch = self.batch
        cached = remembered(batch.task, self.library, batch) if batch.options.learns and batch.options.replay else []
        self._books = (
            [self.plan.book]
            if self.plan.book
            else [it for it in cached if set(it.playbook.inputs) == set(self.plan.columns)]
        )
        self._agreed: set[str] = set()
        self._start: Start | None = None
        self._last: _Last | None = None

    async def execute(self, run: Run, ledger: Ledger) -> RunResult:
        book, misfit = self._book_for(run.options.values)
        run.playbook, self.was_the_rows_fault = book.playbook.name if book else None, False

        async def work(run: Run) -> RunEnded:
            if book is None and not (run.options.use_model and run.workshop.has_model and self.plan.model_can_do_rows):
                self.was_the_rows_fault = True
                return RunEnded("halted", misfit or "No playbook fits this row, and there is no model.")
            await self._get_ready(run, book)
            return await (self._replay(run, book, ledger) if book else self._think(run, ledger))

        return await run.execute(work)

    async def tear_down(self) -> None:
        if self.plan.book and self._start:
            await Replaying(self.batch, self.library, self._books[-1], self.carried).tear_down()

    def _book_for(self, values: dict[str, str]) -> tuple[Book | None, str]:
        misfit = ""
        for book in self._books:
            try:
                require_unfrozen(book.playbook, values)
            except Unsafe as stop:
                misfit = str(stop)
            else:
                return book, ""
        return None, misfit

    async def _replay(self, run: Run, book: Book, ledger: Ledger) -> RunEnded:
        replaying, entry = Replaying(run, self.library, book, self.carried), ledger.entry
        ledger.last_commit = last_write(book.playbook, run.workshop.actions)

        def note_what_the_check_can_show() -> None:
            before = replaying.failed_before
            entry.presence_shows = bool(before and before.done() and before.result())
            entry.absence_shows = (
                entry.presence_shows and writes_once(book.playbook, run.workshop.actions) and not run.totals.model_calls
            )

        ledger.before_commit = note_what_the_check_can_show
        try:
            await replaying.approve_commands()
        except Stop as stop:
            run.ends_batch = True
            return RunEnded("halted", str(stop))
        ending = await replaying.steps()
        entry.rejected = isinstance(replaying.stop, Rejected) and replaying.replay.stepper.commits <= 1
        self.was_the_rows_fault = isinstance(replaying.stop, Rejected | Unsafe)
        self._books[self._books.index(book)] = replaying.book
        went_wrong = ending.status not in ("succeeded", "unverified")
        self._last = _Last(book.reference, went_wrong, went_wrong and replaying.replay.stepper.left_in_document)
        return ending

    async def _think(self, run: Run, ledger: Ledger) -> RunEnded:
        check = thinking.check_of(run)
        ledger.entry.presence_shows = check is not None and (await check.verdict()).passed is False
        ending = await planning.think(run, self.library, [])
        book = None
        if ending.status == "succeeded" and run.options.replay:
            # The row is on record as finished first, since learning takes a while.
            ledger.entry.status, ledger.entry.reason = ending.status, ending.reason
            ledger.write()
            book = await learn(run, self.library, self._agreed, keeps=self.plan.book is None and run.options.learns)
            self._books[:0] = [book] if book else []
        went_wrong = ending.status not in ("succeeded", "unverified")
        self._last = _Last(
            book.reference if book else None, went_wrong, went_wrong and run.memory.has_typed_in_a_document
        )
        return ending

    async def _get_ready(self, run: Run, book: Book | None) -> None:
        last, own = self._last, self._books[-1] if self.plan.book else None
        self._last = _Last(None)
        try:
            if self._start is None or last is None:
                return await self._set_up(run, own)
            if own and own.playbook.reset:
                return await Replaying(run, self.library, own, self.carried).replay.run(own, "reset")
            is_same = book is not None and book.reference == last.book
            homing = Homing(stage_of(run, self.carried), self._start, book.playbook if book else None, not is_same)
            if not last.left_in_document and await homing.go(after_trouble=last.went_wrong):
                return None
            if await run.workshop.restart():
                run.notice("The sandbox was started anew, to get back to the screen on which the job begins.")
                return await self._set_up(run, own)
            if last.left_in_document or (book and not is_same):
                raise Stop("The last row has left entries that this one would save as its own. Clear them.")
        except Stop as stop:
            run.ends_batch = True
            raise RunEnded("halted", f"{stop} {run.how_to_resume()}") from None
        return None

    async def _set_up(self, run: Run, own: Book | None) -> None:
        self.carried.sheet_headers.clear()
        await open_what_it_needs(run, own)
        if own:
            await Replaying(run, self.library, own, self.carried).replay.run(own, "setup")
        self._start = Start((await stage_of(run, self.carried).senses.rest()).snapshot)
