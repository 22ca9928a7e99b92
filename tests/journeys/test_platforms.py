"""The journeys as near to Windows as Linux allows: no POSIX modules, no fork, and cp1252."""

import json
import os
import shutil
import subprocess

import pytest

from tests.terminal import SAMPLE, TUTOR

# Python runs this at the start of every process, the engine and the runner of lab code included.
LIKE_WINDOWS = """
import builtins, os, warnings

# These look at sys.platform first, which cannot be faked. mypy checks their other branches.
CHECK_THE_PLATFORM = {"tutor.protocol.platform", "tutor.engine.scripts.watcher.limits"}

def restricted(name, globals=None, *rest, real=builtins.__import__, **named):
    importer = (globals or {}).get("__package__") or ""
    if name in {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}:
        if importer.startswith("tutor") and globals["__name__"] not in CHECK_THE_PLATFORM:
            raise ModuleNotFoundError(name)
    return real(name, globals, *rest, **named)

builtins.__import__ = restricted
del os.fork, os.forkpty
# A file opened with no encoding named would be read as cp1252.
warnings.filterwarnings("error", category=EncodingWarning, module="tutor")
"""


@pytest.fixture
def tutor(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LIKE_WINDOWS)
    env = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}
    charset = "utf-8"
    if shutil.which("localedef"):
        make = ["localedef", "-i", "en_US", "-f", "CP1252", tmp_path / "en_US.CP1252"]
        if subprocess.run(make, capture_output=True).returncode == 0:
            env |= {"LOCPATH": str(tmp_path), "LC_ALL": "en_US.CP1252"}
            charset = "cp1252"
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(tmp_path), env.get("PYTHONPATH")]))

    def run(*arguments, typed=""):
        command = [*TUTOR, *(str(each).encode(charset) for each in arguments)]
        done = subprocess.run(command, input=typed.encode("cp1252"), capture_output=True, env=env)
        assert done.returncode == 0, done.stderr.decode("cp1252")
        return done.stdout.decode("cp1252", errors="replace")

    return run


def test_a_lesson_the_lab_and_the_hand_in(tutor, tmp_path):
    learner = (*SAMPLE, "--as", "Zoë")
    tutor("lab", "start", tmp_path / "lab", *learner)
    code = "def predict(X, w, b):\n    return X @ w + b  # ŷ\n"
    (tmp_path / "lab" / "lab.py").write_text(code, encoding="utf-8")
    typed = "8\n-8\n-5\n:go tour/words\nvoilà\n1\n:go tour/move\nright\n:glossary\n:go tour/code\n"
    said = tutor("learn", "tour/numbers", *learner, typed=typed)
    assert "dL/db: right" in said
    assert "predict: Right" in said

    (tmp_path / "in").mkdir()
    tutor("report", "--out", tmp_path / "in" / "zoe.json", *learner)
    summary = json.loads(tutor("class", tmp_path / "in" / "*.json", "--json", *SAMPLE))
    assert "tour/numbers" in [question["step"] for question in summary["questions"]]


def test_a_fit_and_a_check(tutor, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("größe,重量\n0,1\n1,3\n2,4\n3,4\n4,6\n", encoding="utf-8")
    assert "1.1" in tutor("fit", table)
    assert "right" in tutor("check", "--data", table, "best_w=1.1").lower()
