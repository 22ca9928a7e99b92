"""Reads formulas, equations and whole derivations, in the letters of any common textbook."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tutor.protocol.answers.parser import OWN_LETTERS, Link, Parser
from tutor.protocol.answers.tokens import (
    FUNCTIONS,
    PLAIN_DIGITS,
    WORD,
    Token,
    Unreadable,
    function_at,
    unknown_word,
)
from tutor.protocol.answers.tree import SUMS, Node, nesting

MAX_LINES = 40
MEAN_X, MEAN_Y = "x\u0304", "y\u0304"

_INDEX = r"_?\{?(?P<index>[1-9][0-9]?|[₀-₉]{1,2}|[0jⱼ])\}?"
# An example's label, as in x_i or x^(i), changes nothing about a formula.
_LABEL = r"(?:_?i(?![a-z])|_\{i\}|\[i\]|\^\(i\)|\^\{\(i\)\}|\^i|\(i\)|⁽ⁱ⁾|ᵢ)"
_OF_X = rf"\s*\(x{_LABEL}?\)"
_OF_PARAMETERS = r"(?:\((?:[wmbθβ]|theta|beta|[_\d₀-₉]|,\s*)+\))?"
_HAT = r"(?:\u0302|_?hat|\*(?=\s*=))?"
# Each spelling, with the name that it stands for. The first that matches is taken.
# They are compiled when first used, which keeps that work out of every launch.
_SPELLINGS = [
    (r"x[_-]?bar|x\u0304|mean_x", MEAN_X),
    (r"y[_-]?bar|y\u0304|ȳ|mean_y", MEAN_Y),
    (r"ss?_?xx", "Sxx"),
    (r"ss?_?xy", "Sxy"),
    (r"ss?_?yy|sst|tss", "Syy"),
    (r"cov(?:\((?:x,\s*y|y,\s*x)\)|_?xy)?", "cov"),
    (r"var(?:\(x\)|_?x)", "var(x)"),
    (r"var(?:\(y\)|_?y)", "var(y)"),
    (r"(?:std|sd|s|σ|sigma)(?:\(x\)|_?x)", "sx"),
    (r"(?:std|sd|s|σ|sigma)(?:\(y\)|_?y)", "sy"),
    (r"corr(?:elation)?(?:\(x,\s*y\))?|r_xy|ρ", "corr"),
    (rf"(?:y[_-]?hat|y\u0302|ŷ|y_?pred|pred){_LABEL}?(?:{_OF_X})?", "ŷ"),
    (rf"[hf](?:_?[{{(]?(?:θ|theta|w,?\s*b|w)[}})]?)?{_OF_X}", "ŷ"),
    (rf"(?:theta|θ|beta|β){_HAT}{_INDEX}{_HAT}|slope", "w"),
    ("intercept|bias", "b"),
    (r"(?:new|best)[_ ]?w|w_?new", "new_w"),
    (r"(?:new|best)[_ ]?b|b_?new", "new_b"),
    (r"old[_ ]?w|w_?old", "w"),
    (r"old[_ ]?b|b_?old", "b"),
    (r"learning_rate|eta|η|alpha|α|lr|rate", "η"),
    (rf"ℓ{_LABEL}?{_OF_PARAMETERS}|[lj]{_LABEL}", "ℓ"),
    (rf"(?:loss|cost|mse|sse|ssr|rss|j|(?-i:[LES])(?![a-z])){_OF_PARAMETERS}", "L"),
    (rf"l(?!n|og){_OF_PARAMETERS}", "l"),
    (r"pi|π", "π"),
    (rf"b{_HAT}{_INDEX}{_HAT}", "w"),
    (rf"(?:w|ŵ){_HAT}(?:{_INDEX})?", "w"),
    (rf"b{_HAT}|c", "b"),
    (rf"x{_LABEL}?(?:{_INDEX})?{_LABEL}?", "x"),
    (rf"y(?:_?(?:true|actual|obs))?{_LABEL}?", "y"),
    (rf"(?:residual|error|r|e(?!xp)){_LABEL}?", "r"),
    *((f"{letter}{_LABEL}?", letter) for letter in OWN_LETTERS),
    (r"m(?!ean)", "m"),
    ("n", "n"),
]
# The limits of a sum, as in Σ_{i=1}^n, say nothing new: it always runs over all examples.
_LIMITS = re.compile(r"(?:[Σ∑]|sum)(?:_?[{(]?i\s*=\s*1[})]?\^\{?[nmN]\}?|_i|_\{i\}|ᵢ(?:₌₁[ⁿᵐ])?)")
_NEW_LINE = re.compile(
    r"[\n;⇒⟹⇔→∴]|<?=>|->|,?\s*\b(?:so|then|hence|therefore|where)\b", re.IGNORECASE
)
_NEEDLESS = re.compile(r"^\s*[Ll]et\b|\b(?:np|numpy|torch|math)\.")
# Some books write m for the weight, and others for the number of examples.
_M_AS_COUNT = re.compile(r"/[\s(]*2?[\s*·]*m(?!ean|se)|\^\{?m")
_M_AS_WEIGHT = re.compile(r"[d∂]m|(?<!su)m[\s*·]*(?:x|Σ|∑|sum)|^\s*m\s*=", re.MULTILINE)
_OTHER_WEIGHT = re.compile("w|θ|theta|β|beta")


class FormulaLine(NamedTuple):
    """A chain A = B = C. It `continues` the line before when it starts with =."""

    links: list[Link]
    continues: bool
    text: str


def formula_word(text: str, at: int, m_counts: bool = False) -> Token:
    if text[at] in "d∂":
        return Token("d", "d", at, at + 1)
    for pattern, name in _SPELLINGS:
        if not (found := re.compile(pattern, re.IGNORECASE).match(text, at)):
            continue
        index = (found.groupdict().get("index") or "").translate(PLAIN_DIGITS)
        if name == "m":
            name = "n" if m_counts else "w"
        elif (name, index) == ("w", "0"):
            name = "b"
        elif index.isdecimal():
            name += index
        return Token("name", name, at, found.end())
    if function := function_at(text, at):
        return function
    if text.startswith((*"Tᵀ'@", ".T", ".dot"), at):
        raise Unreadable("Matrices are not read. Write one entry, with sum(…) over examples.", at)
    raise unknown_word(text, at, "Use x, y, w, b, r, ŷ (or yhat), n, sum(…) and d/dw.")


def _m_counts(text: str) -> bool:
    if _M_AS_COUNT.search(text):
        return True
    return bool(_OTHER_WEIGHT.search(text)) and not _M_AS_WEIGHT.search(text)


def split_lines(text: str) -> list[str]:
    return [line.strip() for line in _NEW_LINE.split(text) if line.strip()]


def read_lines(texts: Sequence[str]) -> list[FormulaLine]:
    """One line of a derivation for each text."""
    if len(texts) > MAX_LINES:
        raise Unreadable(f"A derivation has at most {MAX_LINES} lines.")
    whole = "\n".join(texts)
    if re.search("ssr", whole, re.IGNORECASE) and re.search("sst|tss", whole, re.IGNORECASE):
        raise Unreadable("Books differ on what SSR is. Write the residuals' sum of squares as SSE.")
    m_counts = _m_counts(whole)
    lines = []
    for text in texts:
        # Blanked rather than cut, so that an error still points at the right place.
        blanked = _LIMITS.sub(lambda found: "Σ".ljust(len(found[0])), text)
        blanked = _NEEDLESS.sub(lambda found: " " * len(found[0]), blanked)
        parser = Parser(blanked, lambda text, at: formula_word(text, at, m_counts))
        links = parser.chain()
        for link in links:
            if max(nesting(link.tree, *SUMS), nesting(link.tree, "derivative")) > 3:
                raise Unreadable("This has sums or derivatives nested more than 3 deep.")
        lines.append(FormulaLine(links, parser.starts_with_equals, text))
    return lines


@lru_cache(maxsize=512)
def read_formula(text: str) -> Node:
    """One expression, with no = in it."""
    return _only(read_lines([text])[0].links)


def _author_word(text: str, at: int) -> Token:
    found = WORD.match(text, at)
    if not found:
        raise unknown_word(text, at, "")
    if found[0] in FUNCTIONS:
        return Token("function", FUNCTIONS[found[0]], at, found.end())
    return Token("name", found[0], at, found.end())


@lru_cache(maxsize=512)
def read_expression(text: str) -> Node:
    """Arithmetic on named quantities, as a lesson's author writes it."""
    return _only(Parser(text, _author_word).chain())


def _only(links: list[Link]) -> Node:
    if len(links) > 1:
        raise Unreadable("One expression is wanted here, with no = in it.", links[1].place)
    return links[0].tree
