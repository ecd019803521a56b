"""Overrides that several tests share."""

AT_END = {"output": {}}


def ragged(dimensions=3, base=16, levels=2, block=4, steps=12):
    """For the example `sod`: a blast between three kinds of wall, on a tree that changes at random each step."""
    z = "z" if dimensions == 3 else "0.4"
    inside = f"(x - 0.3)^2 + (y - 0.45)^2 + ({z} - 0.4)^2 < 0.04"
    return {
        "mesh": {
            "upper": [1, 1, 0.75][:dimensions],
            "cells": [base, base, 3 * base // 4][:dimensions],
            "levels": levels,
            "block": block,
            "buffer": 0,
            "boundary": [["reflecting", "outflow"], "periodic", "reflecting"][:dimensions],
        },
        "initial": {
            "density": "1 + 0.3 * sin(2 * pi * (x + y))",
            "pressure": f"{inside} ? 50 : 0.1",
            "velocity": ["0.5 * y", "-1", "0.2 * x"],
        },
        "scalar": [{"name": "dye", "initial": "x < 0.4"}],
        "refine": [{"criterion": "region", "where": f"noise(x, y, z + t) > 1 - 0.25 / {block**dimensions}"}],
        "probe": [{"name": "near", "at": [0.45, 0.5, 0.4][:dimensions]}],
        "time": {"steps": steps},
        "series.steps": 4,
        "output": {"format": "vtkhdf"},
    }


def island(dimensions=2, levels=1, block=4):
    """Refines the middle of the unit box along each axis, once and for all."""
    distance = ", ".join(f"abs({axis} - 0.5)" for axis in "xyz"[:dimensions])
    where = {"criterion": "region", "where": f"max({distance}) < 0.25"}
    return {"mesh.levels": levels, "mesh.buffer": 0, "mesh.block": block, "refine": where}


def imbalance(run, name):
    """The largest change of a total that the run has not booked, over the total."""
    series = run.series
    kept = series[name] - series[f"{name}_added"] + (series.get("potential_energy", 0) if name == "energy" else 0)
    return abs(kept - kept[0]).max() / series[name][0]
