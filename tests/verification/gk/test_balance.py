"""Particles and energy change by the listed terms."""

import numpy as np
import pytest

from support.gk import IDEAL, NO_BUFFER, X_POINT, Snapshot, in_moments, run_case

TWO_PI = 2 * np.pi
EVERY_SWITCH = {"delta": 0.05, "beta": 0.05, "b_parallel": True, "nonlinear_polarisation": True}
SOURCES = [
    {"kind": "particles", "shape": "1 + cos(2 * pi * y)", "rate": 0.02},
    {"kind": "momentum", "species": "electrons", "shape": "1 + sin(2 * pi * x)", "rate": "0.01 * t"},
    {"kind": "heat", "species": "ions", "shape": "1 + cos(2 * pi * x + z)", "rate": 0.05},
]


def nonlinear_slab(cells, planes, velocities, operator):
    shared = "0.1 * sin(2 * pi * (x + y) + z)"
    charge = "0.03 * cos(2 * pi * x + z) + 0.03 * sin(2 * pi * y)"
    return {
        "geometry": {"kind": "slab", "upper": [1, 1, TWO_PI]},
        "mesh": {"cells": [cells, cells], "planes": planes},
        "velocity": {"points": velocities},
        "model": EVERY_SWITCH,
        "species": [
            {"density": 1, "perturbation": f"{shared} + {charge}", "v_max": 6},
            {"name": "electrons", "mass": 0.04, "charge": -1, "perturbation": shared, "v_max": 30},
        ],
        "collisions": {"operator": operator},
        "source": SOURCES,
        "series": {"steps": 1},
        "probe": [{"name": "p", "at": [0.3, 0.2, 1]}, {"name": "q", "at": [0.7, 0.6, 1]}],
        "time": {"end": 0.6},
    }


def energy_defect(series):
    fields = series["electric_energy"] + np.abs(series["magnetic_energy"])
    return np.max(np.abs(series["energy_defect"])) / np.max(fields)


def ohm_defect(series):
    """Between two points, because in a periodic plane A has no mean, while its rate may have one."""
    a, rate = (series[f"p.{name}"] - series[f"q.{name}"] for name in ("A_parallel", "A_parallel_rate"))
    integral = np.cumsum((rate[1:] + rate[:-1]) / 2 * series["dt"][1:])
    return np.max(np.abs(a[1:] - integral)) / np.max(np.abs(integral))


@pytest.fixture(params=["grid", "moments"])
def form(request):
    return (lambda tables: tables) if request.param == "grid" else lambda tables: in_moments(tables, [8, 4])


