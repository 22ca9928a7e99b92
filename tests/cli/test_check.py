import json

import pytest

from tests.commands import tutor

TWO = ("check", "--x", "1,2", "--y", "2,3")
GOOGLE = (
    "--x",
    "3.5,3.69,3.44,3.43,4.34,4.42,2.37",
    "--y",
    "18,15,18,16,15,14,24",
    "--rate",
    "0.01",
)
NG = ("--x", "1,2", "--y", "300,500", "--rate", "0.01", "--objective", "half-mse")
STATQUEST = (
    "--x",
    "0.5 2.3 2.9",
    "--y",
    "1,4; 1,9; 3,2",
    "--w",
    "0.5",
    "--rate",
    "0.01",
    "--objective",
    "sse",
)


@pytest.mark.parametrize(
    ("problem", "answers"),
    [
        (GOOGLE, "loss=303.71 dw=-119.7 db=-34.3 new_w=1.20 new_b=0.34 new_loss=170.84"),
        (NG, "dw=-650 db=-400 new_w=6.5 new_b=4 new_loss=79,274.8125"),
        (STATQUEST, "dw=-14.75 db=-7.3 new_m=0.6475 new_b=0.073"),
    ],
)
def test_published_examples_are_right(problem, answers):
    status, out, _ = tutor("check", *problem, *answers.split())
    assert (status, out.count("right.")) == (0, len(answers.split())), out


def test_json_gives_verdicts_and_explanations():
    status, out, _ = tutor(*TWO, "--rate", "0.1", "dw=8", "db=-5", "new_w=-0.8", "--json")
    marks = json.loads(out)
    assert status == 1
    assert [mark["verdict"] for mark in marks.values()] == ["wrong", "right", "follows"]
    assert (marks["dw"]["expected"], marks["dw"]["explanations"]) == (-8, [["sign"]])


def test_a_batch_has_a_line_out_for_each_line_in():
    lines = [
        '{"x": [1, 2], "y": [2, 3], "rate": 0.1, "answers": {"new_w": 0.80, "db": "5"}}',
        "not json",
        '{"x": [1], "y": [2, 3], "answers": {"dw": "1"}}',
        '{"x": [1, 1], "y": [2, 3], "answers": {"best_w": "1"}}',
        '{"x": [1, 2], "y": [2, 3], "objectve": "sse", "answers": {"dw": "1"}}',
        "[" * 100_000,
    ]
    status, out, _ = tutor("check", "--batch", "-", given="\n".join(lines))
    first, *rest = map(json.loads, out.splitlines())
    assert status == 0
    assert [mark["verdict"] for mark in first.values()] == ["right", "wrong"]
    assert [list(line) for line in rest] == [["error"]] * 5


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_batch_takes_any_line_end_and_letter_case(line_end):
    line = '{"x": [1, 2], "y": [2, 3], "objective": "SSE", "answers": {"dw": "-16"}}'
    out = tutor("check", "--batch", "-", given=(line + line_end) * 2).out
    assert [json.loads(each)["dw"]["verdict"] for each in out.splitlines()] == ["right"] * 2


def test_it_asks_one_by_one():
    status, out, _ = tutor(*TWO, given="6.5\n\n?\n1,234\n8\n")
    assert status == 1
    for part in ("loss: right", "in proportion to its x", "1234 or 1.234", "minus sign"):
        assert part in out


def test_an_example_means_sgd():
    assert tutor(*TWO, "--example", "2", "dw=-12").status == 0


def test_show_prints_the_working():
    assert "−(2/2)·(2·1 + 3·2) = −8" in tutor(*TWO, "--show").out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("check", "dw=1"), "--x"),
        ((*TWO, "slope=1"), "The names are"),
        ((*TWO, "new_w=1"), "--rate"),
        ((*TWO, "dw", "=", "1"), "NAME=VALUE"),
        ((*TWO, "--method", "sgd", "dw=1"), "--example"),
        ((*TWO, "--method", "sgd", "--example", "3", "dw=1"), "no example 3"),
        ((*TWO, "--no-bias", "db=1"), "no bias"),
        ((*TWO, "--rate", "nan", "dw=1"), "--rate"),
        (("check", "--x", "1,5 2,5", "--y", "1,2", "dw=1"), "decimal commas"),
        (("check", "--x", "1,2,3", "--y", "1,2", "dw=1"), "3 values"),
        (("check", "--x", "1,500,2,000", "--y", "1,2,3,4", "dw=1"), "not 2,000"),
        ((*TWO, "dw", "=", "-8"), "no spaces"),
        ((*TWO, "--rat", "1", "dw=1"), "no option --rat"),
        (("learn", "nowhere"), "The lessons are"),
        (("learn", "loss/nowhere"), "Its steps are"),
        (("practice", "nothing"), "The topics are"),
        (("pair", "--names", "Ada,ada"), "two different names"),
        (("list", "--as", " "), "name"),
        (("lern",), "There are: learn"),
    ],
)
def test_a_bad_call_gets_one_message(arguments, said):
    status, out, err = tutor(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert said in err
