"""Resistive walls, coils and free boundaries."""

import shutil
import subprocess

import numpy as np
import pytest

from support.xmhd import DECAY, NO_FLOW, TUBE, assert_same, case, growth_rate, points, results, table

ANGLES = np.linspace(0, 2 * np.pi, 400, endpoint=False)


def ellipk(m):
    return np.pi / 2 * np.mean((1 - np.multiply.outer(m, np.sin(ANGLES) ** 2)) ** -0.5, -1)


def ellipe(m):
    return np.pi / 2 * np.mean((1 - np.multiply.outer(m, np.sin(ANGLES) ** 2)) ** 0.5, -1)


def ivp(m, x):
    """The slope of the modified Bessel function."""
    return np.mean(np.cos(ANGLES) * np.exp(x * np.cos(ANGLES)) * np.cos(m * ANGLES))


@pytest.mark.parametrize("k", [0, 1])
def test_a_field_decays_through_a_tube(flumen, size, k):
    mesh = {"mesh.cells": size([6, 32], [36, 200]), "mesh.outer_rings": size([1, 6], [2, 20])}
    rate = growth_rate(flumen, "resistive_wall", TUBE | mesh | {"linear": {"n": k, "near": [-1.01 * DECAY[k], 0]}})
    assert rate == pytest.approx(-DECAY[k], rel=5e-3)


@pytest.mark.full
def test_a_resistive_wall_speeds_up_a_tearing_mode(flumen, size):
    """The reference's vacuum needs more triangles than the example's: see docs/xmhd-disruptions.md."""
    fine = {"mesh.cells": size([14, 64], [40, 120]), "mesh.outer_rings": size([1, 12], [2, 20])}
    rate = growth_rate(flumen, "resistive_wall", fine | {"physics.eta_vacuum": 10})
    assert rate == pytest.approx(6.7749e-5, rel=0.02)


def test_the_default_vacuum_suits_a_coarse_mesh(flumen):
    assert growth_rate(flumen, "resistive_wall") == pytest.approx(6.7749e-5, rel=0.01)


def test_the_default_vacuum_suits_a_thin_wall(flumen):
    """m = 1 decays at 2 eta / (a d (1 - a^2/b^2)) through a thin tube of radius a, inside a perfect one at b."""
    thin = {"mesh.thickness": 0.01, "mesh.cells": [12, 110], "mesh.spacing": "1.05 - r", "mesh.outer_rings": [1, 4]}
    thin |= {"model": {"fields": "two", "hold": ["stream_function"]}, "physics": {"eta": 0.1, "eta_wall": 1e-5}}
    thin |= {"linear": {"n": 0, "near": [-2.7e-3, 0]}}
    wanted = 2e-5 / (1.005 * 0.01 * (1 - 1.005**2 / 4))
    assert growth_rate(flumen, "resistive_wall", TUBE | thin) == pytest.approx(-wanted, rel=0.01)


@pytest.mark.full
def test_the_tube_in_three_dimensions_on_any_ranks(flumen):
    coarse = TUBE | {"mesh.cells": [3, 16], "mesh.outer_rings": [1, 3], "physics.eta": 0.5, "physics.eta_vacuum": 0.5}
    linear = flumen.run(case("resistive_wall"), coarse)
    steps = {"linear": {}, "mesh.planes": 4, "time": {"dt": 1, "steps": 3, "scheme": "theta"}}
    steps |= {"solves.tolerance": 1e-11, "series.steps": 1, "initial.mode_energy": 1}
    run = flumen.run(case("resistive_wall"), coarse | steps, "--from", linear.path)
    energy = run.series["poloidal_energy_n1"]
    assert np.log(energy[3] / energy[1]) / 4 == pytest.approx(results(linear)["growth_rate"], rel=0.02)
    other = flumen.run(case("resistive_wall"), coarse | steps | {"time.steps": 1}, "--from", linear.path, ranks=3)
    flumen.resume(other, {"time.steps": 3, "solves.preconditioner": "both"}, ranks=2)
    assert_same(run, other, 1e-7)


