"""Edits to the size of a step: a lost 1/n, a lost rate, and the features' scale."""

import ast
from collections.abc import Iterator

import numpy

from tutor.engine.scripts.edits.suspects import Suspects
from tutor.engine.scripts.reading.layouts import Layout, numbers
from tutor.engine.scripts.syntax import Edit, called_name, is_reference, names_in
from tutor.engine.scripts.watcher.trace import Value


def factors(s: Suspects, count: int, id: str) -> Iterator[Edit]:
    """Ways to make the gradient a mean over `count` rows."""
    script, ids = s.script, (id,)
    used = names_in(*s.code)
    known = {path: each for path, each in s.values.items() if path.split(".")[0] in used}
    sizes = [path for path, each in known.items() if each.whole and list(numbers(each)) == [count]]
    sizes += [f"len({path})" for path, each in known.items() if each.shape[:1] == (count,)][:3]
    sizes += [f"len({each.arg})" for each in s.all(ast.arg) if each.arg not in (*known, "self")][:3]
    sizes += [
        f"len({each.target.id})" for each in s.all(ast.For) if isinstance(each.target, ast.Name)
    ]
    for node in script.nodes:
        if isinstance(node, ast.keyword) and ast.unparse(node) == "reduction='sum'":
            new = script.source(node.value).replace("sum", "mean")
            yield Edit(ids, (script.replacing(node.value, new),), (node.lineno,))
    for call, _ in s.reductions():
        if isinstance(call.func, ast.Attribute) and call.func.attr == "sum":
            end = script.span(call.func)[1]
            yield Edit(ids, ((end - len("sum"), end, "mean"),), (call.lineno,), family="mean")
    for node in s.all(ast.BinOp):
        left, right, line = node.left, node.right, (node.lineno,)
        if (
            isinstance(node.op, ast.Mult)
            and isinstance(left, ast.BinOp)
            and isinstance(left.op, ast.Div)
        ):
            new = (
                f"{script.source(left.left)} / ({script.source(left.right)} *"
                f" {script.operand(right)})"
            )
            yield Edit(ids, (script.replacing(node, new),), line, family="under the bar")
        if isinstance(node.op, ast.Mult) and (
            script.source(right) in sizes or called_name(right) == "len"
        ):
            yield Edit(ids, (script.replacing_operator(left, right, "/"),), line, family="divide")
        if isinstance(node.op, ast.Mult) and script.source(left) in sizes:
            new = f"{script.factor(right)} / {script.source(left)}"
            yield Edit(ids, (script.replacing(node, new),), line, family="divide")
        if isinstance(node.op, ast.Div) and id == "divided-twice":
            yield Edit(ids, (script.replacing(node, script.factor(left)),), line, family="once")
        if isinstance(node.op, ast.Div) and id == "wrong-count":
            for size in sizes:
                yield Edit(ids, (script.replacing(right, size),), line, family=f"by {size}")
    for statement in (*s.setup, *s.all(ast.Assign)) if id == "wrong-count" else ():
        value, line = statement.value, (statement.lineno,)
        if isinstance(value, ast.Subscript) and ast.unparse(value.slice) in ("0", "1"):
            yield Edit(
                ids, (script.replacing(value.slice, str(1 - ast.literal_eval(value.slice))),), line
            )
        for size in sizes if called_name(value) == "len" else ():
            yield Edit(ids, (script.replacing(value, size),), line)
        if isinstance(target := statement.targets[0], ast.Tuple) and ast.unparse(value).endswith(
            ".shape"
        ):
            yield Edit(
                ids,
                (script.replacing(target, ", ".join(map(script.source, target.elts[::-1]))),),
                line,
            )
    if id == "sum":
        yield from _divisions(s, sizes)


def _divisions(s: Suspects, sizes: list[str]) -> Iterator[Edit]:
    statements = [
        each for each in (*s.assignments, *s.all(ast.Return)) if each not in s.update_statements
    ]
    values = [
        part
        for each in statements
        if each.value
        for part in getattr(each.value, "elts", [each.value])
    ]
    products = [
        each
        for each in values
        if isinstance(each, ast.Call)
        or isinstance(getattr(each, "op", None), ast.Mult | ast.MatMult)
    ]
    products = [
        each for each in products if not (isinstance(each, ast.Call) and s.function_called(each))
    ]
    for kind, group in (("gradient", products), ("step", [step for _, _, step in s.updates])):
        for size in sizes[:4]:
            for value in group:
                change = s.script.replacing(value, f"{s.script.factor(value)} / {size}")
                yield Edit(("sum",), (change,), (value.lineno,), family=f"{kind} {size}")


