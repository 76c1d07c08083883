"""How the survey calls the functions of ``featx_lib.datasets`` and ``featx_lib.study``."""

from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import FunctionTransformer

from benchmarks.survey_inputs import IMAGES, TABLES, TALL, images
from featx_lib import datasets, study

# A generator's only input is a count: the usual one is ten times the size.
_COUNTS = {"count": lambda size: (np.empty((size, 0)), None)}
_LARGE_IMAGES = {"large": lambda size: images(4, round(128 * size**0.5))}
_scratch = cache(TemporaryDirectory)


def _counted(generate, per_size):
    return _COUNTS, lambda X, _: generate(per_size * len(X))


def _squared(generate, side):
    return _COUNTS, lambda X, _: generate(round(side * len(X) ** 0.5))


def _saved(shape, name, save):
    """Write one of the tables to a file, whose path takes the place of the labels."""

    def make(size):
        X, y = TABLES[shape](size)
        path = Path(_scratch().name, f"{size}{name}")
        save(pd.DataFrame(X).add_prefix("x").assign(label=y).round(4), path, index=False)
        return X, path

    return make


def _picture_folder(size):
    X = (255 * images(20 * size, 64)[0]).astype(np.uint8)
    folder = Path(_scratch().name, f"{size}pictures")
    for index, image in enumerate(X):
        (folder / "abcd"[index % 4]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / "abcd"[index % 4] / f"{index}.png")
    return X, folder


_FILES = {
    "tall CSV": _saved("tall", "tall.csv", pd.DataFrame.to_csv),
    "wide CSV": _saved("wide", "wide.csv", pd.DataFrame.to_csv),
    "xlsx": _saved("tall", "tall.xlsx", pd.DataFrame.to_excel),
    "pictures": _picture_folder,
}


def _pictures(X):
    return datasets.Dataset("survey", "images", X, np.arange(len(X)) % 4)


def _splits(y):
    return study.random_splits(y, 5)


_AS_THEY_ARE = FunctionTransformer()
_GENERATORS = {
    "make_bearing_vibration": 1,
    "make_fail_bitmaps": 10,
    "make_lathe_vibration": 10,
    "make_needle_emg": 2,
    "make_product_ratings": 5,
    "make_range_profiles": 72,
    "make_sentences": 1000,
    "make_tool_wear": 3,
    "simulate_pages": 1,
    **dict.fromkeys(("make_circle", "make_helix", "make_line", "make_sphere"), 100),
    **dict.fromkeys(("make_elongated_clusters", "make_nested_spheres", "make_gratings"), 100),
    **dict.fromkeys(("make_simplex_clusters", "make_uniform_noise"), 100),
}
_OF_ONE_SIZE = "animal_table", "make_photograph_views", "make_range_scene", "word_table"
FUNCTIONS = {
    **{name: _counted(getattr(datasets, name), count) for name, count in _GENERATORS.items()},
    **{name: (_COUNTS, lambda *_, name=name: getattr(datasets, name)()) for name in _OF_ONE_SIZE},
    "lathe_vibration": _counted(lambda count: datasets.lathe_vibration(np.ones(count)), 30),
    "make_equal_means": _counted(partial(datasets.make_equal_means, "rings"), 100),
    "make_fbm_paths": _counted(lambda length: datasets.make_fbm_paths(20, length, 0.7), 1000),
    "make_fbm_surfaces": _squared(lambda side: datasets.make_fbm_surfaces(4, side, 0.7), 64),
    "make_foam": _squared(lambda side: datasets.make_foam(side, 8), 128),
    "make_gaussian_pair": _counted(partial(datasets.make_gaussian_pair, "band"), 100),
    "make_mosaic": _squared(lambda side: datasets.make_mosaic(np.ones((4, side, side)), 8), 128),
    "make_noisy_manifold": _counted(partial(datasets.make_noisy_manifold, "saddle"), 100),
    "make_overlapping_gaussians": _counted(partial(datasets.make_overlapping_gaussians, 8), 100),
    "make_volume_phantom": _counted(lambda n: datasets.make_volume_phantom(int(n ** (1 / 3))), 4e4),
    "radar_echoes": _counted(
        lambda count: datasets.radar_echoes(np.ones((12, 2)), np.ones(12), np.arange(count)), 100
    ),
    "add_light_ramp": (IMAGES, lambda X, _: datasets.add_light_ramp(X)),
    "add_occlusion": (IMAGES, lambda X, _: datasets.add_occlusion(X)),
    "add_shadow": (IMAGES, lambda X, _: datasets.add_shadow(X)),
    "corrupt_columns": (IMAGES, lambda X, _: datasets.corrupt_columns(X, 8)),
    "grey_thumbnails": (IMAGES, lambda X, _: datasets.grey_thumbnails(_pictures(X), (24, 24))),
    "ink_pages": (IMAGES, lambda X, _: datasets.ink_pages(_pictures(X))),
    "shrink_images": (IMAGES, lambda X, _: datasets.shrink_images(X, 24)),
    "texture_swatches": (_LARGE_IMAGES, lambda X, _: datasets.texture_swatches(_pictures(X))),
    "as_dataset": (TABLES, lambda X, y: datasets.as_dataset(pd.DataFrame(X).assign(label=y))),
    "load": (_FILES, lambda _, path: datasets.load(path)),
    "read": (_FILES, lambda _, path: datasets.read(path)),
    "bootstrap_mean": (TALL, lambda X, _: study.bootstrap_mean(X[:, 0])),
    "errors_across_halves": (TABLES, lambda X, y: study.errors_across_halves(_AS_THEY_ARE, X, y)),
    "errors_by_dimension": (TABLES, lambda X, y: study.errors_by_dimension(X, y, -X, y, [2, 9])),
    "held_out_errors": (TABLES, lambda X, y: study.held_out_errors({0: None}, X, y, _splits(y))),
    "mean_of": (TALL, lambda X, _: study.mean_of(X[:, 0])),
    "mistakes": (
        TABLES,
        lambda X, y: study.mistakes(NearestCentroid(), X, y, study.ordered_halves(y)),
    ),
    "nearest_neighbor_error": (TABLES, lambda X, y: study.nearest_neighbor_error(X, y, -X, y)),
    "ordered_halves": (TABLES, lambda _, y: study.ordered_halves(y)),
    "random_splits": (TABLES, lambda _, y: _splits(y)),
    "recording_halves": (TABLES, lambda _, y: study.recording_halves(y, np.arange(len(y)) // 50)),
    "recording_ids": (TABLES, lambda _, y: study.recording_ids(y, np.arange(len(y)) // 50)),
    "tuned_errors": (
        TABLES,
        lambda X, y: study.tuned_errors({"raw": {0: _AS_THEY_ARE}}, X, y, _splits(y), [2, 9]),
    ),
}
