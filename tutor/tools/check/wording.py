"""In words: how the problem was read, the marks, and the worked solution."""

import re
from collections.abc import Sequence
from typing import Any

from tutor.app.course.homework.problem import STATISTICS, Homework
from tutor.app.course.page import TONES, Block, Note
from tutor.engine import preparation
from tutor.engine.marking import right_values
from tutor.engine.marking.describing import describe
from tutor.engine.marking.solution import cells_in
from tutor.protocol.answers.labels import quantity_name
from tutor.protocol.cells import read_cell
from tutor.protocol.errors import UserError
from tutor.protocol.numerals import plural, show
from tutor.tools.check.answers import AnswerArgument
from tutor.tools.check.names import two_readings

MOST_ROWS_LISTED = 12


def reader_notes(homework: Homework) -> list[str]:
    """What was left out of a file, or assumed about it."""
    return list(preparation.data_for(homework.problem).examples.notes) if homework.data else []


def what_was_read(homework: Homework, answers: Sequence[AnswerArgument] = ()) -> list[Block]:
    cells = [c for answer in answers for entry in answer.entries for c in cells_in(entry.name)]
    from_start = not cells or any(c.position and c.line != "best" for c in cells)
    said = [_examples(homework) if homework.data else "no examples", homework.settings(from_start)]
    for answer in answers:
        # These mean different things on different problems, or in different books.
        name, with_updates = quantity_name(answer.typed), (homework.steps or 1) > 1
        is_of_best = answer.entries[0].name.startswith("best_") and not name.startswith("best_")
        is_ambiguous = re.fullmatch(r"w\d*|b|r\d*", name) or two_readings(answer.typed, homework)
        if is_ambiguous or is_of_best or (with_updates and name == "loss"):
            labels = ", ".join(homework.label(entry.name) for entry in answer.entries)
            said.append(f"{answer.typed} as {labels}")
    notes = [Note(note, "near", "Note") for note in reader_notes(homework)]
    return [Note("; ".join(said) + ".", "quiet", "Read"), *notes]


def _examples(homework: Homework) -> str:
    prepared = preparation.data_for(homework.problem)
    inputs, target = prepared.examples.inputs, prepared.examples.target
    if homework.rows > MOST_ROWS_LISTED:
        return f"{plural(homework.rows, 'row')} of {target} against {', '.join(inputs)}"
    columns = zip((*inputs, target), (*prepared.x.T.tolist(), prepared.y.tolist()), strict=True)
    return "; ".join(
        f"{name} = {', '.join(show(value, 12) for value in values)}" for name, values in columns
    )


def marks(homework: Homework, answers: Sequence[AnswerArgument]) -> list[Block]:
    blocks: list[Block] = []
    for answer in answers:
        for entry in answer.entries:
            lead = answer.typed
            if len(answer.entries) > 1:
                lead = f"{lead}, {homework.label(entry.name)}"
            mark = entry.mark
            blocks.append(
                Note(f"{mark.verdict}. {mark.message}".strip(), TONES[mark.verdict], lead)
            )
    return blocks


def way_forward(homework: Homework, answers: Sequence[AnswerArgument]) -> list[Block]:
    """For when nobody is there to be asked."""
    entries = [entry for answer in answers for entry in answer.entries]
    numeric = [entry.mark for entry in entries if entry.number and not entry.link]
    if cells := next((mark.asked for mark in numeric if mark.ask), ()):
        labels = ", ".join(map(homework.label, cells))
        arguments = " ".join(f"{cell}=…" for cell in cells)
        return [Note(f"What did you get for {labels}? Add {arguments} and run it again.", "hint")]
    if any(mark.verdict == "wrong" and not mark.explanations for mark in numeric):
        text = "Run it again with no answers to go through your working, cell by cell."
        return [Note(text, "quiet")]
    return []


def usual_names(homework: Homework, with_statistics: bool = False) -> list[str]:
    """The quantities that are asked for, or shown, when none are named."""
    names = ["loss", "rmse", *homework.descent_names()]
    others = homework.best_names()
    if with_statistics and _has_value(homework, others[0]):
        others += ["mae", "best_loss", "stable_rate"]
        others += STATISTICS if homework.features == 1 and not homework.no_bias else []
    return names + [name for name in others if _has_value(homework, name)]


def _has_value(homework: Homework, name: str) -> bool:
    try:
        return abs(right_values.value(homework.problem, name)) < float("inf")
    except UserError:
        return False


def solution(homework: Homework, names: Sequence[str]) -> list[Note]:
    blocks: list[Note] = []
    for line in describe(homework.problem, names, homework.notation).lines:
        if line.heading:
            blocks.append(Note(line.heading, "hint"))
        blocks.append(Note(line.rule, "quiet"))
        blocks += [Note(f"\xa0\xa0{part}") for part in line.parts]
    for name in names:
        if not read_cell(name):  # arithmetic on the cells above
            blocks.append(Note(f"{name} = {show(right_values.value(homework.problem, name), 6)}"))
    return blocks


def solution_json(homework: Homework, names: dict[str, str]) -> dict[str, Any]:
    """`names` gives the marker's name for each key."""
    problem = homework.problem
    hints = describe(problem, list(names.values()), homework.notation).hints
    return {
        key: {
            "expected": right_values.value(problem, name),
            "message": hints[name][-1],
            "working": [note.text.strip() for note in solution(homework, [name])],
        }
        for key, name in names.items()
    }
