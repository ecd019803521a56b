"""Flows with a known solution."""

import numpy as np
import pytest
from numpy.polynomial import chebyshev

from support.les import FREE, Image, difference, run_case
from support.program import reference_file

NO_SLIP = {"kind": "no_slip"}
DNS = {"subgrid": {"model": "none"}}


def test_poiseuille_and_couette_flow_stay_as_they_are(flumen):
    initial = {"velocity": ["3 * (z * (2 - z) + (1 / 128)^2) / 0.2", "z - 1", 0]}
    walls = {"bottom": NO_SLIP | {"velocity": [0, -1]}, "top": NO_SLIP | {"velocity": [0, 1]}}
    run = run_case(
        flumen,
        [8, 8, 128],
        [1, 1, 2],
        **DNS,
        **walls,
        fluid={"viscosity": 0.1},
        forcing={"mean": [3, 0]},
        initial=initial,
        time={"steps": 500},
    )
    image = Image(run)
    assert difference(image["u"], 3 * (image.z * (2 - image.z) + 128.0**-2) / 0.2) < 1e-10
    assert difference(image["v"], image.z - 1) < 1e-10
    assert (run.series["wall_stress_x"][-1], run.series["top_stress_x"][-1]) == pytest.approx((-3, 3), rel=1e-10)


def test_the_ekman_spiral_stays_as_it_is(flumen):
    initial = {"velocity": ["2 * (1 - exp(-z) * cos(z))", "2 * exp(-z) * sin(z)", 0]}
    run = run_case(
        flumen,
        [8, 8, 128],
        [10, 10, 10],
        **DNS,
        bottom=NO_SLIP,
        fluid={"viscosity": 0.25},
        coriolis={"frequency": 0.5, "speed": 2},
        initial=initial,
        time={"end": 15},
    )
    image = Image(run)
    assert difference(image["u"] + 1j * image["v"], 2 * (1 - np.exp(-(1 + 1j) * image.z))) < 0.002


def test_an_internal_wave_has_its_frequency(flumen):
    initial = {"velocity": ["-1e-4 * sin(x) * cos(z)", 0, "1e-4 * cos(x) * sin(z)"], "temperature": "300 + 4 * z"}
    heat = {"gravity": 75, "lapse_rate": 4}  # a buoyancy frequency of 1
    probe = {"name": "middle", "at": [0, 0, np.pi / 2]}
    series = run_case(
        flumen,
        [8, 8, 128],
        [2 * np.pi, 1, np.pi],
        **FREE,
        heat=heat,
        initial=initial,
        probe=probe,
        series={"steps": 1},
        time={"end": 21},
    ).series
    w, time = series["middle.w"], series["time"]
    crossings = [
        np.interp(0, np.sign(w[n + 1]) * w[n : n + 2], time[n : n + 2]) for n in np.flatnonzero(w[:-1] * w[1:] < 0)
    ]
    assert np.pi / np.mean(np.diff(crossings)) == pytest.approx(0.5**0.5, rel=0.01)


def test_heat_is_conducted_from_a_warm_floor(flumen):
    heat = {"buoyant": False, "diffusivity": 0.1, "surface_temperature": 2, "lapse_rate": -1}
    initial = {"velocity": [0, 0, 0], "temperature": "2 - z + cos(2 * pi * x) * sin(pi * z / 2)"}
    image = Image(run_case(flumen, [8, 2, 64], [1, 1, 1], **FREE, heat=heat, initial=initial, time={"end": 0.25}))
    decay = np.exp(-0.1 * 4.25 * np.pi**2 * 0.25)
    assert (
        difference(
            image["temperature"], 2 - image.z + decay * np.cos(2 * np.pi * image.x) * np.sin(np.pi * image.z / 2)
        )
        < 1e-4
    )


