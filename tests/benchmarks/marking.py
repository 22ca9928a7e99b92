"""How right the marker and the generator are, and how fast marking goes.

Use other seeds than these while changing the marker, so that nothing is tuned to them.
"""

import gc
import json
import random

from tests import accuracy, generated, slips
from tests.benchmarks.measuring import p95, process, row, side_by_side, timed
from tests.terminal import TUTOR
from tutor.app.course.loader import Course
from tutor.engine.marking.verdicts import mark_numbers

SEED = 73301
TRIALS = {
    accuracy.right_answers: 300,
    accuracy.single_answers: 400,
    accuracy.arbitrary_numbers: 400,
    accuracy.whole_sheets: 400,
    accuracy.long_sheets: 100,
    accuracy.planted_slips: 500,
}
MEASURES = [
    ("right forms are right", False, "right answers in six forms not marked `right`", "0"),
    ("right roundings are not wrong", False, "right roundings marked `wrong`", "0"),
    ("wrong is not right", False, "wrong answers marked `right`", "0"),
    ("four digits are enough", False, "right four-digit answers marked only `close`", "≤ 2%"),
    ("1 named", True, "one mistake, one answer of three digits or more: named", "100%"),
    ("short named", True, "one mistake, one exact answer of one or two digits: named", ""),
    ("1 named on a sheet", True, "one mistake, whole sheet: named", "100%"),
    ("1 first", True, "… and first in the list", "≥ 98%"),
    ("1 first, or its twin", True, "… or second to one that gives the very same numbers", ""),
    ("1 first on a long sheet", True, "one mistake, 3 features and 5 updates: first", "≥ 98%"),
    ("2 named", True, "two mistakes, one four-digit answer: named, or given by one", "≥ 95%"),
    ("2 named on a sheet", True, "two mistakes, whole sheet: named, or their twins", "≥ 95%"),
    ("3 digits unexplained", False, "arbitrary three-digit numbers given a cause", "≤ 3%"),
    ("4 digits unexplained", False, "arbitrary four-digit numbers given a cause", "≤ 3%"),
    ("short is not two", False, "arbitrary short numbers given two causes", "≤ 2%"),
    ("short unexplained", False, "arbitrary short numbers given any cause", ""),
    ("slip found", True, "a slip in any cell, 3 to 6 rows: found in three questions", "≥ 95%"),
    *((f"slip found: {kind}", True, f"… {kind}", "") for kind in slips.SLIP_KINDS),
    ("slip found in the end", True, "… in any number of questions", ""),
    ("column asked", True, "… searches in which one question was for a whole column", ""),
]


def _accuracy():
    tallies = [accuracy.measure([trial], count, SEED) for trial, count in TRIALS.items()]
    for key, held, measure, target in MEASURES:
        tally = next(tally for tally in tallies if tally.total(key))
        count, total = tally.counts[key, held], tally.total(key)
        row(measure, f"{count:,} of {total:,} ({count / total:.1%})", target=target)


def _generator():
    topics, count = generated.topics(Course()), 1000
    faulty = sum(bool(generated.faults(topics[n % len(topics)], f"bench{n}")) for n in range(count))
    measure = "generated problems that are unsolvable, awkward or hide a mistake"
    row(measure, f"{faulty} of {count:,}", target="0")


def _long_sheets(rng):
    """In turn: right, one mistake, two, one slip, and the last results alone, unexplainable."""
    for index in range(150):
        kind = index % 5
        p, _, texts = accuracy.long_sheet(rng, kind if kind < 3 else 0)
        if kind == 3:
            cell = f"r2@{rng.randint(1, 5)}"
            work = slips.descend(p, 5, alter=lambda n, v, cell=cell: v + 1 if n == cell else v)
            texts = {name: slips.typed(v, 4) for name, v in slips.results(work).items()}
        if kind == 4:
            last = (name for name in texts if name.startswith("new") and name.endswith("@5"))
            texts = {
                name: slips.typed(float(texts[name]) * rng.uniform(0.5, 2), 4) for name in last
            }
        yield accuracy.as_problem(p), texts


def _speed():
    gc.collect()
    gc.freeze()  # as the engine does, or a collection would walk all of PyTorch's objects
    sheets = _long_sheets(random.Random(SEED))
    times = [timed(lambda sheet=sheet: mark_numbers(*sheet)) for sheet in sheets]
    row("marking and diagnosis at p95, 3 features and 5 updates", p95(times), target="≤ 50 ms")

    rng, lines = random.Random(1), []
    for _ in range(201):
        p = slips.random_problem(rng)
        wrong = slips.solve(p, rng.sample(slips.ALL, 2))
        answers = {name: f"{value:.4g}" for name, value in wrong.items()}
        if p["method"] != "sgd":
            del p["example"]
        if p["method"] == "coordinate":
            del p["rate"]
        lines.append(json.dumps(p | {"answers": answers}))
    batch = [*TUTOR, "check", "--batch", "-"]
    many, one = side_by_side(
        *(process(batch, input="\n".join(part).encode()) for part in (lines, lines[:1])), rounds=1
    )
    measure = "`--batch`, nine answers with two mistakes each"
    row(measure, f"{200 / (many - one):.0f} problems a second", target="≥ 50")


def run(folder):
    _accuracy()
    _generator()
    _speed()
