"""Reading a clean table, against pandas, which takes its layout on trust."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.harness import Peer, race
from benchmarks.survey_inputs import table
from featx_lib.datasets import read


def with_pandas(path):
    return pd.read_csv(path).drop(columns="label").to_numpy()


def race_table(n_rows, width):
    X, y = table(n_rows, width, 5)
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        pd.DataFrame(X).add_prefix("x").assign(label=y).round(6).to_csv(path, index=False)
        race(
            f"Reading a CSV file, {n_rows:,} x {width:,}",
            lambda: read(path).data,
            [Peer("pandas", partial(with_pandas, path), 1)],
            lambda values: f"mean {values.mean():.9f}",
        )


def races():
    race_table(100_000, 32)
    race_table(200, 10_000)
