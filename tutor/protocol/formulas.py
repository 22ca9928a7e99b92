"""The formulas that depend on the problem: on its method, its objective or its features.

In a formula, `{r}` stands for the quantity of that name, `{w:2}` for that of the second feature,
and `Σ[…]` for a sum over the examples. `tutor.protocol.quantities` has the other formulas.
"""

from typing import NamedTuple

from tutor.protocol.problem import Method, ObjectiveName


class Shape(NamedTuple):
    """All that the working depends on, apart from the numbers."""

    rows: int
    features: int
    bias: bool
    objective: ObjectiveName
    method: Method
    example: int  # the row, from 0, of the first SGD update
    from_means: bool = False  # the best line is found from Sxy and Sxx, not from the raw sums


def _over_features(shape: Shape, weight: str, feature: str) -> list[str]:
    return [f"{{{weight}:{j}}}·{{{feature}:{j}}}" for j in range(1, shape.features + 1)]


def prediction(shape: Shape) -> str:
    terms = _over_features(shape, "w", "x")
    return " + ".join([*terms, "{b}"] if shape.bias else terms)


def loss_factor(shape: Shape) -> str:
    factors = {"mse": "(1/{n})", "half-mse": "(1/(2·{n}))", "sse": "1", "half-sse": "(1/2)"}
    return factors[shape.objective]


def loss(shape: Shape) -> str:
    return "{sum_sq}" if shape.objective == "sse" else "{loss_factor}·{sum_sq}"


def example_loss(shape: Shape) -> str:
    if shape.method != "sgd":
        return loss(shape)
    return "(1/2)·{sq}" if shape.objective.startswith("half") else "{sq}"


def gradient_factor(shape: Shape) -> str:
    top = "1" if shape.objective.startswith("half") else "2"
    if shape.objective.endswith("mse") and shape.method != "sgd":
        return f"−({top}/{{n}})"
    return f"−{top}"


def sum_rx(shape: Shape) -> str:
    return "{rx}" if shape.method == "sgd" else "Σ[{rx}]"


def sum_r(shape: Shape) -> str:
    return "{r}" if shape.method == "sgd" else "Σ[{r}]"


def _before_the_sum(shape: Shape) -> str:
    return "−" if gradient_factor(shape) == "−1" else "{gradient_factor}·"


def weight_slope(shape: Shape) -> str:
    return _before_the_sum(shape) + ("{rx}" if shape.method == "sgd" else "{sum_rx}")


def bias_slope(shape: Shape) -> str:
    if not shape.bias:
        return "0"
    return _before_the_sum(shape) + ("{r}" if shape.method == "sgd" else "{sum_r}")


def x_rest(shape: Shape) -> str:
    return "{x}·({y} − {b})" if shape.bias else "{x}·{y}"


def new_weight(shape: Shape) -> str:
    return "{sum_x_rest}/{sum_xx}" if shape.method == "coordinate" else "{w} − {rate}·{dw}"


def new_bias(shape: Shape) -> str:
    if not shape.bias:
        return "0"
    if shape.method == "coordinate":
        return "({sum_y} − {new_w}·{sum_x})/{n}"
    return "{b} − {rate}·{db}"


def best_weight(shape: Shape) -> str:
    if shape.features > 1:
        return ""  # there is no one formula: the normal equations are solved together
    if not shape.bias:
        return "{sum_xy}/{sum_xx}"
    if shape.from_means:
        return "{sxy}/{sxx}"
    return "({n}·{sum_xy} − {sum_x}·{sum_y})/({n}·{sum_xx} − {sum_x}²)"


def best_bias(shape: Shape) -> str:
    if not shape.bias:
        return "0"
    if shape.from_means or shape.features > 1:
        return " − ".join(["{mean_y}", *_over_features(shape, "best_w", "mean_x")])
    return "({sum_y} − {best_w}·{sum_x})/{n}"


def r_squared(shape: Shape) -> str:
    if shape.features == 1 and shape.bias:
        return "{sxy}²/({sxx}·{syy})"
    return "1 − {sum_sq}/{syy}"


def curvature(shape: Shape) -> str:
    if shape.features > 1:
        return ""  # the eigenvalues of a larger matrix are not found by hand
    if not shape.bias:
        return "2·{loss_factor}·{sum_xx}"
    return "{loss_factor}·({sum_xx} + {n} + √(({sum_xx} − {n})² + 4·{sum_x}²))"
