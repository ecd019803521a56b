import json
import os
import pty
import re
import tomllib

import numpy as np
import pytest

from support.program import ROOT, SOLVERS, example, overrides

PROFILE = "x,density\n0,1\n0.5,2.5\n1,1.5\n"


def test_check_sizes_a_case(flumen):
    report = flumen("check", example("sound"), "--set", "constants.n=1024", "--ranks", "64")
    assert "32768 blocks of 32^3 cells in Morton order, at most 512 a rank" in report
    assert "1.34 GB, on 64 rank(s)" in report  # two copies of five doubles for 1024^3 / 64 cells
    assert "2 checkpoints of 42.9 GB" in report


def test_the_schema_knows_every_key_of_a_filled_in_case(flumen):
    tables = json.loads(flumen("keys", "amr", "--schema"))["properties"]
    case = tomllib.loads((flumen.run(example("jet"), {"time.steps": 0}).path / "case.toml").read_text())
    for name in set(case) - {"solver", "constants"}:
        entry, known = (
            (case[name][0], tables[name]["anyOf"][0]) if "anyOf" in tables[name] else (case[name], tables[name])
        )
        assert set(entry) <= set(known["properties"])
    assert tables["time"]["properties"]["cfl"]["default"] == case["time"]["cfl"] == 0.9
    assert "time.cfl" in flumen("keys")


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_manual_lists_the_present_keys(flumen, solver):
    assert (ROOT / f"docs/{solver}-keys.md").read_text() == flumen("keys", solver, "--markdown")


@pytest.mark.parametrize("name", [path.stem for path in sorted((ROOT / "bench/amr").glob("*.toml"))])
def test_each_benchmark_reports_what_it_ran(flumen, name):
    small = {"mesh.cells": [32, 32, 32], "mesh.levels": 0, "time.steps": 5, "bench.warm_up": 2}
    small |= {"mesh.lower": [0, 0, 0], "mesh.upper": [1, 1, 1], "time.end": 1}
    [result] = json.loads(flumen("bench", f"amr/{name}", "--json", *overrides(small)))
    assert (result["name"], result["steps"], result["mean_cells"]) == (f"amr/{name}", 3, 32**3)
    assert result["million_updates_per_second"] * result["milliseconds_per_step"] == pytest.approx(32**3 / 1e3)
    assert name in flumen("bench", "--list")


SMALL_BENCHMARKS = {
    "amr/mhd": {"mesh.cells": [16, 16, 16]},
    "amr/slab": {"mesh.cells": [16, 16, 8], "mesh.levels": 0, "diffusion.conductivity": 0.01},
    "les/neutral": {"mesh.cells": [16, 16, 16]},
    "edge/kernels": {"mesh.cells": [12, 48, 4]},
    "gk/kernels": {"mesh.spacing": 0.02, "velocity.points": [24, 6]},
    "gk/kernels_spectral": {"mesh.spacing": 0.02},
    "xmhd/kernels": {"mesh.cells": [2, 6], "mesh.planes": 3, "time.dt": 0.5},
}


@pytest.mark.parametrize("name", [name for name in SMALL_BENCHMARKS if name.split("/")[0] in SOLVERS])
def test_every_counted_kernel_is_launched_and_set_against_the_limits(flumen, name):
    settings = SMALL_BENCHMARKS[name] | {"time.steps": 2, "bench.warm_up": 1}
    [result] = json.loads(flumen("bench", name, "--json", *overrides(settings)))
    counts = tomllib.loads((ROOT / f"bench/{name}.toml").read_text())["kernel"]
    assert [found.removesuffix(" etc.") for found in result["kernels"]] == [count["name"] for count in counts]
    assert 0 < sum(shares["share_of_time"] for shares in result["kernels"].values()) <= 1
    balance = result["limits"]["bytes_per_second"] / result["limits"]["flops_per_second"]
    for count, shares in zip(counts, result["kernels"].values(), strict=True):
        intensity = count["flops"] / count["bytes"]
        assert shares["share_of_flops"] / shares["share_of_bandwidth"] == pytest.approx(intensity * balance)


