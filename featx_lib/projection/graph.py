"""What every neighbour graph shares, and the wrapper for a user's own affinity matrix."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from featx_lib._numeric.checks import check_integer, check_real
from featx_lib._numeric.inline import squared_distance
from featx_lib._numeric.jit import kernel

# Sums of squares of values between these limits stay within float64.
_SMALLEST, _LARGEST = 1e-140, 1e140


class Pairs(NamedTuple):
    """Ordered pairs of rows, as two arrays of indices."""

    first: np.ndarray
    second: np.ndarray

    def matrix(self, values: ArrayLike, size: int) -> sparse.csr_array:
        """Put `values` in a square sparse matrix, adding those of a repeated pair."""
        entries = np.broadcast_to(values, self.first.shape)
        return sparse.csr_array((entries, tuple(self)), shape=(size, size))

    def take(self, which: np.ndarray) -> Pairs:
        """Select pairs by mask or by position."""
        return Pairs(self.first[which], self.second[which])


def stored_pairs(matrix: sparse.csr_array) -> Pairs:
    """Return the row and column of each value in ``matrix.data``."""
    return Pairs(np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices)


def first_in_each_group(groups: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the first `count` occurrences of each value in `groups`."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    return order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < count]


class Graph(BaseEstimator):
    """A rule that joins similar samples, for `LPP`, `MFA` and `NPE`.

    Attributes
    ----------
    affinity_ : sparse array of shape (n_samples, n_samples)
        The symmetric weights of the edges.
    neighbors_ : sparse array of shape (n_samples, n_samples)
        Row i is non-zero at the samples from which `NPE` rebuilds sample i.
    degrees_ : ndarray of shape (n_samples,)
        Each sample's number of edges.
    n_connected_components_ : int
        The number of pieces into which the graph falls.
    component_labels_ : ndarray of shape (n_samples,)
        The piece to which each sample belongs.
    repaired_ : ndarray of int
        The samples that the rule left alone, and that were joined to their best candidate.
    """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Join the rows of `X`, ``(n_samples, n_features)``; given `y`, join only classmates."""
        rows, labels = _check_samples(X, y)
        self.n_features_in_ = rows.shape[1]
        self.repaired_ = np.empty(0, np.intp)
        self.affinity_, self.neighbors_ = self._join(rows, labels)
        self.degrees_ = np.diff(self.affinity_.indptr) - (self.affinity_.diagonal() != 0)
        self.n_connected_components_, self.component_labels_ = _pieces(self.affinity_)
        return self

    def penalty(self, X: ArrayLike, y: ArrayLike, n_pairs: int = 20) -> sparse.csr_array:
        """Return MFA's penalty graph: each class's `n_pairs` closest pairs with other classes."""
        rows, labels = _check_samples(X, y)
        check_integer("n_pairs", n_pairs)
        if not labels.any():
            raise ValueError("A penalty graph joins different classes, but y holds only 1 class.")
        ranked = self._rank_rivals(rows, labels, n_pairs)
        closest = ranked.take(first_in_each_group(labels[ranked.first], n_pairs))
        chosen = closest.matrix(1.0, len(rows))
        return chosen.maximum(chosen.T)

    def _join(self, X: np.ndarray, labels: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Return ``affinity_`` and ``neighbors_``, with no edge between different labels."""
        raise NotImplementedError

    def _rank_rivals(self, X: np.ndarray, labels: np.ndarray, n_pairs: int) -> Pairs:
        """Return pairs of different labels, closest first, with each class's best among them."""
        raise NotImplementedError

    def _heat(self, X: np.ndarray, squared: np.ndarray, width: float | None) -> np.ndarray:
        """Set ``heat_width_`` and return the heat kernel of `squared` distances."""
        if width is None:
            # The mean squared distance between distinct samples; any width suits equal ones.
            width = 2 * _scatter_about(X, X.mean(axis=0)) / (len(X) - 1) or 1.0
        self.heat_width_ = check_real("heat_width", width, above_low=True)
        weights = squared / -self.heat_width_
        np.exp(weights, out=weights)
        if 2 * np.count_nonzero(weights < 1e-100) > len(weights):
            raise ValueError(
                f"heat_width={width:g} makes most weights vanish: neighbours' squared distances "
                f"are about {np.median(squared):.3g}. Raise it, or leave it at None."
            )
        # A far outlier keeps its edges, though they weigh nothing.
        return np.maximum(weights, 1e-300, out=weights)


class GivenGraph(Graph):
    """A user's affinity matrix, or a function from the training rows to one."""

    def __init__(self, affinity: Any) -> None:
        self.affinity = affinity

    def _join(self, X: np.ndarray, labels: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
        weights = self._matrix(X)
        pairs = stored_pairs(weights)
        weights.data[labels[pairs.first] != labels[pairs.second]] = 0
        weights.eliminate_zeros()
        weights_off_diagonal = weights - sparse.diags_array(weights.diagonal())
        return (weights + weights.T) / 2, weights_off_diagonal

    def _rank_rivals(self, X: np.ndarray, labels: np.ndarray, n_pairs: int) -> Pairs:
        weights = self._matrix(X)
        weights = weights + weights.T
        pairs = stored_pairs(weights).take(np.argsort(-weights.data, kind="stable"))
        return pairs.take(labels[pairs.first] != labels[pairs.second])

    def _matrix(self, X: np.ndarray) -> sparse.csr_array:
        given = self.affinity(X) if callable(self.affinity) else self.affinity
        weights = sparse.csr_array(
            check_array(given, accept_sparse="csr", dtype=np.float64, copy=True, input_name="graph")
        )
        if weights.shape != (len(X), len(X)):
            raise ValueError(
                f"The affinity matrix has shape {weights.shape}, but there are {len(X)} training "
                "rows. Where the rows change, as in cross-validation, pass a function that builds "
                "the matrix from them."
            )
        if weights.min() < 0:
            raise ValueError(
                f"Affinities cannot be negative; got {weights.min():g}. Set such entries to 0."
            )
        return weights


def as_graph(name: str, graph: Any) -> Graph:
    """Return an unfitted graph for the value of an embedding's parameter."""
    if isinstance(graph, Graph):
        return clone(graph)
    is_function = callable(graph) and not isinstance(graph, type)
    if is_function or sparse.issparse(graph) or np.ndim(graph) == 2:
        return GivenGraph(graph)
    raise ValueError(
        f"{name} must be a graph such as KNNGraph(), a square affinity matrix, or a function that "
        f"returns one; got {graph!r}."
    )


def _pieces(affinity: sparse.csr_array) -> tuple[int, np.ndarray]:
    """Count the connected pieces, and number them in the order of their first samples."""
    # On a symmetric matrix the strong search finds the same pieces, and needs no transposed copy.
    count, labels = connected_components(affinity, connection="strong")
    firsts = np.unique(labels, return_index=True)[1]
    return count, firsts.argsort().argsort().astype(labels.dtype)[labels]


@kernel
def _scatter_about(rows: np.ndarray, centre: np.ndarray) -> float:
    total = 0.0
    for i in range(len(rows)):
        total += squared_distance(rows[i], centre)
    return total


def _check_samples(X: ArrayLike, y: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """Return float64 rows, and labels 0, 1, ...: all 0 without `y`."""
    rows = check_array(X, dtype=np.float64, order="C", ensure_min_samples=2, input_name="X")
    size = max(rows.max(), -rows.min())
    if size and not _SMALLEST < size < _LARGEST:
        raise ValueError(f"Values of size {size:.3g} cannot be squared and summed. Rescale X.")
    if y is None:
        return rows, np.zeros(len(rows), np.intp)
    check_consistent_length(rows, y)
    return rows, np.unique(column_or_1d(y), return_inverse=True)[1]
