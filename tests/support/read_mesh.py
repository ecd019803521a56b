"""Prints the volume of an unstructured grid and its integral of the density, as VTK finds them.

`read_mesh.py PATH R` turns a flat mesh about the axis x = 0. Runs in the checks' Python.
"""

import json
import sys

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersParallel import vtkIntegrateAttributes
from vtkmodules.vtkIOHDF import vtkHDFReader

reader = vtkHDFReader()
reader.SetFileName(sys.argv[1])
reader.Update()
grid = reader.GetOutput()
if sys.argv[2] == "R":
    corners = vtk_to_numpy(grid.GetPoints().GetData())[vtk_to_numpy(grid.GetCells().GetConnectivityArray())]
    r, z, _ = corners.reshape(-1, 4, 3).T
    next_r, next_z = np.roll(r, -1, axis=0), np.roll(z, -1, axis=0)
    volumes = np.abs(np.pi / 3 * np.sum((r + next_r) * (r * next_z - next_r * z), axis=0))
    print(json.dumps([volumes.sum(), volumes @ vtk_to_numpy(grid.GetCellData().GetArray("density"))]))
else:
    integrals = vtkIntegrateAttributes()
    integrals.SetInputData(grid)
    integrals.Update()
    by_cell, by_point = integrals.GetOutput().GetCellData(), integrals.GetOutput().GetPointData()
    found = [by_cell.GetArray("Volume") or by_cell.GetArray("Area")]
    found.append(by_cell.GetArray("density") or by_point.GetArray("density"))
    print(json.dumps([array.GetValue(0) for array in found]))
