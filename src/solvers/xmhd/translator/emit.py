"""Writes routines as C++ point functions, as the tables of forms/form.hpp, and as a listing for people."""

import json
from collections.abc import Iterable
from fractions import Fraction

import scalars
from linearise import Result, Routine
from reader import Form, Setting
from scalars import NO_ATOM, Atom, Monomial, Node, Scalar

POLOIDAL = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
# As `Geometry` in element/patches.hpp, and `Applied` in assembly/applied.hpp.
GEOMETRY = ["x", "z", "weight", "normal_x", "normal_z", "height", "plasma", "conductor"]
APPLIED = [f"coil_{part}{axis}" for part in ("field", "wave") for axis in range(3)]
APPLIED += ["coil_flux", "cos_phi", "sin_phi"]


def braces(items: Iterable[object], separator: str = ", ") -> str:
    return "{" + separator.join(map(str, items)) + "}"


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def times(factor: Fraction, name: str) -> str:
    return name if factor == 1 else f"-{name}" if factor == -1 else f"{float(factor)!r} * {name}"


def total(terms: Iterable[str]) -> str:
    return " + ".join(terms).replace("+ -", "- ")


class Translation:
    def __init__(self, form: Form, routines: list[Routine], first_routine: int) -> None:
        self.form = form
        self.routines = routines
        self.first_routine = first_routine
        self.parameters = [atom for item in form.settings if item.kind == "parameter" for atom in item.atoms]
        self.givens = [atom for item in form.settings if item.kind in ("coefficient", "source") for atom in item.atoms]
        atoms = {atom for routine in routines for result in routine.results for atom in result.value.node.atoms}
        self.inputs = [Atom("geometry", "x"), Atom("geometry", "weight")]
        self.inputs += sorted(atom for atom in atoms if atom.kind not in ("parameter", "weight"))

    def code(self) -> str:
        return "".join(self.function(number, routine) for number, routine in enumerate(self.routines))

    def function(self, number: int, routine: Routine) -> str:
        body = Body(self)
        seen: set[Node] = set()
        for index, result in enumerate(routine.results):
            for node in scalars.walk([result.value], seen):
                body.define(node)
            body.lines.append(f"at.store({index}, {body.of(result.value)});")
        return (
            f"// {self.form.name}, {routine.purpose}: {routine.title}\n"
            f"FLUMEN_ROUTINE void routine_{self.first_routine + number}(const Point at) {{\n"
            + "".join(f"    {line}\n" for line in body.lines)
            + "}\n\n"
        )

    def factor(self, atom: Atom | None) -> str:
        if atom is None:
            return "{}"
        r, phi, z = atom.order
        return braces([self.form.unknowns.index(atom.name), POLOIDAL.index((r, z)), phi])

    def input(self, atom: Atom) -> str:
        if atom.kind in ("state", "rate"):
            return braces([f"Input::{atom.kind}", self.factor(atom)])
        names = {"geometry": GEOMETRY, "applied": APPLIED}.get(atom.kind)
        index = names.index(atom.name) if names else self.givens.index(atom)
        return braces([f"Input::{atom.kind}", braces([index])])

    def result(self, result: Result) -> str:
        options = scalars.needs(result.value.node) if result.value.factor else []
        masks = sorted(sum(1 << self.form.conditions.index(name) for name in option) for option in options)
        return braces([self.factor(result.test), self.factor(result.trial), braces(masks)])

    def routine(self, number: int, routine: Routine) -> str:
        atoms = {atom for result in routine.results for atom in result.value.node.atoms}
        inputs = [index for index, atom in enumerate(self.inputs) if index < 2 or atom in atoms]
        results = braces(map(self.result, routine.results))
        return braces([self.first_routine + number, f"Purpose::{routine.purpose}", braces(inputs), results])

    def setting(self, setting: Setting) -> str:
        rows = set()
        for routine in self.routines:
            for result in routine.results if routine.purpose.endswith("residual") else []:
                conditions = {node.detail for node in scalars.walk([result.value], set())}
                if result.test and (setting.name in conditions or result.value.node.atoms & set(setting.atoms)):
                    rows.add(self.form.unknowns.index(result.test.name))
        places = self.parameters if setting.kind == "parameter" else self.givens
        first = -1 if setting.kind == "switch" else places.index(setting.atoms[0])
        kind = "flag" if setting.kind == "switch" else setting.kind
        texts = map(quoted, (setting.name, setting.default, setting.help))
        least = setting.least or "-unbounded"
        return braces([f"Setting::{kind}", *texts, least, first, setting.components, sum(1 << row for row in rows)])

    def tables(self) -> str:
        form, apart = self.form, ",\n         "
        members = [
            braces(map(quoted, form.unknowns)),
            braces(map(quoted, form.conditions)),
            braces(map(self.setting, form.settings), apart),
            braces(map(self.input, self.inputs), apart),
            braces((self.routine(number, routine) for number, routine in enumerate(self.routines)), apart),
            *(braces(braces([quoted(m.name), quoted(m.unit)]) for m in items) for items in form.measures.values()),
        ]
        return (
            f"const Form& {form.name}_form() {{\n    static const Form form{braces(members, apart)};\n"
            "    return form;\n}\n\n"
        )

    def listing(self) -> str:
        lines = []
        for routine in self.routines:
            terms = [result for result in routine.results if result.test]
            lines += [f"{self.form.name}, {routine.purpose}: {routine.title}"] if terms else []
            for term in terms:
                options = sorted(" and ".join(sorted(option)) for option in scalars.needs(term.value.node))
                condition = f"  if {' or '.join(options)}" if all(options) else ""
                names = sorted({atom.name for atom in term.value.node.atoms if atom.kind != "weight"})
                lines.append(f"    {term.test!s:<18} {term.trial or ''!s:<14} C({', '.join(names)}){condition}")
        return "\n".join(lines) + "\n"


