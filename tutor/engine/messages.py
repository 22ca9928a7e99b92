"""What the interface may ask of the core. `Request[T]` is answered with a `T`."""

from typing import Any, Generic, Literal, TypeVar, get_args

from msgspec import Struct

from tutor.plots.figure import Figure
from tutor.problem import Mark, ObjectiveName, Problem, Source
from tutor.scene import Scene

T = TypeVar("T")


class Request(Struct, Generic[T], tag=True):
    @classmethod
    def reply_type(cls) -> Any:
        return get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]


class Frame(Struct):
    figures: list[Figure]
    position: str  # the current parameters
    readout: list[str]
    updates: int  # in the longest run
    names: list[str]  # of the parameters
    nudge: tuple[float, float]  # a coarse step across and up, for the arrow keys
    rows: int
    notes: tuple[str, ...]  # what was left out of the file, or assumed about it
    point: tuple[float, float]  # the example that is being moved


class Draw(Request[Frame]):
    scene: Scene


class Worksheet(Struct):
    """A table of working. Its cells are quantities, filled in the order of `cells`."""

    header: tuple[str, ...]
    given: tuple[tuple[str, ...], ...]
    grid: tuple[tuple[str, ...], ...]
    before: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def cells(self) -> list[str]:
        return [*self.before, *(cell for row in self.grid for cell in row), *self.after]


class Description(Struct):
    table: list[list[str]] = []
    facts: list[str] = []
    hints: dict[str, list[str]] = {}
    worksheets: dict[str, Worksheet] = {}


class Describe(Request[Description]):
    problem: Problem
    asks: tuple[str, ...]


class MarkNumbers(Request[dict[str, Mark]]):
    problem: Problem
    answers: dict[str, str]


class MarkFormula(Request[Mark]):
    text: str
    name: str
    one_example: bool
    objective: ObjectiveName


class Measure(Request[list[dict[str, float]]]):
    problems: tuple[Problem, ...]
    expressions: tuple[str, ...]


class Generate(Request[Problem]):
    template: Problem
    asks: tuple[str, ...]
    seed: str


class Spoiled(Struct):
    problem: Problem
    asks: tuple[str, ...]
    working: list[list[str]]
    options: list[tuple[str, str]]  # each with its reply; the planted mistake is first


class Spoil(Request[Spoiled]):
    seed: str
    favoured: tuple[str, ...]


class RunAutograd(Request[list[list[str]]]):
    problem: Problem


class PickColumns(Request[tuple[tuple[str, ...], Source]]):
    """A file's numeric columns, and the source with some of them chosen to start from."""

    source: Source


class Finding(Struct):
    """The judgement of one function in the learner's file."""

    verdict: Literal["right", "wrong", "error", "todo"]
    explanations: tuple[tuple[str, ...], ...] = ()
    message: str = ""


class LabReport(Struct):
    findings: dict[str, Finding] = {}
    printed: str = ""  # the start of what the learner's code printed


class CheckLab(Request[LabReport]):
    file: str
    functions: tuple[str, ...]


class Evidence(Struct):
    figures: list[Figure] = []
    table: list[list[str]] = []
    trouble: str = ""


class RunLab(Request[Evidence]):
    """An experiment on the lab's data, carried out by the learner's own functions."""

    file: str
    experiment: str
    problem: Problem


class WarmLab(Request[None]):
    pass


AnyRequest = (
    Draw
    | Describe
    | MarkNumbers
    | MarkFormula
    | Measure
    | Generate
    | Spoil
    | RunAutograd
    | PickColumns
    | CheckLab
    | RunLab
    | WarmLab
)
