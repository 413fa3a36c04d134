import pytest

from pilot.core.errors import InputRefusedError
from pilot.core.keys import parse_chord


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Ctrl+S", ("ctrl", "s")),
        ("control + shift + Page_Down", ("ctrl", "shift", "pagedown")),
        ("Return", ("enter",)),
        ("A", ("A",)),
        ("+", ("+",)),
        ("ctrl++", ("ctrl", "+")),
        ("ctrl+minus", ("ctrl", "-")),
        (" ", ("space",)),
    ],
)
def test_usual_spellings_give_the_same_keys(text, keys):
    assert parse_chord(text) == keys


@pytest.mark.parametrize("text", ["ctrl+nosuchkey", "", "ctrl+", "ctrl+ctrl", "hello world"])
def test_what_is_not_a_key_is_refused(text):
    with pytest.raises(InputRefusedError):
        parse_chord(text)
