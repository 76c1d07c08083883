import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from featx_lib.datasets import load, read
from featx_lib.datasets.files import gathering, options
from featx_lib.datasets.files.numerals import to_number
from featx_lib.errors import InputError

PLAIN = "a,b,kind\n1.5,1200,é\n-2.25,30,é\n0.5,45,鸢\n4,7,鸢\n"
VALUES = [[1.5, 1200], [-2.25, 30], [0.5, 45], [4, 7]]
GERMAN = PLAIN.replace(",", ";").replace(".", ",")
PEOPLE = """id,seen,weight,site,remark,diagnosis
p1,2024-01-15,61.5,north,first visit,ill
p2,2024-01-15,,south,came late,well
p3,2024-02-03,80.25,north,none at all,
p4,2024-02-03,72,,second visit,ill
p5,2024-03-09,55,south,left early,well
p6,2024-03-09,90,north,by phone,well
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    return save


FORMS = {
    "plain": PLAIN,
    "byte-order mark": "\ufeff" + PLAIN,
    "windows lines": PLAIN.replace("\n", "\r\n"),
    "old mac lines": PLAIN.replace("\n", "\r"),
    "tabs": PLAIN.replace(",", "\t"),
    "aligned": PLAIN.replace(",", "   "),
    "padded": PLAIN.replace(",", " , "),
    "decimal commas": GERMAN,
    "thousands dot": GERMAN.replace("1200", "1.200"),
    "thousands comma": PLAIN.replace("1200", '"1,200"'),
    "separator line": "sep=;\n" + GERMAN,
    "title": "Plants, as measured\n\n" + PLAIN,
    "padded title": "Plants,,\nYear,2024,\n,,\n" + PLAIN,
    "units": PLAIN.replace("kind\n", "kind\ncm,g,\n"),
    "empty rows": PLAIN.replace("é\n", "é\n,,\n\n"),
    "trailing delimiter": PLAIN.replace("\n", ",\n"),
    "footnote": PLAIN + "Total,1282,\nSource: our survey\n",
    "two files joined": PLAIN.replace("0.5,", "a,b,kind\n0.5,"),
    "commented header": "# " + PLAIN,
    "combining accent": PLAIN.replace("é", "e\u0301", 1),
    "trailing minus": PLAIN.replace("-2.25", "2.25-"),
    "true minus and currency": PLAIN.replace("-", "−").replace("30", "$30"),
}


@pytest.mark.parametrize("form", FORMS)
def test_one_table_however_it_is_saved(saved, form):
    table = read(saved(FORMS[form]))
    assert table.feature_names == ("a", "b")
    assert table.data.tolist() == VALUES
    assert table.target.tolist() == ["é", "é", "鸢", "鸢"]


@pytest.mark.parametrize("text", [PLAIN, GERMAN])
def test_no_header(saved, text):
    table = read(saved(text.split("\n", 1)[1]))
    assert (table.feature_names, table.data.tolist()) == (("column 1", "column 2"), VALUES)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("name", ["iris", "wine", "sonar", "vehicle"])
def test_what_pandas_writes(tmp_path, name, index, header):
    known = load(name)
    frame = pd.DataFrame(known.data).assign(kind=known.target)
    frame.to_csv(tmp_path / "t.csv", index=index, header=header)
    table = load(tmp_path / "t.csv")
    assert_array_equal(table.data, known.data)
    assert_array_equal(table.target, known.target)


def test_what_numpy_writes_with_the_classes_first(tmp_path):
    wine = load("wine")
    codes = np.unique(wine.target, return_inverse=True)[1]
    np.savetxt(tmp_path / "t.txt", np.column_stack([codes, wine.data]))
    table = read(tmp_path / "t.txt")
    assert_array_equal(table.data, wine.data)
    assert_array_equal(table.target, codes)


def test_wavelengths_are_a_header(saved):
    table = read(saved("400,402,404\n0.3,0.1,0.2\n0.5,0.9,0.4\n"), kind="signals")
    assert (table.kind, table.data.shape, table.target) == ("signals", (2, 3), None)


def test_years_are_a_header(saved):
    assert read(saved("name,2020,2021\nA,3.5,1\nB,4,7.5\n")).feature_names == ("2020", "2021")


def test_one_column_with_decimal_commas(saved):
    assert read(saved("mV\n1,5\n-2,25\n7,5\n")).data.tolist() == [[1.5], [-2.25], [7.5]]


def test_each_column_gets_its_part_and_a_note(saved):
    table = read(saved(PEOPLE))
    nan = np.nan
    assert table.feature_names == ("weight", "site=north", "site=south")
    assert_array_equal(
        table.data, [[61.5, 1, 0], [nan, 0, 1], [72, nan, nan], [55, 0, 1], [90, 1, 0]]
    )
    assert table.extras["line"].tolist() == [2, 3, 5, 6, 7]
    assert table.extras["id"].tolist() == ["p1", "p2", "p4", "p5", "p6"]
    for name in table.layout.columns:
        assert any(note.startswith(f"Column {name!r}") for note in table.notes)
    assert "Left out the rows with no 'diagnosis': lines 4." in table.notes


def test_options_follow_the_path(saved):
    table = read(saved(PEOPLE) + "::Site::groups=seen::ignore=diagnosis")
    assert (table.feature_names, set(table.target)) == (("weight",), {"north", "south"})
    assert table.groups[0] == "2024-01-15"
    assert read(saved(PLAIN) + "::target=").feature_names == ("a", "b", "kind=é", "kind=鸢")
    assert read(saved(PLAIN.replace("30", "-999")), missing="-999").data[1, 1] != -999


def test_load_never_hands_over_a_gap(saved):
    with pytest.warns(UserWarning, match="Left out 2 of the 5"):
        table = load(saved(PEOPLE))
    assert table.data[:, 0].tolist() == [61.5, 55, 90]
    assert table.target.tolist() == ["ill", "well", "well"]
    with pytest.raises(InputError, match=r"3 of the 4.*::ignore=NAME.*'b'"):
        load(saved("a,b,class\n1.5,,x\n2,,y\n7,,x\n9,3,y\n"))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["1.0", "2.0", "NA", "1"], [1, 2, 1]),
        (["NA", "EU", "NA", "EU"], ["NA", "EU", "NA", "EU"]),
        (["01", "1", "01", "1"], ["01", "1", "01", "1"]),
        (["sum", "max", "max", "sum"], ["sum", "max", "max", "sum"]),
    ],
)
def test_labels_keep_their_meaning(saved, labels, expected):
    rows = "".join(f"{label},{index}.5\n" for index, label in enumerate(labels))
    assert read(saved("label,x\n" + rows)).target.tolist() == expected


def test_look_alike_labels_are_pointed_out(saved):
    notes = " ".join(read(saved("x,class\n1.5,Oak\n2,oak\n7,elm\n9,elm\n")).notes)
    assert "'Oak', 'oak' look alike" in notes


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        ("a;class\n1.234;x\n2.500;y\n", "", r"Line 2 has '1.234'.*::decimal="),
        ('a,class\n"1,234",x\n12,y\n', "", r"Line 2 has '1,234'.*::decimal="),
        (PLAIN.replace("30", "<30"), "", r"Line 3 has '<30' in column 'b'.*::missing=<30"),
        (PLAIN.replace("30", "inf"), "", "Line 3 has 'inf'"),
        (PLAIN.replace("30,", "30,1,"), "", "Line 3 has 4 cells"),
        (PLAIN.replace("30,", ""), "", "Line 3 has 2 cells"),
        (PLAIN.replace("1200,", '1200,"'), "", "Line 2.*quotation mark"),
        ("u,v,x\na,c,1.5\na,d,2\nb,c,7\nb,d,9\n", "", "any of 'u', 'v'"),
        ("x,y\n" + "".join(f"{i}.5,{i}.25\n" for i in range(30)), "::y", "not a class"),
        (PLAIN, "::knid", "Did you mean 'kind'"),
        (PLAIN, "::decimals=,", "Did you mean 'decimal'"),
        (PLAIN, "::size=big", "such as 64x48"),
        (PLAIN, "::encoding=nonsense", "not text in the encoding"),
        ("5.1,oops,1.4\n4.9,3,1.4\n4.7,3.2,1.3\n4.6,3.1,1.5\n", "", "Line 1 has 'oops'"),
        ("", "", "no rows"),
        ("a,b\n", "", "no rows"),
    ],
)
def test_refusals_name_the_cause(saved, text, suffix, message):
    with pytest.raises(InputError, match=message):
        read(saved(text) + suffix)


@pytest.mark.parametrize("spelling", ["{}.5 kg", "{},5°C", "<0.{}", "{} µm"])
def test_measurements_are_not_dropped_as_free_text(saved, spelling):
    rows = "".join(f"{i / 7};{spelling.format(i)};{i}b;{'ab'[i % 2]}\n" for i in range(20))
    path = saved("x;size;flat;class\n" + rows)
    with pytest.raises(InputError, match=r"Line 2 .* 'size'.* unit in the header"):
        read(path)
    assert read(path, ignore="size").feature_names == ("x",)


def test_the_suggested_options_work(saved):
    path = saved("a;class\n1.234;é\n2.500;y\n", encoding="cp1252")
    with pytest.raises(InputError, match="::encoding=cp1252"):
        read(path)
    assert read(path + "::encoding=cp1252::decimal=,").data.tolist() == [[1234], [2500]]
    assert read(path, encoding="cp1252", decimal=".").data.tolist() == [[1.234], [2.5]]


def test_rows_past_the_sample_are_read_and_checked(saved, monkeypatch):
    monkeypatch.setattr(gathering, "_SAMPLE_CELLS", 1)
    monkeypatch.setattr(gathering, "_BLOCK_CELLS", 1)
    text = "x,kind\n" + "".join(f"{i}.5,{'ab'[i > 250]}\n" for i in range(350))
    table = read(saved(text))
    assert_array_equal(table.data[:, 0], np.arange(350) + 0.5)
    assert np.sum(table.target == "b") == 99
    with pytest.raises(InputError, match="Line 352 has '1,5'"):
        read(saved(text + '"1,5",a\n'))
    monkeypatch.setattr(options, "MAX_VALUES", 500)
    with pytest.raises(InputError, match="more than 500 values"):
        read(saved(text))


@pytest.fixture
def short_sample(monkeypatch):
    monkeypatch.setattr(gathering, "_SAMPLE_CELLS", 1)


@pytest.mark.parametrize("delimiter", ";\t")
def test_a_late_decimal_mark_must_prove_itself_too(saved, short_sample, delimiter):
    text = f"a{delimiter}b\n" + f"0{delimiter}7\n" * 300
    with pytest.raises(InputError, match=r"Line 302 has '1,800'.*::decimal="):
        read(saved(f"{text}1,800{delimiter}7\n"), target="")
    table = read(saved(f"{text}1,800{delimiter}7\n0,25{delimiter}7\n"), target="")
    assert table.data[-2:, 0].tolist() == [1.8, 0.25]


@pytest.mark.parametrize("late", ["checked,2.5\nopen,2.5\n" * 3, "2024-01-15,2.5\n", "7,2.5\n"])
def test_a_column_that_starts_empty_is_read_as_in_a_short_file(saved, monkeypatch, late):
    path = saved("note,x\n" + ",1.5\n" * 300 + late)
    expected = read(path, target="")
    monkeypatch.setattr(gathering, "_SAMPLE_CELLS", 1)
    found = read(path, target="")
    assert_array_equal(found.data, expected.data)
    assert found.notes == expected.notes


ENDINGS = ["Total ,9,9,9,9", "Total (n=8),9,9,9,9", "Subtotal,9,9,9,9", "Confidential,,,,"]


@pytest.mark.parametrize("ending", [*ENDINGS, "Source: survey, 2020", "\ufeffid,a,b,c,d"])
def test_closing_lines_are_not_samples(saved, ending):
    text = "id,a,b,c,d\n" + "".join(f"p{i},{i}.5,1.5,2.5,3.5\n" for i in range(8))
    table = read(saved(text + ending))
    assert table.data.shape == (8, 4)
    assert any(note.startswith("Skipped line 10") for note in table.notes)


def test_a_stray_cell_or_byte_is_refused_by_its_line(saved):
    text = "a,b\n" + "".join(f"{i}.5,1.5\n" for i in range(30))
    with pytest.raises(InputError, match="Line 32 has '2024_01'"):
        read(saved(text + "2024_01,1.5\n"))
    with pytest.raises(InputError, match="Line 32 is not text"):
        read(saved(text + "ê,1.5\n", encoding="cp1252"))


def test_a_second_file_takes_the_first_one_s_columns(saved):
    first = read(saved(PEOPLE))
    text = "Site;other;weight;id\nsouth;1;70,5;q1\neast;2;;q2\n;3;1;q3\n"
    second = read(saved(text, "new.csv"), like=first)
    assert_array_equal(second.data, [[70.5, 0, 1], [np.nan, 0, 0], [1, np.nan, np.nan]])
    assert second.extras["id"].tolist() == ["q1", "q2", "q3"]
    assert len(read(saved(PEOPLE), like=first).data) == 6
    with pytest.raises(InputError, match=r"lacks .* 'site'"):
        read(saved("weight,height\n1,2\n"), like=first)


@pytest.mark.parametrize("text", ["b,a\n2,1.5\n", "1.5,2\n", "1.5,2,é\n", "a,b,kind\n1.5,2,\n"])
def test_a_second_file_of_one_row(saved, text):
    assert read(saved(text, "new.csv"), like=read(saved(PLAIN))).data.tolist() == [[1.5, 2]]


def test_rows_become_images_of_a_given_size(saved):
    path = saved("0,9,0,7,0,3\n4,0,8,0,2,1\n")
    with pytest.raises(InputError, match="::size="):
        load(path + "::target=", "images")
    assert load(path + "::target=::size=2x3", "images").data[1].tolist() == [[4, 0, 8], [0, 2, 1]]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Data")
    day = datetime.date(2024, 1, 2)
    for row in (
        ["Survey"],
        [],
        ["when", "a", "b", "class"],
        [day, 1.234, "1,5", 1],
        [day, 2.125, None, 2],
    ):
        sheet.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    table = read(tmp_path / "t.xlsx")
    assert_array_equal(table.data, [[1.234, 1.5], [2.125, np.nan]])
    assert (table.target.tolist(), table.extras["line"].tolist()) == ([1, 2], [4, 5])
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        read(tmp_path / "t.xlsx", sheet="Dta")


@pytest.mark.parametrize("name", ["t.xlsx", "t.npz", "t.mat", "t.pkl", "t.png", "t.wav"])
def test_a_file_that_is_not_what_its_name_says(saved, name):
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        read(saved(PLAIN, name))


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_survive_either_convention(value):
    for text in (repr(value), f"{value:,}"):
        assert to_number(text, ".") == value
        assert to_number(text.translate(str.maketrans(".,", ",.")), ",") == value
