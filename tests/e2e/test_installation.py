import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pilot.cli.demo import NOTE
from tests.support.pilots import command

ROOT = Path(__file__).parents[2]


def test_the_demo_does_its_job_says_that_it_is_recorded_and_ends_with_the_report(tmp_path):
    finished = command("demo", env={"PILOT_HOME": str(tmp_path)})
    assert finished.returncode == 0, finished.stderr
    assert "decisions are recorded" in finished.stderr
    assert [path.read_text() for path in tmp_path.glob("demo/*/*")] == [NOTE]
    assert NOTE in Path(finished.stdout.splitlines()[-1].removeprefix("Report: ")).read_text()


def test_the_demo_passes_from_a_wheel_in_a_fresh_environment(tmp_path):
    uv = shutil.which("uv") or str(ROOT / ".tools/bin/uv")

    def run(*arguments):
        environment = os.environ | {"PILOT_HOME": str(tmp_path / "home")}
        finished = subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run(uv, "export", "--project", ROOT, "--frozen", "--no-emit-project", "--no-hashes", "-o", tmp_path / "locked.txt")
    run(uv, "venv", "--python", sys.executable, "venv")
    run(uv, "pip", "install", "--python", "venv", "--constraint", "locked.txt", *tmp_path.glob("*.whl"))
    assert "torch" not in run(uv, "pip", "freeze", "--python", "venv")
    assert json.loads(run("venv/bin/pilot", "demo", "--json"))["status"] == "succeeded"


@pytest.mark.parametrize(
    "code", ["import pilot", "from pilot.cli.main import main; main()", "from pilot import Pilot; Pilot()"]
)
def test_import_and_help_need_no_display_or_key_and_load_no_model_library(code, tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": "/nowhere"}
    finished = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", code, "--help"], env=environment, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr
    assert not re.search(r"\| +(pydantic_ai|anthropic|openai|genai_prices|tesserocr|Xlib)$", finished.stderr, re.M)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "example", re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S), ids=len
)
def test_the_manuals_python_examples_run(example, tmp_path):
    finished = subprocess.run([sys.executable, "-c", example], cwd=tmp_path, capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")
