"""Fits a chunked array on a Dask cluster. A page's X depends on that page alone, so the bits are those of one call."""

from typing import Any

import dask.array
import numpy as np
from distributed import Client

import pagefit


def lstsq(A: Any, B: Any) -> Any:
    """Like pagefit.lstsq, for Dask arrays."""
    if A.shape[:-2] == B.shape[:-2]:
        B = B.rechunk((*A.chunks[:-2], -1, -1))
    # A chunk must hold whole pages. The cluster is what runs in parallel, so each call takes one thread.
    A, B = (M.rechunk({M.ndim - 2: -1, M.ndim - 1: -1}) for M in (A, B))
    dtype = np.result_type(A.dtype, B.dtype, float)
    return dask.array.apply_gufunc(pagefit.lstsq, "(m,n),(m,k)->(n,k)", A, B, output_dtypes=dtype, threads=1)


if __name__ == "__main__":
    # Client("tcp://scheduler:8786") would take a cluster of several machines.
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        inputs = dask.array.random.normal(size=(100_000, 60, 2), chunks=(10_000, -1, -1))
        print(lstsq(inputs, 2 * inputs).mean(axis=0).compute())
