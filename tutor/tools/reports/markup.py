"""Markdown in which anyone's words stay words."""

import re
from collections.abc import Iterable, Sequence

from tutor.app.render.appearance import printable

_SPECIAL = re.compile(r"([\\`*_\[\]<>|&~#!$@]|(?<=\w):(?=//)|(?<=www)\.)")


def text(words: str) -> str:
    return _SPECIAL.sub(r"\\\1", printable(words))


def table(rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(text, row))} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def fenced(lines: Iterable[str], language: str) -> str:
    """The fence is longer than any run of backticks inside, so that nothing can close it early."""
    body = "\n".join(printable(line.expandtabs(4)).rstrip() for line in lines)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    return f"{fence}{language}\n{body}\n{fence}"
