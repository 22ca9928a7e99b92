"""Each kind of step, and each screen over it, at two sizes.

After a change that is meant, run with UPDATE_SNAPSHOTS=1 and read the difference in git.
"""

import os
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.seat import at_step

# The step, and the keys that bring it to a state worth seeing.
CASES = {
    "read": ("read", ""),
    "prediction": ("predict", "1 <enter>"),
    "choice": ("choice", "<down>"),
    "sort": ("sort", "111 <enter>"),
    "numbers": ("numbers", "-8 <enter> 2*3"),
    "miss": ("sum", "20 <enter>"),
    "working": ("numbers", "<ctrl+o>"),
    "worked": ("worked", "<enter>"),
    "formula": ("formula", "-2rx"),
    "derivation": ("derivation", ""),
    "guess": ("guess", "1 <enter> 0 <enter> steep"),
    "words": ("words", "Signs <space> cancel <enter> 1"),
    "pieces": ("pieces", "uphill <enter> 1234 <enter>"),
    "experiment": ("move", "<right>"),
    "large-plot": ("move", "l"),
    "lock": ("lock", "1"),
    "code": ("code", ""),
    "menu": ("read", "<escape>"),
    "palette": ("read", "<ctrl+p> tour <down> <up>"),
    "help": ("predict", "<f1>"),
}


def without_pictures(seat):
    """Plots have tests of their own, so here each is only the room that it takes."""
    rows = [list(row.ljust(seat.app.size.width)) for row in seat.text.splitlines()]
    for plot in seat.app.step.view.plots:
        if plot.display and plot.figure:
            x, y, width, height = plot.content_region
            for row in range(y, y + height):
                for column in range(x, x + width):
                    if seat.app.get_widget_at(column, row)[0] in (plot, seat.app.screen):
                        rows[row][column] = "░"
    return "".join("".join(row).rstrip() + "\n" for row in rows)


@pytest.mark.parametrize("name", CASES)
async def test_the_screen_is_as_it_was(context, monkeypatch, tmp_path, name):
    monkeypatch.chdir(tmp_path)  # so that the lab's path is the same every time
    context = replace(context, lab_file=Path("lab.py"))
    step, keys = CASES[name]
    async with at_step(context, f"tour/{step}") as seat:
        await seat.press(keys)
        screens = [without_pictures(seat)]
        await seat.resize(160, 48)
        screens.append(without_pictures(seat))
    file, found = Path(__file__).with_name("snapshots") / f"{name}.txt", "\n".join(screens)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(found, encoding="utf-8")
    assert found == file.read_text(encoding="utf-8")
