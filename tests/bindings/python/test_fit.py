import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pagefit


def assert_same_arrays(result, arrays, but=()):
    for name in arrays.keys() - {"page", *but}:
        assert_array_equal(getattr(result, name), arrays[name], name)
    assert_array_equal(result.page, arrays["page"] - 1)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"outliers": "reject"}, "--outliers reject"),
        ({"exclude_rows": [0, 4, 5], "threads": 1}, "--exclude-rows 1,5-6"),
        ({"exclude_rows": np.arange(30) == 7, "outliers": None}, "--exclude-rows 8"),
        ({"exclude_rows": "0,4-5", "solver": "eigen"}, "--exclude-rows 1,5-6 --solver eigen"),
        ({"exclude_rows": [], "band": (20, 80.5)}, "--band 20:80.5"),
        ({"ignore": np.array([[20, 30], [50, 51]])}, "--ignore 20:30,50:51"),
        ({"gain_a": [0.1, -3], "gain_b": (1, 2, 1e-6)}, "--gain-a 0.1,-3 --gain-b 1,2,1e-6"),
        ({"pages": range(10, 50), "weights": "auto"}, "--pages 11-50 --weights auto"),
    ],
)
def test_has_the_bits_of_the_command_line(problem, cli, keywords, words):
    A, B = problem()
    f = 5.0 + np.arange(len(A))
    arrays, summary = cli({"A": A, "B": B, "f": f}, "--axis", "f", *words.split())
    fit = pagefit.fit(A, B, axis=f, **keywords)
    assert_same_arrays(fit, arrays)
    assert fit.summary.keys() == summary.keys() and fit.counts == summary["counts"]
    assert fit.excluded_rows == [row - 1 for row in summary["excluded_rows"]]
    assert_array_equal(pagefit.lstsq(A, B, axis=f, **keywords), arrays["X"])


def test_weights_on_a_grid(problem, rng):
    A, B = (array.reshape(4, 30, 30, -1) for array in problem())
    for weights in (rng.uniform(0.8, 1.2, shape) for shape in [30, (30, 30), (4, 1, 30), (4, 30, 30)]):
        root = np.sqrt(weights)[..., None]
        fit = pagefit.fit(A, B, weights=weights)
        assert_allclose(fit.X, np.linalg.pinv(root * A) @ (root * B), atol=1e-12)
        assert fit.relres.shape == (4, 30, 3) and fit.status.shape == (4, 30)
    assert_array_equal(pagefit.fit(A, B, weights=weights, pages=[31, 40]).X, fit.X[1, [1, 10]])


def test_toeplitz():
    X = pagefit.lstsq([[4], [1], [0.5]], [1, 2, 3], toeplitz=True)
    assert_allclose([[4, 1, 0.5], [1, 4, 1], [0.5, 1, 4]] @ X, [1, 2, 3])


def test_remedy_is_keywords_counted_from_0(problem):
    A, B = problem()
    B[:, 16, 0] = np.nan
    with pytest.warns(pagefit.PagefitWarning) as caught:
        fit = pagefit.fit(A, B)
    assert [warning.category for warning in caught] == [pagefit.NonFiniteWarning, pagefit.MeasurementWarning]
    assert str(caught[1].message).endswith("exclude_rows=[16]. [non-finite-row]")
    assert {warning.filename for warning in caught} == {__file__}
    assert fit.warnings[0]["row"] == 16 and "(exclude_rows=[16])" in repr(fit)
    assert pagefit.fit(A, B, **fit.warnings[0]["remedy"]).counts["ok"] == len(A)


