import pytest

from pilot.core.config import load_settings
from tests.support.servers import serving


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    async with serving(tmp_path_factory.mktemp("server"), OPERATOR_AGENT__TIMEOUT="60") as started:
        yield started


@pytest.mark.parametrize(
    "before",
    [b"# Mine\nagent:\n  max_steps: 9  # enough\n", b"\xef\xbb\xbf# Mine\r\n\r\nagent:\r\n", b"# Mine\n",
     b"---\n# Mine\nllm: {text_only: no}\n"],
)  # fmt: skip
async def test_a_change_is_saved_and_the_files_comments_stay(server, before):
    (file := server.folder / "pilot.yaml").write_bytes(before)
    changes = {
        "agent.max_steps": "12",
        "llm.reasoning_model": "off",
        "safety.deny_apps": "a, b",
        "desktop.size": "800 x 600",
    }
    page = await server.api.json("PATCH", "/settings", changes)
    assert {it["name"]: it["value"] for it in page["settings"]}["agent.max_steps"] == 12
    saved = load_settings()
    assert (saved.agent.max_steps, saved.llm.reasoning_model, saved.safety.deny_apps) == (12, "off", ("a", "b"))
    assert (b"# Mine" in file.read_bytes(), b"# enough" in file.read_bytes()) == (True, b"# enough" in before)

    await server.api.json("PATCH", "/settings", dict.fromkeys(changes))
    assert load_settings().agent.max_steps == 50


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"agent.max_cost": -1}, "greater than 0"), ({"agent.max_stpes": 1}, "Did you mean agent.max_steps"),
     ({"api.token": "mine"}, "not a setting that can be changed"), ({"api.host": "0.0.0.0"}, "can be changed"),
     ({"agent.timeout": 5}, "OPERATOR_AGENT__TIMEOUT"), ({"llm.reasoning_model": "x" * 100_000}, "too large")],
)  # fmt: skip
async def test_one_bad_value_saves_none(server, change, complaint):
    (file := server.folder / "pilot.yaml").write_text("agent:\n  max_steps: 9\n")
    response = await server.api.patch("/api/settings", json={"agent.max_steps": 20} | change)
    assert (response.status_code, complaint in response.text) == (400, True), response.text
    assert file.read_text() == "agent:\n  max_steps: 9\n"


async def test_a_value_that_could_hold_a_key_can_be_set_but_not_read(server):
    changes = {"llm.token_command": "echo canary", "llm.base_url": "http://127.0.0.1:9/v1?key=canary"}
    response = await server.api.patch("/api/settings", json=changes)
    assert "canary" not in response.text
    assert {it["name"] for it in response.json()["settings"] if it["is_withheld"]} == changes.keys()
    assert load_settings().llm.token_command == "echo canary"
