"""Working with one mistake planted in it, for the learner to find."""

from tutor.engine.marking import quantities
from tutor.engine.marking.catalogue import BY_ID
from tutor.engine.marking.generator import generate
from tutor.engine.marking.hypotheses import suspects
from tutor.protocol.names import label
from tutor.protocol.numerals import show
from tutor.protocol.problem import Problem
from tutor.protocol.randomness import Dice
from tutor.protocol.requests.marking import Spoiled

ASKS = ("loss", "dw", "db", "new_w", "new_b")
OPTIONS = 4


def spoil(seed: str, favoured: tuple[str, ...] = ()) -> Spoiled:
    """Plants one of the `favoured` mistakes, if any of them can show on a batch step."""
    dice, problem = Dice(seed), generate(Problem(), ASKS, seed)
    known = suspects(0, pairs=False)
    working = quantities.working(problem).under(known.hypotheses)
    columns = [quantities.values(problem, name, working).tolist() for name in ASKS]
    lines = [tuple(show(round(v, 10), 6) for v in row) for row in zip(*columns, strict=True)]
    shown: dict[str, set[tuple[str, ...]]] = {}
    first: dict[str, tuple[str, ...]] = {}
    for ids, line in zip(known.ids[1:], lines[1:], strict=True):
        shown.setdefault(ids[0], set()).add(line)
        if line != lines[0]:
            first.setdefault(ids[0], line)
    planted = dice.pick([id for id in first if id in favoured] or list(first))
    # A wrong option must not be able to give the same working.
    others = dice.shuffled([id for id in first if first[planted] not in shown[id]])
    options = [(BY_ID[planted].cause, "")]
    for id in others[: OPTIONS - 1]:
        differs = next(i for i, value in enumerate(first[id]) if value != first[planted][i])
        reply = f"That would make {label(ASKS[differs])} = {first[id][differs]}."
        options.append(
            (BY_ID[id].cause, f"{reply} Work it rightly, and see where this first differs.")
        )
    working_shown = [[label(name), value] for name, value in zip(ASKS, first[planted], strict=True)]
    return Spoiled(problem, ASKS, working_shown, options)
