"""Hand work done in plain Python, with mistakes. It shares nothing with the tutor's catalogue."""

import math
import random

LOSS = ["sum", "mean", "half", "no-half", "divided-twice", "n-minus-one", "times-n"]
LOSS += ["no-bias", "bracket", "one-row", "missed-row"]
SQUARES = ["unsquared", "absolute", "square-of-sum", "negative-square", "root"]
SLOPES = ["sign", "no-two", "no-x", "x-in-bias", "by-x", "product-of-sums", "swapped"]
STEP = ["uphill", "no-rate", "rate-slip", "step-only", "sequential", "stale-weight", "stale-loss"]
ALL = LOSS + SQUARES + SLOPES + STEP
LATER = ["no-step", "wrong-count", "other-rate", "wrong-variable", "stepped-twice"]
LATER += ["squared-residual", "inverted", "intercept-sign"]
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
        elif "wrong-count" in slips:
            share = 1 / 2  # the number of parameters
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
        if "squared-residual" in slips:
            errors = [e * e for e in errors]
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
        rate = 1 if "no-rate" in slips else p["rate"]
        if "other-rate" in slips:
            rate = 0.2
        if "rate-slip" in slips:
            rate *= 10
        if "no-step" in slips:
            return old
        start = 0 if "step-only" in slips else old
        return start + rate * slope if "uphill" in slips else start - rate * slope

    def quotient(top, bottom):
        return top / bottom if abs(bottom) > 1e-9 else math.nan

    w, b = p["w"], p["b"]
    sx, sy = sum(x for x, _ in pairs), sum(y for _, y in pairs)
    sxx = sx**2 if "product-of-sums" in slips else sum(x * x for x, _ in pairs)
    dw, db = slopes(w, b)
    intercept_sign = 1 if "intercept-sign" in slips else -1
    if p["method"] == "coordinate":
        new_w = quotient(
            sum((1 if "no-x" in slips else x) * (y - offset(b)) for x, y in pairs), sxx
        )
        new_b = average() * (sy + intercept_sign * (w if "stale-weight" in slips else new_w) * sx)
    else:
        new_w = step(w, dw)
        if "sequential" in slips:
            db = slopes(new_w, b)[1]
        new_b = step(b, dw if "wrong-variable" in slips else db)
        if "stepped-twice" in slips:
            new_b = step(new_b, db)
    m, sxy = len(pairs), sum(x * y for x, y in pairs)
    best_w = quotient(m * sxy - sx * sy, m * sxx - sx * sx)
    if "inverted" in slips:
        best_w = quotient(1, best_w)
    best = best_w, (average() if m == n else 1 / m) * (sy + intercept_sign * best_w * sx)
    mse = front(True, False) * squares(w, b)
    values = [loss(w, b), mse if "root" in slips else root(mse), dw, db, new_w, new_b]
    values.append(loss(w, b) if "stale-loss" in slips else loss(new_w, new_b))
    values += best[::-1] if "swapped" in slips else best
    return dict(zip(NAMES, values, strict=True))


IN_DESCENT = ["sign", "sum", "no-two", "uphill", "no-rate", "rate-slip", "step-only", "no-bias"]
IN_DESCENT += ["bracket", "no-x", "sequential", "stale-gradient", "squared-residual", "wrong-count"]


def random_descent(rng: random.Random, features=1, rows=None):
    """Numbers such as an exercise has: whole, or with one decimal."""
    places, n = rng.choice([0, 0, 1]), rows or rng.randint(max(2, features + 2), 6)
    x = [[round(rng.uniform(-4, 7), places) for _ in range(features)] for _ in range(n)]
    return {
        "x": [tuple(row) for row in x],
        "y": [round(rng.uniform(-9, 20), places) for _ in range(n)],
        "w": tuple(rng.choice([-2, -1, -0.5, 0.5, 1, 1.5, 2, 3]) for _ in range(features)),
        "b": rng.choice([-3, -2, -1, 0.5, 1, 2, 4]),
        "rate": rng.choice([0.05, 0.02, 0.01]),
    }


