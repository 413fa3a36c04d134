import base64
import io
import os
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pytest
from PIL import Image

from pilot.core.errors import UsageError
from pilot.core.events import ActionFinished, Decided, PersonNeeded
from pilot.core.geometry import Box, Point
from pilot.core.picture import Picture
from pilot.recording import thumbnails
from pilot.recording.report import write_report
from pilot.recording.wording import plain
from pilot.storage.runs import RunStore
from tests.support.events import (
    HOSTILE,
    called,
    clicked,
    finished,
    observed,
    picture,
    record,
    stamped,
    started,
    whole_run,
)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.builder = TreeBuilder()
        self.feed(path.read_text(encoding="utf-8"))
        self.root = self.builder.close()

    def handle_starttag(self, tag, attributes):
        self.builder.start(tag, dict(attributes))
        if tag in ("meta", "input"):
            self.builder.end(tag)

    def handle_endtag(self, tag):
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


@pytest.fixture
def store(tmp_path):
    with RunStore(tmp_path / "home") as store:
        yield store


def report(store, events):
    return Page(write_report(store, record(store, events))).root


def one_step(*events, actions=(), size=(320, 200)):
    return stamped("r", [[started()], [observed("o1", size=size), Decided(observation="o1", actions=actions), *events]])


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def of_class(element, name):
    return [it for it in element.iter() if name in it.get("class", "").split()]


def inlined(image):
    return Image.open(io.BytesIO(base64.b64decode(image.get("href").removeprefix("data:image/webp;base64,"))))


def test_a_report_tells_the_whole_run(store):
    page = report(store, whole_run())
    assert words(page.find(".//h1")) == "Save the note"
    totals = "Steps 2 Time 14.0 s Model calls 2 Tokens in 2,000 Tokens out 100 Cost $0.02"
    assert words(of_class(page, "totals")[0]).startswith(totals)
    assert words(page.find(".//*[@id='verification']")) == "Verification check at step 2 Save the note passed"
    assert [words(cell) for cell in page.findall(".//*[@id='outputs']//td")] == ["Save the note"] * 2
    _, first, _ = page.findall(".//article")
    assert words(first.find("header")) == "Step 1 8.0 s · 1,050 tokens · $0.0100"
    assert words(first.find("footer")) == "observe 250 ms model 1.5 s"
    assert [words(it) for it in of_class(first, "badge")] == ["changed"]
    assert of_class(first, "evidence")[0].find(".//use") is not None
    assert picture("green").digest[:16] in page.find(".//*[@id='final']//use").get("href")
    assert "recorded" not in words(page.find("body"))
    assert store.result("abc123").report == str(store.report_path("abc123"))


def test_each_picture_is_inlined_once_and_nothing_else_is_loaded(store):
    page = report(store, whole_run())
    images = page.findall(".//image")
    assert sorted(inlined(image).size for image in images) == [(60, 40), (320, 200), (320, 200)]
    links = [it.get("href") or it.get("src") for it in page.iter() if it.tag != "image"]
    assert set(filter(None, links)) == {"#" + image.get("id") for image in images}
    assert page.find(".//meta[@http-equiv]").get("content").startswith("default-src 'none'; img-src data:;")


def test_hostile_text_stays_text(store):
    def shape(run_id, text):
        events = whole_run(run_id, text)
        extra = [
            PersonNeeded(action=text, question=text),
            Decided(observation="o2", problem=text, actions=[text, text]),
            finished("halted", reason=text),
            started(text, resumed=True),
        ]
        page = report(store, events[:-1] + stamped(run_id, [extra], first_step=3) + events[-1:])
        return page, [(it.tag, sorted(it.attrib)) for it in page.iter()]

    page, hostile_shape = shape("hostile", HOSTILE)
    assert hostile_shape == shape("ordinary", "Save the note")[1]
    assert page.find(".//h1").text == of_class(page, "thought")[0].text == plain(HOSTILE)


def test_a_later_action_gets_its_own_screenshot_only_if_it_saw_another_screen(store):
    same, other = observed("o2"), observed("o3", "black")
    page = report(store, one_step(*clicked("o1", "o2"), same, *clicked("o2", "o3"), other, *clicked("o3", None)))
    scenes = of_class(page, "scene")
    assert [[words(it) for it in of_class(scene, "label")] for scene in scenes] == [["1", "2"], ["3"]]
    assert [[words(it) for it in of_class(scene, "number")] for scene in scenes] == [["1", "2"], ["3"]]
    assert other.screenshot.digest[:16] in scenes[1].find(".//use").get("href")


def test_an_action_is_drawn_on_the_screen_of_its_recheck(store):
    recheck = observed("o2", "black")
    (scene,) = of_class(report(store, one_step(recheck, *clicked("o2", None))), "scene")
    assert recheck.screenshot.digest[:16] in scene.find(".//use").get("href")


