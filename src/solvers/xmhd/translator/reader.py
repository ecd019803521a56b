"""Reads a form file. docs/xmhd-forms.md describes the language."""

import ast
import difflib
import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import scalars
import tensors
from scalars import Atom, FormError, Scalar
from tensors import Tensor

MOST_DERIVATIVES = 2
REGIONS = ("volume", "wall", "split_volume", "split_wall")
MEASURES = ("field", "integral", "mode_integral", "wall_integral")
SETTING = re.compile(
    r"(parameter|coefficient|source|switch)\s+(\w+)(\[3])?\s*(?:=\s*([^:>]+?))?\s*(?:>=\s*([-\d.e]+))?\s*(?::\s*(.+))?"
)


@dataclass
class Setting:
    kind: str
    name: str
    components: int
    default: str
    least: str | None
    help: str  # empty for one that the program sets, and that is no key

    @property
    def atoms(self) -> list[Atom]:
        if self.components == 1:
            return [Atom(self.kind, self.name)]
        return [Atom(self.kind, f"{self.name}[{axis}]") for axis in ("R", "phi", "Z")]


@dataclass
class Equation:
    name: str
    tested: tuple[str, ...]
    integrands: dict[str, list[Scalar]] = field(default_factory=lambda: {region: [] for region in REGIONS})


@dataclass
class Measure:
    name: str
    unit: str
    value: Scalar


def statements(text: str) -> Iterator[tuple[int, str]]:
    """Each with its first line. One goes on over the next line while a bracket is open."""
    pending, first = "", 0
    for number, line in enumerate(text.splitlines(), 1):
        first = first if pending else number
        pending = f"{pending} {line.partition('#')[0].strip()}".strip()
        if pending and pending.count("(") <= pending.count(")"):
            yield first, pending
            pending = ""
    if pending:
        yield first, pending


def check_derivatives(value: Scalar) -> None:
    for atom in sorted(value.node.atoms):
        r, phi, z = atom.order
        if max(r + z, phi) > MOST_DERIVATIVES:
            raise FormError(f"{atom} has too many derivatives: the element holds two poloidal and two toroidal ones")


