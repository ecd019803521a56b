"""Collisions against the moment equations of Maxwellians, and the conductivity."""

import csv
import itertools
import math

import numpy as np
import pytest

from support.gk import ELECTRONS, IDEAL, in_moments, order, run_case

CHARGE, DALTON, EPSILON_0 = 1.602176634e-19, 1.66053906660e-27, 8.8541878128e-12
SPEED = np.sqrt(100 * CHARGE / (2.014 * DALTON))  # in the default units
UNIFORM = IDEAL | {
    "geometry": {"kind": "slab", "lower": [-0.5, 0, 0], "upper": [0.5, 1, 1e6]},
    "mesh": {"cells": [1, 1], "planes": 1},
    "model": {"potential": False},
    "output": {"enabled": False},
}
MASSES = {"deuterium": 1, "helium": 4.003 / 2.014}


def relaxation(collisions, end=1e-4 * SPEED):
    deuterium = {"name": "deuterium", "density": 1, "velocity": 2e4 / SPEED}
    helium = {"name": "helium", "mass": MASSES["helium"], "charge": 2, "density": 0.2, "temperature": 0.5}
    return UNIFORM | {
        "velocity": {"points": [48, 24]},
        "species": [deuterium, helium | {"v_max": 3.6, "mu_max": 11}],
        "collisions": collisions | {"coulomb_logarithm": 15},
        "time": {"end": end, "max_dt": 0.1},
    }


@pytest.fixture
def many_cells(size):
    return {"mesh": {"cells": size([1, 1], [32, 32]), "planes": 1}}


def fluid(series, name):
    particles, momentum = series[f"{name}_particles"], series[f"{name}_momentum"]
    energy = series[f"{name}_parallel_energy"] + series[f"{name}_perpendicular_energy"]
    velocity = momentum / (MASSES[name] * particles)
    return velocity * SPEED / 1e3, 100 * (energy - momentum * velocity / 2) / (1.5 * particles)


def assert_invariants(run):
    series = run.series
    momentum = series["deuterium_momentum"] + series["helium_momentum"]
    assert np.max(np.abs(momentum / momentum[0] - 1)) < 1e-12
    assert max(run.drift(name) for name in ("energy", "deuterium_particles", "helium_particles")) < 1e-12


@pytest.mark.parametrize(
    ("collisions", "rule"),
    [
        ({"operator": "lbd", "split": "never"}, "sqrt"),
        ({"operator": "lbd", "split": "always"}, "sqrt"),
        ({"operator": "lbd"}, "laguerre"),
        ({"operator": "bgk"}, "sqrt"),
        ({"operator": "bgk"}, "laguerre"),
    ],
)
def test_two_species_relax_as_maxwellians_do(flumen, many_cells, collisions, rule):
    run = run_case(flumen, relaxation(collisions) | many_cells | {"velocity": {"points": [48, 24], "mu": rule}})
    found = [values[-1] for name in MASSES for values in fluid(run.series, name)]
    assert found == pytest.approx([15.105, 93.16, 12.315, 88.06], rel=0.01)
    assert_invariants(run)


@pytest.mark.parametrize("collisions", [{"split": "never"}, {"split": "always"}, {"operator": "bgk"}])
def test_two_species_relax_in_moments(flumen, many_cells, collisions):
    run = run_case(flumen, in_moments(relaxation(collisions) | many_cells, [6, 4]))
    found = [values[-1] for name in MASSES for values in fluid(run.series, name)]
    assert found == pytest.approx([15.105, 93.16, 12.315, 88.06], rel=2e-4)
    assert_invariants(run)


@pytest.mark.parametrize(
    ("rule", "nodes", "error", "slip"),
    [("sqrt", 24, 0.01, 2e4 / SPEED), ("sqrt", 24, 0.01, 1), ("laguerre", 36, 0.02, 2e4 / SPEED)],
)
def test_landau_has_the_first_rates_of_maxwellians(flumen, many_cells, rule, nodes, error, slip):
    """Those of the moment equations, times Burgers's factors for a slip that is not slow."""
    tables = relaxation({"operator": "landau"}, end=1e-3) | {"velocity": {"points": [48, nodes], "mu": rule}}
    tables["species"][0]["velocity"] = slip
    run = run_case(flumen, tables | many_cells)
    (u_d, t_d), (u_he, t_he) = (fluid(run.series, name) for name in MASSES)
    mass = MASSES["helium"]
    mixed = (t_d[0] * mass + t_he[0]) / (1 + mass) / 100
    rate = 0.2 * 4 * np.sqrt(ELECTRONS["mass"]) / (collision_time(15) * mixed**1.5 * np.sqrt(1 + 1 / mass))
    x = slip / np.sqrt(2 * (t_d[0] + t_he[0] / mass) / 100)
    on_heat = np.exp(-(x**2))
    on_friction = 1.5 * (np.sqrt(np.pi) / 2 * math.erf(x) / x - on_heat) / x**2
    heating = (t_he[0] - t_d[0]) * on_heat + 100 * mass * slip**2 / 3 * on_friction
    assert np.diff(u_d) / 1e-3 == pytest.approx(-rate * on_friction * (u_d[0] - u_he[0]), rel=error)
    assert np.diff(t_d) / 1e-3 == pytest.approx(2 * rate * heating / (1 + mass), rel=error)
    assert_invariants(run)


