"""What quantities and methods are called on screen."""

import re

from msgspec import Struct

from tutor.protocol.cells import read_cell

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

        return re.sub(r"(?<![A-Za-z_])([wbLη])([₀-₉ⱼ]*)(?![A-Za-z_])", own_letter, text)


OUR_NOTATION = Notation()


def label(name: str, one_example: bool = False) -> str:
    """What a quantity or a setting is called. Any other text is left as it is."""
    name = re.sub(r"^final_(?=w\d*$)", "", name)
    if cell := read_cell(name):
        return cell.label(one_example)
    if name == "scale":
        return "x times"
    return name.replace("_", " ") if re.fullmatch(r"[a-z_]+\d*", name) else name
