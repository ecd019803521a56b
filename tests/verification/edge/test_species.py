"""Mixtures: the ladder of charges, the forces among the ions, the wall, and rate files."""

import numpy as np
import pytest

from support.edge import (
    MEAN_FIELD,
    NO_TRANSPORT,
    TEMPERATURES,
    TURBULENCE,
    Snapshot,
    assert_balanced,
    equilibrium,
    relative_l1,
    run_case,
    write_case,
)
from support.program import example, reference_file

FOURTEEN_IONS = [
    {"element": "D"},
    {"element": "T", "fraction": 0.8},
    {"element": "He", "fraction": 0.05, "initial_charge": 2, "core_particles": 1e19},
    {"element": "Ne", "fraction": 0.002, "initial_charge": 4},
]
HELIUM = [{"element": "D"}, {"element": "He", "fraction": 0.1}]


def rate_file(kind):
    return reference_file(f"edge/rates/{kind}_c_from_fits.dat")


def box(temperature, **carbon):
    """One cell, in which trace carbon comes to its coronal balance."""
    return {
        "mesh": {"cells": [1, 1]},
        "slab": {"upper": [1, 1, 1]},
        "species": [{"element": "D"}, {"element": "C", "fraction": 1e-4} | carbon],
        "model": {"frozen": ["velocity", *TEMPERATURES]},
        "time": {"end": 0.2, "max_dt": 1e-3},
        "initial": {"density": 1e21, "electron_temperature": temperature},
    }


def charge_of_ions(run):
    densities = np.array([Snapshot(run)[f"C{charge}_density"].item() for charge in range(1, 7)])
    return densities @ np.arange(1, 7) / densities.sum()


@pytest.mark.parametrize("from_files", [False, True])
@pytest.mark.parametrize(("temperature", "expected"), [(5, 1.821), (20, 3.984), (100, 5.152), (200, 5.939)])
def test_carbon_reaches_its_coronal_charge(flumen, temperature, expected, from_files):
    files = {kind: str(rate_file(kind)) for kind in ("scd", "acd")} if from_files else {}
    run = run_case(flumen, box(temperature, **files))
    assert charge_of_ions(run) == pytest.approx(expected, rel=0.01)
    assert run.series["C.particles"][-1] == pytest.approx(1e17, rel=0.01)  # the floor adds to it
    assert run.summary["results"].get("clamped_cells") == (0 if from_files else None)


def adf11(value):
    """A flat table for carbon, as Fortran writes it."""
    stages = [f"---/ IPRT= 1 / IGRD= 1 /---/ Z1= {z} / DATE= 1/1/1\n{f'{value:10.5f}' * 4}\n" for z in range(1, 7)]
    header = "    6    2    2    1    6  /CARBON\n-----\n  10.00000  16.00000\n   -.50000   3.00000\n"
    return header + "".join(stages) + "C----\nC Z1= 9\n  Notes may go on without a C.\n"


def test_each_charge_radiates_by_its_files(flumen):
    files = {
        "plt": flumen.write("plt.dat", adf11(-26)),
        "prb": flumen.write("prb.dat", adf11(-100).replace("\n", "\r\n")),
    }
    run = run_case(flumen, box(100, **files))
    state = Snapshot(run)
    radiating = sum(state[f"C{charge}_density"].item() for charge in range(1, 6))
    assert run.series["C.radiation"][-1] == pytest.approx(1e-32 * state["density"].item() * radiating, rel=1e-4)


def test_a_fixed_fraction_radiates_as_another_atomic_model_has_it(flumen):
    table = np.loadtxt(reference_file("edge/rates/carbon_cooling_adpak.txt"))
    te, _, cooling, *_ = table[table[:, 1] == table[:, 1].max()].T
    tables = box(0) | {"species": {}, "time": {"steps": 2}}
    tables |= {"mesh": {"cells": [64, 1]}, "transport": NO_TRANSPORT}
    tables["initial"] = {"density": 1e19, "electron_temperature": "3 * 100^x"}
    built_in = Snapshot(run_case(flumen, tables | {"radiator": {"element": "C", "fraction": 0.01, "residence": 1e19}}))
    found = built_in["radiation"][:, 0] / 1e36
    expected = 1e-6 * np.interp(built_in["electron_temperature"][:, 0], te, cooling)
    assert abs(np.mean(np.log(found / expected))) < np.log(2)
    own = run_case(flumen, tables | {"radiator": {"cooling": "1e-33 * Te", "fraction": 0.01}})
    assert Snapshot(own)["radiation"] == pytest.approx(1e3 * Snapshot(own)["electron_temperature"], rel=1e-3)
    assert_balanced(own)


