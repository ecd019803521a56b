"""Moments and radial blocks against one fine grid, and states that pass between them."""

import csv

import numpy as np
import pytest

from support.gk import IDEAL, SPECTRAL, X_POINT, Checkpoint, Snapshot, first_rate, run_case, write_case
from support.program import example

FLOWING = {
    "geometry": {"kind": "circular", "radii": [0.1, 0.3], "q": 2},
    "mesh": {"spacing": 0.04, "planes": 1},
    "model": {"potential": False, "delta": 1e-9},
    "species": {"density": "2 - rho", "temperature": "1.2 - 0.4 * rho", "velocity": 0.3},
    "time": {"steps": 0},
}
FINE = {"points": [64, 24], "mu": "laguerre"}
SPACES = {
    "grid": {"velocity": FINE},
    "blocks": {"velocity": FINE, "mesh": FLOWING["mesh"] | {"blocks": [0.7]}},
    "moments": {"velocity": {"moments": [16, 8]}},
    "wider": {"velocity": {"moments": [12, 6]}, "species": FLOWING["species"] | {"reference_temperature": 1.1}},
}


@pytest.mark.parametrize(
    ("first", "second"), [("grid", "moments"), ("moments", "blocks"), ("moments", "wider"), ("blocks", "moments")]
)
def test_a_state_passes_from_one_velocity_space_to_another(flumen, first, second):
    parent = run_case(flumen, FLOWING | SPACES[first])
    tables = FLOWING | SPACES[second]
    tables["species"] = tables["species"] | {"density": 1, "velocity": 0}
    child = run_case(flumen, tables, "--from", parent.path, ranks=2 if second == "blocks" else 1)
    found, exact = Snapshot(child), Snapshot(parent)
    own, other = (np.lexsort([one.x, one.y]) for one in (found, exact))
    for name in exact.fields:
        assert found[name][own] == pytest.approx(exact[name][other], rel=1e-12 if second == "wider" else 1e-3), name


def test_the_velocity_cut_of_moments_is_their_sum(flumen):
    run = run_case(flumen, FLOWING | SPACES["wider"] | {"probe": {"name": "p", "at": [1.2, 0]}})
    with (run.path / "tables/velocity_cut.csv").open() as file:
        v, mu, f = np.array([row[1:] for row in list(csv.reader(file))[1:]], dtype=float).T
    n, pressure = (run.series[f"p.ions_{name}"][0] for name in ("density", "perpendicular_energy"))
    field = np.hypot(1, 0.1 / np.sqrt(0.96)) / 1.2
    exact = n * (2 * np.pi * pressure / n) ** -1.5 * np.exp(-((v - 0.3) ** 2 / 2 + mu * field) * n / pressure)
    assert f == pytest.approx(exact, abs=1e-4 * exact.max())


def test_the_highest_moments_are_damped_at_the_stated_rate(flumen):
    tables = {
        "geometry": {"kind": "slab", "upper": [1, 1, 2]},
        "mesh": {"cells": [1, 1], "planes": 1},
        "velocity": {"moments": [6, 4]},
        "model": {"potential": False},
        "collisions": {"operator": "none"},
        "species": {"density": 1, "velocity": 0.4, "temperature": 3, "reference_temperature": 4},
        "dissipation": {"velocity": 0.3},
    }
    stored, rate = first_rate(flumen, tables, 1e-6)
    rates = (-rate / stored.f)[0, 0, 0, stored.active()[0]].reshape(4, 6)
    assert rates[:2, :3] == pytest.approx(0, abs=1e-8)
    assert [*rates[:, -1], *rates[-1]] == pytest.approx([0.3] * 10, rel=1e-5)


def pinch(points, **mesh):
    """The temperature falls by a factor of 40, and a potential stirs the plasma across the surfaces."""
    return IDEAL | {
        "geometry": {"kind": "screw_pinch", "radii": [0.2, 1], "length": 10},
        "mesh": {"spacing": 0.04, "planes": 1, **mesh},
        "velocity": {"points": points},
        "model": {"potential": False, "delta": 0.01},
        "applied": {"potential": "3 * x * exp(-(r - 0.6)^2 / 0.04)"},
        "species": {"density": "2 - r", "temperature": "40^((0.2 - r) / 0.8)"},
        "time": {"end": 1},
        "output": {"every": 1},
    }


