"""A whole problem worked out, update after update, so that any cell's value can be looked up."""

import re
from collections.abc import Callable, Collection, Container
from dataclasses import replace
from functools import cached_property

import msgspec
import torch
from torch import Tensor

from tutor.engine import preparation
from tutor.engine.core.data import tensor
from tutor.engine.core.objective import OBJECTIVES
from tutor.engine.marking.calculation import Working
from tutor.engine.marking.change import RIGHT, Hypotheses
from tutor.engine.marking.own_numbers import OwnNumbers, Slot
from tutor.engine.marking.runs import measure_of_run
from tutor.protocol.answers import Node, evaluate, names_in, read_expression
from tutor.protocol.cells import INPUTS, MOST_UPDATES_BY_HAND, Cell, Position, read_cell
from tutor.protocol.errors import UserError
from tutor.protocol.formulas import Shape
from tutor.protocol.numerals import plural
from tutor.protocol.problem import Problem
from tutor.protocol.stages import Stage

MOST_UPDATES = 100_000
MOST_ROWS = 1000
MOST_FEATURES = 20
MOST_PRODUCTS = 20_000  # rows × features × updates
MOST_ANSWERS = 300
_GIVEN: dict[str, Callable[[Working], Tensor]] = {
    "n": lambda s: s.each(len(s.x)),
    "x": lambda s: s.flat(s.x),
    "y": lambda s: s.y.expand(len(s.b), -1),
    "rate": lambda s: s.each(s.rate),
    "h": lambda s: s.each(s.h),
    "w": lambda s: s.theta,
    "b": lambda s: s.theta,
}
# Names that the grammar of expressions would not take as one word.
_LONG_NAME = re.compile(rf"\b(?:[a-z_]*yhat{INPUTS}(?:@\d+)?|[a-z_][a-z_\d]*@\d+)")


