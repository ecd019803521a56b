"""Scalars, dual energy, positivity, boundaries and sources, each against an exact solution."""

import numpy as np
import pytest

from support.program import example
from support.riemann import exact_density

STRIP = {"mesh.levels": 1, "mesh.buffer": 0, "refine": {"criterion": "region", "where": "abs(x - 0.5) < 0.25"}}


def square(n, end, **initial):
    mesh = {"upper": [1, 1], "cells": [n, n], "block": 8}
    return {"mesh": mesh, "initial": initial, "time": {"end": end}, "output": {"format": "vtkhdf"}}


@pytest.mark.parametrize("scheme", ["hancock", "rk2"])
def test_scalars_ride_with_the_flow_at_second_order(flumen, scheme):
    scalars = [{"name": "wave", "initial": "sin(2 * pi * (x + y))"}, {"name": "box", "initial": "x < 0.3 && y < 0.4"}]
    errors = []
    for n in (64, 128):
        flow = square(n, 0.5, density="2 + sin(2 * pi * x)", pressure=0.1, velocity=[2, -1])
        run = flumen.run(example("sound"), flow | STRIP | {"scalar": scalars, "time.scheme": scheme})
        cells = run.cells()
        errors.append(cells.mean(np.abs(cells["wave"] - np.sin(2 * np.pi * (cells.x.sum(axis=0) - 0.5)))))
        assert run.drift("box_mass") < 1e-12
        assert cells["box"].min() > -1e-3 and cells["box"].max() < 1 + 1e-3
    assert np.log2(errors[0] / errors[1]) > 1.8


def test_dual_energy_keeps_the_pressure_of_cold_fast_gas(flumen):
    # A shear wave at Mach 1e4, which only moves along; truncation errors in its kinetic energy dwarf its heat.
    cold = square(64, 0.25, density=1, pressure=6e-9, velocity=[1, "0.1 * sin(2 * pi * x)"]) | STRIP
    plain, dual = (flumen.run(example("sound"), cold | {"hydro.dual_energy": on}) for on in (False, True))
    assert np.abs(plain.cells()["pressure"] / 6e-9 - 1).max() > 10
    assert np.abs(dual.cells()["pressure"] / 6e-9 - 1).max() < 1e-6
    assert dual.drift("energy") < 1e-12


@pytest.mark.parametrize("dual_energy", [False, True])
def test_cold_gas_that_hits_a_wall_is_shock_heated(flumen, dual_energy):
    """Noh's problem: density 4 and pressure 4/3 behind a shock that moves at 1/3."""
    noh = square(128, 0.6, density=1, pressure=1e-9, velocity=[-1, 0])
    noh |= {"mesh.boundary": [["reflecting", "outflow"], "periodic"], "hydro.dual_energy": dual_energy}
    cells = flumen.run(example("sound"), noh).cells()
    behind = (cells.x[0] > 0.05) & (cells.x[0] < 0.17)
    assert cells["density"][behind] == pytest.approx(4, rel=0.02)
    assert cells["pressure"][behind] == pytest.approx(4 / 3, rel=0.02)
    assert cells["density"][cells.x[0] > 0.23] == pytest.approx(1, rel=1e-6)


def test_a_vacuum_opens_with_retries_and_the_books_balance(flumen):
    tearing = square(
        32,
        0.03,
        density="1 + 0.9 * noise(x, y, 0)",
        pressure=1e-4,
        velocity=["x < 0.5 ? -20 : 20", "20 * noise(y, x, 1)"],
    )
    series = flumen.run(example("sound"), tearing | STRIP).series
    assert series["retried_cells"][-1] > 0
    assert series["mass"] - series["mass_added"] == pytest.approx(series["mass"][0], rel=1e-12)
    assert series["energy"] - series["energy_added"] == pytest.approx(series["energy"][0], rel=1e-12)


def test_floors_come_last_and_are_tallied(flumen):
    # The heat is at the rounding of the kinetic energy, so no flux can keep it positive.
    frozen = square(32, 0.2, density="1 + 0.5 * sin(2 * pi * (x + y))", pressure=3e-16, velocity=[1, 0.7])
    series = flumen.run(example("sound"), frozen).series
    assert series["retried_cells"][-1] >= series["floored_cells"][-1] > 0
    assert 0 < series["energy_added"][-1] < 1e-12
    assert series["energy"] - series["energy_added"] == pytest.approx(series["energy"][0], rel=1e-13)


def test_a_given_boundary_drives_a_shock_with_a_stable_first_step(flumen):
    inflow, ambient = (1, 30, 1), (1, 0, 1)
    settings = square(128, 0.03, density=1, pressure=1) | STRIP
    settings |= {
        "mesh.boundary": [["inlet", "outflow"], "periodic"],
        "boundary": {"name": "inlet", "density": 1, "velocity": [30, 0], "pressure": 1, "scalars": [1]},
        "scalar": {"name": "fresh"},
    }
    run = flumen.run(example("sound"), settings)
    cells = run.cells()
    assert cells.mean(np.abs(cells["density"] - exact_density(cells.x[0] / 0.03, inflow, ambient, 5 / 3))) < 0.05
    assert run.series["fresh_mass"][-1] == pytest.approx(30 * 0.03, rel=5e-3)


def test_a_given_boundary_follows_time_at_second_order(flumen):
    errors = []
    for n in (64, 128):
        settings = square(n, 0.7, density="2 + sin(2 * pi * x)", pressure=0.01, velocity=[1, 0])
        settings["mesh.boundary"] = [["inlet", "outflow"], "periodic"]
        settings["boundary"] = {"name": "inlet", "density": "2 + sin(2 * pi * (x - t))"}
        cells = flumen.run(example("sound"), settings).cells()
        errors.append(cells.mean(np.abs(cells["density"] - 2 - np.sin(2 * np.pi * (cells.x[0] - 0.7)))))
    assert np.log2(errors[0] / errors[1]) > 1.8


def test_damping_is_exact_and_enters_the_balance(flumen):
    flow = square(16, 0.5, density=2, pressure=1, velocity=[1, -2, 3])
    series = flumen.run(example("sound"), flow | {"source": {"kind": "damping", "rate": "4 * t"}}).series
    assert series["momentum_z"] == pytest.approx(6 * np.exp(-2 * series["time"] ** 2), rel=1e-12)
    assert series["energy"] - series["energy_added"] == pytest.approx(15.5, rel=1e-12)
