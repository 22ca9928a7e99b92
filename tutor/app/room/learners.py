"""What one learner did on each question, as the room and `tutor class` count it."""

import math
import re
from collections.abc import Hashable
from dataclasses import dataclass, field

from tutor.app.course import progress
from tutor.app.course.course_events import CourseQuestions
from tutor.app.course.page import CHOICE, without_claims
from tutor.app.course.schema import Choice, Experiment, Explain, Numbers, Step
from tutor.app.course.sessions.exercise import AFTER_TALKING, PREDICTION, is_practice
from tutor.app.course.sessions.practice import is_coded, problem_step
from tutor.app.record.events import Event, Kind
from tutor.app.record.journal import Journal
from tutor.app.room.wording import right_options
from tutor.protocol.mistakes import MISTAKES
from tutor.protocol.names import label
from tutor.protocol.problem import Mark

LONGEST_ANSWER = 200


@dataclass(slots=True)
class Attempt:
    """One learner's work on one question."""

    step: Step
    done: bool
    unaided: bool
    answered: bool = False
    right_first_time: bool = False
    skipped: bool = False
    misses: int = 0
    hints: int = 0
    # Each wrong answer or mistake id, with who gave it: the learner, or the pair as one.
    wrong: dict[str, Hashable] = field(default_factory=dict)
    examples: dict[str, tuple[str, str]] = field(default_factory=dict)  # by mistake: field, answer
    ticked: str = ""  # the pieces of their first explanation, one to a line
    first_vote: str = ""
    second_vote: str = ""  # after talking
    guess: tuple[Hashable, float, float] | None = None  # who made it, w and b

    @property
    def is_stalled(self) -> bool:
        return self.misses + self.hints >= 2 or not self.done


class _Standing(Journal):
    """The events that answer the course's questions as they stand. A restart hides none of them."""

    def __init__(self) -> None:
        self.by_step: dict[str, list[Event]] = {}

    def current(self, step: str, *kinds: Kind) -> list[Event]:
        events = self.by_step.get(step, [])
        return [event for event in events if event.kind in kinds] if kinds else events


class Learner:
    def __init__(self, name: str, events: list[Event], questions: CourseQuestions) -> None:
        self.name = name
        self.source = ""  # the files that this was read from
        self.has_work = self.saw_test_early = False
        self.other_courses: set[str] = set()
        self.last_at = 0.0  # when a room last heard from them
        self.last_step = ""
        standing, outdated = _Standing(), set[str]()
        for event in events:  # in one pass, since a large class has millions
            if not questions.owns(event):
                self.other_courses.add(event.course)
                continue
            if "/" in event.step:
                self.last_step = event.step
            if event.kind in ("open", "restart"):
                continue
            if questions.still_asks(event):
                standing.by_step.setdefault(event.step, []).append(event)
            else:
                outdated.add(event.step)
            if event.kind != "problem":
                self.has_work = True
            if event.kind == "lock" and event.note:
                self.saw_test_early = True
        self.last_step = self.last_step.partition("+")[0]
        self.has_outdated_work = not outdated <= standing.by_step.keys()
        self.attempts: dict[str, Attempt] = {}
        for key, its_events in standing.by_step.items():
            step = questions.step(key) or _practice_step(key, questions)
            if step and (len(its_events) > 1 or its_events[0].kind != "problem"):
                self.attempts[key] = self._attempt(step, its_events, standing)

    def _attempt(self, step: Step, events: list[Event], standing: _Standing) -> Attempt:
        done, was_aided = progress.is_done(standing, step), progress.was_aided(step, events)
        # Only after help is there any need to look for a twin.
        unaided = done and (not was_aided or progress.is_unaided(standing, step))
        attempt = Attempt(step, done, unaided)
        attempt.skipped = not done and events[-1].kind == "skip"
        trials = 0
        for event in events:
            if event.kind == "hint":
                attempt.hints += 1
            elif event.kind in ("answer", "trial", "lock"):
                attempt.answered = True
            if event.marks:
                self._count_marks(attempt, event.marks, event)
            if event.kind == "trial":
                trials += 1
                if line := _guessed_line(event):
                    attempt.guess = self._author(event), *line
        has_retried = isinstance(step, Experiment) and trials > step.trials
        attempt.right_first_time = done and not (attempt.misses or has_retried or was_aided)
        if isinstance(step, Choice):
            self._count_votes(step, attempt, events, standing)
        return attempt

    def _count_marks(self, attempt: Attempt, marks: dict[str, Mark], event: Event) -> None:
        """Each miss counts under the mistakes that explain it, or else as it was given."""
        answers, has_missed = event.answers or {}, False
        if isinstance(attempt.step, Explain) and not attempt.ticked:
            attempt.ticked = answers.get(CHOICE, "")
        for name, mark in marks.items():
            if mark.verdict != "wrong":
                continue
            has_missed, text = True, answers.get(name, "")
            mistakes = [id for ids in mark.explanations[:1] for id in ids if id in MISTAKES]
            for id in mistakes:
                attempt.examples.setdefault(id, (name, text))
            for wrong in mistakes or _as_given(attempt.step, event, name, text):
                attempt.wrong.setdefault(wrong[:LONGEST_ANSWER], self._author(event))
        attempt.misses += has_missed

    def _count_votes(
        self, step: Choice, attempt: Attempt, events: list[Event], standing: _Standing
    ) -> None:
        apart, chosen = _first(events, PREDICTION), _first(events, CHOICE)
        if apart:  # each of a pair said what they thought, and then they answered together
            attempt.first_vote, attempt.second_vote = apart, chosen
        elif chosen:
            attempt.first_vote = chosen
            attempt.second_vote = _first(standing.current(step.key + AFTER_TALKING)[::-1], CHOICE)
        if not step.is_prediction:
            return
        right = right_options(step)
        if right and attempt.first_vote not in ("", *right):
            attempt.right_first_time = False
            attempt.wrong[attempt.first_vote[:LONGEST_ANSWER]] = id(self)

    def _author(self, event: Event) -> Hashable:
        if event.partner:  # format 1 has no `joint`, but the two names tell the pair
            return event.joint or frozenset([self.name.casefold(), event.partner.casefold()])
        return id(self)


