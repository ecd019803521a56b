"""Bad cases, and LESGO's files as they are found."""

import re
import shutil
import tomllib

import numpy as np
import pytest

from support.les import ROTOR, Image, lesgo_folder
from support.program import example, reference_file

LINE = {"name": "a", "rotor": "simple", "at": [3000, 3000, 0], "speed": 9}


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"subgrid.modle": "none"}, 'unknown key "subgrid.modle"; did you mean "model"?'),
        ({"mesh.cells": [33, 32, 32]}, "mesh.cells must be even along x, and 33 is odd"),
        (
            {"bottom.roughness": "x > 3000 ? 20 : 0.1"},
            "bottom.roughness must lie above 0 and below the first cell's centre",
        ),
        ({"rotor": ROTOR, "lines": LINE | {"width": 0}}, "lines.width must be above 0"),
        ({"rotor": ROTOR | {"polar_files": "absent.csv"}, "lines": LINE}, "absent.csv: cannot be read"),
        ({"initial.velocity": ["z > 900 ? sqrt(-1) : 1", 0, 0]}, "initial.velocity is not finite"),
    ],
)
def test_bad_input_is_named_on_any_rank_count(flumen, settings, cause, ranks):
    assert cause in flumen.refusal(example("neutral", "les"), settings, ranks=ranks)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"lesgo_compatt": True}, 'did you mean "lesgo_compat"?'),
        ({"lesgo_compat": 1}, "lesgo_compat must be true or false"),
        ({"mesh.cells": [134, 32, 32]}, "a prime factor above 61; take 144"),
        ({"mesh.cells": [8192, 8192, 8192], "bottom.roughness": 1e-3}, "too large for memory"),
        ({"heat.surface_flux": 0.1}, "heat.surface_flux has no effect"),
        ({"initial.temperature": 300, "heat.surface_flux": 0.1, "forcing.mean": [0, 0]}, "initial.noise is needed"),
        ({"subgrid.constant": 0.1}, "subgrid.constant has no effect"),
        ({"initial.temperature": "z / 100"}, "must be an absolute temperature"),
        ({"fluid.viscosity": 1000, "time.dt": 1}, "above the limit for this viscosity"),
        ({"disks": {"name": "a", "at": [7000, 0, 100], "diameter": 100}}, "at x = 7000 is outside the box"),
        ({"disks": {"name": "a", "at": [0, 0, 100], "diameter": 6000}}, "would meet itself"),
        ({"rotor": ROTOR, "lines": LINE | {"width": 10}}, "at least 0.6 of a cell"),
        ({"rotor": ROTOR | {"hub_height": 50}, "lines": LINE}, "reaches out of the box"),
        ({"rotor": ROTOR | {"polar_files": "cut.csv"}, "lines": LINE}, "cut.csv:3: the polar runs from -180 to 10"),
    ],
)
def test_a_case_that_cannot_be_right_is_refused(flumen, settings, cause):
    flumen.write("cut.csv", "angle,lift,drag\n-180,0,0\n10,1,0\n")
    assert cause in flumen.refusal(flumen.write("case.toml", example("neutral", "les").read_text()), settings)


def test_too_many_ranks_are_refused(flumen):
    assert "take at most 2" in flumen.refusal(example("neutral", "les"), {"mesh.cells": [8, 8, 5]}, ranks=3)


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"forcing.body": ["t > 3.5 && z > 900 ? sqrt(-1) : 0", 0, 0]}, "NaN or infinite"),
        (
            {"initial.temperature": 300, "heat": {"buoyant": False, "source": "t > 3.5 ? sqrt(-1) : 0"}},
            "NaN or infinite",
        ),
        ({"forcing.mean": ["t > 3.5 ? 1000 : 1e-4", 0]}, "cells in a step"),
    ],
)
def test_a_run_that_blows_up_stops_and_keeps_its_last_sound_checkpoint(flumen, settings, cause, ranks):
    more = {"mesh.cells": [8, 8, 8], "time.dt": 1, "checkpoint.steps": 1, "series.steps": 100}
    run = flumen.run(example("neutral", "les"), settings | more, status=1, ranks=ranks)
    assert cause in (run.path / "log.txt").read_text()
    assert run.checkpoints[-1].name == "step_00000004"


