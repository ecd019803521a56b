"""The discrete df/dt against the equations, differentiated in Cartesian space; and steady orbits."""

import math

import numpy as np
import pytest
from numpy.polynomial import hermite_e, laguerre

from support.gk import IDEAL, NO_BUFFER, first_rate, order
from support.gk_stellarator import HARMONICS, dommaschk
from support.program import reference_file

DELTA, BETA, MASS, CHARGE, V_MAX, MU_MAX = 0.02, 0.3, 1.5, -2, 4.5, 9.0
FUNCTIONS = {"sin": np.sin, "cos": np.cos, "exp": np.exp, "sqrt": np.sqrt, "pi": np.pi}


def evaluate(text, **variables):
    return eval(text.replace("^", "**"), FUNCTIONS, variables) + 0 * variables["x"]


class Straight:
    def to_space(self, x, y, z):
        return np.array([x, y, z + 0 * x])

    def coordinates(self, p):
        return {"x": p[0], "y": p[1], "z": p[2]}


class Slab(Straight):
    """No two planes are alike."""

    wave = "(2 * pi * x + 2 * pi * y + z)"
    vector = ("0.1 * cos(2 * pi * y + z)", "0.05 + 0.1 * sin(2 * pi * x - z)", "1 + 0.1 * cos(2 * pi * x)")
    length = 2 * np.pi

    def tables(self, n):
        geometry = {"kind": "slab", "upper": [1, 1, self.length], "field_vector": self.vector}
        return {"geometry": geometry, "mesh": {"cells": [n, n], "planes": 2 * n}}

    def field(self, p):
        return np.array([evaluate(part, **self.coordinates(p)) for part in self.vector])

    def is_far_inside(self, x, y):
        return x == x


class Pinch(Straight):
    wave = "(5 * x + 4 * y + z)"
    length = 2 * np.pi

    def tables(self, n):
        geometry = {
            "kind": "screw_pinch",
            "radii": [0, 0.5],
            "length": self.length,
            "pitch": "0.5 * r + r^3",
            "field": -1.2,
        }
        return NO_BUFFER | {"geometry": geometry, "mesh": {"spacing": 0.8 / n, "planes": n}}

    def field(self, p):
        twist = 0.5 + p[0] ** 2 + p[1] ** 2
        direction = np.array([-twist * p[1], twist * p[0], 1 + 0 * twist])
        return -1.2 * direction / np.linalg.norm(direction, axis=0)

    def is_far_inside(self, x, y):
        return np.hypot(x, y) < 0.3


class Torus:
    wave = "(5 * x + 4 * y + 2 * z)"
    length = np.pi

    def tables(self, n):
        geometry = {"kind": "circular", "radii": [0, 0.5], "major_radius": 1.5, "q": "1.5 + r^2", "field": 1.1}
        return NO_BUFFER | {"geometry": geometry, "mesh": {"spacing": 0.8 / n, "planes": n, "wedges": 2}}

    def to_space(self, x, y, z):
        return np.array([x * np.cos(z), x * np.sin(z), y])

    def coordinates(self, p):
        return {"x": np.hypot(p[0], p[1]), "y": p[2], "z": np.arctan2(p[1], p[0])}

    def field(self, p):
        radius = np.hypot(p[0], p[1])
        grad_phi = np.array([-p[1], p[0], 0 * radius]) / radius**2
        offset = p - 1.5 * np.array([p[0], p[1], 0 * radius]) / radius
        r2 = np.sum(offset**2, axis=0)
        grad_psi = 1.1 * offset / ((1.5 + r2) * np.sqrt(1 - r2 / 1.5**2))
        return 1.1 * 1.5 * grad_phi + np.cross(grad_phi, grad_psi, axis=0)

    def is_far_inside(self, x, y):
        return np.hypot(x - 1.5, y) < 0.3


class Stellarator(Torus):
    wave = "(25 * x + 20 * y + 5 * z)"
    length = 2 * np.pi / 5

    def tables(self, n):
        geometry = {"kind": "dommaschk", "radii": [0, 0.07], "field": -1.1}
        return NO_BUFFER | {"geometry": geometry, "harmonic": HARMONICS, "mesh": {"spacing": 0.16 / n, "planes": n}}

    def field(self, p):
        at = self.coordinates(p)
        radial, vertical, toroidal = -1.1 * dommaschk(at["x"], at["y"], at["z"])
        cos, sin = np.cos(at["z"]), np.sin(at["z"])
        return np.array([radial * cos - toroidal * sin, radial * sin + toroidal * cos, vertical])

    def is_far_inside(self, x, y):
        return np.hypot(x - 1, y) < 0.02


