"""Tells totals, means and the like from data. A label is only a reason to check the numbers."""

import re
import warnings
from collections import Counter

import numpy as np

from tutor.engine.tables.numbers import Floats

WORDS = {
    "sum": r"(sub.?|sous.)?tota(ls?|le|al|ux)|sum|(zwischen|gesamt)?summe|(ins)?gesamt|all|σ"
    "|ergebnis|somme|som|summ?a|soma|razem|celkem|toplam|overall|итого|всего|[合小总総總][计計]",
    "mean": "means?|averages?|avg|mittel(wert)?|moyenne|m[eé]dia|promedio|среднее|平均值?",
    "sd": r"s\.?d|(std?|standard)\.? ?(dev(iation)?(\.?[sp])?|abweichung)|std|σ|écart.type",
    "se": r"s\.?e\.?m?|(st|std|standard)\.? ?err(or)?",
    "variance": "var(iance)?",
    "median": "median|50%",
    "min": "min(imum)?",
    "max": "max(imum)?",
    "count": "n|count|anzahl",
    "unchecked": r"[27]5%|q[13]|range|slope|intercept|correlation|r\^?[2²]|mode|cv|(95 ?% )?ci",
}
_ANY = "|".join(WORDS.values())
LABEL = rf"(?i)^\s*(({_ANY})([ :(_].*)?|.*[ (_]({_ANY})\)?)[.:]?\s*$"
# Such a label may well be a state or a person.
SHORT = re.compile(r"(?i)\w\.?[a-z]?\.?|max|min|all|var|som|sem|soma|mode|media")
PERCENTILES = {"min": 0, "median": 50, "max": 100}
MOST_MISSES = 30  # after this many, such labels are just names in this table
CLOSING_ROWS = 20
LONGEST_PIVOT = 5_000


class Summaries:
    """Is given each piece of a table in turn, with NaN wherever there is no number."""

    def __init__(self, width: int, chosen: int) -> None:
        self._chosen = chosen  # how many of the columns, from the first, are fitted
        self._previous = np.empty((0, width))  # the piece before
        self._older = np.zeros((2, width))  # the sums and the counts of all before that
        self._starts: list[int] = []  # of groups, counted from the start of the piece in hand
        self._misses: Counter[bool] = Counter()  # totals are counted apart from other labels

    def judge(self, values: Floats, labels: dict[int, str], is_last: bool) -> dict[int, bool]:
        """True for each row that is a summary, and False for one that only looks like it."""
        verdicts: dict[int, bool] = {}
        is_under = False  # whether the table has had its closing summary
        rows = np.concatenate([self._previous, values]) if labels or is_last else values
        offset = len(rows) - len(values)
        rows[[offset + row for row in labels]] = np.nan  # until each turns out to be data
        if is_last and not offset:  # the whole table is in hand
            verdicts = self._opening(values, list(labels))
            rows[[row for row, is_summary in verdicts.items() if is_summary]] = np.nan
            labels = {row: text for row, text in labels.items() if not verdicts.get(row)}
        opens_with_total = any(verdicts.values())
        for (row, text), end in zip(labels.items(), [*labels, len(values)][1:], strict=True):
            at, cells, is_total = offset + row, values[row], "total" in text.lower()
            is_closing = is_last and row >= len(values) - CLOSING_ROWS
            is_closing = is_closing and bool(np.isnan(rows[at:]).all())
            if self._misses[is_total] >= MOST_MISSES and not is_closing:
                rows[at] = cells
                continue
            label = text if re.match(LABEL, text) else "all"
            # Back to each earlier summary. A total may also stand above its parts.
            groups = [rows[max(0, offset + start) : at] for start in self._starts[:-40:-1]]
            if not SHORT.fullmatch(label) or verdicts.get(row - 1):
                groups += [rows[at : offset + end], rows[at:]]
            if opens_with_total:  # a sum of the whole column counts that in too
                groups.append(values[:row])
            # Under a closing "Mean", a "Slope" or an "SD" is no example, whatever its numbers.
            is_name = bool(re.fullmatch(_ANY, label.strip(".:"), re.IGNORECASE))
            # A value may have been edited after the summaries were made, so one column will do.
            heads_block = is_closing and is_name and labels.get(end, text) != text
            alone = (_agrees(cells[[c]], label, rows[:at, [c]]) for c in range(len(cells)))
            if (
                (is_under and is_name and label == text)
                or (heads_block and any(alone))
                or any(_agrees(cells, label, group) for group in groups)
                or _agrees(cells, label, rows[:at], self._older)
            ):
                verdicts[row], is_under = True, is_under or (is_closing and is_name)
                self._starts.append(row)
            elif is_closing and not offset and (subtotals := _pivot_subtotals(rows[:at], cells)):
                verdicts |= dict.fromkeys([*subtotals, row], True)
                rows[subtotals] = np.nan
            else:
                rows[at], is_under = cells, False
                self._misses[is_total] += 1
                if label == text and (is_closing or is_total or "mean" in label.lower()):
                    verdicts[row] = False
        if is_last:
            last = offset + self._starts[-1] if self._starts else -1
            closing = self._closing(rows, last)
            return verdicts | {at - offset: is_summary for at, is_summary in closing.items()}
        self._older += _sums_and_counts(self._previous)
        self._previous = rows[offset:]
        self._starts = [start - len(values) for start in self._starts[-40:]]
        return verdicts

    def _opening(self, values: Floats, labelled: list[int]) -> dict[int, bool]:
        """Whatever its label, such as World, the first row may be the sum of all the others."""
        row = int(np.isfinite(values).any(axis=1).argmax())  # below any row of units
        first = values[row, : self._chosen]
        # Rows that are labelled like summaries may or may not be among its parts.
        for left_out in ([row], [row, *labelled]):
            parts = np.delete(values[:, : self._chosen], left_out, axis=0)
            count = np.isfinite(parts).all(axis=1).sum()
            is_sum = np.allclose(first, np.nansum(parts, axis=0), rtol=1e-3, atol=0)
            if is_sum and count >= 3 and first.all():
                # It can be chance among a few rows, and is no chance in a series that halves.
                stands_out = (abs(first) > 2.1 * np.nanmax(abs(parts), axis=0)).all()
                return {row: bool(count >= 5 and stands_out)}
        return {}

    def _closing(self, rows: Floats, last_summary: int) -> dict[int, bool]:
        """Whatever their labels, the last rows may be a sum or a mean, and spreads beneath it."""
        rows, older = rows[:, : self._chosen], self._older[:, : self._chosen]
        complete = np.flatnonzero(np.isfinite(rows).all(axis=1))
        for count in range(max(3, len(complete) - 3), len(complete)):
            (at, *below), above = complete[count:].tolist(), rows[: complete[count]]
            if complete[count - 1] < last_summary < at:
                return {row: _is_statistic(rows[row], above, older) for row in (at, *below)}
            total, size = _sums_and_counts(above) + older
            is_sum = rows[at].any() and np.allclose(rows[at], total, rtol=1e-9, atol=0)
            is_mean = (abs(rows[at] - total / size) < 0.02 * np.nanstd(above[-999:], axis=0)).all()
            # Among a few rows this can be chance, as in 1, 2, 3, 6. In 0, 1, 2, 3 it surely is.
            stands_out = count >= 5 or (abs(rows[at]) > 1.5 * np.nanmax(abs(above), axis=0)).all()
            beneath = (_is_statistic(rows[row], above, older, is_sum) for row in below)
            if (is_sum or is_mean) and stands_out and all(beneath):
                return dict.fromkeys([at, *below], bool(below or (is_sum and count >= 5)))
        return {}


