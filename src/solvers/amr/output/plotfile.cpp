// An AMReX plotfile, which yt and ParaView open, in 2D too. Each rank writes one data file a level.
#include <fmt/ranges.h>

#include <bit>
#include <fstream>

#include "config/error.hpp"
#include "solvers/amr/output/format.hpp"
#include "solvers/amr/particles/family.hpp"

namespace flumen::amr {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "the FAB headers below state the byte order");

/// The values of `along(axis)`, joined.
template <class Along>
std::string per_axis(const Geometry& geometry, const char* separator, Along along) {
    std::vector<decltype(along(0))> values(static_cast<std::size_t>(geometry.dimensions));
    for (int axis = 0; axis < geometry.dimensions; ++axis) values[axis] = along(axis);
    return fmt::format("{}", fmt::join(values, separator));
}

/// From the first cell of one block to the last before another.
std::string box_text(const Geometry& geometry, const Int3& first, const Int3& end) {
    return fmt::format("(({}) ({}) ({}))",
                       per_axis(geometry, ",", [&](int axis) { return first[axis] * geometry.block(); }),
                       per_axis(geometry, ",", [&](int axis) { return end[axis] * geometry.block() - 1; }),
                       per_axis(geometry, ",", [](int /*axis*/) { return 0; }));
}

double coordinate(const Geometry& geometry, int level, int axis, int blocks) {
    return geometry.lower[axis] + blocks * geometry.block() * geometry.spacing(level, axis);
}

std::string header_start(const Hierarchy& hierarchy, const io::SnapshotInfo& info) {
    const Geometry& geometry = hierarchy.geometry();
    const int levels = static_cast<int>(hierarchy.levels().size());
    std::string names;
    for (const auto& field : hierarchy.fields()) names += field.name + "\n";
    std::string ratios;
    std::string domains;
    std::string steps;
    std::string spacings;
    for (int level = 0; level < levels; ++level) {
        ratios += level > 0 ? "2 " : "";
        domains += box_text(geometry, {},
                            {geometry.roots[0] << level, geometry.roots[1] << level, geometry.roots[2] << level}) +
                   " ";
        steps += fmt::format("{} ", info.step);
        spacings += per_axis(geometry, " ", [&](int axis) { return geometry.spacing(level, axis); }) + "\n";
    }
    return fmt::format(
        "HyperCLaw-V1.1\n{}\n{}{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}{}\n0\n", hierarchy.fields().size(), names,
        geometry.dimensions, info.time, levels - 1,
        per_axis(geometry, " ", [&](int axis) { return geometry.lower[axis]; }),
        per_axis(geometry, " ", [&](int axis) { return coordinate(geometry, 0, axis, geometry.roots[axis]); }), ratios,
        domains, steps, spacings, geometry.is_shell ? 2 : 0);
}

/// This rank's lines of the two headers.
struct LevelText {
    std::string extents;
    std::string boxes;
    std::string places;
    std::string minima;
    std::string maxima;
};

LevelText write_data(const Hierarchy& hierarchy, int level, const fs::path& path, bool single_precision) {
    const Geometry& geometry = hierarchy.geometry();
    const auto& blocks = hierarchy.levels()[level].blocks;
    LevelText text;
    if (blocks.empty()) return text;
    const char* number_format = single_precision ? "(8, (32 8 23 0 1 9 0 127)),(4, (4 3 2 1))"
                                                 : "(8, (64 11 52 0 1 12 0 1023)),(8, (8 7 6 5 4 3 2 1))";
    std::ofstream file(path, std::ios::binary);
    const auto write = [&](const auto& values) {
        file.write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * sizeof values[0]);
    };
    for (const auto& block : blocks) {
        const Int3 at = block.key.at;
        const std::string box = box_text(geometry, at, {at[0] + 1, at[1] + 1, at[2] + 1});
        text.boxes += box + "\n";
        text.places +=
            fmt::format("FabOnDisk: {} {}\n", path.filename().string(), static_cast<std::int64_t>(file.tellp()));
        for (int axis = 0; axis < geometry.dimensions; ++axis)
            text.extents += fmt::format("{} {}\n", coordinate(geometry, level, axis, at[axis]),
                                        coordinate(geometry, level, axis, at[axis] + 1));
        file << fmt::format("FAB ({}){} {}\n", number_format, box, hierarchy.fields().size());
        for (std::size_t field = 0; field < hierarchy.fields().size(); ++field) {
            const auto values = hierarchy.values(block, field);
            single_precision ? write(std::vector<float>(values.begin(), values.end())) : write(values);
            const auto [least, most] = Hierarchy::range_of(values);
            text.minima += fmt::format("{},", least);
            text.maxima += fmt::format("{},", most);
        }
        text.minima += "\n";
        text.maxima += "\n";
    }
    file.close();
    if (!file) io::cannot_write(path);
    io::flush_to_disk(path);
    return text;
}

