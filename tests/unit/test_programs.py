import re
from pathlib import Path

import pytest

from support.program import PROGRAM, SOLVERS, Flumen


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
@pytest.mark.parametrize("name", [f"{part}_tests" for part in ["core", *SOLVERS]])
def test_unit_test_program(tmp_path, name, ranks):
    output = Flumen(tmp_path, str(Path(PROGRAM).with_name(name)))("--gtest_brief=1", "--gtest_color=no", ranks=ranks)
    assert len(re.findall(r"PASSED +\] [1-9]", output)) == ranks
