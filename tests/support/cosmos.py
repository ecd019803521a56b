"""For amr's tests of particles and cosmology."""

import h5py
import numpy as np
import pytest


def particles(run, family, index=-1):
    """The columns of a family, in the order of its numbers."""
    with h5py.File(run.snapshots[index]) as file:
        columns = {name: data[:] for name, data in file[f"flumen/particles/{family}"].items()}
    order = np.argsort(columns["id"])
    return {name: values[order] for name, values in columns.items()}


def region(where, levels=1, block=4):
    return {
        "mesh.levels": levels,
        "mesh.block": block,
        "mesh.buffer": 0,
        "refine": {"criterion": "region", "where": where},
    }


def stepping(name, where, block=4):
    """Overrides for a uniform mesh, or for a level jump with global or local steps."""
    return {} if name == "uniform" else region(where, block=block) | {"time.local_levels": int(name == "local")}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.full)


DOUBLE = {"output": {"format": "vtkhdf", "precision": "double"}}
MESHES = ["uniform", "global", "local"]
