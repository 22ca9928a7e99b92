"""A row is left out as a summary only if its numbers are one."""

import pytest

from tests.engine.tables.reading import read_columns
from tutor.engine.tables import source

ROWS = "name,x,y\na,1,2\nb,2,4\nc,3,9\n"


@pytest.mark.parametrize(
    "closing",
    [
        "Total,6,15",
        "TOTAL:,6.0,15.0",
        "Mean,2,5\nSD,1,3.6\nN,3,3",
        "SD,0.82,2.94",
        "N,3,3",
        "Average,2,5\nMax,3,9\nMin,1,2",
        "Class average,2,5",
        "Median,2,4\nStd. Error,0.577,2.082\nVariance,1,13",
        "Summe,6,15\nMittelwert,2,5",
        "合计,6,15",
        "\nMean (n = 3),2,5",
        "Mean,2,5\nSlope,3.5,-2",
        "Min,1,2\nQ1,1.5,3\nMedian,2,4\nQ3,2.5,6.5\nMax,3,9\nRange,2,7",
        "Mean,2,5\nUncertainty,0.58,2.08\nObservations,3,3",
        "Average,2.7,5\nSD,2.08,3.61\nCount,3,3",
        "Total,,15",
        ",6,15",
    ],
)
def test_closing_summaries_are_left_out_and_said(save, closing):
    found = read_columns(save(ROWS + closing))
    assert (found.y.tolist(), found.skipped) == ([2, 4, 9], 0)
    assert "as a summary" in found.notes[0]


@pytest.mark.parametrize(
    "last",
    ["SD,4,20", "N,3,20", "Max,4,20", "Min,1,20", "Total,6,20", "Mean Girls,2,20", "SE,2,20"],
)
def test_a_row_that_is_only_named_like_a_summary_is_fitted_and_said(save, last):
    found = read_columns(save(ROWS + last))
    assert found.y.tolist() == [2, 4, 9, 20]
    assert "If it is a summary, give --skip 5" in found.notes[0]
    assert read_columns(save(ROWS + last), skip="5").y.tolist() == [2, 4, 9]


@pytest.mark.parametrize(
    "rows",
    [
        "N,1,2\nN,2,4\nN Total,3,6\nS,3,9\nS,5,9\nS Total,8,18\nGrand Total,11,24",
        "a,1,2\nb,2,4\nSubtotal,3,6\n\nc,3,9\nd,5,9\nSubtotal,8,18",
        "Total A,3,6\na,1,2\nb,2,4\nTotal B,8,18\nc,3,9\nd,5,9",
        "N,1,2\nN,2,4\n,3,6\nS,3,9\nS,5,9\n,8,18",
        "North,3,6\na,1,2\nb,2,4\nSouth,8,18\nc,3,9\nd,5,9\nGrand Total,11,24",
        "a,1,2\nb,2,4\nNorth,3,6\n\nc,3,9\nd,5,9\nSouth,8,18\nAll,11,24",
        "UK,6,15\nN,3,6\na,1,2\nb,2,4\nS,3,9\nc,3,9\nUS,5,9\nW,5,9\nd,5,9\nGrand Total,11,24",
        "Mean,2.75,6\nSD,1.71,3.56\na,1,2\nb,2,4\nc,3,9\nd,5,9",
        "Total,11,24\na,1,2\nb,2,4\nc,3,9\nd,5,9",
        "a,1,2\nb,2,4\nA mean,1.5,3\nA SD,0.71,1.41\nc,3,9\nd,5,9\nB mean,4,9\nB SD,1.41,0",
        "a,1,2\nA Total,1,2\nb,2,4\nB Total,2,4\nWest Total,3,6\nc,3,9\nd,5,9\nEast Total,8,18",
    ],
)
def test_subtotals(save, rows):
    assert read_columns(save("name,x,y\n" + rows)).y.tolist() == [2, 4, 9, 9]


def test_a_total_is_known_by_columns_that_are_not_chosen(save):
    text = "shop,sold,takings,price,share\na,1,4,4,10\nb,9,18,2,90\nTotal,10,22,2.2,100\n"
    assert read_columns(save(text), ("price",), "share").y.tolist() == [10, 90]


@pytest.mark.parametrize("label", ["Total", "Σ", "All years", "2019-21", ""])
@pytest.mark.parametrize("name", ["year", "No."])
def test_a_label_may_stand_in_a_column_of_numbers(save, name, label):
    text = f"{name},x,y\n2019,1,2\n2020,2,4\n2021,4,9\n{label},7,15\nMean,2.33,5\n"
    assert read_columns(save(text), ("x",), "y").y.tolist() == [2, 4, 9]


def test_an_unknown_row_under_the_total_is_fitted_and_said(save):
    found = read_columns(save(ROWS + "Total,6,15\nd,14,101\n"))
    assert found.y.tolist() == [2, 4, 9, 101]
    assert "If it is a summary, give --skip 6" in found.notes[1]


@pytest.mark.parametrize("row", ["Q3,3,9", "Max,2,4", "Min,3,9", "SE,1,13"])
def test_a_row_that_holds_another_statistic_than_its_name_is_data(save, row):
    assert len(read_columns(save(f"{ROWS}{row}\ne,7,1\n")).y) == 5


