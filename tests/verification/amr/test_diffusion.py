import numpy as np
import pytest

from support.cases import imbalance, island
from support.program import ROOT, example

BOX = example("sound")
METHODS = ["explicit", "rkl2", "implicit"]
SINE = "sin(2 * pi * (x + y + z))"


def frozen(n, dimensions, diffusion, end, steps, **initial):
    """With these values the diffusivity of heat is the conductivity."""
    return {
        "mesh": {"upper": [1] * dimensions, "cells": [n] * dimensions},
        "hydro": {"frozen": True, "gamma": 2},
        "diffusion": diffusion,
        "initial": {"density": 1, "pressure": 1} | initial,
        "time": {"end": end, "max_dt": end / steps},
        "output": {"format": "vtkhdf"},
    }


def sine_error(run, diffusivity, norm=np.max):
    """Over what is left of the amplitude."""
    cells = run.cells()
    left = 0.1 * np.exp(-diffusivity * len(cells.x) * 4 * np.pi**2 * cells.time)
    exact = 1 + left * np.sin(2 * np.pi * cells.x.sum(axis=0))
    return norm(np.abs(cells["pressure"] / cells["density"] - exact)) / left


@pytest.mark.parametrize("refined", [False, True])
@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("method", METHODS)
def test_a_sine_in_the_temperature_decays(flumen, size, method, dimensions, refined):
    errors = []
    for n in (32, 64) if dimensions == 2 else size((16, 32), (32, 64)):
        case = frozen(
            n,
            dimensions,
            {"conductivity": 1, "method": method},
            0.01 if dimensions == 2 else 0.002,
            n // 8,
            pressure=f"1 + 0.1 * {SINE}",
        )
        run = flumen.run(BOX, case | (island(dimensions) if refined else {}))
        assert run.drift("energy") < 1e-12
        errors.append(sine_error(run, 1, np.mean))
    assert np.log2(errors[0] / errors[1]) > 1.8
    assert errors[1] < 0.01


@pytest.mark.parametrize("method", METHODS)
def test_a_linear_temperature_is_steady_across_jumps_and_walls(flumen, method):
    case = frozen(16, 2, {"conductivity": 0.7, "method": method}, 0.01, 4, pressure="2 + x - 0.5 * y") | island(
        levels=2
    )
    case |= {"refine.where": "abs(x - y) < 0.1", "mesh.boundary": ["held", ["below", "above"]]}
    case["boundary"] = [
        {"name": "held", "kind": "reflecting", "temperature": "2 + x - 0.5 * y"},
        {"name": "below", "kind": "reflecting", "heat_flux": 0.35},
        {"name": "above", "kind": "outflow", "heat_flux": -0.35},
    ]
    cells = flumen.run(BOX, case).cells()
    assert np.abs(cells["pressure"] - (2 + cells.x[0] - 0.5 * cells.x[1])).max() < 1e-10


@pytest.mark.parametrize("method", METHODS)
def test_the_heat_through_a_wall_is_booked(flumen, method):
    case = frozen(16, 2, {"conductivity": "1 + x", "method": method}, 0.02, 5) | island()
    case |= {"mesh.boundary": ["periodic", ["lit", "reflecting"]]}
    run = flumen.run(BOX, case | {"boundary": {"name": "lit", "kind": "reflecting", "heat_flux": "100 * t"}})
    assert run.series["energy"][-1] - 1 == pytest.approx(50 * 0.02**2, rel=1e-10)
    assert imbalance(run, "energy") < 1e-13


