"""A run folder."""

import json
import tomllib
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr

from flumen import _convert, _core, _lazy, _program
from flumen._snapshot import Snapshot


class Run:
    """Each use of a property looks at the folder anew, so a run in progress can be followed."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._reader()  # raises if it is no run

    def __repr__(self) -> str:
        return f"flumen.open({str(self.path)!r})"

    def _reader(self) -> _core.Run:
        return _core.Run(self.path)

    @property
    def case(self) -> dict[str, Any]:
        """With its overrides and defaults filled in."""
        return tomllib.loads((self.path / "case.toml").read_text("utf-8"))

    @property
    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = json.loads((self.path / "summary.json").read_text("utf-8"))
        return summary

    @property
    def series(self) -> xr.Dataset:
        """The columns of series.csv, against `time`."""
        series = _convert.dataset(self._reader().series(), "time")
        return series.assign_coords(step=series["step"].astype(int)) if "step" in series else series

    @property
    def tables(self) -> dict[str, xr.Dataset]:
        """Those of tables/, and those beside the newest snapshot."""
        reader = self._reader()
        return {name: _convert.dataset(reader.table(name), "row") for name in reader.table_names}

    @property
    def outputs(self) -> list[str]:
        """The names of the [[output]]s that have written a snapshot."""
        return self._reader().outputs

    @property
    def fields(self) -> xr.Dataset:
        """Of the first output, at all times. Nothing is read until values are asked for."""
        return self.output()

    def output(self, name: str = "", *, level: int | None = None) -> xr.Dataset:
        """As `fields`, but of any output, and on the regular grid of `level` if that is given."""
        return _lazy.fields(list(self._reader().snapshots(name).values()), level)

    def snapshot(self, step: int | None = None, *, output: str = "") -> Snapshot:
        """By default the last of the first output."""
        return Snapshot(self._reader().snapshot(output, None if step is None else int(step)))

    def plot(self) -> Path:
        """Writes the report of `flumen plot`."""
        _program.call(["plot", str(self.path)], quiet=True)
        return self.path / "report.html"


def open(path: str | PathLike[str]) -> Run:
    """Opens a run folder of any solver, finished or not."""
    return Run(path)
