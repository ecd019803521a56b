"""The order of each term, on given fields in a circular torus with sheared q.

The rate of change over one tiny step is compared with the equations' right sides, which are written out again here.
"""

import numpy as np
import pytest

from support.edge import CHARGE, ELECTRON_MASS, ION_MASS, NO_TRANSPORT, Snapshot, relative_l1, run_case

MAJOR, MINOR, F, POLOIDAL = 1.0, 0.4, 0.05, 0.012
MU = ION_MASS / CHARGE
LOGARITHM = 12
SCALES = {"density": 1e19, "velocity": 1e4, "ion_temperature": 8, "electron_temperature": 5, "potential": 10}


def psi(r, z):
    square = (r - MAJOR) ** 2 + z**2
    return POLOIDAL * square * (1 - square)


def geqdsk():
    r, z = np.meshgrid(np.linspace(0.55, 1.45, 129), np.linspace(-0.45, 0.45, 129))
    edge, angles = psi(MAJOR + MINOR, 0), np.linspace(0, 2 * np.pi, 400)
    current = 2 * POLOIDAL * MINOR**2 * (1 - 2 * MINOR**2) / 2e-7
    header = [0.9, 0.9, MAJOR, 0.55, 0, MAJOR, 0, 0, edge, F, current, *[0] * 9]
    numbers = [*header, *[F] * 129, *[0] * 3 * 129, *psi(r, z).ravel(), *[0] * 129]
    wall = np.stack([MAJOR + MINOR * np.cos(angles), MINOR * np.sin(angles)], axis=1).ravel()
    return "\n".join(["circles 0 129 129", *map(str, numbers), "0 400", *map(str, wall)])


def formula(name):
    phase = list(SCALES).index(name)
    return f"{SCALES[name]} * (1 + 0.1 * sin(15 * sqrt((R - 1)^2 + Z^2) + 2 * atan2(Z, R - 1) + phi + {phase}))"


def given(name):
    names = {"sin": np.sin, "sqrt": np.sqrt, "atan2": np.arctan2}
    code = compile(formula(name).replace("^", "**"), name, "eval")
    return lambda p: eval(code, names | {"R": p[0], "phi": p[1], "Z": p[2]})


# A field is a function of the points p = (R, phi, Z), and a vector has its parts in that order.
def slope(f, p, axis, step=1e-4):
    shift = step * (np.arange(3) == axis)[:, None]
    return (f(p + shift) - f(p - shift)) / (2 * step * (p[0] if axis == 1 else 1))


def gradient(f, p):
    return np.stack([slope(f, p, axis) for axis in range(3)])


def divergence(v, p):
    return sum(slope(lambda q, axis=axis: q[0] * v(q)[axis], p, axis) for axis in range(3)) / p[0]


def field(p):
    rise = 2 * POLOIDAL * (1 - 2 * ((p[0] - MAJOR) ** 2 + p[2] ** 2))
    return np.stack([rise * p[2], np.full_like(p[0], F), -rise * (p[0] - MAJOR)]) / p[0]


def strength(p):
    return np.linalg.norm(field(p), axis=0)


def b(p):
    return field(p) / strength(p)


def along(f, p):
    return np.sum(b(p) * gradient(f, p), axis=0)


def across(f, p):
    """In the poloidal plane."""
    plane = np.stack([slope(f, p, 0), 0 * p[0], slope(f, p, 2)])
    return (plane - b(p) * np.sum(b(p) * plane, axis=0)) * np.array([1, 0, 1])[:, None]


def turned(f, p):
    """grad(phi) x grad(f)."""
    return np.stack([slope(f, p, 2), 0 * p[0], -slope(f, p, 0)]) / p[0]


n, u, ti, te, given_potential = map(given, SCALES)


def electron_time(p):
    return 3.4406e11 * te(p) ** 1.5 / (n(p) * LOGARITHM)


def ion_time(p):
    return electron_time(p) * np.sqrt(2 * ION_MASS / ELECTRON_MASS) * (ti(p) / te(p)) ** 1.5


def parallel_current(potential, p):
    resistivity = 0.5129 * ELECTRON_MASS / (CHARGE**2 * n(p) * electron_time(p))
    return (along(lambda q: n(q) * te(q), p) / n(p) + 0.711 * along(te, p) - along(potential, p)) / resistivity


def vorticity(p):
    return divergence(
        lambda q: ION_MASS / strength(q) ** 2 * (n(q) * across(given_potential, q) + across(lambda s: n(s) * ti(s), q)),
        p,
    )


