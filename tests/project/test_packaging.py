import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from featx_lib.runner.notebooks import paper_paths

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NAMES_ON_PYPI = {
    "dask-core": "dask",
    "jupyter_client": "jupyter-client",
    "matplotlib-base": "matplotlib",
    "nbconvert-core": "nbconvert",
}


def name_of(requirement):
    return re.match(r"[\w.-]+", requirement)[0]


def test_the_conda_environment_asks_for_what_pip_does():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))
    assert environment["channels"] == ["conda-forge", "nodefaults"]
    *from_conda, from_pip = environment["dependencies"]
    asked = {
        line.replace(name, NAMES_ON_PYPI.get(name, name))
        for line in (*from_conda, *from_pip["pip"])
        if (name := name_of(line)) not in ("python", "pip")
    }
    wanted = map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"])
    python = (ROOT / ".python-version").read_text("utf-8").strip()
    assert f"python={python}" in from_conda
    assert asked == {
        f"{each.name}{each.specifier}"
        for each in wanted
        if not each.marker or each.marker.evaluate({"python_version": python})
    }


def test_every_dependency_is_pinned_with_no_address():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]*)?", line) for line in lines)
    groups = [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]
    assert {name_of(each) for group in groups for each in group} <= set(map(name_of, lines))


def test_the_wheel_runs_a_notebook_from_any_folder(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    bundled = site / "featx_lib" / "_bundled"
    assert {path.stem for path in bundled.glob("notebooks/*/*.ipynb")} >= paper_paths().keys()
    assert (bundled / "data" / "README.md").is_file()

    def python(*call):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(
            [sys.executable, *call], cwd=tmp_path, env=environment, text=True
        )

    where = python("-c", "from featx_lib._resources import *; print(resource_dir('data'))")
    assert where.strip() == str(bundled / "data")
    small = ["-p", "dataset", "glass", "-p", "n_repeats", "2"]
    python("-m", "featx_lib", "run", "sammon_mapping", *small)
    assert set(pd.read_csv(tmp_path / "featx-output/claims.csv").notebook) == {"sammon_mapping"}


@pytest.mark.parametrize("python", ["3.14", "3.15"])
def test_each_python_gets_one_requirement_a_library(python):
    """Given a second, pip builds the newest release that the first allows, even from source."""
    requirements = map(Requirement, PROJECT["dependencies"])
    where = {"python_version": python}
    names = [each.name for each in requirements if not each.marker or each.marker.evaluate(where)]
    assert "scikit-image" in names
    assert len(names) == len(set(names))
