"""The samples of the fuzzer, whole and as people save or damage them."""

import shutil
import struct
import subprocess
import tomllib

import numpy as np
import pytest

from support.program import ROOT, example

SAMPLES = ROOT / "tests/fuzz/samples"


def imported(flumen, sample, changes=None, status=0):
    """The case, or the refusal, of a sample in which some files have one text in place of another."""
    folder, name = sample.split("/")
    shutil.copytree(SAMPLES / folder, flumen.folder, dirs_exist_ok=True)
    for file, (old, new) in (changes or {}).items():
        text = (flumen.folder / file).read_text()
        assert old is None or old in text
        flumen.write(file, new if old is None else text.replace(old, new))
    output = flumen("import", name, "-o", "case.toml", status=status)
    return tomllib.loads((flumen.folder / "case.toml").read_text()) if status == 0 else output


@pytest.mark.parametrize(
    ("sample", "table", "key", "value"),
    [
        ("cylinder/C1input", "physics", "eta", 1e-5),
        ("torus/C1input", "linear", "n", 2),
        ("dyablo/blast.ini", "mesh", "cells", [32, 32]),
        ("windio/farm.yaml", "inflow", "kind", "precursor"),
        ("windio/turbine.yaml", "inflow", "kind", "uniform"),
        ("lesgo_disks/lesgo.conf", "mesh", "upper", [2, 2, 1]),
        ("lesgo_lines/lesgo.conf", "fluid", "density", 1.2),
    ],
)
def test_the_samples_are_sound(flumen, sample, table, key, value):
    assert imported(flumen, sample)[table][key] == value


def test_coils_from_a_spreadsheet(flumen):
    changes = {"coil.dat": (None, '"R";"Z"\r\n4,5;1,5\r\n4,5;-1,5\r\n'), "current.dat": (None, "kA\n-120.5\n1d2 ! F2")}
    coils = imported(flumen, "torus/C1input", changes)["coil"]
    assert [(coil["at"], coil["current"], coil["vertical_feedback"]) for coil in coils] == [
        ([4.5, 1.5], -120500, -5),
        ([4.5, -1.5], 100000, 5),
    ]


def test_a_profile_from_pandas(flumen):
    imported(flumen, "cylinder/C1input", {"profile_p": (None, ",r,p\n0,0.0,1000.0\n1,0.5,500.0\n2,1.0,0.001\n")})
    radius, pressure = np.loadtxt(flumen.folder / "case_pressure.csv", delimiter=",", skiprows=1).T
    assert np.interp(0.25, radius, pressure) == pytest.approx(750 * 4e-7 * np.pi, rel=1e-5)


@pytest.mark.parametrize(
    ("sample", "file", "old", "new", "cause"),
    [
        ("cylinder/C1input", "C1input", "amu = 1e-5", "gam = 5/3, amu = 1e-5", "C1input:8: a / ends the group"),
        ("cylinder/C1input", "profile_p", "0.0 1000.5", "n/a 1000.5", 'profile_p:1: "n/a" in column 1'),
        ("cylinder/C1input", "profile_p", None, "-1 2\n0 1\n", "a first column that ends above 0"),
        ("torus/C1input", "current.dat", ".", ",", "current.dat:1: this may be two numbers"),
        ("torus/C1input", "coil.dat", "-1.5 0.1", "-1.5 O.1", 'coil.dat:2: "O.1" in column 3'),
        ("torus/C1input", "coil.dat", None, "Z,R\n1.5,4.5\n-1.5,4.5\n", 'coil.dat: "r" must be column 1'),
        (
            "lesgo_disks/lesgo.conf",
            "lesgo.conf",
            "1, 0.5, 0.5",
            "1, 1/2",
            'point_loc must be a plain number, not "1/2"',
        ),
        ("windio/farm.yaml", "farm.yaml", "  hub_height: 90", "  hub_height: 90\n  hub_height: 80", "given twice"),
        ("windio/turbine.yaml", "turbine.yaml", "[0, 48]", "[0, -3]", "turbine.yaml:9: the blade's length must be"),
        ("lesgo_lines/lesgo.conf", "Plain", "plate", "p" * 300, "Plain:10: the polar of ppp"),
    ],
)
def test_a_flaw_is_named(flumen, sample, file, old, new, cause):
    assert cause in imported(flumen, sample, {file: (old, new)}, status=2)


@pytest.mark.parametrize(
    ("sample", "old", "new", "cause"),
    [
        ("2.msh", "8 2 2 1 1 1 9 2\n$EndElements\n", "8 2 2 1 1 1 9 2", "expected $EndElements"),
        ("2.msh", "$Elements\n8", "$Elements\n7", "expected $EndElements"),
        ("2.msh", "8 2 2 1 1 1 9 2", "8 2 2 1 1 1 9", "only triangles with three nodes"),
        ("2.msh", "1 3 0 0", "1 3 0 0,5", 'mesh.msh:11: expected 4 numbers, but found "0,5"'),
        ("4.msh", "0 1 1 0\n$EndEntities", "0 2 7 2 0\n$EndEntities", "the plasma has no triangles"),
    ],
)
def test_a_flaw_in_a_mesh_is_named(flumen, sample, old, new, cause):
    text = (SAMPLES / "msh" / sample).read_text()
    assert old in text
    mesh = {"file": str(flumen.folder / flumen.write("mesh.msh", text.replace(old, new))), "length": 1}
    assert cause in flumen.refusal(example("kink", "xmhd"), {"mesh": mesh})


def test_a_grafic_header_is_checked_before_its_plane_is_allocated(flumen):
    header = bytearray((SAMPLES / "grafic/ic_velcx").read_bytes())
    header[4:12] = struct.pack("<2i", 23000, 23000)
    header[52:56] = struct.pack("<i", 4 * 23000**2)
    (flumen.folder / "ic_velcx").write_bytes(header)
    settings = {"initial": {"kind": "grafic", "folder": str(flumen.folder)}, "cosmology": {"omega_baryon": 0.05}}
    assert "ic_velcx: record 2 is cut short" in flumen.refusal(example("reionisation"), settings)


@pytest.mark.full
@pytest.mark.wrapper
def test_the_fuzzer_finds_nothing():
    result = subprocess.run([ROOT / "scripts/fuzz", "10"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
