"""The control of the current, pellets and impurities."""

import h5py
import numpy as np
import pytest

from support.program import reference_file
from support.xmhd import MU_0, assert_same, case, points

SECONDS = np.sqrt(MU_0 * 1e20 * 2 * 1.67262192e-27)
ELECTRONVOLTS = 1 / (MU_0 * 1e20 * 1.602176634e-19)
SCHEMES = ["theta", "split"]


def box(temperature, more):
    """A uniform plasma of unit volume, with this electron temperature."""
    return {
        "linear": {},
        "mesh": {"lower": [0, 0], "upper": [1, 1], "periodic": ["x", "z"], "cells": [3, 3]},
        "physics": {},
        "model.hold": ["psi", "stream_function", "toroidal_field", "rotation", "flow_potential"],
        "equilibrium": {"pressure": 2 * temperature / ELECTRONVOLTS},
        "series.steps": 1,
    } | more


def test_the_loop_voltage_holds_the_current(flumen):
    settings = {
        "linear": {},
        "mesh.cells": [4, 16],
        "mesh.spacing": 1,
        "physics.eta": 0.05,
        "control": {"current": 0.3, "proportional": 2, "integral": 0.3},
        "time": {"dt": 1, "steps": 80},
    }
    run = flumen.run(case("cylinder"), settings | {"time.steps": 7})
    flumen.resume(run, {"time.steps": 80})
    assert run.series["current"][-1] == pytest.approx(0.3, rel=1e-3)
    assert run.series["loop_voltage"][-1] == pytest.approx(0.05 * 0.3 / np.pi * 20 * np.pi, rel=2e-3)
    assert_same(flumen.run(case("cylinder"), settings), run)


def test_a_pellet_ablates_by_parks_law(flumen):
    """It is so small that the plasma stays as it is."""
    pellet = {"at": [0.2, 0, 0.5], "velocity": [1e-2, 0, 0], "width": 0.15, "radius": 2e-5}
    atoms = 4 / 3 * np.pi * 2e-3**3 * 0.2 / 3.3445e-24
    rate = 39.0 * (1000 / 2000) ** (5 / 3) * (2e-3 / 0.2) ** (4 / 3) / 3.3445e-24
    life = 9 / 5 * atoms / rate / SECONDS
    series = flumen.run(case("wave"), box(1000, {"pellet": pellet, "time": {"dt": life / 5, "steps": 6}})).series
    wanted = atoms / 1e20 * (1 - np.maximum(0, 1 - series["time"] / life) ** 1.8)
    assert series["pellet0_atoms"] == pytest.approx(wanted, rel=2e-3)
    assert series["mass"] - 1 == pytest.approx(series["pellet0_atoms"], abs=1e-12)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_pellet_leaves_its_atoms_along_its_path(flumen, scheme):
    pellet = {"at": [1, 2, 1], "velocity": [0.5, 0.5, 0], "launch": 1, "width": 0.4, "length": 1, "rate": 0.1}
    mesh = {"lower": [0, 0], "upper": [3, 2], "cells": [4, 3], "planes": 6, "length": 6}
    probes = [{"name": name, "at": [1.5, 1, phi]} for name, phi in (("before", 1.5), ("on", 2.5), ("after", 3.5))]
    settings = {"mesh": mesh, "pellet": pellet, "probe": probes, "time": {"dt": 0.5, "steps": 6, "scheme": scheme}}
    series = flumen.run(case("wave"), box(100, settings), ranks=2).series
    assert series["mass"] - 36 == pytest.approx(0.1 * np.maximum(0, series["time"] - 1), abs=1e-8)
    gain = {name: series[f"{name}.density"][-1] - 1 for name in ("before", "on", "after")}
    assert gain["before"] == pytest.approx(gain["after"], rel=0.02)
    assert gain["on"] > 1.4 * gain["before"] > 0


def carbon(flumen, temperature, density, dt, steps, **keys):
    settings = {"impurity": {"element": "carbon", "density": density} | keys, "time": {"dt": dt, "steps": steps}}
    return flumen.run(case("wave"), box(temperature, settings)).series