def gradient(function, p, step=1e-4):
    shifts = step * np.eye(3).reshape(3, 3, *[1] * (p.ndim - 1))
    return np.array([function(p + shift) - function(p - shift) for shift in shifts]) / (2 * step)


class Problem:
    def __init__(self, geometry, terms):
        self.geometry, self.terms = geometry, terms
        wave = geometry.wave
        self.background = f"0.1 * exp(-0.75 * (v - 0.2 * cos({wave}))^2 - mu) * (1 + 0.1 * sin({wave}))"
        self.perturbation = f"0.2 * cos({wave} + 1)" if "b_parallel" in terms else "0"
        self.potential = f"0.5 * sin(2 * pi * x - 1) * cos({wave})" if {"potential", "drift_energy"} & terms else "0"
        self.a = f"0.5 * cos(2 * pi * y) * sin({wave} + 2)" if "flutter" in terms else "0"
        self.electric_field = 0.3 if "electric_field" in terms else 0

    def tables(self, n):
        model = {"potential": False, "delta": DELTA, "nonlinear_polarisation": "drift_energy" in self.terms}
        model |= {"b_parallel": True, "beta": BETA} if "b_parallel" in self.terms else {}
        species = {"mass": MASS, "charge": CHARGE, "v_max": V_MAX, "mu_max": MU_MAX}
        tables = IDEAL | self.geometry.tables(n)
        if "dissipation" in self.terms:
            del tables["dissipation"]
        return tables | {
            "model": model,
            "velocity": {"points": [2 * n, 2]},
            "species": species | {"distribution": self.background, "perturbation": self.perturbation},
            "applied": {"potential": self.potential, "a_parallel": self.a, "electric_field": self.electric_field},
        }

    def at(self, text, p, **more):
        return evaluate(text, **self.geometry.coordinates(p), **more, B=self.size(p) if "B" in text else None)

    def size(self, p):
        return np.linalg.norm(self.geometry.field(p), axis=0)

    def direction(self, p):
        return self.geometry.field(p) / self.size(p)

    def curl(self, p):
        d = gradient(self.direction, p)
        return np.array([d[1, 2] - d[2, 1], d[2, 0] - d[0, 2], d[0, 1] - d[1, 0]])

    def jacobian(self, p, v):
        return self.size(p) + DELTA * MASS * v / CHARGE * np.sum(self.direction(p) * self.curl(p), axis=0)

    def compression(self, p):
        """With the solver's two nodes in mu, which no refinement here changes."""
        if "b_parallel" not in self.terms:
            return 0
        v = np.linspace(-8, 8, 33)
        mu, weight = MU_MAX * np.array([1, 9]) / 16, MU_MAX * np.array([1, 3]) / 4
        in_v = np.sum(self.jacobian(p, v) * self.at(self.background, p, v=v, mu=0), axis=-1, keepdims=True) / 2
        return -BETA / 2 * self.at(self.perturbation, p) * 2 * np.pi / MASS * in_v * np.sum(weight * mu * np.exp(-mu))

    def energy(self, p, mu):
        energy = mu * (self.size(p) + self.compression(p)) + CHARGE * self.at(self.potential, p)
        if "drift_energy" not in self.terms:
            return energy
        at = self.geometry.coordinates(p)
        slopes = gradient(lambda q: evaluate(self.potential, x=q[0], y=q[1], z=q[2]), np.array(list(at.values())))
        return energy - MASS * DELTA**2 * (slopes[0] ** 2 + slopes[1] ** 2) / (2 * self.size(p) ** 2)

    def rate(self, p, v, mu):
        def f(q, speed=v):
            return self.at(self.background, q, v=speed, mu=mu) * (1 + self.at(self.perturbation, q))

        b, force = self.direction(p), -gradient(lambda q: self.energy(q, mu), p)
        bend = np.cross(gradient(lambda q: self.at(self.a, q), p), b, axis=0)
        star = self.geometry.field(p) + DELTA * (MASS * v / CHARGE * self.curl(p) + bend)
        speed = v * star - DELTA * np.cross(b, force, axis=0) / CHARGE
        push = np.sum(star * force, axis=0) / MASS + CHARGE / MASS * self.electric_field * self.jacobian(p, v)
        by_v = (f(p, v + 1e-5) - f(p, v - 1e-5)) / 2e-5
        return -(np.sum(speed * gradient(f, p), axis=0) + push * by_v) / self.jacobian(p, v)

    def exact_layers(self, p, n, nodes):
        v = ((np.arange(2 * n) + 0.5) / n - 1) * V_MAX
        return [self.rate(p, v, mu) for mu in nodes]


