"""The steps of the real course that the benchmarks open, found by what they hold."""

import compileall
from pathlib import Path

import tutor
from tutor.app.course.loader import Course

# As an installer does. Without byte code, a launch would be timed compiling.
compileall.compile_dir(Path(tutor.__file__).parent, quiet=1)


def steps():
    course = Course()
    return [step for id in course.ids for step in course.steps(id)]


def first(kind, test=lambda step: True):
    return next(step for step in steps() if step.kind == kind and test(step))


def asks(step):
    return [ask.value for ask in step.asks]


# Both derivatives beside a plot, and a line to move, beside the loss map.
DERIVATIVES = first("numbers", lambda s: asks(s) == ["dw", "db"] and s.view and not s.generate).key
MOVING = first(
    "experiment", lambda s: "move" in s.controls and s.view.panels == ("data", "map")
).key
