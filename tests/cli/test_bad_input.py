import pytest

from support.program import example

SOD = example("sod").read_text()


def line_of(text):
    return SOD[: SOD.index(text)].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("gamma = 1.4", "gama = 1.4", 'unknown key "hydro.gama"; did you mean "gamma"?'),
        ("[hydro]", "[hidro]", 'unknown key "hidro"; did you mean "hydro"?'),
        ("gamma = 1.4", "gamma = true", "hydro.gamma must be a number or a formula, not true"),
        ("gamma = 1.4", "gamma = 0.9", "hydro.gamma must be above 1"),
        ("gamma = 1.4", "gamma = nan", "hydro.gamma must be finite"),
        ("gamma = 1.4", "gamma = 1,4", "not valid TOML"),
        ("gamma = 1.4", 'gamma = "1,4"', "the decimal mark is a point"),
        ("levels = 2", "levels = 1.5", "mesh.levels must be a whole number"),
        ("levels = 2", "levels = 21", "at most 20"),
        ("[128, 32]", "[126, 32]", "the next above 126 is 128"),
        ("[128, 32]", "[1048576, 1048576]", "too large for memory"),
        ("[1.0, 0.25]", "[1.0, 0.25, 1]", "mesh.upper needs 2 numbers"),
        ('"outflow"', '"outflw"', 'did you mean "outflow"?'),
        ('"outflow"', '["outflow", "periodic"]', "periodic at only one end"),
        ("x < jump ? 1 : 0.125", "x < jmp ? 1 : 0.125", 'unknown name "jmp"; did you mean "jump"?'),
        ("x < jump ? 1 : 0.125", "(x + 1", "initial.density: bad formula"),
        ("x < jump ? 1 : 0.125", "x = 1", '"=="'),
        ("x < jump ? 1 : 0.125", "1 + x**2", "a^b"),
        ("x < jump ? 1 : 0.125", "x < jump ? 1 : -0.125", "initial.density is -0.125 at (0.503906, 0.00390625)"),
        ('"x < jump ? 1 : 0.1"', '"sqrt(0.9 - x)"', "initial.pressure is NaN"),
        ('"x < jump ? 1 : 0.1"', '{ file = "absent.csv" }', "absent.csv: cannot be read"),
        ("jump = 0.5", 'jump = "2 * jump"', "depends on itself"),
        ('"30min"', '"30 parsec"', "checkpoint.every must be a duration"),
        ("[0.8, 0.1]", "[0.8, 0.3]", "outside the domain"),
        ('"plateau"', '"<b>,"', "probe.name must be up to 64 letters"),
        ('"amr"', '"arm"', 'no solver "arm"'),
    ],
)
def test_run_and_check_name_the_file_the_line_and_the_cause(flumen, old, new, cause):
    case = flumen.write("case.toml", SOD.replace(old, new))
    for errors in (flumen.refusal(case), flumen("check", case, status=2)):
        assert errors.startswith(f"case.toml:{line_of(old)}: ")
        assert cause in errors


def test_every_error_is_listed_once_on_any_rank_count(flumen):
    case = flumen.write("case.toml", SOD.replace("gamma", "gama").replace("end = 0.2", "end = -1"))
    errors = flumen.refusal(case, ranks=3)
    assert errors.count("hydro.gama") == errors.count("time.end") == 1


def test_an_error_that_only_one_rank_meets_ends_them_all(flumen):
    errors = flumen.refusal(example("sod"), {"initial.density": "x > 0.99 && y > 0.24 ? -1 : 1"}, ranks=3)
    assert errors.count("initial.density is -1") == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"constants.jmp": 1}, 'no constant "jmp"; did you mean "jump"?'),
        ({"probe.plateu.at": [0, 0]}, 'did you mean "plateau"?'),
        ({"hydro.riemann": "roe"}, "one of hllc, hll"),
        ({"refine.where": "x"}, "refine.where has no effect"),
        ({"boundary": {"name": "inlet"}}, "mesh.boundary does not name it"),
        ({"boundary": {"name": "inlet", "density": -1}, "mesh.boundary": "inlet"}, "not above zero"),
        ({"time": {}}, "time.end is missing"),
        ({"output.fields": ["densty"]}, 'did you mean "density"?'),
        ({"output": [{}, {}]}, "used twice"),
        ({"scalar.name": "density"}, "already the name of a field"),
        ({"initial.velocity": [1e9, 0]}, "hydro.dual_energy"),
    ],
)
def test_bad_overrides(flumen, settings, cause):
    assert cause in flumen.refusal(example("sod"), settings)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_first_refinement_that_does_not_fit_is_bad_input(flumen, ranks):
    everywhere = {"mesh.levels": 12, "refine": {"criterion": "region", "where": 1}}
    errors = flumen.refusal(example("sod"), everywhere, ranks=ranks, environment={"FLUMEN_MEMORY_GB": "0.05"})
    assert "mesh.levels: the mesh is too large for memory" in errors


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["walk"],
        ["run"],
        ["run", "absent.toml"],
        ["resume", "."],
        ["info", "."],
        ["new", "x"],
        ["keys", "x"],
        ["replay", "x"],
        ["bench", "x"],
    ],
)
def test_bad_command_lines(flumen, arguments):
    assert flumen(*arguments, status=2)
