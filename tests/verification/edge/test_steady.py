"""Steady states, by Newton's method and by time steps."""

import json

import numpy as np
import pytest

from support import tcv_x21
from support.edge import MEAN_FIELD, Snapshot, equilibrium, write_case
from support.program import example, overrides
from support.results import Run

POWER, PARTICLES = 2e6, 1e21
EXAMPLE = example("steady_state", "edge")
COARSE = {"mesh.cells": [12, 32]}


def last_row(run):
    return {name: values[-1] for name, values in run.series.items()}


def assert_steady(run):
    last = last_row(run)
    assert run.summary["results"]["converged"] == 1
    assert abs(last["particle_storage"]) < 1e-3 * (last["core_particles"] + last["puff"])
    assert abs(last["energy_storage"]) < 1e-4 * last["core_power"]


def test_time_steps_stay_in_the_steady_state(flumen):
    steady = flumen.run(EXAMPLE, COARSE)
    assert_steady(steady)
    assert abs(last_row(steady)["particle_defect"]) < 1e-8
    later = flumen.run(MEAN_FIELD, COARSE | {"time.end": 2e-4}, "--from", steady.path)
    assert Snapshot(later).difference(Snapshot(steady)) < 2e-3


def test_the_two_point_model(flumen):
    last = last_row(flumen.run(example("flux_tube", "edge"), {"time": {"steady": True}}))
    assert last["upstream.electron_temperature"] == pytest.approx(79.95, rel=0.03)
    assert last["target.electron_temperature"] == pytest.approx(32.45, rel=0.03)
    assert last["upstream.density"] == pytest.approx(2e19, rel=0.03)


@pytest.mark.full
def test_a_search_goes_on_after_a_stop_and_on_other_ranks(flumen):
    settings = COARSE | {"steady.tolerance": 1e-5, "checkpoint.steps": 10}
    errors = flumen("run", EXAMPLE, "--out", "short", *overrides(settings | {"steady.most_iterations": 12}), status=1)
    assert "the steady state was not reached in steady.most_iterations = 12" in errors
    short = Run(flumen.folder / "short")
    flumen.resume(short, {"steady.most_iterations": 200}, ranks=2)
    assert_steady(short)
    assert Snapshot(short).difference(Snapshot(flumen.run(EXAMPLE, settings))) < 1e-5


@pytest.mark.parametrize("more", [{}, pytest.param({"model.drifts": True}, marks=pytest.mark.full)])
def test_a_resumed_search_has_the_same_bits(flumen, more):
    settings = {"mesh.cells": [8, 24]} | more
    whole = flumen.run(EXAMPLE, settings)
    stop = whole.summary["steps"] - 4
    short = settings | {"steady.most_iterations": stop, "checkpoint.steps": stop}
    flumen("run", EXAMPLE, "--out", "short", *overrides(short), status=1)
    resumed = Run(flumen.folder / "short")
    flumen.resume(resumed, {"steady.most_iterations": 500})
    assert list(resumed.series["imbalance"]) == list(whole.series["imbalance"])
    assert Snapshot(resumed).difference(Snapshot(whole)) == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"time.end": 1}, "time.end"),
        ({"output.every": 1}, "none passes"),
        ({"mesh.cells": [12, 32, 4]}, "needs a mesh of one plane"),
        ({"neutrals.model": "kinetic"}, "needs fluid neutrals or none"),
    ],
)
def test_what_a_search_cannot_do_is_refused(flumen, settings, message):
    assert message in flumen.refusal(EXAMPLE, settings)


def test_a_search_refuses_the_keys_of_time_steps(flumen):
    settings = {"time.order": 3, "time.cfl": 0.2, "time.change": 0.1, "time.collapse": 0, "time.max_dt": 1}
    settings |= {"solves.method": "native", "solves.potential": "native", "solves.tolerance": 1e-9}
    settings |= {"solves.most_iterations": 9, "model.electron_inertia": False}
    errors = flumen.refusal(EXAMPLE, COARSE | settings | {"model.drifts": True})
    assert [key for key in settings if f"{key} has no effect" not in errors] == []


