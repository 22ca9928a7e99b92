"""The model: a rule that turns inputs into predictions."""

from torch import Tensor

from tutor.engine.core.data import Rows


def predict(design: Tensor, theta: Tensor) -> Tensor:
    # A row of design is (x, 1) and theta is (w, b), so each entry is w*x + b.
    return theta @ design.T


def residuals(rows: Rows, theta: Tensor) -> Tensor:
    # r = y - prediction: positive where the line is too low.
    return rows.target - predict(rows.design, theta)
