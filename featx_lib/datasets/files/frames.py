"""Gather a data frame's columns as a file's are, without spelling out those that hold numbers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from featx_lib._numeric.threads import row_chunks
from featx_lib.datasets.files.columns import Column, Numbers
from featx_lib.datasets.files.gathering import gather
from featx_lib.datasets.files.grid import Grid, tidy
from featx_lib.datasets.files.options import Options, check_size
from featx_lib.datasets.files.rows import Row
from featx_lib.errors import InputError

_CELLS_PER_CHUNK = 100_000


def frame_grid(frame: pd.DataFrame) -> Grid:
    """Return the frame's header alone. `gather_frame` reads the cells."""
    names = [tidy(str(name)) for name in frame.columns]
    if not names or len(set(names)) < len(names):
        raise InputError("The data frame needs columns, each with a name of its own.")
    return Grid(names, has_header=True, rows=iter(()))


def gather_frame(
    frame: pd.DataFrame, names: list[str], options: Options, settled: dict[str, type[Column]]
) -> tuple[dict[str, Column], np.ndarray]:
    """Return what `gather` would for a file of the frame's cells, under the header `names`."""
    check_size(frame.size, "Pass a sample of the rows, or fewer columns.")
    columns: dict[str, Column] = {}
    for name, (_, series) in zip(names, frame.items(), strict=True):
        if len(series) and series.dtype.kind in "iuf" and settled.get(name, Numbers) is Numbers:
            values = series.to_numpy(float, na_value=np.nan)
            if not np.isinf(values).any():  # `gather` words the refusal
                column = columns[name] = Numbers(name, ".", ())
                column.take(values)
    if places := [place for place, name in enumerate(names) if name not in columns]:
        rest = Grid([names[place] for place in places], True, _text_rows(frame.iloc[:, places]))
        columns |= gather(rest, options, settled, dot_may_group=False)[0]
    return {name: columns[name] for name in names}, np.arange(1, len(frame) + 1)


def _text_rows(frame: pd.DataFrame) -> Iterator[Row]:
    for chunk in row_chunks(len(frame), _CELLS_PER_CHUNK // frame.shape[1]):
        block = frame.iloc[chunk].astype(object)
        for line, row in enumerate(block.where(block.notna(), "").to_numpy(), chunk.start + 1):
            yield line, list(map(str, row))
