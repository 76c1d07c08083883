"""The fineness, elongation and direction of a texture, read from its power spectrum."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from featx_lib._numeric.checks import check_integer, check_real
from featx_lib._numeric.descriptor import Axes, Shape, numbered
from featx_lib.image import spectra
from featx_lib.image.base import ImageDescriptor, intensity

__all__ = ["FourierTexture"]

_SMALLEST_TILE, _USUAL_TILE, _LARGEST_TILE = 8, 64, 1024
_ELLIPSE_FEATURES = ["fineness", "elongation", "cos_2angle", "sin_2angle"]


class FourierTexture(ImageDescriptor):
    """An ellipse fitted to the power spectrum, and the spectrum's shares in rings and wedges.

    The image is cut into tiles that overlap by half. Each loses its mean and gets a Hann window,
    and their power spectra are averaged. Frequencies of 0.5 cycles a pixel or more are left out,
    since only the diagonals have them. With an ellipse of semi-axes a >= b, the features are:

    - ``fineness``, ``sqrt(a * b)`` in cycles a pixel, and ``elongation``, ``a / b``;
    - the cosine and sine of twice the major axis's angle, which do not jump at 180 degrees;
    - the share of the power in each octave, from the lowest to that from 0.25 to 0.5;
    - its share in each wedge of directions.

    None depends on brightness or contrast, and a flat image gives zeros. Colour images are reduced
    to the mean of their channels. An image takes ``O(h * w * log(tile_size))``.

    Parameters
    ----------
    tile_size : int, optional
        From 8 to 1,024 pixels. It should span ten or more cells of the texture. By default 64, or
        the images' shorter side if that is less.
    threshold : float, optional
        From 0.001 to 0.9. The ellipse follows the outline of the spectrum at this share of its
        peak, and so measures the size of the cells; that needs many tiles. By default its axes are
        the spectrum's standard deviations, which need few tiles but also count edges and noise.
    n_wedges : int, default=8
        Wedge k is centred on ``180 * k / n_wedges`` degrees. At most twice `tile_size`.

    Attributes
    ----------
    tile_size_ : int

    Notes
    -----
    The method is reconstructed from a description of the paper. The window, the overlap, the
    convex outline and the ellipse of moments are our choices.

    References
    ----------
    D. D. Day and D. Rogers, "Fourier-based texture measures with application to the analysis of
    the cell structure of baked products", Digital Signal Processing 6, 138-144, 1996.

    Examples
    --------
    >>> y, x = np.indices((64, 64))
    >>> plaid = np.cos(2 * np.pi * x / 4) * np.cos(2 * np.pi * y / 8)
    >>> FourierTexture().transform(plaid[None])[0, :2].round(2)
    array([0.18, 2.  ])
    """

    _values_per_chunk = 262_144

    def __init__(
        self, tile_size: int | None = None, *, threshold: float | None = None, n_wedges: int = 8
    ) -> None:
        self.tile_size = tile_size
        self.threshold = threshold
        self.n_wedges = n_wedges

    def spectra(self, X: ArrayLike) -> np.ndarray:
        """Return the pooled spectra, ``(n, tile, tile)``, with zero frequency at ``tile // 2``."""
        fitted, images = self._fitted_for(X)

        def fill(samples: np.ndarray, out: np.ndarray) -> None:
            out[:] = spectra.centred(fitted._power(samples))

        return fitted._fill(fill, images, (fitted.tile_size_,) * 2)

    def ellipses(self, X: ArrayLike) -> np.ndarray:
        """Return ``(n, 3)``: the semi-axes a and b, and the angle of a, from 0 to pi.

        The angle turns from x (rightwards) towards y (downwards). Cells are long across it.
        """
        fitted, images = self._fitted_for(X)

        def fill(samples: np.ndarray, out: np.ndarray) -> None:
            out[:] = fitted._measure(samples)[0]

        return fitted._fill(fill, images, (3,))

    def _prepare(self, shape: Shape) -> Axes:
        self.tile_size_ = size = self._check_tile_size(shape)
        self._threshold = self.threshold
        if self.threshold is not None:
            check_real("threshold", self.threshold, 0.001, 0.9)
        n_wedges = check_integer("n_wedges", self.n_wedges, high=2 * size, why="twice the tile")
        n_rings = size.bit_length() - 2
        self._corners = spectra.tile_corners(shape, size)
        self._in_disc = abs(spectra.frequencies(size)) < 0.5 - 1e-9
        self._weights = _summing_weights(spectra.frequencies(size).ravel(), n_rings, n_wedges)
        return [_ELLIPSE_FEATURES + numbered("ring", n_rings) + numbered("wedge", n_wedges)]

    def _check_tile_size(self, shape: Shape) -> int:
        side, found = min(shape[:2]), f"the images are {shape[0]} x {shape[1]} pixels"
        if side < _SMALLEST_TILE:
            raise ValueError(
                f"A spectrum needs {_SMALLEST_TILE} pixels each way, but {found}. Give larger ones."
            )
        if self.tile_size is None:
            return min(_USUAL_TILE, side)
        check_integer("tile_size", self.tile_size, _SMALLEST_TILE, side, found)
        return check_integer("tile_size", self.tile_size, high=_LARGEST_TILE)

    def _power(self, samples: np.ndarray) -> np.ndarray:
        power = spectra.pooled_power(intensity(samples), self._corners, self.tile_size_)
        return np.multiply(power, self._in_disc, out=power)

    def _measure(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the ellipses, and the shares of the rings and wedges."""
        power = self._power(samples)
        sums = (self._weights @ power.reshape(len(power), -1).T).T
        means = _ratio(sums[:, 1:], sums[:, :1])
        if self._threshold is None:
            return spectra.moment_ellipses(*means[:, :3].T), means[:, 3:]
        ellipses = [spectra.outline_ellipse(one, self._threshold) for one in spectra.centred(power)]
        return np.array(ellipses), means[:, 3:]

    def _describe(self, samples: np.ndarray, out: np.ndarray) -> None:
        ellipses, out[:, 4:] = self._measure(samples)
        major, minor, angle = ellipses.T
        out[:, 0] = np.sqrt(major * minor)
        out[:, 1] = _ratio(major, minor)
        out[:, 2] = np.cos(2 * angle) * (major > 0)
        out[:, 3] = np.sin(2 * angle)


def _summing_weights(f: np.ndarray, n_rings: int, n_wedges: int) -> csr_array:
    """Return the matrix that sums a spectrum: in all, by three moments, by ring and by wedge."""
    # The small terms settle frequencies that lie on a boundary alike on every processor.
    ring = np.digitize(abs(f) + 1e-9, 0.5 ** np.arange(n_rings, 1, -1))
    wedge = np.floor(np.angle(f) * n_wedges / np.pi + 0.5 + 1e-9).astype(int) % n_wedges
    entries = np.arange(len(f))
    weights = vstack(
        [
            csr_array(np.array([np.ones(len(f)), f.real**2, f.imag**2, f.real * f.imag])),
            csr_array((np.ones(len(f)), (ring, entries)), (n_rings, len(f))),
            # Zero frequency has no direction, and lies in no wedge.
            csr_array((1.0 * (f != 0), (wedge, entries)), (n_wedges, len(f))),
        ]
    )
    # An entry off the first column also stands for its mirror image.
    return csr_array(weights.multiply(np.where(f.real > 0, 2, 1)))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, with 0 for the 0 / 0 of a flat image."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
