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

    def __init__(self) -> None:
        self._above: list[Floats] = []  # the piece before; ahead of it, the sum of all before that
        self._starts: list[int] = []  # of groups, counted from the start of the piece in hand
        self._misses = 0

    def judge(self, values: Floats, labels: dict[int, str], is_last: bool) -> dict[int, bool]:
        """True for each row that is a summary, and False for one that only looks like it."""
        verdicts, is_under = {}, False
        rows = np.concatenate([*self._above, values]) if labels or is_last else values
        offset = len(rows) - len(values)
        rows[[offset + row for row in labels]] = np.nan
        for (row, text), end in zip(labels.items(), [*labels, len(values)][1:], strict=True):
            at, label = offset + row, text if re.match(LABEL, text) else "all"
            is_closing = is_last and row >= len(values) - CLOSING_ROWS
            is_closing = is_closing and bool(np.isnan(rows[at:]).all())
            # Back to each earlier summary, and to the top. A total may also stand above its parts.
            groups = [rows[max(0, offset + start) : at] for start in self._starts[:-40:-1]]
            groups.append(rows[:at])
            groups += [] if SHORT.fullmatch(label) else [rows[at : offset + end], rows[at:]]
            # Under the table's closing summary, "Std dev" or "Slope" is no example.
            is_name = not SHORT.fullmatch(label) and re.fullmatch(_ANY, label, re.IGNORECASE)
            is_checked = is_closing or self._misses < MOST_MISSES
            if (is_under and is_name) or (is_checked and _agrees(values[row], label, groups)):
                verdicts[row], is_under = True, is_closing
                self._starts.append(row)
            else:
                rows[at], is_under, self._misses = values[row], False, self._misses + 1
                if label == text and (is_closing or re.search("(?i)total|mean", label)):
                    verdicts[row] = False
        older = [np.nansum(np.concatenate(self._above), axis=0)[None]] if self._above else []
        self._above = [*older, rows[offset:]]
        self._starts = [start - len(values) for start in self._starts[-40:]]
        return verdicts

    def unlabelled(self, width: int) -> dict[int, bool]:
        """A closing row that sums the first columns, with any means and spreads beneath it."""
        rows = np.concatenate(self._above)[:, :width]
        complete, offset = (
            np.flatnonzero(np.isfinite(rows).all(axis=1)),
            len(rows) - len(self._above[-1]),
        )
        for count in range(max(3, len(complete) - 3), len(complete)):
            (at, *below), above = complete[count:].tolist(), rows[: complete[count]]
            is_sum = np.allclose(rows[at], np.nansum(above, axis=0), rtol=1e-9, atol=0)
            # Among a few rows this can be chance, as in 1, 2, 3, 6. In 0, 1, 2, 3 it surely is.
            stands_out = count >= 5 or (abs(rows[at]) > 1.5 * np.nanmax(abs(above), axis=0)).all()
            is_rest = all(_agrees(rows[row], "mean or SD", [above]) for row in below)
            if is_sum and rows[at].any() and stands_out and is_rest:
                return {row - offset: count >= 5 for row in (at, *below)}
        return {}


def _agrees(row: Floats, label: str, groups: list[Floats]) -> bool:
    """Whether the row holds, for one of the groups, the statistic that its label names."""
    named = [
        n for n, words in WORDS.items() if re.search(rf"(?i)(^|[\W_])({words})($|[\W_])", label)
    ]
    # Equal to the decimals that each number has. A sum of rounded numbers can be a little out too.
    decimals = np.array([len(np.format_float_positional(n).partition(".")[2]) for n in row])
    slack, given = 0.51 * 0.1**decimals + 1e-3 * abs(row), np.isfinite(row).sum()
    needed = max(1, min(2, given), given / 2)  # beside its sums a row may hold ratios
    fewest = 1 if "sum" in named else 2  # one row can be a group with a total of its own
    if SHORT.fullmatch(label):
        slack, needed, fewest = np.minimum(slack, 0.05 * abs(row)), max(2, given), 2
    for group in groups:
        count = np.isfinite(group).sum(axis=0)
        statistics = np.reshape(_statistics(named, group, count), (-1, len(row)))
        if ((abs(statistics - row) <= slack).any(axis=0) & (count >= fewest)).sum() >= needed:
            return True
    return False


def _statistics(named: list[str], group: Floats, count: Floats) -> list[Floats]:
    total = np.nansum(group, axis=0)
    # A row of totals often averages some of its columns.
    simple = {"sum": [total, total / count], "mean": [total / count], "count": [count]}
    statistics = [statistic for name in named for statistic in simple.get(name, [])]
    with warnings.catch_warnings(action="ignore"):  # of columns with no numbers
        if "spread" in named:
            for spread in (np.nanstd(group, axis=0), np.nanstd(group, axis=0, ddof=1)):
                statistics += [spread, spread**2, spread / count**0.5]
        if "rank" in named and len(group):
            ranks = np.nanpercentile(group, [0, 25, 50, 75, 100], axis=0)
            statistics += [*ranks, ranks[-1] - ranks[0]]
    return statistics
