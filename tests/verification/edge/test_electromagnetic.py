"""Induction and flutter."""

import numpy as np
import pytest

from support.edge import CHARGE, ELECTRON_MASS, NO_TRANSPORT, TEMPERATURES, Snapshot, assert_balanced, run_case
from support.program import example

MU0, HYDROGEN, DENSITY, FIELD = 1.25663706212e-6, 1.008 * 1.66053906660e-27, 1e19, 0.2
ALFVEN = FIELD / np.sqrt(MU0 * HYDROGEN * DENSITY)
EXAMPLE = example("electromagnetic", "edge")


def slab(cells, upper, initial, end, steps, **model):
    return {
        "mesh": {"cells": cells},
        "slab": {"upper": upper, "field": [0, 0, FIELD]},
        "species": {"element": "H"},
        "model": {"drifts": True, "induction": True, "polarisation_drift": False}
        | {"frozen": ["density", "velocity", *TEMPERATURES]}
        | model,
        "collisions": {"coulomb_logarithm": 1e-9},
        "transport": NO_TRANSPORT | {"vorticity": 0},
        "initial": {"density": DENSITY, "electron_temperature": 10} | initial,
        "time": {"end": end, "max_dt": end / steps},
    }


@pytest.mark.parametrize(("width", "inertia"), [(0.1, True), (0.01, True), (0.01, False)])
def test_alfven_wave(flumen, size, width, inertia):
    skin = np.sqrt(ELECTRON_MASS / (MU0 * DENSITY * CHARGE**2)) if inertia else 0
    frequency = np.pi * ALFVEN / np.hypot(1, 2 * np.pi / width * skin)
    initial = {"potential": f"1e-3 * cos(2 * pi * y / {width}) * cos(pi * z)"}
    cells = size(32, 128)
    tables = slab([4, cells, cells], [1, width, 2], initial, 5 / frequency, 150, electron_inertia=inertia)
    if not inertia:
        tables["collisions"]["coulomb_logarithm"] = 0.1
    probes = [{"name": "a", "at": [0.5, 0, 0]}, {"name": "b", "at": [0.5, 0, 1]}]
    series = run_case(flumen, tables | {"probe": probes, "series": {"steps": 1}}).series
    time, potential = series["time"], series["a.potential"] - series["b.potential"]
    before = np.flatnonzero(np.diff(np.sign(potential)))
    zeros = time[before] - potential[before] * np.diff(time)[before] / np.diff(potential)[before]
    assert np.pi / (zeros[1] - zeros[0]) == pytest.approx(frequency, rel=0.01)


def test_flutter_lets_a_strong_alfven_wave_keep_its_shape(flumen):
    """With phi = vA A, the bent field undoes what the drift does to the vorticity (Elsasser 1950)."""
    shape = "(cos(2 * pi * x) + 0.7 * cos(4 * pi * y)) * cos(2 * pi * z / 100)"
    initial = {"potential": f"500 * {shape}", "vector_potential": f"{500 / ALFVEN} * {shape}"}
    errors = []
    for flutter in (True, False):
        tables = slab([16, 24, 16], [1, 1, 100], initial, 25 / ALFVEN, 60, flutter=flutter, electron_inertia=False)
        tables["collisions"]["coulomb_logarithm"] = 0.1
        state = Snapshot(run_case(flumen, tables))
        exact = (np.cos(2 * np.pi * state.x) + 0.7 * np.cos(4 * np.pi * state.y)) * np.sin(2 * np.pi * state.z / 100)
        errors.append(np.std(state["potential"] / 500 - exact) / np.std(exact))
    assert errors[0] < 0.07 < 0.4 < errors[1]


def test_heat_follows_the_bent_field(flumen):
    """Over one short step, a temperature that varies only along x diffuses by kappa div(b b . grad T)."""
    initial = {"electron_temperature": "10 * (1 + 1e-3 * cos(2 * pi * x))"}
    initial["vector_potential"] = "1e-5 * cos(2 * pi * y) * cos(2 * pi * z / 100)"
    tables = slab([32, 32, 32], [1, 1, 100], initial, 1e-13, 1, frozen=["density", "velocity", "ion_temperature"])
    tables["collisions"] = {"electron_conductivity": 1e9, "heat_exchange": 0, "flux_limit": 0}
    bent, straight = (
        Snapshot(run_case(flumen, tables | {"model": tables["model"] | {"flutter": on}})) for on in (True, False)
    )
    x, y, z, k = 2 * np.pi * bent.x, 2 * np.pi * bent.y, 2 * np.pi * bent.z / 100, 2 * np.pi
    across = -1e-5 * k * np.sin(y) / FIELD  # b_x = dA/dy / B, over cos z
    curvature = -1e-2 * k * (k * (across * np.cos(z)) ** 2 * np.cos(x) - k / 100 * across * np.sin(z) * np.sin(x))
    exact = 1e-13 * 1e9 * 10**2.5 * curvature / (1.5 * DENSITY * CHARGE)
    change = bent["electron_temperature"] - straight["electron_temperature"]
    assert np.std(change - exact) < 0.05 * np.std(exact)


def test_the_example_balances_on_any_rank_count(flumen):
    settings = {"mesh.cells": [12, 48, 8], "time.steps": 15, "solves.tolerance": 1e-13, "series.steps": 1}
    one, many = (flumen.run(EXAMPLE, settings, ranks=count) for count in (1, 3))
    assert Snapshot(many).difference(Snapshot(one)) < 1e-8
    assert_balanced(many)


@pytest.mark.full
def test_the_example_s_turbulence_saturates(flumen):
    run = flumen.run(EXAMPLE)
    assert_balanced(run)
    assert 0.03 < np.mean(run.series["fluctuation"][run.series["time"] > 7e-5]) < 0.3