def descend(p, updates=1, slips=(), alter=lambda name, value: value):
    """Every cell of batch or SGD updates on the MSE. `alter` may put any one of them out."""
    cells = {}

    def write(name, value):
        name = name if updates == 1 else f"{name}@{update}"
        cells[name] = alter(name, value)
        return cells[name]

    def residual(i, w, b, record):
        b = 0 if "no-bias" in slips else -b if "bracket" in slips else b
        prediction = sum(weight * x for weight, x in zip(w, p["x"][i], strict=True)) + b
        return record(f"r{i + 1}", p["y"][i] - record(f"yhat{i + 1}", prediction))

    def slope(j, r, record):
        """For weight j, or for the bias if j is one more than the last weight."""
        r = {i: e * e if "squared-residual" in slips else e for i, e in r.items() if i in used}
        if j == d:
            total = record("sum_r", sum(r.values()))
        else:
            x = {i: 1 if "no-x" in slips else p["x"][i][j] for i in r}
            feature = f"_{j + 1}" if d > 1 else ""
            products = [record(f"rx{i + 1}{feature}", e * x[i]) for i, e in r.items()]
            total = record(f"sum_rx{numbers[j]}", sum(products))
        factor = (1 if "no-two" in slips else 2) * (1 if "sign" in slips else -1)
        return factor * total * (1 if is_sgd else share)

    n, d, is_sgd = len(p["y"]), len(p["w"]), p.get("method") == "sgd"
    numbers = [str(j + 1) if d > 1 else "" for j in range(d)]
    names = [*(f"w{number}" for number in numbers), "b"]
    share = 1 if "sum" in slips else 1 / (d + 1) if "wrong-count" in slips else 1 / n
    rate = (1 if "no-rate" in slips else p["rate"]) * (10 if "rate-slip" in slips else 1)
    theta, first_gradient = [*p["w"], p["b"]], {}
    for update in range(1, updates + 1):
        used = [(update - 1) % n] if is_sgd else range(n)
        r = {i: residual(i, theta[:-1], theta[-1], write) for i in range(n)}
        squares = [write(f"sq{i + 1}", e * e) for i, e in r.items()]
        write("loss", share * write("sum_sq", sum(squares)))
        new = list(theta)
        for j, name in enumerate(names):
            if "sequential" in slips:
                r = {i: residual(i, new[:-1], new[-1], lambda _, value: value) for i in range(n)}
            value = slope(j, r, write)
            if "stale-gradient" in slips:
                value = first_gradient.setdefault(j, value)
            step = rate * write(f"d{name}", value) * (1 if "uphill" in slips else -1)
            new[j] = write(f"new_{name}", step if "step-only" in slips else theta[j] + step)
        theta = new
    return cells


def results(cells):
    """What a learner hands in, without the working behind it."""
    return {name: v for name, v in cells.items() if name.startswith(("loss", "d", "new"))}


def slip_in(value, kind, rng: random.Random):
    """The value as a slip of that kind leaves it, or None if it cannot be made there."""
    text = f"{abs(round(value, 8)):.8f}".rstrip("0").rstrip(".")
    places = [i for i, character in enumerate(text) if character.isdigit()]
    if kind == "sign":
        slipped = -value
    elif kind == "decimal point":
        slipped = value * rng.choice([10, 0.1])
    elif kind == "one digit":
        i = rng.choice(places)
        digit = (int(text[i]) + rng.choice([-2, -1, 1, 2])) % 10
        slipped = math.copysign(float(f"{text[:i]}{digit}{text[i + 1 :]}"), value)
    else:  # two digits change places
        if len(places) < 2:
            return None
        i, j = places[(k := rng.randrange(len(places) - 1))], places[k + 1]
        swapped = text[:i] + text[j] + text[i + 1 : j] + text[i] + text[j + 1 :]
        slipped = math.copysign(float(swapped), value)
    return slipped if abs(slipped - value) > 1e-9 else None


SLIP_KINDS = ("sign", "decimal point", "one digit", "two digits swapped")


def typed(value, digits):
    """`value` as someone would type it: in full, or to a few significant digits."""
    if digits is None:
        return repr(value)
    return f"{value:#.{digits}g}".replace(".e", "e").rstrip(".")
