import numpy as np
import pytest

from support.cases import imbalance
from support.program import reference_file

FILES = [
    "sod",
    "blast_2D_cell_based",
    "blast_3D",
    "kelvin_helmholtz",
    "rayleigh_taylor_3D",
    "Orszag_tang_vortex",
    "MHD_blast_2d",
    "C91",
    "C91_amr",
    "test_gravity_spheres_3D",
]


def ini(name):
    return reference_file(f"amr/dyablo/{name}.ini")


def edited(flumen, name, *changes):
    text = ini(name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return flumen.write(f"{name}.ini", text)


@pytest.mark.parametrize("steps", [2, pytest.param(200, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", FILES)
def test_a_file_imports_and_runs(flumen, name, steps):
    notes = flumen("import", ini(name))
    assert ("unknown key" in notes) == (name == "rayleigh_taylor_3D")
    run = flumen.run(f"{name}.toml", {"time.steps": steps, "output.enabled": False})
    assert run.summary["status"] == "finished"
    assert run.series["floored_cells"][-1] == 0
    assert imbalance(run, "mass") < 1e-12
    # A regrid moves mass within a cell, which changes its potential energy.
    assert imbalance(run, "energy") < (1e-5 if name == "rayleigh_taylor_3D" else 1e-12)


def test_the_misspelt_key_is_reported(flumen):
    notes = flumen("import", ini("rayleigh_taylor_3D"))
    assert 'ini:28: unknown key "amr.epislon_coarsen", not carried over; did you mean "amr.epsilon_coarsen"?' in notes


def test_the_gravity_case_has_dyablos_source_and_walls(flumen):
    """On its base grid, against the sine series for 4 pi G = 1000 with the mean taken off."""
    assert "CG_eps becomes" in flumen("import", ini("test_gravity_spheres_3D"))
    uniform = {"mesh": {"upper": [1, 1, 1], "cells": [32, 32, 32], "boundary": "reflecting"}, "refine": []}
    cells = flumen.run("test_gravity_spheres_3D.toml", uniform | {"time.steps": 0, "output": {}}).cells()
    order = np.lexsort(cells.x)
    source = 1000 * (cells["density"] - cells.mean(cells["density"]))[order].reshape(32, 32, 32)
    modes = np.sin(np.pi * np.outer(np.arange(1, 32), np.arange(32) + 0.5) / 32) / 4
    squares = (np.pi * np.arange(1, 32)) ** 2
    weights = np.einsum("ai,bj,ck,ijk->abc", modes, modes, modes, source, optimize=True)
    weights /= -(squares[:, None, None] + squares[:, None] + squares)
    exact = np.einsum("ai,bj,ck,abc->ijk", modes, modes, modes, weights, optimize=True).ravel()
    assert np.std(cells["potential"][order] - exact) < 0.05 * np.std(exact)  # each sphere is only 3 cells wide


def test_sod_gives_the_exact_plateau(flumen):
    flumen("import", ini("sod"))
    run = flumen.run("sod.toml", {"probe": {"name": "p", "at": [0.82, 0.1]}})
    assert run.cells().size[0].min() == 1 / 128
    found = [run.series[f"p.{name}"][-1] for name in ("density", "pressure", "velocity_x")]
    assert found == pytest.approx([0.22987, 0.29396, 0.84138], rel=5e-3)


def test_the_slab_starts_as_a_polytrope_and_conducts_its_flux(flumen):
    flumen("import", edited(flumen, "C91_amr", ("pert_amplitude=1.0e-5", "pert_amplitude=0")))
    cells = flumen.run("C91_amr.toml", {"time.steps": 50, "output.precision": "double"}).cells()
    assert cells["density"] == pytest.approx(10 + 20 * cells.x[2], rel=1e-12)
    assert np.abs(cells["velocity_z"]).max() < 1e-12


def test_three_layers_start_at_rest(flumen):
    keys = "z1=0.25 z2=0.75 theta1=20 m1=1 theta2=10 m2=3 K1=1 K2=2 transition_thickness=0.02 perturbation=0"
    layers = "\n".join(["[tri_layer]", *keys.split(), "[C91]"])
    analytical = "kappa=0.07\ndiffusivity_mode=analytical\nkappa_mode=tri_layer"
    flumen(
        "import",
        edited(
            flumen, "C91_amr", ("=C91\n\n[dt]", "=tri_layer\n\n[dt]"), ("[C91]", layers), ("kappa=0.07", analytical)
        ),
    )
    cells = flumen.run("C91_amr.toml", {"time.steps": 20, "mesh.cells": [4, 4, 32]}).cells()
    exact = np.interp(cells.x[2], [0, 0.25, 0.75, 1], [10, 12.5, 22.5, 25])
    assert cells["pressure"] / cells["density"] == pytest.approx(exact, rel=1e-3)
    assert np.abs(cells["velocity_z"]).max() < 1e-3


def test_a_file_as_people_save_it_gives_the_same_case(flumen):
    flumen("import", ini("C91"))
    text = "\ufeffMy slab\n; a comment\n" + ini("C91").read_text().upper().replace("=", " = ").replace(
        "\n", " ; so\r\n"
    )
    flumen("import", flumen.write("typed.INI", text))
    assert (flumen.folder / "typed.toml").read_text() == (flumen.folder / "C91.toml").read_text()


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("test_gravity_spheres_3D", [("xmin=reflecting", "xmin=absorbing")], "at absorbing walls"),
        ("sod", [("gamma0=1.666", "gamma0=1,666")], "hydro.gamma0 must be one number"),
        ("sod", [("gamma0=1.666", "gamma0=0.5")], "hydro.gamma0"),
        ("sod", [("=sod ", "=sdo ")], "not imported"),
        ("sod", [("x0=0.5", "x0=0.5\nX0=0.4")], "given twice"),
        ("C91", [("gravity_type=1", "gravity_type=field")], "gravity_type must be"),
    ],
)
def test_refusals(flumen, name, changes, message):
    assert message in flumen("import", edited(flumen, name, *changes), status=2)
    assert not list(flumen.folder.glob("*.toml"))
