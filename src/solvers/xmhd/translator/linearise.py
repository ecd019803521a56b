"""Splits a form into routines: point functions for the residual, the Jacobian and the measures."""

from collections.abc import Iterator
from dataclasses import dataclass

import scalars
from reader import REGIONS, Form
from scalars import Atom, Scalar
from tensors import CONSTANTS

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


def coil_change(value: Scalar) -> Scalar:
    """In a linear run, the first-order effect of the coils that vary along φ."""
    slopes = (scalars.partial(Atom("applied", f"coil_field{axis}"))(value) for axis in range(3))
    return scalars.add(*map(scalars.multiply, slopes, CONSTANTS["coil_wave"].items))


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
            residual = [
                Result(weighted(WEIGHT, scalars.add(flux, coil_change(flux))), test) for test, flux in fluxes.items()
            ]
            # A split step solves each equation for its own unknowns, and other runs do not pay for its terms.
            place = region.removeprefix("split_")
            varied = tuple(form.unknowns) if place == region else equation.tested
            title = equation.name if place == region else f"{equation.name} (split)"
            found.append(Routine(f"{place}_residual", title, residual))
            found += [
                Routine(f"{place}_jacobian", f"{title} by {unknown}", list(jacobian(fluxes, unknown)))
                for unknown in varied
            ]
    fields = [measure.value for measure in form.measures["field"]]
    found.append(Routine("field", "fields", [Result(value) for value in fields]))
    changes = [Result(scalars.add(scalars.variation("rate")(value), coil_change(value))) for value in fields]
    found.append(Routine("mode_field", "their changes", changes))
    for kind in ("integral", "mode_integral", "wall_integral"):
        found.append(Routine(kind, kind, [Result(weighted(WEIGHT, item.value)) for item in form.measures[kind]]))
    return [routine for routine in found if routine.results]
