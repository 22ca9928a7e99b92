"""Cuts typed text into numbers, names and signs, in the many ways that people write them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tutor.protocol.errors import UserError

MINUS_SIGNS = "−–—‐‑‒﹣－"
_SIGNS = {
    **dict.fromkeys("-" + MINUS_SIGNS, "-"),
    **dict.fromkeys("*×·⋅∙•∗", "*"),
    **dict.fromkeys("/÷∕⁄", "/"),
    **dict.fromkeys("([{", "("),
    **dict.fromkeys(")]}", ")"),
    **dict.fromkeys("Σ∑", "Σ"),
    "+": "+",
    "^": "^",
    "√": "√",
}
FUNCTIONS = {
    "sqrt": "√",
    "sum": "sum",
    "mean": "mean",
    "avg": "mean",
    "abs": "abs",
    "ln": "ln",
    "log": "ln",
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_POWER = re.compile("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_NUMBER = re.compile(rf"([0-9][0-9.,]*|[.,][0-9][0-9.,]*)(?:[eE]([-+{MINUS_SIGNS}]?[0-9]+))?")
_WORD = re.compile(r"[^\W\d²³¹⁰-⁹]\w*")
# An example's label, as in x_i or x^(i), changes nothing about a formula.
_LABEL = re.compile(r"_?i(?![a-z])|_\{i\}|\[i\]|\^\(i\)|\^\{\(i\)\}|\^i|\(i\)|⁽ⁱ⁾|ᵢ")


class Unreadable(UserError):
    """Text that is not an answer yet. `place` is the index of the character to look at."""

    def __init__(self, message: str, place: int | None = None) -> None:
        super().__init__(message)
        self.place = place


class Token(NamedTuple):
    kind: str  # "number", "name", "function", "end", or the sign itself
    text: str
    place: int


def tokens(text: str, vocabulary: Mapping[str, str] | None) -> Iterator[Token]:
    """`vocabulary` maps spellings to names, so `wx` is w times x. None takes any word whole."""
    spellings = sorted({**FUNCTIONS, **(vocabulary or {})}, key=len, reverse=True)
    at = 0
    while at < len(text):
        character = text[at]
        if character.isspace():
            at += 1
        elif text.startswith("**", at):
            yield Token("^", "^", at)
            at += 2
        elif character in _SIGNS:
            yield Token(_SIGNS[character], character, at)
            at += 1
        elif found := _NUMBER.match(text, at):
            exponent = re.sub(f"[{MINUS_SIGNS}]", "-", found[2] or "0")
            yield Token("number", f"{_plain_digits(found[1], at)}e{exponent}", at)
            at = found.end()
        elif found := _POWER.match(text, at):
            yield Token("^", "^", at)
            yield Token("number", found[0].translate(_RAISED), at)
            at = found.end()
        elif vocabulary is None and (found := _WORD.match(text, at)):
            kind = "function" if found[0] in FUNCTIONS else "name"
            yield Token(kind, FUNCTIONS.get(found[0], found[0]), at)
            at = found.end()
        else:
            token, at = _word(text, at, spellings, vocabulary or {})
            yield token
    yield Token("end", "", len(text))


def _word(
    text: str, at: int, spellings: list[str], vocabulary: Mapping[str, str]
) -> tuple[Token, int]:
    for spelling in spellings:
        end = at + len(spelling)
        if text[at:end].lower() != spelling:
            continue
        if spelling in FUNCTIONS:
            return Token("function", FUNCTIONS[spelling], at), end
        label = _LABEL.match(text, end)
        return Token("name", vocabulary[spelling], at), label.end() if label else end
    if text[at] in "xX" and re.search(r"[\d)]\s*$", text[:at]):
        return Token("*", "x", at), at + 1  # 2 x 3, where x is not a variable
    word = _WORD.match(text, at)
    if not word:
        shown = text[at] if text[at].isprintable() else "?"
        raise Unreadable(f"“{shown}” is not part of a number or a formula.", at)
    known = sorted(set(vocabulary.values()) - {"π"})
    advice = f"Use {', '.join(known)}." if known else "Type a number, or arithmetic on numbers."
    raise Unreadable(f"“{word[0][:20]}” has no meaning here. {advice}", at)


def _plain_digits(digits: str, place: int) -> str:
    """Settle what each comma and point means, or say that it cannot be settled."""
    if re.fullmatch(r"\d+\.?\d*|\.\d+", digits):
        return digits
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        whole, decimal = digits.replace(",", ""), digits.replace(",", ".")
        raise Unreadable(f"{digits} can mean {whole} or {decimal}. Type the one you mean.", place)
    if re.fullmatch(r"\d*,\d+", digits):
        return digits.replace(",", ".")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", digits):
        return digits.replace(",", "")
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+,\d+", digits):
        return digits.replace(".", "").replace(",", ".")
    raise Unreadable(f"“{digits[:20]}” is not one number: look at its points and commas.", place)
