"""What a lesson file may hold. docs/writing-lessons.md is the guide to it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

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


class WrongValue(Strict, frozen=True):
    value: str  # arithmetic that a learner may do by mistake
    reply: str


class Ask(Strict, frozen=True):
    value: str  # a quantity's name, or arithmetic on such names
    label: str = ""
    hints: tuple[str, ...] = ()
    wrong: tuple[WrongValue, ...] = ()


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
    demo: Literal["backward", "autograd"] | None = None  # real PyTorch: one pass, or two
    recall: str = ""  # an earlier prediction, to show beside what happened
    bridge: str = ""
    code: tuple[str, ...] = ()  # functions of the core, such as "objective.loss"
    short: bool = False
    minutes: Annotated[int, Meta(ge=0)] = 0
    skill: str = ""
    optional: bool = False  # the route passes over it, and the lesson's recap offers it
    twins: tuple["AnyStep", ...] = ()  # the same question on another case, for a second chance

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


class Worked(Numbers, frozen=True, kw_only=True):
    """A calculation is shown a line at a time, and then the learner finishes another."""

    blank: tuple[str, ...] = ()  # the asks that the learner works out; by default the later half
    leads_to: str = ""  # the key of the step that then asks for it all; the loader fills it in


class Formula(Step, frozen=True, kw_only=True):
    of: Literal["loss", "dw", "db"]
    over: Literal["example", "set"]


class Derivation(Step, frozen=True, kw_only=True):
    goal: Literal["dw", "db", "solve-w", "solve-b", "origin-slope", "normal-w", "normal-b"]
    over: Literal["example", "set"] = "set"  # matters only for a derivative
    given: Annotated[int, Meta(ge=0)] = 0  # lines of the working that are on the page already


class Guess(Step, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=5)]
    score: bool = True


class Piece(Strict, frozen=True):
    text: str
    standing: Literal["true", "false", "beside"] = field(name="is")  # beside: true, but no help
    reply: str = ""


class Explain(Step, frozen=True, kw_only=True):
    """With `pieces` it is checked. Without, the learner compares their words with `model`."""

    pieces: Annotated[tuple[Piece, ...], Meta(max_length=7)] = ()
    model: str = ""
    points: Annotated[tuple[str, ...], Meta(max_length=6)] = ()

    def __post_init__(self) -> None:
        if not self.pieces and not (self.model and self.points):
            raise ValueError("An explanation needs `pieces`, or else `model` and `points`")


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


class Table(Step, frozen=True, kw_only=True):
    """The learner picks the data that the rest of the lesson runs on."""

    candidates: Annotated[tuple[Problem, ...], Meta(min_length=1, max_length=8)]


class Summary(Step, frozen=True, kw_only=True):
    """Brings back mistakes that were made twice, then says what is solid and what to revisit."""


AnyStep = (
    Read
    | Choice
    | Sort
    | Numbers
    | Worked
    | Formula
    | Derivation
    | Guess
    | Explain
    | Experiment
    | Lock
    | Code
    | Table
    | Summary
)


class Story(Strict, frozen=True):
    text: str
    x: str  # what the input is, with its unit
    y: str


class Lesson(Strict, frozen=True):
    id: Id
    title: str
    steps: Annotated[tuple[AnyStep, ...], Meta(min_length=1)]
    all_phases: bool = True  # false for a lesson that leaves out a phase rather than fake it
    problem: Problem = Problem()  # what its steps start from
    question: str = ""  # what the lesson sets out to answer
    recap: tuple[str, ...] = ()  # what was found
    stories: tuple[Story, ...] = ()  # in practice.toml: settings for its problems


class Part(Strict, frozen=True):
    title: str
    lessons: tuple[Id, ...]
    numbered: bool = False


class Outline(Strict, frozen=True):
    title: str = ""
    parts: tuple[Part, ...] = ()
    outcomes: dict[str, str] = {}
    data: dict[str, Source] = {}
