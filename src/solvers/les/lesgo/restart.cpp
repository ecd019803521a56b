#include "solvers/les/lesgo/restart.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "config/fortran_text.hpp"
#include "config/text.hpp"
#include "io/files.hpp"
#include "solvers/les/mesh/plane_transform.hpp"

namespace flumen::les {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

/// The fields of vel.out and of scal.out, by their names here. The second ends with a plane of Ψ, with no spare
/// columns.
const Names velocity_fields{"u",
                            "v",
                            "w",
                            "old_tendency_x",
                            "old_tendency_y",
                            "old_tendency_z",
                            "cs2",
                            "lagrangian_lm",
                            "lagrangian_mm",
                            "lagrangian_qn",
                            "lagrangian_nn"};
const Names scalar_fields{"temperature", "old_heating"};
constexpr const char* surface_field = "bottom_momentum_psi";

std::int64_t record_bytes(const Grid& grid, const Names& names, int cells) {
    const std::int64_t surface = names == scalar_fields ? std::int64_t{sizeof(double)} * grid.nx * grid.ny : 0;
    return std::ssize(names) * (cells + 1) * LesgoRecord::plane_bytes(grid) + surface;
}

/// One plane of a field, to and from plain rows on the host.
class Rows {
public:
    explicit Rows(const Flow& flow) : flow_(flow), transform_(flow.grid) {}

    void put(Field field, int k, const std::vector<double>& rows) {
        const Grid& grid = flow_.grid;
        if (flow_.storage.spec(field).form == Form::modes) {
            plane_.upload(rows);
            return transform_.to_modes(plane_.data(), &flow_.modes(field)(k, 0));
        }
        std::vector<double> sites(grid.sites());
        for (int site = 0; site < grid.sites(); ++site)
            sites[site] = rows[grid.row_of(site) * grid.nx + grid.column_of(site)];
        exec::upload(&flow_.sites(field)(k, 0), sites.data(), sites.size() * sizeof(double));
    }

    /// With so many `spare` columns. Zero for a field that the flow lacks.
    std::vector<double> get(Field field, int k, int spare) {
        const Grid& grid = flow_.grid;
        std::vector<double> rows(static_cast<std::size_t>(grid.nx + spare) * grid.ny);
        if (!field) return rows;
        const bool is_modes = flow_.storage.spec(field).form == Form::modes;
        plane_.resize(static_cast<std::size_t>(grid.sites()));
        if (is_modes) transform_.to_values(&flow_.modes(field)(k, 0), plane_.data());
        std::vector<double> values(grid.sites());
        exec::download(values.data(), is_modes ? plane_.data() : &flow_.sites(field)(k, 0),
                       values.size() * sizeof(double));
        for (int j = 0; j < grid.ny; ++j)
            for (int i = 0; i < grid.nx; ++i)
                rows[j * (grid.nx + spare) + i] = values[is_modes ? j * grid.nx + i : grid.site(i, j)];
        return rows;
    }

private:
    const Flow& flow_;
    PlaneTransform transform_;
    exec::Array<double> plane_;
};

template <class T>
std::string bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string marker(std::int64_t bytes) { return bytes_of(std::vector{static_cast<std::int32_t>(bytes)}); }

struct StagedRestart {
    std::map<std::string, std::string> small_files;
    std::map<std::string, std::int64_t> records;                        // with their lengths
    std::map<std::string, std::map<std::int64_t, std::string>> planes;  // by file, and by offset in its record

    void add(const std::string& stem, const Names& names, const Flow& flow, int pieces) {
        const Grid& grid = flow.grid;
        const int cells = grid.nz / pieces;
        const std::int64_t plane_bytes = LesgoRecord::plane_bytes(grid);
        Rows rows(flow);
        for (int piece = 0; piece < pieces; ++piece) {
            const std::string file = fmt::format("{}.c{}", stem, piece);
            records[file] = record_bytes(grid, names, cells);
            const Range own = grid.own_planes().within({piece * cells, (piece + 1) * cells + 1});
            for (int n = 0; n < std::ssize(names); ++n)
                for (int k = own.first; k < own.end; ++k)
                    planes[file][(n * (cells + 1) + k - piece * cells) * plane_bytes] =
                        bytes_of(rows.get(flow.storage.find(names[n]), k, 2));
            if (names == scalar_fields && own.holds(0))
                planes[file][std::ssize(names) * (cells + 1) * plane_bytes] =
                    bytes_of(rows.get(flow.storage.find(surface_field), 0, 0));
        }
    }

