"""DIII-D 145419 in a steady state."""

import pytest

from support.edge import Snapshot, assert_balanced, equilibrium, write_case

POWER, PARTICLES = 2e6, 1e21


def settle(flumen, case, settings, parent):
    """The particle content needs a tenth of a second to settle, and all else a few milliseconds. So each stage starts
    from the last with the density scaled towards the flux that the wall must pump."""
    for _ in range(16):
        last = {name: values[-1] for name, values in parent.series.items()} if parent else {"time": 0}
        more = {"time.end": last["time"] + 4e-3}
        if parent:
            more["initial.perturbation"] = float((PARTICLES / (last["wall_particles"] - last["recycled"])) ** 0.6 - 1)
        parent = flumen.run(case, settings | more, *(["--from", parent.path] if parent else []))
        assert_balanced(parent)
        series = {name: values[len(values) // 2 :] for name, values in parent.series.items()}
        if max(*abs(series["particle_storage"] / PARTICLES), *abs(series["energy_storage"] / POWER)) < 0.01:
            return parent
    pytest.fail("no steady state")


@pytest.mark.full
def test_the_balances_close_without_storage(flumen):
    case = write_case(
        flumen,
        {
            "equilibrium": {"file": equilibrium("diiid_145419_lsn")},
            "core": {"power": POWER, "particles": PARTICLES},
            "initial": {
                "density": "1e18 + 1.6e19 * (1 + tanh(inside / 0.06))",
                "electron_temperature": "10 + 140 * (1 + tanh((inside - 0.03) / 0.04))",
            },
            "series": {"steps": 200},
        },
    )
    run = None
    for settings in ({}, {"model.drifts": True}):
        run = settle(flumen, case, settings, run)
        last = {name: values[-1] for name, values in run.series.items()}
        assert abs(last["drift_work"]) < 0.01 * POWER
        assert last["retried_steps"] == 0
        # From the wall's own table, and so with nothing that the series lists as a correction.
        wall = Snapshot(run).table("wall")
        assert 0.01 * sum(wall["ions"]) == pytest.approx(PARTICLES, rel=0.01)
        assert sum(wall["power"]) + last["radiation"] + last["neutral_power"] == pytest.approx(POWER, rel=0.02)
        assert min(wall["ions"]) >= 0
        assert Snapshot(run)["neutral_density"].min() > 0
