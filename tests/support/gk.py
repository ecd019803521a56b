"""Cases and readers for the solver `gk`."""

import h5py
import numpy as np
import pytest

from support.program import example, to_toml

X_POINT = example("x_point", "gk")
SPECTRAL = example("spectral", "gk")
STELLARATOR = example("stellarator", "gk")
IDEAL = {"collisions": {"operator": "none"}, "dissipation": {"plane": 0, "parallel": 0, "velocity": 0}}
NO_BUFFER = {"boundary": {"buffer_diffusion": 0}}
READABLE = {"checkpoint": {"format": "hdf5"}}
ELECTRONS = {"name": "electrons", "mass": 1 / 3672, "charge": -1}


def case_text(tables):
    return "\n".join(['solver = "gk"', *(f"{name} = {to_toml(table)}" for name, table in tables.items())])


def write_case(flumen, tables):
    return flumen.write("case.toml", case_text(tables))


def run_case(flumen, tables, *more, **options):
    return flumen.run(write_case(flumen, tables), None, *more, **options)


def in_moments(tables, moments):
    """The same case without its velocity grids."""
    species = tables["species"] if isinstance(tables["species"], list) else [tables["species"]]
    species = [{key: value for key, value in one.items() if key not in ("v_max", "mu_max")} for one in species]
    return tables | {"velocity": {"moments": moments}, "species": species}


def assert_same(run, other):
    assert Snapshot(run).difference(Snapshot(other)) < 1e-10
    for name, values in other.series.items():
        assert run.series[name] == pytest.approx(values, rel=1e-9, abs=1e-13), name


class Snapshot:
    """Fields and positions, cell by cell through all planes."""

    def __init__(self, run, index=-1):
        with h5py.File(run.snapshots[index]) as file:
            self.time = file["flumen"].attrs["time"]
            self.mesh = {name: data[:] for name, data in file["flumen/mesh"].items()}
            self.fields = {name: data[:] for name, data in file["VTKHDF/CellData"].items()}
        self.x, self.y, self.z = self.mesh["R"], self.mesh["Z"], np.repeat(self.mesh["planes"], self.mesh["counts"])

    def __getitem__(self, name):
        return self.fields[name]

    def difference(self, other):
        """The largest over the fields, each relative to its own largest value."""
        return max(
            np.max(np.abs(self[name] - field)) / (np.max(np.abs(field)) or 1) for name, field in other.fields.items()
        )


class Checkpoint:
    """One that was written as HDF5. `f` is [species, mu, plane, point, v]."""

    def __init__(self, run, index=-1):
        self.arrays = {}
        with h5py.File(run.checkpoints[index] / "state.h5") as file:
            file["Step0"].visititems(lambda name, item: self._keep(name, item))
        self.f = self.arrays["f"]

    def _keep(self, name, item):
        if isinstance(item, h5py.Dataset):
            self.arrays[name] = item[()]

    def table(self, name, plane=0):
        counts = self.arrays["mesh/counts"][:, 0]
        plane %= len(counts)
        return self.arrays[f"mesh/{name}"][counts[:plane].sum() :][: counts[plane]]

    def active(self, plane=0):
        return np.flatnonzero(self.table("kinds", plane)[:, 0] == 0)


def first_rate(flumen, tables, dt):
    """The first checkpoint, and df/dt from one tiny step."""
    run = run_case(flumen, tables | READABLE | {"time": {"steps": 0, "max_dt": dt}, "output": {"enabled": False}})
    before = Checkpoint(run)
    flumen.resume(run, {"time.steps": 1})
    return before, (Checkpoint(run).f - before.f) / dt


def order(coarse, fine):
    return np.log2(coarse / fine)
