"""Everything that a question by hand shows beside its fields: data, hints and working tables."""

from collections.abc import Sequence

from tutor.engine import preparation
from tutor.engine.marking.calculation import split_name
from tutor.engine.marking.hints import hints
from tutor.engine.marking.working_table import MOST_ROWS, worksheet
from tutor.protocol.answers import names_in, read_expression
from tutor.protocol.names import label
from tutor.protocol.numerals import show
from tutor.protocol.problem import Problem
from tutor.protocol.requests.marking import Description, WorkedLine

_NEED_NO_START = {"sum_x", "sum_y", "sum_xx", "sum_xy", "best_w", "best_b", "determinant", "n"}


def describe(problem: Problem, asks: Sequence[str]) -> Description:
    sheets = {name: worksheet(problem, name) for name in asks}
    return Description(
        table=_table(problem),
        facts=_facts(problem, asks),
        hints={name: hints(problem, name) for name in asks},
        grids={name: sheet for name, sheet in sheets.items() if sheet},
        lines=_lines(problem, asks),
    )


def _lines(problem: Problem, asks: Sequence[str]) -> list[WorkedLine]:
    cells: dict[str, dict[str, None]] = {}
    for ask in asks:
        grid = worksheet(problem, ask)
        for name in [*(grid.cells if grid else ()), ask]:
            cells.setdefault(split_name(name)[0], {})[name] = None
    lines = []
    for names in cells.values():
        ladders = [hints(problem, name) for name in names]
        if len(ladders[0]) > 1:
            parts = tuple(ladder[-1].split(". ")[-1] for ladder in ladders)
            lines.append(WorkedLine(tuple(names), ladders[0][1], parts, ladders[0][0]))
    return lines


def _table(problem: Problem) -> list[list[str]]:
    prepared = preparation.data_for(problem)
    if len(prepared.y) > MOST_ROWS:
        return []
    names = [*map(label, prepared.examples.inputs), prepared.examples.target]
    columns = [*prepared.x.T.tolist(), prepared.y.tolist()]
    return [
        [name, *(show(v, 6) for v in values)] for name, values in zip(names, columns, strict=True)
    ]


def _facts(problem: Problem, asks: Sequence[str]) -> list[str]:
    stems = {split_name(name)[0] for ask in asks for name in names_in(read_expression(ask))}
    if stems <= _NEED_NO_START:
        return []
    prepared = preparation.data_for(problem)
    start = zip(prepared.parameter_names, prepared.start(problem).tolist(), strict=True)
    facts = [f"{label(name)} = {show(value, 8)}" for name, value in start]
    updates = any(stem.startswith("new") for stem in stems)
    if updates and problem.method != "coordinate":
        facts.append(f"η = {show(problem.rate, 8)}")
    if stems & {"central", "loss_above", "loss_below"}:
        facts.append(f"h = {show(problem.h)}")
    if problem.method == "sgd":
        facts.append(f"example {problem.example}")
    return facts
