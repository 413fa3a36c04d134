import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.api.rfb import InputFilter, ProtocolError

HANDSHAKE = b"RFB 003.008\n\x01\x01"
KEYS = st.builds(lambda down, key: struct.pack(">B?xxI", 4, down, key), st.booleans(), st.integers(0, 300))
POINTERS = st.binary(min_size=5, max_size=5).map(lambda rest: b"\x05" + rest)
CLIPBOARDS = st.binary(max_size=20).map(lambda text: struct.pack(">BxxxI", 6, len(text)) + text)
REQUESTS = st.one_of(
    st.binary(min_size=9, max_size=9).map(lambda rest: b"\x03" + rest),
    st.binary(max_size=20).map(lambda data: struct.pack(">B7xB", 248, len(data)) + data),
    st.lists(st.integers(0, 30), max_size=5).map(lambda them: struct.pack(f">BxH{len(them)}i", 2, len(them), *them)),
)


@given(st.lists(KEYS | POINTERS | CLIPBOARDS | REQUESTS), st.integers(1, 40), st.booleans())
def test_input_passes_only_with_control_however_the_stream_is_cut(messages, size, control):
    stream, guard = HANDSHAKE + b"".join(messages), InputFilter()
    passed = b"".join(guard.passed(stream[at : at + size], control=control) for at in range(0, len(stream), size))
    dropped = (6,) if control else (4, 5, 6)
    assert passed == HANDSHAKE + b"".join(it for it in messages if it[0] not in dropped)


def test_what_is_held_down_is_released_once():
    guard = InputFilter()
    ctrl, a_down, a_up = (struct.pack(">B?xxI", 4, *it) for it in ((True, 0xFFE3), (True, 97), (False, 97)))
    guard.passed(HANDSHAKE + ctrl + a_down + a_up + struct.pack(">BBHH", 5, 1, 30, 40), control=True)
    assert guard.releases() == struct.pack(">B?xxI", 4, False, 0xFFE3) + struct.pack(">BBHH", 5, 0, 30, 40)
    assert guard.releases() == b""


def test_extensions_that_carry_input_in_other_messages_are_not_negotiated():
    asked = struct.pack(">BxH3i", 2, 3, -258, 7, -316)
    assert InputFilter().passed(HANDSHAKE + asked, control=True) == HANDSHAKE + struct.pack(">BxHi", 2, 1, 7)


@pytest.mark.parametrize(
    "stream", [b"RFB 003.003\n", HANDSHAKE + b"\xff\x00", HANDSHAKE + b"\x06\0\0\0\xff\xff\xff\xff"]
)
def test_a_stream_that_cannot_be_followed_is_refused(stream):
    with pytest.raises(ProtocolError):
        InputFilter().passed(stream, control=False)
