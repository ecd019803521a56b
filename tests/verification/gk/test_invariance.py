"""No split of the ranks, restart or file format changes the result."""

import os
import resource
import shutil

import numpy as np
import pytest

from support.gk import SPECTRAL, STELLARATOR, X_POINT, Checkpoint, Snapshot, assert_same, run_case, write_case
from support.program import PROGRAM, Flumen, example
from support.results import Run

SMALL = {
    "mesh.spacing": 0.02,
    "mesh.planes": 5,
    "velocity.points": [12, 5],
    "model.b_parallel": True,
    "model.nonlinear_polarisation": True,
    "solves.tolerance": 1e-13,
    "time.steps": 10,
    "probe.name": "p",
    "probe.at": [0.78, 0, 0.5],
    "checkpoint.format": "hdf5",
}
SPLITS = [
    [2, 1, 1, 1],
    [3, 1, 1, 1],
    [1, 2, 1, 1],
    [1, 3, 1, 1],
    [1, 1, 2, 1],
    [1, 1, 3, 1],
    [1, 1, 1, 2],
    [5, 1, 1, 1],
]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return Flumen(tmp_path_factory.mktemp("reference"), PROGRAM).run(X_POINT, SMALL)


@pytest.mark.parametrize("split", SPLITS, ids=str)
def test_each_axis_can_be_split(flumen, reference, split):
    assert_same(flumen.run(X_POINT, SMALL | {"parallel.split": split}, ranks=np.prod(split)), reference)


def test_threads_change_no_bit(flumen, reference):
    run = flumen.run(X_POINT, SMALL, environment={"OMP_NUM_THREADS": "3"})
    assert Checkpoint(run).f.tobytes() == Checkpoint(reference).f.tobytes()


@pytest.mark.full
@pytest.mark.parametrize("operator", ["lbd", "bgk"])
def test_the_other_back_end_agrees_and_goes_on(flumen, operator):
    other = Flumen(flumen.folder, os.environ.get("FLUMEN_OTHER_EXE", flumen.program))
    settings = SMALL | {"collisions.operator": operator}
    run = other.run(X_POINT, settings | {"time.steps": 7})
    flumen.resume(run, {"time.steps": 10}, ranks=2)
    assert Snapshot(run).difference(Snapshot(flumen.run(X_POINT, settings))) < 1e-10


@pytest.mark.parametrize("form", ["bp5", "hdf5"])
def test_a_resumed_run_has_the_same_bits(flumen, reference, form):
    run = flumen.run(X_POINT, SMALL | {"time.steps": 4, "checkpoint.format": form})
    flumen.resume(run, {"time.steps": 10, "checkpoint.format": "hdf5"})
    for name, values in Checkpoint(reference).arrays.items():
        assert Checkpoint(run).arrays[name].tobytes() == values.tobytes(), name


@pytest.mark.parametrize(
    "chain",
    [
        [[2, 1, 1, 2], [1, 5, 1, 1], [3, 1, 2, 1]],
        pytest.param([[4, 1, 2, 2], [2, 5, 1, 2], [3, 2, 2, 2]], marks=pytest.mark.full),
    ],
    ids=["small", "large"],
)
def test_a_state_passes_through_any_splits_bit_for_bit(flumen, reference, chain):
    parent = reference
    for split, form in zip([*chain, [1, 1, 1, 1]], ["bp5", "hdf5", "bp5", "hdf5"], strict=True):
        settings = SMALL | {"parallel.split": split, "checkpoint.format": form, "time.steps": 0}
        parent = flumen.run(X_POINT, settings, "--from", parent.path, ranks=np.prod(split))
    first, last = Checkpoint(reference), Checkpoint(parent)
    assert last.f[..., last.active(), :].tobytes() == first.f[..., first.active(), :].tobytes()
    for name in first.arrays:
        if name.startswith(("mesh/", "multigrid/")):
            assert last.arrays[name].tobytes() == first.arrays[name].tobytes(), name


