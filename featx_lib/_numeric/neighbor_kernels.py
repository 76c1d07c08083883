"""The compiled loops of ``neighbors.py``.

Both searches only rule references out. Those left are measured by `_squared_distance` and ranked by
`_offer`, so the choice of search cannot change an answer. A query's neighbours so far are a heap in
its rows of `best` and `indices`, the farthest first.
"""

import numpy as np

from featx_lib._numeric.jit import kernel

# Two orders of adding the same few squares differ by less than this factor.
_ROUNDING = 1 + 1e-13


@kernel
def _squared_distance(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    total = 0.0
    for feature in range(a.shape[1]):
        difference = np.float64(a[i, feature]) - np.float64(b[j, feature])
        total += difference * difference
    return total


@kernel
def _is_before(distance: float, index: int, other_distance: float, other_index: int) -> bool:
    return (distance < other_distance) | ((distance == other_distance) & (index < other_index))


@kernel
def _offer(
    best: np.ndarray, indices: np.ndarray, i: int, size: int, distance: float, index: int
) -> None:
    """Put a reference in place of the farthest in the first `size` entries of query `i`'s heap."""
    place, child = 0, 1
    while child < size:
        other = min(child + 1, size - 1)
        child += _is_before(best[i, child], indices[i, child], best[i, other], indices[i, other])
        best[i, place], indices[i, place] = best[i, child], indices[i, child]
        sinks = _is_before(distance, index, best[i, child], indices[i, child])
        place, child = (child, 2 * child + 1) if sinks else (place, size)
    best[i, place], indices[i, place] = distance, index


@kernel
def sort_heaps(best: np.ndarray, indices: np.ndarray) -> None:
    """Turn each row from a heap into a list, nearest first."""
    for i in range(len(best)):
        for last in range(best.shape[1] - 1, 0, -1):
            distance, index = best[i, last], indices[i, last]
            best[i, last], indices[i, last] = best[i, 0], indices[i, 0]
            _offer(best, indices, i, last, distance, index)


@kernel
def shrink_rows(
    rows: np.ndarray, first: int, centre: np.ndarray, scale: float, out: np.ndarray
) -> np.ndarray:
    """Write ``(rows[:, first:] - centre) * scale`` to `out`, and return its squared norms."""
    norms = np.empty(len(rows))
    for i in range(len(rows)):
        row, total = rows[i, first:], 0.0
        for feature in range(len(centre)):
            value = (row[feature] - centre[feature]) * scale
            out[i, feature] = value
            total += value * value
        norms[i] = total
    return norms


@kernel
def _kth_smallest(values: np.ndarray, k: int, ceiling: float) -> float:
    """Return the `k`-th smallest value, or `ceiling` if that is smaller."""
    floor = -np.inf
    for value in values:
        if (floor < value) & (value < ceiling):
            count = np.int32(0)
            for j in range(len(values)):
                count = np.int32(count + (values[j] <= value))
            floor, ceiling = (floor, value) if count >= k else (value, ceiling)
    return ceiling


@kernel
def screen_tile(
    scores: np.ndarray,
    norms: np.ndarray,
    units: tuple[float, float],
    reference: np.ndarray,
    start: int,
    queries: np.ndarray,
    first_self: int,
    best: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Measure the references from `start` on that their `scores` cannot rule out.

    `scores` is ``(queries, depth, lanes)``. With the query's entry of `norms` added, a score is a
    lower bound on a scaled squared distance. `units` are the scale and the relative error.
    """
    scale, error = units
    k, (depth, n_lanes) = best.shape[1], scores.shape[1:]
    lowest, open_lanes = np.empty(n_lanes, scores.dtype), np.empty(n_lanes, np.intp)
    survivors = np.empty(depth * n_lanes, np.intp)
    for i in range(len(queries)):
        if best[i, 0] == 0:  # later references can only tie
            continue
        own = first_self + i - start
        if 0 <= own < depth * n_lanes:
            scores[i, own // n_lanes, own % n_lanes] = np.inf
        for lane in range(n_lanes):
            lowest[lane] = scores[i, 0, lane]
        for level in range(1, depth, 4):
            b, c, d = (
                min(level + 1, depth - 1),
                min(level + 2, depth - 1),
                min(level + 3, depth - 1),
            )
            for lane in range(n_lanes):
                first = min(scores[i, level, lane], scores[i, b, lane])
                second = min(scores[i, c, lane], scores[i, d, lane])
                lowest[lane] = min(lowest[lane], min(first, second))

        # The last term covers products that underflow.
        offset = (1 - error) * norms[i] - 1e-30
        limit = best[i, 0] * scale * scale - offset
        n_open = 0
        for lane in range(n_lanes):
            n_open += lowest[lane] <= limit
        if n_open == 0:
            continue
        if n_open > k:
            # The k lowest lanes bound the k-th distance before any is measured. Their scores fall
            # short by at most 2 error (|q|² + |r|²), and |r|² <= 2 |q|² + 2 distance.
            bound = _kth_smallest(lowest, k, np.inf) + (1 + 6 * error) * norms[i] + 1e-30
            limit = min(limit, bound / (1 - 4 * error) - offset)
        n_open = 0
        for lane in range(n_lanes):
            open_lanes[n_open] = lane
            n_open += lowest[lane] <= limit
        # Listing the survivors first avoids a branch that cannot be predicted.
        n_left = np.uintp(0)
        for level in range(depth):
            for slot in range(n_open):
                survivors[n_left] = start + level * n_lanes + open_lanes[slot]
                n_left += np.uintp(scores[i, level, np.uintp(open_lanes[slot])] <= limit)
        for slot in range(n_left):
            j = survivors[slot]
            if j >= len(reference) or not _is_before(0.0, j, best[i, 0], indices[i, 0]):
                break
            distance = _squared_distance(queries, i, reference, j)
            if j != first_self + i and _is_before(distance, j, best[i, 0], indices[i, 0]):
                _offer(best, indices, i, k, distance, j)


@kernel
def search_products(
    left: np.ndarray,
    right: np.ndarray,
    norms: np.ndarray,
    units: tuple[float, float],
    tile_shape: tuple[int, int, int],
    reference: np.ndarray,
    queries: np.ndarray,
    first_self: int,
    best: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Form ``left @ right.T`` in tiles that stay in the cache, and screen each."""
    height, depth, n_lanes = tile_shape
    buffer = np.empty(min(height, len(left)) * depth * n_lanes, left.dtype)
    for start in range(0, len(right), depth * n_lanes):
        tile = right[start : start + depth * n_lanes]
        for a in range(0, len(left), height):
            b = min(a + height, len(left))
            products = buffer[: (b - a) * len(tile)].reshape(b - a, len(tile))
            np.dot(left[a:b], tile.T, products)
            scores = products.reshape(b - a, len(tile) // n_lanes, n_lanes)
            found = best[a:b], indices[a:b]
            screen_tile(
                scores, norms[a:b], units, reference, start, queries[a:b], first_self + a, *found
            )


@kernel
def _partition(
    rows: np.ndarray, order: np.ndarray, low: int, high: int, middle: int, axis: int
) -> None:
    """Hoare's selection: leave no row of ``low..high`` before `middle` larger than one after."""
    while low < high:
        pivot, left, right = rows[middle, axis], low, high
        while left <= right:
            while rows[left, axis] < pivot:
                left += 1
            while rows[right, axis] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                for f in range(rows.shape[1]):
                    rows[left, f], rows[right, f] = rows[right, f], rows[left, f]
                left, right = left + 1, right - 1
        low, high = (left if right < middle else low), (right if middle < left else high)


@kernel
def split_nodes(
    rows: np.ndarray,
    order: np.ndarray,
    nodes: np.ndarray,
    boxes: np.ndarray,
    leaf_size: int,
    first: int,
    last: int,
) -> None:
    """Bound the k-d tree's nodes ``first..last - 1``, and halve each along its widest side.

    A row of `nodes` is the first row, the row past the last, and the lowest original index. The
    children of node ``i`` are ``2i + 1`` and ``2i + 2``.
    """
    for node in range(first, last):
        start, stop = nodes[node, 0], nodes[node, 1]
        axis, widest = 0, 0.0
        for row in range(start, stop):
            nodes[node, 2] = min(nodes[node, 2], order[row])
            for f in range(rows.shape[1]):
                boxes[node, f, 0] = min(boxes[node, f, 0], rows[row, f])
                boxes[node, f, 1] = max(boxes[node, f, 1], rows[row, f])
        for f in range(rows.shape[1]):
            if boxes[node, f, 1] - boxes[node, f, 0] > widest:
                axis, widest = f, boxes[node, f, 1] - boxes[node, f, 0]
        if stop - start > leaf_size:
            middle = start + (stop - start + leaf_size - 1) // leaf_size // 2 * leaf_size
            _partition(rows, order, start, stop - 1, middle, axis)
            nodes[2 * node + 1, 0], nodes[2 * node + 1, 1] = start, middle
            nodes[2 * node + 2, 0], nodes[2 * node + 2, 1] = middle, stop


@kernel
def search_tree(
    tree: tuple[np.ndarray, ...],
    queries: np.ndarray,
    own: np.ndarray,
    best: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Walk the tree depth first, nearer child first. Query ``i`` passes over row ``own[i]``."""
    rows, order, nodes, boxes, leaves = tree
    width, leaf_size = leaves.shape[1:]
    pending, gaps, sums = np.empty(64, np.intp), np.empty(64), np.empty(leaf_size)
    for i in range(len(queries)):
        pending[0], gaps[0], top = 0, 0.0, 1
        while top:
            top -= 1
            node, limit = pending[top], best[i, 0] * _ROUNDING
            if not _is_before(gaps[top], nodes[node, 2], limit, indices[i, 0]):
                continue
            start, stop = nodes[node, 0], nodes[node, 1]
            if stop - start > leaf_size:
                child, left, right = 2 * node + 1, 0.0, 0.0
                for f in range(width):
                    value = queries[i, f]
                    left += (min(max(value, boxes[child, f, 0]), boxes[child, f, 1]) - value) ** 2
                    right += (
                        min(max(value, boxes[child + 1, f, 0]), boxes[child + 1, f, 1]) - value
                    ) ** 2
                pending[top], gaps[top] = child + (left <= right), max(left, right)
                pending[top + 1], gaps[top + 1] = child + (left > right), min(left, right)
                top += 2
                continue
            leaf = start // leaf_size
            for j in range(leaf_size):
                sums[j] = 0.0
            for f in range(width):
                value = queries[i, f]
                for j in range(leaf_size):
                    sums[j] += (leaves[leaf, f, j] - value) ** 2
            for j in range(stop - start):
                if sums[j] <= limit and order[start + j] != own[i]:
                    distance = _squared_distance(queries, i, rows, start + j)
                    if _is_before(distance, order[start + j], best[i, 0], indices[i, 0]):
                        _offer(best, indices, i, best.shape[1], distance, order[start + j])
                        limit = best[i, 0] * _ROUNDING
