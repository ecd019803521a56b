"""The Python package. tests/cli/test_python.py runs these in its environment."""

import ast
import os
import signal
import threading
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr

import flumen as package
from support.edge import Snapshot
from support.program import ROOT, example
from support.small_runs import RUNS, code_in, painted, small_run
from support.xmhd import points


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_blocks_at_all_times_index_as_an_array_does(flumen):
    own = small_run(flumen, "amr", {"output": {"steps": 2}})
    run = package.open(own.path)
    whole = np.array([painted(own.cells(n), "pressure", 2) for n in range(3)])
    pressure = run.fields.pressure
    assert pressure.dims == ("time", "z", "y", "x") and pressure.units == "mass/(length time^2)"
    assert list(pressure.step) == [0, 2, 4] and pressure.time[-1] == own.summary["time"]
    for key in [np.s_[-1, 5], np.s_[:, 3, 4, 5], np.s_[1, 2:40:7, ::-3, 9:], np.s_[::2, [7, 1], 0], np.s_[0, 3:3]]:
        assert np.array_equal(pressure[key], xr.DataArray(whole)[key])
    assert np.allclose(run.output(level=0).pressure[-1], painted(own.cells(), "pressure", 0), rtol=1e-13)

    snapshot = run.snapshot(2)
    assert np.array_equal(snapshot.fields.pressure, whole[1])
    assert np.array_equal(snapshot.slice("pressure", y=0.5, x=(0, 0.25)), whole[1, :, 32, :16])
    assert np.allclose(snapshot.project("pressure", "z"), whole[1].sum(axis=0) / 64)
    assert np.allclose(snapshot.profile("x").pressure, whole[1].mean(axis=(0, 1)))
    assert snapshot.stats()["pressure"]["deviation"] == pytest.approx(whole[1].std())
    assert snapshot.histogram("pressure", bins=5).volume.sum() == pytest.approx(0.75)
    assert np.array_equal(snapshot.cells("dye").dye, own.cells(1)["dye"])

    assert np.array_equal(run.series.mass, own.series["mass"])
    assert run.series["near.density"].units == "mass/length^3"


def test_fields_are_read_only_where_they_are_asked_for(flumen):
    own = small_run(flumen, "amr", {"output": {"steps": 2}})
    fields = package.open(own.path).fields
    own.snapshots[0].unlink()
    assert "density" in repr(fields.copy(deep=True))
    assert np.array_equal(fields.density[1, 0], painted(own.cells(0), "density", 2)[0])
    with pytest.raises(package.InputError, match="snapshot_00000000"):
        fields.density[0].load()


def test_an_image_has_faces_tables_and_outputs(flumen):
    own = small_run(flumen, "les")
    run = package.open(own.path)
    with h5py.File(own.path / "snapshots/means_00000030.vtkhdf") as file:
        assert np.array_equal(run.fields.w_face.sel(z_face=100)[0], file["VTKHDF/PointData/w_face"][2])
    assert run.outputs == ["means", "hub_height"]
    assert list(run.output("hub_height").z) == [75]
    assert (run.fields.x.units, run.series["turbine_1.power"].units, run.tables["spectra"].uu.units) == (
        "m",
        "W",
        "m3/s2",
    )


def test_planes_have_their_own_cells_or_points(flumen):
    own = small_run(flumen, "edge_3d")
    run = package.open(own.path)
    density = run.fields.density[-1]
    assert density.dims == ("cell", "phi")
    assert np.array_equal(density[5:90:4, 1:], Snapshot(own)["density"][5:90:4, 1:])
    assert 4 * (density * density.volume).sum() == pytest.approx(own.series["particles"][-1])
    assert np.array_equal(run.tables["wall"].heat_load, Snapshot(own).table("wall")["heat_load"])
    assert run.output(level=1).density.dims == ("time", "phi", "Z", "R")

    own = small_run(flumen, "xmhd")
    fields = package.open(own.path).fields
    assert np.array_equal(fields.psi[-1], points(own)["psi"]) and np.array_equal(fields.z, points(own)["z"])


def test_a_lattice_is_a_grid_with_holes(flumen):
    own = small_run(flumen, "gk")
    run = package.open(own.path)
    cells = run.snapshot().cells("potential")
    potential = run.fields.potential[-1].load()
    assert potential.dims == ("phi", "Z", "R") and potential.count() == cells.sizes["cell"]
    assert np.array_equal(potential.sel(phi=cells.phi, Z=cells.Z, R=cells.R, method="nearest"), cells.potential)
    assert set(run.tables["velocity_cut"].species.values) == {"ions", "electrons"}


def test_run_passes_values_of_any_type_on(capsys, monkeypatch):
    monkeypatch.setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
    settings = {"mesh.cells": np.array([16, 8]), "hydro.gamma": np.float64(1.25), "hydro.dual_energy": True}
    settings |= {"initial.density": "1 + x", "time": {"steps": 2}, "probe": [{"name": "a", "at": (0.1, 0.1)}]}
    run = package.run(example("sod"), set=settings, ranks=2)
    assert run.path == Path("runs/sod").absolute() and "Finished at step 2" in capsys.readouterr().out
    assert (run.summary["ranks"], run.case["hydro"]["gamma"], run.case["mesh"]["cells"]) == (2, 1.25, [16, 8])
    assert run.series.mass[0] == pytest.approx(0.375)
    child = package.run(example("sod"), settings, out="child", start_from=run, quiet=True)
    assert child.series.time[0] == run.summary["time"] and capsys.readouterr().out == ""


def test_run_raises_the_programs_own_errors():
    case, small = RUNS["amr_2d"]
    with pytest.raises(package.InputError, match='did you mean "gamma"'):
        package.run(case, {"hydro.gama": 2})
    with pytest.raises(package.RunError, match="beyond single precision"):
        package.run(case, small | {"initial.pressure": 1e40, "output.precision": "single"}, out="failed")
    with pytest.raises(package.Stopped, match="Stopped by the wall limit"):
        package.run(case, small | {"time": {"wall_limit": 0.05}})
    with pytest.raises(package.InputError, match="--force"):
        package.run(case, small)
    with pytest.raises(package.InputError, match="no such file or folder"):
        package.open("nowhere")


def test_an_interrupt_leaves_a_checkpoint():
    def interrupt():
        while not Path("runs/sod/series.csv").exists():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        package.run(example("sod"), {"time": {"wall_limit": 100}})
    assert package.open("runs/sod").summary["reason"] == "SIGUSR1"


def test_the_stubs_name_what_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stubs = ast.parse((ROOT / "python/flumen/_core.pyi").read_text()).body
    declared = {
        node.name: public(getattr(member, "name", "_") for member in node.body)
        for node in stubs
        if isinstance(node, ast.ClassDef)
    }
    assert declared == {name: public(vars(getattr(package._core, name))) for name in public(dir(package._core))}


def test_the_manuals_examples_work(flumen):
    small_run(flumen, "sedov", out="runs/sedov")
    flumen("new", "amr/sod")
    names = {}
    for block in code_in("python.md", "python"):
        exec(block, names)
    assert names["plateaus"][1.4] == pytest.approx(0.26557, rel=0.02)
