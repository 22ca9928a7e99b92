"""What can be derived, and the lines that lead there.

The same lines are shown as hints and solutions, and are read by the marker as the right ones.
"""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

from tutor.protocol.expansion import rule
from tutor.protocol.formulas import Shape
from tutor.protocol.problem import Method, ObjectiveName

# What a derivation needs next. It follows from how the last line looks, and picks the hint.
Task = Literal[
    "write-out", "enter-sum", "chain-rule", "inner", "tidy",
    "differentiate", "residual", "split", "gather", "divide", "nothing",
]  # fmt: skip

# For each equation: the parameter whose derivative is set to zero, and what is asked for.
_EQUATIONS = {
    "solve-w": ("w", "the best w when b is held still"),
    "solve-b": ("b", "the best b when w is held still"),
    "origin-slope": ("w", "the best w for a line through the origin"),
    "normal-w": ("w", "the first normal equation"),
    "normal-b": ("b", "the second normal equation"),
    "best-w": ("w", "the best w"),
    "best-b": ("b", "the best b"),
}
# The quantities that have a name of their own in formulas.
STATISTICS = {"x\u0304": "mean_x", "y\u0304": "mean_y", "Sxx": "sxx", "Sxy": "sxy", "Syy": "syy"}
# Those that can be typed as a formula, but have no derivation: for any features, and for one.
_OF_RESIDUALS = ("rmse", "mae", "mean_r", "sum_r", "sum_sq")
_OF_ONE_FEATURE = (
    *STATISTICS.values(),
    *("correlation", "r_squared", "sum_rx", "sum_x", "sum_y", "sum_xx", "sum_xy"),
)
_OF_PARAMETER = re.compile(r"(d|new_)(w\d*|b)")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class WorkedStep(NamedTuple):
    task: Task
    idea: str
    line: str


