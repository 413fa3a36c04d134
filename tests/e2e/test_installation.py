import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_demo_enters_its_sheet_from_a_wheel_in_a_fresh_environment(tmp_path):
    uv = shutil.which("uv") or str(ROOT / ".tools/bin/uv")

    def run(*arguments):
        environment = os.environ | {"PILOT_HOME": str(tmp_path / "home"), "PYTHONDONTWRITEBYTECODE": ""}
        finished = subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr
        return finished

    run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run(uv, "export", "--project", ROOT, "--frozen", "--no-emit-project", "--no-hashes", "-o", tmp_path / "locked.txt")
    run(uv, "venv", "--python", sys.executable, "venv")
    run(uv, "pip", "install", "--python", "venv", "--constraint", "locked.txt", *tmp_path.glob("*.whl"))
    assert "torch" not in run(uv, "pip", "freeze", "--python", "venv").stdout
    demo = run("venv/bin/pilot", "demo")
    assert "decisions are recorded" in demo.stderr
    (log,) = tmp_path.glob("home/demo/*/writes.log")
    records = log.read_text().splitlines()
    assert len(records) == 6
    assert records[0] == "order|Ada Lovelace|PO-48213|Stapler|14|express"
    assert records[4] == "order|Kurt Gödel|PO-19310|Labels|55|standard"
    assert "6 rows: 6 succeeded" in Path(demo.stdout.splitlines()[-1].removeprefix("Report: ")).read_text()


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
