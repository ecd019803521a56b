"""Waits for jobs, kills them, and damages their files."""

import contextlib
import os
import signal
import time
from pathlib import Path


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def members_of(process):
    """mpirun gives each rank its own process group, but they all stay in its session."""
    members = []
    for member in sorted(int(name) for name in os.listdir("/proc") if name.isdigit()):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(member) == process.pid:
                members.append(member)
    return members


def process_of_rank(process, rank):
    mark = f"OMPI_COMM_WORLD_RANK={rank}\0".encode()
    return next(member for member in members_of(process) if mark in Path(f"/proc/{member}/environ").read_bytes())


def kill_with_its_ranks(process):
    for member in members_of(process):
        with contextlib.suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)


def wait_until_stepping(process, run, job):
    wait_for(lambda: process.poll() is not None or ((run.path / "history.jsonl").exists() and len(run.history) > job))


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def cut_in_half(path):
    os.truncate(path, path.stat().st_size // 2)
