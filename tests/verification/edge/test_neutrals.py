"""Atoms that diffuse into a uniform plasma."""

import numpy as np
import pytest

from support.edge import CHARGE, ION_MASS, NO_TRANSPORT, TEMPERATURES, Snapshot, relative_l1, run_case

# AMJUEL at 1e19 m^-3 and 10 eV, in m^3/s and eV m^3/s. Ions of mass 2 u at 10 eV exchange charge at that temperature.
IONISATION, LOSS, EXCHANGE = 8.7161e-15, 2.5243e-13, 2.1888e-14
DENSITY = 1e19


def slab(length, neutrals, **more):
    return {
        "mesh": {"cells": [400, 1]},
        "slab": {"upper": [length, 1, 1], "boundary": ["closed", "periodic"]},
        "model": {"frozen": ["density", "velocity", *TEMPERATURES]},
        "species": {"mass": 2},
        "transport": NO_TRANSPORT,
        "neutrals": {"model": "fluid"} | neutrals,
        "puff": {"at": [0, 0.5], "rate": 1e21},
        "initial": {"density": DENSITY, "electron_temperature": 10},
        "time": {"end": 2e-4, "max_dt": 2e-6},
    } | more


def test_constant_diffusivity_gives_an_exponential(flumen):
    decay = np.sqrt(1000 / (DENSITY * IONISATION))
    run = run_case(flumen, slab(8 * decay, {"diffusivity": 1000}))
    state = Snapshot(run)
    assert relative_l1(state["neutral_density"], 1e21 * decay / 1000 * np.exp(-state.x / decay)) < 0.01
    recombining = DENSITY**2 * 8 * decay
    radiated = (1e21 + recombining * 6.3727e-20) * (LOSS / IONISATION - 13.6) + recombining * 1.2569e-18
    assert run.series["radiation"][-1] == pytest.approx(CHARGE * radiated, rel=0.005)
    assert abs(run.series["particle_defect"][-1]) < 1e-10


def test_charge_exchange_sets_the_limited_diffusivity(flumen):
    """With 1/D = 1/D0 + k/v and D k^2 = the ionisation rate, the decay rate k solves a quadratic."""
    speed, rate = np.sqrt(10 * CHARGE / (ION_MASS * 2 / 2.014)), DENSITY * IONISATION
    wavenumber = max(np.roots([1, -rate / speed, -rate * DENSITY * (IONISATION + EXCHANGE) / speed**2]))
    state = Snapshot(run_case(flumen, slab(7 / wavenumber, {})))
    slope = np.polyfit(state.x[20:120, 0], np.log(state["neutral_density"][20:120, 0]), 1)[0]
    assert -slope == pytest.approx(wavenumber, rel=0.01)


def test_a_pump_takes_the_one_way_flux(flumen):
    cold = {"density": 1e14, "electron_temperature": 1}
    box = {"upper": [0.01, 1, 1], "boundary": [["closed", "wall"], "periodic"]}
    run = run_case(flumen, slab(0.01, {"diffusivity": 1e4}, slab=box, initial=cold, wall={"albedo": 0.5}))
    one_way = np.sqrt(CHARGE / (2 * np.pi * ION_MASS * 2 / 2.014))
    assert Snapshot(run)["neutral_density"][-1, 0] == pytest.approx(1e21 / (0.5 * one_way), rel=1e-3)
    assert run.series["pumped"][-1] == pytest.approx(1e21, rel=1e-3)
