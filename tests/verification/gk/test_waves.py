"""Linear waves against the roots of their dispersion relations."""

import numpy as np
import pytest

from support.gk import IDEAL, Snapshot, order, run_case
from support.gk_itg import itg_root
from support.program import example

ALFVEN = example("alfven_wave", "gk")
TWO_PI = 2 * np.pi


def assert_root(run, root, frequency, growth=None):
    results = run.summary["results"]
    assert results["frequency"] == pytest.approx(root.real, rel=frequency)
    if growth:
        assert results["growth_rate"] == pytest.approx(root.imag, rel=growth)


@pytest.fixture(params=["grid", "moments"])
def velocity(request):
    """Chooses between the table for a grid and that for moments."""
    return lambda points, moments: {"points": points} if request.param == "grid" else {"moments": moments}


def test_streaming_along_a_tilted_field_mixes_a_wave_away(flumen, size, velocity):
    b = np.array([0.2, 0.13, 1]) / np.linalg.norm([0.2, 0.13, 1])
    k = 1 / b.sum()
    run = run_case(
        flumen,
        IDEAL
        | {
            "geometry": {"kind": "slab", "upper": [TWO_PI / k] * 3, "field_vector": list(b)},
            "mesh": size({"cells": [16, 16], "planes": 16}, {"cells": [64, 64], "planes": 32}),
            "velocity": velocity(size([64, 2], [128, 4]), [24, 2]),
            "model": {"potential": False},
            "species": {"density": 1, "perturbation": f"0.1 * cos({k} * (x + y + z))"},
            "time": {"end": 4},
            "output": {"every": 0.5, "fields": "ions_density"},
        },
    )
    for index in range(len(run.snapshots)):
        now = Snapshot(run, index)
        exact = np.exp(-(now.time**2) / 2) * np.cos(k * (now.x + now.y + now.z))
        assert np.max(np.abs((now["ions_density"] - 1) / 0.1 - exact)) < 5e-3


def test_ion_sound_is_landau_damped(flumen, size, velocity):
    run = run_case(
        flumen,
        IDEAL
        | {
            "geometry": {"kind": "slab", "upper": [TWO_PI / 200, TWO_PI / 800, TWO_PI]},
            "mesh": size({"cells": [16, 4], "planes": 16}, {"cells": [64, 4], "planes": 32}),
            "velocity": velocity(size([64, 4], [128, 8]), [64, 2]),
            "model": {"delta": 1e-3, "boltzmann_temperature": 4},
            "species": {"density": 1, "perturbation": "1e-6 * cos(200 * x + z)"},
            "mode": {"phase": "200 * x + z", "start": 3},
            "time": {"end": 12},
        },
    )
    assert_root(run, 2.7222 - 0.3596j, 0.01, 0.01)


@pytest.fixture
def wave_size(size, velocity):
    """The wave is uniform in y and mu, so the CPU has few points in them."""
    mesh = size({"mesh.cells": [16, 1]}, {"mesh.cells": [64, 4], "mesh.planes": 32})
    return lambda hermite: mesh | {"velocity": velocity(size([64, 1], [128, 4]), [hermite, 2])}


@pytest.mark.parametrize("velocity", ["grid", pytest.param("moments", marks=pytest.mark.full)], indirect=True)
def test_kinetic_alfven_wave(flumen, wave_size):
    assert_root(flumen.run(ALFVEN, wave_size(256)), 34.605 - 2.434j, 0.005, 0.03)


def test_mhd_limit(flumen, wave_size):
    settings = {"constants.beta": 0.02, "constants.K": 0.03, "time.end": 1.5, "mode.start": 0.2}
    assert_root(flumen.run(ALFVEN, wave_size(8) | settings), 10.003 + 0j, 0.005)


def test_without_a_the_step_follows_the_fast_electrostatic_wave(flumen):
    case = ALFVEN.read_text().replace('beta = "beta"', "a_parallel = false")
    settings = {"mesh.cells": [16, 1], "velocity.points": [16, 1], "constants.K": 0.02, "mode.start": 0}
    run = flumen.run(flumen.write("case.toml", case), settings | {"time.steps": 60, "time.cfl": 0.5})
    discrete_k = 0.02 * np.sinc(1 / 16)
    assert_root(run, np.sqrt(3672 / discrete_k**2 + 3 * 3672) + 0j, 0.02)


def test_steps_are_of_fourth_order(flumen):
    def potential(steps):
        settings = {"mesh.cells": [8, 1], "mesh.planes": 8, "velocity.points": [16, 1], "solves.tolerance": 1e-13}
        settings |= {"species.electrons.perturbation": "1e-3 * cos(k * x + z)", "time.end": 0.04}
        return Snapshot(flumen.run(ALFVEN, settings | {"time.max_dt": 0.04 / steps}))["potential"]

    coarse, middle, fine = (potential(steps) for steps in (12, 24, 48))
    assert order(np.linalg.norm(coarse - middle), np.linalg.norm(middle - fine)) > 3.8


@pytest.mark.full
def test_ion_temperature_gradient_mode(flumen, size, velocity):
    """Moments take B for the Jacobian, which slows this mode by 1.7%: its gyroradius is not small against the twist."""
    mesh = size({}, {"mesh.spacing": 0.125, "mesh.planes": 16})
    space = velocity(size([32, 2], [64, 8]), size([24, 2], [48, 2]))
    run = flumen.run(example("itg", "gk"), mesh | {"velocity": space})
    assert itg_root(has_twist=True) == pytest.approx(-2.233e-3 + 3.533e-3j, abs=2e-6)
    assert_root(run, itg_root(has_twist="points" in space), *size((0.03, 0.06), (0.01, 0.01)))


@pytest.mark.full
def test_zonal_flow_rings_and_leaves_a_residual(flumen, size, velocity):
    longer = size({}, {"mesh.spacing": 0.002, "mode.start": 5, "time.end": 40})
    space = velocity(size([48, 8], [128, 16]), size([40, 6], [100, 10]))
    space |= {"mu": "laguerre"} if "points" in space else {}
    run = flumen.run(example("zonal_flow", "gk"), longer | {"velocity": space})
    assert_root(run, 2.691 - 0.069j, 0.02, 0.15)
    assert run.summary["results"]["residual"] == pytest.approx(size(0.090, 0.101), rel=0.1)
