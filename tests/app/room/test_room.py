"""A class in a room, all on one account. test_accounts.py uses real ones."""

import os
import sys
import threading
import time

import pytest

from tests.classes import RIGHT, WRONG_SIGN, by_step, done_steps, printed
from tests.commands import tutor
from tests.learner import shown, words
from tutor.app.course.activities.base import Context
from tutor.app.course.loader import Course
from tutor.app.course.navigator import Navigator
from tutor.app.course.page import CHOICE
from tutor.app.record.background import finish_writes
from tutor.app.record.journal import Journal
from tutor.app.room import sending
from tutor.app.room.class_state import Watcher
from tutor.app.room.folder import read_exercise
from tutor.app.room.projector import ProjectorSession
from tutor.engine.server import LocalEngine

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no Unix permissions")


async def enter(learner, *answers):
    for each in answers:
        await shown(learner.session)
        await learner.enter(each)


class Projector:
    def __init__(self, room):
        course = Course(room.course)
        self.watcher = Watcher(room.folder, read_exercise(room.folder), course)
        context = Context(course, Journal(), LocalEngine())
        self.navigator = Navigator(ProjectorSession(context, self.watcher, "tutor learn --room R"))

    async def press(self, *keys):
        """What is on the screen afterwards, or in the popup that opens."""
        finish_writes()
        self.watcher.look()
        for key in keys:
            commands = {command.key: command for command in self.navigator.page().commands}
            if key == "enter":
                await self.navigator.enter({})
            elif popup := await self.navigator.run(commands[key]):
                return words(popup.blocks)
        page = self.page = await shown(self.navigator.session)
        return " ".join([page.title, page.status, page.notice, words(page.blocks + page.feedback)])


async def test_only_answers_to_the_exercise_arrive_and_the_learner_is_told(room):
    assert room.set("small/slopes")["command"] == f"tutor learn --room {room.folder}"
    Journal.open("Ada").record("answer", "small/why", answers={"words": "a private thought"})
    ada = room.learner("Ada")
    assert str(room.folder) in ada.page().notice
    assert (room.seen()["started"], room.seen()["finished"]) == (1, 0)
    await enter(ada, WRONG_SIGN, RIGHT)
    seen = room.seen()
    slopes = by_step(seen)["small/slopes"]
    assert (seen["finished"], slopes["right_first_time"], slopes["wrong"]) == (1, 0, {"sign": 1})
    assert "Ada" not in str(seen)
    assert not any(b"private" in file.read_bytes() for file in room.folder.iterdir())
    assert "slopes" in done_steps("--as", "Ada", "--course", room.course)


async def test_an_exercise_starts_afresh_and_resumes_and_a_new_one_empties_the_view(room):
    room.set("small/slopes..way")
    await enter(room.learner("Ada"), RIGHT)
    assert room.learner("Ada").session.main.step.id == "way"
    assert by_step(room.set("small/slopes..way"))["small/slopes"]["learners"] == 1
    assert room.set("small/slopes")["started"] == 0
    ada = room.learner("Ada")
    assert not ada.session.main.done
    await enter(ada, RIGHT)
    finish_writes()
    assert by_step(printed("class", room.folder))["small/slopes"]["learners"] == 1


async def test_the_projector_hides_the_split_and_the_names_until_asked(room):
    room.set("small/vote")
    learners = {name: room.learner(name) for name in ("Ada", "Sam", "[b]Li")}
    for learner, vote in zip(learners.values(), ("It rises", "It falls", "It falls"), strict=True):
        await enter(learner, {CHOICE: vote})
    projector = Projector(room)
    assert "tutor learn --room R" in await projector.press()
    hidden = await projector.press("enter")
    assert "3 of 3" in hidden
    assert "%" not in hidden
    split = await projector.press("space")
    assert "It falls 2 67%" in split
    assert "✓" not in split
    assert "%" not in await projector.press("space")
    await enter(learners["Sam"], {CHOICE: "It rises"})
    assert "It rises 1 33% before 2 67% after" in await projector.press("space")
    answer = await projector.press("enter")
    assert "It rises ✓" in answer
    assert not any(name in hidden + split + answer for name in learners)
    assert "[b]Li" in await projector.press("n")


async def test_it_shows_mistakes_with_their_working_and_who_is_stuck(room):
    room.set("small/slopes")
    await enter(room.learner("Ada"), WRONG_SIGN, {"dw": "123456", "db": "5"})
    await enter(room.learner("Sam"), RIGHT)
    projector = Projector(room)
    results = await projector.press("enter", "enter")
    assert "Right first time 1 of 2" in results
    assert "minus sign" in results
    assert "123456" not in results
    example = await projector.press("m")
    assert "∂L/∂w = 8" in example
    assert "= −8" in example
    stuck = await projector.press("s")
    assert ("Ada" in stuck, "Sam" in stuck) == (True, False)
    assert "2 misses" in stuck


