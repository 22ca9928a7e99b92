"""Answers requests. It keeps nothing but caches, so a new child can take over at any time."""

from typing import Any, TypeVar, assert_never, cast

from tutor import workbench
from tutor.engine import messages as m
from tutor.lab import runner as lab
from tutor.marking import quantities
from tutor.marking.describing import describe
from tutor.marking.formulas import mark_formula
from tutor.marking.generator import generate
from tutor.marking.spoiling import spoil
from tutor.marking.verdicts import mark_numbers
from tutor.views.autograd import transcript
from tutor.views.frames import frame

T = TypeVar("T")


def answer(request: m.AnyRequest) -> Any:
    match request:
        case m.Draw(scene):
            return frame(scene)
        case m.Describe(problem, asks):
            return describe(problem, asks)
        case m.MarkNumbers(problem, answers):
            return mark_numbers(problem, answers)
        case m.MarkFormula(text, name, one_example, objective):
            return mark_formula(text, name, one_example, objective)
        case m.Measure(problems, expressions):
            return [{e: quantities.value(p, e) for e in expressions} for p in problems]
        case m.Generate(template, asks, seed):
            return generate(template, asks, seed)
        case m.Spoil(seed, favoured):
            return spoil(seed, favoured)
        case m.RunAutograd(problem):
            return transcript(problem)
        case m.PickColumns(source):
            return workbench.pick_columns(source)
        case m.CheckLab(file, functions):
            return lab.check(file, functions)
        case m.RunLab(file, experiment, problem):
            return lab.run(file, experiment, problem)
        case m.WarmLab():
            return lab.warm()
        case _:
            assert_never(request)


class LocalEngine:
    """The core in this very process, for commands that have no screen to keep alive."""

    ready = True

    async def ask(self, request: m.Request[T]) -> T:
        return cast(T, answer(cast(m.AnyRequest, request)))
