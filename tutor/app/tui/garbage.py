"""Collects Python's garbage between keys. Left to itself, it holds one up for 10 to 100 ms."""

import asyncio
import gc

SHORT_PAUSE_SECONDS, LONG_PAUSE_SECONDS = 0.04, 3.0
FEWEST_NEW_OBJECTS = 2_000  # worth a collection
QUICK_COLLECTIONS_TO_A_FULL_ONE = 40


class GarbageCollector:
    """If no pause comes, Python's own collections still do."""

    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        self._quick_collections = 0

    def put_off(self) -> None:
        """The app is busy. Collect once it has been still for a moment."""
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(SHORT_PAUSE_SECONDS, self._collect_new)

    def _collect_new(self) -> None:
        if gc.get_count()[0] >= FEWEST_NEW_OBJECTS:
            gc.collect(1)
            self._quick_collections += 1
        if self._quick_collections >= QUICK_COLLECTIONS_TO_A_FULL_ONE:
            self._timer = asyncio.get_running_loop().call_later(
                LONG_PAUSE_SECONDS, self._collect_all
            )

    def _collect_all(self) -> None:
        gc.collect()
        self._quick_collections = 0