@pytest.mark.full
@pytest.mark.parametrize("version", ["msh2", "msh4", None])
def test_gmsh_gives_the_zones(flumen, version):
    if shutil.which("gmsh") is None:
        pytest.skip("gmsh is not on PATH")
    mesh = {"wall": ["cos(angle)", "sin(angle)"], "thickness": 0.1, "outer_wall": ["2*cos(angle)", "2*sin(angle)"]}
    mesh |= {"generator": "gmsh", "size": "0.2 + 0.2*outside"}
    if version:
        script = "Point(1) = {0, 0, 0}; Mesh.MeshSizeMax = 0.18;\n"
        for n, (name, r) in enumerate({"core": 1, "conductor": 1.1, "Vacuum": 2}.items(), 1):
            a, b, c = 10 * n, 10 * n + 1, 10 * n + 2
            for k in range(3):
                script += f"Point({a + k}) = {{{r * np.cos(2.1 * k)}, {r * np.sin(2.1 * k)}, 0}};\n"
            script += "".join(f"Circle({i}) = {{{i}, 1, {j}}};\n" for i, j in ((a, b), (b, c), (c, a)))
            script += f"Curve Loop({n}) = {{{a}:{c}}}; Plane Surface({n}) = {{{n}{f', {n - 1}' * (n > 1)}}};\n"
            script += f'Physical Surface("{name}", {9 - n}) = {{{n}}};\n'
        flumen.write("tube.geo", script)
        subprocess.run(["gmsh", "-2", "-v", "1", "-format", version, "tube.geo"], cwd=flumen.folder, check=True)
        mesh = {"file": str(flumen.folder / "tube.msh")}
    settings = {key: value for key, value in TUBE.items() if not key.startswith("mesh")}
    rate = growth_rate(flumen, "resistive_wall", settings | {"mesh": mesh | {"length": "2*pi"}})
    assert rate == pytest.approx(-DECAY[1], rel=0.01)


def test_a_tube_screens_a_turning_field(flumen):
    """A thin wall lets through 1 / (1 - i omega / rate)."""
    turning = {
        "linear": {"n": 1, "method": "response", "frequency": DECAY[1]},
        "applied": {"helical_field": 1, "m": 1},
        "probe": {"name": "p", "at": [0.5, 0]},
    }
    series = flumen.run(case("resistive_wall"), TUBE | turning).series
    field = series["p.field_x_re"][0] + 1j * series["p.field_x_im"][0]
    assert field / (ivp(1, 0.5) / ivp(1, 1)) == pytest.approx(1 / (1 - 1j), abs=0.05)


VACUUM = NO_FLOW | {
    "mesh.cells": [3, 12],
    "mesh.thickness": 0.2,
    "physics": {"eta": 1, "eta_wall": 1},
    "equilibrium": {},
    "coil": [],
    "probe": {"name": "p", "at": [2.1, 0.3]},
}


def test_the_field_of_a_ring(flumen):
    series = flumen.run(
        case("coil_response"),
        VACUUM | {"coil": {"at": [1.2, 1.4], "current": 3}, "frame": [], "linear": {}, "time.steps": 1},
    ).series
    a, r, z = 1.2, 2.1, 0.3 - 1.4
    m = 4 * a * r / ((a + r) ** 2 + z**2)
    factor, near = 3 / (2 * np.pi * np.hypot(a + r, z)), (a - r) ** 2 + z**2
    assert series["p.field_x"] == pytest.approx(
        factor * z / r * ((a**2 + r**2 + z**2) / near * ellipe(m) - ellipk(m)), rel=1e-8
    )
    assert series["p.field_z"] == pytest.approx(
        factor * ((a**2 - r**2 - z**2) / near * ellipe(m) + ellipk(m)), rel=1e-8
    )
    assert series["p.psi"] == pytest.approx(
        3 / np.pi * np.sqrt(a * r / m) * ((1 - m / 2) * ellipk(m) - ellipe(m)), rel=1e-8
    )


def field_of_windows(first, second, n, phase, at):
    """By Biot and Savart, for many small windows side by side, each with a current of its own. `at` is Cartesian."""
    count, field = 720, np.zeros(3)
    ends = [
        np.array([r * np.cos(p), r * np.sin(p), z + 0 * p]).T
        for r, z in (first, second)
        for p in 2 * np.pi / count * (np.arange(count) + np.array([[0], [1]]))
    ]
    current = np.cos(n * 2 * np.pi / count * (np.arange(count) + 0.5) - phase)[:, None]
    for start, end in ((ends[0], ends[1]), (ends[1], ends[3]), (ends[3], ends[2]), (ends[2], ends[0])):
        for share in (np.arange(100) + 0.5) / 100:
            apart = at - start - share * (end - start)
            field += np.sum(current * np.cross(end - start, apart) / np.linalg.norm(apart, axis=1)[:, None] ** 3, 0)
    return field / (400 * np.pi)


