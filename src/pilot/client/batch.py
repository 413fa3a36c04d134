"""A job for each row of a sheet. The model works one row, and a playbook made of that does the rest."""

from __future__ import annotations

import hashlib
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field

from pilot.actions.values import Values
from pilot.agent.loop import RunEnded
from pilot.client.aftermath import row_result
from pilot.client.ledger import Ledger, content_of, outcome_columns, standing_of
from pilot.client.replaying import Replaying
from pilot.client.row_work import RowWork
from pilot.client.rows import RowPlan
from pilot.client.run import Run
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
from pilot.verification.check import CommandCheck

_WORST_FIRST: tuple[Status, ...] = ("failed", "halted", "unverified", "succeeded")


@dataclass
class Batch:
    run: Run
    library: Library
    plan: RowPlan
    _troubles: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._work = RowWork(self.run, self.library, self.plan)
        self._left_out = outcome_columns(self.plan.sheet)

    async def work(self) -> RunEnded:
        run, plan = self.run, self.plan
        job = hashlib.sha256(plan.job.encode()).hexdigest()
        run.rows[:] = [
            RowResult(row=it.number, line=it.line, status="stopped", reason="It was not started.")
            for it in plan.sheet.rows
        ]
        busy = "Another command is working through rows of this job. Wait for that to end."
        with (
            exclusively(private_folder(run.store.home, "locks") / f"job-{job[:24]}", busy),
            closing(Journal(run.store.home, job)) as journal,
        ):
            for text in plan.notices:
                run.notice(text)
            try:
                if plan.book:
                    await Replaying(run, self.library, plan.book, self._work.carried).approve_commands()
            except Stop as stop:
                return RunEnded("halted", str(stop))
            for row, key in zip(plan.sheet.rows, plan.keys, strict=True):
                await self._row(row, key, journal)
            await self._work.tear_down()
        return self._ending()

    async def _row(self, row: Row, key: str, journal: Journal) -> None:
        run, content = self.run, content_of(row, self._left_out)
        entry = journal.read(key)
        if entry and (entry.batch_id == run.id or not self.plan.options.again):
            if standing := await standing_of(
                entry, run.id, content, self._check_of(row, entry), run.settings.execution.effect_timeout
            ):
                return self._settle(row, key, journal, entry, *standing)
            if entry.commits and not entry.rejected:
                run.notice(
                    f"Row {row.number} was cut off as it was saved. Its check shows no write, so it is done again."
                )
        if objection := self.plan.objection_to(row):
            return self._report(RowResult(row=row.number, line=row.line, status="halted", reason=objection))
        ledger = Ledger(journal, key, Entry(batch_id=run.id, run_id=new_run_id(), content=content))
        options = run.options.model_copy(update={"values": self.plan.values_of(row)})
        child = Run(
            ledger.entry.run_id,
            run.task,
            options,
            run.settings,
            run.workshop,
            run.store,
            parent=run,
            subscribers=[ledger],
        )
        run.rows[row.number - 1] = RowResult(
            row=row.number, line=row.line, status="stopped", reason="It was cut off.", run_id=child.id
        )
        with run.store.claim(child.id):
            result = await self._work.execute(child, ledger)
        run.store.forget_claim(child.id)
        run.playbook = child.playbook or run.playbook
        self._report(row_result(row, result), result)
        self._stop_if_hopeless(row, child, result)
        return None

    def _settle(self, row: Row, key: str, journal: Journal, entry: Entry, status: Status, reason: str) -> None:
        if status == "succeeded" != entry.status:
            journal.write(key, entry.model_copy(update={"status": status, "reason": reason}))
        self._report(
            RowResult(
                row=row.number,
                line=row.line,
                status=status,
                reason=reason,
                run_id=entry.run_id,
                skipped=True,
                outputs=entry.outputs,
            )
        )

    def _report(self, row: RowResult, result: RunResult | None = None) -> None:
        self.run.rows[row.row - 1] = row
        self.run.events.emit(RowFinished(row=row, of_rows=len(self.run.rows), run=result))

    def _check_of(self, row: Row, entry: Entry) -> CommandCheck | None:
        run = self.run
        values = Values(run.workshop.secrets, entry.outputs, self.plan.values_of(row))
        timeout = run.settings.verification.check_timeout
        return CommandCheck(run.options.check, values, timeout, run.options.folder) if run.options.check else None

    def _stop_if_hopeless(self, row: Row, child: Run, result: RunResult) -> None:
        run = self.run
        if waiting := child.memory.waiting:
            run.events.emit(PersonNeeded(action=waiting.action, question=waiting.question))
        if child.ends_batch:
            raise RunEnded(result.status, f"Row {row.number}: {result.reason}", self._tally())
        if result.status in ("succeeded", "unverified"):
            self._troubles = 0
        elif not self._work.was_the_rows_fault:
            self._troubles += 1
        if self._troubles == run.settings.playbooks.give_up_after and row.number < len(run.rows):
            reason = f"{counted(self._troubles, 'row')} in a row went wrong, the last with: {result.reason}"
            raise RunEnded("halted", f"{reason} {run.how_to_resume()}", self._tally())

    def _ending(self) -> RunEnded:
        found = {it.status if it.status in _WORST_FIRST else "failed" for it in self.run.rows}
        return RunEnded(next((it for it in _WORST_FIRST if it in found), "succeeded"), self._tally())

    def _tally(self) -> str:
        rows = self.run.rows
        counts = Counter("not started" if it.run_id is None and it.status == "stopped" else it.status for it in rows)
        skipped = sum(it.skipped for it in rows)
        told = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.most_common())
        return f"{counted(len(rows), 'row')}: {told}." + (
            f" {skipped} had been settled by an earlier run." if skipped else ""
        )
