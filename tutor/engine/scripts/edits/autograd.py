"""Edits to the use of autograd: recording, `backward`, the update and the clearing."""

import ast
from collections.abc import Iterator, Sequence

from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.syntax import Edit, TextChange, called_name, names_in, target_of

_OPTIMIZERS = ("SGD", "Adam", "AdamW", "RMSprop", "Adagrad")
_CLEARING = ("zero_grad", "zero_")
_METHODS = {
    **dict.fromkeys(_CLEARING, ("no-zero-grad",)),
    **dict.fromkeys(("step", "backward"), ("no-step",)),
    **dict.fromkeys(("mean", "sum", "item", "parameters", "square", "detach", "std"), ()),
}


def _calling(training: TrainingCode, *names: str) -> list[ast.Expr]:
    return [each for each in training.all(ast.Expr) if called_name(each.value) in names]


def _tracked(*nodes: ast.AST) -> list[str]:
    """The tensors whose `.grad` is used."""
    grads = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Attribute))
    return list(dict.fromkeys(ast.unparse(each.value) for each in grads if each.attr == "grad"))


def _optimizers(training: TrainingCode) -> list[str]:
    made = [
        ast.unparse(each.targets[0])
        for each in (*training.setup, *training.all(ast.Assign), *training.script.nodes)
        if isinstance(each, ast.Assign)
        and isinstance(each.value, ast.Call)
        and called_name(each.value) in _OPTIMIZERS
    ]
    used = [
        ast.unparse(each.value)
        for each in training.all(ast.Attribute)
        if each.attr in ("step", "zero_grad")
    ]
    return list(dict.fromkeys([*used, *made]))


def uncalled_methods(training: TrainingCode) -> Iterator[Edit]:
    for node in (
        *training.all(ast.Attribute),
        *(n for each in training.setup for n in ast.walk(each)),
    ):
        if not isinstance(node, ast.Attribute) or node.attr not in _METHODS:
            continue
        if isinstance(node.ctx, ast.Load) and node is not getattr(
            training.script.parents[node], "func", 0
        ):
            end = training.script.span(node)[1]
            cause = f"`.{node.attr}` only names the method: it takes `()` to call it"
            yield Edit(
                _METHODS[node.attr], ((end, end, "()"),), (node.lineno,), "sure", "call", cause
            )


def clearing(training: TrainingCode) -> Iterator[Edit]:
    script, ids = training.script, ("no-zero-grad",)
    clears = _calling(training, *_CLEARING)
    updates = [each for each in training.all(ast.stmt) if _is_update(each)]
    for backward in _calling(training, "backward"):
        for outside in script.nodes:  # it is there, but not in the loop that needs it
            if isinstance(outside, ast.Expr) and called_name(outside.value) == "zero_grad":
                moved = script.inserting([script.source(outside)], backward)
                is_misplaced = script.block_of(outside) is script.block_of(backward)
                blamed: tuple[int, ...] = (
                    (outside.lineno,) if is_misplaced else (backward.lineno, outside.lineno)
                )
                names = ("no-step", "grad-none", *ids) if is_misplaced else ids
                yield Edit(names, (script.removing([outside]), moved), blamed, "sure")
        for optimizer in _optimizers(training):
            change = script.inserting([f"{optimizer}.zero_grad()"], backward)
            yield Edit(ids, (change,), (backward.lineno,), "sure")
        if updates:
            cleared = _tracked(*(each for each in clears if each.lineno > updates[-1].lineno))
            lines = [f"{name}.grad.zero_()" for name in _tracked(*updates) if name not in cleared]
            early = [each for each in clears if backward.lineno < each.lineno < updates[0].lineno]
            added = script.inserting(lines, updates[-1], after=True)
            if early:
                changes = (*(script.removing([each]) for each in early), added)
                yield Edit(("no-step",), changes, tuple(each.lineno for each in early), "sure")
            blamed = (backward.lineno, *(each.lineno for each in (*updates, *clears)))
            yield Edit(ids, (added,), blamed, "sure")
    for clear in clears:
        for name in _tracked(clear):
            change = script.replacing(clear, f"{name}.grad = None")
            yield Edit(("grad-none",), (change,), (clear.lineno,), "sure", "none")


