"""Wavelet-packet energies against PyWavelets, and other signal features against NumPy and SciPy."""

import numpy as np
import pywt
from scipy import fft
from scipy.stats import kurtosis

from benchmarks.harness import Peer, race
from featx_lib import EnvelopeSpectrum, Impulsiveness, WaveformMorphology, WaveletPacketEnergy


def in_chunks(describe, X):
    """Fifty signals at a time stay in the cache, which is the peers' fastest way."""
    return np.vstack([describe(X[start : start + 50]) for start in range(0, len(X), 50)])


def packet_energies(X):
    nodes = pywt.WaveletPacket(X, "db4", "periodization", 5).get_level(5, "freq")
    return np.column_stack([np.vecdot(node.data, node.data) for node in nodes])


def moments(X):
    centred, rms = X - X.mean(axis=1, keepdims=True), X.std(axis=1)
    return np.c_[rms, np.abs(centred).max(axis=1) / rms, kurtosis(X, axis=1, fisher=False)]


def envelope_lines(X, rates):
    """The default band, three harmonics and 2% of slip, with a threaded FFT."""
    length = X.shape[1]
    band = fft.rfft(X, workers=-1)[:, length // 8 : length // 2]
    envelope = np.abs(fft.ifft(band, length, workers=-1))
    swell = (envelope / envelope.mean(axis=1, keepdims=True) - 1) * np.hanning(length + 1)[:-1]
    spectrum = np.abs(fft.rfft(swell, 2 * length, workers=-1)) * 4 / length
    centres = 2 * length * np.outer(rates, [1, 2, 3]).ravel()
    lines = [spectrum[:, round(0.98 * c) : round(1.02 * c) + 1].max(axis=1) for c in centres]
    return np.reshape(lines, (len(rates), 3, -1)).mean(axis=1).T


def amplitudes_and_phases(X):
    """Two of the seven measures. Turns need a loop over time, and would only slow this peer."""
    amplitudes = np.ptp(X, axis=1)
    rows, times = np.nonzero(np.abs(X) > 0.05 * amplitudes[:, None])
    starts = np.diff(2 * rows + (X[rows, times] > 0), prepend=-1) != 0
    return np.c_[amplitudes, np.bincount(rows, starts)]


def races():
    X = np.random.default_rng(0).normal(size=(2000, 4096))
    race(
        "Wavelet-packet energies, 2,000 x 4,096, db4, level 5",
        lambda: WaveletPacketEnergy("db4", level=5).transform(X),
        [Peer("PyWavelets", lambda: in_chunks(packet_energies, X), 4)],
        lambda energies: f"mean of packet 5: {energies[:, 5].mean():.6f}",
    )
    race(
        "RMS, crest factor and kurtosis, 2,000 x 4,096",
        lambda: Impulsiveness().transform(X),
        [Peer("NumPy and SciPy", lambda: in_chunks(moments, X), 2)],
        lambda features: f"mean kurtosis {features[:, 2].mean():.6f}",
    )
    rates = [0.001, 0.009, 0.012, 0.0135]
    race(
        "Envelope spectrum at 4 rates, 2,000 x 4,096",
        lambda: EnvelopeSpectrum(rates).transform(X),
        [Peer("NumPy and SciPy", lambda: in_chunks(lambda X: envelope_lines(X, rates), X), 2)],
        lambda depths: f"mean depth {depths.mean():.6f}",
    )
    waves = np.cumsum(X.reshape(-1, 128), axis=1) * np.hanning(128)
    race(
        "Waveform morphology, 64,000 x 128",
        lambda: WaveformMorphology().transform(waves)[:, [0, 5]],
        [Peer("NumPy, 2 of the 7 measures", lambda: in_chunks(amplitudes_and_phases, waves), 2)],
        lambda measures: f"mean phases {measures[:, 1].mean():.6f}",
    )
