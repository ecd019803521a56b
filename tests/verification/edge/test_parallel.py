"""Flow and heat along the field, against closed forms."""

import numpy as np
import pytest

from support.edge import (
    CHARGE,
    ELECTRON_MASS,
    ION_MASS,
    NO_TRANSPORT,
    TEMPERATURES,
    Snapshot,
    assert_balanced,
    relative_l1,
    run_case,
)
from support.program import example
from support.riemann import exact_density


@pytest.mark.parametrize("masked", [False, True])
def test_sheath_limited_scrape_off_layer(flumen, size, masked):
    cells, half, temperature, source = size(200, 400), 10, 20, 2e22
    sound = np.sqrt(2 * CHARGE * temperature / ION_MASS)
    reach = 1.25 * half if masked else half
    slab = {"lower": [0, -reach, 0], "upper": [1, reach, 1], "field": [0, 1, 0]}
    slab |= {"mask": f"abs(y) > {half}"} if masked else {"boundary": ["periodic", "wall"]}
    run = run_case(
        flumen,
        {
            "mesh": {"cells": [1, round(cells * reach / half)]},
            "slab": slab,
            "model": {"frozen": TEMPERATURES, "currents": True},
            "collisions": {"viscosity": 0},
            "source": {"particles": source},
            "initial": {"density": 1.5 * source * half / sound, "electron_temperature": temperature},
            "time": {"end": 12 * half / sound},
            "series": {"steps": 500},
        },
    )
    state = Snapshot(run)
    x = state.y / half
    root = np.sqrt(1 - x**2)
    assert relative_l1(state["density"], source * half / sound * (1 + root)) < 0.01
    assert relative_l1(state["velocity"] / sound, x / (1 + root)) < 0.01
    drop = -0.5 * np.log(4 * np.pi * ELECTRON_MASS / ION_MASS)
    assert state["potential"][[0, -1], 0] == pytest.approx(drop * temperature, rel=0.01)
    # The electrons follow Boltzmann's relation.
    assert np.ptp(state["potential"] - temperature * np.log(state["density"])) < 0.01 * temperature
    assert_balanced(run)


def test_two_point_model(flumen):
    run = flumen.run(example("flux_tube", "edge"))
    last = {name: values[-1] for name, values in run.series.items()}
    assert last["upstream.density"] == pytest.approx(2e19, rel=0.03)
    assert last["upstream.electron_temperature"] == pytest.approx(79.95, rel=0.03)
    assert last["target.electron_temperature"] == pytest.approx(32.45, rel=0.03)
    # The density halves within the last few cells, so take it at the sheath's face, from the flux.
    sound = np.sqrt(CHARGE * (last["target.electron_temperature"] + last["target.ion_temperature"]) / ION_MASS)
    assert last["wall_particles"] / sound == pytest.approx(2.464e19, rel=0.03)
    assert Snapshot(run).table("wall")["parallel_heat_flux"] == pytest.approx([50e6], rel=0.01)
    assert_balanced(run)


def test_nonlinear_conduction_front(flumen, size):
    density, scale, unit = 1e19, 100, 1e-6  # of the temperature and of the time
    run = run_case(
        flumen,
        {
            "mesh": {"cells": [1, size(256, 512)]},
            "slab": {"lower": [0, -3, 0], "upper": [1, 3, 1], "field": [0, 1, 0], "boundary": ["periodic", "closed"]},
            "model": {"frozen": ["density", "velocity", "ion_temperature"]},
            "collisions": {
                "electron_conductivity": 1.5 * CHARGE * density / (unit * scale**2.5),
                "flux_limit": 0,
                "heat_exchange": 0,
            },
            "initial": {"density": density, "electron_temperature": f"{scale} * max(1e-10, 1 - 5 / 18 * y^2)^0.4"},
            "time": {"end": 3 * unit, "change": 0.2},
        },
    )
    state = Snapshot(run)
    exact = 4 ** (-2 / 9) * np.maximum(0, 1 - 5 / 18 * state.y**2 * 4 ** (-4 / 9)) ** 0.4
    assert relative_l1(state["electron_temperature"] / scale, exact) < 0.01


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("advection", ["weno3", "weno5"])
def test_sod_shock_tube(flumen, size, axis, advection):
    """Two tubes back to back, because z is periodic. The conductivities are negligible."""
    density, temperature, name = 1e19, 10, "xyz"[axis]
    speed = np.sqrt(2 * CHARGE * temperature / ION_MASS)
    along = np.arange(3) == axis
    run = run_case(
        flumen,
        {
            "mesh": {"cells": np.where(along, 2 * size(400, 800), 1).tolist()},
            "slab": {"lower": [-1, -1, -1], "upper": [1, 1, 1], "field": (1.0 * along).tolist()},
            "model": {"advection": advection},
            "collisions": {"viscosity": 0, "electron_conductivity": 1e-12, "ion_conductivity": 1e-12},
            "transport": NO_TRANSPORT,
            "initial": {
                "density": f"{density} * (abs({name}) < 0.5 ? 1 : 0.125)",
                "electron_temperature": f"{temperature} * (abs({name}) < 0.5 ? 1 : 0.8)",
            },
            "time": {"end": 0.2 / speed},
        },
    )
    state = Snapshot(run)
    x = getattr(state, name).ravel()
    exact = exact_density((np.abs(x) - 0.5) / 0.2, (1, 0, 1), (0.125, 0, 0.1), 5 / 3)
    assert relative_l1(state["density"].ravel() / density, exact) < 0.01
    assert max(run.drift("particles"), run.drift("energy")) < 1e-12
