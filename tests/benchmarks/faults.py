"""Kills at random moments, and random input. With LONG=1, five times as many kills.

TUTOR_KEYS sets another number of random keys.
"""

import os
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count

from tests import monkey
from tests.benchmarks.measuring import row
from tests.terminal import (
    BACK,
    DOWN,
    ENTER,
    LEFT,
    RIGHT,
    SAMPLE,
    SKIP,
    UP,
    Terminal,
    all_ended,
)
from tutor.app.record.journal import Journal

_SEQUENCES = {
    "enter": ENTER,
    "escape": "\x1b[27u",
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
    *(("learn", id) for id in ("problem", "bias", "derivatives", "gradient", "evaluation", "lab")),
    ("learn", "tour/worked", *SAMPLE),
    ("practice",),
    ("explore", "calibration"),
    ("pair", "derivatives", "--names", "a,b", "--owner", "neither", "--minutes", "1"),
]
KILLS = 100 if os.environ.get("LONG") else 20
KEYS = int(os.environ.get("TUTOR_KEYS", 20_000))


def killed(rng, name):
    """The answers whose verdicts were on the screen when the kill came."""
    shown = []
    with Terminal("learn", "tour/sum", *SAMPLE, "--as", name) as terminal:
        terminal.expect("fits")
        terminal.send(f"1{ENTER}")
        terminal.expect("not yet")
        family, end = terminal.family(), time.perf_counter() + rng.uniform(0, 0.25)
        for number in count(201):
            terminal.send(f"{number}.5{ENTER}")
            verdict = re.compile(rf"{number}\.5 +✗ not yet")
            while time.perf_counter() < end and not verdict.search(terminal.text):
                terminal.read(0.002)
            is_time = time.perf_counter() >= end
            if is_time:
                terminal.process.kill()
                terminal.settle(0.05)
            if verdict.search(terminal.text):
                shown.append(f"{number}.5")
            if is_time:
                break
        assert all_ended(family)
    return shown


def keys_for(kind, *details):
    if kind == "paste":
        return f"\x1b[200~{details[0]}\x1b[201~"
    if kind == "mouse":
        return monkey.mouse_sequence(*details)
    key, character = details
    return character or _SEQUENCES.get(key) or chr(ord(key[-1]) & 31)


def random_input(seed, keys):
    """That many keys, with clicks, pastes and resizes between them."""
    for action in monkey.actions(seed, 2 * keys):
        yield action
        if action[0] == "key":
            keys -= 1
        if not keys:
            return


def battered(start, home):
    """Whether it crashed or hung. A random key that quits is followed by a fresh launch."""
    actions = random_input(str(start[:2]), KEYS // len(STARTS))
    while True:
        with Terminal(*start, env={"TUTOR_HOME": str(home)}) as terminal:
            terminal.expect("esc")
            for action in actions:
                if action[0] == "resize":
                    terminal.resize(*action[1:])
                else:
                    terminal.send(keys_for(*action))
                terminal.settle(0.008)
                if terminal.process.poll() is not None:
                    break
            else:
                terminal.settle(0.4)
                terminal.send("\x11")
                return has_failed(terminal, home)
            if has_failed(terminal, home):
                return True


def has_failed(terminal, home):
    if status := terminal.exit_status():
        logs = [log.read_text(encoding="utf-8") for log in home.glob("tutor-fault-*.log")]
        print("\n".join(logs) or terminal.text, flush=True)
    return bool(status)


def shown_and_lost(trial):
    shown = killed(random.Random(trial), str(trial))
    events = Journal.open(str(trial)).history("tour/sum", "answer")
    saved = {text for event in events for text in event.answers.values()}
    return len(shown), len(set(shown) - saved)


def run(folder):
    with ProcessPoolExecutor(2) as pool:  # nothing here is timed
        seen, lost = map(sum, zip(*pool.map(shown_and_lost, range(KILLS)), strict=True))
        name = f"{KILLS} kills at random moments: shown answers lost"
        row(name, f"{lost} of {seen:,}", target="0")
        homes = [folder / f"home-{number}" for number in range(len(STARTS))]
        crashes = sum(pool.map(battered, STARTS, homes))
    name = f"{KEYS:,} random keys, with clicks, pastes and resizes between them: crashes"
    row(name, str(crashes), target="0")
