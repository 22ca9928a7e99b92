import re
from pathlib import Path

import pytest

from tests.commands import tutor

GUIDE = (Path(__file__).parents[2] / "docs" / "writing-lessons.md").read_text()
LESSON, TABLE = (re.search(f"```{kind}\n(.*?)```", GUIDE, re.DOTALL)[1] for kind in ("toml", "csv"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "plants.csv").write_text(TABLE)
    (tmp_path / "mine" / "plants.toml").write_text(LESSON)
    return tmp_path / "mine"


def test_an_instructor_can_follow_the_guide(folder):
    assert tutor("lint", folder).status == 0
    typed = ["1", "", "0.025", "0.1", "", "its first height", "1", "w=1 b=1", ""]
    status, out, _ = tutor("--course", folder, given="\n".join(typed) + "\n")
    assert status == 0
    assert "height against days" in out
    assert tutor("list", "--course", folder).out.split()[-1] == "4/4", out


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("{0.99|best_w}", "{1.20|best_w}", "step rate: it quotes 1.20"),
        ("{0.99|best_w}", "0.99", "step rate: nothing verifies"),
        ("{0.99|best_w}", "{0.99|test_rmse}", "step rate: it shows a test score"),
        ('id = "bias"', 'id = "rate"', "two steps have the id rate"),
        ('recall = "rate"', 'recall = "rat"', "step by-hand: it recalls rat"),
        ('recall = "rate"', 'bridge = "gone"', "step by-hand: its bridge"),
        ('phase = "fit"', 'phase = "try"', "no step has the phase fit"),
        ('"W01-01"', '"W9"', "no outcome W9"),
        ('"loss", "dw"', '"los"', "step by-hand: There is no quantity named “los”"),
        ('"loss", "dw"', '"2*loss"', "step by-hand: 2*loss has no built-in hints"),
        ("asks =", "ask =", "step by-hand: Object contains unknown field `ask`"),
        ("right = true, ", "", "step rate: exactly one option"),
        ("solution = { w = 1,", "solution = { w = 5,", "step fit: it cannot be solved"),
        ("Find the MSE", "Long. " * 400, "too long for 80×24"),
        ("loss < 1", "mse < 1", "no quantity named “mse”"),
        ('kind = "numbers"', 'kind = "number"', "must be one of read, choice"),
        ("plants.csv", "gone.csv", "gone.csv"),
        ("[[step]]", "[[step]", "line 5"),
    ],
    ids=lambda text: text[:14],
)
def test_a_fault_is_named_with_its_file_and_step(folder, old, new, said):
    assert old in LESSON
    (folder / "plants.toml").write_text(LESSON.replace(old, new, 1))
    status, out, _ = tutor("lint", folder)
    assert status == 1
    assert "plants.toml" in out
    assert said in out
