"""Find the table among a file's rows: past titles, under its header, and short of footnotes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from featx_lib.datasets.files.numerals import is_gap, is_number, to_number
from featx_lib.datasets.files.options import listing
from featx_lib.datasets.files.rows import Row, TextLines
from featx_lib.errors import InputError

_HEAD = 60
_SUMMARY = re.compile(
    r"\s*(grand |sub-?)?(totals?|sum|mean|average)( ?\(.*\))?:?\s*", re.IGNORECASE
)
_LABELLED_NOTE = re.compile(r"\w+: ")


@dataclass
class Grid:
    """Distinct column names, and the data rows, each with exactly one cell a name."""

    names: list[str]
    has_header: bool
    rows: Iterator[Row]
    source: TextLines | None = None


def tidy(cell: str) -> str:
    """Drop what cannot be seen: stray spaces, and differences between encodings of an accent."""
    return unicodedata.normalize("NFC", " ".join(cell.replace("\ufeff", "").split()))


def find_grid(
    rows: Iterator[Row],
    header_line: int | None,
    expected: Collection[str],
    is_sheet: bool,
    notes: list[str],
) -> Grid:
    """Locate the header, unless `header_line` gives it. A row with an `expected` name is one."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(rows, _HEAD + (header_line or 0)))
    if not head:
        raise InputError("There are no rows in it.")
    start, has_header = _start(head, header_line, expected)
    header = [tidy(cell) for cell in head[start][1]] if has_header else []
    first = start + has_header
    if header_line is None and has_header and _is_units_row(head[first:]):
        notes.append(f"Skipped line {head[first][0]}, which is a second line of the header.")
        first += 1
    if first == len(head):
        raise InputError(f"There are no rows under the header on line {head[start][0]}.")
    notes += [
        f"Skipped line {line}, above the table: {_quote(cells)}." for line, cells in head[:start]
    ]
    notes.append(
        f"Line {head[start][0]} names the columns. If it is data, add ::header=0 to the path."
        if has_header
        else "There is no header, so columns are numbered. If there is one, add ::header=LINE."
    )
    names = _names(header, [cells for _, cells in head[first:]], is_sheet)
    body = _body(
        chain(head[first:], rows), len(names), head[start][1] if header else [], is_sheet, notes
    )
    return Grid(names, has_header, body)


def _quote(cells: list[str]) -> str:
    return listing([cell[:60] for cell in cells if cell.strip()], most=3)


def _filled(cells: list[str]) -> int:
    return len(cells) - list(map(str.strip, cells)).count("")


