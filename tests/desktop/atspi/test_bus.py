from dbus_fast import Message
from hypothesis import given
from hypothesis import strategies as st

from pilot.desktop.atspi.bus import marshalled


@given(st.integers(1, 2**32 - 1), st.from_regex(r"(/[a-z0-9]{1,9}){1,5}", fullmatch=True), st.booleans())
def test_a_call_made_from_a_template_has_the_bytes_that_the_library_gives_it(serial, path, with_body):
    signature, body = ("si", ("Name", -1)) if with_body else ("", ())
    message = Message(":1.7", path, "org.a11y.atspi.Text", "Get", signature=signature, body=list(body), serial=serial)
    assert marshalled(serial, path, ":1.7", "org.a11y.atspi.Text", "Get", signature, body) == message._marshall(False)
