"""A parsed answer: its value, and the way it is read back to the learner."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple


class Node(NamedTuple):
    kind: str  # "number", "name", "neg", an operator or a function
    parts: tuple["Node", ...] = ()
    text: str = ""


# Written with operators so that a value may be a float or a tensor of many candidates.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "√": lambda value: value**0.5,
    "ln": lambda value: value.log() if hasattr(value, "log") else math.log(value),
}


def evaluate(
    node: Node, value_of: Callable[[str], Any], rows: Sequence[Mapping[str, float]] = ()
) -> Any:
    """Sums and means run over `rows`. Floats throughout, so a huge power fails at once."""
    if node.kind == "number":
        return float(node.text)
    if node.kind == "name":
        return math.pi if node.text == "π" else value_of(node.text)
    if node.kind in ("sum", "mean"):
        total = sum(evaluate(node.parts[0], row.__getitem__, rows) for row in rows)
        return total / len(rows) if node.kind == "mean" else total
    return _OPERATIONS[node.kind](*(evaluate(part, value_of, rows) for part in node.parts))


def names_in(node: Node, outside_sums: bool = False) -> set[str]:
    if node.kind == "name":
        return {node.text} - {"π"}
    if outside_sums and node.kind in ("sum", "mean"):
        return set()
    return set().union(*(names_in(part, outside_sums) for part in node.parts))


def sum_depth(node: Node) -> int:
    return (node.kind in ("sum", "mean")) + max(map(sum_depth, node.parts), default=0)


_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "^": 4}
_SIGN = {"+": " + ", "-": " − ", "*": "·", "/": "/", "^": "^"}


def written(node: Node, at_least: int = 0) -> str:
    """The answer with just the brackets that show how it was understood."""
    if node.kind == "number":
        number = Decimal(node.text)
        return f"{number:f}" if abs(number.adjusted()) < 10 else f"{number:e}"
    if node.kind == "name":
        return node.text
    if node.kind not in _BINDING:
        return f"{'Σ' if node.kind == 'sum' else node.kind}({written(node.parts[0])})"
    binding = _BINDING[node.kind]
    if node.kind == "neg":
        text, binding = "−" + written(node.parts[0], 3), 2
    else:
        left, right = node.parts
        fraction_first = node.kind == "*" and left.kind == "/"
        left_text = written(left, binding + (node.kind == "^" or fraction_first))
        text = left_text + _SIGN[node.kind] + written(right, binding + 1)
    return f"({text})" if binding < at_least else text
