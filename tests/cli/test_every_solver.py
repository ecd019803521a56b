"""What a run folder promises, whichever solver writes it."""

import json
import os
import random
import shutil
import signal
import time

import pytest

from support.every_solver import CASES, ON_RANKS, assert_same, until
from support.jobs import cut_in_half, flip_a_bit, kill_with_its_ranks, wait_for, wait_until_stepping
from support.program import Flumen, overrides
from support.results import Run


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


@pytest.mark.parametrize("damage", [flip_a_bit, cut_in_half, os.remove])
@pytest.mark.parametrize(("name", "ranks"), ON_RANKS)
def test_a_damaged_checkpoint_gives_way_and_later_output_is_moved_aside(flumen, finished, name, ranks, damage):
    run = copy_of(finished[name], flumen)
    damage(run.checkpoints[-1] / "state.bp/data.0")
    assert "The checkpoint of step 6 is damaged" in flumen.resume(run, ranks=ranks)
    assert (run.path / "superseded/001/snapshot_00000006.vtkhdf").exists()
    assert_same(name, run, finished[name], same_ranks=ranks == 1)


@pytest.mark.parametrize(("name", "ranks"), ON_RANKS)
def test_going_back_to_an_older_step_moves_later_output_aside(flumen, finished, name, ranks):
    whole, run = finished[name], copy_of(finished[name], flumen)
    assert "there are: 4, 6" in flumen("resume", f"{run.path}@5", status=2, ranks=ranks)
    flumen("resume", f"{run.path}@4", "--set", "time.steps=4", ranks=ranks)
    assert (run.series["step"][-1], run.summary["steps"], len(run.checkpoints)) == (4, 4, 1)
    aside = run.path / "superseded/001"
    for kept in [whole.path / "series.csv", whole.snapshots[-1], *whole.path.glob("tables/*")]:
        assert next(aside.rglob(kept.name)).read_bytes() == kept.read_bytes()
    assert json.loads(flumen("info", aside / "step_00000006", "--json"))["step"] == 6

    for last in run.path.glob("snapshots/*_00000004*"):  # of that early end
        last.rename(flumen.folder / last.name)
    flumen.resume(run, {"time.steps": 6}, ranks=ranks)
    assert_same(name, run, whole, same_ranks=ranks == 1)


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


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("amr", "gravity.acceleration", [-1, 0]),
        ("les", "initial.noise", 0.5),
        ("edge", "mesh.outer", 1.1),
        ("edge", "initial.ion_temperature", 5),
        ("gk", "species.0.v_max", 7),
        ("xmhd", "mesh.planes", 4),
    ],
)
def test_a_resumed_run_cannot_gain_a_key_that_its_state_depends_on(flumen, finished, name, key, value):
    errors = flumen.resume(copy_of(finished[name], flumen), {key: value, "probe": []}, status=2)
    assert f"{key} cannot change in a resumed run: it was nothing" in errors


@pytest.mark.parametrize("name", CASES)
def test_a_snapshot_of_a_newer_format_is_refused(flumen, finished, name):
    (flumen.folder / "new.vtkhdf").write_bytes(
        finished[name].snapshots[-1].read_bytes().replace(b'"format": 1', b'"format": 9')
    )
    assert "from a newer Flumen" in flumen("stats", "new.vtkhdf", status=2)