@pytest.mark.parametrize(
    ("operator", "cells"), [("lbd", 12), *(pytest.param(name, 24, marks=pytest.mark.full) for name in ("lbd", "bgk"))]
)
def test_a_nonlinear_slab_with_every_switch(flumen, size, operator, cells, form):
    tables = nonlinear_slab(*size((cells, 8, [24, 4]), (cells * 8 // 3, 16, [48, 12])), operator)
    series = run_case(
        flumen, form(tables | {"neutrals": {"density": "0.05 * (1 + sin(2 * pi * y))", "puff": 0.1}})
    ).series
    assert series["energy_reactions"][-1] > series["electric_energy"][0]
    assert series["ions_reactions"][-1] > 0.1 * series["neutrals_particles"][0]
    assert np.max(np.abs(series["neutrals_defect"])) < 1e-8 * series["neutrals_particles"][0]
    assert energy_defect(series) < 0.01
    assert np.ptp(series["electric_energy"]) > 0.2 * series["electric_energy"][0]
    assert series["energy_source"][-1] > series["electric_energy"][0]
    for name in ("ions", "electrons"):
        assert series[f"{name}_source"][-1] == pytest.approx(0.02 * 0.6, rel=1e-12)
        assert np.max(np.abs(series[f"{name}_defect"])) < 1e-6 * series[f"{name}_particles"][0]
    assert ohm_defect(series) < 0.01


@pytest.mark.parametrize("operator", ["lbd", "lorentz", "landau"])
def test_ohm_s_law_has_the_collisions_and_the_neutrals_in_every_block(flumen, operator):
    """The flow is along a field that never changes, so nothing else moves the current."""
    tables = {
        "geometry": {"kind": "slab", "upper": [1, 1, 1e6]},
        "mesh": {"cells": [8, 1], "planes": 1, "blocks": [0.5]},
        "velocity": {"points": [16, 6]},
        "model": {"delta": 0.05, "beta": 0.05},
        "species": [
            {"density": 1, "temperature": "0.3 + 0.1 * sin(2 * pi * x)", "velocity": "0.2 * cos(2 * pi * x)"},
            {"name": "electrons", "mass": 0.04, "charge": -1, "temperature": "0.3 + 0.1 * sin(2 * pi * x)"},
        ],
        "collisions": {"operator": operator, "split": "never"},
        "neutrals": {"density": 0.05},
        "dissipation": IDEAL["dissipation"],
        "solves": {"tolerance": 1e-12},
        "series": {"steps": 1},
        "probe": [{"name": "p", "at": [0.05, 0.5]}, {"name": "q", "at": [0.55, 0.5]}],
        "time": {"steps": 10, "max_dt": 1e-4},
    }
    series = run_case(flumen, tables).series
    assert ohm_defect(series) < 1e-5


@pytest.mark.full
@pytest.mark.parametrize("split", ["never", "always"])
def test_the_defect_converges(flumen, split):
    def defect(*size):
        return energy_defect(run_case(flumen, nonlinear_slab(*size, "lbd") | {"collisions": {"split": split}}).series)

    assert defect(16, 12, [32, 4]) < defect(8, 6, [16, 4]) / 2


@pytest.mark.parametrize(("kind", "column"), [("particles", 0), ("momentum", 1), ("heat", 2)])
def test_a_source_adds_only_its_moment_at_the_stated_rate(flumen, kind, column, form):
    speed = np.sqrt(100 * 1.602176634e-19 / (2.014 * 1.66053906660e-27))
    unit = 1e19 * speed * [1, 100 * 1.602176634e-19 / speed, 100 * 1.602176634e-19][column]
    tables = IDEAL | {
        "geometry": {"kind": "slab", "lower": [-0.5, 0, 0], "upper": [0.5, 1, 5], "field_vector": [0, "x", 1]},
        "mesh": {"cells": [1, 4], "planes": 1},
        "velocity": {"points": [16, 4]},
        "model": {"potential": False, "delta": 0.03},
        "species": {"density": 1, "mass": 2},
        "source": {"kind": kind, "shape": "y", "rate": f"{0.02 * unit} * t", "si": True},
        "time": {"end": 1},
    }
    series = run_case(flumen, form(tables)).series
    changes = [series[name][-1] - series[name][0] for name in ("ions_particles", "ions_momentum", "energy")]
    assert changes == pytest.approx(0.01 * np.eye(3)[column], abs=1e-12)


def test_a_source_that_answers_the_local_fields(flumen):
    """dT/dt = (1.2 - T) / 2, and then du/dt = t (0.1 - u)."""
    tables = IDEAL | {
        "geometry": {"kind": "slab", "upper": [1, 1, 1]},
        "mesh": {"cells": [1, 1], "planes": 1},
        "velocity": {"points": [32, 12]},
        "model": {"potential": False},
        "species": {"density": 2, "v_max": 7, "mu_max": 24},
        "time": {"end": 2, "max_dt": 0.05},
    }
    heat = {"kind": "heat", "rate": 0.75, "factor": "n * (1.2 - T)"}
    series = run_case(flumen, tables | {"source": heat}).series
    first, last = series["energy"][[0, -1]] / 3
    assert last == pytest.approx(1.2 + (first - 1.2) * np.exp(-1), rel=1e-7)
    assert series["energy_source"][-1] == pytest.approx(3 * (last - first), rel=1e-3)
    push = {"kind": "momentum", "rate": 1, "factor": "n * t * (0.1 - u)"}
    series = run_case(flumen, tables | {"source": push}).series
    assert series["ions_momentum"][-1] == pytest.approx(0.2 * (1 - np.exp(-2)), rel=1e-6)


def test_what_streams_into_a_wall_is_listed(flumen, form):
    def shares(cells):
        tables = NO_BUFFER | {
            "geometry": {"kind": "slab", "upper": [1, 1, 0.1 / cells], "periodic": "y", "field_vector": [0.6, 0, 0.8]},
            "mesh": {"cells": [cells, 1], "planes": 1},
            "velocity": {"points": [32, 2]},
            "model": {"potential": False},
            "collisions": {"operator": "none"},
            "species": {"density": 1, "perturbation": "exp(-50 * (x - 0.5)^2)"},
            "time": {"end": 0.5},
        }
        series = run_case(flumen, form(tables)).series
        return np.array([series[f"{name}_defect"][-1] / series[f"{name}_boundary"][-1] for name in ("ions", "energy")])

    assert np.all(np.abs(shares(64)) < 0.05)


def test_the_buffer_and_the_dissipation_are_listed(flumen, form):
    tables = {
        "geometry": {"kind": "slab", "upper": [1, 1, 1e6], "periodic": []},
        "mesh": {"cells": [12, 12], "planes": 1},
        "velocity": {"points": [16, 2]},
        "model": {"potential": False, "delta": 0.01},
        "collisions": {"operator": "none"},
        "species": {"density": 1, "perturbation": 0.1},
        "boundary": {"buffer_cells": 1},
        "time": {"end": 1, "max_dt": 0.02},
    }
    tables = form(tables)
    series = run_case(flumen, tables).series
    for name in ("ions", "energy"):
        assert abs(series[f"{name}_defect"][-1]) < 1e-4 * series[f"{name}_buffer"][-1]
        assert abs(series[f"{name}_dissipation"][-1]) > 1e-3 * series[f"{name}_buffer"][-1]
    held = run_case(flumen, tables | {"boundary": {"distribution": "zero_gradient"}})
    assert Snapshot(held)["ions_density"] == pytest.approx(1.1, rel=1e-8)


def test_a_steady_background_stays(flumen):
    quiet = {f"species.{name}.perturbation": 0 for name in ("ions", "electrons")}
    settings = {"model.steady_background": True, "source.heating.rate": 0, "collisions.operator": "none"}
    run = flumen.run(X_POINT, quiet | settings | {"mesh.planes": 1, "mesh.wedges": 32, "time.steps": 3})
    assert np.max(np.abs(Snapshot(run)["potential"])) < 1e-10
    assert abs(run.series["energy_source"][-1]) > 0


def test_the_energy_counts_the_background_current(flumen):
    tables = nonlinear_slab(8, 8, [32, 2], "none") | {"source": []}
    tables["species"][1] |= {"velocity": "2 * sin(2 * pi * x)"}
    tables["mesh"] = {"cells": [16, 16], "planes": 8}
    assert energy_defect(run_case(flumen, tables | {"time": {"end": 0.3}}).series) < 0.01


@pytest.mark.full
def test_the_defects_across_an_x_point_converge(flumen):
    def defects(n):
        settings = {"mesh.spacing": 0.016 / n, "mesh.planes": 1, "mesh.wedges": 32 * n, "time.end": 0.1}
        series = flumen.run(X_POINT, settings | {"velocity.points": [20, 4]}).series
        return np.array([np.max(np.abs(series[f"{name}_defect"])) for name in ("ions", "electrons", "energy")])

    assert np.all(defects(2) < 0.7 * defects(1))


@pytest.mark.full
def test_cells_of_many_gyroradii_stay_stable(flumen):
    settings = {"units.temperature": 40, "mesh.spacing": 0.0125, "mesh.planes": 1, "mesh.wedges": 32}
    settings |= {"velocity.points": [14, 4], "source.heating.rate": 0, "collisions.operator": "none"}
    run = flumen.run(X_POINT, settings | {"time.end": 1.5})
    assert np.max(np.abs(Snapshot(run)["potential"])) < 1  # without dissipation.waves, a target's corner blows up
