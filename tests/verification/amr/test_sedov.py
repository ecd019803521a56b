import numpy as np
import pytest

from support.cases import AT_END
from support.program import example, reference_file

RADIUS = 1.15167 * 0.05**0.4
UNIFORM_SCALAR = {"scalar": {"name": "dye", "initial": 0.3}}


def blast(flumen, finest, levels, settings=None):
    mesh = {"mesh.cells": [finest >> levels] * 3, "mesh.levels": levels}
    return flumen.run(example("sedov"), mesh | AT_END | {"output.fields": ["density"]} | (settings or {}))


def profile(cells, finest):
    """The radii and mean densities of shells one finest cell thick."""
    shell = (np.linalg.norm(cells.x, axis=0) * finest).astype(int)
    volume = np.bincount(shell, cells.volume)
    filled = volume > 0
    mass = np.bincount(shell, cells.volume * cells["density"])
    return (np.flatnonzero(filled) + 0.5) / finest, mass[filled] / volume[filled]


def assert_conserved(run):
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12
    assert run.series["floored_cells"][-1] == 0


@pytest.mark.parametrize("refined", [False, True])
def test_shock_radius_and_energy(flumen, size, refined):
    finest, levels = size((64, 1), (512, 3)) if refined else size((64, 0), (256, 0))
    run = blast(flumen, finest, levels, {"mesh.block": 4} if refined and finest == 64 else {})
    radii, density = profile(run.cells(), finest)
    assert abs(radii[np.argmax(density)] - RADIUS) < size(1, 2) / finest
    assert run.series["energy"][0] == pytest.approx(1, rel=1e-4)
    assert run.series["kinetic_energy"][-1] == pytest.approx(0.2828, rel=size(0.1, 0.03))
    assert_conserved(run)


def test_density_converges_to_the_similarity_solution(flumen, size):
    scaled_radius, scaled_density = np.loadtxt(reference_file("amr/reference/sedov_gamma_5_3.txt"), usecols=(0, 1)).T
    errors = []
    for finest in size((32, 64), (128, 256)):
        cells = blast(flumen, finest, 1).cells()
        exact = np.interp(np.linalg.norm(cells.x, axis=0) / RADIUS, scaled_radius, scaled_density, right=1)
        errors.append(cells.mean(np.abs(cells["density"] - exact)))
    assert errors[1] < size(0.08, 0.03)
    assert errors[1] < 0.7 * errors[0]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"hydro.first_order": "noise(x, y, z + t) > 0.8"},
        {"hydro.first_order": "pressure > 1", "time.scheme": "rk2"},
        {"hydro.first_order": "noise(x, y, z + t) > 0.8", "hydro.dual_energy": True},
    ],
    ids=["plain", "forced-retries", "rk2-retries", "dual-energy-retries"],
)
def test_conservation_on_a_moving_tree(flumen, size, settings):
    more = {"output.fields": "dye", "time.end": size(0.015, 0.002)}
    run = blast(flumen, *size((64, 2), (256, 3)), UNIFORM_SCALAR | more | {"mesh.block": size(4, 8)} | settings)
    assert_conserved(run)
    assert run.drift("dye_mass") < 1e-12
    assert np.abs(run.cells()["dye"] - 0.3).max() < 1e-12
    assert run.series["cells"][-1] > 1.5 * run.series["cells"][0]
    assert run.series["retried_cells"][-1] > 1000 or not settings


def test_an_octant_between_mirrors_is_an_eighth_of_the_whole(flumen):
    short = {"time.end": 0.005, "mesh.block": 4}
    octant = {"mesh.lower": [0, 0, 0], "mesh.cells": [8, 8, 8], "mesh.boundary": "reflecting"}
    whole, eighth = (blast(flumen, 64, 2, short | more).series for more in ({}, octant))
    assert np.array_equal(whole["cells"], 8 * eighth["cells"])
    assert 8 * eighth["kinetic_energy"] == pytest.approx(whole["kinetic_energy"], rel=1e-9)
