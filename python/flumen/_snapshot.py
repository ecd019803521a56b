"""One snapshot, and the reductions that the reader streams."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import xarray as xr

from flumen import _convert, _core, _lazy

Place = float | tuple[float, float]
MEASURES = ["minimum", "maximum", "mean", "deviation", "integral"]


def _selection(level: int | None, region: dict[str, Place]) -> _core.Selection:
    ends = {axis: place if isinstance(place, Sequence) else (place, place) for axis, place in region.items()}
    return _core.Selection({axis: _core.Range(*pair) for axis, pair in ends.items()}, level)


def _binning(bins: int | None, span: tuple[float, float] | None, log: bool, centre: Sequence[float]) -> _core.Binning:
    return _core.Binning(bins, None if span is None else _core.Range(*span), log, list(centre))


def _along_first_column(table: _core.Table) -> xr.Dataset:
    return _convert.dataset(table, table.columns[0].name)


class Snapshot:
    """A .vtkhdf file of any solver.

    Its methods take a `level` of detail and, as keywords, a place or a range along any axis: `z=0.5, x=(0, 1)`.
    Where they take several fields, none means all.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._reader = _core.Snapshot.open(self.path)
        self.step: int = self._reader.description.step
        self.time: float = self._reader.description.time

    def __repr__(self) -> str:
        return f"flumen.Snapshot({str(self.path)!r})"

    def _names(self, fields: Sequence[str]) -> Sequence[str]:
        return fields or [field.name for field in self._reader.description.fields]

    @property
    def fields(self) -> xr.Dataset:
        """Lazy, as `Run.fields` at one time."""
        return _lazy.fields([self.path], None).isel(time=0)

    def cells(self, *fields: str, level: int | None = None, **region: Place) -> xr.Dataset:
        """The mesh's own cells, with their places and volumes."""
        return _convert.dataset(self._reader.cells(self._names(fields), _selection(level, region)), "cell")

    def resample(self, field: str, *, level: int | None = None, **region: Place) -> xr.DataArray:
        """On the regular grid of a level."""
        return _convert.data_array(self._reader.resample(field, _selection(level, region)))

    def slice(self, field: str, *, level: int | None = None, **region: Place) -> xr.DataArray:
        """A plane or a line. Without a place, the middle of a grid or the first poloidal plane."""
        cut = self._reader.slice_of(_selection(level, region))
        return _convert.data_array(self._reader.resample(field, cut)).squeeze()

    def project(self, field: str, axis: str, *, level: int | None = None, **region: Place) -> xr.DataArray:
        """The integral along an axis of a grid, or the mean over planes."""
        return _convert.data_array(self._reader.projection(field, _selection(level, region), axis))

    def stats(self, *fields: str, level: int | None = None, **region: Place) -> dict[str, dict[str, float]]:
        """Each field's minimum, maximum, mean, deviation and integral, weighted by volume."""
        found = self._reader.statistics(self._names(fields), _selection(level, region))
        return {field.name: {measure: getattr(field, measure) for measure in MEASURES} for field in found}

    def profile(
        self,
        against: str,
        *fields: str,
        bins: int | None = None,
        range: tuple[float, float] | None = None,
        log: bool = False,
        centre: Sequence[float] = (),
        level: int | None = None,
        **region: Place,
    ) -> xr.Dataset:
        """Means against an axis, `radius`, `psi` or a field."""
        binning = _binning(bins, range, log, centre)
        return _along_first_column(
            self._reader.profile(self._names(fields), _selection(level, region), against, binning)
        )

    def histogram(
        self,
        field: str,
        *,
        bins: int | None = None,
        range: tuple[float, float] | None = None,
        log: bool = False,
        level: int | None = None,
        **region: Place,
    ) -> xr.Dataset:
        """The volume and the number of cells in each bin."""
        binning = _binning(bins, range, log, ())
        return _along_first_column(self._reader.histogram(field, _selection(level, region), binning))
