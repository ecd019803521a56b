#include "solvers/les/solid/solid.hpp"

#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/mesh/loops.hpp"
#include "solvers/les/turbines/vectors.hpp"

namespace flumen::les {
namespace detail {

/// In: u, v and w. Out: their changes.
struct StopStage {
    static constexpr int inputs = 3, carried = 0, outputs = 3;
    Sites on_centres, on_faces;  // the distance
    Vec<Sites, 3> velocity, force;
    double kept, per_time;  // of the force of the stages before, and of the change

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double* out) const {
        FLUMEN_UNROLL
        for (int n = 0; n < 3; ++n) {
            out[n] = (n < 2 ? on_centres : on_faces)(point.k, point.site) <= 0 ? -in[n] : 0;
            velocity[n](point.k, point.site) = in[n] + out[n];
            force[n](point.k, point.site) = kept * force[n](point.k, point.site) + per_time * out[n];
        }
        return 0;
    }
};

template <int count>
struct PushStage {
    static constexpr int inputs = 0, carried = 0, outputs = count;
    Vec<Sites, count> fields;

    FLUMEN_KERNEL double operator()(Point point, const double*, double*, double* out) const {
        FLUMEN_UNROLL
        for (int n = 0; n < count; ++n) out[n] = fields[n](point.k, point.site);
        return 0;
    }
};

/// Trilinear, at `shift` cells from a point. `planes` are those that hold values, and `rise` is how far the point
/// stands above the field's own plane of that number.
FLUMEN_KERNEL double sample(const Grid& grid, const Sites& field, Range planes, const GridPoint& at, double rise,
                            const Real3& shift) {
    planes = planes.within({at.k - halo_depth, at.k + halo_depth + 1});
    const double z = larger<double>(planes.first, smaller<double>(planes.end - 1, at.k + rise + shift[2]));
    const int below = static_cast<int>(z), above = smaller(below + 1, planes.end - 1);
    const double left = std::floor(shift[0]), front = std::floor(shift[1]);
    double sum = 0;
    FLUMEN_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
        const int site = grid.site(wrapped(at.i + static_cast<int>(left) + corner % 2, grid.nx),
                                   wrapped(at.j + static_cast<int>(front) + corner / 2, grid.ny));
        const double weight =
            (1 - std::fabs(shift[0] - left - corner % 2)) * (1 - std::fabs(shift[1] - front - (corner >> 1)));
        sum += weight * (field(below, site) + (z - below) * (field(above, site) - field(below, site)));
    }
    return sum;
}

/// The components of a tensor or a vector that stand on the centres, or those on the faces.
struct Parts {
    Grid grid;
    Vec<Sites, 6> fields;
    int first, end;
    bool on_faces;
    Range planes;  // that hold values
};

void set_wall_stress(const Parts& stress, const SolidPoints& points, Vec<Sites, 3> velocity, Range cells, double drag) {
    const SurfacePoint* band = points.band.data();
    exec::for_each("solid.wall_stress", points.band.count(), [=] FLUMEN_DEVICE(int n) {
        const SurfacePoint point = band[n];
        const Real3 normal = point.normal, shift = scaled(band_cells - point.distance, normal);
        const double rise = stress.on_faces ? -0.5 : 0;
        const Real3 u{sample(stress.grid, velocity[0], cells, point.at, rise, shift),
                      sample(stress.grid, velocity[1], cells, point.at, rise, shift),
                      sample(stress.grid, velocity[2], cells, point.at, rise + 0.5, shift)};
        const Real3 along = plus(u, scaled(-inner(u, normal), normal));
        const Real3 shear = scaled(-drag * std::sqrt(inner(along, along)), along);
        const auto part = [&](int a, int b) { return shear[a] * normal[b] + shear[b] * normal[a]; };
        const double parts[6] = {part(0, 0), part(1, 1), part(2, 2), part(0, 1), part(0, 2), part(1, 2)};
        FLUMEN_UNROLL
        for (int which = 0; which < 6; ++which)
            if (which >= stress.first && which < stress.end)
                stress.fields[which](point.at.k, stress.grid.site(point.at.i, point.at.j)) = parts[which];
    });
}

