"""Thirty learners at once, and one who never stops."""

import sys
import time
from contextlib import ExitStack

from tests.benchmarks.measuring import BARE_APP, row
from tests.benchmarks.screens import WALK
from tests.terminal import BACK, ENTER, SKIP, Terminal
from tutor.app.record.journal import Journal

LEARNERS = 30
BARE_TORCH = [sys.executable, "-c", "import torch; torch.ones(2).sum(); print('ready'); input()"]
MEGABYTES = "{:.0f} MB".format


def memory(terminals, kind="pss"):
    return sum(getattr(p.memory_full_info(), kind) for t in terminals for p in t.family()) / 2**20


def crowd_of(command):
    with ExitStack() as stack:
        terminals = [stack.enter_context(Terminal(command=command)) for _ in range(LEARNERS)]
        for terminal in terminals:
            terminal.expect("ready", 300)
        return memory(terminals) / LEARNERS


def run(folder):
    with ExitStack() as stack:
        room = [
            stack.enter_context(Terminal("learn", "derivatives/by-hand", "--as", n))
            for n in range(LEARNERS)
        ]
        for terminal in room:
            terminal.expect("∂L/∂b", 300)
            terminal.send(f"8{ENTER}")
        for terminal in room:
            terminal.expect("minus sign", 300)
            terminal.expect("tangent")
        row(
            f"{LEARNERS} learners launch at once: to the last one's verdict",
            time.perf_counter() - room[0].started,
        )
        for terminal in room:
            terminal.send(f"(-8, -5){ENTER}")
        for terminal in room:
            terminal.expect("Right")
        time.sleep(2)
        ours, busy = memory(room) / LEARNERS, [p for t in room for p in t.family()]
        before = sum(sum(p.cpu_times()[:2]) for p in busy)
        time.sleep(10)
        row(
            "their CPU in 10 s idle, all together",
            f"{sum(sum(p.cpu_times()[:2]) for p in busy) - before:.2f} s",
            target="none",
        )
    kept = sum(
        len(Journal.open(str(n)).history("derivatives/by-hand", "answer")) for n in range(LEARNERS)
    )
    row("their answers on record", f"{kept} of {2 * LEARNERS}", target="all")
    row(
        "proportional memory of each, beside bare Textual plus bare PyTorch",
        ours,
        crowd_of(BARE_APP) + crowd_of(BARE_TORCH),
        "≤ 1.15",
        MEGABYTES,
    )

    with Terminal("learn", "gradient/walk", size=(120, 40)) as terminal:
        terminal.expect("└")
        sizes = []
        for _ in range(2):  # three keys a second for an hour, twice; the first fills the caches
            for key in [*WALK, "e", "u", SKIP, BACK, "l", "l"] * 200:
                terminal.send(key)
                terminal.read(0.05)
            sizes.append(memory([terminal], "uss"))
        row(
            "private memory after a second hour's 10,800 keys, beside after the first",
            sizes[1],
            sizes[0],
            "no growth",
            MEGABYTES,
        )
