"""The TCV-X21 case, and a run's score against its measurements (Oliveira, Body et al., Nucl. Fusion 62, 096001).

From `tests`: python -m support.tcv_x21 RUN forward|reversed [the count of last snapshots to average]
"""

import itertools
import math
import sys
from pathlib import Path

import h5py
import numpy as np

from support.edge import CHARGE, ION_MASS, Snapshot, equilibrium
from support.program import reference_file
from support.results import Run

X_POINT = (0.76235, -0.41278)
# How many models lie between a simulation's fields and an observable.
HIERARCHY = {"density": 1, "electron_temp": 1, "potential": 1, "mach_number": 3}


def case(direction):
    return {
        "equilibrium": {
            "file": equilibrium("tcv_x21_65402"),
            "wall": str(reference_file("edge/tcv-x21/wall_unbaffled.txt")),
            "reverse_field": direction == "reversed",
        },
        "model": {"drifts": True},
        "neutrals": {"model": "none"},
        "core": {"power": 1.2e5, "particles": 3e21},
    }


def observables(states):
    """By cell. A probe in the plasma collects half the flux that a target does."""
    n, u, te, ti, potential, current = (
        np.hstack([state[name] for state in states])
        for name in ("density", "velocity", "electron_temperature", "ion_temperature", "potential", "current")
    )
    sound = np.sqrt(CHARGE * (te + ti) / ION_MASS)
    samples = {"density": n, "electron_temp": te, "potential": potential, "mach_number": u / sound}
    samples |= {"jsat": CHARGE * n * sound / 2, "vfloat": potential - 2.69 * te, "current": current}
    found = {name: values.mean(axis=1) for name, values in samples.items()}
    if n.shape[1] > 1:
        found |= {f"{name}_std": samples[name].std(axis=1) for name in ("jsat", "vfloat", "current")}
        scaled = (samples["jsat"] - found["jsat"][:, None]) / found["jsat_std"][:, None]
        found |= {"jsat_skew": np.mean(scaled**3, axis=1), "jsat_kurtosis": np.mean(scaled**4, axis=1)}
    return found


def eich_width(distance, flux):
    """Unweighted, from -9 to 25 mm, for simulation and measurement alike."""
    kept = (distance > -9e-3) & (distance < 25e-3) & np.isfinite(flux)
    distance, flux = distance[kept], flux[kept]
    widths = np.geomspace(5e-4, 5e-2, 200)[:, None]
    fits = []
    for spreading, shift in itertools.product(np.geomspace(2e-4, 1e-2, 16), np.linspace(-4e-3, 4e-3, 17)):
        ratio, x = spreading / (2 * widths), distance - shift
        shapes = np.exp(ratio**2 - x / widths) * np.vectorize(math.erfc)(ratio - x / spreading)
        shapes -= shapes.mean(axis=1, keepdims=True)
        explained = shapes @ flux / np.linalg.norm(shapes, axis=1)  # with the best height and background
        fits.append((explained.max(), widths[explained.argmax(), 0]))
    return max(fits)[1]


