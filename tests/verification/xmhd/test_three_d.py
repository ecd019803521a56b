"""Nonlinear runs on wedges."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from support.program import PROGRAM, Flumen, overrides
from support.xmhd import assert_same, case, points, results

COARSE = {"mesh.cells": [3, 8]}
STRONG = COARSE | {
    "poincare.lines": 0,
    "initial.stream_function": "0.01*x*cos(phi/R0)*(1 - x^2 - z^2)^2",
    "time": {"dt": 0.5, "steps": 3},
    "solves.tolerance": 1e-11,
    "probe": {"name": "p", "at": [0.2, 0.1, 2.5]},
    "output": {"phi": 7},
}


def grow_from_mode(flumen, name, settings, more, dt):
    """The linear run's growth rate, and the series of a 3D run that starts with its mode."""
    linear = flumen.run(case(name), settings)
    steps = {"linear": {}, "equilibrium.frozen": True, "time": {"dt": dt, "steps": 5}, "series.steps": 1}
    run = flumen.run(case(name), settings | steps | more, "--from", linear.path)
    return results(linear)["growth_rate"], run.series


def rate_of(energy, dt):
    return np.log(energy[-1] / energy[-2]) / (2 * dt)


@pytest.mark.parametrize(("scheme", "dt"), [("bdf2", 2), ("split", 0.25)])
def test_a_small_kink_grows_as_the_single_harmonic_does(flumen, size, scheme, dt):
    cells = {"mesh.cells": size([4, 10], [10, 32])}
    rate, series = grow_from_mode(flumen, "kink", cells, {"mesh.planes": size(4, 8), "time.scheme": scheme}, dt)
    assert rate_of(series["kinetic_energy_n1"], dt) == pytest.approx(rate, rel=0.01)
    assert sum(series[f"{part}_energy_n1"][0] for part in ("kinetic", "poloidal", "toroidal")) == pytest.approx(
        1e-10, rel=0.03
    )
    assert series["kinetic_energy"] == pytest.approx(series["kinetic_energy_n1"], rel=2e-3)
    assert series["kinetic_energy_n2"][-1] < 1e-6 * series["kinetic_energy_n1"][-1]


@pytest.mark.full
def test_a_manufactured_solution_converges(tmp_path, size):
    program = Flumen(tmp_path, str(Path(PROGRAM).with_name("xmhd_tests")))
    output = program("--gtest_filter=*OnWedges", environment={"FLUMEN_MANUFACTURED_SIZE": size("3", "4")})
    print(output)
    assert "3D, B: error" in output


@pytest.mark.full
@pytest.mark.parametrize("scheme", ["bdf2", "split"])
def test_steps_are_of_second_order(flumen, scheme):
    settings = {
        "linear": {},
        "mesh": {"lower": [0, 0], "upper": ["2*pi", "2*pi"], "periodic": ["x", "z"], "cells": [3, 3], "planes": 3},
        "mesh.length": "2*pi",
        "physics": {"d": 0.1, "eta": 0.01, "mu": 0.01},
        "initial": {
            "stream_function": "0.2*cos(x + phi)",
            "psi": "0.2*sin(z)",
            "flow_potential": "0.1*sin(x + z - phi)",
        },
    }

    def velocity(steps):
        time = {"time": {"dt": 0.4 / steps, "steps": steps, "scheme": scheme}, "poincare.lines": 0}
        return points(flumen.run(case("wave"), settings | time))["velocity_x"]

    coarse, middle, fine = map(velocity, (8, 16, 32))
    assert np.log2(np.linalg.norm(coarse - middle) / np.linalg.norm(middle - fine)) > 1.9


@pytest.mark.parametrize("scheme", ["bdf2", "split"])
@pytest.mark.parametrize("planes", [1, pytest.param(3, marks=pytest.mark.full)])
def test_steps_are_of_second_order_inside_a_round_wall(flumen, scheme, planes):
    """A formula's projection rings faintly in the mesh's fastest waves, so the steps must resolve those."""
    settings = STRONG | {"mesh.planes": planes}
    if planes == 1:
        mesh = {"length": "2*pi*R0", "wall": ["cos(angle)", "sin(angle)"], "cells": [3, 8]}
        settings = {"mesh": mesh, "initial.stream_function": "0.01*x*(1 - x^2 - z^2)^2", "solves.tolerance": 1e-11}

    def velocity(steps):
        time = {"time": {"dt": 0.01 / steps, "steps": steps, "scheme": scheme}}
        return points(flumen.run(case("kink_3d"), settings | time))["velocity_x"]

    coarse, middle, fine = map(velocity, (4, 8, 16))
    assert np.log2(np.linalg.norm(coarse - middle) / np.linalg.norm(middle - fine)) > 1.9


