"""Prints, as JSON, what VTK or yt finds in a snapshot: `read_snapshot.py vtk|yt PATH`."""

import json
import sys


def read_with_vtk(path):
    import numpy as np
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOAMR import vtkAMReXGridReader
    from vtkmodules.vtkIOHDF import vtkHDFReader

    is_hdf = path.endswith(".vtkhdf")
    reader = vtkHDFReader() if is_hdf else vtkAMReXGridReader()
    reader.SetFileName(path)
    if not is_hdf:
        reader.UpdateInformation()
        reader.SetMaxLevel(99)
        reader.SetCellArrayStatus("density", 1)
    reader.Update()
    amr = reader.GetOutputDataObject(0)

    total = {"mass": 0.0, "moment": np.zeros(3), "base_mass": 0.0, "levels": amr.GetNumberOfLevels()}
    for level in range(amr.GetNumberOfLevels()):
        for index in range(amr.GetNumberOfBlocks(level)):
            grid = amr.GetDataSetAsCartesianGrid(level, index)
            spacing = np.array(grid.GetSpacing())
            points = np.array(grid.GetDimensions())
            mass = vtk_to_numpy(grid.GetCellData().GetArray("density")) * spacing[points > 2].prod()
            total["base_mass"] += float(mass.sum()) if level == 0 else 0
            if (covered := grid.GetCellGhostArray()) is not None:
                mass = mass * (vtk_to_numpy(covered) == 0)
            places = np.indices(np.maximum(points - 1, 1)[::-1])[::-1].reshape(3, -1).T
            total["mass"] += float(mass.sum())
            total["moment"] += mass @ (np.array(grid.GetBounds()[::2]) + (places + 0.5) * spacing)
    return total | {"moment": total["moment"].tolist()}


def read_with_yt(path):
    import yt

    yt.set_log_level(50)
    dataset = yt.load(path)

    def cells_down_to(level):
        cells = dataset.all_data()
        cells.max_level = level
        return cells, cells["boxlib", "density"].d * cells["index", "cell_volume"].d

    cells, mass = cells_down_to(dataset.index.max_level)
    return {
        "mass": float(mass.sum()),
        "moment": [float(mass @ cells["index", axis].d) for axis in "xyz"],
        "base_mass": float(cells_down_to(0)[1].sum()),
        "levels": int(dataset.index.max_level) + 1,
    }


if __name__ == "__main__":
    print(json.dumps({"vtk": read_with_vtk, "yt": read_with_yt}[sys.argv[1]](sys.argv[2])))
