"""Numbers, dates and gaps as people and spreadsheets write them."""

import re

GAPS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
_CURRENCY = "$€£¥₹₩₽"
_SPACERS = " \u00a0\u2009\u202f'’"


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}{_SPACERS}]\d{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+−]?\d+)?"
    amount = rf"(?:[{_CURRENCY}]\s?[-−]?)?{digits}(?:\s?[%{_CURRENCY}])?"
    return re.compile(rf"[-+−]?(?:{amount}|(?i:inf|infinity))|\({amount}\)|{digits}-")


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_DECORATION = _CURRENCY + _SPACERS + "%)"
_PLAIN = {
    ".": str.maketrans("−(", "--", _DECORATION + ","),
    ",": str.maketrans("−(,", "--.", _DECORATION + "."),
}
# A measurement that is no plain number, such as "5.2 kg" or "<0.05". "12b" is more likely a name.
_UNIT = r"[^\d\s.,+-][^\s]{0,7}"
QUANTITY = re.compile(rf"[<>≤≥~≈]=?\s?[-−]?[\d.,]+|[-+−]?(\d[\d.,]*\s|\d*[.,]\d+){_UNIT}")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d{{1,2}}\2\d{{1,4}}|\d{{4}}-\d\d|\d{{1,2}}\.?[- ]{_MONTH}[- ,]+\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}},? \d{{4}}|(-?\d+ days?,? \+?)?\d{{1,2}}:\d\d(:\d\d[.\d]*)?)([ T,].*)?",
    re.IGNORECASE,
)


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in GAPS


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    cell = cell.strip()
    return bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


def to_number(cell: str, decimal: str) -> float:
    """Read a number, or NaN for a gap. Anything else is a ValueError.

    >>> to_number("−1.234,5 €", ","), to_number("(12.5%)", ".")
    (-1234.5, -0.125)
    """
    cell = cell.strip()
    if is_gap(cell):
        return float("nan")
    if not NUMBER[decimal].fullmatch(cell):
        raise ValueError(cell)
    if cell.endswith("-"):  # as accounting systems export it
        cell = "-" + cell[:-1]
    return float(cell.translate(_PLAIN[decimal])) / (100 if "%" in cell else 1)
