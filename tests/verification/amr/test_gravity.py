import numpy as np
import pytest

from support.cases import imbalance
from support.program import example

SLAB = example("convection_onset")
STAR = example("star_in_a_box")
WANDERING = {"criterion": "region", "where": "(x - 0.5 - 0.5 * sin(20 * t))^2 + (y - 0.4)^2 + (z - 0.1)^2 < 0.05"}
IDEAL = {"diffusion": {}, "boundary": [], "mesh.boundary": ["periodic", "reflecting"]}


def mach(run):
    cells = run.cells()
    speed = np.sqrt(sum(cells[f"velocity_{axis}"] ** 2 for axis in "xyz"))
    return np.max(speed / np.sqrt(5 / 3 * cells["pressure"] / cells["density"]))


def moving(levels):
    return {"mesh.levels": levels, "mesh.block": 4, "mesh.buffer": 0, "refine": WANDERING}


@pytest.mark.parametrize(
    "settings",
    [{}, {"time.local_levels": 2, "time.steps": 250}, {"diffusion.method": "implicit", "time.steps": 100}],
    ids=["global", "local", "implicit"],
)
def test_a_conducting_slab_stays_at_rest(flumen, settings):
    case = {"constants.n": 8, "initial": {}, "time": {"steps": 1000}} | moving(2)
    run = flumen.run(SLAB, case | settings)
    assert len(set(run.series["cells"])) > 3
    assert mach(run) < 1e-12
    assert run.drift("mass") < 1e-13


@pytest.mark.parametrize("steps", [30, pytest.param(1000, marks=pytest.mark.full)])
@pytest.mark.parametrize("local_levels", [0, 1])
@pytest.mark.parametrize("problem", ["star", "magnetised-slab", "dual-energy-slab"])
def test_rest_in_three_dimensions(flumen, size, problem, local_levels, steps):
    if problem == "star":
        case, settings = STAR, {"constants.n": size(16, 32), "initial": {}, "diffusion": {}, "source": []}
    else:
        case, settings = (
            example("solar_convection"),
            {"constants.n": size(4, 8) if steps > 30 else 4, "initial": {"magnetic_field": [0, 0, 1]}},
        )
        settings["constants.m"] = 2  # stable, or convection would rightly grow out of the rounding
        settings["hydro.dual_energy"] = problem == "dual-energy-slab"
    run = flumen.run(
        case, settings | moving(1) | {"time": {"steps": steps, "local_levels": local_levels}, "output": {}}
    )
    assert len(set(run.series["cells"])) > 1
    assert mach(run) < 1e-12
    assert imbalance(run, "mass") < 1e-13


@pytest.mark.parametrize("local_levels", [0, 1])
@pytest.mark.parametrize("field", [0, 0.1])
def test_gravity_conserves_energy_across_level_jumps(flumen, local_levels, field):
    stirred = {"velocity": ["0.3 * sin(3 * y)", "0.3 * x", "-0.2 * z"]}
    if field:
        stirred["vector_potential"] = [0, 0, f"{field} * max(0, 1 - x^2 - y^2 - z^2)^2"]
    settings = {"constants.n": 16, "mesh.block": 4, "mesh.buffer": 0, "refine.where": "x^2 + y^2 + z^2 < 0.2"}
    settings |= {"initial": stirred, "time": {"steps": 20, "local_levels": local_levels}}
    run = flumen.run(STAR, settings)
    assert np.ptp(run.series["potential_energy"]) > 1e-3
    assert max(imbalance(run, "mass"), imbalance(run, "energy")) < 1e-12


@pytest.mark.parametrize("background", [True, False])
def test_a_mode_of_an_isothermal_atmosphere(flumen, background):
    """With T = g = 1, w = exp(y/2) sin(πy) sin(ωt) and ω² = c² (π² + 1/4) (Lamb 1909)."""
    period = 2 * np.pi / np.sqrt(5 / 3 * (np.pi**2 + 0.25))
    state = {"density": "exp(-y)", "pressure": "exp(-y)"}
    amplitude = 1e-7 if background else 1e-4  # without one, the rest state is out by the truncation error
    errors = []
    for n in (32, 64):
        settings = IDEAL | {"mesh.cells": [4, n], "gravity.acceleration": [0, -1], "time.end": period}
        settings["background"] = {"temperature": 1, "pressure": 1} if background else {}
        settings["initial"] = ({} if background else state) | {
            "velocity": [0, f"{amplitude} * exp(y / 2) * sin(pi * y)"]
        }
        cells = flumen.run(SLAB, settings).cells()
        errors.append(
            cells.mean(np.abs(cells["velocity_y"] / amplitude - np.exp(cells.x[1] / 2) * np.sin(np.pi * cells.x[1])))
        )
    assert errors[1] < (2e-4 if background else 2e-3)
    assert np.log2(errors[0] / errors[1]) > 1.8


