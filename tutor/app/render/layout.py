"""Places a page's parts on a screen of a given size."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tutor.app.render.appearance import Appearance
from tutor.app.render.chrome import footer, header
from tutor.app.render.controls import controls
from tutor.app.render.form import Form
from tutor.app.render.lines import Line, fitted, wrapped
from tutor.app.render.typeset import typeset
from tutor.protocol.figure import Figure

Painter = Callable[[Figure, int, int, Appearance], list[Line]]

SMALLEST = (60, 18)
WIDEST_TEXT = 92
LEAST_PLOT_ROWS = 10
FEEDBACK_ROWS = 3  # kept free under a plot, so that it does not jump when a verdict comes


@dataclass
class Screenful:
    lines: list[Line]
    targets: dict[int, tuple[str, int]] = field(default_factory=dict)  # row: (target, its width)
    hidden: int = 0  # rows of text that are scrolled out of view
    scroll: int = 0


@dataclass
class Layout:
    form: Form
    appearance: Appearance
    paint: Painter | None = None  # None until plotext has loaded
    scroll: int | None = None  # None keeps what matters now in view
    enlarged: int | None = None

    def screen(self, width: int, height: int) -> Screenful:
        if width < SMALLEST[0] or height < SMALLEST[1]:
            text = "This window is too small. Make it at least {}x{}.".format(*SMALLEST)
            return Screenful(wrapped([(f"{text} What you typed is kept.", "near")], width)[:height])
        inner, page = width - 2, self.form.page
        top, bottom = (
            header(page, inner, self.appearance),
            footer(self.form, inner, self.appearance),
        )
        top += [[]] * (height >= 30)
        rows = height - len(top) - len(bottom)
        if self.enlarged is not None and page.panels:
            body = self._enlarged(self.enlarged, inner, rows)
        elif page.live or page.panels > 1:
            body = self._stacked(inner, rows)
        else:
            body = self._columns(inner, rows)
        lines = top + (body.lines + [[]] * rows)[:rows] + bottom
        body.lines = [[(" ", ""), *fitted(line, inner)] for line in lines]
        body.targets = {row + len(top): target for row, target in body.targets.items()}
        return body

    def _plot(self, index: int, width: int, rows: int) -> list[Line]:
        figures = self.form.page.figures
        if self.paint and index < len(figures):
            return self.paint(figures[index], width, rows, self.appearance)
        waiting: list[Line] = [[] for _ in range(rows)]
        if waiting:
            waiting[rows // 2] = [("drawing...".center(width), "quiet")]
        return waiting

    def _feedback(self, width: int) -> list[Line]:
        return typeset(
            self.form.page.feedback, min(width, WIDEST_TEXT), self.appearance, feedback=True
        )

    def _enlarged(self, index: int, width: int, rows: int) -> Screenful:
        below = controls(self.form, width, self.appearance).lines if self.form.page.live else []
        return Screenful(self._plot(index, width, rows - len(below)) + below)

    def _text(self, width: int, rows: int, beneath: list[Line]) -> Screenful:
        """Prose, the form, then `beneath`. Where room is short, it is the prose that scrolls."""
        page, made = self.form.page, controls(self.form, width, self.appearance)
        prose = typeset(page.blocks, width, self.appearance)
        parts = [part for part in (prose, made.lines, beneath) if part]
        spare = rows - sum(map(len, parts))
        gaps: list[list[Line]] = [
            [[]] * (spare > index and len(parts) > index + 1) for index in range(2)
        ]
        form_rows = min(len(made.lines), max(3, rows - len(beneath) - min(len(prose), 3)))
        first = max(0, min(made.focus - form_rows // 2, len(made.lines) - form_rows))
        made_screen = self._scrolled(prose, max(0, rows - form_rows - len(beneath)))
        made_screen.hidden += len(made.lines) - form_rows
        lines = made_screen.lines + (gaps.pop(0) if prose and made.lines else [])
        for row, target in enumerate(made.targets[first : first + form_rows], len(lines)):
            made_screen.targets[row] = target, width
        lines += made.lines[first : first + form_rows]
        made_screen.lines = lines + (gaps[0] + beneath if beneath else [])
        return made_screen

    def _scrolled(self, lines: list[Line], rows: int) -> Screenful:
        hidden = len(lines) - rows
        if hidden <= 0 or rows < 2:
            return Screenful(lines[:rows], hidden=max(0, hidden))
        page, last = self.form.page, hidden + 1
        answering = page.feedback and not page.closed  # the data and the question come last
        at = max(0, min(last, self.scroll if self.scroll is not None else last if answering else 0))
        keys = "↑↓" if page.closed else "ctrl+↑↓"
        more: Line = [
            (self.appearance.text(f"… more {'above' if at == last else 'below'}: {keys}"), "quiet")
        ]
        shown = lines[at : at + rows - 1]
        return Screenful([more, *shown] if at == last else [*shown, more], hidden=hidden, scroll=at)

    def _columns(self, width: int, rows: int) -> Screenful:
        """Text on the left, and at most one plot on the right."""
        if not self.form.page.panels:
            return self._text(min(width, WIDEST_TEXT), rows, self._feedback(width)[: rows * 2 // 3])
        left = min(max(width * 53 // 100, 34), 42 + (width - 78) // 3)
        text, under = self._text(left, rows, self._feedback(left)), []
        if text.hidden or len(text.lines) > rows:
            under = self._feedback(width)[: rows // 2]
            text = self._text(left, rows - len(under), [])
        room = width - left - 2
        plot = self._plot(
            0, room, min(rows - max(len(under), FEEDBACK_ROWS), max(17, room * 4 // 9))
        )
        count = rows - len(under)
        beside = zip((text.lines + [[]] * count)[:count], plot + [[]] * count, strict=False)
        text.lines = [fitted(words, left + 2) + picture for words, picture in beside] + under
        return text

    def _stacked(self, width: int, rows: int) -> Screenful:
        """Text across the top, and the plots side by side under it."""
        page = self.form.page
        made, feedback = (
            controls(self.form, width, self.appearance),
            self._feedback(width)[: rows // 3 + 1],
        )
        prose = typeset(page.blocks, min(width, WIDEST_TEXT + 24), self.appearance)
        below = made.lines + feedback
        text = self._scrolled(prose, max(2, rows - len(below) - LEAST_PLOT_ROWS))
        count = max(1, page.panels)
        room = (width - 2 * (count - 1)) // count
        roomy = rows > 26
        free = rows - len(text.lines) - len(made.lines) - max(len(feedback), 5 * roomy) - 2 * roomy
        tall = max(0, min(free, max(16, room * 4 // 9)))
        plots = [self._plot(index, room, tall) for index in range(count)]
        text.lines += [[]] * roomy
        text.lines += [
            [run for line in row for run in fitted(line, room + 2)]
            for row in zip(*plots, strict=True)
        ]
        text.lines += [[]] * roomy
        text.targets = {row: (t, width) for row, t in enumerate(made.targets, len(text.lines))}
        text.lines += below
        text.hidden += max(0, LEAST_PLOT_ROWS - tall)
        return text
