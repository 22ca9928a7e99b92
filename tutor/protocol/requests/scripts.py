"""Requests about a learner's own code."""

from typing import Literal

from msgspec import Struct

from tutor.protocol.figure import Figure
from tutor.protocol.problem import Problem
from tutor.protocol.requests.base import Request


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


ScriptRequest = CheckLab | RunLab | WarmLab