def question_key(key: str) -> str:
    """Practice problems that were drawn at random count together, under their topic."""
    if key.startswith("practice/") and not is_coded(key):
        return key.rpartition("/")[0]
    return key


def _practice_step(key: str, questions: CourseQuestions) -> Step | None:
    if not key.startswith("practice/") or "+" in key:
        return None
    topic, _, seed = key.removeprefix("practice/").partition("/")
    if topic not in questions.course.topics or not re.fullmatch(r"[\w-]{1,50}", seed):
        return None
    return problem_step(questions.course, topic, seed)


def _first(events: list[Event], name: str) -> str:
    """The first answer that was given in the field of that name."""
    for event in events:
        if event.answers and event.answers.get(name):
            return event.answers[name]
    return ""


def _as_given(step: Step, event: Event, name: str, text: str) -> list[str]:
    if isinstance(step, Explain):
        needed = [without_claims(piece.text) for piece in step.pieces if piece.standing == "true"]
        ticked = [piece for piece in text.split("\n") if piece]
        wrongly_ticked = [piece for piece in ticked if piece not in needed]
        return wrongly_ticked or [f"Left out: {piece}" for piece in needed if piece not in ticked]
    if step.kind == "sort":
        return [f"{name} → {text}"]
    if name == CHOICE or step.kind == "derivation":
        return [text]
    if step.kind == "code":
        return [f"{name} fails"]
    # Where each learner has other numbers, equal answers mean nothing.
    if _has_own_numbers(step, event):
        return []
    text = " ".join(text.replace("−", "-").split())
    return [text if len(getattr(step, "asks", ())) < 2 else f"{label(name)} = {text}"]


def _has_own_numbers(step: Step, event: Event) -> bool:
    if is_practice(step):
        return not is_coded(step.key)
    # A room's exercise gives everyone the same numbers.
    return isinstance(step, Numbers) and step.generate and not event.room


def _guessed_line(event: Event) -> tuple[float, float] | None:
    if event.scene:
        problem = event.scene.problem
        is_set_by_hand = not problem.steps and problem.method != "exact"
        w, b = problem.weights(1)[0] if is_set_by_hand else None, problem.b
    else:
        w, b = (event.values or {}).get("w"), (event.values or {}).get("b") or 0.0
    return (w, b) if w is not None and math.isfinite(w + b) else None