@pytest.mark.parametrize(
    ("element", "change", "message"),
    [
        (
            "Ne",
            lambda text: text,
            "rates.dat:1: is for the wrong element: its nuclear charge is 6, and that of Ne is 10",
        ),
        (
            "C",
            lambda text: text[: text.index("Z1= 5")].rsplit("\n", 1)[0],
            "short: it ends before the stage Z1 = 5 of 6",
        ),
        ("C", lambda text: text.replace(" -26.00000\n", "\n", 1), "rates.dat:5: the table is short: 3 values follow"),
        ("C", lambda text: text.replace("-26.00000", "*********", 1), "is not a number"),
        ("C", lambda text: text.replace("-26.00000", " 26.00000", 1), "rates.dat:6: 26.00000 is not the logarithm"),
        ("C", lambda text: "a,b\n1,2\n", "is not an ADF11 file"),
    ],
)
def test_a_bad_rate_file_is_named(flumen, element, change, message):
    tables = box(10, element=element, scd=flumen.write("rates.dat", change(adf11(-26))))
    assert message in flumen.refusal(write_case(flumen, tables))


def test_two_halves_of_a_species_act_as_the_whole(flumen):
    settings = {"mesh.cells": [12, 32], "model.drifts": True, "time": {"end": 2e-5, "max_dt": 5e-8}}
    settings |= {"core": {"power": 1e5, "ion_share": 0}, "puff.main.rate": 0}
    whole = Snapshot(flumen.run(MEAN_FIELD, settings))
    halves = {
        "species": [{}, {"name": "E", "fraction": 1}],
        "initial.density": "1e18 + 5e18 * (1 + tanh(inside / 0.05))",
    }
    split = Snapshot(flumen.run(MEAN_FIELD, settings | halves))
    for name in ("density", "velocity", *TEMPERATURES, "potential"):
        assert relative_l1(split[name], whole[name]) < 0.02  # the closure does not take the electrons' mass as zero


def test_thermal_forces_pile_an_impurity_up_where_it_is_hot(flumen):
    """At rest, and with the main ions' pressure level: n ~ T^(alpha + beta - 1), with alpha = 0.711 Z^2 - 0.711 Z from
    the electrons and the field, and beta = 1.842 Z^2 for C4+ in D. The temperature's profile is held. The ions are
    heavy, or the electrons would take 9% from their heat flux."""
    flat = flumen.write("none.dat", adf11(-60))
    carbon = {"element": "C", "mass": 12000, "fraction": 1e-5, "initial_charge": 4, "scd": flat, "acd": flat}
    profile = "(1 + 0.02 * cos(2 * pi * y))"
    tables = {
        "mesh": {"cells": [1, 64]},
        "slab": {"upper": [1, 1, 1], "field": [0, 1, 0]},
        "species": [{"mass": 2000}, carbon],
        "model": {"frozen": TEMPERATURES},
        "initial": {"density": f"1e19 / {profile}", "electron_temperature": f"30 * {profile}"},
        "collisions": {"coulomb_logarithm": 12},
        "time": {"end": 5e-3},
    }
    state = Snapshot(run_case(flumen, tables))
    power = np.polyfit(np.log(state["ion_temperature"][:, 0]), np.log(state["C4_density"][:, 0]), 1)[0]
    assert power == pytest.approx(0.711 * 12 + 1.842 * 16 - 1, rel=0.02)


@pytest.mark.parametrize("neutrals", [{}, {"model": "kinetic", "histories": 2000}])
@pytest.mark.parametrize("drifts", [False, True])
def test_fourteen_ions_balance(flumen, size, request, drifts, neutrals):
    is_long = request.config.getoption("--full") or request.config.getoption("--gpu")
    settings = {
        "equilibrium.file": equilibrium("diiid_145419_lsn"),
        "core": {"power": 2e6, "particles": 1e21},
        "wall": {"recycling": 0.99, "albedo": "Z < -1.3 ? 0.95 : 1", "reflection": 0.3},
        "mesh.cells": size([24, 64], [64, 512]) if is_long else [12, 32],
        "species": FOURTEEN_IONS,
        "puff": [{"rate": 1e20}, {"species": "Ne", "rate": 1e19}],
        "model.drifts": drifts,
        "neutrals": neutrals,
        "time.steps": 200 if is_long else 40,
        "series.steps": 4,
    }
    run = flumen.run(MEAN_FIELD, settings)
    assert_balanced(run)
    last = {name: values[-1] for name, values in run.series.items()}
    assert last["retried_steps"] == 0
    assert last["core_particles"] == pytest.approx(1.01e21, rel=1e-9)
    assert abs(last["source_particles"]) < 1e-4 * last["core_particles"]  # the floor
    neon = 1e19 + last["Ne.recycled"] - last["Ne.wall_particles"] - last["Ne.pumped"]
    assert last["Ne.particle_storage"] == pytest.approx(neon, abs=1e17)
    assert last["Ne.radiation"] > 0


