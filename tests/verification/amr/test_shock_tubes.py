import numpy as np
import pytest

from support.program import example
from support.riemann import exact_density, star_state

SOD = ((1, 0, 1), (0.125, 0, 0.1))
PARTING = ((1, -2, 0.4), (1, 2, 0.4))


def tube(states, finest, levels=0, axis=0, dimensions=2):
    def along(value, across):
        return [value if n == axis else across for n in range(dimensions)]

    def jump(n):
        return f"{'xyz'[axis]} < 0.5 ? {states[0][n]} : {states[1][n]}"

    base = finest >> levels
    return {
        "mesh": {
            "upper": along(1, 8 / base),
            "cells": along(base, 8),
            "levels": levels,
            "boundary": along("outflow", "periodic"),
        },
        "initial": {"density": jump(0), "velocity": along(jump(1), 0), "pressure": jump(2)},
        "probe.plateau.at": along(0.8, 0),
        "output": {"format": "vtkhdf"},
    }


def density_error(run, states, axis=0):
    cells = run.cells()
    return cells.mean(np.abs(cells["density"] - exact_density((cells.x[axis] - 0.5) / cells.time, *states, 1.4)))


def test_the_exact_solver_gives_the_published_values():
    assert star_state(*SOD, 1.4) == pytest.approx((0.30313, 0.92745), abs=1e-5)
    assert exact_density(np.array([0.5, 1.5]), *SOD, 1.4) == pytest.approx([0.42632, 0.26557], abs=1e-5)
    assert star_state(*PARTING, 1.4)[0] == pytest.approx(0.001894, abs=1e-6)


def test_the_example_runs_as_it_stands(flumen):
    run = flumen.run(example("sod"))
    last = {name: values[-1] for name, values in run.series.items()}
    assert last["time"] == 0.2
    assert last["plateau.density"] == pytest.approx(0.26557, rel=1e-3)
    assert last["plateau.pressure"] == pytest.approx(0.30313, rel=1e-3)
    assert last["plateau.velocity_x"] == pytest.approx(0.92745, rel=1e-3)
    assert last["momentum_x"] == pytest.approx(0.9 * 0.2 * 0.25, rel=1e-12)  # the pressures at the two ends
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12
    assert density_error(run, SOD) < 1.5e-3


@pytest.mark.parametrize("levels", [0, 2])
@pytest.mark.parametrize(("dimensions", "axis"), [(2, 0), (2, 1), (3, 0), (3, 1), (3, 2)])
def test_sod(flumen, size, dimensions, axis, levels):
    run = flumen.run(example("sod"), tube(SOD, size(256, 4096), levels, axis, dimensions))
    assert density_error(run, SOD, axis) < size(2.5e-3, 4e-4)
    assert run.series[f"plateau.velocity_{'xyz'[axis]}"][-1] == pytest.approx(0.92745, rel=3e-3)
    assert run.series["floored_cells"][-1] == 0
    assert len(set(run.cells().level)) == levels + 1


@pytest.mark.parametrize("levels", [0, 2])
@pytest.mark.parametrize(("dimensions", "axis"), [(2, 0), (3, 2)])
def test_parting_streams_need_no_floors(flumen, size, dimensions, axis, levels):
    run = flumen.run(example("sod"), tube(PARTING, size(256, 4096), levels, axis, dimensions))
    assert density_error(run, PARTING, axis) < size(2.5e-3, 6e-4)
    assert run.series["floored_cells"][-1] == 0
    assert run.cells()["pressure"].min() == pytest.approx(0.001894, abs=size(1.5e-3, 2e-5))


def test_waves_cross_a_fixed_level_jump(flumen):
    refine = {"refine": {"criterion": "region", "where": "abs(x - 0.55) < 0.1"}}
    run = flumen.run(example("sod"), tube(SOD, 512, levels=1) | refine)
    assert density_error(run, SOD) < 2.5e-3
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12


@pytest.mark.parametrize("scheme", ["hancock", "rk2"])
@pytest.mark.parametrize("riemann", ["hllc", "hll"])
@pytest.mark.parametrize("limiter", ["mc", "minmod"])
def test_every_scheme_converges(flumen, scheme, riemann, limiter):
    choice = {"time.scheme": scheme, "hydro.riemann": riemann, "hydro.limiter": limiter}
    coarse, fine = (density_error(flumen.run(example("sod"), tube(SOD, n, 1) | choice), SOD) for n in (128, 512))
    assert fine < 3e-3
    assert np.log(coarse / fine) / np.log(4) > 0.67  # a contact converges at order 2/3 or better


def test_only_hllc_holds_a_contact_at_rest(flumen):
    contact = ((1, 0, 1), (0.125, 0, 1))
    hllc, hll = (flumen.run(example("sod"), tube(contact, 64) | {"hydro.riemann": name}) for name in ("hllc", "hll"))
    assert density_error(hllc, contact) < 1e-14
    assert density_error(hll, contact) > 1e-3
