"""Runs Flumen's cases, and opens their results as xarray data."""

from flumen._core import InputError
from flumen._folder import Run, open
from flumen._launch import run
from flumen._program import RunError, Stopped
from flumen._snapshot import Snapshot

__all__ = ["InputError", "Run", "RunError", "Snapshot", "Stopped", "open", "run"]
