"""A problem from anywhere, as a learner or a script states it."""

from dataclasses import dataclass
from typing import Literal

from tutor.protocol.errors import UserError
from tutor.protocol.names import OUR_NOTATION, Notation, label
from tutor.protocol.numerals import plural, show
from tutor.protocol.problem import ObjectiveName, Problem, Source

HomeworkMethod = Literal["batch", "sgd", "coordinate"]
# A longer run is asked about only at its end.
MOST_UPDATES_ASKED = 5
STATISTICS = ("mean_x", "mean_y", "sxx", "sxy", "correlation", "r_squared")


def examples_of(features: list[tuple[float, ...]], targets: tuple[float, ...]) -> Source:
    if len(features) == 1:
        return Source(x=features[0], y=targets)
    return Source(x=tuple(zip(*features, strict=True)), y=targets)


@dataclass(frozen=True, kw_only=True)
class Homework:
    """A setting that was not given is empty. One that would have no effect is refused."""

    data: Source | None = None  # a formula can be checked without any
    rows: int = 0
    features: int = 1
    w: tuple[float, ...] = ()
    b: float | None = None
    rate: float | None = None
    steps: int | None = None
    objective: ObjectiveName = "mse"
    method: HomeworkMethod | None = None
    example: int | None = None
    no_bias: bool = False
    notation: Notation = OUR_NOTATION
    # Set for an exercise in statistics, whose predictions and errors are those of the best line.
    about_best_line: bool = False

    def __post_init__(self) -> None:
        if self.data is None and (self.w or self.b is not None):
            raise UserError("A starting line needs examples, as in --x 1,2 --y 2,3.")
        if self.example and self.method not in (None, "sgd"):
            raise UserError(f"--example is for sgd. The {self.method} method uses every example.")
        if self.rate and self.method == "coordinate":
            raise UserError("A coordinate sweep has no learning rate. Drop one of the two.")
        if self.steps and not self.can_update:
            raise UserError("Steps need a learning rate. Give it, as in --rate 0.1.")
        if self.no_bias and self.b:
            raise UserError("A line with no bias has no b. Drop one of the two.")
        if len(self.w) not in (0, 1, self.features):
            given, features = (
                plural(len(self.w), "starting weight"),
                plural(self.features, "feature"),
            )
            raise UserError(f"There are {given}, and the data has {features}.")

    @property
    def procedure(self) -> HomeworkMethod:
        return self.method or ("sgd" if self.example else "batch")

    @property
    def can_update(self) -> bool:
        return bool(self.rate) or self.method == "coordinate"

    @property
    def problem(self) -> Problem:
        if self.data is None:
            raise UserError("Give the examples, as in --x 1,2 --y 2,3, or with --data.")
        return Problem(
            self.data,
            w=self.w if len(self.w) > 1 else (*self.w, 0.0)[0],
            b=self.b or 0.0,
            rate=self.rate or Problem().rate,
            objective=self.objective,
            method=self.procedure,
            example=self.example or 1,
            bias=not self.no_bias,
        )

    @property
    def weights(self) -> list[str]:
        return ["w"] if self.features == 1 else [f"w{j + 1}" for j in range(self.features)]

    @property
    def parameters(self) -> list[str]:
        return self.weights if self.no_bias else [*self.weights, "b"]

    def row_of(self, update: int) -> int:
        """The example that an update of SGD uses. Both count from 1."""
        return ((self.example or 1) + update - 2) % max(self.rows, 1) + 1

    def descent_names(self) -> list[str]:
        """The derivatives and new values of each update, and the loss at the end."""
        last = self.steps or 1
        stems = [f"d{name}" for name in self.parameters]
        if not self.can_update:
            return stems
        stems += [f"new_{name}" for name in self.parameters]
        if last == 1:
            return [*stems, "new_loss"]
        updates = range(1, last + 1) if last <= MOST_UPDATES_ASKED else [last]
        return [*(f"{stem}@{update}" for update in updates for stem in stems), f"new_loss@{last}"]

    def best_names(self) -> list[str]:
        return [f"best_{name}" for name in self.parameters]

    def label(self, name: str) -> str:
        return self.notation.translate(label(name, one_example=self.procedure == "sgd"))

    def settings(self, needs_start: bool) -> str:
        """How the problem was read, apart from its examples."""
        said: list[str] = []
        if self.w or (self.data and needs_start):
            start = zip(self.weights, self.problem.weights(self.features), strict=True)
            said += [f"{label(name)} = {show(value, 12)}" for name, value in start]
        if self.no_bias:
            said.append("no b")
        elif self.b is not None or (self.data and needs_start):
            said.append(f"b = {show(self.b or 0, 12)}")
        said.append(self.objective)
        if self.method or self.example or self.rate:
            said.append(self.procedure)
        if self.procedure == "sgd" and self.data:
            said[-1] += f" from example {self.example or 1}"
        if self.rate:
            said.append(f"η = {show(self.rate, 12)}")
        if self.steps:
            said.append(plural(self.steps, "update"))
        return self.notation.translate(", ".join(said))
