"""Reads a quantity's formula for one cell: which cells it is worked from, and how it is written."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from tutor.protocol.cells import MOST_UPDATES_BY_HAND, Cell, read_cell
from tutor.protocol.formulas import Shape
from tutor.protocol.quantities import QUANTITIES

# A longer sum is written with its first two terms and its last.
MOST_ROWS_WRITTEN = 12
_TERM = re.compile(r"\{([a-z_]+)(?::(\d*))?(?::(\d+))?\}")  # stem, feature, row
_SUM = re.compile(r"Σ\[(.*?)\]")
_FROM_MEANS = {"mean_x", "mean_y", "sxx", "sxy", "syy", "correlation", "r_squared"}


def shape_for(shape: Shape, cells: Iterable[Cell]) -> Shape:
    """The best line is found by the route that these cells belong to."""
    return shape._replace(from_means=any(cell.quantity.stem in _FROM_MEANS for cell in cells))


def normalised(cell: Cell, shape: Shape) -> Cell:
    """The cell as formulas name it: its feature is numbered only if there are several."""
    is_numbered = cell.quantity.per_feature and shape.features > 1
    return cell._replace(feature=max(cell.feature, 1) if is_numbered else 0)


def formula(cell: Cell, shape: Shape) -> str:
    defined = cell.quantity.formula
    return defined if isinstance(defined, str) else defined(shape)


def _source(term: re.Match[str], cell: Cell, shape: Shape) -> Cell:
    """The cell that a term stands for, in the formula of `cell`."""
    named = read_cell(term[1])
    assert named is not None, term[1]
    quantity, row, feature = named.quantity, 0, 0
    if quantity.per_feature and shape.features > 1:
        feature = int(term[2] or cell.feature)
    if quantity.per_row and cell.inputs:
        return Cell(quantity, feature=feature, inputs=cell.inputs)
    if quantity.per_row:
        row_of_update = (shape.example + max(cell.update, 1) - 1) % shape.rows + 1
        row = int(term[3] or cell.row or row_of_update)
    if quantity.depends_on == "data":
        return Cell(quantity, row, feature)
    line = named.line or (cell.line if quantity.depends_on == "line" else "")
    source = Cell(quantity, row, feature, line, cell.update)
    return _parameter(source) if quantity.stem in ("w", "b") else source


def _parameter(cell: Cell) -> Cell:
    """The w or b of any line but the first is the result of earlier work."""
    stem, feature = cell.quantity.stem, cell.feature
    if cell.line == "best":
        return Cell(QUANTITIES[f"best_{stem}"], feature=feature)
    update = QUANTITIES[f"new_{stem}"]
    if cell.line == "new":
        return Cell(update, feature=feature, update=cell.update)
    if cell.line == "" and 1 < cell.update <= MOST_UPDATES_BY_HAND:
        return Cell(update, feature=feature, update=cell.update - 1)
    return cell


def _with_sums_written_out(text: str, shape: Shape) -> str:
    def for_row(terms: str, row: int) -> str:
        return _TERM.sub(lambda term: f"{{{term[1]}:{term[2] or ''}:{row}}}", terms)

    def written_out(found: re.Match[str]) -> str:
        if shape.rows <= MOST_ROWS_WRITTEN:
            terms = [for_row(found[1], row) for row in range(1, shape.rows + 1)]
        else:
            terms = [for_row(found[1], 1), for_row(found[1], 2), "…", for_row(found[1], shape.rows)]
        total = " + ".join(terms)
        return total if found[0] == text else _bracketed(total)

    return _SUM.sub(written_out, text)


@lru_cache(maxsize=4096)
def sources(cell: Cell, shape: Shape) -> tuple[Cell, ...]:
    """The cells that this one is directly worked from, without what the problem gives."""
    terms = _TERM.finditer(_with_sums_written_out(formula(cell, shape), shape))
    found = (_source(term, cell, shape) for term in terms)
    return tuple(dict.fromkeys(source for source in found if source.quantity.stage))


def working_of(
    cells: Iterable[Cell], shape: Shape, stop_at: Callable[[Cell], bool] = lambda _: False
) -> list[Cell]:
    """These cells and all that they are worked from, each after its sources."""
    found: dict[Cell, None] = {}

    def visit(cell: Cell) -> None:
        for source in sources(cell, shape):
            if source not in found and not stop_at(source):
                visit(source)
        found[cell] = None

    for cell in cells:
        visit(cell)
    return list(found)


def _bracketed(text: str) -> str:
    """Brackets go round a sum or a difference, which has a space outside any of its own."""
    depth = 0
    for character in text:
        if character == "(":
            depth += 1
        elif character == ")":
            depth -= 1
        elif character == " " and depth == 0:
            return f"({text})"
    return text


def in_numbers(
    cell: Cell, shape: Shape, number: Callable[[Cell], str], is_inlined: Callable[[Cell], bool]
) -> str:
    """The cell's formula with numbers in it. An inlined source shows its own working instead."""
    text = _with_sums_written_out(formula(cell, shape), shape)

    def fill(term: re.Match[str]) -> str:
        source = _source(term, cell, shape)
        if not is_inlined(source):
            return number(source)
        inner = in_numbers(source, shape, number, is_inlined)
        return inner if term[0] == text else _bracketed(inner)

    return _TERM.sub(fill, text)


def in_letters(cell: Cell, shape: Shape, is_inlined: Callable[[Cell], bool]) -> str:
    """The cell's formula as a rule, for any example."""

    def fill(term: re.Match[str]) -> str:
        source = _source(term, cell, shape)
        if is_inlined(source):
            return _bracketed(in_letters(source, shape, is_inlined))
        if term[1] in ("w", "b") and not cell.line:
            source = source._replace(quantity=QUANTITIES[term[1]])  # not "new w" of the last update
        general = Cell(source.quantity, feature=source.feature, line=source.quantity.line)
        name = general.label(one_example=shape.method == "sgd")
        is_squared = term.string[term.end() :].startswith("²")
        return f"({name})" if is_squared and name.startswith("Σ") else name

    def with_sigma(found: re.Match[str]) -> str:
        is_product = "·" in found[1] and not found[1].startswith("(")
        return f"Σ({found[1]})" if is_product else f"Σ{found[1]}"

    return _SUM.sub(with_sigma, _TERM.sub(fill, formula(cell, shape)))


def rule(name: str, shape: Shape) -> str:
    """A quantity's formula as a book prints it: `dw` gives −(2/n)·Σ(r·x)."""
    cell = read_cell(name)
    assert cell is not None, name
    return in_letters(cell, shape, lambda source: source.quantity.minor)
