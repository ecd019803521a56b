import numpy as np
import pytest

from support.cases import imbalance, island
from support.program import example

STILL = {"mesh": {"upper": [1, 1], "cells": [16, 16]}, "hydro.frozen": True, "initial": {"density": 2, "pressure": 2}}


def temperature_after(flumen, source, end, steps=1, settings=None):
    case = STILL | island() | {"source": source, "time": {"end": end, "max_dt": end / steps}}
    run = flumen.run(example("sound"), case | (settings or {}))
    assert imbalance(run, "energy") < 1e-13
    return run.cells()["pressure"] / 2


@pytest.mark.parametrize("settings", [{}, {"hydro.dual_energy": True, "initial.magnetic_field": [1, 0, 0]}])
@pytest.mark.parametrize(("end", "expected"), [(0.01, 0.995**2), (1.5, 0.25**2), (5, 1e-3)])
def test_cooling_is_exact_in_one_step(flumen, end, expected, settings):
    """dT/dt = -√T, down to the table's first row; its temperatures are a hundred times the case's."""
    rows = "".join(f"{100 * t:.17g},{3 * np.sqrt(t):.17g}\n" for t in np.geomspace(1e-3, 0.8, 7))
    table = flumen.folder / flumen.write("lambda.csv", "T,Lambda\n" + rows)
    source = {"kind": "cooling", "table": str(table), "table_temperature": 100, "particles_per_mass": 0.5}
    assert temperature_after(flumen, source, end, settings=settings) == pytest.approx(expected, rel=1e-10)


def test_cooling_crosses_power_laws_of_any_slope(flumen):
    """dT/dt = -T² down to 1/2, at t = 1; then -T/2 down to 1/4, at t = 1 + 2 ln 2; then -1/8."""
    rows = "".join(f"{t},{0.75 * rate}\n" for t, rate in [(0.01, 0.125), (0.25, 0.125), (0.5, 0.25), (2, 4)])
    source = {"kind": "cooling", "table": str(flumen.folder / flumen.write("lambda.csv", "T,Lambda\n" + rows))}
    assert temperature_after(flumen, source, 2 + 2 * np.log(2)) == pytest.approx(0.125, rel=1e-10)


def test_relaxation_is_exact(flumen):
    source = {"kind": "relaxation", "rate": 3, "temperature": 0.2}
    assert temperature_after(flumen, source, 0.7) == pytest.approx(0.2 + 0.8 * np.exp(-2.1), rel=1e-12)


def test_heating_by_time_and_temperature_is_second_order(flumen):
    source = {"kind": "heating", "heat": "3 * t * temperature"}
    coarse, fine = (np.abs(temperature_after(flumen, source, 1, steps) - np.exp(0.5)).max() for steps in (10, 20))
    assert np.log2(coarse / fine) > 1.8
    assert fine < 1e-3


def test_a_fast_loss_of_heat_shortens_the_step(flumen):
    assert temperature_after(flumen, {"kind": "heating", "heat": "-3 * temperature"}, 3) == pytest.approx(
        np.exp(-3), rel=0.2
    )


@pytest.mark.parametrize(("heat", "gain"), [("t", 0.5), ("exp(-((t - 0.3) / 0.1)^2)", 0.1 * np.sqrt(np.pi))])
def test_heating_that_switches_on_is_not_stepped_over(flumen, heat, gain):
    case = {"constants.n": 4, "initial": {"density": 1, "pressure": 1e-6}, "time.end": 1, "series.steps": 1}
    energy = flumen.run(example("sound"), case | {"source": {"kind": "heating", "heat": heat}}).series["energy"]
    assert energy[-1] == pytest.approx(gain, rel=0.03)
    assert np.max(energy[1:] / energy[:-1]) < 1.51


def test_a_table_of_logarithms_is_refused(flumen):
    table = flumen.folder / flumen.write("lambda.csv", "T,Lambda\n4,-23\n5,-21.5\n")
    assert "lambda.csv:2" in flumen.refusal(example("sound"), {"source": {"kind": "cooling", "table": str(table)}})
