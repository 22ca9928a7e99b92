import statistics
import subprocess
import sys
import time

BARE_APP = [
    sys.executable,
    "-c",
    "from textual.app import App; from textual.widgets import Input\n"
    "class Bare(App):\n"
    "    def compose(self): yield Input(placeholder='ready')\n"
    "Bare().run()",
]
IMPORT_TORCH = [sys.executable, "-c", "import torch"]


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def row(measure, ours, baseline=None, target="", unit=duration):
    cells = [unit(ours) if isinstance(ours, float | int) else ours, "", ""]
    if baseline is not None:
        cells[1:] = unit(baseline), f"{ours / baseline:.3g}"
    print(f"| {measure} | {' | '.join(cells)} | {target} |", flush=True)


def p95(values):
    return sorted(values)[round(0.95 * (len(values) - 1))]


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def process(command, **options):
    def once():
        done = subprocess.run(list(map(str, command)), capture_output=True, **options)
        assert done.returncode in (0, 1) and b"Traceback" not in done.stderr, done.stderr

    return lambda: timed(once)


def side_by_side(*measures, rounds=7):
    """The median of each, taken in turns so that a busy spell costs them all alike."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def response(terminal, keys, quiet=0.08):
    """From a key to the last byte that it causes: the seconds, and the bytes."""
    before, sent = len(terminal.output), terminal.send(keys)
    assert terminal.read(10), terminal.text
    terminal.settle(quiet)
    return terminal.arrived - sent, len(terminal.output) - before
