"""From the reader's tables and rasters to xarray's."""

import numpy as np
import xarray as xr

from flumen import _core


def attributes(quantity: _core.Quantity) -> dict[str, str]:
    return {"units": quantity.unit} if quantity.unit else {}


def variable(column: _core.Column, dimension: str) -> xr.Variable:
    return xr.Variable(dimension, np.array(column.texts) if column.texts else column.values, attributes(column))


def coordinate(axis: _core.Axis) -> xr.Variable:
    return variable(axis.centres(), axis.name)


def dataset(table: _core.Table, dimension: str) -> xr.Dataset:
    """A column that is named as the dimension becomes its coordinate."""
    return xr.Dataset({column.name: variable(column, dimension) for column in table.columns})


def data_array(raster: _core.Raster) -> xr.DataArray:
    axes = raster.axes[::-1]
    return xr.DataArray(
        raster.values.reshape([axis.count for axis in axes]),
        {axis.name: coordinate(axis) for axis in axes},
        [axis.name for axis in axes],
        raster.name,
        attributes(raster),
    )
