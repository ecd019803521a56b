"""The files are written here, from the description of the format."""

import shutil
import struct

import numpy as np
import pytest

from support.cosmos import particles

A, MATTER, HUBBLE, BOX = 0.02, 0.3, 70.0, 16.0
CASE = """
solver = "amr"
mesh = { upper = [16, 16, 16], cells = [8, 8, 8] }
cosmology = { omega_baryon = 0.06 }
initial = { kind = "grafic", folder = "ics" }
time = { steps = 0 }
output = { precision = "double" }
"""
ZOOM = {"mesh.levels": 2}
FIELDS = {
    "ic_deltab": lambda x, y, z: 0.001 * x + 0.002 * y - 0.003 * z,
    **{f"ic_velc{axis}": lambda *x, n=n: 0.1 * x[n] - 0.05 * x[n - 1] for n, axis in enumerate("xyz")},
    **{f"ic_velb{axis}": lambda *x, n=n: 3 + n - 0.2 * x[n - 2] for n, axis in enumerate("xyz")},
    **{f"ic_posc{axis}": lambda *x, n=n: 0.001 * x[n - 1] - 0.004 for n, axis in enumerate("xyz")},
}
MAPPED = FIELDS | {"ic_refmap": lambda x, y, z: (x < 8) * 1.0}


def write(folder, size=(8, 8, 8), spacing=2.0, offset=(0, 0, 0), order="<", fields=FIELDS, a=A):
    def record(content):
        marker = struct.pack(order + "i", len(content))
        return marker + content + marker

    folder.mkdir(parents=True, exist_ok=True)
    x = np.reshape(offset, (3, 1, 1, 1)) + spacing * (np.indices(size[::-1])[::-1] + 0.5)
    header = struct.pack(order + "3i8f", *size, spacing, *offset, a, MATTER, 1 - MATTER, HUBBLE)
    for name, formula in fields.items():
        planes = formula(*x).astype(order + "f4")
        (folder / name).write_bytes(record(header) + b"".join(record(plane.tobytes()) for plane in planes))


def write_zoom(folder):
    """Of the second box, its map leaves out the half above x = 8."""
    write(folder / "level_003", fields=MAPPED)
    write(folder / "level_004", (8, 6, 8), 1.0, (4, 6, 2))
    write(folder / "level_005", (4, 4, 6), 0.5, (5, 8, 4))


@pytest.fixture
def case(flumen):
    return flumen.write("case.toml", CASE)


def vector(columns, prefix=""):
    return np.array([columns[prefix + axis] for axis in "xyz"])


def given(stem, x):
    return np.array([FIELDS[stem + axis](*x) for axis in "xyz"])


@pytest.mark.parametrize(("order", "ranks"), [("<", 1), (">", 3)])
@pytest.mark.parametrize("complete", [True, False])
def test_files_of_either_byte_order_load(flumen, case, order, ranks, complete):
    kept = {name: field for name, field in FIELDS.items() if complete or name.startswith(("ic_delta", "ic_velc"))}
    write(flumen.folder / "ics", order=order, fields=kept)
    assert "no errors" in flumen("check", case)
    run = flumen.run(case, ranks=ranks)
    cells, dark = run.cells(), particles(run, "dark_matter")
    assert cells.time == A
    assert np.allclose(cells["density"], 0.2 * (1 + FIELDS["ic_deltab"](*cells.x)), rtol=1e-7)
    assert np.allclose(
        vector(cells, "velocity_") * HUBBLE / A, given("ic_velb" if complete else "ic_velc", cells.x), atol=1e-6
    )

    centres = 2.0 * np.indices((8, 8, 8))[::-1].reshape(3, -1) + 1
    hubble = HUBBLE * np.sqrt(MATTER / A**3 + 1 - MATTER)
    shift = given("ic_posc", centres) / 0.7 if complete else given("ic_velc", centres) / (A * hubble)
    assert np.allclose(vector(dark) - centres, shift, rtol=1e-4, atol=1e-9)
    assert np.allclose(vector(dark, "velocity_") * HUBBLE / A, given("ic_velc", centres), atol=1e-6)
    assert np.allclose(dark["mass"], 0.8 * 8)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_zoom_loads_and_runs_on_without_its_files(flumen, case, ranks):
    write_zoom(flumen.folder / "ics")
    run = flumen.run(case, ZOOM, ranks=ranks)
    cells, dark = run.cells(), particles(run, "dark_matter")
    masses, counts = np.unique(dark["mass"], return_counts=True)
    assert masses == pytest.approx([0.1, 0.8, 6.4])
    assert list(counts) == [96, 4 * 6 * 8 - 12, 512 - 24]
    assert np.sum(dark["mass"]) == pytest.approx(0.8 * BOX**3)
    assert len(set(dark["id"])) == len(dark["id"])
    assert vector(dark) @ dark["mass"] / np.sum(dark["mass"]) == pytest.approx([8 + 0.004 / 0.7] * 3, abs=1e-6)

    inside = np.all(np.abs(cells.x - np.reshape([6, 9, 5.5], (3, 1))) < np.reshape([1, 1, 1.5], (3, 1)), axis=0)
    assert list(cells.level[inside]) == [2] * 96
    assert np.allclose(cells["density"][inside], 0.2 * (1 + FIELDS["ic_deltab"](*cells.x[:, inside])), rtol=1e-7)
    assert run.series["mass"][0] == pytest.approx(0.2 * BOX**3, rel=1e-7)

    shutil.rmtree(flumen.folder / "ics")
    flumen.resume(run, {"time.steps": 10})
    assert max(run.drift("mass"), run.drift("dark_matter_mass")) < 1e-12
    assert run.cells().level.max() == 2


