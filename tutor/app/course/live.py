"""The live view's controls: each turns one scene into the next."""

from typing import Any, get_args

from msgspec.structs import replace

from tutor.app.course.page import Field
from tutor.app.course.schema import Control
from tutor.protocol.answers import read_number, split_values
from tutor.protocol.errors import UserError
from tutor.protocol.names import label
from tutor.protocol.numerals import show
from tutor.protocol.problem import MAX_DEGREE, Method
from tutor.protocol.requests.figures import Frame
from tutor.protocol.scene import Detail, Panel, Scene

MOST_STEPS = 10_000
MOST_KEPT = 3
_ARROWS = {"left": (-1, 0), "right": (1, 0), "down": (0, -1), "up": (0, 1)}
_TOGGLES: dict[str, tuple[Detail, str]] = {
    "e": ("exact", "exact answer"),
    "a": ("gradient", "arrows"),
    "u": ("squares", "squares"),
    "y": ("log", "log axis"),
}
_METHODS: tuple[Method, ...] = ("batch", "sgd", "minibatch", "coordinate", "exact")
_LAYOUTS: tuple[tuple[Panel, ...], ...] = (
    ("data", "map"),
    ("data", "map", "curve"),
    ("map", "curve"),
    ("data", "residuals"),
)
# Each typed setting's range, and whether it is a whole number.
_SETTINGS = {
    "rate": (1e-300, 1e100, False),
    "steps": (1, MOST_STEPS, True),
    "batch_size": (1, 10**9, True),
    "h": (1e-300, 100, False),
    "scale": (1e-20, 1e20, False),
    "degree": (1, MAX_DEGREE, True),
}
ALL_CONTROLS: tuple[Control, ...] = get_args(Control)


