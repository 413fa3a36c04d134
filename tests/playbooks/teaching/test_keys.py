from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.core.geometry import Point
from pilot.desktop.protocol import PersonInput
from pilot.playbooks.teaching.gestures import add_input
from pilot.playbooks.teaching.line import lines_of
from pilot.playbooks.teaching.passwords import Passwords, secret_name
from pilot.playbooks.teaching.strokes import as_corrected, as_pressed


def keys(written):
    """A single character is typed, and anything longer is a chord."""
    chords = [it.split("+") for it in written.split()]
    return [PersonInput("key", 0, name, tuple(held), "" if held or name[1:] else name) for *held, name in chords]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("a x backspace b", "ab"),
        ("a c left b end d", "abcd"),
        ("x b home delete a", "ab"),
        ("a x y shift+left shift+left b", "ab"),
        ("x y ctrl+a a", "a"),
        ("a b shift+home left c", "cab"),
    ],
)
def test_typos_are_mended_as_a_field_would(written, text):
    assert [it.text for it in as_corrected(keys(written))] == [text]


@given(st.lists(st.sampled_from(["a", "b", "backspace", "delete", "left", "right", "home", "end"])))
def test_a_line_agrees_with_two_stacks_around_a_cursor(names):
    left, right = [], []
    for name in names:
        source, goal = (left, right) if name in ("backspace", "left", "home") else (right, left)
        if len(name) == 1:
            left.append(name)
        for _ in range(len(source) if name in ("home", "end") else min(len(source), len(name) > 1)):
            moved = source.pop()
            if name not in ("backspace", "delete"):
                goal.append(moved)
    assert lines_of(keys(" ".join(names)))[-1].text == "".join(left + right[::-1])


def test_keys_whose_effect_is_unknown_are_kept_as_they_were_pressed():
    assert list(map(str, as_corrected(keys("a b ctrl+backspace c")))) == [
        'type(text="ab")',
        'press(key="ctrl+backspace")',
        'type(text="c")',
    ]
    assert list(map(str, as_pressed(keys("1 x backspace right right")))) == [
        'type(text="1")',
        'press(key="right", repeat=2)',
    ]


def test_clicks_are_grouped_by_time_and_place():
    gestures = deque()
    for at, down, up in [(0, 0, 0), (0.1, 2, 2), (0.2, 90, 90), (1, 90, 90), (2, 90, 200)]:
        add_input(gestures, PersonInput("button_down", at, "left", point=Point(down, 0)))
        add_input(gestures, PersonInput("button_up", at, "left", point=Point(up, 0)))
    assert [(it.kind, it.count) for it in gestures] == [("click", 2), ("click", 1), ("click", 1), ("drag", 1)]


@pytest.mark.parametrize(
    ("caption", "name"),
    [("Contraseña:", "CONTRASENA"), ("", "PASSWORD"), ("密码", "PASSWORD"), ("Pwd", "PWD_PASSWORD")],
)
def test_a_secret_is_named_so_that_a_variable_can_hold_it(caption, name):
    assert secret_name(caption) == name


def test_one_value_is_one_secret_and_two_values_are_two():
    passwords = Passwords({"TOKEN": "given"})
    typed = [("a", "first"), ("b", "first"), ("c", "second"), ("d", "given")]
    names = [passwords.name_for(field, "Password", value) for field, value in typed]
    assert names == ["PASSWORD", "PASSWORD", "PASSWORD_2", "TOKEN"]