def test_result_prints_and_pickles(problem):
    A, B = problem()
    B[:, 16] *= -1
    fit = pagefit.fit(A, B, outliers="reject")
    assert fit.suspect_rows == [16] and fit.suspects[0]["row"] == 16
    assert "120 of 120 pages passed" in repr(fit) and len(repr(fit).splitlines()) < 12
    copy = pickle.loads(pickle.dumps(fit))
    assert repr(copy) == repr(fit) and copy.summary == fit.summary
    assert_array_equal(copy.outlier, fit.outlier)


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"outlier": "mark"}, TypeError, "outlier is not an option"),
        ({"layout": "pages-last"}, TypeError, "layout.*for files"),
        ({"outliers": "drop"}, ValueError, r"outliers.*mark\|reject"),
        ({"gain_a": [1, 1j]}, TypeError, "gain_a takes real"),
        ({"gain_a": 2}, ValueError, "one gain for each"),
        ({"exclude_rows": [30]}, ValueError, "Row 30 .* 0 to 29"),
        ({"exclude_rows": [-1]}, ValueError, "exclude_rows.*counted from 0"),
        ({"exclude_rows": [1.5]}, ValueError, "exclude_rows"),
        ({"exclude_rows": [True, False]}, ValueError, "mask of 2"),
        ({"pages": []}, ValueError, "pages"),
        ({"weights": np.ones(29)}, ValueError, "30 rows"),
        ({"weights": -np.ones(30)}, ValueError, "negative"),
        ({"weights": 1j * np.ones(30)}, ValueError, "real"),
        ({"axis": np.ones(7)}, ValueError, "axis"),
        ({"segment": 64}, ValueError, "segment is for a recording"),
        ({"stable": True}, ValueError, "stable is for a model"),
        ({"toeplitz": "no"}, ValueError, "switch"),
        ({"one_a": True}, ValueError, "one page"),
    ],
)
@pytest.mark.parametrize("call", [pagefit.lstsq, pagefit.fit])
def test_bad_options(problem, call, keywords, error, words):
    with pytest.raises(error, match=words):
        call(*problem(), **keywords)


@pytest.fixture
def recording(rng):
    """Two inputs, two outputs and three runs."""
    u = rng.normal(size=(4096, 2, 3))
    return u, np.roll(u, 1, 0) + 0.5 * u[:, ::-1] + 0.01 * rng.normal(size=u.shape)


@pytest.mark.parametrize("method", [None, "segments", "local"])
@pytest.mark.parametrize("closed", [False, True])
def test_response_has_the_bits_of_the_command_line(recording, rng, cli, method, closed):
    u, y = recording
    r = u + 0.01 * rng.normal(size=u.shape)
    words = f"--inputs u --outputs y --rate 1000 --method {method or 'auto'}" + closed * " --reference r"
    arrays, summary = cli({"u": u, "y": y, "r": r}, *words.split())
    response = pagefit.response(u, y, rate=1000, method=method, reference=r if closed else None)
    assert_same_arrays(response, arrays)
    assert response.method == summary["method"]


def test_response_takes_other_axes(recording):
    u, y = recording
    turned = pagefit.response(u.T, y.T, 1000, axes=["run", "channel", "time"])
    assert_array_equal(turned.X, pagefit.response(u, y, 1000).X)


def test_periods_are_recognised_and_an_emptied_line_is_no_warning(rng):
    u = np.tile(np.fft.irfft(np.r_[0, np.exp(2j * np.pi * rng.random(127)), 0]), 12)
    y = 2 * np.roll(u, 1) + 1e-3 * rng.normal(size=u.size)
    response = pagefit.response(u, y, rate=256)
    assert response.method == "periods" and response.status[0] == 1
    assert_allclose(response.X[1:-1, 0, 0], 2 * np.exp(-2j * np.pi * response.axis[1:-1] / 256), atol=0.02)
    with pytest.warns(pagefit.MeasurementWarning, match="method='periods'"):
        pagefit.response(u, y, rate=256, method="segments", segment=100)


def test_bad_recordings(recording):
    u, y = recording
    for inputs, outputs, rate, words in [
        (u, y[1:], 1, "recorded together"),
        (u, y[..., :2], 1, "recorded together"),
        (u[..., 0].T, y[..., 0].T, 1, "4096 channels of 2 samples"),
        (1j * u, y, 1, "real"),
        (u[:0], y[:0], 1, "no time series"),
        (u, y, 0, "rate"),
        (u, y, None, "rate"),
    ]:
        with pytest.raises(ValueError, match=words):
            pagefit.response(inputs, outputs, rate)
