import numpy as np
import pytest
from numpy.testing import assert_allclose

import pagefit


def test_follows_a_mode_past_a_member_that_fails(rng):
    hertz = np.linspace(10, 300, 300)

    def measured(second):
        exact = sum(1 / (1 - (hertz / mode) ** 2 + 0.04j * hertz / mode) for mode in (100, second))
        return exact + 0.01 * (rng.normal(size=300) + 1j * rng.normal(size=300)), hertz, np.full(300, 0.02)

    with pytest.warns(pagefit.MeasurementWarning, match="member 2"):
        series = pagefit.series([measured(197), measured(200), ([1j], [1.0])], [2, 1, 3], by="month")
    assert [member["name"] for member in series.members] == ["member 1", "member 0", "member 2"]
    assert_allclose(series.frequency, [[100, 200], [100, 197], [np.nan, np.nan]], 1e-3)
    assert list(series.changed) == [False, True]
    with pytest.raises(ValueError, match="values"):
        pagefit.series([measured(200)], [1, 2])


def test_a_loop_keeps_its_speed_and_its_margins(rng):
    def measured(gain, speed):
        r = rng.normal(size=8192)
        z = np.exp(2j * np.pi * np.fft.rfftfreq(r.size))
        u, y = (np.fft.irfft(np.fft.rfft(r) * top / (z - 1 + gain)) for top in (z - 1, 1))
        return pagefit.response(u, y + 0.01 * rng.normal(size=r.size), 1000, reference=r, speed=speed)

    series = pagefit.series([measured(1.0, 6000), measured(0.5, 3000)], peak_limit=1.5)
    assert (series.by, list(series.value)) == ("speed", [3000, 6000])
    assert_allclose(series.phase_margin[:, 0], np.degrees(np.arccos([0.25, 0.5])), atol=1)
    assert [member["loop"][0]["within_limit"] for member in series.members] == [True, False]
