"""M3D-C1's three regression cases, and what the importer refuses."""

import re
import shutil

import numpy as np
import pytest

from support.program import reference_file
from support.xmhd import points, results, table


def copy_of(flumen, name, change=lambda text: text):
    folder = flumen.folder / name
    shutil.copytree(reference_file(f"xmhd/{name}"), folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    text = re.sub(r".*beam.*\n", "", (folder / "C1input").read_text())
    (folder / "C1input").write_bytes(change(text).encode())
    return folder / "C1input"


def imported(flumen, file, name="case"):
    flumen("import", file, "-o", f"{name}.toml")
    return flumen.folder / f"{name}.toml"


def test_the_cylinder_starts_with_its_quadratures(flumen):
    probes = [{"name": f"p{n}", "at": [10 + r, 0, 0]} for n, r in enumerate((0.1, 0.5, 1))]
    settings = {
        "time.steps": 0,
        "applied.helical_field": 0,
        "poincare.lines": 0,
        "probe": probes,
        "mesh.cells": [10, 32],
    }
    run = flumen.run(imported(flumen, copy_of(flumen, "cylinder_rmp_3d")), settings)
    series = run.series
    energies = [series[f"{part}_energy"][0] for part in ("kinetic", "poloidal", "toroidal", "thermal")]
    assert energies == pytest.approx([3.8333e-6, 0.41172, 1287.8, 0.53538], rel=1e-3)
    assert series["current"][0] == pytest.approx(0.37698, rel=1e-3)
    q = [-r * series[f"p{n}.field_phi"][0] / (10 * series[f"p{n}.field_z"][0]) for n, r in enumerate((0.1, 0.5, 1))]
    assert q == pytest.approx([2.0241, 2.6837, 6.0204], rel=1e-3)
    profile = table(run, "safety_factor")
    assert np.interp(3, profile["q"], profile["r"]) == pytest.approx(0.589, abs=1e-3)


@pytest.mark.full
def test_the_cylinder_keeps_its_energies(flumen):
    run = flumen.run(imported(flumen, copy_of(flumen, "cylinder_rmp_3d")))
    assert run.series["time"][-1] == 100
    for part in ("poloidal", "toroidal", "thermal"):
        assert run.series[f"{part}_energy"] == pytest.approx(run.series[f"{part}_energy"][0], rel=3e-3)


@pytest.mark.full
def test_diiid_responds_to_its_coils(flumen):
    case = imported(flumen, copy_of(flumen, "diiid_rmp"))
    if shutil.which("gmsh") is None:
        pytest.skip("gmsh is not on PATH")
    coarse = {"mesh.size": "0.11 + 0.4*outside"}
    run = flumen.run(case, coarse)
    found = results(run)
    assert found["plasma_current"] == pytest.approx(1.35222e6, rel=1e-3)
    assert found["profile_scale"] == pytest.approx(1, abs=0.01)
    assert np.hypot(found["axis_x"] - 1.73434, found["axis_z"] - 0.01042) < 0.03
    assert np.hypot(found["x_point_x"] - 1.27090, found["x_point_z"] + 1.17386) < 0.03
    assert [found["q0"], found["q95"]] == pytest.approx([0.919, 4.141], rel=0.03)

    numbers = np.array(re.findall(r"-?\d\.\d+[eE][-+]\d+", (case.parent / "case_geqdsk").read_text()), float)
    nr, nz = map(int, (case.parent / "case_geqdsk").read_text().splitlines()[0].split()[-2:])
    width, height, _, left, middle = numbers[:5]
    rows = numbers[20 + 4 * nr :][: nr * nz].reshape(nz, nr)

    def flux(x, z):
        column = [np.interp(x, np.linspace(left, left + width, nr), row) for row in rows]
        return np.interp(z, np.linspace(middle - height / 2, middle + height / 2, nz), column)

    shown = points(run)
    wall = np.loadtxt(case.parent / "case_wall.txt", skiprows=1)
    near = [np.argmin(np.hypot(shown["x"] - x, shown["z"] - z)) for x, z in wall]
    deviation = shown["equilibrium_psi"][near] + np.vectorize(flux)(shown["x"][near], shown["z"][near]) - 0.176
    assert np.sqrt(np.mean(deviation**2)) < 0.01

    turned = points(flumen.run(case, coarse | {"frame.current": 2000, "frame.phase": 90}))
    for name in ("field_x", "velocity_phi"):
        assert abs(turned[f"{name}_re"] - 2 * shown[f"{name}_im"]).max() < 1e-8 * abs(turned[f"{name}_re"]).max()


def test_nstx_cools_by_its_argon(flumen, size):
    file = copy_of(flumen, "nstx_2d")
    assert "THE WALL IS A GUESS" in flumen("import", file, "-o", "guess.toml")
    flumen("check", "guess.toml")
    (file.parent / "AnalyticModel").write_text("0.88 0.675 0.4 0. 1.6\n")
    run = flumen.run(imported(flumen, file), {"mesh.cells": size([12, 40], [40, 128])})
    series, found = run.series, results(run)
    assert series["poloidal_energy"][0] == pytest.approx(0.11787, rel=0.01)
    assert series["toroidal_energy"][0] == pytest.approx(2.3202, rel=3e-3)
    assert series["thermal_energy"][0] == pytest.approx(0.086708, rel=0.02)
    assert found["plasma_current"] == pytest.approx(582.14e3, rel=1e-3)
    assert np.hypot(found["axis_x"] - 0.99103, found["axis_z"] + 0.01531) < 5e-3
    assert np.hypot(found["x_point_x"] - 0.54323, found["x_point_z"] + 1.25180) < 0.02
    assert 1 / 3 < (series["thermal_energy"][0] - series["thermal_energy"][-1]) / 3.8e-5 < 3
    assert series["kinetic_energy"].max() < 1e-8


def test_the_beam_is_refused_by_name(flumen):
    assert "C1input:70: ibeam = 5" in flumen("import", reference_file("xmhd/cylinder_rmp_3d/C1input"), status=2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inertia = 0, hyper = 1e-3", "hyper = 1e-3 is not supported"),
        ("inertia = 0", "inertia = 0 is not supported"),
        ("iresfunc = 2", "iresfunc = 2 is not supported"),
        ("eta_min = 1d-6", "eta_min = 1d-6 is not supported"),
        ("pscale = 2", "pscale = 2 is not supported"),
        ("ifixedb = 1", "ifixedb = 1 is not supported"),
        ("kprad_z = 5", "carbon, neon and argon"),
        ("amu = big", "amu = big is not a number"),
        ("amu = 1 2", "takes one value"),
        ("thimp = 0.2", "thimp"),
    ],
)
def test_what_would_change_the_physics_is_refused(flumen, line, cause):
    file = copy_of(flumen, "nstx_2d", lambda text: text[: text.rindex("/")] + f"{line}\n/\n")
    assert cause in flumen("import", file, status=2)
    assert not list(flumen.folder.glob("*.toml"))


def test_a_file_as_people_type_it_gives_the_same_case(flumen):
    file = copy_of(flumen, "cylinder_rmp_3d")
    clean = imported(flumen, file, "a").read_text()
    text = re.sub(r"(\d)e-", r"\1D-", file.read_text()).replace("amu", "AMU").replace("&inputnl", "A title\n&INPUTNL")
    file.write_bytes(b"\xef\xbb\xbf" + re.sub(r"(= *[\d.]+) *\n", r"\1, ", text).replace("\n", "\r\n").encode())
    profile = file.with_name("profile_p")
    profile.write_bytes(b"r, p\r\n\r\n" + re.sub(rb"(\d) +", rb"\1,", profile.read_bytes()).replace(b"\n", b"\r\n"))
    assert imported(flumen, file, "b").read_text() == clean.replace('"a_', '"b_')
    assert (flumen.folder / "a_pressure.csv").read_text() == (flumen.folder / "b_pressure.csv").read_text()
