"""What `--room` does to `learn`, `practice` and `pair`."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tutor.app.course.belonging import open_journal
from tutor.app.course.exercise import ExerciseSession, exercise_steps
from tutor.app.course.practice import tidy_code
from tutor.app.course.schema import Step
from tutor.app.record.background import ROOM_WRITER
from tutor.app.room import shares
from tutor.app.room.class_state import course_of, steps_of
from tutor.app.room.sending import Room, RoomJournal
from tutor.cli.options import chosen
from tutor.protocol.errors import UserError

if TYPE_CHECKING:
    from tutor.cli.front import Front


def enter_room(front: Front, folder: Path, target: str, code: str) -> tuple[Room, list[Step]]:
    """The room, and its exercise's steps, unless the learner has asked for something else."""
    room = Room.find(folder)
    exercise, context = room.exercise, front.context
    if exercise and exercise.course and not chosen().course:
        course = course_of(exercise)
        front.context = replace(
            context, course=course, journal=open_journal(course, context.journal.name)
        )
    course = front.context.course
    steps = steps_of(exercise, course) if exercise else []
    room.steps = {step.key for step in steps}
    if exercise and steps:
        is_same_code = not code or tidy_code(code) == exercise.code
        if is_same_code and target.strip().lower() in ("", exercise.activity):
            return room, steps
    if steps or not exercise:  # only what they asked for, since they may go on to other lessons
        room.also = _beginnings(front, target, code)
    else:
        room.also = ("",)
    return room, []


def _beginnings(front: Front, target: str, code: str) -> tuple[str, ...]:
    """How the keys of the target's steps begin."""
    if not target:
        return ("practice/",) if code else ()
    try:
        return (exercise_steps(front.context.course, target, "", False)[0].lesson + "/",)
    except UserError:
        return ()  # the command itself says what is wrong with the target


def join(front: Front, folder: Path, target: str, code: str = "") -> ExerciseSession | None:
    """Sends one learner's answers to the room. Gives its exercise, if that is what to open."""
    room, steps = enter_room(front, folder, target, code)
    journal = RoomJournal(front.context.journal, room)
    front.context = replace(front.context, journal=journal)
    journal.arrive(as_pair=False)
    ROOM_WRITER.submit(partial(shares.collect_quietly, folder, journal.name))
    if not (room.exercise and steps):
        return None
    return ExerciseSession(front.context, steps, room.exercise.code, room.exercise.minutes)
