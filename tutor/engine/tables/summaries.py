"""Tells totals, means and the like from data. A label is only a reason to check the numbers."""

import re
import warnings

import numpy as np

from tutor.engine.tables.numbers import Floats

WORDS = {
    "sum": r"(sub.?|sous.)?tota(ls?|le|al|ux)|sum|(zwischen|gesamt)?summe|(ins)?gesamt|all|σ"
    "|ergebnis|somme|som|summ?a|soma|razem|celkem|toplam|overall|итого|всего|[合小总総總][计計]",
    "mean": "means?|averages?|avg|mittel(wert)?|moyenne|m[eé]dia|promedio|среднее|平均值?",
    "spread": r"s\.?d|(st|std|standard)\.? ?dev(iation)?(\.?[sp])?|std|standardabweichung|σ"
    r"|s\.?e\.?m?|(st|std|standard)\.? ?err(or)?|var(iance)?|écart.type",
    "rank": "median|[257][05]%|q[13]|min(imum)?|max(imum)?|range",
    "count": "n|count|anzahl",
    "other": r"slope|intercept|correlation|r\^?[2²]|mode|cv|(95 ?% )?ci",
}
_ANY = "|".join(WORDS.values())
LABEL = rf"(?i)^\s*(({_ANY})([ :(_].*)?|.*[ (_]({_ANY})\)?)[.:]?\s*$"
# Such a label may well be a state or a person.
SHORT = re.compile(r"(?i)\w\.?\w?\.?|max|min|all|var|som|sem|soma|mode|range|media")
MOST_MISSES = 30  # after this many, such labels are just names in this table
CLOSING_ROWS = 20


class Summaries:
    """Is given each piece of a table in turn, with NaN wherever there is no number."""

    def __init__(self, chosen: int) -> None:
        self._chosen, self._misses = chosen, 0  # the chosen columns come first
        self._above: list[Floats] = []  # the piece before; ahead of it, the sum of all before that
        self._starts: list[int] = []  # of groups, counted from the start of the piece in hand

    def find(self, values: Floats, labels: dict[int, str], is_last: bool) -> list[int]:
        """Which of the labelled rows, and of the last three, hold statistics of other rows."""
        found: list[int] = []
        rows = np.concatenate([*self._above, values]) if labels or is_last else values
        offset = len(rows) - len(values)
        rows[[offset + row for row in labels]] = np.nan
        last = np.flatnonzero(np.isfinite(values).any(axis=1))[-3:].tolist() if is_last else []
        for row in sorted({*labels, *last}):
            at, label = offset + row, labels.get(row, "")
            is_closing = is_last and row >= len(values) - CLOSING_ROWS
            is_under = bool(found) and np.isnan(rows[offset + found[-1] : at]).all()
            # Back to each earlier summary, and to the top. A total may also stand above its parts.
            groups = [rows[max(0, offset + start) : at] for start in self._starts[:-40:-1]]
            groups.append(rows[:at])
            if not label:
                is_summary = _is_sum(values[row, : self._chosen], rows[:at, : self._chosen])
                is_summary |= is_under and _agrees(values[row], "mean or SD", rows[:at])
            elif is_closing or self._misses < MOST_MISSES:
                if not SHORT.fullmatch(label):
                    end = next((other for other in labels if other > row), len(values))
                    groups += [rows[at : offset + end], rows[at:]]
                is_summary = any(_agrees(values[row], label, group) for group in groups)
                # Among the table's closing summaries, "Std dev" or "Slope" is no example.
                is_named = not SHORT.fullmatch(label) and re.fullmatch(_ANY, label, re.IGNORECASE)
                is_summary |= bool(is_under and is_named and np.isnan(rows[at:]).all())
            else:
                is_summary = False
            if is_summary:
                found.append(row)
                self._starts.append(row)
            self._misses += not is_summary
            rows[at] = np.nan if is_summary else values[row]
        older = [np.nansum(np.concatenate(self._above), axis=0)[None]] if self._above else []
        self._above = [*older, rows[offset:]]
        self._starts = [start - len(values) for start in self._starts[-40:]]
        return found


def _is_sum(row: Floats, above: Floats) -> bool:
    """Among a few rows this happens by chance, as in 1, 2, 3."""
    is_equal = np.allclose(row, np.nansum(above, axis=0), rtol=1e-9, atol=0)
    return bool(is_equal and row.any() and np.isfinite(above[:, 0]).sum() >= 5)


def _agrees(row: Floats, label: str, group: Floats) -> bool:
    """Whether the row holds the statistic of the group that its label names."""
    given, count, total = np.isfinite(row), np.isfinite(group).sum(axis=0), np.nansum(group, axis=0)
    named = [
        name
        for name, words in WORDS.items()
        if re.search(rf"(?i)(^|[\W_])({words})($|[\W_])", label)
    ]
    statistics = [total] if "sum" in named else []
    if "sum" in named or "mean" in named:  # a row of totals often averages some columns
        statistics.append(total / count)
    if "count" in named:
        statistics.append(count)
    with warnings.catch_warnings(action="ignore"):  # of columns with no numbers
        for ddof in (0, 1) if "spread" in named else ():
            spread = np.nanstd(group, axis=0, ddof=ddof)
            statistics += [spread, spread**2, spread / count**0.5]
        if "rank" in named and len(group):
            ranks = np.nanpercentile(group, [0, 25, 50, 75, 100], axis=0)
            statistics += [*ranks, ranks[-1] - ranks[0]]
    # Equal to the decimals that each number has. A sum of rounded numbers can be a little out too.
    decimals = np.array([len(np.format_float_positional(n).partition(".")[2]) for n in row])
    slack = 0.51 * 0.1**decimals + 1e-3 * abs(row)
    needed = max(min(2, given.sum()), given.sum() / 2)  # beside its sums a row may hold ratios
    if SHORT.fullmatch(label):
        slack, needed = np.minimum(slack, 0.05 * abs(row)), given.sum()
    agreeing = (abs(np.reshape(statistics, (-1, len(row))) - row) <= slack).any(axis=0)
    return bool((agreeing & (count > 0)).sum() >= max(1, needed))
