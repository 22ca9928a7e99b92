"""Works out which columns are the inputs and which is the target."""

from tutor.engine.tables.cells import printable, quoted
from tutor.engine.tables.table import Table
from tutor.protocol.errors import UserError

MOST_LISTED = 30


def choose(table: Table, inputs: tuple[str, ...], target: str) -> tuple[list[int], int]:
    xs = [_find(table, name) for name in inputs]
    ys = [_find(table, target)] if target else []
    free = [c for c in table.numeric if c not in (*table.indices, *xs, *ys)]
    if xs and ys:
        if ys[0] in xs:
            raise UserError(f"Column {quoted(table.names[ys[0]])} cannot be both x and y.")
        return xs, ys[0]
    if ys and free:
        return free, ys[0]
    if xs and len(free) == 1:
        return xs, free[0]
    if not xs and not ys and len(free) == 2:
        return free[:1], free[1]
    if len(free) > 1:
        raise _listing(table, "Choose the column to predict with --y, and its inputs with --x.")
    raise _listing(table, "A fit needs a column of numbers for x and another for y.")


def unused_notes(table: Table, used: list[int]) -> list[str]:
    """What an automatic choice passed over."""
    empty = [column for column in table.empty if table.names[column] != f"column {column + 1}"]
    reasons = {"a row index": table.indices, "text": table.textual, "no values": empty}
    return [
        f"Not used ({reason}): {_shortened(names)}."
        for reason, columns in reasons.items()
        if (names := [table.names[column] for column in columns if column not in used])
    ]


def _find(table: Table, choice: str) -> int:
    wanted = printable(choice)
    numbered = {f"{word}{c + 1}": c for c in range(len(table.names)) for word in ("", "column ")}
    found = [c for c, name in enumerate(table.names) if name == wanted]
    found = found or [c for c, n in enumerate(table.names) if n.casefold() == wanted.casefold()]
    if not found and wanted.lower() in numbered:
        found = [numbered[wanted.lower()]]
    if len(found) != 1:
        how_many = "More than one" if found else "No"
        raise _listing(table, f"{how_many} column is called {quoted(choice)}.")
    if found[0] in table.empty:
        raise _listing(table, f"Column {quoted(table.names[found[0]])} has no values.")
    return found[0]


def _listing(table: Table, problem: str) -> UserError:
    def describe(column: int, name: str) -> str:
        if column in table.textual:
            name += f" (text, such as {quoted(table.example(column))})"
        elif column in table.empty:
            name += " (no values)"
        elif column in table.indices:
            name += " (row index)"
        return f"{column + 1} = {name}"

    listed = _shortened([describe(column, name) for column, name in enumerate(table.names)])
    return UserError(f"{problem} The columns are: {listed}.")


def _shortened(items: list[str]) -> str:
    more = len(items) - MOST_LISTED
    return ", ".join(items[:MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
