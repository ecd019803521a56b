import numpy as np
import pytest

from support.les import FREE, Image, difference, run_case


def test_a_driven_wave_is_carried_at_third_order(flumen):
    """v = exp(-nu t) sin(x - X(t)), in a wind that a force of cos(t) speeds up."""
    errors = []
    for steps in (20, 40):
        case = FREE | {"fluid": {"viscosity": 0.1}, "initial": {"velocity": [1, "sin(x)", 0]}}
        case |= {"forcing": {"mean": ["cos(t)", 0]}, "time": {"scheme": "rk3", "end": 3, "dt": 3 / steps}}
        image = Image(run_case(flumen, [8, 2, 2], [2 * np.pi, 9, 9], **case))
        errors.append(difference(image["v"], np.exp(-0.3) * np.sin(image.x - 4 + np.cos(3))))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(3, abs=0.15)


def test_an_internal_wave_keeps_that_order(flumen):
    errors = []
    vertical = 2 * np.sin(np.pi / 16) / (np.pi / 8)  # as the grid's difference and mean see it
    frequency = np.cos(np.pi / 16) / np.hypot(1, vertical)
    for steps in (20, 40):
        case = FREE | {"heat": {"gravity": 1, "reference": 1, "lapse_rate": 1}}
        case |= {"initial": {"velocity": [0, 0, 0], "temperature": "z + 1e-7 * sin(x) * sin(z)"}}
        time = {"scheme": "rk3", "end": 10, "dt": 10 / steps}
        image = Image(run_case(flumen, [8, 2, 8], [2 * np.pi, 9, np.pi], **case, time=time))
        exact = np.cos(10 * frequency) * np.sin(image.x) * np.sin(image.z)
        errors.append(difference((image["temperature"] - image.z) / 1e-7, exact))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize("angle", [0, 45])
def test_its_default_step_is_stable_with_no_viscosity(flumen, angle):
    wind = [np.cos(np.radians(angle)), np.sin(np.radians(angle)), 0]
    case = FREE | {"initial": {"velocity": wind, "noise": 0.01}, "time": {"scheme": "rk3", "steps": 200}}
    series = run_case(flumen, [16, 16, 8], [1, 1, 0.2], **case, series={"steps": 1}).series
    assert np.diff(series["kinetic_energy"]).max() < 1e-15
    assert series["cfl"][-1] == pytest.approx(0.3)
