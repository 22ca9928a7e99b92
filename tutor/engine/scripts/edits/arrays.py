"""Edits to the types and shapes of arrays, and to rows with missing values."""

import ast
from collections.abc import Iterator

from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.syntax import Edit, called_name

_RESHAPING = ("flatten", "ravel", "squeeze", "unsqueeze", "reshape", "view")
_MAKING = ("array", "asarray", "zeros_like", "ones_like", "empty_like", "full", "tensor", "arange")
_SHAPES = "the shapes here do not fit together"


def _uses_torch(training: TrainingCode) -> bool:
    return (
        any(value.kind == "tensor" for value in training.values.values())
        or "torch" in training.script.text
    )


def _has_arrays(training: TrainingCode) -> bool:
    return not training.values or any(
        each.kind not in ("number", "list") for each in training.values.values()
    )


def whole_numbers(training: TrainingCode) -> Iterator[Edit]:
    script, ids = training.script, ("integer",)
    everywhere = [node for each in training.setup for node in ast.walk(each)]
    for node in (*training.all(ast.AST), *everywhere):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.FloorDiv):
            change = script.replacing_operator(node.left, node.right, "/")
            yield Edit(ids, (change,), (node.lineno,), "sure", "divide")
        elif isinstance(node, ast.AugAssign) and isinstance(node.op, ast.FloorDiv):
            change = script.replacing_operator(node.target, node.value, "/=")
            yield Edit(ids, (change,), (node.lineno,), "sure", "divide")
        elif isinstance(node, ast.keyword) and node.arg == "dtype":
            if "int" in script.source(node.value) or "long" in script.source(node.value):
                new = "torch.float32" if "torch" in script.source(node.value) else "float"
                yield Edit(
                    ids, (script.replacing(node.value, new),), (node.lineno,), "sure", "type"
                )
        elif isinstance(node, ast.Call) and called_name(node) in ("int", "round") and node.args:
            change = script.replacing(node, script.operand(node.args[0]))
            yield Edit(ids, (change,), (node.lineno,), "risky", "round")
        elif isinstance(node, ast.Call) and called_name(node) in _MAKING and node.args:
            holder = getattr(script.statement_of(node), "targets", [node])[0]
            known = training.values.get(ast.unparse(holder))
            if (known is None or known.whole) and all(k.arg != "dtype" for k in node.keywords):
                new = "torch.float32" if script.source(node).startswith("torch") else "float"
                end = script.span(node.args[-1])[1]
                yield Edit(ids, ((end, end, f", dtype={new}"),), (node.lineno,), "sure", "type")


def lists_as_arrays(training: TrainingCode) -> Iterator[Edit]:
    cause = "a Python list does not do arithmetic entry by entry"
    operands = {
        ast.unparse(side) for node in training.all(ast.BinOp) for side in (node.left, node.right)
    }
    for statement in training.setup if training.numpy_prefix else ():
        if isinstance(statement.value, ast.List) and ast.unparse(statement.targets[0]) in operands:
            new = f"{training.numpy_prefix}array({training.script.source(statement.value)})"
            change = training.script.replacing(statement.value, new)
            yield Edit((), (change,), (statement.lineno,), "sure", "array", cause)


def float_types(training: TrainingCode) -> Iterator[Edit]:
    cause = "PyTorch will not mix number types here: a layer is float32 unless told otherwise"
    for statement in training.setup if _uses_torch(training) else ():
        for value in getattr(statement.value, "elts", [statement.value]):
            if any(
                called_name(node) in ("tensor", "from_numpy", "as_tensor", "arange")
                for node in ast.walk(value)
            ):
                change = training.script.replacing(
                    value, f"{training.script.operand(value)}.float()"
                )
                yield Edit((), (change,), (statement.lineno,), "sure", "float", cause)


def broadcasts(training: TrainingCode) -> Iterator[Edit]:
    """A column meets a flat array. It is mended where it is made, or else where they meet."""
    script, ids = training.script, ("broadcast",)
    is_flat = training.values and all(len(each.shape) < 2 for each in training.values.values())
    if not _has_arrays(training) or (
        is_flat and not any(called_name(each) in _RESHAPING for each in training.all(ast.Call))
    ):
        return
    meetings = [
        (n, n.left, n.right)
        for n in training.all(ast.BinOp)
        if isinstance(n.op, ast.Sub | ast.Mult)
    ]
    meetings.sort(key=lambda each: not isinstance(each[0].op, ast.Sub))
    pairs = [
        (n, *n.args)
        for n in training.all(ast.Call)
        if len(n.args) == 2 and called_name(n) not in ("range", "zip")
    ]
    sides = [
        (node, side)
        for node, *both in (*pairs, *meetings)
        for side in both
        if _could_be_column(training, side)
    ]
    for call in training.all(ast.Call):
        if called_name(call) in _RESHAPING and isinstance(call.func, ast.Attribute):
            change = script.replacing(call, script.source(call.func.value))
            yield Edit(ids, (change,), (call.lineno,), "sure")
    for statement in training.setup:
        name = ast.unparse(statement.targets[0])
        if (
            name in training.values
            and training.values[name].shape
            and _could_be_column(training, statement.targets[0])
        ):
            met = [node.lineno for node, side in sides if ast.unparse(side) == name]
            for shape in _other_shapes(training, name):
                made = statement.value
                if shape.startswith(".reshape"):
                    made = _before_reshaping(made)
                change = script.replacing(statement.value, script.operand(made) + shape)
                yield Edit(ids, (change,), (statement.lineno, *met), "sure", f"made {shape}")
    for node, side in sides:
        for shape in _other_shapes(training, ast.unparse(side)):
            change = script.replacing(side, script.operand(side) + shape)
            yield Edit(ids, (change,), (node.lineno,), "sure", f"met {shape} {ast.unparse(side)}")


