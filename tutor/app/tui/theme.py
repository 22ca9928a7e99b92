"""The colours that the stylesheet names.

With 256 colours the app paints every cell, in colours of that palette alone, so it looks the same
over SSH. With 16 it keeps the terminal's background, and marks things by reversing or underlining.
"""

from textual.theme import BUILTIN_THEMES

from tutor.app.render.appearance import COLOURS, Appearance

_OWN = ("ansi_default", "ansi_default")
# As in COLOURS: with 16 colours on dark and on light, then with 256.
_VARIABLES = {
    "background": (*_OWN, "#1c1c1c", "#eeeeee"),
    "foreground": (*_OWN, "#dadada", "#262626"),
    "surface": (*_OWN, "#262626", "#e4e4e4"),
    "bar": (*_OWN, "#303030", "#dadada"),
    "canvas": (*_OWN, "#121212", "#ffffff"),
    "field": (*_OWN, "#303030", "#dadada"),
    "field-focused": (*_OWN, "#444444", "#ffffff"),
    "highlight": (*_OWN, "#005f87", "#afd7ff"),
    "muted": (*_OWN, *COLOURS["quiet"][2:]),
    "rule": ("ansi_bright_black", "ansi_bright_black", *COLOURS["rule"][2:]),
    "accent": ("ansi_cyan", "ansi_blue", *COLOURS["accent"][2:]),
    "warning": ("ansi_yellow", "ansi_magenta", *COLOURS["near"][2:]),
    "veil": ("transparent", "transparent", "#121212 65%", "#eeeeee 65%"),
    "muted-style": ("dim", "dim", "none", "none"),
    "heading-style": ("bold underline", "bold underline", "bold", "bold"),
    "field-style": ("underline", "underline", "none", "none"),
    "highlight-style": ("reverse", "reverse", "none", "none"),
}


def variables_for(appearance: Appearance) -> dict[str, str]:
    """Ours, over those that Textual's own widgets need."""
    theme = BUILTIN_THEMES[f"ansi-{appearance.theme}"]
    own = {name: appearance.pick(values) for name, values in _VARIABLES.items()}
    return theme.to_color_system().generate() | theme.variables | own
