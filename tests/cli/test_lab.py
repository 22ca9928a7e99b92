import errno
import os
from pathlib import Path

import pytest

from tests.commands import tutor
from tutor.app.record.home import learner_folder, learner_name
from tutor.app.record.settings import Settings

RIGHT = (Path(__file__).parents[1] / "engine" / "scripts" / "solutions" / "matrix.py").read_text()


def lab_file(name=None):
    return Settings.load(learner_folder(learner_name(name))).lab_file


def test_a_home_that_cannot_be_written_is_refused_before_anything_is_made(home, tmp_path):
    home.write_text("a file stands where the folder should be")
    status, out, err = tutor("lab", "start", tmp_path / "work")
    assert (status, out) == (2, "")
    assert "Nothing can be saved" in err
    assert not (tmp_path / "work").exists()


def test_a_full_disk_leaves_no_half_starter(tmp_path, monkeypatch):
    def full_in_work(descriptor):
        if (tmp_path / "work").exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full_in_work)
    status, _, err = tutor("lab", "start", tmp_path / "work")
    assert (status, os.strerror(errno.ENOSPC) in err) == (2, True)
    assert (list((tmp_path / "work").iterdir()), lab_file()) == ([], "")


def test_two_learners_cannot_share_one_file(tmp_path):
    assert tutor("lab", "start", tmp_path, "--as", "ada").status == 0
    assert tutor("lab", "start", tmp_path, "--as", "Ada").status == 0
    status, _, err = tutor("lab", "start", tmp_path, "--as", "ben")
    assert (status, "ada's lab file" in err, lab_file("ben")) == (2, True, "")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("train.py", "w = 0\nfor i in range(9):\n    w -= 0.1 * w\n"),
        ("train.py", "def predict(x):\n    return w * x\nw = 0\nfor i in range(9):\n    w += 1\n"),
        ("train.ipynb", "{}"),
    ],
)
def test_a_script_of_ones_own_is_pointed_to_debug(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    status, _, err = tutor("lab", "check", tmp_path / name)
    assert (status, f"tutor debug {tmp_path / name}" in err) == (2, True)


def test_fix_shows_the_repair_and_leaves_the_file(tmp_path):
    wrong = RIGHT.replace("X @ w + b", "X @ w - b")
    (tmp_path / "lab.py").write_text(wrong)
    status, out, _ = tutor("lab", "check", tmp_path / "lab.py", "--fix")
    assert (status, (tmp_path / "lab.py").read_text()) == (1, wrong)
    assert "Line 7, `return X @ w - b`" in out
    assert "+    return X @ w + b" in out
