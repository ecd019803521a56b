"""Single steps, against NumPy's transforms and the identities that the scheme must keep."""

import numpy as np
import pytest

from support.les import FREE, ROTOR, Image, difference, run_case

NOISE = {"velocity": [1, 0, 0], "noise": 1}
ONE_STEP = {"time": {"steps": 1, "dt": 1e-4}, "output": {"steps": 1}}


class Spectral:
    def __init__(self, image):
        self.shape = image["u"].shape[1:]
        self.dz = image.spacing[2]
        ny, nx = self.shape
        self.m, self.n = np.fft.fftfreq(nx, 1 / nx), np.fft.fftfreq(ny, 1 / ny)[:, None]
        self.kx, self.ky = 2 * np.pi * self.m / (nx * image.spacing[0]), 2 * np.pi * self.n / (ny * image.spacing[1])
        self.resolved = (abs(self.m) < nx / 2) & (abs(self.n) < ny / 2)

    def modes(self, values):
        """From any finer grid, too."""
        return np.fft.fft2(values, norm="forward")[:, self.n.astype(int), self.m.astype(int)] * self.resolved

    def values(self, modes, finer=1):
        padded = np.zeros((len(modes), *np.multiply(self.shape, finer)), complex)
        padded[:, self.n.astype(int), self.m.astype(int)] = modes
        return np.fft.ifft2(padded, norm="forward").real


def curl_z(spectral, u, v):
    return 1j * (spectral.kx * spectral.modes(v) - spectral.ky * spectral.modes(u))


@pytest.mark.parametrize(
    "cells", [[2, 2], [6, 14], [22, 26], [100, 54], [122, 10], [36, 250], [1024, 6], [4096, 4], [8192, 2], [4, 2048]]
)
def test_transforms_of_any_length_agree_with_numpy(flumen, cells):
    heat = {"buoyant": False, "source": "u * v + x * y"}
    run = run_case(
        flumen,
        [*cells, 3],
        [3, 2, 1],
        **FREE,
        initial=NOISE | {"temperature": 0},
        heat=heat,
        output={"steps": 1},
        time={"steps": 1, "dt": 1e-5},
    )
    before, after = Image(run, 0), Image(run)
    spectral = Spectral(before)
    source = spectral.values(spectral.modes(before["u"] * before["v"] + before.x * before.y))
    assert difference(after["temperature"] / 1e-5, source) < 1e-12

    # The projection leaves the vertical vorticity alone, so that shows the advection.
    u, v, w = (spectral.modes(before[name]) for name in ("u", "v", "w_face"))
    slope_u, slope_v = (np.diff(field, axis=0, prepend=field[:1]) / spectral.dz for field in (u, v))
    omega = [1j * spectral.ky * w - slope_v, slope_u - 1j * spectral.kx * w, 1j * (spectral.kx * v - spectral.ky * u)]
    u, v, w, *omega = (spectral.values(field, 2) for field in (u, v, w, *omega))
    w_omega_x, w_omega_y = ((w * part + np.roll(w * part, -1, axis=0)) / 2 for part in omega[:2])
    expected = curl_z(spectral, v * omega[2] - w_omega_y, w_omega_x - u * omega[2])
    change = curl_z(spectral, after["u"] - before["u"], after["v"] - before["v"]) / 1e-5
    assert np.max(abs(change - expected)) <= 1e-8 * np.max(abs(expected))


def test_noise_is_projected_and_advection_does_no_work(flumen, size):
    run = run_case(
        flumen,
        size([48, 32, 17], [256, 256, 255]),
        size([48, 32, 17], [256, 256, 255]),
        **FREE,
        initial=NOISE,
        output={"steps": 1, "fields": ["u", "v", "w_face"]},
        time={"steps": 1, "dt": 0.01},
    )
    before, after = Image(run, 0), Image(run)
    spectral = Spectral(after)
    horizontal = spectral.values(
        1j * (spectral.kx * spectral.modes(after["u"]) + spectral.ky * spectral.modes(after["v"]))
    )
    assert np.max(abs(horizontal + np.diff(after["w_face"], axis=0, append=0))) < 1e-12
    assert np.max(run.series["divergence"]) < 1e-12
    work = [before[name] * (after[name] - before[name]) for name in before]
    assert abs(np.sum(work)) < 1e-12 * np.sum(np.abs(work))


