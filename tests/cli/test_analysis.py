"""slice, stats and export, against what h5py and numpy make of the same files."""

import io
import json
import shlex
import subprocess

import h5py
import numpy as np
import pytest

from support.edge import Snapshot
from support.program import ROOT, Flumen, example
from support.small_runs import code_in, interpreter, painted, small_run
from support.xmhd import points


def table(flumen, *arguments):
    return np.genfromtxt(io.StringIO(flumen("export", *arguments)), delimiter=",", names=True)


def arrays(flumen, *arguments):
    flumen(*arguments, "-o", "out.h5", "--force")
    with h5py.File(flumen.folder / "out.h5") as file:
        return {name: data[:] for name, data in file.items()}


def stats(flumen, *arguments):
    return json.loads(flumen("stats", *arguments, "--json"))


def close(values, expected):
    return np.shape(values) == np.shape(expected) and np.allclose(values, expected, rtol=1e-12, atol=1e-14)


@pytest.fixture(scope="module")
def blast(tmp_path_factory):
    return small_run(Flumen(tmp_path_factory.mktemp("blast")), "amr", ranks=2)


@pytest.mark.parametrize("level", [0, 1, 2])
def test_blocks_are_resampled_sliced_and_projected_at_each_level(flumen, blast, level):
    whole = painted(blast.cells(), "pressure", level)
    size = 1 / (16 << level)
    given = [blast.path, "pressure", "--level", level]
    grid = arrays(flumen, "export", *given, "--resample")
    assert close(grid["pressure"], whole)
    assert close(grid["z"], (np.arange(12 << level) + 0.5) * size)

    assert close(arrays(flumen, "slice", *given)["pressure"], whole[6 << level])
    assert close(arrays(flumen, "slice", *given, "--at", "x=0.3")["pressure"], whole[:, :, int(0.3 / size)])
    assert close(arrays(flumen, "slice", *given, "--at", "y=1,Z=0")["pressure"], whole[0, -1])

    part = whole[:, int(0.21 / size) : int(0.6 / size) + 1, : 8 << level]
    given += ["--region", "y=0.21:0.6", "--region", "x=:0.5"]
    assert close(arrays(flumen, "export", *given, "--project", "y")["pressure"], part.sum(axis=1) * size)
    assert close(table(flumen, *given, "--profile", "z")["pressure"], part.mean(axis=(1, 2)))
    found = stats(flumen, *given)["fields"]["pressure"]
    expected = [part.min(), part.max(), part.mean(), part.std(), part.sum() * size**3]
    assert close([found[name] for name in ("minimum", "maximum", "mean", "deviation", "integral")], expected)


def test_leaves_are_exported_and_binned(flumen, blast):
    cells = blast.cells()
    assert len(set(cells.level)) > 1
    leaves = arrays(flumen, "export", blast.path)
    assert np.array_equal(leaves["dye"], cells["dye"])
    assert close([leaves[axis] for axis in "xyz"], cells.x)
    assert close(leaves["density"] @ leaves["volume"], blast.series["mass"][-1])

    radius = np.linalg.norm(cells.x - np.array([[0.3], [0.45], [0.4]]), axis=0)
    volume = np.histogram(radius, 7, (0, 0.35), weights=cells.volume)[0]
    mass = np.histogram(radius, 7, (0, 0.35), weights=cells.volume * cells["density"])[0]
    shells = ["--profile", "radius", "--centre", "0.3,0.45,0.4", "--bins", 7, "--range", "0:0.35"]
    assert close(table(flumen, blast.path, "density", *shells)["density"], mass / volume)

    bins = table(flumen, blast.path, "pressure", "--histogram", "--log", "--bins", 9)
    assert close(bins["volume"], np.histogram(np.log(cells["pressure"]), 9, weights=cells.volume)[0])
    assert close([bins["lower"][0], bins["upper"][-1]], [cells["pressure"].min(), cells["pressure"].max()])


