"""Reads a run folder with nothing but the standard formats' own readers."""

import csv
import json

import h5py
import numpy as np


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None)
    return found


class Cells:
    """The leaf cells of a snapshot, as flat arrays: `x[axis]`, `size[axis]`, `level`, `volume` and each field."""

    def __init__(self, path):
        with h5py.File(path) as file:
            self.description = json.loads(file["flumen/description"][()])
            self.time = self.description["time"]
            levels = [self._read_level(file, n) for n in range(len(self.description["blocks_by_level"]))]
        self.arrays = {name: np.concatenate([level[name] for level in levels], axis=-1) for name in levels[0]}
        self.x, self.size, self.level = (self.arrays[name] for name in ("x", "size", "level"))
        self.volume = self.size.prod(axis=0)

    def _read_level(self, file, number):
        group = file[f"VTKHDF/Level{number}"]
        block = self.description["block"]
        axes = len(block)
        is_leaf = file[f"flumen/Level{number}/is_leaf"][:] == 1
        corners = group["AMRBox"][:][is_leaf, 0 : 2 * axes : 2].T
        indices = (corners[:, :, None] + np.indices(block)[::-1].reshape(axes, 1, -1)).reshape(axes, -1)
        spacing = group.attrs["Spacing"][:axes, None]
        arrays = {name: data[:].reshape(len(is_leaf), -1)[is_leaf].ravel() for name, data in group["CellData"].items()}
        return arrays | {
            "x": file["VTKHDF"].attrs["Origin"][:axes, None] + (indices + 0.5) * spacing,
            "size": np.broadcast_to(spacing, indices.shape),
            "level": np.full(indices.shape[1], number),
        }

    def __getitem__(self, name):
        return self.arrays[name]

    def mean(self, values):
        return np.sum(values * self.volume) / np.sum(self.volume)

    def has_bits_of(self, other):
        return all(self[name].tobytes() == other[name].tobytes() for name in other.arrays)


class Run:
    def __init__(self, path):
        self.path = path

    @property
    def summary(self):
        return json.loads((self.path / "summary.json").read_text())

    @property
    def history(self):
        return [json.loads(line) for line in (self.path / "history.jsonl").read_text().splitlines()]

    @property
    def series(self):
        with (self.path / "series.csv").open() as file:
            header, *rows = csv.reader(file)
        return {name: np.array([float(row[n] or "nan") for row in rows]) for n, name in enumerate(header)}

    @property
    def snapshots(self):
        return sorted(self.path.glob("snapshots/*.vtkhdf"))

    @property
    def checkpoints(self):
        return sorted(self.path.glob("checkpoints/step_????????"))

    def cells(self, index=-1):
        return Cells(self.snapshots[index])

    def drift(self, name):
        values = self.series[name]
        return np.max(np.abs(values / values[0] - 1))

    def has_bits_of(self, other):
        return (
            (self.path / "series.csv").read_text() == (other.path / "series.csv").read_text()
            and [path.name for path in self.snapshots] == [path.name for path in other.snapshots]
            and self.cells().has_bits_of(other.cells())
        )