@pytest.mark.parametrize(
    ("gravity", "pull"),
    [
        ({"acceleration": [1, -2, 3]}, lambda x, _: np.array([[1], [-2], [3]]) + 0 * x),
        ({"point_mass": 2, "softening": 0.7}, lambda x, r: -2 * x / (r**2 + 0.49) ** 1.5),
        ({"inward": "3 * r"}, lambda x, _: -3 * x),
    ],
    ids=["uniform", "point", "profile"],
)
def test_cold_gas_falls_freely(flumen, gravity, pull):
    cold = {"background": {}, "diffusion": {}, "source": [], "initial": {"density": 1, "pressure": 1e-3}}
    settings = {"gravity": gravity, "mesh.levels": 0, "refine": [], "time": {"end": 1e-3, "max_dt": 5e-4}, "output": {}}
    cells = flumen.run(STAR, cold | settings).cells()
    inside = np.abs(cells.x).max(axis=0) < 0.9
    expected = pull(cells.x, np.linalg.norm(cells.x, axis=0))
    found = np.array([cells[f"velocity_{axis}"] for axis in "xyz"]) / 1e-3
    assert np.abs(found - expected)[:, inside].max() < 0.02 * np.abs(expected).max()


def growth_rate(run):
    series = run.series
    late = series["time"] > 0.75 * series["time"][-1]
    return np.polyfit(series["time"][late], np.log(series["kinetic_energy"][late]), 1)[0] / 2


HALF_REFINED = {
    "mesh.levels": 1,
    "mesh.buffer": 0,
    "mesh.block": 4,
    "refine": {"criterion": "region", "where": "x < 1 && y < 0.5"},
}


@pytest.mark.parametrize(
    "settings",
    [
        {},
        pytest.param(HALF_REFINED | {"time.local_levels": 1}, marks=pytest.mark.full),
        pytest.param(HALF_REFINED, marks=pytest.mark.full),
        pytest.param({"diffusion.method": "rkl2"}, marks=pytest.mark.full),
        pytest.param({"diffusion.method": "implicit", "time.end": 14}, marks=pytest.mark.full),
    ],
    ids=["uniform", "local", "jumps", "rkl2", "implicit"],
)
def test_the_onset_of_convection(flumen, settings):
    run = flumen.run(SLAB, settings)
    assert growth_rate(run) == pytest.approx(0.40292, rel=0.005)
    assert max(imbalance(run, "mass"), imbalance(run, "energy")) < 1e-12


@pytest.mark.full
def test_the_onset_in_the_benchmark_slab(flumen):
    settings = {
        "constants.kappa": 0.07,
        "constants.mu": 0.0028,
        "constants.n": 64,
        "gravity.acceleration": [0, 40],
        "time.end": 5,
    }
    settings["background"] = {"density": "10 + 20 * y", "pressure": "(10 + 20 * y)^2"}
    run = flumen.run(SLAB, settings | {"boundary.top.temperature": 10, "boundary.bottom.temperature": 30})
    assert growth_rate(run) == pytest.approx(1.9774, rel=0.02)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gravity.acceleration": [0, 4.2]}, "not in hydrostatic balance"),
        ({"gravity.acceleration": [1, 4]}, "which is periodic"),
        ({"background.density": "1 + x"}, "only on y"),
        ({"background.density": "0.5 - y"}, "finite and positive"),
        ({"gravity.point_mass": 1}, "has no effect"),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(SLAB, settings)


def test_cold_gas_falls_freely_through_open_walls(flumen):
    case = {
        "mesh": {"cells": [4, 128], "upper": [1, 1], "boundary": ["periodic", "outflow"]},
        "gravity.acceleration": [0, -1],
        "hydro": {"dual_energy": True},
        "initial": {"density": "1 + exp(-((y - 0.7) / 0.08)^2)", "pressure": 1e-6},
        "time": {"end": 0.7},
    }

    def error(n):
        cells = flumen.run(flumen.write("case.toml", 'solver = "amr"'), case | {"mesh.cells": [4, n]}).cells()
        assert cells["velocity_y"] == pytest.approx(-0.7, rel=0.02)
        return np.mean(np.abs(cells["density"] - 1 - np.exp(-(((cells.x[1] - 0.455) / 0.08) ** 2))))

    coarse, fine = error(128), error(512)
    assert fine < min(coarse / 4, 0.005)


def test_a_small_core_pulls_in_full_on_a_deep_mesh(flumen):
    case = {
        "mesh": {
            "cells": [64, 64],
            "lower": [-1, -1],
            "upper": [1, 1],
            "levels": 9,
            "block": 8,
            "boundary": "reflecting",
        },
        "gravity.inward": "3e-4^2 * r / (r^2 + 3e-4^2)^1.5",
        "initial": {"density": 1, "pressure": 1},
        "refine": {"criterion": "region", "where": "sqrt(x^2 + y^2) < 12 * cell_size"},
        "time": {"steps": 1, "max_dt": 1e-7},
    }
    empty = flumen.write("case.toml", 'solver = "amr"')
    cells = flumen.run(empty, case).cells()
    pull = np.hypot(cells["velocity_x"], cells["velocity_y"]) / 1e-7
    assert pull.max() == pytest.approx(2 / 27**0.5, rel=0.05)
    assert "is the step in the radius" in flumen.refusal(empty, case | {"mesh.levels": 14})
