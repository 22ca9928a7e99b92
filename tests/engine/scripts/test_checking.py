"""The lab's checker, on three differently written solutions with each mistake planted in them."""

from pathlib import Path

import pytest

from tutor.engine.scripts import replies
from tutor.engine.scripts.lab import client
from tutor.protocol.files import STARTER
from tutor.protocol.requests.scripts import FUNCTIONS

SOLUTIONS = {
    name: (Path(__file__).parent / "solutions" / f"{name}.py").read_text()
    for name in ("matrix", "loops", "einsum")
}

# For each solution, the function that is to blame and the text that is changed in it.
PREDICT = {"matrix": "X @ w + b", "loops": "range(X.shape[1])) + b", "einsum": ".add(b)"}
SQUARES = {
    "matrix": "(r**2).sum()",
    "loops": "sum(miss * miss for miss in misses)",
    "einsum": 'torch.einsum("nk,nk->", error, error)',
}
RESIDUALS = {"matrix": "r", "loops": "torch.stack(misses)", "einsum": "(-error)"}
FACTOR = {"matrix": "-2 / len(X)", "loops": "-2 * misses[i] / n", "einsum": "2 / X.shape[0]"}
SLOPES = "    return dw, db"
UPDATE = {
    "matrix": "w, b = w - rate * dw, b - rate * db",
    "loops": "w, b = w - rate * dw, b - rate * db",
    "einsum": "w.sub_(rate * dw), b.sub_(rate * db)",
}
R = "(y - predict(X, w, b))"


def planted(name):
    def squares(template):
        return "mse", SQUARES[name], template.format(r=RESIDUALS[name])

    def factor(times):
        return "gradient", FACTOR[name], f"({FACTOR[name]}) * {times}"

    def slopes(pair):
        return "gradient", SLOPES, f"    return {pair}"

    def update(line):
        return "descend_minibatch" if name == "loops" else "descend", UPDATE[name], line

    def each(function, matrix, loops, einsum):
        return function, *{"matrix": matrix, "loops": loops, "einsum": einsum}[name]

    def first_rows(rows):
        return (
            "gradient",
            "def gradient(X, y, w, b):",
            f"def gradient(X, y, w, b):\n    X, y = X[{rows}], y[{rows}]",
        )

    return {
        "no-bias": (
            "predict",
            PREDICT[name],
            PREDICT[name].replace("+ b", "").replace("(b)", "(0)"),
        ),
        "bracket": (
            "predict",
            PREDICT[name],
            PREDICT[name].replace("+ b", "- b").replace("add", "sub"),
        ),
        "unsquared": squares("{r}.sum()"),
        "absolute": squares("{r}.abs().sum()"),
        "square-of-sum": squares("({r}.sum() ** 2)"),
        "negative-square": squares("({r} * {r}.abs()).sum()"),
        "root": squares("(({r} ** 2).mean().sqrt() * len(y))"),
        "half": squares("(({r} ** 2).sum() / 2)"),
        "sign": factor("-1"),
        "no-two": factor("0.5"),
        "sum": factor("len(X)"),
        "divided-twice": factor("1 / len(X)"),
        "n-minus-one": factor("len(X) / (len(X) - 1)"),
        "times-n": factor("len(X) ** 2"),
        "no-x": slopes("db * torch.ones_like(w), db"),
        "x-in-bias": slopes("dw, dw.sum()"),
        "by-x": slopes("db * w, db"),
        "product-of-sums": slopes("db * X.sum(dim=0)[:, None], db"),
        "swapped": slopes("db, dw"),
        "one-row": first_rows("-1:"),
        "missed-row": first_rows("1:"),
        "uphill": update("w, b = w + rate * dw, b + rate * db"),
        "no-rate": update("w, b = w - dw, b - db"),
        "rate-slip": update("w, b = w - rate * dw / 10, b - rate * db / 10"),
        "step-only": update("w, b = -rate * dw, -rate * db"),
        "sequential": update(
            "w = w - rate * dw; b = b - rate * gradient("
            + ("X[rows], y[rows]" if name == "loops" else "X, y")
            + ", w, b)[1]"
        ),
        "broadcast": (
            "mse",
            "def mse(prediction, y):",
            "def mse(prediction, y):\n    return ((y.flatten() - prediction) ** 2).mean()",
        ),
        "no-zero-grad": each(
            "descend_module",
            ("optimizer.zero_grad()", "pass"),
            ("layer.zero_grad()", "pass"),
            ("optimizer.zero_grad(set_to_none=False)", "pass"),
        ),
        "no-step": ("descend_module", "optimizer.step()", "pass"),
        "rebound": each(
            "descend_autograd",
            ("w -= rate * w.grad", "w = w - rate * w.grad"),
            ("(w - rate * w.grad).detach().requires_grad_()", "w - rate * w.grad"),
            ("w.data -= rate * w.grad", "w = w - rate * w.grad"),
        ),
        "leak": each(
            "standardize",
            ("(other - mean) / spread", "(other - other.mean(dim=0)) / other.std(dim=0)"),
            ("sum(train[:, j]) / len(train)", "torch.cat([train, other])[:, j].mean()"),
            ("torch.std_mean(train,", "torch.std_mean(torch.cat([train, other]),"),
        ),
    }