@pytest.mark.parametrize("is_linear", [True, False])
def test_frames_in_a_vacuum_have_the_field_of_biot_and_savart(flumen, is_linear):
    frame = {"first": [2.5, -0.6], "second": [2.7, 0.1], "current": 1, "phase": 40}
    phi = 0.7
    if is_linear:
        series = flumen.run(case("coil_response"), VACUUM | {"frame": frame, "linear.n": 2}).series
        found = [
            ((series[f"p.field_{a}_re"] + 1j * series[f"p.field_{a}_im"]) * np.exp(2j * phi)).real[0]
            for a in ("x", "phi", "z")
        ]
    else:
        deep = {
            "linear": {},
            "mesh.planes": 3,
            "mesh.symmetry": 2,
            "applied.n": 2,
            "time.steps": 0,
            "probe.at": [2.1, 0.3, phi],
        }
        series = flumen.run(case("coil_response"), VACUUM | {"frame": frame} | deep).series
        found = [series[f"p.field_{axis}"][0] for axis in ("x", "phi", "z")]
    x, y, z = field_of_windows(
        frame["first"], frame["second"], 2, np.radians(40), [2.1 * np.cos(phi), 2.1 * np.sin(phi), 0.3]
    )
    assert found == pytest.approx([x * np.cos(phi) + y * np.sin(phi), y * np.cos(phi) - x * np.sin(phi), z], rel=1e-3)


def wave(run, name):
    shown = points(run)
    return shown[f"{name}_re"] + 1j * shown[f"{name}_im"]


def test_a_response_doubles_with_the_current_and_turns_with_its_phase(flumen):
    coarse = {"mesh.cells": [5, 16], "mesh.thickness": 0.15, "mesh.outer_rings": [1, 2]}
    first = flumen.run(case("coil_response"), coarse)
    second = flumen.run(case("coil_response"), coarse | {"frame.current": 2e-3, "frame.phase": 30})
    slow = flumen.run(case("coil_response"), coarse | {"linear.frequency": 1e-9})
    assert abs(wave(slow, "field_x") - wave(first, "field_x")).max() < 1e-3 * abs(wave(first, "field_x")).max()
    for name in ("field_x", "velocity_z", "pressure"):
        wanted = 2 * np.exp(-1j * np.radians(30)) * wave(first, name)
        assert abs(wave(second, name) - wanted).max() < 1e-8 * abs(wanted).max()


@pytest.mark.full
def test_the_island_of_a_helical_field_has_the_pendulums_width(flumen):
    settings = {
        "mesh.cells": [8, 24],
        "model.fields": "two",
        "physics": {},
        "wall": {},
        "initial": {},
        "time.steps": 0,
        "constants.q0": 1.2,
        "applied": {"helical_field": 3e-4, "m": 2},
    }
    r = np.sqrt((2 / 1.2 - 1) / 2)
    field = 3e-4 * ivp(2, r / 3) / ivp(2, 1 / 3)
    width = 4 * np.sqrt(field * 3 * 2**2 / (2 * 1.2 * 4 * r))
    start = [(r + sign * 0.7 * width) * np.cos(np.pi / 4) * np.array([1, 1]) for sign in (-1, 1)]
    widths = []
    for flip in (1, -1):
        lines = {"lines": 30, "turns": 45, "start": (np.ravel(start) * [1, flip, 1, flip]).tolist()}
        run = flumen.run(case("kink_3d"), settings | {"poincare": lines})
        section = table(run, "poincare")
        widths.append(max(np.ptp(np.hypot(section["x"], section["z"])[section["line"] == n]) for n in range(30)))
    found = table(run, "resonances")[0]
    assert [found["m"], found["n"]] == [2, 1]
    assert [found["r"], found["resonant_field"], found["island_width"]] == pytest.approx([r, field, width], rel=3e-3)
    assert max(widths) == pytest.approx(width, rel=0.06)
    profile = table(run, "safety_factor")
    assert profile["q"] == pytest.approx(1.2 * (1 + 2 * profile["r"] ** 2), rel=2e-3)
    assert "m/n = 2/1" in report(flumen, run)
    mirrored = flumen.run(case("kink_3d"), settings | {"applied.m": -2, "applied.n": -1, "poincare.lines": 0})
    assert table(mirrored, "resonances")[0]["island_width"] == pytest.approx(found["island_width"], rel=1e-9)


def report(flumen, run):
    flumen("plot", run.path, "-o", run.path / "report.html")
    return (run.path / "report.html").read_text()


def test_a_free_boundary_does_not_feel_the_outer_wall(flumen):
    def equilibrium(settings, **options):
        return flumen.run(case("vertical_displacement"), {"time.steps": 0, "initial": {}} | settings, **options)

    near = equilibrium({"mesh.outer_wall": ["1.7 + 0.9*cos(angle)", "1.25*sin(angle)"]})
    far = equilibrium({}, ranks=2)
    for name in ("q0", "q95", "x_point_x", "radial_feedback"):
        assert results(near)[name] == pytest.approx(results(far)[name], rel=3e-3), name
    assert far.series["current"][0] == pytest.approx(1, rel=1e-3)
    assert abs(far.series["wall_current"][0]) < 1e-3


