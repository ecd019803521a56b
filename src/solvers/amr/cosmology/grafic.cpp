// The initial state from GRAFIC files, as MUSIC writes them: one folder, or for a zoom a folder level_NNN a level.
#include "solvers/amr/cosmology/grafic.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "solvers/amr/cosmology/grafic_file.hpp"
#include "solvers/amr/cosmology/lattices.hpp"

namespace flumen::amr {
namespace {

namespace fs = std::filesystem;

/// The coarsest first.
std::vector<fs::path> level_folders(const config::Section& initial) {
    const fs::path folder = initial.path("folder");
    if (!fs::is_directory(folder))
        initial.refuse("folder", fmt::format("names {}, which is not a folder", folder.string()));
    std::vector<fs::path> levels;
    for (const auto& entry : fs::directory_iterator(folder))
        if (entry.is_directory() && entry.path().filename().string().starts_with("level_"))
            levels.push_back(entry.path());
    std::ranges::sort(levels);
    return levels.empty() ? std::vector{folder} : levels;
}

bool agree(double a, double b) { return std::fabs(a - b) <= 1e-5 * std::max(std::fabs(a), std::fabs(b)) + 1e-7; }

/// The files are opened when they are first needed, so a resumed run needs none.
class Grafic : public LatticeState {
public:
    Grafic(config::Case& settings, const GasModel& model)
        : LatticeState(settings, model), initial_(settings.table("initial")), mesh_(settings.table("mesh")) {
        initial_.path("folder");
    }

    void check(const Geometry& /*geometry*/) const override { lattices(); }

protected:
    const std::vector<Lattice>& lattices() const override {
        if (!lattices_.empty()) return lattices_;
        for (const auto& folder : level_folders(initial_)) open_level(folder);
        if (std::ssize(lattices_) - 1 > geometry().levels)
            mesh_.refuse("levels", fmt::format("must be at least {}, to reach the finest of the GRAFIC files",
                                               lattices_.size() - 1));
        return lattices_;
    }

    std::vector<double> plane(int level, Quantity quantity, int axis, int z) const override {
        auto& files = files_[level];
        const auto along = [&](const char* stem) { return fmt::format("{}{}", stem, "xyz"[axis]); };
        const double per_speed = cosmology().start / cosmology().hubble;  // of proper km/s
        if (quantity == Quantity::overdensity) {
            auto values = files.at("ic_deltab").plane(z, 1);
            if (std::ranges::min(values) <= -1)
                files.at("ic_deltab").refuse(2 + z, "holds an overdensity of -1 or less");
            return values;
        }
        if (quantity == Quantity::refined) {
            if (files.contains("ic_refmap")) return files.at("ic_refmap").plane(z, 1);
            return std::vector(static_cast<std::size_t>(lattices_[level].size[0]) * lattices_[level].size[1], 1.0);
        }
        if (quantity == Quantity::gas_velocity && files.contains(along("ic_velb")))
            return files.at(along("ic_velb")).plane(z, per_speed);
        if (quantity == Quantity::displacement && files.contains(along("ic_posc")))
            return files.at(along("ic_posc")).plane(z, 100 / cosmology().hubble);
        return files.at(along("ic_velc"))
            .plane(z, per_speed / (quantity == Quantity::displacement ? velocity_per_displacement() : 1));
    }

private:
    void open_level(const fs::path& folder) const {
        auto& files = files_.emplace_back();
        const auto open = [&](const std::string& name) -> const GraficFile& {
            const GraficFile& file = files.try_emplace(name, folder / name).first->second;
            const GraficFile& first = files.at("ic_velcx");
            if (file.header() != first.header())
                file.refuse(1, fmt::format("differs from the header of {}", first.path().string()));
            return file;
        };
        const GraficFile& first = open("ic_velcx");
        for (const std::string stem : {"ic_velc", "ic_velb", "ic_posc"}) {
            const auto is_there = [&](char axis) { return fs::exists(folder / (stem + axis)); };
            if (!std::ranges::any_of(std::string("xyz"), is_there) || (stem == "ic_velb" && !model().has_gas)) continue;
            for (const char axis : {'x', 'y', 'z'}) open(stem + axis);
        }
        if (model().has_gas) open("ic_deltab");
        if (fs::exists(folder / "ic_refmap")) open("ic_refmap");
        require_same_cosmology(first);
        lattices_.push_back(place(first));
    }

