"""Makes the commands that move a picture, for the live view and the camera."""

from collections.abc import Callable

from msgspec.structs import replace

from tutor.app.course.commands import Command

ARROWS = {"left": (-1, 0), "right": (1, 0), "down": (0, -1), "up": (0, 1)}


def steering(
    name: str, key: str, label: str, help: str, run: Callable[[], None], footer: bool = True
) -> Command:
    return Command(name, label, lambda _: run(), key, help, footer, steers=True)


def arrow_commands(
    label: str, help: str, run: Callable[[int, int], None], upright: bool = True
) -> list[Command]:
    """One command for each arrow key. The first stands for them all in the footer."""

    def command(key: str) -> Command:
        move = steering(key, key, label, help, lambda: run(*ARROWS[key]), footer=key == "left")
        return replace(move, key_label="←↑↓→" if upright else "←→") if move.footer else move

    return [command(key) for key in ARROWS if upright or key in ("left", "right")]
