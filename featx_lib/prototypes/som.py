"""Kohonen's self-organizing map."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state

from featx_lib._numeric.checks import check_integer, check_option
from featx_lib._numeric.linalg import unit_rows
from featx_lib._numeric.memory import check_memory
from featx_lib._numeric.progress import Callback, Step
from featx_lib._numeric.threads import single_blas_thread
from featx_lib.prototypes import som_training as training
from featx_lib.prototypes.fitted_map import FittedMap
from featx_lib.prototypes.lattice import Lattice, free_lattice, grid_lattice
from featx_lib.prototypes.online import count_steps, epoch_means, presentations

__all__ = ["SOM"]

_STEPS_PER_UNIT = 500
_BATCH_EPOCHS = 30
_MAX_WEIGHTS = 250_000_000
_CODEBOOKS_HELD = 5


class SOM(FittedMap):
    """A self-organizing map: prototypes on a lattice, trained so that neighbours are alike.

    The online rule shows one row x at a time, finds its nearest unit c, and moves every unit i::

        w_i += rate * h(i, c) * (x - w_i),    h(i, c) = exp(-|r_i - r_c|² / (2 sigma²))

    where r are the positions on the lattice. The batch rule sets each unit to the mean of all
    rows, weighted by h. It needs no rate and no random order, and its epochs are quicker.

    Parameters
    ----------
    shape : int or tuple of int, optional
        Units along each axis: ``(20,)`` is a chain, ``(10, 15)`` a sheet, ``(5, 5, 5)`` a block.
        By default a sheet of about ``5 * sqrt(n_samples)`` units, and 1,600 at most.
    n_epochs : int, optional
        Passes over the data; 0 leaves the starting codebook. By default 30 for the batch rule, and
        enough for 500 steps a unit for the online rule.
    n_steps : int, optional
        Rows presented to the online rule, in place of `n_epochs`.
    algorithm : {"online", "batch"}
    topology : {"rectangular", "hexagonal"}
    toroidal : bool
        Whether opposite edges meet. A toroidal chain is a ring.
    positions : array of shape (n_units, n_axes), optional
        Any layout of units, in place of `shape`, `topology` and `toroidal`.
    init : {"pca", "random"} or array of shape (n_units, n_features)
        Start on the leading principal axes, at rows drawn at random, or at the given codebook.
    sigma : float or (start, end), optional
        The neighbourhood's width, in the units of the positions. It falls geometrically, by
        default from half the longest side to 0.7 spacings. A lower end fits the rows more closely
        and orders the map less well.
    learning_rate : float or (start, end)
        The online rule's rate, at most 1. It falls geometrically.
    metric : {"euclidean", "cosine"}
        With "cosine", rows and units are kept at unit length, and distances are ``1 - cos``.
    shuffle : bool
        Whether the online rule takes each epoch's rows in a new random order.
    random_state : int, RandomState or None
    callback : callable, optional
        Receives a `Step` after each epoch, and may return True to stop.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_units, n_features)
        The codebook, in row-major order of the lattice.
    positions_ : array of shape (n_units, n_axes)
    shape_, sigma_, learning_rate_ : tuple
        The settings used.
    learning_curve_ : array of shape (n_iter_,)
        The mean distance from a row to its winner, as met during each epoch.
    n_iter_ : int
        Epochs run.

    Notes
    -----
    An epoch takes time in proportion to ``n_samples * n_units * n_features``, and memory for a
    copy of the data and the codebook. Off a rectangular grid a batch epoch adds
    ``n_units² * n_features``. The limits are a million units and 250 million weights.

    References
    ----------
    T. Kohonen, "The self-organizing map", Proceedings of the IEEE 78(9), 1464-1480, 1990.

    Examples
    --------
    >>> X = np.linspace(0, 1, 100)[:, None]
    >>> chain = SOM(shape=5, random_state=0).fit(X)
    >>> chain.predict([[0.0], [0.5], [1.0]])
    array([0, 2, 4])
    >>> chain.topographic_error(X)
    0.0
    """

    def __init__(
        self,
        shape: int | tuple[int, ...] | None = None,
        *,
        n_epochs: int | None = None,
        n_steps: int | None = None,
        algorithm: str = "online",
        topology: str = "rectangular",
        toroidal: bool = False,
        positions: ArrayLike | None = None,
        init: str | ArrayLike = "pca",
        sigma: float | tuple[float, float] | None = None,
        learning_rate: float | tuple[float, float] = (0.5, 0.01),
        metric: str = "euclidean",
        shuffle: bool = True,
        random_state: Any = None,
        callback: Callback | None = None,
    ) -> None:
        self.shape = shape
        self.n_epochs = n_epochs
        self.n_steps = n_steps
        self.algorithm = algorithm
        self.topology = topology
        self.toroidal = toroidal
        self.positions = positions
        self.init = init
        self.sigma = sigma
        self.learning_rate = learning_rate
        self.metric = metric
        self.shuffle = shuffle
        self.random_state = random_state
        self.callback = callback

    @single_blas_thread()
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Train a new map on rows of shape ``(n_samples, n_features)``."""
        rows = self._start(X)
        if self.algorithm == "online":
            return self._follow(self._online(rows, self._planned_steps), len(rows))
        n_epochs = self._planned_steps // len(rows)
        # The last epoch uses the final sigma, even if it is the only one.
        sigmas = self.sigma_.at(np.linspace(1, 0, n_epochs)[::-1])
        epochs = training.batch_epochs(
            rows, self.cluster_centers_, self.lattice_, sigmas, self._spherical
        )
        return self._follow(epochs, len(rows))

    @single_blas_thread()
    def partial_fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Pass once over `X` with the online rule, from where the schedule stands.

        The first call sizes and starts the map as `fit` would. For a stream, set `n_steps` to the
        number of rows expected. Past the schedule's end, sigma and the rate keep their last values.
        """
        if hasattr(self, "cluster_centers_"):
            rows = self._rows(X).astype(self.cluster_centers_.dtype, copy=False)
        else:
            rows = self._start(X)
        return self._follow(self._online(rows, len(rows)), len(rows))

    def _start(self, X: ArrayLike) -> np.ndarray:
        """Check everything, resolve the defaults, set the first codebook, and return the rows."""
        check_option("algorithm", self.algorithm, ["online", "batch"])
        check_option("shuffle", self.shuffle, [True, False])
        self._spherical = check_option("metric", self.metric, ["euclidean", "cosine"]) == "cosine"
        self.learning_rate_ = training.Schedule.parse("learning_rate", self.learning_rate, high=1)
        rows = self._rows(X, reset=True)
        self.lattice_ = self._lay_out(rows)
        n_units = self.lattice_.points.size
        check_integer("n_units * n_features", n_units * rows.shape[1], high=_MAX_WEIGHTS)
        weight_bytes = 8 if self.algorithm == "batch" else rows.itemsize
        check_memory(
            rows.nbytes + _CODEBOOKS_HELD * n_units * rows.shape[1] * weight_bytes,
            f"Training {n_units:,} units on {len(rows):,} rows of {rows.shape[1]:,} columns",
            "Choose a smaller shape, pass float32, or give partial_fit the rows in batches.",
        )
        self.sigma_ = (
            training.default_sigma(self.lattice_)
            if self.sigma is None
            else training.Schedule.parse("sigma", self.sigma)
        )
        self._planned_steps, self._steps_taken = self._count_steps(len(rows), n_units), 0
        self._rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.cluster_centers_ = self._first_codebook(rows, n_units)
        self.learning_curve_, self.n_iter_ = np.empty(0), 0
        return rows

    def _lay_out(self, rows: np.ndarray) -> Lattice:
        check_option("topology", self.topology, ["rectangular", "hexagonal"])
        check_option("toroidal", self.toroidal, [True, False])
        if self.positions is None:
            shape = training.default_shape(rows) if self.shape is None else self.shape
            return grid_lattice(shape, self.topology, self.toroidal)
        if self.shape is not None or self.topology != "rectangular" or self.toroidal:
            raise ValueError("positions replaces shape, topology and toroidal. Leave those unset.")
        return free_lattice(self.positions)

    def _count_steps(self, n_rows: int, n_units: int) -> int:
        if self.algorithm == "online":
            return count_steps(self.n_epochs, self.n_steps, n_rows, _STEPS_PER_UNIT * n_units)
        if self.n_steps is not None:
            raise ValueError("n_steps is for the online rule. Give the batch rule n_epochs.")
        return count_steps(self.n_epochs, None, n_rows, _BATCH_EPOCHS * n_rows)

    def _first_codebook(self, rows: np.ndarray, n_units: int) -> np.ndarray:
        if not isinstance(self.init, str):
            codebook = check_array(self.init, dtype=rows.dtype, copy=True, input_name="init")
            if codebook.shape != (n_units, rows.shape[1]):
                raise ValueError(
                    f"init must have one row for each of the {n_units} units and {rows.shape[1]} "
                    f"columns; got shape {codebook.shape}. Set shape or positions to match it."
                )
        elif check_option("init", self.init, ["pca", "random"]) == "pca":
            codebook = training.principal_codebook(rows, self.lattice_)
        else:
            codebook = rows[self._rng.choice(len(rows), n_units, replace=n_units > len(rows))]
        return unit_rows(codebook) if self._spherical else codebook

    def _online(self, rows: np.ndarray, n_steps: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        def blocks() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
            rng = self._rng if self.shuffle else None
            for order in presentations(len(rows), n_steps, rng, self.callback is not None):
                steps = np.arange(self._steps_taken, self._steps_taken + len(order))
                progress = steps / max(1, self._planned_steps)
                yield order, self.learning_rate_.at(progress), self.sigma_.at(progress)

        return training.online_epochs(
            rows, self.cluster_centers_, self.lattice_, blocks(), self._spherical
        )

    def _follow(self, epochs: Iterator[tuple[np.ndarray, np.ndarray]], n_rows: int) -> Self:
        """Run the epochs, keeping the codebook and the learning curve, until told to stop."""
        planned_epochs = -(-self._planned_steps // n_rows)
        for self.cluster_centers_, lengths in epochs:
            self._steps_taken += len(lengths)
            means = epoch_means(self._in_metric(lengths), n_rows)
            self.learning_curve_ = np.append(self.learning_curve_, means)
            self.n_iter_ = len(self.learning_curve_)
            last = max(planned_epochs, self.n_iter_)
            step = Step(self.n_iter_, last, float(means[-1]), self.cluster_centers_)
            if self.callback is not None and self.callback(step):
                break
        return self