/// Through a buffer, since one point's stencil may hold another.
void extrapolate(const Parts& stress, const SolidPoints& points, double* buffer) {
    const SurfacePoint* skin = points.skin.data();
    const int count = points.skin.count();
    exec::for_each_in_box("solid.extrapolate", 1, stress.end - stress.first, count,
                          [=] FLUMEN_DEVICE(int, int part, int n) {
                              const auto ahead = [&](double cells) {
                                  return sample(stress.grid, stress.fields[stress.first + part], stress.planes,
                                                skin[n].at, 0, scaled(cells, skin[n].normal));
                              };
                              buffer[part * count + n] = 2 * ahead(1) - ahead(2);
                          });
    exec::for_each_in_box("solid.skin", 1, stress.end - stress.first, count, [=] FLUMEN_DEVICE(int, int part, int n) {
        const GridPoint at = skin[n].at;
        stress.fields[stress.first + part](at.k, stress.grid.site(at.i, at.j)) = buffer[part * count + n];
    });
}

/// Gauss-Seidel sweeps of Laplace's equation in each plane, so that the transforms see no jump to ring at.
void smooth(const Parts& parts, const SolidPoints& points, bool only_deep) {
    constexpr int sweeps = 5;
    for (int pass = 0; pass < 2 * sweeps; ++pass) {
        const GridPoint* inside = points.inside[pass % 2].data();
        const int count = only_deep ? points.deep[pass % 2] : points.inside[pass % 2].count();
        exec::for_each("solid.smooth", count, [=] FLUMEN_DEVICE(int n) {
            const Grid& grid = parts.grid;
            const int k = inside[n].k, i = inside[n].i, j = inside[n].j;
            const int left = grid.site(i > 0 ? i - 1 : grid.nx - 1, j),
                      right = grid.site(i + 1 < grid.nx ? i + 1 : 0, j);
            const int front = grid.site(i, j > 0 ? j - 1 : grid.ny - 1),
                      back = grid.site(i, j + 1 < grid.ny ? j + 1 : 0);
            for (int part = parts.first; part < parts.end; ++part) {
                double* plane = &parts.fields[part](k, 0);
                plane[grid.site(i, j)] = 0.25 * ((plane[left] + plane[right]) + (plane[front] + plane[back]));
            }
        });
    }
}

/// Adds `factor` times each plane's mean velocity to what is kept of `sums`.
void add_plane_means(const Flow& flow, Range planes, Sites sums, double kept, double factor) {
    const Vec<Modes, 3> velocity{flow.modes(flow.u), flow.modes(flow.v), flow.modes(flow.w)};
    exec::for_each("solid.drag", 3 * planes.count(), [=] FLUMEN_DEVICE(int n) {
        const int k = planes.first + n / 3;
        sums(k, n % 3) = kept * sums(k, n % 3) + factor * velocity[n % 3](k, 0).re;
    });
}

}  // namespace detail

std::vector<config::Key> Solid::keys() {
    auto keys = Shape::keys();
    keys.push_back({.path = "solid.roughness",
                    .help = "z0 of the solids' surfaces, in an LES.",
                    .unit = "length",
                    .range = config::positive});
    return keys;
}

