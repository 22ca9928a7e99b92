"""Numbers on the command line, read by the same grammar as answers."""

import re
from typing import Any, get_args

import click

from tutor.protocol.answers import Unreadable, read_number
from tutor.protocol.problem import ObjectiveName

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


class Numbers(Number):
    name = "numbers"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        text = re.sub(r"^[\[(]([^()]*)[\])]$", r"\1", str(value).strip())
        if ";" not in text and re.search(r"\d,\d", text) and re.search(r"\d,?\s+\S", text):
            self.fail("Its commas could be decimal commas. Put ; between the values.", param, ctx)
        if re.search(r",\s*,|;\s*;", text):
            self.fail("A value is missing between two separators.", param, ctx)
        if ";" not in text and re.search(r",0\d", text):
            self.fail("Its commas separate values, so write 2000 and not 2,000.", param, ctx)
        parts = text.split(";") if ";" in text else re.split(r"[,\s]+", text)
        return tuple(Number.convert(self, part, param, ctx) for part in parts if part.strip())
