"""The samples' inner structure graph, which needs no number of neighbours."""

import math

import numpy as np
from scipy import sparse

from featx_lib._numeric.checks import check_option
from featx_lib._numeric.class_neighbors import pair_distances
from featx_lib._numeric.inline import fast_exp
from featx_lib._numeric.jit import kernel
from featx_lib._numeric.memory import check_memory
from featx_lib._numeric.threads import map_chunks, row_chunks
from featx_lib.projection.graph import stored_pairs
from featx_lib.projection.voting import VotingGraph, nearest_part_votes

__all__ = ["InnerStructureGraph"]

MAX_DENSE_SAMPLES = 4000
_DENSE_BYTES_PER_PAIR = 45
_ROWS_PER_CHUNK = 64
# Relative differences below this are rounding error, and must not win votes.
_ROUNDING = 1e-12


class InnerStructureGraph(VotingGraph):
    """The samples' inner structure graph (SISG): column votes with no k or threshold to set.

    Each column votes for images whose column in the same place is similar. An image then links to
    those with more of its votes than the average among those with any. A link weighs its share of
    the votes times the heat kernel of the two images, and the two directions are averaged. An image
    left alone is repaired as in `ColumnGraph`. Time is O(n² d) at most.

    Only the outline of the published rule was available, so every reading is a reconstruction.

    Parameters
    ----------
    image_shape : tuple of int
        ``(height, width)`` or ``(height, width, channels)``. Rows are images flattened in C order.
    reading : {"nearest", "logarithmic", "dense"}, default="nearest"
        For whom a column votes.

        - "dense": for all that are more similar than its average, by a heat kernel as wide as its
          mean squared distance. This joins most pairs, so it takes at most 4,000 images.
        - "nearest": for the most similar, which is all that remains if that rule is applied again
          and again. The mean degree stays below the images' width, however many they are.
        - "logarithmic": for the ⌈ln n⌉ most similar, which suits columns that say little alone,
          such as those of binary characters.

    References
    ----------
    B. Li, W. Pang, Y. Liu, X. Yu, A. Du, Y. Zhang and Z. Yu, "Dimension Reduction Using Samples'
    Inner Structure Based Graph for Face Recognition", Mathematical Problems in Engineering 2014,
    603025. doi:10.1155/2014/603025.

    Examples
    --------
    >>> images = [[0, 0, 0], [1, 1, 30], [4, 4, 4], [9, 9, 9]]
    >>> InnerStructureGraph((1, 3)).fit(images).degrees_.tolist()
    [1, 2, 2, 1]
    """

    def __init__(
        self, image_shape: tuple[int, ...] | None = None, *, reading: str = "nearest"
    ) -> None:
        self.image_shape = image_shape
        self.reading = reading

    def _vote(self, parts: list[np.ndarray], labels: np.ndarray, rivals: bool) -> sparse.csr_array:
        check_option("reading", self.reading, ("nearest", "logarithmic", "dense"))
        if self.reading == "dense":
            votes, squared = _above_average_votes(parts, labels, rivals)
            if not rivals:
                self._squared = squared  # spares `_weigh` as many products again
            return votes
        k = 1 if self.reading == "nearest" else math.ceil(math.log(len(labels)))
        return nearest_part_votes(parts, labels, k, rivals)

    def _elected(self, votes: sparse.csr_array) -> np.ndarray:
        n_candidates = np.diff(votes.indptr)
        # Votes are whole numbers, so rounding their average down changes no outcome.
        average = (votes @ np.ones(votes.shape[1], votes.dtype)) // np.maximum(n_candidates, 1)
        return votes.data > np.repeat(average, n_candidates)

    def _weigh(self, X: np.ndarray, links: sparse.csr_array) -> sparse.csr_array:
        if (table := self.__dict__.pop("_squared", None)) is None:
            squared = pair_distances(X, *stored_pairs(links))
        else:
            squared = _stored_entries(table, links.indptr, links.indices)
        weights = self._heat(X, squared, None)
        weights *= links.data
        weights /= 2 * self.n_parts_
        links.data = weights
        return links + links.T


