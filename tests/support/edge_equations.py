"""The equations of `edge`, written out again with finite differences of given fields.

A field is a function of the points p = (R, phi, Z), and a vector has its parts in that order.
"""

import numpy as np

from support.edge import CHARGE, ELECTRON_MASS, ION_MASS

MU = ION_MASS / CHARGE
LOGARITHM = 12
COLLISION_TIME = 3 * (2 * np.pi) ** 1.5 * 8.8541878128e-12**2 * np.sqrt(ELECTRON_MASS) / CHARGE**2.5


def slope(f, p, axis, step=1e-4):
    shift = step * (np.arange(3) == axis)[:, None]
    return (f(p + shift) - f(p - shift)) / (2 * step * (p[0] if axis == 1 else 1))


def gradient(f, p):
    return np.stack([slope(f, p, axis) for axis in range(3)])


def divergence(v, p):
    return sum(slope(lambda q, axis=axis: q[0] * v(q)[axis], p, axis) for axis in range(3)) / p[0]


def turned(f, p):
    """grad(phi) x grad(f)."""
    return np.stack([slope(f, p, 2), 0 * p[0], -slope(f, p, 0)]) / p[0]


class Equations:
    """`field` gives B, `plasma` is n, u, Ti, Te and the potential, and `terms` names what is on beside advection."""

    def __init__(self, field, plasma, terms, diffusivity):
        self.field = field
        self.n, self.u, self.ti, self.te, self.potential = plasma
        self.viscous, self.conducting, self.drifts = (name in terms for name in ("viscosity", "conduction", "drifts"))
        self.diffusivity = diffusivity * ("diffusion" in terms)

    def strength(self, p):
        return np.linalg.norm(self.field(p), axis=0)

    def b(self, p):
        return self.field(p) / self.strength(p)

    def along(self, f, p):
        return np.sum(self.b(p) * gradient(f, p), axis=0)

    def across(self, f, p):
        """In the poloidal plane."""
        b, plane = self.b(p), np.stack([slope(f, p, 0), 0 * p[0], slope(f, p, 2)])
        return (plane - b * np.sum(b * plane, axis=0)) * np.array([1, 0, 1])[:, None]

    def ion_pressure(self, p):
        return self.n(p) * self.ti(p)

    def electron_pressure(self, p):
        return self.n(p) * self.te(p)

    def pressure(self, p):
        return self.ion_pressure(p) + self.electron_pressure(p)

    def electron_time(self, p):
        return COLLISION_TIME * self.te(p) ** 1.5 / (self.n(p) * LOGARITHM)

    def ion_time(self, p):
        return self.electron_time(p) * np.sqrt(2 * ION_MASS / ELECTRON_MASS) * (self.ti(p) / self.te(p)) ** 1.5

    def current(self, p):
        if not self.drifts:
            return 0 * p[0]
        resistivity = 0.5129 * ELECTRON_MASS / (CHARGE**2 * self.n(p) * self.electron_time(p))
        drive = self.along(self.electron_pressure, p) / self.n(p) + 0.711 * self.along(self.te, p)
        return (drive - self.along(self.potential, p)) / resistivity

    def polarisation(self, p):
        force = self.n(p) * self.across(self.potential, p) + self.across(self.ion_pressure, p)
        return ION_MASS / self.strength(p) ** 2 * force

    def vorticity(self, p):
        return divergence(self.polarisation, p)

    def stretching(self, p):
        """div(w . grad v). The polarisation w has no toroidal part, so the unit vectors do not turn along it."""
        return divergence(lambda q: sum(self.polarisation(q)[axis] * slope(self.flow, q, axis) for axis in (0, 2)), p)

    def exb(self, p):
        return p[0] * self.field(p)[1] / self.strength(p) ** 2 * turned(self.potential, p) if self.drifts else 0 * p

    def curvature(self, p):
        return -p[0] * self.field(p)[1] * turned(lambda q: self.strength(q) ** -2, p) if self.drifts else 0 * p

    def flow(self, p):
        return self.u(p) * self.b(p) + self.exb(p) + self.ti(p) * self.curvature(p)

    def diffusing(self, f, p):
        return -self.diffusivity * self.across(f, p) if self.diffusivity else 0 * p

    def particle_flux(self, p):
        return self.n(p) * self.flow(p) + self.diffusing(self.n, p)

    def momentum_flux(self, p):
        return self.u(p) * self.particle_flux(p) + self.n(p) * self.diffusing(self.u, p)

    def stress(self, p):
        eta = self.viscous * 0.96 * self.ion_pressure(p) * self.ion_time(p)
        return 4 / 3 * eta / self.strength(p) * self.along(lambda q: np.sqrt(self.strength(q)) * self.u(q), p)

    def ion_flux(self, p):
        n, u, ti = self.n(p), self.u(p), self.ti(p)
        carried = (1.5 * ti + MU * u**2 / 2) * self.particle_flux(p) + n * ti * (self.flow(p) - self.exb(p))
        heat = self.conducting * 3.906 * n * ti * self.ion_time(p) / MU * self.along(self.ti, p)
        work = self.stress(p) * np.sqrt(self.strength(p)) * u
        return (
            carried + n * (self.diffusing(self.ti, p) + MU * u * self.diffusing(self.u, p)) - (heat + work) * self.b(p)
        )

    def electron_flux(self, p):
        n, te = self.n(p), self.te(p)
        carried = n * te * (2.5 * (self.u(p) * self.b(p) - te * self.curvature(p)) + 1.5 * self.exb(p))
        diffused = 1.5 * te * self.diffusing(self.n, p) + n * self.diffusing(self.te, p)
        heat = (
            self.conducting * 3.1616 * n * te * self.electron_time(p) * CHARGE / ELECTRON_MASS * self.along(self.te, p)
        )
        return carried + diffused - (heat + 3.211 * te * self.current(p) / CHARGE) * self.b(p)

    def conserved(self, p):
        """n, n u, the two energies in eV and, with drifts, the vorticity."""
        n, u = self.n(p), self.u(p)
        values = [n, n * u, n * (1.5 * self.ti(p) + MU * u**2 / 2), 1.5 * self.electron_pressure(p)]
        return np.stack([*values, self.vorticity(p)] if self.drifts else values)

    def right_sides(self, p):
        """The rates of change of those."""
        n, u, ti, te = self.n(p), self.u(p), self.ti(p), self.te(p)
        charging = divergence(lambda q: self.current(q) * self.b(q) + CHARGE * self.pressure(q) * self.curvature(q), p)
        polarised = charging / CHARGE
        push, expansion = u * self.along(self.electron_pressure, p), divergence(self.exb, p)
        exchange = 3 * ELECTRON_MASS / ION_MASS * n * (te - ti) / self.electron_time(p)
        force = np.sqrt(self.strength(p)) * divergence(lambda q: self.stress(q) * self.b(q), p)
        ohmic = -self.current(p) * self.along(self.potential, p) / CHARGE
        sides = [
            polarised - divergence(self.particle_flux, p),
            polarised * u + (force - self.along(self.pressure, p)) / MU - divergence(self.momentum_flux, p),
            polarised * (2.5 * ti + MU * u**2 / 2)
            + exchange
            - push
            - n * ti * expansion
            - divergence(self.ion_flux, p),
            ohmic + push - exchange - n * te * expansion - divergence(self.electron_flux, p),
        ]
        if self.drifts:
            sides.append(charging - divergence(lambda q: self.vorticity(q) * self.flow(q), p) - self.stretching(p))
        return np.stack(sides)

    def sources(self, p, frequency):
        """By their keys, for fields that depend on phi + frequency * t."""
        u, ti, te = self.u(p), self.ti(p), self.te(p)
        lacking = frequency * p[0] * slope(self.conserved, p, 1, 1e-2) - self.right_sides(p)
        electrode = {}
        if self.drifts:
            # It takes electrons and their heat, and the polarisation drift no longer brings ions in their place.
            electrode = {"current": -lacking[4]}
            lacking[:4] -= lacking[4] / CHARGE * np.stack([1 + 0 * u, u, 2.5 * ti + MU * u**2 / 2, 1.5 * te])
        force = ION_MASS * lacking[1]
        heating = {"ion_heating": CHARGE * lacking[2] - force * u, "electron_heating": CHARGE * lacking[3]}
        return {"particles": lacking[0], "force": force} | heating | electrode
