"""Edits for the lab alone, where the loss and the update are fixed and no convention is free."""

import ast
from collections.abc import Iterator

from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.syntax import Edit, called_name, is_reference, target_of

_EXTRA = "this changes the plain calculation that is asked for"
_LIMITING = ("clamp", "clip", "clamp_", "clip_", "min", "max", "round", "nan_to_num", "tanh")


def constants(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    ids = ("half", "no-two", "rate-slip", "n-minus-one", "wrong-count", "divided-twice")
    for node in training.all(ast.BinOp):
        for kept, dropped in ((node.left, node.right), (node.right, node.left)):
            is_droppable = dropped is node.right or isinstance(node.op, ast.Mult | ast.Add)
            if is_droppable and not is_reference(dropped) and not isinstance(node.op, ast.Pow):
                change = script.replacing(node, script.factor(kept))
                is_number = isinstance(dropped, ast.Constant)
                yield Edit(
                    ids if is_number else (),
                    (change,),
                    (node.lineno,),
                    "risky",
                    f"drop {ast.unparse(dropped)[:6]}",
                    "" if is_number else _EXTRA,
                )
    for statement in (*training.assignments, *training.all(ast.Return)):
        for value in getattr(statement.value, "elts", [statement.value]):
            if isinstance(value, ast.BinOp | ast.UnaryOp | ast.Call):
                start = script.span(value)[0] + script.source(value).startswith("-")
                yield Edit(("no-two",), ((start, start, "2 * "),), (value.lineno,), "risky", "two")


def extras(training: TrainingCode) -> Iterator[Edit]:
    """Clipping, caps, decay and the like."""
    script = training.script
    for call in training.all(ast.Call):
        owner = getattr(call.func, "value", call.func)
        for inner in (*call.args, owner) if called_name(call) in (*_LIMITING, "sqrt") else ():
            if not isinstance(inner, ast.Constant):
                change = script.replacing(call, script.factor(inner))
                if called_name(call) == "sqrt":
                    yield Edit(("root",), (change,), (call.lineno,))
                else:
                    yield Edit((), (change,), (call.lineno,), family="limit", cause=_EXTRA)
        for keyword in call.keywords:
            if keyword.arg in ("weight_decay", "momentum"):
                yield Edit(
                    (), (script.replacing(keyword.value, "0"),), (keyword.lineno,), cause=_EXTRA
                )
    for block in training.blocks:
        for statement in block if len(block) > 1 else ():
            if isinstance(statement, ast.Expr | ast.If) or target_of(statement):
                change = script.removing([statement])
                yield Edit((), (change,), (statement.lineno,), family="statement", cause=_EXTRA)
    for node in training.all(ast.Subscript):
        if isinstance(node.slice, ast.Slice):
            change = script.replacing(node, script.source(node.value))
            yield Edit((), (change,), (node.lineno,), cause=_EXTRA)


PROPOSERS = (extras, constants)
