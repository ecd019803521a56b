import json

import numpy as np
import pytest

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
    """The gravest mode of degree 2; in 3D, the one of order 2."""
    frequency = 3.15118

    def bessel(x):
        return (
            f"((3 / {x}^3 - 1 / {x}) * sin({x}) - 3 * cos({x}) / {x}^2)",
            f"((1 / {x} - 3 / {x}^3) * cos({x}) - 3 * sin({x}) / {x}^2)",
        )

    x = frequency * (1 + 1e-20j)  # the imaginary parts are then the derivatives at the outer wall
    slopes = (
        ((3 / x**3 - 1 / x) * np.sin(x) - 3 * np.cos(x) / x**2).imag,
        ((1 / x - 3 / x**3) * np.cos(x) - 3 * np.sin(x) / x**2).imag,
    )
    first, second = bessel(f"({frequency} * x)")
    is_3d = len(settings["mesh.cells"]) == 3
    pattern = "sin(y)^2 * cos(2 * z)" if is_3d else "(3 * cos(y)^2 - 1)"
    wave = f"1e-6 * ({first} - ({slopes[0] / slopes[1]}) * {second}) * {pattern}"
    case = {"initial": {"density": f"1 + {wave}", "pressure": f"0.6 + {wave}"}, "time.end": 1.7, "series.steps": 1}
    case["probe"] = {"name": "p", "at": [0.7, 1.5, 0.1] if is_3d else [0.7, 1.5]}
    run = flumen.run(SHELL, EMPTY | case | settings)
    time, signal = run.series["time"], run.series["p.pressure"] - 0.6
    crossings = [
        time[n] + (time[n + 1] - time[n]) / (1 - signal[n + 1] / signal[n])
        for n in np.flatnonzero(np.diff(np.sign(signal)))
    ]
    assert np.pi / (crossings[1] - crossings[0]) == pytest.approx(frequency, rel=0.005)
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12


@pytest.mark.parametrize("refined", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_uniform_magnetised_wind_crosses_a_wedge(flumen, refined):
    """Every term of the curvature must cancel the turning of the components."""

    def turned(a, b, c):
        level = f"({a} * cos(z) + {b} * sin(z))"
        return [f"{level} * sin(y) + {c} * cos(y)", f"{level} * cos(y) - {c} * sin(y)", f"{b} * cos(z) - {a} * sin(z)"]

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
        ({"diffusion.viscosity": 1}, "not available in a spherical shell"),
        ({"mhd.divergence": "ct"}, "must be glm"),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(SHELL, settings)
