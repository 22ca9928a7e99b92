"""Every quantity that is worked by hand, each defined once. No PyTorch here.

Its entry gives its name, its label, the stage that calculates it, and its formula. Hints, worked
examples, working tables and the marker's questions are all read off the formulas.
"""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tutor.protocol import formulas
from tutor.protocol.stages import Stage

# The line that a quantity is about: the one that an update starts from, the one that it ends on,
# the best one, or one whose w is nudged up or down by h.
WhichLine = Literal["", "new", "best", "above", "below"]
DependsOn = Literal["data", "line", "update"]


class Quantity(Struct, frozen=True, eq=False):
    stem: str  # its name, without the number of a row or a feature
    label: str  # {i} is the row's number, and {j} the feature's
    stage: Stage | None = None  # None for what the problem gives
    formula: str | Callable[[formulas.Shape], str] = ""
    idea: str = ""  # the first hint
    idea_in_sweep: str = ""
    depends_on: DependsOn | None = None  # by default, what its group below depends on
    line: WhichLine = ""  # set if it is always about that line
    of_bias: bool = False  # the last entry of its stage, after those of the weights
    minor: bool = False  # written out inside other formulas, with no line of its own
    confused_with: tuple[str, ...] = ()

    @property
    def per_row(self) -> bool:
        return "{i}" in self.label

    @property
    def per_feature(self) -> bool:
        return "{j}" in self.label


# The entries are laid out by hand, as a table, in the order of calculation.
# fmt: off
_OF_THE_DATA = (
    Quantity("n", "n"),
    Quantity("x", "x{i}{j}"),
    Quantity("y", "y{i}"),
    Quantity("rate", "η"),
    Quantity("h", "h"),
    Quantity("xx", "x{i}{j}²", Stage.XX, "{x}²",
        "Multiply the input by itself.", minor=True),
    Quantity("xy", "x{i}{j}·y{i}", Stage.XY, "{x}·{y}",
        "Multiply this example's input by its target.", minor=True),
    Quantity("sum_x", "Σx{j}", Stage.SUM_X, "Σ[{x}]",
        "Write down x for each example, then add them."),
    Quantity("sum_y", "Σy", Stage.SUM_Y, "Σ[{y}]",
        "Write down y for each example, then add them."),
    Quantity("sum_xx", "Σx{j}²", Stage.SUM_XX, "Σ[{xx}]",
        "Write down x² for each example, then add them."),
    Quantity("sum_xy", "Σx{j}y", Stage.SUM_XY, "Σ[{xy}]",
        "Write down x·y for each example, then add them."),
    Quantity("mean_x", "x̄{j}", Stage.MEAN_X, "Σ[{x}]/{n}",
        "Add the inputs, and divide by how many there are.", confused_with=("mean_y",)),
    Quantity("mean_y", "ȳ", Stage.MEAN_Y, "Σ[{y}]/{n}",
        "Add the targets, and divide by how many there are.", confused_with=("mean_x",)),
    Quantity("sxx", "Sxx{j}", Stage.SXX, "Σ[({x} − {mean_x})²]",
        "Take the mean off every x, square what is left, and add.", confused_with=("sum_xx",)),
    Quantity("sxy", "Sxy{j}", Stage.SXY, "Σ[({x} − {mean_x})·({y} − {mean_y})]",
        "Take its mean off each column, multiply row by row, and add.", confused_with=("sum_xy",)),
    Quantity("syy", "Syy", Stage.SYY, "Σ[({y} − {mean_y})²]",
        "Take the mean off every y, square what is left, and add."),
    Quantity("best_w", "best w{j}", Stage.BEST, formulas.best_weight,
        "At the best line every derivative is zero. Solve those equations together."),
    Quantity("best_b", "best b", Stage.BEST, formulas.best_bias,
        "Use the w that you have just found. The best b is the average of what w·x leaves over.",
        of_bias=True),
    Quantity("correlation", "correlation{j}", Stage.CORRELATION, "{sxy}/√({sxx}·{syy})",
        "Compare how x and y vary together with how much each varies alone.",
        confused_with=("r_squared", "best_w")),
    Quantity("curvature", "λ", Stage.CURVATURE, formulas.curvature,
        "λ is the steepest curvature of the loss: its second derivatives' largest eigenvalue."),
    Quantity("stable_rate", "largest stable η", Stage.STABLE_RATE, "2/{curvature}",
        "A step multiplies the error in the steepest direction by 1 − η·λ. Keep that above −1."),
)

_LOSS = Quantity("loss", "loss", Stage.LOSS, formulas.loss,
    "Find each prediction, then its residual, and square it. Then combine the squares.",
    confused_with=("example_loss",))
_EXAMPLE_LOSS = Quantity("example_loss", "its loss", Stage.EXAMPLE_LOSS, formulas.example_loss,
    "Find this example's prediction, then its residual, and square it.", confused_with=("loss",))