@pytest.mark.parametrize("dimensions", [2, pytest.param(3, marks=pytest.mark.full)])
@pytest.mark.parametrize("divergence", ["ct", "glm"])
@pytest.mark.parametrize("method", METHODS)
def test_a_force_free_field_decays_and_heats_evenly(flumen, method, divergence, dimensions):
    """B = (0, sin kx, cos kx), turned so that k lies along the diagonal of the x-y plane."""
    sine, cosine = "sin(2 * pi * (x + y)) / (4 * pi)", "cos(2 * pi * (x + y)) / (2 * pi * sqrt(2))"
    case = frozen(
        32, dimensions, {"resistivity": 1, "method": method}, 0.005, 5, vector_potential=[f"-{sine}", sine, cosine]
    )
    if dimensions == 3:
        case["mesh"] |= {"upper": [1, 1, 0.25], "cells": [32, 32, 8]}
    case |= island() | {"mhd.divergence": divergence}
    if dimensions == 3:
        case["refine"] = {"criterion": "region", "where": "max(abs(x - 0.5), abs(y - 0.5)) < 0.25 && z < 0.125"}
    run = flumen.run(BOX, case)
    left = np.exp(-2 * 8 * np.pi**2 * 0.005)
    ratio = run.series["magnetic_energy"][-1] / run.series["magnetic_energy"][0]
    assert np.sqrt(ratio / left) == pytest.approx(1, rel=0.01)
    assert run.cells()["pressure"] == pytest.approx(1 + 0.5 * (1 - left), rel=0.02)
    assert run.drift("energy") < 1e-12
    assert run.series["divergence"].max() < 1e-12 or divergence == "glm"


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("direction", "factor"), [((1, -1, 0), 1), ((1, 1, 1), 4 / 3)], ids=["shear", "compression"])
@pytest.mark.parametrize("method", ["auto", "implicit"])
def test_viscosity_damps_oblique_waves(flumen, method, dimensions, direction, factor):
    velocity = [f"{part} * 0.1 * {SINE}" for part in direction[:dimensions]]
    case = frozen(32, dimensions, {"viscosity": 2, "method": method}, 0.003, 3, velocity=velocity, density=2)
    run = flumen.run(BOX, case | island(dimensions))
    rate = -np.log(run.series["kinetic_energy"][-1] / run.series["kinetic_energy"][0]) / (2 * 0.003)
    assert rate == pytest.approx(factor * dimensions * 4 * np.pi**2, rel=0.01)
    assert run.drift("energy") < 1e-12


@pytest.mark.parametrize("method", ["auto", "implicit"])
def test_gas_sticks_to_a_wall_without_slip(flumen, method):
    case = frozen(32, 2, {"viscosity": 1, "method": method}, 0.05, 10, velocity=["sin(pi * y)", 0])
    case |= {"mesh.boundary": ["periodic", "wall"], "boundary": {"name": "wall", "kind": "reflecting", "no_slip": True}}
    run = flumen.run(BOX, case)
    assert run.series["kinetic_energy"][-1] == pytest.approx(0.25 * np.exp(-2 * np.pi**2 * 0.05), rel=2e-3)
    assert run.drift("energy") < 1e-12


@pytest.mark.parametrize("levels", [0, 2])
@pytest.mark.parametrize("method", METHODS)
def test_a_nonlinear_front(flumen, method, levels):
    """Barenblatt's solution of ∂T/∂t = ∂/∂x (T^2.5 ∂T/∂x), from t = 1 to 4."""
    case = frozen(
        128,
        2,
        {"conductivity": "temperature^2.5", "method": method},
        3,
        60,
        pressure="1e-6 + max(0, 1 - 5 / 18 * x^2)^0.4",
    )
    base = 128 >> levels
    case["mesh"] = {
        "lower": [-3, 0],
        "upper": [3, 24 / base],
        "cells": [base, 4],
        "levels": levels,
        "boundary": ["reflecting", "periodic"],
    }
    run = flumen.run(BOX, case)
    cells = run.cells()
    exact = 4 ** (-2 / 9) * np.maximum(0, 1 - 5 / 18 * cells.x[0] ** 2 * 4 ** (-4 / 9)) ** 0.4
    error = cells.mean(np.abs(cells["pressure"] - exact)) / cells.mean(exact)
    assert error < 0.01
    assert run.drift("energy") < 1e-12


def nested(levels, dimensions, block):
    distance = ", ".join(f"abs({axis} - 0.4)" for axis in "xyz"[:dimensions])
    return island(dimensions, levels, block) | {
        "refine": {"criterion": "region", "where": f"max({distance}) < cell_size"}
    }


@pytest.mark.parametrize("dimensions", [2, pytest.param(3, marks=pytest.mark.full)])
def test_twenty_nested_levels(flumen, dimensions):
    case = frozen(32, dimensions, {"conductivity": 1}, 0.008, 5, pressure=f"1 + 0.1 * {SINE}")
    run = flumen.run(BOX, case | nested(20, dimensions, 4))
    results = run.summary["results"]
    assert run.cells().level.max() == 20
    assert results["diffusion_stiffness"] > 1e10
    assert results["multigrid_cycles"] <= 20
    assert sine_error(run, 1) < 0.01
    assert run.drift("energy") < 1e-12