def unused_rates(s: Suspects) -> Iterator[Edit]:
    small = [
        path
        for path, each in s.values.items()
        if each.kind == "number" and 0 < numbers(each)[0] < 1 and "[" not in path
    ]
    steps = [each.value for each in s.all(ast.AugAssign) if each in s.update_statements]
    steps += [step for node, _, step in s.updates if isinstance(node, ast.BinOp)]
    assigned = {ast.unparse(target) for each in s.all(ast.Assign) for target in each.targets}
    for rate in dict.fromkeys([*s.unread, *small]):
        for step in steps if rate not in assigned else ():
            change = s.script.replacing(step, f"{rate} * {s.script.factor(step)}")
            yield Edit(("no-rate",), (change,), (step.lineno,), family=rate)


def standardizing(s: Suspects, layout: Layout) -> Iterator[Edit]:
    """After the last statement that makes each variable that holds a feature."""
    script = s.script
    features = [numpy.sort(each.values) for each in layout.weight_features]
    edits = []
    for name, value in s.values.items():
        if not name.isidentifier() or value.shape[:1] != features[0].shape or len(value.shape) > 2:
            continue
        table = numpy.sort(numbers(value).reshape(value.shape[0], -1), axis=0)
        held = [
            index
            for index, column in enumerate(table.T)
            if any(numpy.allclose(column, feature, rtol=1e-6) for feature in features)
        ]
        made = [each for each in script.nodes if isinstance(each, ast.stmt) and _makes(each, name)]
        made = [each for each in made if not set(script.ancestors(each)) & set(s.code)]
        if held and made:
            first, last = (pick(made, key=lambda each: each.lineno) for pick in (min, max))
            while called_name(getattr(last, "value", last)) == "append" or (
                isinstance(script.parents[last], ast.For | ast.With | ast.If)
                and first not in script.block_of(last)
            ):
                last = script.statement_of(script.parents[last])
            lines = _standardized(name, value, held, centre=layout.bias_index is not None)
            change = script.inserting(lines, last, after=True)
            family = "vector" if len(held) < len(features) else name
            edits.append(
                (last.lineno, Edit(("unscaled",), (change,), (first.lineno,), family=family))
            )
    yield from (edit for _, edit in sorted(edits, key=lambda each: each[0]))


def _makes(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.Assign):
        targets = [part for each in statement.targets for part in getattr(each, "elts", [each])]
        return any(
            is_reference(each) and ast.unparse(each).split("[")[0] == name for each in targets
        )
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith(f"{name}.append(")


def _standardized(name: str, value: Value, held: list[int], centre: bool) -> list[str]:
    width = value.shape[1] if len(value.shape) == 2 else 1

    def scaled(what: str, axis: str = "") -> str:
        centred = f"({what} - {what}.mean({axis}))" if centre else what
        return f"{what} = {centred} / {what}.std({axis})"

    if value.kind == "list":
        table = numbers(value).reshape(-1, width)
        items = [f"row[{index}]" if len(value.shape) == 2 else "v" for index in range(width)]
        for index in held:
            mean, spread = table[:, index].mean(), table[:, index].std()
            centred = f"({items[index]} - {mean:.4g})" if centre else items[index]
            items[index] = f"{centred} / {spread:.4g}"
        each = f"[{', '.join(items)}] for row" if len(value.shape) == 2 else f"{items[0]} for v"
        return [f"{name} = [{each} in {name}]  # {'less the mean, ' * centre}over the spread"]
    if len(held) == width:
        return [scaled(name, "axis=0" if width > 1 else "")]
    if value.columns:
        return [scaled(f"{name}[{value.columns[index]!r}]") for index in held]
    as_floats = [f"{name} = {name} * 1.0"] if value.whole else []
    if len(held) == 1:
        return [*as_floats, scaled(f"{name}[:, {held[0]}]")]
    return [*as_floats, scaled(f"{name}[:, {held[0]}:{held[-1] + 1}]", "axis=0")]
