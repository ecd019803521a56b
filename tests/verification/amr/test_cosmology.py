import json
import os

import numpy as np
import pytest

from support.cases import imbalance
from support.cosmos import DOUBLE, MESHES, particles, region, slow, stepping
from support.program import Flumen, example, reference_file

PANCAKE = example("pancake")
SLAB = "abs(x - 0.5) > 0.3"


def wrapped(distance):
    return (distance + 0.5) % 1 - 0.5


@pytest.mark.parametrize("mesh", [slow("uniform"), "global", slow("local")])
def test_the_pancake(flumen, size, mesh):
    n = size(128, 512)
    run = flumen.run(PANCAKE, {"constants.n": n} | stepping(mesh, SLAB) | DOUBLE)
    cells = run.cells()
    q = cells.x[0].copy()
    for _ in range(60):
        q = cells.x[0] + 0.5 * np.sin(2 * np.pi * q) / (2 * np.pi)
    density = 1 / (1 - 0.5 * np.cos(2 * np.pi * q))
    velocity = -np.sqrt(0.25) * 0.5 * np.sin(2 * np.pi * q) / (2 * np.pi)
    temperature = 100 * density ** (2 / 3) * (0.01 / 0.25) ** 2
    dark = particles(run, "dark_matter")
    start = (dark["id"] % (8 * n) + 0.5) / (8 * n)
    moved = -0.5 * np.sin(2 * np.pi * start) / (2 * np.pi)
    errors = {
        "density": cells.mean(abs(cells["density"] / 0.1 - density)),
        "velocity": cells.mean(abs(cells["velocity_x"] - velocity)) / cells.mean(abs(velocity)),
        "particles": np.mean(abs(wrapped(dark["x"] - start - moved))) / np.mean(abs(moved)),
        "temperature": cells.mean(abs(cells["temperature"] / temperature - 1)) / 2,
    }
    print(errors, run.series["density_max"][-1], run.series["density_min"][-1], run.summary["steps"])
    assert max(errors.values()) < 0.01
    assert run.series["density_max"][-1] == pytest.approx(2, rel=0.02)
    assert run.series["density_min"][-1] == pytest.approx(2 / 3, rel=0.02)
    assert max(imbalance(run, "mass"), run.drift("dark_matter_mass")) < 1e-12


def linear_mode(n, gas):
    """The growing mode at a = 0.02 has the velocity a^2 (H/H0) f times the displacement, with f = 1 - 1e-5."""
    speed = 0.02**2 * np.sqrt(0.3 / 0.02**3 + 0.7)
    shift = "-1e-4 * sin(2 * pi * x) / (2 * pi)"
    case = {
        "constants.n": n,
        "cosmology": {"omega_matter": 0.3} | ({"omega_baryon": 0.05} if gas else {}),
        "initial": {
            "density": "(1 + 1e-4 * cos(2 * pi * x)) / 6",
            "pressure": 1e-12,
            "velocity": [f"{speed} * {shift}", 0, 0],
        },
        "particles.dark_matter.displacement": [shift, 0, 0],
        "particles.dark_matter.velocity": [f"{speed} * {shift}", 0, 0],
        "time": {"start": 0.02, "end": 1},
    }
    return case if gas else case | {"initial": {}, "hydro.enabled": False}


@pytest.mark.parametrize(
    ("mesh", "gas"), [*(slow(mesh, True) for mesh in MESHES), slow("uniform", False), ("global", False)]
)
def test_linear_growth(flumen, size, mesh, gas):
    n = size(64, 256)
    run = flumen.run(PANCAKE, linear_mode(n, gas) | stepping(mesh, SLAB) | DOUBLE)
    dark = particles(run, "dark_matter")
    start = (dark["id"] % (8 * n) + 0.5) / (8 * n)
    growth = [-4e4 * np.pi * np.mean(wrapped(dark["x"] - start) * np.sin(2 * np.pi * start))]
    if gas:
        cells = run.cells()
        growth.append(2e4 * cells.mean((6 * cells["density"] - 1) * np.cos(2 * np.pi * cells.x[0])))
    print(np.array(growth) / 38.949 - 1)
    assert growth == pytest.approx([38.949] * len(growth), rel=0.02)
    assert run.series["supercomoving_time"][-1] == pytest.approx(21.639, rel=1e-4)
    assert run.series["redshift"][-1] == 0


