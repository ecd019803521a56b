"""Drifts and currents at the wall."""

import numpy as np
import pytest

from support.edge import (
    CHARGE,
    ELECTRON_MASS,
    ION_MASS,
    MEAN_FIELD,
    NO_TRANSPORT,
    TEMPERATURES,
    Snapshot,
    assert_balanced,
    equilibrium,
    run_case,
)

TEMPERATURE, DENSITY = 20, 1e19
SOUND = np.sqrt(2 * CHARGE * TEMPERATURE / ION_MASS)


@pytest.mark.parametrize("drift", [0.5, 5])
def test_a_drift_adds_to_the_flux_into_a_plate_but_takes_none_out(flumen, drift):
    """Its amplitude is `drift` times the sound speed's part towards the plate, with which the plasma flows."""
    pitch, cells = 0.05, 64
    amplitude = drift * SOUND * pitch / np.sqrt(1 - pitch**2) * 0.1 / (2 * np.pi)
    run = run_case(
        flumen,
        {
            "mesh": {"cells": [cells, 4]},
            "slab": {
                "upper": [0.1, 1, 1],
                "field": [0, pitch, np.sqrt(1 - pitch**2)],
                "boundary": ["periodic", "wall"],
            },
            "model": {"drifts": True},
            "initial": {
                "density": DENSITY,
                "velocity": SOUND,
                "electron_temperature": TEMPERATURE,
                "potential": f"{2 * amplitude} + {amplitude} * sin(20 * pi * x)",
            },
            "time": {"steps": 0},
        },
    )
    wall = Snapshot(run).table("wall")
    plate = wall["Z"] > 0.5
    found = wall["ion_flux"][plate] / (DENSITY * SOUND * pitch)
    assert np.min(found) == pytest.approx(1)
    if drift < 1:
        assert found == pytest.approx(1 + np.maximum(drift * np.cos(20 * np.pi * wall["R"][plate]), 0), abs=0.005)
    else:  # no more drifts into the plate than the sound speed lets drift away from it
        assert 1.5 < np.mean(found) < 2


def test_a_biased_tube_gives_the_wall_what_the_ions_gain_in_the_sheath(flumen):
    half, source, share = 10, 2e22, 0.6  # of the ions' current, which the electrode brings
    run = run_case(
        flumen,
        {
            "mesh": {"cells": [1, 50]},
            "slab": {"upper": [1, 2 * half, 1], "field": [0, 1, 0], "boundary": ["periodic", "wall"]},
            "model": {"frozen": TEMPERATURES, "currents": True},
            "collisions": {"viscosity": 0},
            "transport": NO_TRANSPORT,
            "source": {"particles": source, "current": share * CHARGE * source},
            "initial": {"density": 1.5 * source * half / SOUND, "electron_temperature": TEMPERATURE},
            "time": {"end": 12 * half / SOUND},
        },
    )
    drop = -0.5 * np.log(4 * np.pi * ELECTRON_MASS / ION_MASS) - np.log(1 - share)
    assert Snapshot(run)["potential"][[0, -1], 0] == pytest.approx(drop * TEMPERATURE, rel=0.01)
    each = TEMPERATURE * (2.5 + 1 + drop + 2 * (1 - share)) + 13.6
    assert Snapshot(run).table("wall")["heat_load"] == pytest.approx(CHARGE * each * source * half, rel=0.01)
    assert_balanced(run)


