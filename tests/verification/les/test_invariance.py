"""With every model on, nothing about how a run is carried out changes its result."""

import os

import numpy as np
import pytest

from support.les import Image, difference, everything, everything_else, read_table, run_case, write_case
from support.program import Flumen


def contents(run):
    tables = {
        f"{name}.{column}": values
        for name in ("profiles", "spectra", "blades")
        for column, values in read_table(run.path / f"tables/{name}.csv").items()
    }
    return {
        name: np.nan_to_num(values)
        for name, values in (run.series | Image(run) | tables | run.summary["results"]).items()
    }


def assert_same(run, reference, tolerance):
    found, expected = contents(run), contents(reference)
    assert found.keys() == expected.keys()
    errors = {name: difference(found[name], values) for name, values in expected.items()}
    for name in filter(lambda name: name.endswith(("tt", "ut", "vt", "wt")), errors):
        # These are differences of products of θ, which is near 300 K.
        errors[name] = np.max(abs(found[name] - expected[name])) / (300 ** name[-2:].count("t") * 10)
    worst = max(errors.values())
    print(f"invariance: {worst:.1e}")
    assert worst <= tolerance, {name: error for name, error in errors.items() if error > tolerance}


@pytest.fixture(params=[everything, everything_else])
def case(request, flumen, size):
    return request.param(flumen, size([32, 24, 21], [64, 48, 43]))


@pytest.mark.parametrize(
    ("ranks", "settings", "environment"),
    [
        (2, {}, {}),
        (3, {"parallel": {"pressure": "pipeline", "points": "slabs"}}, {}),
        (7, {}, {"FLUMEN_GPU_AWARE_MPI": "0"}),
        (3, {}, {"FLUMEN_GPU_AWARE_MPI": "1"}),
    ],
)
def test_ranks_and_their_paths(flumen, case, ranks, settings, environment):
    assert_same(flumen.run(case, settings, ranks=ranks, environment=environment), flumen.run(case), 1e-10)


def test_without_kernel_sampling_ranks_keep_the_bits(flumen, case):
    settings = {"lines.back.sampling": "point"}
    assert_same(flumen.run(case, settings, ranks=3), flumen.run(case, settings), 0)


@pytest.mark.parametrize("environment", [{"FLUMEN_SYNC": "1"}, {"OMP_NUM_THREADS": "3"}])
def test_waiting_and_threads_keep_the_bits(flumen, case, environment):
    assert_same(flumen.run(case, environment=environment), flumen.run(case), 0)


@pytest.mark.parametrize(("make", "rows"), [(everything, 24), (everything, 22), (everything_else, 22)])
def test_a_resume_keeps_the_bits(flumen, make, rows):
    case = make(flumen, [32, rows, 21], steps=50)
    run = flumen.run(case, {"time.steps": 37})
    flumen.resume(run, {"time.steps": 50})
    assert_same(run, flumen.run(case), 0)


@pytest.mark.full
def test_the_other_back_end_agrees_and_goes_on(flumen, case):
    other = Flumen(flumen.folder, os.environ.get("FLUMEN_OTHER_EXE", flumen.program))
    run = other.run(case, {"time.steps": 7})
    flumen.resume(run, {"time.steps": 12}, ranks=2)
    assert_same(run, flumen.run(case), 1e-10)


def test_the_units_do_not_matter(flumen):
    def coefficient(speed, length):
        case = {
            "bottom": {"roughness": 1e-4 * length},
            "forcing": {"mean": [speed**2 / length, 0]},
            "time": {"steps": 30},
        }
        subgrid = {"first_step": 0, "dynamic_time_scale": True}
        return Image(run_case(flumen, [16, 16, 16], [3 * length, 2 * length, length], **case, subgrid=subgrid))[
            "cs2_face"
        ]

    assert difference(coefficient(2**-10, 2**-6), coefficient(1, 1)) < 1e-7


def test_a_resumed_run_takes_no_other_start(flumen):
    tables = {"bottom": {"roughness": 0.01}, "forcing": {"mean": [0.01, 0]}, "time": {"steps": 1}}
    run = flumen.run(write_case(flumen, [4, 4, 4], [4, 4, 4], **tables))
    for key in ("seed", "noise", "friction_velocity", "temperature"):
        errors = flumen("resume", run.path, "--set", "time.steps=2", "--set", f"initial.{key}=300", status=2)
        assert f"initial.{key} cannot" in errors