    void write(const fs::path& path, const comm::Communicator& writers) const {
        const fs::path folder = io::partial(path);
        writers.on_root([&] {
            fs::remove_all(folder);
            fs::create_directories(folder);
            for (const auto& [name, content] : small_files) io::write_file(folder / name, content);
            for (const auto& [name, bytes] : records) {
                io::write_file(folder / name, marker(bytes));
                fs::resize_file(folder / name, 4 + bytes);
                io::append_to_file(folder / name, marker(bytes));
            }
        });
        writers.together([&] {
            for (const auto& [name, parts] : planes) {
                std::fstream file(folder / name, std::ios::binary | std::ios::in | std::ios::out);
                for (const auto& [offset, content] : parts)
                    file.seekp(4 + offset).write(content.data(), std::ssize(content));
                if (!file.flush()) io::cannot_write(folder / name);
                io::flush_to_disk(folder / name);
            }
        });
        writers.on_root([&] { io::move_into_place(path); });
    }
};

}  // namespace

std::vector<config::Key> lesgo_restart_keys() {
    using config::Type;
    return {{.path = "initial.lesgo_restart",
             .type = Type::path,
             .help = "A folder with LESGO's vel.out and, for θ, scal.out, on this grid and in these units.",
             .fixed = true},
            {.path = "output.format",
             .type = Type::choice,
             .help = "lesgo writes a folder of restart files, from which LESGO goes on.",
             .fallback = "\"vtkhdf\"",
             .choices = {"vtkhdf", "lesgo"}},
            {.path = "output.lesgo_ranks",
             .type = Type::integer,
             .help = "Its nproc, which must divide the cells along z.",
             .fallback = "1",
             .range = {1, 8192}}};
}

LesgoRestart::LesgoRestart(const config::Section& initial, const Flow& flow) {
    const Grid& grid = flow.grid;
    const fs::path folder = initial.path("lesgo_restart");
    const auto pieces = lesgo_pieces(folder / "vel.out");
    const auto count = static_cast<int>(pieces.size());
    if (fs::exists(folder / "grid.out")) {
        const LesgoRecord file(folder / "grid.out");
        const auto counts = file.read<std::int32_t>(0, 4);
        const auto size = file.read<double>(16, 3);
        if (counts[0] != count)
            initial.refuse("lesgo_restart",
                           fmt::format("has {} file(s) vel.out, and its grid.out says {}", count, counts[0]));
        const std::int64_t nz = (std::int64_t{counts[3]} - 1) * count;
        if (counts[1] != grid.nx || counts[2] != grid.ny || nz != grid.nz ||
            !(std::hypot(size[0] / grid.lx - 1, size[1] / grid.ly - 1, size[2] / grid.lz - 1) < 1e-6))
            initial.refuse(
                "lesgo_restart",
                fmt::format("is of {} x {} x {} cells in a box of {}. Run on that grid, and go on with --from",
                            counts[1], counts[2], nz, fmt::join(size, " x ")));
    }
    cells_ = grid.nz / count;
    const auto open = [&](const std::vector<fs::path>& paths, const Names& names, std::vector<LesgoRecord>& records) {
        for (const auto& path : paths)
            if (records.emplace_back(path).bytes() != record_bytes(grid, names, cells_) ||
                cells_ * std::ssize(paths) != grid.nz)
                throw InputError("{}: its size is not that of a restart on {} x {} x {} cells in {} piece(s)",
                                 path.string(), grid.nx, grid.ny, grid.nz, paths.size());
    };
    open(pieces, velocity_fields, velocity_);
    if (const auto scalars = lesgo_pieces(folder / "scal.out"); flow.heat.is_on && fs::exists(scalars.front()))
        open(scalars, scalar_fields, scalar_);
    if (fs::exists(folder / "total_time.dat")) {
        const auto words = config::words_of(config::read_text(folder / "total_time.dat"));
        last_dt_ = words.size() == 5 ? config::fortran_number(words[3]).value_or(0) : 0;
        if (!(last_dt_ > 0) || !std::isfinite(last_dt_))
            throw InputError("{}: must hold the step, the time twice, dt and the CFL number",
                             (folder / "total_time.dat").string());
    }
}

