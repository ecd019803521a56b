"""Orders of convergence: of each operator, and of solutions that sources drive on skewed meshes."""

import numpy as np
import pytest
from numpy.polynomial import chebyshev

from support.edge import CHARGE, NO_TRANSPORT, TEMPERATURES, Snapshot, relative_l1, run_case
from support.edge_equations import LOGARITHM, MU, Equations

F, POLOIDAL = 0.05, 0.012
SCALES = {"density": 1e19, "velocity": 1e4, "ion_temperature": 8, "electron_temperature": 5, "potential": 10}
ALL = "diffusion viscosity conduction drifts"
EACH = ["advection", *ALL.split()]


class Circles:
    """A circular torus with sheared q, between two closed surfaces."""

    edge = POLOIDAL * 0.4**2 * (1 - 0.4**2)
    current = 2 * POLOIDAL * 0.4**2 * (1 - 2 * 0.4**2) / 2e-7
    wall = np.array([[1 + 0.4 * np.cos(angle), 0.4 * np.sin(angle)] for angle in np.linspace(0, 2 * np.pi, 400)])
    levels = (0.3, 0.8)
    # The disturbed region: the first coordinate runs from -1 to 1, and the second is an angle.
    across, around, window = "(4 * psi - 2.2)", "atan2(Z, R - 1)", "1"

    @staticmethod
    def psi(x, z):
        return POLOIDAL * (x**2 + z**2) * (1 - x**2 - z**2)

    @staticmethod
    def rise(x, z):
        return 2 * POLOIDAL * (1 - 2 * (x**2 + z**2)) * np.stack([x, z])

    @classmethod
    def place(cls, across, around):
        radius = np.sqrt(0.5 - np.sqrt(0.25 - (across + 2.2) / 4 * cls.edge / POLOIDAL))
        return 1 + radius * np.cos(around), radius * np.sin(around)

    @staticmethod
    def is_disturbed(state):
        return state.mesh["psi"] > 0

    @classmethod
    def kept_from_the_wall(cls, cells):
        """Sources in the last ring, for the ions that the magnetic drift would bring in if the wall let it."""
        inner, outer = (cls.place(across, 0)[0] - 1 for across in (1 - 2 / cells, 1))
        n, ti, te = (SCALES[name] for name in ("density", "ion_temperature", "electron_temperature"))
        speed = 2 * ti * F / (F**2 + cls.rise(outer, 0)[0] ** 2)
        rate = 2 * n * speed * outer / (outer**2 - inner**2)
        ions = f"(psi > {0.8 - 0.5 / cells}) * max(0, -sin({cls.around})) * {rate}"
        carried = {"particles": 1, "ion_heating": 2.5 * ti * CHARGE, "electron_heating": 1.5 * te * CHARGE}
        return {key: f"{each} * {ions}" for key, each in carried.items()}


class SingleNull:
    """Six zones, which meet at the X-point in the middle of the disturbed region."""

    edge = POLOIDAL * 0.3**2 / 3
    current = 1500
    wall = np.array([[0.6, -0.55], [1.4, -0.55], [1.4, 0.3], [0.6, 0.3]])
    levels = (0.3, 1.6)
    across, around = "((R - 1) / 0.12)", "(pi * (Z + 0.3) / 0.12)"
    window = "(abs(R - 1) < 0.12) * (abs(Z + 0.3) < 0.12) * cos(pi * (Z + 0.3) / 0.24)^4"

    @staticmethod
    def psi(x, z):
        return POLOIDAL * (x**2 + z**2 + z**3 / 0.45)

    @staticmethod
    def rise(x, z):
        return 2 * POLOIDAL * np.stack([x, z + z**2 / 0.3])

    @staticmethod
    def place(across, around):
        return 1 + 0.12 * across, -0.3 + 0.12 * around / np.pi

    @staticmethod
    def is_disturbed(state):
        return np.maximum(np.abs(state.mesh["R"] - 1), np.abs(state.mesh["Z"] + 0.3)) < 0.12


def geqdsk(shape):
    x, z = np.meshgrid(np.linspace(-0.45, 0.45, 129), np.linspace(-0.65, 0.45, 129))
    header = [0.9, 1.1, 1, 0.55, -0.1, 1, 0, 0, shape.edge, F, shape.current, *[0] * 9]
    numbers = [*header, *[F] * 129, *[0] * 3 * 129, *shape.psi(x, z).ravel(), *[0] * 129]
    return "\n".join(["made 0 129 129", *map(str, numbers), f"0 {len(shape.wall)}", *map(str, shape.wall.ravel())])