/// Collective. AMReX's numbers are 32 bits wide, so each is split over its two integers.
void write_particles(const Hierarchy& hierarchy, const StagedParticles& family, const fs::path& folder,
                     const comm::Communicator& ranks) {
    std::vector<std::size_t> reals;
    std::string names;
    for (std::size_t n = 0; n < family.columns.size(); ++n) {
        if (n == column::id || (n == 2 && hierarchy.geometry().dimensions == 2)) continue;
        reals.push_back(n);
        if (n >= column::velocity) names += family.columns[n].name + "\n";
    }
    std::int64_t total = 0;
    std::string box_counts;
    std::string boxes;
    for (int level = 0; level < std::ssize(hierarchy.levels()); ++level) {
        const fs::path path = folder / fmt::format("Level_{}/DATA_{:05}", level, ranks.rank());
        ranks.on_root([&] { fs::create_directories(path.parent_path()); });
        std::ofstream file(path, std::ios::binary);
        std::string places;
        for (const auto& block : hierarchy.levels()[level].blocks) {
            std::vector<std::int32_t> numbers;
            std::vector<double> values;
            for (std::size_t n = block.is_leaf ? family.starts[block.leaf] : 0;
                 block.is_leaf && n < family.starts[block.leaf + 1]; ++n) {
                const auto id = static_cast<std::int64_t>(family.values[column::id][n]);
                numbers.insert(numbers.end(),
                               {static_cast<std::int32_t>(id % (1 << 30) + 1), static_cast<std::int32_t>(id >> 30)});
                for (const std::size_t real : reals) values.push_back(family.values[real][n]);
            }
            places +=
                fmt::format("{} {} {}\n", ranks.rank(), numbers.size() / 2, static_cast<std::int64_t>(file.tellp()));
            file.write(reinterpret_cast<const char*>(numbers.data()), std::ssize(numbers) * 4);
            file.write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * 8);
            total += std::ssize(numbers) / 2;
        }
        file.close();
        if (!file) io::cannot_write(path);
        io::flush_to_disk(path);
        box_counts += fmt::format("{}\n", hierarchy.levels()[level].total);
        boxes += ranks.join_on_root(places);
    }
    total = ranks.sum(total);
    ranks.on_root([&] {
        const int dimensions = hierarchy.geometry().dimensions;
        io::replace_file(folder / "Header", fmt::format("Version_Two_Dot_Zero_double\n{}\n{}\n{}0\n1\n{}\n{}\n{}\n{}{}",
                                                        dimensions, reals.size() - dimensions, names, total, total + 1,
                                                        hierarchy.levels().size() - 1, box_counts, boxes));
    });
}

class Plotfile : public Format {
public:
    explicit Plotfile(const config::Section& /*output*/) {}

    std::optional<fs::path> write(const Hierarchy& hierarchy, const io::SnapshotInfo& info, io::Storage storage,
                                  const comm::Communicator& ranks) const override {
        const fs::path path = info.folder / ("plt_" + info.name);  // ParaView knows the format by the prefix
        const fs::path folder = io::partial(path);
        const std::size_t fields = hierarchy.fields().size();
        std::string header = header_start(hierarchy, info);
        ranks.on_root([&] { fs::remove_all(folder); });
        for (int level = 0; level < std::ssize(hierarchy.levels()); ++level) {
            const fs::path level_folder = folder / fmt::format("Level_{}", level);
            ranks.on_root([&] { fs::create_directories(level_folder); });
            LevelText text = write_data(hierarchy, level, level_folder / fmt::format("Cell_D_{:05}", ranks.rank()),
                                        storage.single_precision);
            for (auto* part : {&text.extents, &text.boxes, &text.places, &text.minima, &text.maxima})
                *part = ranks.join_on_root(*part);
            const std::size_t boxes = hierarchy.levels()[level].total;
            header +=
                fmt::format("{0} {1} {2}\n{3}\n{4}Level_{0}/Cell\n", level, boxes, info.time, info.step, text.extents);
            ranks.on_root([&] {
                io::replace_file(level_folder / "Cell_H",
                                 fmt::format("1\n1\n{0}\n0\n({1} 0\n{2})\n{1}\n{3}\n{1},{0}\n{4}\n{1},{0}\n{5}", fields,
                                             boxes, text.boxes, text.places, text.minima, text.maxima));
            });
        }
        for (const StagedParticles& family : hierarchy.particles())
            write_particles(hierarchy, family, folder / family.name, ranks);
        ranks.on_root([&] {
            const Geometry& geometry = hierarchy.geometry();
            io::replace_file(folder / "Header", header);
            io::replace_file(folder / "job_info",
                             fmt::format("format = amrex\nProb.lo_bc = {}\n", per_axis(geometry, " ", [&](int axis) {
                                             return static_cast<int>(geometry.periodic[axis]);
                                         })));
            io::replace_file(folder / io::description_file, hierarchy.describe(info));
            io::replace_file(folder / "case.toml", info.case_text);
            io::move_into_place(path);
        });
        return std::nullopt;
    }
};

const Formats::Entry<Plotfile> plotfile{"plotfile"};

}  // namespace
}  // namespace flumen::amr
