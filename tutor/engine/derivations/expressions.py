"""Follows the derivation of a formula: a chain of expressions that should all be equal."""

from collections.abc import Iterator

from tutor.engine.derivations.diagnosis import explain, misplaced_sum
from tutor.engine.derivations.points import Points, same
from tutor.engine.derivations.rewrites import at_each_place
from tutor.protocol.answers import FormulaLine, Node, names_in, read_formula
from tutor.protocol.answers.tree import SUMS, contains, walk
from tutor.protocol.goals import STATISTICS, Goal, Task
from tutor.protocol.problem import Mark

RIGHT, FOLLOWS = Mark("right"), Mark("follows")
LOSS = Node("name", text="L")


class Chain:
    """Expressions that should all equal the first. The main chain also knows its `answer`."""

    def __init__(self, goal: Goal, points: Points, first: Node, answer: Node | None = None) -> None:
        self._goal, self._points, self._answer = goal, points, answer
        self.first = self.last = first

    def holds(self, tree: Node) -> bool:
        return self._points.equal(tree, self.first) or self._points.equal(tree, self.last)

    def add(self, tree: Node) -> Mark:
        before, self.last = self.last, tree
        if self._points.equal(tree, self.first):
            return RIGHT
        if self._points.equal(tree, before):
            return FOLLOWS
        sources = [before]
        if self._answer and self._points.equal(before, self.first):
            sources.insert(0 if before is self.first else 1, self._answer)
        what = self._goal.title if before is self.first and self._answer else "what came before it"
        if self._answer and (misplaced := misplaced_sum(self._goal, tree)):
            return misplaced
        mark = explain(self._goal, sources, lambda mistaken: self._points.equal(mistaken, tree))
        return mark or self._unexplained(tree, before, what)

    def _unexplained(self, tree: Node, before: Node, what: str) -> Mark:
        ratio = self._points.value(tree) / self._points.value(before)
        if ratio[0, 0].isfinite() and ratio[0, 0] != 0 and same(ratio, ratio[:1]):
            message = f"This differs from {what} only by a factor. Follow each number in it."
        else:
            message = f"With numbers put in, this does not give the same as {what}."
        return Mark("wrong", message)


class ExpressionMarker:
    """Lines carry on the main chain, unless they start a side remark such as dr/dw = −x."""

    def __init__(self, goal: Goal) -> None:
        self._goal, self._points = goal, Points(goal)
        self._main = self._main_chain()
        self._open = self._main
        self.on_the_side = False  # the last line was a side remark

    def _main_chain(self) -> Chain:
        start, answer = read_formula(self._goal.start), read_formula(self._goal.answer)
        return Chain(self._goal, self._points, start, answer)

    def mark(self, line: FormulaLine, may_be_remark: bool) -> Iterator[Mark]:
        """A mark for each expression of the line."""
        trees = [self._with_letters(link.tree) for link in line.links]
        if not line.continues:
            self.on_the_side = may_be_remark and self._starts_remark(trees)
            self._open = (
                Chain(self._goal, self._points, trees[0]) if self.on_the_side else self._main
            )
        for tree in trees:
            mark = self._open.add(tree)
            if mark.verdict == "wrong":
                mark = self._loss_for_derivative(tree) or mark
            yield mark

    def _starts_remark(self, trees: list[Node]) -> bool:
        first = trees[0]
        if self._main.holds(first):
            return False
        if self._points.equal(first, LOSS):
            return True
        if len(trees) == 1 or first.kind not in ("name", "derivative", *SUMS):
            return False
        # The derivative of a miscopied loss is an attempt at the question.
        attempt = self._main_chain().add(first)
        return not any(ids == ("bracket",) for ids in attempt.explanations)

    def _loss_for_derivative(self, tree: Node) -> Mark | None:
        """For an = between the loss and its derivative."""
        if not self._goal.is_derivative:
            return None
        ends = (self._open.first, tree)
        for loss, slope in (ends, ends[::-1]):
            if self._points.equal(loss, LOSS) and self._points.equal(slope, self._main.first):
                return Mark(
                    "wrong",
                    "The loss is not equal to its own derivative, so no = can join them. "
                    f"Write its derivative as d/d{self._goal.parameter} (…).",
                )
        return None

    def _with_letters(self, tree: Node) -> Node:
        """The expression with η and n put back, where the problem's own numbers stand for them."""
        goal = self._goal
        if goal.rate and "η" not in names_in(tree):
            rate = Node("number", text=repr(goal.rate))
            tree = next(at_each_place(tree, rate, read_formula("η")), tree)
        if not goal.count or self._main.holds(tree):
            return tree
        for multiple in (1, 2):
            number, letters = Node("number", text=str(multiple * goal.count)), f"{multiple}·n"
            for lettered in at_each_place(tree, number, read_formula(letters)):
                if self._main.holds(lettered):
                    return lettered
        return tree

    @property
    def has_arithmetic_left(self) -> bool:
        """As in 2·r·(0 − 0 − 1)."""
        return any(node.kind in ("+", "-") and not names_in(node) for node in walk(self._main.last))

    def next_task(self) -> Task:
        goal, last = self._goal, self._main.last
        named = STATISTICS | {"corr": "correlation"}
        restated = any(named.get(name, name) == goal.name for name in names_in(last))
        if last is self._main.first or restated:
            return "write-out"
        if goal.is_update or goal.name == "r_squared":  # these may keep their ∂L/∂w, or their SSE
            return "nothing"
        unworked = [node.parts[0] for node in walk(last) if node.kind == "derivative"]
        if "L" in names_in(last) or "ℓ" in names_in(last, outside_sums=True):
            return "write-out"
        if any(contains(inner, *SUMS) for inner in unworked):
            return "enter-sum"
        if "ℓ" in names_in(last) or any(contains(inner, "^") for inner in unworked):
            return "chain-rule"
        return "inner" if unworked else "nothing"
