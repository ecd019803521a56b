import pytest

from support.cases import imbalance
from support.program import ROOT

EXAMPLES = sorted(path.stem for path in (ROOT / "examples/amr").glob("*.toml"))
CLOSED = {"sedov", "sod", "sound", "kelvin_helmholtz", "orszag_tang"}
SMALLER = {
    "star_in_a_box": 8,
    "solar_convection": 4,
    "orszag_tang": 16,
    "shell": 8,
    "reionisation": 8,
    "polytrope": 16,
    "stromgren": 8,
    "pancake": 16,
    "binary": 16,
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_copied_checked_and_run(flumen, name):
    assert f"amr/{name}" in flumen("new")
    flumen("new", f"amr/{name}")
    assert "no errors" in flumen("check", f"{name}.toml")
    run = flumen.run(f"{name}.toml", {"time.steps": 200} | ({"constants.n": SMALLER[name]} if name in SMALLER else {}))
    assert run.summary["status"] == "finished"
    assert run.summary["results"]["floored_cells"] == 0
    if name in ("star_in_a_box", "solar_convection", "convection_onset", "shell"):
        assert max(imbalance(run, "mass"), imbalance(run, "energy")) < 1e-12
    if name in CLOSED:
        assert max(run.drift("mass"), run.drift("energy")) < 1e-12
