"""The lab's final table: each fit is scaled, trained and scored by the learner's own functions."""

import math
from collections.abc import Sequence
from itertools import islice

import torch

from tutor.engine import preparation
from tutor.engine.core.data import Rows
from tutor.engine.core.optimizers import least_squares
from tutor.engine.scripts.lab.workfile import Workfile
from tutor.protocol.problem import Problem

NEEDED = ("predict", "mse", "descend", "descend_minibatch", "standardize")


def scores_of(work: Workfile, problem: Problem, names: Sequence[str]) -> dict[str, float]:
    """Each name is a part of the data and a score, as in `test_rmse`."""
    prepared = preparation.data_for(problem)
    examples, y = prepared.examples, prepared.y[:, None]
    parts = {
        "train": slice(len(y)),
        "validation": prepared.held_out[0],
        "test": prepared.held_out[1],
    }
    X, every_x = prepared.x, torch.cat([prepared.x, examples.x[len(y) :]])
    if problem.standardize:
        X, every_x = work.results("standardize", X, every_x)
    if problem.method == "batch":
        w, b = work.results("descend", X, y, problem.rate, problem.steps)
    elif problem.method in ("sgd", "minibatch"):
        chosen = islice(preparation.batches(problem, len(y)), problem.steps)
        batches = [torch.arange(len(y))[rows] for rows in chosen]
        w, b = work.results("descend_minibatch", X, y, problem.rate, batches)
    elif problem.method == "baseline":
        w, b = X.new_zeros(X.shape[1], 1), y.mean()
    else:
        best = least_squares(Rows.of(X, prepared.y))
        w, b = best[:-1, None], best[-1]
    scores = {}
    for name in names:
        part, _, score = name.partition("_")
        (prediction,) = work.results("predict", every_x[parts[part]], w, b.reshape(()))
        (mse,) = work.results("mse", prediction, examples.y[parts[part], None])
        scores[name] = math.sqrt(mse.item()) if score == "rmse" else mse.item()
    return scores