bool LesgoRestart::fill(const Flow& flow) const {
    const Grid& grid = flow.grid;
    Rows rows(flow);
    bool has_averages = false;
    const auto read = [&](const std::vector<LesgoRecord>& records, const Names& names) {
        for (int n = 0; n < std::ssize(names) && !records.empty(); ++n) {
            const Field field = flow.storage.find(names[n]);
            if (!field) continue;
            const bool is_modes = flow.storage.spec(field).form == Form::modes;
            const Range planes =
                is_modes ? grid.slab : grid.slab.widened(halo_depth, halo_depth).within(grid.all_faces());
            // Nothing passes the bottom.
            for (int k = std::max(planes.first, int{names[n] == "w" || names[n] == "old_tendency_z"}); k < planes.end;
                 ++k) {
                const int piece = std::min(k, grid.nz - 1) / cells_;
                const auto values = records[piece].plane(grid, n * (cells_ + 1) + k - piece * cells_);
                has_averages = has_averages || (names[n] == "lagrangian_mm" && std::ranges::max(values) > 0);
                rows.put(field, k, values);
            }
        }
    };
    read(velocity_, velocity_fields);
    read(scalar_, scalar_fields);
    return has_averages;
}

void LesgoRestart::fill_surface(const Flow& flow) const {
    const Grid& grid = flow.grid;
    const Field field = flow.storage.find(surface_field);
    if (!field || !has_temperature() || grid.slab.first > 0) return;
    const std::int64_t offset = std::ssize(scalar_fields) * (cells_ + 1) * LesgoRecord::plane_bytes(grid);
    Rows(flow).put(field, 0, scalar_.front().read<double>(offset, std::int64_t{grid.nx} * grid.ny));
}

run::SnapshotStager write_lesgo_restarts(const config::Section& output, const Flow& flow,
                                         const std::function<std::array<double, 2>()>& last_step) {
    const auto pieces = static_cast<int>(output.integer("lesgo_ranks"));
    if (output.has("fields")) output.refuse("fields", "cannot be chosen for LESGO's restart files");
    if (flow.grid.nz % pieces != 0)
        output.refuse("lesgo_ranks", fmt::format("must divide the {} cells along z", flow.grid.nz));
    if (record_bytes(flow.grid, velocity_fields, flow.grid.nz / pieces) > 2'147'483'639)
        output.refuse("lesgo_ranks", "is too small: each file must be under 2 GiB");
    return [=, &flow](const io::SnapshotInfo& info) -> run::StagedSnapshot {
        const Grid& grid = flow.grid;
        auto staged = std::make_shared<StagedRestart>();
        staged->add("vel.out", velocity_fields, flow, pieces);
        if (flow.heat.is_on) staged->add("scal.out", scalar_fields, flow, pieces);
        const std::string shape = bytes_of(std::vector<std::int32_t>{pieces, grid.nx, grid.ny, grid.nz / pieces + 1}) +
                                  bytes_of(std::vector{grid.lx, grid.ly, grid.lz});
        staged->small_files = {
            {"grid.out", marker(std::ssize(shape)) + shape + marker(std::ssize(shape))},
            {"total_time.dat", fmt::format("{} {} {} {}\n", info.step, info.time, info.time * flow.scales.time(),
                                           fmt::join(last_step(), " "))}};
        return [staged, path = info.folder / info.name](const comm::Communicator& writers) {
            staged->write(path, writers);
            return std::vector<fs::path>{};
        };
    };
}

}  // namespace flumen::les
