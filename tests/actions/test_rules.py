"""What counts as risky, and what the allow and deny lists let through."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.actions import lists
from pilot.actions.base import RefusedError
from pilot.actions.commits import is_commit
from pilot.actions.stakes import Stakes, menu_items_for, only_confirms
from pilot.core.config import load_settings
from pilot.core.errors import UsageError
from pilot.core.geometry import Box
from pilot.core.settings import SafetySettings
from pilot.core.target import Target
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
        "Complete purchase",
        "$49.00 Pay now",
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
        stake("press", "enter", field, save), stake("press", "enter", field, save, delete),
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
        ("Yes", "Move the file a.txt to trash can?", True),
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


@pytest.mark.parametrize(
    ("label", "sends"),
    [("Delivery location", True), ("Oil filter", True), ("Findings", True), ("Search", False), ("Find:", False)],
)
def test_enter_sends_a_form_from_any_field_but_a_search_box(label, sends):
    assert bool(stake("press", "enter", element("textbox", label), element("button", "Pay now"))) is sends
    assert is_commit("press", {"key": "enter"}, Target(role="textbox", name=label, box=Box(0, 0, 1, 1))) is sends


def test_enter_goes_by_the_buttons_of_the_fields_own_form():
    name, other = element("textbox", "Name"), element("textbox", "Message")
    save, send, cancel, delete = (element("button", it) for it in ("Save", "Send", "Cancel", "Delete account"))
    assert stake("press", "enter", name, save, other, send) is None
    assert stake("press", "enter", name, element("button", "Apply coupon"), other, send) == "sends something"
    assert stake("press", "enter", name, cancel, delete) == "deletes something"


def test_text_that_serves_as_a_button_is_risky_and_so_is_a_shifted_key():
    assert stake("click", "", element("text", "Delete invoice")) == "deletes something"
    assert stake("click", "", element("text", "Buy More Ltd", row="3")) is None
    assert stake("press", "shift+space", element("button", "Pay now")) == "pays for something"


@pytest.mark.parametrize(("keys", "risky"), [("enter", True), ("alt+y", True), ("alt+n", False), ("escape", False)])
def test_a_question_with_no_tree_is_answered_by_keys_only_with_approval(keys, risky):
    snapshot = screen(element("text", "Delete this file?", source="ocr"), windows=[window(kind="dialog")])
    assert bool(Stakes().of_input("press", keys, None, snapshot)) is risky


@pytest.mark.parametrize(("letters", "chosen"), [("d", ["Delete"]), ("y", ["Copy"]), ("x ", [])])
def test_a_letter_may_choose_any_item_of_an_open_menu_that_has_it(letters, chosen):
    items = (element("menuitem", it, window=2) for it in ("Copy", "Delete"))
    snapshot = screen(*items, windows=[window(), window(2, kind="popup")])
    assert [it.name for it in menu_items_for(letters, snapshot)] == chosen


@pytest.mark.parametrize(
    ("answer", "is_covered"),
    [("Yes", True), ("Delete", True), ("Yes, delete it", True), ("Delete draft", True), ("Delete account", False)],
)
def test_an_approval_covers_the_dialog_that_asks_the_same_again_and_no_other(answer, is_covered):
    assert only_confirms(answer, "Delete draft") is is_covered
