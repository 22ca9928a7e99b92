"""Which quantities a typed name means on this problem, and whose letters it is written in."""

import re
from collections.abc import Iterable

from tutor.app.course.homework.problem import Homework
from tutor.protocol.answers.labels import quantity_name, spelled_out
from tutor.protocol.cells import Cell, read_cell
from tutor.protocol.errors import UserError
from tutor.protocol.names import Notation
from tutor.protocol.numerals import plural

NAMES = (
    "loss, rmse, mae, dw, db, new_w, new_b, new_loss, best_w, best_b, best_loss, mean_x, mean_y, "
    "sxx, sxy, correlation, r_squared, stable_rate, yhat(5), best_yhat(5), and cells such as r2"
)
# These name an equation, which has no one number as its answer.
EQUATIONS = ("solve_w", "solve_b", "normal_w", "normal_b")
# What other books ask for, and is not a cell of our working.
_ARITHMETIC = {"sum_yy": "syy + n*mean_y^2", "ess": "syy - best_sum_sq"}
# The usual reading first. Some books divide by n, and some give R² for a line that is not the best.
_READINGS = {
    "sd_x": ("sqrt(sxx/(n-1))", "sqrt(sxx/n)"),
    "sd_y": ("sqrt(syy/(n-1))", "sqrt(syy/n)"),
    "var_x": ("sxx/(n-1)", "sxx/n"),
    "var_y": ("syy/(n-1)", "syy/n"),
    "cov": ("sxy/(n-1)", "sxy/n"),
    "r_squared": ("r_squared", "1 - sum_sq/syy"),
}
_TWO_MEANINGS = {
    "a": "Books write both y = a + bx and y = ax + b. Name them slope=… and intercept=….",
    "ssr": "SSR is the residuals' sum of squares in some books, and the regression's in others. "
    "Name the first SSE, or the second ESS.",
}
_GIVEN = ("x", "y", "rate", "h")
_PREFIXED = re.compile(r"(new_|best_)?(.*)", re.DOTALL)


def meanings(typed: str, homework: Homework, values: int = 1) -> list[str]:
    """The marker's name for each value that is given under this name: several for a vector."""
    name, at, update = quantity_name(typed).partition("@")
    if name in EQUATIONS and not at:
        return [name]
    if name in _ARITHMETIC and not at:
        return [_ARITHMETIC[name]]
    if name in _READINGS and not at:
        return [_READINGS[name][0]]
    if name in _TWO_MEANINGS:
        raise UserError(_TWO_MEANINGS[name])
    if re.match(r"(loss|[jl])\(", name):
        raise UserError(f"For {typed[:40]}, give the line with --w and --b, and the loss as J=….")
    if at and not (update.isascii() and update.isdecimal() and int(update[:9]) > 0):
        raise UserError(f"In {typed[:40]}, @ takes the number of an update. They count from 1.")
    prefix, stem = _PREFIXED.findall(name)[0]
    if not prefix and re.fullmatch(r"w\d*|b|theta", stem):
        prefix = "new_" if homework.can_update or at else "best_"
    stems = _entries(stem, typed, homework, values, int(update[:9]) if at else homework.steps or 1)
    cell = read_cell(stems[0])
    if not prefix and homework.about_best_line and cell and cell.quantity.depends_on == "line":
        prefix = "best_"
    if stem == "mse" and homework.objective != "mse":
        return [_checked(f"{prefix}sum_sq", update, typed, homework) + "/n"]
    return [_checked(prefix + each, update, typed, homework) for each in stems]


def two_readings(typed: str, homework: Homework) -> tuple[str, str] | None:
    """For a name whose meaning only its value can show: the usual reading, and the other."""
    name = quantity_name(typed)
    if re.match(r"[hfy]\(", typed) and name.startswith("yhat(") and homework.can_update:
        # Books ask for h(4) both before and after the updates.
        return meanings(name, homework)[0], meanings(f"new_{name}", homework)[0]
    if name == "r_squared" and not homework.w:
        return None
    return _READINGS.get(name)


