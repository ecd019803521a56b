"""Whichever solver fails, and on whichever rank: all ranks end with the cause, and a good checkpoint stays."""

import os
import resource
import shutil

import numpy as np
import pytest

from support.every_solver import AMR_FIRST, ON_RANKS, assert_same, until
from support.jobs import kill_with_its_ranks, process_of_rank, wait_for
from support.program import overrides
from support.results import Run


def poison(name, value):
    """A source in a corner of the domain, which one rank of three owns."""
    return {
        "amr": {"source": {"kind": "damping", "rate": f"x > 0.95 && y > 0.22 ? ({value}) : 0"}},
        "les": {"forcing.body": [f"z > 900 && x < 1000 ? ({value}) : 0", 0, 0]},
        "edge": {"source.ion_heating": f"psi < 0.95 && inside ? ({value}) : 0"},
        "gk": {"source": {"name": "bad", "kind": "heat", "rate": 1e-9, "factor": f"z > 5 ? ({value}) : 0"}},
        "xmhd": {"source.heat": f"x > 10 && z > 4 ? ({value}) : 0"},
    }[name]


@pytest.mark.parametrize(("name", "ranks"), ON_RANKS)
def test_a_nan_never_reaches_a_checkpoint(flumen, name, ranks):
    case, settings = until(name, 8)
    settings |= {"checkpoint": {"steps": 1, "keep": 1}, "series.steps": 100}
    del settings["checkpoint.steps"]
    times = flumen.run(case, settings | {"series.steps": 1}).series["time"]
    nan = poison(name, f"t > {0.9 * times[3] + 0.1 * times[4]} ? sqrt(-1) : 0")
    errors = flumen("run", case, "--out", "run", *overrides(settings | nan), status=1, ranks=ranks)
    run = Run(flumen.folder / "run")
    assert "nan" in errors.lower()
    assert run.summary["status"] == "failed"
    assert run.summary["reason"] in errors

    flumen.resume(run, poison(name, "t < 0") | {"series.steps": 1}, ranks=ranks)
    assert all(np.isfinite(values).all() for values in run.series.values())
    assert run.series["step"][-1] == 8


@pytest.mark.parametrize(
    "writes",
    [{"checkpoint.steps": 2}, {"checkpoint.steps": 2, "checkpoint.format": "hdf5"}, {"output.steps": 2}],
    ids=str,
)
@pytest.mark.parametrize("name", AMR_FIRST)
def test_an_error_on_one_rank_ends_them_all(flumen, name, writes):
    case, settings = until(name, 10**9)
    settings |= {"checkpoint.steps": 10**9, "output": {"steps": 10**9}, "time.max_dt": 1e-3}
    run = flumen.run(case, settings | {"time.steps": 2}, ranks=3)
    more = writes | {"time.steps": 10**9}
    process = flumen.start("resume", run.path, *overrides(more), ranks=3, start_new_session=True)
    try:
        wait_for(lambda: len(run.history) == 2)
        resource.prlimit(process_of_rank(process, 2), resource.RLIMIT_NOFILE, (3, 3))
        errors = process.communicate(timeout=40)[1]
    finally:
        kill_with_its_ranks(process)
    assert process.returncode == 1, errors
    assert "cannot be written" in errors
    flumen.resume(run, {"time.steps": int(run.series["step"][-1]) + 2, "checkpoint.steps": 2})
    assert run.series["step"].tolist() == list(range(run.summary["steps"] + 1))


@pytest.mark.full
@pytest.mark.parametrize("room", [0.2, 0.7, 1.3])
@pytest.mark.parametrize(("name", "ranks"), ON_RANKS)
def test_a_full_disk_is_named_and_spares_the_checkpoints(flumen, name, ranks, room):
    """The disk is a small one in memory, with `room` for so many more checkpoints."""
    case, settings = until(name, 30)
    run = flumen.run(case, settings | {"time.steps": 3}, ranks=ranks, out="run")

    def size(folder):
        return sum(path.stat().st_blocks * 512 for path in folder.rglob("*") if path.is_file())

    os.mkdir(flumen.folder / "disk")
    capacity = int(size(run.path) + room * size(run.checkpoints[-1]))
    script = f"""
        mount -t tmpfs -o size={capacity} none disk && cp -r run disk || exit 9
        "$@"; status=$?
        cp -r disk/run after && exit $status"""
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "-"]
    errors = flumen("resume", "disk/run", "--set", "time.steps=30", status=1, ranks=ranks, through=on_small_disk)
    assert "cannot be written" in errors
    shutil.rmtree(run.path)
    (flumen.folder / "after").rename(run.path)
    assert "damaged" not in flumen.resume(run, {"time.steps": 30}, ranks=ranks)
    assert_same(name, run, flumen.run(case, settings, ranks=ranks))