@pytest.mark.parametrize("dimensions", [2, pytest.param(3, marks=pytest.mark.full)])
@pytest.mark.parametrize("term", ["viscosity", "ct", "glm"])
def test_a_vector_on_twenty_nested_levels(flumen, term, dimensions):
    """A shear wave, or a sheet of current, which heats the gas as its own gradient squared."""
    sine, k = "sin(2 * pi * (x + y))", 2 * np.pi * np.sqrt(2)
    if term == "viscosity":
        case = frozen(32, dimensions, {"viscosity": 1}, 0.008, 4, velocity=[f"0.1 * {sine}", f"-0.1 * {sine}", 0])
    else:
        potential = [0, 0, "-0.1 * cos(2 * pi * (x + y)) / (2 * pi)"]
        case = frozen(32, dimensions, {"resistivity": 1}, 0.008, 4, vector_potential=potential)
        case["mhd.divergence"] = term
    run = flumen.run(BOX, case | nested(20, dimensions, 4))
    cells = run.cells()
    phase, left = 2 * np.pi * (cells.x[0] + cells.x[1]), np.exp(-(k**2) * 0.008)
    found = cells["velocity_x" if term == "viscosity" else "magnetic_x"]
    assert run.summary["results"]["diffusion_stiffness"] > 1e10
    assert np.abs(found / (0.1 * left) - np.sin(phase)).max() < (0.01 if term == "viscosity" else 0.03)
    assert np.abs((cells["pressure"] - 1) / (0.01 * (1 - left**2)) - np.cos(phase) ** 2).max() < 0.1
    assert run.drift("energy") < 1e-12
    assert np.abs(run.series["momentum_x"] - run.series["momentum_x"][0]).max() < 1e-15
    assert term != "ct" or run.series["divergence"].max() < 1e-12


@pytest.mark.parametrize("walls", ["periodic", "reflecting", pytest.param("normal", marks=pytest.mark.full), "outflow"])
@pytest.mark.parametrize("varies", [True, pytest.param(False, marks=pytest.mark.full)])
def test_noise_dies_in_implicit_steps(flumen, walls, varies):
    """With coefficients that vary a hundredfold, and steps of up to 1e5 explicit ones."""
    bump = "(sin(pi * x) * sin(pi * y))^2"
    start = {"velocity": ["noise(x, y, 1)", "noise(x, y, 2)", "noise(x, y, 3)"], "density": "1.5 + sin(2 * pi * y)"}
    start["vector_potential"] = [f"0.01 * {bump} * noise(sin(2 * pi * x), sin(2 * pi * y), {n})" for n in range(3)]
    coefficient = "10^sin(2 * pi * (x - y))" if varies else 10
    case = frozen(16, 2, {"viscosity": coefficient, "resistivity": coefficient, "method": "implicit"}, 6, 6, **start)
    case |= island(levels=2) | {"refine.where": "abs(x - y) < 0.1", "mesh.boundary": walls, "series.steps": 1}
    if walls == "normal":
        case["boundary"] = {"name": "normal", "kind": "reflecting", "magnetic": "normal", "no_slip": True}
    run = flumen.run(BOX, case)
    for energy in (run.series["kinetic_energy"], run.series["magnetic_energy"]):
        assert np.all(np.diff(energy) < 1e-15)
        assert energy[-1] < 0.03 * energy[0]
    assert run.drift("energy") < 1e-12
    assert run.series["divergence"].max() < 1e-9


@pytest.mark.parametrize("local_levels", [pytest.param(0, marks=pytest.mark.full), 6])
def test_six_levels_in_moving_gas(flumen, local_levels):
    """An entropy wave, against the exact solution of the linearised equations."""
    k, conductivity, end = 2 * np.pi * np.sqrt(2), 0.02, 0.1
    cooling = conductivity * k**2  # of p by T = p - density, with gamma = 2
    matrix = np.array([[0, k, 0], [0, 0, -k], [cooling, 2 * k, -cooling]])
    rates, modes = np.linalg.eig(matrix)
    density, _, pressure = (modes @ (np.exp(rates * end) * np.linalg.solve(modes, [-1, 0, 0]))).real
    case = frozen(32, 2, {"conductivity": conductivity}, end, 1, density=f"1 - 1e-4 * {SINE}", velocity=[1, 0.5])
    cells = (
        run := flumen.run(BOX, case | nested(6, 2, 4) | {"hydro.frozen": False, "time.local_levels": local_levels})
    ).cells()
    exact = (pressure - density) * np.sin(2 * np.pi * (cells.x.sum(axis=0) - 1.5 * end))
    errors = np.abs((cells["pressure"] / cells["density"] - 1) / 1e-4 - exact)
    assert cells.level.max() == 6
    assert cells.mean(errors) < 0.01
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12


