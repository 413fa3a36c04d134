"""Which channels are asked, and how their verdicts are weighed."""

import itertools
from types import SimpleNamespace

import pytest

from pilot.core.events import EventStream, Evidence
from pilot.verification.gate import Gate
from pilot.verification.script import UnusableScriptError, script_in
from pilot.verification.verdict import Claim, Verdict
from pilot.verification.visual import read_verdict

ROUTED = ("script", "adversary")
PARTLY = (Evidence(subject="the file", passed=True), Evidence(subject="the dialog is closed"))


async def judged(routed=ROUTED, stored="files", evidence=(), **passed):
    asked = []

    def channel(name):
        async def judge(claim):
            asked.append(name)
            return Verdict(passed[name], name, evidence if name == "script" else (), stored=stored)

        return SimpleNamespace(name=name, judge=judge)

    claim = Claim("", "", "", SimpleNamespace(id="last"))
    return (await Gate([*map(channel, passed)], EventStream(), routed).judge(claim)).passed, asked


@pytest.mark.parametrize(
    ("stored", "visual", "asked"),
    [
        ("files", True, ["visual", "script", "adversary"]),
        ("elsewhere", True, ["visual", "adversary"]),
        ("nowhere", True, ["visual"]),
        ("nowhere", None, ["visual", "adversary"]),
        ("elsewhere", False, ["visual"]),
        (None, True, ["visual"]),
    ],
)
async def test_the_router_goes_by_where_the_result_is_stored(stored, visual, asked):
    assert (await judged(stored=stored, visual=visual, script=True, adversary=True))[1] == asked


async def test_state_outranks_the_screen_both_ways():
    assert await judged(visual=True, script=False, adversary=True) == (False, ["visual", "script"])
    assert (await judged(visual=False, script=True, adversary=True))[0] is True
    assert (await judged((), visual=None, script=True))[0] is True


async def test_the_users_check_does_not_speak_for_a_visual_check_that_they_asked_for_as_well():
    assert (await judged((), check=True, visual=None))[0] is None


async def test_a_script_that_saw_only_a_part_neither_overrules_nor_suffices():
    assert (await judged(evidence=PARTLY, visual=False, script=True, adversary=True))[0] is False
    assert (await judged((), evidence=PARTLY, script=True))[0] is None
    assert (await judged(evidence=PARTLY, visual=True, script=True, adversary=True))[0] is True


@pytest.mark.parametrize("routed", [ROUTED, ()])
async def test_no_combination_passes_against_the_state_or_on_the_screen_alone(routed):
    for visual, script, adversary in itertools.product((True, False, None), repeat=3):
        passed, _ = await judged(routed, visual=visual, script=script, adversary=adversary)
        assert not passed or (False not in (script, adversary) and True in (script, adversary))
        assert not passed or routed or script is adversary is True


@pytest.mark.parametrize(
    ("line", "stored"), [("**STORED:** Nowhere.", "nowhere"), ("STORED: on disk", "files"), ("", None)]
)
def test_the_visual_check_says_where_the_result_is_stored(line, stored):
    verdict = read_verdict(f"REASON: Fine.\n{line}\nVERDICT: pass")
    assert (verdict.stored, verdict.reason) == (stored, "The screen confirms it: Fine.")


def test_a_scripts_values_are_taken_out_of_its_code():
    script = script_in('Here:\r\n```python\r\nimport os\r\nvalues = {\r\n  "a": "Ada",\r\n}\r\nexpect(1, 1)\r\n```')
    assert (script.code, script.values) == ("import os\nexpect(1, 1)\n", {"a": "Ada"})


@pytest.mark.parametrize("code", ["values = {'a': open('x')}", "values = {'a': 1}", "expect(", "(" * 500])
def test_a_script_that_cannot_be_read_is_not_run(code):
    with pytest.raises(UnusableScriptError):
        script_in(f"```python\n{code}\n```")
