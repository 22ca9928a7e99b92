"""One small table, saved in the many ways that people save it."""

import pytest

from tests.engine.tables.reading import read_columns
from tutor.protocol.errors import UserError

ROWS = "1.5,20\n-2,30\n4,55\n"
SAME_TABLE = {
    "plain": "x,y\n" + ROWS,
    "no final line end": "x,y\n" + ROWS.strip(),
    "windows": "x,y\r\n1.5,20\r\n-2,30\r\n4,55\r\n",
    "old mac": "x,y\r1.5,20\r-2,30\r4,55\r",
    "semicolons": "x;y\n1,5;20\n-2;30\n4;55\n",
    "tabs": "x\ty\n1,5\t20\n-2\t30\n4\t55\n",
    "aligned tabs": "x\t\ty\n1.5\t20\n-2\t\t30\n4\t\t55\n",
    "aligned spaces": "   x    y \r\n 1.5   20  \r\n  -2\t30\r\n   \r\n   4   55  ",
    "spaces and decimal commas": "x y\n1,5 20,0\n-2,0 30,0\n4,0 55,0\n",
    "bars": "x|y\n1.5|20\n-2|30\n4|55\n",
    "padding and quotes": '"x", "y"\n"1.5", "20"\n -2 , 30\n4, 55\n',
    "blank rows": "\n\nx,y\n\n1.5,20\n,\n  \n-2,30\n4,55\n,\n\n",
    "trailing separators": "x,y\n1.5,20,\n-2,30,\n4,55,\n",
    "trailing separator in the header": "x,y,\n" + ROWS,
    "title": "Trial 3, by hand\n\nx,y\n" + ROWS,
    "details": "Name,Ann\nYear,2024\nx,y\n" + ROWS,
    "separator line": "sep=;\nx;y\n1,5;20\n-2;30\n4;55\n",
    "units": "x,y\ncm,(kg)\n" + ROWS,
    "group names": "Input,Output\nx,y\n" + ROWS,
    "footer": "x,y\n" + ROWS + "\nSource: a survey, 2020\nThat is all\n",
    "long footer": "x,y\n" + ROWS + "one,\ntwo,\nthree,\nfour,\n",
    "totals": "x,y\n" + ROWS + "Total,105\nMean,35\n",
    "subtotals": "who,x,y\na,1.5,20\nSubtotal,1.5,20\nb,-2,30\nMax,4,55\nTotal,3.5,105\n",
    "comments": "# x y\n1.5 20\n# run 2 of 2\n-2 30\n4 55\n",
    "pandas index": ",x,y\n0,1.5,20\n1,-2,30\n2,4,55\n",
    "shuffled index": "Unnamed: 0,x,y\n7,1.5,20\n1,-2,30\n4,4,55\n",
    "R row names": '"x" "y"\n"1" 1.5 20\n"2" -2 30\n"3" 4 55\n',
    "text": 'x,note,y\n1.5,"a, b",20\n-2,"two\nlines",30\n4,5" nail,55\n',
    "dates": "day;x;y\n01.02.2024;1,5;20\n02.02.2024;-2;30\n03.02.2024;4;55\n",
    "last cells left off": "x,y,note\n1.5,20\n-2,30,odd\n4,55\n",
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_each_layout_gives_the_same_table(save, name):
    found = read_columns(save(SAME_TABLE[name]))
    assert (found.inputs, found.target, found.skipped) == (("x",), "y", 0)
    assert found.x.tolist() == [[1.5], [-2], [4]]
    assert found.y.tolist() == [20, 30, 55]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(save, encoding):
    found = read_columns(save("Größe m²;€\n1\xa0200,5;3\n2;4\n".encode(encoding)))
    assert (found.inputs, found.target) == (("Größe m²",), "€")
    assert found.x.tolist() == [[1200.5], [2]]


@pytest.mark.parametrize("encoding", ["cp1251", "cp932", "gbk"])
def test_other_code_pages_keep_their_numbers(save, encoding):
    found = read_columns(save("Рост;Вес\n1,5;3\n2;4\n".encode(encoding)))
    assert (found.x.tolist(), found.y.tolist()) == ([[1.5], [2]], [3, 4])


def test_a_short_utf8_file_of_symbols_is_not_mistaken_for_another_encoding(save):
    assert read_columns(save("1.5\t2000\n2.5\t3100\n−3\t4500\n4\t5200\n")).x[2, 0] == -3


def test_notes_say_what_was_left_out(save):
    text = 'Trial\nid,who,x,y\n1,"a\nb",1,2\n\n2,c,NA,3\n3,d,4,\n4,e,5,7\n,Total,10,12\nThe end\n'
    found = read_columns(save(text))
    assert (found.y.tolist(), found.skipped) == ([2, 7], 2)
    assert found.notes == (
        'Left out line 1 above the data ("Trial").',
        'Left out line 10 as not data ("The end").',
        'Left out line 9 as totals ("Total 10 12").',
        "Not used (a row index): id.",
        "Not used (text): who.",
        "Skipped 2 rows with a missing value (lines 6, 7).",
    )


def test_unlabelled_totals_are_left_out_but_a_small_coincidence_is_not(save):
    found = read_columns(save("1,2\n2,4\n3,7\n4,8\n5,9\n15,30\n"))
    assert found.y.tolist() == [2, 4, 7, 8, 9]
    assert found.notes == ("Left out line 6, which totals the rows above it.",)
    assert read_columns(save("1,2\n2,4\n3,6\n")).y.tolist() == [2, 4, 6]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("land,2019,2020\na,1,2\nb,3,4\n", ("2019", "2020")),
        ("size,2020\n1,2\n3,4\n", ("size", "2020")),
        ("0,1\n1.0,2.0\n3.0,4.0\n", ("column 1", "column 2")),
        ("Floor area   Price paid\n1   2\n3   4\n", ("Floor area", "Price paid")),
        ("\x1b[31mx\x1b[0m\x07,y\u202e\n1,2\n3,4\n", ("x", "y")),
        ("My data\n\n1,2\n3,4\n", ("column 1", "column 2")),
    ],
)
def test_headers(save, text, names):
    found = read_columns(save(text))
    assert (*found.inputs, found.target) == names
    assert found.y.tolist() == [2, 4]


