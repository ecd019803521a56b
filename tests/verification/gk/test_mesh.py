"""The maps and the field solve, on real equilibria."""

import numpy as np
import pytest

from support.gk import ELECTRONS, READABLE, X_POINT, Checkpoint, Snapshot, order, run_case
from support.program import reference_file

# The axis, q95, and a length of the order of the minor radius.
EQUILIBRIA = {
    "tcv_x21_65402": (0.90908, -0.00763, 3.267, 0.24),
    "diiid_145419_lsn": (1.74609, -0.00882, 3.548, 0.6),
    "compass_13127_limited": (0.56789, 0.00524, 3.480, 0.18),
    "sparc_prd_dn": (1.89030, -0.00001, 3.143, 0.56),
    "sparc_xpt_4x": (1.93048, 0.0, 4.491, 0.54),
    "tcv_44826_snowflake": (0.88833, 0.36670, 3.261, 0.22),
}
STILL = {"velocity": {"points": [8, 2]}, "collisions": {"operator": "none"}, "time": {"steps": 0}}


def tokamak(name, cells, **mesh):
    return STILL | {
        "equilibrium": {"file": str(reference_file(f"edge/equilibria/{name}.geqdsk"))},
        "mesh": {"spacing": EQUILIBRIA[name][3] / cells, "planes": 1, "wedges": 32, **mesh},
    }


@pytest.mark.parametrize("name", EQUILIBRIA)
def test_the_maps_turn_by_the_safety_factor(flumen, size, name):
    tables = tokamak(name, size(80, 130)) | READABLE | {"model": {"potential": False}, "species": {"density": 1}}
    stored = Checkpoint(run_case(flumen, tables))
    places, metrics, sites = (stored.table(table) for table in ("places", "metrics", "sites"))
    # The snowflake's file puts its boundary at the second X-point.
    level = 0.95 / (1.00576 if "snowflake" in name else 1)
    points = [point for point in stored.active() if places[point, 6] == 1 and abs(places[point, 4] - level) < 0.03]
    landings = stored.table("landings")[points]
    arrival = sites[stored.table("landing_rows")[points, 9] + 1] + landings[:, [2, 6]]
    offsets = (arrival - sites[points]) * tables["mesh"]["spacing"] + places[points, :2] - EQUILIBRIA[name][:2]
    turns = np.angle((offsets[:, 0] + 1j * offsets[:, 1]) * np.exp(-1j * places[points, 3]))
    # The mean turn, weighed by the toroidal flux, is the step over q.
    weights = np.abs(metrics[points, 0] / metrics[points, 4]) * np.cos((places[points, 4] - level) * np.pi / 0.06) ** 2
    assert 2 * np.pi / 32 / abs(np.average(turns, weights=weights)) == pytest.approx(EQUILIBRIA[name][2], rel=0.01)


@pytest.mark.parametrize("name", EQUILIBRIA)
def test_the_potential_of_a_made_charge(flumen, size, name):
    """The polarisation is n / B^2, which the density makes 1 / R^2."""
    r0, z0, _, minor = EQUILIBRIA[name]
    w2 = (minor / 5) ** 2
    bump = f"exp(-((R - {r0})^2 + (Z - {z0})^2) / {w2})"
    laplacian = f"{bump} * (4 * ((R - {r0})^2 + (Z - {z0})^2) / {w2} - 4 + 2 * (R - {r0}) / R) / {w2}"

    def error(cells):
        ions = {"density": "B^2 / R^2", "perturbation": f"-1e-8 * {laplacian} / B^2"}
        tables = {"model": {"delta": 1e-4, "a_parallel": False}, "species": [ions, ELECTRONS]}
        run = run_case(flumen, tokamak(name, cells, core=0, wedges=256) | tables | {"output": {"fields": "potential"}})
        assert run.summary["results"]["potential_iterations"] <= 12
        found = Snapshot(run)
        exact = np.exp(-((found.x - r0) ** 2 + (found.y - z0) ** 2) / w2)
        return np.max(np.abs(found["potential"] * (1 + ELECTRONS["mass"]) - exact))

    assert order(*(error(cells) for cells in size((25, 50), (80, 160)))) > 1.8


