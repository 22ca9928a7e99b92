"""The help page: the keys that work on this page, and then those that work everywhere."""

from tutor.app.course.commands import Command, Popup
from tutor.app.course.page import Prose
from tutor.app.tui.widgets.key_labels import key_name

_EVERYWHERE = """
# Answering

- **Enter** checks your answer, or goes on. **Tab** moves between fields.
- A field is a calculator: `-2*(2*1+3*2)/2`, `13/20`, `3^2` and `sqrt(0.65)` all work.
- Give three or four digits. A pair such as `(0.8, 0.5)` fills two fields.
- Predictions are never marked. Nothing that you do here can lose work.

# Getting around

- While you are typing, hold **ctrl** with a command's letter, or press **Esc** first.
- **Esc** opens the menu, where **b** is back, **n** is skip and **h** is a hint.
- **ctrl+p** searches every command, lesson and glossary term. So does **Esc** and then **/**.
- **↑** and **↓** scroll a long page past its first or last field, and with **shift** at once.
- Click on any option, field or key. Drag over text to select it; **ctrl+c** then copies it.
- To quit, press **ctrl+q** or **ctrl+c**, or **Esc** and then **q**. **ctrl+z** suspends.

# If it looks wrong

In the menu, **d** changes how plots are drawn (braille, blocks or plain ASCII) and **c** changes
between dark and light colours. For a screen reader, run `tutor --plain`.
"""


def help_page(commands: list[Command]) -> Popup:
    lines = ["# On this page", ""]
    for command in commands:
        if command.key and (command.footer or not command.steers):
            key = key_name(command.key, command.key_label)
            lines.append(f"- **{key}** {command.help or command.label}")
    return Popup("Help", [Prose("\n".join(lines)), Prose(_EVERYWHERE)])