class Goal(Struct, frozen=True, omit_defaults=True):
    """`name` is an equation to solve, such as `solve-w`, or a quantity, such as `dw` or `loss`."""

    name: str
    one_example: bool = False
    objective: ObjectiveName = "mse"
    has_bias: bool = True
    features: int = 1
    # The problem's own numbers, which may be written in place of n and η.
    count: int = 0
    rate: float = 0.0
    # For working with the data put in: each example's features, and then its target.
    examples: tuple[tuple[float, ...], ...] = ()
    tolerance: float = 0.0  # the share by which such working may be out, for its rounding
    spread_divisor: str = "n − 1"  # of a variance or a covariance

    @property
    def exists(self) -> bool:
        if self.is_equation or self.name in _OF_ONE_FEATURE:
            return self.features == 1
        return self.name in ("loss", *_OF_RESIDUALS) or bool(_OF_PARAMETER.fullmatch(self.name))

    @property
    def is_equation(self) -> bool:
        return self.name in _EQUATIONS

    @property
    def is_derivative(self) -> bool:
        return self.name.startswith("d")

    @property
    def is_update(self) -> bool:
        return self.name.startswith("new_")

    @property
    def bias(self) -> bool:
        return self.has_bias and self.name != "origin-slope"

    @property
    def halved(self) -> bool:
        return self.objective.startswith("half")

    @property
    def averaged(self) -> bool:
        return self.objective.endswith("mse") and not self.one_example

    @property
    def parameter(self) -> str:
        """The one that is differentiated by, updated or solved for; or nothing."""
        if self.is_equation:
            return _EQUATIONS[self.name][0]
        found = _OF_PARAMETER.fullmatch(self.name)
        return found[2] if found else ""

    @property
    def loss_letter(self) -> str:
        return "ℓ" if self.one_example else "L"

    @property
    def partial(self) -> str:
        return f"∂{self.loss_letter}/∂{self.parameter}".translate(_LOWERED)

    @property
    def title(self) -> str:
        if self.is_equation:
            return _EQUATIONS[self.name][1]
        if self.is_derivative:
            return self.partial
        return self.loss_letter if self.name == "loss" else self.name.replace("_", " ")

    @property
    def start(self) -> str:
        """The question itself, as a line: what the first line typed is checked against."""
        if self.is_equation:
            return f"{self.partial} = 0"
        return self.title if self.is_derivative or self.name == "loss" else self.formula(self.name)

    @property
    def answer(self) -> str:
        """The finished formula or equation."""
        if self.is_equation:
            return self.worked()[-1].line
        if self.is_derivative:
            return self.slope()
        if self.is_update:
            return self.start.replace(self.partial, f"({self.slope()})")
        return self.loss() if self.name == "loss" else self.start

    def formula(self, quantity: str) -> str:
        """The formula that hints and worked examples show for it."""
        method: Method = "sgd" if self.one_example else "batch"
        shape = Shape(2, self.features, self.bias, self.objective, method, example=0)
        return rule(quantity, shape).replace("−1·", "−")

    def prediction(self) -> str:
        return self.formula("yhat")

    def loss(self) -> str:
        return self.formula("example_loss")

    def slope(self) -> str:
        """The derivative of the loss with respect to the parameter."""
        return self.formula(f"d{self.parameter}")

    def _residual(self) -> str:
        return f"(y − {self.prediction().replace('+', '−')})"

    def worked(self) -> list[WorkedStep]:
        if self.is_equation:
            return self._solved()
        if self.is_derivative:
            return self._differentiated()
        return [WorkedStep("write-out", "Write it out in x, y, w and b.", self.answer)]

    def _differentiated(self) -> list[WorkedStep]:
        name = self.parameter.translate(_LOWERED)
        d, r, before = f"∂/∂{name}", self._residual(), self.loss().removesuffix("r²")
        inside = f"{before} " if before.endswith("Σ") else before
        inner = "1" if name == "b" else name.replace("w", "x")
        steps = [
            WorkedStep(
                "write-out",
                f"Write out the loss in full, so that you can see where {name} is in it.",
                f"{self.partial} = {d} {before}{r}²",
            ),
            WorkedStep(
                "enter-sum",
                "The derivative of a sum is the sum of the derivatives, and a constant factor "
                "just stays. So move the derivative inside the Σ.",
                f"= {inside}{d} {r}²",
            ),
            WorkedStep(
                "chain-rule",
                "Use the chain rule: the derivative of (something)² is 2·(something), "
                "times the derivative of that something.",
                f"= {inside}2·{r}·{d} {r}",
            ),
            WorkedStep(
                "inner",
                f"Only one term in the bracket has {name} in it, and the others are constants. "
                f"By how much does the bracket change when {name} grows by 1?",
                f"= {inside}2·{r}·(−{inner})",
            ),
            WorkedStep(
                "tidy",
                "Bring the constants to the front, and call the bracket r.",
                f"= {self.slope()}",
            ),
        ]
        return [step for step in steps if not (self.one_example and step.task == "enter-sum")]

    def _solved(self) -> list[WorkedStep]:
        name, r = self.parameter, self._residual()
        normal = self.name.startswith("normal")
        if name == "b":
            opened = f"Σ{r}"
            split, gathered = "Σy − w·Σx − n·b", "n·b = Σy − w·Σx"
            solved, equation = "(Σy − w·Σx)/n", "w·Σx + n·b = Σy"
            how = "w is the same in every term, so it comes out, and adding b up n times gives n·b."
        else:
            opened = f"Σ({r}·x)"
            rest = "Σxy − b·Σx" if self.bias else "Σxy"
            split = "Σxy − w·Σx² − b·Σx" if self.bias else "Σxy − w·Σx²"
            gathered, equation = f"w·Σx² = {rest}", "w·Σx² + b·Σx = Σxy"
            solved = f"({rest})/Σx²" if self.bias else "Σxy/Σx²"
            how = "Multiply each term by x first. A parameter is the same in every term, so it "
            how += "comes out of its sum, but x and y stay in."
        steps = [
            WorkedStep(
                "differentiate",
                f"At the lowest point the slope is zero. Write out {self.partial}, and put = 0.",
                f"{self.slope()} = 0",
            ),
            WorkedStep(
                "residual",
                f"Divide away the factor in front. Then write out r, since {name} is inside it.",
                f"{opened} = 0",
            ),
            WorkedStep("split", f"Give each term a sum of its own. {how}", f"{split} = 0"),
        ]
        if normal:
            idea = "Move the terms with w and b to one side."
            return [*steps, WorkedStep("tidy", idea, equation)]
        steps += [
            WorkedStep("gather", f"Put the term with {name} on a side of its own.", gathered),
            WorkedStep(
                "divide", f"Divide both sides by what multiplies {name}.", f"{name} = {solved}"
            ),
        ]
        if self.name == "best-w":
            idea = "Put in the best b, which is y\u0304 − w·x\u0304, and solve for w again."
            steps.append(WorkedStep("tidy", idea, "w = Sxy/Sxx"))
        return steps