def test_a_chain_of_jobs_on_other_ranks(flumen, reference):
    settings = {"checkpoint.format": "bp5", "checkpoint.aggregators": 3, "checkpoint.subfiles": 2, "time.steps": 3}
    run = flumen.run(X_POINT, SMALL | settings, ranks=6)
    assert len(list(run.checkpoints[-1].glob("state.bp/data.*"))) == 2
    flumen.resume(run, {"time.steps": 7}, ranks=5)
    flumen.resume(run, {"time.steps": 10}, ranks=2)
    assert Snapshot(run).difference(Snapshot(reference)) < 1e-10
    assert run.series["energy_defect"][-1] == pytest.approx(reference.series["energy_defect"][-1], abs=1e-13)


COARSE = {"mesh.spacing": 0.025, "mesh.planes": 3, "solves.tolerance": 1e-13, "time.steps": 4, "series.steps": 1}
ATOMS = {"neutrals": {"density": "0.01 * rho^8", "puff": 1e-3, "temperature": 0.01}}
BLOCKS = {"mesh.blocks": [0.95], "velocity.points": [12, 5]}
FEATURES = {
    "moments": (SPECTRAL, {"collisions.split": "always", "model.b_parallel": True}, [3, 1, 1, 1], [2, 1, 1, 2]),
    "landau": (X_POINT, BLOCKS | {"collisions.operator": "landau", "time.steps": 2}, [1, 2, 2, 1], [1, 1, 1, 2]),
    "lorentz": (
        X_POINT,
        ATOMS | {"collisions": {"operator": "lorentz", "split": "always"}},
        [1, 2, 1, 2],
        [1, 1, 3, 1],
    ),
    "blocks": (X_POINT, BLOCKS | ATOMS | {"boundary.distribution": "zero_gradient"}, [2, 2, 1, 1], [1, 1, 2, 2]),
    "stellarator": (STELLARATOR, {"mesh.spacing": 0.008, "mesh.planes": 5}, [5, 1, 1, 1], [2, 1, 1, 1]),
    "stellarator_blocks": (
        STELLARATOR,
        {"mesh.spacing": 0.008, "mesh.planes": 5, "mesh.blocks": [0.7], "velocity": {"points": [12, 4]}},
        [2, 1, 2, 1],
        [3, 1, 1, 1],
    ),
}


@pytest.mark.parametrize("name", FEATURES)
def test_each_feature_goes_on_from_one_split_to_another(flumen, size, name):
    case, settings, first, second = FEATURES[name]
    settings = COARSE | settings
    settings["mesh.spacing"] /= size(1, 3)
    whole = flumen.run(case, settings)
    run = flumen.run(case, settings | {"time.steps": 1, "parallel.split": first}, ranks=np.prod(first))
    flumen.resume(run, {"time.steps": settings["time.steps"], "parallel.split": second}, ranks=np.prod(second))
    assert_same(run, whole)
    run = flumen.run(case, settings | {"time.steps": 1}, environment={"OMP_NUM_THREADS": "2"})
    flumen.resume(run, {"time.steps": settings["time.steps"]})
    assert (run.path / "series.csv").read_text() == (whole.path / "series.csv").read_text()


@pytest.mark.full
@pytest.mark.parametrize("name", FEATURES)
def test_the_other_back_end_agrees_on_each_feature(flumen, name):
    case, settings, *_ = FEATURES[name]
    other = Flumen(flumen.folder, os.environ.get("FLUMEN_OTHER_EXE", flumen.program))
    run = other.run(case, COARSE | settings | {"time.steps": 1})
    flumen.resume(run, {"time.steps": 2})
    assert Snapshot(run).difference(Snapshot(flumen.run(case, COARSE | settings | {"time.steps": 2}))) < 1e-10


def rotating_ellipse():
    """Its planes differ in shape and in their number of points, and every field line stays on its surface."""
    along, across = "(x * cos(z / 2) + y * sin(z / 2))", "(y * cos(z / 2) - x * sin(z / 2))"
    psi = f"{along}^2 + 2.5 * {across}^2"
    geometry = {"lower": [-1.2, -1.2, 0], "upper": [1.2, 1.2, "2 * pi"], "periodic": [], "psi": psi}
    return {
        "geometry": geometry | {"kind": "slab", "field_vector": ["-y / 2", "x / 2", 1]},
        "mesh": {"cells": [22, 22], "planes": 7},
        "velocity": {"points": [12, 3]},
        "model": {"delta": 0.02, "boltzmann_temperature": 1},
        "species": {"density": "exp(-psi / 2)", "perturbation": "0.01 * (1 - psi) * x * cos(z)"},
        "solves": {"tolerance": 1e-13},
        "time": {"steps": 6},
    }


