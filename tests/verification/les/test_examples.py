import json
import tomllib

import numpy as np
import pytest

from support.program import ROOT, overrides

EXAMPLES = sorted(path.stem for path in (ROOT / "examples/les").glob("*.toml"))


def stepped(rates, dt):
    """What Adams-Bashforth makes of each step's rate."""
    weight = np.concatenate([[0], dt[1:] / dt[:-1] / 2])
    return dt * ((1 + weight) * rates - weight * np.roll(rates, 1))


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs_with_its_budgets_closed(flumen, name):
    flumen("new", f"les/{name}")
    assert "no errors" in flumen("check", f"{name}.toml")
    series = flumen.run(f"{name}.toml", {"time.steps": 200, "series.steps": 1}).series
    dt = series["dt"][1:]
    if name == "precursor":
        rates = 0.45**2 + series["precursor_wall_stress_x"][1:]
        assert np.diff(series["precursor_mean_u"]) == pytest.approx(stepped(rates / 600, dt), abs=1e-13)
    if name in ("wind_farm", "precursor"):  # their fringes add momentum and divergence
        assert all(0.2e6 < values[-1] < 5e6 for column, values in series.items() if column.endswith(".power"))
        return
    if name == "cubes":
        gains = (
            stepped(0.25 + series["wall_stress_x"][1:], dt)
            - dt * (series["solid_drag_x"] - series["momentum_defect_x"])[1:]
        )
        assert 40 * np.diff(series["mean_u"]) == pytest.approx(gains, abs=1e-12)
        return
    height, force = {
        "neutral": (1000, 0.45**2 / 1000),
        "channel": (2, 1),
        "stable": (400, 1.39e-4 * series["mean_v"][:-1]),
    }[name]
    rates = force + (series["wall_stress_x"] - series.get("top_stress_x", 0))[1:] / height
    assert np.diff(series["mean_u"]) == pytest.approx(stepped(rates, dt), abs=1e-13)
    assert np.max(series["divergence"]) < 1e-12
    if name == "stable":
        assert series["mean_temperature"][-1] - series["mean_temperature"][0] == pytest.approx(
            np.sum(stepped(series["wall_heat_flux"][1:] / height, dt)), abs=1e-3
        )


@pytest.mark.parametrize("path", sorted((ROOT / "bench/les").glob("*.toml")), ids=lambda path: path.stem)
def test_each_benchmark_reports_what_it_ran(flumen, path):
    assert tomllib.loads(path.read_text())["subgrid"]["model"] == "lagrangian_scale_dependent"
    small = {"mesh.cells": [32, 32, 32], "time.steps": 10, "bench.warm_up": 5}
    [result] = json.loads(flumen("bench", f"les/{path.stem}", "--json", *overrides(small)))
    assert result["nanoseconds_per_cell_step"] == pytest.approx(result["milliseconds_per_step"] * 1e6 / 32**3)
    assert result["share_of_time"]["subgrid"] > 0
