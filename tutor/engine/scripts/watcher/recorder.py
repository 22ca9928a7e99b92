"""Takes snapshots of a script's numbers as its loops go round, and stops a loop that is long."""

from __future__ import annotations

import sys
import time
from types import FrameType
from typing import Any

from tutor.engine.scripts.watcher import files
from tutor.engine.scripts.watcher.limits import OverLimit
from tutor.engine.scripts.watcher.trace import (
    GONE_OVER,
    RECORDED_PASSES,
    Job,
    Loop,
    Snapshot,
    Trace,
)
from tutor.engine.scripts.watcher.values import (
    BATCH_SIZED,
    EVERYTHING,
    PARAMETER_SIZED,
    snapshot,
    snapshot_of,
)

# The same loop may train several times, as when learning rates are compared.
_RECORDED_ENDS = 10
# The learner's own run is drawn, so it has a checkpoint at each of this many passes.
_DRAWN_PASSES = 250
_CHECKPOINT_GROWTH = 1.2
_SEEDERS = {"random": "seed", "numpy.random": "seed", "torch": "manual_seed"}


class Recorder:
    def __init__(self, job: Job, loop_count: int) -> None:
        self.trace = Trace()
        self.in_pass = [False] * loop_count  # a snapshot is wanted at the end of this pass
        self.returned: set[int] = set()
        # For each pass that is being recorded: the operands so far, by their text.
        self.operands: dict[int, dict[str, list[Any]]] = {}
        self._job = job
        self._loops: dict[int, Loop] = {}
        self._passes = [0] * loop_count
        self._next_look = [0] * loop_count
        self._before: dict[int, Snapshot] = {}
        self._gone_over: dict[int, Snapshot] = {}
        self._frames: dict[int, FrameType] = {}
        self._running: list[int] = []
        self._seeded: set[str] = set()
        self._began, self._module_count = 0.0, 0

    def after_import(self) -> None:
        files.guard_torch_save()
        # A script that sets no seed gets one, so that its trials see the same data as it did.
        for name, seeder in _SEEDERS.items():
            if name not in self._seeded and name.split(".")[0] in sys.modules:
                self._seeded.add(name)
                getattr(__import__(name, fromlist=[seeder]), seeder)(0)

    def enter(self, number: int, over: Any = None) -> Any:
        if not self._running:
            self._began, self._module_count = time.process_time(), len(sys.modules)
        self._running.append(number)
        if number not in self._loops:
            planned = len(over) if isinstance(over, (range, list, tuple)) else None
            self._loops[number] = Loop(number, self._running[0], planned)
            self.trace.loops.append(self._loops[number])
            self._gone_over[number] = snapshot_of(GONE_OVER, over)
        self._loops[number].entries += 1
        self._frames[number] = sys._getframe(1)
        return over

    def begin_pass(self, number: int) -> None:
        """This is called millions of times, and mostly only counts."""
        done = self._passes[number]
        self._passes[number] = done + 1
        if done >= self._next_look[number]:
            self._look(self._loops[number], done, sys._getframe(1))

    def _look(self, loop: Loop, done: int, frame: FrameType) -> None:
        if self.trace.stopped or self._has_seen_enough():
            self.trace.stopped = True
            # Every loop now stops at its next pass, even if a bare `except` catches this.
            self._next_look = [0] * len(self._next_look)
            raise OverLimit("The watcher has seen enough.")
        is_drawn = done < _DRAWN_PASSES and not self._job.scratch
        growth = 1 if is_drawn else _CHECKPOINT_GROWTH
        self._next_look[loop.number] = max(done + 1, int(done * growth))
        if self._job.brief_loop not in (None, loop.outermost):
            return
        if done < RECORDED_PASSES:
            most = PARAMETER_SIZED if done else EVERYTHING
            self._before[loop.number] = snapshot(frame, most, callers=not done)
            self._before[loop.number].update(self._gone_over.pop(loop.number, {}))
            self._next_look[loop.number], self.in_pass[loop.number] = done + 1, True
            self.operands[loop.number] = {}
        elif self._job.brief_loop is None:
            loop.checkpoints.append((done, snapshot(frame, PARAMETER_SIZED)))

    def _has_seen_enough(self) -> bool:
        if len(sys.modules) != self._module_count:  # an import is no part of the loop's time
            self._began, self._module_count = time.process_time(), len(sys.modules)
        seconds = time.process_time() - self._began
        outermost = self._loops[self._running[0]] if self._running else None
        if outermost is not None and outermost.number == self._job.brief_loop:
            recorded = len(outermost.steps)
            if recorded == RECORDED_PASSES or (recorded >= 3 and seconds > 0.04):
                return True
        return seconds > self._job.loop_seconds

    def keep(self, text: str, operand: Any) -> Any:
        """Single numbers are lined up, which makes a column of data however it is stored."""
        for operands in self.operands.values():
            if text not in operands:
                is_number = isinstance(operand, (int, float))
                operands[text] = [operand if is_number else snapshot_of(text, operand, BATCH_SIZED)]
            elif isinstance(operand, (int, float)) and len(operands[text]) < BATCH_SIZED:
                operands[text].append(operand)
        return operand

    def end_pass(self, number: int) -> None:
        self.in_pass[number], operands = False, self.operands.pop(number)
        if sys.exc_info()[0] is None:
            after = snapshot(sys._getframe(1), BATCH_SIZED)
            for text, kept in operands.items():
                after.update(kept[0] if isinstance(kept[0], dict) else snapshot_of(text, kept))
            self._loops[number].steps.append((self._before.pop(number), after))

    def leave(self, number: int) -> None:
        if number not in self._running:
            return  # what it was to go over raised an error
        self._running.remove(number)
        loop = self._loops[number]
        if self._running:
            if loop.entries <= _RECORDED_ENDS:
                self._record_end(loop)
            return
        loop.seconds += time.process_time() - self._began
        # Only now is it known which run of each inner loop was the last.
        for inner in list(self._frames):
            if self._loops[inner].entries <= _RECORDED_ENDS or inner != number:
                self._record_end(self._loops[inner])
        self._frames.clear()

    def _record_end(self, loop: Loop) -> None:
        if self._job.brief_loop is None and loop.number in self._frames:
            values = snapshot(self._frames[loop.number], PARAMETER_SIZED)
            loop.ends.append((self._passes[loop.number], values))

    def first_return(self, line: int) -> None:
        self.returned.add(line)
        if not self._running:
            self.record_final(sys._getframe(1))

    def record_final(self, frame: FrameType) -> None:
        if self._job.brief_loop is None:
            self.trace.finals.append(snapshot(frame, EVERYTHING // 10))

    def finished(self) -> Trace:
        for loop in self.trace.loops:
            loop.passes = self._passes[loop.number]
        return self.trace
