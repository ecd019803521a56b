#include "solvers/amr/mesh/keys.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "config/text.hpp"

namespace flumen::amr {
namespace {

using config::Shape;
using config::Type;

/// Large blocks update fastest, and small ones refine fewest cells. No rank count or device enters the choice.
int default_block(const std::vector<double>& cells, int levels) {
    const auto count_at = [&](int block) {
        double blocks = 1;
        for (const double along : cells) blocks *= along / block;
        return blocks;
    };
    int block = cells.size() == 3 && levels > 0 ? 8 : 16;
    if (levels == 0 && count_at(32) >= 256) block = 32;
    while (block > 4 && std::ranges::any_of(cells, [&](double along) { return std::fmod(along, block) != 0; }))
        block /= 2;
    return block;
}

void check_shell(const config::Section& mesh, const Geometry& geometry) {
    constexpr double half_turn = std::numbers::pi * (1 + 1e-12);
    if (geometry.lower[0] < geometry.base_spacing[0])
        mesh.refuse("lower", "must leave out the centre of a shell, by at least one base cell");
    if (geometry.lower[1] < 0 || geometry.upper(1) > half_turn)
        mesh.refuse("upper", "and mesh.lower must keep the colatitude between 0 and pi");
    if (geometry.dimensions == 3 && geometry.upper(2) - geometry.lower[2] > 2 * half_turn)
        mesh.refuse("upper", "gives more than 2 pi of longitude");
    if (geometry.periodic[0] || geometry.periodic[1])
        mesh.refuse("boundary", "of a shell can be periodic only in longitude");
}

}  // namespace

std::vector<config::Key> mesh_keys() {
    return {
        {.path = "mesh.cells",
         .type = Type::integer,
         .help = "Cells of the base grid along each of two or three axes; multiples of the block edge.",
         .shape = Shape::list,
         .range = {4, 1 << 30},
         .required = true,
         .fixed = true},
        {.path = "mesh.lower",
         .help = "Lower corner of the domain. Default: the origin.",
         .unit = "length",
         .shape = Shape::list,
         .fixed = true},
        {.path = "mesh.upper",
         .help = "Upper corner of the domain.",
         .unit = "length",
         .shape = Shape::list,
         .required = true,
         .fixed = true},
        {.path = "mesh.coordinates",
         .type = Type::choice,
         .help = "In a spherical shell x, y and z stand for the radius, the colatitude and the longitude.",
         .fallback = "\"cartesian\"",
         .choices = {"cartesian", "spherical"},
         .fixed = true},
        {.path = "mesh.levels",
         .type = Type::integer,
         .help = "Refinements beyond the base grid; each halves the cell size.",
         .fallback = "0",
         .range = {0, 20}},
        {.path = "mesh.block",
         .type = Type::integer,
         .help = "Cells along the edge of a block: 4, 8, 16 or 32. Default: 8 for a refined 3D mesh, else 16 or 32, or "
                 "the next that divides the grid.",
         .range = {4, 32},
         .fixed = true},
        {.path = "mesh.boundary",
         .type = Type::name,
         .help = "For each axis a name, or a list of two for the lower and upper end: periodic, outflow, reflecting, "
                 "or the name of a [[boundary]]. One name serves all axes.",
         .fallback = "\"periodic\"",
         .shape = Shape::list_of_pairs,
         .fixed = true},
    };
}

Real3 read_point(const config::Section& section, const std::string& key, int dimensions) {
    const auto numbers = section.numbers(key, dimensions, "one for each axis of mesh.cells");
    Real3 point{};
    std::ranges::copy(numbers, point.items);
    return point;
}

Real3 read_point_inside(const config::Section& section, const std::string& key, const Geometry& geometry) {
    const Real3 point = read_point(section, key, geometry.dimensions);
    for (int axis = 0; axis < geometry.dimensions; ++axis)
        if (point[axis] < geometry.lower[axis] ||
            point[axis] > geometry.upper(axis) + 1e-9 * geometry.base_spacing[axis])
            section.refuse(key, format_point(point, geometry.dimensions) + " lies outside the domain");
    return point;
}

std::string format_point(const Real3& point, int dimensions) {
    return fmt::format("({:.6g})", fmt::join(point.items, point.items + dimensions, ", "));
}

std::vector<std::array<std::string, 2>> read_boundary_names(const config::Section& mesh, int dimensions) {
    auto names = mesh.text_pairs("boundary");
    if (names.size() == 1) names.resize(static_cast<std::size_t>(dimensions), std::array(names.front()));
    if (std::ssize(names) != dimensions)
        mesh.refuse("boundary", fmt::format("needs one entry, or one for each of {} axes", dimensions));
    for (auto& pair : names) {
        for (auto& name : pair) name = config::lower_case(name);
        if ((pair[0] == "periodic") != (pair[1] == "periodic"))
            mesh.refuse("boundary", "is periodic at only one end of an axis");
    }
    return names;
}

Geometry read_geometry(const config::Section& mesh) {
    const auto cells = mesh.numbers("cells");
    if (cells.size() != 2 && cells.size() != 3)
        mesh.refuse("cells", "needs two or three numbers; for a 1D problem take [N, 4]");
    Geometry geometry;
    geometry.dimensions = static_cast<int>(cells.size());
    geometry.levels = static_cast<int>(mesh.integer("levels"));
    mesh.set_default("block", std::to_string(default_block(cells, geometry.levels)));
    const auto block = static_cast<unsigned>(mesh.integer("block"));
    if (!std::has_single_bit(block)) mesh.refuse("block", "must be 4, 8, 16 or 32");
    geometry.block_shift = std::countr_zero(block);

    mesh.set_default("lower", geometry.dimensions == 3 ? "[0, 0, 0]" : "[0, 0]");
    geometry.lower = read_point(mesh, "lower", geometry.dimensions);
    const Real3 upper = read_point(mesh, "upper", geometry.dimensions);
    const auto boundaries = read_boundary_names(mesh, geometry.dimensions);
    double total = 1;
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
        if (std::fmod(cells[axis], block) != 0)
            mesh.refuse("cells", fmt::format("must be multiples of the block edge, {}; the next above {} is {}", block,
                                             cells[axis], std::ceil(cells[axis] / block) * block));
        if (std::ldexp(cells[axis] + halo_width, geometry.levels) > std::numeric_limits<int>::max())
            mesh.refuse("levels", "would give more than 2^31 of the finest cells along an axis, which is the limit");
        if (upper[axis] <= geometry.lower[axis]) mesh.refuse("upper", "must lie above mesh.lower along each axis");
        geometry.roots[axis] = static_cast<int>(cells[axis] / block);
        geometry.base_spacing[axis] = (upper[axis] - geometry.lower[axis]) / cells[axis];
        geometry.inverse_base_spacing[axis] = 1 / geometry.base_spacing[axis];
        geometry.periodic[axis] = boundaries[axis][0] == "periodic";
        total *= cells[axis];
    }
    if (total > 1e15) mesh.refuse("cells", fmt::format("gives {:.3g} cells, too many for any machine's memory", total));
    geometry.is_shell = mesh.text("coordinates") == "spherical";
    if (geometry.is_shell) check_shell(mesh, geometry);
    return geometry;
}

}  // namespace flumen::amr
