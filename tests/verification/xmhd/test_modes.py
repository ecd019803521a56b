"""Growth rates and frequencies, against converged spectral solutions and dispersion relations."""

import numpy as np
import pytest

from support.program import overrides, reference_file
from support.xmhd import case, growth_rate, points, results

full = pytest.mark.full
KINK = 2.62417e-2


@pytest.mark.parametrize(("eta", "expected"), [(1e-3, 7.02843e-3), (1e-5, 4.38098e-4)])
def test_slab_tearing(flumen, size, eta, expected):
    settings = {"constants.eta": eta, "constants.mu": eta, "mesh.cells": size([12, 40], [32, 100])}
    assert growth_rate(flumen, "slab_tearing", settings) == pytest.approx(expected, rel=5e-3)


def test_slab_tearing_with_the_hall_term(flumen):
    settings = {"model.fields": "four", "physics.d": 0.5, "wall.fixed": ["toroidal_field", "rotation"]}
    assert growth_rate(flumen, "slab_tearing", settings) == pytest.approx(1.32935e-2, rel=5e-3)


def test_a_long_sheet_gives_the_rate_of_its_own_wavenumber(flumen):
    assert growth_rate(flumen, "slab_tearing", {"constants.k": 0.1}) == pytest.approx(6.60451e-3, rel=1e-3)


def test_a_uniform_flow_along_a_sheet_only_carries_its_mode(flumen):
    found = results(flumen.run(case("slab_tearing"), {"equilibrium.stream_function": "0.3*z"}))
    assert (found["growth_rate"], found["frequency"]) == pytest.approx((7.02843e-3, -0.5 * 0.3), rel=5e-3)


def test_rigid_rotation_only_turns_a_mode(flumen):
    small = {"mesh.cells": [12, 24]}
    found = results(flumen.run(case("cylinder"), small | {"equilibrium.rotation": 0.2}))
    expected = growth_rate(flumen, "cylinder", small)
    assert (found["growth_rate"], found["frequency"]) == pytest.approx((expected, 0.2 / 10), rel=1e-5)


def test_the_search_covers_a_sheared_rotation_or_says_that_it_cannot(flumen):
    sheared = {"mesh.cells": [10, 16], "equilibrium.rotation": "0.2 + 0.02*(1 - x^2 - z^2)"}
    found = results(flumen.run(case("cylinder"), sheared | {"constants.q0": 0.7}))
    near = sheared | {"constants.q0": 0.7, "linear": {"n": 1, "near": [4.4e-3, 0.0216]}}
    assert found["growth_rate"] == pytest.approx(growth_rate(flumen, "cylinder", near), rel=1e-6)
    stable = overrides(sheared | {"linear.n": 4, "equilibrium.rotation": "x^2 + z^2", "mesh.cells": [6, 16]})
    assert "too sheared" in flumen("run", case("cylinder"), "--out", "stable", *stable, status=1)


def test_an_artefact_of_the_mesh_is_not_given_as_the_fastest_mode(flumen):
    file = str(reference_file("xmhd/nstx_2d/geqdsk"))
    coarse = overrides({"equilibrium.file": file, "physics": {}, "mesh.cells": [4, 14], "linear.highest": 0.05})
    assert "does not resolve its fastest mode" in flumen("run", case("tokamak"), "--out", "run", *coarse, status=1)


@full
def test_tearing_in_the_full_model(flumen):
    settings = {"constants.R0": 10, "constants.q0": 1.15, "constants.mu": 1e-5}
    assert growth_rate(flumen, "kink", settings) == pytest.approx(5.3091e-5, rel=5e-3)
    few_sectors = overrides(settings | {"mesh.cells": [24, 20], "linear.highest": 1e-3})
    assert "does not resolve" in flumen("run", case("kink"), "--out", "few", *few_sectors, status=1)


def test_tilt(flumen, size):
    assert growth_rate(flumen, "tilt", {"mesh.cells": size([30, 30], [100, 100])}) == pytest.approx(1.295, rel=5e-3)


@pytest.mark.parametrize(("q0", "expected", "tolerance"), [(0.7, 4.4471e-3, 0.01), (1.15, 7.811e-5, 0.02)])
def test_cylinder(flumen, size, q0, expected, tolerance):
    settings = {"constants.q0": q0, "mesh.cells": size([21, 48], [40, 96])}
    assert growth_rate(flumen, "cylinder", settings) == pytest.approx(expected, rel=tolerance)


def test_full_kink_and_its_mode(flumen, size):
    run = flumen.run(case("kink"), {"mesh.cells": size([20, 20], [48, 48]), "linear.highest": 0.1})
    assert results(run)["growth_rate"] == pytest.approx(KINK, rel=size(3e-3, 5e-4))
    assert sum(run.series[f"{part}_energy"][0] for part in ("kinetic", "poloidal", "toroidal")) == pytest.approx(1)
    # The core moves as a whole, and little moves outside q = 1, at r = 0.46.
    mode = points(run)
    radius = np.hypot(mode["x"], mode["z"])
    sideways = np.hypot(mode["velocity_x_re"], mode["velocity_x_im"])
    assert sideways[radius < 0.2].min() > 0.7 * sideways[radius < 0.2].max() > 2 * sideways[radius > 0.7].max()


