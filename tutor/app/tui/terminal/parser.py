"""Textual's reader of escape sequences, made safe against fast fingers and line noise."""

import re
import time
from codecs import getincrementaldecoder
from collections.abc import Iterator

from textual import constants, events
from textual._xterm_parser import XTermParser
from textual.message import Message

_ESCAPE = "\x1b"
# No terminal's sequence starts like this, so it is the Esc key and then another key.
_ESCAPE_KEY = re.compile(r"\x1b(?=[^\[O\x7f])")
_ESCAPE_KEY_SPELLED_OUT = "\x1b[27u"


class KeyParser:
    def __init__(self) -> None:
        self._parser = XTermParser()
        self._decode = getincrementaldecoder("utf-8")(errors="ignore").decode
        self._held = ""  # a last Esc, which may yet turn out to start a sequence
        self._last_input = 0.0

    def timeout(self) -> float | None:
        """How soon to call `feed` with nothing, since only time tells that a sequence has ended."""
        recent = time.monotonic() - self._last_input < 2 * constants.ESCAPE_DELAY + 0.1
        return 0.02 if recent or self._held else None

    def feed(self, data: bytes) -> Iterator[Message]:
        text, self._held = self._held + self._decode(data), ""
        if data:
            self._last_input = time.monotonic()
        if text.endswith(_ESCAPE):
            text = text.removesuffix(_ESCAPE)
            if time.monotonic() - self._last_input < constants.ESCAPE_DELAY:
                self._held = _ESCAPE
                text = re.sub(r"\x1b\Z", _ESCAPE_KEY_SPELLED_OUT, text)
            else:
                text += _ESCAPE_KEY_SPELLED_OUT
        for character in _ESCAPE_KEY.sub(_ESCAPE_KEY_SPELLED_OUT, text):
            try:
                # The size comes from the system: noise must not ask for a million rows.
                yield from (m for m in self._parser.feed(character) if type(m) is not events.Resize)
            except (ValueError, ArithmeticError):  # a number in a sequence is out of range
                self._parser = XTermParser()
        yield from self._parser.tick()
