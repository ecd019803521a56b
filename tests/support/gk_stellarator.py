"""A Dommaschk field in closed form, and its field lines."""

import numpy as np

HARMONICS = [{"m": 5, "l": 2, "b": 1.4, "c": 1.4}, {"m": 5, "l": 1, "a": 0.01}, {"m": 0, "l": 1, "a": 0.001}]


def potential(r, z, phi):
    """Each term solves Laplace's equation: the sums over k are written out."""
    even, odd = (r**5 + r**-5) / 2, (r**5 - r**-5) / 10
    second = -(r**7) / 48 + r**-3 / 32 + 3 * r**5 / 160 - 7 * r**-5 / 240
    dirichlet = z**2 / 2 * even + second
    return (
        phi
        + 1.4 * (dirichlet * np.sin(5 * phi) + z * odd * np.cos(5 * phi))
        + z * (0.01 * even * np.cos(5 * phi) + 0.001)
    )


def dommaschk(r, z, phi):
    """B along R, Z and phi, by complex steps."""
    step = 1e-30j
    slopes = [potential(r + step, z, phi), potential(r, z + step, phi), potential(r, z, phi + step) / r]
    return np.array([slope.imag for slope in slopes]) * 1e30


def follow(r, z, phi, span, steps=200):
    """R and Z at the end of the lines, by RK4."""

    def slope(at, angle):
        field = dommaschk(*at, angle)
        return at[0] * field[:2] / field[2]

    at, h = np.array([r, z]), span / steps
    for n in range(steps):
        first = slope(at, phi + n * h)
        second = slope(at + h / 2 * first, phi + (n + 0.5) * h)
        third = slope(at + h / 2 * second, phi + (n + 0.5) * h)
        at = at + h / 6 * (first + 2 * second + 2 * third + slope(at + h * third, phi + (n + 1) * h))
    return at
