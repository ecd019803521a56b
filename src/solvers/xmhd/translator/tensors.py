"""Vector calculus in the right-handed frame (R, φ, Z): the functions that forms may call."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import scalars
from scalars import CURVATURE, INVERSE_RADIUS, ONE, ZERO, FormError, Scalar

RANK_NAMES = ("a scalar", "a vector", "a tensor")
AXES = range(3)


@dataclass(frozen=True)
class Tensor:
    """Of rank 0, 1 or 2, with the last index running fastest."""

    items: tuple[Scalar, ...]

    @property
    def rank(self) -> int:
        return (1, 3, 9).index(len(self.items))

    def __getitem__(self, index: int) -> "Tensor":
        size = len(self.items) // 3
        return Tensor(self.items[index * size : (index + 1) * size])

    def map(self, operation: Callable[[Scalar], Scalar]) -> "Tensor":
        return Tensor(tuple(map(operation, self.items)))

    def times(self, factor: Scalar) -> "Tensor":
        return self.map(lambda item: scalars.multiply(factor, item))

    def __neg__(self) -> "Tensor":
        return self.map(lambda item: scalars.scaled(item, -1))


def scalar(value: Scalar) -> Tensor:
    return Tensor((value,))


def require(what: str, value: Tensor, *ranks: int) -> Tensor:
    if value.rank not in ranks:
        raise FormError(f"{what} needs {' or '.join(RANK_NAMES[n] for n in ranks)}, not {RANK_NAMES[value.rank]}")
    return value


def value_of(what: str, value: Tensor) -> Scalar:
    return require(what, value, 0).items[0]


def stack(*rows: Tensor) -> Tensor:
    return Tensor(tuple(item for row in rows for item in row.items))


def add(*values: Tensor) -> Tensor:
    for value in values:
        if value.rank != values[0].rank:
            raise FormError(f"cannot add {RANK_NAMES[values[0].rank]} and {RANK_NAMES[value.rank]}")
    return Tensor(tuple(scalars.add(*items) for items in zip(*(value.items for value in values), strict=True)))


def multiply(left: Tensor, right: Tensor) -> Tensor:
    if left.rank and right.rank:
        raise FormError(f"cannot multiply {RANK_NAMES[left.rank]} by {RANK_NAMES[right.rank]}; use dot, cross or outer")
    return left.times(right.items[0]) if left.rank else right.times(left.items[0])


def power(base: Tensor, exponent: Tensor) -> Tensor:
    factor, node = value_of("an exponent", exponent)
    if node is not scalars.UNIT:
        raise FormError("an exponent must be a number")
    return scalar(scalars.power(value_of("a power", base), factor))


def divide(left: Tensor, right: Tensor) -> Tensor:
    return left.times(scalars.power(value_of("a divisor", right), Fraction(-1)))


def vector(r: Tensor, phi: Tensor, z: Tensor) -> Tensor:
    return Tensor(tuple(value_of("vector", item) for item in (r, phi, z)))


def dot(left: Tensor, right: Tensor) -> Tensor:
    require("dot", right, 1, 2)
    if require("dot", left, 1, 2).rank == 2:
        return stack(*(dot(left[i], right) for i in AXES))
    return add(*(right[i].times(left.items[i]) for i in AXES))


def ddot(left: Tensor, right: Tensor) -> Tensor:
    return scalar(scalars.add(*map(scalars.multiply, require("ddot", left, 2).items, require("ddot", right, 2).items)))


def cross(left: Tensor, right: Tensor) -> Tensor:
    a, b = require("cross", left, 1).items, require("cross", right, 1, 2)
    return stack(*(add(b[k].times(a[j]), -b[j].times(a[k])) for j, k in ((1, 2), (2, 0), (0, 1))))


def outer(left: Tensor, right: Tensor) -> Tensor:
    return stack(*(require("outer", right, 1).times(item) for item in require("outer", left, 1).items))


def transpose(value: Tensor) -> Tensor:
    return Tensor(tuple(require("transpose", value, 2).items[3 * j + i] for i in AXES for j in AXES))


def trace(value: Tensor) -> Tensor:
    return scalar(scalars.add(*require("trace", value, 2).items[::4]))


def grad_pol(value: Tensor) -> Tensor:
    require("grad_pol", value, 0, 1)
    return stack(value.map(scalars.along(0)), value.times(ZERO), value.map(scalars.along(2)))


def dphi(value: Tensor) -> Tensor:
    """Of each component, as if the unit vectors did not turn."""
    return value.map(scalars.along(1))


def grad(value: Tensor) -> Tensor:
    """grad(v)[i][j] = ∂i vj."""
    toroidal = dphi(require("grad", value, 0, 1)).times(INVERSE_RADIUS)
    if value.rank == 1:
        toroidal = add(toroidal, stack(-value[1], value[0], scalar(ZERO)).times(CURVATURE))
    return stack(value.map(scalars.along(0)), toroidal, value.map(scalars.along(2)))


def div(value: Tensor) -> Tensor:
    return trace(grad(require("div", value, 1)))


def curl(value: Tensor) -> Tensor:
    slopes = grad(require("curl", value, 1))
    return stack(*(add(slopes[j][k], -slopes[k][j]) for j, k in ((1, 2), (2, 0), (0, 1))))


def pol(value: Tensor) -> Tensor:
    return stack(require("pol", value, 1)[0], scalar(ZERO), value[2])


def smaller(left: Tensor, right: Tensor) -> Tensor:
    a, b = value_of("min", left), value_of("min", right)
    return scalar(scalars.select(a, b, a, b))


def larger(left: Tensor, right: Tensor) -> Tensor:
    a, b = value_of("max", left), value_of("max", right)
    return scalar(scalars.select(a, b, b, a))


FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    **{f.__name__: f for f in (vector, dot, ddot, cross, outer, transpose, trace, pol)},
    **{f.__name__: f for f in (grad, grad_pol, dphi, div, curl)},
    "dt": lambda value: value.map(scalars.variation("rate")),
    "sqrt": lambda value: scalar(scalars.power(value_of("sqrt", value), Fraction(1, 2))),
    "exp": lambda value: scalar(scalars.function("exp", value_of("exp", value))),
    "log": lambda value: scalar(scalars.function("log", value_of("log", value))),
    "min": smaller,
    "max": larger,
}


def geometry(name: str) -> Scalar:
    return scalars.of_atom(scalars.Atom("geometry", name))


def applied(name: str) -> Scalar:
    return scalars.of_atom(scalars.Atom("applied", name))


WALL_ONLY = ("normal_x", "normal_z", "height")
CONSTANTS = {
    "R": scalar(scalars.RADIUS),
    "gphi": Tensor((ZERO, INVERSE_RADIUS, ZERO)),
    "eR": Tensor((ONE, ZERO, ZERO)),
    "ephi": Tensor((ZERO, ONE, ZERO)),
    "eZ": Tensor((ZERO, ZERO, ONE)),
    "I": Tensor(tuple(ONE if i == j else ZERO for i in AXES for j in AXES)),
    "normal": Tensor((geometry("normal_x"), ZERO, geometry("normal_z"))),
    "Z": scalar(geometry("z")),
    **{name: scalar(geometry(name)) for name in ("height", "plasma", "conductor")},
    **{name: scalar(applied(name)) for name in ("coil_flux", "cos_phi", "sin_phi")},
    **{name: Tensor(tuple(applied(f"{name}{axis}") for axis in AXES)) for name in ("coil_field", "coil_wave")},
}
