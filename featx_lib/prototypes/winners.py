"""The nearest prototype of each row: the one search behind prediction and every diagnostic."""

import math
from typing import NamedTuple

import numpy as np

from featx_lib._numeric.jit import kernel
from featx_lib._numeric.memory import check_memory
from featx_lib._numeric.neighbors import nearest_neighbors
from featx_lib._numeric.threads import map_chunks, row_chunks

_TILE = 128
# From here on, the general search repays its float32 copy of the rows.
_MANY_PROTOTYPES = 500
_PRODUCTS_PER_CHUNK = 40_000_000


class Frame(NamedTuple):
    """Coordinates in which values are near 1, so that squares neither overflow nor cancel."""

    centre: np.ndarray
    scale: float

    @classmethod
    def around(cls, rows: np.ndarray, *others: np.ndarray) -> Frame:
        """Centre on the mean of `rows`, at a scale that also takes in the `others`."""
        centre = rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)
        reach = max(_reach(part, centre) for part in (rows, *others))
        # Dividing by a power of two is exact.
        return cls(centre, math.ldexp(0.5, math.frexp(reach or np.abs(centre).max())[1]))

    def enter(self, rows: np.ndarray) -> np.ndarray:
        """Return a C-ordered copy of `rows` in these coordinates."""
        check_memory(
            rows.nbytes,
            f"A centred copy of {len(rows):,} rows",
            "Pass a sample of the rows, or fewer columns.",
        )
        moved = np.subtract(rows, self.centre.astype(rows.dtype), order="C")
        moved /= self.scale
        return moved

    def leave(self, rows: np.ndarray) -> np.ndarray:
        """Undo `enter`."""
        return np.add(rows * self.scale, self.centre.astype(rows.dtype), order="C")


def find_winners(
    prototypes: np.ndarray, rows: np.ndarray, excluded: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's nearest prototype (the first, in a tie) and its Euclidean distance.

    `excluded` names one prototype for each row that may not win. A matrix product ranks the
    prototypes, and rows whose lead is within its rounding error are settled from differences.
    """
    if prototypes.shape[1] != rows.shape[1]:
        raise ValueError(f"Rows of {rows.shape[1]} and {prototypes.shape[1]} values do not match.")
    dtype = np.result_type(prototypes, rows)
    prototypes = np.array(prototypes, dtype, order="C")
    frame = Frame.around(prototypes)
    is_large = len(prototypes) >= _MANY_PROTOTYPES and 1e-100 < frame.scale < 1e100
    if is_large and dtype == np.float64 and excluded is None:
        squares, nearest = nearest_neighbors(prototypes, rows)
        return nearest[:, 0], np.sqrt(squares[:, 0])
    centre, moved = frame.centre, frame.enter(prototypes)
    tolerance = float(2 * np.finfo(dtype).eps * (2 + math.sqrt(rows.shape[1])))
    barred = np.full(len(rows), -1, np.intp) if excluded is None else excluded
    winners, distances = np.empty(len(rows), np.intp), np.empty(len(rows))

    def search(chunk: slice) -> None:
        block = np.require(rows[chunk], dtype, ["C", "W"])
        _rank(moved, block, centre, 1 / frame.scale, tolerance, barred[chunk], winners[chunk])
        _settle(prototypes, block, 1 / frame.scale, barred[chunk], winners[chunk], distances[chunk])

    cost_per_row = len(prototypes) * (rows.shape[1] + 16)
    map_chunks(search, row_chunks(len(rows), max(_TILE, _PRODUCTS_PER_CHUNK // cost_per_row)))
    return winners, distances


@kernel
def _rank(
    prototypes: np.ndarray,
    rows: np.ndarray,
    centre: np.ndarray,
    shrink: float,
    tolerance: float,
    excluded: np.ndarray,
    winners: np.ndarray,
) -> None:
    """Minimise ``|w|²/2 - w·x`` over the prototypes; write -1 where the result is in doubt."""
    n_units, width = prototypes.shape
    halves = np.zeros(n_units, rows.dtype)
    for unit in range(n_units):
        for k in range(width):
            halves[unit] += prototypes[unit, k] * prototypes[unit, k] / 2
    tile = np.zeros((min(_TILE, len(rows)), width), rows.dtype)
    products = np.empty((n_units, len(tile)), rows.dtype)
    best, second = np.empty(len(tile), rows.dtype), np.empty(len(tile), rows.dtype)
    leaders, squares = np.zeros(len(tile), np.int32), np.empty(len(tile))
    for start in range(0, len(rows), _TILE):
        count = min(_TILE, len(rows) - start)
        for i in range(count):
            row, square = rows[start + i], 0.0
            for k in range(width):
                value = (row[k] - centre[k]) * shrink
                tile[i, k] = value
                square += value * value
            squares[i] = square
        np.dot(prototypes, tile.T, products)
        for i in range(count):
            if excluded[start + i] >= 0:
                products[excluded[start + i], i] = -np.inf
        _two_lowest(halves, products, best, second, leaders)
        for i in range(count):
            is_clear = second[i] - best[i] > tolerance * (squares[i] + 2 * halves[leaders[i]])
            winners[start + i] = leaders[i] if is_clear else -1


@kernel
def _two_lowest(
    halves: np.ndarray,
    products: np.ndarray,
    best: np.ndarray,
    second: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """Track each column's two lowest scores. Running along the rows lets this vectorise."""
    for i in range(len(best)):
        best[i] = second[i] = np.inf
    for unit in range(len(halves)):
        half, line, index = halves[unit], products[unit], np.int32(unit)
        for i in range(len(best)):
            score, lowest, runner_up, leader = half - line[i], best[i], second[i], leaders[i]
            loser = lowest if score < lowest else score
            second[i] = loser if loser < runner_up else runner_up
            leaders[i] = max(leader if unit else np.int32(0), index * np.int32(score < lowest))
            best[i] = score if score < lowest else lowest


@kernel
def _settle(
    prototypes: np.ndarray,
    rows: np.ndarray,
    shrink: float,
    excluded: np.ndarray,
    winners: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Measure each row against its winner in float64, or against all where that is in doubt."""
    for i in range(len(rows)):
        first, stop = (0, len(prototypes)) if winners[i] < 0 else (winners[i], winners[i] + 1)
        winners[i], lowest = first, np.inf
        for unit in range(first, stop):
            square = 0.0
            for k in range(rows.shape[1]):
                difference = (np.float64(rows[i, k]) - prototypes[unit, k]) * shrink
                square += difference * difference
            if square < lowest and unit != excluded[i]:
                winners[i], lowest = unit, square
        distances[i] = np.sqrt(lowest) / shrink


@kernel
def _reach(rows: np.ndarray, centre: np.ndarray) -> float:
    """The farthest that any value is from its column's centre. NumPy is slow down narrow rows."""
    reach = np.zeros(len(centre))
    for i in range(len(rows)):
        for k in range(len(centre)):
            gap = abs(rows[i, k] - centre[k])
            reach[k] = gap if gap > reach[k] else reach[k]
    return reach.max()
