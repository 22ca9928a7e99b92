"""Textual's terminal driver, with an input loop that suits shared machines and poor links."""

import os
import selectors
import threading
from codecs import getincrementaldecoder
from contextlib import suppress
from typing import Any

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

HUNG_UP = 129


class _Stop(threading.Event):
    """An event that `select` can wait on, so that the loop need not poll it."""

    def __init__(self) -> None:
        super().__init__()
        self.bell, self._ringer = os.pipe()

    def set(self) -> None:
        super().set()
        os.write(self._ringer, b".")


class SteadyDriver(LinuxDriver):
    """It sleeps while idle, drops bytes that are not UTF-8, and ends when the terminal does."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.exit_event = self._stop = _Stop()

    def _enable_mouse_support(self) -> None:
        """Clicks and the wheel only: reporting every move would flood a slow link."""
        self.write("\x1b[?1000h\x1b[?1006h")
        self.flush()

    def run_input_thread(self) -> None:
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")(errors="ignore").decode
        with selectors.SelectSelector() as selector:
            selector.register(self.fileno, selectors.EVENT_READ)
            selector.register(self._stop.bell, selectors.EVENT_READ)
            waits = 0
            while not self._stop.is_set():
                # Only time tells a lone Esc from the start of a sequence: look again after input.
                ready = {key.fd for key, _ in selector.select(0.02 if waits else None)}
                waits = 10 if ready else waits - 1
                if self._stop.bell in ready:
                    os.read(self._stop.bell, 64)
                text = decode(self._read()) if self.fileno in ready else ""
                for message in [*(parser.feed(text) if text else ()), *parser.tick()]:
                    self.process_message(message)

    def _read(self) -> bytes:
        with suppress(OSError):
            if data := os.read(self.fileno, 4096):
                return data
        # There is no screen left to restore, and every answer is already on disk.
        os._exit(HUNG_UP)
