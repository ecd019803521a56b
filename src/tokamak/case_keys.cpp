#include "tokamak/case_keys.hpp"

#include "config/error.hpp"

namespace flumen::tokamak {

std::vector<config::Key> equilibrium_keys() {
    using config::Type;
    return {
        {.path = "equilibrium.file", .type = Type::file, .help = "A G-EQDSK file.", .fixed = true},
        {.path = "equilibrium.wall",
         .type = Type::file,
         .help = "Rows of R and Z, in place of the file's wall.",
         .unit = "m",
         .fixed = true},
        {.path = "equilibrium.reverse_field",
         .type = Type::flag,
         .help = "Changes the sign of the toroidal field, and so of the drifts.",
         .fallback = "false",
         .fixed = true},
        {.path = "equilibrium.reverse_current",
         .type = Type::flag,
         .help = "Changes the sign of the poloidal field.",
         .fallback = "false",
         .fixed = true},
    };
}

Equilibrium read_equilibrium(const config::Section& keys) {
    tokamak::EquilibriumOptions options{.reverse_field = keys.flag("reverse_field"),
                                        .reverse_current = keys.flag("reverse_current")};
    if (keys.has("wall")) {
        const auto wall = keys.file("wall");
        options.wall = tokamak::Polygon::read(wall.content, wall.name);
    }
    const auto file = keys.file("file");
    Equilibrium equilibrium(tokamak::Geqdsk::read(file.content, file.name), file.name, options);
    if (equilibrium.is_limited() && equilibrium.stated_boundary_level() > 1.02)
        keys.refuse(
            keys.has("wall") ? "wall" : "file",
            fmt::format(
                "has a wall that cuts the core: at R = {:.4f} m, Z = {:.4f} m it reaches the normalised flux {:.3f}",
                equilibrium.boundary_point().r, equilibrium.boundary_point().z,
                1 / equilibrium.stated_boundary_level()));
    return equilibrium;
}

}  // namespace flumen::tokamak