def test_a_first_row_with_a_gap_is_still_data(save):
    found = read_columns(save("NA,2\n3,4\n5,6\n"))
    assert (found.y.tolist(), found.skipped) == ([4, 6], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n1,200,3\n4,5\n", "Line 3 has 3 cells, but the table has 2 columns"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", "Line 2 has 4 cells, but the table has 2 columns"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "Line 3 has 2 of the table's 3 cells"),
        ('x,y,z\n1,2,a\n3,4,"b\n5,6,c\n7,8,d\n', "quotation mark on line 3 is not closed"),
        ("mass\n1\n1,5\n2,25\n", 'Line 1 names one column, so "1,5" on line 3 may be one number'),
        ("x,y\n(1),(2)\n3,4\n5,6\n", 'Column "x" has .* on line 2, which is not a number'),
        ("about 1,2\n3,4\n5,6\n", '"about 1" on line 1, which is not a number'),
        ("x,y\n1,2\n3,4\nx,y\n5,6\n", '"x" on line 4, which is not a number'),
    ],
)
def test_damaged_rows_are_refused(save, text, message):
    with pytest.raises(UserError, match=message):
        read_columns(save(text))


def test_line_numbers_hold_across_a_long_file(save):
    rows = [f"{i},{i / 7!r}" for i in range(100_000)]
    rows[70_000], rows[90_000] = "", "90000"
    found = read_columns(save("x,y\n" + "\n".join(rows)))
    assert found.y.tolist() == [i / 7 for i in range(100_000) if i not in (70_000, 90_000)]
    assert found.notes[-1] == "Skipped 1 row with a missing value (line 90002)."


def test_a_last_row_with_only_its_label_is_skipped_like_any_other(save):
    assert read_columns(save("who,x,y\na,1,2\nb,3,4\nc,,\n")).skipped == 1
