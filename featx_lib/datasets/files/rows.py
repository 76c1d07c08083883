"""The rows of a text file or a worksheet, as lists of text with their line numbers."""

import csv
import re
import warnings
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from featx_lib.datasets.files.numerals import NUMBER
from featx_lib.datasets.files.options import Options, listing
from featx_lib.errors import InputError, unknown_name

Row = tuple[int, list[str]]

# Commas come after the others because they also occur inside numbers.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}


class TextLines:
    """A delimited file's lines. It counts those taken, and can look ahead."""

    def __init__(self, file: TextIO, delimiter: str) -> None:
        self.delimiter, self.n_taken = delimiter, 0
        self._file, self._peeked = file, deque[str]()

    def __iter__(self) -> Iterator[str]:
        while line := self._peeked.popleft() if self._peeked else self._file.readline():
            self.n_taken += 1
            yield line

    def stands_after(self, line: int) -> bool:
        """Whether nothing past `line` has been taken or looked at."""
        return self.n_taken == line and not self._peeked

    def peek(self, n_characters: int) -> list[str]:
        lines = self._file.readlines(n_characters)
        self._peeked.extend(lines)
        return lines

    def skip_peeked(self) -> range:
        """Take the lines that were looked at, and return their numbers."""
        numbers = range(self.n_taken + 1, self.n_taken + len(self._peeked) + 1)
        self.n_taken += len(numbers)
        self._peeked.clear()
        return numbers


@contextmanager
def open_text(path: Path, options: Options, notes: list[str]) -> Iterator[TextLines]:
    """Open a delimited file, and find its delimiter."""
    try:
        file = path.open(encoding=options.encoding, newline="")
    except LookupError as error:
        raise _not_text(options) from error
    try:
        with file:
            delimiter = _delimiter(list(islice(file, 200)))
            notes.append(f"Cells are separated by {_DELIMITERS[delimiter]}.")
            file.seek(0)
            yield TextLines(file, delimiter)
    except UnicodeError as error:
        raise _not_text(options, _first_foreign_line(path, options)) from error


def _first_foreign_line(path: Path, options: Options) -> int | None:
    if not options.encoding.startswith("utf-8"):
        return None
    with path.open(encoding="utf-8", errors="replace") as file:
        return next((number for number, line in enumerate(file, 1) if "\ufffd" in line), None)


def _not_text(options: Options, line: int | None = None) -> InputError:
    return InputError(
        f"{f'Line {line}' if line else 'This'} is not text in the encoding "
        f'{options.encoding.removesuffix("-sig")}. Save the file as "CSV UTF-8", or add its '
        "encoding to the path, such as ::encoding=cp1252 or ::encoding=utf-16."
    )


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def text_rows(lines: TextLines) -> Generator[Row]:
    """Yield the records of a delimited file."""
    reader = _reader(lines, lines.delimiter)
    line = 1
    try:
        for cells in reader:
            # An unclosed quotation mark swallows the rows after it into one cell.
            if lines.n_taken > line and _swallowed_rows(cells, lines.delimiter):
                raise csv.Error("it runs on over whole rows")
            yield line, cells
            line = lines.n_taken + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} has a cell that cannot be read: {error}. Close its quotation mark."
        ) from error


def _swallowed_rows(cells: list[str], delimiter: str) -> bool:
    runs_on = (line for cell in cells for line in cell.splitlines()[1:])
    return any(line.count(delimiter) >= max(len(cells) - 1, 2) for line in runs_on)


def _delimiter(lines: list[str]) -> str:
    """Choose the delimiter that splits the most lines into the same number of cells."""
    lines = [line for line in lines if line.strip() and not line.startswith("#")] or lines
    is_one_column = all(NUMBER[","].fullmatch(line.strip()) for line in lines[1:])
    if is_one_column and 0 < sum("," in line for line in lines) < len(lines):
        return ";"  # One column of numbers with decimal commas.

    @cache
    def agreement(delimiter: str) -> float:
        if not any(delimiter in line for line in lines):
            return 0
        try:
            widths = Counter(len(cells) for cells in _reader(lines, delimiter))
        except csv.Error:
            return 0
        lines_split = max((count for width, count in widths.items() if width > 1), default=0)
        if delimiter == " ":  # Spaces split titles and padded cells too, so they are a last resort.
            return 0.5 if lines_split > widths[1] else 0
        return lines_split if lines_split * 4 > widths[1] else 0

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best) else ","


def sheet_rows(path: Path, options: Options, notes: list[str]) -> Generator[Row]:
    """Yield the rows of the chosen sheet, or else of the largest visible one."""
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # These concern styles, not values.
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheet = _choose_sheet(book.worksheets, options.sheet, notes)
            for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                yield line, [_as_text(value) for value in values]
        except InputError:
            raise
        except Exception as error:  # Damage surfaces as any error of the zip and XML parsers.
            raise InputError(
                f"This is not a readable workbook ({error}). Save it again as .xlsx or CSV, "
                "without a password."
            ) from error


def _choose_sheet(sheets: list[Any], name: str | None, notes: list[str]) -> Any:
    def filled_cells(sheet: Any) -> int:
        rows = islice(sheet.iter_rows(values_only=True), 1000)
        return sum(value is not None for row in rows for value in row)

    by_name = {sheet.title: sheet for sheet in sheets}
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record a wrong extent.
    if name is None:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        name = max(visible, key=filled_cells).title
    if name not in by_name:
        raise unknown_name("sheet", name, by_name)
    if others := [other for other in by_name if other != name]:
        notes.append(f"Read sheet {name!r}, not {listing(others)}. ::sheet=NAME picks another.")
    return by_name[name]


def _as_text(value: Any) -> str:
    text = "" if value is None else str(value)
    # A fourth decimal keeps a true number from being taken for a thousand with a separator.
    is_ambiguous = isinstance(value, float) and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text)
    return text + "0" if is_ambiguous else text
