"""Exact Euclidean nearest neighbours, in memory linear in the rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from featx_lib._numeric import neighbor_kernels as kernels
from featx_lib._numeric.threads import map_chunks, row_chunks

_LEAF_SIZE = 32
_LANES = 64
_TILE = 1536
_BLOCK = 160
_BANDS = 8
_PRODUCTS_PER_CHUNK = 50_000_000
_VALUES_PER_CHUNK = 500_000
# Up to this much work, measuring every pair is quicker than preparing to rule some out.
_DIRECT_WORK = 400_000
# In a longer sum, the bound on float32's rounding error rules too little out.
_MAX_FLOAT32_TERMS = 50_000


def nearest_neighbors(
    reference: np.ndarray, queries: np.ndarray | None = None, k: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Return the squared distances and indices, each ``(n_queries, k)``, nearest first.

    Without `queries`, each row of `reference` is matched with the other rows. Ties go to the lower
    index. Distances are summed from differences, and are float64 whatever the input: the square of
    a float32 need not fit in one.

    Many rows of few columns go through a k-d tree. Otherwise a float32 matrix product, with a bound
    on its rounding error, rules out all but about `k` references for each query.

    >>> nearest_neighbors(np.array([[0.0], [2.0], [4.0]]), np.array([[3.0]]), k=2)
    (array([[1., 1.]]), array([[1, 2]]))
    """
    skip_self = queries is None
    dtype = np.float32 if all(a is None or a.dtype == "f4" for a in (reference, queries)) else float
    reference = _frozen(reference, dtype)
    queries = reference if queries is None else _frozen(queries, dtype)
    if reference.shape[1] != queries.shape[1]:
        raise ValueError(
            f"Rows of {queries.shape[1]} and {reference.shape[1]} values do not match."
        )
    if not 1 <= k <= len(reference) - skip_self:
        raise ValueError(f"Cannot find {k} neighbours among {len(reference) - skip_self} rows.")
    size = _largest_magnitude([reference] if skip_self else [reference, queries])
    best = np.full((len(queries), k), np.inf)
    indices = np.full((len(queries), k), len(reference), np.intp)
    if len(reference) * len(queries) * (reference.shape[1] + 32) <= _DIRECT_WORK:
        _search_all(reference, queries, skip_self, best, indices)
    elif _tree_is_faster(len(reference), *queries.shape):
        _search_tree(reference, queries, skip_self, best, indices)
    else:
        is_wide = reference.shape[1] >= max(512, 2 * len(reference), 2 * len(queries))
        search, n_bands = (_search_wide, _BANDS) if is_wide else (_search_tiles, 1)
        search(reference, queries, skip_self, _Screen.of(reference, size, n_bands), best, indices)
    return best, indices


def _frozen(rows: np.ndarray, dtype: type) -> np.ndarray:
    """Return a read-only, C-ordered view or copy, so that kernels compile for one layout."""
    view: np.ndarray = np.ascontiguousarray(rows, dtype).view()
    view.flags.writeable = False
    return view


