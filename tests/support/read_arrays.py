"""Saves the cells' or points' places and each array of VTKHDF files, as VTK reads them, beside each as .npz.

Runs in the checks' Python.
"""

import sys

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkAppendFilter, vtkCellCenters
from vtkmodules.vtkIOHDF import vtkHDFReader

for path in sys.argv[1:]:
    reader = vtkHDFReader()
    reader.SetFileName(path)
    reader.Update()
    data = reader.GetOutputDataObject(0)
    joined = vtkAppendFilter()
    if data.IsA("vtkOverlappingAMR"):
        for level in range(data.GetNumberOfLevels()):
            for block in range(data.GetNumberOfBlocks(level)):
                joined.AddInputData(data.GetDataSetAsCartesianGrid(level, block))
    else:
        joined.AddInputData(data)
    joined.Update()
    grid = joined.GetOutput()
    centres = vtkCellCenters()
    centres.SetInputData(grid)
    centres.Update()
    arrays = {"points": grid.GetPoints().GetData(), "centres": centres.GetOutput().GetPoints().GetData()}
    for kind in (grid.GetPointData(), grid.GetCellData()):
        arrays |= {kind.GetArrayName(n): kind.GetArray(n) for n in range(kind.GetNumberOfArrays())}
    np.savez(path, **{name: vtk_to_numpy(array) for name, array in arrays.items()})
