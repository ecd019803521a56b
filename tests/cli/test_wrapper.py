import os
import signal
import time

import pytest

from support.program import ROOT, Flumen, example
from support.results import Run

pytestmark = pytest.mark.wrapper


@pytest.fixture
def wrapper(tmp_path):
    (tmp_path / "link").symlink_to(ROOT / "flumen")
    return Flumen(tmp_path, str(tmp_path / "link"))


def test_it_runs_from_any_folder_and_keeps_standard_output_clean(wrapper):
    assert wrapper("--version").startswith("Flumen ")
    assert wrapper("new", "sod") == "Wrote sod.toml\n"
    assert "FLUMEN_BACKEND" in wrapper("--version", status=2, environment={"FLUMEN_BACKEND": "abacus"})
    assert wrapper("-n", 2, "run", "sod.toml", "--set", "hydro.gama=2", status=2).count("unknown key") == 1


def test_ctrl_c_lets_all_ranks_write_a_checkpoint(wrapper):
    def as_from_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.setsid()

    endless = ["--set", "time={wall_limit=100}"]
    process = wrapper.start("-n", 2, "run", example("sod"), *endless, preexec_fn=as_from_a_terminal)
    run = Run(wrapper.folder / "runs/sod")
    while process.poll() is None and not (run.path / "series.csv").exists():
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=120)
    assert process.returncode == 75
    assert (run.summary["reason"], run.summary["ranks"], len(run.checkpoints)) == ("SIGUSR1", 2, 1)
