import tomllib

import numpy as np
import pytest

from support.les import read_table
from support.program import reference_file

FARM = "les/windio/IEA37_case_study_1_2_wind_farm.yaml"


def test_a_farm_becomes_disks_in_its_layout(flumen):
    notes = flumen("import", reference_file(FARM), "-o", "farm.toml")
    assert "power curve" in notes
    layout = read_table(flumen.folder / "farm_layout.csv")
    radii = np.hypot(layout["x"] - layout["x"][0], layout["y"] - layout["y"][0])
    assert radii == pytest.approx([0] + [650] * 5 + [1300] * 10, abs=0.01)
    assert tomllib.loads((flumen.folder / "farm.toml").read_text())["disks"][0]["thrust_coefficient"] == pytest.approx(
        2
    )
    series = flumen.run("farm.toml", {"time.steps": 2, "output.enabled": False}).series
    assert series["turbine_16.velocity"][-1] == pytest.approx(8, rel=0.2)


def test_a_turbine_in_another_file_is_followed(flumen):
    farm, turbine = reference_file(FARM).read_text().split("turbines:")
    flumen.write("type.yaml", turbine)
    flumen("import", flumen.write("farm.YAML", farm + "turbines: !include type.yaml\n"))
    assert "diameter = 130" in (flumen.folder / "farm.toml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("hub_height: 110.0", "hub_height: 110,0", "farm.yaml:24: expected a number"),
        ("rotor_diameter", "diameter", "rotor_diameter is missing here"),
        ("650., ", "", "15 values of x and 16 of y"),
        ("100.0]", "100.0", "farm.yaml:"),
        ("turbines:\n", "turbines: !include farm.yaml\nother:\n", "is missing here"),
    ],
)
def test_a_damaged_file_is_named(flumen, old, new, cause):
    assert cause in flumen(
        "import", flumen.write("farm.yaml", reference_file(FARM).read_text().replace(old, new)), status=2
    )


def test_the_15_megawatt_turbine_has_its_thrust_and_its_blade(flumen):
    """In the first step nothing is induced yet, so momentum theory's Ct of 0.8 is exceeded."""
    flumen("import", reference_file("les/windio/IEA-15-240-RWT.yaml"), "-o", "iea.toml")
    blade = read_table(flumen.folder / "iea_blade.csv")
    assert np.trapezoid(blade["mass"], blade["radius"]) == pytest.approx(67e3, rel=0.03)
    assert blade["flap_stiffness"][25] < blade["edge_stiffness"][25]
    run = flumen.run(
        "iea.toml", {"mesh.cells": [48, 32, 24], "time": {"end": 6}, "averages": {}, "output.enabled": False}
    )
    assert 0.8 < run.series["turbine.thrust"][-1] / (0.5 * 1.225 * np.pi * 120.97**2 * 8**2) < 1.5
    assert 5 < run.series["turbine.tip_flap"][-1] < 20
