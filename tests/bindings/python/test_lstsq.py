import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pagefit


def misaligned(array):
    moved = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), 1)
    moved[...] = array
    return moved


def field_of_records(array):
    records = np.zeros(array.shape, [("time", "f8"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "column-major pages": lambda array: array.swapaxes(1, 2).copy().swapaxes(1, 2),
    "sliced": lambda array: np.repeat(array, 2, 1)[:, ::2],
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "long double": lambda array: array.astype(np.result_type(array, np.longdouble)),
    "misaligned": misaligned,
    "records": field_of_records,
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(30, 2, 3), (40, 9, 1), (1, 1, 1)])
@pytest.mark.parametrize("part", [np.asarray, np.real])
def test_layout_changes_no_bit(problem, layout, shape, part):
    A, B = map(part, problem(13, *shape))
    assert_array_equal(pagefit.lstsq(LAYOUTS[layout](A), LAYOUTS[layout](B)), pagefit.lstsq(A, B))


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "i8", "f2", "f4", ">f4", "f8", "c8", "c16"])
def test_any_numeric_type(rng, dtype):
    A, B = rng.integers(0, 3, (5, 40, 2)).astype(dtype), rng.normal(size=(5, 40, 1))
    wanted = np.linalg.pinv(A.astype(np.result_type(A, float))) @ B
    X = pagefit.lstsq(A, B)
    assert X.dtype == wanted.dtype and X.flags.c_contiguous and X.flags.writeable
    assert_allclose(X, wanted, atol=1e-13)


def test_broadcasts_as_numpy(rng):
    for _ in range(100):
        grid = rng.integers(0 if rng.random() < 0.1 else 1, 4, rng.integers(0, 5))
        first, second = (np.where(rng.random(grid.size) < 0.3, 1, grid)[rng.integers(0, 3) :] for _ in range(2))
        A, B = rng.normal(size=(*first, 9, 2)), rng.normal(size=(*second, 9, 3)) * rng.choice([1, 1j])
        X, wanted = pagefit.lstsq(A, B), np.linalg.pinv(A) @ B
        assert X.shape == wanted.shape
        assert_allclose(X, wanted, atol=1e-12)


def test_vector_and_repeated_scalar(problem):
    A, B = problem()
    assert_array_equal(pagefit.lstsq(A, B[0, :, 0]), pagefit.lstsq(A, B[0, :, :1])[..., 0])
    assert_allclose(pagefit.lstsq(np.broadcast_to(1, (4, 1)), [1, 2, 3, 6]), [3])


@pytest.mark.parametrize("dtype", ["c16", "c8", "f8", "f4"])
def test_numpy_copies_nothing(rng, dtype):
    A = rng.normal(size=(500, 400, 2)).astype(dtype)[::-1, ::2]
    tracemalloc.start()
    pagefit.lstsq(A, A)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < A.nbytes / 8


@pytest.mark.parametrize("call", [pagefit.lstsq, lambda A, B: pagefit.fit(A, B).X])
def test_doubtful_pages_warn(problem, call):
    A, B = problem()
    A[3, :, 1] = A[3, :, 0]
    with pytest.warns(pagefit.RankDeficientWarning) as caught:
        assert_allclose(call(A, B), np.linalg.pinv(A, 1e-10) @ B, atol=1e-12)
    assert [warning.filename for warning in caught] == [__file__]
    B[5, 2, 0] = np.nan
    with pytest.warns(pagefit.NonFiniteWarning):
        assert np.isnan(call(A[4:], B[4:])[1]).all()


@pytest.mark.parametrize(
    ("A", "B", "error", "words"),
    [
        (np.ones((5, 2)), np.ones((4, 1)), ValueError, r"\(5, 2\).*\(4, 1\).*same rows"),
        (np.ones((3, 5, 2)), np.ones((4, 5, 1)), ValueError, "broadcast"),
        (np.ones(5), np.ones(5), ValueError, "must be"),
        (1, 2, ValueError, "must be"),
        (np.ones((0, 2)), np.ones((0, 1)), ValueError, "needs a row"),
        (np.ones((2, 1025)), np.ones((2, 1)), ValueError, "1024"),
        ([["x"]], [[1]], TypeError, "A must hold numbers"),
        ([[1]], None, TypeError, "B must hold numbers"),
        (np.ones((2, 1)), np.ma.array([1, 9], mask=[0, 1]), TypeError, "masked"),
    ],
)
def test_bad_arrays(A, B, error, words):
    with pytest.raises(error, match=words):
        pagefit.lstsq(A, B)
