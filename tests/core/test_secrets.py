from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.core.errors import UsageError
from pilot.core.events import EventStream, Noticed
from pilot.core.secrets import Secrets
from tests.support.screens import element, screen


def test_a_secret_is_removed_from_nested_data_and_from_urls():
    secrets = Secrets({"PASSWORD": "p@ss word"})
    snapshot = secrets.scrub(screen(element("textbox", value="is p@ss word!"), url="http://a/?q=p%40ss+word"))
    assert snapshot.elements[0].value == "is {{PASSWORD}}!"
    assert snapshot.url == "http://a/?q={{PASSWORD}}"


def test_subscribers_never_see_a_secret():
    seen = []
    EventStream("run", [seen.append], Secrets({"PIN": "notice"})).emit(Noticed(text="a notice"))
    assert [(event.kind, event.text) for event in seen] == [("noticed", "a {{PIN}}")]


@pytest.mark.parametrize(("variables", "cause"), [({}, "has no value"), ({"PIN": "12"}, "too short")])
def test_a_secret_that_cannot_be_used_is_a_usage_error(variables, cause):
    with pytest.raises(UsageError, match=cause):
        Secrets.named(["PIN"], variables)


@given(st.text(min_size=4, max_size=12), st.text("*~!'()%+ ", max_size=4), st.booleans())
def test_a_secret_is_found_whichever_characters_a_url_leaves_as_they_are(secret, kept, is_form):
    encoded = (quote_plus if is_form else quote)(secret, safe=kept)
    assert Secrets({"PW": secret}).scrub(encoded) == "{{PW}}"
