// VTKHDF OverlappingAMR.
#include <algorithm>
#include <array>

#include "config/error.hpp"
#include "io/vtkhdf.hpp"
#include "io/workers.hpp"
#include "solvers/amr/output/format.hpp"

namespace flumen::amr {
namespace {

class Vtkhdf : public Format {
public:
    explicit Vtkhdf(const config::Section& /*output*/) {}

    std::optional<io::fs::path> write(const Hierarchy& hierarchy, const io::SnapshotInfo& info, io::Storage storage,
                                      const comm::Communicator& ranks) const override {
        io::SnapshotFile file(info, "OverlappingAMR", hierarchy.describe(info), storage, ranks);
        file.set_attribute("/VTKHDF", "GridDescription", "XYZ");
        file.set_attribute<double>("/VTKHDF", "Origin", hierarchy.geometry().lower.items);
        for (int level = 0; level < std::ssize(hierarchy.levels()); ++level) {
            write_boxes(file, hierarchy, level);
            write_fields(file, hierarchy, level, storage);
        }
        if (!hierarchy.particles().empty()) file.add_group("/flumen/particles");
        for (const StagedParticles& family : hierarchy.particles()) write_particles(file, hierarchy, family);
        return file.commit();
    }

private:
    static void write_particles(io::SnapshotFile& file, const Hierarchy& hierarchy, const StagedParticles& family) {
        const std::string group = "/flumen/particles/" + family.name;
        file.add_group(group);
        for (std::size_t column = 0; column < family.columns.size(); ++column) {
            const double* all = family.values[column].data();
            std::vector<double> values;
            for (const auto& level : hierarchy.levels())
                for (const auto& block : level.blocks)
                    if (block.is_leaf)
                        values.insert(values.end(), all + family.starts[block.leaf],
                                      all + family.starts[block.leaf + 1]);
            const auto& [name, unit] = family.columns[column];
            const std::string path = fmt::format("{}/{}", group, name);
            file.write_rows(path, values);
            if (!unit.empty()) file.set_attribute(path, "unit", unit);
        }
    }

    static void write_boxes(io::SnapshotFile& file, const Hierarchy& hierarchy, int number) {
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
        file.write_rows(group + "/AMRBox", boxes, 6);
        file.write_rows(fmt::format("/flumen/Level{}/is_leaf", number), is_leaf);
        if (geometry.dimensions == 2)
            mark_covered_cells(file, group, level, static_cast<std::size_t>(geometry.block_cells()));
    }

    /// VTK finds them itself only in boxes more than one cell deep.
    static void mark_covered_cells(io::SnapshotFile& file, const std::string& group, const Hierarchy::Level& level,
                                   std::size_t cells) {
        constexpr std::uint8_t hidden_cell = 32;  // VTK's reader would clear the bit for a refined one
        std::vector<std::uint8_t> marks;
        for (const auto& block : level.blocks) marks.insert(marks.end(), cells, block.is_leaf ? 0 : hidden_cell);
        file.write_rows(group + "/CellData/vtkGhostType", marks);
    }

    static void write_fields(io::SnapshotFile& file, const Hierarchy& hierarchy, int number, io::Storage storage) {
        const Hierarchy::Level& level = hierarchy.levels()[number];
        const auto cells = static_cast<std::size_t>(hierarchy.geometry().block_cells());
        const std::size_t count = level.blocks.size() * cells;
        io::Scratch scratch;
        auto* values = scratch.room_for<double>(count);
        std::vector<double> ranges(level.blocks.size() * 2);
        for (std::size_t field = 0; field < hierarchy.fields().size(); ++field) {
            io::in_parallel(level.blocks.size(), hierarchy.blocks_a_task(), [&](std::size_t first, std::size_t end) {
                for (std::size_t n = first; n < end; ++n) {
                    const auto own = hierarchy.values(level.blocks[n], field);
                    std::ranges::copy(own, &values[n * cells]);
                    std::tie(ranges[2 * n], ranges[2 * n + 1]) = Hierarchy::range_of(own);
                }
            });
            const auto& [name, unit] = hierarchy.fields()[field];
            file.write_field(fmt::format("/VTKHDF/Level{}/CellData/{}", number, name), unit,
                             {{level.total * cells}, {level.first * cells}, {count}}, values);
            // Rounding keeps the order, so these are the extremes of what is stored.
            file.write(fmt::format("/flumen/Level{}/{}_range", number, name),
                       io::Box::rows(level.total, level.first, level.blocks.size(), 2), ranges.data(), storage);
        }
    }
};

const Formats::Entry<Vtkhdf> vtkhdf{"vtkhdf"};

}  // namespace
}  // namespace flumen::amr
