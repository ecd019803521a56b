"""The TCV-X21 case in moments, with the forward field, and a run's score against the measurements.

From `tests`: python -m support.gk_tcv_x21 > tcv.toml, and later python -m support.gk_tcv_x21 RUN [snapshots to average]
"""

import sys
from pathlib import Path
from unittest import mock

import numpy as np

from support import tcv_x21
from support.gk import Snapshot, case_text
from support.program import reference_file
from support.results import Run
from support.tcv_x21 import X_POINT

CHARGE, DENSITY, TEMPERATURE, ELECTRON_MASS = 1.602176634e-19, 1e19, 100, 1 / 400
SPEED = np.sqrt(TEMPERATURE * CHARGE / (2.014 * 1.66053906660e-27))
WALL_CELLS = 5  # the targets are read in front of the buffer


def case():
    """At the separatrix it starts near the measured 7e18 / m^3 and 35 eV. 200,000 points a plane; about 1 ms."""

    def profile(core, edge):
        return f"{edge} + {core - edge:.6g} * cos(pi / 2 * min(max((rho - 0.75) / 0.33, 0), 1))^2"

    noise = {"perturbation": "1e-3 * noise(R, Z, phi)"}
    electrons = {"name": "electrons", "mass": ELECTRON_MASS, "charge": -1, "temperature": profile(1.4, 0.2)}
    return {
        "equilibrium": {
            "file": str(reference_file("edge/equilibria/tcv_x21_65402.geqdsk")),
            "wall": str(reference_file("edge/tcv-x21/wall_unbaffled.txt")),
        },
        "units": {"density": DENSITY, "temperature": TEMPERATURE},
        "mesh": {"spacing": 0.0011, "planes": 32, "core": 0.55},
        "velocity": {"moments": [6, 4]},
        "model": {"nonlinear_polarisation": True},
        "species": [{"density": profile(3, 0.2), "temperature": profile(1, 0.2)} | noise, electrons | noise],
        "time": {"end": 70},
        "output": {"every": 1},
    }


def observables(states):
    """By cell of a plane, over the planes and the snapshots."""

    def samples(name):
        return np.vstack([state[name].reshape(len(state.mesh["planes"]), -1) for state in states])

    def temperature(species, mass):
        n, flux = samples(f"{species}_density"), samples(f"{species}_flux")
        energy = samples(f"{species}_parallel_energy") + samples(f"{species}_perpendicular_energy")
        return TEMPERATURE * (energy - mass * flux**2 / (2 * n)) / (1.5 * n)

    n, potential = DENSITY * samples("electrons_density"), TEMPERATURE * samples("potential")
    te, ti = temperature("electrons", ELECTRON_MASS), temperature("ions", 1)
    sound = SPEED * np.sqrt((te + ti) / TEMPERATURE)
    heat = sum(
        samples(f"{s}_{part}_energy_flux") for s in ("ions", "electrons") for part in ("parallel", "perpendicular")
    )
    values = {
        "density": n,
        "electron_temp": te,
        "potential": potential,
        "mach_number": SPEED * samples("ions_flux") / samples("ions_density") / sound,
        "jsat": CHARGE * n * sound / 2,
        "vfloat": potential - 2.69 * te,
        "current": CHARGE * DENSITY * SPEED * (samples("ions_flux") - samples("electrons_flux")),
        "q_parallel": CHARGE * DENSITY * TEMPERATURE * SPEED * heat,
    }
    found = {name: one.mean(axis=0) for name, one in values.items()}
    found |= {f"{name}_std": values[name].std(axis=0) for name in ("jsat", "vfloat", "current")}
    scaled = (values["jsat"] - found["jsat"]) / found["jsat_std"]
    return found | {"jsat_skew": np.mean(scaled**3, axis=0), "jsat_kurtosis": np.mean(scaled**4, axis=0)}


class Diagnostics:
    """Flows count towards the outer target, and currents and heat into each target."""

    def __init__(self, states):
        self.cells = observables(states)
        self.r, self.z, self.psi = (states[0].mesh[name][: states[0].mesh["counts"][0]] for name in ("R", "Z", "psi"))
        self.cell = self.r[1] - self.r[0]
        midplane = self.row(0) & (self.r > 1)
        separatrix = np.interp(1, self.psi[midplane], self.r[midplane])
        self.distance = np.interp(self.psi, self.psi[midplane], self.r[midplane] - separatrix, np.nan, np.nan)
        self.outer_target = self.row(self.z.min() + WALL_CELLS * self.cell)
        self.outwards = np.sign(self.cells["q_parallel"][self.outer_target].sum())

    def row(self, z):
        return self.z == self.z[np.argmin(abs(self.z - z))]

    def column(self, r):
        return self.r == self.r[np.argmin(abs(self.r - r))]

    def along(self, line, values, distance):
        cells = np.flatnonzero(line & np.isfinite(self.distance))
        cells = cells[np.argsort(self.distance[cells])]
        return np.interp(distance, self.distance[cells], values[cells], np.nan, np.nan)

    def __call__(self, diagnostic, name, measured):
        """At the measured points; NaN outside the mesh."""
        distance, values = measured["Rsep_omp"][:] / 100, self.cells[name]
        if name in ("mach_number", "current", "q_parallel"):
            values = values * self.outwards * (-1 if diagnostic.startswith("HFS") else 1)
        if diagnostic == "RDPA":
            legs = (self.row(X_POINT[1] + height) & (self.r > X_POINT[0] - 0.03) for height in measured["Zx"][:])
            return np.array([self.along(leg, values, x) for leg, x in zip(legs, distance, strict=True)])
        line = {
            "FHR": self.row(0) & (self.r > 1),
            "TS": self.column(0.9) & (self.z < 0) & (self.z > -0.6),
            "LFS": self.outer_target,
            "HFS": self.column(self.r.min() + WALL_CELLS * self.cell) & (abs(self.z + 0.42) < 0.2),
        }[diagnostic[:3]]
        return self.along(line, values * (2 if "LP" in diagnostic and name in ("jsat", "jsat_std") else 1), distance)


def compare(run, snapshots=1):
    """By the formula that scores `edge`."""
    with mock.patch.multiple(tcv_x21, Snapshot=Snapshot, Diagnostics=Diagnostics):
        return tcv_x21.compare(run, "forward", snapshots)


if __name__ == "__main__":
    print(compare(Run(Path(sys.argv[1])), *map(int, sys.argv[2:])) if sys.argv[1:] else case_text(case()))
