import json
import os
import subprocess
import warnings

import numpy as np
import pytest

import pagefit


@pytest.fixture(autouse=True)
def no_stray_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", pagefit.PagefitWarning)
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def problem(rng):
    def noise(*shape):
        return rng.normal(size=shape) + 1j * rng.normal(size=shape)

    def make(pages=120, m=30, n=2, k=3):
        A = noise(pages, m, n)
        return A, A @ noise(pages, n, k) + 0.05 * noise(pages, m, k)

    return make


@pytest.fixture
def cli(tmp_path):
    """The arrays and the summary that the command line gives."""

    def run(arrays, *words, command="solve"):
        np.savez(tmp_path / "in.npz", **arrays)
        line = [os.environ["PAGEFIT_CLI"], command, "in.npz", "--out", "out.npz", "--json", *words]
        summary = json.loads(subprocess.check_output(line, cwd=tmp_path))
        with np.load(tmp_path / "out.npz") as result:
            return {name: result[name] for name in result if name != "settings"}, summary

    return run
