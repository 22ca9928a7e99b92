"""The faults that show without running anything: ids, links, phases, outcomes, hints, options."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import get_args

from tutor.app.course import schema
from tutor.app.course.activities.recap import RECAP
from tutor.app.course.help import questions
from tutor.app.course.help.reference import core_source
from tutor.app.course.loader import Course, lock_before
from tutor.app.course.page import without_claims
from tutor.app.course.progress import MOST_TWINS
from tutor.app.course.schema import Lesson, Step
from tutor.protocol.errors import UserError
from tutor.protocol.mistakes import MISTAKES
from tutor.tools.lint.figures import expressions


def _repeated(names: list[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def course_faults(course: Course) -> Iterator[str]:
    outline = course.folder / "course.toml"
    yield from (f"{outline}: lesson {id} is listed twice." for id in _repeated(course.ids))
    for id in course.lesson_files():
        if id not in course.ids:
            yield f"{course.file(id)}: no part in course.toml lists this lesson."
    try:
        yield from questions.broken_links(course)
    except UserError as error:
        yield str(error)


def lesson_faults(lesson: Lesson) -> Iterator[str]:
    yield from (f"two steps have the id {id}." for id in _repeated([s.id for s in lesson.steps]))
    missing = [p for p in get_args(schema.Phase) if p not in {step.phase for step in lesson.steps}]
    if missing and lesson.all_phases:
        yield f"no step has the phase {missing[0]}. Add one, or set `all_phases = false`."
    if lesson.recap and RECAP in [step.id for step in lesson.steps]:
        yield f"a lesson with a `recap` cannot also have a step with the id {RECAP}."
    for first, second in pairwise(lesson.steps):
        if first.kind == second.kind == "read":
            yield f"steps {first.id} and {second.id} are both for reading. Let the learner act."


def step_faults(course: Course, lesson: Lesson, step: Step) -> Iterator[str]:
    if not step.outcomes:
        yield "it serves no outcome. Give `outcomes` here or at the top of the file."
    for outcome in set(step.outcomes) - course.outcomes.keys():
        yield f"there is no outcome {outcome}. There are: {', '.join(course.outcomes)}."
    if step.bridge and step.bridge not in course.ids:
        yield f"its bridge, {step.bridge}, is not a lesson of this course."
    if step.skill and step.skill not in course.topics:
        yield f"there is no skill {step.skill}. There are: {', '.join(course.topics)}."
    for name in step.code:
        try:
            core_source(name)
        except UserError as error:
            yield str(error)
    if any("test_" in each for each in expressions(step)) and not lock_before(course, step):
        yield "it shows a test score, and no `lock` step comes before it."
    yield from _recall_faults(lesson, step)
    yield from _kind_faults(course, step)
    if len(step.twins) > MOST_TWINS:
        yield f"it can have at most {MOST_TWINS} twins."
    for number, twin in enumerate(step.twins, 1):
        yield from (f"in twin {number}, {fault}" for fault in _kind_faults(course, twin))


def short_lesson_faults(course: Course, step: Step) -> Iterator[str]:
    if step.id not in MISTAKES:
        yield "its id is not that of a mistake."
    yield from _kind_faults(course, step)


def _recall_faults(lesson: Lesson, step: Step) -> Iterator[str]:
    index = lesson.steps.index(step)
    earlier = {each.id: each for each in lesson.steps[:index] if each.phase == "predict"}
    if step.recall and step.recall not in earlier:
        yield f"it recalls {step.recall}, which is not an earlier prediction."
    if isinstance(step, schema.Choice) and step.is_prediction:
        recalls = [later for later in lesson.steps[index + 1 :] if later.recall == step.id]
        if not any(later.short or not step.short for later in recalls):
            yield "no later step on its route has `recall` for this prediction."


def _kind_faults(course: Course, step: Step) -> Iterator[str]:
    match step:
        case schema.Choice(options=options):
            yield from _option_faults(options)
        case schema.Sort(items=items, bins=bins):
            yield from (
                f"“{item.bin}” is not one of its bins." for item in items if item.bin not in bins
            )
            yield from (f"“{item.text}” has no reply." for item in items if not item.reply)
            yield from (f"“{text}” is there twice." for text in _repeated([i.text for i in items]))
        case schema.Explain(pieces=pieces) if pieces:
            yield from _piece_faults(pieces)
        case schema.Worked(asks=asks, blank=blank) if set(blank) - {ask.value for ask in asks}:
            yield "`blank` may name only what is in its `asks`."
        case schema.Table(candidates=candidates) if not all(c.label for c in candidates):
            yield "each candidate needs a label."
        case schema.Numbers(asks=asks):
            yield from (f"it asks for {name} twice." for name in _repeated([a.value for a in asks]))
        case schema.Formula() | schema.Code() if not step.hints and "+" not in step.id:
            yield "it has no hints."
        case schema.Experiment() if step.goal and not (step.hints and step.solution):
            yield "a goal needs `hints` and a `solution`."
        case schema.Lock(guess_from=key, candidates=candidates):
            if key and not isinstance(course.step(key), schema.Guess):
                yield f"{key} is not a guess step."
            if len({candidate.label for candidate in candidates} - {""}) < len(candidates):
                yield "each candidate needs a label of its own."


def _piece_faults(pieces: tuple[schema.Piece, ...]) -> Iterator[str]:
    standings = {piece.standing for piece in pieces}
    if "true" not in standings or len(standings) == 1:
        yield "it needs a true piece, and one that is false or beside the point."
    yield from (f"“{piece.text}” has no reply." for piece in pieces if not piece.reply)
    yield from (f"“{text}” is there twice." for text in _repeated([p.text for p in pieces]))


def _option_faults(options: tuple[schema.Option, ...]) -> Iterator[str]:
    lengths = {
        right: [len(without_claims(o.text)) for o in options if o.right == right]
        for right in (True, False)
    }
    if len(lengths[True]) != 1:
        yield "exactly one option needs `right = true`."
    elif lengths[True][0] > 1.25 * max(lengths[False]) + 3:
        yield "the right option is by far the longest, which gives it away."
    yield from (f"“{option.text}” has no reply." for option in options if not option.reply)
    yield from (f"“{text}” is there twice." for text in _repeated([o.text for o in options]))
