"""Waves and filaments across the field."""

import numpy as np
import pytest

from support.edge import NO_TRANSPORT, TEMPERATURES, Snapshot, run_case
from support.program import example


@pytest.mark.parametrize(
    ("wavelength", "expected"), [(10, 0.8604 + 0.1026j), (30, 0.5178 + 0.2884j), (100, 0.1740 + 0.1481j)]
)
def test_resistive_drift_wave(flumen, size, wavelength, expected):
    """The background's gradient enters as a source, so that x can be periodic."""
    cells, wavenumber = size(32, 64), 2 * np.pi / 0.01
    drift_frequency = wavenumber * 20 / 0.02
    end = 6 / (drift_frequency * abs(expected)) + 2 / (drift_frequency * expected.imag)
    run = run_case(
        flumen,
        {
            "mesh": {"cells": [4, cells, cells]},
            "slab": {"upper": [0.04, 0.01, wavelength]},
            "model": {"drifts": True, "frozen": ["velocity", *TEMPERATURES]},
            "collisions": {"coulomb_logarithm": 12},
            "transport": NO_TRANSPORT | {"vorticity": 0},
            "source": {"particles": "n * vx / 0.02"},
            "initial": {
                "density": f"1e19 * (1 + 1e-7 * cos({wavenumber} * y + 2 * pi * z / {wavelength}))",
                "electron_temperature": 20,
                "ion_temperature": 1e-3,
                "potential": 0,
            },
            "time": {"end": end, "max_dt": 0.05 / drift_frequency},
            "output": {"every": end / 10, "fields": ["density"]},
        },
    )
    before, after = Snapshot(run, -2), Snapshot(run, -1)
    wave = np.exp(-1j * (wavenumber * after.y + 2 * np.pi * after.z / wavelength))
    ratio = np.sum((after["density"] - 1e19) * wave) / np.sum((before["density"] - 1e19) * wave)
    found = 1j * np.log(ratio) / (after.time - before.time) / drift_frequency
    assert found.real == pytest.approx(expected.real, rel=0.02)
    assert found.imag == pytest.approx(expected.imag, rel=0.02)


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("density", [1e17, 1e19])
@pytest.mark.parametrize("frozen", [TEMPERATURES, []])
def test_the_default_step_lets_no_electron_wave_grow(flumen, frozen, density, order):
    """Noise in a uniform plasma, on cells well below the sound gyroradius."""
    run = run_case(
        flumen,
        {
            "mesh": {"cells": [1, 4, 4]},
            "slab": {"upper": [1, 6e-4, 0.6]},
            "model": {"drifts": True, "frozen": frozen},
            "transport": NO_TRANSPORT | {"vorticity": 0},
            "initial": {"density": density, "electron_temperature": 20, "perturbation": "1e-6 * noise(x, y, z)"},
            "time": {"steps": 1000, "order": order},
        },
    )
    assert np.std(Snapshot(run)["density"]) < 1e-6 * density


@pytest.mark.parametrize(
    ("sheath", "expected"),
    [
        pytest.param(1e-9, 0.8066, marks=pytest.mark.full),
        pytest.param(1, 0.1830, marks=pytest.mark.full),
        pytest.param(10, 0.0235, marks=pytest.mark.full),
    ],
)
def test_blob_speed(flumen, size, sheath, expected):
    width = 0.05
    unit = width / (30954.0 * np.sqrt(2 * width * 0.01 / 1e5))
    settings = {"constants.cells": size(192, 384), "constants.sheath": sheath, "time.end": 5.6 * unit}
    run = flumen.run(example("blob", "edge"), settings | {"output": {"every": 0.25 * unit, "fields": ["density"]}})
    states = [Snapshot(run, n) for n in range(len(run.snapshots))]
    centres = [np.sum((state["density"] - 1e19) * state.x) / np.sum(state["density"] - 1e19) for state in states]
    speeds = np.diff(centres) / np.diff([state.time for state in states]) * unit / width
    assert np.max(speeds) == pytest.approx(expected, rel=0.03)
