"""The back-propagation core against scikit-learn's perceptron, and against plain NumPy."""

import warnings

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from benchmarks.harness import Peer, alone, race
from benchmarks.survey_inputs import table
from featx_lib import SAMANN, FuzzyRules, NonlinearDA, sammon_stress
from featx_lib.datasets import load
from featx_lib.networks.classifier import NetworkClassifier
from featx_lib.networks.layers import Convolution, Subsampling


def races():
    digits = load("optdigits")
    X, y = digits.X / digits.X.max(), digits.target
    race_perceptrons(X[:4000], y[:4000], X[4000:], y[4000:])
    race_samann(X[:2048])
    race_convolution()
    race_fuzzy_rules("optdigits, 4,000 x 64", X[:4000], y[:4000], X[4000:], y[4000:])
    X, y = table(20_000, 32, 300)
    race_fuzzy_rules("10,000 x 32, 300 classes", X[::2], y[::2], X[1::2], y[1::2])


def race_perceptrons(X, y, X_test, y_test):
    def ours():
        nda = NonlinearDA(n_epochs=30, random_state=0).fit(X, y)
        return lambda rows: nda.network_.predict((rows - nda.mean_) / nda.scale_).argmax(axis=1)

    def in_scikit_learn():
        from sklearn.neural_network import MLPClassifier

        settings = {"activation": "tanh", "batch_size": 64, "learning_rate_init": 0.01}
        mlp = MLPClassifier((32, 2), max_iter=30, n_iter_no_change=30, random_state=0, **settings)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return mlp.fit(X, y).predict

    race(
        "NonlinearDA, 64-32-2-10, 4,000 rows, 30 epochs",
        ours,
        [Peer("scikit-learn MLPClassifier", in_scikit_learn, 2)],
        lambda predict: f"test accuracy {np.mean(predict(X_test) == y_test):.1%}",
    )


def adam(parameters, gradients_at, batches, rate):
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    for t, batch in enumerate(batches, 1):
        step = rate * (1 - (t - 1) / len(batches)) * (1 - 0.99**t) ** 0.5 / (1 - 0.9**t)
        for p, g, mean, square in zip(parameters, gradients_at(batch), means, squares, strict=True):
            mean += 0.1 * (g - mean)
            square += 0.01 * (g * g - square)
            p -= step * mean / (np.sqrt(square) + 1e-8)


def draw_batches(rng, n_rows, size, n_epochs):
    return np.concatenate([rng.permutation(n_rows) for _ in range(n_epochs)]).reshape(-1, size)


def race_samann(X):
    def ours():
        return SAMANN(init="random", n_epochs=60, random_state=0).fit_transform(X)

    def in_numpy():
        rng, unit = np.random.default_rng(0), np.sqrt(X.var(axis=0).sum())
        rows = (X - X.mean(axis=0)) / unit
        first, bias, second = rng.normal(size=(64, 32)), np.zeros(32), rng.normal(0, 0.18, (32, 2))

        def gradients_at(batch):
            x = rows[batch]
            hidden, gram = np.tanh(x @ first + bias), x @ x.T
            out, lengths = hidden @ second, gram.diagonal()
            before = np.sqrt(np.maximum(lengths + lengths[:, None] - 2 * gram, 0))
            after = cdist(out, out)
            pulls = (after - before) / (after * before + 1e-12)
            delta = pulls.sum(axis=1, keepdims=True) * out - pulls @ out
            inner = delta @ second.T * (1 - hidden**2)
            return x.T @ inner, inner.sum(axis=0), hidden.T @ delta

        adam([first, bias, second], gradients_at, draw_batches(rng, len(X), 64, 60), 0.02)
        return unit * np.tanh(rows @ first + bias) @ second

    job = "SAMANN, 64-32-2, 2,048 rows, 60 epochs"
    race(job, ours, [Peer("NumPy", in_numpy, 2)], lambda Y: f"stress {sammon_stress(X, Y):.4f}")


