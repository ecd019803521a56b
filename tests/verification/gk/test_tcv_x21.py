"""The start of TCV-X21 in moments, on a coarse mesh."""

import numpy as np

from support import gk_tcv_x21
from support.gk import write_case


def test_twenty_steps_keep_the_balances_and_can_be_scored(flumen, size):
    mesh = size({"mesh.spacing": 0.006, "mesh.planes": 2, "mesh.wedges": 16}, {"mesh.planes": 4, "mesh.wedges": 8})
    run = flumen.run(write_case(flumen, gk_tcv_x21.case()), mesh | {"time.steps": 20})
    for defect, content in {"ions": "ions_particles", "electrons": "electrons_particles", "energy": "energy"}.items():
        assert np.max(np.abs(run.series[f"{defect}_defect"])) < 1e-3 * run.series[content][0]
    result = gk_tcv_x21.compare(run)
    assert result["distances"]["TS density"] < 3
    assert 0 < result["chi"] <= 1
