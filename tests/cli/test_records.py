"""`report`, `import`, `class`, `list`, the worksheets and the lab's commands."""

import csv
import json

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from tests.classes import done_steps, write_course
from tests.commands import tutor
from tests.learner import solve
from tutor.app.course.course_events import open_journal
from tutor.app.course.loader import Course
from tutor.app.course.sessions.route import CourseSession
from tutor.app.record.journal import Journal
from tutor.protocol.problem import Mark

AWKWARD = "<script>x</script> **b** [l](http://a.b) | `c` \x1b[2J"


@pytest.fixture
async def handed_in(context, tmp_path):
    for name, dw in (("Ada", "8"), ("=SUM(A1)", "8"), ("Sam", "-8")):
        session = CourseSession(replace(context, journal=Journal.open(name)), "derivatives/by-hand")
        await session.enter({"dw": dw, "db": "-5"})
        session.open("weight/how")
        await session.enter({"words": AWKWARD})
        assert tutor("report", "--as", name, "--out", tmp_path / f"{name}.json").status == 0
    return sorted(tmp_path.glob("*.json"))


def test_a_learners_words_stay_words_in_the_report(handed_in):
    html = MarkdownIt("commonmark").enable("table").render(tutor("report", "--as", "ada").out)
    assert "&lt;script&gt;x&lt;/script&gt; **b** [l](http://a.b) | `c` ?[2J" in html
    assert "a minus sign is lost" in html


def test_importing_carries_the_record_and_twice_changes_nothing(handed_in, tmp_path, monkeypatch):
    before = tutor("report", "--as", "Sam").out
    monkeypatch.setenv("TUTOR_HOME", str(tmp_path / "elsewhere"))
    assert "4 new events" in tutor("--as", "Sam", "import", handed_in[2]).out
    assert "0 new events" in tutor("import", handed_in[2], "--as", "Sam").out
    assert tutor("report", "--as", "Sam").out == before
    lessons = {
        lesson["id"]: lesson for lesson in json.loads(tutor("list", "--json", "--as", "Sam").out)
    }
    assert {
        "id": "by-hand",
        "phase": "try",
        "kind": "numbers",
        "done": True,
        "unaided": True,
    } in lessons["derivatives"]["steps"]


def test_a_report_overwrites_nobody_elses_work(handed_in, tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    assert tutor("report", "--out", tmp_path / "notes.md").status == 2
    assert tutor("report", "--as", "Sam", "--out", handed_in[1]).status == 2
    assert tutor("report", "--as", "Ada", "--out", handed_in[1]).status == 0
    assert (tmp_path / "notes.md").read_text() == "mine"


def test_the_class_summary_names_and_skips_bad_files(handed_in, tmp_path):
    content = handed_in[1].read_bytes()
    bad = {
        "copy": content,
        "torn": content[:200],
        "foreign": b"{}",
        "later": content.replace(b'"format":2', b'"format":9'),
    }
    for name, data in bad.items():
        (tmp_path / f"{name}.json").write_bytes(data)
    status, out, err = tutor(
        "class", *handed_in, *(tmp_path / f"{name}.json" for name in [*bad, "absent"])
    )
    assert status == 0
    assert [
        word in line
        for word, line in zip(
            ("damaged", "not a record", "newer", "No such", "counts once"),
            err.splitlines(),
            strict=True,
        )
    ] == [True] * 5
    rows = [line.split() for line in out.splitlines()]
    assert "3 learners" in out
    assert ["derivatives/by-hand", "2", "3", "0"] in rows
    assert ["sign", "2", "2"] in [row[:3] for row in rows]


def test_a_name_is_no_formula_in_a_spreadsheet(handed_in):
    rows = list(csv.DictReader(tutor("class", *handed_in, "--csv").out.splitlines()))
    assert [(row["name"], row["commonest mistake"]) for row in rows] == [
        ("'=SUM(A1)", "sign"),
        ("Ada", "sign"),
        ("Sam", ""),
    ]


def test_a_worksheet_and_its_key_hold_the_same_problems():
    sheet, key = (
        tutor("practice", "--code", "TUE9", flag).out for flag in ("--worksheet", "--key")
    )
    assert sheet.count("Problem ") == 11
    assert {line for line in sheet.splitlines()[1:] if "____" not in line} <= set(key.splitlines())
    assert "∂L/∂w = −(2/4)" in key
    assert "∂L/∂w = −(2/4)" not in sheet
    assert not Journal.open().events


def test_lab_start_never_overwrites_and_check_reports_each_function(tmp_path):
    file = tmp_path / "work" / "lab.py"
    assert tutor("lab", "start", file.parent).status == 0
    file.write_text(file.read_text().replace("  raise NotImplementedError", "  return X @ w", 1))
    assert "left as it is" in tutor("lab", "start", file.parent).out
    status, out, _ = tutor("lab", "check", file, "--json")
    findings = json.loads(out)
    assert (status, len(findings)) == (1, 8)
    assert findings["predict"]["explanations"] == [["no-bias"]]
    assert findings["mse"]["verdict"] == "todo"


def test_another_persons_record_is_refused_unless_it_is_claimed(handed_in):
    for options in ([], ["--as", "Li"]):
        status, _, err = tutor("import", handed_in[1], *options)
        assert (status, "record of Ada" in err) == (2, True)
    assert not Journal.open().events
    assert tutor("import", handed_in[1], "--mine").status == 0
    assert Journal.open().events == Journal.open("Ada").events


def test_a_full_disk_leaves_the_earlier_report_and_imports_nothing(handed_in, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = handed_in[1].read_bytes()
    monkeypatch.setattr("os.fsync", full)
    assert "No space" in tutor("report", "--as", "Ada", "--out", handed_in[1]).err
    assert handed_in[1].read_bytes() == before
    assert "Nothing was imported" in tutor("import", handed_in[1], "--mine").err
    assert (Journal.open().events, Journal.open().notice) == ([], "")


def test_the_owner_of_an_account_has_one_record_alone_and_in_pairs(tmp_path):
    course = ("--course", write_course(tmp_path / "course"))
    Journal.open("Ada").record("answer", "a/earlier", done=True)
    assert "Whose account" in tutor("pair", "small", *course, given="Ada\nSam\n1\n1\n2\n").out
    assert done_steps(*course) == done_steps(*course, "--as", "sam") == {"vote"}
    assert Journal.open().current("a/earlier")
    assert tutor("report").out.startswith("# Learning record: Ada")
    assert "Whose account" not in tutor("pair", "small", *course, given="Li\nada\n").out


async def test_the_report_tells_explanations_twins_and_code(context, tmp_path):
    course = Course(write_course(tmp_path / "course"))
    journal = open_journal(course)
    session = CourseSession(replace(context, course=course, journal=journal), "small/why")
    for answers in ({"words": "down is down"}, {"choice": "The loss is negative"}):
        await session.enter(answers)
    await solve(session)
    journal.record("hint", "small/slopes", values={"gave_away": 1})
    journal.record("answer", "small/slopes", done=True, code="x = '```'")
    right = {"answers": {"dw": "2"}, "marks": {"dw": Mark("right")}, "done": True}
    journal.record("answer", "small/slopes+twin1", **right)
    report = tutor("report", "--course", course.folder).out
    for told in (
        "### why: done with help",
        "In their own words: down is down\n- Wrong: The loss is negative\n- Right: ",
        "### slopes: done unaided",
        "another like it, to do alone:\n\n- Right: ∂L/∂w = 2",
        "````python\nx = '```'\n````",
    ):
        assert told in report
    assert "W01" not in report
