"""The immersed boundary."""

import re

import numpy as np
import pytest

from support.les import FREE, Image, difference, read_table, run_case, write_case, write_record
from support.program import example

CUBES = example("cubes", "les")
MODELS = ["smagorinsky", "dynamic", "scale_dependent", "lagrangian", "lagrangian_scale_dependent"]


@pytest.mark.parametrize("model", [*MODELS, "none"])
def test_the_momentum_of_an_array_of_cubes_is_accounted_for(flumen, size, model):
    subgrid = {"model": model} | ({} if model in ("none", "smagorinsky") else {"first_step": 0})
    settings = {"constants.n": size(4, 32), "subgrid": subgrid, "series.steps": 1, "time": {"steps": size(200, 50)}}
    settings |= {"averages": {}, "output": {}, "fluid.viscosity": 0.05 if model == "none" else 0}
    run = flumen.run(CUBES, settings)
    series, image = run.series, Image(run)
    dt = series["dt"][1:]
    for axis, mean, force in (("x", "mean_u", 0.25), ("y", "mean_v", 0)):
        rate = force + series[f"wall_stress_{axis}"][1:]
        old_weight = np.concatenate([[0], -dt[1:] / (2 * dt[:-1])])
        expected = (1 - old_weight) * rate + old_weight * np.roll(rate, 1) - series[f"solid_drag_{axis}"][1:]
        expected += series[f"momentum_defect_{axis}"][1:]
        assert np.abs(40 * np.diff(series[mean]) / dt - expected).max() < 1e-10
    assert -40 * image["solid_force_x"].mean() == pytest.approx(series["solid_drag_x"][-1], rel=1e-10)
    inside = (abs(image.x - 10) < 4) & (abs(image.y - 5) < 4) & (image.z < 9)
    assert np.abs(image["u"][inside]).mean() < 0.02 * image["u"].max()
    assert model == "none" or not image["cs2_face"][inside].any()


@pytest.mark.parametrize("height", [4, 4.7])
def test_raised_ground_takes_the_stress_of_the_log_law(flumen, height):
    """In a uniform wind the sample is that wind, wherever its two cells are both in the fluid."""
    case = {"bottom": {"kind": "free"}, "subgrid": {"model": "smagorinsky", "constant": 1e-6}}
    case |= {"solid": {"terrain": height, "roughness": 0.01}, "initial": {"velocity": [3, 4, 0]}}
    series = run_case(flumen, [8, 8, 16], [8, 8, 16], **case, time={"steps": 1, "dt": 1e-3}).series
    stress = (0.4 * 5 / np.log(1 + 1.1 / 0.01)) ** 2
    assert [series["solid_drag_x"][-1], series["solid_drag_y"][-1]] == pytest.approx([0.6 * stress, 0.8 * stress])


def test_a_laminar_flow_between_immersed_walls_is_poiseuille_s(flumen):
    """The last centres in the solids, 14 cells apart, are where the flow stops."""
    case = {"bottom": {"kind": "free"}, "subgrid": {"model": "none"}, "fluid": {"viscosity": 1}}
    case |= {"solid": {"distance": "6.5 - abs(z - 8.5)"}, "initial": {"velocity": [0, 0, 0]}}
    run = run_case(flumen, [2, 2, 18], [2, 2, 18], **case, forcing={"mean": [0.01, 0]}, time={"end": 400, "dt": 0.2})
    z = Image(run).z.ravel()
    assert difference(Image(run)["u"][:, 0, 0], np.maximum(0, 0.005 * (49 - (z - 8.5) ** 2))) < 1e-6


def test_each_way_to_give_a_solid_gives_the_same_flow(flumen):
    """A block that stands across the periodic edge, and one of LESGO's ranks' edges."""
    size, cells = [16, 12, 12], [16, 12, 12]
    x, y, z = "(abs(mod(x + 7, 16) - 8) - 2.2)", "(abs(y - 5) - 2.2)", "(z - 6.2)"
    formula = f"sqrt(max({x}, 0)^2 + max({y}, 0)^2 + max({z}, 0)^2) + min(0, max({x}, {y}, {z}))"
    k, j, i = np.indices([14, 12, 18])
    beyond = np.array([abs((i + 7) % 16 - 8) - 2.2, abs(j - 5) - 2.2, k - 0.5 - 6.2])
    distance = np.linalg.norm(np.maximum(beyond, 0), axis=0) + np.minimum(0, beyond.max(axis=0))
    for rank in (0, 1):
        write_record(flumen.folder / f"phi.out.c{rank}", distance[6 * rank : 6 * rank + 8], ">")
    header = "x,y,z,axis_x,axis_y,axis_z,side_x,side_y,side_z,length,width,taper"
    ways = [
        {"building": {"at": [1, 5], "size": [4.4, 4.4, 6.2], "angle": 90}},
        {"solid": {"distance": formula}},
        {"solid": {"lesgo_file": "phi.out"}},
        {"solid": {"prisms": flumen.write("prisms.csv", f"{header}\n1,5,-8,0,0,1,1,0,0,12,4.4,0\n")}},
    ]
    case = {"bottom": {"roughness": 0.01}, "forcing": {"mean": [0.01, 0]}, "time": {"steps": 20}}
    first, *others = (Image(run_case(flumen, cells, size, **case | way, subgrid={"first_step": 0})) for way in ways)
    for other in others:
        assert difference(other["u"], first["u"]) < 1e-9
    (flumen.folder / "phi.out.c1").unlink()
    assert "its size is not that of" in flumen.refusal(write_case(flumen, cells, size, **case | ways[2]), ranks=3)