class Form:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self.unknowns: list[str] = []
        self.settings: list[Setting] = []
        self.equations: list[Equation] = []
        self.measures: dict[str, list[Measure]] = {kind: [] for kind in MEASURES}
        self.conditions = ["torus", "three_d"]
        self.values = dict(tensors.CONSTANTS)
        self.functions = dict(tensors.FUNCTIONS)
        self.tests: dict[str, Tensor] = {}
        for line, statement in statements(path.read_text(encoding="utf-8-sig")):
            try:
                self.read(statement)
            except FormError as error:
                raise FormError(f"{path}:{line}: error: {error}") from None

    def read(self, statement: str) -> None:
        if found := re.fullmatch(r"unknown\s+([\w\s,]+)", statement):
            for name in re.findall(r"\w+", found[1]):
                self.define(name, tensors.scalar(scalars.of_atom(Atom("state", name))))
                self.unknowns.append(name)
        elif found := SETTING.fullmatch(statement):
            kind, name, is_vector, default, least, text = found.groups()
            self.add_setting(Setting(kind, name, 3 if is_vector else 1, default or "0", least, text or ""))
        elif found := re.fullmatch(r"equation\s+(\w+),\s*(\w+)\s*=\s*test\((.+?)(?:;(.+))?\):", statement):
            self.add_equation(found[1], found[2], found[3], tuple(re.findall(r"\w+", found[4] or found[3])))
        elif found := re.fullmatch(rf"({'|'.join(REGIONS)})(?:\(all\))?\s+(.+)", statement):
            self.add_integrand(found[1], found[2])
        elif found := re.fullmatch(rf"({'|'.join(MEASURES)})\s+(\w+)\s*(?:\[(.*)])?\s*=(.+)", statement):
            value = tensors.value_of(f"the {found[1]} {found[2]}", self.evaluate(found[4], {}))
            check_derivatives(value)
            self.measures[found[1]].append(Measure(found[2], found[3] or "", value))
        elif found := re.fullmatch(r"(\w+)\(([\w\s,]+)\)\s*=(.+)", statement):
            self.add_function(found[1], re.findall(r"\w+", found[2]), found[3])
        elif found := re.fullmatch(r"(\w+)\s*=(.+)", statement):
            self.define(found[1], self.evaluate(found[2], {}))
        else:
            raise FormError(f'cannot read "{statement[:60]}": it is no declaration, definition, equation or integrand')

    def define(self, name: str, value: Tensor) -> None:
        if name in self.values:
            raise FormError(f"{name} is defined twice")
        self.values[name] = value

    def add_setting(self, setting: Setting) -> None:
        if setting.components > 1 and setting.kind == "switch":
            raise FormError("a switch cannot be a vector")
        if any(other.name == setting.name for other in self.settings):
            raise FormError(f"{setting.name} is defined twice")
        if setting.kind != "switch":
            self.define(setting.name, Tensor(tuple(map(scalars.of_atom, setting.atoms))))
        self.settings.append(setting)

    def add_function(self, name: str, parameters: list[str], body: str) -> None:
        if name in self.functions:
            raise FormError(f"{name} is defined twice")

        def call(*arguments: Tensor) -> Tensor:
            if len(arguments) != len(parameters):
                raise FormError(f"{name} takes {len(parameters)} argument(s), not {len(arguments)}")
            return self.evaluate(body, dict(zip(parameters, arguments, strict=True)))

        self.functions[name] = call

    def add_equation(self, name: str, test: str, shape: str, tested: tuple[str, ...]) -> None:
        for unknown in tested:
            if unknown not in self.unknowns:
                raise FormError(f"{unknown} is not an unknown")
            if any(unknown in other.tested for other in self.equations):
                raise FormError(f"{unknown} has an equation already")
        self.tests = {test: self.evaluate(shape, {}).map(scalars.variation("test", tested))}
        self.equations.append(Equation(name, tested))

    def add_integrand(self, region: str, text: str) -> None:
        if not self.equations:
            raise FormError("an integrand must follow an equation")
        value = tensors.value_of("an integrand", self.evaluate(text, self.tests))
        if value.factor and scalars.test_degrees(value.node) != {1}:
            raise FormError(f"the integrand is not linear in the test function {next(iter(self.tests))}")
        if "volume" in region and any(atom.name in tensors.WALL_ONLY for atom in value.node.atoms):
            raise FormError("normal and height exist only on the wall")
        check_derivatives(value)
        self.equations[-1].integrands[region].append(value)

    def evaluate(self, text: str, local: dict[str, Tensor]) -> Tensor:
        try:
            tree = ast.parse(text.strip().replace("^", "**"), mode="eval").body
        except SyntaxError as error:
            raise FormError(f"the expression is malformed: {error.msg}") from None
        return self.value(tree, self.values | local)

    def value(self, tree: ast.expr, names: dict[str, Tensor]) -> Tensor:
        match tree:
            case ast.Constant(value=int() | float() as number):
                return tensors.scalar(scalars.number(Fraction(str(number))))
            case ast.Name(id=name):
                return look_up(name, names, "name")
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self.value(operand, names)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return tensors.add(*self.summands(tree, names))
            case ast.BinOp(left=left, op=ast.Mult() | ast.Div() | ast.Pow() as operator, right=right):
                operations = {"Mult": tensors.multiply, "Div": tensors.divide, "Pow": tensors.power}
                return operations[type(operator).__name__](self.value(left, names), self.value(right, names))
            case ast.Call(func=ast.Name(id="when"), args=[ast.Name(id=condition), *rest]) if len(rest) in (1, 2):
                return self.choose(condition, *(self.value(item, names) for item in rest))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return call(name, look_up(name, self.functions, "function"), [self.value(a, names) for a in arguments])
        raise FormError(f'cannot read "{ast.unparse(tree)}"')

    def summands(self, tree: ast.expr, names: dict[str, Tensor]) -> list[Tensor]:
        if not (isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub)):
            return [self.value(tree, names)]
        last = self.value(tree.right, names)
        return [*self.summands(tree.left, names), -last if isinstance(tree.op, ast.Sub) else last]

    def choose(self, condition: str, value: Tensor, otherwise: Tensor | None = None) -> Tensor:
        known = [*self.conditions, *self.unknowns, *(setting.name for setting in self.settings)]
        look_up(condition, dict.fromkeys(known), "condition")
        if condition not in self.conditions:
            self.conditions.append(condition)
        other = tensors.require("the last value of when", otherwise or value.times(scalars.ZERO), value.rank)
        return Tensor(tuple(scalars.when(condition, a, b) for a, b in zip(value.items, other.items, strict=True)))


def look_up[T](name: str, known: dict[str, T], what: str) -> T:
    if name not in known:
        close = difflib.get_close_matches(name, known, 1)
        raise FormError(f'unknown {what} "{name}"' + (f'; did you mean "{close[0]}"?' if close else ""))
    return known[name]


def call(name: str, function: Callable[..., Tensor], arguments: list[Tensor]) -> Tensor:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        raise FormError(f"{name} does not take {len(arguments)} argument(s)") from None
    return function(*arguments)
