"""Precursors, concurrent or recorded, and boxes of turbulence."""

import numpy as np
import pytest

from support.les import FREE, Image, difference, run_case, write_case

UPPER = [1600, 600, 400]
LAYER = {
    "bottom": {"roughness": 0.1},
    "forcing": {"mean": [5e-4, 0]},
    "subgrid": {"first_step": 0},
    "initial": {"temperature": "300 + 0.01 * z + 0.1 * noise(x, y, z)"},
    "time": {"steps": 12, "dt": 0.2},
}
DISK = {"disks": {"name": "disk", "at": [400, 300, 150], "diameter": 126}}
FIELDS = ["u", "v", "w_face", "temperature"]


def without_nyquist(plateau, target):
    """A field's Nyquist mode along x is dropped after the blend, so this much may differ: one number for each row."""
    gap = (plateau - target) * (-1) ** np.arange(plateau.shape[-1])
    return np.max(np.abs(gap - gap[..., :1])) / np.max(np.abs(target))


@pytest.mark.parametrize("scheme", ["ab2", "rk3"])
def test_the_plateau_is_the_strip_of_the_precursor(flumen, size, scheme):
    n = size(1, 4)
    layer = LAYER | {"time": LAYER["time"] | {"scheme": scheme, "dt": 0.2 / n}}
    alone = run_case(flumen, [24 * n, 12 * n, 16 * n], [1200, 600, 400], **layer)
    inflow = {"kind": "precursor", "length": 0.5, "sample_end": 0.5, "shift": 3}
    main = {"inflow": inflow, "forcing": {}, "precursor": {"columns": 24 * n, "forcing": [5e-4, 0]}}
    fed = run_case(flumen, [32 * n, 12 * n, 16 * n], UPPER, ranks=3, **layer | DISK | main)
    assert fed.series["precursor_kinetic_energy"][-1] == alone.series["kinetic_energy"][-1]
    for name in FIELDS:
        plateau = np.roll(Image(fed)[name], -1, axis=2)[..., -4 * n - 1 :]
        strip = np.roll(Image(alone)[name], 3, axis=1)[..., 8 * n : 12 * n + 1]
        assert without_nyquist(plateau, strip) < 1e-13


def record(flumen, lower, steps=1):
    output = {"name": "inflow", "steps": steps, "lower": [lower, 0, 0], "upper": [1000, 600, 400]}
    run = run_case(flumen, [32, 12, 16], UPPER, ranks=2, **LAYER, output=output)
    return {"kind": "recorded", "recording": f"{run.path.name}/snapshots/inflow.vtkhdf.series"}


def test_a_recording_gives_what_the_concurrent_precursor_does(flumen):
    concurrent = run_case(flumen, [32, 12, 16], UPPER, **LAYER | DISK, inflow={"kind": "precursor"})
    case = write_case(flumen, [32, 12, 16], UPPER, **LAYER | DISK, inflow=record(flumen, 500), output={"steps": 1})
    replayed = flumen.run(case, {"time.steps": 7})
    flumen.resume(replayed, {"time.steps": 12}, ranks=3)
    for name in FIELDS:
        assert difference(Image(replayed)[name], Image(concurrent)[name]) < 1e-12


def test_a_recorded_plane_is_linear_in_time(flumen):
    inflow = record(flumen, 1000, steps=4) | {"time_offset": 0.4, "length": 0.5}
    run = run_case(flumen, [32, 12, 16], UPPER, **LAYER | {"time": {"steps": 3, "dt": 0.2}}, inflow=inflow)
    whole = run_case(flumen, [32, 12, 16], UPPER, **LAYER, output={"steps": 4})
    target = (0.75 * Image(whole, 1)["u"] + 0.25 * Image(whole, 2)["u"])[..., 20:21]
    assert without_nyquist(Image(run)["u"][..., -4:], target) < 1e-13


