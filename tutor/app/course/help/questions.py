"""The questions that learners ask: those that a step offers, and those nearest to typed words."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from tutor.app.course.help.word_index import WordIndex
from tutor.app.course.loader import Course, convert, read_toml
from tutor.app.course.schema import Id, Step, Strict
from tutor.protocol.errors import UserError

_FILE_NAME = "help/questions.toml"
_MOST_OFFERED = 9  # so that one digit picks any of them
_MOST_FOUND = 5
_LEAST_SCORE = 0.3
# Enough to settle a near tie, and too little to beat a clearly better match.
_STEP_BONUS, _LESSON_BONUS = 0.08, 0.04

_Text = Annotated[str, Meta(pattern=r"\S")]


class Question(Strict, frozen=True):
    id: Id
    ask: _Text
    answer: _Text
    also: tuple[str, ...] = ()  # other ways to ask it
    see: str = ""  # the `lesson/step` that shows it
    offered: tuple[str, ...] = ()  # lesson ids and `lesson/step` keys


class _Written(Strict, frozen=True):
    question: tuple[dict[str, Any], ...] = ()
    synonyms: tuple[tuple[_Text, ...], ...] = ()


def questions(course: Course) -> list[Question]:
    """In the file's order. `see` is empty where the course does not have that lesson."""
    found, _ = _read(course.shared_file(_FILE_NAME))
    return [
        question if question.see.partition("/")[0] in course.ids else replace(question, see="")
        for question in found
    ]


def offered_at(course: Course, step: Step) -> list[Question]:
    """The step's own questions, and then its lesson's."""
    offered = [question for question in questions(course) if _bonus(question, step)]
    offered.sort(key=lambda question: -_bonus(question, step))
    return offered[:_MOST_OFFERED]


def nearest(course: Course, text: str, step: Step | None = None) -> list[Question]:
    """Best first, and empty when nothing is near. `step` is the one that is open."""
    scores = _index(course.shared_file(_FILE_NAME)).scores(text)
    # A match far behind the best one would only be clutter.
    least = max(_LEAST_SCORE, 0.6 * max(scores, default=0))
    near = [
        (score + _bonus(question, step), question)
        for score, question in zip(scores, questions(course), strict=True)
        if score >= least
    ]
    near.sort(key=lambda pair: -pair[0])
    return [question for _, question in near[:_MOST_FOUND]]


def broken_links(course: Course) -> list[str]:
    """A message for each lesson or step that the course's own file names and the course lacks."""
    file = course.folder / _FILE_NAME
    if not file.exists():
        return []
    found, _ = _read(file)
    return [
        f"{file}, question {question.id}: there is no lesson or step “{place}”."
        for question in found
        for place in dict.fromkeys((question.see, *question.offered))
        if place and place not in course.ids and course.step(place) is None
    ]


def _bonus(question: Question, step: Step | None) -> float:
    if step is None:
        return 0
    # A worked example or a twin, `lesson/step+suffix`, has the questions of its step.
    if step.key.partition("+")[0] in question.offered:
        return _STEP_BONUS
    return _LESSON_BONUS if step.lesson in question.offered else 0


@lru_cache(maxsize=4)
def _read(file: Path) -> tuple[list[Question], tuple[tuple[str, ...], ...]]:
    """The file's questions, and its groups of synonyms."""
    written: _Written = convert(read_toml(file), _Written, str(file))
    found: dict[str, Question] = {}
    for number, table in enumerate(written.question, 1):
        where = f"{file}, question {table.get('id', number)}"
        question: Question = convert(table, Question, where)
        if question.id in found:
            raise UserError(f"{where}: an earlier question has the same id.")
        found[question.id] = question
    return list(found.values()), written.synonyms


@lru_cache(maxsize=4)
def _index(file: Path) -> WordIndex:
    found, synonyms = _read(file)
    return WordIndex([((each.ask, *each.also), each.answer) for each in found], synonyms)


# Words that no answer holds. "what" can also be the label of w-hat, as in `what = 1.6`.
_ASKING = re.compile(
    r"\b(why|how|whats|wh?at(?!\s*[=:≈])|idk|dunno|help|hint|explain|understand|stuck"
    r"|confus\w+|huh|no (idea|clue)|(dont|do not) (know|get))\b"
)
# These ask only at the start: `-2rx where r = y - yhat` is an answer.
_OPENING = re.compile(r"\W*(wheres?|when|which|who|does|doesnt|do|did|can|should|isnt)\s+\w")
_VALUE = re.compile(r"[\d=≈]|\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|half)\b")
# Names of functions, arithmetic in words, and variables run together, as in `wx` or `dldw`.
_MATHS_WORD = re.compile(
    r"sqrt|sum|mean|avg|abs|log|pi|minus|plus|times|over|divided|by|of|the|and|squared?|root"
    r"|(hat|bar|[xyŷwbmnrilds])+"
)


def is_question(text: str) -> bool:
    """Whether what was typed into a number or formula field is a question, and not an answer."""
    text = re.sub("['’]", "", text.casefold()).strip()
    if _ASKING.search(text) or _OPENING.match(text):
        return True
    if _VALUE.search(text):  # however it is worded, as in "is it 5?", this offers an answer
        return False
    # A formula may have long names, but not three in a row with no sign between them.
    stretches = re.split(r"[-−+*/^·×]", text)
    most = max(_count_prose(stretch) for stretch in stretches)
    return most >= 3 or (most >= 1 and len(stretches) == 1 and text.endswith("?"))


def _count_prose(text: str) -> int:
    words = re.findall(r"[^\W\d_]{2,}|^[ηθσδ∂∇](?=\s*\?)", text)
    return len([word for word in words if not _MATHS_WORD.fullmatch(word)])
