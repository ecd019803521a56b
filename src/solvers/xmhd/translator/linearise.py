"""Splits a form into routines: point functions for the residual, the Jacobian and the measures."""

from collections.abc import Iterator
from dataclasses import dataclass

import scalars
from reader import REGIONS, Form
from scalars import Atom, Scalar

WEIGHT, STATE_WEIGHT, RATE_WEIGHT = (Atom("weight", name) for name in ("weight", "state_weight", "rate_weight"))


@dataclass
class Result:
    """One number at a point. It multiplies `test` and, in a Jacobian, `trial`."""

    value: Scalar
    test: Atom | None = None
    trial: Atom | None = None


@dataclass
class Routine:
    purpose: str  # as `Purpose` in forms/form.hpp
    title: str
    results: list[Result]


def weighted(weight: Atom, value: Scalar) -> Scalar:
    return scalars.multiply(scalars.of_atom(weight), value)


def jacobian(fluxes: dict[Atom, Scalar], unknown: str) -> Iterator[Result]:
    """Trial operators come first in the order, since the tests share the derivatives with respect to each."""
    atoms = {atom for flux in fluxes.values() for atom in flux.node.atoms if atom.kind in ("state", "rate")}
    for trial in sorted({atom._replace(kind="state") for atom in atoms if atom.name == unknown}):
        for test, flux in fluxes.items():
            value = scalars.add(
                weighted(STATE_WEIGHT, scalars.partial(trial)(flux)),
                weighted(RATE_WEIGHT, scalars.partial(trial._replace(kind="rate"))(flux)),
            )
            if value.factor:
                yield Result(value, test, trial)


def routines(form: Form) -> list[Routine]:
    found = []
    for region in REGIONS:
        for equation in form.equations:
            integrand = scalars.add(*equation.integrands[region])
            tests = sorted(atom for atom in integrand.node.atoms if atom.kind == "test")
            fluxes = {test: flux for test in tests if (flux := scalars.partial(test)(integrand)).factor}
            residual = [Result(weighted(WEIGHT, flux), test) for test, flux in fluxes.items()]
            found.append(Routine(f"{region}_residual", equation.name, residual))
            found += [
                Routine(f"{region}_jacobian", f"{equation.name} by {unknown}", list(jacobian(fluxes, unknown)))
                for unknown in form.unknowns
            ]
    fields = [measure.value for measure in form.measures["field"]]
    found.append(Routine("field", "fields", [Result(value) for value in fields]))
    found.append(Routine("mode_field", "their changes", [Result(scalars.variation("rate")(value)) for value in fields]))
    for kind in ("integral", "mode_integral"):
        found.append(Routine(kind, kind, [Result(weighted(WEIGHT, item.value)) for item in form.measures[kind]]))
    return [routine for routine in found if routine.results]
