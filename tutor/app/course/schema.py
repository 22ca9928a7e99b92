"""What a lesson file may hold. docs/writing-lessons.md is the guide to it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tutor.protocol.problem import Problem, Source
from tutor.protocol.scene import Scene

Id = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9-]*$")]
Phase = Literal["predict", "try", "explain", "fit"]
Control = Literal[
    "move", "play", "point", "method", "compare", "runs", "pair", "panels",
    "exact", "gradient", "squares", "log", "standardize",
    "rate", "steps", "batch_size", "h", "scale", "degree",
]  # fmt: skip


class Strict(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Ask(Strict, frozen=True):
    value: str  # a quantity's name, or arithmetic on such names
    label: str = ""
    hints: tuple[str, ...] = ()


class Step(Strict, frozen=True, kw_only=True, tag_field="kind", tag=str.lower):
    id: Id
    phase: Phase
    text: str
    lesson: str = ""
    outcomes: tuple[str, ...] = ()
    after: str = ""  # said once the step is done
    hints: tuple[str, ...] = ()
    problem: Problem = Problem()
    view: Scene | None = None
    reveal: Scene | None = None  # the view once the step is done
    compare: tuple[Problem, ...] = ()  # the rows of a table, with `columns`
    columns: tuple[Ask, ...] = ()
    demo: Literal["autograd"] | None = None
    recall: str = ""  # an earlier prediction, to show beside what happened
    bridge: str = ""
    code: tuple[str, ...] = ()  # functions of the core, such as "objective.loss"
    short: bool = False
    minutes: Annotated[int, Meta(ge=0)] = 0
    skill: str = ""

    @property
    def key(self) -> str:
        return f"{self.lesson}/{self.id}"

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()


class Read(Step, frozen=True, kw_only=True):
    pass


class Option(Strict, frozen=True):
    text: str
    reply: str = ""
    right: bool = False


class Choice(Step, frozen=True, kw_only=True):
    options: Annotated[tuple[Option, ...], Meta(min_length=2, max_length=9)]

    @property
    def is_prediction(self) -> bool:
        return self.phase == "predict"


class Item(Strict, frozen=True):
    text: str
    bin: str
    reply: str = ""


class Sort(Step, frozen=True, kw_only=True):
    bins: Annotated[tuple[str, ...], Meta(min_length=2, max_length=9)]
    items: Annotated[tuple[Item, ...], Meta(min_length=1)]


class Numbers(Step, frozen=True, kw_only=True):
    asks: Annotated[tuple[Ask, ...], Meta(min_length=1)]
    generate: bool = False
    given: bool = True  # show the data and the starting point


class Formula(Step, frozen=True, kw_only=True):
    of: Literal["loss", "dw", "db"]
    over: Literal["example", "set"]


class Guess(Step, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=5)]
    score: bool = True


class Explain(Step, frozen=True, kw_only=True):
    model: str
    points: Annotated[tuple[str, ...], Meta(min_length=1, max_length=6)]


class Experiment(Step, frozen=True, kw_only=True):
    controls: tuple[Control, ...]
    goal: tuple[str, ...] = ()  # comparisons that must all hold, such as "final_loss < 0.2"
    not_yet: tuple[str, ...] = ()  # what to say when each of them does not
    solution: dict[str, Any] = {}  # settings that meet the goal
    trials: Annotated[int, Meta(ge=1)] = 1


class Lock(Step, frozen=True, kw_only=True):
    candidates: Annotated[tuple[Problem, ...], Meta(min_length=2, max_length=9)]
    guess_from: str = ""  # the step whose best guess joins the final table
    stand_in: Problem | None = None  # takes its place if the learner made none


class Code(Step, frozen=True, kw_only=True):
    functions: tuple[str, ...]
    evidence: str = ""


AnyStep = Read | Choice | Sort | Numbers | Formula | Guess | Explain | Experiment | Lock | Code


class Lesson(Strict, frozen=True):
    id: Id
    title: str
    steps: Annotated[tuple[AnyStep, ...], Meta(min_length=1)]
    all_phases: bool = True  # false for a lesson that leaves out a phase rather than fake it


class Part(Strict, frozen=True):
    title: str
    lessons: tuple[Id, ...]
    numbered: bool = False


class Outline(Strict, frozen=True):
    title: str = ""
    parts: tuple[Part, ...] = ()
    outcomes: dict[str, str] = {}
    data: dict[str, Source] = {}
