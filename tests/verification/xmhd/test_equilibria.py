"""Grad-Shafranov solutions: Solov'ev's, and those of real tokamaks against figures computed from their files."""

import shutil

import numpy as np
import pytest

from support.program import reference_file
from support.xmhd import MU_0, case, points, results, solovev_geqdsk

ONLY_EQUILIBRIUM = {"linear": {}, "time.steps": 0, "model.fields": "two", "physics": {}}


def solve(flumen, file, settings=None):
    return flumen.run(case("tokamak"), ONLY_EQUILIBRIUM | {"equilibrium.file": str(file)} | (settings or {}))


def solovev_error(run, q0):
    found = points(run)
    exact = 1 / (9 * q0) - ((found["x"] ** 2 - 1) ** 2 + (found["x"] * found["z"]) ** 2) / (4 * q0)
    return abs(abs(found["psi"]) - exact).max() * 9 * q0


def test_solovev(flumen):
    run = flumen.run(case("solovev"), {"linear": {}, "time.steps": 0})
    assert solovev_error(run, 0.3) < 1e-5
    assert (results(run)["q0"], results(run)["axis_x"]) == pytest.approx((0.3, 1), rel=1e-5)


@pytest.mark.full
def test_a_file_gives_the_growth_rate_of_its_formulas(flumen):
    file = flumen.folder / flumen.write("solovev.geqdsk", solovev_geqdsk(0.7, 65, -1))
    settings = {"equilibrium.file": str(file), "mesh.surface": 1, "physics": {}, "linear.n": 2}
    found = results(flumen.run(case("tokamak"), settings))
    assert found["growth_rate"] == pytest.approx(0.2843, rel=0.03)
    assert found["growth_rate_per_second"] == pytest.approx(0.2843 / np.sqrt(MU_0 * 1e20 * 3.345e-27), rel=0.03)


def test_the_example_of_a_file_is_solovevs(flumen):
    assert case("tokamak").with_suffix(".geqdsk").read_text() == solovev_geqdsk(0.7)


# The axis and q95 are from a spline of each file's psi.
FILES = {
    "edge/equilibria/tcv_x21_65402.geqdsk": (0.90908, -0.00763, 3.267),
    "edge/equilibria/diiid_145419_lsn.geqdsk": (1.74609, -0.00882, 3.548),
    "edge/equilibria/compass_13127_limited.geqdsk": (0.56789, 0.00524, 3.480),
    "edge/equilibria/sparc_prd_dn.geqdsk": (1.89030, -0.00001, 3.143),
    "edge/equilibria/sparc_xpt_4x.geqdsk": (1.93048, 0.0, 4.491),
    "edge/equilibria/tcv_44826_snowflake.geqdsk": (0.88833, 0.36670, 3.261),
    "xmhd/diiid_rmp/geqdsk": (1.73434, 0.01042, 4.141),
    "xmhd/nstx_2d/geqdsk": (0.99103, -0.01531, 10.18),
}


@pytest.mark.parametrize("name", FILES)
def test_real_equilibria_inside_a_flux_surface(flumen, name):
    found = results(solve(flumen, reference_file(name), {"mesh.cells": [16, 64]}))
    assert (found["axis_x"], found["axis_z"]) == pytest.approx(FILES[name][:2], abs=3e-3)
    assert found["q95"] == pytest.approx(FILES[name][2], rel=0.03)


@pytest.mark.parametrize(("field", "reverse"), [(1, False), (-1, False), (1, True), (-1, True)])
def test_both_signs_of_field_and_current(flumen, field, reverse):
    settings = {"equilibrium.field_scale": field, "equilibrium.reverse_current": reverse}
    run = solve(flumen, reference_file("xmhd/diiid_rmp/geqdsk"), settings)
    assert (results(run)["q0"], results(run)["q95"]) == pytest.approx((0.919, 4.141), rel=0.03)
    assert run.series["current"][0] / MU_0 == pytest.approx(-1.35222e6 if reverse else 1.35222e6, rel=0.03)
    found = points(run)
    outermost = found["x"].argmax()
    assert found["x"][outermost] * found["field_phi"][outermost] == pytest.approx(-3.2125 * field, rel=0.01)


def test_diiid_with_its_x_point_inside_the_mesh(flumen):
    wall = ["1.68 + 0.68*cos(angle + 0.25*sin(angle) - 0.15*sin(angle)^2)", "-0.1 + 1.3*sin(angle)"]
    run = solve(flumen, reference_file("xmhd/diiid_rmp/geqdsk"), {"mesh": {"wall": wall, "cells": [22, 72]}})
    found = results(run)
    assert (found["axis_x"], found["x_point_x"], found["x_point_z"]) == pytest.approx(
        (1.73434, 1.27090, -1.17386), abs=3e-3
    )
    # The current of the file's psi lies 1.2 mm below that of its profiles, and a tall plasma amplifies such a shift.
    assert found["axis_z"] == pytest.approx(0.01042, abs=5e-3)
    assert (found["q0"], found["q95"]) == pytest.approx((0.919, 4.141), rel=0.03)
    assert run.series["current"][0] / MU_0 == pytest.approx(1.35222e6, rel=1e-3)
    assert found["profile_scale"] == pytest.approx(1, abs=0.02)


def test_nstx_has_the_energies_of_m3d_c1(flumen):
    mesh = {"wall": ["0.88 + 0.675*cos(angle + 0.4*sin(angle))", "1.6*sin(angle)"], "cells": [20, 72]}
    run = solve(flumen, reference_file("xmhd/nstx_2d/geqdsk"), {"mesh": mesh})
    found, series = results(run), run.series
    assert (found["axis_x"], found["axis_z"]) == pytest.approx((0.99103, -0.01531), abs=5e-3)
    assert (found["x_point_x"], found["x_point_z"]) == pytest.approx((0.54323, -1.25180), abs=0.02)
    assert series["poloidal_energy"][0] == pytest.approx(0.11787, rel=0.01)
    assert series["toroidal_energy"][0] == pytest.approx(2.3202, rel=3e-3)
    assert series["thermal_energy"][0] == pytest.approx(0.08577, rel=0.02)


@pytest.mark.readers
def test_gmsh_fills_a_contour(flumen):
    if shutil.which("gmsh") is None:
        pytest.skip("gmsh is not on PATH")
    angle = np.linspace(2 * np.pi, 0, 401)
    r = np.sqrt(1 + 2 / 3 * np.cos(angle))
    rows = "".join(f"{x} {z}\n" for x, z in zip(r, 2 / 3 * np.sin(angle) / r, strict=True))
    contour = flumen.folder / flumen.write("wall.txt", f"401\n{rows}")
    mesh = {"geometry": "torus", "contour": str(contour), "generator": "gmsh", "size": "0.04 + 0.05*(1 - abs(z))"}
    run = flumen.run(case("solovev"), {"linear": {}, "time.steps": 0, "mesh": mesh}, ranks=2)
    assert 150 < results(run)["vertices"] < 300
    assert solovev_error(run, 0.3) < 1e-5
    flumen.resume(run, {"time.steps": 1}, environment={"PATH": ""})  # the checkpoint holds the mesh
    assert run.summary["steps"] == 1