def test_a_compressed_region_in_two_dimensions(flumen):
    zoom = {"name": "zoom", "lower": [0.3, 0.3], "upper": [0.45, 0.45], "precision": "single", "compress": True}
    run = small_run(flumen, "amr_2d", {"output": [{"name": "whole"}, zoom | {"format": "vtkhdf"}]})
    whole = arrays(flumen, "slice", run.path, "density", "--level", 2)
    part = arrays(flumen, "slice", run.path, "density", "--level", 2, "--output", "zoom")
    assert 0.04 < part["x"][0] < 0.31 < 0.44 < part["x"][-1] < 0.6
    same = whole["density"][np.ix_(np.isin(whole["y"], part["y"]), np.isin(whole["x"], part["x"]))]
    is_stored = ~np.isnan(part["density"])
    assert np.array_equal(part["density"][is_stored], same[is_stored].astype(np.float32))
    assert is_stored.mean() > 0.5
    assert close(stats(flumen, run.path)["fields"]["density"]["integral"], run.series["mass"][-1])


def test_a_field_may_be_named_as_a_column(flumen):
    run = small_run(flumen, "amr_2d", {"scalar": [{"name": "volume", "initial": 0.5}]})
    cells = arrays(flumen, "export", run.path)
    assert close(cells["volume"] @ cells["cell_volume"], 0.5)
    shells = table(flumen, run.path, "--profile", "radius", "--bins", 3)
    assert close(shells["volume"].sum(), 1) and close(shells["mean_volume"], [0.5] * 3)


def test_a_large_grid_is_written_in_slabs(flumen):
    flat = {"mesh": {"upper": [1, 1], "cells": [8, 12], "levels": 8}, "time": {"steps": 0}, "initial.density": "1 + y"}
    run = flumen.run(example("sod"), flat | {"refine": [{"criterion": "region", "where": "0"}]})
    grid = arrays(flumen, "export", run.path, "density", "--resample", "--level", 8)
    assert grid["density"].shape == (len(grid["y"]), len(grid["x"])) == (3072, 2048)
    assert close(grid["density"][:, 7], 1 + (np.floor(12 * grid["y"]) + 0.5) / 12)


def test_an_image_keeps_its_places_and_its_faces(flumen):
    run = small_run(flumen, "les")
    with h5py.File(run.path / "snapshots/means_00000030.vtkhdf") as file:
        u, w = (file[f"VTKHDF/PointData/{name}"][:] for name in ("u", "w_face"))
    cut = arrays(flumen, "slice", run.path, "u", "w_face", "--at", "y=310")
    assert close(cut["u"], u[:, 3]) and close(cut["w_face"], w[:, 3])
    assert close(cut["x"], np.arange(32) * 200) and close(cut["z_face"], np.arange(12) * 50)
    assert close(table(flumen, run.path, "u", "--profile", "z")["u"], u.mean(axis=(1, 2)))
    assert close(stats(flumen, run.path, "u")["fields"]["u"]["mean"], run.series["mean_u"][-1])
    assert close(arrays(flumen, "slice", run.path, "u", "--output", "hub_height")["u"], u[1])


def test_planes_of_a_torus(flumen):
    initial = {"initial.density": "1e19 * (2 + R + Z) * (1 + 0.1 * phi)", "initial.perturbation": 0}
    run = small_run(flumen, "edge_3d", initial | {"time.steps": 0})
    own = Snapshot(run)
    assert close(4 * stats(flumen, run.path)["fields"]["density"]["integral"], run.series["particles"][-1])
    phi = own.mesh["planes"][2]
    cells = table(flumen, run.path, "density", "--at", f"phi={phi}", "--region", "Z=0:")
    assert np.array_equal(cells["density"], own["density"][own.mesh["Z"] >= 0, 2])
    means = table(flumen, run.path, "density", "--profile", "phi")
    assert close(means["density"], own.mesh["volume"] @ own["density"] / own.mesh["volume"].sum())

    for arguments, angle in [(["slice", "--at", f"phi={phi}"], phi), (["export", "--project", "phi"], np.pi / 4)]:
        grid = arrays(flumen, arguments[0], run.path, "density", *arguments[1:])
        exact = 1e19 * (2 + grid["R"] + grid["Z"][:, None]) * (1 + 0.1 * angle)
        assert np.nanmean(np.abs(grid["density"] / exact - 1)) < 5e-3
        area = (grid["R"][1] - grid["R"][0]) * (grid["Z"][1] - grid["Z"][0])
        volume = np.sum(~np.isnan(grid["density"]) * grid["R"]) * area * np.pi / 2
        assert volume == pytest.approx(4 * own.mesh["volume"].sum(), rel=2e-3)


