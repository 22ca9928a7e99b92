import shutil
import subprocess
from contextlib import nullcontext, suppress

import psutil
import pytest

from tests import ssh
from tests.terminal import ENTER, QUIT, SAMPLE, Terminal, all_ended
from tutor.app.record.journal import Journal

pytestmark = pytest.mark.skipif(not ssh.SSHD.exists(), reason="there is no sshd")
STEP = ("learn", "tour/numbers", *SAMPLE, "--as", "ada")


@pytest.fixture
def port(tmp_path):
    with ssh.server(tmp_path) as port:
        yield port


def tutors(home):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TUTOR_HOME") == str(home) and "python" in process.name():
                found.append(process)
    return found


def answer(terminal):
    terminal.expect_picture()
    terminal.send(f"8{ENTER}")
    terminal.expect("✗ not yet")
    terminal.send(f"-8{ENTER}-5{ENTER}")
    terminal.expect("enter next")


@pytest.mark.parametrize("slow", [False, True])
def test_a_dropped_connection_leaves_no_process_and_loses_no_answer(tmp_path, home, port, slow):
    link = ssh.slow_link(port) if slow else nullcontext(port)
    with link as near, Terminal(command=ssh.client(tmp_path, near, *STEP)) as terminal:
        answer(terminal)
        running = tutors(home)
        terminal.process.kill()
        assert len(running) >= 2
        assert all_ended(running)
    assert Journal.open("ada").history("tour/numbers", "answer")[-1].done


@pytest.mark.skipif(not shutil.which("tmux"), reason="there is no tmux")
def test_inside_tmux(tmp_path, port):
    tmux = ["tmux", "-u", "-S", tmp_path / "socket", "-f", "/dev/null"]
    try:
        with Terminal(
            command=ssh.client(tmp_path, port, *STEP, inside=[*tmux, "new"]), size=(80, 25)
        ) as terminal:
            answer(terminal)
            terminal.send(QUIT)
            assert terminal.exit_status() == 0
    finally:
        subprocess.run([*tmux, "kill-server"], capture_output=True)
