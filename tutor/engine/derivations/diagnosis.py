"""Says why a line does not follow: finds the mistake that turns the line before into it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice

from tutor.engine.derivations.points import definitions
from tutor.engine.derivations.rewrites import REWRITES, Rewrite, rewritten
from tutor.protocol.answers import Node, names_in
from tutor.protocol.answers.tree import SUMS, contains, substituted, walk
from tutor.protocol.goals import Goal
from tutor.protocol.mistakes import MISTAKES
from tutor.protocol.problem import Mark

# Only these are tried two at a time. Rarer ones would be slow to try, and unlikely as a cause.
_COMMON = ("bracket", "sign", "sum", "no-two", "mean", "no-x", "x-in-bias", "uphill")
# A line of any usual length has fewer places than this to make one mistake in.
_MOST_PLACES = 24

Fits = Callable[[Node], bool]


def of_an_example(name: str) -> bool:
    return name.rstrip("0123456789") in ("x", "y", "r", "ŷ", "ℓ")


def misplaced_sum(goal: Goal, typed: Node) -> Mark | None:
    """For a wrong line that has a sum where there is one example, or none where there are many."""
    if goal.one_example:
        if not contains(typed, *SUMS):
            return None
        return Mark("wrong", "This adds over examples. With just one, what is there to add?")
    free = sorted(filter(of_an_example, names_in(typed, outside_sums=True)))
    if not free:
        return None
    return Mark(
        "wrong",
        f"Your {free[0]} stands outside any sum, so which example's {free[0]} is it? "
        "Put everything that differs between examples inside sum(…) or mean(…).",
        (("out-of-sum",),) if contains(typed, *SUMS) else (),
    )


def explain(goal: Goal, sources: Sequence[Node], fits: Fits) -> Mark | None:
    """`sources` are the line before and, if that was right, the finished answer: likelier first.

    `fits` says whether a rewritten source is what the learner wrote.
    """
    losses = {name: definitions(goal)[name] for name in "Lℓ"}
    sources = [substituted(source, losses) for source in sources]
    rewrites = [rewrite for rewrite in REWRITES if rewrite.applies(goal)]
    for source in sources:
        found = [(one,) for one in rewrites if any(map(fits, _made(source, one)))]
        if found:
            return _mark(found)
    simplest = min(sources, key=lambda source: len(list(walk(source))))
    common = [rewrite for rewrite in rewrites if rewrite.mistake in _COMMON]
    found_pairs = [
        (first, second)
        for first, second in combinations(common, 2)
        if first.mistake != second.mistake
        and any(
            fits(twice)
            for once in islice(_made(simplest, first), 4)
            for twice in islice(_made(once, second), 4)
        )
    ]
    return _mark(found_pairs) if found_pairs else None


def _made(source: Node, rewrite: Rewrite) -> Iterator[Node]:
    return islice(rewritten(source, rewrite), _MOST_PLACES)


def _mark(found: Sequence[tuple[Rewrite, ...]]) -> Mark:
    explanations = dict.fromkeys(tuple(rewrite.mistake for rewrite in each) for each in found)
    likeliest = found[0]
    causes = ", and ".join(MISTAKES[rewrite.mistake].cause for rewrite in likeliest)
    if len(likeliest) > 1:
        causes = f"two things happen: {causes}"
    question = likeliest[0].question or MISTAKES[likeliest[0].mistake].question
    return Mark("wrong", f"You get this if {causes}. {question}", tuple(explanations))
