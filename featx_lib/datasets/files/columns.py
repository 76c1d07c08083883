"""Gather a table's cells into columns of numbers or of coded text, a block of rows at a time.

The first rows settle what each column holds. A later cell that does not fit is an error.
"""

import math
import re
from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from featx_lib.datasets.files.bulk import read_run
from featx_lib.datasets.files.grid import Grid, tidy
from featx_lib.datasets.files.numerals import DATE, NUMBER, QUANTITY, is_gap, is_number, to_number
from featx_lib.datasets.files.options import Options, check_size
from featx_lib.errors import InputError

MAX_CATEGORIES = 50
_SAMPLE_CELLS = 200_000
_BLOCK_CELLS = 5_000  # Small enough to stay in the processor's cache while it is transposed.
_PLAIN_NUMBERS = re.compile(r"(?:(?:-?[0-9]++(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)?(?:\n|\Z))*+")


@dataclass
class Numbers:
    """A column of numbers, with NaN for gaps."""

    name: str
    decimal: str
    missing: Collection[str]
    _store: array = field(default_factory=lambda: array("d"))
    _needs_reading: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether `float` alone has been enough for every cell so far."""
        return self.decimal == "." and not self.missing and not self._needs_reading

    @property
    def values(self) -> np.ndarray:
        return np.frombuffer(self._store)

    def take(self, values: np.ndarray) -> None:
        """Add float64 values that need no reading."""
        self._store.frombytes(values.tobytes())

    def extend(self, lines: Sequence[int], cells: Sequence[str]) -> None:
        try:
            block = self._plain(cells)
        except ValueError:
            self._needs_reading = True
            block = [self._one(*place) for place in zip(lines, cells, strict=True)]
        if not math.isfinite(sum(block)) and any(map(math.isinf, block)):
            first = [*map(math.isinf, block)].index(True)
            raise self._refusal(lines[first], cells[first].strip())
        self._store.fromlist(block)

    def _plain(self, cells: Sequence[str]) -> list[float]:
        """Convert cells that need no more than `float`, as nearly all do."""
        if self.missing:
            cells = ["" if cell.strip() in self.missing else cell for cell in cells]
        if self.decimal == ",":
            # Spoiling the dots makes `float` refuse a cell with a thousands separator.
            cells = [cell.replace(".", "!").replace(",", ".") for cell in cells]
        if "" in cells:
            self._needs_reading = True
            return [float(cell) if cell else math.nan for cell in cells]
        return list(map(float, cells))

    def _one(self, line: int, cell: str) -> float:
        try:
            return np.nan if cell.strip() in self.missing else to_number(cell, self.decimal)
        except ValueError:
            raise self._refusal(line, cell.strip()) from None

    def _refusal(self, line: int, cell: str) -> InputError:
        if QUANTITY.fullmatch(cell):
            return InputError(
                f"Line {line} has {cell!r} in column {self.name!r}. Write plain numbers, with any "
                f"unit in the header, or add ::missing={cell} or ::ignore={self.name} to the path."
            )
        return InputError(
            f"Line {line} has {cell!r} in column {self.name!r}, which otherwise holds finite "
            f"numbers written as 1234{self.decimal}5. Correct the cell, or add ::missing={cell} "
            f"or ::ignore={self.name} to the path."
        )


@dataclass
class Text:
    """A column of text, held as codes into its distinct spellings."""

    name: str
    missing: Collection[str]
    _codes: array = field(default_factory=lambda: array("i"))
    _spellings: dict[str, int] = field(default_factory=dict)

    def extend(self, lines: Sequence[int], cells: Sequence[str]) -> None:
        known = self._spellings
        self._codes.extend([known.setdefault(cell, len(known)) for cell in cells])

    def factorized(self) -> tuple[list[str], np.ndarray]:
        """Return the sorted distinct values, and each row's index into them or -1 for a gap."""
        tidied = [tidy(spelling) for spelling in self._spellings]
        levels = sorted(set(tidied) - {"", *self.missing})
        index = {level: code for code, level in enumerate(levels)}
        recode = np.array([index.get(value, -1) for value in tidied], dtype=np.int32)
        return levels, recode[np.frombuffer(self._codes, dtype=np.intc)]


@dataclass
class Unused:
    """A column that is not kept, and why."""

    name: str
    reason: str

    def extend(self, lines: Sequence[int], cells: Sequence[str]) -> None:
        pass


Column = Numbers | Text | Unused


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
    while block:
        lines, rows = zip(*block, strict=True)
        all_lines.extend(lines)
        for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
            column.extend(lines, cells)
        while True:
            check_size(len(all_lines) * width, "Save a sample of the rows, or fewer columns.")
            if not (run := _extend_in_bulk(grid, all_lines[-1], columns)):
                break
            all_lines.extend(run)
        block = list(islice(grid.rows, max(100, _BLOCK_CELLS // width)))
    return {column.name: column for column in columns}, np.array(all_lines)


def _extend_in_bulk(grid: Grid, last_line: int, columns: list[Column]) -> range | None:
    """Add a run of ordinary lines, if one follows, and return their numbers."""
    is_float = [isinstance(column, Numbers) and column.is_bare for column in columns]
    if (run := read_run(grid, last_line, is_float)) is None:
        return None
    lines, parts = run
    for column, part in zip(columns, parts, strict=True):
        if isinstance(column, Numbers) and part.dtype == float:
            column.take(part)
        else:
            column.extend(lines, part.tolist())
    return lines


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
        sample = Counter(map(str.strip, cells if options.missing else _telling(cells)))
        for gap in [cell for cell in sample if is_gap(cell) or cell in options.missing]:
            del sample[gap]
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
        dots, commas = (
            sum(map(bool, map(NUMBER[m].fullmatch, samples[column.name]))) for m in ".,"
        )
        marked = any("." in cell or "," in cell for cell in samples[column.name])
        column.decimal = "" if dots == commas or not marked else "." if dots > commas else ","
    proven = {column.decimal for column in numbers.values()} - {""}
    for index, column in numbers.items():
        if column.decimal:
            continue
        doubts = [c for c in samples[column.name] if is_number(c) and ("," in c or "." in c)]
        has_comma = any("," in cell for cell in doubts)
        if not has_comma and not dot_may_group and "," not in proven:
            column.decimal = "."
        elif len(proven) == 1 or not doubts:
            column.decimal = max(proven, default=".")
        else:
            line = next(line for line, row in block if row[index].strip() == doubts[0])
            raise InputError(
                f"Line {line} has {doubts[0]!r} in column {column.name!r}, and the file does not "
                "show whether the mark is for decimals or for thousands. Add ::decimal=. or "
                "::decimal=, to the path."
            )
