"""The edit that standardizes the features, in the style of whatever holds them."""

import ast
from collections.abc import Iterator

import numpy

from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.reading.layouts import ScriptLayout, numbers
from tutor.engine.scripts.syntax import Edit, names_in, target_of
from tutor.engine.scripts.watcher.trace import Value


def standardizing(training: TrainingCode, layout: ScriptLayout) -> Iterator[Edit]:
    """For each variable that holds a feature, once that variable is complete."""
    features = [numpy.sort(each.values) for each in layout.weight_features]
    edits = []
    for name, value in training.values.items():
        if not name.isidentifier() or value.shape[:1] != features[0].shape or len(value.shape) > 2:
            continue
        table = numpy.sort(numbers(value).reshape(value.shape[0], -1), axis=0)
        held = [
            index
            for index, column in enumerate(table.T)
            if any(numpy.allclose(column, feature, rtol=1e-6) for feature in features)
        ]
        if held and (made := training.making(name)):
            last = _after_target(training, layout, training.script.enclosing_block(made[-1]))
            lines = _standardized(name, value, held, centre=layout.bias_index is not None)
            change = training.script.inserting(lines, last, after=True)
            family = "one of several" if len(held) < len(features) else name
            edits.append(Edit(("unscaled",), (change,), (made[0].lineno,), family=family))
    yield from sorted(edits, key=lambda edit: edit.changes)


def _after_target(training: TrainingCode, layout: ScriptLayout, made: ast.stmt) -> ast.stmt:
    """The statement that completes a feature, or a later one that makes the target from it."""
    script, target = training.script, numpy.sort(layout.target.values)
    holders = {
        name
        for name, value in training.values.items()
        if numpy.array_equal(numpy.sort(numbers(value)), target)
    }
    block, last = script.block_of(made), made
    derived = names_in(target_of(made) or made)
    for statement in block[block.index(made) + 1 :]:
        if isinstance(statement, ast.Assign) and names_in(statement.value) & derived:
            assigned = names_in(*statement.targets)
            derived |= assigned
            if assigned & holders:
                last = statement
                break
    return last


def _standardized(name: str, value: Value, held: list[int], centre: bool) -> list[str]:
    width = value.shape[1] if len(value.shape) == 2 else 1

    def scaled(what: str, axis: str = "") -> str:
        centred = f"({what} - {what}.mean({axis}))" if centre else what
        return f"{what} = {centred} / {what}.std({axis})"

    if value.kind == "list":
        table = numbers(value).reshape(-1, width)
        items = [f"row[{index}]" if len(value.shape) == 2 else "v" for index in range(width)]
        for index in held:
            mean, spread = table[:, index].mean(), table[:, index].std()
            centred = f"({items[index]} - {mean:.4g})" if centre else items[index]
            items[index] = f"{centred} / {spread:.4g}"
        each = f"[{', '.join(items)}] for row" if len(value.shape) == 2 else f"{items[0]} for v"
        remark = "less the mean, over the spread" if centre else "over the spread"
        return [f"{name} = [{each} in {name}]  # {remark}"]
    if len(held) == width:
        return [scaled(name, "axis=0" if width > 1 else "")]
    if value.columns:
        return [scaled(f"{name}[{value.columns[index]!r}]") for index in held]
    as_floats = [f"{name} = {name} * 1.0"] if value.whole else []
    if len(held) == 1:
        return [*as_floats, scaled(f"{name}[:, {held[0]}]")]
    return [*as_floats, scaled(f"{name}[:, {held[0]}:{held[-1] + 1}]", "axis=0")]
