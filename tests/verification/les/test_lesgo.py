"""LESGO's own runs, imported and followed step by step."""

import math
import tomllib

import numpy as np
import pytest

from support.les import Image, difference, lesgo_folder, read_table
from support.program import reference_file

RUNS = [
    "smagorinsky", "dynamic", "scale_dependent", "lagrangian_similarity", "lagrangian_scale_dependent",
    "dns_channel", "stable", "unstable", "shifted_inflow", "actuator_line", "actuator_disk", "integral_wall_model",
]  # fmt: skip


def first_velocity(lx, ly, lz, dz):
    u, v, w = "2.5 * log(10000 * z)", "0", "0"
    for m in range(1, 11):
        a, b, q = 2 * math.pi * m / lx, 2 * math.pi * (7 * m % 15 - 7) / ly, math.pi * (1 + m % 3) / lz
        size, phase = math.hypot(a, b), f"({a} * x + ({b}) * y + {m * m})"
        slope = f"{2 * math.sin(q * dz / 2) / dz / size**2} * cos({q} * z) * sin{phase}"
        u += f" - ({a} * {slope} + ({b / size}) * cos({phase} + {q} * z)) / sqrt({m})"
        v += f" - (({b}) * {slope} - {a / size} * cos({phase} + {q} * z)) / sqrt({m})"
        w += f" + sin({q} * z) * cos{phase} / sqrt({m})"
    return [u, v, w]


def imported(flumen, name):
    flumen("import", lesgo_folder(flumen, name) / "lesgo.conf", "-o", "case.toml")
    case = tomllib.loads((flumen.folder / "case.toml").read_text())
    dx, dy, dz = np.divide(case["mesh"]["upper"], case["mesh"]["cells"])
    velocity = first_velocity(*case["mesh"]["upper"], dz)
    probes = [{"name": "centre", "at": [7 * dx, 5 * dy, 3.5 * dz]}, {"name": "face", "at": [7 * dx, 5 * dy, 3 * dz]}]
    settings = {"lesgo_compat": True, "initial.velocity": velocity, "series.steps": 1, "probe": probes}
    if "heat" in case:
        settings["initial.noise"] = 0
        settings["initial.temperature"] = (
            f"{case['initial']['temperature']} + 0.05 / {case['units']['temperature']} * ({velocity[1]})"
        )
    return case, settings


def columns_of(run, case):
    """By the reference's names; those that this case lacks are left out."""
    series, image = run.series, Image(run)
    kelvin, density = case["units"].get("temperature"), case["fluid"].get("density")
    sources = {
        "step": "step", "time": "time", "ke": "kinetic_energy", "heat_flux_wall": "wall_heat_flux",
        "txz_wall": "wall_stress_x", "tyz_wall": "wall_stress_y", "u_probe": "centre.u", "v_probe": "centre.v",
        "w_probe": "face.w", "nut_probe": "face.eddy_viscosity", "theta_probe_K": "centre.temperature",
        "u_disk_1": "disk_1.velocity", "u_disk_2": "disk_2.velocity", "power_W": "turbine_1.power",
        "thrust_per_density": "turbine_1.thrust", "rotor_speed": "turbine_1.rotor_speed",
    }  # fmt: skip
    factors = {"theta_probe_K": kelvin, "thrust_per_density": 1 / (density or 1)}
    columns = {name: factors.get(name, 1) * series[source][1:] for name, source in sources.items() if source in series}
    columns |= {"k": np.arange(len(image.z)), "z_centre": image.z.ravel()}
    means = {"u_mean": "u", "v_mean": "v", "cs2_face": "cs2_face", "nut_face": "eddy_viscosity_face"}
    columns |= {name: image[field].mean(axis=(1, 2)) for name, field in means.items() if field in image}
    columns |= {
        name: image[field].var(axis=(1, 2))
        for name, field in {"u_var": "u", "v_var": "v", "w_var_face": "w_face"}.items()
    }
    if kelvin:
        columns |= {
            "theta_mean_K": kelvin * image["temperature"].mean(axis=(1, 2)),
            "theta_var_K2": kelvin**2 * image["temperature"].var(axis=(1, 2)),
        }
    return columns


def assert_matches(run, case, name):
    columns = columns_of(run, case)
    folder = reference_file(f"les/reference/{name}")
    errors = {}
    for column, reference in (read_table(folder / "series.csv") | read_table(folder / "profile.csv")).items():
        if column not in columns and name == "dns_channel":
            assert column.startswith(("nut", "cs2")) and not reference.any()
            continue
        errors[column] = difference(columns[column], reference)
    print(f"{name}: {max(errors.values()):.1e} in {max(errors, key=errors.get)}")
    tighter = {"u_disk_1": 1e-3, "u_disk_2": 1e-3} if name == "actuator_disk" else {"txz_wall": 1e-4}
    for column, error in errors.items():
        assert error < (tighter.get(column, 1e-2) if name in ("actuator_disk", "integral_wall_model") else 1e-8), errors


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=pytest.mark.full), pytest.param(3, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", RUNS)
def test_a_reference_run_is_matched_at_every_step(flumen, name, ranks):
    case, settings = imported(flumen, name)
    assert_matches(flumen.run("case.toml", settings, ranks=ranks), case, name)


@pytest.mark.parametrize("name", RUNS)
def test_it_is_matched_across_a_resume_on_other_ranks(flumen, name):
    case, settings = imported(flumen, name)
    steps = case["time"]["steps"]
    run = flumen.run("case.toml", settings | {"time.steps": min(37, steps - 2)}, ranks=3)
    flumen.resume(run, {"time.steps": steps}, ranks=2)
    assert_matches(run, case, name)
