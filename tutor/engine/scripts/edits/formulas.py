"""Edits within one expression: its signs, brackets, squares, factors and variables."""

import ast
from collections.abc import Iterator

from tutor.engine.scripts.edits.training_code import REDUCTIONS, TrainingCode
from tutor.engine.scripts.syntax import Edit, called_name, has_operator, is_reference

_UPHILL, _SIGN = ("uphill", "sign"), ("sign", "uphill")


def _flipped(training: TrainingCode, node: ast.BinOp | ast.AugAssign, ids: tuple[str, ...]) -> Edit:
    new = "-" if has_operator(node, ast.Add) else "+"
    if isinstance(node, ast.AugAssign):
        change = training.script.replacing_operator(node.target, node.value, f"{new}=")
    else:
        change = training.script.replacing_operator(node.left, node.right, new)
    return Edit(ids, (change,), (node.lineno,), family=f"{ids[0]} {new}")


def signs(training: TrainingCode) -> Iterator[Edit]:
    """In the order in which they are likely to be the cause, since any one of them mends it."""
    script, updates = training.script, [node for node, _, _ in training.updates]
    yield from (
        _flipped(training, node, _UPHILL) for node in updates if has_operator(node, ast.Add)
    )
    for minus in training.all(ast.UnaryOp):
        if has_operator(minus, ast.USub) and not isinstance(
            script.parents[minus], ast.Subscript | ast.Call
        ):
            start = script.span(minus)[0]
            yield Edit(_SIGN, ((start, start + 1, ""),), (minus.lineno,), family="minus")
    for node in training.all(ast.BinOp):
        if has_operator(node, ast.Sub) and not isinstance(node.right, ast.Constant):
            swapped = f"{script.factor(node.right)} - {script.factor(node.left)}"
            ids = (*_SIGN, "step-only")
            yield Edit(ids, (script.replacing(node, swapped),), (node.lineno,), family="residual")
    for statement in (*training.assignments, *training.all(ast.Return)):
        for value in getattr(statement.value, "elts", [statement.value]):
            if (
                has_operator(value, ast.Mult, ast.Div, ast.MatMult)
                or called_name(value) in REDUCTIONS
            ):
                start = script.span(value)[0]
                if script.text[start] != "-" and statement not in training.update_statements:
                    yield Edit(_SIGN, ((start, start, "-"),), (value.lineno,), family="negate")
    sums: list[ast.BinOp | ast.AugAssign] = [*training.all(ast.BinOp), *training.all(ast.AugAssign)]
    for each in sums:
        if has_operator(each, ast.Sub) or (has_operator(each, ast.Add) and each not in updates):
            is_term = isinstance(each, ast.BinOp) and each not in updates
            yield _flipped(training, each, ("bracket", "sign") if is_term else _SIGN)


