import json
import os
import subprocess

import h5py
import numpy as np
import pytest

from support.cases import ragged
from support.program import ROOT, example
from support.results import Cells

BOTH = {"output.format": ["vtkhdf", "plotfile"]}


def read_with(reader, path):
    python = os.environ.get("FLUMEN_READER_PYTHON") or pytest.skip(
        "FLUMEN_READER_PYTHON names no Python with VTK and yt"
    )
    script = ROOT / "tests/support/read_snapshot.py"
    return json.loads(subprocess.run([python, script, reader, path], check=True, stdout=subprocess.PIPE).stdout)


@pytest.mark.readers
@pytest.mark.parametrize(("dimensions", "ranks", "precision"), [(3, 3, "double"), (3, 1, "single"), (2, 2, "double")])
def test_vtk_and_yt_find_the_mass_where_it_is(flumen, dimensions, ranks, precision):
    settings = ragged(dimensions, base=32, block=8) | BOTH | {"output.precision": precision}
    settings["mesh.lower"] = [-0.25, 0, 0.125][:dimensions]
    run = flumen.run(example("sod"), settings, ranks=ranks)
    cells = run.cells()
    mass = run.series["mass"][-1]
    plotfile = run.path / "snapshots/plt_snapshot_00000012"
    for reader, path in [("vtk", run.snapshots[-1]), ("vtk", plotfile), ("yt", plotfile)]:
        found = read_with(reader, path)
        assert found["levels"] == 3
        assert found["mass"] == pytest.approx(mass, rel=1e-6), (reader, path)
        assert found["base_mass"] == pytest.approx(mass, rel=1e-6), (reader, path)
        assert found["moment"][:dimensions] == pytest.approx(cells.x @ (cells["density"] * cells.volume), rel=1e-6)


@pytest.mark.parametrize("ranks", [1, 3])
def test_every_depth_holds_the_mass(flumen, ranks):
    run = flumen.run(example("sod"), ragged() | {"output.compress": True}, ranks=ranks)
    above = 0  # the mass of the leaves of coarser levels
    with h5py.File(run.snapshots[-1]) as file:
        for level in range(3):
            density = file[f"VTKHDF/Level{level}/CellData/density"]
            blocks = density[:].reshape(-1, 64)
            masses = blocks.sum(axis=1) * file[f"VTKHDF/Level{level}"].attrs["Spacing"].prod()
            assert above + masses.sum() == pytest.approx(run.series["mass"][-1], rel=1e-13)
            above += masses[file[f"flumen/Level{level}/is_leaf"][:] == 1].sum()
            assert np.array_equal(file[f"flumen/Level{level}/density_range"][:, 1], blocks.max(axis=1))
            assert (density.compression, density.attrs["unit"]) == ("gzip", b"mass/length^3")


def test_each_output_has_its_own_fields_region_and_times(flumen):
    outputs = [
        {"name": "all", "format": "vtkhdf"},
        {"name": "corner", "format": "vtkhdf", "steps": 5, "fields": ["pressure"], "upper": [0.2, 0.2, 0.2]},
    ]
    run = flumen.run(example("sod"), ragged() | {"output": outputs}, ranks=2)
    listed = json.loads((run.path / "snapshots/corner.vtkhdf.series").read_text())["files"]
    assert [entry["name"] for entry in listed] == [f"corner_{step:08}.vtkhdf" for step in (0, 5, 10, 12)]
    assert listed[-1]["time"] == run.summary["time"]

    whole, corner = run.cells(0), Cells(run.path / "snapshots/corner_00000012.vtkhdf")
    assert list(corner.description["fields"]) == ["pressure"]
    assert corner.x.max() < 0.25
    assert np.array_equal(corner["pressure"][corner.x.max(axis=0) < 0.2], whole["pressure"][whole.x.max(axis=0) < 0.2])


def test_single_precision_refuses_what_it_cannot_hold(flumen):
    settings = {"initial.density": 1e-50, "initial.pressure": 1e-50, "output.precision": "single"}
    with pytest.raises(AssertionError, match="beyond single precision"):
        flumen.run(example("sod"), settings)


def test_probes_give_the_cell_that_holds_them(flumen):
    points = np.random.default_rng(1).uniform(0, 0.75, (20, 3))
    probes = [{"name": f"p{n}", "at": point.tolist()} for n, point in enumerate(points)]
    run = flumen.run(example("sod"), ragged() | {"probe": probes}, ranks=3)
    cells, series = run.cells(), run.series
    for n, point in enumerate(points):
        holds = np.all(np.abs(cells.x - point[:, None]) < cells.size / 2, axis=0)
        for name in ("density", "velocity_z", "pressure", "dye"):
            assert [series[f"p{n}.{name}"][-1]] == cells[name][holds].tolist()
