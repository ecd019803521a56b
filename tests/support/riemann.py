"""The exact solution of a Riemann problem for an ideal gas (Toro 2009, chapter 4). A state is (density, u, p)."""

import numpy as np


def velocity_change(pressure, state, gamma):
    density, _, outer = state
    if pressure > outer:
        return (pressure - outer) * np.sqrt(2 / (density * ((gamma + 1) * pressure + (gamma - 1) * outer)))
    sound = np.sqrt(gamma * outer / density)
    return 2 * sound / (gamma - 1) * ((pressure / outer) ** ((gamma - 1) / (2 * gamma)) - 1)


def star_state(left, right, gamma):
    """The pressure and the velocity between the outer waves."""
    low, high = 1e-30, 1e30
    for _ in range(200):
        pressure = np.sqrt(low * high)
        gap = velocity_change(pressure, left, gamma) + velocity_change(pressure, right, gamma) + right[1] - left[1]
        low, high = (low, pressure) if gap > 0 else (pressure, high)
    return pressure, left[1] - velocity_change(pressure, left, gamma)


def density_left_of_contact(speeds, state, star_pressure, gamma):
    density, velocity, pressure = state
    sound = np.sqrt(gamma * pressure / density)
    ratio = star_pressure / pressure
    if ratio > 1:
        shock = velocity - sound * np.sqrt(((gamma + 1) * ratio + gamma - 1) / (2 * gamma))
        behind = density * ((gamma + 1) * ratio + gamma - 1) / ((gamma - 1) * ratio + gamma + 1)
        return np.where(speeds < shock, density, behind)
    sound_ratio = (2 + (gamma - 1) * (velocity - speeds) / sound) / (gamma + 1)
    return density * np.clip(sound_ratio, ratio ** ((gamma - 1) / (2 * gamma)), 1) ** (2 / (gamma - 1))


def exact_density(speeds, left, right, gamma):
    """At x/t = speeds."""
    pressure, contact = star_state(left, right, gamma)
    mirrored = (right[0], -right[1], right[2])
    return np.where(
        speeds < contact,
        density_left_of_contact(speeds, left, pressure, gamma),
        density_left_of_contact(-speeds, mirrored, pressure, gamma),
    )
