"""Edits to where a statement stands: inside or outside a loop, and before or after another."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tutor.engine.scripts.edits.training_code import TrainingCode, is_zero
from tutor.engine.scripts.syntax import (
    Certainty,
    Edit,
    called_name,
    is_reference,
    lines_of,
    names_in,
    target_of,
)

_LONGEST_RUN = 4


def simultaneous_updates(training: TrainingCode) -> Iterator[Edit]:
    script, ids = training.script, ("sequential",)
    for block in training.blocks:
        updates = [statement for statement in block if statement in training.update_statements]
        for first, second in pairwise(updates):
            between = block[block.index(first) + 1 : block.index(second)]
            if between:
                changes = (
                    script.removing([first]),
                    script.inserting(script.unindented([first]), second),
                )
                yield Edit(ids, changes, lines_of([first, *between]), "sure")
                continue
            targets = ", ".join(script.source(target_of(each) or each) for each in (first, second))
            values = ", ".join(_new_value(training, each) for each in (first, second))
            change = script.span(first)[0], script.span(second)[1], f"{targets} = {values}"
            yield Edit(ids, (change,), lines_of([first, second]), "sure")
    for loop in training.loops:  # one entry at a time, each seeing those before it
        for statement in loop.body:
            target = target_of(statement)
            if statement in training.update_statements and isinstance(target, ast.Subscript):
                name = script.source(target.value)
                old = "old_" + re.sub(r"\W", "_", name.split(".")[-1])
                reads = [
                    script.replacing(node, old)
                    for node in ast.walk(loop)
                    if isinstance(node, ast.expr)
                    and node is not target.value
                    and ast.unparse(node) == name
                ]
                copy = script.inserting([f"{old} = {name}.copy()"], loop)
                yield Edit(ids, (copy, *reads), (statement.lineno,), "sure")
    for alias in (*training.all(ast.Assign), *training.setup):
        if is_reference(alias.value) and is_reference(alias.targets[0]):
            change = script.replacing(alias.value, f"{script.source(alias.value)}.copy()")
            yield Edit(("sequential", "early-exit"), (change,), (alias.lineno,), "sure", "copy")


def _new_value(training: TrainingCode, statement: ast.stmt) -> str:
    if isinstance(statement, ast.AugAssign):
        sign = "+" if isinstance(statement.op, ast.Add) else "-"
        return (
            f"{training.script.source(statement.target)} {sign}"
            f" {training.script.factor(statement.value)}"
        )
    return training.script.source(getattr(statement, "value", None) or statement)


def into_loops(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    for loop in training.loops:
        block = script.block_of(loop)
        earlier = [
            each
            for each in block[: block.index(loop)]
            if target_of(each) or isinstance(each, ast.For | ast.Expr)
        ]
        # What depends on something that the loop changes goes stale outside it.
        changed = {ast.unparse(t) for each in ast.walk(loop) if (t := target_of(each))}
        changed = {name.split("[")[0].removesuffix(".data") for name in changed}
        changed |= {part for name in changed for part in name.strip("()").split(", ")}
        stale: list[ast.stmt] = []
        for statement in earlier:
            value = getattr(statement, "value", statement)
            if changed & set(map(ast.unparse, ast.walk(value))) and called_name(value) != "print":
                stale.append(statement)
                changed |= names_in(target_of(statement) or ast.Pass())
        runs = [earlier[-count:] for count in range(1, min(len(earlier), 6) + 1)]
        for moved in (stale, stale[1:], *runs):
            if moved and not all(
                isinstance(each, ast.Assign) and is_zero(each.value) for each in moved
            ):
                yield _moved_to_top(training, moved, loop, ("stale-gradient", "no-step"), "risky")
        yield from _resets(training, loop)
        later = block[block.index(loop) + 1 :]
        for count in range(1, min(len(later), _LONGEST_RUN) + 1):
            run = later[:count]
            if not isinstance(run[-1], ast.Return) and "print(" not in script.source(run[-1]):
                inside = script.indent(loop.body[0]) + "\n".join(script.unindented(run))
                text = inside.replace("\n", "\n" + script.indent(loop.body[0])) + "\n"
                is_outermost = loop is training.loops[0] or run[0] in training.update_statements
                ids = ("no-step", "one-row") if is_outermost else ("one-row", "no-step")
                yield Edit(ids, ((*script.whole_lines(run), text),), lines_of(run))


def _resets(training: TrainingCode, loop: ast.For | ast.While) -> Iterator[Edit]:
    """Totals that are set to zero once, and should be for every update."""
    added_to = {
        ast.unparse(target).split("[")[0]
        for each in ast.walk(loop)
        if (target := target_of(each)) is not None
        and isinstance(
            getattr(each, "op", getattr(getattr(each, "value", None), "op", None)),
            ast.Add | ast.Sub,
        )
    }
    zeros = [
        each
        for each in (*reversed(training.setup), *training.all(ast.Assign))
        if is_zero(each.value)
        and loop not in training.script.ancestors(each)
        and added_to & {ast.unparse(part) for t in each.targets for part in getattr(t, "elts", [t])}
    ]
    # The parameters start at zero too, so each run of neighbours is tried.
    for count in (2, 1, 3):
        for at in reversed(range(len(zeros) - count + 1)):
            yield _moved_to_top(training, zeros[at : at + count], loop, ("no-zero-grad",), "likely")


def _moved_to_top(
    training: TrainingCode,
    moved: Sequence[ast.stmt],
    loop: ast.For | ast.While,
    ids: tuple[str, ...],
    certainty: Certainty,
) -> Edit:
    lines = [line for each in moved for line in training.script.unindented([each])]
    changes = (
        *(training.script.removing([each]) for each in moved),
        training.script.inserting(lines, loop.body[0]),
    )
    return Edit(ids, changes, lines_of(moved), certainty)


def out_of_loops(training: TrainingCode) -> Iterator[Edit]:
    script = training.script
    for loop in training.loops:
        for count in range(1, min(len(loop.body) - 1, _LONGEST_RUN) + 1):
            last, first = loop.body[-count:], loop.body[:count]
            ids: tuple[str, ...] = ("stepped-twice", "sequential", "no-zero-grad")
            cause = ""
            if isinstance(last[-1], ast.Return):
                ids = ("early-exit",)
            elif not any(each in training.update_statements for each in last):
                ids, cause = (), "this is inside the loop, so it is repeated on every pass"
                if any(isinstance(node, ast.Div) for each in last for node in ast.walk(each)):
                    ids = ("divided-twice", "wrong-count")
                    cause = "the division is inside the loop, so the total is divided on every pass"
            text = "".join(f"{script.indent(loop)}{line}\n" for line in script.unindented(last))
            yield Edit(ids, ((*script.whole_lines(last), text),), lines_of(last), cause=cause)
            if all(isinstance(each, ast.Assign) for each in first):
                changes = script.removing(first), script.inserting(script.unindented(first), loop)
                ids = (
                    ("one-row", "no-step")
                    if training.loops[0] is not loop
                    else ("no-step", "one-row")
                )
                yield Edit(ids, changes, lines_of(first))


def reorderings(training: TrainingCode) -> Iterator[Edit]:
    """A statement comes before the one that it needs."""
    script = training.script
    for block in training.blocks:
        for index, statement in enumerate(block):
            for later in block[index + 1 : index + 1 + _LONGEST_RUN]:
                if names_in(target_of(later) or ast.Pass()) & names_in(statement):
                    moved = script.inserting(script.unindented([statement]), later, after=True)
                    ids = ("stale-gradient", "sequential")
                    yield Edit(
                        ids,
                        (script.removing([statement]), moved),
                        (statement.lineno,),
                        "risky",
                        f"after {later.lineno}",
                    )