async def test_everyones_lines_are_drawn_on_the_data_and_the_map(room):
    room.set("small/line")
    for name, w in (("Ada", "1"), ("Sam", "2.5")):
        await enter(room.learner(name), {"w": w, "b": "0.5", "reason": "a hunch"})
    projector = Projector(room)
    await projector.press("enter", "enter")
    assert projector.navigator.session.activity.scene().guesses == ((1, 0.5), (2.5, 0.5))
    assert len(projector.page.figures) == 2


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs POSIX links and pipes")
async def test_odd_files_are_named_and_skipped(room, tmp_path):
    room.set("small/slopes")
    await enter(room.learner("Ada"), RIGHT)
    finish_writes()
    (good,) = room.folder.glob("*.jsonl")
    (tmp_path / "outside.jsonl").write_bytes(good.read_bytes().replace(b'"Ada"', b'"Sam"'))
    (room.folder / "link.jsonl").symlink_to(tmp_path / "outside.jsonl")
    os.link(tmp_path / "outside.jsonl", room.folder / "hard.jsonl")
    os.mkfifo(room.folder / "pipe.jsonl")
    (room.folder / "folder.jsonl").mkdir()
    (room.folder / "zeros.jsonl").write_bytes(bytes(500))
    (room.folder / "deep.jsonl").write_bytes(b"[" * 100_000 + b"\n")
    (room.folder / "later.jsonl").write_text('{"format":9}\n')
    with (room.folder / "huge.jsonl").open("wb") as huge:
        huge.truncate(2**33)
    seen = room.seen()
    assert (seen["started"], seen["finished"]) == (1, 1)
    named = {reason.partition(".jsonl")[0].rpartition("/")[2] for reason in seen["skipped"]}
    assert named == {"link", "hard", "pipe", "folder", "zeros", "deep", "later", "huge"}


async def test_a_room_that_is_away_costs_nothing_and_catches_up(room, tmp_path, monkeypatch):
    monkeypatch.setattr(sending, "RETRY", 0.05)
    room.set("small/slopes")
    room.folder.rename(tmp_path / "away")
    assert "Nothing is being sent" in room.learner("Sam").page().notice
    ada = room.learner("Ada", "small/slopes")
    await enter(ada, RIGHT)
    finish_writes()
    assert "will be sent when it is back" in ada.page().notice
    assert "slopes" in done_steps("--as", "Ada", "--course", room.course)
    assert not room.folder.exists()
    (tmp_path / "away").rename(room.folder)
    deadline = time.monotonic() + 10
    while not room.seen()["finished"]:
        assert time.monotonic() < deadline
    assert "go to the room" in ada.page().notice


async def test_a_room_that_hangs_holds_up_neither_the_verdict_nor_the_record(room, monkeypatch):
    room.set("small/slopes")
    ada, released = room.learner("Ada"), threading.Event()
    monkeypatch.setattr(sending, "LONGEST_WAIT", 0.05)
    monkeypatch.setattr(sending, "read_exercise", lambda f: released.wait(20) and read_exercise(f))
    try:
        await enter(ada, RIGHT)
        assert Journal.open("Ada").events[-1].done
        assert "not answering" in room.learner("Sam", "small").page().notice
    finally:
        released.set()
    assert room.seen()["finished"] == 1


async def test_what_a_full_room_missed_is_sent_by_the_next_run(room, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    room.set("small/slopes")
    with monkeypatch.context() as patch:
        patch.setattr(sending, "RETRY", 1000)
        patch.setattr(sending, "open_carefully", full)
        ada = room.learner("Ada")
        await enter(ada, RIGHT)
        assert room.seen()["started"] == 0
        assert "No space left" in ada.page().notice
    room.learner("Ada")
    assert room.seen()["finished"] == 1


def test_a_room_is_never_made_of_a_folder_in_use_or_for_no_such_lesson(room):
    mode = room.course.stat().st_mode
    (room.course / "room.json").write_text("another program's")
    assert "new or empty folder" in tutor("room", room.course, "batch", "--json").err
    assert room.course.stat().st_mode == mode
    assert "no lesson" in tutor("room", room.folder, "nonesuch", "--json").err
    assert not room.folder.exists()


def test_a_pair_votes_apart_and_then_together_and_sees_whose_turn_it_is(room):
    room.set("small/way", "--pairs")
    said = tutor("pair", "--room", room.folder, "--names", "Ada,Sam", given="1\n2\n\n3\n").out
    assert all(told in said for told in ("Sam predicts", "go to the room", "tutor import --room"))
    way = by_step(room.seen())["small/way"]
    assert (list(way["split"].values()), list(way["split_after_talking"].values())) == ([1, 1], [2])


async def test_an_explanation_shows_which_pieces_were_ticked_and_then_which_belong(room):
    room.set("small/why")
    await enter(room.learner("Ada"), {"words": "my own"}, {CHOICE: "The loss is negative"})
    await enter(room.learner("Sam"), {"words": "my own"}, {CHOICE: "We want the loss to fall"})
    projector = Projector(room)
    results = await projector.press("enter", "enter")
    assert "The loss is negative 1 of 2" in results
    assert "my own" not in results
    assert "The gradient points uphill ✓ 0 of 2" in await projector.press("enter")
    wrong = by_step(room.seen())["small/why"]["wrong"]
    assert wrong == {"The loss is negative": 1, "Left out: The gradient points uphill": 1}


@pytest.mark.parametrize(
    ("activity", "asked", "answer"),
    [
        ("problem/roles", "The result of multiplying", "The result of multiplying → prediction"),
        ("derivatives/derive-w", "Answered", "−2·r·x"),
        ("derivatives/formula-set", "Answered", "−(2/n)·Σ(r·x)"),
    ],
)
async def test_every_marked_question_has_an_answer_to_project(room, activity, asked, answer):
    printed("room", room.folder, activity)
    room.course = None
    projector = Projector(room)
    assert asked in await projector.press("enter")
    assert answer not in await projector.press("enter")
    assert answer in await projector.press("enter")


async def test_a_learner_in_many_rooms_counts_once(room):
    folders = [room.folder.with_name(f"week-{number}") for number in range(6)]
    for room.folder in folders:
        room.set("small/slopes")
        await enter(room.learner("Ada"), RIGHT)
    finish_writes()
    summary = printed("class", *folders)
    assert (summary["learners"], summary["remarks"]) == (1, [])
