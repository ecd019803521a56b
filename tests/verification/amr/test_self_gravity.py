import numpy as np
import pytest

from support.cases import imbalance
from support.cosmos import DOUBLE, MESHES, region, slow, stepping
from support.program import example

KICK = 1e-7


def sphere(flumen, n, settings, centres=((0, 0, 0),), **options):
    """The cells after a step so short that the velocity is the pull times it."""
    blobs = " + ".join(f"max(0, 1 - (x - {x})^2 - (y - {y})^2 - (z - {z})^2)^2" for x, y, z in centres)
    case = {
        "mesh": {"lower": [-2] * 3, "upper": [2] * 3, "cells": [n] * 3, "boundary": "outflow"},
        "initial": {"density": f"1e-9 + {blobs}", "pressure": 1e-20},
        "time": {"end": KICK},
    }
    run = flumen.run(example("polytrope"), case | DOUBLE | settings, **options)
    cells = run.cells()
    pull, potential = 0, 0
    for centre in centres:
        x = cells.x - np.reshape(centre, (3, 1))
        r = np.linalg.norm(x, axis=0)
        pull = pull - x * np.where(r < 1, 4 * np.pi * (1 / 3 - 2 * r**2 / 5 + r**4 / 7), 32 * np.pi / (105 * r**3))
        inside = 4 * np.pi * (r**2 / 6 - r**4 / 10 + r**6 / 42 - 1 / 6)
        potential = potential + np.where(r < 1, inside, -32 * np.pi / (105 * r))
    found = np.array([cells[f"velocity_{axis}"] for axis in "xyz"]) / KICK
    error = np.sqrt(cells.mean(np.sum((found - pull) ** 2, axis=0)) / cells.mean(np.sum(pull**2, axis=0)))
    return run, error, np.max(np.abs(cells["potential"] / potential - 1))


@pytest.mark.parametrize("levels", [slow(0), 1])
def test_an_isolated_sphere(flumen, size, levels):
    errors = []
    for n in size((32, 64), (64, 128)):
        run, error, potential = sphere(
            flumen, n, region("abs(x - 0.25) < 0.75 && abs(y) < 0.5 && abs(z + 0.5) < 0.5") if levels else {}
        )
        errors.append(error)
    print(errors, potential, run.summary["results"])
    assert errors[1] < 0.01
    assert np.log2(errors[0] / errors[1]) > 1.8
    assert potential < 0.005
    assert run.summary["results"]["poisson_gain_per_cycle"] > 5


def test_the_multipoles_of_a_lopsided_mass(flumen):
    _, error, potential = sphere(flumen, 48, {}, [(0.6, 0.3, -0.2), (-0.5, -0.4, 0.3), (0.1, 0.6, 0.5)])
    print(error, potential)
    assert error < 0.01
    assert potential < 0.004


def test_masses_at_the_ends_of_a_long_box(flumen):
    """No series about their centre converges on the walls, which they touch."""
    box = {
        "mesh.lower": [-4, -1, -1],
        "mesh.upper": [4, 1, 1],
        "mesh.cells": [80, 20, 20],
        "self_gravity.symmetric": True,
    }
    settings, centres = box | region("x > 3.5 && y > 0.5"), [(3, 0, 0), (-2.5, 0, 0)]
    run, error, potential = sphere(flumen, 0, settings, centres)
    print(error, potential)
    assert error < 0.015
    assert potential < 0.005
    assert sphere(flumen, 0, settings, centres, ranks=3)[0].cells().has_bits_of(run.cells())


@pytest.mark.parametrize(
    ("cells", "boundary"), [([24, 20, 12], ["periodic", "reflecting", "periodic"]), ([40, 24], "reflecting")]
)
def test_walls_at_zero_on_any_base_grid(flumen, cells, boundary):
    upper = [n / 32 for n in cells]
    wave = " * ".join(f"sin(2 * pi * {axis} / {length})" for axis, length in zip("xyz", upper, strict=False))
    case = {
        "mesh": {"upper": upper, "cells": cells, "boundary": boundary},
        "self_gravity": {"constant": 1, "walls": "zero"},
        "initial": {"density": f"2 + {wave}", "pressure": 1},
        "probe": [],
        "time": {"steps": 0},
    }
    found = flumen.run(example("jeans"), case | region("x < 0.3", 2) | DOUBLE).cells()
    exact = -(found["density"] - 2) / (np.pi * np.sum(1 / np.square(upper)))
    assert np.max(np.abs(found["potential"] - exact)) < 0.025 * exact.max()


