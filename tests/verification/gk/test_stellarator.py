"""Fields that depend on phi: the maps, the surfaces, and a field from a table."""

import numpy as np
import pytest

from support.gk import IDEAL, READABLE, STELLARATOR, Checkpoint, Snapshot, run_case, write_case
from support.gk_stellarator import HARMONICS, dommaschk, follow

PERIOD, SPACING = 2 * np.pi / 5, 0.006
CASE = READABLE | {
    "geometry": {"kind": "dommaschk", "radii": [0.02, 0.07]},
    "harmonic": HARMONICS,
    "mesh": {"spacing": SPACING, "planes": 6},
    "velocity": {"moments": [4, 2]},
    "model": {"potential": False},
    "species": {"density": "exp(-psi)"},
    "time": {"steps": 0},
}


def test_the_maps_follow_the_lines_and_those_keep_their_surfaces(flumen):
    stored = Checkpoint(run_case(flumen, CASE))
    assert len({len(stored.active(plane)) for plane in range(6)}) > 2
    for plane in (0, 1, 5):
        points = stored.active(plane)
        places, landings = (stored.table(name, plane)[points] for name in ("places", "landings"))
        ahead = stored.table("places", plane + 2)
        rows = stored.table("landing_rows", plane)[points, 12:]
        arrival = ahead[rows[:, 1] + 1, :2] + SPACING * landings[:, [3, 7]]
        assert arrival == pytest.approx(follow(*places[:, :2].T, plane * PERIOD / 6, PERIOD / 3).T, abs=1e-9)
        x, y = (np.vander(landings[:, n], 4) @ np.linalg.inv(np.vander([-1, 0, 1, 2], 4)) for n in (3, 7))
        psi = np.einsum("nj,ni,nji->n", y, x, ahead[rows[:, :, None] + np.arange(4), 4])
        assert 0.07 * np.sqrt(psi) == pytest.approx(0.07 * places[:, 5], abs=SPACING / 20)


def table_of(phis, edit=lambda rows: rows):
    grid = np.meshgrid(np.linspace(0.8, 1.2, 25), np.linspace(-0.2, 0.2, 25), phis)
    rows = np.array([*grid, *dommaschk(*grid)]).reshape(6, -1).T
    return "R Z phi B_R B_Z B_phi\n" + "\n".join(edit([" ".join(f"{x:.9g}" for x in row) for row in rows]))


GRIDDED = CASE | {
    "geometry": {"kind": "gridded", "file": "field.txt", "periods": 5, "radii": [0.02, 0.07]},
    "harmonic": [],
}


@pytest.mark.parametrize("phis", [np.arange(24) * PERIOD / 24, np.linspace(-PERIOD / 2, PERIOD / 2, 25)])
def test_a_table_gives_the_mesh_of_its_field(flumen, phis):
    flumen.write("field.txt", table_of(phis, lambda rows: rows[::-1]))
    found, exact = (Checkpoint(run_case(flumen, tables)) for tables in (GRIDDED, CASE))
    for plane in (0, 1):
        assert np.array_equal(found.table("kinds", plane), exact.table("kinds", plane))
        for name, tolerance in {"places": 1e-3, "metrics": 2e-3, "landings": 2e-3}.items():
            own, wanted = (mesh.table(name, plane)[exact.active(plane)] for mesh in (found, exact))
            columns = {"places": [0, 1, 4, 7], "landings": slice(8, 12)}.get(name, slice(None))
            assert own[:, columns] == pytest.approx(wanted[:, columns], abs=tolerance), name


@pytest.mark.parametrize(
    ("edit", "settings", "words"),
    [
        (lambda rows: rows[:-1], {}, "field.txt: has 4999 rows, but its grid has 25 x 25 x 8 points"),
        (lambda rows: [*rows[:-1], rows[0]], {}, "field.txt:5001: this point stands twice"),
        (lambda rows: rows, {"geometry.periods": 4}, "do not cover one period of 1.5708 radians"),
        (lambda rows: rows, {"geometry.radii": [0, 0.19]}, "leaves the region where the field is known"),
    ],
)
def test_a_bad_table_is_refused(flumen, edit, settings, words):
    flumen.write("field.txt", table_of(np.arange(8) * PERIOD / 8, edit))
    assert words in flumen.refusal(write_case(flumen, GRIDDED), settings)


def test_a_profile_on_the_surfaces_does_not_stream_away(flumen):
    tables = CASE | IDEAL | {"model": {"potential": False, "delta": 1e-9}, "time": {"end": 1}}
    run = run_case(flumen, tables | {"mesh": {"spacing": SPACING, "planes": 12}})
    assert Snapshot(run)["ions_density"] == pytest.approx(Snapshot(run, 0)["ions_density"], abs=2e-3)


@pytest.mark.full
def test_the_example_runs_with_its_balances_closed(flumen):
    series = flumen.run(STELLARATOR, {"time.end": 100, "time.steps": 200}).series
    for defect, content in {"ions": "ions_particles", "energy": "energy"}.items():
        assert np.max(np.abs(series[f"{defect}_defect"])) < 0.01 * series[content][0]
