"""Edits to the size of a step: the 1/n of the mean, and the rate."""

import ast
from collections.abc import Iterator

from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.reading.layouts import numbers
from tutor.engine.scripts.syntax import Edit, called_name, has_operator, names_in


def _counts(training: TrainingCode, count: int) -> list[str]:
    """Ways in which the code could write the number of rows."""
    used = names_in(*training.code)
    known = {path: each for path, each in training.values.items() if path.split(".")[0] in used}
    held = [path for path, each in known.items() if each.whole and list(numbers(each)) == [count]]
    tables = [path for path, each in known.items() if each.shape[:1] == (count,)]
    arguments = [each.arg for each in training.all(ast.arg) if each.arg not in (*known, "self")]
    batches = [
        each.target.id for each in training.all(ast.For) if isinstance(each.target, ast.Name)
    ]
    return [*held, *(f"len({name})" for name in (*tables[:3], *arguments[:3], *batches))]


def _operations(training: TrainingCode, kind: type) -> list[ast.BinOp]:
    return [node for node in training.all(ast.BinOp) if isinstance(node.op, kind)]


def _averaged(training: TrainingCode, count: int) -> Iterator[Edit]:
    script, ids = training.script, ("sum",)
    for node in script.nodes:
        if isinstance(node, ast.keyword) and ast.unparse(node) == "reduction='sum'":
            new = script.source(node.value).replace("sum", "mean")
            yield Edit(ids, (script.replacing(node.value, new),), (node.lineno,))
    for call, _ in training.reductions():
        if isinstance(call.func, ast.Attribute) and call.func.attr == "sum":
            end = script.span(call.func)[1]
            yield Edit(ids, ((end - len("sum"), end, "mean"),), (call.lineno,), family="mean")
    terms = [
        value
        for statement, value in training.results
        if statement not in training.update_statements
        and (has_operator(value, ast.Mult, ast.MatMult) or isinstance(value, ast.Call))
        and not (isinstance(value, ast.Call) and training.function_called(value))
    ]
    for kind, group in (("gradient", terms), ("step", [step for _, _, step in training.updates])):
        for rows in _counts(training, count)[:4]:
            for value in group:
                change = script.replacing(value, f"{script.factor(value)} / {rows}")
                yield Edit(ids, (change,), (value.lineno,), family=f"{kind} {rows}")


def _divided_not_multiplied(training: TrainingCode, count: int) -> Iterator[Edit]:
    script, counts = training.script, _counts(training, count)
    for node in _operations(training, ast.Mult):
        left, right, options = node.left, node.right, {}
        if isinstance(left, ast.BinOp) and has_operator(left, ast.Div):
            below = f"{script.source(left.right)} * {script.operand(right)}"
            options["under the bar"] = f"{script.source(left.left)} / ({below})"
        for kept, rows in ((left, right), (right, left)):
            if script.source(rows) in counts or called_name(rows) == "len":
                options["divide"] = f"{script.factor(kept)} / {script.source(rows)}"
        for family, new in options.items():
            yield Edit(("times-n",), (script.replacing(node, new),), (node.lineno,), family=family)


def _divided_once(training: TrainingCode, count: int) -> Iterator[Edit]:
    for node in _operations(training, ast.Div):
        change = training.script.replacing(node, training.script.factor(node.left))
        yield Edit(("divided-twice",), (change,), (node.lineno,), family="once")


def _other_counts(training: TrainingCode, count: int) -> Iterator[Edit]:
    script, counts, ids = training.script, _counts(training, count), ("wrong-count",)
    for statement in (*training.setup, *training.all(ast.Assign)):
        target, value, line = statement.targets[0], statement.value, (statement.lineno,)
        if isinstance(value, ast.Subscript) and ast.unparse(value).endswith(".shape[1]"):
            yield Edit(ids, (script.replacing(value.slice, "0"),), line)
        elif isinstance(target, ast.Tuple) and ast.unparse(value).endswith(".shape"):
            turned = ", ".join(map(script.source, reversed(target.elts)))
            yield Edit(ids, (script.replacing(target, turned),), line)
        elif called_name(value) == "len":
            yield from (Edit(ids, (script.replacing(value, rows),), line) for rows in counts)
    for node in _operations(training, ast.Div):
        if ast.unparse(node.right) != "2":  # that is the ½ of a convention
            for rows in counts:
                change = script.replacing(node.right, rows)
                yield Edit(ids, (change,), (node.lineno,), family=f"by {rows}")


# For each mistake in the factor in front of the sum: the ways to make it a mean over `count` rows.
FACTORS = {
    "sum": _averaged,
    "times-n": _divided_not_multiplied,
    "divided-twice": _divided_once,
    "wrong-count": _other_counts,
}


def unused_rates(training: TrainingCode) -> Iterator[Edit]:
    small = [
        path
        for path, each in training.values.items()
        if each.kind == "number" and 0 < numbers(each)[0] < 1 and "[" not in path
    ]
    steps = [
        each.value for each in training.all(ast.AugAssign) if each in training.update_statements
    ]
    steps += [step for node, _, step in training.updates if isinstance(node, ast.BinOp)]
    assigned = {ast.unparse(target) for each in training.all(ast.Assign) for target in each.targets}
    for rate in dict.fromkeys([*training.unread, *small]):
        for step in steps if rate not in assigned else ():
            change = training.script.replacing(step, f"{rate} * {training.script.factor(step)}")
            yield Edit(("no-rate",), (change,), (step.lineno,), family=rate)
