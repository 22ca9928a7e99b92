"""Limits on the learner's code. They guard against accidents, and are no sandbox."""

import io
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from tutor.protocol import wire
from tutor.protocol.errors import UserError

SECONDS = 2.0
MEMORY = 2**30
MOST_PRINTED = 200_000
# The alarm cannot interrupt one long call into PyTorch, and a bare `except` can swallow it.
KILLED_AFTER = 8.0


class OverLimit(BaseException):
    """Not an `Exception`, so that the learner's own `except Exception` lets it through."""


class Printed(io.StringIO):
    count = 0

    def write(self, text: str) -> int:
        self.count += len(text)
        if self.count > MOST_PRINTED:
            raise OverLimit(
                "This prints without end, so it was stopped. Is a print in a long loop?"
            )
        return super().write(text[:2000]) if self.tell() < 2000 else len(text)


@contextmanager
def limited(seconds: float = SECONDS) -> Iterator[None]:
    def stop(*_: object) -> NoReturn:
        raise OverLimit(f"This was still running after {seconds:g} seconds. Does every loop end?")

    if isinstance(sys.stdout, Printed):
        sys.stdout.count = 0
    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _confine(keep: int) -> None:
    import resource

    os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    os.closerange(3, keep)
    os.closerange(keep + 1, 1024)
    sys.stdin = io.StringIO()
    sys.stdout = sys.stderr = Printed()
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: 60, resource.RLIMIT_FSIZE: 2**26}
    with suppress(OSError):  # only Linux says how much address space PyTorch already holds
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        limits[resource.RLIMIT_AS] = pages * resource.getpagesize() + MEMORY
    for kind, most in limits.items():
        with suppress(ValueError):  # the machine's own limit is already lower
            resource.setrlimit(kind, (most, most))


def in_throwaway(work: Callable[[], Iterator[bytes]]) -> list[bytes]:
    """What `work` yields before it ends, dies or stalls. A fork has PyTorch already loaded."""
    if not hasattr(os, "fork"):
        raise UserError("The lab needs Linux or macOS. On Windows, run the tutor inside WSL.")
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            _confine(writing)
            pipe = os.fdopen(writing, "wb")
            for message in work():
                wire.send(pipe, message)
        finally:
            os._exit(0)
    os.close(writing)
    received = io.BytesIO()
    try:
        deadline = time.monotonic() + 10 * KILLED_AFTER
        while select.select([reading], [], [], KILLED_AFTER)[0] and time.monotonic() < deadline:
            if not received.write(os.read(reading, 2**16)):
                break
    finally:
        os.close(reading)
        for kill in (os.killpg, os.kill):
            with suppress(OSError):
                kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    received.seek(0)
    messages = []
    with suppress(EOFError):
        while True:
            messages.append(wire.receive(received)[1])
    return messages
