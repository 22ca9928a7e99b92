"""A parsed answer: its value, and the way it is read back to the learner."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from tutor.protocol.errors import UserError

SUMS = ("sum", "mean")


class Node(NamedTuple):
    kind: str  # "number", "name", "neg", "derivative", an operator or a function
    parts: tuple["Node", ...] = ()
    text: str = ""  # a number's digits, a name, or the variable of a derivative


# Written with operators so that a value may be a float or a tensor of many candidates.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "√": lambda value: value**0.5,
    "ln": lambda value: value.log() if hasattr(value, "log") else math.log(value),
    "exp": lambda value: value.exp() if hasattr(value, "exp") else math.exp(value),
}


def evaluate(node: Node, value_of: Callable[[str], Any]) -> Any:
    """Arithmetic alone. It uses floats throughout, so that a huge power fails at once."""
    if node.kind == "number":
        return float(node.text)
    if node.kind == "name":
        return math.pi if node.text == "π" else value_of(node.text)
    if node.kind not in OPERATIONS:
        raise UserError("Write the sum out with numbers, such as 2 + 3.")
    return OPERATIONS[node.kind](*(evaluate(part, value_of) for part in node.parts))


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is inside it."""
    yield node
    for part in node.parts:
        yield from walk(part)


def contains(node: Node, *kinds: str) -> bool:
    return any(inner.kind in kinds for inner in walk(node))


def names_in(node: Node, outside_sums: bool = False) -> set[str]:
    if node.kind == "name":
        return {node.text} - {"π"}
    if outside_sums and node.kind in SUMS:
        return set()
    return set().union(*(names_in(part, outside_sums) for part in node.parts))


def substituted(node: Node, trees: Mapping[str, Node]) -> Node:
    """The tree with each of these names replaced."""
    if node.kind == "name":
        return trees.get(node.text, node)
    return node._replace(parts=tuple(substituted(part, trees) for part in node.parts))


def nesting(node: Node, *kinds: str) -> int:
    """The most nodes of these kinds that lie one inside another."""
    inner = max((nesting(part, *kinds) for part in node.parts), default=0)
    return inner + 1 if node.kind in kinds else inner


_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 2, "derivative": 2, "^": 4}
_SIGN = {"+": " + ", "-": " − ", "*": "·", "/": "/", "^": "^"}
_LOWERED = str.maketrans("0123456789_", "₀₁₂₃₄₅₆₇₈₉ ")


def written(node: Node, at_least: int = 0) -> str:
    """The answer with just the brackets that show how it was understood."""
    if node.kind == "number":
        number = Decimal(node.text)
        return f"{number:f}" if abs(number.adjusted()) < 10 else f"{number:e}"
    if node.kind == "name":
        return node.text.translate(_LOWERED)
    if node.kind not in _BINDING:
        return f"{'Σ' if node.kind == 'sum' else node.kind}({written(node.parts[0])})"
    if node.kind == "neg":
        text = "−" + written(node.parts[0], 3)
    elif node.kind == "derivative":
        variable, inner = node.text.translate(_LOWERED), written(node.parts[0])
        text = (
            f"∂{inner}/∂{variable}" if node.parts[0].kind == "name" else f"∂/∂{variable}({inner})"
        )
    else:
        text = _written_operation(node)
    return f"({text})" if _BINDING[node.kind] < at_least else text


def _ends_in_sum(node: Node) -> bool:
    return node.kind == "sum" or (node.kind in ("*", "/", "neg") and _ends_in_sum(node.parts[-1]))


def _written_operation(node: Node) -> str:
    left, right = node.parts
    binding = _BINDING[node.kind]
    left_is_fraction = binding == 2 and left.kind in ("/", "derivative")
    left_text = written(left, binding + 1 if node.kind == "^" or left_is_fraction else binding)
    if binding > 1 and _ends_in_sum(left) and right.kind != "sum":
        left_text = f"({left_text})"  # or the Σ would seem to cover what follows
    right_text = written(right, binding + 1)
    if node.kind == "^" and right_text == "2":
        return f"{left_text}²"
    return left_text + _SIGN[node.kind] + right_text
