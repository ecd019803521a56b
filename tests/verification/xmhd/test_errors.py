"""Wrong forms and wrong cases are named; the benchmark and the snapshots can be read."""

import json
import os
import subprocess
import sys

import pytest

from support.program import ROOT, overrides
from support.xmhd import MU_0, case, points, solovev_geqdsk

FORMS = ROOT / "src/solvers/xmhd/forms"


def translate(folder, text):
    (folder / "mhd.form").write_text(text)
    command = [sys.executable, "-B", FORMS.parent / "translator/translate.py", folder, folder / "mhd.form"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("volume nu*(u + grad(u))", "cannot add a scalar and a vector"),
        ("volume nu*grad(u)", "an integrand needs a scalar, not a vector"),
        ("volume grad(nu)*grad(u)", "use dot, cross or outer"),
        ("volume nu*dot(eR, grad(div(grad(u))))", "too many derivatives"),
        ("volume nu*dphi(dphi(dphi(u)))", "u_phiphiphi has too many derivatives"),
        ("volume nu*nu*u", "not linear in the test function nu"),
        ("volume nu*u + u", "not linear"),
        ("volume sqrt(nu)", "not linear"),
        ("volume nu*dot(grad(u), grad(eta))", "eta is known only at points"),
        ("volume nu*etta", 'unknown name "etta"; did you mean "eta"?'),
        ("volume nu*dot(u)", "dot does not take 1 argument"),
        ("volume nu*(u", "malformed"),
        ("volume nu*dot(normal, eR)", "only on the wall"),
        ("volume when(hal, nu)", 'unknown condition "hal"'),
        ("surface nu*u", "cannot read"),
        ("u = 2", "defined twice"),
    ],
)
def test_a_wrong_form_is_named_by_file_and_line(tmp_path, line, cause):
    outcome = translate(tmp_path, f"unknown u\ncoefficient eta\n\nequation e, nu = test(u):\n  {line}\n")
    assert outcome.returncode == 1
    assert outcome.stderr.startswith(f"{tmp_path}/mhd.form:5: error: ")
    assert cause in outcome.stderr
    assert not (tmp_path / "routines.hpp").exists()


def test_the_term_of_the_manual_translates(tmp_path):
    manual = (ROOT / "docs/xmhd-forms.md").read_text().splitlines()
    setting, term = (line[1:] for line in manual if line.startswith("+"))
    heading = "equation momentum, V = test(v; U, omega, chi):\n"
    text = (FORMS / "mhd.form").read_text().replace(heading, f"{setting}\n{heading}{term}\n")
    assert translate(tmp_path, text).returncode == 0
    assert "drag" in (tmp_path / "terms.txt").read_text()


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("kink", {"mesh.wall": ["cos(angle) + 0.9*cos(3*angle)", "sin(angle) - 0.9*sin(4*angle)"]}, "mesh is folded"),
        ("kink", {"mesh.wall": ["angle", "sin(angle)"]}, "mesh.wall must close"),
        ("kink", {"mesh.spacing": "r - 0.5"}, "mesh.spacing is -0.4"),
        ("kink", {"mesh.cells": [2000, 90000]}, "too large for memory"),
        ("kink", {"physics.eta": "x"}, "must be at least 0"),
        ("kink", {"constants.mu": 0}, "wall.flow needs a viscosity"),
        ("kink", {"physics.gyroviscosity": True}, "needs an ion skin depth"),
        ("kink", {"equilibrium.pressure": "sqrt(x)"}, "equilibrium.pressure is"),
        ("kink", {"equilibrium.density": "x"}, "equilibrium.density is -"),
        ("tilt", {"physics.kappa": 1}, "physics.kappa has no effect"),
        ("slab_tearing", {"physics.loop_voltage": 1}, "physics.loop_voltage has no effect"),
        ("slab_tearing", {"physics.eta_max": 2}, "physics.eta_max has no effect"),
        ("slab_tearing", {"physics.electron_share": 0.3}, "physics.electron_share has no effect"),
        ("slab_tearing", {"physics.mu_c": 1}, "physics.mu_c has no effect"),
        ("kink", {"physics.electron_share": 7}, "physics.electron_share must be"),
        ("kink", {"linear.periods_x": 1}, "needs a mesh that is periodic along x"),
        ("kink", {"equilibrium.stream_function": "0.3*z"}, "must be constant along each wall"),
        ("wave", {"equilibrium.stream_function": "0.3*z"}, "periodic where the mesh is"),
        ("tilt", {"mesh.geometry": "torus"}, "x is the radius of a torus"),
        ("gem", {"probe.x_point.at": [0, 7]}, "lies outside the mesh"),
        ("gem", {"initial.psi": "cos(phi)"}, "can depend on phi only"),
    ],
)
def test_a_wrong_case_is_refused(flumen, name, settings, cause):
    assert cause in flumen.refusal(case(name), settings)
    if "memory" not in cause:
        assert cause in flumen("check", case(name), *overrides(settings), status=2)