def test_replay_refuses_a_damaged_capture_and_run_an_unknown_launch(flumen):
    [capture] = flumen.run(example("sod"), {"time.steps": 1}, "--capture", "hydro.update").path.glob("captures/*")
    content = bytearray(capture.read_bytes())
    content[len(content) // 2] ^= 1
    capture.write_bytes(content)
    assert "damaged" in flumen("replay", capture, status=2)
    assert 'did you mean "hydro.update"?' in flumen("run", example("sod"), "--capture", "hydro.updat", status=2)


def test_a_terminal_gets_a_progress_bar(flumen):
    screen, terminal = pty.openpty()
    flumen("run", example("sod"), "--set", "time.steps=20", stdout=terminal, stderr=terminal)
    assert re.search(r"\[.*\] \d+% step 1, t = .* M updates/s", os.read(screen, 1 << 16).decode())
    assert "%" not in (flumen.folder / "runs/sod/log.txt").read_text()


def test_a_batch_log_gets_no_bar_under_mpi(flumen):
    assert "%" not in flumen("run", example("sod"), "--set", "time.steps=20", ranks=2)


def test_the_last_steps_share_what_is_left(flumen):
    series = flumen.run(example("sod"), {"time.max_dt": 1e-4, "time.end": 3.01e-4, "series.steps": 1}).series
    assert series["dt"][1:] == pytest.approx([1e-4, 1e-4, 0.505e-4, 0.505e-4])
    assert series["time"][-1] == 3.01e-4


def test_a_case_saved_on_windows_in_capitals_gives_the_same_bits(flumen):
    text = (
        example("sod").read_text().replace("[mesh]", "[Mesh]").replace("gamma", "GAMMA").replace("outflow", "Outflow")
    )
    case = flumen.write("case.toml", "\ufeff" + text.replace("\n", "\r\n"))
    assert flumen.run(case, {"time.steps": 5}).has_bits_of(flumen.run(example("sod"), {"time.steps": 5}))


@pytest.mark.parametrize(
    "table",
    [
        PROFILE,
        PROFILE.replace("density\n", "density\n[m],[kg/m3]\n"),
        "\ufeffMeasured profile, run 7\r\n\r\nX;Density;\r\n0;1;\r\n;;\r\n0,5;2,5;\r\n1;1,5;\r\n",
        ",density,x\n0,1,0\n1,2.5,0.5\n2,1.5,1\n",
        "# x density\n  1.0d0  1.5\n  5.0E-1  2.5\n  0  +1\n",
        '"x"\t"note"\t"density"\n0\t\t1\n0.5\tpeak, sharp\t2.5\n1\t\t1.5',
    ],
)
def test_a_table_gives_a_field_however_it_was_saved(flumen, table):
    case = flumen.write("case.toml", example("sod").read_text())
    flumen.write("profile.csv", table)
    cells = flumen.run(case, {"initial.density": {"file": "profile.csv"}, "time.steps": 0}).cells()
    assert cells["density"] == pytest.approx(np.interp(cells.x[0], [0, 0.5, 1], [1, 2.5, 1.5]), rel=1e-14)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2.5", "n/a", 'profile.csv:3: "n/a"'),
        ("2.5", "2,5", "profile.csv:3: 3 cells"),
        ("0.5,", "0,", "profile.csv:3: the first column"),
        ("0,1", "#N/A,1", 'profile.csv:2: "#N/A"'),
        ("0.5,", "#DIV/0!,", 'profile.csv:3: "#DIV/0!"'),
        (PROFILE, "x;density\n0;1.200\n1;900\n", 'profile.csv:2: "1.200" may have a decimal point or a thousands'),
        ("0,1", "0,", "profile.csv:2"),
        ("0,1", "n/a,1", 'profile.csv:2: "n/a"'),
    ],
)
def test_a_bad_table_is_refused_by_line(flumen, old, new, cause):
    case = flumen.write("case.toml", example("sod").read_text())
    flumen.write("profile.csv", PROFILE.replace(old, new))
    assert cause in flumen.refusal(case, {"initial.density": {"file": "profile.csv"}})
