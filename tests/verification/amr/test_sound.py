import numpy as np
import pytest

from support.program import example

ISLAND = {"criterion": "region", "where": "max(abs(x - 0.5), abs(y - 0.5), abs(z - 0.5)) < 0.25"}


def error(flumen, n, settings=None):
    """The mean error of the density after one period, over the amplitude."""
    run = flumen.run(example("sound"), {"constants.n": n, "output.fields": "density"} | (settings or {}))
    cells = run.cells()
    assert run.drift("mass") < 1e-12
    return cells.mean(np.abs(cells["density"] - 1 - 1e-6 * np.sin(2 * np.pi * cells.x.sum(axis=0)))) / 1e-6


def test_uniform(flumen, size):
    coarse, fine = (error(flumen, n) for n in size((32, 64), (128, 256)))
    assert fine < size(2e-3, 2e-4)
    assert np.log2(coarse / fine) > 1.8


@pytest.mark.parametrize("sizes", ["small", pytest.param("large", marks=pytest.mark.full)])
def test_across_level_jumps(flumen, size, sizes):
    """Seven eighths of the cube stay at the base grid and at half its Courant number, which sets the error."""
    settings = {"mesh.levels": 1, "mesh.buffer": 0, "mesh.block": 4 if sizes == "small" else 8, "refine": ISLAND}
    base, tolerance = (16, 1.6e-2) if sizes == "small" else size((32, 4e-3), (64, 1e-3))
    coarse, fine = (error(flumen, n, settings) for n in (base, 2 * base))
    assert fine < tolerance
    assert np.log2(coarse / fine) > 1.8


def test_runge_kutta_is_second_order(flumen):
    """In 2D, where it is cheap to reach the sizes at which the limiter no longer lowers the order."""
    wave = "1e-6 * sin(2 * pi * (x + y))"
    initial = {"density": f"1 + {wave}", "pressure": f"0.6 + {wave}", "velocity": [f"{wave} / sqrt(2)"] * 2}
    plane = {"mesh": {"upper": [1, 1], "cells": ["n", "n"]}, "initial": initial, "time.end": "1 / sqrt(2)"}
    coarse, fine = (error(flumen, n, plane | {"time.scheme": "rk2"}) for n in (128, 256))
    assert np.log2(coarse / fine) > 1.8


def test_the_block_size_does_not_matter(flumen):
    errors = [error(flumen, 32, {"mesh.block": block}) for block in (4, 8, 16, 32)]
    assert errors == pytest.approx([errors[0]] * 4, abs=1e-8)


def test_noise_does_not_grow_at_the_default_step(flumen):
    noise = {"density": 1, "pressure": "0.6 + 1e-6 * noise(x, y, z)", "velocity": [0.5, -0.4, 0.3]}
    run = flumen.run(example("sound"), {"constants.n": 16, "initial": noise, "time": {"steps": 1000}})
    assert np.ptp(run.cells()["pressure"]) < 1e-7
