"""Kills at random moments, and random input."""

import random
import time
from itertools import count

from tests import monkey
from tests.benchmarks.measuring import row
from tests.terminal import BACK, DOWN, ENTER, ESCAPE, LEFT, RIGHT, SKIP, UP, Terminal, all_ended
from tutor.app.record.journal import Journal

_SEQUENCES = {
    "enter": ENTER,
    "escape": ESCAPE + ESCAPE,
    "tab": "\t",
    "pageup": BACK,
    "pagedown": SKIP,
}
_SEQUENCES |= {"up": UP, "down": DOWN, "left": LEFT, "right": RIGHT, "backspace": "\x7f"}
_SEQUENCES |= {
    "home": "\x1b[H",
    "end": "\x1b[F",
    "delete": "\x1b[3~",
    "shift+tab": "\x1b[Z",
    "shift+left": "\x1b[1;2D",
}
STARTS = [
    *(
        ("learn", id)
        for id in (
            "problem",
            "bias",
            "derivatives",
            "gradient",
            "least-squares",
            "evaluation",
            "lab",
        )
    ),
    ("practice",),
    ("explore", "calibration"),
    ("pair", "derivatives", "--names", "a,b", "--minutes", "1"),
]


def killed(rng, name):
    """The answers whose verdicts were on the screen when the kill came."""
    shown = []
    with Terminal("learn", "loss/mse", "--as", name) as terminal:
        terminal.expect("└")
        family, end = terminal.family(), time.perf_counter() + rng.uniform(0, 0.25)
        for number in count(101):
            terminal.send(f"\x15{number}.5{ENTER}")
            while (
                left := end - time.perf_counter()
            ) > 0 and f"✗ = {number}.5" not in terminal.text:
                terminal.read(left)
            if left <= 0:
                terminal.process.kill()
                terminal.settle(0.05)
            shown += [f"{number}.5"] * (f"✗ = {number}.5" in terminal.text)
            if left <= 0:
                assert all_ended(family)
                return shown
    return shown


def battered(start, actions):
    """Whether it crashed. A random key that quits is followed by a fresh launch."""
    actions = iter(actions)
    while True:
        with Terminal(*start) as terminal:
            terminal.expect("esc")
            for kind, *details in actions:
                if kind == "resize":
                    terminal.resize(*details)
                elif kind == "paste":
                    terminal.send(f"\x1b[200~{details[0]}\x1b[201~")
                else:
                    key, character = details
                    terminal.send(character or _SEQUENCES.get(key) or chr(ord(key[-1]) & 31))
                terminal.read(0.01)
                if terminal.process.poll() is not None:
                    break
            else:
                terminal.settle(1.5) if start[0] != "pair" else terminal.read(1)
                if terminal.process.poll() is None:
                    return False
            if terminal.exit_status():
                print(terminal.text)
                return True


def run(folder):
    rng, seen, lost = random.Random(0), 0, 0
    for trial in range(200):
        shown = killed(rng, str(trial))
        saved = {e.answers["loss"] for e in Journal.open(str(trial)).history("loss/mse", "answer")}
        seen, lost = seen + len(shown), lost + len(set(shown) - saved)
    row("200 kills at random moments: shown answers lost", f"{lost} of {seen:,}", target="0")
    crashes = sum(battered(start, monkey.actions(str(start), 2000)) for start in STARTS)
    row("20,000 random keys, pastes and resizes: crashes", str(crashes), target="0")
