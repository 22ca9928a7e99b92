"""A learner's events, kept in order and by step. All progress is a replay of them."""

import os
import time
from collections.abc import Iterable
from typing import Any

from tutor.app.record.background import RECORD_WRITER
from tutor.app.record.events import Event, Kind
from tutor.app.record.home import learner_folder, learner_name
from tutor.app.record.store import Store


class Journal:
    """With no store it lives in memory alone."""

    def __init__(self, name: str = "", events: Iterable[Event] = (), store: Store | None = None):
        self.name, self.store = name, store
        self.events = list(events)
        self._by_step: dict[str, list[Event]] = {}
        for event in self.events:
            self._by_step.setdefault(event.step, []).append(event)

    @classmethod
    def open(cls, name: str | None = None) -> "Journal":
        name = learner_name(name)
        store = Store(learner_folder(name))
        return cls(name, store.read(), store)

    @property
    def notice(self) -> str:
        return (self.store.trouble or self.store.unread) if self.store else ""

    def record(self, kind: Kind, step: str, **details: Any) -> Event:
        # Order is by time, so a clock that is behind must not put new work before old.
        at = max(time.time(), self.events[-1].at + 1e-3 if self.events else 0)
        event = Event(os.urandom(8).hex(), round(at, 4), kind, step, **details)
        if self.store:
            self.store.append([event], sync=kind != "open")
        self.events.append(event)
        self._by_step.setdefault(step, []).append(event)
        return event

    async def saved(self) -> None:
        """Returns once all that has been recorded is on disk, or `notice` says why it is not."""
        import asyncio  # commands with no event loop start sooner without it

        if not RECORD_WRITER.latest.done():
            # Shielded, since cancelling the caller must not cancel the write.
            await asyncio.shield(asyncio.wrap_future(RECORD_WRITER.latest))

    def steps(self) -> Iterable[str]:
        return self._by_step.keys()

    def history(self, step: str, *kinds: Kind) -> list[Event]:
        return [e for e in self._by_step.get(step, ()) if not kinds or e.kind in kinds]

    def current(self, step: str, *kinds: Kind) -> list[Event]:
        """The step's events since its lesson was last restarted."""
        restarts = self.history(step.partition("/")[0], "restart")
        since = restarts[-1].at if restarts else -1
        return [event for event in self.history(step, *kinds) if event.at > since]

    def is_done(self, step: str) -> bool:
        return any(event.done for event in self.current(step))
