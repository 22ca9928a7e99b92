"""Sets a function's result beside the right one."""

import math
from typing import Any

from torch import Tensor

from tutor.engine.scripts.probes import REFERENCE, Arguments, agree, call, parts
from tutor.protocol.numerals import show


def wanted(name: str, arguments: Arguments, found: list[Tensor]) -> list[Tensor]:
    right = parts(call(REFERENCE[name], arguments)) or []
    if name == "standardize" and found:  # the spread may divide by n − 1
        factor = math.sqrt(1 - 1 / len(arguments["train"]))
        if found[0].shape == right[0].shape and agree(found[0], factor * right[0]).all():
            return [factor * each for each in right]
    return right


def shapes_match(found: list[Tensor], right: list[Tensor]) -> bool:
    """A single number may come in any shape."""
    pairs = zip(found, right, strict=True)
    return all(a.shape == b.shape or (b.dim() == 0 and a.numel() == 1) for a, b in pairs)


def is_right(name: str, arguments: Arguments, found: list[Tensor]) -> bool:
    right = wanted(name, arguments, found)
    pairs = zip(found, right, strict=True)
    return shapes_match(found, right) and all(agree(a, b).all() for a, b in pairs)


def _listed(value: Any) -> str:
    if isinstance(value, Tensor):
        if value.numel() > 12:
            return f"a tensor of shape {tuple(value.shape)}"
        value = value.tolist()
    return f"[{', '.join(map(_listed, value))}]" if isinstance(value, list) else show(value, 4)


def contrasted(name: str, arguments: Arguments, found: list[Tensor]) -> str:
    right = wanted(name, arguments, found)
    given = ", ".join(f"{key} = {_listed(value)}" for key, value in arguments.items())
    with_shapes = not shapes_match(found, right)

    def described(tensors: list[Tensor]) -> str:
        return " and ".join(
            _listed(t) + f" of shape {tuple(t.shape)}" * with_shapes for t in tensors
        )

    return f"For {given} it returns {described(found)}, where {described(right)} is right."
