"""Limits on the learner's code. They guard against accidents, and are no sandbox."""

from __future__ import annotations

import _thread
import io
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_KEPT_CHARACTERS = 2000


class OverLimit(BaseException):
    """Not an `Exception`, so that the learner's own `except Exception` lets it through."""


class Output(io.TextIOWrapper):
    """Stands in for standard output, and keeps only the start of what is printed."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), encoding="utf-8")
        self.kept = ""

    def write(self, text: str) -> int:
        if len(self.kept) < _KEPT_CHARACTERS:
            self.kept += text[:_KEPT_CHARACTERS].encode(errors="replace").decode()
        return len(text)


@contextmanager
def limited(seconds: float) -> Iterator[None]:
    """Counts processor time, so that a busy machine does not fail code that is right."""
    deadline, over = time.process_time() + seconds, threading.Event()

    def stop(*_: object) -> None:
        if not over.is_set():
            raise OverLimit(f"This was still running after {seconds:g} s. Does every loop end?")

    def watch() -> None:
        while not over.wait(0.05):
            if time.process_time() > deadline:
                _thread.interrupt_main()  # Windows has no alarm signal

    signal.signal(signal.SIGINT, stop)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def limit_resources(more_memory: int, file_size: int) -> None:
    if sys.platform == "linux":  # only Linux says how much memory the process already holds
        import resource

        held = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        limits = {resource.RLIMIT_AS: held + more_memory, resource.RLIMIT_FSIZE: file_size}
        for kind, most in limits.items():
            with suppress(ValueError):  # the machine's own limit is already lower
                resource.setrlimit(kind, (most, most))
