"""The fields of a series of snapshots, as arrays that read only what is indexed."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.core import indexing

from flumen import _convert, _core

Values = NDArray[np.float64]


class Layout:
    """How the fields of one output lie. It keeps the last snapshot that it has read open."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.open: Callable[[int], _core.Snapshot] = lru_cache(1)(lambda index: _core.Snapshot.open(paths[index]))
        self.coordinates: dict[str, xr.Variable] = {}

    def sizes(self, field: str) -> dict[str, int]:
        raise NotImplementedError

    def read(self, index: int, field: str, ranges: Sequence[range]) -> Values:
        raise NotImplementedError


class Grid(Layout):
    """The regular grid of one level, over what the last snapshot holds."""

    def __init__(self, paths: Sequence[Path], level: int) -> None:
        super().__init__(paths)
        self.last = self.open(-1)
        self.level = level
        self.axes = self.last.axes(_core.Selection({}, level))[::-1]

    def sizes(self, field: str) -> dict[str, int]:
        axes = self.last.axes_of(field, _core.Selection({}, self.level))[::-1]
        self.coordinates |= {axis.name: _convert.coordinate(axis) for axis in axes if axis.name not in self.coordinates}
        return {axis.name: axis.count for axis in axes}

    def read(self, index: int, field: str, ranges: Sequence[range]) -> Values:
        if ranges[0].step > 1 and len(ranges[0]) > 1:  # a layer at a time, so that the others are never held
            return np.concatenate([self.read(index, field, [range(n, n + 1), *ranges[1:]]) for n in ranges[0]])
        box = {
            axis.name: _core.Range(axis.centre(cells[0]), axis.centre(cells[-1]))
            for axis, cells in zip(self.axes, ranges, strict=True)
        }
        values = self.open(index).resample(field, _core.Selection(box, self.level)).values
        values = values.reshape([cells[-1] - cells[0] + 1 for cells in ranges])
        return np.ascontiguousarray(values[tuple(slice(None, None, cells.step) for cells in ranges)])


class Planes(Layout):
    """The mesh's own cells or points, by plane if there are several."""

    def __init__(self, paths: Sequence[Path], last: _core.PlaneSnapshot) -> None:
        super().__init__(paths)
        site = "point" if last.has_point_values else "cell"
        self.coordinates = {column.name: _convert.variable(column, site) for column in last.sites.columns}
        self.shape = {site: self.coordinates["volume"].size}
        for axis in last.axes(_core.Selection({}, None))[2:]:
            self.coordinates[axis.name] = _convert.coordinate(axis)
            self.shape[axis.name] = axis.count

    def sizes(self, field: str) -> dict[str, int]:
        return self.shape

    def read(self, index: int, field: str, ranges: Sequence[range]) -> Values:
        snapshot = self.open(index)
        assert isinstance(snapshot, _core.PlaneSnapshot)
        sites, *planes = ranges
        count = sites[-1] - sites[0] + 1
        values = snapshot.read_sites(field, sites[0], count).values.reshape(count, -1)[:: sites.step]
        return values[:, list(planes[0])] if planes else values[:, 0]


class Field(xr.backends.BackendArray):
    def __init__(self, layout: Layout, name: str, is_stored: Sequence[bool]) -> None:
        self.layout = layout
        self.name = name
        self.is_stored = is_stored  # in each snapshot
        self.shape = (len(is_stored), *layout.sizes(name).values())
        self.dtype = np.dtype(np.float64)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Field":
        return self  # it cannot be changed

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self._read)

    def _read(self, key: tuple[int | slice, ...]) -> Values:
        picked = [range(size)[part] for part, size in zip(key, self.shape, strict=True)]
        ranges = [part if isinstance(part, range) else range(part, part + 1) for part in picked]
        shape = [len(part) for part in ranges]

        def at(index: int) -> Values:
            is_empty = not self.is_stored[index] or 0 in shape
            return np.full(shape[1:], np.nan) if is_empty else self.layout.read(index, self.name, ranges[1:])

        values = at(ranges[0][0]) if shape[0] == 1 else np.array([at(index) for index in ranges[0]])
        return values.reshape([len(part) for part in picked if isinstance(part, range)])


def fields(paths: Sequence[Path], level: int | None) -> xr.Dataset:
    descriptions = [_core.Description(path) for path in paths]
    last = _core.Snapshot.open(paths[-1])
    layout: Layout
    if level is None and isinstance(last, _core.PlaneSnapshot):
        layout = Planes(paths, last)
    else:
        layout = Grid(paths, max(each.finest_level for each in descriptions) if level is None else level)

    stored = [{field.name: field for field in each.fields} for each in descriptions]
    variables = {
        name: xr.Variable(
            ["time", *layout.sizes(name)],
            indexing.LazilyIndexedArray(Field(layout, name, [name in each for each in stored])),
            _convert.attributes(field),
        )
        for name, field in {name: field for each in stored for name, field in each.items()}.items()
    }
    times = {
        "time": xr.Variable("time", [each.time for each in descriptions], {"units": last.time_unit}),
        "step": xr.Variable("time", [each.step for each in descriptions]),
    }
    return xr.Dataset(variables, times | layout.coordinates)
