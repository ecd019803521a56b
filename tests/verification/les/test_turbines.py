import tomllib

import numpy as np
import pytest

from support.les import FREE, GENERATOR, ROTOR, Image, lesgo_folder, read_table, run_case

STREAM = {
    "bottom": {"kind": "free"},
    "subgrid": {"model": "smagorinsky"},
    "inflow": {"kind": "uniform", "velocity": 8, "length": 0.25},
}


def test_a_disk_slows_the_wind_as_momentum_theory_says(flumen, size):
    cells = size([48, 32, 32], [192, 128, 128])
    disk = {"name": "a", "at": [16, 16, 16], "diameter": 5, "thrust_coefficient": "4 / 3"}
    run = run_case(
        flumen,
        cells,
        [48, 32, 32],
        **STREAM,
        disks=disk,
        time={"end": 4, "cfl": 0.1},
        averages={"start": 3.5},
        output={"enabled": False},
    )
    velocity = run.series["a.velocity"][-1]
    print(f"disk: {velocity / 6 - 1:.2%}")
    assert velocity == pytest.approx(8 * 4 / (4 + 4 / 3), rel=0.03)
    assert run.summary["results"]["a.mean_power"] == pytest.approx(
        0.5 * 1.225 * 4 / 3 * np.pi * 2.5**2 * velocity**3, rel=0.005
    )


def test_mean_power_comes_with_its_standard_error(flumen):
    """The disks are too weak to slow the wind, so their power is as random as their coefficient."""
    disks = {
        "name": "a",
        "layout": "aligned",
        "count": [2, 2],
        "height": 8,
        "diameter": 2,
        "thrust_coefficient": [f"1e-9 * (2 + noise(t, {n}, 0))" for n in range(4)],
    }
    run = run_case(
        flumen,
        [16, 16, 8],
        [32, 32, 16],
        **FREE,
        initial={"velocity": [1, 0, 0]},
        disks=disks,
        time={"steps": 1300, "dt": 0.01},
        averages={"start": 3},
        series={"steps": 1},
    )
    results, ratios = run.summary["results"], []
    for name in ("a_1", "a_2", "a_3", "a_4"):
        power = run.series[f"{name}.power"][301:]
        assert results[f"{name}.mean_power"] == pytest.approx(power.mean(), rel=1e-12)
        ratios.append(results[f"{name}.mean_power_standard_error"] / (power.std() / np.sqrt(len(power))))
    assert np.mean(ratios) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("aligned", [(20, 20, 40), (20, 60, 40), (60, 20, 40), (60, 60, 40)]),
        ("staggered", [(20, 20, 40), (20, 60, 40), (60, 30, 40), (60, 70, 40)]),
        ("alternate_heights", [(20, 20, 30), (20, 60, 30), (60, 20, 50), (60, 60, 50)]),
        ("chequerboard", [(20, 20, 30), (20, 60, 50), (60, 20, 50), (60, 60, 30)]),
    ],
)
def test_a_layout_equals_the_file_of_its_positions(flumen, layout, expected):
    flumen.write("sites.csv", "x,y,z,diameter\n" + "".join(f"{x},{y},{z},10\n" for x, y, z in expected))
    placed = {"layout": layout, "count": [2, 2], "height": 40, "diameter": 10} | (
        {} if layout == "aligned" else {"stagger": 0.25}
    )
    case = FREE | {"initial": {"velocity": ["1 + z / 50 + sin(2 * pi * y / 80)", 0, 0]}, "time": {"steps": 2}}
    first, second = (
        run_case(flumen, [16, 16, 16], [80, 80, 80], **case, disks={"name": "a"} | disks)
        for disks in (placed, {"file": "sites.csv"})
    )
    assert (first.path / "series.csv").read_text() == (second.path / "series.csv").read_text()


def rotor_in_still_wind(flumen, wind, rotor, line, steps, dt):
    """The fluid is so large, or the run so short, that the rotor hardly slows it."""
    lines = {"name": "a", "rotor": "simple", "at": [2e4, 2e4, 2e4], "speed": 9, "tip_correction": False} | line
    return run_case(
        flumen,
        [16, 16, 16],
        [4e4, 4e4, 4e4],
        **FREE,
        initial={"velocity": [wind, 0, 0]},
        rotor=ROTOR | rotor,
        lines=lines,
        time={"steps": steps, "dt": dt},
    )


@pytest.mark.parametrize("clockwise", [True, False])
def test_blade_loads_follow_the_polar(flumen, clockwise):
    run = rotor_in_still_wind(flumen, 8, {"precone": 10}, {"clockwise": clockwise, "pitch": 2, "azimuth": 33}, 1, 0.1)
    loads, blade, polar = (
        read_table(run.path / "tables/blades.csv"),
        *(np.loadtxt(file, delimiter=",", skiprows=1).T for file in (ROTOR["blade_file"], *ROTOR["polar_files"])),
    )
    r, cone = loads["radius"], np.cos(np.radians(10))
    axial, tangential = 8 * cone, 9 * np.pi / 30 * r * cone
    inflow = np.arctan2(axial, tangential)
    attack = np.degrees(inflow) - np.interp(r, blade[0], blade[2]) - 2
    lift, drag = (
        0.5 * 1.225 * (axial**2 + tangential**2) * np.interp(r, *blade[:2]) * np.interp(attack, polar[0], column)
        for column in polar[1:]
    )
    assert loads["axial_force"] == pytest.approx(cone * (lift * np.cos(inflow) + drag * np.sin(inflow)), rel=1e-12)
    driving = lift * np.sin(inflow) - drag * np.cos(inflow)
    assert run.series["a.power"][-1] == pytest.approx(np.sum(driving * tangential) * 61.5 / 40, rel=1e-12)


