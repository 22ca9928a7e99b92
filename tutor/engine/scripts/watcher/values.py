"""Copies the numbers that a running script holds. Libraries are recognised, never imported."""

from __future__ import annotations

import numbers
import os
import sys
from array import array
from collections.abc import Iterator
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from tutor.engine.scripts.watcher.trace import Snapshot, Value

EVERYTHING = 2_000_000
BATCH_SIZED = 5000
PARAMETER_SIZED = 200
_DEEPEST = 4
_MOST_MEMBERS = 24
# `from numpy import *` brings in hundreds of these.
_NO_NUMBERS = (type, ModuleType, FunctionType, BuiltinFunctionType, str)
_LIBRARY_FUNCTIONS = ("ufunc", "_ArrayFunctionDispatcher")


def snapshot(frame: FrameType, most: int, callers: bool = False) -> Snapshot:
    """The values of up to `most` numbers that the frame can reach."""
    scopes = [("", frame.f_globals)]
    if frame.f_locals is not frame.f_globals:
        scopes.insert(0, ("", frame.f_locals))
    caller = frame.f_back if callers else None
    while caller is not None:
        if caller.f_globals is frame.f_globals:
            scopes.append(("^" * len(scopes), caller.f_locals))
        caller = caller.f_back
    found: Snapshot = {}
    seen = set()
    for prefix, scope in scopes:
        for name, thing in list(scope.items()):
            if prefix + name not in seen and not name.startswith("__"):
                seen.add(prefix + name)
                _collect(prefix + name, thing, most, _DEEPEST, found)
    return found


def snapshot_of(name: str, thing: Any, most: int = EVERYTHING) -> Snapshot:
    found: Snapshot = {}
    _collect(name, thing, most, _DEEPEST, found)
    return found


def _collect(path: str, thing: Any, most: int, depth: int, found: Snapshot) -> None:
    if isinstance(thing, _NO_NUMBERS) or type(thing).__name__ in _LIBRARY_FUNCTIONS:
        return
    try:
        value = _value(thing, most)
        if value is not None:
            found[path] = value
        elif depth:
            for suffix, member in _members(thing, most):
                _collect(path + suffix, member, most, depth - 1, found)
    except Exception:
        pass  # an object of the learner's may fail in any way, and watching must not end the run


def _is(thing: Any, module: str, name: str) -> bool:
    return isinstance(thing, getattr(sys.modules.get(module), name, ()))


def _value(thing: Any, most: int) -> Value | None:
    if isinstance(thing, (bool, str)):
        return None
    if isinstance(thing, (float, int, numbers.Real)):
        whole = isinstance(thing, numbers.Integral)
        return Value((), array("d", [float(thing)]).tobytes(), "number", whole)
    if isinstance(thing, (list, tuple)):
        return _listed(thing, most)
    if (
        isinstance(thing, dict)
        and len(thing) > 2
        and all(type(key) in (int, float) for key in thing)
    ):
        return _listed(list(thing.items()), most)
    if _is(thing, "numpy", "ndarray"):
        if 0 < thing.size <= most and thing.dtype.kind in "iufO":
            whole = thing.dtype.kind in "iu"
            return Value(thing.shape, thing.astype("float64").tobytes(), "array", whole)
    elif _is(thing, "torch", "Tensor"):
        if 0 < thing.numel() <= most:
            doubles = array("d", thing.detach().reshape(-1).tolist()).tobytes()
            return Value(tuple(thing.shape), doubles, "tensor", not thing.is_floating_point())
    elif _is(thing, "pandas", "Series"):
        if 0 < thing.size <= most:
            return Value(thing.shape, thing.to_numpy("float64").tobytes(), "series", False)
    elif _is(thing, "pandas", "DataFrame") and 0 < thing.size <= most:
        table = thing.select_dtypes(["number", "bool"])
        names = tuple(map(str, table.columns))
        return Value(table.shape, table.to_numpy("float64").tobytes(), "frame", False, names)
    return None


def _listed(items: Any, most: int) -> Value | None:
    """A list of numbers, or of rows that are all alike: lists, dicts or small objects."""
    if not 0 < len(items) <= most:
        return None
    if all(isinstance(item, (float, int)) for item in items):
        whole = all(type(item) is int for item in items)
        return Value((len(items),), array("d", items).tobytes(), "list", whole)
    rows: list[Value] = []
    for item in items:
        fields = vars(item) if _is_learners(item) else item
        if isinstance(fields, dict):
            fields = [each for each in fields.values() if not isinstance(each, str)]
        row = _value(fields, most // len(items))
        if row is None and isinstance(fields, (list, tuple)):
            row = _joined(fields, most // len(items))
        if row is None or (rows and row.shape != rows[0].shape):
            return None
        rows.append(row)
    doubles = b"".join(row.doubles for row in rows)
    return Value((len(rows), *rows[0].shape), doubles, "list", all(row.whole for row in rows))


def _joined(parts: Any, most: int) -> Value | None:
    """An example such as ([x1, x2], y) as one row."""
    values = [_value(part, most) for part in parts if not isinstance(part, str)]
    flat = [value.doubles for value in values if value is not None and len(value.shape) < 2]
    if not flat or len(flat) < len(values):
        return None
    doubles = b"".join(flat)
    return Value((len(doubles) // 8,), doubles, "list", False)


def _is_learners(thing: Any) -> bool:
    """An object of a class from the script itself, or from a file beside it."""
    name = type(thing).__module__
    file = getattr(sys.modules.get(name), "__file__", None)
    is_beside = file == f"{sys.path[0]}{os.sep}{name}.py"
    return (name == "__main__" or is_beside) and hasattr(thing, "__dict__")


def _members(thing: Any, most: int) -> Iterator[tuple[str, Any]]:
    if isinstance(thing, (dict, list, tuple)):
        if len(thing) <= _MOST_MEMBERS:
            for key, member in thing.items() if isinstance(thing, dict) else enumerate(thing):
                yield f"[{key!r}]", member
        return
    if _is(thing, "torch.nn", "Module"):
        for name, parameter in thing.named_parameters():
            yield f".{name}", parameter
    elif _is(thing, "torch.utils.data", "DataLoader"):
        yield ".dataset", thing.dataset
    elif _is(thing, "torch.utils.data", "Subset") and len(thing) <= BATCH_SIZED < most:
        yield "", [thing[row] for row in range(len(thing))]
    elif _is(thing, "torch.utils.data", "TensorDataset"):
        for index, tensor in enumerate(thing.tensors):
            yield f".tensors[{index}]", tensor
    if _is_learners(thing) or isinstance(thing, SimpleNamespace):
        for name, member in vars(thing).items():
            if not (name.startswith("_") and isinstance(member, dict)):  # nn.Module's own tables
                yield f".{name}", member
