#include "solvers/xmhd/coils/coils.hpp"

#include <algorithm>

#include "config/error.hpp"
#include "solvers/xmhd/physics/units.hpp"

namespace flumen::xmhd {
namespace {

constexpr double degree = std::numbers::pi / 180;

}  // namespace

Xz read_point(const config::Section& table, const std::string& key) {
    const auto numbers = table.numbers(key);
    if (numbers.size() != 2) table.refuse(key, "must be two numbers");
    return {numbers[0], numbers[1]};
}

std::vector<Filament> Rings::with(std::array<double, 2> amounts) const {
    std::vector<Filament> all = given;
    for (std::size_t pattern = 0; pattern < feedback.size(); ++pattern)
        for (std::size_t n = 0; n < feedback[pattern].size(); ++n)
            all[n].current += amounts[pattern] * feedback[pattern][n].current;
    return all;
}

std::vector<config::Key> Coils::keys() {
    using config::Type;
    const auto pair = [](const char* path, const char* help, const char* fallback, const char* unit) {
        return config::Key{
            .path = path, .help = help, .fallback = fallback, .unit = unit, .shape = config::Shape::list};
    };
    std::vector<config::Key> all{
        pair("coil.at", "The centre of a coil round the torus, [x, z].", "", "L0"),
        pair("coil.size", "Its width and height, between the outermost filaments.", "[0, 0]", "L0"),
        pair("coil.skew", "The angles of its lower and its inner side to the x axis.", "[0, 90]", "degrees"),
        {.path = "coil.filaments",
         .type = Type::integer,
         .help = "Along its width and its height. Default: 3 where it has a size.",
         .shape = config::Shape::list,
         .range = {1, 100}},
        {.path = "coil.current",
         .help = "Of all its turns, along +phi: in A with an equilibrium.file, else in B0 L0/mu0."},
        {.path = "coil.vertical_feedback",
         .help = "Its share of the currents that hold a free-boundary equilibrium at the height of its axis. Default: "
                 "1 above z = 0 and -1 below, if no coil has one."},
        {.path = "coil.radial_feedback", .help = "Likewise for the axis's radius.", .fallback = "0"},
        pair("frame.first", "A row of window frames has two arcs. This, at [x, z], carries its current along +phi.", "",
             "L0"),
        pair("frame.second", "This carries it back.", "", "L0"),
        {.path = "frame.current", .help = "The amplitude of cos(n phi - phase), in the unit of coil.current."},
        {.path = "frame.phase", .help = "See frame.current.", .fallback = "0", .unit = "degrees"},
        {.path = "applied.n",
         .type = Type::integer,
         .help = "In 3D, the toroidal number of the frames or the helical field.",
         .fallback = "1",
         .range = {-1e4, 1e4}},
        {.path = "applied.helical_field",
         .help = "In a cylinder, a vacuum field whose radial part at r = 1 is this times cos(m theta + 2 pi n phi / "
                 "length). theta runs from x to z.",
         .unit = "B0"},
        {.path = "applied.m",
         .type = Type::integer,
         .help = "Its poloidal number.",
         .fallback = "2",
         .range = {-50, 50}},
        pair("applied.centre", "Its centre.", "[0, 0]", "L0"),
    };
    for (auto& key : all) key.fixed = true;
    return all;
}

Coils::Coils(config::Case& settings, const MeshRecipe& mesh, std::optional<int> harmonic, bool has_sources) {
    const auto equilibrium = settings.table("equilibrium");
    current_unit_ = equilibrium.has("file") ? si::mu_0 : 1;
    const bool is_held = equilibrium.has("file") || equilibrium.has("p_prime") || equilibrium.has("ff_prime");
    const auto coils = settings.entries("coil");
    const bool has_shares = std::ranges::any_of(coils, [](const auto& coil) { return coil.has("vertical_feedback"); });
    for (const auto& coil : coils) {
        if (!mesh.is_torus()) coil.refuse("at", "needs a torus");
        const double height = read_point(coil, "at").z;
        if (is_held) coil.set_default("vertical_feedback", has_shares || height == 0 ? "0" : height > 0 ? "1" : "-1");
        read_ring(coil, is_held);
    }
    for (int pattern = 0; pattern < 2 && is_held; ++pattern) {
        double largest = 0;
        for (const auto& coil : coils)
            largest = std::max(largest, std::abs(coil.number(pattern == 0 ? "radial_feedback" : "vertical_feedback")));
        if (largest == 0) rings_.feedback[pattern].clear();
        for (Filament& filament : rings_.feedback[pattern]) filament.current /= largest;
    }

    const auto applied = settings.table("applied");
    const auto require_wave = [&](const config::Section& table, const std::string& key) {
        if (mesh.planes() == 1 && !(harmonic.value_or(0) != 0 && has_sources))
            table.refuse(key, "needs mesh.planes, or a linear response or steps with linear.n other than 0");
        n_ = harmonic ? *harmonic : static_cast<int>(applied.integer("n"));
        if (!harmonic && (n_ == 0 || n_ % mesh.symmetry() != 0 || 2 * std::abs(n_) > mesh.planes() * mesh.symmetry()))
            applied.refuse("n", "must be a multiple of mesh.symmetry, not 0, with two planes or more in each period");
        wavenumber_ = 2 * std::numbers::pi * n_ / (mesh.period() * mesh.symmetry());
    };
    for (const auto& frame : settings.entries("frame")) {
        if (!mesh.is_torus()) frame.refuse("first", "needs a torus");
        require_wave(frame, "first");
        const Frame& made = frames_.emplace_back(
            read_point(frame, "first"), read_point(frame, "second"),
            current_unit_ * frame.number("current") * std::polar(1.0, -degree * frame.number("phase")));
        if (!(made.first.x > 0 && made.second.x > 0 && (made.first - made.second).length() > 0))
            frame.refuse("second", "must differ from frame.first, and both must have x > 0");
        for (int n = 0; n <= 8; ++n)
            places_.emplace_back(frame.place("first"), made.first + (made.second - made.first) * (n / 8.0));
    }
    if (!applied.has("helical_field")) return;
    if (mesh.is_torus() || mesh.is_periodic()) applied.refuse("helical_field", "needs a cylinder");
    require_wave(applied, "helical_field");
    helix_ = {static_cast<int>(applied.integer("m")), applied.number("helical_field"), read_point(applied, "centre")};
}

void Coils::read_ring(const config::Section& coil, bool is_held) {
    const Xz centre = read_point(coil, "at");
    const Xz size = read_point(coil, "size");
    coil.set_default("filaments", fmt::format("[{}, {}]", size.x == 0 ? 1 : 3, size.z == 0 ? 1 : 3));
    const Xz counts = read_point(coil, "filaments");
    const Xz skew = read_point(coil, "skew") * degree;
    const double share = 1 / (counts.x * counts.z);
    for (int i = 0; i < counts.x; ++i) {
        for (int k = 0; k < counts.z; ++k) {
            const Xz offset{counts.x > 1 ? size.x * (i / (counts.x - 1) - 0.5) : 0,
                            counts.z > 1 ? size.z * (k / (counts.z - 1) - 0.5) : 0};
            const Xz at = centre + offset + Xz{offset.z / std::tan(skew.z), offset.x * std::tan(skew.x)};
            if (!(at.x > 0 && std::isfinite(at.length())))
                coil.refuse("at", "has a filament at " + to_string(at) + ", but x is a radius");
            places_.emplace_back(coil.place("at"), at);
            rings_.given.push_back({at, share * current_unit_ * coil.number("current")});
            if (!is_held) continue;
            rings_.feedback[0].push_back({at, share * coil.number("radial_feedback")});
            rings_.feedback[1].push_back({at, share * coil.number("vertical_feedback")});
        }
    }
}

void Coils::check(const Mesh& mesh) const {
    for (const auto& [key, at] : places_)
        if (mesh.holds_plasma_at(at))
            throw InputError("{} has a conductor at {}, inside the plasma's wall", key, to_string(at));
}

AppliedField Coils::field(std::array<double, 2> feedback) const {
    if (places_.empty() && !helix_) return {};
    const auto at = [this, filaments = rings_.with(feedback)](Xz point) {
        AppliedValue value;
        if (!filaments.empty()) {
            const Flux flux = flux_of(filaments, point);
            value = {{-flux.gradient.z / point.x, 0, flux.gradient.x / point.x}, flux.value};
        }
        const auto add = [&](std::complex<double> factor, const Wave& wave) {
            for (int axis = 0; axis < 3; ++axis) value.wave[axis] += factor * wave[axis];
        };
        for (const auto& [first, second, current] : frames_) add(current, frame_field(first, second, n_, point));
        if (helix_) add(helix_->field, helical_field(helix_->m, wavenumber_, point - helix_->centre));
        return value;
    };
    return {at, wavenumber_};
}

}  // namespace flumen::xmhd
