"""What was made of pixels before, kept by their digest, since the pixels themselves would soon fill the memory."""

from __future__ import annotations

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

Reading = TypeVar("Reading")


class Readings(Generic[Reading]):
    def __init__(self, most: int):
        self._most = most
        self._known: OrderedDict[bytes, Reading] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, pixels: NDArray[Any], manner: object, read: Callable[[], Reading]) -> Reading:
        """`manner` is all else that the reading depends on."""
        digest = hashlib.sha256(pixels.tobytes())
        digest.update(repr((pixels.shape, manner)).encode())
        key = digest.digest()
        with self._lock:
            if key in self._known:
                self._known.move_to_end(key)
                return self._known[key]
        reading = read()
        with self._lock:
            self._known[key] = reading
            if len(self._known) > self._most:
                self._known.popitem(last=False)
        return reading