def _above_average_votes(
    parts: list[np.ndarray], labels: np.ndarray, rivals: bool
) -> tuple[sparse.csr_array, np.ndarray]:
    """Let each column vote for every candidate that is more similar than its average one.

    Also return the candidates' squared distances as whole images: the sums over their columns.
    """
    n_samples = len(labels)
    if n_samples > MAX_DENSE_SAMPLES:
        raise ValueError(
            f"reading='dense' joins most pairs, so it takes at most {MAX_DENSE_SAMPLES} samples; "
            f"got {n_samples}. Use the default reading, which stays sparse."
        )
    check_memory(
        _DENSE_BYTES_PER_PAIR * n_samples**2 + 2 * sum(part.nbytes for part in parts),
        f"Joining {n_samples:,} images with reading='dense'",
        "Use the default reading, which stays sparse.",
    )
    columns = map_chunks(lambda part: (part - part[0]).reshape(n_samples, -1).T.copy(), parts)
    norms = [np.einsum("hn,hn->n", column, column) for column in columns]
    whole, tallies = np.zeros((n_samples, n_samples)), np.zeros((n_samples, n_samples), np.int32)

    def count(chunk: slice) -> None:
        is_candidate = (labels[chunk, None] == labels) != rivals
        np.fill_diagonal(is_candidate[:, chunk], False)
        votes, products = tallies[chunk], np.empty(is_candidate.shape)
        counts = is_candidate.sum(axis=1)
        for column, column_norms in zip(columns, norms, strict=True):
            np.matmul(column[:, chunk].T, column, out=products)
            _count_above_average(
                products, column_norms, chunk.start, is_candidate, counts, votes, whole[chunk]
            )
        # Among equal candidates, or with only one, none is above average: the first gets a vote.
        undecided = np.flatnonzero((counts > 0) & ~votes.any(axis=1))
        votes[undecided, is_candidate[undecided].argmax(axis=1)] = 1

    map_chunks(count, row_chunks(n_samples, _ROWS_PER_CHUNK))
    return _sparse_votes(tallies), whole


def _sparse_votes(votes: np.ndarray) -> sparse.csr_array:
    """Store every entry and then drop the zeros, which is quicker than listing the others."""
    n_rows, width = votes.shape
    columns = np.tile(np.arange(width, dtype=np.int32), n_rows)
    starts = width * np.arange(n_rows + 1, dtype=np.int32)
    matrix = sparse.csr_array((votes.ravel(), columns, starts), votes.shape)
    matrix.eliminate_zeros()
    return matrix


@kernel
def _stored_entries(table: np.ndarray, starts: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Read `table` at the places that a sparse matrix stores."""
    entries = np.empty(len(columns))
    for row in range(len(table)):
        for place in range(starts[row], starts[row + 1]):
            entries[place] = table[row, columns[place]]
    return entries


@kernel
def _count_above_average(
    products: np.ndarray,
    norms: np.ndarray,
    first: int,
    is_candidate: np.ndarray,
    counts: np.ndarray,
    votes: np.ndarray,
    whole: np.ndarray,
) -> None:
    """Add one column's votes and squared distances for the samples from `first` on."""
    squared, similarity = np.empty(len(norms)), np.empty(len(norms))
    for i in range(len(votes)):
        row, allowed, tally, own = products[i], is_candidate[i], votes[i], norms[first + i]
        distances = whole[i]
        count, total = counts[i], 0.0
        for j in range(len(norms)):
            square = own + norms[j] - 2 * row[j] if allowed[j] else 0.0
            squared[j] = square
            distances[j] += square
            total += square
        if total <= _ROUNDING * count * own:
            continue
        rate, total = -count / total, 0.0
        for j in range(len(norms)):
            heat = fast_exp(rate * squared[j])
            similarity[j] = heat = heat if allowed[j] else 0.0
            total += heat
        average = total / count * (1 + _ROUNDING)
        for j in range(len(norms)):
            tally[j] += similarity[j] > average