def _largest_magnitude(arrays: list[np.ndarray]) -> float:
    parts = [a.ravel()[c] for a in arrays for c in row_chunks(a.size, _VALUES_PER_CHUNK // 4)]
    ends = map_chunks(_ends, parts) if len(parts) > 3 else list(map(_ends, parts))
    size = float(np.max(ends))
    if not math.isfinite(size):
        raise ValueError("Cannot find neighbours among rows that hold NaN or infinity.")
    if size and not 1e-145 < size < 1e150:
        raise ValueError(
            f"Squared distances between values of size {size:.0e} do not fit in float64. "
            "Rescale the data."
        )
    return size or 1.0


def _ends(values: np.ndarray) -> tuple[float, float]:
    return values.max(initial=0), -values.min(initial=0)


def _tree_is_faster(n_references: int, n_queries: int, width: int) -> bool:
    """Whether a tree repays its building, even on rows that fill all their dimensions."""
    return min(n_references, n_queries) >= 2000 and 1 <= width <= math.log2(n_references / 200)


class _Screen(NamedTuple):
    """How rows are moved, scaled and rounded for the bound ``(1 - error)(|q|² + |r|²) - 2 q·r``."""

    centre: np.ndarray
    scale: float
    real: type
    error: float

    @classmethod
    def of(cls, reference: np.ndarray, size: float, n_bands: int) -> _Screen:
        n_rows, n_terms = len(reference), reference.shape[1] // n_bands + n_bands
        real: Any = np.float32 if n_terms <= _MAX_FLOAT32_TERMS else np.float64
        # The error grows with the distance from the centre, which one outlier must not drag away.
        a, b, c = reference[np.arange(1, 6, 2) * n_rows // 6].astype(float)
        median = np.clip(a, np.minimum(b, c), np.maximum(b, c))
        error = (n_terms + 8) * float(np.finfo(real).eps)
        return cls(median, 2.0 ** (20 - math.frexp(size)[1]), real, error)

    def shrink(self, rows: np.ndarray, columns: slice) -> tuple[np.ndarray, np.ndarray]:
        centre = self.centre[columns]
        out: np.ndarray = np.empty((len(rows), len(centre)), self.real)
        return out, kernels.shrink_rows(rows, columns.start, centre, self.scale, out)


def _search_all(
    reference: np.ndarray,
    queries: np.ndarray,
    skip_self: bool,
    best: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Measure every pair: a lower bound of minus infinity rules nothing out."""
    bounds = np.full((len(queries), 1, len(reference)), -np.inf, np.float32)
    norms, first_self = np.zeros(len(queries)), 0 if skip_self else -len(queries)
    kernels.screen_tile(bounds, norms, (1.0, 0.0), reference, 0, queries, first_self, best, indices)
    kernels.sort_heaps(best, indices)


def _search_tiles(
    reference: np.ndarray,
    queries: np.ndarray,
    skip_self: bool,
    screen: _Screen,
    best: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Multiply blocks of queries by tiles of references; one more column carries the norms."""
    n_references, width = reference.shape
    centre, scale, real, error = screen
    n_lanes = min(n_references, _LANES * -(-2 * best.shape[1] // _LANES))
    n_levels = -(-n_references // n_lanes)
    tile_shape = _BLOCK, -(-n_levels // len(row_chunks(n_levels, _TILE // n_lanes))), n_lanes
    right = np.empty((n_levels * n_lanes, width + 1), real)
    right[n_references:, :-1], right[n_references:, -1] = 0, 1e30

    def prepare(chunk: slice) -> None:
        norms = kernels.shrink_rows(reference[chunk], 0, centre, scale, right[chunk])
        right[chunk, -1] = (1 - error) * norms

    def search(chunk: slice) -> None:
        rows, found = queries[chunk], (best[chunk], indices[chunk])
        left = np.ones((len(rows), width + 1), real)
        norms = kernels.shrink_rows(rows, 0, centre, -2 * scale, left) / 4
        first_self = chunk.start if skip_self else -len(rows)
        kernels.search_products(
            left, right, norms, (scale, error), tile_shape, reference, rows, first_self, *found
        )
        kernels.sort_heaps(*found)

    map_chunks(prepare, row_chunks(n_references, _VALUES_PER_CHUNK // (width + 1)))
    n_blocks = _PRODUCTS_PER_CHUNK // (_BLOCK * (n_references + 200) * (width + 16))
    map_chunks(search, row_chunks(len(queries), _BLOCK * max(1, n_blocks)))


def _search_wide(
    reference: np.ndarray,
    queries: np.ndarray,
    skip_self: bool,
    screen: _Screen,
    best: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Sum the products of a few long rows over bands of columns, never copying the rows whole."""

    def multiply(columns: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        right, right_norms = screen.shrink(reference, columns)
        left, left_norms = (right, right_norms) if skip_self else screen.shrink(queries, columns)
        return left @ right.T, left_norms, right_norms

    def search(chunk: slice) -> None:
        rows, found = queries[chunk], (best[chunk], indices[chunk])
        first_self = chunk.start if skip_self else -len(rows)
        units = screen.scale, screen.error
        kernels.screen_tile(
            scores[chunk, None], norms[chunk], units, reference, 0, rows, first_self, *found
        )
        kernels.sort_heaps(*found)

    width = reference.shape[1]
    bands = map_chunks(multiply, row_chunks(width, -(-width // _BANDS)))
    products, norms, right_norms = (np.sum(parts, axis=0) for parts in zip(*bands, strict=True))
    scores: np.ndarray = ((1 - screen.error) * right_norms - 2 * products).astype(screen.real)
    map_chunks(search, row_chunks(len(queries), 64))


def _build_tree(reference: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the reordered rows, their indices, the nodes, their boxes, and leaves by column."""
    n_rows, width = reference.shape
    n_leaves = -(-n_rows // _LEAF_SIZE)
    n_levels = (n_leaves - 1).bit_length() + 1
    rows, order = np.zeros((n_leaves * _LEAF_SIZE, width)), np.arange(n_rows)
    rows[:n_rows] = reference
    nodes = np.full((2**n_levels, 3), (0, 0, n_rows), np.intp)
    nodes[0, 1] = n_rows
    boxes = np.full((len(nodes), width, 2), (np.inf, -np.inf))

    def split(span: tuple[int, int]) -> None:
        kernels.split_nodes(rows, order, nodes, boxes, _LEAF_SIZE, *span)

    for count in 2 ** np.arange(n_levels):
        parts = row_chunks(count, count * _VALUES_PER_CHUNK // (4 * rows.size))
        map_chunks(split, [(count - 1 + part.start, count - 1 + part.stop) for part in parts])
    leaves = rows.reshape(n_leaves, _LEAF_SIZE, width).transpose(0, 2, 1).copy()
    return rows, order, nodes, boxes, leaves


def _search_tree(
    reference: np.ndarray,
    queries: np.ndarray,
    skip_self: bool,
    best: np.ndarray,
    indices: np.ndarray,
) -> None:
    tree = _build_tree(reference)
    # In the tree's order, one query finds in the cache the leaves that the last one read.
    order = tree[1] if skip_self else np.arange(len(queries))

    def search(chunk: slice) -> None:
        chosen = order[chunk]
        own = chosen if skip_self else np.full_like(chosen, -1)
        found = best[chosen], indices[chosen]
        kernels.search_tree(tree, queries[chosen].astype(float), own, *found)
        kernels.sort_heaps(*found)
        best[chosen], indices[chosen] = found

    map_chunks(search, row_chunks(len(queries), 1024))
