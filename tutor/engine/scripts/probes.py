"""The inputs that each function is tried on, smallest first, and the right results."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from tutor.engine.core import objective, optimizers
from tutor.engine.core.data import Rows, Scaler, tensor
from tutor.protocol.randomness import Dice

Arguments = dict[str, Any]
DESCENTS = ("descend", "borrowed_fit", "descend_autograd", "descend_module")
# Square X hides a missing transpose no longer than the next shape.
_SHAPES = ((2, 1), (3, 1), (5, 1), (4, 2), (3, 3), (23, 4))


def _split(theta: Tensor) -> tuple[Tensor, Tensor]:
    return theta[:-1, None], theta[-1]


def _gradient(X: Tensor, y: Tensor, w: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    theta = torch.cat([w.flatten(), tensor(b).flatten()])
    return _split(objective.gradient(Rows.of(X, y.flatten()), theta))


def _descend(X: Tensor, y: Tensor, rate: float, batches: Sequence[Any]) -> tuple[Tensor, Tensor]:
    rows, start = Rows.of(X, y.flatten()), X.new_zeros(X.shape[1] + 1)
    return _split([start, *optimizers.gradient_descent(map(rows.take, batches), start, rate)][-1])


def _standardize(train: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
    scaler = Scaler.fit(train)
    return scaler.apply(train), scaler.apply(other)


# Helpers come before the functions that are likely to call them.
REFERENCE: dict[str, Callable[..., Any]] = {
    "predict": lambda X, w, b: X @ w + b,
    "mse": lambda prediction, y: ((y - prediction) ** 2).mean(),
    "gradient": _gradient,
    **dict.fromkeys(
        DESCENTS, lambda X, y, rate, steps: _descend(X, y, rate, [slice(None)] * steps)
    ),
    "descend_minibatch": _descend,
    "standardize": _standardize,
}


@lru_cache
def probes(name: str) -> list[Arguments]:
    return [_arguments(name, index, n, d) for index, (n, d) in enumerate(_SHAPES)]


def _arguments(name: str, index: int, n: int, d: int) -> Arguments:
    dice = Dice(f"{n}/{d}")
    choices = [value / 10 for value in range(-29, 40) if value % 10]

    def numbers(*shape: int) -> Tensor:
        return tensor([dice.pick(choices) for _ in range(torch.Size(shape).numel())]).view(shape)

    X, y, w, b = numbers(n, d), numbers(n, 1), numbers(d, 1), numbers()
    if n == 2:  # small enough to follow by hand
        X, y, w, b = tensor([[1], [3]]), tensor([[4], [1]]), tensor([[2]]), tensor(-1)
    rate, steps = (0.1, 0.03, 0.02)[min(index, 2)], (1, 2, 3, 3, 4, 12)[index]
    sizes = [min(n, 3)] * steps if d == 1 else [1 + k % n for k in range(1, steps + 1)] + [1]
    batches = [torch.tensor(dice.shuffled(range(n))[:size]) for size in sizes]
    if name in DESCENTS:
        return {"X": X, "y": y, "rate": rate, "steps": steps}
    each: dict[str, Arguments] = {
        "predict": {"X": X, "w": w, "b": b},
        "mse": {"prediction": X @ w + b, "y": y},
        "gradient": {"X": X, "y": y, "w": w, "b": b},
        "descend_minibatch": {"X": X, "y": y, "rate": rate, "batches": batches},
        "standardize": {"train": X, "other": 2 * numbers(n + 1, d) + 1},
    }
    return each[name]


def call(function: Callable[..., Any], arguments: Arguments) -> Any:
    """On copies, since working in place is allowed."""

    def copy(value: Any) -> Any:
        if isinstance(value, list):
            return [copy(item) for item in value]
        return value.clone() if isinstance(value, Tensor) else value

    with torch.enable_grad():
        return function(*map(copy, arguments.values()))


def parts(result: Any) -> list[Tensor] | None:
    """A result as float64 tensors, or None if it is not made of numbers."""
    items = result if isinstance(result, tuple | list) else [result]
    try:
        return [tensor(item).detach() for item in items]
    except (TypeError, ValueError, RuntimeError):
        return None


def agree(found: Tensor, wanted: Tensor) -> Tensor:
    """Loosely enough for float32 along the way. No mistake is that small."""
    found = found + torch.zeros_like(wanted)  # older PyTorch does not broadcast this one
    return torch.isclose(found, wanted, rtol=2e-5, atol=2e-6, equal_nan=True)


def flat(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([each.flatten() for each in tensors])