def _extent(cells: list[str]) -> int:
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def _start(head: list[Row], header_line: int | None, expected: Collection[str]) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether it is a header."""
    table = [cells for _, cells in head]
    if header_line:
        lines = [line for line, _ in head]
        if header_line not in lines:
            raise InputError(f"Line {header_line} is empty, so it cannot be the header.")
        return lines.index(header_line), True
    width = int(np.median([_filled(cells) for cells in table[len(table) // 2 :]]))
    wide = [index for index, cells in enumerate(table) if _filled(cells) * 2 > width]
    if header_line is None:
        for index in wide:
            fullest = all(_filled(table[above]) < _filled(table[index]) for above in range(index))
            if fullest and _is_header(table[index], table[index + 1 :], expected):
                outdone = any(
                    _filled(cells) > _filled(table[index]) and not any(map(is_number, cells))
                    for cells in table[index + 1 : index + 4]
                )
                if not outdone or not any(map(is_number, table[-1])):
                    return index, True
    return next(
        i for i, cells in enumerate(table) if i in wide or any(map(is_number, cells))
    ), False


def _number_columns(body: list[list[str]], width: int) -> list[int]:
    def holds_numbers(index: int) -> bool:
        cells = [row[index] for row in body[-20:] if index < len(row) and not is_gap(row[index])]
        return sum(map(is_number, cells)) * 2 > len(cells)

    return [index for index in range(min(width, 200)) if holds_numbers(index)]


def _is_header(cells: list[str], body: list[list[str]], expected: Collection[str]) -> bool:
    if any(tidy(cell).lower() in expected and not is_number(cell) for cell in cells):
        return True
    columns = _number_columns(body, len(cells))
    if not columns:
        recurs = any(a == b and a for row in body for a, b in zip(cells, row, strict=False))
        return not recurs and not any(map(is_number, cells))
    numbers = [index for index in columns if is_number(cells[index])]
    n_words = sum(not is_gap(cells[index]) for index in columns) - len(numbers)
    if n_words > len(numbers):
        return True
    # Wavelengths, years and counters name columns too. They run in order, as rows of data do not.
    if _are_years(cells, numbers) and not any(_are_years(row, numbers) for row in body):
        return True
    order = _orderliness(cells, numbers)
    usual = max(_orderliness(row, numbers) for row in body)
    if n_words:
        return order > usual or (order == 2 and all(cells[i].isdigit() for i in numbers))
    return len(numbers) >= 3 and order > usual and (order == 2 or len(body) >= 10)


def _are_years(cells: list[str], columns: list[int]) -> bool:
    chosen = [cells[index] for index in columns if index < len(cells)]
    return bool(chosen) and all(re.fullmatch(r"19[5-9]\d|20[0-4]\d", cell) for cell in chosen)


def _orderliness(cells: list[str], columns: list[int]) -> int:
    """2 if the numbers rise or fall in equal steps, 1 if in unequal steps, and otherwise 0."""
    try:
        values = [to_number(cells[i], "," if "," in cells[i] else ".") for i in columns]
    except ValueError, IndexError:
        return 0
    steps = np.diff(np.array(values)[np.isfinite(values)])
    if not len(steps) or not (np.all(steps > 0) or np.all(steps < 0)):
        return 0
    return 2 if np.allclose(steps, steps[0], atol=0) else 1


def _is_units_row(rows: list[Row]) -> bool:
    if len(rows) < 2 or any(map(is_number, rows[0][1])):
        return False
    cells = rows[0][1]
    columns = _number_columns([row for _, row in rows[1:]], len(cells))
    return sum(not is_gap(cells[index]) for index in columns) >= max(2, len(columns) / 2)


def _names(header: list[str], body: list[list[str]], is_sheet: bool) -> list[str]:
    extents = Counter(map(_extent, body))
    width = _extent(header) or max(extents)
    if header and header[0].startswith("# "):  # numpy.savetxt
        header = [header[0][2:], *header[1:]]
    if header[:1] == ["#"] and len(header) == max(map(len, body)) + 1:
        header, width = header[1:], width - 1
    elif header and not is_sheet and set(extents) == {len(header) + 1}:  # R's unnamed row names
        if len({row[0] for row in body}) < len(body):
            raise InputError(
                f"The header names {len(header)} columns, but the rows have {len(header) + 1} "
                "cells. Name every column, and quote cells that contain the delimiter."
            )
        header, width = ["", *header], width + 1
    elif header:
        width = max(width, max(extents) if is_sheet else min(max(extents), len(header)))
    names: dict[str, None] = {}
    for index, name in enumerate((header + [""] * width)[:width], start=1):
        name = name or f"column {index}"
        names[f"{name} (column {index})" if name in names else name] = None
    return list(names)


def _body(
    rows: Iterator[Row], width: int, header: list[str], is_sheet: bool, notes: list[str]
) -> Iterator[Row]:
    # A remark is held back, since it is a footnote only if no data follow it.
    remarks: list[Row] = []
    labels: Counter[str] = Counter()
    for line, cells in rows:
        if cells[0].startswith("\ufeff"):  # where two saved files were joined
            cells[0] = cells[0][1:].strip('"')
        if cells == header or (cells[0].startswith("#") and _filled(cells) * 2 <= width):
            notes.append(f"Skipped line {line}, a comment or a repeat of the header.")
        elif _is_remark(cells, width):
            remarks.append((line, cells))
            labels[cells[0]] += 1
        else:
            if remarks:
                yield from (_fitted(*remark, width, is_sheet) for remark in remarks)
                remarks.clear()
            yield (line, cells) if len(cells) == width else _fitted(line, cells, width, is_sheet)
    # Several rows that start with "mean" or "total" may well be a class of that name.
    for line, cells in remarks:
        if labels[cells[0]] > 1 and _filled(cells) > 1:
            yield _fitted(line, cells, width, is_sheet)
        else:
            notes.append(f"Skipped line {line}, below the table: {_quote(cells)}.")


def may_be_remark(first_cell: str) -> bool:
    """Whether a row that starts so may be a comment or a total, even if it holds numbers."""
    return first_cell.lstrip().startswith("#") or bool(_SUMMARY.fullmatch(first_cell))


def _is_remark(cells: list[str], width: int) -> bool:
    if _SUMMARY.fullmatch(cells[0]):
        return True
    if len(cells) * 2 < width and _LABELLED_NOTE.match(cells[0]):  # split at its own commas
        return True
    if width == 1 or any(islice(cells, 1, None)) or is_number(cells[0]):
        return False
    return " " in cells[0].strip() or len(cells) < width or (width > 2 and cells[0].isalpha())


def _fitted(line: int, cells: list[str], width: int, is_sheet: bool) -> Row:
    if _extent(cells) > width or (len(cells) < width and not is_sheet):
        raise InputError(
            f"Line {line} has {len(cells)} cells where the table has {width}: {_quote(cells)}. "
            "Give it one cell a column, empty if need be, and quote any that contain the delimiter."
        )
    return line, (cells + [""] * width)[:width]
