"""The package among threads, signals, forks and other libraries."""

import multiprocessing
import os
import re
import runpy
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pagefit

CHECKOUT = Path(__file__).parents[3]


def test_wheel_holds_its_libraries():
    folder = Path(pagefit.__file__).with_name("lib")
    listing = subprocess.check_output(["ldd", folder / "libpagefit.so"], text=True)
    outside = {name for name, path in re.findall(r"(\S+) => (\S+)", listing) if Path(path).parent != folder}
    assert outside <= {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"}
    assert (folder.parent / "py.typed").exists()
    assert "apt-get source fftw3=" in (folder / "licences/fftw3.txt").read_text()
    assert (folder / "licences/onetbb.txt").exists() and (folder / "licences/common-licenses/Apache-2.0").exists()


def test_forks_while_other_threads_plan(rng):
    u = rng.normal(size=4096)
    done = threading.Event()

    def job():
        pagefit.response(u, 2 * u, 1, method="segments", solver="cpu")

    def work():
        while not done.is_set():
            job()

    job()
    with ThreadPoolExecutor(2) as pool:
        workers = [pool.submit(work) for _ in range(2)]
        try:
            for _ in range(60):
                if not (child := os.fork()):
                    signal.alarm(60), job(), os._exit(0)
                assert os.waitpid(child, 0)[1] == 0
        finally:
            done.set()
    assert [worker.result() for worker in workers] == [None, None]


def test_a_pending_conjugation_is_carried_out(problem):
    class Lazy:
        """As a tensor of PyTorch's behaves, which the tests cannot count on."""

        def __array__(self, *_):
            raise RuntimeError("Can't call numpy() on Tensor that has conjugate bit set.")

        def resolve_conj(self):
            return self

        def resolve_neg(self):
            return A.conj()

    A, B = problem()
    assert_array_equal(pagefit.lstsq(Lazy(), B), pagefit.lstsq(A.conj(), B))


def test_threads_get_the_same_bits(problem):
    A, B = problem(3000)
    with ThreadPoolExecutor(4) as pool:
        for X in pool.map(lambda _: pagefit.fit(A, B).X, range(8)):
            assert_array_equal(X, pagefit.lstsq(A, B))


def test_ctrl_c_stops_a_call(rng):
    # Hours of work, in a few megabytes. The timer's thread could not fire if the call held the GIL.
    A = np.broadcast_to(rng.normal(size=(2, 20000, 40)) + 0j, (200_000, 2, 20000, 40))
    timer = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        pagefit.lstsq(A, A[..., :1], solver="cpu")
    signal.signal(signal.SIGINT, earlier)
    assert pagefit.lstsq([[2]], [6]) == 3


def test_forked_worker_returns_a_result(problem, rng):
    A, B = problem(3000)
    u = rng.normal(size=50000)
    fit, response = pagefit.fit(A, B), pagefit.response(u, 2 * u, 1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(pagefit.fit, (A, B)).get(120).X, fit.X)
        assert_array_equal(pool.apply_async(pagefit.response, (u, 2 * u, 1)).get(120).X, response.X)


def test_dask_example_gives_the_bits_of_one_call(problem):
    distributed, dask_array = pytest.importorskip("distributed"), pytest.importorskip("dask.array")
    lstsq = runpy.run_path(str(CHECKOUT / "app/python/dask_example.py"))["lstsq"]
    A, B = problem(1001)
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        X = lstsq(dask_array.from_array(A, (130, 7, 1)), dask_array.from_array(B, (250, -1, -1))).compute()
    assert_array_equal(X, pagefit.lstsq(A, B))


def test_results_are_freed():
    script = """
import resource, numpy as np, pagefit
A = np.random.default_rng(1).normal(size=(20000, 3, 1)) + 0j
peaks = []
for _ in range(100):
    pagefit.lstsq(A, A), pagefit.fit(A, A)
    peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
print(peaks[-1] - peaks[20])
"""
    # Each round makes 4 MB of results.
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 50_000
