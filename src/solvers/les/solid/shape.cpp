#include "solvers/les/solid/shape.hpp"

#include <fmt/ranges.h>

#include "config/table.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"
#include "solvers/les/turbines/vectors.hpp"

namespace flumen::les {

double Prism::distance(const Real3& offset) const {
    const double along = inner(offset, axes[2]);
    const double scale = std::lerp(1, end_scale, std::clamp(along / height, 0.0, 1.0));
    const Real3 beyond{std::fabs(inner(offset, axes[0])) - scale * half_length,
                       std::fabs(inner(offset, axes[1])) - scale * half_width,
                       std::max(-along - cap * half_width, along - height - cap * end_scale * half_width)};
    return std::hypot(std::max(beyond[0], 0.0), std::max(beyond[1], 0.0), std::max(beyond[2], 0.0)) +
           std::min(0.0, std::ranges::max(beyond.items));
}

std::array<double, 2> Prism::extent(int axis) const {
    const double aside =
        std::max(1.0, end_scale) * (std::fabs(axes[0][axis]) * half_length + std::fabs(axes[1][axis]) * half_width +
                                    std::fabs(axes[2][axis]) * cap * half_width);
    return {std::min(0.0, height * axes[2][axis]) - aside, std::max(0.0, height * axes[2][axis]) + aside};
}

std::vector<config::Key> Shape::keys() {
    using config::Type;
    return {{.path = "building.at",
             .help = "x and y of its middle. It stands on the bottom.",
             .unit = "length",
             .shape = config::Shape::list,
             .required = true,
             .fixed = true},
            {.path = "building.size",
             .help = "Its length, width and height.",
             .unit = "length",
             .shape = config::Shape::list,
             .range = config::positive,
             .required = true,
             .fixed = true},
            {.path = "building.angle",
             .help = "Of its length, counterclockwise from x.",
             .fallback = "0",
             .unit = "degrees",
             .fixed = true},
            {.path = "solid.terrain",
             .type = Type::field,
             .help = "All below this height is solid.",
             .unit = "length",
             .variables = {"x", "y"},
             .fixed = true},
            {.path = "solid.distance",
             .type = Type::field,
             .help = "Or any shape, by the distance to its surface, which is below zero inside.",
             .unit = "length",
             .variables = {"x", "y", "z"},
             .fixed = true},
            {.path = "solid.prisms",
             .type = Type::file,
             .help = "A table of square prisms with capped ends, as LESGO's trees have: x, y, z of the root, axis_x, "
                     "axis_y, axis_z, side_x, side_y, side_z, length, width and taper.",
             .fixed = true},
            {.path = "solid.lesgo_file",
             .type = Type::path,
             .help = "LESGO's phi.out for this grid, or the stem of phi.out.c0 and its fellows.",
             .fixed = true}};
}

Shape::Shape(config::Case& settings, const Grid& grid) : grid_(grid), table_(settings.table("solid")) {
    for (const auto& building : settings.entries("building")) {
        const auto at = building.numbers("at", 2, "for x and y");
        const Real3 size = read_point(building, "size");
        const double angle = degree * building.number("angle"), cosine = std::cos(angle), sine = std::sin(angle);
        // It goes on below the ground, which must not count as one of its faces.
        add_prism({{at[0], at[1], -size[2] - reach * grid.dx},
                   {{{cosine, sine, 0}, {-sine, cosine, 0}, {0, 0, 1}}},
                   size[0] / 2,
                   size[1] / 2,
                   2 * size[2] + reach * grid.dx},
                  building.place("at"));
    }
    if (table_.has("prisms")) read_prisms(table_);
    if (table_.has("terrain")) {
        terrain_ = table_.field("terrain");
        for (int j = 0; j < grid.ny; ++j)
            for (int i = 0; i < grid.nx; ++i) {
                const auto height = [&](int di, int dj) {
                    return terrain_at(wrapped(i + di, grid.nx) * grid.dx, wrapped(j + dj, grid.ny) * grid.dy);
                };
                ground_.push_back({height(0, 0), 1 / std::hypot(1, (height(1, 0) - height(-1, 0)) / (2 * grid.dx),
                                                                (height(0, 1) - height(0, -1)) / (2 * grid.dy))});
                top_ = std::max(top_, ground_.back()[0]);
            }
    }
    if (table_.has("distance")) distance_ = table_.field("distance");
    if (table_.has("lesgo_file")) file_.emplace(table_.path("lesgo_file"), grid);
    if (distance_ || file_) top_ = std::max(top_, find_top());
    if (exists() && std::max(std::fabs(grid.dy / grid.dx - 1), std::fabs(grid.dz / grid.dx - 1)) > 1e-3)
        settings.table("mesh").refuse(
            "cells",
            fmt::format("gives cells of {:.4g} by {:.4g} by {:.4g}, and solids need cubes", grid.dx, grid.dy, grid.dz));
}

double Shape::find_top() const {
    int k = grid_.nz - 1;
    while (k > 0 && std::ranges::min(plane(k)) > band_cells * grid_.dx) --k;
    return grid_.centre_height(k);
}

double Shape::terrain_at(double x, double y) const {
    const double height = (*terrain_)(std::array{x, y}.data());
    if (!std::isfinite(height)) table_.refuse("terrain", fmt::format("is not finite at x = {:.4g}, y = {:.4g}", x, y));
    return height;
}

void Shape::add_prism(const Prism& prism, const std::string& place) {
    const double top = prism.base[2] + prism.extent(2)[1];
    if (prism.base[0] < 0 || prism.base[0] > grid_.lx || prism.base[1] < 0 || prism.base[1] > grid_.ly || top <= 0)
        throw InputError("{}: the solid at x = {}, y = {} is outside the box", place, prism.base[0], prism.base[1]);
    if (2 * std::min(prism.half_length, prism.half_width) < grid_.dx)
        throw InputError("{}: the solid is thinner than a cell, {:.4g}, so the grid may miss it", place, grid_.dx);
    if (std::max(prism.extent(0)[1] / grid_.lx, prism.extent(1)[1] / grid_.ly) > 2)
        throw InputError("{}: the solid is over twice as long as the box", place);
    prisms_.push_back(prism);
    top_ = std::max(top_, top);
}

void Shape::read_prisms(const config::Section& table) {
    const auto [name, content] = table.file("prisms");
    const config::Table rows(content, name, config::Table::Rows::list);
    std::vector<std::vector<double>> columns;
    for (const char* column :
         {"x", "y", "z", "axis_x", "axis_y", "axis_z", "side_x", "side_y", "side_z", "length", "width", "taper"})
        columns.push_back(rows.column(column));
    for (std::size_t n = 0; n < columns[0].size(); ++n) {
        const auto vector = [&](int first) {
            return Real3{columns[first][n], columns[first + 1][n], columns[first + 2][n]};
        };
        const auto [length, width, taper] = vector(9).items;
        const Real3 axis = unit_along(vector(3)), across = unit_along(cross(axis, vector(6)));
        if (!std::isfinite(across[0]) || length <= 0 || taper > 1)
            throw InputError(
                "{}: needs an axis, a side that is not along it, a length above 0 and a taper of at most 1",
                rows.place(n));
        add_prism({vector(0), {cross(across, axis), across, axis}, width / 2, width / 2, length, 1 - taper, 1},
                  rows.place(n));
    }
}

Range Shape::planes() const {
    return {0, static_cast<int>(std::clamp<double>(std::ceil(top_ / grid_.dz) + reach, 2, grid_.nz))};
}

std::vector<double> Shape::plane(int k) const {
    const double z = grid_.centre_height(k), far = reach * grid_.dx;
    std::vector<double> distances(static_cast<std::size_t>(grid_.nx) * grid_.ny, far);
    const auto lower = [&](int i, int j, double distance) {
        double& own = distances[wrapped(j, grid_.ny) * grid_.nx + wrapped(i, grid_.nx)];
        own = std::min(own, distance);
    };
    const auto stored = file_ ? file_->plane(std::clamp(k, 0, grid_.nz - 1)) : std::vector<double>{};
    for (int j = 0; j < grid_.ny; ++j)
        for (int i = 0; i < grid_.nx; ++i) {
            const int n = j * grid_.nx + i;
            if (file_) lower(i, j, stored[n]);
            if (terrain_) lower(i, j, (z - ground_[n][0]) * ground_[n][1]);
            if (!distance_) continue;
            const std::array place{i * grid_.dx, j * grid_.dy, z};
            const double distance = (*distance_)(place.data());
            if (std::isnan(distance) && grid_.all_cells().holds(k))
                table_.refuse("distance", fmt::format("is not a number at ({:.4g})", fmt::join(place, ", ")));
            lower(i, j, distance);
        }
    for (const Prism& prism : prisms_) {
        const auto cells = [&](int axis) {
            const auto [least, most] = prism.extent(axis);
            return Range{static_cast<int>(std::floor((prism.base[axis] + least - far) / grid_.dx)) - 1,
                         static_cast<int>(std::ceil((prism.base[axis] + most + far) / grid_.dx)) + 1};
        };
        const Range columns = cells(0), rows = cells(1);
        for (int j = rows.first; j < rows.end && cells(2).holds(k); ++j)
            for (int i = columns.first; i < columns.end; ++i)
                lower(i, j, prism.distance(plus({i * grid_.dx, j * grid_.dy, z}, scaled(-1, prism.base))));
    }
    return distances;
}

}  // namespace flumen::les