def race_convolution():
    mnist = load("mnist")
    order = np.random.default_rng(0).permutation(len(mnist.X))[:2600]
    images, y = mnist.X[order].astype(np.float32).reshape(-1, 28, 28), mnist.target[order]
    (images, unseen), (y, y_unseen) = np.split(images, [1600]), np.split(y, [1600])

    def ours():
        hidden = [Convolution(20, 5), Subsampling()]
        model = NetworkClassifier(hidden, n_epochs=3, batch_size=16, random_state=0)
        model.fit(images[:, None], y)
        return lambda stack: model.predict(stack[:, None])

    def in_numpy():
        rng = np.random.default_rng(0)
        fields, last = rng.normal(0, 0.2, (25, 20)), rng.normal(0, 1 / 2880, (2880, 10))
        parameters = [fields, np.zeros(20), np.ones(20), np.zeros(20), last, np.zeros(10)]
        parameters = [p.astype(np.float32) for p in parameters]
        fields, bias, gain, offset, last, last_bias = parameters

        def forward(stack):
            windows = sliding_window_view(stack, (5, 5), axis=(1, 2)).reshape(-1, 25)
            maps = np.tanh(windows @ fields + bias).reshape(-1, 12, 2, 12, 2, 20)
            rows = maps[:, :, 0] + maps[:, :, 1]
            means = (rows[:, :, :, 0] + rows[:, :, :, 1]).reshape(-1, 20) / 4
            small = np.tanh(gain * means + offset).reshape(len(stack), -1)
            return windows, maps, means, small, small @ last + last_bias

        def gradients_at(batch):
            windows, maps, means, small, out = forward(images[batch])
            delta = np.exp(out - out.max(axis=1, keepdims=True))
            delta /= delta.sum(axis=1, keepdims=True)
            delta[np.arange(len(batch)), y[batch]] -= 1
            middle = (delta @ last.T * (1 - small**2)).reshape(-1, 20)
            inner = (middle * gain / 4).reshape(-1, 12, 1, 12, 1, 20) * (1 - maps**2)
            inner = inner.reshape(-1, 20)
            yield from (windows.T @ inner, np.einsum("ij->j", inner))
            yield from (np.einsum("ij,ij->j", middle, means), np.einsum("ij->j", middle))
            yield from (small.T @ delta, delta.sum(axis=0))

        adam(parameters, gradients_at, draw_batches(rng, 1600, 16, 3), 0.01)
        return lambda stack: forward(stack)[-1].argmax(axis=1)

    race(
        "Convolution and subsampling, 20 maps, 1,600 digits, 3 epochs, float32",
        ours,
        [Peer("NumPy", in_numpy, 2)],
        lambda predict: f"test accuracy {np.mean(predict(unseen) == y_unseen):.1%}",
    )


def race_fuzzy_rules(name, X, y, X_test, y_test):
    def in_numpy():
        from sklearn.tree import DecisionTreeClassifier

        grower = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=50, random_state=0)
        tree, widths = grower.fit(X, y).tree_, 0.4 * X.std(axis=0)
        forks, leaves = np.flatnonzero(tree.children_left >= 0), tree.children_left < 0
        columns = tree.feature[forks]

        def strengths(rows):
            margins = (rows.T[columns] - tree.threshold[forks, None]) / widths[columns, None]
            reach = np.ones((tree.node_count, len(rows)))
            for node, degree in zip(forks, 1 / (1 + np.exp(-margins)), strict=True):
                reach[tree.children_right[node]] = high = reach[node] * degree
                reach[tree.children_left[node]] = reach[node] - high
            return reach[leaves]

        A = strengths(X)
        moments = A @ np.eye(y.max() + 1)[y] + 0.01 * tree.value[leaves, 0]
        consequents = np.linalg.solve(A @ A.T + 0.01 * np.eye(len(A)), moments)
        return (strengths(X_test).T @ consequents).argmax(axis=1)

    race(
        f"FuzzyRules, {name}, fit and predict",
        lambda: FuzzyRules(random_state=0).fit(X, y).predict(X_test),
        [Peer("scikit-learn's tree and NumPy", in_numpy, 2)],
        lambda answers: f"test accuracy {np.mean(answers == y_test):.1%}",
    )


def scale():
    code = """
import time, numpy as np
from featx_lib import SAMANN, sammon_stress
X = np.random.default_rng(0).normal(size=(1_000_000, 20)) * 0.7 ** np.arange(20)
SAMANN(n_epochs=1).fit(X[:100])
start = time.perf_counter()
Y = SAMANN(random_state=0).fit_transform(X)
print(time.perf_counter() - start)
print(f"stress {sammon_stress(X, Y, sample_size=2000):.4f}")
"""
    alone("SAMANN, 1,000,000 x 20, fit and transform", code, "linear memory")