class Diagnostics:
    """Flows count towards the outer target, and currents into each target."""

    def __init__(self, states):
        self.cells = observables(states)
        state = states[-1]
        self.r, self.z, self.psi = (state.mesh[name] for name in ("R", "Z", "psi"))
        midplane = state.table("midplane")
        self.distance_of = lambda psi: np.interp(psi, midplane["psi"], midplane["distance"])
        walls = [state.table("wall") for state in states]
        self.wall = {name: np.mean([wall[name] for wall in walls], axis=0) for name in walls[0]}
        self.is_sheath = (state.mesh["neighbours"][:, 2:] == -1).any(axis=1)
        outer = self.is_sheath & (self.z < -0.7)
        self.cells["mach_number"] *= np.sign(self.cells["mach_number"][outer].mean())

    def on_line(self, values, is_near, gap):
        """From the cell of each flux surface that is nearest to a line."""
        near = np.flatnonzero(is_near)
        near = near[np.argsort(gap[near])]
        cells = near[np.unique(self.psi[near], return_index=True)[1]]
        return self.distance_of(self.psi[cells]), values[cells]

    def at_target(self, name, is_outer):
        wall = self.wall
        faces = (wall["parallel_heat_flux"] != 0) & (
            wall["Z"] < -0.7 if is_outer else (wall["R"] < 0.68) & (abs(wall["Z"] + 0.42) < 0.2)
        )
        if name in ("q_parallel", "current"):
            values = wall["parallel_heat_flux"]
            if name == "current":
                values = values * wall["current"] / (wall["power"] - 13.6 * CHARGE * wall["ions"])
            order = np.argsort(wall["psi"][faces])
            return self.distance_of(wall["psi"][faces][order]), values[faces][order]
        is_near = self.is_sheath & (self.z < -0.7 if is_outer else (self.r < 0.68) & (abs(self.z + 0.42) < 0.2))
        return self.on_line(self.cells[name] * (2 if name in ("jsat", "jsat_std") else 1), is_near, self.psi)

    def __call__(self, diagnostic, name, measured):
        """At the measured points; NaN outside the mesh."""
        distance = measured["Rsep_omp"][:] / 100
        if diagnostic == "RDPA":
            leg = (self.z < X_POINT[1]) & (self.r > X_POINT[0] - 0.03)
            gaps = (abs(self.z - X_POINT[1] - height) for height in measured["Zx"][:])
            profiles = (self.on_line(self.cells[name], leg & (gap < 0.05), gap) for gap in gaps)
            return np.array([np.interp(x, *own, np.nan, np.nan) for x, own in zip(distance, profiles, strict=True)])
        if diagnostic == "FHRP":
            profile = self.on_line(self.cells[name], (self.r > 1) & (abs(self.z) < 0.1), abs(self.z))
        elif diagnostic == "TS":
            is_near = (abs(self.r - 0.9) < 0.05) & (self.z < 0) & (self.z > -0.6)
            profile = self.on_line(self.cells[name], is_near, abs(self.r - 0.9))
        else:
            profile = self.at_target(name, diagnostic.startswith("LFS"))
        return np.interp(distance, *profile, left=np.nan, right=np.nan)


def compare(run, direction, snapshots=1):
    """Returns chi, each observable's distance d, and the simulated and the measured width of the heat flux."""
    simulated = Diagnostics([Snapshot(run, n) for n in range(-snapshots, 0)])
    distances, weighted, weights = {}, 0, 0
    with h5py.File(reference_file(f"edge/tcv-x21/TCV_{direction}_field.nc")) as file:
        for diagnostic in ("LFS-LP", "LFS-IR", "HFS-LP", "FHRP", "TS", "RDPA"):
            for name, measured in file[diagnostic]["observables"].items():
                if "value" not in measured or name not in {*simulated.cells, "q_parallel"}:
                    continue
                value, error, found = measured["value"][:], measured["error"][:], simulated(diagnostic, name, measured)
                kept = np.isfinite(value + error + found) & (error > 0)
                value, error, found = value[kept], error[kept], found[kept]
                d = distances[f"{diagnostic} {name}"] = np.sqrt(np.mean(((value - found) / error) ** 2))
                sensitivity = np.exp(-error.sum() / (abs(value).sum() + abs(found).sum()))
                weight = sensitivity / (measured.attrs["experimental_hierarchy"][0] + HIERARCHY.get(name, 2) - 1)
                weighted += weight * (0.5 + 0.5 * np.tanh((d - 1 / d - 1) / 0.5))
                weights += weight
        infrared = file["LFS-IR/observables/q_parallel"]
        measured_width = eich_width(infrared["Rsep_omp"][:] / 100, infrared["value"][:])
        width = eich_width(infrared["Rsep_omp"][:] / 100, simulated("LFS-IR", "q_parallel", infrared))
    return {"chi": weighted / weights, "lambda_q": width, "measured_lambda_q": measured_width, "distances": distances}


if __name__ == "__main__":
    result = compare(Run(Path(sys.argv[1])), sys.argv[2], *map(int, sys.argv[3:]))
    listed = result.pop("distances")
    print(", ".join(f"{name} {value:.3g}" for name, value in (listed | result).items()), f"({len(listed)} observables)")
