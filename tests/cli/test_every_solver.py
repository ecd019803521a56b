"""What a run folder promises, whichever solver writes it."""

import json
import os
import random
import shutil
import signal
import time

import numpy as np
import pytest

from support.jobs import flip_a_bit, kill_with_its_ranks, wait_for, wait_until_stepping
from support.program import Flumen, example, overrides
from support.results import Run, datasets

CASES = {
    "amr": (example("sod"), {"mesh.cells": [32, 16], "mesh.levels": 1}),
    "les": (example("neutral", "les"), {"constants.n": 8}),
    "edge": (example("mean_field", "edge"), {"mesh.cells": [12, 32]}),
    "gk": (example("alfven_wave", "gk"), {"mesh.planes": 6, "velocity.points": [24, 4], "mode": {"phase": "z"}}),
    "xmhd": (example("gem", "xmhd"), {"mesh.cells": [6, 8], "time.dt": 0.05}),
}
ON_RANKS = [(name, 1) for name in CASES] + [pytest.param(name, 3, marks=pytest.mark.full) for name in CASES]


def until(name, steps):
    """The case, and its settings for so many steps with much output."""
    case, settings = CASES[name]
    often = {"series.steps": 1, "checkpoint.steps": 2, "output": {"steps": 3}}
    return case, settings | often | {"time.end": 1e9, "time.steps": steps}


def assert_same(name, run, whole):
    """No row or snapshot is missing or repeated. Solvers that keep old factors agree only to their tolerance."""
    tolerance = {"edge": 1e-5, "xmhd": 1e-6}.get(name, 0)
    assert run.series["step"].tolist() == whole.series["step"].tolist()
    assert sorted(os.listdir(run.path / "snapshots")) == sorted(os.listdir(whole.path / "snapshots"))
    for listing in (whole.path / "snapshots").glob("*.series"):
        listed = json.loads((run.path / "snapshots" / listing.name).read_text())["files"]
        assert [entry["name"] for entry in listed] == [path.name for path in whole.snapshots]
    for own, other in zip(run.snapshots, whole.snapshots, strict=True):
        found = datasets(own)
        for path, expected in datasets(other).items():
            if "Data/" in path:
                assert np.abs(found[path] - expected).max() <= tolerance * max(np.abs(expected).max(), 1), path


@pytest.mark.parametrize(("name", "ranks"), ON_RANKS)
def test_a_second_job_is_kept_out_and_a_signal_stops_the_first(flumen, name, ranks):
    case, settings = until(name, 10**9)
    rarely = {"checkpoint.steps": 10**9, "output": {"steps": 10**9}, "time.max_dt": 1e-3}
    process = flumen.start("run", case, "--out", "run", *overrides(settings | rarely), ranks=ranks)
    run = Run(flumen.folder / "run")
    try:
        wait_for((run.path / "series.csv").exists)
        process.send_signal(signal.SIGSTOP if ranks == 1 else 0)  # so that little is left to repeat below
        assert "another job is running" in flumen.resume(run, status=2)
    finally:
        process.send_signal(signal.SIGTERM if ranks == 1 else signal.SIGUSR1)
        process.send_signal(signal.SIGCONT if ranks == 1 else 0)
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 75, errors
    steps = run.summary["steps"]
    assert (run.summary["status"], run.checkpoints[-1].name) == ("stopped", f"step_{steps:08}")
    flumen.resume(run, {"time.steps": steps + 3}, ranks=ranks)
    assert_same(name, run, flumen.run(case, settings | rarely | {"time.steps": steps + 3}, ranks=ranks))


@pytest.mark.parametrize(
    ("name", "ranks", "kills"),
    [(name, 1, 2) for name in CASES]
    + [pytest.param(name, *how, marks=pytest.mark.full) for name in CASES for how in [(1, 28), (3, 10)]],
)
def test_kills_lose_nothing(flumen, name, ranks, kills):
    """Much of the time goes to checkpoints and snapshots, so many kills strike those."""
    case, settings = until(name, 8 * kills)
    whole = flumen.run(case, settings, ranks=ranks)
    pause = sum(seconds for phase, seconds in whole.summary["phases"].items() if phase != "setup") / kills
    run = Run(flumen.folder / "killed")
    moments = random.Random(kills)
    for job in range(kills):
        arguments = ["run", case, "--out", run.path, "--continue", *overrides(settings)]
        process = flumen.start(*arguments, ranks=ranks, start_new_session=True)
        wait_until_stepping(process, run, job)
        time.sleep(moments.uniform(0, pause))
        kill_with_its_ranks(process)
        errors = process.communicate()[1]
        assert process.returncode in (0, -signal.SIGKILL), errors
    flumen.resume(run, ranks=ranks)
    assert_same(name, run, whole)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return {name: Flumen(tmp_path_factory.mktemp(name)).run(*until(name, 6)) for name in CASES}


def copy_of(run, flumen):
    return Run(shutil.copytree(run.path, flumen.folder / "copy"))


@pytest.mark.parametrize(("name", "ranks"), ON_RANKS)
def test_a_damaged_checkpoint_gives_way_and_later_output_is_moved_aside(flumen, finished, name, ranks):
    run = copy_of(finished[name], flumen)
    flip_a_bit(run.checkpoints[-1] / "state.bp/data.0")
    assert "The checkpoint of step 6 is damaged" in flumen.resume(run, ranks=ranks)
    assert (run.path / "superseded/001/snapshot_00000006.vtkhdf").exists()
    assert_same(name if ranks == 1 or name != "gk" else "xmhd", run, finished[name])


@pytest.mark.parametrize(("name", "ranks"), ON_RANKS)
def test_a_read_only_folder_is_named_and_left_whole(flumen, finished, name, ranks):
    run = copy_of(finished[name], flumen)
    before = {path: path.read_bytes() for path in run.path.rglob("*") if path.is_file()}
    for path in [run.path, *run.path.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    # Root writes anywhere, unless it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    assert "copy: cannot be written" in flumen.resume(run, {"time.steps": 8}, status=2, ranks=ranks, through=as_user)
    assert {path: path.read_bytes() for path in run.path.rglob("*") if path.is_file()} == before
    assert json.loads(flumen("stats", run.path, "--json", through=as_user))["volume"] > 0


@pytest.mark.parametrize("name", CASES)
def test_a_snapshot_of_a_newer_format_is_refused(flumen, finished, name):
    (flumen.folder / "new.vtkhdf").write_bytes(
        finished[name].snapshots[-1].read_bytes().replace(b'"format": 1', b'"format": 9')
    )
    assert "from a newer Flumen" in flumen("stats", "new.vtkhdf", status=2)
