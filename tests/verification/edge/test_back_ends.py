"""With FLUMEN_OTHER_EXE, the CPU against the GPU; without, against itself."""

import os

import pytest

from support.edge import MEAN_FIELD, TURBULENCE, Snapshot
from support.program import Flumen, example

CASES = {
    "mean_field": (MEAN_FIELD, {"mesh.cells": [12, 32]}),
    "turbulence": (TURBULENCE, {"mesh.cells": [8, 32, 4]}),
    "electromagnetic": (example("electromagnetic", "edge"), {"mesh.cells": [8, 32, 4]}),
}


@pytest.mark.full
@pytest.mark.parametrize("name", CASES)
def test_the_other_back_end_agrees_and_goes_on(flumen, name):
    case, settings = CASES[name]
    settings = settings | {"solves.tolerance": 1e-13}
    other = Flumen(flumen.folder, os.environ.get("FLUMEN_OTHER_EXE", flumen.program))
    run = other.run(case, settings | {"time.steps": 6})
    flumen.resume(run, {"time.steps": 12})
    assert Snapshot(run).difference(Snapshot(flumen.run(case, settings | {"time.steps": 12}))) < 1e-8
