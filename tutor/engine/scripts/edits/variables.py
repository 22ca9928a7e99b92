"""Edits that put one variable in another's place."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.syntax import Certainty, Edit, is_reference, names_in, target_of

_MIX_UPS = ("wrong-variable", "swapped", "by-x", "stale-gradient", "no-step")


def swaps(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    sequences: list[ast.Tuple | ast.List] = [*training.all(ast.Tuple), *training.all(ast.List)]
    groups = [node.elts for node in sequences if len(node.elts) <= 3]
    groups += [call.args for call in training.all(ast.Call) if training.function_called(call)]
    for first, second in (pair for group in groups for pair in pairwise(group)):
        if not isinstance(first, ast.Constant | ast.Slice):
            changes = (
                script.replacing(first, script.source(second)),
                script.replacing(second, script.source(first)),
            )
            yield Edit(("swapped", "wrong-variable"), changes, (first.lineno,))


def starting_values(training: TrainingCode) -> Iterator[Edit]:
    """The loop goes on reading what the parameters were copied from."""
    updated = {ast.unparse(old) for _, old, _ in training.updates}
    copies: dict[str, str] = {}
    for statement in training.setup:
        sides = (getattr(side, "elts", [side]) for side in (statement.targets[0], statement.value))
        for target, value in zip(*sides, strict=False):
            if ast.unparse(target) in updated:
                copies.update(
                    dict.fromkeys(names_in(value) & training.values.keys(), ast.unparse(target))
                )
    reads = [name for name in training.all(ast.Name) if name.id in copies]
    changes = tuple(training.script.replacing(name, copies[name.id]) for name in reads)
    lines = tuple(sorted({name.lineno for name in reads}))
    yield Edit(("stale-gradient", "wrong-variable"), changes, lines)


def other_parameters(training: TrainingCode) -> Iterator[Edit]:
    """An update was copied, and is still that of the first parameter."""
    olds = [ast.unparse(old) for _, old, _ in training.updates]
    for node, old, _ in training.updates:
        name, statement = ast.unparse(old), training.script.statement_of(node)
        uses = [each for each in (target_of(statement), old) if each and ast.unparse(each) == name]
        for other in training.partners.get(name, []) if olds.count(name) > 1 else ():
            changes = tuple({training.script.replacing(each, other) for each in uses})
            yield Edit(("stepped-twice", "wrong-variable", "no-step"), changes, (node.lineno,))


def other_variables(training: TrainingCode) -> Iterator[Edit]:
    """First those that bring in a variable that nothing reads, which is a sign of a slip."""
    script, found = training.script, []
    for node in training.all(ast.expr):
        if not is_reference(node) or node is getattr(script.parents[node], "func", None):
            continue
        statement, text = script.statement_of(node), ast.unparse(node)
        is_update = statement in training.update_statements
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if is_stored and not (is_update and node is target_of(statement)):
            continue
        others = list(training.partners.get(text, []))
        if isinstance(node, ast.Subscript) and ast.unparse(node.slice) in ("0", "1"):
            others.append(script.within(node, node.slice, str(1 - ast.literal_eval(node.slice))))
        if isinstance(node, ast.Name) and is_update:
            others += training.unread
        for other in dict.fromkeys(others):
            ids: tuple[str, ...] = _MIX_UPS
            certainty: Certainty = "risky"
            if _are_both_data(training, text, other):
                certainty = "sure"
            elif other in training.factors and not is_update:
                ids = ("by-x", "wrong-variable", "swapped")
            family = f"{sorted((text, other))} {is_update} {is_stored}"
            edit = Edit(ids, (script.replacing(node, other),), (node.lineno,), certainty, family)
            found.append((other not in training.unread, not is_update, edit))
    yield from (edit for *_, edit in sorted(found, key=lambda each: each[:2]))


def _are_both_data(training: TrainingCode, first: str, second: str) -> bool:
    assigned = names_in(*(target for each in training.assignments if (target := target_of(each))))
    one, other = training.values.get(first), training.values.get(second)
    if one is None or other is None or {first, second} & assigned:
        return False
    return one.shape == other.shape and max(one.shape, default=0) > 2
