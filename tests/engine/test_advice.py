"""The advice on a run names its cause, on any data."""

from itertools import repeat

import pytest
import torch

from tutor.engine.advice import EndedDescent, explain
from tutor.engine.core import optimizers
from tutor.engine.core.data import Rows, tensor

NEAR, YEARS = [[-1], [0], [2]], [[1999], [2000], [2002]]


@pytest.mark.parametrize(
    ("x", "rate", "steps", "causes"),
    [
        (NEAR, 0.2, 200, ["converged"]),
        (NEAR, 0.2, 2, ["too-slow"]),
        (NEAR, 1e-4, 200, ["too-slow"]),
        (NEAR, 1, 200, ["rate-too-large"]),
        (YEARS, 0.1, 200, ["rate-too-large", "unscaled"]),
        (YEARS, 1e-7, 200, ["unscaled"]),
        ([[1.7e12], [1.7e12 + 1], [1.7e12 + 3]], 1e-25, 200, ["unscaled"]),
        ([[-1, -1.01], [0, 0.02], [1, 1]], 0.2, 200, ["collinear"]),
    ],
)
def test_causes(x, rate, steps, causes):
    rows = Rows.of(tensor(x), tensor([1, 4, 6]))
    start = torch.zeros_like(rows.design[0])
    updates = optimizers.gradient_descent(repeat(rows), start, rate)
    run = optimizers.follow(updates, rows, start, steps)
    names = "ab"[: len(x[0])]
    found = explain(EndedDescent(rows, names, rate, run.steps, run.losses[-1].item(), run.status))
    assert [finding.cause for finding in found] == causes
