"""Figures of a comparison of methods."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from featx_lib.plot.results import class_scatter, curves
from featx_lib.plot.style import PALETTE, add_legend

__all__ = ["comparison_views", "dimension_curves"]

_N_LEADERS = 6
_BASELINES = ("No reduction", "PCA", "LDA", "NCA")


def dimension_curves(comparison: Any, *, ax: Axes | None = None) -> Axes:
    """Draw a `Comparison`'s error against the number of features, for leaders and baselines."""
    ax = ax or plt.gca()
    table = comparison.by_dimension
    shown = table[(np.arange(len(table)) < _N_LEADERS) | table.index.isin(_BASELINES)]
    shown = shown.dropna(axis="columns", how="all")
    ax.set_prop_cycle(color=PALETTE)
    curves(shown, xlabel="features", ylabel=f"{comparison.measure}, %", legend=False, ax=ax)
    for line in ax.lines:
        if np.size(line.get_xdata()) == 1:  # a lone point may lie under another method's
            line.set_markersize(11)
    ax.set_xscale("log")
    sizes = shown.columns.to_numpy()
    ticks = sizes[np.r_[True, sizes[1:] > 1.2 * sizes[:-1]]]  # Closer labels would overlap.
    ax.set_xticks(ticks, [f"{size:,}" for size in ticks])
    ax.minorticks_off()
    add_legend(
        ax, list(ax.lines), shown.index, loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    return ax


def comparison_views(
    comparison: Any, *, legend: bool = True, figure: Figure | None = None
) -> Figure:
    """Draw a `Comparison`'s planes: a column a method, training rows above held-out rows."""
    figure = figure or plt.figure(figsize=(9, 4.6))
    if not comparison.views:
        return figure
    target = comparison.dataset.target
    every_class = None if target is None else np.unique(target)
    axes = figure.subplots(2, len(comparison.views), sharex="col", sharey="col", squeeze=False)
    for column, (name, views) in zip(axes.T, comparison.views.items(), strict=True):
        for ax, (points, classes) in zip(column, views, strict=True):
            if every_class is not None:
                # An unseen point of each class keeps the colours alike where a class is absent.
                points = np.vstack([points, np.full((len(every_class), points.shape[1]), np.nan)])
                classes = np.concatenate([classes, every_class])
            class_scatter(points, classes, legend=legend and ax is axes[0, -1], ax=ax)
        column[0].set_title(name, fontsize=10)
    if key := axes[0, -1].get_legend():
        key.set_loc("upper left")
        key.set_bbox_to_anchor((1, 1))
    axes[0, 0].set_ylabel("training rows")
    axes[1, 0].set_ylabel("held-out rows")
    return figure
