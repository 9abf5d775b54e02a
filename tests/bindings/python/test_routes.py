"""One measurement gives one response and one list of findings, whichever way it travels."""

import json
import os
import shutil
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import pagefit

CLI = Path(os.environ["PAGEFIT_CLI"])
MATLAB = Path(__file__).parents[3] / "scripts/matlab"
CHANNELS = ["--inputs", "u", "--outputs", "y"]


def ask(*words, status=0):
    done = subprocess.run([CLI, *map(str, words), "--json"], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def said(findings):
    findings = [findings] if isinstance(findings, dict) else findings
    return [(each["code"], each["severity"], each["headline"], each["message"]) for each in findings]


def clipped(rng):
    u = rng.normal(size=16384)
    y = np.convolve(u, ((0.98 * np.exp(0.6j)) ** np.arange(1000)).imag)[:16384] + 0.1 * rng.normal(size=16384)
    return u, y.clip(-9, 9), {"method": "segments", "segment": 1024}, "clipping"


def hammered(rng):
    u = np.zeros((2048, 1, 5))
    u[30] = 1 + 0.2 * rng.normal(size=5)
    y = u[30] * np.r_[np.zeros(30), ((0.9988 * np.exp(0.6j)) ** np.arange(2018)).imag][:, None, None]
    u, y = (signal + 1e-4 * rng.normal(size=u.shape) for signal in (u, y))
    return u, y, {"method": "impacts", "window": "exponential"}, "added-damping"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("measure", [clipped, hammered])
def test_every_route_gives_the_same(measure, rng):
    u, y, options, code = measure(rng)
    warnings.simplefilter("ignore", pagefit.MeasurementWarning)
    # The window always marks outliers.
    options |= {"rate": 1000, "outliers": "mark"}
    words = [*CHANNELS, *(f"--{name}={value}" for name, value in options.items())]
    np.savez("in.npz", u=u, y=y)
    formats = ["npz", "mat", "h5", "csv", "uff"]
    summary = ask("solve", "in.npz", *words, *(f"--out=kept.{kind}" for kind in formats))
    right, findings = dict(np.load("kept.npz")), said(summary["findings"])
    assert code in [finding[0] for finding in findings]
    damping = ask("model", "in.npz", *words, "--poles", "95.5")["modes"][0]["damping"]

    def check(arrays, found, found_damping):
        for name in ("X", "radius", "axis"):
            np.testing.assert_allclose(np.ravel(arrays[name]), right[name].ravel(), 1e-11)
        assert said(found) == findings
        assert found_damping == pytest.approx(damping, 1e-6)

    for kind in formats:
        found = ask("solve", f"kept.{kind}", "--out", "again.npz")["findings"]
        model = ask("model", f"kept.{kind}", "--poles", "95.5")
        check(np.load("again.npz"), found, model["modes"][0]["damping"])
        assert set(findings) <= set(said(model["findings"]))

    subprocess.run([CLI.with_name("pagefit"), "in.npz", *words, "--report", "report", "--out", "window.npz"], check=True)
    model = ask("model", "report/results.csv", "--poles", "95.5")
    check(np.load("window.npz"), json.loads(Path("report/summary.json").read_text())["findings"], model["modes"][0]["damping"])

    response = pagefit.response(u, y, **options)
    check(vars(response), response.findings, pagefit.model(response, poles=[95.5]).damping[0])

    if not shutil.which("octave-cli"):
        pytest.skip("Octave is not installed.")
    np.stack([u, y]).reshape(2, len(u), -1).T.tofile("samples")
    named = ", ".join(f"{name!r}, {value!r}" for name, value in options.items())
    script = f"""
        both = reshape(fread(fopen('samples'), 'double'), 2, []);
        channel = @(index) reshape(both(index, :), {len(u)}, 1, []);
        [H, fit, summary] = pagefit('response', channel(1), channel(2), {named});
        model = pagefit('model', H, fit, 'Poles', 95.5);
        fwrite(fopen('answer', 'w'), [model.damping(1); real(H(:)); imag(H(:)); fit.radius(:); fit.axis(:)], 'double');
        fclose('all'); disp(jsonencode(summary.findings))"""
    paths = ["--path", MATLAB, "--path", CLI.parents[1] / "mex"]
    printed = subprocess.check_output(["octave-cli", "--norc", "--no-history", *paths, "--eval", script])
    answer = np.fromfile("answer")
    real, imag, radius, axis = answer[1:].reshape(4, -1)
    check({"X": real + 1j * imag, "radius": radius, "axis": axis}, json.loads(printed), answer[0])


def test_the_unit_of_the_axis_travels_with_the_settings(problem):
    A, _ = problem(200, 20, 1, 1)
    kilohertz = np.linspace(0.001, 0.2, 200)
    fit = pagefit.fit(A, A / (1 - (kilohertz / 0.05) ** 2 + 0.4j * kilohertz)[:, None, None] + 1e-3 * A[::-1], axis=kilohertz)
    fit.settings["channels"]["axis"]["unit"] = "kHz"
    assert pagefit.model(fit, poles=[45]).frequency[0] == pytest.approx(50, 1e-3)


def test_an_analysis_follows_files_by_name(rng):
    u = rng.normal(size=4096)
    for stem, values in {"jan_u": u, "jan_y": 3 * u, "feb_u": u, "feb_y": 3 * u, "a": u, "b": 3 * u}.items():
        np.save(stem, values)
    ask("solve", "jan_y.npy", "jan_u.npy", "--inputs", "jan_u", "--outputs", "jan_y", "--rate", 100, "--out", "jan.pagefit")
    notes = ask("solve", "feb_u.npy", "feb_y.npy", "--apply", "jan.pagefit", "--out", "feb.npz")["notes"]
    assert np.load("feb.npz")["X"][5, 0, 0] == pytest.approx(3)
    assert any("feb_u stands for jan_u" in note for note in notes)
    assert "do not tell" in ask("solve", "a.npy", "b.npy", "--apply", "jan.pagefit", status=2)["error"]


@pytest.mark.parametrize("command", ["solve", "model", "compare"])
def test_out_replaces_results_but_no_measurement(command, problem):
    A, B = problem(50, 10, 1, 1)
    np.savez("in.npz", A=A, B=B, f=np.arange(1.0, 51))
    shutil.copy("in.npz", "raw.npz")
    np.savetxt("raw.csv", np.eye(3), delimiter=",")
    for name in ("raw.npz", "raw.csv"):
        before = Path(name).read_bytes()
        assert "--overwrite" in ask(command, "in.npz", "--out", name, status=2)["error"]
        assert Path(name).read_bytes() == before
        ask(command, "in.npz", "--out", name, "--overwrite")
        ask(command, "in.npz", "--out", name)
