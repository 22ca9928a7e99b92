"""The hypotheses that are tried on a wrong answer: no mistake, each one, and each pair."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import torch
from torch import Tensor

from tutor.engine.marking.calculation import Hypotheses
from tutor.engine.marking.catalogue import CATALOGUE
from tutor.engine.marking.change import Way

# A mistake that singles out an example has a way for each, so it is tried on fewer rows.
MOST_ROWS_ALONE = 60
MOST_ROWS_IN_PAIRS = 10
_RANK = {mistake.id: rank for rank, mistake in enumerate(CATALOGUE)}


@dataclass(frozen=True, eq=False)
class Candidates:
    """Row 0 is the right calculation. `ids` names the mistakes of each row."""

    hypotheses: Hypotheses
    ids: list[tuple[str, ...]]
    sizes: Tensor

    def smallest(self, matching: Tensor, support: Tensor | None = None) -> list[tuple[str, ...]]:
        """The smallest sets among the matching rows: those best supported, likeliest first."""
        matching = matching & (self.sizes > 0)
        if not matching.any():
            return []
        matching = matching & (self.sizes == self.sizes[matching].min())
        if support is not None:
            matching = matching & (support == support[matching].max())
        found = {self.ids[row] for row in matching.nonzero()[:, 0].tolist()}
        return likeliest_first(found)


def likeliest_first(sets: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    return sorted(sets, key=lambda ids: (len(ids), sum(_RANK[id] for id in ids), ids))


@lru_cache(maxsize=32)
def candidates(rows: int, pairs: bool = True, in_code: bool = False) -> Candidates:
    known = [mistake for mistake in CATALOGUE if in_code or not mistake.only_in_code]
    general = [(mistake.id, way) for mistake in known for way in mistake.ways]
    by_row = [
        (mistake.id, way)
        for mistake in known
        if mistake.ways_for_row and 1 < rows <= MOST_ROWS_ALONE
        for row in range(rows)
        for way in mistake.ways_for_row(row)
    ]
    sets: list[tuple[tuple[str, ...], Way]] = [((), ())]
    sets += [((id,), way) for id, way in general + by_row]
    if pairs:
        couples = list(combinations(general, 2))
        if rows <= MOST_ROWS_IN_PAIRS:
            couples += [(first, second) for first in general for second in by_row]
        sets += [((a, b), way + other) for (a, way), (b, other) in couples if a != b]
    ids = [names for names, _ in sets]
    return Candidates(
        Hypotheses([way for _, way in sets]), ids, torch.tensor([len(i) for i in ids])
    )


suspects = candidates
