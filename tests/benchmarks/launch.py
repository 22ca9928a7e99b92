"""Starting up, and doing nothing."""

import os
import statistics

from msgspec import json

from tests.benchmarks.measuring import BARE_APP, IMPORT_TORCH, process, row, side_by_side
from tests.terminal import ENTER, Terminal
from tutor.app.record.events import Event
from tutor.app.record.home import learner_folder
from tutor.app.record.store import Store
from tutor.protocol.problem import Mark


def fresh():
    return "--as", os.urandom(4).hex()


def first_echo(*arguments, ready="∂L/∂b", **options):
    with Terminal(*arguments, **options) as terminal:
        terminal.expect(ready)
        terminal.send("777")
        return terminal.expect("777") - terminal.started


def first_verdict():
    with Terminal("learn", "derivatives/by-hand", *fresh()) as terminal:
        terminal.expect("∂L/∂b")
        terminal.send(f"8{ENTER}")
        return terminal.expect("minus sign") - terminal.started


def slowest_echo():
    with Terminal("learn", "weight/how", *fresh()) as terminal:
        terminal.expect("own words")
        terminal.settle(0.02)
        times = []
        while "└" not in terminal.text:
            sent = terminal.send("z" if len(times) % 2 == 0 else "\x7f")
            times.append(
                terminal.until(lambda: ("z" in terminal.text) == (len(times) % 2 == 0)) - sent
            )
            terminal.read(0.02)
        return max(times)


def long_record(name, count):
    wrong = {"dw": Mark("wrong", "You get 8 if a minus sign is lost. " * 3, (("sign",),))}
    for first in range(0, count, 250):
        events = [
            Event(
                f"{n:016x}",
                1.7e9 + n,
                "answer",
                f"practice/batch/{n // 5}",
                n % 5 == 4,
                {"dw": "8"},
                wrong,
                skill="batch",
            )
            for n in range(first, first + 250)
        ]
        Store(learner_folder(name)).append(
            json.decode(json.encode(events), type=list[Event]), sync=False
        )


def run(folder):
    step = ("learn", "derivatives/by-hand")
    long_record("busy", 50_000)
    long_record("busier", 500_000)
    ours, bare, busy, busier = side_by_side(
        lambda: first_echo(*step, *fresh()),
        lambda: first_echo(command=BARE_APP, ready="ready"),
        lambda: first_echo(*step, "--as", "busy"),
        lambda: first_echo(*step, "--as", "busier"),
    )
    row("launch to typing, beside a bare Textual app", ours, bare, "≤ 1.6")
    row("the same with 50,000 events, beside none", busy, ours, "≤ 1.3")
    row("the same with 500,000 events", busier, ours)
    row(
        "launch to first verdict, beside `import torch`",
        *side_by_side(first_verdict, process(IMPORT_TORCH)),
        "≤ 1.2",
    )
    worst = [slowest_echo() for _ in range(7)]
    row(
        "slowest key echo while PyTorch loads, median launch",
        statistics.median(worst),
        target="≤ 50 ms",
    )
    row("the same, worst of 7 launches", max(worst), target="≤ 50 ms")
    with Terminal(*step, *fresh()) as terminal:
        terminal.expect("tangent")
        terminal.settle(2)

        def spent():
            return sum(sum(each.cpu_times()[:2]) for each in terminal.family()), len(
                terminal.output
            )

        before = spent()
        terminal.read(10)
        cpu, sent = (after - earlier for after, earlier in zip(spent(), before, strict=True))
        row("10 s idle", f"{sent} bytes, {cpu:.2f} s of CPU", target="none")
