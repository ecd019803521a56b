import numpy as np
import pytest

from support.cases import imbalance, island, ragged
from support.program import example, reference_file

BOX = example("orszag_tang")
METHODS = ["ct", "glm"]
LOCAL = {"time.local_levels": 1}
FIELD = np.array([1, np.sqrt(2), 0.5])  # along the wave, and across it
NAMES = ["density", *(f"velocity_{axis}" for axis in "xyz"), "pressure", *(f"magnetic_{axis}" for axis in "xyz")]


def eigenvector(speed):
    """Of the linearised equations for (density, v, p, B) with density 1, p = 0.6 and a sound speed of 1."""
    matrix = np.zeros((8, 8))
    matrix[0, 1] = matrix[1, 4] = matrix[4, 1] = 1
    for n in (1, 2):
        matrix[1, 5 + n] = matrix[5 + n, 1] = FIELD[n]
        matrix[1 + n, 5 + n] = matrix[5 + n, 1 + n] = -FIELD[0]
    speeds, vectors = np.linalg.eig(matrix)
    assert np.abs(speeds - speed).min() < 1e-12
    return vectors[:, np.abs(speeds - speed).argmin()].real


def wave_error(flumen, speed, n, dimensions, settings):
    """Of a wave along the diagonal, after one period; the mean over the amplitude."""
    along = np.array([1, 1, dimensions - 2]) / np.sqrt(dimensions)
    across = np.array([-1, 1, 0]) / np.sqrt(2)
    turn = np.column_stack([along, across, np.cross(along, across)])
    mode = 1e-6 * eigenvector(speed)
    mode[1:4], mode[5:] = turn @ mode[1:4], turn @ mode[5:]
    mean = np.array([1, 0, 0, 0, 0.6, *(turn @ FIELD)])
    phase = "2 * pi * (x + y + z)"
    gas = [f"{mean[n]} + ({mode[n]}) * sin({phase})" for n in range(5)]
    potential = np.cross(along, mode[5:]) / (2 * np.pi * np.sqrt(dimensions))
    case = {
        "mesh": {"upper": [1] * dimensions, "cells": [n] * dimensions},
        "refine": [],
        "initial": {
            "density": gas[0],
            "velocity": gas[1:4],
            "pressure": gas[4],
            "magnetic_field": mean[5:].tolist(),
            "vector_potential": [f"({part}) * cos({phase})" for part in potential],
        },
        "time.end": 1 / (speed * np.sqrt(dimensions)),
        "output": {"format": "vtkhdf"},
    }
    run = flumen.run(BOX, case | settings)
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12
    cells = run.cells()
    shape = np.sin(2 * np.pi * cells.x.sum(axis=0))
    errors = [cells.mean(np.abs(cells[name] - mean[n] - mode[n] * shape)) for n, name in enumerate(NAMES)]
    return np.linalg.norm(errors) / 1e-6


@pytest.mark.parametrize(
    "speed",
    [pytest.param(0.5, marks=pytest.mark.full), pytest.param(1, marks=pytest.mark.full), 2],
    ids=["slow", "alfven", "fast"],
)
@pytest.mark.parametrize("mesh", ["uniform", "jumps", "local"])
@pytest.mark.parametrize("method", METHODS)
def test_oblique_waves(flumen, method, mesh, speed):
    settings = {"uniform": {}, "jumps": island(), "local": island() | LOCAL}[mesh] | {"mhd.divergence": method}
    base = 32 if mesh == "uniform" else 16
    coarse, fine = (wave_error(flumen, speed, n, 2, settings) for n in (base, 2 * base))
    assert np.log2(coarse / fine) > 1.8
    assert fine < (4e-3 if mesh == "uniform" else 2e-2)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        pytest.param({"mhd.divergence": "glm"}, marks=pytest.mark.full),
        pytest.param(island(3), marks=pytest.mark.full),
        pytest.param(island(3) | LOCAL, marks=pytest.mark.full),
    ],
    ids=["ct", "glm", "jumps", "local"],
)
def test_an_alfven_wave_along_the_diagonal_of_a_cube(flumen, size, settings):
    coarse, fine = (wave_error(flumen, 1, n, 3, settings) for n in size((16, 32), (32, 64)))
    assert np.log2(coarse / fine) > 1.8


