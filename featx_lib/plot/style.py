"""The look that all figures share."""

from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import get_font_names
from matplotlib.rcsetup import cycler

__all__ = ["use_style"]

# Okabe and Ito's colours, which readers with colour blindness can tell apart, and three more.
PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#333333",
    "#8c564b",
    "#7b4fb5",
    "#999933",
)
MARKERS = "os^DvPX"
# Linux's, Windows's and macOS's fonts for the scripts that Matplotlib's own lacks.
_WIDER_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
    "Arial Unicode MS",
)


def use_style() -> None:
    """Set Matplotlib's defaults for a notebook: readable, and small when stored as PNG."""
    installed = get_font_names()
    mpl.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.figsize": (6.4, 3.6),
            "font.family": ["sans-serif", *(font for font in _WIDER_FONTS if font in installed)],
            "font.size": 9,
            "image.cmap": "gray",
            "legend.frameon": False,
            "lines.markersize": 4,
        }
    )


def add_legend(owner: Any, handles: list[Any], names: Iterable[Any], **options: Any) -> None:
    """Give an ``Axes`` or a ``Figure`` a legend in which users' labels stay plain text."""
    for text in owner.legend(handles, [str(name) for name in names], **options).get_texts():
        text.set_parse_math(False)
