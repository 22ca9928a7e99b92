"""What one learner did on each question, as the room and `tutor class` count it."""

import math
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from tutor.app.course import progress
from tutor.app.course.belonging import CourseQuestions
from tutor.app.course.exercise import AFTER_TALKING, PREDICTION
from tutor.app.course.page import CHOICE, without_claims
from tutor.app.course.practice import problem_step
from tutor.app.course.schema import Choice, Experiment, Step
from tutor.app.record.events import Event, Kind
from tutor.app.record.journal import Journal
from tutor.protocol.mistakes import MISTAKES
from tutor.protocol.names import label
from tutor.protocol.problem import Mark

LONGEST_ANSWER = 200
# The seed of a practice problem that no class code chose.
_RANDOM_SEED = re.compile(r"[0-9a-f]{10}(-\d+)?")
_PLAIN_NUMBER = re.compile(r"[-−\d./]{1,16}")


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
    examples: dict[str, str] = field(default_factory=dict)  # what each mistake gave
    first_vote: str = ""
    second_vote: str = ""  # after talking
    guess: tuple[Hashable, float, float] | None = None  # who made it, w and b

    @property
    def is_stalled(self) -> bool:
        return self.misses + self.hints >= 2 or not self.done


class _Standing(Journal):
    """The events that answer the course's questions as they stand. A restart hides none of them."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.by_step: dict[str, list[Event]] = {}
        for event in events:
            self.by_step.setdefault(event.step, []).append(event)

    def current(self, step: str, *kinds: Kind) -> list[Event]:
        events = self.by_step.get(step, [])
        return [event for event in events if event.kind in kinds] if kinds else events


class Learner:
    def __init__(self, name: str, events: list[Event], questions: CourseQuestions) -> None:
        self.name = name
        self.source = ""  # the files that this was read from
        own = [event for event in events if questions.owns(event)]
        worked = [event for event in own if event.kind not in ("open", "restart", "problem")]
        self.has_work = bool(worked)
        self.other_courses = {e.course for e in events if not questions.owns(e)}
        self.last_at = own[-1].at if own else 0.0
        self.last_step = next((e.step for e in reversed(own) if "/" in e.step), "").split("+")[0]
        self.saw_test_early = any(event.kind == "lock" and event.note for event in worked)
        standing = _Standing(e for e in own if e.kind != "open" and questions.still_asks(e))
        self.has_outdated_work = any(event.step not in standing.by_step for event in worked)
        self.attempts: dict[str, Attempt] = {}
        for key, its_events in standing.by_step.items():
            step = questions.step(key) or _practice_step(key, questions)
            if step and any(event.kind != "problem" for event in its_events):
                self.attempts[key] = self._attempt(step, its_events, standing)

    def _attempt(self, step: Step, events: list[Event], standing: _Standing) -> Attempt:
        done, was_aided = progress.is_done(standing, step), progress.was_aided(step, events)
        # Only after help is there any need to look for a twin.
        attempt = Attempt(
            step, done, done and (not was_aided or progress.is_unaided(standing, step))
        )
        attempt.skipped = not done and events[-1].kind == "skip"
        trials = 0
        for event in events:
            if event.kind == "hint":
                attempt.hints += 1
            elif event.kind in ("answer", "trial", "lock"):
                attempt.answered = True
            if event.marks and event.misses:
                attempt.misses += 1
                for wrong in _wrong_answers(step, event):
                    attempt.wrong.setdefault(wrong, self._author(event))
                attempt.examples = _examples(step, event) | attempt.examples
            if event.kind == "trial":
                trials += 1
                if line := _guessed_line(event):
                    attempt.guess = self._author(event), *line
        has_retried = isinstance(step, Experiment) and trials > step.trials
        is_clean = not (attempt.misses or has_retried or was_aided)
        attempt.right_first_time = done and is_clean
        if isinstance(step, Choice):
            self._count_votes(step, attempt, standing)
        return attempt

    def _count_votes(self, step: Choice, attempt: Attempt, standing: _Standing) -> None:
        given = [event.answers or {} for event in standing.current(step.key, "answer")]
        chosen = [answers[CHOICE] for answers in given if answers.get(CHOICE)]
        apart = [answers[PREDICTION] for answers in given if answers.get(PREDICTION)]
        again = standing.current(step.key + AFTER_TALKING, "answer")
        if apart:  # each of a pair said what they thought, and then they answered together
            attempt.first_vote, attempt.second_vote = apart[0], chosen[0] if chosen else ""
        elif chosen:
            attempt.first_vote = chosen[0]
            attempt.second_vote = (again[-1].answers or {}).get(CHOICE, "") if again else ""
        right = [without_claims(option.text) for option in step.options if option.right]
        if step.is_prediction and right and attempt.first_vote not in ("", *right):
            attempt.right_first_time = False
            attempt.wrong[attempt.first_vote[:LONGEST_ANSWER]] = id(self)

    def _author(self, event: Event) -> Hashable:
        if event.partner:  # format 1 has no `joint`, but the two names tell the pair
            return event.joint or frozenset([self.name.casefold(), event.partner.casefold()])
        return id(self)


def question_key(key: str) -> str:
    """Practice problems that were drawn at random count together, under their topic."""
    if not key.startswith("practice/"):
        return key
    topic, _, seed = key.rpartition("/")
    return topic if _RANDOM_SEED.fullmatch(seed) else key


def _practice_step(key: str, questions: CourseQuestions) -> Step | None:
    if not key.startswith("practice/") or "+" in key:
        return None
    topic, _, seed = key.removeprefix("practice/").partition("/")
    if topic not in questions.course.topics or not re.fullmatch(r"[\w-]{1,50}", seed):
        return None
    return problem_step(questions.course, topic, seed)


def _wrong_answers(step: Step, event: Event) -> list[str]:
    """The mistakes that explain an event's misses, or else the wrong answers themselves."""
    found = []
    for name, mark in (event.marks or {}).items():
        if mark.verdict == "wrong":
            found += _mistakes(mark) or _as_given(step, name, (event.answers or {}).get(name, ""))
    return [each[:LONGEST_ANSWER] for each in found]