def test_the_wall_sputters_where_it_is_told(flumen):
    carbon = {"element": "C", "sputter_yield": 0.02, "sputtered_from": "floor"}
    settings = {"mesh.cells": [12, 32], "time.steps": 20, "segment": {"name": "floor", "where": "Z < -0.3"}}
    run = flumen.run(MEAN_FIELD, settings | {"species": [{}, carbon]})
    assert run.series["C.recycled"][-1] == pytest.approx(0.02 * run.series["floor.wall_particles"][-1], rel=1e-9)
    assert_balanced(run)


def test_physical_sputtering_follows_the_ions_energy(flumen):
    """Each ion brings 2.5 Ti, m cs^2 / 2 and the sheath's 2.84 Te. Bohdansky's formula then takes the usual
    threshold and factor of deuterium on graphite."""
    energy, threshold, reduced = 317, 27.64, 317 / 447
    stopping = 0.5 * np.log(1 + 1.2288 * reduced) / (reduced + 0.1728 * reduced**0.5 + 0.008 * reduced**0.1504)
    expected = 0.1 * stopping * (1 - (threshold / energy) ** (2 / 3)) * (1 - threshold / energy) ** 2
    tables = {
        "mesh": {"cells": [1, 8]},
        "slab": {"upper": [1, 10, 1], "field": [0, 1, 0], "boundary": ["periodic", "wall"]},
        "species": [{}, {"element": "C", "binding_energy": 7.4}],
        "neutrals": {"model": "fluid"},
        "initial": {"density": 1e19, "electron_temperature": 50},
        "time": {"steps": 1},
    }
    series = run_case(flumen, tables).series
    assert series["C.recycled"][-1] / series["D.wall_particles"][-1] == pytest.approx(expected, rel=0.1)


def test_ranks_and_restarts_do_not_matter_to_a_mixture(flumen):
    settings = {"mesh.cells": [8, 32, 4], "species": HELIUM, "solves.tolerance": 1e-13, "time.steps": 12}
    settings |= {"model.induction": True, "neutrals": {"model": "kinetic", "histories": 2000, "interval": 100}}
    one = flumen.run(TURBULENCE, settings)
    many = flumen.run(TURBULENCE, settings | {"time.steps": 5}, ranks=3)
    flumen.resume(many, {"time.steps": 12}, ranks=2)
    assert Snapshot(many).difference(Snapshot(one)) < 1e-8
    assert_balanced(many)


def test_an_impurity_joins_a_pure_plasma(flumen):
    settings = {"mesh.cells": [12, 32], "time.steps": 10}
    pure = flumen.run(MEAN_FIELD, settings)
    mixed = Snapshot(flumen.run(MEAN_FIELD, settings | {"species": HELIUM, "time.steps": 0}, "--from", pure.path))
    assert mixed["He1_density"] == pytest.approx(0.1 * Snapshot(pure)["density"])
    assert mixed["D0_density"] == pytest.approx(Snapshot(pure)["neutral_density"])


@pytest.mark.full
def test_the_example_radiates(flumen):
    run = flumen.run(example("impurity", "edge"))
    assert_balanced(run)
    assert min(run.series["Ne.radiation"][-1], run.series["C.radiation"][-1]) > 1e-3 * run.series["core_power"][-1]


@pytest.mark.parametrize("neutrals", [{}, {"model": "kinetic", "histories": 500}])
def test_carbon_atoms_stick_as_at_a_pump(flumen, neutrals):
    """In the first step, before the pump has changed the plasma."""
    settings = {"mesh.cells": [12, 32], "time.steps": 1, "neutrals": neutrals}
    settings |= {"species": [{}, {"element": "C", "sputter_yield": 0.02}]}
    sticking, pumped = (flumen.run(MEAN_FIELD, settings | {"wall.albedo": albedo}) for albedo in (1, 0))
    assert sticking.series["C.pumped"][-1] == pytest.approx(pumped.series["C.pumped"][-1], rel=1e-6)
    assert sticking.series["C.pumped"][-1] > 0
    assert_balanced(sticking)


def test_a_puff_of_another_isotope_leaves_the_steps_as_long(flumen):
    settings = {"mesh.cells": [12, 32], "time.steps": 200, "species": [{}, {"element": "T"}]}
    own, other = (flumen.run(MEAN_FIELD, settings | {"puff": {"species": name, "rate": 1e20}}) for name in "DT")
    assert other.series["time"][-1] == pytest.approx(own.series["time"][-1], rel=0.2)
    assert_balanced(other)
