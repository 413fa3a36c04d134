"""Long batches through the real command: killed and resumed, and ten times as long."""

from __future__ import annotations

import asyncio
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pilot.bench.apps.folder import PRODUCTS, ShopFolder
from pilot.bench.replay.jobs import JOBS
from pilot.bench.replay.learning import reply_of
from pilot.bench.replay.model_server import serving
from pilot.bench.replay.results import Batch, ReplayReport, Tally
from pilot.bench.replay.speed import write_sheet
from pilot.bench.replay.venues import ENV, shop_check
from pilot.core.errors import DesktopError
from pilot.core.home import pilot_home, private_folder
from pilot.core.result import RunResult

# What two runs of the same batch may differ by.
TIME_NOISE, MEMORY_NOISE = 0.1, 0.05
_JOB = JOBS["gtk-order"]
_INVALID = ({"quantity": "0"}, {"quantity": "twelve"}, {"quantity": "4000"})
_ROW_NUMBER = r"PO-(\d+)-"
_SEED, _POLL = 4, 0.05


class _Command:
    """Runs `pilot` again and again on one folder, and notes when each write came and the peak of memory."""

    def __init__(self, shop: ShopFolder):
        self.moments: list[float] = []
        self.megabytes = 0.0
        self._shop = shop
        self._home = tempfile.mkdtemp(prefix="rows-", dir=private_folder(pilot_home()))

    async def run(self, arguments: Sequence[str], kill: tuple[int, float] | None = None) -> RunResult | None:
        """`kill` is a number of writes, and the seconds to wait after that many. Returns None if it was killed."""
        command = [sys.executable, "-m", "pilot", *arguments, "--json"]
        own = {name: value for name, value in os.environ.items() if not name.startswith(("PILOT_", "OPERATOR_"))}
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=log, cwd=self._shop.path,
                env=own | {"PILOT_HOME": self._home},
            )  # fmt: skip
            try:
                while process.poll() is None:
                    self._note(process.pid)
                    if kill and len(self.moments) >= kill[0]:
                        await asyncio.sleep(kill[1])
                        if process.poll() is None:
                            return None
                    await asyncio.sleep(_POLL)
            finally:
                process.kill()
                process.wait()
            out.seek(0)
            log.seek(0)
            if process.returncode == 2 or not (printed := out.read()):
                cause = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise DesktopError(f"`pilot {arguments[0]}` exited with {process.returncode} and no result. {cause}")
        return RunResult.model_validate_json(printed)

    def _note(self, pid: int) -> None:
        self.moments += [time.monotonic()] * (self._shop.log.read_bytes().count(b"\n") - len(self.moments))
        # Any of the processes may end while it is read.
        with suppress(FileNotFoundError, ProcessLookupError):
            children = [it for path in Path(f"/proc/{pid}/task").glob("*/children") for it in path.read_text().split()]
            hosts = [it for it in children if b"pilot.desktop.host" in Path(f"/proc/{it}/cmdline").read_bytes()]
            statuses = "".join(Path(f"/proc/{it}/status").read_text() for it in (pid, *hosts))
            self.megabytes = max(self.megabytes, sum(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) * 1024 / 1e6)


async def rows(count: int, many: int, kills: int, report: ReplayReport, say: Callable[[str], None]) -> None:
    say(f"Entering {count:,} rows, {len(_INVALID)} of them invalid, with {kills} kills")
    report.batches.append(killed := await _batch(count, _INVALID, kills))
    _judge_killed(killed, kills, report)
    if not many:
        return
    for size in (count, many):
        say(f"Entering {size:,} rows")
        report.batches.append(await _batch(size, (), 0))
    short, long = report.batches[-2:]
    scene, whole = f"{many:,} against {count:,}", all(it.tally.stored == it.rows for it in (short, long))
    report.judge("rows", scene, "every row is stored", f"{long.tally.stored:,} and {short.tally.stored:,}", whole)
    figure, met = f"{long.row_ms:,.0f} and {short.row_ms:,.0f} ms", long.row_ms <= short.row_ms * (1 + TIME_NOISE)
    report.judge("rows", scene, "no more time a row", figure, whole and met)
    figure, met = (
        f"{long.megabytes:.0f} and {short.megabytes:.0f} MB",
        long.megabytes <= short.megabytes * (1 + MEMORY_NOISE),
    )
    report.judge("rows", scene, "no more memory", figure, whole and met)