def as_function(shape, formula, time=0):
    names = {"sin": np.sin, "cos": np.cos, "sqrt": np.sqrt, "atan2": np.arctan2, "pi": np.pi, "t": time}
    code = compile(formula.replace("^", "**"), "formula", "eval")
    return lambda p: eval(
        code, names | {"R": p[0], "phi": p[1], "Z": p[2], "psi": shape.psi(p[0] - 1, p[2]) / shape.edge}
    )


def equations(shape, plasma, terms, diffusivity):
    def field(p):
        outward, upward = shape.rise(p[0] - 1, p[2])
        return np.stack([upward, np.full_like(p[0], F), -outward]) / p[0]

    return Equations(field, plasma, terms, diffusivity)


def points_of(state, cells, planes=np.s_[:]):
    return np.stack(np.broadcast_arrays(state.x[cells], state.z[:, planes], state.y[cells])).reshape(3, -1)


def run_torus(flumen, shape, mesh, terms, diffusivity, initial, more):
    drifts = "drifts" in terms
    weak = {} if "conduction" in terms else {"electron_conductivity": 1e-12, "ion_conductivity": 1e-12}
    tables = {
        "equilibrium": {"file": flumen.write("equilibrium", geqdsk(shape))},
        "mesh": mesh | {"core": shape.levels[0], "outer": shape.levels[1]},
        "model": {"drifts": True, "electron_inertia": False} if drifts else {},
        "collisions": {"coulomb_logarithm": LOGARITHM, "flux_limit": 0, "viscosity": int("viscosity" in terms)} | weak,
        "transport": dict.fromkeys(NO_TRANSPORT, diffusivity * ("diffusion" in terms))
        | ({"vorticity": 0} if drifts else {}),
        "wall": {"decay_length": 1e6},
        "neutrals": {"model": "none"},
        "initial": {name: text for name, text in initial.items() if drifts or name != "potential"},
        "output": {"steps": 10000},
    }
    return run_case(flumen, tables | more)


WAVES = {
    name: f"{scale} * (1 + 0.1 * sin(15 * sqrt((R - 1)^2 + Z^2) + 2 * atan2(Z, R - 1) + phi + {phase}))"
    for phase, (name, scale) in enumerate(SCALES.items())
}


def run_waves(flumen, cells, terms, time):
    mesh = {"cells": [cells, 2 * cells, cells], "packing": 100}
    return run_torus(flumen, Circles, mesh, terms, 300, WAVES, {"time": time, "solves": {"tolerance": 1e-14}})


def conserved(state):
    density, speed = state["density"], state["velocity"]
    ions = density * (1.5 * state["ion_temperature"] + MU * speed**2 / 2)
    return [
        density,
        density * speed,
        ions,
        1.5 * density * state["electron_temperature"],
        state.fields.get("vorticity"),
    ]


