"""Hand work done in plain Python, with mistakes. It shares nothing with the tutor's catalogue."""

import math
import random

LOSS = ["sum", "mean", "half", "no-half", "divided-twice", "n-minus-one", "times-n"]
LOSS += ["no-bias", "bracket", "one-row", "missed-row"]
SQUARES = ["unsquared", "absolute", "square-of-sum", "negative-square", "root"]
SLOPES = ["sign", "no-two", "no-x", "x-in-bias", "by-x", "product-of-sums", "swapped"]
STEP = ["uphill", "no-rate", "rate-slip", "step-only", "sequential", "stale-weight", "stale-loss"]
ALL = LOSS + SQUARES + SLOPES + STEP
NAMES = ["loss", "rmse", "dw", "db", "new_w", "new_b", "new_loss", "best_w", "best_b"]


def random_problem(rng: random.Random):
    n = rng.randint(2, 7)
    places = rng.choice([0, 1, 2])
    x = []
    while len(set(x)) < 2:
        x = [round(rng.uniform(-5, 9), places) for _ in range(n)]
    return {
        "x": x,
        "y": [round(rng.uniform(-9, 20), places) for _ in range(n)],
        "w": round(rng.uniform(-3, 3), 1),
        "b": round(rng.uniform(-3, 3), 1),
        "rate": rng.choice([0.1, 0.05, 0.03, 0.01]),
        "objective": rng.choice(["mse", "half-mse", "sse", "half-sse"]),
        "method": rng.choice(["batch", "sgd", "coordinate"]),
        "example": rng.randint(1, n),
    }


def solve(p, slips=(), row=0):
    """Every named quantity, as a learner who makes `slips` throughout would find it."""
    pairs = list(zip(p["x"], p["y"], strict=True))
    n = len(pairs)
    if "missed-row" in slips:
        pairs = pairs[:row] + pairs[row + 1 :]
    elif "one-row" in slips:
        pairs = [pairs[row]]

    def average():
        share = 1 if "sum" in slips else 1 / n
        if "times-n" in slips:
            share = n
        elif "n-minus-one" in slips and "sum" not in slips:
            share = 1 / (n - 1)
        return share / n if "divided-twice" in slips else share

    def front(averaged, halved):
        halved = (halved or "half" in slips) and "no-half" not in slips
        share = average() if averaged else 1 / n if "mean" in slips else 1
        return share / 2 if halved else share

    def offset(b):
        return 0 if "no-bias" in slips else -b if "bracket" in slips else b

    def squares(w, b):
        errors = [y - w * x - offset(b) for x, y in pairs]
        if "square-of-sum" in slips:
            return sum(errors) ** 2
        if "unsquared" in slips:
            return sum(errors)
        if "absolute" in slips:
            return sum(abs(e) for e in errors)
        return sum(e * abs(e) if "negative-square" in slips else e * e for e in errors)

    def root(value):
        return math.sqrt(value) if value >= 0 else math.nan

    averaged, halved = p["objective"].endswith("mse"), p["objective"].startswith("half")

    def loss(w, b):
        value = front(averaged, halved) * squares(w, b)
        return root(value) if "root" in slips else value

    def slopes(w, b):
        single = p["method"] == "sgd"
        used = [(p["x"][p["example"] - 1], p["y"][p["example"] - 1])] if single else pairs
        errors = [y - w * x - offset(b) for x, y in used]
        weighted = sum(e * x for e, (x, _) in zip(errors, used, strict=True))
        for_w, for_b = weighted, weighted if "x-in-bias" in slips else sum(errors)
        if "no-x" in slips:
            for_w = sum(errors)
        elif "by-x" in slips:
            for_w = w * sum(errors)
        elif "product-of-sums" in slips:
            for_w = sum(errors) * sum(x for x, _ in used)
        k = front(averaged and not single, halved) * (1 if "no-two" in slips else 2)
        k = k if "sign" in slips else -k
        return (k * for_b, k * for_w) if "swapped" in slips else (k * for_w, k * for_b)

    def step(old, slope):
        rate = (1 if "no-rate" in slips else p["rate"]) * (10 if "rate-slip" in slips else 1)
        return (0 if "step-only" in slips else old) + rate * slope * (
            1 if "uphill" in slips else -1
        )

    def quotient(top, bottom):
        return top / bottom if abs(bottom) > 1e-9 else math.nan

    w, b = p["w"], p["b"]
    sx, sy = sum(x for x, _ in pairs), sum(y for _, y in pairs)
    sxx = sx**2 if "product-of-sums" in slips else sum(x * x for x, _ in pairs)
    dw, db = slopes(w, b)
    if p["method"] == "coordinate":
        new_w = quotient(sum(x * (y - offset(b)) for x, y in pairs), sxx)
        new_b = average() * (sy - (w if "stale-weight" in slips else new_w) * sx)
    else:
        new_w = step(w, dw)
        if "sequential" in slips:
            db = slopes(new_w, b)[1]
        new_b = step(b, db)
    m, sxy = len(pairs), sum(x * y for x, y in pairs)
    best_w = quotient(m * sxy - sx * sy, m * sxx - sx * sx)
    best = best_w, (average() if m == n else 1 / m) * (sy - best_w * sx)
    mse = front(True, False) * squares(w, b)
    values = [loss(w, b), mse if "root" in slips else root(mse), dw, db, new_w, new_b]
    values.append(loss(w, b) if "stale-loss" in slips else loss(new_w, new_b))
    values += best[::-1] if "swapped" in slips else best
    return dict(zip(NAMES, values, strict=True))


def typed(value, digits):
    """`value` as someone would type it: in full, or to a few significant digits."""
    if digits is None:
        return repr(value)
    return f"{value:#.{digits}g}".replace(".e", "e").rstrip(".")