def test_a_solve_that_needs_too_many_iterations_stops_the_run(flumen):
    settings = overrides(STRONG | {"solves.most_iterations": 1})
    assert "did not converge" in flumen("run", case("kink_3d"), "--out", "stopped", *settings, status=1)


def test_split_steps_resume_on_other_ranks(flumen):
    split = STRONG | {"time.scheme": "split"}
    run = flumen.run(case("kink_3d"), split | {"time.steps": 1}, ranks=2)
    flumen.resume(run, {"time.steps": 3})
    assert_same(flumen.run(case("kink_3d"), split), run)


@pytest.mark.full
def test_half_a_torus_holds_a_mode_with_two_periods(flumen):
    more = {"mesh.planes": 5, "mesh.symmetry": 2}
    rate, series = grow_from_mode(flumen, "solovev", {"mesh.cells": [5, 16], "linear.near": [1.2, 0]}, more, 0.04)
    assert rate_of(series["kinetic_energy_n2"], 0.04) == pytest.approx(rate, rel=0.03)


def test_a_large_alfven_wave_travels_unchanged(flumen):
    """v = -b along a uniform field is exact at any amplitude."""
    wave = "0.2*cos(x + 0.7*phi)"
    settings = {
        "linear": {},
        "constants.d": 0,
        "mesh": {"lower": [0, 0], "upper": ["2*pi", 2], "periodic": ["x", "z"], "cells": [8, 3], "planes": 6},
        "mesh.length": "2*pi/0.7",
        "model.fields": "two",
        "initial": {"psi": wave, "stream_function": f"-{wave}"},
        "time": {"dt": 0.1, "end": 2, "scheme": "theta"},
        "probe": [{"name": "p", "at": [1, 0.5, 2]}, {"name": "q", "at": [4, 0.5, -1]}],
        "output": {"phi": 3},
    }
    run = flumen.run(case("wave"), settings)

    def field_z(x, phi, time):
        return -0.2 * np.sin(x + 0.7 * (phi - time))

    series, shown = run.series, points(run)
    assert series["p.field_z"] == pytest.approx(field_z(1, 2, series["time"]), abs=2e-3)
    assert series["q.field_z"] == pytest.approx(field_z(4, -1, series["time"]), abs=2e-3)
    assert shown["field_z"] == pytest.approx(field_z(shown["x"], 3, 2), abs=2e-3)
    with h5py.File(run.snapshots[-1]) as file:
        x = file["flumen/vertices"][:, :1]
        slopes = file["flumen/unknowns/psi_dphi"][:, 1].reshape(-1, 6)
    assert slopes == pytest.approx(-0.14 * np.cos(x + 2 * np.pi * np.arange(6) / 6 - 1.4), abs=2e-3)


def test_an_axisymmetric_state_goes_on_as_in_two_dimensions(flumen):
    gem = {
        "mesh.cells": [4, 5],
        "constants.d": 1,
        "time": {"dt": 0.1, "steps": 2},
        "solves.tolerance": 1e-12,
        "probe": [],
    }
    flat = flumen.run(case("gem"), gem)
    run = flumen.run(case("gem"), gem | {"mesh.planes": 3})
    assert_same(flat, run)
    back = flumen.run(case("gem"), gem | {"time.steps": 0}, "--from", run.path)
    assert points(back)["psi"] == pytest.approx(points(flat)["psi"], abs=1e-8)


def test_ranks_restarts_and_preconditioners_change_nothing(flumen):
    alone = flumen.run(case("kink_3d"), STRONG)
    assert alone.series["kinetic_energy_n2"][-1] > 1e-7 * alone.series["kinetic_energy_n1"][-1]
    run = flumen.run(case("kink_3d"), STRONG | {"time.steps": 1, "solves.preconditioner": "planes"}, ranks=3)
    flumen.resume(run, {"time.steps": 3, "solves.preconditioner": "both"}, ranks=2)
    assert_same(alone, run)


def test_teams_of_ranks_share_a_toroidal_number(flumen):
    """Three planes have two numbers, so two ranks factor each, and the fifth none."""
    settings = STRONG | {"mesh.cells": [2, 6], "mesh.planes": 3, "time.steps": 1, "poincare": {"lines": 3, "turns": 2}}
    alone, run = (flumen.run(case("kink_3d"), settings, ranks=ranks) for ranks in (1, 5))
    assert_same(alone, run)
    assert np.concatenate(section(run)) == pytest.approx(np.concatenate(section(alone)), abs=1e-8)
    with h5py.File(alone.snapshots[-1]) as first, h5py.File(run.snapshots[-1]) as second:
        for name, values in first["flumen/unknowns"].items():
            assert second["flumen/unknowns"][name][:] == pytest.approx(values[:], abs=1e-8), name


