"""Reads a whole field: a number with the precision it was typed to, a formula, or a pair."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from tutor.protocol.answers.parser import Parser
from tutor.protocol.answers.tokens import MINUS_SIGNS, Unreadable, tokens
from tutor.protocol.answers.tree import Node, evaluate, sum_depth, written
from tutor.protocol.numerals import show

MAX_LENGTH = 400
_CONSTANTS = {"pi": "π", "π": "π"}
_VARIABLES = {
    **{name: name for name in "xywbnrŷ"},
    **dict.fromkeys(("yhat", "y_hat", "y-hat", "y\u0302"), "ŷ"),
    "m": "w",
}
# The limits of a sum, as in Σ_{i=1}^n, say nothing new: it always runs over all examples.
_LIMITS = re.compile(r"(?:(?<=[Σ∑])|(?<=sum))(?:_?[{(]?i\s*=\s*1[})]?\^\{?n\}?|_i|_\{i\}|ᵢ)")
_NAMED = re.compile(r"[^;]*[=≈]\s*~?(?=\s*[^\s=≈])|\s*~")


class Typed(NamedTuple):
    """A number, and how finely it was given."""

    value: float
    quantum: float  # the size of a unit in the last digit typed
    digits: int  # significant digits; every digit of a whole number counts
    calculated: bool  # it came from arithmetic in the field


def _parse(text: str, vocabulary: dict[str, str] | None) -> Node:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"That is too long: an answer has at most {MAX_LENGTH} characters.")
    if not text.strip():
        raise Unreadable("Type an answer first.")
    if len(split_values(text)) > 1:
        raise Unreadable("That is several values, and one is wanted here.")
    # Blanked rather than cut, so that an error still points at the right place.
    text = _LIMITS.sub(lambda found: " " * len(found[0]), text).rstrip().removesuffix("=")
    if named := _NAMED.match(text):
        text = " " * named.end() + text[named.end() :]
    return Parser(tokens(text, vocabulary)).whole()


def read_number(text: str) -> Typed:
    node = _parse(text, _CONSTANTS)
    if sum_depth(node):
        raise Unreadable("Write the sum out with numbers, such as 2 + 3.")
    try:
        value = evaluate(node, lambda name: math.nan)
    except ZeroDivisionError:
        raise Unreadable("This divides by zero.") from None
    except OverflowError:
        value = math.inf
    except (ValueError, TypeError):
        raise Unreadable("A logarithm needs a positive number.") from None
    if isinstance(value, complex):
        raise Unreadable("This takes a root of a negative number.")
    if not math.isfinite(value):
        raise Unreadable("This number is too large.")
    literal = _literal(node)
    number = Decimal(f"{value:.13g}") if literal is None else literal
    _, digits, exponent = number.as_tuple()
    quantum = 10.0 ** max(-320, min(int(exponent), 300 if value else 0))
    return Typed(value, quantum, len(digits) if value else 0, literal is None)


def _literal(node: Node) -> Decimal | None:
    """The digits as typed, if the answer is one number such as −0.650 or 6.5×10^-1."""
    match node:
        case Node("number", _, text):
            return Decimal(text)
        case Node("neg", (inner,)):
            return _literal(inner)
        case Node("*", (left, Node("^", (Node("number", _, "10e0"), power)))):
            mantissa, size = _literal(left), _literal(power)
            if mantissa is not None and size is not None and size < 400 and size % 1 == 0:
                return mantissa.scaleb(int(evaluate(power, lambda name: math.nan)))
    return None


def read_formula(text: str) -> Node:
    node = _parse(text, _VARIABLES)
    if sum_depth(node) > 3:
        raise Unreadable("This has sums inside sums inside sums. One sum is enough here.")
    return node


@lru_cache(maxsize=512)
def read_expression(text: str) -> Node:
    """Arithmetic on named quantities, as a lesson's author writes it."""
    return _parse(text, None)


def split_values(text: str) -> list[str]:
    """The entries of `(0.8, 0.5)` or `0,8; 0,5`; any other text is a single entry."""
    inner = text.strip()
    if len(inner) > MAX_LENGTH:
        return [text]
    inner = re.sub(r"^[^,;]*(?:\([^()]*\))?\s*[=≈]\s*(?=[(\[⟨<].*[)\]⟩>]$)", "", inner)
    bracketed = bool(re.fullmatch(r"[(\[⟨<].*[)\]⟩>]", inner)) and _balanced(inner[1:-1])
    if bracketed:
        inner = inner[1:-1]
    # From the surest separator to a bare comma, which is usually a decimal comma.
    separators = [";", rf"\s*,\s+|\s+,|,(?=[-+a-z{MINUS_SIGNS}])"]
    if re.search(r"\.\d+,\d*\.", inner) or (bracketed and re.search(r"\.\d+,|,\d{0,2}\.", inner)):
        separators.append(",")
    for separator in separators:
        parts = [part.strip() for part in re.split(separator, inner)]
        if len(parts) > 1 and all(parts):
            named_backwards = len(parts) == 2 and re.match(r"b\s*=", parts[0])
            return parts[::-1] if named_backwards else parts
    return [text]


def spread(names: Sequence[str], typed: Mapping[str, str]) -> dict[str, str]:
    """The fields that hold something, after a pair in one of them has also filled the next."""
    texts = {name: typed.get(name, "").strip() for name in names}
    for index, name in enumerate(names):
        parts = split_values(texts[name])
        if 1 < len(parts) == len(names):  # all of them, whichever field it was typed in
            texts = dict(zip(names, parts, strict=True))
        elif 1 < len(parts) <= len(names) - index:
            texts |= dict(zip(names[index:], parts, strict=False))
    return {name: text for name, text in texts.items() if text}


def _balanced(text: str) -> bool:
    depth = 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if depth < 0:
            return False
    return depth == 0


def preview(text: str, formula: bool = False) -> str:
    """What the text is read as. Raises `Unreadable`."""
    if formula:
        return written(read_formula(text))
    return ", ".join(show(read_number(part).value, 8) for part in split_values(text))
