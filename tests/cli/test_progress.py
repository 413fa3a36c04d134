import io
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pilot.cli.progress import Progress, plain, print_result
from pilot.core.events import ActionFinished, Decided, PersonNeeded, Verified
from pilot.core.result import RunResult
from tests.support.events import HOSTILE, clicked, finished, observed, started, whole_run


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def shows(self, text):
        """Whether the spinner's line comes to hold this text."""
        deadline = time.monotonic() + 30
        while text not in self.getvalue().rpartition("\x1b[2K")[2]:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True


@pytest.fixture(autouse=True)
def ordinary_environment(monkeypatch):
    for name in ["FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "60")


def watched(capsys, events, verbose=False):
    progress = Progress(verbose)
    for event in events:
        progress(event)
    progress.close()
    out, err = capsys.readouterr()
    assert out == ""
    return err.splitlines()


def test_progress_tells_each_step_on_stderr(capsys):
    assert watched(capsys, whole_run(text="x")) == [
        "Desktop: x  Model: x  Run: abc123",
        "x",
        "Step 1  x",
        "    x  changed: x",
        "Step 2  x",
        "    done()  confirmed",
        "    Verification (check)  passed: x",
    ]


def test_the_first_line_says_when_the_decisions_are_recorded(capsys):
    (line,) = watched(capsys, [started(recorded=True)])
    assert line.startswith("Desktop: sandbox  Model: test:model")
    assert "decisions are recorded ones" in line


def test_setbacks_are_named(capsys):
    events = [
        Decided(step=1, observation="o", problem="No action."),
        Verified(channel="visual", passed=False, reason="Not saved."),
        Verified(channel="visual", passed=None, reason="Too dark."),
        PersonNeeded(action="shell()", question="May I?"),
    ]
    assert [line.strip() for line in watched(capsys, events)[1:]] == [
        "The reply could not be used: No action.",
        "Verification (visual)  rejected: Not saved.",
        "Verification (visual)  undecided: Too dark.",
        "shell()  halted: May I?",
    ]


def test_a_long_thought_is_shortened_unless_verbose(capsys):
    events = [Decided(step=1, observation="o", thought="think\n" * 100)]
    assert len(watched(capsys, events)[0]) < 220
    assert watched(capsys, events, verbose=True)[0].count("think") == 100


def test_verbose_adds_times_and_tokens(capsys):
    lines = watched(capsys, whole_run(), verbose=True)
    assert "    observe took 250 ms" in lines
    assert "    reasoning model test:model: 1,000 tokens in (0 cached), 50 out, cost $0.0100" in lines


def test_hostile_text_stays_text(capsys):
    events = whole_run(text=HOSTILE)
    lines = watched(capsys, events, verbose=True)
    print_result(events[-1].result)
    result = capsys.readouterr().out.splitlines()
    assert f"Step 1  {plain(HOSTILE)}" in lines
    assert result[0] == f"Succeeded: {plain(HOSTILE)}"
    assert all(line.isprintable() for line in lines + result)


def test_the_spinner_says_what_is_being_waited_for(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    stdout, progress = sys.stdout, Progress()
    begin, end = clicked("o1", "o2", text="click('[/x]')")
    for events, waiting_for in [
        ([started()], "Getting the desktop ready"),
        ([observed("o1")], "Waiting for the model"),
        ([Decided(observation="o1", actions=["click()"]), begin, observed("o2")], "click('[/x]') "),
        ([end], "Waiting for the model"),
        (
            [Decided(observation="o2", actions=["done()"]), ActionFinished(name="done", text="", outcome="confirmed")],
            "Verifying",
        ),
        ([Verified(channel="check", passed=False, reason="")], "Waiting for the model"),
    ]:
        for event in events:
            progress(event)
        assert terminal.shows(waiting_for)
        assert sys.stdout is stdout
    progress(finished())
    assert sys.stderr is terminal
    assert "\x1b[?25h" in terminal.getvalue().rpartition("Waiting")[2]


def test_nothing_is_drawn_over_a_question(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    progress = Progress()
    progress(started())
    with progress.paused():
        terminal.write("Approve? ")
        progress(observed("o1"))
        time.sleep(0.6)
        assert terminal.getvalue().endswith("Approve? ")
    assert terminal.shows("Waiting for the model")
    progress.close()


def test_a_run_goes_on_when_nobody_reads_its_progress():
    code = "from pilot.cli.progress import *; from tests.support.events import *\n"
    code += "list(map(Progress(), whole_run())); print('went on')"
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as broken:
        root = Path(__file__).parents[2]
        done = subprocess.run([sys.executable, "-c", code], cwd=root, stdout=subprocess.PIPE, stderr=broken, check=True)
    assert done.stdout == b"went on\n"


def test_the_result_ends_with_the_unwrapped_path_of_its_report(capsys):
    path = "/a long/" + "folder [x]/" * 20 + "r.html"
    outputs = {"total": 42, "stock": [{"Part": "Bolt", "Left": 8}]}
    reason = "No.\nReport: /elsewhere"
    print_result(RunResult(run_id="r", status="out_of_budget", reason=reason, outputs=outputs, steps=1, report=path))
    assert [line.rstrip() for line in capsys.readouterr().out.splitlines()] == [
        "Out of budget: No.",
        "    Report: /elsewhere",
        "  total: 42",
        "  stock:",
        "    Part  Left",
        "    Bolt  8",
        "Run r: 1 step, 0 model calls, 0 tokens, cost unknown, 0 ms",
        f"Report: {path}",
    ]