Solid::Solid(config::Case& settings, Flow& flow) : flow_(flow) {
    if (flow.role == Role::precursor) return;
    if (!shape_.emplace(settings, flow.grid).exists()) {
        shape_.reset();
        return;
    }
    const auto table = settings.table("solid");
    place_ = table.place(table.has("terrain") ? "terrain" : (table.has("lesgo_file") ? "lesgo_file" : "distance"));
    Flow::Solids& solids = flow.solids;
    const Range cells = solids.planes = shape_->planes();
    const auto add = [&](const std::string& name, Form form, Life life) {
        return flow.storage.add(
            {.name = name, .form = form, .life = life, .planes = cells.widened(0, 1), .numbers = 3});
    };
    for (Field& field : solids.distance) field = add("solid_distance", Form::sites, Life::step);
    solids.drag = add("solid_drag", Form::numbers, Life::saved);
    solids.advected =
        flow.storage.add({.name = "solid_advected", .form = Form::numbers, .life = Life::saved, .numbers = 4});
    for (int axis = 0; axis < 3; ++axis) {
        velocity_[axis] = add(fmt::format("velocity_by_solid_{}", "xyz"[axis]), Form::sites, Life::saved);
        solids.force[axis] = add(fmt::format("solid_force_{}", "xyz"[axis]), Form::sites, Life::saved);
    }
    stop_ = &flow.transforms.add({.planes = cells, .recipe = [&flow](int k) {
                                      Recipe recipe{{at(flow.u, k), at(flow.v, k), at(flow.w, k)},
                                                    {{flow.u, k, true}, {flow.v, k, true}, {flow.w, k, true}}};
                                      if (k == 0) recipe.outputs.back() = {};
                                      return recipe;
                                  }});
    if (!has_stresses()) return;

    if (flow.bottom.kind == WallKind::log_law && flow.bottom.roughness.variables_used() == 0)
        table.set_default("roughness", fmt::format("{}", flow.bottom.roughness()));
    solids.roughness = table.number("roughness");
    for (Field& field : stress_) field = add("stress_by_solid", Form::sites, Life::step);
    push_stresses_ =
        &flow.transforms.add({.planes = cells.widened(0, 1), .recipe = [&flow, cells](int k) {
                                  Recipe recipe;
                                  for (int part = xx; part <= yz; ++part)
                                      recipe.outputs.push_back((part < xz ? cells : flow.grid.inner_faces()).holds(k)
                                                                   ? Target{flow.stress[part], k}
                                                                   : Target{});
                                  return recipe;
                              }});
    if (settings.table("subgrid").text("model") == "smagorinsky") return;
    for (Field& field : solids.smooth) field = add("smooth_velocity", Form::modes, Life::step);
    push_velocity_ = &flow.transforms.add(
        {.planes = cells, .recipe = [&solids](int k) {
             return Recipe{{}, {{solids.smooth[0], k}, {solids.smooth[1], k}, {solids.smooth[2], k}}};
         }});
}

void Solid::start(const comm::Communicator& ranks) {
    if (!exists()) return;
    std::int64_t cells = 0;
    ranks.together([&] { cells = find_points(*shape_, flow_, flow_.solids.distance, points_); });
    cells = ranks.sum(cells);
    if (cells == 0 || cells == std::int64_t{flow_.grid.nx} * flow_.grid.ny * flow_.grid.nz)
        throw InputError("{}: {} cell's centre lies in a solid", place_, cells == 0 ? "no" : "every");
    extrapolated_.resize(4 * std::max(points_[0].skin.size(), points_[1].skin.size()));
}

void Solid::book_advection(const Step& stage) const {
    if (!exists()) return;
    const Vec<Modes, 2> tendency{flow_.modes(flow_.tendency[0]), flow_.modes(flow_.tendency[1])};
    const Sites sums = flow_.sites(flow_.solids.advected);
    const Range slab = flow_.grid.slab;
    const double kept = stage.is_first() ? 0 : 1;
    exec::for_each("solid.advected", 2 * slab.count(), [=] FLUMEN_DEVICE(int n) {
        const int k = slab.first + n / 2, axis = n % 2;
        const double now = tendency[axis](k, 0).re;
        sums(k, axis) = kept * sums(k, axis) + stage.new_weight * now + stage.old_weight * sums(k, 2 + axis);
        sums(k, 2 + axis) = now;
    });
}

