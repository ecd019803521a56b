import os
import shutil
import signal
import subprocess
import time
from html.parser import HTMLParser

import numpy as np
import pytest

from support.program import example
from support.small_runs import small_run

EXPECTED = {
    "amr": ["density [mass/length^3]", "dye_mass", "relative change", "near.pressure", "x [length]"],
    "amr_2d": ["Slices", "Conservation"],
    "les": ["log law: u* =", "uw + tau_xz", "slope -5/3", "at hub height: mean_u, z = 75", "turbine_12.mean_power"],
    "edge": ["mesh", "R [m]", "electron_temperature [eV]", "Eich: λq =", "wall_power", "heat_load [W/m^2]"],
    "edge_3d": ["potential, phi = 0.1963", "fluctuation of density"],
    "tube": ["density, x = 0.5", "y [m]"],
    "gk": ["potential [T0/e]", "electrons_temperature", "v_parallel [c0]", "f [n0/c0^3]", "electric_energy"],
    "gk_mode": ["fluctuation of ions_density", "mode_real", "amplitude [T0/e]"],
    "xmhd": ["mesh", "flux surfaces, t =", "current_phi [B0/(mu0 L0)]", "poloidal_energy"],
    "xmhd_mode": ["flux surfaces of the equilibrium", "psi_im", "growth_rate [vA/L0]", "kinetic_energy"],
}
TAGS = {"html", "head", "body", "meta", "style", "title", "h1", "h2", "p", "table", "tbody", "tr", "th", "td", "span"}
TAGS |= {"svg", "path", "text", "image", "details", "summary", "pre"}


class Report(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.texts = [], {}
        self.feed(html)
        assert {tag for tag, _ in self.elements} <= TAGS
        assert all(attributes["href"].startswith("data:") for _, attributes in self.elements if "href" in attributes)
        assert not any("nan" in attributes.get("d", "") for _, attributes in self.elements)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        if text.strip():
            self.texts.setdefault(self.elements[-1][0], []).append(text.strip())

    def starting(self, start):
        return [text for texts in self.texts.values() for text in texts if text.startswith(start)]


def report(flumen, folder):
    assert flumen("plot", folder) == f"Wrote {folder}/report.html\n"
    return Report((flumen.folder / folder / "report.html").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_solver_gets_its_pictures(flumen, name):
    run = small_run(flumen, name)
    page = report(flumen, run.path)
    assert [text for text in [*EXPECTED[name], *run.summary["phases"]] if not page.starting(text)] == []
    assert "p" not in page.texts  # a note would stand for a part that is missing


def test_the_log_law_has_the_runs_own_friction_velocity(flumen):
    run = small_run(flumen, "les", {"bottom.roughness": "height / 2000"})
    wall = np.genfromtxt(run.path / "tables/profiles.csv", delimiter=",", names=True)[0]
    friction = np.hypot(wall["tau_xz"], wall["tau_yz"]) ** 0.5
    assert report(flumen, run.path).starting("log law") == [f"log law: u* = {friction:.3g}, z0 = 0.3"]


@pytest.mark.parametrize(
    ("name", "label"),
    [("amr_2d", "pressure [mass/(length time^2)]"), ("xmhd", "psi [B0 L0^2]"), ("xmhd_mode", "plasma_current [A]")],
)
def test_units_need_no_snapshot(flumen, name, label):
    assert report(flumen, small_run(flumen, name, {"output": {"enabled": False}}).path).starting(label)


def test_markup_in_names_and_in_the_case_stays_text(flumen):
    name = "<img src=x onerror=alert(1)> & \"so' on"
    run = small_run(flumen, "amr_2d", out=name)
    for file in (run.path / "case.toml", run.path / "series.csv"):
        file.write_text(file.read_text().replace("near", "</svg></pre><script>"))
    page = report(flumen, name)
    assert page.texts["h1"] == page.texts["title"] == [name]
    assert "</svg></pre><script>.density" in page.texts["text"]


def test_a_run_in_progress(flumen):
    process = flumen.start("run", example("neutral", "les"), "--set", "time={wall_limit=100}", "--out", "going")
    try:
        series = flumen.folder / "going/series.csv"
        while process.poll() is None and not (series.exists() and series.read_text().count("\n") > 1):
            time.sleep(0.01)
        page = report(flumen, "going")
    finally:
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert "running" in page.texts["td"] and "mean kinetic energy" in page.texts["text"]
    assert "going: has no VTKHDF snapshot" in page.texts["p"]

    flumen("resume", "going", "--set", f"time.steps={series.read_text().splitlines()[-1].split(',')[0]} + 1")
    with series.open("a") as file:
        file.write("900,1.5e")  # a row that is still being written
    assert report(flumen, "going").starting("log law")


@pytest.mark.full
@pytest.mark.readers
@pytest.mark.parametrize("name", EXPECTED)
def test_chromium_lays_out_each_report(flumen, name):
    """A page of ours loads the report into a frame, and notes each label that leaves its figure."""
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on PATH")
    small_run(flumen, name, out="run")
    figures = sum(tag == "svg" for tag, _ in report(flumen, "run").elements)
    script = """const all = [...this.contentDocument.querySelectorAll('svg')];
        const cut = all.flatMap(svg => [...svg.querySelectorAll('text')].filter(text => {
            const a = text.getBoundingClientRect(), b = svg.getBoundingClientRect();
            return a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 || a.bottom > b.bottom + 1;
        })).map(text => text.textContent);
        document.body.textContent = `${all.length} figures; cut off: [${cut}]`"""
    flumen.write("frame.html", f'<iframe src="run/report.html" width="1400" onload="{script}"></iframe>')
    options = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    options += " --disable-component-update --allow-file-access-from-files --user-data-dir=profile --dump-dom"
    command = [chromium, *options.split(), *["--no-sandbox"] * (os.geteuid() == 0), flumen.folder / "frame.html"]
    shown = subprocess.run(command, cwd=flumen.folder, capture_output=True, text=True, timeout=120, check=True).stdout
    assert f"{figures} figures; cut off: []" in shown
