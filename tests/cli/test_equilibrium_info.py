"""Real G-EQDSK files, against values from an independent spline and contour integrals."""

import json

import numpy as np
import pytest

from support.program import reference_file

# The axis, the X-points inside the wall, q95 and the volume inside that surface.
EQUILIBRIA = {
    "tcv_x21_65402": ([0.90908, -0.00763], [[0.76235, -0.41278]], 3.267, 1.1086),
    "diiid_145419_lsn": ([1.74609, -0.00882], [[1.30444, -1.22246]], 3.548, 16.956),
    "compass_13127_limited": ([0.56789, 0.00524], [], 3.480, 0.38593),
    "sparc_prd_dn": ([1.89030, -0.00001], [[1.54105, -1.12076], [1.54110, 1.12075]], 3.143, 17.753),
    "sparc_xpt_4x": (
        [1.93048, 0],
        [[1.78959, -1.50998], [1.56066, -1.10993], [1.56066, 1.10993], [1.78959, 1.50998]],
        4.491,
        16.715,
    ),
    "tcv_44826_snowflake": ([0.88833, 0.36670], [[0.76086, -0.23803], [0.78383, -0.12900]], 3.261, 1.1713),
}


@pytest.mark.parametrize("name", EQUILIBRIA)
def test_info_finds_the_axis_the_x_points_and_q(flumen, name):
    axis, x_points, q95, volume = EQUILIBRIA[name]
    info = json.loads(flumen("info", reference_file(f"edge/equilibria/{name}.geqdsk"), "--json"))
    np.testing.assert_allclose(info["axis"], axis, atol=1e-4)
    np.testing.assert_allclose(sorted(info["x_points"], key=lambda point: point[1]), x_points, atol=1e-4)
    assert info["q95"] == pytest.approx(q95, rel=0.01)
    assert info["volume95"] == pytest.approx(volume, rel=0.01)
    assert info["limited"] == (not x_points)
    assert info["psi_unit"] == ("Wb" if name == "tcv_x21_65402" else "Wb/rad")


def test_a_cut_file_is_refused_with_its_line(flumen):
    lines = reference_file("edge/equilibria/diiid_145419_lsn.geqdsk").read_text().splitlines(keepends=True)
    errors = flumen("info", flumen.write("g", "".join(lines[:500])), status=2)
    assert "g:500: the G-EQDSK file ends within the values of psi" in errors