class Live:
    def __init__(self, scene: Scene, controls: tuple[Control, ...]) -> None:
        self.base, self.controls = scene, controls
        self.playing = self.fine = self.touched = False
        self._solo: int | None = None

    @property
    def scene(self) -> Scene:
        if self._solo is None:
            return self.base
        run = (self.base.problem, *self.base.others)[self._solo]
        return replace(self.base, problem=run, others=())

    def _set(self, **changes: Any) -> None:
        self.base = replace(self.base, **changes)

    def _vary(self, **changes: Any) -> None:
        self._set(problem=replace(self.base.problem, **changes))

    def keys(self) -> list[tuple[str, str]]:
        """The keys that work now, and what each does."""
        has, moving_point = self.controls.__contains__, self.base.point is not None
        listed = [
            (moving_point, "←↑↓→", "move the point"),
            (not moving_point and has("move"), "←↑↓→" if self._has_second() else "←→", "move"),
            (moving_point or has("move"), "f", "coarse" if self.fine else "fine"),
            (has("play"), "space", "pause" if self.playing else "play"),
            (has("play"), "n p", "step, rewind"),
            (has("play"), "z", "reset"),
            (
                has("point") and has("move"),
                "d",
                "move the line" if moving_point else "move a point",
            ),
            (moving_point, "j", "next point"),
            (moving_point, "i", "add one"),
            (has("method"), "m", f"method: {self.base.problem.method}"),
            (has("standardize"), "s", "raw" if self.base.problem.standardize else "standardize"),
            (has("runs") and bool(self.base.others), "v", "alone or together"),
            (has("compare") and bool(self.base.others), "x", "clear"),
            (has("panels"), "k", "plots"),
            (has("pair") and self._has_choice(), "c", "map axes"),
            *((has(detail), key, name) for key, (detail, name) in _TOGGLES.items()),
        ]
        return [(key, name) for shown, key, name in listed if shown]

    def _has_second(self) -> bool:
        return self.base.problem.bias or self._has_choice()

    def _has_choice(self) -> bool:
        problem = self.base.problem
        features = len(problem.data.inputs) or 1
        return features * problem.degree > 1

    def press(self, key: str, frame: Frame) -> bool:
        """Whether the key was one of the view's."""
        offered = " ".join(keys for keys, _ in self.keys())
        arrow = _ARROWS.get(key.removeprefix("shift+"))
        if arrow and "←" in offered:
            size = 0.1 if self.fine or key.startswith("shift+") else 1
            self._nudge(arrow[0] * size * frame.nudge[0], arrow[1] * size * frame.nudge[1], frame)
        elif key not in offered.split():
            return False
        elif key in _TOGGLES:
            self._set(show=tuple(sorted({*self.base.show} ^ {_TOGGLES[key][0]})))
        elif key in ("space", "n", "p", "z"):
            self._transport(key, frame)
        else:
            self._switch(key, frame)
        self.touched |= key != "f"
        return True

    def _transport(self, key: str, frame: Frame) -> None:
        at = frame.updates if self.base.at is None else min(self.base.at, frame.updates)
        self.playing = key == "space" and not self.playing
        moves = {"n": min(at + 1, frame.updates), "p": max(at - 1, 0), "z": 0}
        self._set(at=moves.get(key, 0 if self.playing and at == frame.updates else at))

    def tick(self, frame: Frame) -> None:
        """One beat of playing. The first updates matter most, so they go by one at a time."""
        at = self.base.at or 0
        self._set(at=min(frame.updates, at + max(1, at // 15)))
        self.playing = self.base.at != frame.updates

    def _switch(self, key: str, frame: Frame) -> None:
        scene, problem = self.base, self.base.problem
        if key == "f":
            self.fine = not self.fine
        elif key == "d":
            self._set(point=0 if scene.point is None else None)
        elif key == "j":
            self._set(point=((scene.point or 0) + 1) % frame.rows)
        elif key == "i":
            x, y = frame.point
            row = max([frame.rows - 1, *(edit[0] for edit in problem.edits)]) + 1
            self._edit(row, x + frame.nudge[0], y + 3 * frame.nudge[1])
        elif key == "m":
            self._rerun(method=_following(_METHODS, problem.method))
        elif key == "s":
            self._rerun(standardize=not problem.standardize, w=0.0, b=0.0)
        elif key == "v":
            self._solo = _following((None, *range(len(scene.others) + 1)), self._solo)
        elif key == "x":
            self._solo = None
            self._set(others=())
        elif key == "k":
            self._set(panels=_following(_LAYOUTS, scene.panels))
        elif key == "c":
            count = len(frame.names)
            pairs = tuple((i, j) for i in range(count) for j in range(count - 1, i, -1))
            self._set(pair=_following(pairs, scene.pair or pairs[0]))

    def _edit(self, row: int, x: float, y: float) -> None:
        problem = self.base.problem
        edits = (*(edit for edit in problem.edits if edit[0] != row), (row, x, y))
        others = tuple(replace(other, edits=edits) for other in self.base.others)
        self._set(problem=replace(problem, edits=edits), others=others, point=row)

    def _nudge(self, across: float, up: float, frame: Frame) -> None:
        problem, row = self.base.problem, self.base.point
        if row is not None:  # the frame may be behind the keys, so an earlier edit comes first
            x, y = next(((x, y) for at, x, y in problem.edits if at == row), frame.point)
            return self._edit(row, _tidy(x + across), _tidy(y + up))
        count = len(frame.names) - problem.bias
        theta = [*problem.weights(count), *[problem.b] * problem.bias]
        first, second = self.base.pair or (0, len(theta) - 1)
        if self.base.panels == ("slice-b",):
            first, across = second, across * frame.nudge[1] / frame.nudge[0]
        theta[first] = _tidy(theta[first] + across)
        if second != first:
            theta[second] = _tidy(theta[second] + up)
        self._place(theta[:count], theta[-1] * problem.bias)
        return None

    def _place(self, weights: list[float], b: float) -> None:
        method = "batch" if self.base.problem.method == "exact" else self.base.problem.method
        self._vary(w=weights[0] if len(weights) == 1 else tuple(weights), b=b, method=method)
        self._set(at=0)
        self.playing = False

    def _rerun(self, **changes: Any) -> None:
        """Start a new run, keeping the last one beside it where runs are compared."""
        old = self.base.problem
        new = (
            replace(old, label="", **changes)
            if "compare" in self.controls
            else replace(old, **changes)
        )
        others = self.base.others
        if "compare" in self.controls and changes.keys() - {"steps", "h"}:
            others = (*(other for other in others if other not in (old, new)), old)[-MOST_KEPT:]
        if "steps" in changes:  # the budget is the same for every run
            others = tuple(replace(other, steps=new.steps) for other in others)
        self._solo, self.playing = None, False
        self._set(problem=new, others=others, at=None)

    def fields(self) -> list[Field]:
        problem, fields = self.base.problem, []
        if "move" in self.controls:
            weights = problem.w if isinstance(problem.w, tuple) else (problem.w,)
            fields.append(Field("w", "w", value=", ".join(show(w, 6) for w in weights)))
            fields += [Field("b", "b", value=show(problem.b, 6))] * problem.bias
        for name in _SETTINGS:
            if name in self.controls:
                fields.append(Field(name, label(name), value=show(getattr(problem, name), 6)))
        return fields

    def apply(self, answers: dict[str, str]) -> bool:
        """Take the fields that were typed in. Whether there were any."""
        typed = {
            f.name: answers[f.name]
            for f in self.fields()
            if answers.get(f.name, f.value) != f.value
        }
        settings = {name: _setting(name, text) for name, text in typed.items() if name in _SETTINGS}
        if typed.keys() & {"w", "b"}:
            problem = self.base.problem
            weights = list(problem.w) if isinstance(problem.w, tuple) else [problem.w]
            b = _parameter(typed["b"]) if "b" in typed else problem.b
            if "w" in typed:
                weights = [_parameter(part) for part in split_values(typed["w"])]
                if len(weights) == 2 and problem.bias and not self._has_choice():
                    b = weights.pop()  # the pair (w, b), typed into the first field
                if len(weights) > 1 and not self._has_choice():
                    raise UserError("This model has one weight.")
            self._place(weights, b)
        if settings:
            self._rerun(**settings)
        self.touched |= bool(typed)
        return bool(typed)


def _following(cycle: tuple[Any, ...], current: Any) -> Any:
    return cycle[(cycle.index(current) + 1) % len(cycle)] if current in cycle else cycle[0]


def _tidy(value: float) -> float:
    """Without the rounding dust of repeated steps."""
    return 0.0 if abs(value) < 1e-300 else float(f"{value:.12g}")


def _parameter(text: str) -> float:
    value = read_number(text).value
    if abs(value) > 1e100:
        raise UserError("That is too large to draw. Keep each parameter within 1e100.")
    return value


def _setting(name: str, text: str) -> float:
    value, (low, high, whole) = read_number(text).value, _SETTINGS[name]
    if whole and not (value % 1 == 0 and low <= value <= high):
        raise UserError(f"For {label(name)}, give a whole number from {low} to {high:,}.")
    if not low <= value <= high:
        raise UserError(f"For {label(name)}, give a number above 0 and at most {show(high)}.")
    return int(value) if whole else value
