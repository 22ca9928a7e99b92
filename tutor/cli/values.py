"""Numbers and examples on the command line, read by the same grammar as answers."""

import re
from collections.abc import Sequence
from typing import Any, get_args

import click

from tutor.cli.options import chosen
from tutor.protocol.answers import Unreadable, read_list, read_number
from tutor.protocol.errors import UserError
from tutor.protocol.numerals import plural
from tutor.protocol.problem import ObjectiveName, Source

LARGEST = 1e100
OBJECTIVE = click.Choice(get_args(ObjectiveName), case_sensitive=False)


class Number(click.ParamType):  # type: ignore[type-arg]
    name = "number"

    def __init__(self, above: float = -LARGEST, below: float = LARGEST) -> None:
        self.above, self.below = above, below

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            number = read_number(str(value)).value
        except Unreadable as error:
            self.fail(str(error), param, ctx)
        if not self.above < number < self.below:
            self.fail(f"It must be above {self.above:g} and below {self.below:g}.", param, ctx)
        return number


class Numbers(click.ParamType):  # type: ignore[type-arg]
    name = "numbers"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return read_list(str(value))
        except UserError as error:
            self.fail(str(error), param, ctx)


def source(data: str | None, x: Sequence[str], y: str | None) -> Source:
    """With `data`, x and y name its columns. Without, each x holds one feature's numbers."""
    if data is not None:
        from tutor.app.course.loader import Course

        return Course(chosen().course).source(data, tuple(x), y or "")
    if not x or not y:
        raise UserError("Give the examples, as in --x 1,2 --y 2,3, or name a data set or a file.")
    features, targets = [_listed("--x", text) for text in x], _listed("--y", y)
    for text, feature in zip(x, features, strict=True):
        if len(feature) != len(targets):
            name = f"--x {text[:40]}" if len(x) > 1 else "--x"
            raise UserError(
                f"{name} has {plural(len(feature), 'value')} and --y has {len(targets)}:"
                " give them in pairs."
            )
    if len(features) == 1:
        return Source(x=features[0], y=targets)
    return Source(x=tuple(zip(*features, strict=True)), y=targets)


def _listed(option: str, text: str) -> tuple[float, ...]:
    try:
        return read_list(text)
    except UserError as error:
        hint = " To choose a column by name, give its file too." if text[:1].isalpha() else ""
        raise UserError(f"Invalid value for '{option}': {error}{hint}") from error
