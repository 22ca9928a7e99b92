"""Each mistake as a small rewrite of a line. One that gives the learner's next line explains it.

In a pattern, A, B and C stand for any expression, and x and w for those of any feature.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from tutor.protocol.answers import Node
from tutor.protocol.answers.formulas import formula_word
from tutor.protocol.answers.parser import Parser
from tutor.protocol.answers.tokens import Token
from tutor.protocol.goals import Goal

Applies = Callable[[Goal], bool]


class Rewrite(NamedTuple):
    mistake: str
    changes: str  # "pattern → result", with ; between several. "all" is the whole expression.
    applies: Applies = lambda goal: True
    question: str = ""  # for where the catalogue's own would be beside the point


def _equation(goal: Goal) -> bool:
    return goal.is_equation


def _expression(goal: Goal) -> bool:
    return not goal.is_equation


def _slope(goal: Goal) -> bool:
    return goal.is_derivative or goal.is_update


def _score(goal: Goal) -> bool:
    return not goal.parameter


_SIGNS = "A + B → A - B; A + B → B - A; A - B → A + B; A - B → -A - B; -A → A"

# Likeliest first.
REWRITES = (
    Rewrite("uphill", "A - η B → A + η B", lambda goal: goal.is_update),
    Rewrite("no-rate", "η → 1"),
    Rewrite("step-only", "A - η B → -η B; A - η B → η B"),
    Rewrite("sign", "all → -all; -A → A; d/dw A → -d/dw A; d/db A → -d/db A", _slope),
    Rewrite(
        "bracket",
        "r → r + 2b; ŷ → ŷ - 2b; A - (B + b) → A - B + b; A - (b + B) → A + b - B",
        lambda goal: goal.bias,
    ),
    Rewrite("intercept-sign", "A - w B → A + w B", lambda goal: goal.name == "best-b"),
    Rewrite(
        "sign",
        f"{_SIGNS}; all → -all",
        _expression,
        "Follow each term from the line before. Which one has the other sign now?",
    ),
    Rewrite(
        "sign",
        f"{_SIGNS}; A = B → A = -B",
        _equation,
        "A term changes sign only when it crosses the =, or leaves a bracket with a minus in "
        "front. Which of yours breaks that rule?",
    ),
    Rewrite(
        "constant-sum",
        "sum(b) → b; sum(A - b) → sum(A) - b; sum(A + b) → sum(A) + b; sum(r) → sum(r + b) - b; "
        "n b → b",
    ),
    Rewrite("sum", "n → 1; mean(A) → sum(A)", lambda goal: not goal.one_example),
    Rewrite("no-half", "all → 2 all", lambda goal: goal.halved),
    Rewrite("no-two", "all → all/2; 2 → 1; d/dw A → (d/dw A)/2; d/db A → (d/db A)/2", _slope),
    Rewrite("half", "all → all/2", lambda goal: not goal.halved),
    Rewrite("mean", "all → all/n", lambda goal: not goal.averaged),
    Rewrite("no-x", "d/dw A → d/db A"),
    Rewrite("no-x", "x → 1", _slope),
    Rewrite("x-in-bias", "d/db A → d/dw A"),
    Rewrite("x-in-bias", "r → r x", lambda goal: _slope(goal) and goal.parameter == "b"),
    Rewrite("no-chain", "d/dw A → -d/db A; d/db A → -d/db A"),
    Rewrite("no-bias", "r → r + b; ŷ → ŷ - b; A - b → A; A + b → A", lambda goal: goal.bias),
    Rewrite("squared-residual", "r → r^2", _slope),
    Rewrite("by-x", "x → w; d/dw A → w * d/db A", _slope),
    Rewrite("unsquared", "A^2 → A", _expression),
    Rewrite("absolute", "A^2 → abs(A)", _expression),
    Rewrite("root", "all → sqrt(all); sqrt(A) → A", _score),
    Rewrite("product-of-sums", "sum(A B) → sum(A) sum(B); sum(x^2) → sum(x)^2"),
    Rewrite("product-of-sums", "mean(A B) → mean(A) mean(B); sum(A B) → sum(A) mean(B)"),
    Rewrite("square-of-sum", "sum(A^2) → sum(A)^2; sum(A^2) → n mean(A)^2", _expression),
    Rewrite(
        "split-square",
        "(A + B)^2 → A^2 + B^2; (A - B)^2 → A^2 - B^2; (A - B)^2 → A^2 + B^2; r^2 → y^2 - ŷ^2; "
        "r^2 → y^2 + ŷ^2; (A - B - C)^2 → A^2 - B^2 - C^2; (A - B - C)^2 → A^2 + B^2 + C^2",
    ),
    Rewrite("inverted", "w = A/B → w = B/A", _equation),
    Rewrite("not-divided", "A = B/C → A = B C; A = B/C → A = B - C; A = B/C → A = B", _equation),
    Rewrite(
        "out-of-sum",
        "sum(x A)/sum(x^2) → sum(A)/sum(x); sum(A x) → sum(A); sum(x A) → sum(A)",
        _equation,
    ),
    Rewrite(
        "no-x",
        "x → 1; x^2 → x",
        _equation,
        "How many factors of x did each term have in the line before, and how many has it now?",
    ),
    Rewrite(
        "partly-multiplied",
        "A (B - C) → A B - C; A (B + C) → A B + C; (B - C) A → B A - C; (B - C) A → B - C A; "
        "(B - C)/A → B/A - C; (B - C)/A → B - C/A",
    ),
    Rewrite("divided-twice", "n → n^2; mean(A) → mean(A)/n", _expression),
    Rewrite("n-minus-one", "n → n - 1; mean(A) → sum(A)/(n - 1)"),
    Rewrite("times-n", "n → 1/n", _expression),
    Rewrite("lost-term", "A + B → A; A + B → B; A - B → A; A - B → -B"),
)


def _pattern_word(text: str, at: int) -> Token:
    for placeholder in ("A", "B", "C", "all"):
        if text.startswith(placeholder, at):
            return Token("name", placeholder, at, at + len(placeholder))
    return formula_word(text, at)


def _pattern(text: str) -> Node:
    sides = [link.tree for link in Parser(text, _pattern_word).chain()]
    return sides[0] if len(sides) == 1 else Node("=", tuple(sides))


@cache
def _changes(text: str) -> list[tuple[Node, Node]]:
    pairs = [change.split("→") for change in text.split(";")]
    return [(_pattern(pattern), _pattern(result)) for pattern, result in pairs]


def _matches(pattern: Node, node: Node, bound: dict[str, Node]) -> bool:
    """Fills `bound` with what each placeholder stood for."""
    if pattern.kind == "name" and pattern.text in "ABC":
        return bound.setdefault(pattern.text, node) == node
    if pattern.kind != node.kind:
        return False
    if pattern.kind == "number":
        return float(pattern.text) == float(node.text)
    if pattern.text != node.text.rstrip("0123456789"):
        return False
    if pattern.text:
        bound[pattern.text] = Node("name", text=node.text)
    return all(_matches(*pair, bound) for pair in zip(pattern.parts, node.parts, strict=True))


def _filled(result: Node, bound: dict[str, Node]) -> Node:
    if result.kind == "name":
        return bound.get(result.text, result)
    text = bound[result.text].text if result.text in bound else result.text
    return Node(result.kind, tuple(_filled(part, bound) for part in result.parts), text)


def at_each_place(tree: Node, pattern: Node, result: Node) -> Iterator[Node]:
    """The tree with one match of the pattern replaced, for each match."""
    bound: dict[str, Node] = {}
    if _matches(pattern, tree, bound):
        yield _filled(result, bound)
    # The 2 of a square is no factor, so exponents are left alone.
    for index, part in enumerate(tree.parts[:1] if tree.kind == "^" else tree.parts):
        for changed in at_each_place(part, pattern, result):
            yield tree._replace(parts=(*tree.parts[:index], changed, *tree.parts[index + 1 :]))


def rewritten(tree: Node, rewrite: Rewrite) -> Iterator[Node]:
    for pattern, result in _changes(rewrite.changes):
        if pattern.text != "all":
            yield from at_each_place(tree, pattern, result)
        elif tree.kind != "=":
            yield _filled(result, {"all": tree})
