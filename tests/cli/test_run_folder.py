import json
import shutil

import numpy as np
import pytest

from support.cases import ragged
from support.program import example
from support.results import Run

SHORT = {"time.steps": 12}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_describes_itself(flumen):
    output = flumen("run", example("sod"), "--set", "time.steps=12", "--set", "hydro.limiter=minmod")
    run = Run(flumen.folder / "runs/sod")
    summary = run.summary
    assert (summary["status"], summary["steps"], summary["cells"]) == ("finished", 12, len(run.cells().level))
    assert summary["time"] == run.series["time"][-1]
    assert min(summary["updates_per_second"], summary["peak_memory_bytes"], summary["phases"]["hydro"]) > 0
    assert {"version", "commit", "device", "ranks", "threads", "results"} <= set(summary)
    assert run.history[0]["overrides"] == ["time.steps=12", "hydro.limiter=minmod"]
    assert (run.path / "log.txt").read_text() == output
    assert 'riemann = "hllc"' in (run.path / "case.toml").read_text()

    def info(path):
        return json.loads(flumen("info", path, "--json"))

    assert info(run.path)["checkpoints"] == [12]
    for path in (run.checkpoints[0], run.snapshots[-1], run.path / "snapshots/plt_snapshot_00000012"):
        assert (info(path)["step"], info(path)["time"]) == (12, summary["time"])
    assert "status: finished" in flumen("info", run.path)


def test_a_moved_folder_resumes_and_reruns_without_its_inputs(flumen):
    flumen("new", "jet")
    run = flumen.run("jet.toml", {"time.steps": 6, "output.steps": 6})
    whole = flumen.run("jet.toml", SHORT | {"output.steps": 6})
    (flumen.folder / "jet_profile.csv").unlink()
    moved = Run(shutil.move(run.path, flumen.folder / "moved"))
    flumen.resume(moved, SHORT)
    assert moved.has_bits_of(whole)
    assert flumen.run(moved.path / "case.toml", {}, "--force", out="moved").has_bits_of(whole)


def test_only_force_replaces_a_run_and_only_its_own_files(flumen):
    run = flumen.run(example("sod"), SHORT, out="run")
    mine = [run.path / "notes.txt", run.path / "snapshots/picture.png"]
    for path in mine:
        path.write_text("mine")
    before = contents(run.path)
    assert "--force" in flumen("run", example("sod"), "--out", "run", status=2)
    flumen("run", example("sod"), "--out", "run", "--force", "--set", "initial.density=-1", status=2)
    assert contents(run.path) == before

    flumen.run(example("sod"), {"time.steps": 3}, "--force", out="run")
    assert [path.name for path in run.snapshots] == ["snapshot_00000000.vtkhdf", "snapshot_00000003.vtkhdf"]
    assert len(run.checkpoints) == len(run.history) == 1
    assert all(path.exists() for path in mine)


def test_a_users_own_case_is_never_overwritten(flumen):
    case = flumen.write("case.toml", example("sod").read_text())
    assert "would write over it" in flumen("run", case, "--out", ".", "--force", status=2)
    flumen.write("sod.toml", "mine")
    assert "exists already" in flumen("new", "amr/sod", status=2)


def test_from_goes_on_exactly_and_leaves_the_parent_alone(flumen):
    parent = flumen.run(example("sod"), ragged() | {"checkpoint.steps": 7})
    before = contents(parent.path)
    child = flumen.run(example("sod"), ragged(steps=5), "--from", f"{parent.path}@7", ranks=3)
    assert child.cells().has_bits_of(parent.cells())
    assert (child.summary["steps"], child.summary["time"]) == (5, parent.summary["time"])
    assert child.history[0]["parent"] == str(parent.checkpoints[0])

    assert "there are: 7, 12" in flumen.refusal(example("sod"), ragged(), "--from", f"{parent.path}@8")
    assert "reaches beyond" in flumen.refusal(
        example("sod"), ragged() | {"mesh.upper": [2, 1, 0.5]}, "--from", parent.path
    )
    assert "its parent" in flumen(
        "run", parent.path / "case.toml", "--out", parent.path, "--force", "--from", parent.path, status=2
    )
    assert contents(parent.path) == before


@pytest.mark.parametrize(
    "mesh", [{"mesh.levels": 0}, {"mesh.cells": [40, 24, 8], "mesh.block": 8, "mesh.levels": 1}], ids=str
)
def test_from_carries_the_gas_to_another_mesh(flumen, mesh):
    parent = flumen.run(example("sod"), ragged())
    child = flumen.run(example("sod"), ragged(steps=3) | mesh | {"output.steps": 3}, "--from", parent.path, ranks=2)
    for name in ("mass", "momentum_y", "energy", "dye_mass"):
        assert child.series[name][0] == pytest.approx(parent.series[name][-1], rel=1e-12)
    old, new = parent.cells(), child.cells(0)
    assert new.x @ (new["density"] * new.volume) == pytest.approx(old.x @ (old["density"] * old.volume), rel=2e-3)


def test_from_keeps_the_pressure_when_the_gas_changes(flumen):
    parent = flumen.run(example("sod"), ragged())
    scalars = [{"name": "new", "initial": "y"}, {"name": "dye"}]
    changes = {"hydro.gamma": 2, "hydro.dual_energy": True, "scalar": scalars}
    old, new = parent.cells(), flumen.run(example("sod"), ragged(steps=0) | changes, "--from", parent.path).cells()
    assert np.allclose(new["pressure"], old["pressure"], rtol=1e-12)
    assert np.array_equal(new["dye"], old["dye"])
    assert np.allclose(new["new"], new.x[1], rtol=1e-12)