def test_carbon_ionises_at_voronovs_rate_and_the_electrons_pay(flumen):
    series = carbon(flumen, 10, 1e-3, 1e-3, 2)
    assert series["mean_charge"][-1] == pytest.approx(1.7244e-14 * 1e20 * SECONDS * 2e-3, rel=0.01)
    paid = 11.3 / ELECTRONVOLTS * 1e-3 * series["mean_charge"][-1] + 2e-3 * series["radiated_power"][1]
    assert series["thermal_energy"][0] - series["thermal_energy"][-1] == pytest.approx(paid, rel=0.01)
    assert series["mass"][-1] - 1 == pytest.approx(6e-3 * series["mean_charge"][-1], rel=0.01)


@pytest.mark.parametrize(("temperature", "charge"), [(5, 1.821), (20, 3.984), (100, 5.152), (200, 5.939)])
def test_carbon_settles_at_the_coronal_charge_and_near_the_radiation_of_another_model(flumen, temperature, charge):
    series = carbon(flumen, temperature, 1e-12, 1e7, 4, residence=1e19)
    assert series["mean_charge"][-1] == pytest.approx(charge, rel=2e-3)
    adpak = np.loadtxt(reference_file("edge/rates/carbon_cooling_adpak.txt"))
    adpak = adpak[adpak[:, 1] == adpak[:, 1].max()]
    cooling = np.exp(np.interp(np.log(temperature), np.log(adpak[:, 0]), np.log(adpak[:, 2])))
    found = series["radiated_power"][-1] / (MU_0 * SECONDS) / (1e20 * 1e8) * 1e6
    assert 1 / 3 < found / cooling < 3


def test_files_give_the_rates_and_each_charge_its_own_radiation(flumen):
    """The files of ionisation and recombination stand in for those of radiation, in W cm^3."""
    up, down = (str(reference_file(f"edge/rates/{kind}_c_from_fits.dat")) for kind in ("scd", "acd"))
    series = carbon(flumen, 10, 1e-30, 1e-3, 0, scd=up, acd=down, plt=up, prb=down)
    found = series["radiated_power"][0] / (MU_0 * SECONDS) / (1e20 * 1e-10)
    assert found == pytest.approx(1.7244e-14, rel=0.01)


def test_argon_settles_as_neon_s_shell_and_then_as_helium_s(flumen):
    """Its closed shells hold over the temperatures between the potentials on either side."""
    for temperature, charge in ((45, 8), (700, 16)):
        settings = {"impurity": {"element": "argon", "density": 1e-12}, "time": {"dt": 1e7, "steps": 3}}
        assert flumen.run(case("wave"), box(temperature, settings)).series["mean_charge"][-1] == pytest.approx(
            charge, abs=0.5
        )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_quench_takes_no_more_than_the_electrons_have(flumen, scheme):
    settings = {"impurity": {"element": "neon", "density": 3}, "model.electron_pressure": True}
    settings |= {"time": {"dt": 20, "steps": 10, "scheme": scheme}, "probe": {"name": "p", "at": [0.5, 0.5]}}
    series = flumen.run(case("wave"), box(1000, settings)).series
    electrons = series["p.electron_pressure"]
    assert 0 < electrons.min() < 0.05 * electrons[0]
    assert series["p.pressure"] - electrons == pytest.approx(electrons[0], rel=1e-7)


