"""Waits for jobs, kills them, and damages their files."""

import contextlib
import os
import signal
import time


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def kill_with_its_ranks(process):
    """mpirun gives each rank its own process group, but they all stay in its session."""
    for member in sorted(int(name) for name in os.listdir("/proc") if name.isdigit()):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(member) == process.pid:
                os.kill(member, signal.SIGKILL)


def wait_until_stepping(process, run, job):
    wait_for(lambda: process.poll() is not None or ((run.path / "history.jsonl").exists() and len(run.history) > job))


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