_OF_A_LINE = (
    Quantity("w", "w{j}"),
    Quantity("b", "b", of_bias=True),
    Quantity("yhat", "ŷ{i}", Stage.PREDICTION, formulas.prediction,
        "Put the input into the line: multiply by the weight, then add the bias if there is one.",
        confused_with=("r",)),
    Quantity("r", "r{i}", Stage.RESIDUAL, "{y} − {yhat}",
        "A residual is the target minus the prediction. It is positive when the line is too low.",
        confused_with=("yhat", "sq")),
    Quantity("mean_r", "mean of r", Stage.MEAN_RESIDUAL, "Σ[{r}]/{n}",
        "Add the residuals, signs and all, and divide by how many there are.",
        confused_with=("mae",)),
    Quantity("sq", "r{i}²", Stage.SQUARE, "{r}²",
        "Multiply the residual by itself.", minor=True),
    Quantity("sum_sq", "Σr²", Stage.SUM_OF_SQUARES, "Σ[{sq}]",
        "Square each residual, then add the squares.", minor=True),
    Quantity("loss_factor", "factor before Σ", Stage.LOSS_FACTOR, formulas.loss_factor,
        "This is all that stands in front of the sum in the loss.",
        depends_on="data", minor=True),
    _LOSS,
    _EXAMPLE_LOSS,
    Quantity("rmse", "RMSE", Stage.RMSE, "√({sum_sq}/{n})",
        "RMSE is the square root of the mean of the squared residuals."),
    Quantity("mae", "MAE", Stage.MAE, "Σ[|{r}|]/{n}",
        "Drop the sign of each residual, and average what is left.",
        confused_with=("mean_r", "rmse", "loss")),
    Quantity("r_squared", "R²", Stage.R_SQUARED, formulas.r_squared,
        "R² is the share of the spread of y that the best line accounts for.",
        line="best", confused_with=("correlation",)),
)

_NUDGED = "Move w by h and hold all else still. Then work the loss out from the beginning."
_OF_AN_UPDATE = (
    replace(_LOSS, stem="loss_above", label="L(w + h)", line="above", idea=_NUDGED,
        confused_with=("loss_below",)),
    replace(_LOSS, stem="loss_below", label="L(w − h)", line="below", idea=_NUDGED,
        confused_with=("loss_above",)),
    Quantity("central", "slope", Stage.CENTRAL, "({loss_above} − {loss_below})/(2·{h})",
        "Slope is rise over run. The run goes from w − h to w + h."),
    Quantity("rx", "r{i}·x{i}{j}", Stage.RX, "{r}·{x}",
        "Multiply this example's residual by its input.", minor=True),
    Quantity("sum_rx", "Σ(r·x{j})", Stage.SUM_RX, formulas.sum_rx,
        "Multiply each residual by its own x, then add the products.", minor=True),
    Quantity("sum_r", "Σr", Stage.SUM_R, formulas.sum_r,
        "Add the residuals, signs and all.", minor=True),
    Quantity("gradient_factor", "factor before Σ", Stage.GRADIENT_FACTOR, formulas.gradient_factor,
        "This is all that stands in front of the sum in the derivative, sign too.",
        depends_on="data", minor=True),
    Quantity("dw", "∂L/∂w{j}", Stage.GRADIENT, formulas.weight_slope,
        "Raising w lifts a prediction in proportion to its x, so r is multiplied by x.",
        confused_with=("sum_rx",)),
    Quantity("db", "∂L/∂b", Stage.GRADIENT, formulas.bias_slope,
        "Raising b lifts every prediction by the same amount, so each residual counts alike.",
        of_bias=True, confused_with=("sum_r",)),
    Quantity("x_rest", "x{i}·(y{i} − b)", Stage.X_REST, formulas.x_rest,
        "Take b off this example's target, then multiply by its input.", minor=True),
    Quantity("sum_x_rest", "Σ(x·(y − b))", Stage.SUM_X_REST, "Σ[{x_rest}]",
        "Take b off every target, multiply by its input, and add."),
    Quantity("new_w", "new w{j}", Stage.UPDATED, formulas.new_weight,
        "Start from the old w and take a small step against its derivative.",
        "Hold b still and take it off every target. Then fit w·x to what is left.",
        confused_with=("best_w",)),
    Quantity("new_b", "new b", Stage.UPDATED, formulas.new_bias,
        "Start from the old b and take a small step against its derivative.",
        "Use the w that you have just found. The best b is the average of what w·x leaves over.",
        of_bias=True, confused_with=("best_b",)),
    replace(_EXAMPLE_LOSS, stem="new_example_loss", label="its new loss", line="new",
        stage=Stage.LAST_EXAMPLE_LOSS, confused_with=("new_loss",)),
)
# fmt: on

_GROUPS: dict[DependsOn, tuple[Quantity, ...]] = {
    "data": _OF_THE_DATA,
    "line": _OF_A_LINE,
    "update": _OF_AN_UPDATE,
}
QUANTITIES = {
    quantity.stem: replace(quantity, depends_on=quantity.depends_on or depends_on)
    for depends_on, group in _GROUPS.items()
    for quantity in group
}