def test_planes_of_a_lattice(flumen):
    run = small_run(flumen, "gk", ranks=2)
    with h5py.File(run.snapshots[-1]) as file:
        mesh = {name: data[:] for name, data in file["flumen/mesh"].items()}
        density = file["VTKHDF/CellData/ions_density"][:]
    found = stats(flumen, run.path, "ions_density")["fields"]["ions_density"]
    assert close(found["integral"], density @ mesh["volume"])
    assert found["integral"] == pytest.approx(run.series["ions_particles"][-1], rel=1e-3)

    plane = np.repeat(np.arange(len(mesh["planes"])), mesh["counts"])
    grid = arrays(flumen, "export", run.path, "ions_density", "--resample")
    row, column = (np.abs(mesh[axis][:, None] - grid[axis]).argmin(axis=1) for axis in "ZR")
    assert close(grid["phi"], mesh["planes"]) and close(grid["R"][column], mesh["R"])
    assert np.array_equal(grid["ions_density"][plane, row, column], density)
    assert np.sum(~np.isnan(grid["ions_density"])) == len(density)

    mean = arrays(flumen, "export", run.path, "ions_density", "--project", "phi")["ions_density"]
    assert np.allclose(mean, grid["ions_density"].mean(axis=0), rtol=1e-13, equal_nan=True)
    cells = table(flumen, run.path, "ions_density", "--at", f"phi={mesh['planes'][2]},R={grid['R'][5]}:")
    assert np.array_equal(cells["ions_density"], density[(plane == 2) & (column >= 5)])


def test_triangles_are_interpolated_and_integrated(flumen):
    given = {"mesh.cells": [4, 4], "time.steps": 0, "equilibrium.psi": "2*x - z + 3"}
    run = flumen.run(example("conduction", "xmhd"), given)
    grid = arrays(flumen, "slice", run.path, "psi", "--level", 1)
    assert np.allclose(grid["psi"], 2 * grid["x"] - grid["z"][:, None] + 3, atol=1e-9)
    assert stats(flumen, run.path)["fields"]["psi"]["integral"] == pytest.approx(3, abs=1e-9)
    assert np.array_equal(table(flumen, run.path, "psi")["psi"], points(run)["psi"])


@pytest.mark.readers
@pytest.mark.parametrize(("name", "tolerance"), [("edge", 1e-9), ("edge_3d", 0.03), ("xmhd", 1e-9)])
def test_vtk_finds_the_same_volume_and_content(flumen, name, tolerance):
    """A hexahedron's straight edges cut 2.6% off each plane's sector of 22.5 degrees."""
    run = small_run(flumen, name)
    script = [interpreter("FLUMEN_READER_PYTHON"), ROOT / "tests/support/read_mesh.py", run.snapshots[-1]]
    seen = json.loads(subprocess.run([*script, "R" * (name == "edge")], check=True, stdout=subprocess.PIPE).stdout)
    found = stats(flumen, run.path, "density")
    assert seen == pytest.approx([found["volume"], found["fields"]["density"]["integral"]], rel=tolerance)