def test_landau_conserves_between_species_on_one_grid(flumen):
    """Their rings of velocities coincide, where the tensor has no direction."""
    beams = [
        {"name": "deuterium", "density": 1, "velocity": 0.7, "temperature": 0.8},
        {"name": "helium", "density": 0.4, "perpendicular_temperature": 0.7},
    ]
    tables = relaxation({"operator": "landau"}, end=1) | {"velocity": {"points": [22, 10]}}
    assert_invariants(run_case(flumen, tables | {"species": [one | {"v_max": 5.3, "mu_max": 11} for one in beams]}))


def test_landau_makes_a_plasma_isotropic_at_the_known_rate(flumen):
    """Ichimaru and Rosenbluth's (1970), as in the NRL Plasma Formulary."""
    tables = UNIFORM | {
        "velocity": {"points": [48, 24], "mu": "laguerre"},
        "species": {"density": 1, "perpendicular_temperature": 1.3},
        "collisions": {"operator": "landau", "coulomb_logarithm": 15},
        "time": {"end": 1e-3},
    }
    series = run_case(flumen, tables).series
    shape = (-3 + 3.3 * np.arctan(np.sqrt(0.3)) / np.sqrt(0.3)) / 0.3**2
    rate = 3 / (2 * np.sqrt(2)) * np.sqrt(ELECTRONS["mass"]) / collision_time(15) * shape
    change = np.diff(series["ions_perpendicular_energy"] / series["ions_particles"]) / 1e-3
    assert change == pytest.approx(-0.3 * rate, rel=0.02)


@pytest.mark.parametrize(
    ("operator", "rule"),
    [*itertools.product(["lbd", "bgk"], ["sqrt", "uniform"]), ("landau", "sqrt")],
)
def test_a_twisted_field_keeps_the_invariants_and_the_entropy_rises(flumen, operator, rule):
    tables = relaxation({"operator": operator}, end=0) | {"model": {"potential": False, "delta": 0.05}}
    tables["geometry"] = tables["geometry"] | {"field_vector": [0, "x", 1]}
    points = [24, 12] if operator == "landau" else [48, 24]
    run = run_case(flumen, tables | {"velocity": {"points": points, "mu": rule}})
    entropies = []
    for end in (0.5, 1, 2, 4):
        with (run.path / "tables/velocity_cut.csv").open() as file:
            rows = list(csv.DictReader(file))
        entropy = 0
        for name, charge in (("deuterium", 1), ("helium", 2)):
            v, mu, f = (
                np.array([float(row[key]) for row in rows if row["species"] == name])
                for key in ("v_parallel", "mu", "f")
            )
            weight = np.sqrt(mu * mu[0]) * 8 if rule == "sqrt" else 2 * mu[0]
            jacobian = 1 + 0.05 * MASSES[name] * v / charge
            entropy -= np.sum(jacobian * weight * (v[1] - v[0]) / MASSES[name] * f * np.log(np.abs(f)))
        entropies.append(entropy)
        flumen.resume(run, {"time.end": end})
    assert np.all(np.diff(entropies) > 0)
    assert_invariants(run)


def test_split_collisions_are_of_second_order(flumen):
    """With steps so short that all have two stages, and so the same constant."""

    def velocity(split, dt):
        tables = relaxation({"split": split}) | {"velocity": {"points": [16, 8]}, "time": {"end": 2, "max_dt": dt}}
        return fluid(run_case(flumen, tables).series, "helium")[0][-1]

    exact = velocity("never", 0.01)
    assert order(abs(velocity("always", 0.04) - exact), abs(velocity("always", 0.02) - exact)) > 1.8


def collision_time(logarithm):
    mass = ELECTRONS["mass"] * 2.014 * DALTON
    return SPEED * 3 * (2 * np.pi * 100 * CHARGE) ** 1.5 * EPSILON_0**2 * np.sqrt(mass) / (1e19 * CHARGE**4 * logarithm)


def driven(collisions, tau, **more):
    return UNIFORM | {
        "velocity": {"points": [64, 32]},
        "species": [{"density": 1}, ELECTRONS],
        "applied": {"electric_field": 1e-3},
        "collisions": collisions,
        "time": {"end": 8 * tau},
        **more,
    }


def conductivity(series, tau):
    current = series["ions_momentum"] - series["electrons_momentum"] / ELECTRONS["mass"]
    return current[-1] / series["ions_particles"][-1] / 1e-3 * ELECTRONS["mass"] / tau


