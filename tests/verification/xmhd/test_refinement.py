"""Meshes that are refined from an earlier run, and the memory that a mesh takes."""

import re

import numpy as np
import pytest

from support.program import overrides
from support.xmhd import DECAY, TUBE, case, results


def refined(flumen, name, settings, share, times):
    runs = [flumen.run(case(name), settings)]
    for _ in range(times):
        runs.append(flumen.run(case(name), settings | {"mesh.refine": share}, "--from", runs[-1].path))
    return runs


def test_refinement_finds_the_layer_of_a_kink(flumen):
    settings = {"constants.q0": 0.7, "mesh.cells": [6, 20], "mesh.spacing": 1, "linear": {"n": 1, "near": [4.4e-3, 0]}}
    first, *_, last = map(results, refined(flumen, "cylinder", settings, 0.12, 3))
    assert last["vertices"] < 7 * first["vertices"]
    errors = [abs(run["growth_rate"] / 4.4471e-3 - 1) for run in (first, last)]
    assert errors[1] < min(0.01, errors[0] / 5)


def test_a_refined_mode_keeps_an_inherited_equilibrium(flumen):
    mesh = {"mesh.cells": [6, 20], "mesh.spacing": 1}
    parent = flumen.run(case("cylinder"), mesh | {"constants.q0": 0.7, "linear": {}, "time": {"dt": 1, "steps": 0}})
    settings = mesh | {"constants.q0": 0.9, "linear": {"n": 1, "near": [4.4e-3, 0]}}
    coarse = flumen.run(case("cylinder"), settings, "--from", parent.path)
    fine = flumen.run(case("cylinder"), settings | {"mesh.refine": 0.3}, "--from", coarse.path)
    assert results(fine)["growth_rate"] == pytest.approx(4.4471e-3, rel=0.15)


@pytest.mark.full
def test_the_faces_of_a_wall_stay_joined_and_round(flumen):
    settings = TUBE | {"mesh.cells": [3, 16], "mesh.outer_rings": [1, 2]}
    errors = [
        abs(results(run)["growth_rate"] / DECAY[1] + 1) for run in refined(flumen, "resistive_wall", settings, 0.6, 2)
    ]
    assert errors[2] < min(0.01, errors[0] / 4)


def test_a_state_goes_on_to_its_refined_mesh(flumen):
    first = flumen.run(case("gem"), {"mesh.cells": [6, 10], "time.end": 1})
    second = flumen.run(case("gem"), {"mesh.cells": [6, 10], "time.end": 2, "mesh.refine": 0.2}, "--from", first.path)
    assert results(second)["vertices"] > 1.5 * results(first)["vertices"]
    for name in ("mass", "energy", "kinetic_energy", "x_point.psi"):
        assert second.series[name][0] == pytest.approx(first.series[name][-1], rel=5e-3), name
    assert np.ptp(second.series["mass"]) < 1e-9 * second.series["mass"][0]


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "settings", "ranks"),
    [
        ("tilt", {"mesh.cells": [50, 50]}, 1),
        ("gem", {"mesh.cells": [30, 30], "time.end": 0.5}, 1),
        ("coil_response", {}, 1),
        ("kink_3d", {"time": {"steps": 2}}, 1),
        ("kink_3d", {"time.steps": 2, "mesh.cells": [8, 24], "solves.preconditioner": "both"}, 1),
        ("kink_3d", {"time.steps": 2, "mesh.planes": 8}, 3),
    ],
)
def test_check_predicts_the_memory(flumen, name, settings, ranks):
    text = flumen("check", case(name), "--ranks", str(ranks), *overrides(settings))
    number, unit = re.search(r"[Mm]emory\D*([\d.]+) ([MG])B", text).groups()
    peak = flumen.run(case(name), settings, ranks=ranks).summary["peak_memory_bytes"]
    print(number, unit, peak)
    assert float(number) * {"M": 1e6, "G": 1e9}[unit] == pytest.approx(peak, rel=0.25)


def test_a_run_that_cannot_fit_is_refused(flumen):
    assert "too large for memory" in flumen.refusal(case("kink_3d"), {"mesh.cells": [100, 400], "mesh.planes": 64})
