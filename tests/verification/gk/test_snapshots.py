"""Snapshots, as other programs read them."""

import json
import os
import subprocess

import numpy as np
import pytest

from support.gk import X_POINT, Snapshot

SMALL = {"mesh.spacing": 0.03, "mesh.planes": 3, "time.steps": 1}
CELL_CENTRES = """
import json, sys
from vtkmodules.vtkIOHDF import vtkHDFReader
reader = vtkHDFReader()
reader.SetFileName(sys.argv[1])
reader.Update()
grid = reader.GetOutput()
values = grid.GetCellData().GetArray("potential")
centres = [[0.0] * 3 for _ in range(grid.GetNumberOfCells())]
for n, centre in enumerate(centres):
    grid.GetCell(n).ComputeBoundingSphere(centre)
print(json.dumps([[*centre, values.GetValue(n)] for n, centre in enumerate(centres)]))
"""


@pytest.mark.readers
def test_vtk_finds_each_cell_in_its_plane(flumen):
    run = flumen.run(X_POINT, SMALL | {"parallel.split": [2, 1, 1, 2]}, ranks=4)
    command = [os.environ["FLUMEN_READER_PYTHON"], "-c", CELL_CENTRES, run.snapshots[-1]]
    x, y, z, potential = np.array(json.loads(subprocess.check_output(command))).T
    own = Snapshot(run)
    assert np.array([np.hypot(x, y), z, np.arctan2(y, x)]) == pytest.approx(np.array([own.x, own.y, own.z]), abs=5e-3)
    assert np.array_equal(potential, own["potential"])


def test_bp5_holds_the_same_arrays(flumen):
    outputs = [{"name": "first"}, {"name": "second", "format": "bp5", "aggregators": 2}]
    run = flumen.run(X_POINT, SMALL | {"output": outputs, "parallel.split": [3, 1, 1, 1]}, ranks=3)
    data = b"".join(path.read_bytes() for path in run.path.glob("snapshots/second_00000001/state.bp/data.*"))
    for values in Snapshot(run).fields.values():
        assert all(block.tobytes() in data for block in np.split(values, 3))
