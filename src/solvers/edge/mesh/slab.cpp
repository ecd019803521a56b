// A box in a uniform field: x is across the surfaces, y along them, and z is periodic.
#include <algorithm>
#include <map>

#include "config/error.hpp"
#include "solvers/edge/mesh/makers.hpp"

namespace flumen::edge {
namespace {

/// By side. Periodic sides get a number that is not negative.
std::array<int, side::count> read_boundaries(const config::Section& slab, CellCounts counts) {
    const std::map<std::string, int> kinds{
        {"wall", beyond::wall}, {"core", beyond::core}, {"closed", beyond::closed}, {"periodic", 0}};
    const auto pairs = slab.text_pairs("boundary");
    if (pairs.size() > 2) slab.refuse("boundary", "needs one item for x and one for y; z is always periodic");
    std::array<int, side::count> boundaries{};
    for (int axis = 0; axis < 2; ++axis) {
        const auto& pair = axis == 0 ? pairs.front() : pairs.back();
        if ((pair[0] == "periodic") != (pair[1] == "periodic")) slab.refuse("boundary", "is periodic at one end only");
        for (int end = 0; end < 2; ++end)
            boundaries[2 * axis + end] =
                pair[end] == "periodic" && counts[axis] == 1 ? beyond::nothing : kinds.at(pair[end]);
    }
    return boundaries;
}

}  // namespace

std::vector<config::Key> slab_keys() {
    using config::Shape;
    using config::Type;
    return {
        {.path = "slab.lower",
         .help = "The box's lower corner.",
         .fallback = "[0, 0, 0]",
         .unit = "m",
         .shape = Shape::list,
         .fixed = true},
        {.path = "slab.upper",
         .help = "Its upper corner. A case has either this or equilibrium.file.",
         .unit = "m",
         .shape = Shape::list,
         .fixed = true},
        {.path = "slab.field",
         .help = "The magnetic field. Its x or its y part is zero.",
         .fallback = "[0, 0, 1]",
         .unit = "T",
         .shape = Shape::list,
         .fixed = true},
        {.path = "slab.boundary",
         .type = Type::choice,
         .help = "For x and y, one kind or a pair. z is periodic.",
         .fallback = "\"periodic\"",
         .shape = Shape::list_of_pairs,
         .choices = {"periodic", "wall", "core", "closed"},
         .fixed = true},
        {.path = "slab.map",
         .type = Type::field,
         .help = "Moves each node to this x and y, to grade or skew the mesh.",
         .unit = "m",
         .shape = Shape::list,
         .variables = {"x", "y"},
         .fixed = true},
        {.path = "slab.mask",
         .type = Type::field,
         .help = "Cells where this is not zero are wall.",
         .variables = {"x", "y"},
         .fixed = true},
        {.path = "slab.curvature_radius",
         .help = "Adds the magnetic drifts of a field that curves, and falls along x, with this radius.",
         .unit = "m",
         .range = config::positive},
        {.path = "slab.sheath_length",
         .help = "Each cell's current closes through two sheaths this far apart, for 2D turbulence. It takes no "
                 "particles or heat.",
         .unit = "m",
         .range = config::positive},
    };
}

Mesh make_slab(const config::Section& slab, CellCounts counts) {
    const auto lower = slab.numbers("lower", 3, "for x, y and z");
    const auto upper = slab.numbers("upper", 3, "for x, y and z");
    const auto b = slab.numbers("field", 3, "for x, y and z");
    const double field = std::hypot(b[0], b[1], b[2]);
    for (int axis = 0; axis < 3; ++axis)
        if (upper[axis] <= lower[axis]) slab.refuse("upper", "must lie above slab.lower along each axis");
    if (field == 0 || b[0] * b[1] != 0) slab.refuse("field", "must not vanish, and its x or its y part must be zero");
    const auto boundaries = read_boundaries(slab, counts);
    const auto map = slab.has("map") ? slab.fields("map", 2, "for the new x and y") : std::vector<config::Formula>{};
    const auto mask = slab.has("mask") ? slab.field("mask") : config::Formula();

    Mesh mesh;
    mesh.planes = counts[2];
    mesh.first_plane = lower[2];
    mesh.plane_step = (upper[2] - lower[2]) / counts[2];
    mesh.field_side = b[0] != 0 ? side::outer : side::ahead;
    if ((b[0] == 0 && b[1] == 0) || boundaries[mesh.field_side] == beyond::nothing) mesh.field_side = -1;
    if (slab.has("curvature_radius"))
        mesh.slab_curvature = {0, -2 * b[2] / (field * field * slab.number("curvature_radius"))};
    if (slab.has("sheath_length")) mesh.sheath_length = slab.number("sheath_length");

    const auto corner = [&](int i, int j) {
        const double at[2] = {lower[0] + (upper[0] - lower[0]) * i / counts[0],
                              lower[1] + (upper[1] - lower[1]) * j / counts[1]};
        const Point point = map.empty() ? Point{at[0], at[1]} : Point{map[0](at), map[1](at)};
        const auto wrap = [&](int index, int axis) {
            return boundaries[2 * axis] >= 0 || boundaries[2 * axis] == beyond::nothing ? index % counts[axis] : index;
        };
        return Corner{point, wrap(i, 0) * (counts[1] + 1) + wrap(j, 1), b[0] * point.z - b[1] * point.r, field, b[2]};
    };
    std::vector<bool> kept;
    for (int i = 0; i < counts[0]; ++i)
        for (int j = 0; j < counts[1]; ++j) {
            Cell cell{.corners = {corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)},
                      .place = {i, j},
                      .centre = {},
                      .poloidal_field = {b[0] / field, b[1] / field},
                      .level = (i + 0.5) / counts[0],
                      .level_width = 1.0 / counts[0]};
            cell.centre = cell.mean();
            if (!(cell.area() > 0))
                slab.refuse("map",
                            fmt::format("folds the cell at x = {:.4g}, y = {:.4g}", cell.centre.r, cell.centre.z));
            for (int s = 0; s < side::count; ++s) {
                const int axis = s / 2;
                linalg::Place other = cell.place;
                other[axis] += static_cast<int>(side::outward(s));
                const bool leaves = other[axis] < 0 || other[axis] == counts[axis];
                other[axis] = (other[axis] + counts[axis]) % counts[axis];
                cell.neighbours[s] = leaves && boundaries[s] < 0 ? boundaries[s] : other[0] * counts[1] + other[1];
            }
            const double at[2] = {cell.centre.r, cell.centre.z};
            kept.push_back(mask(at) == 0);
            mesh.cells.push_back(cell);
        }
    mesh.keep(kept);
    if (mesh.cells.empty()) slab.refuse("mask", "covers every cell");
    for (const Cell& cell : mesh.cells) {
        const int crossed = b[0] != 0 ? side::ahead : side::outer;
        const double rise = cell.end(crossed, 1).psi - cell.end(crossed, 0).psi;
        if (cell.neighbours[crossed] != beyond::nothing && std::abs(rise) > 1e-9 * field * std::sqrt(cell.area()))
            slab.refuse("map", "must keep one family of the mesh's lines along the field");
    }
    return mesh;
}

}  // namespace flumen::edge
