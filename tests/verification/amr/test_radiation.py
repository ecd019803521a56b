import numpy as np
import pytest

from support.cases import imbalance
from support.cosmos import DOUBLE, region, slow
from support.program import example

STROMGREN = example("stromgren")
KPC, MYR, BOLTZMANN, ELECTRON_VOLT = 3.0857e21, 3.15576e13, 1.380649e-16, 1.602176634e-12
PRESSURE_PER_KELVIN = BOLTZMANN / 1.6735575e-24 * (MYR / KPC) ** 2


def unbalanced_photons(run):
    series = run.series
    kept = series["photons"] + series["photons_absorbed"] + series["photons_escaped"]
    return np.max(np.abs(kept - series["photons_emitted"])) / series["photons_emitted"][-1]


def front(cells):
    """The radius at which half is ionised, and the neutral fraction at 2.7 kpc, from means over shells."""
    r = np.linalg.norm(cells.x, axis=0)
    shell = (r / cells.size[0].max()).astype(int)
    radius, ionised = (
        np.bincount(shell, values * cells.volume) / np.bincount(shell, cells.volume) for values in (r, cells["ionised"])
    )
    return np.interp(-0.5, -ionised, radius), 1 - np.interp(2.7, radius, ionised)


@pytest.mark.full
@pytest.mark.parametrize("levels", [0, 1])
def test_the_stromgren_sphere(flumen, size, levels):
    """The radii are from ray tracing. The early ones need faster light than a CPU has time for."""
    mesh = region("x^2 + y^2 + z^2 > 3^2 && x^2 + y^2 + z^2 < 6^2") if levels else {}
    for end, light_speed, exact in size(
        [(500, 0.001, 5.591)], [(30, 0.1, 3.255), (100, 0.03, 4.488), (500, 0.003, 5.591)]
    ):
        settings = {"constants.n": size(32, 64) >> levels, "radiation.light_speed": light_speed, "time.end": end}
        run = flumen.run(STROMGREN, settings | mesh)
        radius, neutral = front(run.cells())
        print(end, radius / exact - 1, neutral / 0.008 - 1, unbalanced_photons(run))
        assert radius == pytest.approx(exact, rel=0.02)
    assert neutral == pytest.approx(0.0080, rel=0.1)
    assert unbalanced_photons(run) < 1e-8


@pytest.mark.parametrize(
    ("flux", "source"), [("hll", "point"), ("lax_friedrichs", "particle"), slow("lax_friedrichs", "gas")]
)
def test_each_absorbed_photon_makes_one_ion(flumen, flux, source):
    """In moving gas with local steps, on a mesh that changes, with no recombination."""
    sources = {
        "point": {},
        "particle": {
            "light": [],
            "particles": {
                "name": "stars",
                "lattice": [2, 1, 1],
                "mass": 1,
                "attributes": ["luminosity"],
                "values": [5e48 / 16],
            },
        },
        "gas": {"light": [], "radiation.emission": f"5e48 / 8 / (1e-3 * (6.6 * {KPC})^3)"},
    }
    case = region("noise(x, y, z + t) > 0.99") | {
        "constants.n": 12,
        "mesh.boundary": ["reflecting", "periodic", "periodic"],
        "hydro": {},
        "initial.velocity": [0, 0.02, 0.01],
        "radiation": {"light_speed": 0.001, "recombination": 0, "collisions": False, "flux": flux, "most_substeps": 10},
        "time": {"end": 20, "local_levels": 1},
    }
    run = flumen.run(STROMGREN, case | sources[source])
    series = run.series
    assert series["photons_emitted"][-1] == pytest.approx(5e48 / 8 * 20 * MYR, rel=1e-12)
    assert unbalanced_photons(run) < 1e-12
    ions = (series["ionised_mass"][-1] - series["ionised_mass"][0]) * 1e-3 * KPC**3
    assert ions == pytest.approx(series["photons_absorbed"][-1], rel=1e-8)
    heat = series["energy_added"][-1] * 1.6735575e-27 * KPC**5 / MYR**2
    assert 0.3 < heat / (6.4 * ELECTRON_VOLT * ions) < 1  # the rest is radiated
    assert imbalance(run, "energy") < 1e-12


def test_light_escapes_at_its_reduced_speed(flumen):
    case = {"constants.n": 16, "radiation.cross_section": 0, "time": {"end": 80}}
    run = flumen.run(STROMGREN, case | region("x < 3") | DOUBLE)
    cells = run.cells()
    r = np.linalg.norm(cells.x, axis=0)
    streaming = 5e48 / (4 * np.pi * (r * KPC) ** 2 * 2.99792458e7)
    assert np.mean((cells["photons"] / streaming)[(r > 4) & (r < 6)]) == pytest.approx(1, abs=0.1)
    assert run.series["photons_escaped"][-1] > 0.5 * run.series["photons_emitted"][-1]
    assert unbalanced_photons(run) < 1e-12


def test_hll_casts_the_sharper_shadow(flumen):
    def behind_a_clump(flux):
        case = {
            "mesh": {"upper": [6.6, 3.3], "cells": [64, 32], "boundary": [["reflecting", "outflow"]] * 2},
            "initial": {"density": "(x - 3)^2 + y^2 < 0.8^2 ? 1e4 : 1e-6", "pressure": 1e-4},
            "light.star.at": [0, 0],
            "radiation.flux": flux,
            "time.end": 50,
        }
        cells = flumen.run(STROMGREN, case | DOUBLE).cells()
        assert cells["photons"].min() >= 0
        r, angle = np.hypot(*cells.x), np.arctan2(cells.x[1], cells.x[0])
        dark, lit = (cells["photons"][(abs(r - 5) < 0.3) & (abs(angle - at) < 0.05)].mean() for at in (0.05, 0.55))
        return dark / lit

    found = [behind_a_clump(flux) for flux in ("hll", "lax_friedrichs")]
    print(found)
    assert found[0] < 0.2 * found[1] < 0.1


