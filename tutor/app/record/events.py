"""The stored format, described in docs/record.md. Whatever it has written must always open."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tutor.protocol.problem import Mark, Problem
from tutor.protocol.scene import Scene

FORMAT = 1
Kind = Literal["open", "answer", "cell", "hint", "skip", "restart", "problem", "trial", "lock"]


class Header(Struct):
    format: int


class Event(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    at: Annotated[float, Meta(ge=0, le=1e11)]  # seconds since 1970
    kind: Kind
    step: str  # "lesson/step", or the lesson alone for a restart
    done: bool = False
    answers: dict[str, str] | None = None
    marks: dict[str, Mark] | None = None
    values: dict[str, float | None] | None = None  # None stands for a number that is not finite
    problem: Problem | None = None  # a generated one
    scene: Scene | None = None  # a trial's settings, without their data
    note: str = ""
    skill: str = ""
    partner: str = ""

    @property
    def misses(self) -> list[Mark]:
        return [mark for mark in (self.marks or {}).values() if mark.verdict == "wrong"]
