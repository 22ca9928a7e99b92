"""What the watcher is asked to do, and what it saw."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

# How many passes of each loop are recorded in full.
RECORDED_PASSES = 8


class Value(NamedTuple):
    """A number, or a table of numbers, in any library."""

    shape: tuple[int, ...]
    doubles: bytes
    kind: str  # "number", "list", "array", "tensor", "series" or "frame"
    whole: bool  # its type can hold whole numbers only
    columns: tuple[str, ...] = ()


# Keyed by how the script reaches each value, such as `w`, `self.bias` or `params['w']`.
# A variable of a calling function has one ^ in front for each call in between.
Snapshot = dict[str, Value]
GONE_OVER = "(batches)"  # stands for what a `for` goes over, which may have no name
OPERAND = "="  # then the text of something that was multiplied or subtracted, then its place


@dataclass(frozen=True)
class Job:
    source: str
    path: str
    folder: str  # the working directory
    loop_seconds: float  # processor time after which a loop is stopped
    # For a trial: the copy of the learner's files that it may change.
    scratch: str = ""
    # For a brief trial: it ends as soon as the first passes of this outermost loop are recorded.
    brief_loop: int | None = None
    plots: bool = True
    # Operands are kept, since features may be worked out in place. A trial keeps only these,
    # or an edit could make up data of its own to be a right fit of.
    operands: frozenset[str] | None = None


@dataclass
class Loop:
    number: int  # its place among the script's loops, in the order in which they are written
    outermost: int  # the number of the outermost loop that was running when it began
    planned: int | None  # the length of what a `for` goes over, if that has one
    passes: int = 0
    entries: int = 0
    seconds: float = 0.0  # for an outermost loop
    steps: list[tuple[Snapshot, Snapshot]] = field(default_factory=list)  # before, after
    # These two pair a snapshot with the number of passes made by then.
    checkpoints: list[tuple[int, Snapshot]] = field(default_factory=list)
    ends: list[tuple[int, Snapshot]] = field(default_factory=list)


@dataclass
class Crash:
    kind: str  # the name of the exception's class
    message: str
    lines: list[int]  # the script's lines that were running, the innermost last
    values: Snapshot = field(default_factory=dict)


@dataclass
class Trace:
    loops: list[Loop] = field(default_factory=list)
    finals: list[Snapshot] = field(default_factory=list)  # as each function, and the script, ended
    crash: Crash | None = None
    stopped: bool = False  # the watcher ended the run
    files_read: list[str] = field(default_factory=list)

    def without(self, outermost: set[int]) -> Trace:
        return replace(self, loops=[loop for loop in self.loops if loop.outermost not in outermost])
