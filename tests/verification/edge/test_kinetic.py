"""Monte Carlo neutrals."""

import numpy as np
import pytest

from support.edge import (
    CHARGE,
    ION_MASS,
    MEAN_FIELD,
    NO_TRANSPORT,
    TEMPERATURES,
    Snapshot,
    assert_balanced,
    equilibrium,
    run_case,
)
from support.program import example

DENSITY, PUFF = 1e19, 1e30
SPEED = np.sqrt(2 * 3.5 * CHARGE / ION_MASS)
FROZEN = {"frozen": ["density", "velocity", *TEMPERATURES]}


def half_space(depth, histories, scattering, cells=40):
    """A beam enters through a wall that lets nothing come back. The step is too short for it to matter."""
    return {
        "mesh": {"cells": [cells, 1]},
        "slab": {"upper": [depth, 1, 1], "boundary": ["wall", "periodic"]},
        "model": FROZEN,
        "transport": NO_TRANSPORT,
        "wall": {"albedo": 0},
        "neutrals": {"model": "kinetic", "histories": histories, "molecules": False, "scattering": scattering},
        "puff": {"at": [0, 0.5], "direction": [1, 0, 0], "rate": PUFF},
        "initial": {"density": DENSITY, "electron_temperature": 10},
        "time": {"steps": 1, "max_dt": 1e-20},
    }


def ionisation_rate(state):
    return state["ionisation"][0, 0] / state["neutral_density"][0, 0]


def test_a_beam_decays_exponentially(flumen, size):
    decay = SPEED / (DENSITY * 8.7161e-15)
    state = Snapshot(run_case(flumen, half_space(6 * decay, size(100_000, 100_000_000), 1e-40)))
    assert ionisation_rate(state) == pytest.approx(SPEED / decay, rel=1e-3)
    decay = SPEED / ionisation_rate(state)
    half = (state.x[1] - state.x[0]) / (2 * decay)
    exact = PUFF / SPEED * np.exp(-state.x / decay) * np.sinh(half) / half
    # Near the wall no history differs from another, and the error is that of the sum that they are scaled to.
    error = np.maximum(state["neutral_density_error"], exact * np.max(state["neutral_density_error"]) / exact[0])
    assert np.all(np.abs(state["neutral_density"] - exact) < 4 * error)
    assert state["neutral_density"][:8] == pytest.approx(exact[:8], rel=0.01)


def test_a_half_space_has_chandrasekhar_s_albedo(flumen, size):
    rate = ionisation_rate(Snapshot(run_case(flumen, half_space(1, 100, 1e-40))))
    histories = size(100_000, 1_000_000_000)
    results = run_case(flumen, half_space(4 * SPEED / rate, histories, 9 * rate / DENSITY, cells=8)).summary["results"]
    assert abs(results["pumped_part"] - 0.41495) < 4 * results["pumped_part_error"] + 5e-6
    assert results["pumped_part_error"] < 0.7 / np.sqrt(histories)


def test_atoms_that_exchange_charge_take_the_ions_momentum_and_heat(flumen):
    """In a closed, uniform plasma all are ionised in the end, so the ions get just what the beam brought."""
    tables = half_space(1, 100_000, 0, cells=1) | {"model": {}, "time": {"steps": 1}}
    tables["slab"] = {"upper": [1, 1, 1], "field": [1, 0, 0]}
    del tables["wall"], tables["neutrals"]["scattering"]
    tables["neutrals"]["energy"] = 100
    tables["puff"]["rate"] = 1e23
    run = run_case(flumen, tables)
    assert run.series["neutral_power"][-1] == pytest.approx(-100 * CHARGE * 1e23, rel=0.02)
    assert Snapshot(run)["velocity"].item() * DENSITY == pytest.approx(
        1e23 * run.series["dt"][-1] * SPEED * np.sqrt(100 / 3.5), rel=0.02
    )


