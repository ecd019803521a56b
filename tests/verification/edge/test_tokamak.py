"""Real equilibria: their meshes, the balances, and what must not matter."""

import json

import numpy as np
import pytest

from support.edge import MEAN_FIELD, TURBULENCE, Snapshot, assert_balanced, equilibrium
from support.program import example, overrides

# The X-points inside the wall, and the volume inside the surface at 0.95 of the file's own flux.
MESHES = {
    "tcv_x21_65402": ([[0.76235, -0.41278]], 1.1086, 1 / 0.99987),
    "diiid_145419_lsn": ([[1.30444, -1.22246]], 16.956, 1),
    "compass_13127_limited": ([], 0.38593, 1),
    "sparc_prd_dn": ([[1.54105, -1.12076], [1.54110, 1.12075]], 17.753, 1),
    "sparc_xpt_4x": ([[1.56066, 1.10993], [1.56066, -1.10993], [1.78959, 1.50998], [1.78959, -1.50998]], 16.715, 1),
    "tcv_44826_snowflake": ([[0.78383, -0.12900], [0.76086, -0.23803]], 1.1713, 1 / 1.00576),
}
SMALL_3D = {
    "mesh.cells": [16, 48, 8],
    "time.steps": 20,
    "solves.tolerance": 1e-13,
    "model.polarisation_drift": True,
    "averages.start": 0,
}


def diiid():
    return {
        "equilibrium.file": equilibrium("diiid_145419_lsn"),
        "core": {"power": 2e6, "particles": 1e21},
        "wall.recycling": 0.99,
    }


