import os
import subprocess
from pathlib import Path

import pytest

from support.program import PROGRAM, ROOT
from support.small_runs import interpreter


@pytest.mark.readers
def test_the_package_in_its_own_environment(tmp_path):
    command = [interpreter("FLUMEN_PACKAGE_PYTHON"), "-m", "pytest", "-q", f"--basetemp={tmp_path}", "tests/python"]
    paths = {"FLUMEN_EXE": PROGRAM, "PYTHONPATH": str(Path(PROGRAM).parent / "python")}
    done = subprocess.run(command, cwd=ROOT, env=os.environ | paths, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
