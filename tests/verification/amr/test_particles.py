import os
import subprocess

import numpy as np
import pytest

from support.cosmos import DOUBLE, particles, region, slow
from support.program import example

BINARY = example("binary")


def table(flumen, header, rows):
    text = "\n".join([header, *(",".join(map(repr, map(float, row))) for row in rows)])
    return str(flumen.folder / flumen.write("particles.csv", text))


@pytest.mark.parametrize("kernel", ["cic", "ngp"])
def test_a_lone_particle_feels_no_force(flumen, size, kernel):
    n = size(32, 128)
    family = {"name": "one", "kernel": kernel, "table": table(flumen, "x,y,z,mass", [(0.3371, -1.99, 1.2345, 1)])}
    case = {"constants.n": n, "mesh.boundary": "periodic", "self_gravity.tolerance": 1e-10, "particles": family}
    found = particles(flumen.run(BINARY, case | {"time": {"end": 1e-4}}), "one")
    pull = np.linalg.norm([found[f"velocity_{axis}"] for axis in "xyz"]) / 1e-4
    print(pull * (4 / n) ** 2)
    assert pull < 1e-8 * (n / 4) ** 2


@pytest.mark.parametrize(("boundary", "ranks"), [("periodic", 2), ("outflow", 1)])
def test_forces_are_equal_and_opposite_across_jumps(flumen, boundary, ranks):
    """Isolated walls spoil that a little, since they hold the continuum's potential and not the grid's."""
    rows = [(0.03, 0.11, -0.07, 1), (-0.2, 0.3, 0.15, 0.4), (0.5, -0.04, 0.21, 0.7)]
    family = {"name": "few", "table": table(flumen, "x,y,z,mass", rows)}
    case = {"mesh.boundary": boundary, "self_gravity.tolerance": 1e-10, "particles": family, "time": {"end": 1e-4}}
    found = particles(
        flumen.run(BINARY, case | region("min(x, y, z) > 0 && max(x, y, z) < 0.5", 2), ranks=ranks), "few"
    )
    momenta = np.array([found[f"velocity_{axis}"] for axis in "xyz"]) * found["mass"]
    print(np.abs(momenta.sum(axis=1)).max() / np.abs(momenta).max())
    assert np.abs(momenta.sum(axis=1)).max() < (1e-8 if boundary == "periodic" else 1e-3) * np.abs(momenta).max()


@pytest.mark.full
@pytest.mark.parametrize(
    ("share", "where"),
    [(0.5, None), (0.5, "x > 0"), (0.5, "min(x, y, z + 0.5) > 0"), (0.2, "min(-x, y, z) > 0"), (0.001, "x > 0.5")],
)
def test_a_binary_keeps_to_kepler(flumen, share, where):
    settings = {"constants.share": share} | (region(where) if where else {})
    found = particles(flumen.run(BINARY, settings), "stars")
    apart = [np.diff(found[axis])[0] for axis in "xyz"]
    print(np.arctan2(apart[1], apart[0]) / (2 * np.pi), apart, np.sum(found["mass"] * found["velocity_x"]))
    assert abs(np.arctan2(apart[1], apart[0])) < 0.03 * 2 * np.pi
    assert np.linalg.norm(apart) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    "pair", [((-1, 1), (1, 1)), ((1, 1), (-1, 0.1)), ((1.25, 1), (-0.5, 0.1)), ((-1.5, 1), (1.5, 1))]
)
def test_newton_holds_far_from_the_centre_of_mass(flumen, pair):
    """What is left is the push of a particle on itself near a wall, which falls as the square of the cell size."""
    (first, _), (second, mass) = pair
    family = {"name": "two", "table": table(flumen, "x,y,z,mass", [(x, 0, 0, m) for x, m in pair])}
    run = flumen.run(BINARY, {"constants.n": 64, "particles": family, "time": {"end": 1e-4}})
    pull = particles(run, "two")["velocity_x"][0] / 1e-4
    print(pull, mass * (second - first) / abs(second - first) ** 3)
    assert pull == pytest.approx(mass * (second - first) / abs(second - first) ** 3, rel=0.05)


def test_a_run_outlives_its_last_particle(flumen):
    family = {"name": "one", "lattice": [1, 1, 1], "mass": 1, "velocity": [1, 0, 0]}
    series = flumen.run(BINARY, {"constants.n": 8, "particles": family, "time": {"end": 5}}).series
    assert (series["time"][-1], series["one_count"][-1]) == (5, 0)