@pytest.fixture
def check(tmp_path):
    def checked(source, functions=FUNCTIONS, thorough=False):
        (tmp_path / "lab.py").write_text(source)
        return replies.LAB.check(str(tmp_path / "lab.py"), functions, thorough).findings

    return checked


def test_the_starter_fails_every_task(check):
    assert {finding.verdict for finding in check(STARTER.read_text()).values()} == {"todo"}


@pytest.mark.parametrize("name", SOLUTIONS)
def test_any_right_solution_passes(check, name):
    findings = check(SOLUTIONS[name])
    del findings["borrowed_fit"]
    assert {(finding.verdict, finding.message) for finding in findings.values()} == {("right", "")}


@pytest.mark.parametrize("name", SOLUTIONS)
@pytest.mark.parametrize("mistake", planted("matrix"))
def test_a_planted_mistake_is_named_once_where_it_is(check, name, mistake):
    function, old, new = planted(name)[mistake]
    assert old in SOLUTIONS[name]
    findings = check(SOLUTIONS[name].replace(old, new, 1))
    assert (mistake,) in findings[function].explanations, findings[function]
    assert [f for f, found in findings.items() if found.verdict in ("wrong", "error")] == [function]


@pytest.mark.parametrize(
    ("loss", "mistake"),
    [
        ("(X @ w + b - y).abs().mean()", "absolute"),
        ("(X @ w + b - y).square().sum()", "sum"),
        ("(X @ w + b - y.flatten()).square().mean()", "broadcast"),
    ],
)
def test_a_wrong_loss_under_autograd_is_named(check, loss, mistake):
    findings = check(SOLUTIONS["einsum"].replace("(X @ w + b - y).square().mean()", loss))
    assert (mistake,) in findings["descend_autograd"].explanations


@pytest.mark.parametrize(
    ("function", "old", "new", "mistakes", "said"),
    [
        ("gradient", "db = factor * r.sum()", "db = -2 * r.sum()", (("sum",),), "averaged"),
        ("gradient", "dw = factor *", "dw = -factor *", (("sign",),), "minus sign"),
        (
            "descend",
            "rate * db\n    return",
            "rate * db\n        return",
            (("early-exit",),),
            "Line 34",
        ),
        ("descend_autograd", "zeros(X, requires_grad=True)", "zeros(X)", (), "tracked parameters"),
        (
            "descend_module",
            "mse(layer(X), y).backward()",
            "pass",
            (("no-step",),),
            "calls backward",
        ),
        ("mse", "r**2", "r ^ 2", (("unsquared",),), "not ^"),
    ],
)
def test_common_slips_are_told_apart(check, function, old, new, mistakes, said):
    finding = check(SOLUTIONS["matrix"].replace(old, new, 1))[function]
    assert (finding.explanations, finding.verdict in ("wrong", "error")) == (mistakes, True)
    assert said in finding.message


def test_a_broken_helper_may_be_called_by_keyword(check):
    source = SOLUTIONS["matrix"].replace("prediction", "y_hat").replace("r**2", "r.abs()")
    findings = check(source.replace("mse(layer(X), y)", "mse(y=y, y_hat=layer(X))"))
    assert findings["descend_module"].verdict == "right"


def test_the_borrowed_fit_is_a_broadcast_until_it_is_repaired(check):
    starter = STARTER.read_text()
    assert check(starter.replace("y.flatten()", "y.view(-1)"))["borrowed_fit"].explanations == (
        ("broadcast",),
    )
    assert check(starter.replace("y.flatten()", "y"))["borrowed_fit"].verdict == "right"


def test_the_message_gives_the_smallest_input_and_the_shapes(check):
    message = check("def predict(X, w, b):\n    return (X @ w + b).flatten()")["predict"].message
    assert "X = [[1], [3]]" in message
    assert "of shape (2,)" in message
    assert "of shape (2, 1)" in message


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("while True: pass", "still running"),
        ("torch.ones(10**5, 10**5)", "memory"),
        ("[0] * 10**10", "memory"),
        ("input()", "input()"),
        ("exit()", "exit()"),
        ("return X @ (", "Python cannot read this"),
        ("return X @ X @ X", "Line 3, `return X @ X @ X`: RuntimeError"),
        ("import os; os._exit(0)", "brought its process down"),
        ("return predict(X, w, b)", "RecursionError"),
    ],
)
def test_code_that_misbehaves_gets_a_clear_message(check, line, said):
    finding = check(f"import torch\ndef predict(X, w, b):\n    {line}\n", ["predict"])["predict"]
    assert finding.verdict == "error"
    assert said in finding.message
    assert "tutor/" not in finding.message


def test_a_loop_that_swallows_the_alarm_is_killed_and_the_rest_is_still_checked(check, monkeypatch):
    monkeypatch.setattr(client, "LONGEST_WAIT", 2.5)
    stubborn = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\n    while True: pass"
    findings = check(SOLUTIONS["matrix"].replace("return X @ w + b", stubborn), FUNCTIONS[:4])
    assert findings["predict"].verdict == "error"
    assert findings["mse"].verdict == findings["descend"].verdict == "right"
