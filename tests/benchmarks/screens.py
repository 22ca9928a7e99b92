"""From a key to the finished screen, in the running app."""

import io
import shutil
import statistics
import time
from pathlib import Path

import numpy

from tests import ssh
from tests.benchmarks.measuring import IMPORT_TORCH, p95, process, response, row, timed
from tests.terminal import DOWN, ENTER, ESCAPE, LEFT, RIGHT, SKIP, UP, Terminal
from tutor.app.course.loader import Course

WALK = [RIGHT] * 14 + [DOWN] * 10 + [LEFT] * 14 + [UP] * 10
SOLUTIONS = Path(__file__).parents[1] / "engine" / "scripts" / "solutions"


def walked(terminal, quiet=0.08):
    terminal.expect("└")
    terminal.settle(0.5)
    times, sizes = zip(*(response(terminal, key, quiet) for key in WALK * 2), strict=True)
    return statistics.median(times), statistics.median(sizes)


def matplotlib_redraw():
    from matplotlib.figure import Figure

    x, y = numpy.loadtxt(Course().data["sensor"].file, delimiter=",", skiprows=1)[:40].T
    figure = Figure(figsize=(8, 4))
    left, right = figure.subplots(1, 2)
    left.scatter(x, y)
    (line,) = left.plot([-2, 2], [0, 0])
    w, b = numpy.meshgrid(numpy.linspace(-1, 3, 60), numpy.linspace(-1, 2, 60))
    right.contour(w, b, ((y - w[..., None] * x - b[..., None]) ** 2).mean(axis=-1), 7)
    (point,) = right.plot([0], [0], "o")

    def redraw(w):
        line.set_ydata([-2 * w, 2 * w])
        point.set_xdata([w])
        figure.savefig(io.BytesIO(), format="png")

    return statistics.median(timed(lambda w=w: redraw(w / 20)) for w in range(30))


def live_view():
    with Terminal("learn", "gradient/walk", size=(120, 40)) as terminal:
        seconds, sent = walked(terminal)
        row(
            "arrow key to frame at 120×40, beside matplotlib",
            seconds,
            matplotlib_redraw(),
            "≤ 25 ms, ≤ 0.5",
        )
        terminal.send(ESCAPE)
        terminal.expect("The core route")
        terminal.settle()
        terminal.send("?")
        terminal.settle()
        terminal.resize(120, 41)
        terminal.settle(0.3)
        terminal.resize(120, 40)
        terminal.settle(0.3)
        whole = response(terminal, ESCAPE, 0.3)[1]
        row(
            "bytes for it, beside drawing the step afresh",
            sent,
            whole,
            "≤ 3 KB, ≤ 0.5",
            "{:.0f} B".format,
        )
        for rate in (30, 100):
            start = time.perf_counter()
            for count in range(5 * rate):
                released = terminal.send(WALK[count % len(WALK)])
                while (left := start + (count + 1) / rate - time.perf_counter()) > 0:
                    terminal.read(left)
            terminal.settle(0.5)
            row(
                f"a key held for 5 s at {rate} a second: release to stillness",
                terminal.arrived - released,
                target="≤ 100 ms",
            )


def verdicts():
    with Terminal("learn", "batch/fresh") as terminal:
        terminal.expect("└")
        terminal.settle(0.5)
        times = []
        for count in range(100):
            response(terminal, f"{count * 7.3 + 100.01:.2f}", 0.02)
            times.append(response(terminal, ENTER)[0])
            terminal.send("\t")
            terminal.settle(0.02)
        row("Enter to diagnosis, four wrong fields, p95", p95(times), target="≤ 50 ms")


def moving_on():
    course = Course()
    for size in ((80, 24), (120, 40)):
        with Terminal("learn", "problem", "--as", size[0], size=size) as terminal:
            terminal.expect("└")
            terminal.settle(0.5)
            count = sum(len(course.steps(id)) for id in course.parts[0].lessons) - 1
            times = [response(terminal, SKIP, 0.12)[0] for _ in range(count)]
            row(
                "next step, over the core route at {}×{}, p95".format(*size),
                p95(times),
                target="≤ 60 ms",
            )
    with Terminal("learn", "loss/mse") as terminal:
        terminal.expect("└")
        terminal.settle(0.5)
        for name, keys in (("glossary", "\x07"), ("code view", "\x14"), ("menu", ESCAPE)):
            row(f"opening the {name} for the first time", response(terminal, keys, 0.4)[0])
            response(terminal, ESCAPE, 0.3)
    with Terminal("practice", "--code", "bench") as terminal:
        terminal.expect("b = ")
        terminal.settle(3)
        row(
            "next practice problem, all topics, p95",
            p95([response(terminal, SKIP, 0.12)[0] for _ in range(110)]),
            target="≤ 50 ms",
        )


def saving(folder):
    file = folder / "home" / "own" / "lab.py"
    right = (SOLUTIONS / "matrix.py").read_text()
    with Terminal("learn", "lab/minibatch") as terminal:
        terminal.expect("Still to do")
        times = []
        for source, verdict in [
            (right, "descend_minibatch: Right"),
            (
                right.replace("w - rate * slope_w, b - ", "w + rate * slope_w, b + "),
                "instead of subtracted",
            ),
        ] * 8:
            terminal.settle(0.7)
            file.write_text(source)
            saved = time.perf_counter()
            times.append(terminal.expect(verdict) - saved)
    torch = statistics.median(process(IMPORT_TORCH)() for _ in range(3))
    row(
        "lab: save to a right verdict, beside `import torch`",
        statistics.median(times[::2]),
        torch,
        "≤ 0.25",
    )
    row("lab: save to a diagnosis", statistics.median(times[1::2]), torch, "≤ 0.25")


def slow_link(folder):
    with ssh.server(folder) as port, ssh.slow_link(port) as near:
        command = ssh.client(folder, near, "learn", "gradient/walk")
        with Terminal(command=command, size=(120, 40)) as terminal:
            row(
                "arrow key to frame over SSH at 256 kbit/s, beside its 150 ms round trip",
                walked(terminal, 0.1)[0],
                0.15,
            )


def run(folder):
    live_view()
    verdicts()
    moving_on()
    saving(folder)
    if ssh.SSHD.exists() and shutil.which("ssh"):
        slow_link(folder)