@pytest.mark.full
@pytest.mark.parametrize("name", EQUILIBRIA)
def test_the_example_runs_on_each(flumen, size, name):
    settings = {
        "equilibrium.file": str(reference_file(f"edge/equilibria/{name}.geqdsk")),
        "mesh.spacing": EQUILIBRIA[name][3] / size(20, 50),
        "mesh.planes": size(1, 4),
        "mesh.wedges": size(32, 8),
        "velocity.points": [16, 4],
        "source.heating.rate": 1e4,
        "time.end": 1e3,
        "time.steps": 200,
    }
    series = flumen.run(X_POINT, settings).series
    for defect, content in {"ions": "ions_particles", "electrons": "electrons_particles", "energy": "energy"}.items():
        assert np.max(np.abs(series[f"{defect}_defect"])) < 0.01 * series[content][0]


@pytest.mark.parametrize("cells", [[37, 21], [64, 3], [5, 130]])
@pytest.mark.parametrize("periodic", [["x", "y"], ["y"], []], ids="".join)
def test_solves_take_few_iterations_on_awkward_boxes(flumen, cells, periodic):
    tables = {
        "geometry": {"kind": "slab", "upper": [1, 1, 1], "periodic": periodic},
        "mesh": {"cells": cells, "planes": 2},
        "species": [{"density": "1.1 + sin(2 * pi * x)", "perturbation": "1e-6 * noise(x, y, z)"}, ELECTRONS],
    }
    assert run_case(flumen, STILL | tables).summary["results"]["potential_iterations"] <= 12


def test_boltzmann_electrons_answer_all_but_the_zonal_potential(flumen):
    def potential(perturbation):
        tables = {
            "geometry": {"kind": "screw_pinch", "radii": [0, 1], "length": 2 * np.pi},
            "mesh": {"spacing": 0.02, "planes": 4},
            "model": {"delta": 0.01, "boltzmann_temperature": 2},
            "species": {"density": 1, "perturbation": perturbation},
        }
        return Snapshot(run_case(flumen, STILL | tables))

    polarisation = "1e-4 * (60 - 900 * r^2)"  # -delta^2 times the Laplacian of exp(-15 r^2), over that
    zonal = potential(f"exp(-15 * r^2) * {polarisation}")
    assert np.max(np.abs(zonal["potential"] - np.exp(-15 * (zonal.x**2 + zonal.y**2)))) < 5e-3
    wave = potential(f"0.1 * exp(-15 * r^2) * cos(z) * (0.5 + {polarisation})")
    assert np.max(np.abs(10 * wave["potential"] - np.exp(-15 * (wave.x**2 + wave.y**2)) * np.cos(wave.z))) < 1e-4


@pytest.mark.parametrize("velocity", [{"points": [64, 48]}, {"moments": [6, 3]}])
def test_the_trapped_fraction_of_a_maxwellian(flumen, velocity):
    tables = {
        "geometry": {"kind": "circular", "radii": [0.1, 0.3], "q": 1e4},
        "mesh": {"spacing": 0.05, "planes": 1, "wedges": 16},
        "velocity": velocity,
        "model": {"potential": False},
        "species": {"density": 1},
        "output": [{"name": "all"}, {"name": "trapped", "trapped": True}],
    }
    run = run_case(flumen, STILL | tables)
    whole, trapped = Snapshot(run, 0), Snapshot(run, 1)
    exact = np.sqrt(np.maximum(0, 1 - (1 - np.hypot(whole.x - 1, whole.y)) / whole.x))
    assert trapped["ions_density"] == pytest.approx(exact, abs=5e-3)
    moments = {
        "parallel_energy": 0.5,
        "perpendicular_energy": 1,
        "parallel_energy_drift": 2,
        "perpendicular_energy_drift": 3,
    }
    for name, value in moments.items():
        assert whole[f"ions_{name}"] == pytest.approx(value, rel=5e-3)
