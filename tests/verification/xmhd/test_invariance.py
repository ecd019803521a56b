"""Results do not depend on ranks, threads, restarts, the numbering of the mesh or the back end."""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from support.program import PROGRAM, Flumen
from support.xmhd import case, growth_rate, points, results

GEM = {"mesh.cells": [6, 8], "constants.d": 1, "constants.eta_hyper": 0.002, "time": {"dt": 0.1, "steps": 8}}
KINK = {"mesh.cells": [5, 12], "physics.eta": 1e-3, "constants.mu": 1e-3, "linear.highest": 0.1}


def assert_same(run, other):
    first, second = points(run), points(other)
    for name, values in first.items():
        assert abs(values - second[name]).max() <= 1e-8 * max(abs(values).max(), 1e-3), name
    for name, values in run.series.items():
        assert values[-1] == pytest.approx(other.series[name][-1], rel=1e-8, abs=1e-10), name


@pytest.mark.parametrize(
    ("name", "settings"),
    [("gem", GEM), ("kink", KINK), pytest.param("tokamak", {"mesh.cells": [4, 14]}, marks=pytest.mark.full)],
)
def test_ranks_and_threads(flumen, name, settings):
    alone = flumen.run(case(name), settings)
    for options in ({"ranks": 2}, {"ranks": 3}, {"environment": {"OMP_NUM_THREADS": "2"}}):
        other = flumen.run(case(name), settings, **options)
        assert_same(alone, other)
        assert results(other).get("growth_rate", 0) == pytest.approx(results(alone).get("growth_rate", 0), rel=1e-8)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("gem", GEM | {"equilibrium.frozen": True}),
        ("gem", GEM | {"time.tolerance": 1e-3}),
        ("kink", KINK | {"time.dt": 5}),
    ],
)
def test_restart(flumen, name, settings):
    whole = flumen.run(case(name), settings | {"time.steps": 8})
    halves = flumen.run(case(name), settings | {"time.steps": 3})
    flumen.resume(halves, {"time.steps": 8}, ranks=2)
    assert_same(whole, halves)
    assert results(halves).get("growth_rate", 0) == pytest.approx(results(whole).get("growth_rate", 0), rel=1e-8)


def msh(vertices, triangles):
    nodes = "".join(f"{n + 1} {x} {z} 0\n" for n, (x, z) in enumerate(vertices))
    elements = "".join(f"{n + 1} 2 2 0 1 {a} {b} {c}\n" for n, (a, b, c) in enumerate(triangles + 1))
    return (
        f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{len(vertices)}\n{nodes}$EndNodes\n"
        f"$Elements\n{len(triangles)}\n{elements}$EndElements\n"
    )


def msh4(vertices, triangles):
    tags = "".join(f"{n + 1}\n" for n in range(len(vertices)))
    places = "".join(f"{x} {z} 0\n" for x, z in vertices)
    elements = "".join(f"{n + 1} {a} {b} {c}\n" for n, (a, b, c) in enumerate(triangles + 1))
    nodes, cells = len(vertices), len(triangles)
    return (
        f"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 {nodes} 1 {nodes}\n2 1 0 {nodes}\n{tags}{places}$EndNodes\n"
        f"$Elements\n1 {cells} 1 {cells}\n2 1 2 {cells}\n{elements}$EndElements\n"
    ).replace("\n", "\r\n")


def test_a_renumbered_or_mirrored_mesh_and_a_folded_one(flumen):
    with h5py.File(flumen.run(case("kink"), KINK).snapshots[0]) as file:
        vertices, triangles = file["flumen/vertices"][:], file["flumen/triangles"][:]
    random = np.random.default_rng(1)
    inner = np.hypot(*vertices.T) < 0.99
    vertices[inner] += random.uniform(-0.004, 0.004, (inner.sum(), 2))

    def with_mesh(text):
        file = flumen.folder / flumen.write("mesh.msh", text)
        return KINK | {"mesh": {"file": str(file), "length": "2*pi*R0"}}

    expected = growth_rate(flumen, "kink", with_mesh(msh(vertices, triangles)))
    order = random.permutation(len(vertices))
    shuffled = np.roll(random.permutation(np.argsort(order)[triangles]), 1, axis=1)
    assert growth_rate(flumen, "kink", with_mesh(msh4(vertices[order], shuffled))) == pytest.approx(expected, rel=1e-8)
    mirrored = with_mesh(msh(vertices * [1, -1], triangles))
    assert growth_rate(flumen, "kink", mirrored) == pytest.approx(expected, rel=1e-8)

    vertices[0] = [0.7, 0]
    assert "mesh.msh: the mesh is folded" in flumen.refusal(case("kink"), with_mesh(msh(vertices, triangles)))
    cut = "\n".join(msh(vertices, triangles).splitlines()[:9])
    assert "mesh.msh:9: the file is cut short" in flumen.refusal(case("kink"), with_mesh(cut))


def test_a_run_goes_on_from_another_on_a_finer_mesh(flumen):
    first = flumen.run(case("gem"), GEM)
    second = flumen.run(case("gem"), GEM | {"mesh.cells": [12, 16], "time.steps": 1}, "--from", first.path)
    for name in ("time", "mass", "energy", "kinetic_energy"):
        assert second.series[name][0] == pytest.approx(first.series[name][-1], rel=1e-3)


def test_a_nonlinear_state_serves_as_an_equilibrium(flumen):
    state = flumen.run(case("slab_tearing"), {"linear": {}, "time.steps": 0, "equilibrium.stream_function": "0.3*z"})
    run = flumen.run(case("slab_tearing"), {"equilibrium.psi": 0}, "--from", state.path)
    assert results(run)["growth_rate"] == pytest.approx(7.02843e-3, rel=5e-3)


if "FLUMEN_OTHER_EXE" in os.environ:

    def test_both_back_ends_assemble_the_same_matrices_and_take_the_same_steps(flumen):
        def sums(program):
            command = [Path(program).with_name("xmhd_tests"), "--gtest_filter=*Repeatable*"]
            lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
            return [float(line.split()[1]) for line in lines if line.startswith("block")]

        other = Flumen(flumen.folder, os.environ["FLUMEN_OTHER_EXE"])
        assert len(sums(PROGRAM)) > 150
        assert sums(PROGRAM) == pytest.approx(sums(other.program), rel=1e-12, abs=0)
        assert_same(flumen.run(case("gem"), GEM), other.run(case("gem"), GEM))
