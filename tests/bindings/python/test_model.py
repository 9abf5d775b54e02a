import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pagefit


def resonance(hertz):
    """At 100 Hz, with 2% damping, from one input to two outputs."""
    return (1 / (1 - (hertz / 100) ** 2 + 0.04j * hertz / 100))[:, None] * [1, -0.5]


@pytest.fixture
def recording(rng):
    u = rng.normal(size=16384)
    y = np.fft.irfft(np.fft.rfft(u)[:, None] * resonance(np.fft.rfftfreq(u.size, 1e-3)), axis=0)
    return u, y + 0.01 * rng.normal(size=y.shape)


@pytest.mark.parametrize("method", ["segments", "local"])
def test_has_the_bits_of_the_command_line(recording, cli, method):
    u, y = recording
    words = f"--inputs u --outputs y --rate 1000 --method {method} --max-order 4 --model-band 20:300 --stable"
    arrays, summary = cli({"u": u, "y": y}, *words.split(), command="model")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pagefit.MeasurementWarning)
        response = pickle.loads(pickle.dumps(pagefit.response(u, y, 1000, method=method)))
        model = pagefit.model(response, max_order=4, model_band=(20, 300), stable=True)
    for name, array in arrays.items():
        assert_array_equal(getattr(model, name), array, name)
    assert model.modes == summary["modes"]
    codes = [finding["code"] for finding in model.warnings]
    assert codes == [finding["code"] for finding in summary["warnings"]]


def test_values_from_elsewhere(rng):
    hertz = np.linspace(10, 300, 400)
    X = resonance(hertz)[:, None, :] + 0.01 * rng.normal(size=(400, 1, 4)).view(complex)
    model = pagefit.model(X, hertz, 0.01 * 2**0.5)
    assert model.order == 2 and model.delay == 0 and "Damping (%)" in repr(model)
    assert_allclose([model.frequency, model.damping], [[100], [0.02]], rtol=5e-3)
    s = 2j * np.pi * hertz[7] * np.eye(len(model.ss_A))
    assert_allclose(model.ss_C @ np.linalg.solve(s - model.ss_A, model.ss_B) + model.ss_D, model.X_model[7].T)
    assert_allclose(pagefit.model(X[:, 0, 0], hertz, poles=[(97, 0.05)]).frequency, [100], rtol=1e-3)
    assert pagefit.model(1 + X[:, 0, 0] - resonance(hertz)[:, 0], hertz).frequency.shape == (0,)


def test_points_and_units_give_shapes_of_unit_modal_mass(recording):
    # A receptance of 1 m/N at rest is that of a modal mass of 1 / ω².
    u, y = recording
    test = {"input_points": "7+Z", "output_points": ["7+Z", "9-X"], "input_units": "N", "output_units": ["m", "mm"]}
    response = pagefit.response(u, y * [1, 1000], 1000, **test)
    for model in pagefit.model(response), pagefit.model(response.X, response.axis, response.stderr, **test):
        assert (list(model.node), list(model.direction)) == ([7, 9], [3, 1])
        mode = np.argmin(abs(model.frequency - 100))
        assert model.mass_normalised[mode]
        assert_allclose(model.point_shape[mode], 200 * np.pi * np.array([1, 0.5]), rtol=0.02)
    mobility = pagefit.response(u, y * [1, 1000], 1000, convert="mobility", **test)
    assert_allclose(mobility.X[1:], response.X[1:] * 2j * np.pi * response.axis[1:, None, None] * [1, 1e-3])
    with pytest.raises(ValueError, match="no unit"):
        pagefit.response(u, y, 1000, convert="mobility")
    with pytest.raises(ValueError, match="There are 2 units for 1 input"):
        pagefit.response(u, y, 1000, input_units="N,N")
    with pytest.raises(ValueError, match="There are 3 units for 2 outputs"):
        pagefit.model(response.X, response.axis, output_units="m,m,m")


def test_the_planes_of_a_rotor_are_its_nodes(rng):
    hertz = np.linspace(10, 300, 400)
    # At the resonance, the second output lags by a quarter of a turn.
    X = resonance(hertz) * (0.02j * hertz[:, None]) ** [0, 1] + 0.01 * rng.normal(size=(400, 4)).view(complex)
    model = pagefit.model(X[:, None, :], hertz, 0.01 * 2**0.5, speed=3000, planes="1:2")
    assert (list(model.node), list(model.direction), model.modes[0]["whirl"]) == ([1, 1], [1, 2], "forward")


def test_bad_responses(problem):
    A, B = problem()
    for arguments, keywords, error, words in [
        ([pagefit.fit(A, B)], {}, ValueError, "no frequencies"),
        ([B[:, 0, 0]], {}, TypeError, "need an axis"),
        ([B[:, 0], np.arange(120)], {}, ValueError, "must be"),
        ([B[:, 0, 0], np.arange(119)], {}, ValueError, "axis"),
        ([B[:, 0, 0], np.arange(120)], {"method": "local"}, ValueError, "method is for the call"),
    ]:
        with pytest.raises(error, match=words):
            pagefit.model(*arguments, **keywords)