def test_the_pressure_of_steady_vortices_is_known(flumen):
    initial = {"velocity": ["sin(x) * cos(y)", "-cos(x) * sin(y)", 0]}
    run = run_case(
        flumen,
        [16, 16, 4],
        [2 * np.pi, 2 * np.pi, 1],
        **FREE,
        initial=initial,
        probe={"name": "a", "at": [0.3, 1.1, 0.4]},
        time={"steps": 7},
    )
    image = Image(run)
    offset = image["pressure"].mean()
    assert difference(image["pressure"] - offset, (np.cos(2 * image.x) + np.cos(2 * image.y)) / 4) < 1e-12
    assert run.series["a.pressure"][-1] - offset == pytest.approx((np.cos(0.6) + np.cos(2.2)) / 4, abs=1e-12)


def least_stable_wave(reynolds, count=70):
    """Orr and Sommerfeld's equation at k = 1, by collocation on (1 - y²)² T_n: the growth, and ψ as a series."""
    y = np.cos(np.pi * (np.arange(count) + 0.5) / count)
    basis = [chebyshev.Chebyshev.basis(n) * chebyshev.Chebyshev([0.5, 0, -0.5]) ** 2 for n in range(count)]
    psi, second, fourth = (np.array([function.deriv(order)(y) for function in basis]).T for order in (0, 2, 4))
    operator = (fourth - 2 * second + psi) / reynolds - 1j * ((1 - y**2)[:, None] * (second - psi) + 2 * psi)
    rates, vectors = np.linalg.eig(np.linalg.solve(second - psi, operator))
    best = np.argmax(np.where(abs(rates) < 1, rates.real, -1))  # collocation adds huge false ones
    return rates[best].real, sum(function * weight for function, weight in zip(basis, vectors[:, best], strict=True))


def test_a_tollmien_schlichting_wave_grows_at_its_rate(flumen):
    growth, psi = least_stable_wave(7500)
    assert growth == pytest.approx(0.00223497, rel=1e-5)

    def wave(series):
        terms = [
            f"(({c.real:.15g}) * cos(x) - ({c.imag:.15g}) * sin(x)) * cos({n} * acos(z - 1))"
            for n, c in enumerate(1e-6 * series.coef)
            if abs(c) > 1e-16
        ]
        return " + ".join(terms)

    def error(planes):
        initial = {"velocity": [f"z * (2 - z) + {planes**-2} + {wave(psi.deriv())}", 0, wave(psi * -1j)]}
        case = {"bottom": NO_SLIP, "top": NO_SLIP, "fluid": {"viscosity": 1 / 7500}, "forcing": {"mean": [2 / 7500, 0]}}
        run = run_case(
            flumen,
            [8, 6, planes],
            [2 * np.pi, 1, 2],
            **DNS,
            **case,
            initial=initial,
            output={"every": 20},
            time={"end": 20, "dt": 0.02},
        )
        return abs(np.log(Image(run)["w_face"].std() / Image(run, 0)["w_face"].std()) / 20 / growth - 1)

    coarse, fine = error(256), error(512)
    print(f"Orr-Sommerfeld: {fine:.2%}, order {np.log2(coarse / fine):.2f}")
    assert fine < 0.02
    assert np.log2(coarse / fine) == pytest.approx(2, abs=0.15)