class SpectralProblem(Problem):
    """Its f has five by three moments and no more, so the highest must have their exact rates too."""

    def __init__(self, geometry, terms):
        super().__init__(geometry, terms)
        cos, sin = f"cos({geometry.wave})", f"sin({geometry.wave})"
        series = f"1 + 0.1 * {sin} + 0.2 * v * {cos} + 0.05 * v^3 * mu * B * {sin} + 0.01 * v^4 * (mu * B)^2 * {cos}"
        self.background = f"0.1 * exp(-0.75 * v^2 - mu * B) * ({series})"

    def tables(self, n):
        tables = super().tables(n) | {"velocity": {"moments": [5, 3]}}
        del tables["species"]["v_max"], tables["species"]["mu_max"]
        # The damping of the highest moments vanishes only as there are more of them.
        return tables | {"dissipation": tables.get("dissipation", {}) | {"velocity": 0}}

    def jacobian(self, p, v):
        return self.size(p)

    def project(self, p, function):
        """On H_p L_j, as [point, j, p]."""
        (s, in_s), (y, in_y) = hermite_e.hermegauss(7), laguerre.laggauss(5)
        hermites = hermite_e.hermevander(s, 4) / np.sqrt([math.factorial(n) for n in range(5)])
        values = np.array([function(s / np.sqrt(MASS), node) for node in y]) * in_s * np.exp(s**2 / 2)
        laguerres = laguerre.lagvander(y, 2) * (in_y * np.exp(y))[:, None]
        return 2 * np.pi / MASS**1.5 * np.einsum("kni,ip,kj->njp", values, hermites, laguerres)

    def compression(self, p):
        if "b_parallel" not in self.terms:
            return 0
        moments = self.project(p, lambda v, y: self.at(self.background, p, v=v, mu=y / self.size(p)))
        return -BETA / 2 * self.at(self.perturbation, p) * (moments[:, 0, :1] - moments[:, 1, :1]) / self.size(p)

    def exact_layers(self, p, n, nodes):
        return [self.project(p, lambda v, y: self.rate(p, v, y / self.size(p))).reshape(-1, 15)]


