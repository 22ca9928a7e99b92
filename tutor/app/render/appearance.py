"""Which characters and colours are drawn with."""

import os
import re
import sys
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rich.style import Style

from tutor.app.record.settings import Settings, Theme

# The terminal's own 16 colours on its own background: legible at any depth, and short to send.
_DARK = {
    "bold": "bold",
    "quiet": "dim",
    "accent": "cyan",
    "key": "bold cyan",
    "chosen": "bold reverse cyan",
    "cursor": "reverse",
    "input": "underline",
    "good": "green",
    "near": "yellow",
    "bad": "bright_red",
    "hint": "cyan",
    "code": "yellow",
    # The roles in plots
    "axis": "dim",
    "label": "bold",
    "guide": "dim",
    "main": "bright_cyan",
    "second": "yellow",
    "third": "bright_magenta",
    "fourth": "bright_blue",
    "miss": "bright_red",
    "best": "bright_green",
}
_ON_LIGHT = {"cyan": "blue", "bright_cyan": "blue", "yellow": "magenta", "bright_red": "red"}
_ON_LIGHT |= {"bright_magenta": "red", "bright_blue": "cyan", "bright_green": "green"}

_ONE_FOR_ONE = str.maketrans(
    "−–—·×÷‘’“”│▎┤┬└─━•●○◆■□★◎▲▼◀▶→←↑↓↗↖↙↘‹›✓✗≈∂ℓ√⟨⟩\xa0",
    "---*x/''\"\"||+++-=oo.@##*X^v<>><^v/\\/\\<>+x~dlV<> ",
)
_SPELLED = str.maketrans(
    {
        "ŷ": "yhat", "η": "eta", "θ": "theta", "σ": "sigma", "π": "pi", "Σ": "sum ", "∇": "grad ",
        "Δ": "delta ", "√": "sqrt ", "½": "1/2", "…": "...", "→": "->", "←": "<-", "≤": "<=",
        "≥": ">=", "≠": "!=", "±": "+/-", "∞": "inf", "ᵀ": "^T", "°": " deg", "Ã": "A~", "✓": "ok",
    }
)  # fmt: skip
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁽⁾ⁱ]+")
_LIMITED_TERMINALS = ("dumb", "linux", "vt100", "vt102", "vt220", "ansi")


def narrow(text: str) -> str:
    """ASCII, one character for one, for text whose columns must stay put."""
    plain = text.translate(_ONE_FOR_ONE)
    if plain.isascii():
        return plain
    bases = (unicodedata.normalize("NFKD", character)[0] for character in plain)
    return "".join(base if base.isascii() else "?" for base in bases)


def spelled(text: str) -> str:
    """ASCII, with signs spelled out. No-break spaces are kept for the line breaker."""
    text = _RAISED.sub(lambda found: "^" + unicodedata.normalize("NFKD", found[0]), text)
    text = text.replace("←↑↓→", "arrows").replace("←→", "left/right").replace("↑↓", "up/down")
    text = re.sub(r"(sum|sqrt) \(", r"\1(", text.replace(" · ", " | ").translate(_SPELLED))
    return "\xa0".join(map(narrow, text.split("\xa0")))


def printable(text: str) -> str:
    """Text from anywhere, made unable to send the terminal a command."""
    if text.isprintable():
        return text
    kept = "\xa0\u200c\u200d"
    return "".join(c if c.isprintable() or c in kept else " " if c.isspace() else "?" for c in text)


def _shows_unicode() -> bool:
    # Python sets LC_CTYPE to C.UTF-8 by itself, which says nothing about the terminal.
    names = (os.environ.get(name, "") for name in ("LC_ALL", "LC_CTYPE", "LANG"))
    locale = next((name for name in names if name not in ("", "C.UTF-8")), "").lower()
    if os.environ.get("LC_ALL") == "C.UTF-8":
        locale = ""
    other_charset = locale in ("c", "posix") or ("." in locale and "utf" not in locale)
    limited = sys.stdout.isatty() and os.environ.get("TERM") in _LIMITED_TERMINALS
    return "utf" in (sys.stdout.encoding or "").lower() and not other_charset and not limited


@dataclass(frozen=True)
class Appearance:
    pen: Literal["braille", "blocks", "ascii"] = "braille"
    theme: Theme = "dark"
    colour: bool = True

    @classmethod
    def of(cls, settings: Settings) -> "Appearance":
        colour = not os.environ.get("NO_COLOR")
        if settings.glyphs == "auto":
            return cls("braille" if _shows_unicode() else "ascii", settings.theme, colour)
        return cls(settings.glyphs, settings.theme, colour)

    def text(self, text: str) -> str:
        return spelled(printable(text)) if self.pen == "ascii" else printable(text)

    def cells(self, text: str) -> str:
        return narrow(printable(text)) if self.pen == "ascii" else printable(text)

    def style(self, role: str) -> Style:
        """A role may be several, such as "bold good"."""
        return _style(role, self.theme, self.colour)


@lru_cache
def _style(role: str, theme: Theme, colour: bool) -> Style:
    words = " ".join(_DARK.get(part, "") for part in role.split()).split()
    words = [_ON_LIGHT.get(word, word) if theme == "light" else word for word in words]
    style = Style.parse(" ".join(words) or "none")
    return style if colour else style.without_color