@pytest.mark.parametrize("drifts", [False, pytest.param(True, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", MESHES)
def test_each_equilibrium_meshes_and_runs(flumen, size, name, drifts):
    settings = {"equilibrium.file": equilibrium(name), "mesh.cells": size([24, 64], [64, 512]), "model.drifts": drifts}
    run = flumen.run(MEAN_FIELD, settings | {"time.steps": 200, "series.steps": 1})
    assert_balanced(run)
    state = Snapshot(run)
    corners = state.mesh["corners"].reshape(-1, 2)
    for x_point in MESHES[name][0]:
        assert np.sum(np.linalg.norm(corners - x_point, axis=1) < 1e-3) >= 6  # 8, but for the wall
    wall = state.table("wall")
    assert np.sum(wall["ions"]) == pytest.approx(run.series["wall_particles"][-1], rel=1e-12)
    assert np.min(wall["ions"]) >= 0
    assert len(state.table("midplane")["psi"]) > 12


@pytest.mark.parametrize("name", MESHES)
def test_the_cells_add_up_to_the_volume(flumen, name):
    _, volume, stated = MESHES[name]
    mesh = {"cells": [8, 128], "core": 0.6, "outer": 0.95 * stated}
    state = Snapshot(flumen.run(MEAN_FIELD, {"equilibrium.file": equilibrium(name), "mesh": mesh, "time.steps": 0}))
    r, z = state.mesh["corners"][state.mesh["neighbours"][:, 0] == -2, :2].T
    hole = np.pi * np.sum((np.roll(z, -1) - z) * (r**2 + r * np.roll(r, -1) + np.roll(r, -1) ** 2) / 3)
    assert np.sum(state.mesh["volume"]) + hole == pytest.approx(volume, rel=0.01)


@pytest.mark.parametrize("neutrals", [{}, {"diffusivity": 500}])
@pytest.mark.parametrize("drifts", [False, True])
def test_each_step_balances(flumen, drifts, neutrals):
    settings = {
        "model": {"drifts": True, "polarisation_drift": bool(neutrals)} if drifts else {},
        "neutrals": neutrals,
        "wall.albedo": "Z < -1.3 ? 0.95 : 1",
        "puff.main.hold_density": 2e19,
    }
    run = flumen.run(MEAN_FIELD, diiid() | settings | {"time.steps": 200, "series.steps": 1})
    assert_balanced(run)
    series = run.series
    assert series["core_power"][1:] == pytest.approx(2e6, rel=1e-9)
    assert series["recycled"][-1] == pytest.approx(0.99 * series["wall_particles"][-1], rel=1e-12)
    assert series["core_particles"][1:] == pytest.approx(1e21, rel=1e-9)
    assert min(series["pumped"][-1], series["radiation"][-1], series["puff"][-1]) > 0
    # The listed storage is the true change of the contents.
    stored = np.sum((series["energy_storage"] * series["dt"])[1:])
    assert series["energy"][-1] - series["energy"][0] == pytest.approx(stored, rel=0.05)


@pytest.mark.full
def test_the_example_nears_a_steady_state_with_a_heat_flux_width(flumen):
    run = flumen.run(MEAN_FIELD)
    last = {name: values[-1] for name, values in run.series.items()}
    assert abs(last["energy_storage"]) < 0.01 * last["core_power"]
    assert abs(last["particle_storage"]) < 0.05 * last["wall_particles"]
    wall = Snapshot(run).table("wall")
    assert np.sum(wall["power"]) == pytest.approx(last["wall_power"] + 13.6 * 1.602176634e-19 * last["wall_particles"])
    assert 1e-3 < run.summary["results"]["lambda_q"] < 3e-2


@pytest.mark.parametrize("ranks", [2, 3, 7])
def test_the_rank_count_does_not_matter(flumen, ranks):
    one, many = (flumen.run(TURBULENCE, SMALL_3D, ranks=count) for count in (1, ranks))
    assert Snapshot(many).difference(Snapshot(one)) < 1e-8
    assert Snapshot(many).table("wall")["heat_load"] == pytest.approx(
        Snapshot(one).table("wall")["heat_load"], rel=1e-6
    )
    assert_balanced(many)


def test_two_ranks_share_a_flux_tube_and_a_third_does_no_harm(flumen):
    settings = {"constants.cells": 20, "time.steps": 20, "solves.tolerance": 1e-13}
    one, many = (flumen.run(example("flux_tube", "edge"), settings, ranks=count) for count in (1, 3))
    assert Snapshot(many).difference(Snapshot(one)) < 1e-8
    assert "at most 10 of those cells a rank" in flumen(
        "check", example("flux_tube", "edge"), "--ranks", "3", *overrides(settings)
    )


def test_teams_share_open_and_closed_surfaces(flumen):
    """With WENO5, which reads the farthest."""
    settings = SMALL_3D | {"mesh.cells": [4, 48, 4], "model.advection": "weno5", "time.steps": 8}
    one, many = (flumen.run(TURBULENCE, settings, ranks=count) for count in (1, 9))
    assert Snapshot(many).difference(Snapshot(one)) < 1e-8
    assert_balanced(many)


def test_an_output_holds_the_chosen_planes(flumen):
    settings = SMALL_3D | {"time.steps": 2}
    whole, some = (Snapshot(flumen.run(TURBULENCE, settings | more)) for more in ({}, {"output.planes": [1, 2, 7]}))
    assert np.array_equal(some["density"], whole["density"][:, [1, 2, 7]])
    assert np.array_equal(some.corners(), whole.corners()[:, [1, 2, 7]])
    assert np.array_equal(some.z, whole.z[:, [1, 2, 7]])
    assert "needs rising numbers from 0 to 7" in flumen.refusal(TURBULENCE, settings | {"output.planes": [8]})


def test_the_wall_s_segments_add_up(flumen):
    segments = [{"name": "divertor", "where": "Z < -1.1"}, {"name": "chamber", "where": "Z >= -1.1"}]
    wall = {"albedo": "Z < -1.3 ? 0.95 : 1", "recycling": "Z < -1.1 ? 0.99 : 0.5", "reflection": 0.6}
    run = flumen.run(MEAN_FIELD, diiid() | {"segment": segments, "wall": wall, "time.steps": 50})
    flumen.resume(run, {"time.steps": 100}, ranks=2)
    assert_balanced(run)
    series, table = run.series, Snapshot(run).table("wall")
    for term in ("wall_particles", "recycled", "pumped", "wall_power"):
        assert series[f"divertor.{term}"] + series[f"chamber.{term}"] == pytest.approx(series[term], rel=1e-12)
    assert series["chamber.wall_particles"][-1] == pytest.approx(np.sum(table["ions"][table["Z"] >= -1.1]))
    assert series["chamber.recycled"] == pytest.approx(0.5 * series["chamber.wall_particles"])
    assert series["chamber.pumped"][-1] == 0 < series["divertor.pumped"][-1]


def test_a_restart_on_other_ranks_does_not_matter(flumen):
    whole, parted = (flumen.run(TURBULENCE, SMALL_3D | {"time.steps": steps}) for steps in (20, 10))
    flumen.resume(parted, {"time.steps": 20}, ranks=2)
    assert Snapshot(parted).difference(Snapshot(whole)) < 1e-8
    assert parted.series["wall_power"] == pytest.approx(whole.series["wall_power"], rel=1e-8)
    for name in ("density_mean", "density_deviation"):
        assert Snapshot(parted).averages[name] == pytest.approx(Snapshot(whole).averages[name], rel=1e-7)


def test_a_resumed_run_averages_anew_or_refuses(flumen):
    settings = {"mesh.cells": [12, 32], "time.steps": 4, "averages.start": 0, "neutrals.model": "none"}
    run = flumen.run(example("mean_field", "edge"), settings | {"wall": {}, "puff": []})
    time, further = run.summary["time"], {"time.steps": 5}
    assert "for a time that has passed" in flumen.resume(run, further | {"averages.start": time / 2}, status=2)
    assert "other fields" in flumen.resume(run, further | {"radiator": {"element": "C", "fraction": 0.01}}, status=2)
    flumen.resume(run, further | {"averages.start": time})
    assert Snapshot(run).averages["density_mean"] == pytest.approx(Snapshot(run)["density"].ravel(), rel=1e-12)


def test_an_axisymmetric_run_in_3d_is_the_one_in_2d(flumen):
    settings = SMALL_3D | {"initial.perturbation": 0, "time.max_dt": 5e-10}
    flat, solid = (Snapshot(flumen.run(TURBULENCE, settings | {"mesh.cells": [16, 48, planes]})) for planes in (1, 8))
    assert solid.difference(flat) < 1e-8


def test_a_mirrored_equilibrium_gives_the_mirrored_plasma(flumen):
    """A half turn about a horizontal axis takes Z to -Z and reverses phi, and with it the field and the current."""
    lines = MEAN_FIELD.with_name("single_null.geqdsk").read_text().splitlines()
    numbers = np.array([float(line[n : n + 16]) for line in lines[1:] if "E" in line for n in range(0, len(line), 16)])
    columns, rows = map(int, lines[0].split()[-2:])
    header, profiles, grid, q, wall = np.split(numbers, np.cumsum([20, 4 * columns, columns * rows, columns]))
    header[[4, 6]] *= -1
    wall[1::2] *= -1
    body = [*header, *profiles, *grid.reshape(rows, columns)[::-1].ravel(), *q, 0, len(wall) // 2, *wall]
    mirrored = flumen.folder / flumen.write("mirrored", "\n".join([lines[0], *map(str, body)]))
    settings = {
        "model.drifts": True,
        "time.steps": 20,
        "solves.tolerance": 1e-13,
        "puff": {"at": [0.6, 0.3], "rate": 0},
    }
    upright = Snapshot(flumen.run(MEAN_FIELD, settings))
    turned = Snapshot(
        flumen.run(
            MEAN_FIELD,
            settings | {"equilibrium": {"file": str(mirrored), "reverse_field": True, "reverse_current": True}},
        )
    )
    order = np.argmin(np.hypot(upright.x - turned.x.T, upright.y + turned.y.T), axis=1)
    del upright.fields["current"]  # it is stored half a cell ahead, which is now behind
    assert turned.difference(upright, order) < 1e-8


def test_turbulence_starts_from_a_coarser_run_in_2d(flumen):
    parent = flumen.run(TURBULENCE, {"time.steps": 50, "mesh.cells": [16, 48], "initial.perturbation": 0})
    child = flumen.run(TURBULENCE, {"mesh.cells": [32, 96, 4], "time.steps": 5}, "--from", parent.path)
    for name in ("particles", "energy"):
        assert child.series[name][0] == pytest.approx(parent.series[name][-1], rel=0.03)
    assert np.std(Snapshot(child)["density"], axis=1).max() > 0
    assert_balanced(child)


def test_a_wedge_is_repeated_in_a_wider_one(flumen):
    parent = flumen.run(TURBULENCE, {"mesh.cells": [8, 32, 4], "mesh.wedges": 2, "time.steps": 0})
    settings = {"mesh.cells": [8, 32, 8], "initial.perturbation": 0, "time.steps": 0}
    child = flumen.run(TURBULENCE, settings, "--from", parent.path)
    density = Snapshot(parent)["density"]
    assert np.array_equal(Snapshot(child)["density"], np.tile(density, 2))
    volume = Snapshot(parent).mesh["volume"]
    expected = np.sqrt(volume @ np.var(density, axis=1) / (volume @ np.mean(density, axis=1) ** 2))
    assert child.series["fluctuation"][0] == pytest.approx(expected)


def test_cold_cells_are_solved_though_they_weigh_nothing_in_the_norm(flumen):
    settings = diiid() | {"initial.electron_temperature": "3 + 200 * (1 + tanh(inside / 0.02))", "time.steps": 150}
    loose, tight = (Snapshot(flumen.run(MEAN_FIELD, settings | {"solves.tolerance": t})) for t in (1e-5, 1e-13))
    assert loose["electron_temperature"] == pytest.approx(tight["electron_temperature"], rel=1e-3)


def test_limited_fluxes_do_not_oscillate_at_third_order(flumen):
    settings = diiid() | {"time": {"order": 3, "cfl": 0.25, "steps": 600}, "initial.electron_temperature": 100}
    run = flumen.run(MEAN_FIELD, settings)
    flumen.resume(run, {"time.steps": 608, "output.steps": 1})
    speeds = np.array([Snapshot(run, n)["velocity"] for n in range(-8, 0)])
    assert np.max(np.abs(np.diff(speeds, 3, axis=0))) < 1e-4 * np.max(np.abs(speeds))


@pytest.mark.full
def test_turbulence_saturates(flumen):
    run = flumen.run(TURBULENCE, {"time.end": 3e-4})
    assert_balanced(run)
    series = run.series
    early, late = (series["fluctuation"][np.abs(series["time"] - middle) < 5e-5] for middle in (1.5e-4, 2.5e-4))
    assert np.min(series["fluctuation"]) < 0.03  # the first noise dies away, and an instability takes over
    assert 0.045 < min(*early, *late) < max(*early, *late) < 0.25  # it halves between bursts
    assert np.mean(late) == pytest.approx(np.mean(early), rel=0.3)


@pytest.mark.parametrize("method", ["gamg", "boomeramg"])
def test_petsc_gives_the_native_result_or_is_refused(flumen, method):
    """PETSc is optional, so a build without it must say so."""
    settings = SMALL_3D | {"time.steps": 5, "solves.most_iterations": 5000}
    probe = flumen.start("check", TURBULENCE, "--set", f"solves.method={method}")
    if "needs a build with PETSc" in probe.communicate()[1]:
        assert probe.returncode == 2
        return
    native, other = (flumen.run(TURBULENCE, settings | {"solves.method": name}, ranks=2) for name in ("native", method))
    assert Snapshot(other).difference(Snapshot(native)) < 1e-8
    assert_balanced(other)


def test_the_benchmark_reports_what_it_ran(flumen):
    small = {
        "mesh.cells": [8, 32, 4],
        "bench": {"on_cpu": [], "spin_up": ["time.steps=3"], "warm_up": 2, "steps": 2, "baselines": []},
    }
    [result] = json.loads(flumen("bench", "edge/turbulence", "--json", *overrides(small)))
    assert 800 < result["cells"] <= 1024
    assert 0 < result["potential_ms"] < result["milliseconds_per_step"]
    assert not list(flumen.folder.iterdir())


def test_a_step_allocates_nothing_and_copies_no_field_to_the_host(flumen):
    bench = {"on_cpu": [], "spin_up": ["time.steps=1"], "warm_up": 2, "steps": 2, "baselines": []}
    few, many = (
        json.loads(
            flumen("bench", "edge/turbulence", "--json", *overrides({"mesh.cells": [8, 32, planes], "bench": bench}))
        )[0]
        for planes in (4, 256)
    )
    assert many["allocations"] == 0
    # Only sums come back, so the bytes of a wait do not grow with the fields.
    assert many["host_bytes"] / many["host_waits"] == pytest.approx(few["host_bytes"] / few["host_waits"], rel=0.4)


def test_a_finer_mesh_starts_without_stairs(flumen):
    settings = {"initial.perturbation": 0, "time.steps": 0}
    parent = flumen.run(TURBULENCE, settings | {"mesh.cells": [10, 64]})
    started, exact = (
        Snapshot(flumen.run(TURBULENCE, settings | {"mesh.cells": [40, 256]}, *more))
        for more in (["--from", parent.path], [])
    )
    slopes = [np.diff(state.table("midplane")["density"])[6:-6] for state in (started, exact)]
    assert slopes[0] == pytest.approx(slopes[1], abs=0.2 * np.max(np.abs(slopes[1])))