def _mistakes(mark: Mark) -> list[str]:
    return [id for ids in mark.explanations[:1] for id in ids if id in MISTAKES]


def _examples(step: Step, event: Event) -> dict[str, str]:
    """Only plain numbers, on quantities that the step asks for, since these are projected."""
    found: dict[str, str] = {}
    for ask in getattr(step, "asks", ()):
        mark = (event.marks or {}).get(ask.value)
        text = (event.answers or {}).get(ask.value, "").strip()
        if mark and mark.verdict == "wrong" and _PLAIN_NUMBER.fullmatch(text):
            for id in _mistakes(mark):
                found.setdefault(id, f"{ask.label or label(ask.value)} = {text}")
    return found


def _as_given(step: Step, name: str, text: str) -> list[str]:
    if step.kind == "explain":
        true = {without_claims(p.text) for p in getattr(step, "pieces", ()) if p.standing == "true"}
        return [piece for piece in text.split("\n") if piece and piece not in true]
    if step.kind == "sort":
        return [f"{name} → {text}"]
    if name == CHOICE or step.kind == "derivation":
        return [text]
    if step.kind == "code":
        return [f"{name} fails"]
    is_coded = step.key.startswith("practice/") and question_key(step.key) == step.key
    has_own_numbers = getattr(step, "generate", False) or step.key.startswith("practice/")
    if has_own_numbers and not is_coded:  # equal answers would mean nothing
        return []
    text = " ".join(text.replace("−", "-").split())
    return [text if len(getattr(step, "asks", ())) < 2 else f"{label(name)} = {text}"]


def _guessed_line(event: Event) -> tuple[float, float] | None:
    if event.scene:
        problem = event.scene.problem
        is_set_by_hand = not problem.steps and problem.method != "exact"
        w, b = problem.weights(1)[0] if is_set_by_hand else None, problem.b
    else:
        w, b = (event.values or {}).get("w"), (event.values or {}).get("b") or 0.0
    return (w, b) if w is not None and math.isfinite(w + b) else None