@pytest.mark.parametrize("field", [{}, {"initial.magnetic_field": [0, 0, 1e-6]}], ids=["gas", "magnetised"])
def test_cold_gas_stays_on_its_adiabat_in_refined_blocks(flumen, field):
    """No shock has reached the gas that is still thin, at a Mach number of about 100."""
    settings = {"constants.n": 16, "mesh.upper": [1, 1, 1], "radiation": {}, "time.end": 0.1, "output": {"every": 1}}
    cells = flumen.run(example("reionisation"), settings | field).cells()
    entropy = cells["pressure"] / cells["density"] ** (5 / 3)
    is_chosen = (cells.volume < 0.5 / 16**3) & (cells["density"] < 2 * 0.049 / 0.311)
    assert is_chosen.sum() > 1000
    assert np.percentile(entropy[is_chosen], 90) < 1.2 * np.percentile(entropy, 1)


@pytest.mark.parametrize("divergence", ["ct", "glm"])
def test_expansion_cools_the_gas_and_thins_the_field(flumen, divergence):
    """T falls as a^(3 - 3 gamma) and B as a^-2, which in super-comoving units is a rise as sqrt(a)."""
    case = {
        "constants.n": 8,
        "hydro.gamma": 1.4,
        "mhd.divergence": divergence,
        "initial": {"density": 0.1, "pressure": 1e-6, "magnetic_field": [1e-3, 2e-3, 0]},
        "particles": [],
        "time.end": 0.04,
        "probe": {"name": "any", "at": [0.5, 0.5, 0.5]},
    }
    run = flumen.run(PANCAKE, case)
    series = run.series
    assert series["any.temperature"][-1] == pytest.approx(series["any.temperature"][0] * 4**-1.2, rel=1e-10)
    assert series["any.magnetic_y"][-1] == pytest.approx(4e-3, rel=1e-10)
    assert imbalance(run, "energy") < 1e-12


@pytest.mark.parametrize(("above", "level"), [(0.24, 1), (0.26, 0)])
def test_the_jeans_criterion_on_the_initial_state_alone(flumen, above, level):
    """With 4 pi G = 1.5 a, the Jeans length is four cells."""
    case = {
        "constants.n": 8,
        "mesh.levels": 1,
        "hydro.gamma": 2,
        "initial": {"density": 1, "pressure": "0.5 * 1.5 * a_start * (0.5 / (2 * pi))^2"},
        "particles": [],
        "refine": {"criterion": "jeans", "above": above, "until": 0},
        "time.steps": 0,
    }
    assert set(flumen.run(PANCAKE, case | DOUBLE).cells().level) == {level}


def test_a_child_keeps_the_universe_of_its_parent(flumen):
    case = {"constants.n": 8, "time.steps": 1}
    parent = flumen.run(PANCAKE, case)
    for change, message in [
        ({"cosmology.hubble": 50}, "cosmology.hubble = 70, and the case has 50"),
        ({"cosmology.omega_lambda": 0.1}, "cosmology.omega_lambda = 0,"),
        ({"particles": []}, "which the case would lose"),
    ]:
        assert message in flumen.refusal(PANCAKE, case | change, "--from", parent.path)


@pytest.mark.parametrize("row", ["1 -1", "1 x", "1 1 1"])
def test_a_flaw_in_a_spectrum_without_a_header_is_named_by_its_line(flumen, row):
    spectrum = flumen.folder / flumen.write("power.txt", f"0.01 1\n0.1 1\n{row}\n1000 1\n")
    assert "power.txt:3:" in flumen.refusal(example("reionisation"), {"initial.spectrum": str(spectrum)})


def drawn(flumen, n, more=None, **options):
    case = {"constants.n": n, "mesh.levels": 0, "mesh.upper": [200] * 3, "radiation": {}, "time.end": 0.01}
    return flumen.run(example("reionisation"), case | DOUBLE | (more or {}), **options)