def test_planes_that_differ_are_built_written_and_read_on_any_ranks(flumen):
    whole = run_case(flumen, rotating_ellipse())
    assert len(set(Snapshot(whole).mesh["counts"])) > 1
    run = flumen.run(write_case(flumen, rotating_ellipse()), {"time.steps": 3, "parallel.split": [3, 2, 1, 1]}, ranks=6)
    flumen.resume(run, {"time.steps": 6, "parallel.split": [2, 1, 1, 1]}, ranks=2)
    assert Snapshot(run).difference(Snapshot(whole)) < 1e-10


def test_a_run_starts_from_one_on_other_grids(flumen):
    def tables(cells, planes, velocities, **ions):
        return {
            "geometry": {"kind": "slab", "upper": [1, 1, 1]},
            "mesh": {"cells": [cells, 2], "planes": planes},
            "velocity": {"points": velocities},
            "model": {"delta": 1e-3},
            "species": [{"density": 1, **ions}, {"name": "electrons", "mass": 0.01, "charge": -1}],
            "time": {"steps": 0},
        }

    parent = run_case(flumen, tables(32, 2, [32, 12], perturbation="1e-5 * sin(2 * pi * x)", temperature=0.8))
    child = Snapshot(run_case(flumen, tables(48, 3, [24, 16]), "--from", parent.path, ranks=2))
    assert child["potential"] == pytest.approx(10 / (2 * np.pi) ** 2 / 1.01 * np.sin(2 * np.pi * child.x), abs=2e-3)
    assert child["ions_parallel_energy"] == pytest.approx(0.4, rel=0.03)


def test_another_species_or_background_brings_no_false_charge(flumen):
    def largest_potential(run):
        return np.max(np.abs(Snapshot(run)["potential"]))

    quick = {"mesh.spacing": 0.02, "mesh.planes": 1, "mesh.wedges": 32, "time.steps": 10}
    parent = flumen.run(X_POINT, quick)
    carbon = '[[species]]\nname = "carbon"\nmass = 6\ncharge = 6\ndensity = 0.002\n[[source]]'
    case = (
        X_POINT.read_text().replace("[[source]]", carbon).replace("single_null", str(X_POINT.with_name("single_null")))
    )
    child = flumen.run(flumen.write("carbon.toml", case), quick | {"time.steps": 0}, "--from", parent.path)
    assert largest_potential(child) == pytest.approx(largest_potential(parent), rel=0.05)

    parent = flumen.run(example("itg", "gk"), {"time.steps": 0})
    child = flumen.run(example("itg", "gk"), {"time.steps": 0, "mesh.spacing": 0.6}, "--from", parent.path)
    assert largest_potential(child) == pytest.approx(largest_potential(parent), rel=0.1)


@pytest.mark.parametrize("damage", ["flip", "cut", "lose"])
@pytest.mark.parametrize("form", ["bp5", "hdf5"])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(flumen, form, damage):
    tables = rotating_ellipse() | {"checkpoint": {"steps": 3, "format": form}, "series": {"steps": 1}}
    whole = run_case(flumen, tables)
    run = Run(shutil.copytree(whole.path, flumen.folder / "damaged"))
    file = max(
        (path for path in run.checkpoints[-1].rglob("*") if path.is_file()), key=lambda path: path.stat().st_size
    )
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.unlink() if damage == "lose" else file.write_bytes(content if damage == "flip" else content[:1000])
    assert file.name in flumen.resume(run)
    assert (run.path / "series.csv").read_text() == (whole.path / "series.csv").read_text()


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_checkpoint_that_cannot_be_written_spares_the_one_before(flumen, ranks):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000_000, 20_000_000))

    tables = rotating_ellipse() | {"velocity": {"points": [128, 20]}, "time": {"steps": 0}}
    run = run_case(flumen, tables, ranks=ranks)
    errors = flumen.resume(run, {"time.steps": 1}, status=1, ranks=ranks, preexec_fn=limit_file_size)
    assert "cannot be written" in errors
    assert [path.name for path in run.checkpoints] == ["step_00000000"]
    assert "step_00000000" in flumen.resume(run)
