"""Bad cases and failed runs are named."""

import pytest

from support.gk import X_POINT
from support.program import example, overrides

ALFVEN = example("alfven_wave", "gk")
TINY = {"mesh.cells": [4, 1], "mesh.planes": 2, "velocity.points": [8, 1]}


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"species.ions.v_max": 2}, "species.v_max is 2: the velocity grid of ions is too narrow"),
        ({"species.electrons.mu_max": 3}, "the velocity grid of electrons is too narrow"),
        ({"species.ions.temperature": "rho < 1 ? 1 : 0.2"}, "species.temperature is too low at (R, Z, phi)"),
        ({"species.ions.density": "1.08 - rho"}, "just beyond the boundary"),
        ({"species.electrons.density": 1}, "leaves the background with the charge"),
        ({"source.heating.kind": "particles", "source.heating.species": "ions"}, "must add up to no charge"),
        ({"source.heating.species": "ion"}, 'did you mean "ions"?'),
        ({"source.heating.shape": 0}, "source.shape has the integral 0"),
        ({"mesh.spacing": 1e-6}, "mesh.spacing gives a lattice of"),
        ({"mesh.spacing": 2}, "mesh.spacing leaves no point"),
        ({"probe.name": "p", "probe.at": [0.6, 0]}, "probe.at lies outside the plasma"),
        ({"parallel.split": [3, 1, 1, 1]}, "ranks cannot be used"),
        ({"applied.potential": 1}, "applied.potential"),
    ],
)
def test_a_bad_case_is_refused(flumen, settings, words, ranks):
    assert words in flumen.refusal(X_POINT, settings, ranks=ranks)


def test_more_ranks_than_can_be_used(flumen):
    errors = flumen.refusal(ALFVEN, TINY, ranks=5)
    assert "5 ranks cannot be used" in errors
    assert "at most 2 in planes, 4 in v, 1 in mu and 2 in species" in errors
    assert "17 ranks cannot be used" in flumen("check", ALFVEN, "--ranks", 17, *overrides(TINY), status=2)
    assert "16 are of use" in flumen("check", ALFVEN, *overrides(TINY))


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_solve_that_fails_stops_the_run(flumen, ranks):
    run = flumen.run(X_POINT, {"mesh.spacing": 0.02, "time.steps": 1})
    errors = flumen.resume(
        run, {"time.steps": 2, "solves.most_iterations": 1, "solves.tolerance": 1e-14}, status=1, ranks=ranks
    )
    assert "did not converge" in errors
    assert "Last checkpoint: step 1" in errors


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_negative_temperature_stops_the_run_with_its_place(flumen, ranks):
    settings = {"mesh.spacing": 0.02, "source.heating.rate": -1e10, "source.heating.species": "ions"}
    errors = flumen("run", X_POINT, *overrides(settings), status=1, ranks=ranks)
    assert "ions have the density" in errors
    assert "at (R, Z, phi) = (" in errors


def test_a_resumed_run_refuses_another_mesh(flumen):
    run = flumen.run(ALFVEN, TINY | {"time.steps": 1})
    errors = flumen.resume(run, {"time.steps": 2, "mesh.planes": 3}, status=2)
    assert "step_00000001: mesh.planes cannot change" in errors


def test_a_plasma_that_outgrows_its_velocity_grid_stops_the_run(flumen):
    heating = {"source": {"kind": "heat", "species": "ions", "rate": 0.1}, "velocity.points": [16, 4]}
    errors = flumen("run", ALFVEN, *overrides(TINY | heating), status=1)
    assert "the velocity grid of ions is too narrow at (x, y, z)" in errors