@pytest.mark.parametrize("mesh", MESHES)
@pytest.mark.parametrize("wavelength", [0.5, 2])
def test_jeans(flumen, size, mesh, wavelength):
    rate = 2 * np.pi * np.sqrt(2 * abs(1 - wavelength**2))
    settings = {
        "constants.n": size(64, 512),
        "constants.wavelength": wavelength,
        "time.end": (1.5 + 2 * np.pi * (wavelength < 1)) / rate,
    }
    run = flumen.run(example("jeans"), settings | stepping(mesh, "abs(x - 0.5) < 0.25 && abs(y - 0.4) < 0.2") | DOUBLE)
    cells = run.cells()
    amplitude = 2e6 * cells.mean((cells["density"] - 1) * np.cos(2 * np.pi * cells.x.sum(axis=0)))
    found = (np.arccosh(amplitude) if wavelength > 1 else 2 * np.pi + np.arccos(amplitude)) / cells.time
    print(found / rate - 1)
    assert found == pytest.approx(rate, rel=0.01)
    assert max(imbalance(run, "mass"), imbalance(run, "energy")) < 1e-12


@pytest.mark.parametrize(("above", "level"), [(0.24, 1), (0.26, 0)])
def test_the_jeans_criterion_takes_the_constant_of_self_gravity(flumen, above, level):
    """With c = 1 and G = 16 pi, the Jeans length is four cells."""
    case = {
        "mesh": {"upper": [1, 1], "cells": [16, 16], "levels": 1},
        "hydro.gamma": 2,
        "self_gravity.constant": "16 * pi",
        "initial": {"density": 1, "pressure": 0.5},
        "refine": {"criterion": "jeans", "above": above},
        "time": {"steps": 0},
    }
    assert set(flumen.run(example("jeans"), case | DOUBLE).cells().level) == {level}


def test_round_off_does_not_choose_the_tree_of_a_symmetric_star(flumen):
    def flow(thin):
        settings = {"constants.n": 16, "constants.thin": thin, "time.steps": 2, "self_gravity.tolerance": 1e-12}
        return flumen.run(example("polytrope"), settings | DOUBLE).cells()["velocity_x"]

    assert flow(1e-4 * (1 + 1e-12)) == pytest.approx(flow(1e-4), abs=1e-10)


@pytest.mark.parametrize("mesh", [slow("uniform"), slow("global"), slow("local")])
def test_a_polytrope_rings(flumen, size, mesh):
    n = size(48, 96) // (1 if mesh == "uniform" else 2)
    settings = {"constants.n": n, "series.steps": 1} | stepping(mesh, "x^2 + y^2 + z^2 < 0.7^2")
    series = flumen.run(example("polytrope"), settings).series
    # The best fit of a damped sine on a drifting mean.
    time, depth = series["time"], series["binding_energy"]
    exact = np.sqrt(1.8916 * 4 / np.pi)

    def misfit(rate, damping):
        fading = np.exp(-damping * time)
        basis = np.array([time**0, time, fading * np.sin(rate * time), fading * np.cos(rate * time)])
        return np.linalg.lstsq(basis.T, depth, rcond=None)[1][0]

    _, found = min(
        (misfit(rate, damping), rate) for rate in exact * np.arange(0.5, 1.5, 0.002) for damping in (0, 0.03, 0.1)
    )
    total = series["energy"] + depth
    print(found / exact - 1, total[-1] / total[0] - 1)
    assert found == pytest.approx(exact, rel=0.05)
    assert total[-1] == pytest.approx(total[0], rel=0.05)


@pytest.mark.parametrize(("length", "mass", "time"), [(2**-30, 1, 2**-30), (1, 2**-30, 1), (1, 1, 2**-30)])
def test_units_scaled_by_a_power_of_two_give_the_same_bits(flumen, length, mass, time):
    def run(length, mass, time):
        x, y, speed = f"(x / {length!r})", f"(y / {length!r})", length / time
        dust = {
            "name": "dust",
            "lattice": [5, 3],
            "mass": mass * length**2 / 16,
            "velocity": [speed, f"{speed!r} * {x}"],
        }
        case = {
            "mesh": {"upper": [length, length], "cells": [16, 16]},
            "self_gravity.constant": 3 / (mass * time**2),
            "initial": {"density": f"{mass!r} * (2 + sin(2 * pi * ({x} + {y})))", "pressure": mass * speed**2},
            "particles": dust,
            "time": {"steps": 10},
        }
        return flumen.run(example("jeans"), case | region(f"{x} < 0.3", 2) | DOUBLE).cells()

    plain, scaled = run(1, 1, 1), run(length, mass, time)
    assert np.array_equal(scaled["density"], mass * plain["density"])
    assert np.array_equal(scaled["potential"], (length / time) ** 2 * plain["potential"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mesh.boundary": "outflow"}, "can be isolated only in 3D"),
        ({"mesh.upper": [1, 3]}, "at most twice as long as wide"),
        ({"self_gravity.walls": "zero"}, "no effect"),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(example("jeans"), settings)
