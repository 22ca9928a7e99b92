"""Edits to what is assigned, to what a loop goes over, and to when it stops."""

import ast
import re
from collections.abc import Iterator

from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.syntax import (
    Edit,
    called_name,
    has_operator,
    is_reference,
    lines_of,
    target_of,
)


def assignments(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    for statement in training.assignments:
        target, value, line = target_of(statement), statement.value, (statement.lineno,)
        if target is None or not is_reference(target) or isinstance(value, ast.Constant):
            continue
        name, text = script.source(target), script.source(value)
        if isinstance(statement, ast.AugAssign):
            change = script.replacing_operator(target, value, "=")
            ids: tuple[str, ...] = ("no-zero-grad",)
            if name in map(ast.unparse, ast.iter_child_nodes(value)):
                ids = ("stepped-twice", "step-only")
            if not training.is_running_total(statement):
                yield Edit(ids, (change,), line, family="assign")
        elif name not in map(ast.unparse, ast.walk(value)):
            is_negative = text.startswith("-")
            step = script.replacing(statement, f"{name} -= {text.removeprefix('-').lstrip()}")
            if not isinstance(getattr(value, "op", None), ast.Add | ast.Sub):
                yield Edit(("step-only",), (step,), line, family=f"step {is_negative}")
            total = script.replacing(statement, f"{name} += {text.removeprefix('+').lstrip()}")
            if training.is_running_total(statement):
                yield Edit(("one-row",), (total,), line, family="total")
            elif not is_negative:
                yield Edit(("step-only",), (total,), line, family="step up")
    for node, old, _ in training.updates:
        holder = script.statement_of(node)
        target = target_of(holder)
        if isinstance(holder, ast.Expr) and holder.value is node:
            change = script.replacing(holder, f"{script.source(old)} = {script.source(holder)}")
            yield Edit(("no-step",), (change,), (node.lineno,), family="keep")
        elif (
            target is not None and is_reference(target) and ast.unparse(target) != ast.unparse(old)
        ):
            change = script.replacing(target, script.source(old))
            yield Edit(("no-step", "wrong-variable"), (change,), (node.lineno,), family="keep")
    for bare in training.all(ast.Expr):
        if isinstance(bare.value, ast.Compare):
            change = script.replacing_operator(bare.value.left, bare.value.comparators[0], "=")
            yield Edit(("no-step",), (change,), (bare.lineno,), family="equals")


def lost_results(training: TrainingCode) -> Iterator[Edit]:
    """A function works out the new parameters, and its caller never gets them."""
    script = training.script
    for statement in training.all(ast.Expr):
        call = statement.value
        if not isinstance(call, ast.Call) or not (function := training.function_called(call)):
            continue
        given = [script.source(argument) for argument in call.args]
        names = [each.arg for each in function.args.args][-len(given) :] if given else []
        last = function.body[-1]
        if isinstance(last, ast.Return) and last.value is not None:
            count = len(getattr(last.value, "elts", [last.value]))
            options = [given[at : at + count] for at in range(len(given) - count + 1)]
            options += [[script.source(old) for _, old, _ in training.updates][:count]]
            for kept in options:
                change = script.replacing(call, f"{', '.join(kept)} = {script.source(call)}")
                yield Edit(("no-step",), (change,), (statement.lineno,))
            continue
        stored = {ast.unparse(t) for each in ast.walk(function) if (t := target_of(each))}
        pairs = [(name, text) for name, text in zip(names, given, strict=False) if name in stored]
        if pairs:
            inner, outer = (", ".join(side) for side in zip(*pairs, strict=True))
            changes = (
                script.inserting([f"return {inner}"], last, after=True),
                script.replacing(call, f"{outer} = {script.source(call)}"),
            )
            updates = [
                each for each in training.update_statements if function in script.ancestors(each)
            ]
            yield Edit(("no-step",), changes, (statement.lineno, *lines_of(updates)))


def missing_returns(training: TrainingCode) -> Iterator[Edit]:
    for function in training.all(ast.FunctionDef):
        targets = [
            training.script.source(target) for each in function.body if (target := target_of(each))
        ]
        if not any(isinstance(node, ast.Return) for node in ast.walk(function)):
            for count in (1, 2)[: len(targets)]:
                line, last = f"return {', '.join(targets[-count:])}", function.body[-1]
                change = training.script.inserting([line], last, after=True)
                yield Edit((), (change,), (last.lineno,), cause="this function returns nothing")


def spent_iterators(training: TrainingCode) -> Iterator[Edit]:
    for statement in training.setup:
        value = statement.value
        if called_name(value) in ("zip", "map", "enumerate") or isinstance(value, ast.GeneratorExp):
            change = training.script.replacing(value, f"list({training.script.source(value)})")
            cause = "this can be gone through only once, so every epoch but the first is empty"
            yield Edit(("early-exit",), (change,), (statement.lineno,), cause=cause)


def missing_updates(training: TrainingCode) -> Iterator[Edit]:
    """One parameter's update, written out again for another."""
    for node, old, step in training.updates:
        statement, name = training.script.statement_of(node), ast.unparse(old).removesuffix(".data")
        parts = [ast.unparse(each) for each in ast.walk(step) if is_reference(each)]
        renamings = [(part, other) for part in parts for other in training.partners.get(part, [])]
        renamings.sort(key=lambda pair: pair[1] not in training.unread)
        for other in training.partners.get(name, []):
            for part, new_part in [(name, other), *renamings[:3]]:
                text = training.script.source(statement)
                for before, after in ((part, new_part), (name, other)):
                    text = re.sub(rf"(?<![\w.]){re.escape(before)}(?!\w)", after, text)
                change = training.script.inserting([text], statement, after=True)
                yield Edit(("no-step",), (change,), (statement.lineno,))


def rows(training: TrainingCode) -> Iterator[Edit]:
    script, ids = training.script, ("missed-row",)
    for call in training.all(ast.Call):
        if called_name(call) == "range" and 1 <= len(call.args) <= 2:
            start, stop = call.args[0], call.args[-1]
            if len(call.args) == 2 and getattr(start, "value", None) == 1:
                change = script.replacing(call, f"range({script.source(stop)})")
                yield Edit((*ids, "early-exit"), (change,), (call.lineno,), "sure", "first row")
            if isinstance(stop, ast.BinOp) and getattr(stop.right, "value", None) == 1:
                change = script.replacing(stop, script.source(stop.left))
                yield Edit((*ids, "early-exit"), (change,), (call.lineno,), "sure", "last row")
    for test in (each.test for each in training.all(ast.While)):
        for bound in getattr(test, "comparators", []):
            if has_operator(bound, ast.Sub) and ast.unparse(bound.right) == "1":
                change = script.replacing(bound, script.source(bound.left))
                yield Edit(ids, (change,), (test.lineno,), "sure")
    for statement in training.assignments:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.value) == "1":
            yield Edit(ids, (script.replacing(statement.value, "0"),), (statement.lineno,))
    for node in training.all(ast.Subscript):
        if ast.unparse(node.slice) in ("1:", ":-1"):
            change = script.replacing(node, script.source(node.value))
            yield Edit(ids, (change,), (node.lineno,), family="slice")
        elif ast.unparse(node.slice) in ("0", "1", "-1") and isinstance(node.ctx, ast.Load):
            for loop in training.loops:
                if loop in script.ancestors(node) and isinstance(loop, ast.For):
                    change = script.replacing(node.slice, script.source(loop.target))
                    yield Edit(("one-row",), (change,), (node.lineno,), family=f"row {loop.lineno}")


