"""What the tests of xmhd share."""

import h5py
import numpy as np
import pytest

from support.program import example

MU_0 = 4e-7 * np.pi
# For the example resistive_wall: its tube alone, and the rates at which m = 1 decays in it with k = 0 and 1.
NO_FLOW = {"model": {"fields": "four", "hold": ["stream_function", "rotation"]}, "wall": {}}
TUBE = NO_FLOW | {
    "physics": {"eta": 10, "eta_wall": 1e-3, "eta_vacuum": 10},
    "equilibrium": {},
    "mesh.length": "2*pi",
    "mesh.spacing": 1,
    "mesh.cells": [5, 24],
    "linear": {"n": 1, "near": [-0.032, 0]},
}
DECAY = [0.027467, 0.031794]


def case(name):
    return example(name, "xmhd")


def results(run):
    return run.summary["results"]


def table(run, name):
    return np.atleast_1d(np.genfromtxt(run.path / f"tables/{name}.csv", delimiter=",", names=True))


def assert_same(run, other, tolerance=1e-8):
    first, second = points(run), points(other)
    for name, values in first.items():
        assert abs(values - second[name]).max() <= tolerance * max(abs(values).max(), 1e-3), name
    for name, values in run.series.items():
        assert values[-1] == pytest.approx(other.series[name][-1], rel=tolerance, abs=1e-10), name


def growth_rate(flumen, name, settings=None, **options):
    return results(flumen.run(case(name), settings, **options))["growth_rate"]


def points(run, index=-1):
    """x, z and the fields of a snapshot, at the points that ParaView shows."""
    with h5py.File(run.snapshots[index]) as file:
        x, z, _ = file["VTKHDF/Points"][:].T
        return {"x": x, "z": z} | {name: data[:] for name, data in file["VTKHDF/PointData"].items()}


def solovev_geqdsk(q0, size=33, field_sign=1):
    """The text of a file for the equilibrium of the example `solovev`, limited at its wall."""
    edge = 1 / (9 * q0)
    r, z = np.meshgrid(np.linspace(0.45, 1.45, size), np.linspace(-0.85, 0.85, size))
    level = np.linspace(0, 1, size)
    angle = np.linspace(0, 2 * np.pi, 2048, endpoint=False)
    wall_r = np.sqrt(1 + 2 / 3 * np.cos(angle))
    wall_z = 2 / 3 * np.sin(angle) / wall_r
    current = 2.5 / q0 / MU_0 * np.sum(wall_r**2 / 2 * (np.roll(wall_z, -1) - np.roll(wall_z, 1)) / 2)
    outline = np.column_stack([wall_r, wall_z])[::32].ravel()

    def block(values):
        words = [f"{value:16.9e}" for value in np.ravel(values)]
        return "".join("".join(words[n : n + 5]) + "\n" for n in range(0, len(words), 5))

    header = [1, 1.7, 1, 0.45, 0, 1, 0, 0, edge, field_sign, current, 0, 0, 1, 0, 0, 0, edge, 0, 0]
    profiles = [field_sign + 0 * level, 2.5 / q0 * edge * (1 - level) / MU_0, 0 * level, 0 * level - 2.5 / q0 / MU_0]
    psi = ((r**2 - 1) ** 2 + (r * z) ** 2) / (4 * q0)
    theta = angle[:, None]
    q = q0 * np.mean((1 + 2 / 3 * np.sqrt(level) * np.cos(theta)) ** -1.5, axis=0)
    return (
        f"{f'Solovev equilibrium, q0 = {q0}':<48}{0:4}{size:4}{size:4}\n"
        + "".join(map(block, [header, *profiles, psi, q]))
        + f"{64:5}{64:5}\n"
        + block(outline) * 2
    )