@pytest.mark.full
def test_feedback_holds_the_density(flumen):
    run = flumen.run(EXAMPLE, COARSE | {"puff.main.hold_density": 2.2e19, "puff.main.gain": 100})
    assert_steady(run)
    midplane = Snapshot(run).table("midplane")
    assert midplane["density"][midplane["distance"] > 0][0] == pytest.approx(2.2e19, rel=0.03)


@pytest.mark.full
def test_a_mixture_s_pump_takes_what_comes_in(flumen):
    helium = {"element": "He", "fraction": 0.02, "initial_charge": 2, "core_particles": 1e19}
    run = flumen.run(EXAMPLE, COARSE | {"species": [{}, helium]})
    assert_steady(run)
    assert 0.03 * last_row(run)["He.wall_particles"] == pytest.approx(1e19, rel=1e-3)


@pytest.mark.full
@pytest.mark.parametrize("name", ["compass_13127_limited", "sparc_prd_dn", "sparc_xpt_4x", "tcv_44826_snowflake"])
def test_the_example_converges_on_any_equilibrium(flumen, name):
    assert_steady(flumen.run(EXAMPLE, {"equilibrium.file": equilibrium(name)}))


@pytest.mark.full
@pytest.mark.parametrize("neutrals", [{}, {"diffusivity": 500}])
@pytest.mark.parametrize("drifts", [False, True])
def test_diiid_balances_without_storage(flumen, size, drifts, neutrals):
    tables = {
        "equilibrium": {"file": equilibrium("diiid_145419_lsn")},
        "mesh": {"cells": size([24, 64], [24, 64] if drifts or neutrals else [64, 512])},
        "core": {"power": POWER, "particles": PARTICLES},
        "model": {"drifts": drifts},
        "neutrals": neutrals,
        "time": {"steady": True},
    }
    run = flumen.run(write_case(flumen, tables))
    assert_steady(run)
    last = last_row(run)
    assert abs(last["drift_work"]) < 0.01 * POWER
    # From the wall's own table, and so with nothing that the series lists as a correction.
    wall = Snapshot(run).table("wall")
    assert 0.01 * sum(wall["ions"]) == pytest.approx(PARTICLES, rel=1e-3)
    assert sum(wall["power"]) + last["radiation"] + last["neutral_power"] == pytest.approx(POWER, rel=0.02)
    assert min(wall["ions"]) >= 0


@pytest.mark.full
def test_the_target_s_flux_rolls_over(flumen):
    fluxes, run = [], None
    for density in (2e19, 4.5e19, 8e19):
        settings = COARSE | {"core": {"power": 1e5, "density": density}}
        run = flumen.run(EXAMPLE, settings, *(["--from", run.path] if run else []))
        fluxes.append(np.max(Snapshot(run).table("wall")["ion_flux"]))
    assert fluxes[0] < fluxes[1] > fluxes[2]


@pytest.mark.full
@pytest.mark.parametrize("direction", ["forward", "reversed"])
def test_tcv_x21_is_scored(flumen, direction):
    run = flumen.run(write_case(flumen, tcv_x21.case(direction) | {"time": {"steady": True}}))
    assert_steady(run)
    result = tcv_x21.compare(run, direction)
    assert len(result["distances"]) == 27
    assert 0 < result["chi"] < 0.9
    assert result["measured_lambda_q"] == pytest.approx(4.8e-3 if direction == "forward" else 3.6e-3, rel=0.1)


def test_the_benchmarks_report_what_they_ran(flumen):
    def bench(name, settings):
        return json.loads(flumen("bench", f"edge/{name}", "--json", *overrides(settings | {"bench.on_cpu": []})))[0]

    closure = bench("closure", {"mesh.cells": [4, 5, 3]})
    assert (closure["cells"], closure["ions"]) == (60, 14)
    steady = bench("steady_state", {"mesh.cells": [8, 24], "bench.steps": 5, "bench.histories": 1000})
    assert min(steady["fine_iterations"], steady["flights_per_history"]) > 1
    assert steady["stray_part"] < 1e-2