def test_blocks_hold_a_cold_edge_that_one_grid_of_their_size_cannot(flumen):
    def changes(run):
        first, last = Snapshot(run, 0), Snapshot(run)
        names = ("ions_density", "ions_parallel_energy", "ions_perpendicular_energy")
        return np.array([last[name] / first[name] - 1 for name in names])[:, np.lexsort([last.x, last.y])]

    assert "is too low" in flumen.refusal(write_case(flumen, pinch([20, 12])))
    run, fine = run_case(flumen, pinch([20, 12], blocks=[0.4, 0.6, 0.8])), run_case(flumen, pinch([64, 48]))
    found, exact = changes(run), changes(fine)
    assert np.all(np.max(np.abs(found - exact), axis=1) < 0.05 * np.max(np.abs(exact), axis=1))
    for name in ("ions_defect", "energy_defect"):
        assert run.series[name][-1] == pytest.approx(fine.series[name][-1], abs=1e-5 * run.series["energy"][0])


def test_an_image_has_its_original_s_particles_momentum_and_energies(flumen):
    settings = {"mesh.spacing": 0.02, "mesh.planes": 1, "mesh.wedges": 32, "mesh.blocks": [0.93, 1], "time.steps": 3}
    run = flumen.run(X_POINT, settings | {"checkpoint.format": "hdf5"})
    stored = Checkpoint(run)
    blocks, metrics = stored.table("blocks")[:, 0], stored.table("metrics")
    rows = 2 * blocks  # of the ions
    most_v, dv = stored.arrays["grids"][rows, :2, None].transpose(1, 0, 2)
    v, mu, weights = (np.arange(20) + 0.5) * dv - most_v, stored.arrays["mu"][rows], stored.arrays["mu_weights"][rows]
    parts = stored.f[0, :, 0] * dv * (metrics[:, :1] + run.summary["results"]["delta"] * metrics[:, 1:2] * v)
    parts = parts * weights.T[:, :, None]
    moments = np.array([np.sum(parts * h, axis=(0, 2)) for h in (1, v, v**2, mu.T[:, :, None])])
    images = np.flatnonzero(stored.table("kinds")[:, 0] == 3)
    assert len(images) > 100
    assert moments[:, images] == pytest.approx(moments[:, stored.table("sources")[images, 0]], abs=1e-14)


@pytest.mark.parametrize("rule", ["sqrt", "uniform"])
def test_the_error_of_few_nodes_in_mu_drives_no_waves_at_a_border(flumen, rule):
    """No resolved wave grows in so short a pinch. With a step in T parallel, the energy would rise 200-fold."""
    settings = {"mesh.blocks": [0.5], "mesh.planes": 1, "geometry.length": 188.5, "time.end": 600, "mode.start": 0}
    settings |= {"velocity": {"points": [24, 4], "mu": rule}, "species.ions.perturbation": "1e-6 * noise(x, y, z)"}
    energy = flumen.run(example("itg", "gk"), settings).series["electric_energy"]
    assert energy[-1] < 2 * energy[0]


@pytest.mark.full
def test_a_drift_wave_grows_across_a_border_as_it_should(flumen):
    results = flumen.run(example("itg", "gk"), {"mesh.blocks": [0.5], "velocity.points": [32, 4]}).summary["results"]
    assert results["frequency"] == pytest.approx(-2.233e-3, rel=0.03)
    assert results["growth_rate"] == pytest.approx(3.533e-3, rel=0.06)


@pytest.mark.full
@pytest.mark.parametrize(("case", "settings"), [(SPECTRAL, {}), (X_POINT, {"mesh.blocks": [0.93, 1]})])
def test_200_steps_across_an_x_point_keep_the_balances(flumen, case, settings):
    series = flumen.run(case, settings | {"mesh.planes": 1, "mesh.wedges": 32, "time.end": 9, "time.steps": 200}).series
    for defect, content in {"ions": "ions_particles", "electrons": "electrons_particles", "energy": "energy"}.items():
        assert np.max(np.abs(series[f"{defect}_defect"])) < 0.01 * series[content][0]