def errors_of_operators(flumen, cells, terms):
    """The rate of change over one tiny step, against the equations' right sides."""
    run = run_waves(flumen, cells, terms, {"end": 1e-12})
    before, after = Snapshot(run, 0), Snapshot(run)
    inner, planes = np.abs(before.mesh["psi"] - 0.55) < 0.125, np.s_[:: cells // 4]
    # No polarisation current crosses between planes, so each plane's constant jumps to what the parallel one needs.
    jumps = np.mean(after["potential"] - before["potential"], axis=0) if "drifts" in terms else np.zeros(cells)
    modes = {m: 2 * np.mean(jumps * np.exp(-1j * m * before.mesh["planes"])) for m in (1, 2, 3)}
    *plasma, given = (as_function(Circles, text) for text in WAVES.values())

    def potential(p):
        return given(p) + sum((mode * np.exp(1j * m * p[1])).real for m, mode in modes.items())

    sides = equations(Circles, [*plasma, potential], terms, 300).right_sides(points_of(before, inner, planes))
    changes = zip(conserved(before), conserved(after), sides, strict=False)
    return np.array([relative_l1((new - old)[inner][:, planes].ravel() / 1e-12, exact) for old, new, exact in changes])


@pytest.mark.parametrize("terms", [*EACH, ALL])
def test_order_of_the_operators(flumen, size, terms):
    coarse, fine = (errors_of_operators(flumen, cells, terms) for cells in size((20, 40), (32, 64)))
    assert np.all(np.log2(coarse / fine) > 1.8), (coarse, fine)


def test_order_of_the_vorticity_stretching(flumen):
    """The parallel current would hide it, so this is the difference that it makes to one tiny step."""
    waves = WAVES | {"potential": f"5 * {WAVES['potential']}"}

    def error(cells):
        mesh = {"cells": [cells, 2 * cells, cells], "packing": 100, "skew": 0.1}
        more = {"time": {"end": 1e-12}, "solves": {"tolerance": 1e-15}}
        on, off = (
            Snapshot(run_torus(flumen, Circles, mesh, "drifts", 0, waves, more | {"model": {"drifts": True} | switch}))
            for switch in ({}, {"stretching": False})
        )
        inner, planes = np.abs(on.mesh["psi"] - 0.55) < 0.125, np.s_[:: cells // 4]
        model = equations(Circles, [as_function(Circles, text) for text in waves.values()], "drifts", 0)
        found = (off["vorticity"] - on["vorticity"])[inner][:, planes].ravel() / 1e-12
        return relative_l1(found, model.stretching(points_of(on, inner, planes)))

    coarse, fine = error(20), error(40)
    assert np.log2(coarse / fine) > 1.8, (coarse, fine)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_weno5_carries_a_wave_at_fifth_order(flumen, axis):
    name, along = "xyz"[axis], np.arange(3) == axis

    def error(cells):
        run = run_case(
            flumen,
            {
                "mesh": {"cells": np.where(along, cells, 1).tolist()},
                "slab": {"upper": [1, 1, 1], "field": (1.0 * along).tolist()},
                "model": {"advection": "weno5", "frozen": ["velocity", *TEMPERATURES]},
                "transport": NO_TRANSPORT,
                "initial": {"density": f"1e19 * (2 + sin(2 * pi * {name}))", "velocity": 1e5},
                "time": {"end": 2.5e-6, "max_dt": 5e-9},
            },
        )
        state = Snapshot(run)
        return relative_l1(state["density"] / 1e19 - 2, -np.cos(2 * np.pi * getattr(state, name)))

    assert np.log2(error(16) / error(32)) > 4.5


@pytest.mark.parametrize("order", [2, 3])
def test_order_in_time(flumen, order):
    times = ({"end": 6.4e-8, "max_dt": 1e-9 / 2**k, "order": order} for k in range(3))
    coarse, middle, fine = (Snapshot(run_waves(flumen, 8, ALL, time)) for time in times)
    assert np.log2(coarse.difference(middle) / middle.difference(fine)) > 1.8


class Manufactured:
    """A wave that fades towards the boundaries, so that it meets their conditions, and the sources that keep it so."""

    diffusivity = 10

    def __init__(self, shape, terms, frequency):
        self.shape, self.terms = shape, terms
        self.turn = f"(phi + {frequency} * t)" if frequency else "phi"
        fading = f"{shape.window} * (1 - {shape.across}^2)^4"
        if shape is SingleNull:
            fading = fading.replace(f"(1 - {shape.across}^2)", f"cos(pi / 2 * {shape.across})")
        wave = f"{shape.across} + {2 if shape is Circles else 0} * {shape.around} + {self.turn}"
        self.formulas = {
            name: f"{scale} * ({int(name != 'velocity')} + 0.1 * {fading} * sin({wave} + {phase}))"
            for phase, (name, scale) in enumerate(SCALES.items())
        }
        across = chebyshev.chebpts1(24)
        grid = np.meshgrid(across, 2 * np.pi * np.fft.fftfreq(32), 2 * np.pi * np.arange(8) / 8, indexing="ij")
        r, z = shape.place(grid[0].ravel(), grid[1].ravel())
        model = equations(shape, self.plasma(0), terms, self.diffusivity)
        sources = model.sources(np.stack([r, grid[2].ravel(), z]), frequency)
        self.sources = {}
        for key, values in sources.items():
            on_grid = values.reshape(grid[0].shape)
            self.sources[key] = f"{shape.window} == 0 ? {on_grid[0, 16, 0]} : {self.as_series(across, on_grid)}"

    def plasma(self, time):
        return [as_function(self.shape, text, time) for text in self.formulas.values()]

    def as_series(self, across, values, least=1e-4):
        """A formula: harmonics of both angles, each with a polynomial in the other coordinate."""
        unit = least * np.max(np.abs(values - np.mean(values))) / 10
        spectrum = np.fft.rfft2(values / unit) / values[0].size
        terms = []
        for m, n in np.ndindex(spectrum.shape[1], spectrum.shape[2] - 1):
            angle = f"{np.fft.fftfreq(32, 1 / 32)[m]:.0f} * {self.shape.around} + {n} * {self.turn}"
            weights = chebyshev.chebfit(across, spectrum[:, m, n] * (2 if n else 1), len(across) - 1)
            for wave, part in (("cos", weights.real), ("sin", -weights.imag)):
                if np.max(np.abs(part)) > 10:
                    polynomial, *factors = (round(f) for f in chebyshev.cheb2poly(chebyshev.chebtrim(part, 10))[::-1])
                    for factor in factors:
                        polynomial = f"({polynomial} * {self.shape.across} {factor:+})"
                    terms.append(f"({polynomial}) * {wave}({angle})")
        text = f"{unit} * ({' + '.join(terms)})".replace(" ", "")
        return text if len(text) < 19000 else self.as_series(across, values, 1.5 * least)  # the parser's limit

    def solve(self, flumen, cells, end):
        mesh = {"cells": cells, "packing": 100, "skew": 0.1}
        initial = {name: text.replace("* t)", "* 0)") for name, text in self.formulas.items()}
        more = {"source": dict(self.sources)}
        if "drifts" in self.terms:
            for key, text in Circles.kept_from_the_wall(cells[0]).items():
                more["source"][key] += f" + {text}"
        more["time"] = {"end": end, "max_dt": end / cells[0]}
        return Snapshot(run_torus(flumen, self.shape, mesh, self.terms, self.diffusivity, initial, more))

    def errors(self, state, among=True):
        """Of each field, over the size of its wave."""
        region = self.shape.is_disturbed(state) & among
        weights = state.mesh["volume"][region, None]
        found = []
        for name, field in zip(SCALES, self.plasma(state.time), strict=True):
            if name in state.fields:
                exact = field(points_of(state, region)).reshape(len(weights), -1)
                error = state[name][region] - exact
                error -= np.mean(error) if name == "potential" else 0  # closed surfaces leave its constant free
                found.append(np.sum(weights * np.abs(error)) / np.sum(weights * np.abs(exact - np.median(exact))))
        return np.array(found)


@pytest.mark.parametrize(
    ("terms", "frequency"),
    [(ALL, 0), *(pytest.param(*case, marks=pytest.mark.full) for case in [*((one, 0) for one in EACH), (ALL, 3e5)])],
)
def test_a_driven_solution_on_a_skewed_torus(flumen, terms, frequency):
    solution = Manufactured(Circles, terms, frequency)
    sizes = (8, 16) if frequency else (12, 24)  # sources that move are evaluated in each step
    coarse, fine = (solution.errors(solution.solve(flumen, [cells, 2 * cells, cells], 3e-6)) for cells in sizes)
    assert np.all(np.log2(coarse / fine) > 1.8), (coarse, fine)


@pytest.mark.full
def test_a_driven_solution_across_the_zones_of_a_skewed_single_null(flumen):
    """Conduction and currents are off: they would bring in what the sheaths do."""
    solution = Manufactured(SingleNull, "diffusion viscosity", 0)
    states = [solution.solve(flumen, [cells, 4 * cells, cells // 4], 2e-6) for cells in (24, 48)]
    coarse, fine = (solution.errors(one, np.hypot(one.mesh["R"] - 1, one.mesh["Z"] + 0.3) > 0.05) for one in states)
    assert np.all(np.log2(coarse / fine) > 1.8), (coarse, fine)
    coarse, fine = map(solution.errors, states)
    # The cells at an X-point shrink only as the square root of the others.
    assert np.all(np.log2(coarse / fine) > 1.2), (coarse, fine)
    assert np.all(fine < 0.02)


def test_diffusion_on_a_skewed_mesh(flumen):
    def error(cells):
        run = run_case(
            flumen,
            {
                "mesh": {"cells": [cells, cells]},
                "slab": {"upper": [1, 1, 1], "map": ["x + 0.05 * sin(2 * pi * y)", "y + 0.1 * sin(2 * pi * x)"]},
                "transport": NO_TRANSPORT | {"particles": 1},
                "neutrals": {"model": "fluid", "diffusivity": 1},
                "initial": {"electron_temperature": 0.1}
                | dict.fromkeys(["density", "neutral_density"], "1e10 * (2 + sin(2 * pi * (x + y)))"),
                "time": {"end": 0.01, "max_dt": 0.002 / cells},
            },
        )
        state = Snapshot(run)
        exact = np.sin(2 * np.pi * (state.x + state.y)) * np.exp(-8 * np.pi**2 * 0.01)
        return np.array([relative_l1(state[name] / 1e10 - 2, exact) for name in ("density", "neutral_density")])

    assert np.all(np.log2(error(16) / error(32)) > 1.8)
