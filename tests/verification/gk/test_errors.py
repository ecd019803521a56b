"""Bad cases and failed runs are named."""

import pytest

from support.gk import SPECTRAL, STELLARATOR, X_POINT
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


@pytest.mark.parametrize(
    ("case", "settings", "words"),
    [
        (SPECTRAL, {"species.ions.reference_temperature": 0.4}, "is 0.4: the moments of ions diverge at (R, Z, phi)"),
        (SPECTRAL, {"velocity.moments": [3, 2]}, "velocity.moments needs two numbers"),
        (SPECTRAL, {"velocity.points": [16, 4]}, "velocity.points cannot stand with velocity.moments"),
        (SPECTRAL, {"species.ions.v_max": 5}, "species.v_max"),
        (SPECTRAL, {"collisions.operator": "landau"}, "collisions.operator needs a velocity grid"),
        (SPECTRAL, {"mesh.blocks": [0.95]}, "mesh.blocks needs a velocity grid"),
        (SPECTRAL, {"parallel.split": [1, 2, 1, 1]}, "parallel.split cannot part velocity.moments"),
        (SPECTRAL, {"neutrals.density": "1 - rho"}, "neutrals.density is -"),
        (SPECTRAL, {"neutrals.puff_shape": 0}, "neutrals.puff_shape has the integral 0"),
        (SPECTRAL, {"neutrals.species": "electrons"}, "neutrals.species must name a species of hydrogen"),
        (X_POINT, {"neutrals.puff": 1}, "neutrals.puff"),
        (X_POINT, {"mesh.blocks": [0.5]}, "mesh.blocks leaves no point in block 1 of 2"),
        (X_POINT, {"mesh.blocks": [1], "velocity.points": [20, 3]}, "mesh.blocks needs four points in mu"),
        (X_POINT, {"mesh.blocks": [1, 0.9]}, "mesh.blocks must be at most 15 numbers, which rise"),
        (STELLARATOR, {"neutrals.density": 0.1}, "neutrals.density needs kinetic electrons"),
        (STELLARATOR, {"velocity": {}, "collisions.operator": "lorentz"}, "which needs kinetic electrons"),
        (STELLARATOR, {"geometry.radii": [0.02, 0.3]}, "geometry.radii must lie on"),
        (STELLARATOR, {"geometry.axis": [1.9, 0.5]}, "geometry.axis is needed nearer to the magnetic axis"),
        (STELLARATOR, {"mesh.wedges": 2}, "mesh.wedges must divide the field's 5 periods"),
        (STELLARATOR, {"harmonic": []}, "needs a [[harmonic]]"),
        (STELLARATOR, {"species.ions.canonical": True}, "needs an axisymmetric torus"),
    ],
)
def test_features_that_cannot_work_are_refused_by_name(flumen, case, settings, words):
    assert words in flumen.refusal(case, settings, ranks=2)


def test_a_plasma_that_outgrows_its_moments_stops_the_run(flumen):
    heating = {"source": {"kind": "heat", "species": "ions", "rate": 0.1}, "velocity": {"moments": [4, 2]}}
    errors = flumen("run", ALFVEN, *overrides(TINY | heating), status=1, ranks=2)
    assert "the moments of ions diverge at (x, y, z)" in errors
    assert "4 are of use" in flumen("check", ALFVEN, *overrides(TINY | heating))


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