def pushed(flumen, ranks, **turbines):
    """The run, and the force on the whole box in its one step, in newtons."""
    run = run_case(
        flumen,
        [48, 32, 17],
        [720, 480, 340],
        ranks,
        **FREE,
        **ONE_STEP,
        initial={"velocity": [8, 0, 0]},
        averages={"steps": 1, "volume": True},
        **turbines,
    )
    return run, [np.diff(run.series[name])[0] / 1e-4 * 1.225 * 720 * 480 * 340 for name in ("mean_u", "mean_v")]


def test_disks_that_overlap_across_every_edge_give_the_grid_their_thrust(flumen):
    disks = [
        {"name": name, "at": at, "diameter": 100, "yaw": 30}
        for name, at in {"a": [3, 475, 160], "b": [715, 20, 180]}.items()
    ]
    run = run_case(
        flumen,
        [48, 32, 17],
        [720, 480, 340],
        3,
        **FREE,
        time={"steps": 1, "dt": 0.5},
        initial={"velocity": [8, 0, 0]},
        disks=disks,
    )
    force = [np.diff(run.series[name])[0] / 0.5 * 1.225 * 720 * 480 * 340 for name in ("mean_u", "mean_v")]
    thrust = run.series["a.thrust"][1] + run.series["b.thrust"][1]
    assert force == pytest.approx([-thrust * np.cos(np.pi / 6), -thrust / 2], rel=1e-12)


@pytest.mark.parametrize("more", [{}, {"sectors": 3, "sector_angle": 120, "sampling": "kernel", "clockwise": False}])
def test_lines_across_every_edge_give_the_grid_their_thrust(flumen, more):
    lines = {"name": "a", "rotor": "simple", "at": [5, 470, 80], "speed": 9, "width": 30, "nacelle_drag": 1} | more
    run, force = pushed(flumen, 3, rotor=ROTOR, lines=lines)
    nacelle = 0.5 * 1.225 * np.pi * 1.5**2 * 8**2
    assert force[0] == pytest.approx(-run.series["a.thrust"][1] - nacelle, rel=0.005)


def test_a_turning_disk_and_a_line_rotor_give_the_wake_their_torque(flumen):
    def torque(**turbines):
        case = {
            "time": {"steps": 1, "dt": 0.01},
            "initial": {"velocity": [8, 0, 0]},
            "averages": {"steps": 1, "volume": True},
        }
        run = run_case(flumen, [32, 64, 64], [320, 320, 320], **FREE, **case, **turbines)
        image = Image(run)
        moment = (image.y - 160) * image["mean_force_z_face"] - (image.z - 160) * image["mean_force_y"]
        return run.series, 1.225 * moment.sum() * np.prod(image.spacing)

    series, moment = torque(rotor=ROTOR, lines={"name": "a", "rotor": "simple", "at": [100, 160, 70], "speed": 9})
    assert -moment * series["a.rotor_speed"][1] == pytest.approx(series["a.power"][1], rel=0.005)
    series, moment = torque(
        disks={"name": "a", "at": [100, 160, 160], "diameter": 126, "tip_speed_ratio": 7, "cutoff": 1e-6}
    )
    assert -moment == pytest.approx(series["a.thrust"][1] * 63 / 7, rel=0.01)


