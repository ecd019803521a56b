// flumen._core: the C++ reader, for Python. _core.pyi has its types. HDF5 is not thread-safe, so calls keep the GIL.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "analysis/plane_snapshot.hpp"
#include "analysis/reductions.hpp"
#include "analysis/run.hpp"
#include "config/error.hpp"

namespace nb = nanobind;

namespace flumen::analysis {
namespace {

/// A view, which keeps the object that holds the values alive.
template <class Holder>
auto values_of(Holder& holder) {
    return nb::ndarray<nb::numpy, double>(holder.values.data(), {holder.values.size()});
}

Table all_cells(const Snapshot& snapshot, const Names& fields, const Selection& selection) {
    Table all;
    snapshot.for_each_batch(fields, selection, [&](const Table& batch) {
        for (std::size_t n = 0; n < all.columns.size(); ++n) {
            Values& values = all.columns[n].values;
            values.insert(values.end(), batch.columns[n].values.begin(), batch.columns[n].values.end());
        }
        if (all.columns.empty()) all = batch;
    });
    if (all.columns.empty()) throw InputError("{}: has no cell in that region", snapshot.path().string());
    return all;
}

void bind_data(nb::module_& module) {
    nb::class_<Quantity>(module, "Quantity").def_ro("name", &Quantity::name).def_ro("unit", &Quantity::unit);
    nb::class_<Range>(module, "Range").def(nb::init<double, double>());
    nb::class_<Column, Quantity>(module, "Column")
        .def_prop_ro("values", values_of<Column>)
        .def_ro("texts", &Column::texts);
    nb::class_<Table>(module, "Table").def_ro("columns", &Table::columns);
    nb::class_<Axis, Quantity>(module, "Axis")
        .def_ro("count", &Axis::count)
        .def("centre", &Axis::centre)
        .def("centres", &Axis::centres);
    nb::class_<Raster, Quantity>(module, "Raster")
        .def_ro("axes", &Raster::axes)
        .def_prop_ro("values", values_of<Raster>);
    nb::class_<Statistics, Quantity>(module, "Statistics")
        .def_ro("minimum", &Statistics::minimum)
        .def_ro("maximum", &Statistics::maximum)
        .def_ro("mean", &Statistics::mean)
        .def_ro("deviation", &Statistics::deviation)
        .def_prop_ro("integral", &Statistics::integral);
    nb::class_<Selection>(module, "Selection")
        .def(nb::init<std::map<std::string, Range>, std::optional<int>>(), nb::arg("ranges"), nb::arg("level").none());
    nb::class_<Binning>(module, "Binning")
        .def(nb::init<std::optional<int>, std::optional<Range>, bool, Values>(), nb::arg("count").none(),
             nb::arg("range").none(), nb::arg("logarithmic"), nb::arg("centre"));
}

void bind_snapshots(nb::module_& module) {
    nb::class_<Description>(module, "Description")
        .def("__init__", [](Description* self, const fs::path& path) { new (self) Description(Hdf5Reader(path)); })
        .def_ro("step", &Description::step)
        .def_ro("time", &Description::time)
        .def_ro("fields", &Description::fields)
        .def_prop_ro("finest_level",
                     [](const Description& self) { return std::max(self.json.size("blocks_by_level") - 1, 0); });
    nb::class_<Snapshot>(module, "Snapshot")
        .def_static("open", &Snapshot::open)
        .def_prop_ro("description", &Snapshot::description)
        .def_prop_ro("time_unit", [](const Snapshot& self) { return self.units().time(); })
        .def("axes", &Snapshot::axes)
        .def("axes_of", &Snapshot::axes_of)
        .def("resample", [](const Snapshot& self, const std::string& field,
                            const Selection& selection) { return self.resample(field, selection); })
        .def("slice_of", slice_of)
        .def("cells", all_cells)
        .def("statistics", statistics)
        .def("projection", projection)
        .def("profile", profile)
        .def("histogram", histogram);
    nb::class_<PlaneSnapshot, Snapshot>(module, "PlaneSnapshot")
        .def_prop_ro("has_point_values", &PlaneSnapshot::has_point_values)
        .def_prop_ro("sites", &PlaneSnapshot::sites)
        .def("read_sites",
             [](const PlaneSnapshot& self, const std::string& field, std::int64_t first, std::int64_t count) {
                 return Column{self.field(field), self.read_sites(field, first, count)};
             });
    nb::class_<Run>(module, "Run")
        .def(nb::init<fs::path>())
        .def_prop_ro("outputs", &Run::outputs)
        .def_prop_ro("table_names", &Run::table_names)
        .def("series", &Run::series)
        .def("table", &Run::table)
        .def("snapshots", &Run::snapshots)
        .def("snapshot", &Run::snapshot, nb::arg("output"), nb::arg("step").none());
}

}  // namespace
}  // namespace flumen::analysis

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it
NB_MODULE(_core, module) {
    const nb::exception<flumen::InputError> input_error(module, "InputError", PyExc_ValueError);
    flumen::analysis::bind_data(module);
    flumen::analysis::bind_snapshots(module);
}
