"""GENE-X's parameter files, written here by its keys and its normalisation."""

import shutil

import numpy as np
import pytest

from support.gk import X_POINT, Checkpoint, Snapshot

TORUS = "&equi_salpha_params\n minor_r = 0.36, rhomin = 0.3, rhomax = 0.7, q_ref = 0.86, shear = 2.2\n/\n"
CYLINDER = "&equi_circular_params\n rhomin = 0.1, rhomax = 0.25, q_ref = 1.5, qtype = 0, shear = 0\n/\n"
MAIN = """&params_parallelization
  n_procs_phi = 4
/
&PARAMS_NORMALIZATION
  m_ref = 2, T_ref = 0.5, n_ref = 3, L_ref = 1.0, B_ref = 1.25
/
&params_species
  names = "deuterons", "electrons"
  masses = 1.0, 2.5d-3
  temp_scalings = 1.2, 1.0
/
&params_mesh
  spacing_RZ = 0.03, n_points_phi = 4, n_points_vp = 24, n_points_mu = 8
  length_vp = 3.5, length_mu = 14, n_levels = 3
/
&params_time_loop
  dt = 1e-3, n_timesteps = 4, steps_diagnostics = 2
/
&params_collisions
  coll_type = "lbd", relx_type = "et"
/
&params_initial_condition
  initial_perturbation = "mode"
/
&params_set_mode
  strength = 1e-6, mean_rho = 0.5, sigma_rho = 0.3, k_par = 1, poloidal_mode_number = 2
/
"""
IONS = """&params_species_config
  profile_type_dens = "cbc", profile_type_temp = "sine"
/
&params_profile_cbc_dens
  kappa = 0.8, prefac = 1.1, delta = 0.3, center = 0.5
/
&params_profile_sine_temp
  rho_min = 0.15, rho_max = 0.6, amp_min = 0.8, amp_max = 1.2
/
"""


def write(flumen, main):
    flumen.write("params_deuterons.txt", IONS)
    return flumen.write("params_in.txt", main)


@pytest.mark.parametrize(("geometry", "is_spectral"), [(TORUS, False), (CYLINDER, True)], ids=["torus", "cylinder"])
def test_a_case_keeps_its_plasma_and_its_field(flumen, geometry, is_spectral):
    main = MAIN.replace("n_points_vp = 24, n_points_mu = 8", "n_points_vp = 6, n_points_mu = 4, use_vspectral = .true.")
    notes = flumen("import", write(flumen, ((main if is_spectral else MAIN) + geometry).replace("\n", "\r\n")))
    for words in ("&params_parallelization: n_procs_phi", "n_levels", "relx_type", "no params_electrons.txt"):
        assert words in notes
    run = flumen.run("params_in.toml", {"checkpoint.format": "hdf5"})
    assert run.summary["time"] == pytest.approx(4e-3)
    # GENE-X's own factors, for keV, proton masses and 1e19 / m^3.
    assert run.summary["results"]["delta"] == pytest.approx(3.23105e-3 * np.sqrt(0.5 * 2) / 1.25, rel=1e-5)
    assert run.summary["results"]["beta"] == pytest.approx(403e-5 * 3 * 0.5 / 1.25**2, rel=1e-3)

    first, stored = Snapshot(run, 0), Checkpoint(run)
    x = first.x - (geometry == TORUS)
    rho = np.hypot(x, first.y) / (0.36 if geometry == TORUS else 1)
    density = 1.1 * np.exp(-0.8 * 0.3 * np.tanh((rho - 0.5) / 0.3))
    assert first["electrons_density"] == pytest.approx(density, rel=1e-12)
    phi = first.z if geometry == TORUS else -first.z
    mode = np.exp(-((rho - 0.5) ** 2) / 0.09) * np.cos(2 * np.arctan2(first.y, x) + phi)
    assert first["deuterons_density"] / density - 1 == pytest.approx(1e-6 * mode, abs=1e-12)
    temperature = 1 + 0.2 * np.sin(np.pi * (np.clip(rho, 0.15, 0.6) - 0.15) / 0.45 + np.pi / 2)
    assert 2 * first["deuterons_parallel_energy"] / density == pytest.approx(temperature, rel=1e-4)

    places, metrics = (stored.table(name)[stored.active()] for name in ("places", "metrics"))
    x, y, r = places[:, 0] - (geometry == TORUS), places[:, 1], places[:, 2]
    q = 0.86 + 2.2 * (r / 0.36) ** 2 if geometry == TORUS else 1.5
    assert metrics[:, 0] == pytest.approx(np.hypot(1, r / q) / (places[:, 0] if geometry == TORUS else 1), rel=1e-12)
    assert pytest.approx(np.array([-y, x, -(r**2 + q**2) / q]) / np.hypot(r, q), abs=1e-12) == metrics[:, 2:5].T
    if not is_spectral:
        assert stored.arrays["grids"][:, 0] == pytest.approx(3.5 * np.sqrt([2.4, 2 / 2.5e-3]))


def test_a_numerical_equilibrium_needs_its_geqdsk_file(flumen):
    numerical = "&equi_numerical_params\n path_to_netcdf = 'tcv.nc', rhomin = 0.9\n/\n"
    name = write(
        flumen, MAIN.replace("0.03", "0.02").replace("mu = 14", "mu = 20").replace('"mode"', '"noise"') + numerical
    )
    assert "Put the G-EQDSK file" in flumen("import", name, status=2)
    shutil.copy(X_POINT.with_name("single_null.geqdsk"), flumen.folder)
    assert "path_to_netcdf" in flumen("import", name, "-o", "edge.toml")
    assert Snapshot(flumen.run("edge.toml")).mesh["psi"].min() == pytest.approx(0.81, abs=0.01)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"lbd"', '"sugama"', "params_in.txt:20: coll_type"),
        ('"mode"', '"blob"', "initial_perturbation"),
        ("n_levels = 3", "n_level = 3", "n_level"),
        ("length_vp = 3.5", "length_vp = 1", "params_in.txt:14: length_vp"),
        ("&params_set_mode", "&params_source\n source_type = 'none', 'heat'\n/\n&params_set_mode", "source_type(2)"),
        ("&params_set_mode", "&params_future\n on = T\n/\n&params_set_mode", "&params_future is unknown"),
        ("minor_r = 0.36,", "", "minor_r"),
        ("equi_salpha_params", "params_equi_dommaschk", "&params_equi_dommaschk cannot be imported"),
    ],
)
def test_what_would_change_the_physics_is_refused(flumen, old, new, words):
    assert words in flumen("import", write(flumen, (MAIN + TORUS).replace(old, new)), status=2)
    assert not list(flumen.folder.glob("*.toml"))
