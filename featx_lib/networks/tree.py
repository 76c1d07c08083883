"""A decision tree grown by information gain, best test first.

Each column is sorted once, and a row that crosses a limit changes the entropy by a few look-ups,
however many classes there are. scikit-learn sorts at each node and sums the classes at each limit.
"""

import heapq
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from featx_lib._numeric.jit import kernel
from featx_lib._numeric.threads import map_chunks, row_chunks

# Values that differ by less than this share of their column's range differ by rounding alone.
_RESOLUTION = 1e-9
_VALUES_PER_CHUNK = 100_000
_NO_TEST = np.iinfo(np.int64).max


class Tree(NamedTuple):
    """Node 0 is the root. Test k parts node ``forks[k]`` into nodes 2k + 1 and 2k + 2.

    A row goes to the second if its value in ``columns[k]`` exceeds ``limits[k]``. `leaves` lists
    the nodes that no test parts, and `shares` has a row for each: its shares of the classes.
    """

    forks: np.ndarray
    columns: np.ndarray
    limits: np.ndarray
    leaves: np.ndarray
    shares: np.ndarray


def grow_tree(X: np.ndarray, labels: np.ndarray, n_leaves: int, rng: np.random.Generator) -> Tree:
    """Part leaves until there are `n_leaves`, or none can be. `rng` settles ties between columns.

    >>> tree = grow_tree(np.c_[[0.0, 1, 3, 4]], np.array([0, 0, 1, 1]), 9, np.random.default_rng())
    >>> tree.limits, tree.leaves
    (array([2.]), array([1, 2]))
    """
    values, n_classes = np.ascontiguousarray(X.T), int(labels.max()) + 1
    labels = labels.astype(np.uint32)  # unsigned indices spare the kernels a test of their sign
    gaps, sizes = _RESOLUTION * np.ptp(values, axis=1), np.arange(len(X) + 1)
    # The steps of k log k, in whole numbers so that equally good tests tie exactly.
    rises = np.diff(np.rint(2**28 * xlogy(sizes, sizes)).astype(np.int64))
    # For each leaf, how many of its rows each class has; and a heap of the leaves' best tests.
    counts: dict[int, np.ndarray] = {}
    offers: list[tuple[int, int, int, int, np.ndarray]] = []

    def add_leaf(node: int, order: np.ndarray) -> None:
        """`order` lists the leaf's rows once for each column, by rising value."""
        tally = counts[node] = np.bincount(labels[order[0]], minlength=n_classes)
        if np.count_nonzero(tally) == 1:
            return

        def search(c: slice) -> np.ndarray:
            return _best_cuts(values[c], gaps[c], order[c], labels, tally, rises)

        chunks = row_chunks(len(order), _VALUES_PER_CHUNK // order.shape[1])
        changes, n_low = np.hstack(map_chunks(search, chunks)) if chunks[1:] else search(chunks[0])
        if (least := changes.min()) < _NO_TEST:
            [ties] = (changes == least).nonzero()
            column = ties[rng.integers(len(ties))]
            heapq.heappush(offers, (least, node, column, n_low[column], order))

    blocks = [values[c] for c in row_chunks(len(values), _VALUES_PER_CHUNK // len(X))]
    add_leaf(0, np.vstack(map_chunks(lambda block: block.argsort().astype(np.uint32), blocks)))
    forks, columns, limits = [], [], []
    while offers and len(counts) < n_leaves:
        _, node, column, cut, order = heapq.heappop(offers)
        below, above = values[column, order[column, cut - 1 : cut + 1]]
        forks.append(node)
        columns.append(column)
        # Between neighbouring floats, the midpoint could round up.
        limits.append(min((below + above) / 2, np.nextafter(above, below)))
        del counts[node]
        for child, part in enumerate(_part(order, column, cut, len(X)), 2 * len(forks) - 1):
            add_leaf(child, part)
    leaves, tallies = np.array(list(counts)), np.array(list(counts.values()))
    shares = tallies / tallies.sum(axis=1, keepdims=True)
    return Tree(np.array(forks, int), np.array(columns, int), np.array(limits), leaves, shares)


@kernel
def _best_cuts(
    values: np.ndarray,
    gaps: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    rises: np.ndarray,
) -> np.ndarray:
    """Return, for each column's best cut, the change in summed entropy and the rows below it."""
    n_columns, n = order.shape
    best = np.empty((2, n_columns), np.int64)
    for column in range(n_columns):
        line, rows, gap = values[column], order[column], gaps[column]
        below, above = np.zeros(len(counts), np.uint32), counts.astype(np.uint32)
        change, least, cut, previous = 0, _NO_TEST, 0, line[rows[0]]
        highest = line[rows[-1]]
        for i in range(n):
            if highest - previous <= gap:
                break
            value, label = line[rows[i]], labels[rows[i]]
            if value - previous > gap and change < least:
                least, cut = change, i
            # A side's summed entropy is k log k of its size, less that of each class's count.
            above[label] -= 1
            change += (rises[i] - rises[below[label]]) - (rises[n - 1 - i] - rises[above[label]])
            below[label] += 1
            previous = value
        best[0, column], best[1, column] = least, cut
    return best


@kernel
def _part(order: np.ndarray, column: int, cut: int, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Split each line of `order` into the first `cut` rows of that `column`, and the others."""
    is_high = np.zeros(n_rows, np.uint8)
    is_high[order[column, cut:]] = 1
    low = np.empty(order[:, :cut].size + 1, order.dtype)
    high = np.empty(order[:, cut:].size + 1, order.dtype)
    n_low = n_high = np.uintp(0)
    for row in order.ravel():
        # Writing to both, and keeping one, saves a branch that cannot be predicted.
        low[n_low] = high[n_high] = row
        side = is_high[row]
        n_low, n_high = n_low + np.uintp(1 - side), n_high + side
    return low[:n_low].reshape(len(order), -1), high[:n_high].reshape(len(order), -1)