def test_an_unrefined_run_resumes_without_levels(flumen):
    run = flumen.run(BINARY, {"constants.n": 16, "mesh.levels": 1, "time": {"steps": 1}})
    flumen.resume(run, {"mesh.levels": 0, "time.steps": 2})
    assert run.summary["steps"] == 2


def ragged_density(flumen, dimensions, ranks, family):
    boundary = ["reflecting", "periodic", "periodic"][:dimensions]
    case = {
        "mesh": {"upper": [1] * dimensions, "cells": [8] * dimensions, "boundary": boundary},
        "self_gravity": {},
        "particles": {"name": "dust"} | family,
        "time": {"steps": 0, "max_dt": 1},
    }
    spot = region("(x - 0.3)^2 + (y - 0.2)^2 + z^2 < 2 * cell_size^2", 3)
    cells = flumen.run(BINARY, case | spot | DOUBLE, ranks=ranks).cells()
    assert set(cells.level) >= {1, 2, 3}
    return cells


@pytest.mark.parametrize(("dimensions", "ranks"), [(2, 3), slow(3, 3)])
def test_an_even_sea_has_an_even_density_across_jumps_and_at_walls(flumen, dimensions, ranks):
    cells = ragged_density(flumen, dimensions, ranks, {"lattice": [128] * dimensions, "mass": 128.0**-dimensions})
    assert np.allclose(cells["particle_density"], 1, rtol=0, atol=1e-10)


@pytest.mark.parametrize(("dimensions", "ranks"), [(2, 3), (3, 1)])
@pytest.mark.parametrize("kernel", ["cic", "ngp"])
def test_each_cell_gets_its_part_of_each_cloud(flumen, dimensions, ranks, kernel):
    """Against a sum over all pairs of particles and cells."""
    rows = np.random.default_rng(5).uniform(0, 1, (300, dimensions + 1))
    listed = table(flumen, ",".join([*"xyz"[:dimensions], "mass"]), rows)
    cells = ragged_density(flumen, dimensions, ranks, {"table": listed, "kernel": kernel})
    mass = np.zeros(len(cells.level))
    for *x, weight in rows:
        distance = cells.x - np.reshape(x, (-1, 1))
        own = np.all(np.abs(distance) <= cells.size / 2, axis=0)
        width = np.minimum(cells.size[:, own], cells.size) * (1 if kernel == "cic" else 1e-9)
        distance[1:] = (distance[1:] + 0.5) % 1 - 0.5
        low, high = distance - cells.size / 2, distance + cells.size / 2
        low[0, cells.x[0] < cells.size[0]] = -np.inf
        high[0, cells.x[0] > 1 - cells.size[0]] = np.inf
        shares = np.prod(np.clip(high / width, -0.5, 0.5) - np.clip(low / width, -0.5, 0.5), axis=0)
        mass += weight * (shares + own * (1 - shares.sum()))
    assert np.allclose(cells["particle_density"] * cells.volume, mass, rtol=0, atol=1e-12)


def test_particles_fall_bounce_and_leave(flumen):
    rows = [(0.5, 0.5, 0, 1, 7), (0.9, 0.5, 1, 1, 8)]
    case = {
        "mesh": {"upper": [1, 1], "cells": [16, 16], "boundary": ["outflow", "reflecting"]},
        "self_gravity": {},
        "gravity.acceleration": [0, -1],
        "particles": {"name": "balls", "attributes": ["Age"], "table": table(flumen, "X,Y,velocity_x,mass,age", rows)},
        "time": {"end": 1.5, "max_dt": 0.002},
    }
    run = flumen.run(BINARY, case | region("y < 0.3"))
    found = particles(run, "balls")
    assert list(run.series["balls_count"][[0, -1]]) == [2, 1]
    assert found["age"] == [7]
    assert found["y"] == pytest.approx([0.375], abs=0.003)  # half a unit of time after the bounce, at speed 1


