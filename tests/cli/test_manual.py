"""The commands of the README and the tutorials, as a shell runs them, and the manual's links."""

import json
import os
import re
import subprocess
import sys

import pytest

from support.program import PROGRAM, ROOT, SOLVERS, overrides
from support.results import Run
from support.small_runs import code_in

SHORT = {
    "sedov": {"mesh.cells": [16, 16, 16], "time.steps": 3},
    "sod": {"time.steps": 3},
    "kelvin_helmholtz": {"mesh.cells": [32, 32], "time.steps": 3},
    "wind_farm": {"mesh.cells": [32, 16, 12], "time.steps": 12, "averages.start": 0, "averages.steps": 2},
    "mean_field": {"time.steps": 3},
    "itg": {"mesh.spacing": 1.5, "time.steps": 2},
    "x_point": {"mesh.spacing": 0.02, "time.steps": 1},
    "tokamak": {"mesh.cells": [5, 16]},
    "gem": {"mesh.cells": [6, 8], "time.steps": 2},
}
# Stands for the wrapper, which has tests of its own, and adds the settings of the case that is run.
STAND_IN = """#!{python}
import os, pathlib, sys
words, launcher = sys.argv[1:], []
if words[0] == "-n":
    launcher, words = ["mpirun", "--oversubscribe", "--bind-to", "none", *words[:2]], words[2:]
if words[0] == "run":
    words += {settings}.get(pathlib.Path(words[1]).stem, [])
command = [*launcher, {program!r}, *words]
os.execvp(command[0], command)
"""


def follow(page, folder, settings):
    program = folder / "flumen"
    added = json.dumps({case: overrides(keys) for case, keys in settings.items()})
    program.write_text(STAND_IN.format(python=sys.executable, settings=added, program=PROGRAM))
    program.chmod(0o755)
    (folder / "examples").symlink_to(ROOT / "examples")
    lines = [line for block in code_in(page, "sh") for line in block.splitlines()]
    script = "\n".join(line for line in lines if not line.startswith("scripts/test"))  # which is running
    variables = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "OMPI_MCA_mpi_yield_when_idle": "1"}
    done = subprocess.run(["bash", "-exc", script], cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all((folder / name).stat().st_size > 0 for name in re.findall(r" -o (\S+)", script))
    assert list(folder.glob("runs/*/report.html"))
    runs = {path.name: Run(path).summary for path in (folder / "runs").iterdir()}
    assert {summary["status"] for summary in runs.values()} == {"finished"}
    return {name: summary["results"] for name, summary in runs.items()}


PAGES = ["../README.md", *(f"{solver}-tutorial.md" for solver in SOLVERS)]


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_work_on_short_runs(tmp_path, page):
    follow(page, tmp_path, SHORT)


@pytest.mark.full
@pytest.mark.parametrize("page", PAGES)
def test_the_commands_give_what_the_page_says(tmp_path, page):
    results = follow(page, tmp_path, {})
    if page.startswith("les"):
        powers = [results["wind_farm"][f"turbine_{n + 1}.mean_power"] for n in range(12)]
        assert sum(powers[6:]) / sum(powers[:6]) == pytest.approx(2 / 3, abs=0.1)
    if page.startswith("edge"):
        assert results["hotter"]["peak_heat_load"] > results["mean_field"]["peak_heat_load"]
        assert results["mean_field"]["lambda_q"] > 0
    if page.startswith("gk"):
        assert results["itg"]["growth_rate"] == pytest.approx(3.533e-3, rel=0.06)
    if page.startswith("xmhd"):
        assert results["finer"]["growth_rate"] == pytest.approx(results["tokamak"]["growth_rate"], rel=0.01)
        assert results["finer"]["roughness"] < results["tokamak"]["roughness"]


def test_every_link_leads_to_a_page_and_a_heading():
    def headings(path):
        titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for name, heading in re.findall(r'(?:\]\(|src=")(?!https?:)([\w./-]*)#?([\w-]*)[)"]', page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (heading and heading not in headings(target)):
                broken.append(f"{page.name}: {name}#{heading}")
    assert broken == []
