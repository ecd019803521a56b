"""Nonlinear runs in 2D."""

import numpy as np
import pytest

from support.xmhd import case, points, results

COARSE = {"mesh.cells": [6, 10], "output.enabled": False}


def reconnection(run, time):
    series = run.series
    row = np.argmin(abs(series["time"] - time))
    assert series["time"][row] == pytest.approx(time)
    return series["x_point.psi"][row] - series["o_point.psi"][row], series["kinetic_energy"][row]


def test_heat_follows_the_field(flumen, size):
    found = points(flumen.run(case("conduction"), {"mesh.cells": size([24, 24], [100, 100])}))
    assert abs(found["pressure"] - np.cos(np.pi * found["x"]) * np.cos(np.pi * found["z"])).max() < 1e-3


@pytest.mark.parametrize("scheme", ["bdf2", pytest.param("split", marks=pytest.mark.full)])
def test_gem_begins(flumen, scheme):
    run = flumen.run(case("gem"), {"time.end": 10, "time.scheme": scheme})
    assert reconnection(run, 10) == pytest.approx((0.2163, 0.2054), rel=0.02)


@pytest.mark.full
def test_gem(flumen, size):
    run = flumen.run(case("gem"), {"mesh.cells": size([14, 22], [24, 32])})
    assert reconnection(run, 40) == pytest.approx((0.4427, 0.0397), rel=0.02)


@pytest.mark.full
def test_gem_with_the_hall_term(flumen, size):
    settings = {"constants.d": 1, "constants.eta_hyper": 0.002, "time.end": 15, "mesh.cells": size([20, 24], [32, 32])}
    assert reconnection(flumen.run(case("gem"), settings), 15) == pytest.approx((0.4334, 0.380), rel=0.02)


def test_mass_flux_and_energy_are_kept(flumen):
    changes = {"physics.diffusion": 0, "wall.fixed": [], "equilibrium.toroidal_field": 0.3, "time.end": 8}
    run = flumen.run(case("gem"), changes | {"mesh.cells": [8, 16], "time.dt": 0.2, "time.scheme": "theta"})
    assert max(run.drift("mass"), run.drift("toroidal_flux")) < 1e-9
    series = run.series
    assert np.ptp(series["energy"]) < 0.01 * np.ptp(series["poloidal_energy"])


@pytest.mark.parametrize("scheme", ["bdf2", "theta", "split"])
def test_steps_are_of_second_order(flumen, scheme):
    def state(steps):
        time = {"end": 1, "dt": 1 / steps, "scheme": scheme}
        source = {"particles": "0.1*sin(3*t)*exp(-z^2)", "force": ["0.1*t*sin(pi*x/12.8)", 0, 0]}
        found = points(flumen.run(case("gem"), {"mesh.cells": [4, 8], "time": time, "source": source}))
        return np.concatenate([found[name] for name in ("velocity_x", "density", "psi")])

    coarse, middle, fine = (state(steps) for steps in (16, 32, 64))
    assert np.log2(np.linalg.norm(coarse - middle) / np.linalg.norm(middle - fine)) > 1.9


def test_sources_enter_the_balances(flumen):
    settings = {"source": {"particles": "0.01*t", "heat": 0.02}, "time": {"end": 2, "dt": 0.1, "scheme": "theta"}}
    quiet = {"physics.diffusion": 0, "model.electron_pressure": True, "physics.electron_share": 0.3}
    series = flumen.run(case("gem"), COARSE | settings | quiet).series
    area = 25.6 * 12.8
    assert series["mass"][-1] - series["mass"][0] == pytest.approx(0.01 * 2 * area, rel=1e-9)
    assert series["energy"][-1] - series["energy"][0] == pytest.approx(0.02 * 2 * area, rel=5e-3)


def test_a_loop_voltage_drives_the_ohmic_current(flumen):
    settings = {"linear": {}, "equilibrium": {}, "physics": {"eta": 0.5, "mu": 1, "loop_voltage": 0.3}}
    run = flumen.run(case("cylinder"), settings | {"mesh.cells": [5, 16], "time": {"dt": 1, "steps": 20}})
    assert run.series["current"][-1] == pytest.approx(0.3 / (20 * np.pi) / 0.5 * np.pi, rel=1e-3)


def test_a_frozen_sheet_tears_at_the_linear_rate(flumen):
    settings = {"linear": {}, "equilibrium.frozen": True, "initial.psi": "1e-7*cos(k*x)*exp(-z^2)", "series.steps": 1}
    series = flumen.run(case("slab_tearing"), settings | {"time": {"dt": 10, "steps": 60}}).series
    assert np.diff(np.log(series["kinetic_energy"][-2:]))[0] / 20 == pytest.approx(7.02843e-3, rel=5e-3)


def test_an_adaptive_step_and_newton_iterations_reach_the_same_state(flumen):
    def end(time):
        run = flumen.run(case("gem"), COARSE | {"time": time | {"end": 4}})
        return run, reconnection(run, 4)

    _, expected = end({"dt": 0.05})
    adaptive, found = end({"dt": 0.001, "tolerance": 1e-3})
    assert found == pytest.approx(expected, rel=0.02)
    assert adaptive.summary["steps"] < 100
    assert results(adaptive)["factorisations"] < adaptive.summary["steps"] / 2
    assert end({"dt": 0.2, "iterations": 8})[1] == pytest.approx(expected, rel=0.02)
