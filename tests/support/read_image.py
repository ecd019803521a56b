"""Prints the position and a field's value at each point of an image, as VTK reads it. Runs in the checks' Python."""

import json
import sys

from vtkmodules.vtkIOHDF import vtkHDFReader

reader = vtkHDFReader()
reader.SetFileName(sys.argv[1])
reader.Update()
image = reader.GetOutput()
field = image.GetPointData().GetArray(sys.argv[2])
print(json.dumps([[*image.GetPoint(n), field.GetValue(n)] for n in range(image.GetNumberOfPoints())]))
