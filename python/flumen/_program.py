"""Calls the program, and raises its errors."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence

from flumen._core import InputError


class RunError(RuntimeError):
    """The run failed."""


class Stopped(RuntimeError):
    """The run stopped before its end, with a checkpoint."""


def program() -> str:
    installed = shutil.which("flumen", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if not (found := os.environ.get("FLUMEN_EXE", installed)):
        raise FileNotFoundError("the program flumen is not on PATH; set FLUMEN_EXE")
    return found


def call(arguments: Sequence[str], *, launcher: Sequence[str] = (), quiet: bool) -> None:
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        # In a session of its own, since mpirun answers Ctrl-C by killing its ranks before they write a checkpoint.
        process = subprocess.Popen(
            [*launcher, program(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            errors="replace",
            start_new_session=True,
        )
        assert process.stdout is not None
        reason = ""
        try:
            for line in process.stdout:
                reason = line if line.startswith("Stopped") else reason
                if not quiet:
                    print(line, end="", flush=True)
            process.wait()
        finally:
            process.send_signal(signal.SIGUSR1)  # does nothing if it has ended
            process.communicate()
        errors.seek(0)
        message = errors.read().strip()
    if process.returncode == 0:
        sys.stderr.write(message and message + "\n")
    elif process.returncode == 75:
        raise Stopped(reason.strip())
    else:
        raise (InputError if process.returncode == 2 else RunError)(message or f"exit status {process.returncode}")
