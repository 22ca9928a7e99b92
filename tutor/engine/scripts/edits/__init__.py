"""Small edits that may mend a script. Each is only a guess until a trial run has proved it."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from tutor.engine.scripts.edits import (
    arrays,
    autograd,
    formulas,
    missing_rows,
    moves,
    statements,
    variables,
)
from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.syntax import Edit

Proposer = Callable[[TrainingCode], Iterator[Edit]]
# Those that seldom apply, and so cost little, come first. So does a cause before what hides it.
PROPOSERS: tuple[Proposer, ...] = (
    autograd.uncalled_methods,
    autograd.in_place_updates,
    autograd.clearing,
    autograd.missing_calls,
    autograd.library_choices,
    autograd.optimised_parameters,
    arrays.whole_numbers,
    missing_rows.missing_values,
    autograd.recording,
    arrays.float_types,
    arrays.lists_as_arrays,
    formulas.brackets,
    formulas.signs,
    statements.rows,
    statements.lost_results,
    statements.missing_returns,
    moves.simultaneous_updates,
    arrays.broadcasts,
    statements.assignments,
    moves.out_of_loops,
    moves.into_loops,
    formulas.squares,
    formulas.missing_bias,
    variables.swaps,
    variables.starting_values,
    variables.other_parameters,
    formulas.extra_factors,
    formulas.missing_factors,
    statements.missing_updates,
    arrays.matrix_products,
    arrays.columns_of_ones,
    variables.other_variables,
    statements.removals,
    moves.reorderings,
)
_SMALL_FAMILY = 4


def proposed(training: TrainingCode, proposers: Sequence[Proposer] = PROPOSERS) -> Iterator[Edit]:
    for proposer in proposers:
        families: dict[str, list[Edit]] = {}
        for index, edit in enumerate(proposer(training)):
            if edit.changes:
                families.setdefault(edit.family or str(index), []).append(edit)
        for family in families.values():
            yield from family
            yield from _together(family)


def _together(family: list[Edit]) -> Iterator[Edit]:
    family = sorted(family, key=lambda edit: edit.changes)
    groups: list[Sequence[Edit]] = list(
        combinations(family, 2) if len(family) <= _SMALL_FAMILY else pairwise(family)
    )
    if len(family) > 2:
        groups += [family[at : at + 3] for at in range(len(family) - 2)] + [family]
    for group in groups:
        changes = sorted(change for edit in group for change in edit.changes)
        if all(first[1] <= second[0] for first, second in pairwise(changes)):
            lines = tuple(sorted({line for edit in group for line in edit.lines}))
            first = group[0]
            yield Edit(first.ids, tuple(changes), lines, first.certainty, cause=first.cause)


def distinct(text: str, edits: Iterable[Edit], seen: set[str]) -> Iterator[tuple[Edit, str]]:
    """Each edit with the text that it gives, if that is new and Python can read it."""
    for edit in edits:
        edited = edit.applied(text)
        if edited not in seen:
            seen.add(edited)
            try:
                ast.parse(edited)
            except SyntaxError:
                continue
            yield edit, edited
