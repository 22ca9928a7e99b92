"""The working behind a quantity, laid out as a table for the learner to fill in."""

from tutor.engine.marking import quantities
from tutor.engine.marking.calculation import split_name
from tutor.protocol.names import label
from tutor.protocol.numerals import show
from tutor.protocol.problem import Problem
from tutor.protocol.requests.marking import Worksheet

MOST_ROWS = 8
_SUMS = ("sum_x", "sum_y", "sum_xx", "sum_xy")
# The cells before the table, a column for each stem, and the cells after it.
_Layout = tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]
_LAYOUTS: dict[str, _Layout] = {
    "loss": ((), ("yhat", "r", "sq"), ("sum_sq", "loss_factor")),
    "rmse": ((), ("yhat", "r", "sq"), ("sum_sq",)),
    "dw": ((), ("yhat", "r", "rx"), ("sum_rx", "gradient_factor")),
    "db": ((), ("yhat", "r"), ("sum_r", "gradient_factor")),
    "new_w": ((), ("yhat", "r", "rx"), ("sum_rx", "gradient_factor", "dw")),
    "new_b": ((), ("yhat", "r"), ("sum_r", "gradient_factor", "db")),
    "new_loss": (("new_w", "new_b"), ("new_yhat", "new_r", "new_sq"), ("new_sum_sq",)),
    "best_w": ((), ("xx", "xy"), _SUMS),
    "best_b": ((), ("xx", "xy"), (*_SUMS, "best_w")),
}
_OF_A_SWEEP: dict[str, _Layout] = {
    "new_w": ((), ("x_rest", "xx"), ("sum_x_rest", "sum_xx")),
    "new_b": ((), ("x_rest", "xx"), ("sum_x_rest", "sum_xx", "new_w", "sum_x", "sum_y")),
}


def worksheet(problem: Problem, name: str) -> Worksheet | None:
    working = quantities.working(problem)
    layouts = _LAYOUTS | (_OF_A_SWEEP if problem.method == "coordinate" else {})
    if name not in layouts or working.x.shape[1] > 1 or len(working.y) > MOST_ROWS:
        return None
    before, stems, after = layouts[name]
    rows = list(range(len(working.y)))
    if problem.method == "sgd" and "gradient_factor" in after:
        rows, after = [working.example], after[1:]  # one example has nothing to add up
    return Worksheet(
        header=("x", "y", *(label(split_name(stem)[0]) for stem in stems)),
        given=tuple((show(working.x[i, 0].item(), 6), show(working.y[i].item(), 6)) for i in rows),
        grid=tuple(tuple(f"{stem}{i + 1}" for stem in stems) for i in rows),
        before=before,
        after=after,
    )
