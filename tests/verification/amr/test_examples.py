import pytest

from support.program import ROOT

EXAMPLES = sorted(path.stem for path in (ROOT / "examples/amr").glob("*.toml"))
CLOSED = {"sedov", "sod", "sound", "kelvin_helmholtz"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_copied_checked_and_run(flumen, name):
    assert f"amr/{name}" in flumen("new")
    flumen("new", f"amr/{name}")
    assert "no errors" in flumen("check", f"{name}.toml")
    run = flumen.run(f"{name}.toml", {"time.steps": 200})
    assert run.summary["status"] == "finished"
    assert run.series["floored_cells"][-1] == 0
    if name in CLOSED:
        assert max(run.drift("mass"), run.drift("energy")) < 1e-12
