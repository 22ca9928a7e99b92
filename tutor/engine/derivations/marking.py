"""Marks a derivation. A formula on its own is a derivation of one line."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tutor.engine.derivations.equations import EquationMarker
from tutor.engine.derivations.expressions import FOLLOWS, RIGHT, Chain, ExpressionMarker
from tutor.engine.derivations.letters import SPREADS, in_our_letters, letters_in
from tutor.engine.derivations.points import Points
from tutor.protocol.answers import FormulaLine, Unreadable, read_lines
from tutor.protocol.goals import Goal, Task
from tutor.protocol.problem import Mark
from tutor.protocol.requests.derivations import MarkedDerivation

_STILL_TO_DO: dict[Task, str] = {
    "write-out": "that only says what is asked for. Now work it out.",
    "enter-sum": "a derivative is still to be worked out.",
    "chain-rule": "a derivative is still to be worked out.",
    "inner": "a derivative is still to be worked out.",
    "differentiate": "the derivative is still to be worked out.",
    "residual": "{0} is still hidden inside r or ŷ.",
    "split": "there is still a parameter inside a sum.",
    "gather": "{0} does not stand alone yet.",
    "divide": "{0} does not stand alone yet.",
    "tidy": "it still has b in it.",
}
# Looking for a cause is the slow part, and nobody learns from a list of more breaks than this.
_MOST_BREAKS = 4
_NOT_CHECKED = Mark("unreadable", "This is not checked until the lines above it are mended.")
_BRACKETED_SUM = re.compile(r"sum(?=\s*\()")


def mark_derivation(goal: Goal, texts: Sequence[str], complete: bool = True) -> MarkedDerivation:
    try:
        lines = read_lines(texts or [""])
        marked = _mark(goal, lines, complete)
        if marked.link and letters_in(lines) & SPREADS:
            # Books also divide a variance by n, and some write sxy for the covariance.
            others = (replace(goal, spread_divisor=divisor) for divisor in ("n", "1"))
            retried = (_mark(other, lines, complete) for other in others)
            marked = next((each for each in retried if not each.link), marked)
    except Unreadable as error:
        return MarkedDerivation(Mark("unreadable", str(error)))
    if marked.link and _is_right_with_open_sums(goal, texts, complete):
        message = "Where does the sum end? Put all that it covers in its brackets."
        return MarkedDerivation(Mark("unreadable", message))
    return marked


def _is_right_with_open_sums(goal: Goal, texts: Sequence[str], complete: bool) -> bool:
    """Some write sum(y − ŷ)·x as they would Σ(y − ŷ)·x. That earns a question, and no miss."""
    reworded = [_BRACKETED_SUM.sub("Σ", text) for text in texts]
    if not any(re.search(r"sum\s*\(.*\)\s*[^-+=−)\s]", text) for text in texts):
        return False
    try:
        return not _mark(goal, read_lines(reworded), complete).link
    except Unreadable:
        return False


def _mark(goal: Goal, lines: list[FormulaLine], complete: bool) -> MarkedDerivation:
    marker = EquationMarker(goal) if goal.is_equation else ExpressionMarker(goal)
    lines, defining = in_our_letters(goal, lines)
    # A complete derivation ends on its answer, so its last chain is no side remark.
    starts = (i for i, line in enumerate(lines) if not line.continues and i not in defining)
    last_chain = max(starts, default=0)
    marks: list[list[Mark]] = []
    remark_causes: set[tuple[str, ...]] = set()
    breaks = 0
    for index, line in enumerate(lines):
        if index in defining:
            chain = Chain(goal, Points(goal), line.links[0].tree)
            coming: Iterator[Mark] = (chain.add(link.tree) for link in line.links)
        else:
            coming = marker.mark(line, may_be_remark=not complete or index < last_chain)
        own: list[Mark] = []
        while breaks < _MOST_BREAKS and (mark := next(coming, None)):
            own.append(mark)
            if mark.verdict == "wrong":
                breaks += 1
        own += [_NOT_CHECKED] * (len(line.links) - len(own))
        if marker.on_the_side:
            remark_causes |= {ids for mark in own for ids in mark.explanations}
        else:  # a wrong side remark is not held against the line that uses it
            own = [FOLLOWS if remark_causes & set(m.explanations[:1]) else m for m in own]
        marks.append(own)
    task = marker.next_task()
    by_line = [_line_mark(line, own) for line, own in zip(lines, marks, strict=True)]
    flat = [mark for own in marks for mark in own]
    if link := next((i for i, mark in enumerate(flat, 1) if mark.verdict == "wrong"), 0):
        return MarkedDerivation(_broken(by_line, flat[link:]), by_line, link, task)
    if task == "nothing":
        # Where more lines may come, whoever has just written this is about to tidy it.
        if not complete and isinstance(marker, ExpressionMarker) and marker.has_arithmetic_left:
            return MarkedDerivation(Mark("close", "True so far. Now tidy it."), by_line, 0, "tidy")
        return MarkedDerivation(RIGHT, by_line)
    if marker.on_the_side:
        message = f"That is true. Now use it to find {goal.title}."
    else:
        message = "True so far, but " + _STILL_TO_DO[task].format(goal.parameter)
    return MarkedDerivation(Mark("close", message), by_line, 0, task)


def _line_mark(line: FormulaLine, marks: list[Mark]) -> Mark:
    for link, mark in zip(line.links, marks, strict=True):
        if mark.verdict == "wrong":
            is_chain = len(marks) > 2 or (len(marks) == 2 and marks[0] is mark)
            place = f"The chain breaks at “{link.text}”. " if is_chain else ""
            return replace(mark, message=place + mark.message)
    return marks[-1]


def _broken(lines: list[Mark], later: list[Mark]) -> Mark:
    number, mark = next((i, m) for i, m in enumerate(lines, 1) if m.verdict == "wrong")
    message = f"Line {number}: {mark.message}" if len(lines) > 1 else mark.message
    if later and all(each.verdict == "follows" for each in later):
        message += " What comes after it follows rightly, and is credited."
    return replace(mark, message=message)
