"""Optimizers: four ways to find parameters with a low loss."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy
import torch
from torch import Tensor

from tutor.engine.core.data import Rows
from tutor.engine.core.model import residuals
from tutor.engine.core.objective import MSE, Objective, gradient, loss

Status = Literal["solved", "finished", "diverging", "unstable"]

# Directions this much flatter than the steepest are rounding noise: a column is redundant.
REDUNDANT = 1e-13
UPDATES_PER_CHECK = 250


def gradient_step(rows: Rows, theta: Tensor, rate: float, objective: Objective = MSE) -> Tensor:
    # Every derivative is taken at the old theta; then all parameters move at once.
    # Given one example this is SGD, given a few a minibatch, given all a batch step.
    return theta - rate * gradient(rows, theta, objective)


def coordinate_sweep(rows: Rows, theta: Tensor) -> Tensor:
    theta = theta.clone()
    for j, column in enumerate(rows.design.T):  # the weights first, then the bias
        if column @ column > 0:
            # The residuals are taken afresh, so b is solved with the new w.
            theta[j] += column @ residuals(rows, theta) / (column @ column)
    return theta


def least_squares(rows: Rows) -> Tensor:
    # Centred columns of equal length keep the solver accurate in any units.
    centred, lengths = rows.centred(), column_lengths(rows)
    scaled = centred.design / lengths
    theta = torch.zeros_like(lengths)
    for _ in range(2):  # the second pass removes the rounding error of the first
        r = residuals(centred, theta)[:, None]
        # The default driver can go silently wrong when a column is redundant.
        fit = torch.linalg.lstsq(scaled, r, rcond=REDUNDANT, driver="gelsd")
        theta += fit.solution[:, 0] / lengths
    if rows.bias:  # the best line passes through the means
        x_mean, y_mean = rows.means
        theta[-1] += y_mean - theta @ x_mean
    return theta


def column_lengths(rows: Rows) -> Tensor:
    """The length of each centred column, but never so small as to magnify rounding error."""
    rounding = torch.finfo(torch.float64).eps * rows.design.norm(dim=0)
    lengths = torch.maximum(rows.centred().design.norm(dim=0), rounding / REDUNDANT)
    return torch.where(lengths > 0, lengths, 1.0)


def ordered_batches(count: int, size: int, first: int = 0) -> Iterator[slice]:
    """The examples as they are listed, from `first`, round and round."""
    while True:
        for row in range(first, count, size):
            yield slice(row, row + size)
        first = 0


def sampled_examples(count: int, seed: int) -> Iterator[slice]:
    """One example at a time, drawn with replacement."""
    # RandomState promises the same numbers in every version; PyTorch's generator does not.
    generator = numpy.random.RandomState(seed)
    while True:
        for row in generator.randint(count, size=UPDATES_PER_CHECK).tolist():
            yield slice(row, row + 1)


def shuffled_batches(count: int, size: int, seed: int) -> Iterator[Tensor]:
    generator = numpy.random.RandomState(seed)
    while True:  # each pass is an epoch: every example once, in a fresh order
        order = torch.from_numpy(generator.permutation(count))
        for first in range(0, count, size):
            yield order[first : first + size]


def gradient_descent(
    batches: Iterable[Rows], theta: Tensor, rate: float, objective: Objective = MSE
) -> Iterator[Tensor]:
    for batch in batches:
        theta = gradient_step(batch, theta, rate, objective)
        yield theta


def coordinate_descent(rows: Rows, theta: Tensor) -> Iterator[Tensor]:
    while True:
        theta = coordinate_sweep(rows, theta)
        yield theta


@dataclass(frozen=True, eq=False)
class Run:
    """The parameters before any update and after each one, with their loss on all the rows."""

    path: Tensor
    losses: Tensor
    status: Status

    @property
    def steps(self) -> int:
        return len(self.path) - 1


def follow(
    updates: Iterator[Tensor],
    rows: Rows,
    start: Tensor,
    steps: int,
    objective: Objective = MSE,
    noisy: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Run:
    """Take `steps` updates, or fewer if the safety stop ends the run."""
    path, losses = [start[None]], [loss(rows.reduced, start[None], objective)]
    # Both bounds must be passed, since data in large units starts with a large loss.
    ceiling = max(1e12, 1e6 * losses[0].item())
    for done in range(0, steps, UPDATES_PER_CHECK):
        thetas = torch.stack(list(islice(updates, min(UPDATES_PER_CHECK, steps - done))))
        scores = loss(rows.reduced, thetas, objective)
        unsafe = (~scores.isfinite() | (scores > ceiling)).nonzero()
        kept = int(unsafe[0]) + 1 if len(unsafe) else len(scores)
        path.append(thetas[:kept])
        losses.append(scores[:kept])
        if len(unsafe):
            return Run(torch.cat(path), torch.cat(losses), "unstable")
        if progress:
            progress(done + kept)
    curve = torch.cat(losses)
    size = loss(rows.reduced, torch.zeros_like(start), objective).item()
    growing = steps > 0 and _is_growing(curve, size, noisy)
    return Run(torch.cat(path), curve, "diverging" if growing else "finished")


def _is_growing(losses: Tensor, size: float, noisy: bool) -> bool:
    last = losses[-1].item()
    if noisy:  # sampled updates jitter, so one rise means nothing
        return last > max(losses[0].item(), size, 10 * losses.min().item())
    rounding = 1e-12 * (last + math.sqrt(last * size)) + 1e-24 * size
    return last > losses[-2].item() + rounding