def removals(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    for block in training.blocks:
        for index, statement in enumerate(block):
            change, line = script.removing([statement]), (statement.lineno,)
            if isinstance(statement, ast.Break | ast.Continue):
                yield Edit(("early-exit",), (change,), line)
            elif (len(block) > 1 and statement in training.update_statements) or called_name(
                getattr(statement, "value", statement)
            ) == "step":
                yield Edit(("stepped-twice",), (change,), line, "risky")
            elif (target := target_of(statement)) is not None:
                earlier = [ast.unparse(t) for each in block[:index] if (t := target_of(each))]
                uses = [ast.unparse(each) for each in ast.walk(statement)]
                if ast.unparse(target) in earlier:
                    yield Edit(("sequential",), (change,), line, "risky", "remove")
                elif isinstance(statement, ast.AugAssign) or uses.count(ast.unparse(target)) > 1:
                    cause = "this changes the value again, apart from the step of descent"
                    yield Edit((), (change,), line, "risky", "remove", cause)
                else:
                    yield Edit(("no-step",), (change,), line, "risky", "remove")


def stopping_tests(training: TrainingCode) -> Iterator[Edit]:
    """The test for being done is met at once."""
    script, ids = training.script, ("early-exit",)
    tests = [loop.test for loop in training.all(ast.While)]
    tests += [
        each.test
        for each in training.all(ast.If)
        if isinstance(each.body[-1], ast.Break | ast.Return)
    ]
    for test in (node for each in tests for node in ast.walk(each)):
        if not isinstance(test, ast.Compare) or len(test.ops) != 1:
            continue
        left, right, line = test.left, test.comparators[0], (test.lineno,)
        if called_name(left) != "abs":
            yield Edit(
                ids, (script.replacing(left, f"abs({script.source(left)})"),), line, family="abs"
            )
        opposite = ">" if isinstance(test.ops[0], ast.Lt | ast.LtE) else "<"
        yield Edit(ids, (script.replacing_operator(left, right, opposite),), line)
        literals = [
            right,
            *(a.value for a in training.setup if ast.unparse(a.targets[0]) == ast.unparse(right)),
        ]
        for literal in literals:
            if isinstance(literal, ast.Constant) and isinstance(literal.value, float | int):
                yield Edit(ids, (script.replacing(literal, "1e-9"),), (literal.lineno, *line))
    for each in training.all(ast.If):
        if isinstance(each.body[-1], ast.Break | ast.Return):
            yield Edit(ids, (script.removing([each]),), (each.lineno, each.body[-1].lineno))
