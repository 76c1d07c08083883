"""A sweep's ``index.html``: every claim and table, plotted against the first swept parameter."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from featx_lib.plot.style import MARKERS, PALETTE, add_legend
from featx_lib.runner.pages import png_of, write_page
from featx_lib.runner.sweep_folder import Point, SweepFolder, shown
from featx_lib.study.display import COLOURS
from featx_lib.study.findings import Claim
from featx_lib.study.rules import bounds_in

_MAX_LEGEND = 12
_MAX_TICKS = 12
_MAX_PANELS = 8


class _Axis(NamedTuple):
    """The parameter along x, where each of its values goes, and the other swept parameters."""

    name: str
    places: dict[str, float]
    others: list[str]

    @classmethod
    def of(cls, points: Sequence[Point], grid: Sequence[str]) -> _Axis:
        values = {name: dict.fromkeys(shown(p.parameters[name]) for p in points) for name in grid}
        name, *others = [name for name in grid if len(values[name]) > 1] or [*grid, "profile"][:1]
        ticks = list(dict.fromkeys(shown(point.parameters[name]) for point in points))
        is_numeric = all(type(tick) in (int, float) for tick in ticks)
        return cls(
            name, {str(tick): tick if is_numeric else i for i, tick in enumerate(ticks)}, others
        )

    def place(self, point: Point) -> float:
        return self.places[str(shown(point.parameters[self.name]))]

    def draw(self, ax: Axes) -> None:
        places = list(self.places.values())
        if min(places) > 0 and max(places) > 30 * min(places):
            ax.set_xscale("log")
            ax.xaxis.set_minor_locator(NullLocator())
        if len(places) <= _MAX_TICKS:
            tilt: dict[str, Any] = (
                {"rotation": 25, "ha": "right"} if sum(map(len, self.places)) > 36 else {}
            )
            ax.set_xticks(places, [name[-28:] for name in self.places], parse_math=False, **tilt)
        ax.set_xlabel(self.name)
        ax.spines[["top", "right"]].set_visible(False)


def label(parameters: Mapping[str, Any], names: Sequence[str]) -> str:
    """Describe a point by some of its parameters."""
    return ", ".join(f"{name}={shown(parameters[name])}" for name in names)


def write_sweep_page(folder: SweepFolder, points: Sequence[Point]) -> None:
    """Plot what has finished, and list every point."""
    axis = _Axis.of(points, folder.manifest.grid)
    claims: dict[str, list[tuple[Point, Claim]]] = defaultdict(list)
    tables: dict[str, Any] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    captions = {}
    for point in points:
        for claim in point.findings.claims if point.findings else ():
            if claim.value is not None:
                claims[claim.id].append((point, claim))
        for table in point.findings.tables if point.findings else ():
            captions[table.id] = table.caption
            for row, column, value in table.cells():
                if value is not None:
                    tables[table.id][column][row].append((axis.place(point), value))
    write_page(
        folder.path / "index.html",
        "sweep.html",
        manifest=folder.manifest,
        points=points,
        shown=shown,
        axis=axis,
        claims=[(found[0][1], png_of(_claim_figure(found, axis))) for found in claims.values()],
        tables=[
            (captions[id], len(panels), png_of(_table_figure(panels, axis)))
            for id, panels in tables.items()
        ],
        max_panels=_MAX_PANELS,
    )


def _claim_figure(found: Sequence[tuple[Point, Claim]], axis: _Axis) -> Figure:
    figure = Figure(figsize=(5, 3), layout="constrained")
    ax = figure.subplots()
    series = defaultdict(list)
    for point, claim in sorted(found, key=lambda pair: axis.place(pair[0])):
        series[label(point.parameters, axis.others)].append((axis.place(point), claim))
    lines = []
    for index, members in enumerate(series.values()):
        x, value, low, high = np.array([(at, c.value, c.low, c.high) for at, c in members]).T
        colour, marker = PALETTE[index % len(PALETTE)], MARKERS[index % len(MARKERS)]
        lines += ax.plot(x, value, color=colour, marker=marker, linewidth=1)
        ax.vlines(x, low, high, color=colour, alpha=0.5)
        verdicts = [COLOURS[claim.verdict] for _, claim in members]
        ax.scatter(x, value, s=55, c=verdicts, marker=marker, zorder=3)
    for bound in {bound for _, claim in found for bound in bounds_in(claim.rule)}:
        ax.axhline(bound, color="0.4", linewidth=1, linestyle="--")
    if 1 < len(series) <= _MAX_LEGEND:
        add_legend(ax, lines, series, fontsize=8, frameon=False)
    axis.draw(ax)
    return figure


def _table_figure(panels: Mapping[str, Mapping[str, list]], axis: _Axis) -> Figure:
    """A panel a column and a line a row, averaged over the other swept parameters."""
    columns = list(panels)[:_MAX_PANELS]
    rows = list(dict.fromkeys(row for column in columns for row in panels[column]))
    across, down = min(4, len(columns)), -(-len(columns) // 4)
    figure = Figure(figsize=(2.6 * across + 2, 2.8 * down + 0.4), layout="constrained")
    lines = {}
    for place, column in enumerate(columns, start=1):
        ax = figure.add_subplot(down, across, place)
        for row, pairs in panels[column].items():
            x, members = np.unique_inverse(np.array([at for at, _ in pairs]))
            means = np.bincount(members, [value for _, value in pairs]) / np.bincount(members)
            index = rows.index(row)
            look = {"color": PALETTE[index % len(PALETTE)], "marker": MARKERS[index % len(MARKERS)]}
            [lines[row]] = ax.plot(x, means, markersize=4, **look)  # type: ignore[arg-type]
        ax.set_title(column, fontsize=10, parse_math=False)
        axis.draw(ax)
    if len(lines) <= _MAX_LEGEND * (down + 1):
        options = {"loc": "outside right upper", "fontsize": 7, "frameon": False}
        add_legend(figure, list(lines.values()), lines, **options)
    return figure