@pytest.mark.parametrize("velocity", [{"points": [64, 32]}, {"moments": [4, 2]}])
@pytest.mark.parametrize("collisions", [{"operator": "lbd"}, {"operator": "bgk", "coulomb_logarithm": 10}])
def test_the_conductivity_is_that_of_the_collision_time(flumen, collisions, velocity):
    tau = collision_time(collisions.get("coulomb_logarithm", 31 - np.log(1e19) / 2 + np.log(100)))
    series = run_case(flumen, driven(collisions, tau, velocity=velocity)).series
    assert conductivity(series, tau) == pytest.approx(1, rel=0.03)


@pytest.mark.parametrize(
    ("operator", "points", "times", "exact"),
    [
        ("lorentz", [64, 32], 50, 32 / (3 * np.pi)),
        ("landau", [24, 12], 12, 1.975),
        pytest.param("landau", [64, 32], 12, 1.975, marks=pytest.mark.full),
    ],
)
def test_the_conductivities_of_lorentz_and_of_spitzer(flumen, operator, points, times, exact):
    tau = collision_time(15)
    collisions = {"operator": operator, "coulomb_logarithm": 15}
    series = run_case(flumen, driven(collisions, tau, velocity={"points": points}, time={"end": times * tau})).series
    assert conductivity(series, tau) == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize("operator", ["lorentz", "landau"])
def test_the_ions_take_up_the_electrons_momentum(flumen, operator):
    tau = collision_time(15)
    tables = driven({"operator": operator, "coulomb_logarithm": 15}, tau, velocity={"points": [16, 8]}, applied={})
    carbon = {"name": "carbon", "mass": 6, "charge": 6, "density": 0.02, "velocity": -0.1}
    run = run_case(flumen, tables | {"species": [{"density": 1}, carbon, ELECTRONS | {"velocity": 10}]})
    electrons, *ions = (run.series[f"{name}_momentum"] for name in ("electrons", "ions", "carbon"))
    assert abs(electrons[-1]) < 0.2 * electrons[0]
    assert sum(ions)[-1] + electrons[-1] == pytest.approx(sum(ions)[0] + electrons[0], rel=1e-12)
    assert max(run.drift(name) for name in ("energy", "electrons_particles", "carbon_particles")) < 1e-12


@pytest.mark.parametrize(
    ("collisions", "velocity", "conductance"),
    [
        *((keys, {"points": [24, 8]}, 1) for keys in ({"split": "never"}, {"split": "always"}, {"operator": "bgk"})),
        *((keys, {"moments": [4, 2]}, 1) for keys in ({"split": "never"}, {"split": "always"}, {"operator": "bgk"})),
        pytest.param({"operator": "landau"}, {"points": [24, 12]}, 1.975, marks=pytest.mark.full),
    ],
)
def test_a_current_decays_at_the_resistive_rate(flumen, collisions, velocity, conductance):
    """Without the collisions in Ohm's law, it would go in a collision time."""
    tau, screening = collision_time(300), 1e-3**2 * 1000**2 * np.sinc(1 / 8) ** 2
    tables = driven(collisions | {"coulomb_logarithm": 300}, tau, velocity=velocity, applied={})
    tables |= {
        "geometry": {"kind": "slab", "upper": [2 * np.pi / 1000, 1, 1e6]},
        "mesh": {"cells": [8, 1], "planes": 1},
        "model": {"delta": 1e-3, "beta": 0.004},
        "source": {
            "kind": "momentum",
            "species": "electrons",
            "shape": "1 + cos(1000 * x)",
            "rate": f"t < {tau} ? 1 : 0",
        },
        "series": {"steps": 1},
    }
    series = run_case(flumen, tables).series
    late = series["time"] > (2 if conductance == 1 else 5) * tau
    rate = -np.polyfit(series["time"][late], np.log(series["magnetic_energy"][late]), 1)[0] / 2
    assert rate * tau == pytest.approx(screening / (screening + 0.002 * 3673) / conductance, rel=0.03)


@pytest.mark.parametrize("collisions", [{"split": "auto"}, {"split": "never"}, {"operator": "landau"}])
@pytest.mark.parametrize("cold", [0.2, 0.06])
def test_a_cold_maxwellian_on_a_hot_grid_stays(flumen, cold, collisions):
    tables = UNIFORM | {
        "mesh": {"cells": [2, 1], "planes": 1},
        "species": {"density": 1, "temperature": f"x < 0 ? 1 : {cold}"},
        "collisions": collisions,
        "probe": {"name": "cold", "at": [0.25, 0.5]},
        "time": {"end": 20 * cold**1.5},
    }
    run = run_case(flumen, tables)
    assert run.drift("energy") < 1e-12
    parallel, perpendicular = (run.series[f"cold.ions_{part}_energy"][-1] for part in ("parallel", "perpendicular"))
    assert [2 * parallel, perpendicular] == pytest.approx([cold, cold], rel=0.1)
