"""Figures of results: classes in a plane, curves, intervals and sheets of images."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from featx_lib.plot.style import MARKERS, PALETTE, add_legend

__all__ = ["class_scatter", "curves", "image_grid", "intervals"]

_MAX_LEGEND = 12
_MAX_POINTS = 20_000


def class_scatter(
    Y: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    title: str = "",
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Plot the first two columns of `Y` by class. A single column is spread out, a row a class.

    Beyond 20,000 points a random sample is drawn, and the axis label says so.
    """
    ax = ax or plt.gca()
    points = np.asarray(Y, dtype=float).reshape(np.shape(Y)[0], -1)
    names, classes = np.unique_inverse(
        np.zeros(len(points)) if labels is None else np.array(labels)
    )
    rng = np.random.default_rng(0)
    if len(points) > _MAX_POINTS:
        ax.set_xlabel(f"{_MAX_POINTS:,} of {len(points):,} points")
        shown = rng.choice(len(points), _MAX_POINTS, replace=False)
        points, classes = points[shown], classes[shown]
    if points.shape[1] == 1:
        points = np.c_[points, classes + rng.uniform(-0.3, 0.3, len(points))]
    size = np.clip(4000 / len(points), 3, 24)
    # Classes too many for a legend share one collection for each marker, which draws far faster.
    n_groups = len(names) if len(names) <= _MAX_LEGEND else len(MARKERS)
    handles = []
    for group in range(n_groups):
        members = classes % n_groups == group
        x, y = points[members, :2].T
        shades = classes[members] if n_groups < len(names) else group
        color, marker = to_rgba_array(PALETTE)[shades % len(PALETTE)], MARKERS[group % len(MARKERS)]
        handles.append(ax.scatter(x, y, size, color=color, marker=marker, linewidths=0, alpha=0.85))
    if legend and 1 < len(names) <= _MAX_LEGEND:
        add_legend(ax, handles, names, markerscale=np.sqrt(24 / size), handletextpad=0.1)
    ax.set_title(title, parse_math=False)
    ax.set(xticks=[], yticks=[])
    return ax


def curves(
    frame: Any,
    *,
    xlabel: str,
    ylabel: str,
    title: str = "",
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw each row of a data frame, such as ``Scores.table()``, against its column labels."""
    ax = ax or plt.gca()
    lines = [
        ax.plot(row.dropna().index, row.dropna(), marker=MARKERS[index % len(MARKERS)])[0]
        for index, (_, row) in enumerate(frame.iterrows())
    ]
    if all(isinstance(column, int | np.integer) for column in frame.columns):
        ax.locator_params(axis="x", integer=True)
    if legend:
        add_legend(ax, lines, frame.index)
    ax.set_title(title, parse_math=False)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.grid(alpha=0.25)
    return ax


def intervals(
    estimates: Mapping[str, Any],
    *,
    xlabel: str,
    reference: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each `Estimate` as a dot on its interval, with a line at `reference` if given."""
    ax = ax or plt.gca()
    value, low, high = np.array([(e.value, e.low, e.high) for e in estimates.values()]).T
    places = np.arange(len(estimates))
    ax.hlines(places, low, high, color=PALETTE[0])
    ax.plot(value, places, "o", color=PALETTE[0], markersize=6)
    if reference is not None:
        ax.axvline(reference, color="0.4", linewidth=1, linestyle="--")
    ax.set_yticks(places, list(estimates), parse_math=False)
    ax.set(xlabel=xlabel, ylim=(len(places) - 0.4, -0.6))
    ax.grid(axis="x", alpha=0.25)
    return ax


def image_grid(
    images: ArrayLike,
    *,
    columns: int | None = None,
    title: str = "",
    stretch: bool = False,
    cmap: str = "gray",
    ax: Axes | None = None,
) -> Axes:
    """Tile ``(n, h, w)`` or ``(n, h, w, 3)`` images. `stretch` gives each its own full range."""
    ax = ax or plt.gca()
    stack = np.asarray(images, dtype=float)
    axes = tuple(range(1, stack.ndim)) if stretch else None
    span = np.ptp(stack, axis=axes, keepdims=True)
    stack = (stack - stack.min(axis=axes, keepdims=True)) / np.where(span > 0, span, 1)
    columns = columns or len(stack)
    gap = max(1, stack.shape[2] // 24)
    height, width = stack.shape[1] + gap, stack.shape[2] + gap
    shape = (-(-len(stack) // columns) * height - gap, columns * width - gap, *stack.shape[3:])
    sheet = np.full(shape, np.nan if stack.ndim == 3 else 1.0)
    for index, image in enumerate(stack):
        top, left = index // columns * height, index % columns * width
        sheet[top : top + height - gap, left : left + width - gap] = image
    ax.imshow(sheet, cmap=cmap, vmin=0, vmax=1)
    ax.set_title(title, parse_math=False)
    ax.set_axis_off()
    return ax
