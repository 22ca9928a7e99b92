"""The mistakes that show in what a function does on the way, rather than in its numbers."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from tutor.engine.scripts.confinement import limited
from tutor.engine.scripts.probes import Arguments, agree, call, parts


class Watch(TorchFunctionMode):
    """Sees every call into PyTorch, wherever in the learner's code it is made."""

    widened: tuple[int, int] | None = None  # a column met a flat tensor, and made this shape
    backwards = 0
    rebinds = False  # a parameter with a gradient was updated into a new tensor

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "")
        operands = [arg for arg in args[:2] if isinstance(arg, Tensor)]
        self.backwards += name in ("backward", "grad") and callable(func)
        if len(operands) == 2 and any(word in name for word in ("sub", "add", "mse_loss")):
            shapes = [tuple(operand.shape) for operand in operands]
            n = max([1, *shapes[0], *shapes[1]])
            if n > 1 and (n, 1) in shapes and ((n,) in shapes or (1, n) in shapes):
                self.widened = self.widened or (n, n)
            updates = name == "sub" or (name == "add" and not torch.is_grad_enabled())
            self.rebinds |= updates and operands[0].is_leaf and operands[0].grad is not None
        return func(*args, **(kwargs or {}))


def watched(function: Callable[..., Any], arguments: Arguments) -> Watch:
    watch = Watch()
    with suppress(BaseException), limited(), watch:
        call(function, arguments)
    return watch


def result_of(function: Callable[..., Any], arguments: Arguments) -> list[Tensor]:
    """Nothing, if it fails: this is only asked to sharpen a diagnosis."""
    with suppress(BaseException), limited():
        return parts(call(function, arguments)) or []
    return []


def leaks(function: Callable[..., Any], arguments: Arguments) -> bool:
    """Whether changing one held-out row changes how any other row is scaled."""
    moved = arguments["other"].clone()
    moved[-1] += 7
    before, after = (
        result_of(function, arguments),
        result_of(function, arguments | {"other": moved}),
    )
    return any(
        a.dim() and a.shape == b.shape and not agree(a[:-1], b[:-1]).all()
        for a, b in zip(before, after, strict=False)
    )
