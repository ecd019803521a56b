import numpy as np
import pytest

from support.cases import island
from support.program import example
from support.riemann import exact_density


def test_sod(flumen):
    run = flumen.run(example("sod"), {"mesh.cells": [64, 16], "mesh.block": 8, "time.local_levels": 2, "output": {}})
    cells = run.cells()
    exact = exact_density((cells.x[0] - 0.5) / 0.2, (1, 0, 1), (0.125, 0, 0.1), 1.4)
    assert cells.mean(np.abs(cells["density"] - exact)) < 2.5e-3
    assert run.summary["results"]["redone_steps"] < 0.1 * run.summary["steps"]
    assert run.drift("mass") < 1e-12


def test_sound(flumen, size):
    errors = []
    for n in size((16, 32), (64, 128)):
        cells = flumen.run(example("sound"), {"constants.n": n, "time.local_levels": 1} | island(3)).cells()
        errors.append(cells.mean(np.abs((cells["density"] - 1) / 1e-6 - np.sin(2 * np.pi * cells.x.sum(axis=0)))))
    assert np.log2(errors[0] / errors[1]) > 1.8
    assert errors[1] < size(8e-3, 6e-4)


@pytest.mark.full
@pytest.mark.parametrize("dual_energy", [False, True])
def test_sedov(flumen, size, dual_energy):
    finest = size(64, 256)
    settings = {"mesh.cells": [finest // 4] * 3, "mesh.levels": 2, "mesh.block": size(4, 8), "time.local_levels": 2}
    settings |= {"scalar": {"name": "dye", "initial": 0.3}, "hydro.dual_energy": dual_energy, "output": {}}
    run = flumen.run(example("sedov"), settings)
    cells = run.cells()
    shell = (np.linalg.norm(cells.x, axis=0) * finest).astype(int)
    density = np.bincount(shell, cells.volume * cells["density"]) / np.maximum(np.bincount(shell, cells.volume), 1e-99)
    behind = 1.15167 * 0.05**0.4 * finest - np.argmax(density) - 0.5
    assert abs(behind) < size(1, 2)
    assert max(run.drift("mass"), run.drift("energy"), run.drift("dye_mass")) < 1e-12
    assert np.abs(cells["dye"] - 0.3).max() < 1e-12


def test_a_step_that_outruns_its_limit_is_taken_again(flumen):
    """Gas that starts at rest behind a strong jump soon moves faster than any sound did."""
    jump = {"initial.pressure": "x < jump ? 1000 : 0.01", "time.end": 0.003, "output": {}, "mesh.cells": [32, 8]}
    local = flumen.run(example("sod"), jump | {"time.local_levels": 2})
    assert local.summary["results"]["redone_steps"] > 0
    assert local.series["kinetic_energy"][-1] == pytest.approx(
        flumen.run(example("sod"), jump).series["kinetic_energy"][-1], rel=0.02
    )
    assert local.drift("energy") < 1e-10


@pytest.mark.full
def test_the_load_is_even_by_cost(flumen):
    settings = {"time.steps": 10, "output.enabled": False, "mesh.block": 4, "time.local_levels": 2}
    assert flumen.run(example("sedov"), settings, ranks=3).summary["results"]["load_imbalance"] < 0.05


def test_waves_may_not_outrun_the_mesh(flumen):
    assert "set mesh.buffer" in flumen.refusal(example("sod"), {"mesh.levels": 5, "time.local_levels": 5})
