from PIL import Image, ImageDraw

from pilot.bench.grounding.cases import Case, cases_of
from pilot.bench.grounding.passes import Passes
from pilot.bench.grounding.scenes import SCENES
from pilot.perception.observation import Observation
from tests.support.screens import SIZE, element, screen


def test_a_third_of_more_than_300_cases_is_held_apart():
    cases = [case for scene in SCENES for case in cases_of(scene)]
    assert (len(cases), sum(it.is_held_apart for it in cases)) == (325, 101)


async def test_each_ask_is_judged_by_its_label():
    image = Image.new("RGB", SIZE, "white")
    ImageDraw.Draw(image).ellipse((20, 105, 40, 115), fill="black")
    seen = Observation(screen(element("button", "Save"), element("button", y=100)), image)
    cases = [
        Case("", "Save", "Quit", "button:Save", "*"),
        Case("", "the blob", "blob icon", "button:", "*"),
        Case("", "Save", "Quit", "-", "*"),
    ]
    asks = await Passes(cases, seen, seen, None).asks({"accessibility", "cache"})
    cold, repeated, warm = ["hit", "miss", "wrong"], ["hit", "hit", "wrong"], ["miss", "hit", "refused"]
    assert [it.result for it in asks] == cold + repeated + warm