def test_dark_matter_alone_takes_all_the_mass(flumen, case):
    write(flumen.folder / "ics", fields={name: field for name, field in FIELDS.items() if "velc" in name})
    run = flumen.run(case, {"hydro.enabled": False, "cosmology": {}, "time.steps": 3})
    assert run.series["dark_matter_mass"][-1] == pytest.approx(BOX**3)
    assert run.cells().mean(run.cells()["particle_density"]) == pytest.approx(1)


def patched(name, start, content):
    def damage(folder):
        data = (folder / name).read_bytes()
        (folder / name).write_bytes(data[:start] + content + data[start + len(content) :] if content else data[:start])

    return damage


PLANE = 8 + 4 * 64
ONE = {"ic_velby": FIELDS["ic_velby"]}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (patched("level_003/ic_deltab", 52 + 3 * PLANE + 17, b""), "ic_deltab: record 5 is cut short"),
        (patched("level_003/ic_velcx", 30, b""), "ic_velcx: record 1 is cut short"),
        (patched("level_003/ic_velcz", 52 + 8 * PLANE, b"more"), "ic_velcz: record 10 should not be there"),
        (patched("level_003/ic_poscy", 0, b"text"), "ic_poscy: record 1 is not the 44-byte header"),
        (patched("level_003/ic_velbx", 52 + 7 * PLANE, struct.pack("<i", 12)), "ic_velbx: record 9 is marked as 12"),
        (patched("level_003/ic_poscz", 56 + 6 * PLANE, struct.pack("<f", np.nan)), "ic_poscz: record 8 holds a value"),
        (patched("level_003/ic_deltab", 56, struct.pack("<f", -2)), "ic_deltab: record 2 holds an overdensity"),
        (lambda ics: write(ics / "level_003", fields=ONE, a=0.03), "ic_velby: record 1 differs from the header of"),
        (
            lambda ics: write(ics / "level_003", spacing=1.4, fields=MAPPED),
            "ic_velcx: record 1 has 8 x 8 x 8 cells of 1.4 Mpc",
        ),
        (lambda ics: write(ics / "level_004", spacing=1.0, a=0.03), "level_004/ic_velcx: record 1 gives 0.03 for time"),
        (lambda ics: write(ics / "level_005", spacing=0.5), "level_005/ic_velcx: record 1 has an offset along x"),
        (lambda ics: (ics / "level_004/ic_velbz").unlink(), "ic_velbz: cannot be read"),
        (shutil.rmtree, "is not a folder"),
    ],
)
def test_a_bad_file_is_named_with_its_record(flumen, case, damage, message):
    write_zoom(flumen.folder / "ics")
    damage(flumen.folder / "ics")
    assert message in flumen.refusal(case, ZOOM, ranks=2 if "record 9" in message or "record 8" in message else 1)


def test_a_zoom_needs_its_levels(flumen, case):
    write_zoom(flumen.folder / "ics")
    assert "mesh.levels must be at least 2" in flumen.refusal(case, {"mesh.levels": 1})
