"""What counts as risky, and what the allow and deny lists let through."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.actions import lists
from pilot.actions.base import RefusedError
from pilot.actions.stakes import Stakes
from pilot.core.config import load_settings
from pilot.core.errors import UsageError
from pilot.core.settings import SafetySettings
from tests.support.screens import element, screen, window


def refuses(rule, subject, **settings):
    try:
        rule(subject, SafetySettings(**settings))
    except RefusedError:
        return True
    return False


def stake(verb, keys, *elements, dialog=False):
    snapshot = screen(*elements, windows=[window(kind="dialog" if dialog else "normal")])
    return Stakes().of_input(verb, keys, snapshot.elements[0], snapshot)


@pytest.mark.parametrize(
    "caption",
    [
        "Delete",
        "Yes, delete it",
        "Remove from list",
        "Move to Trash",
        "Don't Save",
        "Send",
        "Save and send",
        "Pay $20",
        "Confirm payment",
        "Place your order",
        "Buy now",
        "🗑 Delete all",
        "Publish",
        "Resend",
        "Delete history",
    ],
)
def test_deleting_sending_and_paying_are_risky(caption):
    assert Stakes().of_caption("button", caption)


@pytest.mark.parametrize(
    "caption",
    [
        "Save",
        "Submit",
        "Apply",
        "OK",
        "Sent items",
        "Deleted items",
        "Payment method",
        "How to pay",
        "Delete…",
        "Payroll",
        "Purchase orders",
        "Postcode lookup",
        "Trash",
        "Sender",
        "Pay period",
        "Remove filter",
    ],
)
def test_ordinary_work_asks_nothing(caption):
    assert Stakes().of_caption("button", caption) is None


def test_further_words_can_be_made_risky():
    assert Stakes(["löschen"]).of_caption("button", "Alles Löschen")


def test_keys_are_no_way_round_a_risky_button():
    field, pay, save, delete = (
        element("textbox", "Amount"),
        *(element("button", it) for it in ("Pay", "Save", "Delete")),
    )
    assert (
        stake("press", "enter", field, save, pay) == stake("press", "alt+p", field, pay, save) == "pays for something"
    )
    assert stake("press", "space", delete) == "deletes something"
    assert stake("press", "ctrl+enter", element("textbox", states=("multiline",)), element("button", "Send"))
    assert stake("press", "delete", element("listitem", "a.txt", states=("selected",)))
    ordinary = [
        stake("press", "enter", field, save), stake("press", "enter", field, delete),
        stake("press", "delete", field),
        stake("press", "enter", element("textbox", "Search"), pay), stake("press", "tab", pay),
        stake("press", "delete", element("cell", "B2", value="4", states=("selected",))),
    ]  # fmt: skip
    assert ordinary == [None] * len(ordinary)


@pytest.mark.parametrize(
    ("button", "said", "risky"),
    [
        ("Yes", "Delete 3 files?", True),
        ("OK", "Send it now?", True),
        ("No", "Delete 3 files?", False),
        ("OK", "You can send it later.", False),
        ("Yes", "Save changes? If you don't save, they are lost.", False),
    ],
)
def test_yes_is_as_risky_as_its_question(button, said, risky):
    assert bool(stake("click", "", element("button", button), element("text", said), dialog=True)) is risky


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("ls -l 'a b'", True),
        ("git status -s | wc -l", True),
        ("git push", False),
        ("ls; rm x", False),
        ("lsof", False),
        ("ls > x", False),
        ("ls $(rm x)", False),
        ("ls `rm x`", False),
        ("ls\nrm x", False),
        ("ls & rm x", False),
        ("ls # ; rm x", False),
        ("PATH=. ls", False),
        ("./ls", False),
        ("ls 'open", False),
        ("", False),
        ("ls <(rm x)", False),
    ],
)
def test_an_allowed_command_cannot_carry_another(command, allowed):
    assert lists.is_allowed_command(command, ["ls", "git status", "wc"]) is allowed


@given(st.text(" ;&|<>()$`'\"\\\n#ab", max_size=12), st.sampled_from([";", "&&", "|", "&", "\n", "||"]))
def test_whatever_follows_an_allowed_word_no_second_program_passes(middle, joint):
    assert not lists.is_allowed_command(f"ls {shlex.quote(middle)} {joint} rm x", ["ls"])


@pytest.mark.parametrize(
    ("command", "denied"),
    [
        ("rm x", True),
        ("sudo /bin/rm x", True),
        ("sh -c 'rm x'", True),
        ("ls;r\\m x", True),
        ("git -C . push", True),
        ("git status", False),
        ("cat form.txt", False),
    ],
)
def test_a_denied_program_is_found_wherever_it_stands(command, denied):
    assert refuses(lists.refuse_denied_command, command, deny_commands="rm, git push") is denied


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("https://shop.example/a", True),
        ("WWW.Shop.Example.:8080/a", True),
        ("about:blank", True),
        ("badshop.example", False),
        ("https://shop.example.other.test", False),
        ("https://shop.example@other.test", False),
        ("file:///etc", False),
        ("https://other.test\\@shop.example", False),
        ("other.test/?u=https://shop.example", False),
        ("http://[", False),
        ("https:other.test", False),
        ("javascript:go()", False),
    ],
)
def test_a_site_is_its_host_as_a_browser_reads_it(address, allowed):
    assert refuses(lists.require_site, address, allow_sites=["https://shop.example/"]) is not allowed


def test_an_application_goes_by_its_family_and_a_denial_outranks_an_allowance():
    assert not refuses(lists.require_app, ["/usr/bin/soffice"], allow_apps=["LibreOffice"])
    assert refuses(lists.require_app, ["libreoffice-writer"], allow_apps=["libreoffice"], deny_apps=["*writer"])
    assert refuses(lists.require_app, [""], allow_apps=["mousepad"])


@pytest.mark.parametrize("setting", [{"safety.deny_sites": "a.test/admin"}, {"safety.stop_key": "q"}])
def test_a_rule_that_could_not_work_is_an_error(setting):
    with pytest.raises(UsageError, match="Bad value for safety"):
        load_settings(None, setting)


def test_ok_beside_cancel_answers_a_statement_too():
    dialog = element("button", "OK"), element("button", "Cancel"), element("text", "Delete the selected files")
    assert stake("click", "", *dialog, dialog=True) == "deletes something"
