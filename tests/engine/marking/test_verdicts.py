import pytest

from tests import accuracy
from tutor.engine.marking.verdicts import mark_numbers
from tutor.protocol.mistakes import MISTAKES
from tutor.protocol.problem import Problem, Source

TWO = Problem(Source(x=(1, 2), y=(2, 3)))
ODD = Problem(Source(x=(1.3, 2.1, -0.7), y=(2.2, 3.9, 0.4)), w=0.7, b=-0.4, rate=0.07)
STATQUEST = Source(x=(0.5, 2.3, 2.9), y=(1.4, 1.9, 3.2))


def verdicts(problem, **answers):
    return [mark.verdict for mark in mark_numbers(problem, answers).values()]


# On ODD: loss 4.176367, dw −4.824667, db −3.873333, new_w 1.037727, new_b −0.128867.
@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("dw", "-4.82466666666667", "right"),
        ("dw", "-4.825", "right"),
        ("dw", "-4.82", "right"),
        ("dw", "-4.8", "close"),
        ("dw", "-5", "close"),
        ("dw", "-4.824", "close"),
        ("dw", "-4.8246669167", "right"),
        ("dw", "-4.828", "wrong"),
        ("dw", "-4,825", "unreadable"),
        ("new_b", "-0.13", "right"),
    ],
)
def test_precision(name, text, verdict):
    assert verdicts(ODD, **{name: text}) == [verdict]


def test_noise_is_zero_and_a_small_number_is_not():
    at_best = Problem(Source(x=(0, 1, 2, 3, 4), y=(1, 3, 4, 4, 6)), w=1.1, b=1.4)
    assert verdicts(at_best, dw="0", db="0.001") == ["right", "wrong"]
    assert verdicts(Problem(Source(x=(1e-9,), y=(1e-9,))), dw="-2e-18", loss="3e-18") == [
        "right",
        "wrong",
    ]


def test_a_weight_that_was_never_updated_is_not_right():
    assert verdicts(Problem(TWO.data, w=1.25, rate=0.001), new_w="1.25") == ["close"]


def test_years_as_inputs_lose_no_digits():
    years = Problem(Source(x=(2001.5, 2002.5, 2004.5), y=(1, 2, 4)))
    assert verdicts(years, best_w="1", best_b="-2000.5") == ["right", "right"]


def test_later_work_from_a_wrong_number_is_credited():
    assert verdicts(TWO, dw="-7.31", new_w="0.731", new_b="0.5", new_loss="0.8344025") == [
        "wrong",
        "follows",
        "right",
        "follows",
    ]
    assert verdicts(TWO, loss="7.3", rmse="2.702") == ["wrong", "follows"]


def test_later_work_from_an_accepted_rounding_is_right():
    assert verdicts(ODD, dw="-4.82", new_w="1.0374") == ["right", "right"]
    assert verdicts(ODD, new_w="1.0374") != ["right"]


def test_a_mistake_on_top_of_an_unexplained_number_is_named():
    assert mark_numbers(TWO, {"dw": "-7.31", "new_w": "-0.731"})["new_w"].explanations[0] == (
        "uphill",
    )


def test_two_mistakes_that_cancel_are_pointed_out():
    mark = mark_numbers(TWO, {"dw": "8", "new_w": "0.8"})["new_w"]
    assert mark.verdict == "right"
    assert "does not follow" in mark.message


def test_other_answers_narrow_the_choice_and_a_cause_is_told_once():
    assert {("half",), ("no-two",)} <= set(mark_numbers(ODD, {"dw": "-2.412"})["dw"].explanations)
    marks = mark_numbers(ODD, {"loss": "2.088", "dw": "-2.412", "db": "-1.937"})
    assert [mark.explanations for mark in marks.values()] == [(("half",),)] * 3
    assert sum("convention" in mark.message for mark in marks.values()) == 1


def test_the_books_rounded_residuals_are_close():
    problem = Problem(STATQUEST, w=0.64, objective="sse")
    assert [verdicts(problem, loss=text) for text in ("3.1", "3.06", "3.15592")] == [
        ["close"],
        ["close"],
        ["right"],
    ]


def test_random_problems_worked_by_independent_code():
    counts, failures = accuracy.measure(150, seed=1)
    tolerated = {"four digits are enough": 0.98, "arbitrary is unexplained": 0.97, "2 named": 0.95}
    assert [failure for failure in failures if failure[0] not in tolerated] == []
    for measure, least in tolerated.items():
        assert accuracy.share(counts, measure) >= least, measure


def test_feedback_asks_a_question():
    assert [mistake.id for mistake in MISTAKES.values() if "?" not in mistake.question] == []
