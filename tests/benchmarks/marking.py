"""How right the marker and the generator are, and how fast `--batch` goes."""

import json
import random

from tests import accuracy, generated, slips
from tests.benchmarks.measuring import process, row, side_by_side
from tests.terminal import TUTOR
from tutor.app.course.loader import Course

MEASURES = [
    ("right forms are right", False, "right answers in six forms not marked `right`", "0"),
    ("right roundings are not wrong", False, "right roundings marked `wrong`", "0"),
    ("wrong is not right", False, "wrong answers marked `right`", "0"),
    ("four digits are enough", False, "right four-digit answers marked only `close`", "≤ 2%"),
    ("1 named", True, "one mistake: named", "100%"),
    ("2 named", True, "two mistakes: named, or explained by fewer", "≥ 95%"),
    ("arbitrary is unexplained", False, "arbitrary four-digit numbers explained", "≤ 3%"),
]


def run(folder):
    counts, _ = accuracy.measure(2000, seed=90311)
    for key, held, measure, target in MEASURES:
        total = counts[key, True] + counts[key, False]
        row(
            measure,
            f"{counts[key, held]:,} of {total:,} ({counts[key, held] / total:.2%})",
            target=target,
        )

    topics = generated.topics(Course())
    faulty = sum(
        bool(generated.faults(topics[n % len(topics)], f"bench{n}")) for n in range(10_000)
    )
    row(
        "generated problems that are unsolvable, awkward or hide a mistake",
        f"{faulty} of 10,000",
        target="0",
    )

    rng, lines = random.Random(1), []
    for _ in range(1001):
        p = slips.random_problem(rng)
        wrong = slips.solve(p, rng.sample(slips.ALL, 2))
        lines.append(
            json.dumps(p | {"answers": {name: f"{value:.4g}" for name, value in wrong.items()}})
        )
    batch = [*TUTOR, "check", "--batch", "-"]
    many, one = side_by_side(
        *(process(batch, input="\n".join(part).encode()) for part in (lines, lines[:1])), rounds=1
    )
    row(
        "`--batch`, nine answers with two mistakes each",
        f"{1000 / (many - one):.0f} problems a second",
        target="≥ 50",
    )
