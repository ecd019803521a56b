#include "io/vtkhdf.hpp"

#include <array>
#include <climits>

#include "config/error.hpp"

namespace flumen::io {
namespace {

fs::path name_of(const SnapshotInfo& info) { return info.folder / (info.name + ".vtkhdf"); }

}  // namespace

SnapshotFile::SnapshotFile(const SnapshotInfo& info, const std::string& type, const std::string& description,
                           Storage storage, const comm::Communicator& ranks)
    : Hdf5File(partial(name_of(info)), ranks), name_(name_of(info)), storage_(storage) {
    add_group("/VTKHDF");
    set_attribute<int>("/VTKHDF", "Version", std::array{2, 3});
    set_attribute("/VTKHDF", "Type", type);
    add_group("/flumen");
    set_attribute<double>("/flumen", "time", {&info.time, 1});
    write_text(description_dataset, description);
    write_text("/flumen/case", info.case_text);
}

void SnapshotFile::write_field(const std::string& path, const std::string& unit, const Box& box, const double* values) {
    write(path, box, values, storage_);
    set_attribute(path, "unit", unit);
    if (storage_.tolerance > 0) set_attribute<double>(path, "tolerance", {&storage_.tolerance, 1});
}

Box SnapshotFile::stacked(std::size_t rows, std::size_t width) const {
    const auto total = static_cast<std::size_t>(ranks().sum(static_cast<std::int64_t>(rows)));
    const auto first = static_cast<std::size_t>(ranks().sum_before(static_cast<std::int64_t>(rows)));
    return width == 1 ? Box{{total}, {first}, {rows}} : Box::rows(total, first, rows, width);
}

void SnapshotFile::write_cells(const UnstructuredCells& cells) {
    using Cells = UnstructuredCells;
    const std::size_t each = cells.shape == Cells::triangle ? 3 : (cells.shape == Cells::quadrilateral ? 4 : 8);
    const Box corners = stacked(cells.corners.size());
    if (corners.shape[0] > INT_MAX)
        throw RunError("{}: {} cells are too many for a VTKHDF file", name_.string(), corners.shape[0] / each);
    const std::size_t on_root = ranks().is_root() ? 1 : 0;
    for (const auto& [name, count] : {std::pair{"Points", stacked(cells.points.size() / 3).shape[0]},
                                      {"Cells", corners.shape[0] / each},
                                      {"ConnectivityIds", corners.shape[0]}})
        write_rows(std::string("/VTKHDF/NumberOf") + name, std::vector(on_root, static_cast<int>(count)));

    std::vector<int> offsets(on_root, 0);
    for (std::size_t end = each; end <= cells.corners.size(); end += each)
        offsets.push_back(static_cast<int>(corners.start[0] + end));
    write_rows("/VTKHDF/Points", cells.points, 3);
    write_rows("/VTKHDF/Connectivity", cells.corners);
    write_rows("/VTKHDF/Offsets", offsets);
    write_rows("/VTKHDF/Types", std::vector<std::uint8_t>(cells.corners.size() / each, cells.shape));
}

fs::path SnapshotFile::commit() {
    close();
    ranks().barrier();
    ranks().on_root([&] {
        flush_to_disk(partial(name_));
        move_into_place(name_);
    });
    return name_;
}

}  // namespace flumen::io