def tube(flumen, ends, finest, end_time, left, right, axis=0, dimensions=2, levels=0, settings=None):
    """Each side is (density, v, pressure, B), with the vectors' first component along the tube."""

    def along(value, across):
        return [value if n == axis else across for n in range(dimensions)]

    jump = [f"{'xyz'[axis]} < 0 ? {a} : {b}" for a, b in zip(left, right, strict=True)]
    base = finest >> levels
    case = {
        "mesh": {
            "lower": along(ends[0], 0),
            "upper": along(ends[1], 4 * (ends[1] - ends[0]) / base),
            "cells": along(base, 4),
            "levels": levels,
            "boundary": along("outflow", "periodic"),
        },
        "refine": [{"above": 0.005}] if levels else [],
        "initial": {
            "density": jump[0],
            "velocity": np.roll(jump[1:4], axis).tolist(),
            "pressure": jump[4],
            "magnetic_field": np.roll(jump[5:], axis).tolist(),
        },
        "time.end": end_time,
        "output": {"format": "vtkhdf"},
    }
    run = flumen.run(BOX, case | (settings or {}))
    assert run.series["floored_cells"][-1] == 0
    return run.cells()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"axis": 1, "settings": {"mhd.divergence": "glm"}},
        pytest.param({"axis": 2, "dimensions": 3}, marks=pytest.mark.full),
        {"levels": 2},
        {"axis": 1, "levels": 2, "settings": {"time.local_levels": 2}},
    ],
    ids=["x", "y-glm", "z", "jumps", "local"],
)
def test_ryu_jones_2a(flumen, size, options):
    unit = 1 / np.sqrt(4 * np.pi)
    left, right = (
        (1.08, 1.2, 0.01, 0.5, 0.95, 2 * unit, 3.6 * unit, 2 * unit),
        (1, 0, 0, 0, 1, 2 * unit, 4 * unit, 2 * unit),
    )
    cells = tube(flumen, (-0.5, 0.5), size(512, 2048), 0.2, left, right, **options)
    passed = np.searchsorted([-0.9579, 0.2597, 0.5754, 0.9021, 2.2638], cells.x[options.get("axis", 0)] / 0.2)
    error = cells.mean(np.abs(cells["density"] - np.array([1.08, 1.4903, 1.6343, 1.4735, 1.3090, 1])[passed]))
    assert error < size(2.5e-3, 8e-4)


@pytest.mark.parametrize("options", [{}, {"levels": 2}, {"levels": 2, "settings": {"time.local_levels": 2}}])
def test_the_tube_whose_fields_are_not_coplanar(flumen, options):
    x, density = np.loadtxt(reference_file("amr/reference/mhd_tube_exact.dat"), usecols=(0, 1)).T
    sides = (1, 0, 0, 0, 1, 1, 1, 0), (0.2, 0, 0, 0, 0.2, 1, np.cos(3), np.sin(3))
    cells = tube(flumen, (-1.5, 2), 448, 0.4, *sides, **options)
    error = cells.mean(np.abs(cells["density"] - np.interp(cells.x[0], x, density)))
    assert error < 8e-3


def loop(dimensions, base, levels):
    """A weak loop of field that the gas carries across the box, with the mesh following it."""
    potential = f"1e-3 * max(0, 0.3 - sqrt((x - 0.5)^2 + (y - 0.5)^2{' + (z - 0.5)^2' * (dimensions - 2)}))"
    return {
        "mesh": {"upper": [1] * dimensions, "cells": [base] * dimensions, "levels": levels, "block": 4, "buffer": 0},
        "refine": [{"criterion": "region", "where": "magnetic_x + magnetic_y > 1e-3"}] if levels else [],
        "initial": {
            "density": 1,
            "pressure": 1,
            "velocity": [2, 1, 1.5],
            "vector_potential": [potential if dimensions == 3 else 0, 0, potential],
        },
        "time.end": 0.25,
        "output": {"format": "vtkhdf"},
    }