def test_the_taylor_green_vortex_decays_as_a_spectral_run_does(flumen, size):
    time, energy, dissipation = np.loadtxt(
        reference_file("les/validation/taylor_green_re1600.txt"), usecols=(0, 1, 2)
    ).T
    n, end = size((64, 5), (384, 10))
    initial = {"velocity": ["sin(x) * cos(y) * cos(z)", "-cos(x) * sin(y) * cos(z)", 0]}
    case = {"fluid": {"viscosity": 1 / 1600}, "time": {"end": end, "cfl": size(0.1, 0.2)}, "output": {"enabled": False}}
    series = run_case(flumen, [n, n, n // 2], [2 * np.pi, 2 * np.pi, np.pi], **FREE, **case, initial=initial).series
    early = series["time"] <= 5
    error = np.max(abs(series["kinetic_energy"] / np.interp(series["time"], time, energy) - 1)[early])
    rate = -np.gradient(series["kinetic_energy"], series["time"])
    print(f"Taylor-Green: {error:.3%}; peak {rate.max():.5f} at {series['time'][rate.argmax()]:.2f}")
    assert error < 0.006
    if end > 9:
        assert (rate.max(), series["time"][rate.argmax()]) == pytest.approx((dissipation.max(), 8.97), rel=0.03)


def test_a_controller_turns_the_wind_to_the_set_angle(flumen):
    coriolis = {"frequency": 0.5, "speed": 2, "steer_height": 1, "steer_angle": -10, "steer_gains": [1, 0.05, 0.1]}
    initial = {"velocity": ["2 * (1 - exp(-z) * cos(z))", "2 * exp(-z) * sin(z)", 0]}
    series = run_case(
        flumen,
        [2, 2, 32],
        [10, 10, 8],
        **DNS,
        bottom=NO_SLIP,
        fluid={"viscosity": 0.25},
        coriolis=coriolis,
        initial=initial,
        time={"end": 150},
    ).series
    veer = np.degrees(np.angle(1 - np.exp(-1 - 1j)))
    assert series["wind_angle"][-1] == pytest.approx(-10, abs=0.1)
    assert series["geostrophic_angle"][-1] == pytest.approx(-10 - veer, abs=0.5)


@pytest.mark.parametrize(
    "model", ["smagorinsky", "dynamic", "scale_dependent", "lagrangian", "lagrangian_scale_dependent"]
)
@pytest.mark.parametrize("surface", [{"surface_flux": 0}, {"surface_flux": 0.1}, {"surface_temperature": 299}])
def test_calm_air_stays_finite(flumen, model, surface):
    subgrid = {"model": model} | ({} if model == "smagorinsky" else {"first_step": 0})
    initial = {"velocity": [0, 0, 0], "temperature": 300, "noise": 0}
    run = run_case(
        flumen,
        [8, 8, 8],
        [100, 100, 100],
        bottom={"roughness": 0.1},
        subgrid=subgrid,
        heat=surface,
        initial=initial,
        time={"steps": 12, "max_dt": 1},
    )
    assert all(np.isfinite(values).all() for values in Image(run).values())
    warming = surface.get("surface_flux", 0) * run.series["time"][-1] / 100
    assert run.series["mean_temperature"][-1] == pytest.approx(300 + warming, rel=1e-14)


def test_forces_that_vary_in_time_are_followed_to_second_order(flumen):
    def error(dt):
        forcing = {"mean": ["cos(t)", 0], "body": [0, "cos(t)", 0]}
        series = run_case(
            flumen,
            [2, 2, 2],
            [9, 9, 9],
            **FREE,
            forcing=forcing,
            initial={"velocity": [0, 0, 0]},
            time={"end": 2, "dt": dt},
        ).series
        return np.abs(np.array([series["mean_u"][-1], series["mean_v"][-1]]) - np.sin(2))

    assert np.log2(error(0.02) / error(0.01)) == pytest.approx([2, 2], abs=0.1)


def test_gravity_and_the_reference_temperature_default_to_the_earths_in_any_units(flumen):
    def energy(metres, speed, kelvin, **units):
        wave = f"(300 + sin(2 * pi * x * {metres} / 600) * sin(pi * z * {metres} / 300)) / {kelvin}"
        initial = {"velocity": [0, 0, 0], "temperature": wave}
        time = {"steps": 10, "dt": speed / metres}
        box = [600 / metres, 600 / metres, 300 / metres]
        run = run_case(flumen, [8, 8, 8], box, **FREE, initial=initial, time=time, **units)
        return run.series["kinetic_energy"][-1] * speed**2

    scaled = energy(1000, 0.5, 300, units={"length": 1000, "velocity": 0.5, "temperature": 300})
    assert scaled == pytest.approx(energy(1, 1, 1), rel=1e-9)
    assert scaled == pytest.approx((9.81 / 300 * 10) ** 2 / 16, rel=0.1)  # half of the force survives the projection
