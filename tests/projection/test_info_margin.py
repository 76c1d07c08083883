"""InfoMargin and MaxMutualInformation, and the fit that they share."""

import tracemalloc
from typing import ClassVar

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning

from featx_lib import InfoMargin, MaxMutualInformation
from featx_lib._numeric.scatter import class_scatter
from featx_lib.datasets import load, make_equal_means
from featx_lib.projection.class_space import class_space
from featx_lib.projection.information import (
    euclidean_margin,
    jensen_shannon_margin,
    relative_quadratic_information,
)
from featx_lib.projection.parzen_problems import AdaptiveProblem, Batch, OrthonormalProblem
from featx_lib.study import nearest_neighbor_error
from tests.contract import TableContract, blobs

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

VARIANTS = [
    InfoMargin(random_state=0),
    InfoMargin(variant="euclidean", random_state=0),
    InfoMargin(variant="cauchy-schwarz", random_state=0),
    MaxMutualInformation(random_state=0),
    MaxMutualInformation(variant="plain", random_state=0),
]
every_variant = pytest.mark.parametrize("estimator", VARIANTS, ids=str)


def having(estimator, **parameters):
    return clone(estimator).set_params(**parameters)


def held_out_error(estimator, X, y):
    Y = clone(estimator).fit(X[::2], y[::2]).transform(X)
    return nearest_neighbor_error(Y[::2], y[::2], Y[1::2], y[1::2])


class TestInfoMargin(TableContract):
    estimator = InfoMargin()
    refuses: ClassVar = {"all rows equal": "All rows are equal"}


class TestCauchySchwarz(TestInfoMargin):
    estimator = InfoMargin(variant="cauchy-schwarz", n_init=1)


class TestMaxMutualInformation(TestInfoMargin):
    estimator = MaxMutualInformation()


@every_variant
@pytest.mark.parametrize(("shape", "n_components"), [("sandwich", 1), ("xor", 2), ("rings", 2)])
def test_finds_classes_with_equal_means(estimator, shape, n_components):
    data = make_equal_means(shape)
    assert held_out_error(having(estimator, n_components=n_components), data.X, data.target) < 3


@pytest.mark.parametrize("estimator", [InfoMargin, MaxMutualInformation])
@pytest.mark.parametrize(("shape", "n_components"), [("sandwich", 1), ("xor", 2), ("rings", 2)])
def test_a_hundred_rows_reveal_quiet_shapes_in_every_draw(estimator, shape, n_components):
    draws = [make_equal_means(shape, 200, random_state=seed) for seed in range(20)]
    assert max(held_out_error(estimator(n_components), d.X, d.target) for d in draws) < 15


@every_variant
def test_units_offsets_and_row_order_change_nothing(estimator):
    X, y = load_wine(return_X_y=True)
    rng = np.random.default_rng(0)
    other_units, order = X * 10.0 ** rng.integers(-6, 7, 13), rng.permutation(len(X))
    other_units += 100 * other_units.std(axis=0)
    expected = clone(estimator).fit_transform(X, y)
    found = clone(estimator).fit(other_units[order], 2 - y[order]).transform(other_units)
    np.testing.assert_allclose(found, expected, atol=0.02 * expected.std())
    assert held_out_error(estimator, X, y) < 7


def test_beats_lda_by_a_fifth_on_digits():
    X, y = load_digits(return_X_y=True)
    lda = held_out_error(LinearDiscriminantAnalysis(n_components=2), X, y)
    assert held_out_error(InfoMargin(), X, y) < 0.8 * lda


@every_variant
def test_outputs_are_ordered_and_the_objective_never_falls(estimator):
    X, y = blobs(90, 8)
    fitted = having(estimator, n_components=4).fit(X, y)
    scatter = class_scatter(fitted.transform(X), y)
    assert (np.diff(np.diag(scatter.between)) < 1e-4).all()
    assert (np.diff(fitted.objective_history_) >= 0).all()
    if estimator.variant != "adaptive":
        np.testing.assert_allclose(scatter.total, np.eye(4), atol=1e-8)


def test_the_objective_belongs_to_the_result():
    X, y = blobs()
    plain = InfoMargin(variant="euclidean", sigma=0.3, entropy_weight=2, random_state=0).fit(X, y)
    assert plain.objective_ == pytest.approx(euclidean_margin(plain.transform(X) / 0.6, y, 2)[0])
    free = InfoMargin(ridge=0, entropy_weight=0.1).fit(X, y)
    value, _ = jensen_shannon_margin(free.transform(X), y, 0.1)
    assert free.objective_ == pytest.approx(value, rel=1e-4)


@pytest.mark.parametrize("is_adaptive", [True, False])
def test_the_search_follows_the_true_gradient(is_adaptive):
    X, y = blobs()
    space, rng = class_space(X, y), np.random.RandomState(0)
    batch, criterion = Batch(space.span.coordinates, y, len(y)), relative_quadratic_information
    if is_adaptive:
        problem = AdaptiveProblem(space, criterion, batch, 2, ridge=1, start_variance=1, anchor=0.1)
    else:
        problem = OrthonormalProblem(space, criterion, 2, sigma=0.5, n_init=1, random_state=rng)
    weights, step = rng.normal(size=(5, 2)), 3e-3 * rng.normal(size=(5, 2))
    change = problem.loss(weights + step, batch, 2)[0] - problem.loss(weights - step, batch, 2)[0]
    assert np.vdot(problem.loss(weights, batch, 2)[1], step) == pytest.approx(change / 2, rel=5e-3)