def chemistry(state, light, atoms):
    """The rates of change of the ionised fraction and of the heat of an atom, from the published fits."""
    x, heat = state
    t = heat / (1.5 * BOLTZMANN * (1 + x))
    ratio, slowing = 315614 / t, 1 + np.sqrt(t / 1e5)
    ionising = np.sqrt(t) * np.exp(-157809 / t) / slowing
    recombining = 2.753e-14 * ratio**1.5 / (1 + (ratio / 2.74) ** 0.407) ** 2.242
    to_atoms = 1.27e-21 * ionising + 7.5e-19 * np.exp(-118348 / t) / slowing
    to_ions = 3.435e-30 * t * ratio**1.97 / (1 + (ratio / 2.25) ** 0.376) ** 3.72 + 2.13e-27 * np.sqrt(t)
    return np.array(
        [
            light + atoms * x * (5.85e-11 * ionising * (1 - x) - recombining * x),
            light * 6.4 * ELECTRON_VOLT - atoms * x * (to_atoms * (1 - x) + to_ions * x),
        ]
    )


@pytest.mark.parametrize(("ionised", "temperature", "light"), [(0.5, 1.6e4, 0), (0.999, 3e4, 0), (0.01, 100, 3e-16)])
@pytest.mark.parametrize("stiff", [False, True])
def test_a_parcel_follows_the_rate_equations(flumen, ionised, temperature, light, stiff):
    """The gas is so thick that it absorbs what it emits at once. Steps that are far too long must stay close."""
    atoms, end, steps = 0.01, 20, 4000
    state = np.array([ionised, 1.5 * BOLTZMANN * (1 + ionised) * temperature])
    for _ in range(steps):
        state += (
            end
            * MYR
            / steps
            * chemistry(state + 0.5 * end * MYR / steps * chemistry(state, light, atoms), light, atoms)
        )
    case = {
        "mesh": {"upper": [4000, 4000] if stiff else [0.04, 0.04], "cells": [4, 4]},
        "initial": {
            "density": 10,
            "pressure": 10 * (1 + ionised) * temperature * PRESSURE_PER_KELVIN,
            "ionised": ionised,
        },
        "radiation": {"light_speed": 0.001, "emission": light},
        "light": [],
        "probe": {"name": "any", "at": [0, 0]},
        "time": {"end": end, "max_dt": 2},
    }
    series = flumen.run(STROMGREN, case).series
    found = [series["any.ionised"][-1], series["any.temperature"][-1]]
    exact = [state[0], state[1] / (1.5 * BOLTZMANN * (1 + state[0]))]
    print(found, exact)
    assert found == pytest.approx(exact, rel=0.15 if stiff else 0.002)


def test_without_collisions_no_heat_goes_into_ionising(flumen):
    t, span = 7e5, 1e-5
    case = {
        "mesh": {"upper": [1, 1], "cells": [4, 4]},
        "initial": {"density": 1, "pressure": 1.5 * t * PRESSURE_PER_KELVIN, "ionised": 0.5},
        "radiation": {"light_speed": 0.001, "collisions": False},
        "light": [],
        "time": {"end": span},
    }
    energy = flumen.run(STROMGREN, case).series["energy"]
    exciting = 7.5e-19 * np.exp(-118348 / t) / (1 + np.sqrt(t / 1e5))
    lost = 1e-3 * 0.25 * exciting * span * MYR / (2.25 * BOLTZMANN * t)
    assert 1 - energy[-1] / energy[0] == pytest.approx(lost, rel=0.01)


def test_inherited_photons_count_as_emitted(flumen):
    case = {"constants.n": 8, "time": {"steps": 1}}
    child = flumen.run(STROMGREN, case, "--from", flumen.run(STROMGREN, case).path)
    assert child.series["photons_emitted"][0] > 0
    assert unbalanced_photons(child) < 1e-12


def test_compton_scattering_and_dilution(flumen):
    """Ionised gas that cannot recombine stays at the background's temperature, and photons keep their number."""
    case = {
        "constants": {"n": 8, "a_start": 0.002, "a_end": 0.004, "gas_share": 1e-3},
        "initial": {"density": 1e-3, "pressure": 1e-8, "ionised": 1},
        "particles": [],
        "radiation": {"light_speed": 0.001, "recombination": 0, "cross_section": 0},
        "light": {"at": [0.5, 0.5, 0.5], "rate": 1e50},
        "probe": {"name": "any", "at": [0, 0, 0]},
    }
    case = {f"constants.{name}": value for name, value in case.pop("constants").items()} | case
    run = flumen.run(example("pancake"), case)
    age = 2 / 3 * (0.004**1.5 - 0.002**1.5) * 3.0856775814913673e19 / 70
    assert run.series["any.temperature"][-1] == pytest.approx(2.727 / 0.004, rel=0.015)
    assert run.series["photons"][-1] == pytest.approx(1e50 * age, rel=1e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"light.star.at": [0, 0, 7]}, "lies outside the domain"),
        ({"radiation.photon_energy": 20}, "no effect"),
        ({"radiation": {}}, "max_dt"),
        ({"initial.ionised": 1.5}, "between 0 and 1"),
        (
            {"hydro": {}, "mesh.boundary": "w", "scalar": {"name": "dye"}, "boundary": {"name": "w", "scalars": [1]}},
            "1 [[scalar]], and then one for ionised",
        ),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(STROMGREN, settings)
