#include "solvers/gk/mesh/mesh.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "exec/timers.hpp"

namespace flumen::gk {
namespace {

/// Plane after plane, each padded to `stride`.
template <class Column>
auto joined(const std::vector<Plane>& planes, int stride, const Column& column) {
    std::remove_cvref_t<std::invoke_result_t<Column, const Plane&>> all;
    for (std::size_t n = 0; n < planes.size(); ++n) {
        std::ranges::copy(std::invoke(column, planes[n]), std::back_inserter(all));
        all.resize((n + 1) * stride);
    }
    return all;
}

std::vector<int> every_point_of(const Plane& plane) {
    std::vector<int> points(plane.size());
    std::iota(points.begin(), points.end(), 0);
    return points;
}

}  // namespace

Mesh::List::List(const std::vector<Plane>& planes, int stride, bool only_active, int block) {
    std::vector<int> sizes;
    points.upload(joined(planes, stride, [&](const Plane& plane) {
        std::vector<int> own = only_active ? plane.active : every_point_of(plane);
        std::erase_if(own, [&](int point) { return block >= 0 && plane.blocks[point] != block; });
        sizes.push_back(static_cast<int>(own.size()));
        return own;
    }));
    counts.upload(sizes);
    view = {points.data(), counts.data(), std::ranges::max(sizes)};
}

Mesh::Mesh(const Geometry& geometry, const Decomposition& split, const io::CheckpointReader* stored)
    : geometry_(geometry), split_(split) {
    const exec::Phase phase("mesh");
    split.ranks().together([&] { stored != nullptr ? read(*stored) : build(); });
    upload();
}

void Mesh::build() {
    const Range own = geometry_.is_symmetric ? Range{0, 1} : split_.own(axis::plane);
    std::map<int, Layout> layouts;
    const auto layout = [&](int plane) {
        plane = geometry_.is_symmetric ? 0 : (plane + 2 * geometry_.planes) % geometry_.planes;
        return &layouts.try_emplace(plane, geometry_, geometry_.z_of(plane)).first->second;
    };
    for (int k = own.first; k < own.end(); ++k) {
        Plane& plane = planes_.emplace_back(Plane::build(geometry_, *layout(k), geometry_.z_of(k)));
        plane.add_maps(geometry_, geometry_.z_of(k), {layout(k - 2), layout(k - 1), layout(k + 1), layout(k + 2)},
                       geometry_.is_symmetric ? split_.ranks() : split_.same_planes());
        layouts.erase(k - 2);
    }
}

void Mesh::upload() {
    const Range own = split_.own(axis::plane);
    std::vector<int> sizes;
    for (const Plane& plane : planes_) {
        sizes.push_back(plane.size());
        greatest_depth_ = std::max(greatest_depth_, std::ranges::max(plane.depths));
    }
    for (int k = 0; k < own.count; ++k) active_points_ += std::ssize(plane(k).active);
    active_points_ = split_.same_velocities().sum(active_points_);
    greatest_depth_ = static_cast<int>(split_.ranks().max(greatest_depth_));
    const int stride = static_cast<int>(split_.ranks().max(std::ranges::max(sizes)));

    kinds_.upload(joined(planes_, stride, &Plane::kinds));
    places_.upload(joined(planes_, stride, &Plane::places));
    metrics_.upload(joined(planes_, stride, &Plane::metrics));
    depths_.upload(joined(planes_, stride, &Plane::depths));
    outlets_.upload(joined(planes_, stride, &Plane::outlets));
    rows_.upload(joined(planes_, stride, &Plane::rows));
    landings_.upload(joined(planes_, stride, &Plane::landings));
    landing_rows_.upload(joined(planes_, stride, &Plane::landing_rows));
    for (int block = -1; block < (geometry_.blocks() > 1 ? geometry_.blocks() : 0); ++block)
        for (const bool only_active : {true, false}) lists_.emplace_back(planes_, stride, only_active, block);
    view_ = {.planes = own.count,
             .stride = stride,
             .tables = geometry_.is_symmetric ? 0 : 1,
             .first_z = geometry_.first_z,
             .first_plane = own.first,
             .plane_step = geometry_.plane_step(),
             .spacing = {geometry_.lattice.spacing.r, geometry_.lattice.spacing.z},
             .cell_volume = geometry_.cell_volume(),
             .kinds = kinds_.data(),
             .places = places_.data(),
             .metrics = metrics_.data(),
             .depths = depths_.data(),
             .outlets = outlets_.data(),
             .rows = rows_.data(),
             .landings = landings_.data(),
             .landing_rows = landing_rows_.data(),
             .active = lists_[0].view,
             .all = lists_[1].view};
}

MeshView Mesh::view_of(int block) const {
    MeshView view = view_;
    if (geometry_.blocks() == 1) return view;
    view.active = lists_[2 * block + 2].view;
    view.all = lists_[2 * block + 3].view;
    return view;
}

std::vector<Copy> Mesh::copies(bool with_ghosts) const {
    std::vector<Copy> list;
    for (int k = 0; k < view_.planes; ++k) {
        const Plane& own = plane(k);
        for (int point = 0; point < own.size(); ++point) {
            if (own.kinds[point] == kind::active || (own.kinds[point] != kind::image && !with_ghosts)) continue;
            const int from = with_ghosts ? own.sources[own.sources[point]] : own.sources[point];
            list.push_back({view_.spot(k, point).index, view_.spot(k, from).index});
        }
    }
    return list;
}

std::vector<double> Mesh::values_of(const config::Formula& formula, const std::string& key, bool everywhere,
                                    double least) const {
    std::vector<double> values(view_.size());
    split_.ranks().together([&] {
        for (int k = 0; k < view_.planes; ++k)
            for (int point = 0; point < plane(k).size(); ++point) {
                if (!everywhere && plane(k).kinds[point] != kind::active) continue;
                const int index = view_.spot(k, point).index;
                values[index] = formula(variables_at(plane(k).places[point], view_.z(k)).items);
                if (!(values[index] > least && std::isfinite(values[index])))
                    throw InputError("{} is {:.4g} at {}", key, values[index], describe(index));
            }
    });
    return values;
}

std::string Mesh::describe(int index) const {
    const int k = index / view_.stride;
    return geometry_.describe(geometry_.lattice.at(plane(k).sites[index % view_.stride]), view_.z(k));
}

io::Box Mesh::box(std::size_t layers, bool for_writing) const {
    const auto size = [](int value) { return static_cast<std::size_t>(value); };
    return {{layers, size(geometry_.planes), size(view_.stride)},
            {0, size(view_.first_plane), 0},
            {for_writing && !split_.leads_planes() ? 0 : layers, size(view_.planes), size(view_.stride)}};
}

}  // namespace flumen::gk