class Body:
    """The statements of one function, with each value computed once."""

    def __init__(self, translation: Translation) -> None:
        self.translation = translation
        self.lines: list[str] = []
        self.names: dict[str, str] = {}
        self.nodes: dict[Node, str] = {}

    def name(self, expression: str) -> str:
        if expression.isidentifier():
            return expression
        if expression not in self.names:
            self.names[expression] = f"t{len(self.names)}"
            self.lines.append(f"const Pack {self.names[expression]} = {expression};")
        return self.names[expression]

    def of(self, value: Scalar) -> str:
        if value.node is scalars.UNIT:
            return f"spread({float(value.factor)!r})"
        return times(value.factor, self.nodes[value.node])

    def atom(self, atom: Atom) -> str:
        if atom.kind == "parameter":
            return self.name(f"at.parameter({self.translation.parameters.index(atom)})")
        if atom.kind == "weight":
            weight = self.name("at.input(1)")
            return weight if atom.name == "weight" else self.name(f"at.{atom.name}() * {weight}")
        return self.name(f"at.input({self.translation.inputs.index(atom)})")

    def radius(self, power: int) -> str:
        if abs(power) > 1:
            sign = power // abs(power)
            return self.name(f"{self.radius(power - sign)} * {self.radius(sign)}")
        return self.name("at.radius()" if power == 1 else f"inverse({self.radius(1)})")

    def monomial(self, monomial: Monomial, weight: Fraction) -> str:
        factors = [self.radius(monomial.power)] if monomial.power else []
        if monomial.curved:
            factors = [self.name(f"at.when(0, {factors[0] if factors else 'spread(1)'}, spread(0))")]
        if monomial.atom != NO_ATOM:
            factors.append(self.atom(monomial.atom))
        return times(weight, " * ".join(factors)) if factors else f"spread({float(weight)!r})"

    def define(self, node: Node) -> None:
        if node is scalars.UNIT:
            return
        operands = [self.of(operand) for operand in node.operands]
        match node.operation:
            case "linear":
                expression = total(self.monomial(*term) for term in node.weights)
            case "sum":
                expression = total(operands)
            case "product":
                expression = " * ".join(operands)
            case "power" if node.detail == "-1":
                expression = f"inverse({operands[0]})"
            case "power" if Fraction(node.detail).denominator == 2:
                root = self.name(f"root({operands[0]})")
                halves = Fraction(node.detail).numerator
                expression = " * ".join([root if halves > 0 else self.name(f"inverse({root})")] * abs(halves))
            case "power":
                expression = f"exp_of({float(Fraction(node.detail))!r} * log_of({operands[0]}))"
            case "when":
                expression = f"at.when({self.translation.form.conditions.index(node.detail)}, {', '.join(operands)})"
            case "select":
                expression = "{} < {} ? {} : {}".format(*operands)
            case _:
                expression = f"{node.operation}_of({operands[0]})"
        self.nodes[node] = self.name(expression)
