"""How each quantity is worked by hand: the hints that climb from the idea to the solution."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tutor.engine.marking import quantities
from tutor.engine.marking.calculation import Working, split_name
from tutor.protocol.names import label
from tutor.protocol.numerals import operand, show
from tutor.protocol.problem import Problem

MOST_TERMS = 8


class Recipe(NamedTuple):
    idea: str
    formula: str
    numbers: str  # the formula with this problem's numbers in it
    lead: str = ""  # what must be worked out first


def hints(problem: Problem, name: str) -> list[str]:
    """The last hint is the worked solution."""
    answer = quantities.value(problem, name)
    answer = 0.0 if abs(answer) < 1e-13 else answer
    stem, number = split_name(name)
    if stem not in _RECIPES:
        return [f"It comes to {show(answer, 6)}."]
    idea, formula, numbers, lead = _RECIPES[stem](quantities.working(problem), max(number - 1, 0))
    shown = label(name, one_example=problem.method == "sgd")
    filled = f"{lead} {shown} = {numbers}".strip()
    return [idea, f"{shown} = {formula}", filled, f"{filled} = {show(answer, 6)}"]


def _added(terms: Iterable[str], total: float) -> str:
    listed = list(terms)
    if len(listed) > MOST_TERMS:
        return operand(total, 6)
    return listed[0] if len(listed) == 1 else f"({' + '.join(listed)})"


def _residuals(s: Working, prefix: str = "") -> str:
    if len(s.y) > MOST_TERMS:
        return ""
    predictions = ", ".join(show(value, 6) for value in s.prediction[0].tolist())
    residuals = ", ".join(show(round(value, 12), 6) for value in s.residual[0].tolist())
    return f"{prefix}ŷ = {predictions}, so r = {residuals}."


def _r(s: Working) -> list[str]:
    return [operand(round(value, 12), 6) for value in s.residual[0].tolist()]


def _x(s: Working, column: int = 0) -> list[str]:
    return [operand(value, 6) for value in s.x[:, column].tolist()]


def _y(s: Working) -> list[str]:
    return [operand(value, 6) for value in s.y.tolist()]


def _products(left: list[str], right: list[str], total: float) -> str:
    return _added((f"{a}·{b}" for a, b in zip(left, right, strict=True)), total)


def _front(s: Working, n: str, of_gradient: bool) -> str:
    """What stands before the sum."""
    averaged, halved = s.objective.averaged and not s.sampled_from, s.objective.halved
    if of_gradient:
        top = "1" if halved else "2"
        return f"−({top}/{n})·" if averaged else "−" if halved else "−2·"
    if averaged:
        return f"(1/(2·{n}))·" if halved else f"(1/{n})·"
    return "(1/2)·" if halved else ""


def _squares(s: Working) -> str:
    return _added((f"{r}²" for r in _r(s)), s.sum_of_squares.item())


def _prediction(s: Working, row: int) -> Recipe:
    pairs = zip(s.w[0].tolist(), s.x[row].tolist(), strict=True)
    terms = [f"{operand(w, 6)}·{operand(x, 6)}" for w, x in pairs] + [operand(s.b.item(), 6)]
    idea = "Put this example's input into the line: multiply by the weight, then add the bias."
    return Recipe(idea, "w·x + b", " + ".join(terms))


def _residual(s: Working, row: int) -> Recipe:
    idea = "A residual is the target minus the prediction. It is positive when the line is too low."
    numbers = f"{show(s.y[row].item(), 6)} − ({_prediction(s, row).numbers})"
    return Recipe(idea, "y − ŷ, where ŷ = w·x + b", numbers)


def _loss(s: Working, prefix: str = "") -> Recipe:
    total = "r²" if s.sampled_from else "Σr²"
    idea = "Find each prediction, then its residual, and square it."
    if not s.sampled_from:
        idea += " Then average the squares." if s.objective.averaged else " Then add the squares."
    numbers = _front(s, str(len(s.y)), False) + _squares(s)
    formula = f"{_front(s, 'n', False)}{total}, where r = y − (w·x + b)"
    return Recipe(idea, formula, numbers, _residuals(s, prefix))


def _moved_loss(s: Working) -> Recipe:
    weights = ", ".join(show(w, 6) for w in s.w[0].tolist())
    recipe = _loss(s, f"At w = {weights} and b = {show(s.b.item(), 6)}: ")
    return recipe._replace(idea=f"The line has moved, so start again from there. {recipe.idea}")


def _slope(s: Working, column: int | None) -> Recipe:
    s = s.seen
    total = "" if s.sampled_from else "Σ"
    if column is None:
        idea = "Raising b lifts every prediction by the same amount, so each residual counts alike."
        inner, numbers = "r", _added(_r(s), s.sum_r.item())
    else:
        idea = "Raising w lifts a prediction in proportion to its x, so r is multiplied by x."
        inner, numbers = "(r·x)", _products(_r(s), _x(s, column), s.sum_rx[0, column].item())
    formula = f"{_front(s, 'n', True)}{total}{inner}, where r = y − (w·x + b)"
    return Recipe(idea, formula, _front(s, str(len(s.y)), True) + numbers, _residuals(s))


def _step(s: Working, column: int) -> Recipe:
    name = "b" if column < 0 else "w"
    if s.method == "coordinate":
        return _solved_bias(s, s.updated[0, 0].item()) if column < 0 else _solved_weight(s)
    old, slope = show(s.theta[0, column].item(), 6), operand(s.gradient[0, column].item(), 6)
    idea = f"Start from the old {name} and take a small step against its derivative."
    return Recipe(
        idea,
        f"{name} − η·{label('d' + name, s.method == 'sgd')}",
        f"{old} − {show(s.rate, 6)}·{slope}",
    )


def _solved_weight(s: Working) -> Recipe:
    rest = [operand(value, 6) for value in s.rest[0].tolist()]
    top = _products(_x(s), rest, s.sum_x_rest.item())
    bottom = _added((f"{x}²" for x in _x(s)), s.sum_xx.item())
    idea = "Hold b still and take it off every target. Then fit w·x to what is left."
    return Recipe(idea, "Σ(x·(y − b)) / Σx²", f"{top} / {bottom}")


def _solved_bias(s: Working, w: float) -> Recipe:
    idea = "Use the w that you have just found. The best b is the average of what w·x leaves over."
    numbers = f"({show(s.sum_y.item(), 6)} − {operand(w, 6)}·{operand(s.sum_x.item(), 6)})"
    return Recipe(idea, "mean(y − w·x) = (Σy − w·Σx)/n", f"{numbers}/{len(s.y)}")


def _best_weight(s: Working) -> Recipe:
    n = len(s.y)
    x, y, xx, xy = (operand(v.item(), 8) for v in (s.sum_x, s.sum_y, s.sum_xx, s.sum_xy))
    if not s.bias:
        return Recipe("Set ∂L/∂w to zero and solve for w.", "Σxy / Σx²", f"{xy}/{xx}")
    idea = "Both derivatives are zero, so w·Σx² + b·Σx = Σxy and w·Σx + b·n = Σy. Eliminate b."
    formula = "(n·Σxy − Σx·Σy) / (n·Σx² − (Σx)²)"
    return Recipe(idea, formula, f"({n}·{xy} − {x}·{y}) / ({n}·{xx} − {x}²)")


def _central(s: Working) -> Recipe:
    above, below = (show(s.nudged_loss(sign).item(), 8) for sign in (1, -1))
    idea = "Slope is rise over run. The run goes from w − h to w + h."
    return Recipe(idea, "(L(w + h) − L(w − h)) / (2·h)", f"({above} − {below}) / (2·{show(s.h)})")


def _nudged(s: Working, sign: int) -> Recipe:
    theta = s.theta.clone()
    theta[0, 0] += sign * s.h
    return _moved_loss(s.moved(theta))


def _column_sum(what: str, formula: str, numbers: str) -> Recipe:
    return Recipe(f"Write down {what} for each example, then add them.", formula, numbers)


_RECIPES: dict[str, Callable[[Working, int], Recipe]] = {
    "yhat": _prediction,
    "r": _residual,
    "sq": lambda s, i: Recipe("Multiply the residual by itself.", "(y − ŷ)²", f"{_r(s)[i]}²"),
    "mean_r": lambda s, _: Recipe(
        "Add the residuals, signs and all, and divide by how many there are.",
        "(1/n)·Σr",
        f"{_added(_r(s), s.sum_r.item())}/{len(s.y)}",
        _residuals(s),
    ),
    "loss": lambda s, _: _loss(s),
    "rmse": lambda s, _: Recipe(
        "RMSE is the square root of the mean of the squared residuals.",
        "√MSE = √((1/n)·Σr²)",
        f"√({_squares(s)}/{len(s.y)})",
        _residuals(s),
    ),
    "example_loss": lambda s, _: _loss(s.seen),
    "new_example_loss": lambda s, _: _moved_loss(s.after.seen),
    "new_loss": lambda s, _: _moved_loss(s.after),
    "loss_above": lambda s, _: _nudged(s, 1),
    "loss_below": lambda s, _: _nudged(s, -1),
    "central": lambda s, _: _central(s),
    "dw": _slope,
    "db": lambda s, _: _slope(s, None),
    "new_w": _step,
    "new_b": lambda s, _: _step(s, -1),
    "best_w": lambda s, _: _best_weight(s),
    "best_b": lambda s, _: _solved_bias(s, s.best[0, 0].item()),
    "sum_x": lambda s, _: _column_sum("x", "x₁ + x₂ + …", _added(_x(s), s.sum_x.item())),
    "sum_y": lambda s, _: _column_sum("y", "y₁ + y₂ + …", _added(_y(s), s.sum_y.item())),
    "sum_xx": lambda s, _: _column_sum(
        "x²", "x₁² + x₂² + …", _added((f"{x}²" for x in _x(s)), s.sum_xx.item())
    ),
    "sum_xy": lambda s, _: _column_sum(
        "x·y", "x₁·y₁ + x₂·y₂ + …", _products(_x(s), _y(s), s.sum_xy.item())
    ),
}