def _before_reshaping(node: ast.expr) -> ast.expr:
    """`x` for `x.reshape(-1, 1)`, so that a repair does not reshape twice."""
    is_method = isinstance(node, ast.Call) and called_name(node) == "reshape"
    owner = getattr(getattr(node, "func", None), "value", node)
    return owner if is_method and ast.unparse(owner) not in ("np", "numpy", "torch") else node


def _could_be_column(training: TrainingCode, node: ast.expr) -> bool:
    value = training.values.get(ast.unparse(node))
    if value is None:
        return not isinstance(node, ast.Constant | ast.UnaryOp) and called_name(node) != "len"
    return value.kind not in ("number", "list") and sum(size > 1 for size in value.shape) == 1


def _other_shapes(training: TrainingCode, name: str) -> list[str]:
    value = training.values.get(name)
    if value is None:
        return [".reshape(-1, 1)", ".reshape(-1)"]
    to_array = ".to_numpy()" if value.kind in ("series", "frame") else ""
    if len(value.shape) == 1:
        return [f"{to_array}.reshape(-1, 1)"]
    return [f"{to_array}.reshape(-1)", *([".T"] if value.shape[0] == 1 else [])]


def matrix_products(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    for node, left, right in training.products() if _has_arrays(training) else ():
        known = [training.values.get(ast.unparse(side)) for side in (left, right)]
        if any(isinstance(side, ast.Constant) for side in (left, right)) or any(
            each and not each.shape for each in known
        ):
            continue
        a, b = script.operand(left), script.operand(right)
        options = [f"{script.factor(left)} @ {b}", f"{a}.T @ {b}", f"{b}.T @ {a}"]
        changes = [
            script.replacing(
                node, f"({new})" if isinstance(script.parents[node], ast.BinOp) else new
            )
            for new in options
        ]
        if not isinstance(getattr(node, "op", None), ast.Mult):
            changes = [
                script.replacing(side, _transposed(training, side)) for side in (left, right)
            ]
            changes += [
                script.replacing(node, f"({new})")
                for new in (f"{b} @ {a}", f"{b}.T @ {a}", f"{a} * {b}")
            ]
        for change in changes:
            yield Edit((), (change,), (node.lineno,), cause=_SHAPES)
    for call, term in training.reductions() if _has_arrays(training) else ():
        axes = [each for each in call.keywords if each.arg in ("axis", "dim")]
        end = script.span(call)[1] - 1
        change = end, end, ", axis=0" if call.args else "axis=0"
        if axes:
            change = script.replacing(
                axes[0].value, "1" if ast.unparse(axes[0].value) == "0" else "0"
            )
        cause = "this adds up along the wrong axis, so the weights do not each get their own sum"
        if not isinstance(getattr(term, "op", None), ast.Pow):
            yield Edit((), (change,), (call.lineno,), cause=cause)
    for call in training.all(ast.Call):  # the sum is around a product that has already summed
        if (
            called_name(call) in ("sum", "mean")
            and call.args
            and isinstance(call.args[0], ast.BinOp | ast.Call)
        ):
            cause = "this adds the weights' derivatives together, and each needs its own"
            yield Edit(
                (),
                (script.replacing(call, script.operand(call.args[0])),),
                (call.lineno,),
                cause=cause,
            )
    widths = {value.shape[1] for value in training.values.values() if len(value.shape) == 2}
    for layer in script.nodes:
        if isinstance(layer, ast.Call) and called_name(layer) == "Linear":
            sizes = [*layer.args, *(each.value for each in layer.keywords)][:2]
            for width in sorted(widths | {1}) if len(sizes) == 2 else ():
                changes = [script.replacing(sizes[0], str(width)), script.replacing(sizes[1], "1")]
                cause = "nn.Linear takes the number of features, and then 1 for the one prediction"
                yield Edit((), tuple(changes), (layer.lineno,), cause=cause)


def columns_of_ones(training: TrainingCode) -> Iterator[Edit]:
    script, library = training.script, training.numpy_prefix
    cause = "the features have no column of ones, so the model has no bias"
    for statement in training.setup:
        name = ast.unparse(statement.targets[0])
        value = training.values.get(name)
        if value is None or value.kind != "array" or len(value.shape) != 2:
            continue
        line = f"{name} = {library}c_[{library}ones(len({name})), {name}]"
        added = script.inserting([line], statement, after=True)
        yield Edit(("no-bias",), (added,), (statement.lineno,), "risky", cause=cause)
        for node, number in script.number_nodes:  # θ needs one more entry, if its size is written
            if (
                number == value.shape[1]
                and node.lineno > statement.lineno
                and script.statement_of(node) in training.setup
            ):
                changes = added, script.replacing(node, str(value.shape[1] + 1))
                yield Edit(
                    ("no-bias",), changes, (statement.lineno, node.lineno), "risky", cause=cause
                )


def _transposed(training: TrainingCode, node: ast.expr) -> str:
    if isinstance(node, ast.Attribute) and node.attr == "T":
        return training.script.source(node.value)
    return f"{training.script.operand(node)}.T"
