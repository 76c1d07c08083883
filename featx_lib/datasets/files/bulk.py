"""Read a long run of a text file's lines in one call, where every line is an ordinary row."""

from collections.abc import Sequence

import numpy as np

from featx_lib.datasets.files.grid import Grid, may_be_remark

_CHARACTERS_PER_RUN = 1_000_000


def read_run(
    grid: Grid, last_line: int, is_float: Sequence[bool]
) -> tuple[range, list[np.ndarray | list[str]]] | None:
    """Return the numbers of the lines after `last_line` and their columns, as floats or as text.

    With None, the lines are left for ``grid.rows``, which knows every irregularity.
    """
    source = grid.source
    # A number past the first column shows that a row is neither empty nor a footnote.
    if source is None or source.delimiter == " " or not any(is_float[1:]):
        return None
    if not source.stands_after(last_line) or not (lines := source.peek(_CHARACTERS_PER_RUN)):
        return None
    # NumPy would pass over an empty line, and read these quotation marks otherwise than `csv`.
    if lines[-1].count('"') % 2 or any(line.isspace() or ' "' in line for line in lines):
        return None
    dtype = np.dtype([("", float if plain else object) for plain in is_float])
    try:
        table = np.loadtxt(
            lines, dtype, comments=None, delimiter=source.delimiter, quotechar='"', ndmin=1
        )
    except ValueError:
        return None
    columns = [table[field] for field in dtype.names or ()]
    if len(table) < len(lines) or _has_other_rows(grid.names, columns):
        return None
    return source.skip_peeked(), [c if c.dtype == float else c.tolist() for c in columns]


def _has_other_rows(names: list[str], columns: list[np.ndarray]) -> bool:
    """Whether some row may be a comment, a total or the header again, or holds infinity."""
    if columns[0].dtype == object and any(map(may_be_remark, set(columns[0]))):
        return True
    floats = {name: c for name, c in zip(names, columns, strict=True) if c.dtype == float}
    if any(np.isinf(column).any() for column in floats.values()):
        return True
    try:
        header = [float(name) for name in floats]
    except ValueError:
        return False
    return bool((np.column_stack(list(floats.values())) == header).all(axis=1).any())
