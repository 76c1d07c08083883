"""Time ``featx run`` on each notebook with a user's file: small, usual and ten times the usual.

Times are CPU seconds of the command and its kernel. The peak is their resident memory on the
largest file. A notebook that makes its own data runs once.
"""

import argparse
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import psutil
from scipy.ndimage import gaussian_filter, zoom
from sklearn.datasets import load_digits

from benchmarks.survey_inputs import signals, table
from featx_lib.datasets import make_volume_phantom
from featx_lib.runner.notebooks import find_notebooks


def digit_images(size, n_classes=10):
    """Enlarged digits, with noise so that no two are the same."""
    rng = np.random.default_rng(0)
    digits = load_digits()
    rows = np.arange(max(100, 60 * size)) % len(digits.target)
    X = 14 * zoom(digits.images, (1, 4, 4), order=1)[rows] + 30 * rng.random((len(rows), 32, 32))
    return {"X": X.astype(np.uint8), "y": digits.target[rows] % n_classes}


def textures(size):
    side = round(128 * size**0.5)
    noise = np.random.default_rng(0).random((4, side, side))
    X = np.array([gaussian_filter(each, (1, 0.5 + k)) for k, each in enumerate(noise)])
    return {"X": X, "y": np.arange(4)}


def labelled_signals(size):
    X, y = signals(40 * size, 2048)[0], np.arange(40 * size) % 4
    X += np.sin(np.arange(2048) * (1 + y[:, None]) / 9) / 5
    return {"X": X, "y": y, "sampling_rate": 12_000.0}


def stereo_pair(size):
    shape = round(80 * size**0.5), round(120 * size**0.5)
    left = gaussian_filter(np.random.default_rng(0).random(shape), 1)
    return {"X": np.stack([left, np.roll(left, -6, axis=1)]), "disparity": np.full(shape, 6.0)}


# From a size, which is 10 for the usual one, to a file's arrays.
_BY_KIND = {
    "table": lambda size: dict(zip("Xy", table(200 * size, 32, 5), strict=True)),
    "images": digit_images,
    "signals": labelled_signals,
    "volume": lambda size: {"volume": make_volume_phantom(round(32 * size ** (1 / 3))).data},
    "stereo pair": stereo_pair,
}
_BY_NOTEBOOK = {
    "error_clusters": lambda size: digit_images(size, n_classes=2),
    **dict.fromkeys(("fourier_texture", "fractional_brownian_motion", "gabor_texture"), textures),
}


def arrays_for(notebook, size):
    return _BY_NOTEBOOK.get(notebook.name, _BY_KIND[notebook.study.takes])(size)


def cpu_seconds_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(*arguments):
    """Run featx. Return its CPU seconds, or what it said if it stopped, and its peak in MB."""
    start, peak = cpu_seconds_of_children(), 0
    with TemporaryDirectory() as out, TemporaryFile("w+") as log:
        command = [sys.executable, "-m", "featx_lib", *arguments, "--out", out]
        process = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        log.seek(0)
        said = log.readline().strip()
    return said if process.returncode else f"{cpu_seconds_of_children() - start:.1f}", peak / 1e6


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.survey_notebooks", description=__doc__
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all papers")
    notebooks = find_notebooks(parser.parse_args().names)
    print("| Notebook | Small | Usual | Ten times | Peak, MB |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        path = Path(folder, "own.npz")
        for notebook in notebooks:
            cells = []
            for size in (1, 10, 100) if notebook.study.takes else ():
                np.savez(path, **arrays_for(notebook, size))
                seconds, peak = measure("run", notebook.name, "-p", "dataset", path)
                cells.append(seconds)
            if not cells:
                seconds, peak = measure("run", notebook.name)
                cells = ["", seconds, ""]
            print(f"| {notebook.name} | {' | '.join(cells)} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