void Solid::settle() { stop_flow({0, 0, 0, exec::infinity, 1, 0}); }

void Solid::stop_flow(const Step& stage) {
    if (!exists()) return;
    const exec::Phase phase("solid");
    const Flow::Solids& solids = flow_.solids;
    const Range own = flow_.grid.slab.within(solids.planes);
    const auto sites = [&](const std::array<Field, 3>& fields) {
        return Vec<Sites, 3>{flow_.sites(fields[0]), flow_.sites(fields[1]), flow_.sites(fields[2])};
    };
    const double kept = stage.is_first() ? 0 : 1, per_time = 1 / stage.dt;
    detail::add_plane_means(flow_, own, flow_.sites(solids.drag), kept, per_time);
    run_sweep("solid.stop", *stop_,
              detail::StopStage{flow_.sites(solids.distance[0]), flow_.sites(solids.distance[1]), sites(velocity_),
                                sites(solids.force), kept, per_time});
    detail::add_plane_means(flow_, own, flow_.sites(solids.drag), 1, -per_time);
    if (has_stresses())
        flow_.storage.exchange_halos({{velocity_[0], 2, 2}, {velocity_[1], 2, 2}, {velocity_[2], 2, 2}});
}

Vec<Sites, 6> Solid::stress_sites() const {
    Vec<Sites, 6> sites{};
    for (int part = xx; part <= yz; ++part) sites[part] = flow_.sites(stress_[part]);
    return sites;
}

void Solid::correct_stresses() {
    const exec::Phase phase("solid");
    const Grid& grid = flow_.grid;
    const Range cells = flow_.solids.planes;
    const std::array parts{
        detail::Parts{grid, stress_sites(), xx, xz, false, cells},
        detail::Parts{grid, stress_sites(), xz, yz + 1, true, cells.widened(0, 1).within(grid.inner_faces())}};
    const Vec<Sites, 3> velocity{flow_.sites(velocity_[0]), flow_.sites(velocity_[1]), flow_.sites(velocity_[2])};
    const double drag = std::pow(flow_.von_karman / std::log(1 + band_cells * grid.dx / flow_.solids.roughness), 2);
    for (int n = 0; n < 2; ++n) detail::set_wall_stress(parts[n], points_[n], velocity, cells, drag);
    std::vector<HaloPart> halos;
    halos.reserve(stress_.size());
    for (const Field field : stress_) halos.push_back({field, halo_depth, halo_depth});
    flow_.storage.exchange_halos(halos);
    for (int n = 0; n < 2; ++n) {
        detail::extrapolate(parts[n], points_[n], extrapolated_.data());
        detail::smooth(parts[n], points_[n], true);
    }
    run_sweep("solid.stresses", *push_stresses_, detail::PushStage<6>{stress_sites()});
}

/// In the place of the stresses, which come later in the step.
void Solid::smooth_velocity() {
    if (!exists()) return;
    const exec::Phase phase("solid");
    const Grid& grid = flow_.grid;
    const Range own = grid.slab.within(flow_.solids.planes);
    const Vec<Sites, 6> copies = stress_sites();
    for (int axis = 0; axis < 3 && own.count() > 0; ++axis)
        exec::copy(&copies[axis](own.first, 0), &flow_.sites(velocity_[axis])(own.first, 0),
                   sizeof(double) * own.count() * grid.sites());
    detail::smooth({grid, copies, 0, 2, false, own}, points_[0], false);
    detail::smooth({grid, copies, 2, 3, true, own}, points_[1], false);
    run_sweep("solid.smooth_velocity", *push_velocity_, detail::PushStage<3>{{copies[0], copies[1], copies[2]}});
    const auto& smooth = flow_.solids.smooth;
    flow_.storage.exchange_halos({{smooth[0], 2, 1}, {smooth[1], 2, 1}, {smooth[2], 1, 2}});
}

}  // namespace flumen::les
