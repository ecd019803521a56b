"""A tiny case of each solver, for what they all promise."""

import json
import os

import numpy as np
import pytest

from support.program import example
from support.results import datasets

CASES = {
    "amr": (example("sod"), {"mesh.cells": [32, 16], "mesh.levels": 1}),
    "les": (example("neutral", "les"), {"constants.n": 8}),
    "edge": (example("mean_field", "edge"), {"mesh.cells": [12, 32]}),
    "gk": (example("alfven_wave", "gk"), {"mesh.planes": 6, "velocity.points": [24, 4], "mode": {"phase": "z"}}),
    "xmhd": (example("gem", "xmhd"), {"mesh.cells": [6, 8], "time.dt": 0.05}),
}
ON_RANKS = [(name, 1) for name in CASES] + [pytest.param(name, 3, marks=pytest.mark.full) for name in CASES]
AMR_FIRST = [name if name == "amr" else pytest.param(name, marks=pytest.mark.full) for name in CASES]


def until(name, steps):
    """The case, and its settings for so many steps with much output."""
    case, settings = CASES[name]
    often = {"series.steps": 1, "checkpoint.steps": 2, "output": {"steps": 3}}
    return case, settings | often | {"time.end": 1e9, "time.steps": steps}


def assert_same(name, run, whole, same_ranks=True):
    """No row or snapshot is missing or repeated. Solvers that keep old factors agree only to their tolerance."""
    tolerance = {"edge": 1e-5, "xmhd": 1e-6, "gk": 0 if same_ranks else 1e-6}.get(name, 0)
    assert run.series["step"].tolist() == whole.series["step"].tolist()
    assert sorted(os.listdir(run.path / "snapshots")) == sorted(os.listdir(whole.path / "snapshots"))
    for listing in (whole.path / "snapshots").glob("*.series"):
        listed = json.loads((run.path / "snapshots" / listing.name).read_text())["files"]
        assert [entry["name"] for entry in listed] == [path.name for path in whole.snapshots]
    for own, other in zip(run.snapshots, whole.snapshots, strict=True):
        found = datasets(own)
        for path, expected in datasets(other).items():
            if "Data/" in path:
                assert np.abs(found[path] - expected).max() <= tolerance * max(np.abs(expected).max(), 1), path
