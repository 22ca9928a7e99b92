"""Tables that other people saved. They live beside the repository, and may be absent."""

import numpy as np
import pytest

from tests.commands import SHARED, needs_shared
from tests.engine.tables.reading import read_columns

pytestmark = needs_shared

# The inputs, the target, the rows read and skipped, and the weights and bias.
ORDINARY = {
    "root_mass_semicolon_decimal_comma.csv": ((), "", (140, 0), [-0.13044101, 0.28241492]),
    "gistemp_title_row.csv": (("Year",), "J-D", (140, 1), [0.0074543964, -14.48956]),
    "fish_bom.csv": (("Height(cm)",), "Weight(g)", (159, 0), [60.496351, -144.38597]),
    "stock_quoted_thousands.csv": (("Volume",), "Close", (20, 0), [6.7342275e-06, 796.72639]),
    "portland_no_header.txt": ((), "3", (47, 0), [139.21067, -8738.0191, 89597.91]),
    "penguins.csv": (("flipper_length_mm",), "body_mass_g", (342, 2), [49.685566, -5780.8314]),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_files(name):
    inputs, target, counts, parameters = ORDINARY[name]
    found = read_columns(str(SHARED / "ordinary" / name), inputs, target)
    assert (len(found.y), found.skipped) == counts
    design = np.column_stack([found.x, np.ones(len(found.y))])
    assert np.linalg.lstsq(design, found.y, rcond=None)[0] == pytest.approx(parameters, rel=1e-7)


@pytest.mark.parametrize("name", ["Filip", "Longley", "NoInt1", "Norris"])
def test_nist_files_read_exactly(save, name):
    lines = (SHARED / "nist" / f"{name}.dat").read_bytes().splitlines(keepends=True)[60:]
    found = read_columns(save(b"".join(lines)), target="1")
    expected = [[float(cell) for cell in line.split()] for line in lines if line.strip()]
    assert np.column_stack([found.y, found.x]).tolist() == expected