@pytest.mark.parametrize("n_features", [6, 50])
def test_the_noise_level_maximises_the_dense_marginal_likelihood(n_features):
    rng = np.random.default_rng(0)
    y = np.arange(40) % 2
    X = rng.normal(size=(40, n_features)) + 0.5 * y[:, None]
    space = class_space(X, y)
    rows, target = (X - X.mean(axis=0)) / np.ptp(X, axis=0), y - 0.5

    def evidence(level):
        shape = np.eye(40) + rows @ rows.T / (level * space.spread)
        variance = target @ np.linalg.solve(shape, target) / 39
        return multivariate_normal(cov=variance * shape).logpdf(target) + np.log(variance) / 2

    best = max(np.logspace(-3, 2, 81), key=evidence)
    assert space.noise_level() == pytest.approx(best, rel=0.2)


@every_variant
def test_a_default_equals_the_same_value_typed_in(estimator):
    X, y = blobs()
    fitted = clone(estimator).fit(X, y)
    names = [name for name in estimator.get_params() if hasattr(fitted, name + "_")]
    typed = having(estimator, **{name: getattr(fitted, name + "_") for name in names})
    np.testing.assert_array_equal(typed.fit(X, y).components_, fitted.components_)


@every_variant
@pytest.mark.parametrize(
    ("X", "y"), [([[0], [1], [1]], [0, 1, 1]), (np.eye(4), range(4)), ([[0, 1], [2, 5]], [0, 1])]
)
def test_classes_that_are_points_stay_apart(estimator, X, y):
    Y = having(estimator, n_components=1).fit_transform(X, list(y))
    assert np.isfinite(Y).all() and np.ptp(Y) > 0.1


@every_variant
def test_finds_a_column_that_is_constant_within_each_class(estimator):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=120)
    X = np.c_[rng.normal(size=(120, 4)), y]
    assert held_out_error(having(estimator, n_components=1), X, y) == 0


@pytest.mark.parametrize(("n_classes", "size"), [(5, 100), (20, 40), (300, 8)])
def test_keeps_up_with_lda_when_loud_correlated_noise_hides_gaussian_classes(n_classes, size):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(n_classes), size)
    signal = rng.normal(4 * rng.normal(size=(n_classes, 4))[y])
    X = np.c_[signal, rng.normal(0, 20, (len(y), 20))] @ rng.normal(size=(24, 24))
    lda = held_out_error(LinearDiscriminantAnalysis(n_components=4), X, y)
    assert held_out_error(InfoMargin(4), X, y) < lda + 4


def test_mutual_information_keeps_its_spare_components_on_many_rows():
    letters = load("letter")
    X, y = letters.X[:8000], letters.target[:8000]
    lda = held_out_error(LinearDiscriminantAnalysis(n_components=9), X, y)
    assert held_out_error(MaxMutualInformation(9), X, y) < 1.5 * lda


@every_variant
def test_wide_data_generalise(estimator):
    assert held_out_error(estimator, *blobs(60, 3000)) == 0


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_components": 6}, "n_components=6 is too large: the limit is 5"),
        ({"n_components": 0}, "n_components must be"),
        ({"variant": "euclid"}, "variant must be one of"),
        ({"entropy_weight": -1}, "entropy_weight must be"),
        ({"ridge": -1}, "ridge must be"),
        ({"sigma": 1}, "sigma has no effect with variant='adaptive'"),
        ({"variant": "euclidean", "ridge": 1}, "ridge has no effect"),
        ({"variant": "euclidean", "sigma": 0}, "sigma must be"),
        ({"variant": "euclidean", "n_init": 0}, "n_init must be"),
        ({"batch_size": 3}, "batch_size must be"),
    ],
)
def test_refuses_bad_parameters(parameters, message):
    X, y = blobs()
    with pytest.raises(ValueError, match=message):
        InfoMargin(**parameters).fit(np.c_[X, X[:, 0] + X[:, 1]], y)


def test_warns_when_it_stops_short():
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        InfoMargin(max_iter=1).fit(*load_wine(return_X_y=True))


@every_variant
@pytest.mark.parametrize("batch_size", [None, 100])
def test_a_callback_ends_the_fit_at_the_state_it_saw(estimator, batch_size):
    steps = []
    model = having(estimator, batch_size=batch_size)
    model.set_params(callback=lambda step: steps.append(step) or len(steps) == 2)
    model.fit(*load_wine(return_X_y=True))
    assert len(steps) == model.n_iter_ == 2
    np.testing.assert_array_equal(model.components_, steps[-1].state)


@pytest.mark.parametrize("estimator", VARIANTS[:2], ids=str)
def test_batches_are_about_as_accurate_as_the_exact_fit(estimator):
    X, y = load_digits(return_X_y=True)
    batched = held_out_error(having(estimator, batch_size=150), X, y)
    assert batched < held_out_error(estimator, X, y) + 3


def test_batches_cope_with_a_class_that_most_of_them_lack():
    X = np.random.default_rng(0).normal(size=(2000, 4))
    y = np.arange(2000) < 12
    X[y, 2] += 12
    assert held_out_error(InfoMargin(1, batch_size=50, random_state=0), X, y) == 0


def test_memory_is_far_below_that_of_all_pairs():
    X, y = blobs(6000)
    InfoMargin().fit(X[:50], y[:50])  # compiles
    tracemalloc.start()
    InfoMargin(tol=1).fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(X) ** 2 / 2  # an eighth of one float32 a pair


def test_one_wild_value_does_not_mute_its_column():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = rng.normal(size=(300, 6)) + np.outer(y, [5, 0, 0, 0, 0, 0])
    X[0, 0] = 9999
    direction = InfoMargin(1).fit(X, y).components_[0]
    assert abs(direction[0]) > 0.95 * np.linalg.norm(direction)
