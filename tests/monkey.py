"""Random keys, for finding crashes."""

import random

NAMED = (
    ["enter"] * 12
    + ["pagedown"] * 4
    + ["escape", "tab", "space", "up", "down", "left", "right"] * 2
)
NAMED += ["pageup", "backspace", "home", "end", "delete", "shift+tab", "shift+left"]
NAMED += [f"ctrl+{letter}" for letter in "ogtlrsuwpf"]
# Every letter that does something, but for q, which quits.
CHARACTERS = "1234567890" * 3 + "-.,;()^*/?[é" + "abcdefghijklmnoprstuvxyz"
PASTES = [
    "(0.8, 0.5)",
    "1e300",
    "-1e99",
    "0",
    "[/b]\x07 x[i]",
    "数" * 90,
    "9^9^9",
    "line\nbreak",
    "1e-300",
    "x" * 3000,
]


def actions(seed, count):
    """Each is ("key", name, character), ("paste", text), ("resize", width, height) or
    ("mouse", button, x, y, to_x, to_y), where button 0 is the left and 64 and 65 are the wheel.
    """
    rng = random.Random(seed)
    for _ in range(count):
        roll = rng.random()
        if roll < 0.01:
            yield (
                "resize",
                *rng.choice(
                    [(80, 24), (120, 40), (60, 18), (rng.randint(2, 200), rng.randint(2, 60))]
                ),
            )
        elif roll < 0.04:
            yield "paste", rng.choice(PASTES)
        elif roll < 0.1:
            start = rng.randint(1, 80), rng.randint(1, 24)
            end = rng.choice([start, start, (rng.randint(1, 80), rng.randint(1, 24))])
            yield "mouse", rng.choice([0, 0, 0, 64, 65]), *start, *end
        elif roll < 0.55:
            name = rng.choice(NAMED)
            yield "key", name, " " if name == "space" else None
        else:
            character = rng.choice(CHARACTERS)
            yield "key", character, character


def mouse_sequence(button, x, y, to_x, to_y):
    """What a terminal sends for a turn of the wheel, or for a click or a drag."""
    press = f"\x1b[<{button};{x};{y}M"
    return press if button else f"{press}\x1b[<32;{to_x};{to_y}M\x1b[<0;{to_x};{to_y}m"
