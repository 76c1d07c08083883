"""How the survey calls each public name."""

import inspect
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

import featx_lib as fx
from benchmarks import survey_data_jobs
from benchmarks.survey_inputs import IMAGES, SIGNALS, TABLES, TALL
from featx_lib import datasets, plot, study
from featx_lib.image.base import ImageDescriptor
from featx_lib.signal.base import SignalDescriptor
from featx_lib.study import Estimate

# These take settings or a few numbers, or are timed within the function that uses them.
UNTIMED = {
    *("GaussianAffinity", "ProgressBar", "Step", "defect_frequencies", "use_style"),
    *("Dataset", "check_sources", "known_names", "pen_strokes"),
    *("Comparison", "Estimate", "Fidelity", "Parameter", "Scores", "Split", "Study", "TunedErrors"),
    *("above", "average", "below", "exact", "largest", "repeat", "smallest", "within"),
}


def _map_of(X):
    return fx.SOM(n_epochs=0).fit(X)


def _drawn(draw):
    def run(X, y):
        draw(X, y)
        plt.gcf().canvas.draw()
        plt.close("all")

    return run


def _animate(X, _):
    figure, ax = plt.subplots(figsize=(3, 2))
    plot.animate(figure, lambda row: ax.plot(row), X[::1000])


def _comparison_of(X, y):
    """What the figures read of a `Comparison`, without the minute that making one takes."""
    return SimpleNamespace(
        dataset=datasets.Dataset("survey", "table", X, y),
        by_dimension=pd.DataFrame(X[:20, :10], columns=2 ** np.arange(10)),
        measure="error",
        views=dict.fromkeys("ABCD", [(X[:, :2], y)] * 2),
    )


_FUNCTIONS = survey_data_jobs.FUNCTIONS | {
    "Windows": (IMAGES, lambda X, _: fx.Windows(X)[::100]),
    "assess_reconstruction": (SIGNALS, lambda X, _: fx.assess_reconstruction(X, X.round())),
    "find_potentials": (SIGNALS, lambda X, _: fx.find_potentials(X.ravel(), 51)),
    "fuzzy_connectedness": (IMAGES, lambda X, _: fx.fuzzy_connectedness(X, (0, 9, 9))),
    "neighbor_purity": (TABLES, lambda X, y: fx.neighbor_purity(X, y)),
    "sammon_stress": (TABLES, lambda X, _: fx.sammon_stress(X, X[:, :2])),
    "topology_preservation": (TABLES, lambda X, _: fx.topology_preservation(X, X[:, :2])),
    "trustworthiness": (TABLES, lambda X, _: fx.trustworthiness(X, X[:, :2])),
    "animate": (TALL, _animate),
}
_PLOTS = {
    "class_scatter": (TABLES, lambda X, y: plot.class_scatter(X, y)),
    "comparison_views": (TABLES, lambda X, y: plot.comparison_views(_comparison_of(X, y))),
    "component_planes": (TALL, lambda X, _: plot.component_planes(_map_of(X), range(4))),
    "curves": (TALL, lambda X, _: plot.curves(pd.DataFrame(X[:, :3].T), xlabel="", ylabel="")),
    "dimension_curves": (TALL, lambda X, y: plot.dimension_curves(_comparison_of(X, y))),
    "hit_map": (TALL, lambda X, _: plot.hit_map(_map_of(X), X)),
    "image_grid": (IMAGES, lambda X, _: plot.image_grid(X, columns=min(20, len(X)))),
    "intervals": (
        TALL,
        lambda X, _: plot.intervals(
            {f"{x:.4f}": Estimate(x, x - 1, x + 1) for x in X[::100, 0]}, xlabel=""
        ),
    ),
    "labeled_map": (TALL, lambda X, y: plot.labeled_map(som := _map_of(X), som.predict(X), y)),
    "u_matrix": (TALL, lambda X, _: plot.u_matrix(_map_of(X))),
    "unit_map": (TALL, lambda X, _: plot.unit_map(som := _map_of(X), som.positions_[:, 0])),
}
_FUNCTIONS |= {name: (shapes, _drawn(draw)) for name, (shapes, draw) in _PLOTS.items()}


def public_names() -> list[str]:
    """Return every exported estimator, function and plot that has something to time."""
    return [n for module in (fx, plot, datasets, study) for n in module.__all__ if n not in UNTIMED]


def jobs(name: str) -> tuple[dict, Callable[..., dict[str, Callable[[], Any]]]]:
    """Return the shapes that suit `name`, and a function from one input to its calls, in order."""
    if name in _FUNCTIONS:
        shapes, call = _FUNCTIONS[name]
        return shapes, lambda X, y: {"call": partial(call, X, y)}
    kind = getattr(fx, name, None)
    if not (inspect.isclass(kind) and issubclass(kind, BaseEstimator)):
        raise LookupError(f"Say how to call {name} in {__file__}.")
    if issubclass(kind, ImageDescriptor):
        return IMAGES, partial(_estimator_calls, kind)
    shapes = SIGNALS if issubclass(kind, SignalDescriptor) else TABLES
    return shapes, partial(_estimator_calls, kind)


def _estimator_calls(kind, X, y):
    model = kind()
    needed = {"random_state": 0, "image_shape": (X.shape[1] // 8, 8)}
    model.set_params(**{name: needed[name] for name in needed.keys() & model.get_params().keys()})
    labels = y if model.__sklearn_tags__().target_tags.required else None
    uses = [method for method in ("transform", "predict") if hasattr(model, method)]
    return {"fit": partial(model.fit, X, labels)} | {
        method: partial(getattr(model, method), X) for method in uses[:1]
    }