def test_a_drag_is_drawn_as_an_arrow(store):
    drag = ActionFinished(name="drag_to", text="", points=[Point(5, 6), Point(70, 80)], before="o1", outcome="changed")
    page = report(store, one_step(drag))
    assert page.find(".//line").attrib == {"x1": "5", "y1": "6", "x2": "70", "y2": "80"}
    assert page.find(".//*[@marker-end]").get("d") == "M5 6L70 80"


def test_actions_after_a_refusal_are_shown_as_not_run(store):
    refused = ActionFinished(name="click", text="click(element=99)", outcome="refused", detail="No element 99.")
    page = report(store, one_step(refused, actions=["click(element=99)", "done()"]))
    assert [words(it) for it in of_class(page, "action")] == [
        "click(element=99) refused No element 99.",
        "done() not run",
    ]


def test_an_unfinished_action_is_running_while_its_run_is_and_in_doubt_afterwards(store):
    def badges(events):
        return [words(it) for it in of_class(report(store, events), "badge")]

    with store.claim("r"):
        assert badges(one_step(clicked("o1", None)[0])) == ["running", "running"]
    assert [words(it) for it in of_class(Page(write_report(store, "r")).root, "badge")] == ["stopped", "in doubt"]
    with store.claim("r"):
        assert badges([started(run_id="r", resumed=True)]) == ["running", "in doubt"]


def test_a_resumed_run_shows_where_and_why_it_had_stopped(store):
    first = one_step(PersonNeeded(action="shell()", question="May I?"), finished("halted", reason="Nobody answered."))
    second = stamped(
        "r", [[started(resumed=True)], [called(None), Decided(observation="o1"), finished()]], first_step=1
    )
    text = words(report(store, first + second).find(".//*[@id='steps']"))
    order = [text.index(it) for it in ["Step 1", "May I?", "Resumed", "halted. Nobody answered.", "Step 2", "unknown"]]
    assert order == sorted(order)


def test_a_run_with_no_steps_says_so_and_recorded_decisions_are_named(store):
    text = words(report(store, stamped("r", [[started(recorded=True), finished("error", reason="No display.")]])))
    assert "No display." in text
    assert "ended before its first step" in text
    assert "decisions in this run are recorded ones" in text


def test_missing_and_damaged_images_do_not_stop_the_report(store):
    record(store, whole_run())
    next(store.home.rglob(f"{picture('white').digest}.png")).unlink()
    next(store.home.rglob(f"{picture('green').digest}.png")).write_bytes(picture("green").data[:80])
    page = Page(write_report(store, "abc123")).root
    assert (len(of_class(page, "missing")), len(page.findall(".//image"))) == (3, 1)


def test_a_long_run_gets_smaller_pictures(store, monkeypatch):
    monkeypatch.setattr(thumbnails, "_PIXEL_BUDGET", 400_000)
    steps = [[observed(f"o{n}", (n, 0, 0), (1280, 720)), Decided(observation=f"o{n}")] for n in range(10)]
    sizes = [inlined(image).size for image in report(store, stamped("r", [[started()], *steps])).findall(".//image")]
    assert sizes == [(267, 150)] * 10


def test_a_report_can_go_elsewhere_and_a_bad_place_is_explained(store, tmp_path):
    record(store, whole_run())
    assert write_report(store, "abc123", tmp_path / "out.html").stat().st_mode & 0o077 == 0
    assert not store.report_path("abc123").exists()
    for place in [tmp_path, tmp_path / "absent" / "out.html"]:
        with pytest.raises(UsageError, match="cannot be written"):
            write_report(store, "abc123", place)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_draws_the_mark_where_the_target_is_on_a_4k_screen(store, tmp_path):
    target = Box(2400, 1200, 600, 300)
    screen = Image.new("RGB", (3840, 2160), "white")
    screen.paste("lime", target.corners)
    seen = observed("o1", size=screen.size).model_copy(update={"screenshot": Picture.of(screen)})
    steps = [[started()], [seen, Decided(observation="o1"), *clicked("o1", "o2", box=target), observed("o2")]]
    path = write_report(store, record(store, stamped("r", steps)))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --window-size=1300,1300" + " --no-sandbox" * (
        os.geteuid() == 0
    )
    places = [f"--user-data-dir={tmp_path / 'profile'}", f"--screenshot={tmp_path / 'page.png'}", path.as_uri()]
    subprocess.run(["chromium", *flags.split(), *places], check=True, capture_output=True, timeout=180)

    def extent(colour):
        pixels = np.array(Image.open(tmp_path / "page.png").convert("RGB"), int)
        rows, columns = (abs(pixels - colour).max(2) < 30).nonzero()
        return [columns.min(), rows.min(), columns.max(), rows.max()]

    lime = extent((0, 255, 0))
    assert lime[2] - lime[0] > 80
    assert extent((0xE6, 0x17, 0x7A)) == pytest.approx(lime, abs=6)
