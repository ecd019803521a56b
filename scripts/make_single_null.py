"""Prints the equilibrium of examples/edge that its argument names.

Its flux is that of a smeared plasma current and of one divertor wire. It has the right shape, but is no solution of the
Grad-Shafranov equation.
"""

import math
import sys

MAJOR_RADIUS = 0.6
POINTS = (41, 65)
LOWER, UPPER = (0.3, -0.5), (0.9, 0.36)
WALL = [(0.38, -0.2), (0.47, -0.27), (0.47, -0.4), (0.71, -0.4), (0.71, -0.27), (0.82, -0.15), (0.82, 0.15)]
WALL += [(0.7, 0.3), (0.5, 0.3), (0.38, 0.15)]
# The toroidal field in T, negative so that the ions drift towards the X-point, and the poloidal one's flux in Wb/rad.
MACHINES = {"single_null": (-0.6, 0.009), "low_field": (-0.2, 0.002)}


def shape(r: float, z: float) -> float:
    plasma = math.log(0.12**2 + (r - MAJOR_RADIUS) ** 2 + (z / 1.15) ** 2)
    wire = math.log((r - MAJOR_RADIUS) ** 2 + (z + 0.56) ** 2)
    return (plasma + wire - 3 * z) / 2


def block(values: list[float]) -> str:
    return "\n".join("".join(f"{value:16.9E}" for value in values[n : n + 5]) for n in range(0, len(values), 5))


def main(field: float, strength: float) -> None:
    def flux(r: float, z: float) -> float:
        return strength * shape(r, z)

    columns, rows = POINTS
    width, height = UPPER[0] - LOWER[0], UPPER[1] - LOWER[1]
    heights = [n * 1e-5 for n in range(-45000, 10000)]
    axis = min((z for z in heights if z > -0.1), key=lambda z: flux(MAJOR_RADIUS, z))
    on_axis, boundary = flux(MAJOR_RADIUS, axis), max(flux(MAJOR_RADIUS, z) for z in heights if z < axis)
    current = 0.7 * strength / (2e-7 * MAJOR_RADIUS)  # roughly: only its sign and size are read
    grid = [
        flux(LOWER[0] + width * i / (columns - 1), LOWER[1] + height * j / (rows - 1))
        for j in range(rows)
        for i in range(columns)
    ]
    print(f"{'A single null, from a formula':<48}{0:4}{columns:4}{rows:4}")
    print(block([width, height, MAJOR_RADIUS, LOWER[0], LOWER[1] + height / 2]))
    print(block([MAJOR_RADIUS, axis, on_axis, boundary, field, current, on_axis, 0, MAJOR_RADIUS, 0]))
    print(block([axis, 0, boundary, 0, 0]))
    zeros = [0.0] * columns
    for values in ([field * MAJOR_RADIUS] * columns, zeros, zeros, zeros, grid, zeros):
        print(block(values))
    print(f"{0:5}{len(WALL):5}")
    print(block([value for point in WALL for value in point]))


if __name__ == "__main__":
    main(*MACHINES[sys.argv[1]])
