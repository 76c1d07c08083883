"""Gather a table's cells into columns of numbers or of coded text, a block of rows at a time.

The first rows settle what each column holds. A later cell that does not fit is an error.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from featx_lib.datasets.files.bulk import read_run
from featx_lib.datasets.files.columns import Column, Numbers, Text, Unused, ambiguity, proven_mark
from featx_lib.datasets.files.grid import Grid
from featx_lib.datasets.files.numerals import DATE, NUMBER, QUANTITY, is_gap, is_number
from featx_lib.datasets.files.options import Options, check_size
from featx_lib.errors import InputError

MAX_CATEGORIES = 50
_SAMPLE_CELLS = 200_000
_BLOCK_CELLS = 5_000  # Small enough to stay in the processor's cache while it is transposed.
_PLAIN_NUMBERS = re.compile(r"(?:(?:-?[0-9]++(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)?(?:\n|\Z))*+")


def gather(
    grid: Grid, options: Options, settled: dict[str, type[Column]], dot_may_group: bool
) -> tuple[dict[str, Column], np.ndarray]:
    """Read all rows. Return the columns by name, and each row's line number.

    `settled` gives the types that are known beforehand. `dot_may_group` says that the file may come
    from a country where 1.234 is above a thousand.
    """
    width = len(grid.names)
    block = list(islice(grid.rows, max(100, _SAMPLE_CELLS // width)))
    if not block:
        raise InputError("There are no rows of data in it.")
    columns = _plan(grid.names, block, options, settled, dot_may_group)
    all_lines = array("q")
    # Columns that have held only gaps may yet turn out to hold text.
    undecided = {
        i for i, c in enumerate(columns) if isinstance(c, Numbers) and c.name not in settled
    }

    def add(lines: Sequence[int], parts: Iterable[Any]) -> None:
        n_rows = len(all_lines) + len(lines)
        check_size(n_rows * width, "Save a sample of the rows, or fewer columns.")
        for index, part in enumerate(parts):
            if index in undecided and not all(map(is_gap, part)):
                undecided.remove(index)
                if all_lines and not _holds_numbers(_sample(part, options)):
                    late = [(line, [cell]) for line, cell in zip(lines, part, strict=True)]
                    [columns[index]] = _plan([grid.names[index]], late, options, {}, dot_may_group)
                    columns[index].extend(all_lines, [""] * len(all_lines))
            if isinstance(column := columns[index], Numbers) and isinstance(part, np.ndarray):
                column.take(part)
            else:
                column.extend(lines, part)
        all_lines.extend(lines)

    def bare() -> list[bool]:
        return [
            isinstance(column, Numbers) and column.is_bare and index not in undecided
            for index, column in enumerate(columns)
        ]

    while block:
        lines, rows = zip(*block, strict=True)
        add(lines, zip(*rows, strict=True))
        while run := read_run(grid, all_lines[-1], bare()):
            add(*run)
        block = list(islice(grid.rows, max(100, _BLOCK_CELLS // width)))
    return {column.name: column for column in columns}, np.array(all_lines)


def _plan(
    names: list[str],
    block: list[tuple[int, list[str]]],
    options: Options,
    settled: dict[str, type[Column]],
    dot_may_group: bool,
) -> list[Column]:
    columns: list[Column] = []
    samples: dict[str, Counter[str]] = {}
    has_identifier = False
    for name, cells in zip(names, zip(*(row for _, row in block), strict=True), strict=True):
        sample = _sample(cells, options)
        kind = settled.get(name) or (Numbers if _holds_numbers(sample) else None)
        is_prose = len(sample) > max(MAX_CATEGORIES, len(block) / 2)
        if kind is Numbers:
            samples[name] = sample
            columns.append(Numbers(name, options.decimal or "", options.missing))
        elif kind is Unused:
            columns.append(Unused(name, "asked"))
        elif kind is None and name not in options.keep and _holds_dates(sample):
            columns.append(Unused(name, "it holds dates or times"))
        elif kind is None and name not in options.keep and is_prose and has_identifier:
            columns.append(Unused(name, "its text differs from row to row"))
        else:
            has_identifier |= is_prose
            columns.append(Text(name, options.missing))
    if not options.decimal:
        _settle_decimals(columns, samples, block, dot_may_group)
    return columns


def _sample(cells: Sequence[str], options: Options) -> Counter[str]:
    """Count the cells that are not gaps."""
    sample = Counter(map(str.strip, cells if options.missing else _telling(cells)))
    for gap in [cell for cell in sample if is_gap(cell) or cell in options.missing]:
        del sample[gap]
    return sample


def _telling(cells: Sequence[str]) -> Sequence[str]:
    """Cut a column of plain numbers down to one cell that says as much about its decimal mark."""
    text = "\n".join(cells)
    if not _PLAIN_NUMBERS.fullmatch(text) or text.count("\n") >= len(cells):
        return cells
    if "." not in text:
        return ()
    return next(([cell] for cell in cells if cell and not NUMBER[","].fullmatch(cell)), cells)


def _holds_dates(sample: Counter[str]) -> bool:
    return sum(bool(DATE.fullmatch(cell)) for cell in sample) * 2 > len(sample)


def _holds_numbers(sample: Counter[str]) -> bool:
    """Whether the column is meant as numbers, even if a few of its cells are not."""
    words = [cell for cell in sample if not is_number(cell)]
    if not words:
        return True
    share = sum(sample[word] for word in words) / sample.total()
    is_a_scale = len(sample) <= min(12, sample.total() / 4) and share >= 0.05  # 0, 1, 2, "3+"
    are_measurements = len(sample) > 12 and all(map(QUANTITY.fullmatch, words))
    are_few = share <= 0.2 or len(words) <= min(3, len(sample) / 3)
    return not is_a_scale and (are_few or are_measurements)


def _settle_decimals(
    columns: list[Column],
    samples: dict[str, Counter[str]],
    block: list[tuple[int, list[str]]],
    dot_may_group: bool,
) -> None:
    """Give each column the decimal mark that its own cells prove, or else that the others do."""
    numbers = {i: column for i, column in enumerate(columns) if isinstance(column, Numbers)}
    for column in numbers.values():
        column.decimal = proven_mark(samples[column.name])
    proven = {column.decimal for column in numbers.values()} - {""}
    for index, column in numbers.items():
        if column.decimal:
            continue
        doubts = [c for c in samples[column.name] if is_number(c) and ("," in c or "." in c)]
        has_comma = any("," in cell for cell in doubts)
        trusts_dots = not dot_may_group and "," not in proven
        if not doubts and len(proven) != 1:
            column.unproven = "," if trusts_dots else ".,"
        if not has_comma and trusts_dots:
            column.decimal = "."
        elif len(proven) == 1 or not doubts:
            column.decimal = max(proven, default=".")
        else:
            raise ambiguity(column.name, doubts[0], ((line, row[index]) for line, row in block))
