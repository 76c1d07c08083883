"""The two ways to search for a projection that maximises a Parzen criterion.

Each says where to start, what to minimise, and which directions a point of the search stands for.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from featx_lib._numeric.linalg import gram, leading_eigenvectors, matmul
from featx_lib._numeric.scatter import class_means
from featx_lib.projection.class_space import ClassSpace
from featx_lib.projection.information import Criterion

# Beyond the C - 1 directions of the class means, the start follows the within-class scatter.
_WITHIN_SHARE = 0.3
# The start from the classes' shapes overfits easily, so it must win by this much.
_SHAPE_HANDICAP = 0.1
# With fewer rows a dimension, whitened classes differ in shape by chance.
_ROWS_TO_WHITEN = 10
# Keeps the start finite along a direction in which no class varies.
_LEAST_WITHIN = 1e-3


@dataclass(frozen=True)
class Batch:
    """Rows of a `ClassSpace`, labelled 0, 1, ..., that stand for `n_rows` training rows."""

    rows: np.ndarray
    labels: np.ndarray
    n_rows: int

    def evaluate(self, criterion: Criterion, directions: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the criterion of ``rows @ directions``, and its gradient by the directions."""
        value, gradient = criterion(self.rows @ directions.astype(np.float32), self.labels)
        return value, (self.rows.T @ gradient.astype(np.float32, copy=False)).astype(np.float64)


class AdaptiveProblem:
    """An unconstrained projection, whose scale is a learnt bandwidth, held by a ridge.

    The ridge pulls towards half of the start, whose within-class variance is `start_variance`.
    It fades as rows are added. `anchor` is the weight of a second pull that does not.
    """

    widths = (1.0,)
    atol, rtol = 1.0, 0.0  # in units of the estimator's `tol`

    def __init__(
        self,
        space: ClassSpace,
        criterion: Criterion,
        batch: Batch,
        n_components: int,
        ridge: float,
        start_variance: float,
        anchor: float,
    ) -> None:
        self._criterion = criterion
        # Whitening a shrunk scatter conditions the search, and does not magnify faint directions.
        self._scale = 1 / np.sqrt(space.variances + space.spread / len(space.variances))[:, None]
        self._penalty = ridge * space.spread * self._scale**2
        between = gram(space.between * self._scale.T)
        total = np.diag(space.variances) * self._scale**2
        within = total - between

        def start_along(matrix: np.ndarray, gain: ArrayLike = 1) -> tuple[float, np.ndarray]:
            axes = leading_eigenvectors(matrix, n_components)[1].T * gain
            axes *= np.sqrt(
                start_variance / np.sum(axes * ((within + _LEAST_WITHIN * total) @ axes))
            )
            return batch.evaluate(criterion, self.directions(axes))[0], axes

        value, by_means = start_along(between + _WITHIN_SHARE * within)
        rival, by_shapes = start_along(between + _shape_scatter(batch, self._scale))
        if value < _SHAPE_HANDICAP and len(batch.rows) >= _ROWS_TO_WHITEN * len(total):
            # The means say next to nothing. Loud noise may drown the shapes too, until whitened.
            gain = 1 / np.sqrt(np.diag(total))[:, None]
            shapes = gain * between * gain.T + _shape_scatter(batch, gain * self._scale)
            white = start_along(shapes, gain)
            rival, by_shapes = max((rival, by_shapes), white, key=lambda start: start[0])
        shapes_win = rival > value + _SHAPE_HANDICAP * max(1, value)
        self.starts = [by_shapes if shapes_win else by_means]
        self._anchor = anchor / np.sum(self.starts[0] ** 2)

    def directions(self, weights: np.ndarray) -> np.ndarray:
        """Return the directions, as columns, for the space's coordinates."""
        return self._scale * weights

    def loss(self, weights: np.ndarray, batch: Batch, width: float) -> tuple[float, np.ndarray]:
        """Return the penalty less the criterion, and the gradient of that."""
        value, gradient = batch.evaluate(self._criterion, self.directions(weights) / width)
        offset = weights - self.starts[0] / 2
        pull = (self._penalty / batch.n_rows + self._anchor) * offset
        return float(np.vdot(pull, offset)) - value, 2 * pull - self._scale * gradient / width


@dataclass
class OrthonormalProblem:
    """Orthonormal directions in the whitened leading principal components, at a fixed `sigma`."""

    space: ClassSpace
    criterion: Criterion
    n_components: int
    sigma: float
    n_init: int
    random_state: np.random.RandomState

    # A wide kernel smooths local optima away, so each start is first improved under one.
    widths = (2.0, 1.0)
    # At a fixed width, the criterion varies far less than when the width is learnt.
    atol, rtol = 0.025, 0.025

    @cached_property
    def _whitening(self) -> np.ndarray:
        # With about as many dimensions as rows, every class could be collapsed to a point.
        n_kept = max(self.n_components + 1, len(self.space.span.coordinates) // 4)
        return 1 / np.sqrt(self.space.variances[:n_kept, None])

    @property
    def starts(self) -> list[np.ndarray]:
        """LDA's directions, with leading principal axes if those are too few, then random ones."""
        size = len(self._whitening)
        between = self.space.between[:, :size] * self._whitening.T
        tie_break = np.diag(np.linspace(1e-6, 0, size))
        lda = leading_eigenvectors(gram(between) + tie_break, self.n_components)[1].T
        noise = self.random_state.normal(size=(self.n_init - 1, *lda.shape))
        return [lda, *np.linalg.qr(noise).Q]

    def directions(self, weights: np.ndarray) -> np.ndarray:
        """Return the directions, as columns, for the space's coordinates."""
        return self._unwhiten(np.linalg.qr(weights).Q)

    def loss(self, weights: np.ndarray, batch: Batch, width: float) -> tuple[float, np.ndarray]:
        """Return minus the criterion on the subspace that `weights` span, and its gradient."""
        basis, triangle = np.linalg.qr(weights)
        unit = 2 * width * self.sigma
        value, gradient = batch.evaluate(self.criterion, self._unwhiten(basis) / unit)
        gradient = self._whitening * gradient[: len(basis)] / unit
        # Rotation within the subspace changes nothing, so only the part that leaves it counts.
        gradient -= basis @ (basis.T @ gradient)
        return -value, -np.linalg.solve(triangle, gradient.T).T

    def _unwhiten(self, basis: np.ndarray) -> np.ndarray:
        directions = np.zeros((len(self.space.variances), basis.shape[1]))
        directions[: len(basis)] = self._whitening * basis
        return directions


def _shape_scatter(batch: Batch, scale: np.ndarray) -> np.ndarray:
    """``sum_c P_c (S_c - S_w)^2``, which is large where the classes' covariances differ."""
    rows = batch.rows * scale.T
    deviations = rows - class_means(rows, batch.labels)[batch.labels]
    weighted = np.empty_like(deviations)
    ends = np.cumsum(np.bincount(batch.labels))
    for members in np.split(np.argsort(batch.labels, kind="stable"), ends[:-1]):
        own = deviations[members]
        weighted[members] = np.linalg.multi_dot([own, own.T, own]) / len(own)
    within = gram(deviations) / len(rows)
    return matmul(deviations.T, weighted) / len(rows) - gram(within)
