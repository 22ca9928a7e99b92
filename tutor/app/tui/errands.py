"""Work that may have to wait for the core, done in order and without holding up typing."""

import asyncio
from collections.abc import Awaitable, Callable

from tutor.app.engine_client import Engine

# Waiting a moment keeps later keys behind a quick verdict, where the learner meant them to be.
PATIENCE_WHEN_READY = 0.25
PATIENCE_WHILE_LOADING = 0.02


class Errands:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._last: asyncio.Task[None] | None = None
        self.slow = False  # something is taking long enough to say so
        self.on_late_finish: Callable[[asyncio.Task[None]], None] = lambda task: None

    async def run(self, work: Callable[[], Awaitable[None]]) -> bool:
        """Whether it is finished. If not, it goes on in the background."""
        earlier = self._last

        async def in_turn() -> None:
            if earlier and not earlier.done():
                await earlier
            await work()

        task = self._last = asyncio.create_task(in_turn())
        ready = self._engine.ready and not self.slow
        await asyncio.wait([task], timeout=PATIENCE_WHEN_READY if ready else PATIENCE_WHILE_LOADING)
        if task.done():
            task.result()
            return True
        self.slow = True
        task.add_done_callback(self._finished)
        return False

    def _finished(self, task: asyncio.Task[None]) -> None:
        self.slow = task is not self._last
        self.on_late_finish(task)

    async def finish(self, seconds: float) -> None:
        """Let an answer that was given just before quitting be marked and saved."""
        if self._last:
            await asyncio.wait([self._last], timeout=seconds)
