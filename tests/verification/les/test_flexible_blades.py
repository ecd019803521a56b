"""Uniform cantilevers, 60 m long, in thin or still air."""

import numpy as np
import pytest

from support.les import FREE, ROTOR, read_table, run_case

MASS, FLAP, EDGE, TORSION = 300, 2e9, 6e9, 3e7
HEADER = "radius,chord,twist,airfoil,flap_stiffness,edge_stiffness,torsion_stiffness,mass\n"


def blade_run(flumen, lines, time, rotor=None, density=1e-9, wind=0, polar="0,0,0"):
    rows = "".join(f"{radius},3,0,0,{FLAP},{EDGE},{TORSION},{MASS}\n" for radius in (0, 60))
    files = {"blade_file": flumen.write("blade.csv", HEADER + rows)}
    files["polar_files"] = flumen.write("polar.csv", f"angle,lift,drag,moment\n-180,{polar}\n180,{polar}\n")
    return run_case(
        flumen,
        [8, 8, 8],
        [800, 800, 800],
        **FREE,
        fluid={"density": density},
        initial={"velocity": [wind, 0, 0]},
        rotor=ROTOR | files | {"hub_radius": 0, "tip_radius": 60} | (rotor or {}),
        lines={"name": "a", "rotor": "simple", "at": [400, 400, 300], "width": 100, "tip_correction": False} | lines,
        series={"steps": 1},
        time=time,
    )


def frequency(series, name):
    """From the first and the last crossings of the mean."""
    time, signal = series["time"], series[name] - series[name].mean()
    n = np.flatnonzero((signal[:-1] < 0) & (signal[1:] >= 0))
    crossings = time[n] - signal[n] * (time[n + 1] - time[n]) / (signal[n + 1] - signal[n])
    return 2 * np.pi * (len(n) - 1) / (crossings[-1] - crossings[0])


def test_a_level_blade_rings_about_its_sag(flumen):
    series = blade_run(flumen, {"speed": 0, "azimuth": 90}, {"end": 20, "dt": 0.01}, {"tilt": 30}).series
    for name, stiffness, gravity in (("a.tip_flap", FLAP, -0.5), ("a.tip_edge", EDGE, -np.sqrt(0.75))):
        assert frequency(series, name) == pytest.approx(3.516 * np.sqrt(stiffness / (MASS * 60**4)), rel=0.005)
        assert series[name].mean() == pytest.approx(gravity * 9.81 * MASS * 60**4 / (8 * stiffness), rel=0.02)


def test_rotation_stiffens_it(flumen):
    """Wright, Smith, Thresher and Wang (1982): 4.7973 at a speed of 3, in units of sqrt(EI / m L^4)."""
    unit = np.sqrt(FLAP / (MASS * 60**4))
    lines = {"speed": 3 * unit * 30 / np.pi, "speed_feedback": False}
    series = blade_run(flumen, lines, {"end": 30, "dt": 0.01}, {"precone": 1}).series
    assert frequency(series, "a.tip_flap") == pytest.approx(4.7973 * unit, rel=0.005)


def test_the_wind_bends_and_twists_it(flumen):
    """A parked blade that points upward, so its weight softens it a little. Long steps are stable."""
    run = blade_run(flumen, {"speed": 0}, {"end": 300, "dt": 0.5}, density=1.2, wind=10, polar="0,1,0.1")
    blades = read_table(run.path / "tables/blades.csv")
    pressure = 0.6 * blades["speed"][:40].mean() ** 2
    softening = 1 - 9.81 * MASS * 60**3 / (7.837 * FLAP)
    assert run.series["a.tip_flap"][-1] == pytest.approx(3 * pressure * 60**4 / (8 * FLAP) / softening, rel=0.01)
    twist = np.degrees(0.9 * pressure * 60**2 / (2 * TORSION))
    assert run.series["a.tip_twist"][-1] == pytest.approx(twist, rel=0.005)
    assert blades["attack"][39] == pytest.approx(90 + twist, abs=0.01 * twist)


def test_its_own_speed_damps_it(flumen):
    """With drag alone, by rho U c Cd / 2m a second, beside Rayleigh's damping."""

    def decay(feedback):
        lines = {"speed": 0, "speed_feedback": feedback}
        series = blade_run(flumen, lines, {"end": 10, "dt": 0.01}, density=1.2, wind=10, polar="0,1,0").series
        early, late = (np.ptp(series["a.tip_flap"][part]) for part in (slice(0, 250), slice(750, 1000)))
        return np.log(early / late) / 7.5

    assert decay(True) - decay(False) == pytest.approx(1.2 * 10 * 3 / (2 * MASS), rel=0.1)


@pytest.mark.parametrize("interval", [1, 6])
def test_a_light_blade_settles_while_its_loads_are_held(flumen, interval):
    """The air damps its tip in far less time than the loads are held for."""
    rows = "".join(f"{radius},3,0,0,{FLAP},{EDGE},{TORSION},20\n" for radius in (0, 60))
    files = {"blade_file": flumen.write("light.csv", HEADER + rows)}
    files["polar_files"] = flumen.write("thin.csv", "angle,lift,drag\n-180,0,0\n-30,-3,0\n30,3,0\n180,0,0\n")
    lines = {"speed": 12, "interval": interval}
    flap = blade_run(flumen, lines, {"end": 12, "dt": 0.05}, files, density=1.2, wind=5).series["a.tip_flap"]
    tip_load = 1.2 / 2 * 3 * np.degrees(0.1) * 5 * (12 * np.pi / 30 * 60)
    stiffening = 1 + 1.19 * (12 * np.pi / 30) ** 2 * 20 * 60**4 / (3.516**2 * FLAP)
    assert flap[-50:] == pytest.approx(11 * tip_load * 60**4 / (120 * FLAP) / stiffening, rel=0.05)
