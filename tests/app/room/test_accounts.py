"""A room between real Unix accounts. Only root can act as several, so others skip this."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.classes import by_step, write_course

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() != 0, reason="it needs root, to be several users"
)

TEACHER, ADA, SAM, LI = range(61_001, 61_005)
STUDENTS = 61_100  # the one group that they are all in


class Lab:
    def __init__(self, folder, python):
        self.folder, self.python, self.room = folder, python, folder / "shared" / "room"

    def run(self, uid, *command, given=""):
        environment = {
            "TUTOR_HOME": str(self.folder / f"home-{uid}"),
            "PYTHONPATH": f"{Path(__file__).parents[3]}:{sysconfig.get_path('purelib')}",
            "USER": f"user{uid}",
            "LANG": "C.UTF-8",
            "PATH": os.defpath,
        }
        group = TEACHER if uid == TEACHER else STUDENTS
        return subprocess.run(
            list(map(str, command)),
            input=given,
            capture_output=True,
            encoding="utf-8",
            env=environment,
            cwd=self.folder,
            user=uid,
            group=group,
            extra_groups=[],
            umask=0o077,
            timeout=120,
        )

    def tutor(self, uid, *arguments, given=""):
        done = self.run(uid, self.python, "-m", "tutor", *arguments, given=given)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def seen(self):
        return json.loads(self.tutor(TEACHER, "room", self.room, "--json", "--names"))

    def works(self):
        try:
            return self.run(ADA, self.python, "-m", "tutor", "--help").returncode == 0
        except OSError:
            return False


@pytest.fixture
def lab():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o1777)
        # The tests' own Python may be in root's home, where nobody else can run it.
        system = f"/usr/bin/python3.{sys.version_info.minor}"
        labs = (Lab(folder, python) for python in (sys.executable, system))
        lab = next((lab for lab in labs if lab.works()), None)
        if lab is None:
            pytest.skip("other accounts cannot run this checkout")
        course = write_course(folder / "course")
        lab.tutor(TEACHER, "room", lab.room, "small/vote", "--course", course, "--json")
        yield lab


def test_a_student_cannot_touch_anothers_answers_or_pass_for_them(lab):
    assert "go to the room" in lab.tutor(ADA, "learn", "--room", lab.room, given="1\n")
    (theirs,) = lab.room.glob("*.jsonl")
    content = theirs.read_bytes()
    exercise = lab.room / "room.json"
    # Sam is even given the file's name, which he has no way to learn.
    for attempt in (
        f"ls {lab.room}",
        f"cat {theirs}",
        f"echo x >> {theirs}",
        f"rm -f {theirs}",
        f"mv {theirs} {lab.room}/mine.jsonl",
        f"echo x >> {exercise}",
        f"rm -f {exercise}",
        f"chmod 777 {lab.room}",
    ):
        assert lab.run(SAM, "sh", "-c", attempt).returncode != 0, attempt
    assert theirs.read_bytes() == content
    for arguments in (["room", lab.room], ["room", lab.room, "batch"], ["class", lab.room]):
        assert lab.run(SAM, lab.python, "-m", "tutor", *arguments, "--json").returncode == 2

    lab.tutor(SAM, "learn", "--room", lab.room, "--as", f"user{ADA}", given="2\n")
    seen = lab.seen()
    assert seen["names"] == [f"uid {ADA} (user{ADA})", f"user{ADA} (guest of uid {SAM})"]
    assert by_step(seen)["small/vote"]["split"] == {"It rises": 1, "It falls": 1}


def test_a_partners_share_reaches_their_own_account_and_no_other(lab):
    def events(uid):
        lab.tutor(uid, "report", "--out", lab.folder / f"{uid}.json")
        return json.loads((lab.folder / f"{uid}.json").read_bytes())["events"]

    pair = ("pair", "--room", lab.room)
    said = lab.tutor(ADA, *pair, given="Ada\nSam\n1\n1\n2\n\n\n")
    assert "Whose account" in said
    command = re.search(r"tutor (import --room \S+ \S+)", said)[1].split()
    assert lab.seen()["finished"] == 2
    assert lab.run(LI, lab.python, "-m", "tutor", *command[:-1], "AAAA-AAAA").returncode == 2
    assert "own account" in lab.run(ADA, lab.python, "-m", "tutor", *command).stderr
    assert "1 new event" in lab.tutor(SAM, *command)
    (ada,), (sam,) = events(ADA), events(SAM)
    assert (ada["partner"], sam["partner"]) == ("Sam", "Ada")
    assert ada["answers"] != sam["answers"]

    # The next time, nobody is asked whose account it is, and Sam needs no code.
    assert "Whose account" not in lab.tutor(ADA, *pair, given="ada\nsam\n1\n2\n\n\n")
    lab.tutor(SAM, "learn", "--room", lab.room)
    assert len(events(SAM)) == 2
    # He has been in the room as Ada's guest and as himself, and is one learner.
    assert json.loads(lab.tutor(TEACHER, "class", lab.room, "--json"))["learners"] == 2
