"""How often the marker is right, on random problems worked by `tests.slips`."""

import math
import random
from collections import Counter
from decimal import Decimal

from tests import slips
from tutor.engine.marking.verdicts import mark_numbers
from tutor.protocol.problem import Problem, Source


def as_problem(p):
    rest = {key: value for key, value in p.items() if key not in ("x", "y")}
    return Problem(Source(x=tuple(p["x"]), y=tuple(p["y"])), **rest)


def is_rounding_of(text, value):
    number = Decimal(text)
    return abs(float(number) - value) <= 0.50001 * 10.0 ** number.as_tuple().exponent + 1e-9


def forms(value):
    plain = f"{value:.12f}"
    mantissa, exponent = f"{value:.12e}".split("e")
    return [
        repr(value),
        plain.replace(".", ","),
        plain.replace("-", "− "),
        f"w ≈ {value:+,.12f}",
        f"{mantissa}×10^{int(exponent)}",
        f"2({value!r})÷2",
    ]


def measure(problems, seed=0):
    """Counts of (measure, whether it held), and the cases in which one did not."""
    rng, counts, failures = random.Random(seed), Counter(), []

    def note(measure, held, *case):
        counts[measure, bool(held)] += 1
        if not held:
            failures.append((measure, *case))

    for _ in range(problems):
        p = slips.random_problem(rng)
        problem, right = as_problem(p), slips.solve(p)

        def mark(name, text, problem=problem):
            return mark_numbers(problem, {name: text})[name]

        name = rng.choice(slips.NAMES)
        for text in forms(right[name]):
            note("right forms are right", mark(name, text).verdict == "right", p, name, text)
        for digits in (3, 4):
            text = slips.typed(right[name], digits)
            verdict = mark(name, text).verdict
            note("right roundings are not wrong", verdict in ("right", "close"), p, name, text)
        note("four digits are enough", verdict == "right", p, name, text)

        for size in (1, 2):
            for _ in range(200):
                made, row = rng.sample(slips.ALL, size), rng.randrange(len(p["x"]))
                value = slips.solve(p, made, row)[name]
                fewer = [slips.solve(p, [m for m in made if m != one], row)[name] for one in made]
                if math.isfinite(value) and all(
                    abs(value - f) > 1e-9 for f in [*fewer, right[name]]
                ):
                    break
            else:
                continue
            for digits in (None, 3, 4):
                text = slips.typed(value, digits)
                if is_rounding_of(text, right[name]):
                    continue
                found = mark(name, text)
                note("wrong is not right", found.verdict != "right", p, name, made, text)
                if size == 2 and len(Decimal(text).as_tuple().digits) < 4:
                    continue  # so short a number is no evidence of two mistakes
                named = any(set(e) == set(made) or len(e) < size for e in found.explanations)
                note(f"{size} named", named, p, name, made, text, found)

        # The hardest arbitrary number is one of the same size as the right answer.
        text = slips.typed(rng.choice([-1, 1]) * (right[name] or 1) * 10 ** rng.uniform(-1, 1), 4)
        if not is_rounding_of(text, right[name]):
            note("arbitrary is unexplained", not mark(name, text).explanations, p, name, text)
    return counts, failures


def share(counts, measure):
    return counts[measure, True] / (counts[measure, True] + counts[measure, False])