def test_pathlines_that_leave_the_halo_stop_the_run(flumen):
    settings = {
        "initial.velocity": [0, "5 * cos(y / 1000) * cos(pi * z / 1000)", "sin(y / 1000) * sin(pi * z / 1000)"],
        "subgrid": {"interval": 60, "first_step": 0},
        "time.steps": 70,
    }
    run = flumen.run(example("neutral", "les"), settings | {"mesh.cells": [8, 8, 32]}, status=1)
    assert "Take a smaller subgrid.interval" in (run.path / "log.txt").read_text()


def copy_of(flumen, name, **changes):
    """A file of conf/ with all the side files, and some values changed."""
    for folder, target in {"conf": ".", "turbines": "input_turbines"}.items():
        shutil.copytree(
            reference_file(f"les/{folder}"), flumen.folder / target, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
        (flumen.folder / target).chmod(0o755)
    text = (flumen.folder / f"{name}.conf").read_text()
    for key, value in changes.items():
        text, count = re.subn(rf"(?m)^\s*{key} *=.*$", f"{key} = {value}", text)
        assert count == 1
    return flumen.write(f"{name}.conf", text)


@pytest.mark.parametrize(
    "name", ["default", "couette", "channel_re1000", "precursor_red", "precursor_blue", "actuator_line"]
)
def test_lesgo_s_own_cases_import_and_run(flumen, name):
    notes = flumen("import", copy_of(flumen, name))
    assert re.search(r"not carried over: .*wbase", notes)
    run = flumen.run(f"{name}.toml", {"time.steps": 3, "output": {"enabled": False}})
    assert run.series["kinetic_energy"][-1] == pytest.approx(run.series["kinetic_energy"][0], rel=0.05)


def test_trees_become_prisms(flumen):
    """LESGO caps each end by half the width, so its four sample trees are cubes of 0.5."""
    changes = {"uniform_spacing": ".true.", "Lx": 4.0, "Nx": 36, "Ny": 36, "Nz": 12, "num_x": 1, "num_y": 1}
    flumen("import", copy_of(flumen, "default", **changes))
    image = Image(flumen.run("default.toml", {"time.steps": 1}))
    inside = (abs(image.x % 2 - 1) < 0.25) & (abs(image.y % 2 - 1) < 0.25) & (image.z < 0.5 + 1e-9)
    assert np.array_equal(image["solid_force_x"] != 0, inside)

    tree = "n_gen=1\nmax_res_gen=1\nn_sub_branch=2\nl=1\nd=0.4\nx0=2,2,0\nratio=0.5\n"
    tree += "rel_dir=0,0,1,0,1,0\nroot_height=1,0.5"
    flumen.write("trees.conf", f"n_tree = 1\ntree = {{\n{tree}\n}}\n")
    flumen("import", "default.conf", "-o", "branched.toml")
    rows = np.loadtxt(flumen.folder / "branched_trees.csv", delimiter=",", skiprows=1)
    assert rows[1:, [0, 1, 2, 3, 4, 5, 9, 10]] == pytest.approx(
        np.array([[2, 2, 1.2, 0, 0, 1, 0.5, 0.2], [2, 2.2, 0.5, 0, 1, 0, 0.5, 0.2]])
    )
    flumen.write("trees.conf", f"n_tree = 1\ntree = {{\n{tree}")
    assert "trees.conf:1: n_tree does not match" in flumen("import", "default.conf", "-o", "cut.toml", status=2)


def test_restart_files_beside_the_input_start_the_case(flumen):
    folder = lesgo_folder(flumen, "stable")
    flumen("import", folder / "lesgo.conf", "-o", "cold.toml")
    first = flumen.run("cold.toml", {"time.steps": 5, "output": {"name": "lesgo", "format": "lesgo"}})
    shutil.copytree(first.path / "snapshots/lesgo_00000005", folder, dirs_exist_ok=True)
    assert "starts from the restart files" in flumen("import", folder / "lesgo.conf", "-o", "warm.toml")
    second = flumen.run("warm.toml", {"time.steps": 1})
    assert second.series["kinetic_energy"][0] == pytest.approx(first.series["kinetic_energy"][-1], rel=1e-13)


def test_time_tables_and_turbine_lists_are_carried_over(flumen):
    on = dict.fromkeys(
        ["read_param", "dyn_theta1", "dyn_theta2", "dyn_Ct_prime", "use_rotation", "read_lbc_scal"], ".true."
    )
    changes = {
        "num_y": 6,
        "Lx": 6.3,
        "Ly": 6.3,
        "Nx": 32,
        "Ny": 32,
        "Nz": 16,
        "coriolis_forcing": 3,
        "lbc_scal": 1,
        "repeat_interval": 250,
    }
    flumen("import", copy_of(flumen, "default", **on, **changes), "-o", "out/farm.toml")
    run = flumen.run("out/farm.toml", {"time": {"dt": 1e-3, "end": 0.135}, "series.steps": 1})
    seconds = run.series["time"] * 1000 / 0.45
    assert run.series["wall_heat_flux"][-1] * 300 * 0.45 == pytest.approx(
        np.interp(seconds[-2] - 250, [0, 3600], [-0.018427, -0.02151])
    )
    thrust = (
        0.5
        * 1.225
        * np.interp(seconds, [200, 400], [0, 1.33])
        * np.pi
        * 50**2
        * (0.45 * run.series["disk_24.velocity"]) ** 2
    )
    assert run.series["disk_24.thrust"] == pytest.approx(thrust, abs=1e-6)


def test_a_cold_start_is_lesgo_s(flumen):
    flumen("import", copy_of(flumen, "default", num_x=0, Nz=16))
    image = Image(flumen.run("default.toml", {"time.steps": 0, "lesgo_compat": True}))
    z = image.z.ravel()
    assert image["u"].mean(axis=(1, 2)) == pytest.approx(np.log(z / 1e-4) / 0.4, abs=0.15)
    assert image["v"].std(axis=(1, 2)) == pytest.approx(3 * (1 - z) * (z < 0.6), rel=0.05)
    assert 300 * image["temperature"][:, 0, 0] == pytest.approx(np.interp(z, [0, 0.8, 0.9, 1], [300, 300, 309, 310]))


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("default", {"Nx": 63}, r"default.conf:\d+: Nx, .* 63 is odd"),
        ("default", {"zo": 0.1}, r"default.conf:\d+: zo: bottom.roughness must lie"),
        ("default", {"Co": "0.16\n Cs = 0.1"}, r'default.conf:\d+: unknown key "Cs"; did you mean "co"'),
        ("default", {"Lx": "3,14"}, r"default.conf:\d+: Lx must be one number"),
        ("default", {"sgs": "yes"}, r"sgs must be .true. or .false."),
        ("default", {"inflow_type": 2}, "binary_uFiltered_nx_32_ny_32_nz_32: cannot be read"),
        ("default", {"inflow_type": 4}, "inflow_type asks for a precursor, whose file must be"),
        ("default", {"uniform_spacing": ".true.", "vel_BC": ".true."}, "vel_BC asks for a variant"),
        ("default", {"read_param": ".true."}, "param.dat: has 24 rows, and num_x times num_y is 32"),
    ],
)
def test_an_import_refuses_what_it_cannot_carry_over(flumen, name, changes, cause):
    assert re.search(cause, flumen("import", copy_of(flumen, name, **changes), status=2))
    assert not list(flumen.folder.glob("*.toml"))


