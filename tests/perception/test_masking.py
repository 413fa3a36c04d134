"""What nearly shows a secret is masked like the secret itself."""

import pytest
from PIL import Image

from pilot.core.element import Element, Snapshot
from pilot.core.geometry import Box, Size
from pilot.core.secrets import Secrets
from pilot.perception.masking import without_secrets
from tests.support.screens import screen

BOX = Box(10, 10, 80, 20)


def field(value):
    return Element("textbox", "Token", BOX, value=value)


def read(text):
    return Element("text", text, BOX, source="ocr")


@pytest.mark.parametrize(
    ("element", "is_masked"),
    [
        (field("canary-7Qx"), True),
        (field("canar"), True),
        (read("canary-7Ox"), True),
        (read("Token: Canary 7Qx"), True),
        (field("cana"), False),
        (field("Canada"), False),
        (read("Cancel order"), False),
    ],
)
def test_a_secret_that_is_cut_short_or_misread_is_hidden_and_other_text_is_not(element, is_masked):
    blank, snapshot = Image.new("RGB", (100, 40), "white"), Snapshot(Size(100, 40), elements=(element,))
    shown, image = without_secrets(blank, snapshot, Secrets({"TOKEN": "canary-7Qx"}), [])
    (after,) = shown.elements
    assert ((after.value or after.name) == "{{TOKEN}}", image.getpixel(BOX.center) != (255, 255, 255)) == (
        is_masked,
    ) * 2


def test_a_secret_that_wraps_hides_both_of_its_lines():
    snapshot = screen(*map(read, ("Welcome", "$ echo canar", "y-7Ox", "Goodbye")))
    shown, _ = without_secrets(Image.new("RGB", (100, 40)), snapshot, Secrets({"TOKEN": "canary-7Qx"}), [])
    assert [it.name for it in shown.elements] == ["Welcome", "{{TOKEN}}", "{{TOKEN}}", "Goodbye"]
