"""A scene with its runs carried out: what every panel draws from."""

import math
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from tutor.engine import preparation
from tutor.engine.core.data import Rows
from tutor.engine.core.objective import OBJECTIVES, Objective, gradient, loss
from tutor.engine.core.optimizers import Run
from tutor.engine.preparation import PreparedData
from tutor.protocol.figure import Axis, Role
from tutor.protocol.names import METHODS
from tutor.protocol.numerals import show
from tutor.protocol.problem import Problem
from tutor.protocol.scene import Panel, Scene

_LOOKS: tuple[tuple[Role, str], ...] = (
    ("second", "■"),
    ("third", "×"),
    ("fourth", "+"),
    ("guide", "○"),
)


@dataclass(frozen=True, eq=False)
class Trace:
    """One run, played as far as the scene has got."""

    problem: Problem
    prepared: PreparedData
    run: Run
    at: int
    role: Role = "main"
    glyph: str = "◆"

    @property
    def theta(self) -> Tensor:
        return self.run.path[self.at]

    @property
    def label(self) -> str:
        p = self.problem
        name = p.label or METHODS[p.method]
        if not p.label and p.method in ("batch", "sgd", "minibatch"):
            size = f" of {p.batch_size}" if p.method == "minibatch" else ""
            name = f"{name}{size} η={show(p.rate, 3)}" if self.run.steps else "your line"
        return f"{name}, {self.run.status}" if self.gone_wrong else name

    @property
    def gone_wrong(self) -> bool:
        return self.at > 0 and self.run.status in ("unstable", "diverging")

    def played(self, most: int = 240) -> Tensor:
        """The updates so far, thinned to what a plot can show. The first ones matter most."""
        if self.at < most:
            return torch.arange(self.at + 1)
        rest = torch.linspace(most // 4, self.at, most - most // 4, dtype=torch.float64)
        return torch.cat([torch.arange(most // 4), rest.round().long()])


@dataclass(frozen=True, eq=False)
class Stage:
    scene: Scene
    traces: list[Trace]  # the main one first

    @classmethod
    def of(cls, scene: Scene) -> "Stage":
        def trace(problem: Problem, role: Role, glyph: str) -> Trace:
            run = preparation.run(problem)
            at = run.steps if scene.at is None else max(0, min(scene.at, run.steps))
            return Trace(problem, preparation.data_for(problem), run, at, role, glyph)

        rest = [trace(other, *_LOOKS[i % len(_LOOKS)]) for i, other in enumerate(scene.others)]
        return cls(scene, [trace(scene.problem, "main", "◆"), *rest])

    @property
    def main(self) -> Trace:
        return self.traces[0]

    @property
    def prepared(self) -> PreparedData:
        return self.main.prepared

    @property
    def rows(self) -> Rows:
        return self.prepared.train.reduced

    @property
    def objective(self) -> Objective:
        return OBJECTIVES[self.scene.problem.objective]

    @cached_property
    def anchor(self) -> Tensor:
        return self.prepared.start(self.scene.anchor or self.scene.problem)

    @cached_property
    def gradient(self) -> Tensor:
        return gradient(self.rows, self.main.theta, self.objective)

    def loss(self, theta: Tensor) -> Tensor:
        return loss(self.rows, theta, self.objective)

    def shows(self, detail: str) -> bool:
        return detail in self.scene.show

    def legend(self, trace: Trace) -> str:
        """A lone line needs no name, unless it has one or has gone wrong."""
        if self.shows("unlabelled"):
            return ""
        named = trace.problem.label or trace.gone_wrong
        if len(self.traces) > 1 and len({each.problem.method for each in self.traces}) == 1:
            return trace.label.replace("batch η", "η").replace("minibatch of", "size")
        return trace.label if named or len(self.traces) > 1 else ""

    def axes(self, panel: Panel, x: Axis, y: Axis) -> tuple[Axis, Axis]:
        if limits := self.scene.limits.get(panel):
            return Axis(x.label, *limits[:2], x.log, x.whole), Axis(y.label, *limits[2:], y.log)
        return x, y


def padded(label: str, low: float, high: float, share: float = 0.08) -> Axis:
    room = share * (high - low) or 1.0
    return Axis(label, low - room, high + room)


def broken(*columns: Tensor) -> list[float]:
    """A stroke through each row's entries, with the pen lifted between rows."""
    gap = torch.full_like(columns[0], math.nan)
    return torch.stack([*columns, gap], dim=1).flatten().tolist()
