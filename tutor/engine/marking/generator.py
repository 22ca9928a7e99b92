"""Fresh problems whose numbers suit paper, and on which no single mistake goes unnoticed."""

from functools import lru_cache

import torch
from msgspec.structs import replace
from torch import Tensor

from tutor.engine.marking import quantities
from tutor.engine.marking.hypotheses import suspects
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Problem, Source
from tutor.protocol.randomness import Dice

# With two rows 2/n is 1, and with three the averages never end.
ROWS = 4
MOST_DRAWS = 2000
_INPUTS = (-3, -2, -1, 2, 3, 4, 5, 1, 6)
_ENDING_DIVISORS = (20, 25, 40, 50, 80, 100, 125, 200)


def generate(template: Problem, asks: tuple[str, ...], seed: str) -> Problem:
    """The template's method and objective, on new data and from a new start."""
    dice = Dice(seed)
    template = Problem(objective=template.objective, method=template.method, bias=template.bias)
    for _ in range(MOST_DRAWS):
        problem = _draw(dice, template, asks)
        if not hidden_mistakes(problem, asks):
            return problem
    raise UserError(f"No problem can be drawn that shows every mistake in {', '.join(asks)}.")


def _draw(dice: Dice, template: Problem, asks: tuple[str, ...]) -> Problem:
    x = _inputs(dice, template, asks)
    w = dice.pick((-2, -1, 2, 3, 0.5, 1.5))
    b = dice.pick((-3, -2, -1, 1, 2, 3, 4)) * template.bias
    # Whole targets near the line keep the residuals, and so their squares, small.
    y = [float(int(w * value + b) + dice.pick((-4, -3, -2, -1, 2, 3, 4, 5))) for value in x]
    return replace(
        template,
        data=Source(x=tuple(map(float, x)), y=tuple(y)),
        w=float(w),
        b=float(b),
        rate=dice.pick((0.1, 0.05, 0.02) if template.method == "batch" else (0.1, 0.05, 0.01)),
        example=dice.pick(range(1, ROWS + 1)),
        h=dice.pick((0.5, 1.0)),
    )


def _inputs(dice: Dice, template: Problem, asks: tuple[str, ...]) -> list[int]:
    """Distinct inputs. Where the answer is a quotient, its decimals come to an end."""
    solves_line = any(name.startswith("best") for name in asks)
    while True:
        x = sorted({dice.pick(_INPUTS) for _ in range(ROWS)})
        divisor = sum(value**2 for value in x)
        if solves_line and template.bias:
            divisor = ROWS * divisor - sum(x) ** 2
        divides = solves_line or template.method == "coordinate"
        if len(x) == ROWS and (divisor in _ENDING_DIVISORS or not divides):
            return x


def _effects(problem: Problem, asks: tuple[str, ...]) -> Tensor:
    """How far each single mistake moves each answer, as a share of the right value."""
    working = quantities.working(problem).under(suspects(ROWS, pairs=False).hypotheses)
    values = torch.stack([quantities.values(problem, name, working) for name in asks])
    return (values - values[:, :1]).abs() / values[:, :1].abs().clamp(min=1e-6)


@lru_cache(maxsize=64)
def _can_matter(shape: Problem, asks: tuple[str, ...]) -> Tensor:
    """Which mistakes can change which answer, found on numbers with no coincidences."""
    data = Source(x=(-1.37, 0.61, 2.23, 3.89), y=(2.71, -3.14, 9.97, 0.58))
    general = replace(shape, data=data, w=1.19, b=-0.83, rate=0.037)
    # A residual's sign decides whether some mistakes show, so both signs are tried.
    mirrored = replace(general, data=Source(x=data.x, y=(-7.3, 4.1, -1.7, 11.3)))
    return (_effects(general, asks) > 1e-9) & (_effects(mirrored, asks) > 1e-9)


def hidden_mistakes(problem: Problem, asks: tuple[str, ...]) -> set[str]:
    """The mistakes that would still give a right answer, to three digits."""
    p = problem
    example = p.example if p.method == "sgd" else 1
    shape = Problem(objective=p.objective, method=p.method, bias=p.bias, example=example)
    hidden = (_can_matter(shape, asks) & (_effects(problem, asks) < 0.005)).any(dim=0)
    ids = suspects(ROWS, pairs=False).ids
    return {ids[row][0] for row in hidden.nonzero()[:, 0].tolist()}