@pytest.mark.parametrize("scheme", ["theta", pytest.param("split", marks=pytest.mark.full)])
def test_ions_flow_with_the_plasma_and_resume(flumen, scheme):
    """Argon from a pellet, in a rotating plasma."""
    pellet = {"at": [0.5, 0, 0.5], "width": 0.3, "length": 0.7, "rate": 1e-4, "impurity_share": 1}
    settings = box(50, {"impurity.element": "argon", "pellet": pellet, "mesh.planes": 4, "mesh.length": 4})
    settings |= {"equilibrium.rotation": 0.1, "time": {"dt": 1, "steps": 6, "scheme": scheme}}
    run = flumen.run(case("wave"), settings)
    assert run.series["impurity_atoms"] == pytest.approx(1e-4 * run.series["time"], abs=1e-13)
    with h5py.File(run.snapshots[-1]) as file:
        ions = file["flumen/unknowns/n_z"][:, 0].reshape(-1, 4).mean(0)
    assert 0.2 < -np.angle(np.fft.fft(ions)[1]) * 4 / (2 * np.pi) < 0.35  # they are three time units old on average
    other = flumen.run(case("wave"), settings | {"time.steps": 2}, ranks=2)
    flumen.resume(other, {"time.steps": 6})
    assert_same(run, other)
    child = flumen.run(case("wave"), settings | {"mesh.cells": [4, 3], "time.steps": 0}, "--from", run.path)
    assert child.series["impurity_atoms"][0] == pytest.approx(6e-4, rel=1e-3)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_ionised_atoms_share_the_plasma_s_momentum(flumen, scheme):
    settings = {"impurity": {"element": "neon", "density": 0.1}, "time": {"dt": 0.01, "steps": 40, "scheme": scheme}}
    settings |= {"model.hold": ["psi", "stream_function", "toroidal_field", "flow_potential"]}
    series = flumen.run(case("wave"), box(1000, settings | {"equilibrium.rotation": 0.05})).series
    assert series["mass"][-1] > 1.5
    assert np.sqrt(2 * series["mass"] * series["kinetic_energy"]) == pytest.approx(0.05, rel=0.02)


def test_split_steps_give_the_unsplit_flow_from_a_pellet(flumen):
    """Its neon cools the middle of a box, whose plasma falls in."""
    pellet = {"at": [0.5, 0, 0.5], "width": 0.2, "rate": 0.01, "impurity_share": 0.5}
    settings = {"impurity.element": "neon", "pellet": pellet, "model.hold": [], "mesh.cells": [4, 4]}
    runs = [
        flumen.run(case("wave"), box(100, settings | {"time": {"dt": 0.02, "steps": 25, "scheme": scheme}}))
        for scheme in SCHEMES
    ]
    unsplit, split = map(points, runs)
    for name in ("density", "pressure", "velocity_x"):
        assert abs(split[name] - unsplit[name]).max() < 0.03 * np.ptp(unsplit[name]), name
    assert runs[1].series["mass"] == pytest.approx(runs[0].series["mass"], rel=1e-5)


def test_a_later_run_keeps_the_impurity_and_may_launch_a_new_pellet(flumen):
    pellet = {"at": [0.5, 0, 0.5], "width": 0.3, "radius": 2e-5}
    settings = {"pellet": pellet, "time": {"dt": 1e3, "steps": 1}}
    carbon = {"impurity.element": "carbon"}
    first = flumen.run(case("wave"), box(1000, settings | carbon))
    settings["pellet"] = pellet | {"launch": 1e3}
    second = flumen.run(case("wave"), box(1000, settings | carbon), "--from", first.path)
    assert second.series["mass"][-1] - 1 == pytest.approx(2 * first.series["pellet0_atoms"][-1], rel=1e-3)
    assert "must name it" in flumen.refusal(case("wave"), box(1000, settings), "--from", first.path)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"time.scheme": "bdf2"}, "must be theta or split"), ({"model.density": False}, "needs the density to evolve")],
)
def test_what_an_impurity_needs(flumen, settings, cause):
    impurity = {"impurity.element": "neon", "time": {"dt": 1, "steps": 1}}
    assert cause in flumen.refusal(case("wave"), box(100, impurity | settings))


def test_a_resumed_run_keeps_the_electrons_share(flumen):
    run = flumen.run(case("wave"), box(100, {"time": {"dt": 1, "steps": 1}}))
    errors = flumen("resume", run.path, "--set", "time.steps=2", "--set", "physics.electron_share=0.3", status=2)
    assert "physics.electron_share cannot change" in errors