def right_sides(p, terms, potential):
    """For n, n u, the two energies in eV, and the vorticity."""
    diffusion, viscous, conducting, drifts = (
        name in terms for name in ("diffusion", "viscosity", "conduction", "drifts")
    )

    def current(q):
        return parallel_current(potential, q)

    def exb(q):
        return drifts * F / strength(q) ** 2 * turned(potential, q)

    def curvature(q):
        return -drifts * F * turned(lambda s: strength(s) ** -2, q)

    def flow(q):
        return u(q) * b(q) + exb(q) + ti(q) * curvature(q)

    def diffusing(f, q):
        return -diffusion * 300 * across(f, q)

    def particles(q):
        return n(q) * flow(q) + diffusing(n, q)

    def stress(q):
        eta = 0.96 * n(q) * ti(q) * ion_time(q)
        return viscous * 4 / 3 * eta / strength(q) * along(lambda s: np.sqrt(strength(s)) * u(s), q)

    def ion_flux(q):
        carried = (1.5 * ti(q) + MU * u(q) ** 2 / 2) * particles(q) + n(q) * ti(q) * (flow(q) - exb(q))
        heat = conducting * 3.906 * n(q) * ti(q) * ion_time(q) / MU * along(ti, q) + stress(q) * np.sqrt(
            strength(q)
        ) * u(q)
        return carried + n(q) * (diffusing(ti, q) + MU * u(q) * diffusing(u, q)) - heat * b(q)

    def electron_flux(q):
        carried = n(q) * te(q) * (2.5 * (u(q) * b(q) - te(q) * curvature(q)) + 1.5 * exb(q)) + 1.5 * te(q) * diffusing(
            n, q
        )
        heat = conducting * 3.1616 * n(q) * te(q) * electron_time(q) * CHARGE / ELECTRON_MASS * along(te, q)
        return carried + n(q) * diffusing(te, q) - (heat + drifts * 3.211 * te(q) * current(q) / CHARGE) * b(q)

    charging = drifts * divergence(lambda q: current(q) * b(q) + CHARGE * n(q) * (te(q) + ti(q)) * curvature(q), p)
    polarised = charging / CHARGE
    push, expansion = u(p) * along(lambda q: n(q) * te(q), p), divergence(exb, p)
    exchange = 3 * ELECTRON_MASS / ION_MASS * n(p) * (te(p) - ti(p)) / electron_time(p)
    force = np.sqrt(strength(p)) * divergence(lambda q: stress(q) * b(q), p) - along(
        lambda q: n(q) * (te(q) + ti(q)), p
    )
    ohmic = -drifts * current(p) * along(potential, p) / CHARGE
    sides = [
        polarised - divergence(particles, p),
        polarised * u(p) + force / MU - divergence(lambda q: u(q) * particles(q) + n(q) * diffusing(u, q), p),
        polarised * (2.5 * ti(p) + MU * u(p) ** 2 / 2)
        + exchange
        - push
        - n(p) * ti(p) * expansion
        - divergence(ion_flux, p),
        ohmic + push - exchange - n(p) * te(p) * expansion - divergence(electron_flux, p),
    ]
    return [*sides, charging - divergence(lambda q: vorticity(q) * flow(q), p)] if drifts else sides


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


def torus(flumen, cells, terms, time):
    drifts = "drifts" in terms
    weak = {} if "conduction" in terms else {"electron_conductivity": 1e-12, "ion_conductivity": 1e-12}
    return run_case(
        flumen,
        {
            "equilibrium": {"file": flumen.write("circles", geqdsk())},
            "mesh": {"cells": [cells, 2 * cells, cells], "core": 0.3, "outer": 0.8, "packing": 100},
            "model": {"drifts": True, "electron_inertia": False} if drifts else {},
            "collisions": {"coulomb_logarithm": LOGARITHM, "flux_limit": 0, "viscosity": int("viscosity" in terms)}
            | weak,
            "transport": dict.fromkeys(NO_TRANSPORT, 300 * ("diffusion" in terms))
            | ({"vorticity": 0} if drifts else {}),
            "wall": {"decay_length": 1e6},
            "neutrals": {"model": "none"},
            "initial": {name: formula(name) for name in SCALES if drifts or name != "potential"},
            "solvers": {"tolerance": 1e-14},
            "time": time,
            "output": {"steps": 10000},
        },
    )


def errors_in_space(flumen, cells, terms):
    run = torus(flumen, cells, terms, {"end": 1e-12})
    before, after = Snapshot(run, 0), Snapshot(run)
    inner = np.abs(before.mesh["psi"] - 0.55) < 0.125
    sample = np.s_[:, :: cells // 4]
    points = np.stack(np.broadcast_arrays(before.x[inner], before.z[sample], before.y[inner])).reshape(3, -1)
    # No polarisation current crosses between planes, so each plane's constant jumps to what the parallel one needs.
    jumps = np.mean(after["potential"] - before["potential"], axis=0) if "drifts" in terms else np.zeros(cells)
    modes = {m: 2 * np.mean(jumps * np.exp(-1j * m * before.mesh["planes"])) for m in (1, 2, 3)}

    def potential(p):
        return given_potential(p) + sum((mode * np.exp(1j * m * p[1])).real for m, mode in modes.items())

    changes = zip(conserved(before), conserved(after), right_sides(points, terms, potential), strict=False)
    return np.array([relative_l1((new - old)[inner][sample].ravel() / 1e-12, exact) for old, new, exact in changes])


ALL = "diffusion viscosity conduction drifts"


@pytest.mark.parametrize("terms", ["advection", *ALL.split(), ALL])
def test_order_in_space(flumen, size, terms):
    coarse, fine = (errors_in_space(flumen, cells, terms) for cells in size((20, 40), (32, 64)))
    assert np.all(np.log2(coarse / fine) > 1.8), (coarse, fine)


@pytest.mark.parametrize("order", [2, 3])
def test_order_in_time(flumen, order):
    times = ({"end": 6.4e-8, "max_dt": 1e-9 / 2**k, "order": order} for k in range(3))
    coarse, middle, fine = (Snapshot(torus(flumen, 8, ALL, time)) for time in times)
    assert np.log2(coarse.difference(middle) / middle.difference(fine)) > 1.8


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