def _parsed(expression: str) -> tuple[Node, dict[str, str]]:
    """The expression with a plain word for each long name, and what those words stand for."""
    names: dict[str, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        word = f"long_name_{len(names)}"
        names[word] = found[0]
        return word

    return read_expression(_LONG_NAME.sub(stand_in, expression)), names


def cells_in(expression: str) -> list[Cell]:
    if cell := read_cell(expression):
        return [cell]
    node, names = _parsed(expression)
    found = (read_cell(names.get(word, word)) for word in sorted(names_in(node)))
    return [cell for cell in found if cell]


class Solution:
    """`mistaken_at`, if given, holds the only numbers of updates done at which changes are made."""

    def __init__(
        self,
        problem: Problem,
        hypotheses: Hypotheses = RIGHT,
        own: OwnNumbers | None = None,
        mistaken_at: Container[int] | None = None,
    ) -> None:
        self.problem, self.prepared = problem, preparation.data_for(problem)
        self._hypotheses = hypotheses.repeated(own.count) if own else hypotheses
        self._own, self._mistaken_at = own, mistaken_at
        self._workings: dict[int, Working] = {}
        self._values: dict[str, Tensor] = {}

    @cached_property
    def shape(self) -> Shape:
        p, prepared = self.problem, self.prepared
        return Shape(
            prepared.train.count, prepared.width, p.bias, p.objective, p.method, p.example - 1
        )

    @cached_property
    def start(self) -> Working:
        p, prepared = self.problem, self.prepared
        rows, width = prepared.train, prepared.width
        if p.example > rows.count:
            raise UserError(f"There is no example {p.example}: the data has {rows.count}.")
        x = rows.design[:, :width]
        has_formula = width == 1 and bool((x != x[0]).any() if p.bias else x.any())
        return Working(
            x,
            rows.target,
            tensor([p.weights(width)]),
            tensor([[p.b if p.bias else 0.0]]),
            OBJECTIVES[p.objective],
            bias=p.bias,
            own=self._own,
            position=Position(),
            solver=None if has_formula else lambda: prepared.best[:width],
            method=p.method,
            rate=p.rate,
            example=p.example - 1,
            h=p.h,
        ).under(self._hypotheses)

    def _after(self, updates: int) -> Working:
        if updates not in self._workings:
            if updates == 0:
                working = self.start
            elif updates <= MOST_UPDATES_BY_HAND or updates - 1 in self._workings:
                working = self._after(updates - 1).after
            else:
                working = self._far_ahead(updates)
            if self._mistaken_at is not None:
                made = self._hypotheses if updates in self._mistaken_at else RIGHT
                working = replace(working, hypotheses=made)
            self._workings[updates] = working
        return self._workings[updates]

    def go_on_from(self, working: Working) -> None:
        """Takes the updates before this working as they are, with no changes made in them."""
        assert working.position is not None
        self._workings[working.position.updates_done] = working.under(self._hypotheses)

    def _far_ahead(self, updates: int) -> Working:
        """The working after many updates, which the core makes far more quickly."""
        p, start = self.problem, self.start
        method = p.method if p.method in ("sgd", "coordinate") else "batch"
        run = preparation.run(
            msgspec.structs.replace(p, method=method, steps=updates, in_order=True)
        )
        if run.steps < updates:
            raise UserError(f"At this rate the loss blows up after {plural(run.steps, 'update')}.")
        theta = run.path[-1] if p.bias else torch.cat([run.path[-1], tensor([0])])
        there = start.moved(theta.expand_as(start.theta), Position(updates))
        return replace(there, example=(start.example + updates) % len(start.x))

    def working(self, position: Position | None) -> Working:
        if position is None:
            return self._after(0)
        working = self._after(position.updates_done)
        match position.line:
            case "best":
                return working.best_line
            case "above":
                return working.above
            case "below":
                return working.below
        return working

    def lack(self, cell: Cell) -> str:
        """Why this problem has no such cell, if it has none."""
        quantity, shape = cell.quantity, self.shape
        if quantity.per_row and not cell.row and not cell.inputs:
            return f"Say which example's {cell.name} is meant, as in {cell._replace(row=1).name}."
        if cell.row > shape.rows:
            return f"There is no {cell.name}: the data has {plural(shape.rows, 'example')}."
        features = self.prepared.x.shape[1]
        if cell.feature > shape.features or len(cell.inputs) not in (0, features):
            return f"There is no {cell.name}: the data has {plural(features, 'feature')}."
        if cell.update > MOST_UPDATES:
            return f"At most {MOST_UPDATES:,} updates are checked."
        moves = quantity.stage == Stage.UPDATED or (cell.position or Position()).updates_done
        in_sweep = quantity.stage in (Stage.X_REST, Stage.SUM_X_REST)
        if shape.features > 1 and (in_sweep or (moves and shape.method == "coordinate")):
            return "A coordinate sweep by hand needs data with one feature."
        if quantity.stem == "best_w" and shape.features > 1 and not cell.feature:
            return "There are several weights. Say which is meant, as in best_w1."
        needs_one_line = quantity.stage == Stage.BEST or (cell.line == "best" and cell.inputs)
        if needs_one_line and not self.prepared.has_one_best:
            why = "Every x is the same" if shape.features == 1 else "One feature is a mix of others"
            return f"{why}, so no single line is best: {cell.name} has no value."
        return ""

    def column(self, cell: Cell) -> int:
        """Where the cell is in its stage's value, which runs through the features row by row."""
        if cell.quantity.of_bias:
            return self.shape.features
        row, feature = max(cell.row - 1, 0), max(cell.feature - 1, 0)
        return row * self.shape.features + feature if cell.quantity.per_feature else row

    def slot(self, cell: Cell) -> Slot | None:
        """None for what nothing else is worked from, and for what is given."""
        if cell.quantity.stage is None or cell.inputs:
            return None
        return Slot(cell.quantity.stage, cell.position, self.column(cell))

    def features(self, cell: Cell) -> Tensor:
        """The one row of features that the inputs of a prediction make."""
        rows = self.prepared.rows(tensor([cell.inputs]), tensor([0]))
        return rows.design[:, : self.shape.features]

    def of_cell(self, cell: Cell) -> Tensor:
        """What the cell comes to in each row, from whatever comes before it in that row."""
        working, stage = self.working(cell.position), cell.quantity.stage
        if cell.inputs and stage is None:
            return self.features(cell)[:, self.column(cell)]
        if cell.inputs:
            return working.predict(self.features(cell))[:, 0]
        if stage is None:
            return _GIVEN[cell.quantity.stem](working)[:, self.column(cell)]
        getattr(working, stage)  # works the stage out, unless that has been done
        return working.worked[stage][:, self.column(cell)]

    def values(self, expression: str) -> Tensor:
        """A quantity, or arithmetic on quantities, in each row."""
        if expression not in self._values:
            self._values[expression] = self._evaluated(expression).expand(len(self._hypotheses))
        return self._values[expression]

    def _evaluated(self, expression: str) -> Tensor:
        if read_cell(expression):
            return self._named(expression)
        node, names = _parsed(expression)
        try:
            return tensor(evaluate(node, lambda word: self._operand(names.get(word, word))))
        except (ArithmeticError, ValueError, TypeError):
            raise UserError(f"“{expression}” has no value.") from None

    def _named(self, name: str) -> Tensor:
        measured = measure_of_run(self.problem, name)
        if measured is not None:
            return tensor(measured)
        cell = read_cell(name)
        if cell is None:
            raise UserError(f"There is no quantity named “{name}”.")
        if lack := self.lack(cell):
            raise UserError(lack)
        return self.of_cell(cell)

    def _operand(self, name: str) -> Tensor:
        """Arithmetic goes on from the learner's own number, where there is one."""
        value, cell = self._named(name), read_cell(name)
        if cell and (slot := self.slot(cell)):
            carried: Tensor = getattr(self.working(slot.position), slot.stage)
            return carried[:, slot.column]
        return value


def check_size(solution: Solution, expressions: Collection[str]) -> None:
    """Refuses far more than anyone works by hand: every hypothesis is kept for every number."""
    rows, features = solution.shape.rows, solution.shape.features
    if len(expressions) > MOST_ANSWERS:
        raise UserError(
            f"At most {MOST_ANSWERS} answers are checked at once: {len(expressions):,}."
        )
    if rows > MOST_ROWS:
        raise UserError(f"Work by hand is checked on at most {MOST_ROWS:,} rows: {rows:,}.")
    if features > MOST_FEATURES:
        raise UserError(f"Work by hand is checked on at most {MOST_FEATURES} features: {features}.")
    updates = {cell.update for expression in expressions for cell in cells_in(expression)}
    late = {update for update in updates if update > MOST_UPDATES_BY_HAND}
    worked = max(updates - late, default=0) + len(late)
    if rows * features * worked > MOST_PRODUCTS or len(late) > MOST_UPDATES_BY_HAND:
        raise UserError(
            f"That is too much to check at once: {plural(worked, 'update')} on "
            f"{plural(rows, 'row')} of {plural(features, 'feature')}. Give fewer updates."
        )
