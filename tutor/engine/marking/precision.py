"""When a typed number counts as a given value."""

from dataclasses import replace

import torch
from torch import Tensor

from tutor.engine.marking.calculation import Hypotheses, Working
from tutor.engine.marking.change import Way, at
from tutor.protocol.answers import Typed

FLOAT64_ERROR = 4e-15
FLOAT32_ERROR = 3e-7


def equals(typed: Typed, values: Tensor, noise: float) -> Tensor:
    return (values - typed.value).abs() <= noise + 1e-12 * abs(typed.value)


def rounds(typed: Typed, values: Tensor, noise: float) -> Tensor:
    """A tie may go either way."""
    return equals(typed, values, noise + typed.quantum / 2)


def gives(typed: Typed, values: Tensor, noise: float) -> Tensor:
    """Exactly, or to three or more digits: fewer would match by chance."""
    noise += 1e-9 * abs(typed.value)  # a mistaken calculation can be the less stable one
    return (rounds if typed.digits >= 3 else equals)(typed, values, noise)


def is_precise(typed: Typed) -> bool:
    return typed.digits >= 3 or (typed.digits == 2 and typed.quantum < 0.011)


def is_cut_off(typed: Typed, exact: float) -> bool:
    return typed.value * exact > 0 and 0 < abs(exact) - abs(typed.value) < typed.quantum


def loosened(typed: Typed) -> Typed:
    """Read 79300 as three digits, and arithmetic as three digits' worth of rounded inputs."""
    while typed.digits > 3 and (
        typed.calculated or (typed.quantum >= 1 and typed.value % (10 * typed.quantum) == 0)
    ):
        typed = typed._replace(quantum=typed.quantum * 10, digits=typed.digits - 1)
    return typed


def shaken(working: Working, error: float) -> Working:
    """The working with its numbers off by a relative `error`: it shows how far rounding reaches."""
    sizes = working.y.abs() + (working.w.abs() @ working.x.abs().T)[0] + working.b.abs()[0]
    shift = error * sizes.max()
    signs = [torch.ones_like(sizes), working.x[:, 0].sign(), working.residual[0].sign()]
    signs.append((working.x[:, 0] - working.x[:, 0].mean()).sign())
    rows = working.under(Hypotheses([()] * len(signs)))
    return replace(rows, y=working.y + shift * torch.stack(signs))


def _rounding(stage: str, places: int) -> Way:
    return at(stage, lambda value, _: value.round(decimals=places))


ROUNDED_EARLY = Hypotheses(
    [_rounding(stage, places) for stage in ("residual", "prediction") for places in (1, 2, 3, 4)]
)