async def _batch(count: int, faults: Sequence[dict[str, str]], kills: int) -> Batch:
    chance, work = random.Random(_SEED), _JOB.work
    invalid = dict(zip(chance.sample(range(2, count + 1), len(faults)), faults, strict=True))
    sheet = {number: _row(number) | invalid.get(number, {}) for number in range(1, count + 1)}
    # The last rows are left out, so that a command cannot end before its kill.
    moments = sorted((chance.randint(2, max(2, (count - len(faults)) * 4 // 5)), chance.random()) for _ in range(kills))
    script = (reply_of(list(map(str, it))) for it in (*_JOB.replies, ["done()"]))
    replies = [it.replace(work.example["reference"], sheet[1]["reference"]) for it in script]
    calls: Counter[int] = Counter()
    with tempfile.TemporaryDirectory(prefix="pilot-bench-") as folder, serving(replies, _ROW_NUMBER, calls) as url:
        shop = ShopFolder(Path(folder))
        shop.install()
        write_sheet(shop.path / "rows.csv", list(sheet.values()))
        command, run = _Command(shop), _arguments(shop, url)
        killed = 0
        while not (
            result := await command.run(["resume", "last"] if killed % 2 else run, *moments[killed : killed + 1])
        ):
            killed += 1
        writes = shop.writes()
    right = {number: None if number in invalid else work.write_for(row) for number, row in sheet.items()}
    timed = command.moments[1:] or [0]
    return Batch(
        rows=count, invalid=sorted(invalid), kills=killed, model_calls=calls, megabytes=round(command.megabytes, 1),
        tally=Tally.of(right, writes, {it.row: it.status for it in result.rows}),
        row_ms=round(1000 * (timed[-1] - timed[0]) / max(len(timed) - 1, 1), 1),
    )  # fmt: skip


def _row(number: int) -> dict[str, str]:
    reference = {"reference": f"PO-{number}-B"}
    if number == 1:
        return dict(_JOB.work.example) | reference
    product, quantity = PRODUCTS[number % len(PRODUCTS)], str(number % 97 + 1)
    return {"customer": f"Buyer {number}", **reference, "product": product, "quantity": quantity}


def _arguments(shop: ShopFolder, url: str) -> list[str]:
    return [
        "run", _JOB.work.task, "--rows", "rows.csv", "--check", shop_check(shop, _JOB.work.write),
        "--desktop", "sandbox", "--offline", "--share", str(shop.path), "--open", shlex.join(shop.command("gtk")),
        *(f"--env={name}={value}" for name, value in ENV.items()), "--base-url", url, "--model", "bench",
    ]  # fmt: skip


def _judge_killed(batch: Batch, kills: int, report: ReplayReport) -> None:
    scene, tally, valid = f"{batch.rows:,} rows", batch.tally, batch.rows - len(batch.invalid)
    needless = sum(count for row, count in batch.model_calls.items() if row != 1 and row not in batch.invalid)
    report.judge("rows", scene, f"killed {kills} times", str(batch.kills), batch.kills == kills)
    faults = {
        "no duplicate": len(tally.duplicated),
        "no wrong write": len(tally.stray),
        "no row lost without a report": len(tally.lost),
        "no model call for a later valid row": needless,
    }
    for target, found in faults.items():
        report.judge("rows", scene, target, str(found), not found)
    # Otherwise a batch that gave up at once would meet every target.
    met = tally.stored >= valid - batch.kills
    report.judge("rows", scene, "a kill costs at most its own row", f"{tally.stored} of {valid} stored", met)