@pytest.mark.parametrize(
    "name", ["lesgo.conf", "inputATM/turbineArrayProperties", "inputATM/NREL5MWRef", "inputATM/AeroData/DU30_A17.dat"]
)
def test_a_cut_or_missing_file_is_named(flumen, name):
    folder = lesgo_folder(flumen, "actuator_line")
    whole = (folder / name).read_bytes()
    for share in (0.03, 0.3, 0.6, 0.9, 0.99):
        (folder / name).write_bytes(whole[: int(share * len(whole))])
        assert name in flumen("import", folder / "lesgo.conf", status=2)
    (folder / name).unlink()
    if "Array" not in name:
        assert name in flumen("import", folder / "lesgo.conf", status=2)


def test_files_saved_on_windows_give_the_same_case_and_nothing_is_overwritten(flumen):
    folder = lesgo_folder(flumen, "actuator_line")
    flumen("import", folder / "lesgo.conf", "-o", "clean/case.toml")
    (folder / "lesgo.conf").write_text(
        "My farm\n\n" + (folder / "lesgo.conf").read_text().upper().replace("4E-05", "4d-5 ! small")
    )
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\r", b"").replace(b"\n", b"\r\n"))
    flumen("import", folder / "lesgo.conf", "-o", "saved/case.toml")
    for file in (flumen.folder / "clean").iterdir():
        assert (flumen.folder / "saved" / file.name).read_text() == file.read_text()
    assert tomllib.loads((flumen.folder / "saved/case.toml").read_text())["time"]["dt"] == 4e-5

    flumen.write("saved/case.toml", "# edited")
    assert "exists already" in flumen("import", folder / "lesgo.conf", "-o", "saved/case.toml", status=2)
