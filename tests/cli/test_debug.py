import ast
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.commands import tutor
from tutor.engine.scripts import watcher
from tutor.tools.debug.running import learners_python

RIGHT = """\
x, y = [1, 2, 3, 4], [3.1, 4.9, 7.2, 8.8]
w = b = 0
for step in range(600):
    r = [w * v + b - t for v, t in zip(x, y)]
    w -= 0.1 * sum(e * v for e, v in zip(r, x)) / 4
    b -= 0.1 * sum(r) / 4
"""
UPHILL = RIGHT.replace("-=", "+=")


@pytest.fixture
def debug(tmp_path):
    def debugged(text, *options, name="train.py"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tutor("debug", tmp_path / name, *options)

    return debugged


@pytest.mark.parametrize(
    ("text", "verdict", "status"),
    [
        (RIGHT, "right", 0),
        (UPHILL, "wrong", 1),
        ("print('hello')", "unrecognised", 2),
        ("", "unrecognised", 2),
        (RIGHT + "print(slope)", "error", 2),
        ("for x in\n", "error", 2),
        ("import os\nos._exit(0)", "error", 2),
    ],
)
def test_verdicts_and_statuses(debug, text, verdict, status):
    outcome = debug(text, "--json")
    result = json.loads(outcome.out)
    assert list(result) == ["verdict", "explanations", "lines", "message", "repaired"]
    assert (result["verdict"], outcome.status) == (verdict, status)


def test_the_repair_is_kept_back_until_it_is_asked_for(debug):
    out = debug(UPHILL).out
    for part in ("right descent", "w += 0.1", "added instead of subtracted", "Ask yourself"):
        assert part in out
    assert "w -= " not in out
    assert "+    w -= 0.1" in debug(UPHILL, "--fix").out


def test_the_largest_stable_rate_is_in_the_scripts_own_terms(debug):
    """Its gradient has no 2, so it can take twice the rate that the MSE's can, which is 0.1198."""
    out = debug(RIGHT.replace("0.1 *", "0.3 *"), "--plain").out
    assert "largest stable rate here is 0.2395, and yours is 0.3" in out


def test_only_the_first_run_touches_the_learners_files(debug, tmp_path):
    (tmp_path / "old.txt").write_text("kept")
    writing = (
        "import os, pathlib\n"
        "open('runs.txt', 'a').write('relative ')\n"
        f"pathlib.Path({str(tmp_path / 'runs.txt')!r}).open('a').write('absolute')\n"
    )
    removing = "if abs(w) < 10:\n    os.remove('old.txt')\n"  # only a repaired copy gets here
    text = writing + UPHILL + removing
    assert json.loads(debug(text, "--json").out)["repaired"]
    assert (tmp_path / "runs.txt").read_text() == "relative absolute"
    assert (tmp_path / "old.txt").read_text() == "kept"
    assert (tmp_path / "train.py").read_text() == text


def test_a_windows_file_keeps_its_line_ends(debug):
    saved = b"\xef\xbb\xbf" + UPHILL.replace("\n", "\r\n").encode()
    assert json.loads(debug(saved, "--json").out)["repaired"] == RIGHT.replace("\n", "\r\n")


def test_a_notebook_is_told_by_its_cells_and_repaired_as_a_notebook(debug):
    def notebook(code):
        first, rest = code.split("\n", 1)
        cells = [
            ("markdown", "# Mine"),
            ("code", f"!echo hi\n{first}"),
            ("code", f"%%time\n{rest}"),
        ]
        return {
            "cells": [
                {"cell_type": kind, "source": text.strip().splitlines(True)} for kind, text in cells
            ]
        }

    result = json.loads(debug(json.dumps(notebook(UPHILL)), "--json", name="a.ipynb").out)
    assert "Code cell 2, lines 5, 6" in result["message"]
    assert json.loads(result["repaired"]) == notebook(RIGHT)


@pytest.mark.parametrize(
    ("text", "name", "options", "said"),
    [
        (RIGHT.encode("utf-16"), "a.py", [], "Save it as UTF-8"),
        ("[1]", "a.ipynb", [], "not a Jupyter notebook"),
        ("x = 1\n" * 20_000, "a.py", [], "limit"),
        (RIGHT, "a.py", ["--python", "nowhere"], "no Python at nowhere"),
    ],
    ids=["utf-16", "notebook", "size", "python"],
)
def test_bad_input_names_its_cause(debug, text, name, options, said):
    status, _, err = debug(text, *options, name=name)
    assert (status, said in err) == (2, True)


def test_the_active_environment_is_used(monkeypatch, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "env"))
    assert Path(learners_python(None)).is_relative_to(tmp_path)
    (tmp_path / "a.py").write_text(f"import sys\nassert 'env' in sys.prefix\n{UPHILL}")
    assert json.loads(tutor("debug", tmp_path / "a.py", "--json").out)["repaired"]


def test_the_watcher_needs_only_the_standard_library_of_python_3_9():
    for file in Path(watcher.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"), feature_version=(3, 9))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", node.names[0].name)
                is_standard = name.split(".")[0] in sys.stdlib_module_names
                assert is_standard or name.startswith(watcher.__name__), file


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_nothing_is_left_running(tmp_path, ending):
    (tmp_path / "a.py").write_text(
        "import subprocess, sys\n"
        "subprocess.run([sys.executable, '-c', 'import time; time.sleep(99)'])\n"
    )
    process = psutil.Popen([sys.executable, "-m", "tutor", "debug", tmp_path / "a.py"])
    deadline = time.monotonic() + 60
    while len(children := process.children(recursive=True)) < 2 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(children) == 2
    process.send_signal(getattr(signal, ending))
    process.wait(60)
    _, alive = psutil.wait_procs(children, timeout=2)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