def _pivot_subtotals(rows: Floats, grand_total: Floats) -> list[int]:
    """A pivot table labels its subtotals like data. They are the rows that stop it adding up."""
    times = np.nansum(rows, axis=0) / grand_total  # each level of subtotals counts it all again
    columns = np.isfinite(times) & (times > 1.5) & np.isclose(times, times.round(), rtol=1e-3)
    if columns.sum() < 2 or len(rows) > LONGEST_PIVOT:
        return []
    numbered = list(enumerate(np.nan_to_num(rows[:, columns])))
    for order in (numbered, numbered[::-1]):  # they stand below their parts, or above
        found, sums = [], np.zeros((1, columns.sum()))  # from the start, and from each subtotal
        for row, cells in order:
            if cells.any() and np.isclose(sums, cells, rtol=1e-3).all(axis=1).any():
                found.append(row)
                sums = np.vstack([sums, np.zeros_like(cells)])
            else:
                sums += cells
        if np.allclose(sums[0], grand_total[columns], rtol=1e-3):
            return found
    return []


def _sums_and_counts(rows: Floats) -> Floats:
    return np.array([np.nansum(rows, axis=0), np.isfinite(rows).sum(axis=0)])


def _is_statistic(row: Floats, group: Floats, older: Floats, may_be_mean: bool = True) -> bool:
    labels = ["SD", "SE", "var", "N", *(["mean"] if may_be_mean else [])]
    return any(_agrees(row, label, group, older) for label in labels)


def _agrees(row: Floats, label: str, group: Floats, older: Floats | float = 0) -> bool:
    """Whether the row holds the statistic of the group that its label names."""
    named = [
        n for n, words in WORDS.items() if re.search(rf"(?i)(^|[\W_])({words})($|[\W_])", label)
    ]
    total, count = _sums_and_counts(group) + older
    # A row of totals often averages some of its columns.
    simple = {"sum": [total, total / count], "mean": [total / count], "count": [count]}
    statistics = [statistic for name in named for statistic in simple.get(name, [])]
    with warnings.catch_warnings(action="ignore"):  # of columns with no numbers
        for name in named:
            if name in PERCENTILES and len(group):
                statistics.append(np.nanpercentile(group, PERCENTILES[name], axis=0))
            elif name in ("sd", "se", "variance"):
                sd = np.array([np.nanstd(group, axis=0), np.nanstd(group, axis=0, ddof=1)])
                statistics.extend({"sd": sd, "se": sd / count**0.5, "variance": sd**2}[name])
    # Equal to the decimals that each number has. A sum of rounded numbers can be a little out too.
    decimals = np.array([len(np.format_float_positional(n).partition(".")[2]) for n in row])
    slack, given = 0.51 * 0.1**decimals + 1e-3 * abs(row), np.isfinite(row).sum()
    needed = max(1, min(2, given), given / 2)  # beside its sums a row may hold ratios
    fewest = 1 if "sum" in named else 2  # one row can be a group with a total of its own
    if SHORT.fullmatch(label):
        slack, needed, fewest = np.minimum(slack, 0.05 * abs(row)), max(2, given), 2
    is_equal = (abs(np.reshape(statistics, (-1, len(row))) - row) <= slack).any(axis=0)
    return bool((is_equal & (count >= fewest)).sum() >= needed)
