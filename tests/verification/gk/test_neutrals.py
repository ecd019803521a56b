"""Atoms against the AMJUEL fits themselves, and against their decay length."""

import json

import numpy as np
import pytest

from support.gk import IDEAL, Snapshot, run_case
from support.program import reference_file

SPEED = np.sqrt(100 * 1.602176634e-19 / (2.014 * 1.66053906660e-27))


def rate(name, temperature, density):
    """In the default units, from T in units of 100 eV and n in 1e19 / m^3."""
    fit = np.array(json.loads(reference_file(f"edge/rates/AMJUEL_{name}.json").read_text())["coeffs"]).squeeze()
    powers = np.log([100 * temperature, 1e5 * density])[:, None] ** np.arange(9)
    return 1e13 / SPEED * np.exp(powers[0] @ fit if fit.ndim == 1 else powers[0] @ fit @ powers[1])


def plasma(velocity, temperature=0.2, density=1, flow=0):
    ions = {"density": density, "temperature": temperature, "velocity": flow}
    return IDEAL | {
        "geometry": {"kind": "slab", "upper": [1, 1, 1e6]},
        "mesh": {"cells": [1, 1], "planes": 1},
        "velocity": velocity,
        "model": {"potential": False},
        "species": [ions, {"name": "electrons", "mass": 0.01, "charge": -1, "temperature": temperature}],
    }


@pytest.mark.parametrize("velocity", [{"points": [24, 8], "mu": "laguerre"}, {"moments": [6, 3]}])
@pytest.mark.parametrize(("temperature", "density", "end"), [(0.2, 1, 0.4), (0.006, 100, 0.3)], ids=["hot", "cold"])
def test_a_uniform_plasma_follows_the_rate_equations(flumen, velocity, temperature, density, end):
    cold = temperature / 10

    def change(state):
        atoms, n, momentum, ion_energy, electron_energy = state
        te, ti = electron_energy / (1.5 * n), (ion_energy - momentum**2 / (2 * n)) / (1.5 * n)
        ionised, recombined = atoms * n * rate("H.4_2.1.5", te, n), n * n * rate("H.4_2.1.8", te, n)
        exchanged = atoms * n * rate("H.2_3.1.8", (ti + cold) / 2.014, 1)
        cooling = n * (atoms * rate("H.10_2.1.5", te, n) + n * rate("H.10_2.1.8", te, n)) - 13.6 * recombined
        taken = (exchanged + recombined) / n
        heating = 1.5 * cold * (ionised + exchanged) - taken * ion_energy
        return np.array([recombined - ionised, ionised - recombined, -taken * momentum, heating, -cooling / 100])

    tables = plasma(velocity, temperature, density, flow=0.3 * np.sqrt(temperature))
    tables |= {"neutrals": {"density": 0.1, "temperature": cold}, "time": {"end": end, "max_dt": end / 20}}
    series = run_case(flumen, tables).series
    energies = [series[f"{s}_parallel_energy"] + series[f"{s}_perpendicular_energy"] for s in ("ions", "electrons")]
    found = np.array([series["neutrals_particles"], series["ions_particles"], series["ions_momentum"], *energies]) / 1e6
    state = found[:, 0]
    for _ in range(200):
        state = state + end / 200 * change(state + end / 400 * change(state))
    assert found[:, -1] - found[:, 0] == pytest.approx(state - found[:, 0], rel=0.01)
    assert abs(found[0, -1] - 0.1) > 0.01
    assert found[0] + found[1] == pytest.approx(0.1 + density, rel=1e-13)
    assert series["electrons_particles"] == pytest.approx(series["ions_particles"], rel=1e-13)
    assert abs(series["energy_defect"][-1]) < 1e-3 * abs(series["energy_reactions"][-1])


@pytest.mark.parametrize("diffusivity", [None, 0.05])
def test_atoms_from_a_wall_are_ionised_over_their_decay_length(flumen, diffusivity):
    """With the flux limit, an exponential exp(-k x) has T k^2 = ionisation (collisions + k sqrt(T))."""
    ionisation, exchange = rate("H.4_2.1.5", 2, 1), rate("H.2_3.1.8", 4 / 2.014, 1)
    k = np.roots([2, -ionisation * np.sqrt(2), -ionisation * (ionisation + exchange)]).max()
    k = np.sqrt(ionisation / diffusivity) if diffusivity else k

    def error(cells):
        tables = plasma({"moments": [4, 2]}, temperature=2) | {
            "geometry": {"kind": "slab", "upper": [10 / k, 1, 1e6], "periodic": "y"},
            "mesh": {"cells": [cells, 1], "planes": 1},
            "model": {"potential": False, "delta": 1e-9},
            "neutrals": {"density": "x < 0 ? 5e-4 : 0"} | ({"diffusivity": diffusivity} if diffusivity else {}),
            "time": {"end": 7 / ionisation, "max_dt": 3 / (cells**2 * ionisation)},
        }
        run = run_case(flumen, tables)
        assert abs(run.series["neutrals_defect"][-1]) < 1e-7 * abs(run.series["neutrals_boundary"][-1])
        last = Snapshot(run)
        kept = (last.x > 1 / k) & (last.x < 3 / k)
        return abs(-np.polyfit(last.x[kept], np.log(last["neutrals_density"][kept]), 1)[0] / k - 1)

    coarse, fine = error(20), error(40)
    assert fine < 0.01
    assert fine < coarse / 2


def test_a_puff_stays_between_reflecting_walls_and_passes_to_a_child(flumen):
    tables = plasma({"moments": [4, 2]}, temperature=0.01, density=1e-4) | {
        "geometry": {"kind": "circular", "radii": [0.1, 0.2], "q": 2},
        "mesh": {"spacing": 0.02, "planes": 2, "wedges": 4},
        "model": {"potential": False, "delta": 1e-6},
        "neutrals": {"density": 0, "boundary": "reflecting", "puff": f"{1e16 * SPEED} * (t < 1)", "si": True},
        "time": {"end": 10, "max_dt": 0.125},
    }
    del tables["dissipation"]
    tables["neutrals"] |= {"puff_shape": "R > 1.1", "diffusivity": 0.1}
    run = run_case(flumen, tables)
    assert run.series["neutrals_particles"][-1] == pytest.approx(1e-3, rel=1e-5)
    atoms = Snapshot(run)["neutrals_density"]
    assert atoms == pytest.approx(atoms.mean(), rel=1e-4)
    child = run_case(flumen, tables | {"time": {"steps": 0}}, "--from", run.path)
    assert np.array_equal(Snapshot(child)["neutrals_density"], atoms)
