import numpy as np
import pytest

from support.cases import ragged
from support.program import example


def first_mesh(flumen, refine, buffer=0, levels=1, **initial):
    settings = {
        "mesh": {
            "upper": [1, 1],
            "cells": [64, 64],
            "block": 4,
            "levels": levels,
            "buffer": buffer,
            "boundary": "outflow",
        },
        "initial": {"density": 1, "pressure": 0.6} | initial,
        "refine": refine,
        "time": {"steps": 0},
    }
    return flumen.run(example("sound"), settings).cells()


def refined_span(cells, level=1):
    fine = cells.level >= level
    return (cells.x[0] - cells.size[0] / 2)[fine].min(), (cells.x[0] + cells.size[0] / 2)[fine].max()


@pytest.mark.parametrize(
    ("refine", "initial", "span"),
    [
        # The relative jump between cells is about x / 6.4, which passes 0.1 at x = 0.67.
        ({"criterion": "gradient", "above": 0.1}, {"density": "exp(5 * x^2)"}, (10 / 16, 1)),
        (
            {"criterion": "gradient", "fields": "pressure"},
            {"density": "1 + (x > 0.2)", "pressure": "1 + (x > 0.53)"},
            (8 / 16, 9 / 16),
        ),
        (
            {"criterion": "gradient", "above": 0.1},
            {"velocity": [0, "0.09 * (x > 0.2) + 0.11 * (x > 0.53)"]},
            (8 / 16, 9 / 16),
        ),
        ({"criterion": "second_derivative"}, {"pressure": "1 + (x > 0.28) + x"}, (4 / 16, 5 / 16)),
        ({"criterion": "mass", "above": 1.7 / 64**2}, {"density": "1 + x"}, (11 / 16, 1)),
        # Cell size over Jeans length: density / 64 * sqrt(G / pi), as the sound speed is density^-1/2.
        ({"criterion": "jeans", "gravitational_constant": "100 * pi"}, {"density": "1 + x"}, (9 / 16, 1)),
        ({"criterion": "downflow", "above": 0.2}, {"velocity": [0, "x - 0.5"]}, (0, 5 / 16)),
        ({"criterion": "downflow", "above": 0.2, "down": "upper"}, {"velocity": [0, "x - 0.5"]}, (11 / 16, 1)),
        ({"criterion": "region", "where": "density < 1.1"}, {"density": "1 + x"}, (0, 2 / 16)),
    ],
)
def test_each_criterion_refines_where_its_measure_says(flumen, refine, initial, span):
    assert refined_span(first_mesh(flumen, refine, **initial)) == span


@pytest.mark.parametrize("criterion", ["gradient", "second_derivative"])
@pytest.mark.parametrize(("dimensions", "block"), [(2, 16), (3, 4), (3, 8)])
def test_a_criterion_marks_alike_inside_the_update_and_alone(flumen, criterion, dimensions, block):
    """The update applies only the first such criterion, and this one never asks."""
    idle, asking = (
        {"criterion": "gradient", "above": 1e9},
        {"criterion": criterion, "above": 0.6, "fields": ["density", "pressure"]},
    )
    case = ragged(dimensions, base=8 * block // (dimensions - 1), block=block, levels=1, steps=20) | {"mesh.buffer": 1}
    inside, alone = (flumen.run(example("sod"), case | {"refine": order}) for order in ([asking, idle], [idle, asking]))
    assert len(set(inside.series["cells"])) > 1
    assert inside.has_bits_of(alone)


def test_the_buffer_reaches_into_the_next_block(flumen):
    third_cell_of_a_block = {"criterion": "region", "where": "x > 34 / 64 && x < 35 / 64"}
    spans = [refined_span(first_mesh(flumen, third_cell_of_a_block, buffer)) for buffer in (1, 2, 3)]
    assert spans == [(8 / 16, 9 / 16), (8 / 16, 10 / 16), (7 / 16, 10 / 16)]


def test_a_criterion_stops_at_its_own_level(flumen):
    refine = [
        {"criterion": "region", "where": "x < 0.25", "max_level": 1},
        {"criterion": "region", "where": "x > 0.875"},
    ]
    cells = first_mesh(flumen, refine, levels=2)
    assert set(cells.level[cells.x[0] < 0.25]) == {1}
    assert refined_span(cells, 2) == (0.875, 1)


def test_blocks_coarsen_only_below_the_lower_threshold(flumen):
    settings = {
        "mesh": {"upper": [1, 1], "cells": [16, 16], "levels": 1, "regrid_interval": 2},
        "initial": {"density": 1, "pressure": 0.6, "velocity": [0, -1]},
        "source": {"kind": "damping", "rate": 1},
        "refine": {"criterion": "downflow", "above": 0.8, "below": 0.4},
        "time": {"end": 1.5},
        "series.steps": 1,
    }
    series = flumen.run(example("sound"), settings).series
    first_coarse = np.argmax(series["cells"] == 256)
    assert series["time"][first_coarse] == pytest.approx(-np.log(0.4) + 0.025, abs=0.025)
    assert first_coarse % 2 == 0


def test_twenty_levels(flumen):
    settings = {
        "mesh": {"upper": [3, 2, 1], "cells": [24, 16, 8], "levels": 20, "block": 4, "boundary": "reflecting"},
        "initial": {"density": 1, "pressure": "1 + 1 / (1e-7 + sqrt((x - 2.9)^2 + (y - 1.1)^2 + (z - 0.3)^2))"},
        "refine": {"criterion": "gradient", "above": 0.3},
        "time": {"steps": 5},
    }
    run = flumen.run(example("sound"), settings, ranks=2)
    assert set(run.cells().level) == set(range(21))
    assert max(run.drift("mass"), run.drift("energy")) < 1e-12
