"""A job for each row of a sheet. The model works one row, and a playbook made of that does the rest."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from pilot.actions.values import Values
from pilot.agent.loop import RunEnded
from pilot.client.aftermath import row_result
from pilot.client.ledger import Ledger, standing_of
from pilot.client.options import Earlier
from pilot.client.proving import check_of
from pilot.client.replaying import UNSAVED_EDITS, Replaying
from pilot.client.row_keys import RowKeys, digest
from pilot.client.row_work import RowWork
from pilot.client.rows import RowPlan
from pilot.client.run import Run
from pilot.core.allocator import map_large_blocks
from pilot.core.events import PersonNeeded, RowFinished
from pilot.core.home import private_folder
from pilot.core.locks import exclusively
from pilot.core.result import RowResult, RunResult, Status
from pilot.playbooks.library import Library
from pilot.playbooks.sheets import Row
from pilot.playbooks.stops import Stop
from pilot.recording.wording import counted
from pilot.storage.journal import Entry, Journal
from pilot.storage.runs import new_run_id

_WORST_FIRST: tuple[Status, ...] = ("failed", "halted", "unverified", "succeeded")
_BUSY = "Another command is working through rows of this job. Wait for that to end."
_LOOKS_DONE = (
    "An earlier run entered a row that differs from this one only in columns that the job does not use. "
    "If this is another row, name what tells them apart with --key."
)


async def work_through(run: Run, library: Library, plan: RowPlan) -> RunEnded:
    map_large_blocks()
    job = digest(run.workshop.secrets.scrub(plan.job))
    run.rows[:] = [_result(row, "stopped", "It was not started.") for row in plan.sheet.rows]
    lock = private_folder(run.store.home, "locks") / f"job-{job}"
    with exclusively(lock, _BUSY), Journal(run.store.home, job) as journal:
        return await Batch(run, plan, journal, RowWork(run, library, plan)).work()


@dataclass
class Batch:
    run: Run
    plan: RowPlan
    journal: Journal
    worker: RowWork

    def __post_init__(self) -> None:
        self._troubles = 0
        self._contents = {it.content for it in self.plan.keys}

    async def work(self) -> RunEnded:
        run, plan = self.run, self.plan
        for text in plan.notices:
            run.notice(text)
        try:
            if plan.book:
                await Replaying(run, self.worker.library, plan.book, self.worker.carried).approve_risks()
        except Stop as stop:
            return RunEnded("halted", str(stop))
        for row, keys in zip(plan.sheet.rows, plan.keys, strict=True):
            await self._row(row, keys)
        await self.worker.tear_down()
        found = {it.status if it.status in _WORST_FIRST else "failed" for it in run.rows}
        return RunEnded(next((it for it in _WORST_FIRST if it in found), "succeeded"), self._tally())

    async def _row(self, row: Row, keys: RowKeys) -> None:
        run, earlier = self.run, self.journal.read(keys.own)
        values = Values(run.workshop.secrets, earlier.outputs if earlier else {}, self.plan.values_of(row))
        asked = Values(parameters=values.parameters).shell_command(run.options.check or "")
        entry = Entry(
            batch_id=run.id, run_id=new_run_id(), content=keys.content, check=digest([asked, run.options.folder])
        )
        if earlier and not earlier.is_finished:
            self._note_leftovers(row, keys, earlier)
        if earlier and (earlier.batch_id == run.id or not self.plan.options.again):
            patience = run.settings.playbooks.step_timeout
            if standing := await standing_of(earlier, entry, check_of(run, values), patience):
                return self._settle(row, keys, earlier, *standing)
            if earlier.commits and not earlier.rejected:
                run.notice(
                    f"Row {row.number} was cut off at its commit. Its check shows no write, so it is done again."
                )
        if objection := self.plan.objection_to(row) or (not earlier and self._looks_done(keys)):
            return self._report(_result(row, "halted", objection))
        result, child = await self._run(row, Ledger(self.journal, [*keys.own, keys.used], entry, earlier))
        is_retried = bool(earlier and earlier.batch_id == run.id and earlier.status == "halted")
        return self._stop_if_hopeless(row, child, result, counts=not (is_retried or self.worker.was_the_rows_fault))

    async def _run(self, row: Row, ledger: Ledger) -> tuple[RunResult, Run]:
        run = self.run
        options = run.options.model_copy(update={"values": self.plan.values_of(row)})
        child = replace(
            run, id=ledger.entry.run_id, options=options, earlier=Earlier(), parent=run, subscribers=[ledger],
            sheet=None, rows=[],
        )  # fmt: skip
        run.rows[row.number - 1] = _result(row, "stopped", "It was cut off.", child.id)
        with run.store.claim(child.id):
            result = await self.worker.execute(child, ledger)
        run.store.forget_claim(child.id)
        run.playbook = child.playbook or run.playbook
        self._report(row_result(row, result), result)
        return result, child

    def _note_leftovers(self, row: Row, keys: RowKeys, earlier: Entry) -> None:
        """A desktop that has lived on still shows whatever the row had entered."""
        if self.worker.has_begun or (self.run.seat.name == "sandbox" and not self.run.workshop.has_worked):
            return
        self.worker.follows_trouble = True
        if earlier.in_document:
            self.journal.write(keys.own, earlier.model_copy(update={"in_document": False}))
            raise RunEnded("halted", f"Row {row.number}: {UNSAVED_EDITS} {self.run.how_to_resume()}")

    def _looks_done(self, keys: RowKeys) -> str | None:
        """Someone who ticks off rows in a column of notes has not made them new ones."""
        twin = None if keys.key or self.plan.options.again else self.journal.read([keys.used])
        return (
            _LOOKS_DONE if twin and twin.commits and not twin.rejected and twin.content not in self._contents else None
        )

    def _settle(self, row: Row, keys: RowKeys, entry: Entry, status: Status, reason: str) -> None:
        if status == "succeeded" != entry.status:
            self.journal.write(keys.own, entry.model_copy(update={"status": status, "reason": reason}))
        result = _result(row, status, reason, entry.run_id)
        self._report(result.model_copy(update={"skipped": True, "outputs": entry.outputs}))

    def _report(self, row: RowResult, result: RunResult | None = None) -> None:
        self.run.rows[row.row - 1] = row
        self.run.events.emit(RowFinished(row=row, of_rows=len(self.run.rows), run=result))

    def _stop_if_hopeless(self, row: Row, child: Run, result: RunResult, *, counts: bool) -> None:
        run = self.run
        if waiting := child.memory.waiting:
            run.events.emit(PersonNeeded(action=waiting.action, question=waiting.question))
        if child.ends_batch:
            raise RunEnded(result.status, f"Row {row.number}: {result.reason}", self._tally())
        self._troubles = 0 if result.status in ("succeeded", "unverified") else self._troubles + counts
        if self._troubles == run.settings.playbooks.give_up_after and row.number < len(run.rows):
            self.worker.give_up()
            reason = f"{counted(self._troubles, 'row')} in a row went wrong, the last with: {result.reason}"
            raise RunEnded("halted", f"{reason} {run.how_to_resume()}", self._tally())

    def _tally(self) -> str:
        rows = self.run.rows
        counts = Counter("not started" if it.run_id is None and it.status == "stopped" else it.status for it in rows)
        told = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.most_common())
        skipped = sum(it.skipped for it in rows)
        return f"{counted(len(rows), 'row')}: {told}." + f" {skipped} had been settled by an earlier run." * bool(
            skipped
        )


def _result(row: Row, status: Status, reason: str, run_id: str | None = None) -> RowResult:
    return RowResult(row=row.number, line=row.line, status=status, reason=reason, run_id=run_id)