@pytest.mark.parametrize("local_levels", [0, 1])
def test_tracers_circle_with_a_vortex(flumen, local_levels):
    """A smooth vortex in balance, with the angular speed exp(-r^2)."""
    case = {
        "mesh": {"lower": [-4, -4], "upper": [4, 4], "cells": [64, 64]},
        "initial": {
            "density": 1,
            "pressure": "5 - exp(-2 * (x^2 + y^2)) / 4",
            "velocity": ["-y * exp(-x^2 - y^2)", "x * exp(-x^2 - y^2)"],
        },
        "particles": {
            "name": "dye",
            "kind": "tracer",
            "lattice": [16, 16],
            "where": "x^2 + y^2 < 2",
            "attributes": ["x0", "y0"],
            "values": ["x", "y"],
        },
        "time": {"end": 2, "local_levels": local_levels},
    }
    found = particles(flumen.run(example("sound"), case | region("x > 0 && x^2 + y^2 < 4")), "dye")
    start = found["x0"] + 1j * found["y0"]
    assert len(start) == 24
    assert np.abs(found["x"] + 1j * found["y"] - start * np.exp(2j * np.exp(-(np.abs(start) ** 2)))).max() < 0.02


@pytest.mark.full
def test_the_mesh_and_the_load_follow_a_crowd(flumen):
    crowd = {"name": "crowd", "lattice": [40] * 3, "mass": 1e-9, "velocity": [1, 0, 0]}
    crowd["displacement"] = [f"-0.9 + 0.2 * {axis} * abs({axis}) - {axis}" for axis in "xyz"]
    case = {"mesh.block": 4, "mesh.levels": 1, "refine.above": 40, "particles": crowd, "time": {"end": 1.5}}
    run = flumen.run(BINARY, case, ranks=3)
    cells = run.cells()
    assert np.mean(cells.x[0][cells.level == 1]) == pytest.approx(0.6, abs=0.2)
    print(run.summary["results"])
    assert run.summary["results"]["load_imbalance"] < 0.05
    assert run.series["crowd_count"][-1] == 40**3


@pytest.mark.readers
@pytest.mark.parametrize(("dimensions", "ranks"), [(3, 2), slow(2, 1)])
def test_yt_finds_the_particles_of_a_plotfile(flumen, dimensions, ranks):
    python = os.environ.get("FLUMEN_READER_PYTHON") or pytest.skip("FLUMEN_READER_PYTHON names no Python with yt")
    family = {"name": "dust", "lattice": [7] * dimensions, "mass": "1 + x", "attributes": ["age"], "values": ["y"]}
    case = {"mesh": {"upper": [1] * dimensions, "cells": [8] * dimensions}, "particles": family, "time": {"steps": 0}}
    run = flumen.run(BINARY, case | region("x < 0.4") | {"output.format": ["vtkhdf", "plotfile"]}, ranks=ranks)
    script = """import sys, yt
data = yt.load(sys.argv[1]).all_data()
x, mass, age = (data["dust", "particle_" + name].d for name in ("position_x", "mass", "age"))
print(sum(x * mass * age))"""
    output = subprocess.check_output([python, "-c", script, run.path / "snapshots/plt_snapshot_00000000"])
    ours = particles(run, "dust")
    assert float(output) == pytest.approx(np.sum(ours["x"] * ours["mass"] * ours["age"]))


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("x,y,z,mass", (0, 0, 3, 1), "particles.csv:2: z = 3 lies outside"),
        ("x,y,z,mass", (0, 0, 0, -1), "particles.csv:2: the mass must not be negative"),
        ("x,y,z,mass,vx", (0, 0, 0, 1, 1), 'has a column "vx"'),
        ("x,y,mass", (0, 0, 1), '"z"'),
    ],
)
def test_a_bad_table(flumen, header, row, message):
    assert message in flumen.refusal(BINARY, {"particles": {"name": "one", "table": table(flumen, header, [row])}})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"particles": []}, "there are no massive particles"),
        ({"particles.stars.mass": "x"}, "negative mass"),
        ({"particles.stars.displacement": [3, 0, 0]}, "outside the domain"),
        ({"particles.stars.kind": "tracer"}, "needs a gas"),
        ({"particles.stars.attributes": ["mass"]}, "is taken"),
        ({"mesh.levels": 1, "refine.criterion": "gradient"}, "looks at the gas"),
        ({"diffusion.viscosity": 1}, "diffusion needs a gas"),
        ({"self_gravity": {}, "particles.stars.velocity": [0, 0, 0]}, "nothing sets the step"),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(BINARY, settings)
