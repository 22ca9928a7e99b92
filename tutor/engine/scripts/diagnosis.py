"""Finds the mistakes that would make a function return what it returned."""

from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor

from tutor.engine.core.objective import MSE
from tutor.engine.marking.calculation import RIGHT, Hypotheses, Working
from tutor.engine.marking.hypotheses import likeliest_first, suspects
from tutor.engine.scripts.probes import Arguments, agree, flat

Explanations = tuple[tuple[str, ...], ...]
# Simplest first: whether two mistakes are made, whether under autograd, and in which line.
_READINGS = [
    *((False, by_autograd, "both") for by_autograd in (False, True)),
    *((False, False, part) for part in ("w", "b")),
    *((True, by_autograd, "both") for by_autograd in (False, True)),
]


def _working(X: Tensor, y: Tensor, w: Tensor, b: Tensor, under: Hypotheses) -> Working:
    return Working(X, y[:, 0], w.T, b.view(1, 1), MSE).under(under)


def _in_part(mistaken: Tensor, right: Tensor, part: str) -> Tensor:
    """Code often makes a mistake in the line for w alone, or in the line for b."""
    first, second = {"w": (mistaken, right), "b": (right, mistaken)}.get(part, (mistaken, mistaken))
    return Working.with_bias_of(first, second)


def _descents(a: Arguments, under: Hypotheses, by_autograd: bool, part: str) -> Tensor:
    X, y = a["X"], a["y"]
    working = _working(X, y, X.new_zeros(X.shape[1], 1), X.new_zeros(()), under)
    working = replace(working, rate=a["rate"], by_autograd=by_autograd)
    for batch in a.get("batches") or [slice(None)] * a["steps"]:
        step = replace(working, x=X[batch], y=y[batch, 0])
        theta = _in_part(step.updated, replace(step, hypotheses=RIGHT).updated, part)
        working = replace(step.moved(theta), previous=step.gradient)
    return working.theta


def _candidates(name: str, a: Arguments, under: Hypotheses, by_autograd: bool, part: str) -> Tensor:
    if name == "predict":
        return _working(a["X"], a["X"], a["w"], a["b"], under).prediction
    if name == "mse":
        one = a["y"].new_ones(1, 1)
        return _working(a["prediction"], a["y"], one, 0 * one, under).loss
    if name == "gradient":
        working = replace(_working(a["X"], a["y"], a["w"], a["b"], under), by_autograd=by_autograd)
        return _in_part(working.gradient, replace(working, hypotheses=RIGHT).gradient, part)
    return _descents(a, under, by_autograd, part)


def explanations(name: str, results: Sequence[tuple[Arguments, list[Tensor]]]) -> Explanations:
    """The smallest sets of mistakes that give every one of the results."""
    for pairs, by_autograd, part in _READINGS:
        common: set[tuple[str, ...]] | None = None
        for arguments, found in results:
            rows = len(arguments.get("batches", [arguments["X" if "X" in arguments else "y"]])[0])
            known, values = suspects(rows, pairs, in_code=True), flat(found)
            candidates = _candidates(name, arguments, known.hypotheses, by_autograd, part)
            if candidates.shape[1] != len(values):
                return ()
            matching = agree(values, candidates).all(dim=1).nonzero()[:, 0].tolist()
            ids = {known.ids[row] for row in matching}
            if not (common := ids if common is None else common & ids):
                break
        if common:
            return () if () in common else tuple(likeliest_first(common))
    return ()
