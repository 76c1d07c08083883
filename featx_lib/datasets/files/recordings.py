"""Bring files of one signal each, of any length and sampling rate, into one array."""

import warnings
from collections import Counter
from pathlib import Path

import numpy as np

from featx_lib.datasets.dataset import Dataset
from featx_lib.datasets.files.arrays import ARRAY_SUFFIXES, choose_samples, load_arrays
from featx_lib.datasets.files.columns import Numbers
from featx_lib.datasets.files.gathering import gather
from featx_lib.datasets.files.options import Options, check_size, listing
from featx_lib.datasets.files.tables import (
    SHEET_SUFFIXES,
    TEXT_SUFFIXES,
    column_named,
    has_semicolons,
    open_grid,
)
from featx_lib.errors import InputError

SIGNAL_SUFFIXES = (".wav", *ARRAY_SUFFIXES, *TEXT_SUFFIXES, *SHEET_SUFFIXES)


def read_recordings(
    files: dict[str, Path], options: Options, like: Dataset | None, notes: list[str]
) -> tuple[np.ndarray, list[str], dict[str, np.ndarray]]:
    """Return the signals, the name of each one's file, and extras."""
    signals, rates, n_values = {}, {}, 0
    for name, path in files.items():
        try:
            signals[name], rate, change = _recording(path, options)
        except InputError as error:
            raise InputError(f"In {name!r}: {error}") from error
        n_values += len(signals[name])
        check_size(n_values, "Use fewer or shorter recordings.")
        if rate:
            rates[name] = rate
        if change:
            notes.append(f"File {name!r}: {change}.")
    extras = _resample(signals, rates, like, notes)
    length = like.data.shape[1] if like else options.length or _common_length(signals)
    in_windows = "offset" in like.extras if like else bool(options.length)
    rows, names, offsets = [], [], list[int]()
    for name, signal in signals.items():
        if len(signal) < length and like:
            raise InputError(f"{name!r} has {len(signal):,} samples, but {length:,} are needed.")
        starts = range(0, len(signal) - length + 1, length)[: None if in_windows else 1]
        rows += [signal[start : start + length] for start in starts]
        names += [name] * len(starts)
        offsets += starts
        if (used := len(starts) * length) < len(signal):
            notes.append(f"File {name!r}: used the first {used:,} of {len(signal):,} samples.")
    if not rows:
        raise InputError(f"No recording has {length:,} samples. Give a smaller ::length.")
    notes.append(f"Read {len(rows):,} signals of {length:,} samples.")
    return np.array(rows), names, extras | ({"offset": np.array(offsets)} if in_windows else {})


def _common_length(signals: dict[str, np.ndarray]) -> int:
    shortest = min(signals, key=lambda name: len(signals[name]))
    length, usual = len(signals[shortest]), int(np.median([len(s) for s in signals.values()]))
    if length * 2 < usual or not length:
        raise InputError(
            f"{shortest!r} has {length:,} samples where {usual:,} are usual. Remove it, or add "
            "::length=N to the path to cut every recording into windows of N samples."
        )
    return length


def _resample(
    signals: dict[str, np.ndarray], rates: dict[str, int], like: Dataset | None, notes: list[str]
) -> dict[str, np.ndarray]:
    if not rates:
        return {}
    common = Counter(rates.values()).most_common(1)[0][0]
    common = int(like.extras.get("sampling_rate", common)) if like else common
    for name, rate in rates.items():
        if rate != common:
            from scipy.signal import resample_poly

            signals[name] = resample_poly(signals[name], common, rate)
            notes.append(f"File {name!r}: resampled from {rate:,} to {common:,} Hz.")
    return {"sampling_rate": np.array(float(common))}


def _recording(path: Path, options: Options) -> tuple[np.ndarray, int | None, str]:
    """Return the signal, its sampling rate if the file has one, and a remark on its channels."""
    rate, names = None, list[str]()
    if path.suffix.lower() == ".wav":
        rate, samples = _wave(path)
    elif path.suffix.lower() in ARRAY_SUFFIXES:
        arrays = load_arrays(path, [])
        samples = arrays[choose_samples(arrays, options.array, min_ndim=1)].squeeze().astype(float)
    else:
        names, samples = _columns(path, options)
    if samples.ndim > 2:
        raise InputError(f"An array of shape {samples.shape} is not a signal. Save one a file.")
    if samples.ndim == 1:
        return samples, rate, ""
    if not rate and len(samples) < samples.shape[1]:
        names, samples = [], samples.T
    names = names or [f"column {index + 1}" for index in range(samples.shape[1])]
    channels = dict(zip(names, samples.T, strict=True))
    if len(channels) == 1:
        return samples[:, 0], rate, ""
    if options.channel:
        return channels[column_named(options.channel, names)], rate, ""
    if rate:
        return samples.mean(axis=1), rate, "channels averaged"
    if len(channels) == 2 and np.all(np.diff(samples[:, 0]) > 0):
        return samples[:, 1], rate, f"{names[0]!r} taken for time and left out"
    raise InputError(f"It has the channels {listing(names)}. Add ::channel=NAME to the path.")


def _wave(path: Path) -> tuple[int, np.ndarray]:
    from scipy.io import wavfile

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Chunk .* not understood")  # Tags, not samples.
            rate, samples = wavfile.read(path)
    except Exception as error:  # Damage surfaces as any error of the header's parser.
        raise InputError(f"This is not a readable WAV file ({error}). Save it as PCM.") from error
    if samples.dtype.kind == "f":
        return rate, samples.astype(float)
    half_range = 2.0 ** (8 * samples.itemsize - 1)
    return rate, samples / half_range - (samples.dtype.kind == "u")


def _columns(path: Path, options: Options) -> tuple[list[str], np.ndarray]:
    notes: list[str] = []
    with open_grid(path, options, [], notes) as grid:
        columns, _ = gather(grid, options, {}, has_semicolons(notes))
    numbers = {name: c.values for name, c in columns.items() if isinstance(c, Numbers)}
    if not numbers:
        raise InputError("There is no column of numbers. Move the file out of the folder.")
    return list(numbers), np.column_stack(list(numbers.values()))
