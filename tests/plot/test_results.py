import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image, ImageSequence

from featx_lib import plot
from featx_lib.plot.style import MARKERS, PALETTE
from featx_lib.study import Estimate

AWKWARD = ["$\\nonsense{$", "_hidden"]


@pytest.fixture
def ax():
    figure, ax = plt.subplots()
    yield ax
    figure.canvas.draw()
    plt.close(figure)


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_one_component_and_awkward_labels_can_be_scattered(ax):
    plot.class_scatter([[1], [2], [3]], [*AWKWARD, AWKWARD[0]], title=AWKWARD[0], ax=ax)
    assert [points.get_offsets()[:, 0].tolist() for points in ax.collections] == [[1, 3], [2]]
    assert legend_of(ax) == AWKWARD


def test_curves_skip_missing_points(ax):
    plot.curves(pd.DataFrame({1: [5, 6], 2: [4, np.nan]}, AWKWARD), xlabel="d", ylabel="e", ax=ax)
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[1, 5], [2, 4]], [[1, 6]]]
    assert legend_of(ax) == AWKWARD


def test_intervals_run_from_low_to_high(ax):
    plot.intervals({AWKWARD[0]: Estimate(2, 1, 4)}, xlabel="gain", ax=ax)
    assert ax.collections[0].get_segments()[0].tolist() == [[1, 0], [4, 0]]


def test_images_are_tiled_in_reading_order(ax):
    plot.image_grid(np.arange(3).reshape(3, 1, 1), columns=2, ax=ax)
    assert ax.images[0].get_array().filled(-1)[::2, ::2].tolist() == [[0, 0.5], [1, -1]]


def test_an_animation_holds_a_still_picture_and_every_frame():
    figure, ax = plt.subplots(figsize=(1, 1))
    shown = plot.animate(figure, lambda x: ax.plot([0, 1], [0, x]), [1, 2, 3])
    frames = [
        np.array(frame) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(shown.data)))
    ]
    assert len(frames) == 4
    assert np.array_equal(frames[0], frames[3]) and not np.array_equal(frames[1], frames[3])


@pytest.mark.filterwarnings("error:Glyph")
def test_labels_in_other_scripts_use_an_installed_font(tmp_path, monkeypatch):
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "cat"])
    builder.setupCharacterMap({ord("猫"): "cat"})
    builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in (".notdef", "cat")})
    builder.setupHorizontalMetrics(dict.fromkeys((".notdef", "cat"), (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Yu Gothic", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "font.ttf")
    monkeypatch.setattr(fontManager, "ttflist", [f for f in fontManager.ttflist if "Vu" in f.name])
    fontManager.addfont(tmp_path / "font.ttf")
    with plt.rc_context():
        plot.use_style()
        ax = plot.class_scatter([[0, 0], [1, 1]], ["猫", "dog"], ax=Figure().subplots())
        ax.figure.savefig(io.BytesIO())
    assert ax.get_legend().get_texts()[1].get_fontfamily() == ["sans-serif", "Yu Gothic"]


def test_each_of_many_classes_keeps_its_colour_and_marker(ax):
    classes = np.arange(30)
    plot.class_scatter(np.c_[classes, classes], classes, ax=ax)
    for marker, points in enumerate(ax.collections):
        shown = points.get_offsets()[:, 0].astype(int)
        assert shown.tolist() == classes[marker :: len(MARKERS)].tolist()
        assert [*map(to_hex, points.get_facecolors())] == [PALETTE[c % 10] for c in shown]
