import json

import pytest

from support.gk import order
from support.program import overrides


def bench(flumen, name, settings, **options):
    [result] = json.loads(
        flumen("bench", f"gk/{name}", "--json", *overrides(settings | {"bench.repeats": 1}), **options)
    )
    assert not list(flumen.folder.iterdir())
    return result


@pytest.mark.parametrize(
    ("name", "velocity"),
    [("steps", {"points": [14, 9]}), ("spectral", {"moments": [6, 4]}), ("spectral", {"moments": [5, 3]})],
)
def test_the_plain_path_takes_the_same_steps(flumen, name, velocity):
    switches = {"model.b_parallel": True, "model.nonlinear_polarisation": True, "solves.tolerance": 1e-13}
    result = bench(flumen, name, switches | {"mesh.spacing": 0.02, "velocity": velocity})
    assert result["difference"] < 1e-10
    assert result["speedup"] == pytest.approx(result["plain_milliseconds_per_step"] / result["milliseconds_per_step"])


def test_moments_and_grids_converge_to_one_collisional_solution(flumen):
    ladders = {
        "bench.reference": "{moments = [16, 8]}",
        "bench.moments": ["{moments = [4, 2]}", "{moments = [8, 4]}"],
        "bench.grids": [f"{{points = [{2 * n}, {n}]}}" for n in (10, 20)],
    }
    result = bench(
        flumen, "collisional", ladders | {"bench.error": 1e-9, "mesh.cells": [4, 4], "mesh.planes": 4, "time.end": 0.1}
    )
    for form in ("moments", "grids"):
        assert result[f"{form}_2_error"] < min(0.01, result[f"{form}_1_error"] / 3)
    assert result["speedup"] == pytest.approx(result["grids_2_seconds"] / result["moments_2_seconds"])


def test_where_the_field_varies_the_two_forms_differ_by_their_errors_in_space(flumen):
    def difference(cells):
        settings = {
            "bench.reference": "{moments = [8, 6]}",
            "bench.moments": ["{moments = [4, 2]}"],
            "bench.grids": ["{points = [16, 10], mu = 'laguerre'}"],
            "geometry.field_vector": [0, 0, "1 + 0.2 * sin(k * x)"],
            "mesh": {"cells": [cells, cells], "planes": 1},
            "time.end": 0.1,
        }
        return bench(flumen, "collisional", settings)["grids_1_error"]

    assert order(difference(8), difference(16)) > 1.8


def test_the_benchmarks_of_files_report_what_they_wrote(flumen):
    written = bench(flumen, "checkpoint", {"mesh.spacing": 0.05, "velocity.points": [8, 2]}, ranks=2)
    assert 1 < written["gigabytes"] * 1e9 / (8 * 100 * 12 * 8 * 2 * 2) < 3  # about 100 points, and their ghosts
    assert bench(flumen, "mesh", {"mesh.spacing": 0.01, "mesh.planes": 1}, ranks=3)["planes"] == 3
