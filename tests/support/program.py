"""Runs the real command."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.results import Run

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("FLUMEN_EXE", str(ROOT / "build/cpu/flumen"))
SOLVERS = sorted(path.name for path in (ROOT / "src/solvers").iterdir())


def example(name, solver="amr"):
    return ROOT / "examples" / solver / f"{name}.toml"


def reference_file(name):
    path = Path(os.environ.get("FLUMEN_TEST_DATA", ROOT.parent / "shared/data")) / name
    if not path.exists():
        pytest.skip(f"{path} is absent; set FLUMEN_TEST_DATA")
    return path


def to_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {to_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(to_toml(item) for item in value) + "]"
    return json.dumps(value)


def overrides(settings):
    return [word for key, value in (settings or {}).items() for word in ("--set", f"{key}={to_toml(value)}")]


class Flumen:
    def __init__(self, folder, program=PROGRAM):
        self.folder = folder
        self.program = program

    def start(self, *arguments, ranks=1, environment=None, through=(), **options):
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*through, *launcher, self.program, *map(str, arguments)],
            cwd=self.folder,
            # Tests share the cores, so a rank that waits must let the others run.
            env=os.environ | {"OMPI_MCA_mpi_yield_when_idle": "1"} | (environment or {}),
            text=True,
            **(streams | options),
        )

    def __call__(self, *arguments, status=0, **options):
        """Returns the output of a command that succeeds, and the errors of one that must not."""
        process = self.start(*arguments, **options)
        try:
            output, errors = process.communicate(timeout=600)
        finally:
            process.kill()
        assert process.returncode == status, output + errors
        return output if status in (0, 75) else errors

    def run(self, case, settings=None, *more, out=None, **options):
        out = out or f"run{len(list(self.folder.iterdir()))}"
        self("run", case, "--out", out, *overrides(settings), *more, **options)
        return Run(self.folder / out)

    def resume(self, run, settings=None, **options):
        return self("resume", run.path, *overrides(settings), **options)

    def refusal(self, case, settings=None, *more, **options):
        errors = self("run", case, "--out", "refused", *overrides(settings), *more, status=2, **options)
        assert not (self.folder / "refused").exists()
        return errors

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())
        return name
