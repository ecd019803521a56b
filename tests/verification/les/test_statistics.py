"""Averages, snapshots, and runs that start from others."""

import json
import os
import subprocess

import numpy as np
import pytest

from support.les import FREE, Image, difference, everything, read_table, run_case, write_case
from support.program import ROOT

WAVES = ["1 + sin(x + y) * cos(z)", "cos(2 * x - y) + z", "-cos(x + y) * sin(z)"]


def test_averages_are_the_weighted_sums_of_snapshots_across_a_resume(flumen):
    initial = {"velocity": WAVES, "temperature": "sin(x) + z"}
    tables = {
        "fluid": {"viscosity": 0.05},
        "heat": {"buoyant": False},
        "averages": {"start": 0.03, "steps": 1, "volume": True},
        "series": {"steps": 1},
    }
    output = [{"name": "each", "steps": 1}, {"name": "mean"}]
    run = run_case(
        flumen,
        [32, 32, 32],
        [2 * np.pi, 2 * np.pi, np.pi],
        **FREE,
        **tables,
        initial=initial,
        output=output,
        time={"steps": 17},
    )
    flumen.resume(run, {"time.steps": 30, "time.cfl": 0.1}, ranks=3)

    series, means, profiles = run.series, Image(run), read_table(run.path / "tables/profiles.csv")
    weights = series["dt"] * (series["time"] - series["dt"] / 2 >= 0.03)
    assert 0 < weights.sum() < series["time"][-1] and len(set(weights)) > 20
    images = [Image(run, n) for n in range(31)]

    def mean(*names):
        return np.average(
            [np.prod([image[name] for name in names], axis=0) for image in images], axis=0, weights=weights
        )

    for name in ("u", "w", "pressure", "temperature"):
        assert difference(means[f"mean_{name}"], mean(name)) < 1e-12
    for name, (a, b) in {"uw": "uw", "vv": "vv", "wt": ("w", "temperature")}.items():
        assert means[f"mean_{name}"] == pytest.approx(mean(a, b) - mean(a) * mean(b), abs=1e-12)

    def planes(*names):
        return mean(*names).mean(axis=(1, 2))

    for name, expected in {
        "v": planes("v"),
        "pressure": planes("pressure"),
        "uu": planes("u", "u") - planes("u") ** 2,
        "ww": planes("w_face", "w_face"),
    }.items():
        assert profiles[name][:-1] == pytest.approx(expected, abs=1e-12)
    assert profiles["uw"][1:-1] == pytest.approx(
        np.average(
            [((image["u"][1:] + image["u"][:-1]) / 2 * image["w_face"][1:]).mean(axis=(1, 2)) for image in images],
            axis=0,
            weights=weights,
        ),
        abs=1e-12,
    )
    power = np.average(
        [np.mean(abs(np.fft.rfft(image["v"], norm="forward")) ** 2, axis=1) for image in images],
        axis=0,
        weights=weights,
    )
    assert read_table(run.path / "tables/spectra.csv")["vv"].reshape(32, 16)[:, 1:] == pytest.approx(
        2 * power[:, 1:16], abs=1e-12
    )


def test_mean_vorticity_and_stress_are_those_of_a_shear(flumen):
    initial = {"velocity": ["2 * z", "cos(x)", 0]}
    case = {"fluid": {"viscosity": 0.1}, "averages": {"steps": 1, "volume": True}, "time": {"steps": 1, "dt": 1e-12}}
    image = Image(run_case(flumen, [8, 8, 8], [2 * np.pi, 1, 1], **FREE, **case, initial=initial))
    expected = {
        "vorticity_x": 0,
        "vorticity_y": 2,
        "vorticity_z": -np.sin(image.x),
        "tau_xy": 0.1 * np.sin(image.x),
        "tau_xz": -0.2,
        "tau_yz": 0,
    }
    for name, values in expected.items():
        assert np.max(abs(image[f"mean_{name}"][1:-1] - values)) < 1e-10


def test_a_resumed_run_averages_anew_or_refuses(flumen):
    run = run_case(
        flumen,
        [8, 8, 8],
        [6, 6, 3],
        **FREE,
        initial={"velocity": WAVES},
        averages={"steps": 1},
        time={"steps": 10, "dt": 0.01},
    )
    for change in ({"averages.start": 0.05}, {"averages.volume": True}, {"averages.last_step": 5}):
        assert "cannot change for a time that has passed" in flumen.resume(run, change | {"time.steps": 20}, status=2)
    flumen.resume(run, {"averages.start": 0.15, "averages.volume": True, "time.steps": 20})
    assert run.summary["results"]["averaged_time"] == pytest.approx(0.05)
    assert "mean_u" in Image(run)