@pytest.mark.parametrize("factor", [0, 0.8, 1.2])
def test_profiles_that_miss_the_current_of_their_file_are_refused(flumen, factor):
    slope = -2.5 / 0.7 / MU_0
    text = solovev_geqdsk(0.7).replace(f"{slope:16.9e}", f"{factor * slope:16.9e}")
    file = flumen.folder / flumen.write("bad.geqdsk", text)
    assert "contradicts itself" in flumen.refusal(case("tokamak"), {"equilibrium.file": str(file)})


def test_a_wrong_geqdsk_file_is_named_on_any_rank_count(flumen):
    lines = solovev_geqdsk(0.7).splitlines()
    lines[40] = lines[40].replace("e", "x", 1)
    file = flumen.folder / flumen.write("bad.geqdsk", "\n".join(lines))
    assert "bad.geqdsk:41" in flumen.refusal(case("tokamak"), {"equilibrium.file": str(file)}, ranks=2)


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"time": {"dt": 8, "steps": 2, "iterations": 2}}, "Newton's method did not converge"),
        ({"source.particles": -1}, "the density is -"),
        ({"physics.eta": "t > 0.3 ? sqrt(-t) : 0.01"}, "the fields"),
    ],
)
def test_a_failed_step_stops_the_run(flumen, settings, cause, ranks):
    arguments = overrides(settings | {"mesh.cells": [4, 8]})
    assert cause in flumen("run", case("gem"), "--out", "run", *arguments, status=1, ranks=ranks)


def test_the_benchmark_reports_a_speedup_for_each_mode(flumen):
    small = {"mesh.cells": [2, 12], "bench.seconds": 0.02, "time.steps": 3}
    rows = json.loads(flumen("bench", "xmhd/2d", "xmhd/3d", "xmhd/single_n", "--json", *overrides(small)))
    assert [row["name"] for row in rows] == ["xmhd/2d", "xmhd/3d", "xmhd/single_n"]
    for row in rows:
        best = min(row[f"{method}_microseconds"] for method in ("j", "ij", "separated"))
        assert row["speedup"] == pytest.approx(best / row["microseconds_per_element"])


@pytest.mark.full
def test_the_benchmark_of_whole_steps_compares_equal_steps(flumen):
    small = {"mesh.cells": [2, 8], "mesh.planes": 3, "bench.samples": 1, "time.steps": 3}
    (row,) = json.loads(flumen("bench", "xmhd/steps", "--json", *overrides(small)))
    assert row["speedup"] == pytest.approx(row["baseline_milliseconds_per_step"] / row["milliseconds_per_step"])
    assert row["difference_of_a_step"] < 1e-4


@pytest.mark.readers
def test_vtk_reads_a_snapshot(flumen):
    run = flumen.run(case("gem"), {"time.steps": 0, "mesh.cells": [6, 8]}, ranks=2)
    script = (
        "import sys; from vtkmodules.vtkIOHDF import vtkHDFReader as Reader\n"
        "from vtkmodules.vtkFiltersParallel import vtkIntegrateAttributes as Sum\n"
        "reader, total = Reader(), Sum(); reader.SetFileName(sys.argv[1])\n"
        "total.SetInputConnection(reader.GetOutputPort()); total.Update()\n"
        "print(total.GetOutput().GetCellData().GetArray('Area').GetValue(0),"
        " reader.GetOutput().GetPointData().GetArray('psi').GetRange()[1])"
    )
    output = subprocess.check_output([os.environ["FLUMEN_READER_PYTHON"], "-c", script, run.snapshots[0]], text=True)
    assert [float(word) for word in output.split()] == pytest.approx([25.6 * 12.8, points(run)["psi"].max()])
