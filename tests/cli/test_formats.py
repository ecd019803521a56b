"""tests/formats/<version>/<solver> is a run as that version of the formats wrote it. None may ever be rewritten."""

import json
import shutil

import numpy as np
import pytest

from support.program import ROOT, SOLVERS
from support.results import Run

VERSIONS = sorted(path.name for path in (ROOT / "tests/formats").iterdir())


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("version", VERSIONS)
def test_an_old_checkpoint_holds_what_its_snapshot_shows_and_goes_on(flumen, version, solver, ranks):
    old = Run(ROOT / "tests/formats" / version / solver)
    run = Run(shutil.copytree(old.path, flumen.folder / "run", ignore=shutil.ignore_patterns("snapshots")))
    flumen.resume(run, ranks=ranks)  # it is at its end, so this only writes the snapshot again

    before, after = (json.loads(flumen("stats", each.snapshots[-1], "--json")) for each in (old, run))
    assert before["fields"]
    for name, figures in before["fields"].items():
        for figure in ("minimum", "mean", "maximum"):
            scale = max(abs(figures["minimum"]), abs(figures["maximum"]))
            assert after["fields"][name][figure] == pytest.approx(figures[figure], abs=1e-9 * scale + 1e-13), name

    flumen.resume(run, {"time.steps": 4}, ranks=ranks)
    assert run.series["step"].tolist() == [0, 1, 2, 3, 4]
    assert all(np.isfinite(values[-1]) for values in run.series.values())


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_present_formats_have_their_fixture(flumen, solver):
    newest = Run(ROOT / "tests/formats" / VERSIONS[-1] / solver)
    run = flumen.run(newest.path / "case.toml")
    for old, new in [(newest.checkpoints[-1], run.checkpoints[-1]), (newest.snapshots[-1], run.snapshots[-1])]:
        assert (
            json.loads(flumen("info", old, "--json"))["format"] == json.loads(flumen("info", new, "--json"))["format"]
        )