def rates_of(flumen, problem, n):
    """The solver's and the exact ones, on two planes."""
    stored, rate = first_rate(flumen, problem.tables(n), 1e-7)
    found, exact = [], []
    for plane in (0, rate.shape[2] // 4):
        points = stored.active(plane)
        x, y = stored.table("places", plane)[points, :2].T
        kept = problem.geometry.is_far_inside(x, y)
        p = problem.geometry.to_space(x[kept], y[kept], plane * problem.geometry.length / rate.shape[2])[..., None]
        found += list(rate[0, :, plane][:, points[kept]])
        exact += problem.exact_layers(p, n, stored.arrays["mu"][0])
    return np.concatenate(found), np.concatenate(exact)


EVERY = {"potential", "flutter", "b_parallel", "drift_energy", "electric_field"}
SINGLE = [pytest.param({term}, marks=pytest.mark.full) for term in sorted(EVERY)]


@pytest.mark.parametrize(
    "terms", [set(), *SINGLE, EVERY, EVERY | {"dissipation"}], ids=lambda terms: "+".join(sorted(terms))
)
@pytest.mark.parametrize(
    ("problem", "geometry"),
    [
        *((Problem, geometry) for geometry in (Slab, Pinch, Torus)),
        (SpectralProblem, Stellarator),
        pytest.param(Problem, Stellarator, marks=pytest.mark.full),
        *(pytest.param(SpectralProblem, geometry, marks=pytest.mark.full) for geometry in (Slab, Pinch, Torus)),
    ],
)
def test_the_rate_converges_to_the_equations(flumen, size, problem, geometry, terms):
    """A single term is measured on its own, as the change that it makes."""

    def error(n):
        found, exact = rates_of(flumen, problem(geometry(), terms), n)
        if len(terms) == 1:
            others = {"potential"} if terms == {"drift_energy"} else set()
            found, exact = np.array([found, exact]) - rates_of(flumen, problem(geometry(), others), n)
        return np.linalg.norm(found - exact) / np.linalg.norm(exact)

    coarse, fine = (error(n) for n in size((16, 32), (32, 64)))
    assert order(coarse, fine) > 1.8
    assert fine < 0.1


@pytest.mark.parametrize(
    "rule", ["sqrt", *(pytest.param(rule, marks=pytest.mark.full) for rule in ("uniform", "laguerre"))]
)
def test_the_rate_converges_at_the_border_of_two_blocks(flumen, size, rule):
    """The temperature only sizes the grids, which differ by a third."""
    problem = Problem(Torus(), {"potential", "flutter", "electric_field"})

    def error(n):
        tables = problem.tables(n) | {"velocity": {"points": [2 * n, n // 2], "mu": rule}}
        tables["geometry"] |= {"radii": [0, 0.12]}
        tables["mesh"] |= {"blocks": [0.6], "planes": n // 2}
        tables["species"] |= {"temperature": "rho < 0.6 ? 1 : 0.7", "v_max": 5, "mu_max": 14}
        stored, rate = first_rate(flumen, tables, 1e-7)
        places, blocks = stored.table("places"), stored.table("blocks")[:, 0]
        points = stored.active()
        assert set(blocks[points]) == {0, 1}
        most_v, dv = stored.arrays["grids"][blocks[points], :2, None].transpose(1, 0, 2)
        p = problem.geometry.to_space(*places[points, :2].T, 0)[..., None]
        nodes = stored.arrays["mu"][blocks[points]].T[..., None]
        exact = np.array([problem.rate(p, (np.arange(2 * n) + 0.5) * dv - most_v, mu) for mu in nodes])
        return np.linalg.norm(rate[0, :, 0][:, points] - exact) / np.linalg.norm(exact)

    coarse, fine = (error(n) for n in size((16, 32), (32, 64)))
    assert order(coarse, fine) > 1.8
    assert fine < 0.1


@pytest.mark.parametrize(("sign", "form"), [(1, "grid"), (-1, "grid"), (-1, "moments")])
@pytest.mark.parametrize("machine", ["circular", pytest.param("diiid", marks=pytest.mark.full)])
def test_a_function_of_the_invariants_is_steady(flumen, size, machine, sign, form):
    def residual(n, canonical=True):
        if machine == "circular":
            tables = {"geometry": {"kind": "circular", "radii": [0.1, 0.4], "q": "1.5 + 4 * r^2", "field": sign}}
            mesh = {"spacing": 0.016 / n, "wedges": 16 * n}
        else:
            file = str(reference_file("edge/equilibria/diiid_145419_lsn.geqdsk"))
            tables = {"equilibrium": {"file": file, "reverse_field": sign < 0}}
            # The file's B ripples near the separatrix, which fine meshes see unless the planes are close.
            mesh = {"spacing": 0.03 / n, "core": 0.3, "outer": 0.9, "wedges": size(16, 128) * n}
        profiles = {"density": "exp(-psi)", "temperature": "1 + 0.2 * cos(3 * psi)"}
        profiles |= {"v_max": 5.5, "mu_max": 15} if form == "grid" else {}
        velocity = {"points": [16 * n, 4]} if form == "grid" else {"moments": [8 + 6 * n, 4 + 3 * n]}
        tables |= IDEAL | NO_BUFFER | {"mesh": mesh | {"planes": 1}, "velocity": velocity}
        tables |= {"model": {"potential": False, "delta": 4e-3}, "species": profiles | {"canonical": canonical}}
        stored, rate = first_rate(flumen, tables, 1e-6)
        return np.linalg.norm(rate[..., stored.active(), :]) / np.linalg.norm(stored.f[..., stored.active(), :])

    # Moments meet their own limit, and the floor of DIII-D's ripple, one doubling sooner.
    finest = size(2, (8 if machine == "circular" else 4) // (1 if form == "grid" else 2))
    coarse, fine = residual(finest // 2), residual(finest)
    assert order(coarse, fine) > 1.8
    assert fine < 0.2 * residual(finest, canonical=False)
