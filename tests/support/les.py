"""Cases and readers that the tests of the les solver share."""

import csv
import json
import shutil

import h5py
import numpy as np

from support.program import ROOT, reference_file, to_toml

ROTOR = {
    "name": "simple",
    "hub_radius": 1.5,
    "tip_radius": 63,
    "hub_height": 90,
    "blade_file": str(ROOT / "bench/les/blade.csv"),
    "polar_files": [str(ROOT / "bench/les/polar.csv")],
}
GENERATOR = {
    "speed_control": "five_region",
    "inertia": 4e5,
    "gear_ratio": 97,
    "generator_speeds": [670, 871, 1162, 1174],
    "generator_torques": [0, 43e3],
    "torque_constant": 0.0256,
    "torque_rate_limit": 15e3,
}
FREE = {"bottom": {"kind": "free"}, "subgrid": {"model": "none"}}


def write_case(flumen, cells, upper, **tables):
    lines = [
        f"{name} = {to_toml(table)}" for name, table in {"mesh": {"cells": cells, "upper": upper}, **tables}.items()
    ]
    return flumen.write(f"case{len(list(flumen.folder.iterdir()))}.toml", "\n".join(['solver = "les"', *lines]))


def run_case(flumen, cells, upper, ranks=1, **tables):
    return flumen.run(write_case(flumen, cells, upper, **tables), ranks=ranks)


def everything(flumen, cells, steps=12):
    """Every model at once, with turbines across the periodic edges and the slabs."""
    return write_case(
        flumen,
        cells,
        [640, 480, 420],
        bottom={"roughness": "0.1 + 0.05 * sin(2 * pi * x / 640)"},
        top={"kind": "log_law", "roughness": 0.01},
        fluid={"viscosity": 0.01},
        subgrid={"first_step": 0, "interval": 3, "dynamic_time_scale": True},
        heat={"surface_temperature": "301 + t / 100", "roughness": 0.01, "lapse_rate": 0.01, "source": "1e-4 * w"},
        forcing={"mean": [1e-3, 0], "random": 0.01, "body": ["z < 40 ? -1e-3 * u * abs(u) : 0", 0, "-1e-3 * w"]},
        coriolis={"frequency": 1e-3, "speed": 9, "angle": 10, "steer_height": 100, "steer_gains": [0.01, 1e-4, 0.01]},
        sponge={"height": 300, "frequency": 0.01},
        inflow={"kind": "shifted", "shift": 3, "length": 0.25},
        initial={"temperature": "300 + 0.01 * z"},
        disks=[
            {
                "name": "disk",
                "at": [20, 470, 200],
                "diameter": 100,
                "yaw": "10 + t",
                "tip_speed_ratio": 7,
                "averaging_time": 1,
            }
        ],
        rotor=[
            ROTOR
            | GENERATOR
            | {"tilt": 5, "precone": -2.5, "overhang": -5, "pitch_gains": [0.02, 0.008], "pitch_knee": 6.3}
        ],
        lines=[
            {
                "name": "front",
                "rotor": "simple",
                "at": [200, 10, 60],
                "points": 9,
                "speed": 12.5,
                "width": 30,
                "nacelle_drag": 1,
            },
            {
                "name": "back",
                "rotor": "simple",
                "at": [260, 60, 150],
                "points": 7,
                "speed": 9,
                "width": 30,
                "yaw": "5 * t",
                "sampling": "kernel",
                "interval": 4,
            },
        ],
        averages={"steps": 2, "volume": True},
        probe=[{"name": "wake", "at": [333, 44, 163]}],
        series={"steps": 1},
        time={"steps": steps},
    )


def everything_else(flumen, cells, steps=12):
    """With Runge-Kutta: a precursor, the integral wall model, solids and flexible blades. The cells must be cubes."""
    header = "radius,chord,twist,airfoil,flap_stiffness,edge_stiffness,torsion_stiffness,mass"
    blade = flumen.write("flexible.csv", f"{header}\n1.5,4,13,0,9e9,9e9,3e9,500\n63,1.5,0,0,1e7,9e7,1e7,50\n")
    return write_case(
        flumen,
        cells,
        [640, 640 * cells[1] / cells[0], 640 * cells[2] / cells[0]],
        bottom={"kind": "integral", "roughness": 0.1},
        subgrid={"model": "lagrangian", "first_step": 0},
        heat={"surface_temperature": 301},
        forcing={"mean": [1e-3, 0]},
        coriolis={"frequency": 1e-3, "speed": 9, "steer_height": 100, "steer_gains": [0.01, 1e-4, 0.01]},
        inflow={"kind": "precursor", "shift": 2},
        precursor={"columns": 20, "roughness": 0.2},
        initial={"temperature": "300 + 0.01 * z"},
        solid={"terrain": "70 * exp(-((x - 400)^2 + (y - 200)^2) / 80^2) - 5"},
        building=[{"at": [150, 10], "size": [70, 90, 170], "angle": 20}],
        rotor=[ROTOR | {"blade_file": blade, "tilt": 5}],
        lines=[{"name": "back", "rotor": "simple", "at": [260, 260, 150], "points": 7, "speed": 9, "width": 30}],
        averages={"steps": 2, "volume": True},
        series={"steps": 1},
        time={"steps": steps, "scheme": "rk3"},
    )


def write_record(path, values, order):
    """As Fortran does, in the byte order < or >."""
    marker = np.array(8 * values.size, f"{order}i4").tobytes()
    path.write_bytes(marker + values.astype(f"{order}f8").tobytes() + marker)


def read_table(path):
    with path.open() as file:
        header, *rows = csv.reader(file)
    return {
        name: np.array([float(row[n] or "nan") for row in rows]) for n, name in enumerate(header) if name != "turbine"
    }


class Image(dict):
    """A snapshot's fields, indexed [k, j, i], with the coordinates of its points."""

    def __init__(self, run, index=-1):
        with h5py.File(run.snapshots[index]) as file:
            super().__init__({name: data[:] for name, data in file["VTKHDF/PointData"].items()})
            self.description = json.loads(file["flumen/description"][()])
        self.spacing = self.description["spacing"]
        k, j, i = np.indices(self.description["points"][::-1], sparse=True)
        self.x, self.y, self.z = (
            start + n * step for start, n, step in zip(self.description["origin"], (i, j, k), self.spacing, strict=True)
        )


def difference(values, reference):
    """The largest, over the reference's largest magnitude."""
    return np.max(np.abs(values - reference)) / max(np.max(np.abs(reference)), 1e-300)


def lesgo_folder(flumen, name):
    """A reference run's input, laid out as LESGO wants it."""
    folder = flumen.folder / name
    folder.mkdir()
    source = reference_file(f"les/reference/{name}")
    shutil.copyfile(source / "lesgo.conf", folder / "lesgo.conf")
    if (source / "turbineArrayProperties").exists():
        rotor = reference_file("les/nrel5mw")
        (folder / "inputATM/AeroData").mkdir(parents=True)
        for file in [*filter(lambda path: path.is_file(), rotor.rglob("*"))]:
            shutil.copyfile(file, folder / "inputATM" / file.relative_to(rotor))
        shutil.copyfile(source / "turbineArrayProperties", folder / "inputATM/turbineArrayProperties")
    return folder
