"""LESGO's restart files, against their layout as NumPy reads and writes it."""

import numpy as np
import pytest

from support.les import Image, difference, write_case, write_record

CELLS, UPPER = [16, 12, 12], [800, 600, 300]
STABLE = {
    "bottom": {"roughness": 0.1},
    "forcing": {"mean": [5e-4, 0]},
    "subgrid": {"first_step": 0},
    "heat": {"surface_flux": -0.01},
    "initial": {"temperature": "300 + 0.01 * z"},
}


@pytest.fixture
def written(flumen):
    outputs = [{"name": "fields", "steps": 10}, {"name": "lesgo", "format": "lesgo", "lesgo_ranks": 2, "steps": 10}]
    case = write_case(flumen, CELLS, UPPER, **STABLE, time={"steps": 20}, output=outputs)
    return flumen.run(case, ranks=3)


def restarted(flumen, folder, cells=CELLS):
    initial = STABLE["initial"] | {"lesgo_restart": str(folder)}
    return write_case(flumen, cells, UPPER, **STABLE | {"initial": initial}, time={"steps": 10})


def record_of(path):
    content = path.read_bytes()
    assert content[:4] == content[-4:] == np.int32(len(content) - 8).tobytes()
    return content[4:-4]


def test_the_files_have_lesgo_s_layout(written):
    folder, image = written.path / "snapshots/lesgo_00000020", Image(written, 2)
    assert record_of(folder / "grid.out") == np.int32([2, 16, 12, 7]).tobytes() + np.float64(UPPER).tobytes()
    assert np.loadtxt(folder / "total_time.dat")[[0, 1, 3]].tolist() == [
        20,
        *(written.series[c][-1] for c in ("time", "dt")),
    ]
    lower, upper = (np.frombuffer(record_of(folder / f"vel.out.c{n}")).reshape(11, 7, 12, 18) for n in (0, 1))
    assert np.array_equal(lower[:, -1], upper[:, 0])
    for n, name in {0: "u", 1: "v", 2: "w_face", 6: "cs2_face"}.items():
        assert np.array_equal(np.concatenate([lower[n, :6], upper[n, :6]])[..., :16], image[name])
    theta = np.frombuffer(record_of(folder / "scal.out.c1"))[: -16 * 12].reshape(2, 7, 12, 18)[0]
    assert np.array_equal(theta[:6, :, :16], image["temperature"][6:])


@pytest.mark.parametrize("order", ["<", ">"])
def test_a_run_goes_on_from_them(flumen, written, order):
    """But for the stability of the heat flux, which LESGO does not keep and a given flux does not need."""
    folder = written.path / "snapshots/lesgo_00000010"
    for path in [*folder.glob("vel.out*"), *folder.glob("scal.out*")]:
        values = np.frombuffer(record_of(path)).copy()
        values[: len(values) // 1512 * 1512].reshape(-1, 18)[:, 16:] = -1234567890
        write_record(path, values, order)
    image = Image(flumen.run(restarted(flumen, folder), ranks=2))
    for name in ("u", "w", "temperature", "cs2_face"):
        assert difference(image[name], Image(written, 2)[name]) < 1e-9


def test_files_that_do_not_fit_are_named(flumen, written):
    folder = written.path / "snapshots/lesgo_00000010"
    assert "is of 16 x 12 x 12 cells" in flumen.refusal(restarted(flumen, folder, [16, 12, 8]), ranks=3)
    (folder / "scal.out.c1").write_bytes((folder / "scal.out.c1").read_bytes()[:999])
    assert "scal.out.c1: is not one whole Fortran record" in flumen.refusal(restarted(flumen, folder), ranks=3)
    (folder / "vel.out.c1").unlink()
    assert "its grid.out says 2" in flumen.refusal(restarted(flumen, folder))
