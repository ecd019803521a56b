"""`flumen tune` and its cache. Its choices depend on the clock, so these assert only what must always hold."""

import json
from pathlib import Path

import pytest

from support.every_solver import AMR_FIRST, assert_same, until
from support.program import example, overrides


@pytest.fixture
def machine(flumen):
    return {"environment": {"XDG_CACHE_HOME": str(flumen.folder / "cache"), "OMP_NUM_THREADS": "2"}}


def tune(flumen, case, settings, **options):
    return json.loads(flumen("tune", case, *overrides(settings), "--steps", 3, "--json", **options))


@pytest.mark.parametrize("name", AMR_FIRST)
def test_a_tuned_run_has_the_same_result(flumen, machine, name):
    case, settings = until(name, 6)
    usual = flumen.run(case, settings, **machine)
    report = tune(flumen, case, settings, **machine)
    assert report["knobs"] >= max(len(report["chosen"]), 1)
    assert report["milliseconds_per_step"] <= report["usual_milliseconds_per_step"]
    assert not list(flumen.folder.glob(".flumen*"))

    tuned = flumen.run(case, settings, **machine)
    assert f"Tuned by {report['file']}" in (tuned.path / "log.txt").read_text()
    assert (tuned.path / "series.csv").read_text() == (usual.path / "series.csv").read_text()
    assert_same(name, tuned, usual)


@pytest.mark.parametrize(
    ("damage", "note"),
    [
        (lambda text: text[: len(text) // 2], "it is damaged"),
        (lambda text: "[]", "it is damaged"),
        (lambda text: text.replace('"choices": [', '"choices": [0, ').replace(", ]", "]"), "it is damaged"),
        (lambda text: text.replace('"build": "', '"build": "0'), "it is of another build"),
    ],
)
def test_a_stale_or_damaged_cache_is_ignored(flumen, machine, damage, note):
    machine["environment"]["OMP_NUM_THREADS"] = "1"
    case, settings = until("amr", 3)
    file = Path(tune(flumen, case, settings, **machine)["file"])
    file.write_text(damage(file.read_text()))
    assert f"{file} is ignored: {note}" in flumen("run", case, *overrides(settings), ranks=2, **machine)
    tune(flumen, case, settings, **machine)
    assert "Tuned by" in flumen("run", case, "--force", *overrides(settings), **machine)


def test_another_thread_count_has_its_own_cache(flumen, machine):
    case, settings = until("amr", 3)
    tune(flumen, case, settings, environment=machine["environment"] | {"OMP_NUM_THREADS": "1"})
    assert "tuning" not in flumen("run", case, *overrides(settings), **machine)


def test_what_cannot_be_tuned_is_named(flumen, machine):
    assert "one rank" in flumen("tune", example("sod"), status=2, ranks=2, **machine)
    assert "takes no steps" in flumen("tune", example("sod"), "--set", "time.steps=0", status=2, **machine)
    assert not (flumen.folder / "cache").exists()