def test_a_loop_gets_no_field_out_of_its_plane(flumen):
    run = flumen.run(BOX, loop(2, 64, 0))
    assert np.abs(run.cells()["magnetic_z"]).max() < 1e-12 * 1e-3
    assert 0.9 < run.series["magnetic_energy"][-1] / run.series["magnetic_energy"][0] < 1


@pytest.mark.parametrize("local_levels", [0, 2])
@pytest.mark.parametrize("problem", ["loop", "vortex", "loop-3d"])
def test_no_divergence_on_three_moving_levels(flumen, size, problem, local_levels):
    case = {
        "loop": loop(2, size(32, 128), 2),
        "vortex": {"constants.n": size(16, 128), "mesh.block": 4, "refine.above": size(0.2, 0.1), "time.end": 0.2},
        "loop-3d": loop(3, size(8, 32), 2) | {"time.end": 0.03},
    }[problem]
    run = flumen.run(BOX, case | {"time.local_levels": local_levels, "series.steps": 1})
    assert len(set(run.series["cells"])) > 3
    assert run.cells().level.max() == 2
    assert run.series["divergence"].max() < 1e-12
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12
    if problem == "loop":
        assert np.abs(run.cells()["magnetic_z"]).max() < 1e-12 * 1e-3


def test_regrids_book_the_field_that_cold_gas_cannot_pay_for(flumen):
    potential = ["0.2 * cos(2 * pi * y)", "0.2 * sin(4 * pi * x)", "0.3 * sin(4 * pi * x) * sin(2 * pi * y)"]
    case = ragged(2, steps=6) | {"hydro.frozen": True, "time.max_dt": 0.01}
    run = flumen.run(
        example("sod"), case | {"initial": {"density": 1, "pressure": 1e-6, "vector_potential": potential}}
    )
    assert run.series["energy_added"][-1] > 1e-6
    assert imbalance(run, "energy") < 1e-13


@pytest.mark.parametrize("dimensions", [2, pytest.param(3, marks=pytest.mark.full)])
def test_no_divergence_at_open_walls(flumen, dimensions):
    walls = {
        "mesh.boundary": [["inlet", "outflow"], "inlet", "outflow"][:dimensions],
        "boundary": {"name": "inlet", "density": 2},
    }
    potential = ["0.1 * y^2", "0.2 * cos(5 * x + z)", "0.3 * sin(4 * x - 3 * y)"]
    run = flumen.run(example("sod"), ragged(dimensions, steps=6) | walls | {"initial.vector_potential": potential})
    assert run.series["divergence"].max() < 1e-12