def test_fast_atoms_take_their_energy_from_the_wall_to_the_ions(flumen):
    half, source, recycling, fast, kept = 10, 2e20, 0.5, 0.6, 0.7
    run = run_case(
        flumen,
        {
            "mesh": {"cells": [1, 50]},
            "slab": {"upper": [1, 2 * half, 1], "field": [0, 1, 0], "boundary": ["periodic", "wall"]},
            "model": {"frozen": TEMPERATURES},
            "collisions": {"viscosity": 0},
            "transport": NO_TRANSPORT,
            "neutrals": {"model": "fluid", "diffusivity": 1e6},
            "wall": {"recycling": recycling, "reflection": fast, "reflected_energy": kept},
            "source": {"particles": source},
            "initial": {"density": 1.5 * source * half / SOUND, "electron_temperature": TEMPERATURE},
            "time": {"end": 6 * half / SOUND},
        },
    )
    wall = Snapshot(run).table("wall")
    impact = TEMPERATURE * (2.5 + 1 - 0.5 * np.log(4 * np.pi * ELECTRON_MASS / ION_MASS))
    returned = recycling * fast * (kept * impact - 3.5)
    assert wall["reflected_power"] == pytest.approx(CHARGE * returned * wall["ions"], rel=0.01)
    assert wall["power"] == pytest.approx(
        CHARGE * (impact + 2 * TEMPERATURE + 13.6 - returned) * wall["ions"], rel=0.01
    )
    assert_balanced(run)


@pytest.mark.parametrize("seed", [0, 3, 5])
def test_no_cell_of_a_rough_plasma_runs_away(flumen, seed):
    """At an oblique wall, with more vorticity than the density has charge."""
    slab = {"upper": [0.02, 0.03, 0.28], "field": [0, 0.008, 0.17], "boundary": "wall", "mask": "x + 0.35 * y > 0.02"}
    eddies = f"0.1 * noise(x, y, z + 9 + {seed}) + sin(150 * x + {seed}) * sin(110 * y + 2)"
    run = run_case(
        flumen,
        {
            "mesh": {"cells": [10, 10, 4]},
            "slab": slab,
            "model": {"drifts": True, "polarisation_drift": False, "filter": 0.5},
            "transport": dict.fromkeys([*NO_TRANSPORT, "vorticity"], 1),
            "initial": {
                "density": f"5e18 * exp(1.2 * noise(x, y, z + {seed}))",
                "electron_temperature": 6,
                "ion_temperature": 10,
                "potential": f"18 + 100 * ({eddies})",
            },
            "time": {"end": 6e-7, "steps": 2000},
        },
    )
    assert run.series["time"][-1] == pytest.approx(6e-7)
    assert np.max(Snapshot(run)["electron_temperature"]) < 50
    assert_balanced(run)


def assert_calm(run):
    assert_balanced(run)
    state, steps = Snapshot(run), run.series["dt"]
    assert run.summary["results"]["retried_steps"] == 0
    assert steps[-1] > 0.5 * np.max(steps)
    assert np.min(state.table("wall")["ions"]) >= 0
    # Away from the core's pressure, the sheaths keep the potential at a few temperatures.
    private = (state.mesh["psi"] < 1) & (state.mesh["Z"] < np.min(state.mesh["Z"]) + 0.05)
    assert np.max(state["potential"][private]) < 4 * np.max(state["electron_temperature"][private])


@pytest.mark.parametrize("steps", [130, pytest.param(1000, marks=pytest.mark.full)])
def test_drifts_faster_than_sound_leave_a_fine_oblique_target_calm(flumen, steps):
    settings = {
        "mesh": {"cells": [32, 256], "core": 0.8, "packing": 1},
        "model.drifts": True,
        "transport": dict.fromkeys([*NO_TRANSPORT, "vorticity"], 0.3),
        "initial": {
            "density": "2e18 + 6e18 * (1 + tanh(inside / 0.08))",
            "electron_temperature": "10 + 10 * (1 + tanh(inside / 0.08))",
        },
        "time.steps": steps,
        "series.steps": 10,
    }
    assert_calm(flumen.run(MEAN_FIELD, settings))


@pytest.mark.full
@pytest.mark.parametrize("name", ["tcv_x21_65402", "diiid_145419_lsn"])
def test_drifts_leave_real_targets_calm(flumen, size, name):
    settings = {"equilibrium.file": equilibrium(name), "mesh.cells": size([48, 192], [64, 512]), "model.drifts": True}
    assert_calm(flumen.run(MEAN_FIELD, settings | {"time.steps": 1000}))