@pytest.mark.full
def test_the_cubes_bear_most_of_the_force_at_the_measured_wind(flumen):
    """Cheng and Castro (2002) found z0 = 0.053 h and d = 0.835 h over such an array, so U = 7.7 u* at z = 2 h."""
    run = flumen.run(CUBES, {"series.steps": 10})
    late = run.series["time"] > 300
    drag, friction, defect = (
        run.series[name][late].mean() for name in ("solid_drag_x", "wall_stress_x", "momentum_defect_x")
    )
    profiles = read_table(run.path / "tables/profiles.csv")
    assert abs(friction) < 0.02 * drag
    assert abs(defect) < 0.08 * drag
    assert np.interp(20, profiles["z"][:-1], profiles["u"][:-1]) / np.sqrt(drag) == pytest.approx(7.7, rel=0.25)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mesh.cells": [32, 32, 16]}, "solids need cubes"),
        ({"building": {"at": [50, 5], "size": [5, 5, 5]}}, "outside the box"),
        ({"building": {"at": [5, 5], "size": [5, 0.5, 5]}}, "thinner than a cell"),
        ({"building": [], "solid.distance": "z + 1"}, "no cell's centre lies in a solid"),
        ({"solid.distance": "z > 30 ? sqrt(-1) : 1"}, "solid.distance is not a number"),
    ],
)
def test_refusals(flumen, settings, cause):
    assert cause in flumen.refusal(CUBES, settings, ranks=3)


@pytest.mark.parametrize("scheme", ["ab2", "rk3"])
def test_the_pressure_before_a_dam_balances_the_force(flumen, scheme):
    case = FREE | {"solid": {"distance": "abs(x - 3.5) - 2"}, "initial": {"velocity": [0, 0, 0]}}
    time = {"steps": 120, "dt": 0.01, "scheme": scheme}
    pressure = Image(run_case(flumen, [16, 2, 2], [16, 2, 2], **case, forcing={"mean": [1, 0]}, time=time))["pressure"]
    assert np.polyfit(np.arange(6), pressure[0, 0, 8:14], 1)[0] == pytest.approx(1, rel=0.02)


def test_a_fringe_meets_no_nyquist_mode_of_a_solid(flumen):
    """One tiny step of a wind along a ridge only blends it, and stops it."""
    case = FREE | {"solid": {"distance": "abs(x - 4) - 1.5"}, "time": {"steps": 1, "dt": 1e-12}}
    inflow = {"kind": "uniform", "velocity": [0, 1], "length": 0.5}
    found = Image(run_case(flumen, [16, 2, 2], [16, 2, 2], **case, inflow=inflow))["v"][0, 0]
    column = np.arange(16)
    is_fluid, sign = abs(column - 4) > 1.5, (-1) ** column
    depth = (column - 9) % 16 + 1
    blend = np.where(depth <= 8, (1 - np.cos(np.pi * np.minimum(depth, 6) / 6)) / 2, 0)

    def resolved(v):
        return v - sign * np.mean(sign * v)

    first = resolved(1.0 * is_fluid)
    assert found == pytest.approx(resolved(is_fluid * resolved(first + blend * (1 - first))), abs=1e-10)


def test_no_heat_comes_up_under_a_building(flumen):
    case = {"bottom": {"roughness": 0.01}, "heat": {"surface_flux": 0.1, "buoyant": False}}
    case |= {"initial": {"velocity": [0, 0, 0], "temperature": 300, "noise": 0}, "time": {"steps": 10, "dt": 1}}
    building = {"at": [3.5, 3.5], "size": [4, 4, 4]}
    run = run_case(flumen, [8, 8, 8], [8, 8, 8], **case, building=building)
    assert run.series["wall_heat_flux"][-1] == pytest.approx(0.075)
    expected = np.ones((8, 8))
    expected[2:6, 2:6] = 0
    assert Image(run)["temperature"][0] - 300 == pytest.approx(expected, abs=1e-9)
    covered = write_case(flumen, [8, 8, 8], [8, 8, 8], **case, solid={"terrain": 2})
    assert "heat.surface_flux has no effect: solids cover all the ground" in flumen.refusal(covered)


def test_the_lagrangian_model_is_its_own_far_from_a_solid(flumen):
    """The flow is all but still round the building, which so changes nothing else."""
    waves = ["sin(y * pi / 4 + z)", "cos(x * 0.9 + z)", 0]
    case = {"bottom": {"kind": "free"}, "subgrid": {"model": "lagrangian", "first_step": 0, "interval": 1}}
    case |= {"initial": {"velocity": [f"exp(-((x - 48) / 6)^2) * {wave}" for wave in waves]}}
    case |= {"time": {"steps": 3, "dt": 0.1}}
    solid = {"building": {"at": [16, 4], "size": [2.5, 2.5, 6]}, "solid": {"roughness": 0.01}}
    alone, beside = (Image(run_case(flumen, [64, 8, 8], [64, 8, 8], **case | more)) for more in ({}, solid))
    assert difference(beside["cs2_face"][..., 44:52], alone["cs2_face"][..., 44:52]) < 1e-4


def test_only_the_planes_that_a_formula_s_solid_reaches_are_kept(flumen):
    def memory(solid):
        case = write_case(
            flumen, [64, 64, 64], [64, 64, 64], bottom={"roughness": 0.01}, solid=solid, time={"steps": 1}
        )
        return re.search(r"(?i)memory.*", flumen("check", case))[0]

    assert memory({"distance": "z - 7.9"}) == memory({"terrain": 8.2}) != memory({"terrain": 60})