def test_cleaning_removes_a_monopole(flumen):
    bump = {"density": 1, "pressure": 1, "magnetic_field": ["1 + 0.1 * exp(-50 * ((x - 0.5)^2 + (y - 0.5)^2))", 0, 0]}
    case = {"constants.n": 16, "initial": bump, "time.end": 1} | island()
    assert "vector_potential" in flumen.refusal(BOX, case)
    divergence = flumen.run(BOX, case | {"mhd.divergence": "glm"}).series["divergence"]
    assert divergence[-1] < 0.05 * divergence[0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("wall", ["conducting", "normal"])
def test_a_wall_is_a_mirror(flumen, wall, method):
    """Half of a symmetric periodic box gives what the whole does."""
    odd, even = "sin(2 * pi * y)", "cos(2 * pi * y)"
    first, second = (odd, even) if wall == "conducting" else (even, odd)
    initial = {
        "density": f"1 + 0.3 * {even}",
        "pressure": 1,
        "velocity": [f"{even} * sin(2 * pi * x)", f"0.5 * {odd}", f"0.2 * {even}"],
        "vector_potential": [0, 0, f"0.1 * {first} * cos(2 * pi * x)"],
        "magnetic_field": [0, 0, f"0.3 * {second}"],
    }
    case = {"constants.n": 32, "initial": initial, "mhd.divergence": method, "time.end": 0.1, "mesh.block": 4}
    case |= {"mesh.levels": 1, "refine": {"criterion": "region", "where": "abs(x - 0.5) < 0.1"}}
    case |= {"diffusion": {"resistivity": 1e-3, "viscosity": 1e-3}}
    walls = {"mesh.upper": [1, 0.5], "mesh.cells": [32, 16], "mesh.boundary": ["periodic", "wall"]}
    walls["boundary"] = {"name": "wall", "kind": "reflecting", "magnetic": wall}
    whole, half = (flumen.run(BOX, case | more).series for more in ({}, walls))
    for name in ("energy", "kinetic_energy", "magnetic_energy"):
        assert 2 * half[name] == pytest.approx(whole[name], rel=1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        {"hydro.first_order": "noise(x, y, z + t) > 0.8"},
        {"time.scheme": "rk2", "hydro.riemann": "hll"},
        {"hydro.dual_energy": True, "time.local_levels": 2},
        {"mhd.divergence": "glm", "hydro.first_order": "noise(x, y, z + t) > 0.8"},
    ],
    ids=["retries", "rk2-hll", "dual-energy-local", "glm-retries"],
)
@pytest.mark.parametrize("dimensions", [2, pytest.param(3, marks=pytest.mark.full)])
def test_conservation_on_a_random_tree(flumen, dimensions, settings):
    potential = ["0.1 * sin(2 * pi * y)", "0.2 * cos(2 * pi * x)", "0.1 * sin(2 * pi * (x - y))"]
    more = {"mesh.boundary": "periodic", "initial.vector_potential": potential, "scalar.initial": 0.3, "time.steps": 8}
    run = flumen.run(example("sod"), ragged(dimensions) | more | settings)
    assert max(imbalance(run, "mass"), imbalance(run, "energy"), run.drift("dye_mass")) < 1e-12
    assert np.abs(run.cells()["dye"] - 0.3).max() < 1e-12
    assert run.series["divergence"].max() < 1e-12 or "mhd.divergence" in settings


def test_a_field_is_added_to_a_run_without_one_and_handed_on(flumen):
    plain = flumen.run(example("sod"), {"time.end": 0.02})
    case = {"initial.magnetic_field": [1, 2, 0], "time.steps": 0, "output": {}}
    cells = flumen.run(example("sod"), case, "--from", plain.path).cells()
    assert cells["pressure"] == pytest.approx(plain.cells()["pressure"], rel=1e-12)
    assert np.all(cells["magnetic_y"] == 2)

    parent = flumen.run(BOX, {"constants.n": 16, "time.steps": 5})
    child = flumen.run(BOX, {"constants.n": 16, "time.steps": 5}, "--from", parent.path)
    assert child.cells().has_bits_of(flumen.run(BOX, {"constants.n": 16, "time.steps": 10}).cells())
    assert "another base grid" in flumen.refusal(BOX, {"constants.n": 32}, "--from", parent.path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hydro.riemann": "hllc"}, "take hlld"),
        ({"mhd.damping": 0.1}, "has no effect"),
        ({"mesh.boundary": "reflecting", "initial.magnetic_field": [1, 0]}, "a wall that B crosses"),
        ({"initial.vector_potential": [0, 0, "sqrt(x - 0.5)"]}, "not finite at"),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(BOX, {"constants.n": 16} | settings)


def test_a_field_is_not_lost_at_a_wall_or_by_from(flumen):
    empty = flumen.write("case.toml", 'solver = "amr"')
    gas = {"mesh": {"cells": [8, 8], "upper": [1, 1]}, "initial": {"density": 1, "pressure": 1}, "time.steps": 1}
    plasma = gas | {"initial.magnetic_field": [1, 0, 0], "mhd.divergence": "glm"}
    assert "a wall that B crosses" in flumen.refusal(empty, plasma | {"mesh.boundary": "reflecting"})
    assert "has a magnetic field" in flumen.refusal(empty, gas, "--from", flumen.run(empty, plasma).path)
