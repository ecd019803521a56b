"""Scalar expressions as a graph in which equal subexpressions are one node, and their derivatives.

What is linear in the fields, with powers of R for coefficients, is kept expanded, so that it cancels exactly: that
is how third derivatives leave curl B. Products of fields stay unexpanded, which keeps the generated code short.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import count
from typing import NamedTuple


class FormError(Exception):
    """A mistake in a form. The reader adds the file and line."""


class Atom(NamedTuple):
    """A number that a point function reads. `order` counts the derivatives along R, φ and Z."""

    kind: str  # state, rate, test, parameter, coefficient, source, geometry or applied
    name: str
    order: tuple[int, int, int] = (0, 0, 0)

    def __str__(self) -> str:
        suffix = "".join(axis * n for axis, n in zip(("R", "phi", "Z"), self.order, strict=True))
        name = {"rate": f"dt({self.name})", "test": f"test({self.name})"}.get(self.kind, self.name)
        return f"{name}_{suffix}" if suffix else name


NO_ATOM = Atom("", "")


class Monomial(NamedTuple):
    """atom · R^power, times dR/dx if `curved`: that is 1 in a torus and 0 in a slab, where R = 1."""

    atom: Atom = NO_ATOM
    power: int = 0
    curved: bool = False


Weights = tuple[tuple[Monomial, Fraction], ...]
_numbers = count()


@dataclass(eq=False, frozen=True)
class Node:
    operation: str  # linear, sum, product, power, exp, log, when or select
    operands: tuple["Scalar", ...]
    weights: Weights  # of a linear node
    detail: str  # an exponent, or the name of a condition
    atoms: frozenset[Atom]
    number: int = field(default_factory=lambda: next(_numbers))


class Scalar(NamedTuple):
    """A rational factor stands apart, so that x, -x and 2x share a node."""

    factor: Fraction
    node: Node


@cache
def _node(operation: str, operands: tuple[Scalar, ...], weights: Weights, detail: str) -> Node:
    atoms = frozenset(monomial.atom for monomial, _ in weights) - {NO_ATOM}
    return Node(operation, operands, weights, detail, atoms.union(*(operand.node.atoms for operand in operands)))


def _apply(operation: str, *operands: Scalar, detail: str = "") -> Scalar:
    return Scalar(Fraction(1), _node(operation, operands, (), detail))


UNIT = _node("linear", (), ((Monomial(), Fraction(1)),), "")


def number(value: Fraction | int) -> Scalar:
    return Scalar(Fraction(value), UNIT)


ZERO, ONE = number(0), number(1)


def scaled(value: Scalar, factor: Fraction | int) -> Scalar:
    return Scalar(value.factor * factor, value.node) if value.factor and factor else ZERO


def linear(terms: Iterable[tuple[Monomial, Fraction]]) -> Scalar:
    sums: dict[Monomial, Fraction] = {}
    for monomial, weight in terms:
        sums[monomial] = sums.get(monomial, 0) + weight
    kept = sorted(item for item in sums.items() if item[1])
    if not kept:
        return ZERO
    lead = kept[0][1]
    return Scalar(lead, _node("linear", (), tuple((monomial, weight / lead) for monomial, weight in kept), ""))


def of_monomial(monomial: Monomial) -> Scalar:
    return linear([(monomial, Fraction(1))])


def of_atom(atom: Atom) -> Scalar:
    return of_monomial(Monomial(atom))


RADIUS = of_monomial(Monomial(power=1))
INVERSE_RADIUS = of_monomial(Monomial(power=-1))
CURVATURE = of_monomial(Monomial(power=-1, curved=True))


def add(*values: Scalar) -> Scalar:
    if all(value.node.operation == "linear" for value in values):
        return linear((monomial, weight * factor) for factor, node in values for monomial, weight in node.weights)
    sums: dict[Node, Fraction] = {}
    for factor, node in values:
        sums[node] = sums.get(node, 0) + factor
    kept = sorted((Scalar(factor, node) for node, factor in sums.items() if factor), key=lambda v: v.node.number)
    if len(kept) < 2:
        return kept[0] if kept else ZERO
    lead = kept[0].factor
    return scaled(_apply("sum", *(scaled(value, 1 / lead) for value in kept)), lead)


def subtract(left: Scalar, right: Scalar) -> Scalar:
    return add(left, scaled(right, -1))


def multiply(left: Scalar, right: Scalar) -> Scalar:
    factor = left.factor * right.factor
    first, second = sorted((left.node, right.node), key=lambda node: node.number)
    if not factor or first is UNIT:
        return scaled(Scalar(Fraction(1), second), factor)
    if first.weights and second.weights and not (first.atoms and second.atoms):
        return linear(
            (Monomial(max(a.atom, b.atom), a.power + b.power, a.curved or b.curved), factor * u * v)
            for a, u in first.weights
            for b, v in second.weights
        )
    return scaled(_apply("product", Scalar(Fraction(1), first), Scalar(Fraction(1), second)), factor)


def power(base: Scalar, exponent: Fraction) -> Scalar:
    if not base.factor and exponent < 0:
        raise FormError("division by zero")
    if exponent.denominator != 1:
        return _apply("power", base, detail=str(exponent))
    if exponent >= 0:
        return multiply(base, power(base, exponent - 1)) if exponent else ONE
    if exponent < -1:
        return power(power(base, Fraction(-1)), -exponent)
    if len(base.node.weights) == 1 and not base.node.atoms and not base.node.weights[0][0].curved:
        return scaled(of_monomial(Monomial(power=-base.node.weights[0][0].power)), 1 / base.factor)
    return scaled(_apply("power", Scalar(Fraction(1), base.node), detail="-1"), 1 / base.factor)


def function(name: str, argument: Scalar) -> Scalar:
    return _apply(name, argument)


def when(condition: str, value: Scalar, otherwise: Scalar = ZERO) -> Scalar:
    if value == otherwise:
        return value
    if not otherwise.factor:
        return scaled(_apply("when", Scalar(Fraction(1), value.node), ZERO, detail=condition), value.factor)
    return _apply("when", value, otherwise, detail=condition)


def select(left: Scalar, right: Scalar, if_less: Scalar, otherwise: Scalar) -> Scalar:
    return if_less if if_less == otherwise else _apply("select", left, right, if_less, otherwise)


class Derivation:
    """Extends a rule for monomials to all expressions, by the chain rule."""

    def __init__(self, rule: Callable[[Monomial], Scalar], only: Atom | None = None) -> None:
        self.rule = rule
        self.only = only
        self.known: dict[Node, Scalar] = {}

    def __call__(self, value: Scalar) -> Scalar:
        if self.only is not None and self.only not in value.node.atoms:
            return ZERO
        if value.node not in self.known:
            self.known[value.node] = self._derive(value.node)
        return scaled(self.known[value.node], value.factor)

    def _derive(self, node: Node) -> Scalar:
        operands = node.operands
        match node.operation:
            case "linear":
                return add(*(scaled(self.rule(monomial), weight) for monomial, weight in node.weights))
            case "sum":
                return add(*map(self, operands))
            case "product":
                return add(multiply(self(operands[0]), operands[1]), multiply(operands[0], self(operands[1])))
            case "when":
                return when(node.detail, self(operands[0]), self(operands[1]))
            case "select":
                return select(operands[0], operands[1], self(operands[2]), self(operands[3]))
            case "power":
                exponent = Fraction(node.detail)
                slope = scaled(power(operands[0], exponent - 1), exponent)
            case "exp":
                slope = Scalar(Fraction(1), node)
            case _:
                slope = power(operands[0], Fraction(-1))
        return multiply(slope, self(operands[0]))


@cache
def partial(atom: Atom) -> Derivation:
    return Derivation(lambda m: of_monomial(m._replace(atom=NO_ATOM)) if m.atom == atom else ZERO, atom)


@cache
def along(axis: int) -> Derivation:
    """∂/∂R, ∂/∂φ or ∂/∂Z."""

    def rule(monomial: Monomial) -> Scalar:
        atom = monomial.atom
        terms = [(Monomial(atom, monomial.power - 1, True), Fraction(monomial.power))] if axis == 0 else []
        if atom.kind in ("state", "rate", "test"):
            r, phi, z = (n + (which == axis) for which, n in enumerate(atom.order))
            terms.append((monomial._replace(atom=atom._replace(order=(r, phi, z))), Fraction(1)))
        elif atom.kind not in ("", "parameter"):
            raise FormError(f"{atom.name} is known only at points, so it has no derivative; integrate by parts")
        return linear(terms)

    return Derivation(rule)


@cache
def variation(kind: str, names: tuple[str, ...] | None = None) -> Derivation:
    """The change of an expression when the unknowns, or those named, change by atoms of another kind."""

    def rule(monomial: Monomial) -> Scalar:
        atom = monomial.atom
        if atom.kind == "rate":
            raise FormError("a time derivative cannot be differentiated again, or serve as a test function")
        if atom.kind != "state" or (names is not None and atom.name not in names):
            return ZERO
        return of_monomial(monomial._replace(atom=atom._replace(kind=kind)))

    return Derivation(rule)


def walk(values: Iterable[Scalar], seen: set[Node]) -> Iterator[Node]:
    """The nodes that are not yet in `seen`, each after its operands."""
    for _, node in values:
        if node not in seen:
            seen.add(node)
            yield from walk(node.operands, seen)
            yield node


@cache
def test_degrees(node: Node) -> frozenset[int]:
    """The powers in which test functions appear; 2 also stands for any that is higher or not whole."""
    if node.operation == "linear":
        return frozenset(int(monomial.atom.kind == "test") for monomial, _ in node.weights)
    parts = [test_degrees(operand.node) if operand.factor else frozenset() for operand in node.operands]
    if node.operation == "product":
        return frozenset(min(a + b, 2) for a in parts[0] for b in parts[1])
    arguments = {"sum": 0, "when": 0, "select": 2}.get(node.operation, 1)
    if any(part - {0} for part in parts[:arguments]):
        return frozenset({2})
    return frozenset[int]().union(*parts[arguments:]) or frozenset({0})


Needs = frozenset[frozenset[str]]


@cache
def needs(node: Node) -> Needs:
    """The node is zero unless all conditions in one of these sets hold."""
    parts = [needs(operand.node) if operand.factor else Needs() for operand in node.operands]
    match node.operation:
        case "linear":
            options = {
                frozenset(["torus"] * m.curved + ["three_d"] * (m.atom.kind != "test" and m.atom.order[1] > 0))
                for m, _ in node.weights
            }
        case "product":
            options = {a | b for a in parts[0] for b in parts[1]}
        case "sum":
            options = {option for part in parts for option in part}
        case "when":
            options = {option | {node.detail} for option in parts[0]} | set(parts[1])
        case "select":
            options = set(parts[2] | parts[3])
        case _:
            options = {frozenset()}
    return frozenset(option for option in options if not any(other < option for other in options))