def test_a_recording_that_does_not_fit_is_refused(flumen):
    inflow = record(flumen, 1000)
    case = write_case(flumen, [32, 12, 16], UPPER, **LAYER, inflow=inflow)
    assert "must have this case's cells" in flumen.refusal(case, {"mesh.cells": [32, 12, 8]}, ranks=3)
    assert "runs from t = 0 to 2.4" in flumen.refusal(case, {"time.end": 3})
    assert "must name the list" in flumen.refusal(case, {"inflow.recording": case})
    (flumen.folder / inflow["recording"]).with_name("inflow_00000005.vtkhdf").unlink()
    assert "inflow_00000005.vtkhdf" in flumen("run", case, "--out", "gap", status=2, ranks=3)


def test_a_box_is_swept_through_the_fringe(flumen):
    """Its numbers are linear in x and z, so the interpolation is exact. The wind rises from a calm."""
    x, _, z = np.meshgrid(np.linspace(0, 2000, 5), np.zeros(3), np.linspace(0, 500, 4), indexing="ij")
    shapes = [lambda x, z: x / 1000 - z / 300, lambda x, z: z / 100, lambda x, z: 1 - x / 500]
    files = [flumen.write(f"{n}.txt", "\n".join(map(str, shape(x, z).ravel()))) for n, shape in enumerate(shapes)]
    box = {"kind": "box", "box_files": files, "box_points": [5, 3, 4], "box_size": [2000, 100, 500], "intensity": 0.1}
    tables = {"bottom": {"kind": "free"}, "time": {"steps": 10, "dt": 0.3}}
    case = write_case(flumen, [32, 12, 16], UPPER, **tables, inflow=box | {"velocity": "8 * t / 3", "length": 0.5})
    run = flumen.run(case, {"time.steps": 4}, ranks=2)
    flumen.resume(run, {"time.steps": 10})
    image = Image(run)
    swept = 2000 - 4 * 3 - (1600 - image.x[..., -4:])
    for name, mean, shape, height in zip(FIELDS, (8, 0, 0), shapes, (image.z, image.z, image.z - 12.5), strict=False):
        target = mean + 0.8 * shape(swept, height) + 0 * (image.y + swept + height)
        assert without_nyquist(image[name][1:, :, -4:], target[1:]) < 1e-13
    flumen.write("1.txt", "1\n2\n")
    assert "1.txt: holds 2 numbers, and inflow.box_points makes 60" in flumen.refusal(case)


def test_a_box_without_divergence_keeps_its_energy(flumen):
    x, y, _ = np.meshgrid(*[np.linspace(0, 2 * np.pi, 65)] * 2, np.zeros(2), indexing="ij")
    parts = [np.sin(x + y), -np.sin(x + y), 0 * x]
    files = [flumen.write(f"{n}.txt", "\n".join(map(str, part.ravel()))) for n, part in enumerate(parts)]
    box = {"kind": "box", "box_files": files, "box_points": [65, 65, 2], "box_size": [16, 16, 2], "intensity": 0.01}
    inflow = box | {"velocity": 1, "length": 0.5}
    image = Image(run_case(flumen, [64, 16, 2], [64, 16, 2], **FREE, inflow=inflow, time={"end": 60}))
    wave = 0.01 * np.sin(2 * np.pi / 16 * (image.x - 60 + image.y)) + 0 * image.z
    assert difference(image["u"][..., :16] - 1, wave[..., :16]) < 0.03
    assert difference(image["v"][..., :16], -wave[..., :16]) < 0.03


def test_a_precursor_starts_in_balance_with_its_own_roughness(flumen):
    tables = LAYER | {"initial": {"noise": 0}, "inflow": {"kind": "precursor"}, "precursor": {"roughness": 2e-4}}
    series = run_case(flumen, [16, 4, 8], UPPER, **tables | {"time": {"steps": 0}}).series
    assert series["precursor_wall_stress_x"][0] == pytest.approx(-5e-4 * 400)