def _entries(stem: str, typed: str, homework: Homework, values: int, update: int) -> list[str]:
    lettered_from_zero = homework.notation.bias.endswith("₀")
    if stem == "theta" or (stem == "gradient" and lettered_from_zero):
        raise UserError(
            f"Books differ on the order of the entries of {typed[:40]}. Name each one, "
            "as in theta0=1 theta1=2, or dtheta0=1 dtheta1=2."
        )
    if stem == "gradient":
        return [f"d{name}" for name in homework.parameters]
    if stem in ("w", "dw"):
        return [stem.removesuffix("w") + name for name in homework.weights]
    if stem in ("r", "yhat", "sq") and values > 1 and homework.data:
        return [f"{stem}{row + 1}" for row in range(homework.rows)]
    if stem in ("r", "yhat", "sq") and (homework.rows == 1 or homework.procedure == "sgd"):
        return [f"{stem}{homework.row_of(update)}"]
    if homework.features == 1 and homework.data and re.fullmatch(r"w([2-9]|\d\d+)", stem):
        raise UserError(
            f"There is one feature, so there is no {typed}. "
            f"For w after update {stem[1:]}, write w@{stem[1:]}."
        )
    if stem == "sum_sq" and homework.objective == "sse" and "sum" not in spelled_out(typed):
        return ["loss"]
    if homework.features == 1 and stem in ("w1", "dw1"):
        return [stem.removesuffix("1")]
    if stem == "r" and typed.lower() == "r":
        return ["correlation"]
    return ["loss" if stem == "mse" else stem]


def _checked(name: str, update: str, typed: str, homework: Homework) -> str:
    """The name with its update, which is the last if none was typed."""
    cell = read_cell(name.replace("best_r_squared", "r_squared").replace(";", ","))
    if cell is None or cell.quantity.stem in _GIVEN:
        raise UserError(f"There is no answer called “{typed[:40]}”. The names are: {NAMES}.")
    if homework.no_bias and cell.quantity.of_bias:
        raise UserError(f"A line with no bias has no {typed}.")
    if cell.position is None or cell.line == "best":
        if update:
            raise UserError(f"No update changes {typed.partition('@')[0]}, so it takes no @.")
        return cell.name
    number = int(update[:9]) if update else homework.steps or 1
    if homework.steps and number > homework.steps:
        raise UserError(f"There is no {typed}: --steps gives {plural(homework.steps, 'update')}.")
    if (number > 1 or _is_after_update(cell)) and homework.data and not homework.can_update:
        raise UserError(f"{typed} depends on the learning rate. Give it, as in --rate 0.1.")
    return cell._replace(update=number if number > 1 else 0).name


def _is_after_update(cell: Cell) -> bool:
    return cell.line == "new" or cell.quantity.stem.startswith("new_")


def asks_for_best_line(typed: Iterable[str], homework: Homework) -> bool:
    """Whether the names are those of an exercise in statistics, with no other line given."""
    if homework.w or homework.b is not None or homework.can_update:
        return False
    typed = list(typed)
    names = {quantity_name(name) for name in typed}
    if any(re.fullmatch(r"w\d*|b", name) for name in names):
        return True
    has_statistics = "r" in typed or bool(names & {"correlation", "r_squared", "syy", "ess"})
    # Whoever asks for the loss or its slopes has the starting line in mind.
    return has_statistics and not any(re.match("loss|d[wb]|gradient", name) for name in names)


def r2_is_r_squared(typed: Iterable[str], homework: Homework) -> bool:
    """In an exercise in statistics it is, unless it stands among other rows' values."""
    rows = [name for name in typed if re.fullmatch(r"(r|yhat|sq)\d+", quantity_name(name))]
    return homework.about_best_line and rows == ["r2"]


def notation_of(typed: Iterable[str]) -> Notation:
    """The letters that these names and options use."""
    text = " ".join(map(spelled_out, typed))

    def uses(pattern: str) -> bool:
        return bool(re.search(rf"(?:\b|_|\bd|\bdj_?d|\bdl_?d)(?:{pattern})(?![a-z])", text))

    weight, bias = "w", "b"
    for pattern, letter in (
        ("theta(hat)?", "θ"),
        ("beta(hat)?", "β"),
        ("b_?[01]", "b"),
        ("w_?0", "w"),
    ):
        if uses(pattern):
            weight, bias = f"{letter}₁", f"{letter}₀"
    weight = next((word for word in ("m", "slope") if uses(word)), weight)
    bias = next((word for word in ("c", "intercept") if uses(word)), bias)
    loss = "J" if uses("j|cost|jd[a-z]+") else "L"
    return Notation(weight, bias, loss, "α" if uses("alpha") else "η")
