"""Cases and readers for the solver `edge`."""

import csv
import json

import h5py
import numpy as np

from support.program import example, reference_file, to_toml

CHARGE = 1.602176634e-19
ION_MASS = 2.014 * 1.66053906660e-27
ELECTRON_MASS = 9.1093837015e-31
NO_TRANSPORT = {"particles": 0, "momentum": 0, "electron_heat": 0, "ion_heat": 0}
TEMPERATURES = ["ion_temperature", "electron_temperature"]
MEAN_FIELD = example("mean_field", "edge")
TURBULENCE = example("turbulence", "edge")


def equilibrium(name):
    return str(reference_file(f"edge/equilibria/{name}.geqdsk"))


def write_case(flumen, tables):
    lines = [f"{name} = {to_toml(table)}" for name, table in tables.items()]
    return flumen.write("case.toml", "\n".join(['solver = "edge"', *lines]))


def run_case(flumen, tables, *more, **options):
    return flumen.run(write_case(flumen, tables), None, *more, **options)


class Snapshot:
    """Fields by cell and plane, and the mesh's columns by cell."""

    def __init__(self, run, index=-1):
        self.path = run.snapshots[index]
        with h5py.File(self.path) as file:
            self.time = json.loads(file["flumen/description"][()])["time"]
            self.mesh = {name: data[:] for name, data in file["flumen/mesh"].items()}
            shape = (len(self.mesh["R"]), len(self.mesh["planes"]))
            self.fields = {name: data[:].reshape(shape) for name, data in file["VTKHDF/CellData"].items()}
            self.averages = {name: data[:] for name, data in file["flumen/averages"].items()}
        self.x, self.y, self.z = self.mesh["R"][:, None], self.mesh["Z"][:, None], self.mesh["planes"][None, :]

    def __getitem__(self, name):
        return self.fields[name]

    def corners(self):
        """As ParaView gets them: by cell, plane, corner and axis."""
        with h5py.File(self.path) as file:
            points = file["VTKHDF/Points"][:][file["VTKHDF/Connectivity"][:]]
        return points.reshape(self.x.size, self.z.size, -1, 3)

    def table(self, name):
        prefix, step = self.path.stem.rsplit("_", 1)
        with (self.path.with_name(f"{prefix}-profiles_{step}") / f"{name}.csv").open() as file:
            header, *rows = csv.reader(file)
        return {column: np.array([float(row[n]) for row in rows]) for n, column in enumerate(header)}

    def difference(self, other, order=slice(None)):
        """The largest over the fields, each relative to its own largest value."""
        return max(
            np.max(np.abs(self[name][order] - field)) / np.max(np.abs(field)) for name, field in other.fields.items()
        )


def assert_balanced(run):
    series = run.series
    assert np.max(np.abs(series["particle_defect"])) < 1e-10
    assert np.max(np.abs(series["power_defect"])) < 1e-8


def relative_l1(values, exact):
    return np.mean(np.abs(values - exact)) / np.mean(np.abs(exact))
