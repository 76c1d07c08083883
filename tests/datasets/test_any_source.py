import numpy as np
import pandas as pd
import pytest

from featx_lib.datasets import as_dataset
from featx_lib.errors import InputError


def test_a_data_frame_is_read_like_a_file_and_keeps_every_bit():
    lengths = np.random.default_rng(0).normal(size=6) * 1e-7
    frame = pd.DataFrame(
        {
            "id": list("uvwxyz"),
            "day": pd.date_range("2020-01-01", periods=6),
            0: lengths,
            "count": pd.array([1, None, 7, 7, 3, 1], dtype="Int64"),
            "soil": pd.Categorical(["clay", "sand"] * 3),
            "class": list("aaabbb"),
        }
    )
    data = as_dataset(frame)
    assert data.feature_names == ("0", "count", "soil=clay", "soil=sand")
    assert (data.data[:, 0] == lengths).all() and np.isnan(data.data[1, 1])
    assert data.target.tolist() == list("aaabbb")
    again = as_dataset(frame.iloc[::-1, ::-1], like=data)
    np.testing.assert_array_equal(again.data, data.data[::-1])


def test_a_known_set_can_lose_its_classes_or_get_groups():
    data = as_dataset("iris", target="", groups=np.arange(150) // 10)
    assert data.target is None and data.groups.max() == 14


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("iris", {"target": "species"}, "no column 'species'"),
        ("irs", {}, "Did you mean 'iris'"),
        ([[1, 2], [3]], {}, "one size"),
        ([["a", "b"]], {}, "real numbers"),
        ([1, 2, 3], {}, r"shape \(3,\)"),
        ([[1, np.inf]], {}, r"infinite at \[0, 1\]"),
        (np.eye(3), {"target": [0, 1]}, "each of the 3 samples"),
        (np.eye(3), {"groups": ["a", None, "b"]}, "missing at 1"),
        (np.ones((900, 2)), {"target": np.arange(900) % 30 / 10}, "a measurement"),
        (pd.DataFrame(np.eye(2), columns=["a", "a"]), {}, "a name of its own"),
    ],
)
def test_unusable_input_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        as_dataset(data, **options)


def test_durations_are_left_out_as_times_are():
    frame = pd.DataFrame({"x": np.arange(9) / 7, "wait": pd.to_timedelta([0, 1, 2] * 3, "D")})
    assert as_dataset(frame).feature_names == ("x",)
