"""A run of each kind of mesh that takes a second at most, for the tests of analysis, reports and Python."""

import os
import re

import numpy as np
import pytest

from support.cases import ragged
from support.program import ROOT, example

FARM = {"mesh.cells": [32, 16, 12], "time": {"steps": 30}, "averages": {"start": 0, "volume": True, "steps": 2}}
RUNS = {
    "amr": (example("sod"), ragged(3, steps=4)),
    "amr_2d": (example("sod"), ragged(2, steps=4)),
    "les": (example("wind_farm", "les"), FARM),
    "edge": (example("mean_field", "edge"), {"time.end": 8e-5}),
    "edge_3d": (example("turbulence", "edge"), {"mesh.cells": [12, 48, 4], "mesh.wedges": 4, "time": {"steps": 2}}),
    "tube": (example("flux_tube", "edge"), {"time": {"steps": 3}}),
    "xmhd": (example("gem", "xmhd"), {"mesh.cells": [8, 8], "time.steps": 3}),
    "xmhd_mode": (example("tokamak", "xmhd"), {"mesh.cells": [6, 20]}),
    "gk": (example("x_point", "gk"), {"time.steps": 1}),
    "gk_mode": (example("itg", "gk"), {"mesh.spacing": 1.5, "time.steps": 3}),
    "sedov": (example("sedov"), {"mesh.cells": [16, 16, 16], "time.steps": 10, "output": {"steps": 5}}),
}


def small_run(flumen, name, more=None, **options):
    case, settings = RUNS[name]
    return flumen.run(case, settings | (more or {}), **options)


def painted(cells, field, level):
    """The leaves on the regular grid of a level, as [z, y, x]: coarse ones repeated, and fine ones averaged."""
    finest = max(level, cells.level.max())
    description = cells.description
    grid = np.full(np.array(description["base_cells"][::-1]) << finest, np.nan)
    index = np.rint((cells.x - np.array(description["lower"])[:, None]) / cells.size - 0.5).astype(int)[::-1]
    for own in np.unique(cells.level):
        factor = 1 << (finest - own)
        for offset in np.ndindex(*[factor] * grid.ndim):
            places = index[:, cells.level == own] * factor + np.array(offset)[:, None]
            grid[tuple(places)] = cells[field][cells.level == own]
    factor = 1 << (finest - level)
    shape = [n for size in grid.shape for n in (size // factor, factor)]
    return grid.reshape(shape).mean(axis=tuple(range(1, len(shape), 2)))


def code_in(page, language):
    """The fenced blocks of a page of the manual."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def interpreter(variable):
    """The Python of another environment, which scripts/test names."""
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set")
    return os.environ[variable]
