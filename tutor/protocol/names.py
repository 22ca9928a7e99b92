"""What quantities and methods are called on screen."""

import re

from msgspec import Struct

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LABELS = {
    "yhat": "ŷ{}",
    "r": "r{}",
    "sq": "r{}²",
    "rx": "r{0}·x{0}",
    "xx": "x{}²",
    "xy": "x{0}·y{0}",
    "x_rest": "x{0}·(y{0} − b)",
    "new_yhat": "new ŷ{}",
    "new_r": "new r{}",
    "new_sq": "new r{}²",
    "mean_r": "mean of r",
    "sum_r": "Σr",
    "sum_rx": "Σ(r·x{})",
    "sum_sq": "Σr²",
    "new_sum_sq": "new Σr²",
    "sum_x": "Σx",
    "sum_y": "Σy",
    "sum_xx": "Σx²",
    "sum_xy": "Σxy",
    "sum_x_rest": "Σ(x·(y − b))",
    "loss_factor": "factor before Σ",
    "gradient_factor": "factor before Σ",
    "rmse": "RMSE",
    "w": "w{}",
    "x": "x{}",
    "final_w": "w{}",
    "dw": "∂L/∂w{}",
    "db": "∂L/∂b",
    "loss_above": "L(w + h)",
    "loss_below": "L(w − h)",
    "central": "slope",
    "new_w": "new w{}",
    "example_loss": "its loss",
    "new_example_loss": "its new loss",
    "rate": "η",
    "scale": "x times",
}
METHODS = {
    "batch": "batch",
    "sgd": "SGD",
    "minibatch": "minibatch",
    "coordinate": "coordinate",
    "exact": "exact",
    "baseline": "baseline",
}


class Notation(Struct, frozen=True, omit_defaults=True):
    """The letters of the learner's own book. Texts are written in ours, and then translated."""

    weight: str = "w"  # such as θ₁ or m; with several features each gets its own subscript
    bias: str = "b"
    loss: str = "L"
    rate: str = "η"

    def translate(self, text: str) -> str:
        letters = {"w": self.weight, "b": self.bias, "L": self.loss, "η": self.rate}

        def own_letter(found: re.Match[str]) -> str:
            letter, subscript = letters[found[1]], found[2]
            return letter.rstrip("₀₁₂₃₄₅₆₇₈₉") + subscript if subscript else letter

        return re.sub(r"(?<![A-Za-z_])([wbLη])([₀-₉]*)(?![A-Za-z_])", own_letter, text)


def label(name: str, one_example: bool = False) -> str:
    """One example's loss is ℓ, and that of them all is L."""
    found = re.fullmatch(r"([a-z_]+)(\d*)", name)
    if not found:
        return name
    pattern = _LABELS.get(found[1], found[1].replace("_", " "))
    return pattern.replace("∂L", "∂ℓ" if one_example else "∂L").format(found[2].translate(_LOWERED))
