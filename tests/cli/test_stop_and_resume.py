import os
import random
import signal
import time

import numpy as np
import pytest

from support.cases import ragged
from support.jobs import flip_a_bit, kill_with_its_ranks, wait_for, wait_until_stepping
from support.program import example, overrides
from support.results import Run

ENDLESS = {"time": {"steps": 10**9}, "output.every": 1e9}


@pytest.fixture
def start_endless(flumen):
    started = []

    def start(ranks=1):
        started.append(flumen.start("run", example("sod"), "--out", "run", *overrides(ENDLESS), ranks=ranks))
        wait_for((flumen.folder / "run/series.csv").exists)
        return started[-1], Run(flumen.folder / "run")

    yield start
    for process in started:
        process.terminate()
        process.communicate()


def assert_stopped_and_resumes(flumen, run, reason):
    summary = run.summary
    assert (summary["status"], summary["reason"]) == ("stopped", reason)
    assert run.checkpoints[-1].name == f"step_{summary['steps']:08}"
    assert run.series["step"][-1] == summary["steps"]
    more = {"time": {"steps": summary["steps"] + 7}}
    flumen.resume(run, more)
    assert run.has_bits_of(flumen.run(example("sod"), ENDLESS | more))


@pytest.mark.parametrize(("name", "ranks"), [("SIGTERM", 1), ("SIGINT", 1), ("SIGUSR1", 1), ("SIGUSR1", 3)])
def test_a_signal_stops_with_a_checkpoint(flumen, start_endless, name, ranks):
    process, run = start_endless(ranks)
    process.send_signal(getattr(signal, name))
    assert process.wait(120) == 75
    assert_stopped_and_resumes(flumen, run, name)


def test_a_stop_file_stops_and_a_second_job_is_kept_out(flumen, start_endless):
    process, run = start_endless(ranks=2)
    assert "another job is running" in flumen.resume(run, status=2)
    assert "another job is running" in flumen("run", example("sod"), "--out", "run", "--force", status=2)
    (run.path / "STOP").touch()
    assert process.wait(120) == 75
    assert_stopped_and_resumes(flumen, run, "the STOP file")


def test_the_wall_limit_stops(flumen):
    run = flumen.run(example("sod"), ENDLESS | {"time.wall_limit": "1s"}, status=75)
    assert_stopped_and_resumes(flumen, run, "the wall limit")


def test_the_end_of_a_slurm_job_stops(flumen):
    run = flumen.run(example("sod"), ENDLESS, status=75, environment={"SLURM_JOB_END_TIME": str(int(time.time()) + 2)})
    assert run.summary["reason"] == "the wall limit"


def test_checkpoints_follow_the_wall_clock(flumen):
    run = flumen.run(example("sod"), {"time.steps": 5, "checkpoint": {"every": 1e-9, "keep": 3}})
    assert [path.name for path in run.checkpoints] == [f"step_0000000{step}" for step in (3, 4, 5)]


@pytest.mark.parametrize(
    ("ranks", "kills"),
    [(1, 10), pytest.param(1, 60, marks=pytest.mark.full), pytest.param(3, 15, marks=pytest.mark.full)],
)
def test_kills_at_random_moments_lose_nothing(flumen, ranks, kills):
    """Most of this case's time goes to checkpoints and snapshots, so most kills strike those."""
    settings = ragged(steps=12 * kills, levels=1) | {
        "checkpoint.steps": 2,
        "output": {"steps": 3, "format": ["vtkhdf", "plotfile"]},
    }
    whole = flumen.run(example("sod"), settings)
    run = Run(flumen.folder / "killed")
    moments = random.Random(ranks)
    arguments = ["run", example("sod"), "--out", run.path, "--continue", *overrides(settings)]
    for job in range(kills):
        process = flumen.start(*(["resume", run.path] if job % 2 else arguments), ranks=ranks, start_new_session=True)
        wait_until_stepping(process, run, job)
        time.sleep(moments.uniform(0, 0.03))
        kill_with_its_ranks(process)
        errors = process.communicate()[1]
        assert process.returncode in (0, -signal.SIGKILL), errors
    flumen.resume(run)
    assert run.has_bits_of(whole)
    assert sorted(os.listdir(run.path / "snapshots")) == sorted(os.listdir(whole.path / "snapshots"))
    assert all(run.cells(n).has_bits_of(whole.cells(n)) for n in range(len(whole.snapshots)))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("state.bp/data.0", flip_a_bit),
        ("state.bp/data.0", lambda path: os.truncate(path, 1000)),
        ("state.bp/md.idx", os.remove),
        ("manifest.json", flip_a_bit),
        ("manifest.json", os.remove),
    ],
)
def test_a_damaged_checkpoint_gives_way_to_the_older_one(flumen, name, damage):
    settings = ragged() | {"checkpoint.steps": 6, "output.steps": 4}
    run = flumen.run(example("sod"), settings)
    damage(run.checkpoints[-1] / name)
    assert name in flumen("info", run.checkpoints[-1], status=2)
    assert "The checkpoint of step 12 is damaged" in flumen.resume(run, ranks=2)
    assert run.has_bits_of(flumen.run(example("sod"), settings))
    assert (run.path / "superseded/001/snapshot_00000008.vtkhdf").exists()

    for checkpoint in run.checkpoints:
        damage(checkpoint / name)
    assert "every checkpoint is damaged" in flumen.resume(run, status=2)


def test_continue_starts_resumes_and_then_does_nothing(flumen):
    for steps in (5, 12, 12):
        run = flumen.run(example("sod"), {"time.steps": steps}, "--continue", out="run")
    assert [job["first_step"] for job in run.history] == [0, 5]
    assert run.series["step"].tolist() == [0, 10, 12]


@pytest.mark.parametrize(
    "change",
    [
        {"hydro.gamma": 1.5},
        {"mesh.cells": [64, 32]},
        {"constants.jump": 0.4},
        {"scalar.name": "dye"},
        {"mesh.levels": 1},
    ],
    ids=str,
)
def test_resume_refuses_what_the_state_cannot_follow(flumen, change):
    run = flumen.run(example("sod"), {"time.steps": 3})
    before = (run.path / "case.toml").read_text()
    assert "--from" in flumen.resume(run, change | {"time.steps": 6}, status=2)
    assert (run.path / "case.toml").read_text() == before


def test_resume_takes_more_levels_and_other_probes(flumen):
    run = flumen.run(example("sod"), {"time.steps": 15})
    flumen.resume(run, {"time.steps": 30, "mesh.levels": 3, "probe": {"name": "left", "at": [0.1, 0.1]}})
    assert run.cells().level.max() == 3
    assert np.array_equal(run.series["left.density"], [np.nan, np.nan, 1, 1], equal_nan=True)
    assert np.array_equal(run.series["plateau.density"], [0.125, 0.125, np.nan, np.nan], equal_nan=True)
