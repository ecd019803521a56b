"""A run that cannot go on ends with status 1, the cause and the place, and keeps its checkpoints."""

import resource

import pytest

from support.program import example, overrides
from support.results import Run


def fail(flumen, settings, **options):
    errors = flumen(
        "run", example("sod"), "--out", "run", *overrides({"checkpoint.steps": 20} | settings), status=1, **options
    )
    return errors, Run(flumen.folder / "run")


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_nan_stops_the_run(flumen, ranks):
    poison = {"source": {"kind": "damping", "rate": "t > 0.025 && x > 0.99 && y > 0.24 ? sqrt(-1) : 0"}}
    errors, run = fail(flumen, poison, ranks=ranks)
    assert "NaN or not physical at (0.996094, 0.246094)" in errors
    assert "Last checkpoint: step 40." in errors
    assert run.summary["status"] == "failed"
    flumen.resume(run, {"source.rate": 0})
    assert run.summary["status"] == "finished"


def test_a_collapsing_step_stops_the_run(flumen):
    runaway = {
        "mesh.boundary": [["outflow", "oven"], "periodic"],
        "boundary": {"name": "oven", "pressure": "t > 0.02 ? 1e30 : pressure"},
    }
    assert "the time step has collapsed" in fail(flumen, runaway)[0]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_mesh_that_outgrows_memory_stops_the_run(flumen, ranks):
    spreading = {"mesh.levels": 9, "refine": {"criterion": "region", "where": "t > 0.05 && x < 0.3"}}
    errors, run = fail(flumen, spreading, ranks=ranks, environment={"FLUMEN_MEMORY_GB": "0.05"})
    assert "the mesh has outgrown memory" in errors
    assert run.checkpoints


@pytest.mark.parametrize("output", [{"enabled": False}, {"format": "vtkhdf"}, {"format": "plotfile"}])
def test_a_failed_write_is_named_and_spares_the_checkpoints(flumen, output):
    run = flumen.run(example("sod"), {"time.steps": 5, "mesh.cells": [2048, 1024], "mesh.levels": 0, "output": output})

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000_000, 30_000_000))

    assert "cannot be written" in flumen.resume(run, {"time.steps": 6}, status=1, preexec_fn=limit_file_size)
    assert [path.name for path in run.checkpoints] == ["step_00000005"]
    assert "step_00000005" in flumen.resume(run)
