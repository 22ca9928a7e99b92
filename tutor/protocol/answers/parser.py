"""Builds a tree from tokens, and says where and why when it cannot.

Written out by hand because the words depend on the question, `1/2n` must be reported as two
readings, and a generated parser would have to be built before the first key is echoed.
"""

from typing import NamedTuple

from tutor.protocol.answers.tokens import Token, Unfinished, Unreadable, WordReader, tokens
from tutor.protocol.answers.tree import SUMS, Node, contains, names_in, written

MAX_DEPTH = 40
MAX_OPERANDS = 120
_STARTS_FACTOR = ("number", "name", "function", "log", "(", "√", "Σ", "d")
_PARAMETERS = ("w", "b")
OWN_LETTERS = ("u", "v", "z")  # these mean what a line such as u = y − ŷ says


class Link(NamedTuple):
    """One expression of a chain such as A = B = C, and the text that it was read from."""

    tree: Node
    text: str
    place: int


class Parser:
    def __init__(self, text: str, read_word: WordReader) -> None:
        self._text = text
        self._tokens = list(tokens(text, read_word))
        if sum(token.kind in ("number", "name") for token in self._tokens) > MAX_OPERANDS:
            raise Unreadable(f"A line has at most {MAX_OPERANDS} numbers and letters.")
        self._at = 0
        self._depth = 0
        self._open_sums = 0
        self.starts_with_equals = self._next.kind == "="

    def chain(self) -> list[Link]:
        """An = at either end, as a spreadsheet or a calculator has, claims nothing."""
        links: list[Link] = []
        self._skip_equals()
        while self._next.kind != "end":
            start = self._next.place
            tree = self._terms()
            if self._next.kind not in ("=", "end"):
                raise Unreadable("This closes something that was never opened.", self._next.place)
            links.append(Link(tree, self._text[start : self._next.place].strip(), start))
            self._skip_equals()
        if not links:
            raise Unreadable("Type an answer first.")
        return links

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _coming(self, *kinds: str) -> bool:
        return tuple(token.kind for token in self._tokens[self._at :][: len(kinds)]) == kinds

    def _take(self) -> Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _skip_equals(self) -> None:
        while self._next.kind == "=":
            self._take()

    def _terms(self) -> Node:
        node = self._product()
        while self._next.kind in ("+", "-"):
            node = Node(self._take().kind, (node, self._product()))
        return node

    def _product(self, under: str = "") -> Node:
        """`under` is "sum" or "derivative" when the product is what that sign covers."""
        node, just_divided = self._signed(), False
        while self._next.kind in ("*", "/", *_STARTS_FACTOR) and not self._ends(under, node):
            if self._next.kind in ("*", "/"):
                sign = self._take().kind
                node, just_divided = Node(sign, (node, self._signed())), sign == "/"
            else:
                node, just_divided = self._side_by_side(node, just_divided), False
        return node

    def _ends(self, under: str, so_far: Node) -> bool:
        """As in print, Σ and d/dw cover the rest of their product, up to the next of their kind."""
        if not under or names_in(so_far) <= {"n"}:
            return False
        has_sign = self._next.kind in ("*", "/")
        following = self._tokens[self._at + 1] if has_sign else self._next
        if under == "sum":
            return _is_sum(following)
        # In d/dw (y − ŷ) * 2r the brackets say how far the derivative reaches.
        after_brackets = self._tokens[self._at - 1].kind == ")" and self._next.kind == "*"
        return following.kind == "d" or (after_brackets and not _is_sum(following))

    def _side_by_side(self, left: Node, just_divided: bool) -> Node:
        before, start = self._tokens[self._at - 1], self._next
        if start.kind == "number" and before.kind != ")":
            raise Unreadable("A sign such as + or * is missing before this number.", start.place)
        right = self._signed()
        product = Node("*", (left, right))
        # Nobody means 2/(n Σ…) by 2/n Σ…, nor 1/(2 (…)) by 1/2 (…).
        set_apart = start.kind == "(" and start.place > before.end
        if just_divided and not (_is_sum(start) or start.kind == "d" or set_apart):
            top, bottom = left.parts
            under = Node("/", (top, Node("*", (bottom, right))))
            raise Unreadable(
                f"This can mean {written(product)} or {written(under)}. Add brackets to say which.",
                start.place,
            )
        return product

    def _signed(self) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unreadable(f"This is nested more than {MAX_DEPTH} deep.", self._next.place)
        if self._next.kind in ("+", "-"):
            negative = self._take().kind == "-"
            node = Node("neg", (self._signed(),)) if negative else self._signed()
        else:
            node = self._atom()
            if self._next.kind == "^":
                node = Node(self._take().kind, (node, self._signed()))
        self._depth -= 1
        return node

    def _atom(self) -> Node:
        if self._coming("(", "d", "/", "d", "name", ")"):
            del self._tokens[self._at + 5], self._tokens[self._at]  # (d/dw) is just d/dw
        token = self._take()
        if token.kind == "name" and token.text == "l":  # ℓ and L are both typed this way
            return Node("name", text="ℓ" if self._open_sums else "L")
        if token.kind in ("number", "name"):
            return Node(token.kind, text=token.text)
        if token.kind == "(":
            node = self._terms()
            if self._take().kind != ")":
                raise Unfinished("This bracket is never closed.", token.place)
            return node
        if token.kind == "|":
            node = self._terms()
            if self._take().kind != "|":
                raise Unfinished("This | is never closed.", token.place)
            return Node("abs", (node,))
        if token.kind == "d":
            return self._derivative(token)
        if _is_sum(token):
            return self._sum(token)
        if token.kind in ("function", "√", "log"):
            inner = self._atom() if self._next.kind == "(" else self._signed()
            if token.kind == "log":
                base = Node("number", text=token.text)
                return Node("/", (Node("ln", (inner,)), Node("ln", (base,))))
            return Node(token.text, (inner,))
        if token.kind == "end":
            raise Unfinished("Something is missing at the end.", token.place)
        raise Unfinished(f"Something is missing before “{token.text}”.", token.place)

    def _sum(self, token: Token) -> Node:
        kind = "mean" if token.text == "mean" else "sum"
        bracketed = token.kind == "function" and self._next.kind == "("
        self._open_sums += 1
        inner = self._atom() if bracketed else self._product("sum")
        self._open_sums -= 1
        last = self._tokens[self._at - 1]
        if inner.kind == "*" and last.text in _PARAMETERS and not contains(inner, "derivative"):
            terms, factor = inner.parts
            if factor.kind == "name":  # Σx·b is meant as (Σx)·b
                return Node("*", (Node(kind, (terms,)), factor))
        return Node(kind, (inner,))

    def _derivative(self, start: Token) -> Node:
        """d/dw r², dr/dw and d(r²)/dw; or dw alone, which is short for dL/dw."""
        if self._coming("/", "d", "name"):
            variable = self._variable()
            return Node("derivative", (self._product("derivative"),), variable)
        inner = self._signed()
        if self._coming("/", "d", "name"):
            return Node("derivative", (inner,), self._variable())
        if inner.kind == "name" and inner.text.startswith(_PARAMETERS):
            return Node("derivative", (Node("name", text="L"),), inner.text)
        raise Unreadable("Write a derivative as d/dw (…), or as dL/dw.", start.place)

    def _variable(self) -> str:
        self._at += 2  # the / and the d
        token = self._take()
        is_variable = token.text[0] in "wbxyrŷ" or token.text in OWN_LETTERS
        if not is_variable or token.text == "x0" or "\u0304" in token.text:
            raise Unreadable("A derivative here is with respect to w, b, r or ŷ.", token.place)
        return token.text


def _is_sum(token: Token) -> bool:
    return token.kind == "Σ" or (token.kind == "function" and token.text in SUMS)