@pytest.mark.full
def test_long_steps_agree_with_explicit_ones(flumen):
    """The benchmark of six levels with stiff conduction."""
    text = (ROOT / "bench/amr/stiff.toml").read_text()
    case = flumen.write("stiff.toml", text[: text.index("[bench]")] + text[text.index("[mesh]") :])
    default, explicit = (
        flumen.run(case, {"output.format": "vtkhdf"} | more) for more in ({}, {"diffusion.method": "explicit"})
    )
    assert explicit.summary["steps"] > 100 * default.summary["steps"]
    ours, theirs = default.cells(), explicit.cells()
    gaps = [
        ours["pressure"] / ours["density"] - theirs["pressure"] / theirs["density"],
        ours["density"] - theirs["density"],
    ]
    assert np.abs(gaps[0]).max() < 0.01 * np.ptp(theirs["pressure"] / theirs["density"])
    assert np.abs(gaps[1]).max() < 0.01 * np.ptp(theirs["density"])


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({"mesh.cells": [400, 4], "mesh.upper": [0.2, 0.004]}, marks=pytest.mark.full),
        pytest.param(island(levels=2), marks=pytest.mark.full),
        island(levels=2) | {"time.local_levels": 2},
    ],
    ids=["uniform", "jumps", "local"],
)
def test_the_thickness_of_a_viscous_shock(flumen, settings):
    """Becker's solution at Mach 3, in the frame of the shock."""
    speed = 3 * np.sqrt(5 / 3)
    velocity = f"({speed} * (2 - tanh(x / 0.008)) / 3)"
    case = {
        "mesh": {"lower": [-0.2, 0], "upper": [0.2, 0.016], "cells": [100, 4], "boundary": ["outflow", "periodic"]},
        "diffusion": {"viscosity": 0.01, "conductivity": 1 / 30},
        "initial": {
            "density": f"{speed} / {velocity}",
            "velocity": [velocity, 0],
            "pressure": f"{speed} / {velocity} * (1 + ({speed}^2 - {velocity}^2) / 5)",
        },
        "time.end": 0.1,
        "output": {"format": "vtkhdf"},
    }
    if "refine" in settings:
        settings = settings | {"refine": {"criterion": "region", "where": "abs(x) < 0.012"}}
    cells = flumen.run(BOX, case | settings).cells()
    x, first = np.unique(cells.x[0], return_index=True)
    thickness = 2 / 3 * speed / np.abs(np.diff(cells["velocity_x"][first]) / np.diff(x)).max()
    assert thickness == pytest.approx(0.016060, rel=0.02)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"diffusion.conductivity": -1}, "not negative"),
        ({"diffusion.conductivity": "x - 0.5"}, "negative or not finite"),
        ({"diffusion.resistivity": 1}, "has no effect"),
        ({"time": {"end": 1}}, "max_dt is missing"),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(BOX, frozen(8, 2, {"conductivity": 1}, 1, 1) | settings)


@pytest.mark.parametrize("method", ["auto", "implicit"])
def test_a_hot_wall_heats_gas_that_is_too_cold_to_conduct(flumen, method):
    """T(x / sqrt(t)) solves (T^2.5 T')' = -s T' / 2, which is integrated back from its front, here at s = 1."""
    s = 1 - np.geomspace(1e-9, 1, 20000)
    temperature = (1.25 * (1 - s[0])) ** 0.4
    flux = temperature / 2
    for here, step in zip(s, np.diff(s), strict=False):
        rise = -step * flux / temperature**2.5
        temperature, flux = temperature + rise, flux + here / 2 * rise
    case = {
        "mesh": {"cells": [64, 4], "upper": [1, 1], "boundary": [["hot", "reflecting"], "periodic"]},
        "hydro": {"frozen": True, "gamma": 2},
        "initial": {"density": 1, "pressure": 1e-4},
        "diffusion": {"conductivity": "temperature^2.5", "method": method},
        "boundary": {"name": "hot", "kind": "reflecting", "temperature": 1},
        "time": {"end": 0.2, "max_dt": 0.002},
    }
    heat = flumen.run(flumen.write("case.toml", 'solver = "amr"'), case).series["energy_added"][-1]
    assert heat == pytest.approx(2 * np.sqrt(0.2) * flux / temperature**2.25, rel=0.03)