def brackets(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    for node in training.all(ast.BinOp):
        left, right = node.left, node.right
        options = []
        if (
            has_operator(node, ast.Add)
            and isinstance(left, ast.BinOp)
            and has_operator(left, ast.Sub)
        ):
            inside = f"{script.source(left.right)} + {script.source(right)}"
            options.append(f"{script.factor(left.left)} - ({inside})")
        is_product = has_operator(right, ast.Mult, ast.Pow)  # as in y - prediction * x
        if has_operator(node, ast.Sub, ast.Add) and isinstance(right, ast.BinOp) and is_product:
            sign, then = (
                "-" if has_operator(node, ast.Sub) else "+",
                "*" if has_operator(right, ast.Mult) else "**",
            )
            inside = f"{script.source(left)} {sign} {script.factor(right.left)}"
            options.append(f"({inside}) {then} {script.operand(right.right)}")
        if has_operator(node, ast.Mult) and (
            has_operator(left, ast.Add, ast.Sub) or has_operator(right, ast.Add)
        ):
            options.append(f"{script.source(left)} * {script.source(right)}")
        for new in options:
            change = script.replacing(node, new)
            yield Edit(("bracket", "sign"), (change,), (node.lineno,), family="brackets")


def squares(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    for node in training.all(ast.BinOp):
        line, is_two = (node.lineno,), getattr(node.right, "value", None) == 2
        if is_two and has_operator(node, ast.BitXor, ast.Mult):
            change = script.replacing_operator(node.left, node.right, "**")
            yield Edit(("unsquared",), (change,), line)
        if is_two and has_operator(node, ast.Pow):
            unsquared = script.replacing(node, script.operand(node.left))
            for call, term in training.reductions():
                if call is node.left:
                    moved = script.within(call, term, f"{script.operand(term)} ** 2")
                    yield Edit(("square-of-sum",), (script.replacing(node, moved),), line)
            yield Edit(("squared-residual",), (unsquared,), line, family="unsquare")
    for call, term in training.reductions():
        change = script.replacing(term, f"{script.operand(term)} ** 2")
        if not has_operator(term, ast.Pow, ast.Mult) and called_name(term) not in (
            "abs",
            "square",
            "pow",
        ):
            yield Edit(("unsquared",), (change,), (call.lineno,))
    for call in training.all(ast.Call):
        inner = call.args[0] if call.args else getattr(call.func, "value", call)
        if called_name(call) in ("abs", "absolute", "fabs", "sign"):
            for new in (f"({script.operand(inner)} ** 2)", script.operand(inner)):
                change = script.replacing(call, new)
                yield Edit(("absolute",), (change,), (call.lineno,), "risky", f"abs {len(new) > 0}")
        elif called_name(call) == "square":
            change = script.replacing(call, script.operand(inner))
            yield Edit(("squared-residual",), (change,), (call.lineno,), family="unsquare")


def missing_factors(training: TrainingCode) -> Iterator[Edit]:
    script, features = training.script, training.factors
    lists = [
        path for path, each in training.values.items() if each.kind == "list" and "[" not in path
    ]
    for call, term in training.reductions():
        if has_operator(term, ast.Pow):
            continue
        text = script.operand(term)
        options = [script.within(call, term, f"({text} * {x})") for x in features]
        if call.args:
            options = [script.within(call, term, f"{text} * {x}") for x in features]
        for x in features:
            if x not in training.values or len(training.values[x].shape) == 2:
                mean = "" if called_name(call) == "sum" else f" / len({x})"
                options.append(f"({x}.T @ {text}{mean})")
        if script.source(term) in lists or (
            call.args and is_reference(term) and not training.values
        ):
            pairs = (f"r * x for r, x in zip({text}, {x})" for x in lists[:4] if x != text)
            options += [script.within(call, term, each) for each in pairs]
        for new in options:
            yield Edit(("no-x",), (script.replacing(call, new),), (call.lineno,))
    for statement in training.assignments:
        value = statement.value
        if isinstance(statement, ast.Assign) and has_operator(value, ast.Add, ast.Sub):
            value = getattr(value, "right", value)
        has_call = any(called_name(node) in REDUCTIONS for node in ast.walk(value))
        if not has_call and not isinstance(value, ast.Constant | ast.Tuple | ast.List):
            for x in features:
                change = script.replacing(value, f"{script.factor(value)} * {x}")
                yield Edit(("no-x",), (change,), (value.lineno,))


def extra_factors(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    terms = dict[ast.AST, ast.expr](training.reductions())
    for node, left, right in training.products():
        for kept, dropped in ((left, right), (right, left)):
            if is_reference(dropped):
                new = (
                    script.factor(kept)
                    if has_operator(node, ast.Mult)
                    else f"{script.operand(kept)}.sum()"
                )
                ids = ("x-in-bias", "by-x", "squared-residual", "wrong-variable")
                yield Edit(ids, (script.replacing(node, new),), (node.lineno,), "risky", "factor")
        first = left.right if isinstance(left, ast.BinOp) and has_operator(left, ast.Mult) else left
        are_sums = first in terms and right in terms
        if isinstance(first, ast.Call) and isinstance(right, ast.Call) and are_sums:
            a, b = script.operand(terms[first]), script.operand(terms[right])
            for product in (f"({a} * {b})", f"(p * q for p, q in zip({a}, {b}))"):
                for call in (first, right):
                    joined = script.within(
                        call, terms[call], product[1:-1] if call.args else product
                    )
                    change = script.span(first)[0], script.span(right)[1], joined
                    yield Edit(("product-of-sums",), (change,), (node.lineno,))


def missing_bias(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    biases = [
        *training.unread,
        *(script.source(old) for _, old, _ in training.updates),
        *training.unused_attributes,
    ]
    steps = [step for _, _, step in training.updates]
    for node, _, _ in training.products():
        parent = script.parents[node]
        if (
            node in steps
            or isinstance(parent, ast.Call)
            or has_operator(parent, ast.Mult, ast.Div, ast.Add)
        ):
            continue
        for bias in dict.fromkeys(biases):
            if bias not in map(ast.unparse, ast.iter_child_nodes(node)):
                new = f"{script.source(node)} + {bias}"
                start, end = script.span(node)
                is_bracketed = script.text[start - 1] + script.text[end : end + 1] == "()"
                if isinstance(parent, ast.BinOp | ast.Attribute) and not is_bracketed:
                    new = f"({new})"
                change = script.replacing(node, new)
                yield Edit(("no-bias",), (change,), (node.lineno,), family=f"bias {bias}")


def solved_line(training: TrainingCode) -> Iterator[Edit]:
    """The slope Sxy/Sxx and the intercept ȳ − w·x̄."""
    script = training.script
    for node in reversed(training.all(ast.BinOp)):
        if has_operator(node, ast.Div) and not isinstance(node.right, ast.Constant):
            new = f"{script.factor(node.right)} / {script.operand(node.left)}"
            yield Edit(("inverted",), (script.replacing(node, new),), (node.lineno,))
        elif has_operator(node, ast.Add, ast.Sub) and has_operator(node.right, ast.Mult):
            yield _flipped(
                training, node, ("intercept-sign",) if has_operator(node, ast.Add) else ("sign",)
            )
        elif has_operator(node, ast.Sub) and has_operator(node.left, ast.Mult):
            new = f"{script.factor(node.right)} - {script.source(node.left)}"
            yield Edit(("intercept-sign", "sign"), (script.replacing(node, new),), (node.lineno,))
