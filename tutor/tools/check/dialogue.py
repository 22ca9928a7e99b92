"""Marks and worked solutions in words, and asking for the answers one by one."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import cycle

from tutor.app.course.page import TONES, Block, Note
from tutor.app.render.appearance import spelled
from tutor.engine.marking import quantities
from tutor.engine.marking.hints import hints
from tutor.engine.marking.verdicts import mark_numbers
from tutor.engine.marking.working_table import worksheet
from tutor.protocol.names import label
from tutor.protocol.problem import Mark, Problem
from tutor.tools.check.exercise import Homework

Show = Callable[[list[Block]], None]


def _is_mystery(mark: Mark) -> bool:
    return mark.verdict == "wrong" and not mark.explanations


def told(marks: Mapping[str, Mark], advise: bool = True) -> list[Block]:
    blocks: list[Block] = [
        Note(f"{m.verdict}. {m.message}".strip(), TONES[m.verdict], name)
        for name, m in marks.items()
    ]
    if advise and any(map(_is_mystery, marks.values())):
        blocks.append(
            Note("Run it again with no answers to go through your working, cell by cell.", "quiet")
        )
    return blocks


def solution(homework: Homework, problem: Problem, names: list[str]) -> list[Block]:
    return [
        Note(hints(problem, name)[-1], "hint", name) for name in names or homework.names(problem)
    ]


def solution_json(homework: Homework, problem: Problem) -> str:
    return json.dumps(
        {
            name: {"expected": quantities.value(problem, name), "message": hints(problem, name)[-1]}
            for name in homework.names(problem)
        }
    )


def _read(
    problem: Problem, name: str, prompt: str, earlier: dict[str, str], show: Show
) -> Mark | None:
    """Asks until there is a verdict, which adds the answer to `earlier`, or an empty line."""
    ladder = cycle(hints(problem, name))
    while text := input(f"{prompt} = ").strip():
        if not sys.stdin.isatty():
            print()
        if text == "?":
            show([Note(next(ladder), "hint")])
            continue
        mark = mark_numbers(problem, earlier | {name: text})[name]
        show(told({prompt: mark}, advise=False))
        if mark.verdict != "unreadable" and (mark.verdict != "close" or not sys.stdin.isatty()):
            earlier[name] = text
            return mark
    return None


def _go_through_working(problem: Problem, name: str, show: Show) -> None:
    if not (sheet := worksheet(problem, name)):
        return
    show(
        [
            Note(
                "Let's find the place. Give your working, a cell at a time; an empty line stops.",
                "quiet",
            )
        ]
    )
    cells: dict[str, str] = {}
    for cell in sheet.cells:
        mark = _read(problem, cell, "  " + spelled(label(cell)), cells, show)
        if mark and not mark.credited:
            show(
                [
                    Note(
                        f"{label(cell)} is the first cell that is not right. Work on from there.",
                        "hint",
                    )
                ]
            )
        if not (mark and mark.credited):
            return
    show(
        [Note(f"Every cell is right, so the slip is in putting them together for {name}.", "hint")]
    )


def ask(homework: Homework, problem: Problem, show: Show) -> dict[str, Mark]:
    show(
        [
            Note(
                "Type each answer that you have. An empty line skips one, and ? gives a hint.",
                "quiet",
            )
        ]
    )
    answers: dict[str, str] = {}
    marks = {}
    with suppress(EOFError):
        for name in homework.names(problem):
            if mark := _read(problem, name, name, answers, show):
                marks[name] = mark
                if _is_mystery(mark) and sys.stdin.isatty():
                    _go_through_working(problem, name, show)
    return marks