@pytest.mark.full
def test_a_vertical_displacement_grows_as_the_wall_allows_and_goes_on_in_3d(flumen):
    coarse = {"mesh.cells": [6, 24], "mesh.outer_rings": [1, 2]}
    run = flumen.run(
        case("vertical_displacement"),
        coarse | {"time.end": 300, "series.steps": 1, "initial.psi": "0.002*z*exp(-4*((x - 1.7)^2 + z^2))"},
    )
    linear = coarse | {"time": {}, "initial": {}, "output": {}, "linear": {"n": 0, "near": [0.01, 0]}}
    linear["equilibrium"] = {"p_prime": "0.15*(1 - psi_n)", "ff_prime": "1 - psi_n", "current": 1}
    linear["equilibrium"] |= {"edge_field": 3.4, "edge_pressure": 1e-5, "axis": [1.72, 0]}
    rate = growth_rate(flumen, "vertical_displacement", linear)
    height = run.series["current_moment_z"]
    assert np.log(height[-1] / height[-6]) / 50 == pytest.approx(rate, rel=0.05)
    slower = growth_rate(
        flumen, "vertical_displacement", linear | {"physics.eta_wall": 5e-5, "linear.near": [0.005, 0]}
    )
    assert slower / rate == pytest.approx(0.5, abs=0.08)
    assert run.series["wall_force_z"][-1] > 0 < height[-1]
    assert "force on the wall" in report(flumen, run)

    more = coarse | {"initial": {}, "time.end": 310, "time.dt": 5}
    flat = flumen.run(case("vertical_displacement"), more, "--from", run.path)
    deep = flumen.run(case("vertical_displacement"), more | {"mesh.planes": 3, "poincare.lines": 3}, "--from", run.path)
    for name in ("current_moment_z", "wall_force_z", "halo_current"):
        assert deep.series[name][-1] == pytest.approx(flat.series[name][-1], rel=1e-4), name
    assert flat.series["current_moment_z"][0] == pytest.approx(height[-1], rel=1e-4)


def test_the_force_on_a_tube_and_the_halo_current(flumen):
    """A uniform current along the tube, in a uniform field across it; and another current through it."""
    fields = {"psi": "0.3*z + 0.2*x - (x^2 + z^2)/4", "toroidal_field": "1e-3*x"}
    series = flumen.run(case("resistive_wall"), TUBE | {"linear": {}, "time.steps": 0, "equilibrium": fields}).series
    area, length = 0.21 * np.pi, 2 * np.pi
    found = [series[name][0] for name in ("wall_current", "wall_force_z", "wall_force_x", "halo_current")]
    assert found == pytest.approx([area, 0.3 * area * length, 0.2 * area * length, 2e-3 * length], rel=2e-3)


def test_the_sideways_force_turns_with_the_frames(flumen):
    def force(phase):
        deep = {"linear": {}, "mesh.planes": 4, "time.steps": 0, "probe": [], "equilibrium": {"psi": "z^3"}}
        series = flumen.run(case("coil_response"), VACUUM | deep | {"frame.phase": phase, "frame.current": 1}).series
        return series["wall_force_x"][0] + 1j * series["wall_force_y"][0]

    first = force(0)
    assert abs(first) > 0.01
    assert force(90) == pytest.approx(1j * first, rel=1e-8)


def test_the_centrifugal_force_is_balanced(flumen):
    def flow(is_on):
        equilibrium = {
            "p_prime": "2*(1 - psi_n)",
            "edge_pressure": 0.02,
            "rotation": "0.2*(1 - psi_n)",
            "centrifugal": is_on,
        }
        settings = {
            "mesh.cells": [6, 20],
            "linear": {},
            "model": {},
            "equilibrium": equilibrium,
            "time": {"dt": 0.2, "steps": 2},
        }
        return abs(points(flumen.run(case("solovev"), settings))["velocity_x"]).max()

    assert flow(True) < 0.1 * flow(False)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mesh.outer_wall": ["1.7 + 0.72*cos(angle)", "2*sin(angle)"]}, "must lie outside the conductor"),
        ({"physics.eta_wall": 0}, "physics.eta_wall must be given"),
        ({"physics": {"eta_wall": "1e-4*x"}}, "physics.eta_vacuum must be given where eta_wall varies"),
        ({"coil": []}, "needs coils"),
        ({"coil.0.at": [1.7, 0.5]}, "inside the plasma's wall"),
        ({"equilibrium.axis": [3, 0]}, "outside the plasma's wall"),
        ({"linear.method": "eigenvalue"}, "frame.first needs mesh.planes, or a linear response"),
        ({"mesh.refine": 0.1}, "needs --from"),
    ],
)
def test_a_bad_case_is_refused(flumen, settings, cause):
    assert cause in flumen.refusal(case("coil_response"), settings)
