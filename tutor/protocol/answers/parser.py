"""Builds a tree from tokens, and says where and why when it cannot.

Written out by hand because the words depend on the question, `1/2n` must be reported as two
readings, and a generated parser would have to be built before the first key is echoed.
"""

from collections.abc import Iterable

from tutor.protocol.answers.tokens import Token, Unreadable
from tutor.protocol.answers.tree import Node, written

MAX_DEPTH = 40
_STARTS_FACTOR = ("number", "name", "function", "(", "√", "Σ")


class Parser:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self._tokens = list(tokens)
        self._at = 0
        self._depth = 0

    def whole(self) -> Node:
        node = self._terms()
        if self._next.kind != "end":
            raise Unreadable("This bracket closes one that was never opened.", self._next.place)
        return node

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _take(self) -> Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _terms(self) -> Node:
        node = self._product()
        while self._next.kind in ("+", "-"):
            node = Node(self._take().kind, (node, self._product()))
        return node

    def _product(self) -> Node:
        node, just_divided = self._signed(), False
        while self._next.kind in ("*", "/", *_STARTS_FACTOR):
            if self._next.kind in ("*", "/"):
                sign = self._take().kind
                node, just_divided = Node(sign, (node, self._signed())), sign == "/"
            else:
                node, just_divided = self._side_by_side(node, just_divided), False
        return node

    def _side_by_side(self, left: Node, just_divided: bool) -> Node:
        start = self._next
        if start.kind == "number" and self._tokens[self._at - 1].kind != ")":
            raise Unreadable("A sign such as + or * is missing before this number.", start.place)
        right = self._signed()
        product = Node("*", (left, right))
        is_sum = start.kind == "Σ" or start.text in ("sum", "mean")
        if just_divided and not is_sum:  # nobody means 2/(n Σ…) by 2/n Σ…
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
        token = self._take()
        if token.kind in ("number", "name"):
            return Node(token.kind, text=token.text)
        if token.kind == "(":
            node = self._terms()
            if self._take().kind != ")":
                raise Unreadable("This bracket is never closed.", token.place)
            return node
        if token.kind == "Σ":  # as in print, it covers the rest of the product
            return Node("sum", (self._product(),))
        if token.kind in ("function", "√"):
            if self._next.kind == "(":
                return Node(token.text, (self._atom(),))
            over_rows = token.text in ("sum", "mean")
            return Node(token.text, (self._product() if over_rows else self._signed(),))
        if token.kind == "end":
            raise Unreadable("Something is missing at the end.", token.place)
        raise Unreadable(f"A number is missing before “{token.text}”.", token.place)
