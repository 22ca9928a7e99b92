"""Whether a broken line of a derivation is found, and how quickly."""

import random

from tests import broken_lines
from tests.benchmarks.measuring import p95, row

COUNT = 1500


def run(folder):
    counts, _, times = broken_lines.measure(random.Random(70419), COUNT)
    for key, measure, target in (
        ("that line alone", "a broken line planted in a derivation: it alone is marked", "100%"),
        ("with a cause", "the same, and a cause is named (some are arbitrary factors)", ""),
    ):
        row(measure, f"{counts[key]:,} of {COUNT:,} ({counts[key] / COUNT:.2%})", target=target)
    row("marking a whole derivation with a broken line, CPU time at p95", p95(times))