def test_repeated_trials_at_the_centre_are_data(save):
    assert len(read_columns(save("1,2\n2,4\n3,7\n4,8\n5,9\n3,6\n3,6\n")).y) == 7


def test_a_last_group_with_no_subtotal_is_data(save):
    assert read_columns(save(ROWS + "North Total,6,15\nSouth,2,3\n")).y.tolist() == [2, 4, 9, 3]


def test_a_state_under_another_states_total_is_data(save):
    assert read_columns(save(ROWS + "NY Total,6,15\nSD,4,20\n")).y.tolist() == [2, 4, 9, 20]


def test_a_repeated_row_is_not_the_average_of_one(save):
    assert len(read_columns(save("quality,x,y\ngood,1,2\naverage,1,2\npoor,4,2\n")).y) == 3


def test_a_summary_can_be_kept(save):
    assert read_columns(save(ROWS + "Max,3,9"), keep="5").y.tolist() == [2, 4, 9, 9]


@pytest.mark.parametrize(
    "closing", ["15,30", "15,30\n3,6", "3,6\n1.58,2.92", "\n15,30\n3,6\n1.58,2.92"]
)
def test_unlabelled_totals_are_left_out(save, closing):
    assert read_columns(save("1,2\n2,4\n3,7\n4,8\n5,9\n" + closing)).y.tolist() == [2, 4, 7, 8, 9]


@pytest.mark.parametrize("x", [(1, 2, 3), (0, 1, 2, 3), (1, 2, 3, 4, 5, 15, 16)])
def test_a_coincidence_is_data(save, x):
    found = read_columns(save("".join(f"{value},{2 * value}\n" for value in x)))
    assert (len(found.y), found.notes) == (len(x), ())


def test_what_may_be_the_total_of_a_few_rows_is_fitted_and_said(save):
    found = read_columns(save(ROWS + "d,6,15"))
    assert len(found.y) == 4
    assert "If it is a summary, give --skip 5" in found.notes[0]


@pytest.mark.parametrize("closing", ["Mean,499.5,999\nSD,288.8,577.6\nMax,999,1998", "N,1000,1000"])
def test_closing_rows_are_found_in_a_long_file(save, monkeypatch, closing):
    monkeypatch.setattr(source, "PIECE", 500)
    rows = "".join(f"g,{i},{2 * i}\n" for i in range(1000))
    assert len(read_columns(save("name,x,y\n" + rows + closing)).y) == 1000


def test_subtotals_are_found_among_many_rows_named_like_summaries(save):
    rows = "".join(f"SD,{i},{i * i}\n" for i in range(10, 50)) + "SD Total,1180,40140\n"
    assert len(read_columns(save("state,x,y\n" + rows + "CA,1,2\n")).y) == 41


def test_totals_are_found_across_the_pieces_of_a_long_file(save, monkeypatch):
    monkeypatch.setattr(source, "PIECE", 500)
    lines = ["name,x,y"]
    for group in range(20):
        lines += [f"g,{group},{i}" for i in range(30)] + [f"Subtotal,{30 * group},435"]
    found = read_columns(save("\n".join([*lines, "Total,5700,8700"])))
    assert found.y.tolist() == list(range(30)) * 20


COUNTRIES = "a,1,2.5\nb,2,4.25\nc,4,7.5\nd,5,8.75\ne,7,14.5\n"


@pytest.mark.parametrize("first", ["World,19,37.5", "EU-5,19.01,37.5", ",19,37.5"])
@pytest.mark.parametrize("closing", ["", "Mean,3.8,7.5\n", "Total,38,75\n"])
def test_a_first_row_that_sums_the_others_is_left_out_whatever_its_label(save, first, closing):
    file = save(f"name,x,y\n{first}\n{COUNTRIES}{closing}")
    columns = read_columns(file, ("x",), "y")
    assert columns.y.tolist() == [2.5, 4.25, 7.5, 8.75, 14.5]
    assert "--keep 2" in columns.notes[0]
    assert read_columns(file, ("x",), "y", keep="2").y[0] == 37.5


def test_the_first_row_is_the_first_below_the_units(save):
    columns = read_columns(save(f"name,x,y\n,m,kg\nWorld,19,37.5\n{COUNTRIES}"), ("x",), "y")
    assert columns.y.tolist() == [2.5, 4.25, 7.5, 8.75, 14.5]


@pytest.mark.parametrize(
    ("rows", "is_said"),
    [
        ("World,6,15\na,1,2\nb,2,4\nc,3,9\n", True),  # too few rows to be sure
        ("".join(f"tube {n},{2**n},{3 * 2**n}\n" for n in range(11, -1, -1)), True),
        (f"f,19,30\n{COUNTRIES}", False),  # only one column adds up
        ("o,0,0\na,-2,-4\nb,-1,-2\nc,1,2\nd,2,4\ne,0,0\n", False),
    ],
)
def test_a_first_row_that_may_be_an_example_is_fitted(save, rows, is_said):
    columns = read_columns(save(f"name,x,y\n{rows}"), ("x",), "y")
    assert len(columns.y) == rows.count("\n")
    assert any("--skip 2" in note for note in columns.notes) == is_said
