import json
import os

import numpy as np
import pytest

from support.cases import ragged
from support.program import Flumen, example

EVERYTHING = {
    "time.scheme": "rk2",
    "hydro.dual_energy": True,
    "hydro.first_order": "noise(x, y, z + t) > 0.9",
    "source": {"kind": "damping", "rate": "5 * x"},
}


SUN = {
    "initial.vector_potential": ["0.1 * sin(2 * pi * y) * sin(pi * z / 0.75)", 0, "0.1 * sin(2 * pi * y) * x"],
    "gravity": {"point_mass": 0.1, "softening": 0.3, "centre": [0.5, 0.5, 0.4]},
    "background": {"temperature": 1, "pressure": 0.1},
    "diffusion": {"conductivity": "0.01 * temperature^0.5", "viscosity": 0.05, "resistivity": 0.02},
    "time.local_levels": 1,
}
IMPLICIT = {
    "initial.magnetic_field": [0, 1],
    "mhd.divergence": "glm",
    "diffusion": {"conductivity": 1, "viscosity": 1, "resistivity": 1, "method": "implicit"},
}


@pytest.fixture(params=["3d", "2d", "3d-everything", "3d-sun", pytest.param("2d-implicit", marks=pytest.mark.full)])
def case(request, size):
    if request.param == "3d-sun":
        return ragged(3, base=16, levels=size(1, 2)) | SUN
    if request.param == "2d-implicit":
        return ragged(2) | IMPLICIT
    if request.param == "2d":
        return ragged(2, base=size(16, 128), levels=3, block=size(4, 16))
    return ragged(3, base=size(16, 32), block=size(4, 8)) | (EVERYTHING if request.param != "3d" else {})


def test_rank_and_thread_counts_give_the_same_bits(flumen, case):
    alone = flumen.run(example("sod"), case, environment={"OMP_NUM_THREADS": "1"})
    assert len(set(alone.series["cells"])) > 2
    assert alone.cells().level.max() == case["mesh"]["levels"]
    assert flumen.run(example("sod"), case, environment={"OMP_NUM_THREADS": "3", "FLUMEN_SYNC": "1"}).has_bits_of(alone)
    for ranks in (2, 3, 7):
        device_pointers = ranks == 3 and os.environ.get("OMPI_MCA_opal_cuda_support") == "true"  # noqa: SIM112
        run = flumen.run(
            example("sod"), case, ranks=ranks, environment={"FLUMEN_GPU_AWARE_MPI": f"{device_pointers:d}"}
        )
        assert run.has_bits_of(alone), ranks
        assert run.summary["ranks"] == ranks


def test_resuming_on_other_rank_counts_gives_the_same_bits(flumen, case):
    case |= {"output.steps": 1}
    whole = flumen.run(example("sod"), case)
    pieces = flumen.run(example("sod"), case | {"time.steps": 5}, ranks=3)
    flumen.resume(pieces, {"time.steps": 9}, ranks=2)
    flumen.resume(pieces, {"time.steps": 12})
    assert pieces.has_bits_of(whole)
    assert [job["first_step"] for job in pieces.history] == [0, 5, 9]


@pytest.mark.parametrize(
    "more",
    [
        {},
        SUN
        | {"gravity.centre": [0.5, 0.5], "diffusion.method": "implicit", "initial.vector_potential": [0, 0, "0.1 * x"]},
    ],
    ids=["plain", "sun"],
)
def test_more_ranks_than_blocks(flumen, more):
    case = ragged(2, base=8, levels=1, block=8) | {"refine": {"criterion": "region", "where": "t > 0.01 && t < 0.03"}}
    case |= more
    alone = flumen.run(example("sod"), case | {"series.steps": 1})
    assert list(np.unique(alone.series["cells"])) == [64, 256]
    assert flumen.run(example("sod"), case | {"series.steps": 1}, ranks=3).has_bits_of(alone)


def test_the_load_is_even(flumen):
    run = flumen.run(example("sedov"), {"time.steps": 30, "output.enabled": False, "mesh.block": 4}, ranks=3)
    assert run.summary["results"]["load_imbalance"] < 0.05


def test_output_does_not_change_the_steps(flumen):
    quiet = flumen.run(example("sod"), {"output": {}})
    busy = flumen.run(example("sod"), {"output.every": 0.0123, "checkpoint.steps": 70})
    assert busy.cells().has_bits_of(quiet.cells())
    times = np.array([busy.cells(n).time for n in range(len(busy.snapshots) - 1)])
    late = times - 0.0123 * np.arange(17)
    assert late.min() >= 0 and late.max() < 1e-3


@pytest.mark.parametrize(("length", "mass", "time"), [(2**-30, 1, 2**-30), (1, 2**-30, 1), (1, 1, 2**-30)])
def test_units_scaled_by_a_power_of_two_give_the_same_bits(flumen, length, mass, time):
    def run(length, mass, time):
        x, y, z = (f"({axis} / {length!r})" for axis in "xyz")
        speed = length / time
        initial = {
            "density": f"{mass!r} * (1 + 0.3 * sin(2 * pi * ({x} + {z})))",
            "pressure": f"{mass * speed**2!r} * (({x} - 0.3)^2 + ({y} - 0.4)^2 + ({z} - 0.4)^2 < 0.03 ? 50 : 0.01)",
            "velocity": [f"{speed!r} * {y}", -speed, 0],
        }
        scaled = {"mesh.upper": [length, length, 0.75 * length], "initial": initial, "refine": {"fields": "pressure"}}
        return flumen.run(example("sod"), ragged() | scaled | {"scalar.initial": f"{x} < 0.4", "probe": []}).cells()

    plain, scaled = run(1, 1, 1), run(length, mass, time)
    assert np.array_equal(scaled["density"], mass * plain["density"])
    assert np.array_equal(scaled["pressure"], mass * (length / time) ** 2 * plain["pressure"])
    assert np.array_equal(scaled["dye"], plain["dye"])


@pytest.mark.parametrize("launch", ["hydro.update", "halo.prolong", "scalars.update"])
def test_replay_gives_the_same_bits(flumen, launch):
    run = flumen.run(example("sod"), ragged(), "--capture", f"{launch}@7")
    assert run.has_bits_of(flumen.run(example("sod"), ragged()))
    report = json.loads(flumen("replay", run.path / f"captures/{launch}_00000007.capture", "--json"))
    assert report["name"] == launch
    assert report["same_bits"]
    assert report["arrays"] >= 3


def test_another_build_agrees_and_resumes(flumen, case):
    """With FLUMEN_OTHER_EXE, the CPU against the GPU; without, against itself."""
    other = Flumen(flumen.folder, os.environ.get("FLUMEN_OTHER_EXE", flumen.program))
    ours = flumen.run(example("sod"), case).cells()
    mixed = other.run(example("sod"), case | {"time.steps": 6})
    flumen.resume(mixed, {"time.steps": 12})
    for theirs in (other.run(example("sod"), case).cells(), mixed.cells()):
        assert np.array_equal(theirs.x, ours.x)
        for name in ours.description["fields"]:
            assert np.abs(theirs[name] - ours[name]).max() < 1e-10 * np.abs(ours[name]).max(), name
