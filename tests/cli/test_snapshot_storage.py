"""Several outputs, precision and compression, in every solver."""

import json
import subprocess

import h5py
import numpy as np
import pytest

from support.program import ROOT, Flumen, example
from support.results import datasets
from support.small_runs import interpreter, small_run

OUTPUTS = {
    "plain": {},
    "packed": {"compress": True},
    "rounded": {"tolerance": 1e-3},
    "single": {"tolerance": 1e-5, "precision": "single"},
}
FIELDS = {"amr": "pressure", "les": "v", "edge_3d": "density", "gk": "potential", "xmhd": "current_phi"}
CASES = [(name, 1) for name in FIELDS] + [("amr", 3)]
CASES += [pytest.param((name, 2), marks=pytest.mark.full) for name in FIELDS]


@pytest.fixture(scope="module", params=CASES, ids=str)
def written(request, tmp_path_factory):
    """The last snapshot of each output of one run."""
    name, ranks = request.param
    outputs = [{"name": output} | keys for output, keys in OUTPUTS.items()]
    outputs.append({"name": "often", "steps": 1, "fields": [FIELDS[name]]})
    run = small_run(Flumen(tmp_path_factory.mktemp(name)), name, {"output": outputs}, ranks=ranks)
    return name, run, {path.stem.rpartition("_")[0]: path for path in run.snapshots}


def is_field(name):
    return ("Data/" in name and not name.endswith("vtkGhostType")) or name.endswith("_range")


def assert_within(values, exact, tolerance):
    """Single precision holds nothing under 1e-38."""
    assert np.all(np.abs(values - exact) <= tolerance * np.abs(exact) + (values.dtype == np.float32) * 1e-38)


def test_each_output_has_its_own_fields_and_times(written):
    name, run, files = written
    listed = json.loads((run.path / "snapshots/often.vtkhdf.series").read_text())["files"]
    assert [entry["name"] for entry in listed] == [f"often_{n:08}.vtkhdf" for n in range(run.summary["steps"] + 1)]
    assert len(run.snapshots) == len(listed) + len(OUTPUTS)
    plain = datasets(files["plain"])
    fields = {key: values for key, values in datasets(files["often"]).items() if "Data/" in key}
    assert {key.rpartition("/")[2] for key in fields} == {FIELDS[name]}
    assert all(np.array_equal(values, plain[key]) for key, values in fields.items())


@pytest.mark.parametrize("output", ["packed", "rounded", "single"])
def test_fields_keep_their_bound_and_all_else_is_exact(written, output):
    files = written[2]
    tolerance = OUTPUTS[output].get("tolerance", 0)
    plain, stored = datasets(files["plain"]), datasets(files[output])
    assert plain.keys() == stored.keys()
    worst = 0
    for name, exact in plain.items():
        if not is_field(name):
            assert np.array_equal(stored[name], exact), name
            continue
        assert stored[name].dtype == (np.float32 if output == "single" else np.float64)
        assert_within(stored[name], exact, tolerance)
        worst = max(worst, np.max(np.abs(stored[name] - exact) / np.maximum(np.abs(exact), 1e-30)))
    assert worst >= tolerance / 4  # no digits are kept for nothing


def test_rounding_shrinks_the_fields(written):
    def size(output):
        with h5py.File(written[2][output]) as file:
            return sum(file[name].id.get_storage_size() for name in datasets(written[2][output]) if is_field(name))

    assert size("rounded") < size("plain") / 3 and size("rounded") < size("packed") < size("plain")


def test_our_reader_takes_each(written, flumen):
    name, run, _ = written
    found = {output: json.loads(flumen("stats", run.path, "--output", output, "--json")) for output in OUTPUTS}
    exact = found["plain"]["fields"][FIELDS[name]]
    for output, keys in OUTPUTS.items():
        assert found[output]["volume"] == found["plain"]["volume"]
        for extreme in ("minimum", "maximum"):
            expected = pytest.approx(exact[extreme], rel=keys.get("tolerance", 0), abs=0)
            assert found[output]["fields"][FIELDS[name]][extreme] == expected


def through_vtk(*paths):
    subprocess.run([interpreter("FLUMEN_READER_PYTHON"), ROOT / "tests/support/read_arrays.py", *paths], check=True)
    return [np.load(f"{path}.npz") for path in paths]


@pytest.mark.readers
def test_vtk_inflates_them(written):
    name, _, files = written
    plain, stored = through_vtk(files["plain"], files["single"])
    assert np.array_equal(stored["centres"], plain["centres"]) and np.ptp(plain[FIELDS[name]]) > 0
    assert_within(stored[FIELDS[name]], plain[FIELDS[name]], 1e-5)


@pytest.mark.readers
def test_a_linear_mode_comes_with_the_flux_of_its_equilibrium(flumen):
    run = flumen.run(example("kink", "xmhd"), {"mesh.cells": [6, 16], "linear.near": [0.01, 0]}, ranks=2)
    (seen,) = through_vtk(run.snapshots[-1])
    radius = np.hypot(*seen["points"].T[:2])
    assert radius.max() == pytest.approx(1, abs=1e-4)
    assert seen["equilibrium_psi"] == pytest.approx(-np.log(1 + 2 * radius**2) / 8.4, abs=1e-4)


def test_threads_share_the_chunks_of_numbers_of_any_size(flumen):
    """Eight chunks and a part, of speeds from subnormal ones up."""
    settings = {"mesh": {"upper": [1, 1], "cells": [520, 512]}, "time": {"steps": 0}}
    settings["initial.velocity"] = ["noise(x, y, 0) * 10^(-322 * x)", 0]
    outputs = [{"name": "a", "format": "vtkhdf"}, {"name": "b", "format": "vtkhdf", "tolerance": 0.5}]
    run = flumen.run(example("sod"), settings | {"output": outputs}, environment={"OMP_NUM_THREADS": "3"})
    exact, rounded = (run.cells(n)["velocity_x"] for n in range(2))
    assert_within(rounded, exact, 0.5)
    assert np.all(np.abs(np.frexp(rounded[np.abs(exact) > 1e-300])[0]) == 0.5)  # only powers of two are left


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ({"tolerance": 1e-9, "precision": "single"}, "finer than single precision"),
        ({"tolerance": 1e-3, "compress": False}, "save nothing"),
        ({"tolerance": 1e-3, "format": "plotfile"}, "no effect on plotfiles"),
        ({"tolerance": 2}, "output.tolerance"),
    ],
)
def test_a_bound_that_would_not_hold_or_help_is_refused(flumen, output, cause):
    assert cause in flumen.refusal(example("sod"), {"output": output})