@pytest.mark.readers
def test_a_picture_has_its_colours_in_the_right_corners(flumen):
    corner = {"mesh": {"upper": [1, 1], "cells": [8, 8]}, "initial.density": "x < 0.5 && y > 0.75 ? 3 : 1"}
    run = flumen.run(example("sod"), corner | {"time": {"steps": 0}})
    assert flumen("slice", run.path) == "Wrote density_00000000.png\n"
    script = "import sys, numpy, PIL.Image; numpy.save('pixels', numpy.array(PIL.Image.open(sys.argv[1])))"
    command = [interpreter("FLUMEN_READER_PYTHON"), "-c", script, "density_00000000.png"]
    subprocess.run(command, cwd=flumen.folder, check=True)
    image = np.load(flumen.folder / "pixels.npy")[:, :, :3]
    low, high = (np.argwhere(np.all(image == colour, axis=2)) for colour in ([68, 1, 84], [253, 231, 37]))
    assert len(low) / len(high) == pytest.approx(7, rel=0.03)
    assert np.all(np.median(high, axis=0) < np.median(low, axis=0) - 100)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("slice RUN densty", 'did you mean "density"?'),
        ("slice RUN --at q=1", 'has no axis "q"'),
        ("slice RUN --at z=2", "z = 2 lies outside it; it has 0 to 0.75"),
        ("slice RUN --at z=nan", "write a number"),
        ("slice RUN --at z", "write a place as"),
        ("slice RUN --at z=0.1 --at Z=0.2", "given twice"),
        ("slice RUN --at x=0,y=0,z=0", "needs one or two axes"),
        ("slice RUN --level 3", "its levels go from 0 to 2"),
        ("slice RUN --step 3", "the nearest is at 4"),
        ("slice RUN --output other", "known: snapshot"),
        ("slice RUN -o a.jpg", "must end in .png"),
        ("slice RUN -o nowhere/a.png", "there is no folder nowhere"),
        ("slice RUN --log --range -1:1", "above zero"),
        ("slice RUN --log -o a.csv", "are for pictures"),
        ("stats RUN --region x=0.6:0.2", "the lower end comes first"),
        ("stats .", "is not a run folder"),
        ("stats RUN/case.toml", "not a run or a whole VTKHDF snapshot"),
        ("export RUN --histogram --resample", "choose one of"),
        ("export RUN --bins 4", "are for --profile and --histogram"),
        ("export RUN --profile colour -o a.h5", 'no column "colour"'),
        ("export RUN --profile radius --centre 1,2 -o a.csv", "needs 3 numbers"),
        ("export RUN -o RUN/series.csv", "exists; add --force"),
        ("plot RUN -o RUN/case.toml", "must end in .html"),
    ],
)
def test_a_bad_request_is_named_and_leaves_no_file(flumen, blast, arguments, cause):
    errors = flumen(*arguments.replace("RUN", str(blast.path)).split(), status=2)
    assert cause in errors and errors.count("\n") == 1
    assert not list(flumen.folder.iterdir())


def test_a_damaged_or_newer_snapshot_is_refused(flumen, blast):
    whole = blast.snapshots[-1].read_bytes()
    copy = flumen.folder / "copy.vtkhdf"
    copy.write_bytes(whole[: len(whole) // 2])
    assert "whole VTKHDF snapshot" in flumen("stats", copy, status=2)
    copy.write_bytes(whole.replace(b'"format": 1', b'"format": 9'))
    assert "from a newer Flumen" in flumen("stats", copy, status=2)
    copy.write_bytes(whole)
    with h5py.File(copy, "r+") as file:
        del file["VTKHDF/Level2/CellData/dye"]
        file["VTKHDF/Level2/CellData/dye"] = [1.0]
    assert "Level2/CellData/dye is missing or damaged" in flumen("stats", copy, status=2)
    assert "density" in flumen("stats", copy, "density")


def test_the_manuals_commands_work(flumen):
    small_run(flumen, "sedov", out="runs/sedov")
    small_run(flumen, "edge", out="runs/mean_field")
    lines = [line for block in code_in("analysis.md", "sh") for line in block.splitlines()]
    assert len(lines) > 8
    for line in lines:
        assert flumen(*shlex.split(line, comments=True)[1:])
