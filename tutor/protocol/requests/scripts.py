"""Requests about a learner's own code."""

from typing import Literal

from msgspec import Struct

from tutor.protocol.figure import Figure
from tutor.protocol.problem import Problem
from tutor.protocol.requests.base import Request

# The lab's functions. Helpers come before those that are likely to call them.
FUNCTIONS = (
    "predict",
    "mse",
    "gradient",
    "descend",
    "borrowed_fit",
    "descend_autograd",
    "descend_module",
    "descend_minibatch",
    "standardize",
)


class LabFinding(Struct):
    """The judgement of one function in the learner's file."""

    verdict: Literal["right", "wrong", "error", "todo"]
    explanations: tuple[tuple[str, ...], ...] = ()
    message: str = ""
    lines: tuple[int, ...] = ()  # those that are to blame
    repair: str = ""  # a diff, after which the function was seen to pass


class LabReport(Struct):
    findings: dict[str, LabFinding] = {}
    printed: str = ""  # the start of what the learner's code printed
    code: str = ""  # the file, as it was checked


class CheckLab(Request[LabReport]):
    file: str
    functions: tuple[str, ...]
    thorough: bool = False  # search at length for a repair, and not just for a moment


class Evidence(Struct):
    figures: list[Figure] = []
    table: list[list[str]] = []
    trouble: str = ""


class RunLab(Request[Evidence]):
    """An experiment on the lab's data, carried out by the learner's own functions."""

    file: str
    experiment: str
    problem: Problem


class ScoreLab(Request[list[dict[str, float]] | None]):
    """Each fit's scores by the learner's own functions, or None if those are not right yet."""

    file: str
    problems: tuple[Problem, ...]
    scores: tuple[str, ...]  # such as `train_mse` and `test_rmse`


class WarmLab(Request[None]):
    pass


ScriptRequest = CheckLab | RunLab | ScoreLab | WarmLab