def test_a_run_from_another_takes_its_fields_whole(flumen):
    parent = flumen.run(everything(flumen, [32, 24, 21]), ranks=2)
    case = write_case(
        flumen,
        [32, 24, 21],
        [640, 480, 420],
        bottom={"roughness": 0.1},
        initial={"temperature": 300},
        time={"steps": 0},
    )
    child, source = Image(flumen.run(case, {}, "--from", parent.path, ranks=3)), Image(parent)
    for name in ("u", "v", "w_face", "temperature", "cs2_face"):
        assert difference(child[name], source[name]) < 1e-12


@pytest.mark.parametrize(
    ("cells", "copies", "tolerance"), [([48, 16, 80], 1, 1e-3), ([16, 48, 32], 1, 1e-3), ([64, 32, 64], 2, 0.02)]
)
def test_a_run_from_another_grid_takes_its_fields(flumen, cells, copies, tolerance):
    initial = {"velocity": ["sin(x + y) * cos(z)", "cos(2 * x) * cos(z)", "-cos(x + y) * sin(z)"]}
    parent = run_case(flumen, [32, 32, 64], [2 * np.pi, 2 * np.pi, np.pi], **FREE, initial=initial, time={"steps": 0})
    case = write_case(
        flumen,
        cells,
        [2 * np.pi * copies, 2 * np.pi, np.pi],
        **FREE,
        heat={"buoyant": False},
        initial={"velocity": [0, 0, 0], "temperature": "z"},
        time={"steps": 0},
    )
    run = flumen.run(case, {}, "--from", parent.path, ranks=2)
    image = Image(run)
    expected = np.tile(Image(parent)["u"], 2) if copies == 2 else np.sin(image.x + image.y) * np.cos(image.z)
    assert difference(image["u"], expected) < tolerance
    assert difference(image["temperature"], image.z) < 1e-14
    assert run.series["divergence"][0] < 1e-12
    if copies == 2:
        assert difference(image["u"][..., :32], image["u"][..., 32:]) > 1e-3


def test_a_plane_is_part_of_the_volume(flumen):
    output = [
        {"name": "all"},
        {
            "name": "part",
            "lower": [2, 0, 1.1],
            "upper": [4, 6, 1.1],
            "fields": ["w"],
            "precision": "single",
            "compress": True,
        },
    ]
    run = run_case(
        flumen, [12, 8, 9], [6, 6, 3], 3, **FREE, initial={"velocity": WAVES}, output=output, time={"steps": 2}
    )
    assert np.array_equal(Image(run, 1)["w"], Image(run, 0)["w"][3:4, :, 4:9].astype(np.float32))
    assert Image(run, 1).description["origin"] == pytest.approx([2, 0, 3.5 / 3])


@pytest.mark.readers
def test_vtk_finds_each_value_at_its_place(flumen):
    run = run_case(
        flumen,
        [12, 8, 9],
        [6, 4, 3],
        2,
        **FREE,
        heat={"buoyant": False},
        initial={"velocity": [0, 0, 0], "temperature": "sin(pi * x / 3) + z * cos(pi * y / 2)"},
        output={"lower": [1, 1, 1]},
        time={"steps": 0},
    )
    command = [
        os.environ["FLUMEN_READER_PYTHON"],
        ROOT / "tests/support/read_image.py",
        run.snapshots[0],
        "temperature",
    ]
    x, y, z, values = np.array(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)).T
    assert len(x) == 10 * 6 * 6
    assert values == pytest.approx(np.sin(np.pi * x / 3) + z * np.cos(np.pi * y / 2), abs=1e-12)


def test_a_run_from_another_goes_on_with_its_turbines_and_controllers(flumen):
    case = everything(flumen, [32, 24, 21], steps=20)
    settings = {"coriolis.steer_last_step": 10, "forcing.random_last_step": 10, "lines.back.interval": 1}
    parent = flumen.run(case, settings)
    child = flumen.run(case, settings | {"time.steps": 5}, "--from", parent.path)
    flumen.resume(parent, {"time.steps": 25})
    for name in ("disk.velocity", "front.rotor_speed", "front.generator_power", "front.pitch", "kinetic_energy"):
        assert child.series[name][-1] == pytest.approx(parent.series[name][-1], rel=0.01)
    assert child.series["geostrophic_angle"][-1] == parent.series["geostrophic_angle"][-1] != 10


def test_a_fringe_carries_no_false_heat_flux(flumen):
    initial = {"velocity": [1, 0, "sin(x) * sin(z)"], "temperature": 300}
    inflow = {"kind": "shifted", "shift": 0, "length": 0.3}
    run = run_case(
        flumen,
        [16, 2, 8],
        [2 * np.pi, 2 * np.pi, np.pi],
        **FREE,
        initial=initial,
        inflow=inflow,
        averages={"steps": 1},
        time={"steps": 3},
    )
    assert np.max(abs(Image(run)["w_face"].mean(axis=(1, 2)))) > 1e-4
    assert np.max(abs(read_table(run.path / "tables/profiles.csv")["wt"])) < 1e-12
