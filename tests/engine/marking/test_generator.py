from tests import generated
from tutor.engine.marking.planted_mistakes import plant_mistake
from tutor.protocol.mistakes import MISTAKES


def test_problems_are_solvable_suit_paper_and_hide_no_mistake(course):
    topics = generated.topics(course)
    assert len(topics) == 8
    assert [
        (t.id, s, f) for t in topics for s in range(25) for f in generated.faults(t, str(s))
    ] == []


def test_a_planted_mistake_is_a_recent_one_if_it_can_be():
    assert (
        plant_mistake("any", ("stale-weight", "uphill")).options[0][0] == MISTAKES["uphill"].cause
    )