def on_grid(cells, name, n):
    grid = np.zeros((n, n, n))
    grid[tuple((cells.x / cells.size).astype(int))] = cells[name]
    return grid


def test_the_generator_has_the_spectrum_of_its_table(flumen):
    table = reference_file("amr/reference/linear_power_z0.txt")
    n, box, h = 48, 200, 0.677
    run = drawn(flumen, n, {"initial.spectrum": str(table)})
    cells = run.cells()
    excess = np.fft.fftn(on_grid(cells, "density", n) * 0.311 / 0.049 - 1) / n**3
    k = np.array(np.meshgrid(*[2 * np.pi * np.fft.fftfreq(n, box / n)] * 3, indexing="ij"))
    size = np.linalg.norm(k, axis=0)
    used = (size > 0) & (np.abs(k).max(axis=0) < 0.99 * np.pi * n / box)
    power = np.exp(np.interp(np.log(size[used] / h), *np.log(np.loadtxt(table).T)))
    # D(1) for this cosmology, by the fit of Carroll, Press and Turner (1992), good to 0.3%.
    today = 2.5 * 0.311 / (0.311 ** (4 / 7) - 0.689 + (1 + 0.311 / 2) * (1 + 0.689 / 70))
    ratio = np.abs(excess[used]) ** 2 * (box * h) ** 3 / (power * (0.01 / today) ** 2)
    for part in np.array_split(ratio[np.argsort(size[used])], 4):
        assert part.mean() == pytest.approx(1, abs=0.04)
    assert ratio.std() == pytest.approx(1, abs=0.03)  # as for Gaussian modes

    # The particles and the gas move along the same displacement, whose divergence is minus the overdensity.
    dark = particles(run, "dark_matter")
    speed = 0.01**2 * np.sqrt(0.311 / 0.01**3)
    divergence = 0
    for axis, name in enumerate("xyz"):
        start = (dark["id"] // n**axis % n + 0.5) * box / n
        shift = (dark[name] - start).reshape(n, n, n).T
        assert np.allclose(dark[f"velocity_{name}"].reshape(n, n, n).T, speed * shift, atol=1e-6)
        assert np.allclose(on_grid(cells, f"velocity_{name}", n), speed * shift, atol=1e-6)
        divergence = divergence + 1j * k[axis] * np.fft.fftn(shift) / n**3
    assert np.allclose(divergence, -excess, atol=1e-8)
    assert cells.mean(cells["temperature"]) == pytest.approx(272.7 / 2.37, rel=1e-3)


def test_a_finer_grid_draws_the_same_long_waves(flumen):
    def mode(n, **more):
        cells = drawn(flumen, n, **more).cells()
        return cells.mean(cells["density"] * np.exp(2j * np.pi * np.dot([1, -2, 3], cells.x) / 200))

    assert mode(8) == pytest.approx(mode(20, ranks=2), rel=1e-5)
    assert mode(8) != pytest.approx(mode(8, more={"initial.seed": 2}), rel=0.1)


def everything(local_levels=0):
    """Gas, dark matter, tracers and light on a mesh that changes, from a start late enough to cluster at once."""
    return region("noise(x, y, z + t) > 0.996", 2) | {
        "constants.n": 12,
        "mesh.upper": [12] * 3,
        "radiation.emission": "density > gas_mean ? 1e-16 : 0",
        "radiation.most_substeps": 3,
        "radiation.light_speed": 0.001,
        "particles": [
            {"name": "dust", "kind": "tracer", "lattice": [5, 6, 7]},
            {
                "name": "stars",
                "lattice": [3, 2, 2],
                "mass": 0.1,
                "velocity": [0.3, "0.05 * x", 0],
                "attributes": ["luminosity"],
                "values": ["1e50 * y"],
            },
        ],
        "time": {"start": 0.04, "steps": 12, "local_levels": local_levels},
        "series.steps": 3,
        "output": DOUBLE["output"],
    }


def same_bits(run, other):
    return run.has_bits_of(other) and all(
        np.array_equal(values, particles(other, family)[name])
        for family in ("dark_matter", "dust", "stars")
        for name, values in particles(run, family).items()
    )


@pytest.mark.parametrize(
    ("ranks", "local_levels"),
    [slow(2, 0), (3, 1), slow(7, 0), slow(7, 2)],
)
def test_ranks_and_restarts_change_no_bit(flumen, ranks, local_levels):
    case = everything(local_levels)
    alone = flumen.run(example("reionisation"), case)
    assert len(set(alone.series["cells"])) > 2
    assert max(imbalance(alone, "mass"), imbalance(alone, "energy")) < 1e-11
    shared = flumen.run(example("reionisation"), case | {"time.steps": 6}, ranks=ranks)
    flumen.resume(shared, {"time.steps": 12}, ranks=ranks - 1)
    shared.snapshots[0].unlink()
    assert same_bits(shared, alone)


@pytest.mark.full
@pytest.mark.parametrize("local_levels", [0, 1])
def test_another_build_agrees_and_resumes(flumen, local_levels):
    """With FLUMEN_OTHER_EXE, the CPU against the GPU; without, against itself."""
    other = Flumen(flumen.folder, os.environ.get("FLUMEN_OTHER_EXE", flumen.program))
    case = everything(local_levels) | {"self_gravity.tolerance": 1e-12}
    ours = flumen.run(example("reionisation"), case)
    mixed = other.run(example("reionisation"), case | {"time.steps": 6})
    flumen.resume(mixed, {"time.steps": 12})
    pairs = [(ours.cells().arrays, mixed.cells().arrays)]
    pairs += [(particles(ours, family), particles(mixed, family)) for family in ("dark_matter", "dust", "stars")]
    gaps = {name: np.abs(a[name] - b[name]).max() / (np.abs(a[name]).max() or 1) for a, b in pairs for name in a}
    print(max(gaps.items(), key=lambda item: item[1]))
    assert max(gaps.values()) < 1e-9


def test_a_run_from_another_goes_on_as_that_would(flumen):
    case = everything()
    case["particles"] = case["particles"][1:]
    whole = flumen.run(example("reionisation"), case | {"time.steps": 4})
    parent = flumen.run(example("reionisation"), case | {"time.steps": 2})
    child = flumen.run(example("reionisation"), case | {"time.steps": 2}, "--from", parent.path)
    assert child.cells().has_bits_of(whole.cells())
    assert "was run with cosmology" in flumen.refusal(example("jeans"), {}, "--from", parent.path)

    flumen("plot", whole.path, "-o", "report.html")
    report = (flumen.folder / "report.html").read_text()
    assert all(title in report for title in ("ionised share", "extremes of the density", "particle_density", "Mpc"))


@pytest.mark.parametrize("launch", ["poisson.smooth", slow("particles.deposit"), slow("radiation.chemistry")])
def test_replay_gives_the_same_bits(flumen, launch):
    run = flumen.run(example("reionisation"), everything() | {"time.steps": 2}, "--capture", f"{launch}@2")
    assert json.loads(flumen("replay", run.path / f"captures/{launch}_00000002.capture", "--json"))["same_bits"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mesh.boundary": "outflow"}, "must be periodic with cosmology"),
        ({"time": {"end": 1}}, "time.start must be given"),
        ({"time.end": 0.001}, "lies before time.start"),
        ({"cosmology.omega_baryon": 0.4}, "must not exceed"),
        ({"cosmology.omega_lambda": 3}, "does not expand"),
        ({"mesh.upper": [0.001] * 3}, "the base grid needs"),
        ({"time.start": 0.14}, "too late for linear theory"),
        ({"self_gravity.constant": 1}, "no effect"),
        ({"particles": {"name": "stars", "lattice": [2, 2, 2]}}, "particles.mass"),
        ({"source": {"kind": "cooling"}}, "cannot be cooling with cosmology"),
    ],
)
def test_refusals(flumen, settings, message):
    assert message in flumen.refusal(example("reionisation"), {"constants.n": 16} | settings)
