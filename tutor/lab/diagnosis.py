"""Finds the mistakes that would make a function return what it returned."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from tutor.core.objective import MSE
from tutor.lab.probes import Arguments, agree, call, flat, parts
from tutor.marking.calculation import Hypotheses, Working
from tutor.marking.suspects import likeliest_first, suspects

Explanations = tuple[tuple[str, ...], ...]
_LOST_GRADIENT = ("does not require grad", "NoneType")


class ShapeWatch(TorchFunctionMode):
    """Notices a column meeting a flat tensor in a subtraction, wherever in the code that is."""

    widened: tuple[int, ...] | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        shapes = [tuple(arg.shape) for arg in args[:2] if isinstance(arg, Tensor)]
        compares = any(word in getattr(func, "__name__", "") for word in ("sub", "add", "mse_loss"))
        if compares and len(shapes) == 2:
            n = max([1, *shapes[0], *shapes[1]])
            if n > 1 and (n, 1) in shapes and ((n,) in shapes or (1, n) in shapes):
                self.widened = self.widened or (n, n)
        return func(*args, **(kwargs or {}))


def broadcasts(function: Callable[..., Any], arguments: Arguments) -> bool:
    with ShapeWatch() as watch, suppress(Exception):
        call(function, arguments)
    return watch.widened is not None


def lost_gradient(error: BaseException) -> bool:
    """Whether an exception comes from a parameter that autograd no longer tracks."""
    trace, held = error.__traceback__, list[object]()
    while trace:
        held += trace.tb_frame.f_locals.values()
        trace = trace.tb_next
    # A parameter that has moved from zero, and has no gradient although one was just used.
    moved = any(isinstance(v, Tensor) and v.numel() == 1 and bool(v.any()) for v in held)
    return moved and any(sign in str(error) for sign in _LOST_GRADIENT)


def _working(X: Tensor, y: Tensor, w: Tensor, b: Tensor, under: Hypotheses) -> Working:
    return Working(X, y[:, 0], w.T, b.view(1, 1), MSE).under(under)


def _descents(a: Arguments, under: Hypotheses, by_autograd: bool) -> Tensor:
    X, y = a["X"], a["y"]
    working = _working(X, y, X.new_zeros(X.shape[1], 1), X.new_zeros(()), under)
    working = replace(working, rate=a["rate"], by_autograd=by_autograd)
    for batch in a.get("batches") or [slice(None)] * a["steps"]:
        step = replace(working, x=X[batch], y=y[batch, 0])
        working = replace(step.after, previous=step.gradient)
    return working.theta


def _candidates(name: str, a: Arguments, under: Hypotheses) -> list[Tensor]:
    if name == "predict":
        return [_working(a["X"], a["X"], a["w"], a["b"], under).prediction]
    if name == "mse":
        one = a["y"].new_ones(1, 1)
        return [_working(a["prediction"], a["y"], one, 0 * one, under).loss]
    if name == "gradient":
        working = _working(a["X"], a["y"], a["w"], a["b"], under)
        return [working.gradient, replace(working, by_autograd=True).gradient]
    return [_descents(a, under, by_autograd) for by_autograd in (False, True)]


def explanations(name: str, results: Sequence[tuple[Arguments, list[Tensor]]]) -> Explanations:
    """The smallest sets of mistakes that give every one of the results."""
    for pairs in (False, True):
        common: set[tuple[str, ...]] | None = None
        for arguments, found in results:
            rows = len(arguments.get("batches", [arguments.get("y", ())])[0])
            known, values = suspects(rows, pairs, in_code=True), flat(found)
            matching = torch.zeros(len(known.ids), dtype=torch.bool)
            for candidates in _candidates(name, arguments, known.hypotheses):
                if candidates.shape[1] == len(values):
                    matching |= agree(values, candidates).all(dim=1)
            ids = {known.ids[row] for row in matching.nonzero()[:, 0].tolist()}
            common = ids if common is None else common & ids
        if common:
            return () if () in common else tuple(likeliest_first(common))
    return ()


def leaks(function: Callable[..., Any], arguments: Arguments) -> bool:
    """Whether changing one held-out row changes how any other row is scaled."""
    moved = arguments["other"].clone()
    moved[-1] += 7
    before, after = (
        parts(call(function, arguments | {"other": other})) for other in (arguments["other"], moved)
    )
    if not (before and after):
        return False
    return not all(agree(a[:-1], b[:-1]).all() for a, b in zip(before, after, strict=True))
