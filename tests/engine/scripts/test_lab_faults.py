"""The lab passes no wrong function, and names the line and the repair."""

import os
from pathlib import Path

import pytest

from tutor.engine.scripts.replies import LAB

SOLUTIONS = Path(__file__).parent / "solutions"
RIGHT = (SOLUTIONS / "matrix.py").read_text()
LOOP = "    for _ in range(steps):\n        dw, db = gradient(X, y, w, b)\n"
UPDATE = "        w, b = w - rate * dw, b - rate * db\n"
LOSS = "mse(predict(X, w, b), y)"


@pytest.fixture
def finding(tmp_path):
    def found(name, old, new, thorough=True, source=RIGHT):
        assert old in source
        (tmp_path / "lab.py").write_text(source.replace(old, new, 1))
        return LAB.check(str(tmp_path / "lab.py"), [name], thorough).findings[name]

    return found


def before_update(*lines):
    return "descend", UPDATE, "".join(f"        {line}\n" for line in lines) + UPDATE


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        before_update("if dw.abs().max() < 1e-9: break"),
        before_update(f"if {LOSS} < 1e-12: break"),
        before_update("if (rate * dw).norm() < 1e-3 * w.norm(): break"),
        before_update(f"if mse(predict(X, w - rate * dw, b - rate * db), y) > {LOSS}: break"),
        before_update(f"if _ and abs(last / {LOSS} - 1) < 1e-10: break", f"last = {LOSS}"),
        before_update("if _ == 5000: break"),
        before_update("dw = dw.clamp(-1e6, 1e6)"),
        before_update("db = db + 1e-3 * b"),
        before_update("dw = dw + 1e-5 * w"),
        before_update("rate *= 0.9999"),
        before_update("if _ % 100 == 99: rate /= 2"),
        ("descend", "range(steps)", "range(min(steps, 10**3))"),
        ("descend", "range(steps)", "range(max(steps, 1))"),
        ("descend_minibatch", "in batches:", "in batches[:50]:"),
        ("descend_minibatch", "X[rows], y[rows]", "X[rows.unique()], y[rows.unique()]"),
        ("descend_module", "lr=rate", "lr=rate, weight_decay=1e-5"),
        ("descend_module", "lr=rate", "lr=min(rate, 0.5)"),
        (
            "descend_module",
            "        optimizer.step()",
            "        torch.nn.utils.clip_grad_norm_(layer.parameters(), 1e4)\n"
            "        optimizer.step()",
        ),
        ("gradient", "return dw, db", "return dw.clamp(-100, 100), db"),
        ("mse", "(r**2).sum() / len(y)", "(r**2).sum() / len(y) + 1e-12"),
        ("mse", "(r**2).sum() / len(y)", "(r[:100] ** 2).mean()"),
        ("standardize", "(other - mean) / spread", "((other - mean) / spread).clamp(-50, 50)"),
    ],
)
def test_caps_clipping_decay_and_early_stops_are_wrong(finding, name, old, new):
    assert finding(name, old, new, thorough=False).verdict == "wrong"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        before_update("if _ % 100 == 0: print(_, w, b)"),
        before_update("if not dw.isfinite().all(): break"),
        ("descend", "rate, steps):", "rate=0.1, steps=10_000):"),
        ("standardize", "train.std(dim=0)", "train.std(dim=0, correction=0) + 1e-8"),
        (
            "descend_module",
            "    layer = torch.nn.Linear(X.shape[1], 1, dtype=X.dtype)",
            "    X, y = X.float(), y.float()\n    layer = torch.nn.Linear(X.shape[1], 1)",
        ),
        (
            "descend_autograd",
            f"{LOSS}.backward()",
            f"w.grad, b.grad = torch.autograd.grad({LOSS}, [w, b])",
        ),
    ],
)
def test_harmless_habits_pass(finding, name, old, new):
    assert finding(name, old, new).verdict == "right"


