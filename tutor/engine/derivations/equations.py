"""Follows the solving of an equation. Each line should have the solution of the one before."""

from collections.abc import Iterator

from tutor.engine.derivations.diagnosis import explain, misplaced_sum
from tutor.engine.derivations.expressions import FOLLOWS, LOSS, RIGHT, Chain
from tutor.engine.derivations.points import Points
from tutor.engine.derivations.solutions import EquationSolution
from tutor.protocol.answers import FormulaLine, Node, Unreadable, names_in, read_lines
from tutor.protocol.answers.tree import SUMS, contains, walk
from tutor.protocol.goals import Goal, Task
from tutor.protocol.problem import Mark

_ZERO = Node("number", text="0")
_HIDE_PARAMETERS = {"r", "ŷ"}


def _equation(left: Node, right: Node) -> Node:
    return Node("=", (left, right))


def _read(text: str) -> Node:
    return _equation(*(link.tree for link in read_lines([text])[0].links))


def _is_zero(tree: Node) -> bool:
    return tree.kind == "number" and float(tree.text) == 0


def _parameters(tree: Node) -> set[str]:
    return {name.removeprefix("new_").removesuffix("1") for name in names_in(tree)} & {"w", "b"}


def _is_unworked(tree: Node) -> bool:
    return contains(tree, "derivative") or bool(names_in(tree) & {"L", "ℓ"})


class EquationMarker:
    """In a chain, one = is the equation. Every other must hold whatever the parameters are."""

    def __init__(self, goal: Goal) -> None:
        self._goal, self._points = goal, Points(goal)
        self._start, self._unknown = _read(goal.start), Node("name", text=goal.parameter)
        self._truth = self._solution = EquationSolution(goal, self._start)
        self._equation = self._start  # the latest, which has `_solution`
        self._chain: Chain | None = None  # of the side that is being written
        self._left: Node | None = None  # the side before it, once the chain has its equation
        self.on_the_side = False  # the last line held no equation, but only something true

    def mark(self, line: FormulaLine, may_be_remark: bool) -> Iterator[Mark]:
        """A mark for each expression of the line."""
        trees = [link.tree for link in line.links]
        if not line.continues or self._chain is None:
            self._left = None
            if self._is_bare_answer(trees, may_be_remark):
                self._chain = Chain(self._goal, self._points, self._unknown)
            elif len(trees) == 1:
                raise Unreadable("Each line here is an equation, so it needs an =, as in … = 0.")
            else:
                self._chain = self._chain_from(trees.pop(0))
                yield RIGHT
        for index, tree in enumerate(trees):
            yield self._add(self._chain, tree, zero_to_come=any(map(_is_zero, trees[index + 1 :])))
        self.on_the_side = self._left is None

    def _chain_from(self, tree: Node) -> Chain:
        is_slope = self._points.equal(tree, self._start.parts[0])
        if not is_slope:
            return Chain(self._goal, self._points, tree)
        slope = Goal(f"d{self._goal.parameter}", False, self._goal.objective, self._goal.bias)
        return Chain(slope, self._points, tree, read_lines([slope.answer])[0].links[0].tree)

    def _is_bare_answer(self, trees: list[Node], may_be_remark: bool) -> bool:
        """Whether the line is what the unknown comes to, with the "w =" left off."""
        if self._goal.name.startswith("normal") or any(map(self._depends, trees)):
            return False
        if len(trees) == 1 or not may_be_remark:
            return True
        return self._truth.satisfies(_equation(self._unknown, trees[0]))

    def _depends(self, tree: Node) -> bool:
        hidden = _is_unworked(tree) or bool(names_in(tree) & _HIDE_PARAMETERS)
        return hidden or self._goal.parameter in _parameters(tree)

    def _add(self, chain: Chain, tree: Node, zero_to_come: bool) -> Mark:
        before = chain.last
        if self._left is None and not chain.holds(tree):
            works_out = _is_unworked(chain.first) or zero_to_come
            if _is_zero(before) or _is_zero(tree) or not works_out:
                self._left, self._chain = before, Chain(self._goal, self._points, tree)
                return self._judge(_equation(before, tree))
        was_right = self._solution is self._truth
        mark = chain.add(tree)
        if self._left is None:
            if mark.verdict == "wrong" and self._points.equal(chain.first, self._start.parts[0]):
                self._move_to(_equation(tree, _ZERO))  # a wrong derivative, to be set to zero
            return mark
        self._move_to(_equation(self._left, tree))
        if self._solution is self._truth and (mark.credited or not was_right):
            return RIGHT
        return FOLLOWS if mark.credited else mark

    def _move_to(self, equation: Node) -> None:
        self._equation = equation
        if self._truth.agrees_with(equation):
            self._solution = self._truth
        elif self._solution is self._truth or not self._solution.agrees_with(equation):
            self._solution = EquationSolution(self._goal, equation)

    def _judge(self, equation: Node) -> Mark:
        before, its_solution = self._equation, self._solution
        self._move_to(equation)
        if self._solution is self._truth:
            return RIGHT
        if self._solution is its_solution:
            return FOLLOWS
        goal, (left, right) = self._goal, equation.parts
        sources = [before, _read(goal.answer)] if its_solution is self._truth else [before]
        return (
            self._other_question(equation)
            or misplaced_sum(goal, equation)
            or explain(goal, sources, self._solution.satisfies)
            # It may have been meant as a side remark, such as Σb = n·b.
            or explain(goal, [left], lambda mistaken: self._points.equal(mistaken, right))
            or Mark(
                "wrong",
                f"With numbers put in, this gives another {goal.parameter} than "
                f"{goal.start if before is self._start else 'the line before'} does. "
                "Was the same thing done to the whole of both sides?",
            )
        )

    def _other_question(self, equation: Node) -> Mark | None:
        name = self._goal.parameter
        if any(self._points.equal(side, LOSS) for side in equation.parts):
            return Mark("wrong", "The lowest loss is seldom 0. What is zero at the lowest point?")
        others = [n.text for n in walk(equation) if n.kind == "derivative" and n.text[0] != name]
        if others and others[0][0] in "wb":
            return Mark(
                "wrong",
                f"That is the slope as {others[0]} moves. Which parameter is moving here?",
                (("wrong-variable",),),
            )
        return None

    def next_task(self) -> Task:
        equation, name = self._equation, self._goal.parameter
        if _is_unworked(equation):
            return "differentiate"
        if names_in(equation) & _HIDE_PARAMETERS:
            return "residual"
        in_sums = set().union(*(_parameters(n) for n in walk(equation) if n.kind in SUMS))
        if self._goal.name.startswith("normal"):
            return "split" if in_sums else "nothing"
        if name in in_sums:
            return "split"
        sides = [side for side in equation.parts if name in _parameters(side)]
        if len(sides) != 1 or contains(sides[0], "+", "-"):
            return "gather"
        if sides[0].kind != "name":
            return "divide"
        return "tidy" if self._goal.name == "best-w" and "b" in _parameters(equation) else "nothing"
