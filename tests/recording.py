"""Films the real program for the README: `python -m tests.recording` writes docs/demo.gif."""

import os
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageColor, ImageDraw, ImageFont

from tests.terminal import ENTER, RIGHT, Terminal

OUT = Path(__file__).parents[1] / "docs" / "demo.gif"
SIZE = (96, 26)
WIDTH, HEIGHT = 9, 18  # of a cell, in pixels
FRAME_SECONDS = 0.08
# Terminals draw these themselves, to fill the cell exactly: left, top, right and bottom.
BLOCKS = {
    "▄": (0, 0.5, 1, 1), "▂": (0, 0.75, 1, 1), "▆": (0, 0.25, 1, 1),
    "▌": (0, 0, 0.5, 1), "▎": (0, 0, 0.25, 1), "▊": (0, 0, 0.75, 1),
    "▘": (0, 0, 0.5, 0.5), "▝": (0.5, 0, 1, 0.5), "▖": (0, 0.5, 0.5, 1), "▗": (0.5, 0.5, 1, 1),
}  # fmt: skip
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@cache
def font(bold):
    name = "DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf"
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", name), 15)


@cache
def cell_image(cell):
    ink = "#d0d0d0" if cell.fg == "default" else f"#{cell.fg}"
    paper = "#1c1c1c" if cell.bg == "default" else f"#{cell.bg}"
    if cell.reverse:
        ink, paper = paper, ink
    image = Image.new("RGB", (WIDTH, HEIGHT), paper)
    draw = ImageDraw.Draw(image)
    if cell.data in BLOCKS:
        left, top, right, bottom = BLOCKS[cell.data]
        box = left * WIDTH, top * HEIGHT, right * WIDTH - 1, bottom * HEIGHT - 1
        draw.rectangle([round(side) for side in box], ink)
    elif "\u2800" <= cell.data <= "\u28ff":
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if ord(cell.data) >> bit & 1:
                x, y = 1 + 4 * column, round(1 + 4.5 * row)
                draw.ellipse((x, y, x + 2, y + 2), ink)
    else:
        draw.text((0, 0), cell.data, ink, font(cell.bold))
    return image


def screen_image(cells):
    image = Image.new("RGB", (SIZE[0] * WIDTH, SIZE[1] * HEIGHT))
    for index, cell in enumerate(cells):
        row, column = divmod(index, SIZE[0])
        image.paste(cell_image(cell), (column * WIDTH, row * HEIGHT))
    return image


class Film:
    def __init__(self):
        self.screens, self.seconds = [], []

    def shoot(self, terminal, seconds):
        buffer = terminal.screen.buffer
        self.screens.append([buffer[y][x] for y in range(SIZE[1]) for x in range(SIZE[0])])
        self.seconds.append(seconds)

    def press(self, terminal, keys, seconds):
        """One frame for each key, taken once the screen has answered."""
        for key in keys:
            terminal.send(key)
            terminal.read(10)
            terminal.settle(0.3)
            self.shoot(terminal, seconds)

    def watch(self, terminal, key, then_hold):
        """The frames of what a key sets moving, until it is still."""
        terminal.send(key)
        taken = time.monotonic()
        while terminal.read(1):
            if time.monotonic() - taken >= FRAME_SECONDS:
                self.shoot(terminal, FRAME_SECONDS)
                taken = time.monotonic()
        self.shoot(terminal, then_hold)

    def save(self):
        images = [screen_image(screen) for screen in self.screens]
        # One palette for all frames, so that each stores only what changed.
        counts = Counter()
        for image in images:
            counts.update({colour: count for count, colour in image.getcolors(2**24)})
        inks = {cell.fg for screen in self.screens for cell in screen} - {"default"}
        # Each ink gets a place, however few its pixels.
        counts.update({ImageColor.getrgb(f"#{ink}"): 10**9 for ink in inks})
        palette = Image.new("P", (1, 1))
        palette.putpalette([part for colour, _ in counts.most_common(255) for part in colour])
        first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in images)
        durations = [round(1000 * seconds) for seconds in self.seconds]
        first.save(OUT, save_all=True, append_images=rest, duration=durations, loop=0)


def opened(*arguments):
    terminal = Terminal(*arguments, size=SIZE)
    terminal.expect("└")
    terminal.settle(1)
    return terminal


def record():
    film = Film()
    with opened("explore", "sensor") as terminal:
        film.shoot(terminal, 1)
        film.press(terminal, ["n"] * 7, 0.25)
        film.watch(terminal, "b", then_hold=0.5)
        film.press(terminal, ["o"] * 36, FRAME_SECONDS)
        film.shoot(terminal, 1)
    with opened("learn", "derivatives/by-hand") as terminal:
        film.shoot(terminal, 1.5)
        film.press(terminal, ["8"], 0.6)
        terminal.send(ENTER)
        terminal.expect("your slope")
        terminal.settle(0.5)
        film.shoot(terminal, 3.5)
    with opened("learn", "learning-rate/hops") as terminal:
        film.shoot(terminal, 1)
        film.press(terminal, [RIGHT] * 11, 0.45)
        film.shoot(terminal, 1)
    film.save()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TUTOR_HOME"] = home
        record()
    print(f"{OUT}: {OUT.stat().st_size // 1024} KB")
