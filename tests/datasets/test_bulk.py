"""The shortcuts for long files and for data frames must agree with reading cell by cell."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featx_lib.datasets import as_dataset, read
from featx_lib.datasets.files import bulk, gathering
from featx_lib.errors import InputError

ODD_CELLS = ["", "NA", "nan", " 7 ", "inf", "1e999", "1_0", "True", "5%", '"1,234"', "1.234", "-0"]
ODD_CELLS += ['"a\nb"', '"open', ' "b"', '"b""c"', 'b"c', "Total", " mean", "# so", "#", "\x0c"]
ODD_LINES = ["", "  ", ",,,", "a note", "a note,,,", "1,2", "1,2,3,4,5", "1,2,3,4,", "HEADER"]


def outcome(path):
    try:
        found = read(path)
    except InputError as error:
        return str(error)
    return found.data.tobytes(), str(found.target), found.extras["line"].tolist(), found.notes


@settings(max_examples=300)
@given(
    header=st.sampled_from(["name,x,y,class", "400,410,420,class", "name,400,410,class"]),
    cells=st.lists(
        st.tuples(st.integers(0, 259), st.integers(0, 3), st.sampled_from(ODD_CELLS)), max_size=2
    ),
    lines=st.lists(st.tuples(st.integers(100, 260), st.sampled_from(ODD_LINES)), max_size=1),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_runs_of_lines_change_no_value_note_or_refusal(
    tmp_path_factory, header, cells, lines, delimiter, ending
):
    rng = np.random.default_rng(0)
    rows = [[*map(str, rng.normal(size=3)), '"ab"'[: i % 2 * 4] or "c"] for i in range(260)]
    for index, row in enumerate(rows if header.startswith("name") else ()):
        row[0] = "uvw"[index % 3]
    for row, column, cell in cells:
        rows[259 - row][column] = cell
    text = [",".join(row) for row in rows]
    for place, line in lines:
        text.insert(place, line.replace("HEADER", header))
    path = tmp_path_factory.getbasetemp() / "long.csv"
    path.write_text(ending.join([header, *text]).replace(",", delimiter), newline="")
    with mock.patch.multiple(gathering, _SAMPLE_CELLS=1, _BLOCK_CELLS=1):
        with mock.patch.object(bulk, "_CHARACTERS_PER_RUN", 2000):
            found = outcome(path)
        with mock.patch.multiple(gathering, read_run=lambda *_: None, _telling=lambda cells: cells):
            expected = outcome(path)
    if isinstance(expected, str) and len(cells) + len(lines) > 1:
        assert isinstance(found, str)  # of two faults, either may be named
    else:
        assert found == expected


def test_a_long_file_is_read_in_runs_on_both_sides_of_a_gap(tmp_path, monkeypatch):
    monkeypatch.setattr(gathering, "_SAMPLE_CELLS", 1)
    monkeypatch.setattr(bulk, "_CHARACTERS_PER_RUN", 20_000)
    X = np.random.default_rng(0).normal(size=(9000, 4))
    X[3000, 2] = np.nan
    pd.DataFrame(X, columns=list("abcd")).to_csv(tmp_path / "long.csv", index=False)
    with mock.patch.object(bulk.np, "loadtxt", wraps=np.loadtxt) as loadtxt:
        np.testing.assert_array_equal(read(tmp_path / "long.csv").data, X)
    assert sum(len(call.args[0]) for call in loadtxt.call_args_list) > 7000


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32", "Int64", "Float64"])
def test_a_frame_of_numbers_equals_its_cells_as_text(dtype):
    frame = pd.DataFrame({"id": range(20), "size": np.arange(20) ** 2 % 11, "class": [0, 1] * 10})
    found, expected = as_dataset(frame.astype(dtype)), as_dataset(frame.astype(str))
    np.testing.assert_array_equal(found.data, expected.data)
    np.testing.assert_array_equal(found.target, expected.target)
    assert found.notes == expected.notes


def test_infinity_in_a_frame_is_refused_by_its_line():
    with pytest.raises(InputError, match=r"Line 2 has 'inf' in column 'a'.*change the frame"):
        as_dataset(pd.DataFrame({"a": [0.5, np.inf], "b": [1.5, 2.5]}))