@pytest.mark.full
def test_from_carries_a_state_to_more_planes(flumen):
    parent = flumen.run(case("kink_3d"), STRONG)
    child = flumen.run(case("kink_3d"), STRONG | {"mesh.planes": 8, "time.steps": 0}, "--from", parent.path)
    for name in ("psi", "velocity_x", "p.pressure", "kinetic_energy_n1"):
        found, wanted = ((points(run) | run.series)[name][-1] for run in (child, parent))
        assert found == pytest.approx(wanted, rel=1e-6, abs=1e-12), name


@pytest.mark.full
@pytest.mark.parametrize("saturates", [False, True])
def test_the_balances_of_a_strong_kink(flumen, size, saturates):
    settings = STRONG | {"equilibrium.frozen": False, "physics.heating": True}
    if saturates:
        settings |= {
            "mesh.cells": size([4, 14], [7, 20]),
            "mesh.planes": size(4, 8),
            "time": {"dt": 3, "end": 240, "scheme": "split"},
        }
    else:
        settings |= {"mesh.cells": [5, 14], "time": {"dt": 0.25, "steps": 20, "scheme": "theta"}}
    series = flumen.run(case("kink_3d"), settings).series
    assert not saturates or series["poloidal_energy_n1"][-1] < 0.5 * series["poloidal_energy_n1"].max()
    for name in ("mass", "toroidal_flux"):
        assert series[name] == pytest.approx(series[name][0], rel=1e-9)
    assert np.ptp(series["energy"]) < 0.01 * np.ptp(series["poloidal_energy"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mesh.planes": 2}, "mesh.planes"),
        ({"linear.n": 1, "time.scheme": "bdf2"}, "is for nonlinear runs"),
        ({"linear.n": 1}, "cannot be split"),
        ({"probe": {"name": "p", "at": [0, 0]}}, "must be three numbers"),
        ({"mesh.symmetry": 2}, "mesh.symmetry"),
    ],
)
def test_a_bad_case_is_refused(flumen, settings, cause):
    assert cause in flumen.refusal(case("kink_3d"), settings)


def test_a_mode_that_the_planes_cannot_hold_is_refused(flumen):
    linear = flumen.run(case("kink"), COARSE | {"linear": {"n": 3, "near": [0, 0.5]}})
    assert "too few for the 3 periods" in flumen.refusal(case("kink_3d"), COARSE, "--from", linear.path)
    longer = COARSE | {"mesh.length": 20}
    assert "must hold a whole number" in flumen.refusal(case("kink_3d"), longer, "--from", linear.path)


def section(run):
    line, x, z = np.loadtxt(run.path / "tables/poincare.csv", delimiter=",", skiprows=1).T
    return [(x + 1j * z)[line == n] for n in np.unique(line)]


def test_field_lines_turn_by_the_safety_factor(flumen):
    settings = {"mesh.cells": [8, 24], "time.steps": 0, "poincare": {"lines": 6, "turns": 5}, "model.fields": "two"}
    settings |= {"physics": {}, "wall": {}}
    lines = section(flumen.run(case("kink_3d"), settings, ranks=2))
    assert len(lines) == 6
    for line in lines:
        q = 0.7 * (1 + 2 * abs(line[0]) ** 2)
        assert line == pytest.approx(line[0] * np.exp(-2j * np.pi * np.arange(6) / q), abs=3e-3)


def test_field_lines_keep_the_helical_flux_of_an_island(flumen):
    """In a slab, psi(x + k phi, z) - k F z is constant along the field."""
    wave = "0.002*cos(x + 0.1*phi)*(1 - z^2)"
    settings = {
        "linear": {},
        "constants.d": 0,
        "mesh": {"lower": [0, -1], "upper": ["2*pi", 1], "periodic": "x", "cells": [8, 4], "planes": 8},
        "mesh.length": "20*pi",
        "model.fields": "two",
        "equilibrium.psi": "0.1*z + 0.05*z^2",
        "initial": {"psi": wave},
        "time": {"steps": 0},
        "poincare": {"lines": 4, "turns": 20, "start": [3.14, 0, 3.14, 0.6]},
    }
    lines = section(flumen.run(case("wave"), settings))
    for line in lines:
        assert len(line) == 21
        assert np.ptp(0.05 * line.imag**2 + 0.002 * np.cos(line.real) * (1 - line.imag**2)) < 2e-5
    assert lines[0].imag.min() < -0.05 < 0.05 < lines[-1].imag.min()
