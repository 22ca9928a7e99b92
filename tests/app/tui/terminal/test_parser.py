import time

import pytest
from textual import constants

from tutor.app.tui.terminal.parser import KeyParser


def keys(*chunks):
    parser = KeyParser()
    return [getattr(event, "key", event) for chunk in chunks for event in parser.feed(chunk)]


@pytest.mark.parametrize(
    ("chunks", "meant"),
    [
        ([b"\x1bh"], ["escape", "h"]),
        ([b"\x1b", b"b\r"], ["escape", "b", "enter"]),
        ([b"\x1b\x1b\x1b[A"], ["escape", "escape", "up"]),
        ([b"\x1b", b"[", b"A"], ["up"]),
        ([b"1\x1b[99999999u2"], ["1", "2"]),
        ([b"1\x1b[97;1;99999999999999999999u2"], ["1", "2"]),
        ([b"\x1b[48;99999;99999;0;0t\x1b[<0;1;1M2"], ["2"]),
        ([b"1\xff\xc3", b"\xa9"], ["1", "é"]),
    ],
)
def test_bytes_become_the_keys_that_were_meant(monkeypatch, chunks, meant):
    monkeypatch.setattr(constants, "ESCAPE_DELAY", 60)
    assert keys(*chunks) == meant


def test_a_lone_escape_comes_however_long_the_delay_and_then_the_parser_rests(monkeypatch):
    monkeypatch.setattr(constants, "ESCAPE_DELAY", 0.3)
    parser = KeyParser()
    found = list(parser.feed(b"\x1b"))
    while seconds := parser.timeout():
        time.sleep(seconds)
        found += parser.feed(b"")
    assert [event.key for event in found] == ["escape"]