@full
@pytest.mark.parametrize(
    ("wall", "error", "tolerance"),
    [
        ({"fixed": ["f"]}, -0.071, 2e-3),
        ({"fixed": ["toroidal_field"]}, 0.009, 2e-3),
        ({"flow": "no_slip_separate"}, -16e-4, 4e-4),
    ],
)
def test_the_inexact_walls_have_their_known_errors(flumen, wall, error, tolerance):
    settings = {"wall": {"flow": "no_slip"} | wall, "linear.near": [KINK, 0]}
    assert growth_rate(flumen, "kink", settings) / KINK - 1 == pytest.approx(error, abs=tolerance)


@pytest.mark.parametrize(
    ("q0", "expected", "tolerance"), [pytest.param(0.3, 1.2558, 0.01, marks=full), (0.7, 0.2843, 0.03)]
)
def test_ideal_modes_of_a_torus(flumen, size, q0, expected, tolerance):
    settings = {"constants.q0": q0, "mesh.cells": size([10, 30], [24, 72])}
    assert growth_rate(flumen, "solovev", settings) == pytest.approx(expected, rel=tolerance)


def rate(flumen, settings):
    found = results(flumen.run(case("wave"), settings))
    return found["growth_rate"], found["frequency"]


@pytest.mark.parametrize("d", [0, 1])
@pytest.mark.parametrize("branch", [0, 1, 2])
def test_oblique_waves(flumen, d, branch):
    along, k2, c2 = 0.7**2, 1 + 0.7**2, 5 / 3 * 0.3
    w2 = np.polynomial.Polynomial([0, 1])
    relation = (w2 - along) * (w2**2 - k2 * (1 + c2) * w2 + k2 * along * c2) - d**2 * k2 * along * w2 * (w2 - k2 * c2)
    expected = np.sqrt(np.sort(relation.roots().real)[branch])
    growth, frequency = rate(flumen, {"constants.d": d, "constants.guess": expected * 1.004})
    assert frequency == pytest.approx(expected, rel=1e-3)
    assert abs(growth) < 1e-6


ALONG_X = {"equilibrium.toroidal_field": 0, "equilibrium.uniform_field": [1, 0], "linear.n": 0, "mesh.cells": [16, 3]}


@pytest.mark.parametrize("branch", [0, 1])
def test_gyroviscous_waves_along_the_field(flumen, branch):
    d, ion_pressure = 0.8, 0.3 * (1 - 0.25)
    expected = abs(np.roots([1, -d * (1 + ion_pressure), d * d * ion_pressure - 1])[branch])
    settings = {"constants.d": d, "physics.gyroviscosity": True, "physics.electron_share": 0.25}
    _, frequency = rate(flumen, ALONG_X | settings | {"constants.guess": expected * 1.004})
    assert frequency == pytest.approx(expected, rel=1e-3)


def test_parallel_viscosity_damps_sound(flumen):
    settings = {"constants.d": 0, "physics.mu_parallel": 0.03, "linear.near": [-0.021, 0.71]}
    growth, frequency = rate(flumen, ALONG_X | settings)
    assert (growth, frequency) == pytest.approx((-0.02, np.sqrt(0.5 - 0.02**2)), rel=1e-3)


def test_a_stable_sheet_has_no_growth(flumen):
    found = results(flumen.run(case("slab_tearing"), {"constants.k": 1.2, "mesh.cells": [8, 24]}))
    assert (found["growth_rate"], found["unstable"], found["slowest_sought"]) == (0, 0, 1e-5)


@pytest.mark.parametrize("scheme", [{"scheme": "bdf2"}, pytest.param({"scheme": "theta", "theta": 0.8}, marks=full)])
def test_steps_find_the_eigenvalue_whatever_their_length(flumen, scheme):
    small = {"mesh.cells": [8, 12], "constants.mu": 1e-3}
    expected = growth_rate(flumen, "kink", small | {"linear.near": [KINK, 0]})
    start = {"stream_function": "(1 - x^2 - z^2)^2*(x*cos(phi/R0) + z*sin(phi/R0))", "toroidal_field": "0.1*x"}
    steps = {"linear.method": "steps", "initial": start, "time": scheme | {"dt": 20, "steps": 40}}
    assert growth_rate(flumen, "kink", small | steps) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("frequency", [0, 0.6, -0.9])
def test_the_response_of_a_damped_alfven_wave_to_a_force(flumen, frequency):
    """-iω v = ik b - μK²v + force, and -iω b = ik v - ηK²b."""
    settings = {
        "constants.d": 0,
        "model.fields": "two",
        "physics": {"eta": 0.02, "mu": 0.05},
        "linear": {"n": 1, "method": "response", "frequency": frequency},
        "source.force": [0, 0, "cos(x + 0.7*phi)"],
    }
    found = points(flumen.run(case("wave"), settings))
    k, squared = 0.7, 1.49
    velocity = np.exp(1j * found["x"]) / (0.05 * squared - 1j * frequency + k**2 / (0.02 * squared - 1j * frequency))
    assert found["velocity_z_re"] + 1j * found["velocity_z_im"] == pytest.approx(velocity, rel=1e-3)
    assert "cannot depend on time" in flumen.refusal(case("wave"), settings | {"source.force": [0, 0, "t"]})
