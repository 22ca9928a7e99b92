"""Threads that write files, so that a slow disk never holds up the screen."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait


class Writer:
    """Runs its jobs one at a time, in the order given."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self.latest: Future[None] = Future()
        self.latest.set_result(None)

    def submit(self, job: Callable[[], None]) -> None:
        self.latest = self._thread.submit(job)

    def finish(self, seconds: float | None = None) -> None:
        wait([self.latest], seconds)


# A room has a thread of its own, so that a shared disk that hangs cannot hold up the record.
RECORD_WRITER, ROOM_WRITER = Writer("record"), Writer("room")


def finish_writes() -> None:
    """Call before `os._exit`, which waits for no thread. It is safe from any thread."""
    RECORD_WRITER.finish(30)
    ROOM_WRITER.finish(2)  # whatever a room misses is still in the record
