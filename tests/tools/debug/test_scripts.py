"""A varied sample of the learners' scripts. The benchmark runs them all."""

import subprocess
import sys
from contextlib import closing

import numpy
import pytest

from tests import scripts
from tutor.engine.scripts.runner import Runner

CASES = scripts.cases() | scripts.cases(scripts.HARDER)
SAMPLE = """
    study-hours-lists adam-dataloader sgd-decaying-rate minibatch-short-last through-the-origin
    notebook-until-converged accumulates-on-purpose np-matrix-temp root-by-newton file-not-there
    optimizer-never-cleared leaf-updated-in-place zero-before-first-backward bias-grad-piles-up
    uncleared-and-flat-target lost-minus-class never-averaged range-from-one two-floor-n
    notebook-precedence house-sqft-nan calendar-years-crawl tiny-rate-flat-line header-read-as-nan
    flat-target-mseloss double-meets-float return-inside-loop result-thrown-away stop-test-reversed
    r-ridge r-clipped r-coordinate r-closed-form r-rate-sweep r-scaled-inline r-pandas-iloc
    r-exact-line u-logistic w-sequential-entries w-stale w-abs-residual w-no-rate w-inverted
    w-sign-and-rate w-unscaled-frame w-leak w-reported-loss w-second-loop
    forum-bias-fixed-at-mean forum-points-return forum-stale-and-no-x
""".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def runner():
    with closing(Runner()) as warm:
        yield warm


@pytest.mark.parametrize("name", SAMPLE)
def test_the_verdict_the_cause_the_line_and_a_repair(runner, name, tmp_path):
    case = CASES[name]
    result = scripts.debugged(runner, case, tmp_path)
    assert scripts.names_cause(case, result), result
    assert scripts.names_line(case, result), result
    has_repair = case["verdict"] == "wrong" and case["causes"] != [["leak"]]
    assert (result["repaired"] is not None) == has_repair


def test_a_repair_reaches_the_fit_in_a_python_of_its_own(runner, tmp_path):
    source = (
        "x, y = [1, 2, 3], [3, 5, 7]\n"
        "w = b = 0\n"
        "for step in range(3000):\n"
        "    r = [ t-(w*v + b)   for v, t in zip(x, y)]  # misses, é\n"
        "    w -= 0.05 * sum(e * v for e, v in zip(r, x)) / 3\n"
        "    b += 0.05 * sum(r) / 3\n"
        "print(round(w, 3), round(b, 3))\n"
    )
    repaired = scripts.debugged(runner, {"file": "a.py", "source": source}, tmp_path)["repaired"]
    assert repaired == source.replace("w -=", "w +=")
    printed = subprocess.run([sys.executable, "-c", repaired], capture_output=True, check=True)
    assert printed.stdout.split() == [b"2.0", b"1.0"]


def test_standardizing_leaves_alone_a_target_that_is_made_from_the_feature(runner, tmp_path):
    case = CASES["forum-made-target-unscaled"]
    before, after = {}, {}
    with numpy.errstate(all="ignore"):
        exec(case["source"], before)
    exec(scripts.debugged(runner, case, tmp_path)["repaired"], after)
    assert after["price"].tolist() == before["price"].tolist()
    assert after["b"] == pytest.approx(before["price"].mean(), rel=0.01)