@pytest.mark.parametrize(
    "inflow",
    [
        {"kind": "uniform", "velocity": ["1 + z + t", 0.5], "temperature": "z"},
        {"kind": "shifted", "shift": 5, "sample_end": 0.5},
    ],
)
def test_the_end_of_the_fringe_holds_the_inflow(flumen, inflow):
    inflow = inflow | {"length": 0.5 if inflow["kind"] == "uniform" else 0.375}
    initial = NOISE | {"temperature": "noise(x, y, z)"}
    image = Image(
        run_case(
            flumen,
            [32, 32, 32],
            [1, 1, 1],
            **FREE,
            time={"steps": 5, "dt": 1e-4},
            initial=initial,
            heat={"buoyant": False},
            inflow=inflow,
        )
    )
    for name, uniform in {"u": 1 + image.z + 5e-4, "v": 0.5, "w_face": 0, "temperature": image.z}.items():
        plateau = image[name][..., [29, 30, 31, 0]]
        excess = plateau - (uniform if inflow["kind"] == "uniform" else np.roll(image[name][..., 13:17], 5, axis=1))
        assert np.max(abs(excess[..., 1:] + excess[..., :-1])) < 1e-13  # all but the Nyquist mode, which no field keeps


@pytest.mark.parametrize("name", ["gaussian", "box", "cutoff"])
def test_the_log_law_sees_the_filtered_wind_at_either_end(flumen, name):
    wall = {"kind": "log_law", "roughness": 0.01}
    initial = {"velocity": [0, "5 + 3 * cos(2 * x) + 2 * cos(6 * x)", 0]}
    run = run_case(
        flumen,
        [16, 16, 4],
        [2 * np.pi, 2 * np.pi, 4],
        bottom=wall,
        top=wall,
        subgrid={"model": "none", "filter": name},
        initial=initial,
        time={"steps": 0},
    )
    k, x = np.array([2, 6]), np.arange(16)[:, None] * np.pi / 8
    gain = {"gaussian": np.exp(-((k * np.pi / 4) ** 2) / 24), "box": np.sinc(k / 8), "cutoff": k < 4}[name]
    wind = 5 + (np.array([3, 2]) * gain * np.cos(k * x)).sum(axis=1)
    stress = np.mean((0.4 * wind / np.log(50)) ** 2)
    assert (run.series["wall_stress_y"][0], run.series["top_stress_y"][0]) == pytest.approx(
        (-stress, stress), rel=1e-13
    )


@pytest.mark.parametrize(
    "model", ["smagorinsky", "dynamic", "scale_dependent", "lagrangian", "lagrangian_scale_dependent"]
)
def test_a_wall_on_top_mirrors_one_below(flumen, model):
    def run(wall, other, z, sign):
        velocity = [
            f"log({z} / 1e-3) + sin(3 * x + 2 * y + 5 * {z}) + cos(7 * y - 9 * {z} + x)",
            f"cos(5 * x - y + 4 * {z}) + sin(2 * x + 6 * y)",
            f"{sign} * sin(pi * {z}) * cos(4 * x + 3 * y)",
        ]
        ends = {wall: {"kind": "log_law", "roughness": 1e-3}, other: {"kind": "free"}}
        subgrid = {"model": model} | ({} if model == "smagorinsky" else {"first_step": 0, "interval": 2})
        return Image(
            run_case(
                flumen,
                [24, 24, 8],
                [2 * np.pi, 2 * np.pi, 1],
                **ends,
                subgrid=subgrid,
                initial={"velocity": velocity},
                time={"steps": 20},
            )
        )

    upright, inverted = run("bottom", "top", "z", 1), run("top", "bottom", "(1 - z)", -1)
    assert difference(inverted["u"][::-1], upright["u"]) < 1e-9
    assert difference(inverted["cs2_face"][:0:-1], upright["cs2_face"][1:]) < 1e-7


def test_random_forcing_has_its_rms_and_stops(flumen):
    run = run_case(
        flumen,
        [64, 64, 16],
        [1, 1, 1],
        **FREE,
        initial={"velocity": [0, 0, 0]},
        forcing={"random": 2, "random_last_step": 1},
        time={"steps": 3, "dt": 1e-9},
        output={"steps": 1},
    )
    first, second, third = (Image(run, n) for n in (1, 2, 3))
    spectral = Spectral(first)
    variance = np.sum(abs(curl_z(spectral, first["u"], first["v"]) / 1e-9) ** 2) / 16
    assert variance == pytest.approx(2**2 * np.mean(spectral.kx**2 * spectral.resolved), rel=0.03)
    assert difference(third["v"], second["v"]) < 1e-9
