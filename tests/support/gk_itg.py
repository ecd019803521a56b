"""The radial eigenproblem of the example `itg`."""

import numpy as np


def itg_root(has_twist):
    """With the whole Jacobian, or with B in its place."""
    cells = 290
    h = 14.5 / cells
    r, v = (np.arange(cells) + 0.5) * h, np.linspace(-8, 8, 401)[:, None]
    density = np.exp(-0.055 * 2.9 * np.tanh((r - 7.3) / 2.9))
    temperature = np.exp(-0.27586 * 1.45 * np.tanh((r - 7.3) / 1.45))
    f = density * np.exp(-(v**2) / (2 * temperature)) / np.sqrt(2 * np.pi * temperature)

    # Vectors have their parts along theta and z.
    b = np.array([r / 300, 1 + 0 * r]) / np.hypot(1, r / 300)
    curl = np.array([-np.gradient(b[1], h, edge_order=2), np.gradient(r * b[0], h, edge_order=2) / r])
    k = np.array([5 / r, -3 / 240 + 0 * r])
    along = np.sum(k * b, axis=0) + v * np.sum(k * curl, axis=0)
    jacobian = 1 + has_twist * v * np.sum(b * curl, axis=0)
    drive = -along * v / temperature * f - (b[0] * k[1] - b[1] * k[0]) * np.gradient(f, h, axis=1)

    faces = (r + h / 2) * np.interp(r + h / 2, r, density)
    radial = np.diag(faces + np.r_[0, faces[:-1]]) - np.diag(faces[:-1], 1) - np.diag(faces[:-1], -1)
    screening = radial / (r * h**2)[:, None] + np.diag(density * (k[0] ** 2 + 1 / temperature))

    def miss(omega):
        response = np.sum(jacobian * drive / (v * along - omega * jacobian), axis=0) * (v[1] - v[0])
        return min(np.linalg.eigvals(np.linalg.solve(screening, np.diag(response))) - 1, key=abs)

    tried = [(omega, miss(omega)) for omega in (-2.2e-3 + 3.5e-3j, -2.25e-3 + 3.55e-3j)]
    for _ in range(3):
        (older, older_miss), (last, last_miss) = tried[-2:]
        omega = last - last_miss * (last - older) / (last_miss - older_miss)
        tried.append((omega, miss(omega)))
    return tried[-1][0]
