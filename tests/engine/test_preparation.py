"""From a problem to the rows that the core fits."""

import numpy
import pytest
from msgspec.structs import replace
from torch.testing import assert_close

from tutor.engine import preparation
from tutor.engine.core.data import BLOCK
from tutor.engine.core.model import predict
from tutor.protocol.problem import Problem, Source


@pytest.mark.parametrize("model", [{}, {"degree": 3}, {"standardize": True}, {"bias": False}])
@pytest.mark.parametrize("method", ["exact", "batch", "sgd"])
def test_moving_points_of_a_large_table_is_the_same_as_fitting_it_afresh(model, method):
    x, y = numpy.random.RandomState(0).uniform(0, 1, (2, 2 * BLOCK)).tolist()
    problem = Problem(Source(x=tuple(x), y=tuple(y)), method=method, steps=5, **model)
    moved = replace(problem, edits=((3, 0.5, 90.0), (len(y), 0.25, -70.0)))
    x[3], y[3] = 0.5, 90.0
    afresh = replace(problem, data=Source(x=(*x, 0.25), y=(*y, -70.0)))
    assert_close(preparation.run(moved).path, preparation.run(afresh).path)
    assert_close(preparation.run(moved).losses, preparation.run(afresh).losses)


def test_the_curve_that_is_drawn_passes_through_clock_times():
    x, y = [1.7e9 + 60 * i for i in range(6)], [float(i**3) for i in range(6)]
    prepared = preparation.data_for(Problem(Source(x=tuple(x), y=tuple(y)), degree=3))
    assert_close(predict(prepared.rows(prepared.x, prepared.y).design, prepared.best), prepared.y)


def test_shuffling_keeps_each_example_whole_and_holds_out_a_mix():
    values = tuple(map(float, range(50)))
    source = Source(x=values, y=values, test=10, shuffled=True, inputs=("hours",), target="mark")
    prepared = preparation.data_for(Problem(source))
    assert_close(prepared.x[:, 0], prepared.y)
    assert prepared.test.target.min() < 25
    assert (prepared.examples.inputs, prepared.examples.target) == (("hours",), "mark")
