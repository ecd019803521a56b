import json

import numpy as np
import pytest

from support.cases import imbalance
from support.program import example

SHELL = example("shell")
EMPTY = {"gravity": {}, "background": {}, "source": [], "output": {"format": "vtkhdf"}}
WHOLE = {
    "mesh.lower": [0.5, 0, 0],
    "mesh.upper": [1, "pi", "2 * pi"],
    "mesh.boundary": ["reflecting", "reflecting", "periodic"],
}


def patch(where, local_levels=0):
    mesh = {"mesh.levels": 1, "mesh.block": 4, "mesh.buffer": 0, "time.local_levels": local_levels}
    return mesh | {"refine": {"criterion": "region", "where": where}}


WANDERING = "abs(x - 0.75 - 0.2 * sin(30 * t)) < 0.05 && abs(y - 1.2) < 0.5 && z < 2"


@pytest.mark.parametrize("local_levels", [0, 1])
@pytest.mark.parametrize(
    "settings",
    [{"time.steps": 1000}, WHOLE | {"mesh.cells": [8, 8, 8], "time.steps": 40, "initial.magnetic_field": [0, 0, 0]}],
    ids=["2d", "3d-glm"],
)
def test_a_shell_stays_at_rest(flumen, settings, local_levels):
    run = flumen.run(
        SHELL,
        {"constants.n": 8, "initial": {}, "source": [], "output": {}}
        | patch(WANDERING, local_levels)
        | settings
        | {"time.steps": settings["time.steps"] >> local_levels},
    )
    cells = run.cells()
    assert len(set(run.series["cells"])) > 1
    assert max(np.abs(cells[f"velocity_{axis}"]).max() for axis in "xyz") < 1e-12 * np.sqrt(5 / 3 * 0.1)
    assert run.drift("mass") < 1e-13


WAVENUMBER = 3.15118


def gravest_mode(is_3d):
    """Of degree 2, with no gradient at the spheres; in 3D, the one of order 2."""

    def bessel(x):
        return (
            f"((3 / {x}^3 - 1 / {x}) * sin({x}) - 3 * cos({x}) / {x}^2)",
            f"((1 / {x} - 3 / {x}^3) * cos({x}) - 3 * sin({x}) / {x}^2)",
        )

    x = WAVENUMBER * (1 + 1e-20j)  # the imaginary parts are then the derivatives at the outer wall
    slopes = (
        ((3 / x**3 - 1 / x) * np.sin(x) - 3 * np.cos(x) / x**2).imag,
        ((1 / x - 3 / x**3) * np.cos(x) - 3 * np.sin(x) / x**2).imag,
    )
    first, second = bessel(f"({WAVENUMBER} * x)")
    pattern = "sin(y)^2 * cos(2 * z)" if is_3d else "(3 * cos(y)^2 - 1)"
    return f"({first} - ({slopes[0] / slopes[1]}) * {second}) * {pattern}"


@pytest.mark.parametrize(
    "settings",
    [
        {"mesh.cells": [32, 64]},
        {"mesh.cells": [16, 32]} | patch("x > 0.75 && y < 2"),
        {"mesh.cells": [16, 32]} | patch("x > 0.75 && y < 2", 1),
        pytest.param(WHOLE | {"mesh.cells": [16, 32, 64]}, marks=pytest.mark.full),
    ],
    ids=["uniform", "jumps", "local", "3d"],
)
def test_sound_between_rigid_spheres(flumen, settings):
    is_3d = len(settings["mesh.cells"]) == 3
    wave = f"1e-6 * {gravest_mode(is_3d)}"
    case = {"initial": {"density": f"1 + {wave}", "pressure": f"0.6 + {wave}"}, "time.end": 1.7, "series.steps": 1}
    case["probe"] = {"name": "p", "at": [0.7, 1.5, 0.1] if is_3d else [0.7, 1.5]}
    run = flumen.run(SHELL, EMPTY | case | settings)
    time, signal = run.series["time"], run.series["p.pressure"] - 0.6
    crossings = [
        time[n] + (time[n + 1] - time[n]) / (1 - signal[n + 1] / signal[n])
        for n in np.flatnonzero(np.diff(np.sign(signal)))
    ]
    assert np.pi / (crossings[1] - crossings[0]) == pytest.approx(WAVENUMBER, rel=0.005)
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12


def turned(a, b, c):
    """The spherical components of a Cartesian vector."""
    level = f"({a} * cos(z) + {b} * sin(z))"
    return [f"{level} * sin(y) + {c} * cos(y)", f"{level} * cos(y) - {c} * sin(y)", f"{b} * cos(z) - {a} * sin(z)"]


