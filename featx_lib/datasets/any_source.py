"""One way in for a set's name, a path, a data frame or arrays, with missing values kept."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from featx_lib.datasets.catalog import CATALOG, check_sources, load
from featx_lib.datasets.dataset import Dataset, Kind
from featx_lib.datasets.files.labels import describe_classes
from featx_lib.datasets.files.options import Options
from featx_lib.datasets.files.tables import read_table, read_table_like
from featx_lib.datasets.user_files import read, shaped_like
from featx_lib.errors import InputError

__all__ = ["as_dataset"]


def as_dataset(
    data: Any,
    *,
    target: Any = None,
    groups: Any = None,
    kind: Kind | None = None,
    like: Dataset | None = None,
) -> Dataset:
    """Take a known set's name, a path, a data frame, an array or a `Dataset`. NaN is kept.

    `target` and `groups` each name a column, or give one value a sample; ``target=""`` means no
    classes. A data frame's columns are treated as a file's are, and `kind` and `like` are as in
    `read`.

    >>> as_dataset(pd.DataFrame({"a": [0.5, None], "b": [1.5, 2.5]}), target=["x", "y"]).data
    array([[0.5, 1.5],
           [nan, 2.5]])
    """
    labels = {part: v for part, v in {"target": target, "groups": groups}.items() if v is not None}
    values = {part: v for part, v in labels.items() if not np.isscalar(v)}
    columns: dict[str, Any] = {part: "" if part in values else str(v) for part, v in labels.items()}
    if isinstance(data, pd.DataFrame):
        dataset = _from_frame(data, Options(decimal=".", **columns), like)
    elif isinstance(data, str | os.PathLike) and data not in CATALOG:
        check_sources([data] if isinstance(data, str) else [])
        dataset = read(data, kind=kind, like=like, **columns)
    else:
        dataset = _without_columns(data, columns)
    if kind == "signals" and dataset.kind == "table":
        dataset = replace(dataset, kind=kind)
    for part, given in values.items():
        dataset = _with_labels(dataset, part, given)
    return shaped_like(dataset, like) if like else dataset


def _from_frame(frame: pd.DataFrame, options: Options, like: Dataset | None) -> Dataset:
    try:
        return read_table_like(frame, options, like) if like else read_table(frame, options)
    except InputError as error:
        if "::" not in str(error):
            raise
        raise InputError(
            f"{error} A data frame has no path: pass target= or groups=, or change the frame."
        ) from None


def _without_columns(data: Any, columns: dict[str, Any]) -> Dataset:
    if isinstance(data, str):
        data = load(data)
    dataset = data if isinstance(data, Dataset) else _from_array(data)
    for part, name in columns.items():
        if name:
            raise InputError(
                f"There is no column {name!r} to take the {part} from: only files and data frames "
                "have such columns. Leave it out, or in Python give one value a sample."
            )
    return replace(dataset, target=None) if columns.get("target") == "" else dataset


def _from_array(data: Any) -> Dataset:
    try:
        samples = np.asarray(data)
        samples = samples if samples.dtype.kind in "uif" else samples.astype(float, casting="safe")
    except TypeError, ValueError:
        raise InputError(
            "The samples must be a dense array of real numbers. Put a table with text in a data "
            "frame, and give images or signals one size."
        ) from None
    if not samples.size or not (samples.ndim in (2, 3) or samples.shape[3:] == (3,)):
        raise InputError(
            f"The samples have shape {samples.shape}. Give rows (n, columns), or images (n, h, w) "
            "or (n, h, w, 3)."
        )
    if np.isinf(samples).any():
        place = np.argwhere(np.isinf(samples))[0].tolist()
        raise InputError(f"The samples are infinite at {place}. Put a number or NaN there.")
    return Dataset("the array", "table" if samples.ndim == 2 else "images", samples)


def _with_labels(dataset: Dataset, part: str, given: Any) -> Dataset:
    values = np.asarray(given)
    if values.shape != (len(dataset.data),):
        raise InputError(
            f"{part} has shape {values.shape}, but needs one value for each of the "
            f"{len(dataset.data):,} samples."
        )
    if pd.isna(values).any():
        raise InputError(
            f"{part} is missing at {pd.isna(values).argmax()}. Leave out such samples."
        )
    if values.dtype.kind not in "biu":
        values = values.astype(str)
    if part == "groups":
        return replace(dataset, groups=values)
    note = describe_classes("The array of labels", values)
    return replace(dataset, target=values, notes=(*dataset.notes, note))