@pytest.mark.parametrize(
    ("name", "ending", "lacks"),
    [
        ("descend_autograd", "descend_autograd = descend", "autograd"),
        ("descend_module", "descend_module = descend", "autograd"),
        ("descend_module", "descend_module = descend_autograd", "optimizer"),
        (
            "descend_autograd",
            "def descend_autograd(X, y, rate, steps):\n"
            "    torch.ones(1, requires_grad=True).sum().backward()\n"
            "    return descend(X, y, rate, steps)",
            "autograd",
        ),
    ],
)
def test_autograd_and_the_module_must_really_be_used(finding, name, ending, lacks):
    found = finding(name, RIGHT, f"{RIGHT}\n{ending}\n", thorough=False)
    assert found.verdict == "wrong"
    assert lacks in found.message


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake", "blamed"),
    [
        ("gradient", "-2 / len(X)", "-2 / (len(w) + 1)", "wrong-count", "factor ="),
        ("gradient", "-2 / len(X)", "-2 / X.shape[1]", "wrong-count", "factor ="),
        ("gradient", "-2 / len(X)", "-(2 // len(X))", "integer", "factor ="),
        (
            "descend_minibatch",
            "slope_w, slope_b = gradient(X[rows], y[rows], w, b)",
            "r = y[rows] - X[rows] @ w - b\n        n = len(batches[0])\n"
            "        slope_w, slope_b = -2 * X[rows].T @ r / n, -2 * r.sum() / n",
            "wrong-count",
            "n = len(batches[0])",
        ),
        (
            "descend_minibatch",
            "slope_w, slope_b = gradient(X[rows], y[rows], w, b)",
            "r = y[rows] - X[rows] @ w - b\n"
            "        slope_w, slope_b = -2 * X[rows].T @ r / 10, -2 * r.sum() / 10",
            "wrong-count",
            "/ 10",
        ),
        (
            "descend",
            LOOP,
            "    dw, db = gradient(X, y, w, b)\n    for _ in range(steps):\n",
            "stale-gradient",
            "dw, db =",
        ),
        ("descend", f"{UPDATE}    return", f"{UPDATE}        return", "early-exit", "return w, b"),
        ("descend", UPDATE, f"{UPDATE}        b = b - rate * db\n", "stepped-twice", "b = b -"),
        ("descend_autograd", "with torch.no_grad():", "if True:", "leaf-in-place", "w -="),
        (
            "descend_autograd",
            f"        {LOSS}.backward()",
            f"        w.grad.zero_()\n        {LOSS}.backward()",
            "grad-none",
            "w.grad.zero_()",
        ),
        ("mse", "(r**2).sum() / len(y)", "(r**2).mean", "`()`", ".mean"),
        ("gradient", "r.sum()", "r.mean * len(X)", "`()`", ".mean"),
        (*before_update("dw = dw.clamp(-1e3, 1e3)"), "clipped", "clamp"),
    ],
)
def test_a_slip_gets_its_name_its_line_and_a_repair(finding, name, old, new, mistake, blamed):
    found = finding(name, old, new)
    lines = RIGHT.replace(old, new, 1).split("\n")
    assert found.verdict == "wrong"
    assert found.explanations[:1] == ((mistake,),) or mistake in found.message, found
    assert any(blamed in lines[number - 1] for number in found.lines), found
    assert found.repair.startswith("--- lab.py")


def test_numpy_is_taken_and_diagnosed(finding):
    source = (SOLUTIONS / "arrays.py").read_text()
    for name in ("mse", "descend", "standardize"):
        assert finding(name, "", "", source=source).verdict == "right"
    found = finding("descend_minibatch", "b -= rate", "b += rate", source=source)
    assert (found.explanations[0], found.lines) == (("uphill",), (28,))


def test_the_learners_code_is_never_run_in_a_fork(finding):
    """A fork would have this process's modules."""
    check = f"import os, sys\nassert 'pytest' not in sys.modules and os.getpid() != {os.getpid()}\n"
    assert (
        finding("descend_autograd", "import torch\n", f"import torch\n{check}").verdict == "right"
    )


def test_one_check_leaves_nothing_behind_for_the_next(finding, tmp_path):
    helper = "import torch\nfrom helper import TWO\ntorch.set_grad_enabled(False)\n"
    source = RIGHT.replace("import torch\n", helper)
    for two, verdict in ((2, "right"), (30, "wrong")):
        (tmp_path / "helper.py").write_text(f"TWO = {two}")
        assert finding("gradient", "-2 /", "-TWO /", False, source).verdict == verdict


@pytest.mark.parametrize("decay", ["w = w * 0.999", "w = w * 0.99999", "w *= 0.999"])
def test_decay_is_not_taken_for_another_mistake(finding, decay):
    found = finding("descend", UPDATE, f"{UPDATE}        {decay}\n")
    assert found.verdict == "wrong"
    assert not found.explanations
    assert decay in found.message
