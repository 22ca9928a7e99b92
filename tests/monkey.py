"""Random keys, for finding crashes."""

import random

NAMED = (
    ["enter"] * 12
    + ["pagedown"] * 4
    + ["escape", "tab", "space", "up", "down", "left", "right"] * 2
)
NAMED += ["pageup", "backspace", "home", "end", "delete", "shift+tab", "shift+left"]
NAMED += [f"ctrl+{letter}" for letter in "ogtlrsuw"]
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
    """Each is ("key", name, character), ("paste", text) or ("resize", width, height)."""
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
        elif roll < 0.55:
            name = rng.choice(NAMED)
            yield "key", name, " " if name == "space" else None
        else:
            character = rng.choice(CHARACTERS)
            yield "key", character, character
