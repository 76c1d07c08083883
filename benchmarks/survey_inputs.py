"""The surveys' inputs, in several shapes and any size."""

import numpy as np
from scipy.ndimage import gaussian_filter


def table(n_rows, width, n_classes, dtype=np.float64):
    """Overlapping classes in a few latent dimensions, mixed into noisy columns."""
    rng = np.random.default_rng(0)
    y = rng.permutation(n_rows) % n_classes
    latent = 1.5 * rng.normal(size=(n_classes, 8))[y] + rng.normal(size=(n_rows, 8))
    X = latent @ rng.normal(size=(8, width)) + rng.normal(size=(n_rows, width))
    return X.astype(dtype), y


def images(count, side, dtype=np.float64):
    noise = np.random.default_rng(0).random((count, side, side))
    return gaussian_filter(noise, (0, 1, 1)).astype(dtype), None


def signals(count, length, dtype=np.float64):
    noise = np.random.default_rng(0).standard_t(4, (count, length))
    return (noise + np.sin(np.arange(length) / 5)).astype(dtype), None


# Each shape maps a size, which is 10 for the usual input, to samples and their labels.
TABLES = {
    "tall": lambda size: table(100 * size, 32, 5),
    "wide": lambda size: table(200, 128 * size, 5),
    "classes": lambda size: table(100 * size, 32, 3 * size),
    "float32": lambda size: table(100 * size, 32, 5, np.float32),
}
IMAGES = {
    "many": lambda size: images(4 * size, 64),
    "large": lambda size: images(1, round(128 * size**0.5)),
    "float32": lambda size: images(4 * size, 64, np.float32),
}
SIGNALS = {
    "many": lambda size: signals(20 * size, 2048),
    "long": lambda size: signals(1, 20_480 * size),
    "float32": lambda size: signals(20 * size, 2048, np.float32),
}
TALL = {"tall": TABLES["tall"]}