@pytest.mark.parametrize("refined", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_uniform_magnetised_wind_crosses_a_wedge(flumen, refined):
    """Every term of the curvature must cancel the turning of the components."""

    wind = {"density": 1, "pressure": 1, "velocity": turned(0.7, 0.4, 0.9), "magnetic_field": turned(0.3, 1.1, 0.6)}
    wedge = {
        "mesh.lower": [0.5, 0.4, 0],
        "mesh.upper": [1, 1, 0.8],
        "mesh.boundary": "wind",
        "boundary": {"name": "wind"} | wind,
    }
    errors = []
    for n in (8, 16):
        case = EMPTY | wedge | {"mesh.cells": [n] * 3, "initial": wind, "time.end": 0.1}
        cells = flumen.run(SHELL, case | (patch("x < 0.75 && y < 0.7 && z > 0.4") if refined else {})).cells()
        _, y, z = cells.x
        upward = [cells[f"{name}_x"] * np.cos(y) - cells[f"{name}_y"] * np.sin(y) for name in ("velocity", "magnetic")]
        gaps = [
            upward[0] - 0.9,
            upward[1] - 0.6,
            cells["pressure"] - 1,
            cells["velocity_z"] - 0.4 * np.cos(z) + 0.7 * np.sin(z),
        ]
        gaps.append(cells["magnetic_z"] - 1.1 * np.cos(z) + 0.3 * np.sin(z))
        errors.append(np.array([cells.mean(np.abs(gap)) for gap in gaps]))
    assert errors[1].max() < 1e-3
    assert np.log2(errors[0].sum() / errors[1].sum()) > 1.7


def frozen(diffusion, end, steps, **initial):
    case = EMPTY | {"hydro": {"frozen": True, "gamma": 2}, "diffusion": diffusion}
    return case | {"initial": {"density": 1, "pressure": 1} | initial, "time": {"end": end, "max_dt": end / steps}}


@pytest.mark.parametrize("mesh", [{}, patch("x > 0.75 && y < 2"), WHOLE | {"mesh.cells": [8, 32, 32]}])
def test_that_mode_of_the_temperature_decays(flumen, mesh):
    wave = gravest_mode("mesh.cells" in mesh)
    case = frozen({"conductivity": 1}, 0.1, 10, pressure=f"1 + 1e-2 * {wave}") | {"constants.n": 16} | mesh
    before, after = (flumen.run(SHELL, case | more).cells()["pressure"] - 1 for more in ({"time.steps": 0}, {}))
    assert np.abs(after / np.exp(-0.1 * WAVENUMBER**2) - before).max() < 0.02 * np.abs(before).max()


@pytest.mark.parametrize("term", ["viscosity", "resistivity"])
def test_vectors_diffuse_in_a_wedge_as_in_cartesian_space(flumen, term):
    """(Z^2 + X^2, X Y, X^2) has the Laplacian (4, 0, 2), and its divergence the gradient (3, 0, 0)."""
    x, y, z = "(x * sin(y) * cos(z))", "(x * sin(y) * sin(z))", "(x * cos(y))"
    name, rate = ("velocity", [5, 0, 2]) if term == "viscosity" else ("magnetic", [1, 0, 2])
    start = {name.replace("ic", "ic_field"): turned(f"({z}^2 + {x}^2)", f"({x} * {y})", f"{x}^2")}
    wedge = {"mesh.lower": [0.5, 0.4, 0], "mesh.upper": [1, 1, 0.8], "mesh.boundary": "outflow"}
    errors = []
    for n in (8, 16):
        case = frozen({term: 1}, 1e-7, 1, **start) | wedge | {"mesh.cells": [n] * 3}
        before, after = (flumen.run(SHELL, case | more).cells() for more in ({"time.steps": 0}, {}))
        r, theta, phi = after.x
        inner = (abs(r - 0.75) < 0.125) & (abs(theta - 0.7) < 0.15) & (abs(phi - 0.4) < 0.2)
        exact = [eval(part, {"sin": np.sin, "cos": np.cos, "y": theta, "z": phi}) for part in turned(*rate)]
        found = [(after[f"{name}_{axis}"] - before[f"{name}_{axis}"]) / 1e-7 for axis in "xyz"]
        errors.append(np.abs(np.array(found) - exact)[:, inner].mean())
    assert errors[1] < 0.01
    assert np.log2(errors[0] / errors[1]) > 1.8


@pytest.mark.parametrize("polar", [[0, "pi"], [0.4, 2]])
def test_a_rigid_rotation_and_the_field_of_an_axial_current_do_not_diffuse(flumen, polar):
    start = {"velocity": [0, 0, "x * sin(y)"]}
    if polar[0] > 0:
        start["magnetic_field"] = [0, 0, "0.1 / (x * sin(y))"]
    terms = {"viscosity": 1} | ({"resistivity": 1} if polar[0] > 0 else {})
    mesh = {"constants.n": 8, "mesh.lower": [0.5, polar[0]], "mesh.upper": [1, polar[1]]}
    cells = flumen.run(SHELL, frozen(terms, 0.1, 3, **start) | mesh).cells()
    from_axis = cells.x[0] * np.sin(cells.x[1])
    assert cells["velocity_z"] == pytest.approx(from_axis, abs=1e-12)
    assert polar[0] == 0 or cells["magnetic_z"] == pytest.approx(0.1 / from_axis, abs=1e-12)


def test_a_toroidal_field_decays_between_conducting_spheres(flumen):
    """B = f(kr) sin(θ) / r, with f a Riccati-Bessel function of degree 1 that has no slope at the spheres."""

    def slopes(x):
        return np.array([np.cos(x) / x - np.sin(x) / x**2 + np.sin(x), np.cos(x) - np.sin(x) / x - np.cos(x) / x**2])

    ks = np.linspace(1, 3, 20001)
    inner, outer = slopes(ks / 2), slopes(ks)
    k = ks[np.argmin(np.abs(inner[0] * outer[1] - inner[1] * outer[0]))]
    x, ratio = f"({k} * x)", slopes(k)[0] / slopes(k)[1]
    field = f"(sin({x}) / {x} - cos({x}) - ({ratio}) * (cos({x}) / {x} + sin({x}))) * sin(y) / x"
    run = flumen.run(SHELL, frozen({"resistivity": 1}, 0.2, 8, magnetic_field=[0, 0, field]) | {"constants.n": 8})
    energy = run.series["magnetic_energy"]
    assert -np.log(energy[-1] / energy[0]) / 0.4 == pytest.approx(k**2, rel=0.01)
    assert run.drift("energy") < 1e-12


def test_a_steady_flux_crosses_a_shell(flumen):
    walls = [
        {"name": "lit", "kind": "reflecting", "heat_flux": 4},
        {"name": "held", "kind": "reflecting", "temperature": 1},
    ]
    case = frozen({"conductivity": 1}, 2, 20) | patch("x < 0.75 && y < 2") | {"constants.n": 8, "boundary": walls}
    run = flumen.run(SHELL, case | {"mesh.boundary": [["lit", "held"], "reflecting"]})
    assert run.cells()["pressure"] == pytest.approx(1 / run.cells().x[0], rel=0.005)
    assert imbalance(run, "energy") < 1e-12


@pytest.mark.parametrize("local_levels", [0, 1])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_conservation_on_a_moving_tree(flumen, dimensions, local_levels):
    stirred = {
        "density": "1 + 0.3 * sin(5 * x + y + z)",
        "pressure": 1,
        "velocity": ["0.3 * cos(y)", "0.2 * sin(y)", "x * sin(y)"],
    }
    stirred["magnetic_field"] = [0, 0, "0.3 * x * sin(y)^2"]
    mesh = WHOLE | {"mesh.cells": [8, 8, 8]} if dimensions == 3 else {"constants.n": 8}
    case = EMPTY | mesh | patch(WANDERING, local_levels) | {"initial": stirred, "time.steps": 30}
    case["diffusion"] = {"conductivity": 0.01, "viscosity": "0.02 * density", "resistivity": 0.01}
    run = flumen.run(SHELL, case)
    assert len(set(run.series["cells"])) > 1
    assert max(run.drift(name) for name in ("mass", "energy", "angular_momentum")) < 1e-12
    if local_levels:
        assert flumen.run(SHELL, case, ranks=3).has_bits_of(run)


def test_analysis_weights_by_the_true_volume(flumen):
    run = flumen.run(SHELL, {"constants.n": 8, "time.steps": 1} | patch("x > 0.75"))
    statistics = json.loads(flumen("stats", run.path, "--json"))
    assert statistics["fields"]["density"]["integral"] == pytest.approx(run.series["mass"][-1], rel=1e-12)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mesh.lower": [0, 0]}, "leave out the centre"),
        ({"mesh.boundary": "periodic"}, "only in longitude"),
        ({"diffusion": {"viscosity": 1, "method": "implicit"}}, "cannot be implicit"),
        ({"mhd.divergence": "ct"}, "must be glm"),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(SHELL, settings)
