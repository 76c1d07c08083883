"""The three kinds of column, which take a table's cells a block at a time."""

import math
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from featx_lib.datasets.files.grid import tidy
from featx_lib.datasets.files.numerals import NUMBER, QUANTITY, is_number, to_number
from featx_lib.errors import InputError


@dataclass
class Numbers:
    """A column of numbers, with NaN for gaps.

    Until a cell shows its decimal mark, `unproven` has the marks that cannot be read on trust.
    """

    name: str
    decimal: str
    missing: Collection[str]
    unproven: str = ""
    _store: array = field(default_factory=lambda: array("d"))
    _needs_reading: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether `float` alone has been enough for every cell so far."""
        is_dot = self.decimal == "." and "." not in self.unproven
        return is_dot and not self.missing and not self._needs_reading

    @property
    def values(self) -> np.ndarray:
        return np.frombuffer(self._store)

    def take(self, values: np.ndarray) -> None:
        """Add float64 values that need no reading."""
        self._store.frombytes(values.tobytes())

    def extend(self, lines: Sequence[int], cells: Sequence[str]) -> None:
        text = "".join(cells)
        if any(mark in text for mark in self.unproven):
            self._settle(lines, cells)
        try:
            if "_" in text:  # `float` would read 2024_01 as 202401
                raise ValueError
            block = self._plain(cells)
        except ValueError:
            self._needs_reading = True
            block = [self._one(*place) for place in zip(lines, cells, strict=True)]
        if not math.isfinite(sum(block)) and any(map(math.isinf, block)):
            first = [*map(math.isinf, block)].index(True)
            raise self._refusal(lines[first], cells[first].strip())
        self._store.fromlist(block)

    def _settle(self, lines: Sequence[int], cells: Sequence[str]) -> None:
        numbers = [c for c in map(str.strip, cells) if is_number(c) and c not in self.missing]
        if mark := proven_mark(numbers):
            self.decimal, self.unproven = mark, ""
        elif doubts := [cell for cell in numbers if set(cell) & set(self.unproven)]:
            raise ambiguity(self.name, doubts[0], zip(lines, cells, strict=True))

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


def proven_mark(cells: Collection[str]) -> str:
    """Return the decimal mark with which more of the cells are numbers, or ""."""
    dots, commas = (sum(map(bool, map(NUMBER[mark].fullmatch, cells))) for mark in ".,")
    return "" if dots == commas else "." if dots > commas else ","


def ambiguity(name: str, doubt: str, cells: Iterable[tuple[int, str]]) -> InputError:
    line = next(line for line, cell in cells if cell.strip() == doubt)
    return InputError(
        f"Line {line} has {doubt!r} in column {name!r}, and the file does not show whether the "
        "mark is for decimals or for thousands. Add ::decimal=. or ::decimal=, to the path."
    )
