"""Bad input and steps that go wrong."""

import numpy as np
import pytest

from support.edge import MEAN_FIELD, NO_TRANSPORT, TEMPERATURES, Snapshot, assert_balanced, write_case


@pytest.mark.parametrize(
    ("wall", "message"),
    [
        (
            "0.38 -0.4\n0.72 -0.4\n0.72 0.3\n0.38 0.3\n",
            "equilibrium.wall has a wall that cuts the core: at R = 0.7200 m",
        ),
        ("0.7 -0.4\n0.8 -0.4\n0.8 0.3\n", "no closed flux surface inside the wall"),
        ("0.38 -0.4\n0.72\n", "wall.txt:2: 1 cells, but line 1 has 2"),
        *((f"R,Z\n{cell},-0.4\n0.72,-0.4\n", f'wall.txt:2: "{cell}" in column "R"') for cell in ("n/a", "", "#REF!")),
    ],
)
def test_a_bad_wall_is_named(flumen, wall, message):
    assert message in flumen.refusal(
        MEAN_FIELD, {"equilibrium.wall": str(flumen.folder / flumen.write("wall.txt", wall))}
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"initial.density": "1e19 * (R - 0.5)"}, "initial.density must be"),
        ({"wall.recycling": "R > 0.65 ? 1.2 : 1"}, "wall.recycling must be"),
        ({"transport.particles": "sqrt(Z)"}, "transport.particles must be finite"),
        ({"model.filter": 1}, "model.filter"),
        ({"model.advection": "weno5", "time.order": 2}, "time.order must be 3 with WENO5"),
        ({"segment": [{"name": "roof", "where": "Z > 5"}]}, "holds on no face of the wall"),
        ({"mesh.cells": [2000, 2000, 2000]}, "beyond the limits"),
    ],
)
def test_a_bad_value_is_named_on_any_rank_count(flumen, settings, message):
    assert message in flumen.refusal(MEAN_FIELD, settings, ranks=2)


def test_a_solve_that_fails_is_named(flumen):
    errors = flumen(
        "run",
        MEAN_FIELD,
        "--set",
        "solves={tolerance=1e-15, most_iterations=1}",
        "--set",
        "model.drifts=true",
        status=1,
    )
    assert "the solve for potential did not converge" in errors


def box(sink):
    return {
        "mesh": {"cells": [1, 1]},
        "slab": {"upper": [1, 1, 1]},
        "transport": NO_TRANSPORT,
        "source": {"particles": sink},
        "initial": {"density": 1e19, "electron_temperature": 10},
        "model": {"frozen": ["ion_temperature", "electron_temperature"]},
        "time": {"end": 1.03e-3, "max_dt": 1e-4},
        "series": {"steps": 1},
    }


def test_a_step_that_turns_negative_is_retried(flumen):
    run = flumen.run(write_case(flumen, box("t > 1e-3 ? -1e5 * n : 0")))
    assert run.summary["results"]["retried_steps"] > 0
    assert Snapshot(run)["density"][0, 0] == pytest.approx(1e19 * np.exp(-3), rel=0.2)
    assert_balanced(run)


def test_a_plasma_that_must_vanish_stops_the_run(flumen):
    errors = flumen("run", write_case(flumen, box("-1e23")), status=1)
    assert "at (0.5, 0.5, 0.5)" in errors


def test_a_step_that_stays_short_stops_the_run_and_its_resumption(flumen):
    case = write_case(flumen, box("t > 1e-3 ? 1e6 * n * cos(2e6 * t) : 0"))
    parted = flumen.run(case, {"time.steps": 500, "time.end": 1})
    errors = flumen("resume", parted.path, "--set", "time.steps=1200", status=1)
    assert "the time step has collapsed from 0.0001 s" in errors
    assert "the plasma changes fastest at (0.5, 0.5, 0.5)" in errors
    assert flumen.run(case, {"time.steps": 1500, "time.end": 1, "time.collapse": 0}).summary["steps"] == 1500


def test_diffusion_on_a_skewed_mesh_keeps_a_thin_plasma_positive(flumen):
    case = {
        "mesh": {"cells": [8, 8]},
        "slab": {"upper": [1, 1, 1], "map": ["x + 0.8 * y", "y"], "boundary": "closed"},
        "initial": {"density": "(x - 0.9)^2 + (y - 0.5)^2 < 0.01 ? 1e19 : 1e15", "electron_temperature": 10},
        "time": {"end": 0.01},
    }
    run = flumen.run(write_case(flumen, case))
    assert Snapshot(run)["density"].min() > 1e14
    assert run.drift("particles") < 1e-12


SHEET = {"mesh": {"cells": [4, 4]}, "slab": {"upper": [1, 1, 1]}, "time": {"steps": 1}}
TUBE = SHEET | {"slab": {"upper": [1, 1, 1], "field": [0, 1, 0], "boundary": ["periodic", "wall"]}}
CHANNEL = SHEET | {"slab": {"upper": [1, 1, 1], "boundary": ["wall", "periodic"]}}
ALONG_THE_FIELD = ["viscosity", "flux_limit", "electron_conductivity", "ion_conductivity"]
COLLISIONS = {f"collisions.{key}": 1 for key in [*ALONG_THE_FIELD, "heat_exchange", "coulomb_logarithm"]}


@pytest.mark.parametrize(
    ("tables", "idle"),
    [
        (TUBE | {"model": {"frozen": ["velocity", *TEMPERATURES]}}, COLLISIONS | {"solves.tolerance": 1e-9}),
        (
            SHEET | {"model": {"drifts": True}},
            {f"collisions.{key}": 1 for key in ALONG_THE_FIELD}
            | {"model.electron_inertia": True, "solves.conduction": "native"},
        ),
        (TUBE, {"wall.decay_length": 1}),
        (CHANNEL, {"wall.ion_transmission": 3, "wall.electron_transmission": 3}),
        (TUBE | {"neutrals": {"model": "kinetic"}}, {"wall.reflected_energy": 0.3, "neutrals.energy": 2}),
        (SHEET | {"species": [{}, {"element": "He"}]}, {"species.1.initial_charge": 2}),
    ],
)
def test_keys_that_other_keys_make_idle_are_refused(flumen, tables, idle):
    errors = flumen.refusal(write_case(flumen, tables), idle)
    assert errors.count("has no effect") == len(idle)


@pytest.mark.parametrize(("key", "need"), [("curvature_radius", "drifts"), ("sheath_length", "currents")])
def test_a_slab_s_terms_need_their_model(flumen, key, need):
    assert f"slab.{key} needs model.{need}" in flumen.refusal(write_case(flumen, SHEET), {f"slab.{key}": 1})
