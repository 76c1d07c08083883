"""Read a CSV file or a worksheet: give each column its part, and encode the features."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from featx_lib.datasets.dataset import Dataset, TableLayout
from featx_lib.datasets.files.columns import Column, Numbers, Text, Unused
from featx_lib.datasets.files.encoding import Features, encode
from featx_lib.datasets.files.frames import frame_grid, gather_frame
from featx_lib.datasets.files.gathering import MAX_CATEGORIES, gather
from featx_lib.datasets.files.grid import Grid, find_grid, tidy
from featx_lib.datasets.files.labels import (
    TARGET_NAMES,
    describe_classes,
    guess_target,
    is_whole,
    labels_of,
)
from featx_lib.datasets.files.options import Options, listing
from featx_lib.datasets.files.rows import open_text, sheet_rows, text_rows
from featx_lib.errors import InputError, unknown_name

SHEET_SUFFIXES = (".xlsx", ".xlsm")
TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")

type Table = Path | pd.DataFrame

_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|date|timestamp)|id[\W_].*|index|row|no\.|nr\.?|#|unnamed: 0)|.*[a-z](Id|ID)"
)


@contextmanager
def open_grid(
    path: Table, options: Options, expected: list[str], notes: list[str]
) -> Iterator[Grid]:
    if not isinstance(path, Path):
        notes.append("Read a data frame. Its lines are its rows, counted from 1.")
        yield frame_grid(path)
        return
    names = {name.lower() for name in expected}
    if path.suffix.lower() in SHEET_SUFFIXES:
        with closing(sheet_rows(path, options, notes)) as rows:
            yield find_grid(rows, options.header, names, True, notes)
        return
    with open_text(path, options, notes) as lines:
        grid = find_grid(text_rows(lines), options.header, names, False, notes)
        grid.source = lines
        yield grid


def has_semicolons(notes: list[str]) -> bool:
    """Spreadsheets separate cells with semicolons where the comma is the decimal mark."""
    return "semicolons" in notes[0]


def _gather(
    table: Table, grid: Grid, options: Options, settled: dict[str, type[Column]], notes: list[str]
) -> tuple[dict[str, Column], np.ndarray]:
    if isinstance(table, Path):
        return gather(grid, options, settled, has_semicolons(notes))
    return gather_frame(table, grid.names, options, settled)


def column_named(name: str, names: list[str]) -> str:
    """Find a column by its name, in any case, or by its number from 1."""
    name = tidy(name)
    by_number = {str(number): known for number, known in enumerate(names, start=1)}
    aliases = by_number | {known.lower(): known for known in names}
    if name not in names and name.lower() not in aliases:
        raise unknown_name("column", name, names)
    return name if name in names else aliases[name.lower()]


def read_table(path: Table, options: Options) -> Dataset:
    notes: list[str] = []
    with open_grid(path, options, [], notes) as grid:
        names = grid.names
        groups = column_named(options.groups, names) if options.groups else None
        settled: dict[str, type[Column]] = {column_named(n, names): Unused for n in options.ignore}
        target = _named_target(
            options, [n for n in names if n not in settled and n != groups], names
        )
        settled |= {name: Text for name in (target, groups) if name}
        columns, lines = _gather(path, grid, options, settled, notes)

    keep = {column_named(name, names) for name in options.keep}
    reasons = {n: _why_unused(c) for n, c in columns.items() if n not in (target, groups, *keep)}
    free = [name for name in names if name not in (target, groups) and not reasons.get(name)]
    if target is None and options.target is None:
        target = guess_target([columns[name] for name in free])
        guess = f"took {target!r}" if target else "found no column of classes"
        notes.append(f"No target was named: {guess}. ::target=NAME chooses, ::target= has none.")
    features = _choose_features([columns[name] for name in free if name != target], keep, reasons)
    notes += [f"Column {name!r}: left out, as {why}." for name, why in reasons.items() if why]
    if not features:
        raise InputError(f"No column holds numbers or categories. {' '.join(notes)}")

    labels, rows = _labels(columns, target, groups, lines, notes)
    extras = {"line": lines[rows]} | {k: v[rows] for k, v in _identifier(columns, reasons).items()}
    data, feature_names = encode(columns, features, rows, len(extras["line"]), notes)
    return Dataset(
        _name_of(path),
        "table",
        data,
        labels.get("target"),
        labels.get("groups"),
        feature_names=feature_names,
        extras=extras,
        notes=tuple(notes),
        layout=TableLayout(tuple(names), features, target),
    )


def read_table_like(path: Table, options: Options, like: Dataset) -> Dataset:
    """Read every row into the features of `like`."""
    known = like.feature_names or tuple(f"column {i + 1}" for i in range(like.data[0].size))
    layout = like.layout or TableLayout(known, dict.fromkeys(known))
    notes: list[str] = []
    with open_grid(path, options, list(layout.features), notes) as grid:
        grid.names = _matched_names(grid, layout)
        settled: dict[str, type[Column]] = dict.fromkeys(grid.names, Unused)
        settled |= {n: Numbers if levels is None else Text for n, levels in layout.features.items()}
        identifier = next((name for name in grid.names if _IDENTIFIER.fullmatch(name)), None)
        if identifier and identifier not in layout.features:
            settled[identifier] = Text
        columns, lines = _gather(path, grid, options, settled, notes)
    others = [name for name in columns if name not in layout.features]
    notes += [
        f"Column {name!r}: left out, as it is not a feature of {like.name}." for name in others
    ]
    extras = {"line": lines} | _identifier(columns, dict.fromkeys(others, "unused"))
    data, names = encode(columns, layout.features, slice(None), len(lines), notes)
    return Dataset(
        _name_of(path),
        "table",
        data,
        feature_names=names,
        extras=extras,
        notes=tuple(notes),
        layout=layout,
    )


def _name_of(table: Table) -> str:
    return table.name if isinstance(table, Path) else "the data frame"


def _matched_names(grid: Grid, layout: TableLayout) -> list[str]:
    if not grid.has_header:
        unlabelled = [name for name in layout.columns if name != layout.target]
        for names in (layout.columns, unlabelled, layout.features):
            if len(names) == len(grid.names):
                return list(names)
        raise InputError(
            f"It has {len(grid.names)} columns and no header, but the first file had "
            f"{len(layout.columns)}. Give it the first file's header."
        )
    in_any_case = {name.lower(): name for name in layout.features if name not in grid.names}
    names = [in_any_case.pop(n.lower(), n) if n not in layout.features else n for n in grid.names]
    if absent := [name for name in layout.features if name not in names]:
        raise InputError(
            f"It lacks the first file's columns {listing(absent)}. Add or rename them."
        )
    return names


def _named_target(options: Options, free: list[str], names: list[str]) -> str | None:
    if options.target is not None:
        return column_named(options.target, names) if options.target else None
    named = [name for name in free if name.lower() in TARGET_NAMES]
    if len(named) > 1:
        raise InputError(
            f"The classes could be in any of {listing(named)}. Add ::target=NAME to the path, and "
            "::ignore=NAME for a column that only restates them."
        )
    return named[0] if named else None


def _why_unused(column: Column) -> str:
    """Say why the column can be neither feature nor target, or return ""."""
    if isinstance(column, Unused):
        return column.reason
    override = f"::groups={column.name} splits by it, and ::keep={column.name} makes it a feature"
    if isinstance(column, Text):
        if _IDENTIFIER.fullmatch(column.name):
            return f"it is an identifier ({override})"
        return "it holds only one text" if len(column.factorized()[0]) < 2 else ""
    values = column.values
    if np.isnan(values).all():
        return "it is empty"
    if not is_whole(values):
        return ""
    if _IDENTIFIER.fullmatch(column.name):
        return f"it is an identifier or a date ({override})"
    if len(values) >= 5 and np.ptp(values) == len(values) - 1 == len(np.unique(values)) - 1:
        return f"it numbers the rows (::keep={column.name} makes it a feature)"
    return ""


def _choose_features(columns: list[Column], keep: set[str], reasons: dict[str, str]) -> Features:
    features: Features = {}
    for column in columns:
        if isinstance(column, Numbers):
            features[column.name] = None
        elif isinstance(column, Text):
            levels, codes = column.factorized()
            if column.name in keep or len(levels) <= min(MAX_CATEGORIES, len(codes) * 2 / 3):
                features[column.name] = tuple(levels)
            else:
                reasons[column.name] = (
                    f"it has {len(levels):,} different texts ({listing(levels, 2)})"
                )
    return features


def _labels(
    columns: dict[str, Column],
    target: str | None,
    groups: str | None,
    lines: np.ndarray,
    notes: list[str],
) -> tuple[dict[str, np.ndarray], np.ndarray | slice]:
    """Return the target and the groups, and the rows that have both."""
    labels, usable = {}, np.ones(len(lines), dtype=bool)
    for part, name in {"target": target, "groups": groups}.items():
        if isinstance(column := columns.get(name or ""), Numbers | Text):
            labels[part], is_set = labels_of(column)
            usable &= is_set
            if not usable.any():
                raise InputError(f"Column {name!r} is empty. Fill it in, or name another.")
            if not is_set.all():
                gaps = listing(lines[~is_set].tolist()).replace("'", "")
                notes.append(f"Left out the rows with no {name!r}: lines {gaps}.")
    labels = {part: values[usable] for part, values in labels.items()}
    if target:
        notes.append(describe_classes(f"Column {target!r}", labels["target"]))
    if groups:
        notes.append(f"Column {groups!r}: {len(np.unique(labels['groups'])):,} groups of rows.")
    return labels, slice(None) if usable.all() else usable


def _identifier(columns: dict[str, Column], reasons: dict[str, str]) -> dict[str, np.ndarray]:
    """The first unused column that tells all rows apart, so that results can be matched to them."""
    for name, column in columns.items():
        if reasons.get(name) and not isinstance(column, Unused):
            if isinstance(column, Text) and max(map(len, column.factorized()[0]), default=0) > 64:
                continue
            values, is_set = labels_of(column)
            if is_set.all() and len(np.unique(values)) == len(values):
                return {"id": values}
    return {}
