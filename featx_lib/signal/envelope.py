"""Envelope analysis: the rates at which a vibration swells and fades."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from featx_lib._numeric.checks import check_integer, check_real
from featx_lib._numeric.descriptor import Axes, Shape
from featx_lib._numeric.jit import kernel
from featx_lib.signal.base import SignalDescriptor, check_divisors

__all__ = ["EnvelopeSpectrum", "defect_frequencies"]

# The half-width of a line under the Hann window, in cycles a signal: slower rates blur into zero.
_MIN_CYCLES = 2


def defect_frequencies(
    shaft_rate: float, n_rollers: int, diameter_ratio: float, contact_angle: float = 0.0
) -> dict[str, float]:
    """Return the rates at which a bearing's parts meet a defect, in the unit of `shaft_rate`.

    The outer race is fixed. `diameter_ratio` is a roller's diameter over the pitch diameter, and
    `contact_angle` is in degrees. "roller" is twice the rate of spin, since a damaged roller
    strikes both races in each turn.

    >>> {part: round(rate) for part, rate in defect_frequencies(30, 9, 0.2).items()}
    {'outer race': 108, 'inner race': 162, 'roller': 144, 'cage': 12}
    """
    shaft = check_real("shaft_rate", shaft_rate, above_low=True)
    count = check_integer("n_rollers", n_rollers)
    ratio = check_real("diameter_ratio", diameter_ratio, high=1, above_low=True)
    lag = ratio * math.cos(math.radians(check_real("contact_angle", contact_angle, high=90)))
    return {
        "outer race": count * shaft * (1 - lag) / 2,
        "inner race": count * shaft * (1 + lag) / 2,
        "roller": shaft * (1 - lag**2) / ratio,
        "cage": shaft * (1 - lag) / 2,
    }


class _Printed(Sequence[str]):
    """Numbers as labels, written on request: that takes longer than the spectrum itself."""

    def __init__(self, values: np.ndarray) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, index: Any) -> str:
        return f"{self._values[index]:.9g}"


class EnvelopeSpectrum(SignalDescriptor):
    """How deeply a band of the signal is modulated at each of some rates.

    Each blow in a damaged machine rings a resonance, so the rate of the blows shows in the
    envelope, the magnitude of the analytic signal. The envelope's amplitude spectrum is divided by
    its mean: a carrier times ``1 + depth * cos(2 pi f t)`` has a line of height `depth` at f. The
    feature for a rate is the highest line near each of its harmonics, averaged over those.

    Parameters
    ----------
    frequencies : sequence of float, or mapping from names to them, optional
        The rates, as from `defect_frequencies`. By default the whole spectrum is returned.
    sampling_rate : float
        In the unit of all other frequencies. By default they are in cycles a sample.
    band : (low, high), optional
        Where the resonance lies. By default the upper three quarters of the spectrum, clear of
        the shaft's own tones. It should be wider than the highest harmonic.
    n_harmonics : int
    tolerance : float
        How far a line may stray, as a share of its frequency. Rollers slip by 1 or 2%.

    Attributes
    ----------
    band_ : (float, float)
    frequencies_ : array of shape (n_features,)

    Notes
    -----
    A signal must span two periods of the lowest rate, and two rates are told apart only if they
    differ by about two cycles a signal. The envelope is tapered by a Hann window and padded to
    twice its length, so a line loses 4% or so between bins. Time is that of four FFTs.

    References
    ----------
    R. B. Randall and J. Antoni, "Rolling element bearing diagnostics: a tutorial", Mechanical
    Systems and Signal Processing 25, 485-520, 2011.

    Examples
    --------
    >>> t = np.arange(4000) / 4000
    >>> hum = (1 + 0.5 * np.cos(2 * np.pi * 30 * t)) * np.sin(2 * np.pi * 1000 * t)
    >>> EnvelopeSpectrum([30, 47], sampling_rate=4000, n_harmonics=1).transform([hum]).round(2)
    array([[0.5, 0. ]])
    """

    _working_copies = 5

    def __init__(
        self,
        frequencies: Sequence[float] | Mapping[str, float] | None = None,
        *,
        sampling_rate: float = 1.0,
        band: tuple[float, float] | None = None,
        n_harmonics: int = 3,
        tolerance: float = 0.02,
    ) -> None:
        self.frequencies = frequencies
        self.sampling_rate = sampling_rate
        self.band = band
        self.n_harmonics = n_harmonics
        self.tolerance = tolerance

    def envelope(self, X: ArrayLike) -> np.ndarray:
        """Return ``(n, length)``: the envelope of each signal's `band`."""
        fitted, signals = self._fitted_for(X)
        return fitted._fill(fitted._describe_envelope, signals, fitted.sample_shape_)

    def _prepare(self, shape: Shape) -> Axes:
        (length,) = shape
        rate = check_real("sampling_rate", self.sampling_rate, above_low=True)
        check_integer("n_harmonics", self.n_harmonics)
        check_real("tolerance", self.tolerance, high=0.5)
        self._choose_band(rate, length)
        self._taper = 1 - np.cos(2 * np.pi * np.arange(length) / length)
        self._padded = fft.next_fast_len(2 * length, real=True)
        if self.frequencies is None:
            self.frequencies_, self._lines = fft.rfftfreq(self._padded, 1 / rate), np.empty(0)
            return [_Printed(self.frequencies_)]
        named = self._named_frequencies()
        self.frequencies_ = np.array(list(named.values()))
        self._lines = np.array([self._near_harmonics(f, rate, length) for f in self.frequencies_])
        return [list(named)]

    def _choose_band(self, rate: float, length: int) -> None:
        band = (rate / 8, rate / 2) if self.band is None else self.band
        if np.shape(band) != (2,):
            raise ValueError(f"band must be a pair (low, high); got {band!r}.")
        low, high = self.band_ = check_real("band[0]", band[0]), check_real("band[1]", band[1])
        if high > rate / 2:
            raise ValueError(
                f"band reaches {high:g}, above half of sampling_rate={rate:g}. Lower it, or set "
                "sampling_rate in the same unit."
            )
        # The analytic signal has no part at zero or at half the sampling rate.
        first = max(1, math.ceil(low * length / rate))
        stop = min((length + 1) // 2, math.floor(high * length / rate) + 1)
        if stop - first < 2:
            raise ValueError(
                f"band=({low:g}, {high:g}) holds fewer than 2 frequencies of a signal of {length} "
                "samples. Widen it, or use longer signals."
            )
        self._passed = slice(first, stop)

    def _named_frequencies(self) -> dict[str, float]:
        given = self.frequencies
        values = list(given.values()) if isinstance(given, Mapping) else given
        if values is None or np.ndim(values) != 1 or len(values) == 0:
            raise ValueError(f"frequencies must list at least one rate; got {given!r}.")
        rates = [check_real("Each of frequencies", value, above_low=True) for value in values]
        names = list(map(str, given)) if isinstance(given, Mapping) else [f"{r:.9g}" for r in rates]
        if len(set(names)) < len(names):
            raise ValueError(f"frequencies repeats a rate: {given!r}. List each once.")
        return dict(zip(names, rates, strict=True))

    def _near_harmonics(self, frequency: float, rate: float, length: int) -> np.ndarray:
        """Return, for each harmonic, the first bin in which to look and the one past the last."""
        if frequency * self.n_harmonics * (1 + self.tolerance) > rate / 2:
            raise ValueError(
                f"Harmonic {self.n_harmonics} of {frequency:g} reaches above half of sampling_rate="
                f"{rate:g}. Lower n_harmonics, or set sampling_rate in the same unit."
            )
        if frequency * length < _MIN_CYCLES * rate:
            raise ValueError(
                f"A rate of {frequency:g} needs signals of {_MIN_CYCLES * rate / frequency:.0f} "
                f"samples, and these have {length}. Use longer ones, or leave that rate out."
            )
        centres = frequency * self._padded / rate * np.arange(1, self.n_harmonics + 1)
        ends = np.outer(centres, [1 - self.tolerance, 1 + self.tolerance])
        return np.rint(ends).astype(np.intp) + np.array([0, 1])

    def _describe_envelope(self, samples: np.ndarray, out: np.ndarray) -> None:
        # Moving the band down to zero changes the analytic signal's phase, but not its magnitude.
        spectrum = fft.rfft(samples - samples[:, :1])
        band = np.zeros(samples.shape, spectrum.dtype)
        band[:, : self._passed.stop - self._passed.start] = spectrum[:, self._passed]
        np.abs(fft.ifft(band, overwrite_x=True), out=out)
        out *= 2

    def _describe(self, samples: np.ndarray, out: np.ndarray) -> None:
        swell = np.empty_like(samples)
        self._describe_envelope(samples, swell)
        means = swell.mean(axis=1)
        check_divisors(means, "silent within band", "envelope")
        spectrum = fft.rfft(_tapered_depths(swell, means, self._taper, self._padded))
        if len(self._lines):
            _mean_highest_lines(spectrum, self._lines, out)
        else:
            np.abs(spectrum, out=out)


@kernel
def _tapered_depths(
    envelopes: np.ndarray, means: np.ndarray, taper: np.ndarray, length: int
) -> np.ndarray:
    """Return each envelope's relative swing about its mean, tapered and padded to `length`."""
    depths = np.zeros((len(envelopes), length), envelopes.dtype)
    for row in range(len(envelopes)):
        mean = means[row]
        gain = 2 / (len(taper) * np.float64(mean))
        for i in range(len(taper)):
            depths[row, i] = (envelopes[row, i] - mean) * gain * taper[i]
    return depths


@kernel
def _mean_highest_lines(spectra: np.ndarray, lines: np.ndarray, out: np.ndarray) -> None:
    """`lines` is ``(rates, harmonics, 2)``: the first bin to search, and the one past the last."""
    for row in range(len(spectra)):
        for rate in range(len(lines)):
            total = 0.0
            for first, stop in lines[rate]:
                highest = 0.0
                for line in spectra[row, first:stop]:
                    highest = max(highest, line.real**2 + line.imag**2)
                total += math.sqrt(highest)
            out[row, rate] = total / lines.shape[1]
