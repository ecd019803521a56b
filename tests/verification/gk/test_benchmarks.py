import json

import pytest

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


def test_the_benchmarks_of_files_report_what_they_wrote(flumen):
    written = bench(flumen, "checkpoint", {"mesh.spacing": 0.05, "velocity.points": [8, 2]}, ranks=2)
    assert 1 < written["gigabytes"] * 1e9 / (8 * 100 * 12 * 8 * 2 * 2) < 3  # about 100 points, and their ghosts
    assert bench(flumen, "mesh", {"mesh.spacing": 0.01}, ranks=3)["planes"] == 3