def test_pitch_holds_the_rated_speed_and_power_in_a_gale(flumen):
    controls = GENERATOR | {"inertia": 4e7, "pitch_gains": [0.11, 0.046], "pitch_knee": 6.3}
    series = rotor_in_still_wind(flumen, 18, controls, {"speed": 12}, 1200, 0.05).series
    assert series["a.rotor_speed"][-1] == pytest.approx(1174 / 97 * np.pi / 30, rel=1e-4)
    assert series["a.power"][-1] == pytest.approx(43e3 * 1174 * np.pi / 30, rel=1e-3)
    assert 10 < series["a.pitch"][-1] < 25


def test_a_rotor_that_follows_the_wind_estimates_it_by_momentum_theory(flumen):
    run = rotor_in_still_wind(flumen, 8, {"speed_control": "tip_speed_ratio"}, {"tip_speed_ratio": 6}, 60, 0.1)
    loads, blade = (
        read_table(run.path / "tables/blades.csv"),
        np.loadtxt(ROTOR["blade_file"], delimiter=",", skiprows=1).T,
    )
    inflow = np.radians(loads["attack"] + np.interp(loads["radius"], blade[0], blade[2]))
    loading = 3 * loads["axial_force"] / (0.5 * 1.225 * loads["speed"] ** 2) / (2 * np.pi * loads["radius"])
    induction = np.mean(loading / (4 * np.sin(inflow) ** 2 + loading))
    assert run.series["a.rotor_speed"][-1] * 63 == pytest.approx(6 * 8 / (1 - induction), rel=1e-3)


def test_the_tip_correction_gives_a_wing_prandtl_s_downwash(flumen):
    """A parked blade of elliptic planform is a wing. The wide kernel resolves none of its downwash."""
    r = np.linspace(0, 63, 400)
    chord = np.maximum(2 * np.sqrt(np.maximum(0, 1 - (r / 31.5 - 1) ** 2)), 1e-3)
    flumen.write(
        "wing.csv", "radius,chord,twist,airfoil\n" + "".join(f"{a},{b},85,0\n" for a, b in zip(r, chord, strict=True))
    )
    flumen.write("thin.csv", f"angle,lift,drag\n-180,{-2 * np.pi**2},0\n180,{2 * np.pi**2},0\n")
    wing = {"blades": 1, "hub_radius": 0, "blade_file": "wing.csv", "polar_files": "thin.csv"}
    loads = read_table(
        rotor_in_still_wind(flumen, 8, wing, {"speed": 0, "points": 400, "tip_correction": True}, 100, 0.1).path
        / "tables/blades.csv"
    )
    aspect_ratio = 63**2 / (np.pi * 31.5)
    assert 5 - loads["attack"][100:300] == pytest.approx(5 - 5 / (1 + 2 / aspect_ratio), rel=0.05)


def test_forces_are_held_between_updates(flumen):
    def force(steps):
        lines = {"name": "a", "rotor": "simple", "at": [200, 200, 100], "speed": 9, "interval": 3}
        case = {"time": {"steps": steps, "dt": 0.1}, "averages": {"first_step": steps, "steps": 1, "volume": True}}
        return Image(
            run_case(
                flumen,
                [24, 24, 24],
                [400, 400, 400],
                **FREE,
                **case,
                initial={"velocity": [8, 0, 0]},
                rotor=ROTOR,
                lines=lines,
            )
        )["mean_force_x"]

    first = force(1)
    assert force(3) == pytest.approx(first, rel=1e-12)
    assert force(4) != pytest.approx(first, rel=1e-3)


def test_the_nrel_rotor_nears_its_power_as_the_kernel_narrows(flumen, size):
    """A CPU affords only kernels as wide as half the radius or more, which show the trend but not the figure."""
    flumen("import", lesgo_folder(flumen, "actuator_line") / "lesgo.conf", "-o", "rotor.toml")
    [rotor] = tomllib.loads((flumen.folder / "rotor.toml").read_text())["rotor"]

    def power(spacing):
        line = {"name": "a", "rotor": rotor["name"], "at": [520, 640, 550], "speed": 9.155, "points": 60}
        stream = STREAM | {
            "inflow": {"kind": "uniform", "velocity": 8},
            "output": {"enabled": False},
            "series": {"steps": 100},
        }
        cells = [round(length / spacing) for length in (1536, 1280, 1280)]
        run = run_case(
            flumen,
            cells,
            [1536, 1280, 1280],
            **stream,
            rotor=rotor,
            lines=line,
            time={"end": size(60, 100), "cfl": 0.1},
            averages={"start": size(50, 90)},
        )
        return 0.944 * run.summary["results"]["a.mean_power"]

    narrow, wide = (power(spacing) for spacing in size((16, 32), (4, 8)))
    print(f"NREL: {narrow / 1e3:.0f} and {wide / 1e3:.0f} kW")
    if size(True, False):
        assert 0 < narrow - 1771e3 < 0.7 * (wide - 1771e3)
    else:
        assert narrow == pytest.approx(1771e3, rel=0.16)
        assert wide == pytest.approx(narrow, rel=0.06)