def test_an_isotope_without_ions_exchanges_charge_with_the_others(flumen):
    """In so cold a plasma hardly one of its atoms is ionised, and all that the beam brings goes to the deuterium."""
    tables = half_space(1, 2000, 0, cells=1) | {"model": {}, "time": {"steps": 60, "max_dt": 1e-7}}
    tables |= {"slab": {"upper": [1, 1, 1], "field": [1, 0, 0]}, "species": [{}, {"element": "T"}]}
    del tables["wall"], tables["neutrals"]["scattering"]
    tables["neutrals"] |= {"energy": 1000, "interval": 100}
    tables["initial"]["electron_temperature"] = 3
    tables["puff"] |= {"species": "T", "rate": 1e21}
    run = run_case(flumen, tables)
    assert run.series["dt"][-1] == 1e-7
    assert run.series["retried_steps"][-1] == 0
    mass = ION_MASS * 3.016 / 2.014
    brought = 1e21 * run.series["time"][-1] * np.sqrt(2 * 1000 * CHARGE * mass)
    assert Snapshot(run)["velocity"].item() * DENSITY * ION_MASS == pytest.approx(brought, rel=0.1)


def test_atoms_that_last_for_seconds_overflow_no_tally(flumen):
    tables = half_space(200, 200, 1e-11, cells=4)
    tables |= {"slab": {"upper": [200, 200, 200]}, "puff": {"at": [1, 1], "rate": 1e20}}
    del tables["wall"]
    tables["initial"]["density"] = 1e13
    state = Snapshot(run_case(flumen, tables))
    assert ionisation_rate(state) < 0.1
    assert state["ionisation"] == pytest.approx(1e20 / 200**3, rel=0.03)


def test_molecules_break_up_at_janev_s_rate(flumen):
    """Dissociation and ionisation at 10 eV are 7.0e-15 and 4.3e-15 m^3/s."""
    tables = half_space(0.05, 100_000, 1e-40)
    tables["neutrals"]["molecules"] = True
    state = Snapshot(run_case(flumen, tables))
    speed = np.sqrt(2 * 500 / 11604.5 * CHARGE / ION_MASS)
    slope = np.polyfit(state.x[:20, 0], np.log(state["molecule_density"][:20, 0]), 1)[0]
    assert -slope * speed / DENSITY == pytest.approx(1.13e-14, rel=0.05)


@pytest.mark.parametrize("planes", [1, pytest.param(4, marks=pytest.mark.full)])
def test_a_thin_gas_fills_a_torus_evenly(flumen, planes):
    """Straight flights and the cosine law leave no cell fuller than another, whatever its shape."""
    settings = {
        "mesh": {"cells": [8, 32, planes], "wedges": 2},
        "model": FROZEN,
        "neutrals": {"model": "kinetic", "histories": 2000, "molecules": False, "scattering": 1e-40},
        "wall": {"albedo": 0.999, "recycling": 0},
        "initial": {"density": 1e12, "electron_temperature": 1},
        "time": {"steps": 1, "max_dt": 1e-20},
    }
    run = flumen.run(MEAN_FIELD, settings)
    state = Snapshot(run)
    density = state["neutral_density"].mean(axis=1) / state["neutral_density"].mean()
    inboard = state.mesh["R"] < 0.6
    assert np.mean(density[inboard]) == pytest.approx(1, rel=0.03)
    assert np.std(density) < 0.06
    assert run.summary["results"]["stray_part"] < 0.01


@pytest.mark.parametrize("drifts", [False, True])
def test_each_step_balances(flumen, size, drifts):
    settings = {
        "equilibrium.file": equilibrium("diiid_145419_lsn"),
        "core": {"power": 2e6, "particles": 1e21},
        "mesh.cells": size([24, 64], [64, 512]),
        "model.drifts": drifts,
        "neutrals.histories": size(5000, 1_000_000),
        "wall.albedo": "Z < -1.3 ? 0.95 : 1",
        "time.steps": 200,
        "series.steps": 1,
    }
    run = flumen.run(example("kinetic_neutrals", "edge"), settings)
    assert_balanced(run)
    assert run.series["pumped"][-1] > 0
    assert run.summary["results"]["stray_part"] < 1e-3


@pytest.mark.full
def test_the_example_runs(flumen):
    run = flumen.run(example("kinetic_neutrals", "edge"))
    assert_balanced(run)
    assert run.series["retried_steps"][-1] == 0
