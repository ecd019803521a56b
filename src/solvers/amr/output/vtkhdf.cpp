// VTKHDF OverlappingAMR, which ParaView and h5py open. What VTK has no place for goes under /flumen.
#include <algorithm>
#include <array>

#include "config/error.hpp"
#include "solvers/amr/output/format.hpp"

namespace flumen::amr {
namespace {

class Vtkhdf : public Format {
public:
    explicit Vtkhdf(const config::Section& output) : compressed_(output.flag("compress")) {}

    std::optional<io::fs::path> write(const Hierarchy& hierarchy, const io::SnapshotInfo& info, bool single_precision,
                                      const comm::Communicator& ranks) const override {
        io::fs::path path = info.folder / (info.name + ".vtkhdf");
        io::Hdf5File file(io::partial(path), ranks);
        file.add_group("/VTKHDF");
        file.set_attribute<int>("/VTKHDF", "Version", std::array{2, 3});
        file.set_attribute("/VTKHDF", "Type", "OverlappingAMR");
        file.set_attribute("/VTKHDF", "GridDescription", "XYZ");
        file.set_attribute<double>("/VTKHDF", "Origin", hierarchy.geometry().lower.items);
        file.add_group("/flumen");
        file.set_attribute<double>("/flumen", "time", {&info.time, 1});
        file.write_text(io::description_dataset, hierarchy.describe(info));
        file.write_text("/flumen/case", info.case_text);
        for (int level = 0; level < std::ssize(hierarchy.levels()); ++level) {
            write_boxes(file, hierarchy, level);
            write_fields(file, hierarchy, level, {single_precision, compressed_});
        }
        file.commit(path);
        return path;
    }

private:
    static void write_boxes(io::Hdf5File& file, const Hierarchy& hierarchy, int number) {
        const Geometry& geometry = hierarchy.geometry();
        const Hierarchy::Level& level = hierarchy.levels()[number];
        const auto group = fmt::format("/VTKHDF/Level{}", number);
        for (const char* part : {"", "/CellData", "/PointData", "/FieldData"}) file.add_group(group + part);
        file.add_group(fmt::format("/flumen/Level{}", number));
        // VTK rejects flat boxes, so 2D cells get a depth: their width along x.
        file.set_attribute<double>(group, "Spacing",
                                   std::array{geometry.spacing(number, 0), geometry.spacing(number, 1),
                                              geometry.spacing(number, geometry.dimensions == 3 ? 2 : 0)});
        std::vector<int> boxes;
        std::vector<int> is_leaf;
        for (const auto& block : level.blocks) {
            for (int axis = 0; axis < 3; ++axis) {
                const int edge = axis < geometry.dimensions ? geometry.block() : 1;
                boxes.insert(boxes.end(), {block.key.at[axis] * edge, block.key.at[axis] * edge + edge - 1});
            }
            is_leaf.push_back(static_cast<int>(block.is_leaf));
        }
        file.write(group + "/AMRBox", io::Box::rows(level.total, level.first, level.blocks.size(), 6), boxes.data());
        file.write(fmt::format("/flumen/Level{}/is_leaf", number),
                   {{level.total}, {level.first}, {level.blocks.size()}}, is_leaf.data());
        if (geometry.dimensions == 2)
            mark_covered_cells(file, group, level, static_cast<std::size_t>(geometry.block_cells()));
    }

    /// VTK finds them itself only in boxes more than one cell deep.
    static void mark_covered_cells(io::Hdf5File& file, const std::string& group, const Hierarchy::Level& level,
                                   std::size_t cells) {
        constexpr std::uint8_t hidden_cell = 32;  // VTK's reader would clear the bit for a refined one
        std::vector<std::uint8_t> marks;
        for (const auto& block : level.blocks) marks.insert(marks.end(), cells, block.is_leaf ? 0 : hidden_cell);
        file.write(group + "/CellData/vtkGhostType", {{level.total * cells}, {level.first * cells}, {marks.size()}},
                   marks.data());
    }

    static void write_fields(io::Hdf5File& file, const Hierarchy& hierarchy, int number, io::Storage storage) {
        const Hierarchy::Level& level = hierarchy.levels()[number];
        const auto cells = static_cast<std::size_t>(hierarchy.geometry().block_cells());
        std::vector<double> values(level.blocks.size() * cells);
        std::vector<double> ranges(level.blocks.size() * 2);
        for (std::size_t field = 0; field < hierarchy.fields().size(); ++field) {
            for (std::size_t n = 0; n < level.blocks.size(); ++n) {
                const auto own = hierarchy.values(level.blocks[n], field);
                std::ranges::copy(own, &values[n * cells]);
                std::tie(ranges[2 * n], ranges[2 * n + 1]) = Hierarchy::range_of(own);
            }
            const auto& [name, unit] = hierarchy.fields()[field];
            const auto dataset = fmt::format("/VTKHDF/Level{}/CellData/{}", number, name);
            file.write(dataset, {{level.total * cells}, {level.first * cells}, {values.size()}}, values.data(),
                       storage);
            file.set_attribute(dataset, "unit", unit);
            file.write(fmt::format("/flumen/Level{}/{}_range", number, name),
                       io::Box::rows(level.total, level.first, level.blocks.size(), 2), ranges.data());
        }
    }

    bool compressed_;
};

const Formats::Entry<Vtkhdf> vtkhdf{"vtkhdf",
                                    {{.path = "output.compress",
                                      .type = config::Type::flag,
                                      .help = "vtkhdf: shuffle and deflate, which lose nothing but are slow.",
                                      .fallback = "false"}}};

}  // namespace
}  // namespace flumen::amr