def _is_update(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    return (
        value is not None
        and bool(_tracked(value))
        and called_name(value) not in (*_CLEARING, "print")
    )


def missing_calls(training: TrainingCode) -> Iterator[Edit]:
    script, ids = training.script, ("no-step", "grad-none")
    backwards, steps = _calling(training, "backward"), _calling(training, "step")
    for backward in backwards:
        for optimizer in _optimizers(training):
            change = script.inserting([f"{optimizer}.step()"], backward, after=True)
            early = [step for step in steps if script.source(step) == f"{optimizer}.step()"]
            changes = (change, *(script.removing([step]) for step in early))
            blamed = tuple(each.lineno for each in (*early, backward))
            yield Edit((*ids, "stale-gradient"), changes, blamed, "sure")
    for update in (*steps, *filter(_is_update, training.all(ast.stmt))) if not backwards else ():
        for statement in reversed(training.all(ast.Assign)):
            if statement.lineno < update.lineno and isinstance(statement.targets[0], ast.Name):
                line = f"{statement.targets[0].id}.backward()"
                block = script.block_of(statement)
                last = [
                    each for each in block if each.end_lineno and each.end_lineno < update.lineno
                ][-1]
                change = script.inserting([line], last, after=True)
                cause = "nothing calls backward(), so there is no gradient to step with"
                yield Edit(ids, (change,), (update.lineno, statement.lineno), "sure", cause=cause)
                break
    for call in training.all(ast.Call):
        if called_name(call) == "backward" and isinstance(call.func, ast.Attribute):
            change = script.replacing(call.func.value, f"{script.operand(call.func.value)}.mean()")
            yield Edit((), (change,), (call.lineno,), cause="the loss is not reduced to one number")
        if isinstance(training.script.parents[call], ast.Expr) and called_name(call) in (
            "sub",
            "add",
        ):
            end = script.span(call.func)[1]
            yield Edit(("no-step",), ((end, end, "_"),), (call.lineno,), "sure", "in place")


def in_place_updates(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    updates = [each for each in training.all(ast.stmt) if _is_update(each)]
    if not updates:
        return
    rewritten = {
        each: f"{script.source(each.targets[0])} -= {script.source(each.value.right)}"
        for each in updates
        if isinstance(each, ast.Assign)
        and isinstance(each.value, ast.BinOp)
        and isinstance(each.value.op, ast.Sub)
        and not script.source(each.targets[0]).endswith(".data")
    }
    ids = ("rebound",) if rewritten else ("leaf-in-place",)
    lines = tuple(each.lineno for each in rewritten or updates)
    if any(isinstance(each, ast.With) for each in script.ancestors(updates[0])):
        changes = tuple(script.replacing(each, text) for each, text in rewritten.items())
        yield Edit(ids, changes, lines, "sure")
    elif updates[-1] in (block := script.block_of(updates[0])):
        run = block[block.index(updates[0]) : block.index(updates[-1]) + 1]
        yield Edit(ids, (_without_recording(training, run, rewritten),), lines, "sure")
    # A new tensor starts with no gradient, so this also mends a loop that never clears it.
    leaves = (
        script.replacing(each.value, f"({script.source(each.value)}).detach().requires_grad_()")
        for each in rewritten
    )
    yield Edit(ids, tuple(leaves), lines, "sure")


def _without_recording(
    training: TrainingCode, run: Sequence[ast.stmt], new: dict[ast.Assign, str]
) -> TextChange:
    script, indent = training.script, training.script.indent(run[0])
    start, end = script.whole_lines(run)
    text = script.text[start:end]
    for statement, rewritten in new.items():
        text = text.replace(script.source(statement), rewritten)
    deeper = indent[len(script.indent(script.statement_of(script.parents[run[0]]))) :] or "    "
    aliases = [
        each for each in script.nodes if isinstance(each, ast.alias) and each.name == "torch"
    ]
    torch = next((each.asname for each in aliases if each.asname), "torch")
    body = "".join(deeper + line if line.strip() else line for line in text.splitlines(True))
    return start, end, f"{indent}with {torch}.no_grad():\n{body}"


def recording(training: TrainingCode) -> Iterator[Edit]:
    """Autograd has no record that leads from the parameters to the loss."""
    script, ids = training.script, ("grad-none", "no-step")
    if not any(each.attr in ("backward", "grad") for each in training.all(ast.Attribute)):
        return
    wanted = set(_tracked(*training.code))
    wanted |= names_in(*(each for each in script.nodes if isinstance(each, ast.List)))
    for statement in (*training.setup, *training.all(ast.Assign)):
        value = statement.value
        if ast.unparse(statement.targets[0]) not in wanted or _is_update(statement):
            continue
        switches = [
            each
            for each in ast.walk(value)
            if isinstance(each, ast.keyword) and each.arg == "requires_grad"
        ]
        new = f"{script.operand(value)}{'.detach()' if switches else ''}.requires_grad_()"
        change = script.replacing(value, new)
        if switches and ast.unparse(switches[0].value) == "False":
            change = script.replacing(switches[0].value, "True")
        cause = "this parameter is not a leaf tensor that autograd tracks, so it gets no .grad"
        yield Edit(ids, (change,), (statement.lineno,), "sure", "track", cause)
    cause = "this cuts autograd's record between the parameters and the loss"
    for call in training.all(ast.Call):
        inner = call.args[0] if call.args else getattr(call.func, "value", None)
        if inner and called_name(call) in (
            "detach",
            "item",
            "tensor",
            "Tensor",
            "float",
            "Variable",
        ):
            while isinstance(inner, ast.Call) and called_name(inner) in ("item", "detach"):
                inner = getattr(inner.func, "value", inner.func)
            change = script.replacing(call, script.operand(inner))
            yield Edit(ids[::-1], (change,), (call.lineno,), "sure", "cut", cause)
    for node in training.all(ast.Attribute):
        if node.attr == "data" and not _is_update(script.statement_of(node)):
            change = script.replacing(node, script.source(node.value))
            yield Edit(ids[::-1], (change,), (node.lineno,), "sure", "cut", cause)
    for block in training.all(ast.With):
        if any(target_of(each) and not _is_update(each) for each in block.body):
            text = "".join(
                f"{script.indent(block)}{line}\n" for line in script.unindented(block.body)
            )
            yield Edit(
                ids[::-1], ((*script.whole_lines([block]), text),), (block.lineno,), cause=cause
            )


def optimised_parameters(training: TrainingCode) -> Iterator[Edit]:
    """The optimizer holds other tensors than those that the loss is made from."""
    script, cause = (
        training.script,
        "the optimizer is not given every parameter that the loss depends on",
    )
    for held in script.nodes if _optimizers(training) else ():
        if (
            isinstance(held, ast.Assign)
            and isinstance(held.targets[0], ast.Attribute)
            and ast.unparse(held.value).startswith("torch.")
            and "nn." not in ast.unparse(held.value)
        ):
            change = script.replacing(
                held.value, f"torch.nn.Parameter({script.source(held.value)})"
            )
            reason = "a module hands its optimizer only the tensors that are an nn.Parameter"
            yield Edit(("no-step",), (change,), (held.lineno,), family="wrap", cause=reason)
    for made in training.setup:
        if not isinstance(made.value, ast.Call) or called_name(made.value) not in _OPTIMIZERS:
            continue
        given = made.value.args[0] if made.value.args else made.value
        for other in training.setup:
            name = ast.unparse(other.targets[0])
            if name in names_in(given) and other.lineno > made.lineno:
                changes = (
                    script.removing([made]),
                    script.inserting(script.unindented([made]), other, after=True),
                )
                yield Edit(("no-step",), changes, (made.lineno, other.lineno), "sure", cause=cause)
            elif (
                name not in names_in(given)
                and "requires_grad" in script.source(other)
                and isinstance(given, ast.List)
            ):
                end = script.span(given)[1] - 1
                yield Edit(("no-step",), ((end, end, f", {name}"),), (made.lineno,), cause=cause)
            elif name not in names_in(given) and isinstance(other.value, ast.Call):
                for owner in (
                    each.value for each in ast.walk(given) if isinstance(each, ast.Attribute)
                ):
                    yield Edit(
                        ("no-step",), (script.replacing(owner, name),), (made.lineno,), cause=cause
                    )


def library_choices(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    losses = {"L1Loss": "MSELoss", "l1_loss": "mse_loss"}
    for node in script.nodes:
        if isinstance(node, ast.Attribute) and node.attr in losses:
            change = script.replacing(node, f"{script.source(node.value)}.{losses[node.attr]}")
            yield Edit(("absolute",), (change,), (node.lineno,), "risky")
        elif isinstance(node, ast.keyword) and ast.unparse(node) == "maximize=True":
            yield Edit(("uphill",), (script.replacing(node.value, "False"),), (node.lineno,))
        elif isinstance(node, ast.keyword) and ast.unparse(node) == "bias=False":
            yield Edit(
                ("no-bias",), (script.replacing(node.value, "True"),), (node.lineno,), "risky"
            )
    for statement in training.setup:
        if isinstance(statement.value, ast.UnaryOp):  # a negative rate
            change = script.replacing(statement.value, script.source(statement.value.operand))
            yield Edit(("uphill", "sign"), (change,), (statement.lineno,))