    void require_same_cosmology(const GraficFile& file) const {
        const GraficHeader& header = file.header();
        for (const auto& [key, theirs, ours] : {std::tuple{"time.start", header.scale_factor, cosmology().start},
                                                {"cosmology.omega_matter", header.omega_matter, cosmology().matter},
                                                {"cosmology.omega_lambda", header.omega_lambda, cosmology().lambda},
                                                {"cosmology.hubble", header.hubble, cosmology().hubble}})
            if (!agree(theirs, ours)) file.refuse(1, fmt::format("gives {} for {}, which is {}", theirs, key, ours));
    }

    Lattice place(const GraficFile& file) const {
        const GraficHeader& header = file.header();
        const int level = static_cast<int>(lattices_.size());
        Lattice lattice{};
        for (int axis = 0; axis < 3; ++axis) {
            const int cells = geometry().roots[axis] * geometry().block();
            const double spacing = geometry().spacing(level, axis);
            if (level == 0 && (header.size[axis] != cells || !agree(header.spacing, spacing)))
                file.refuse(
                    1, fmt::format("has {} cells of {} Mpc, and mesh.cells with mesh.upper gives {} of {:.7g} along {}",
                                   fmt::join(header.size, " x "), header.spacing, cells, spacing, "xyz"[axis]));
            if (!agree(header.spacing, spacing))
                file.refuse(1,
                            fmt::format("has cells of {} Mpc, not half of those of the level before", header.spacing));
            const double first = (header.offset[axis] - files_.front().at("ic_velcx").header().offset[axis]) / spacing;
            const Lattice outer = level > 0 ? lattices_.back() : Lattice{{}, {cells, cells, cells}};
            if (std::fabs(first - std::round(first)) > 0.1 || std::round(first) < 2 * outer.first[axis] ||
                std::round(first) + header.size[axis] > 2 * (outer.first[axis] + outer.size[axis]))
                file.refuse(1,
                            fmt::format("has an offset along {} that does not put it on cells within the level before",
                                        "xyz"[axis]));
            lattice.first[axis] = static_cast<int>(std::round(first));
            lattice.size[axis] = header.size[axis];
        }
        return lattice;
    }

    config::Section initial_;
    config::Section mesh_;
    mutable std::vector<Lattice> lattices_;
    mutable std::deque<std::map<std::string, GraficFile>> files_;  // of each level, by name
};

const InitialStates::Entry<Grafic> grafic{
    "grafic",
    {{.path = "initial.folder",
      .type = config::Type::path,
      .help =
          "grafic: holds the files ic_*, or a folder level_NNN of them for each level. It is not copied into the run.",
      .fixed = true},
     {.path = "initial.temperature",
      .help = "grafic and zeldovich: of gas at the mean density. Default: that of gas that left the background "
              "radiation at a = 1/137.",
      .unit = "K",
      .range = config::positive,
      .fixed = true}}};

}  // namespace

void take_defaults_from_grafic(config::Case& settings) {
    const auto initial = settings.table("initial");
    const auto cosmology = settings.table("cosmology");
    const auto time = settings.table("time");
    if (initial.text("kind") != "grafic") return;
    if (cosmology.has("omega_matter") && cosmology.has("omega_lambda") && cosmology.has("hubble") && time.has("start"))
        return;
    const GraficHeader header = GraficFile(level_folders(initial).front() / "ic_velcx").header();
    cosmology.set_default("omega_matter", fmt::format("{}", header.omega_matter));
    cosmology.set_default("omega_lambda", fmt::format("{}", header.omega_lambda));
    cosmology.set_default("hubble", fmt::format("{}", header.hubble));
    time.set_default("start", fmt::format("{}", header.scale_factor));
}

}  // namespace flumen::amr
