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

FLUMEN_KERNEL double interpolate(const Sites& field, const Tap* taps, int first, int end) {
    double sum = 0;
    for (int n = first; n < end; ++n) sum += taps[n].weight * field(taps[n].k, taps[n].site);
    return sum;
}

/// The points lie scattered, so a CPU would wait for each in turn. It asks for those so far ahead.
constexpr int points_ahead = 12;
FLUMEN_INLINE void prefetch([[maybe_unused]] const Sites& field, [[maybe_unused]] const Tap* taps, int first, int end) {
#ifndef __CUDACC__
    for (int n = first; n < end; ++n) __builtin_prefetch(&field(taps[n].k, taps[n].site));
#endif
}

/// `stress` has the components from `first` on: those on the centres, or those on the faces.
template <int first, int count>
void set_wall_stress(Vec<Sites, count> stress, const SolidPoints& points, Vec<Sites, 3> velocity, double drag) {
    const BandPoint* band = points.band.data();
    const Tap* taps = points.taps.data();
    const int last = points.band.count() - 1;
    exec::for_each("solid.wall_stress", points.band.count(), [=] FLUMEN_DEVICE(int n) {
        const BandPoint& ahead = band[smaller(n + points_ahead, last)];
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) prefetch(velocity[axis], taps, ahead.taps[axis], ahead.taps[axis + 1]);
        const BandPoint& point = band[n];
        const Real3 normal = point.normal;
        Real3 u{};
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            u[axis] = interpolate(velocity[axis], taps, point.taps[axis], point.taps[axis + 1]);
        const Real3 along = plus(u, scaled(-inner(u, normal), normal));
        const Real3 shear = scaled(-drag * std::sqrt(inner(along, along)), along);
        const auto part = [&](int a, int b) { return shear[a] * normal[b] + shear[b] * normal[a]; };
        const double parts[6] = {part(0, 0), part(1, 1), part(2, 2), part(0, 1), part(0, 2), part(1, 2)};
        FLUMEN_UNROLL
        for (int which = 0; which < count; ++which) stress[which](point.k, point.site) = parts[first + which];
    });
}

/// Through a buffer, since one point's stencil may hold another.
template <int count>
void extrapolate(Vec<Sites, count> stress, const SolidPoints& points, double* buffer) {
    const SkinPoint* skin = points.skin.data();
    const Tap* taps = points.taps.data();
    const int last = points.skin.count() - 1;
    exec::for_each("solid.extrapolate", points.skin.count(), [=] FLUMEN_DEVICE(int n) {
        const SkinPoint& ahead = skin[smaller(n + points_ahead, last)];
        FLUMEN_UNROLL
        for (int part = 0; part < count; ++part) prefetch(stress[part], taps, ahead.first_tap, ahead.end_tap);
        FLUMEN_UNROLL
        for (int part = 0; part < count; ++part)
            buffer[count * n + part] = interpolate(stress[part], taps, skin[n].first_tap, skin[n].end_tap);
    });
    exec::for_each("solid.skin", points.skin.count(), [=] FLUMEN_DEVICE(int n) {
        FLUMEN_UNROLL
        for (int part = 0; part < count; ++part) stress[part](skin[n].k, skin[n].site) = buffer[count * n + part];
    });
}

template <int count>
FLUMEN_INLINE void relax(const Vec<double*, count>& planes, const InnerPoint& at) {
    FLUMEN_UNROLL
    for (int part = 0; part < count; ++part) {
        double* plane = planes[part];
        plane[at.site] = 0.25 * ((plane[at.left] + plane[at.right]) + (plane[at.front] + plane[at.back]));
    }
}

template <int count>
FLUMEN_INLINE Vec<double*, count> planes_at(const Vec<Sites, count>& fields, int k) {
    Vec<double*, count> planes{};
    FLUMEN_UNROLL
    for (int part = 0; part < count; ++part) planes[part] = &fields[part](k, 0);
    return planes;
}

constexpr int smoothing_passes = 10;  // five sweeps of both colours

/// A GPU takes one colour of all planes at once.
template <int count>
void smooth_by_colour(Vec<Sites, count> fields, const SolidPoints& points, int groups) {
    for (int pass = 0; pass < smoothing_passes; ++pass) {
        const int first = points.group_starts[2 * (pass % 2)], end = points.group_starts[2 * (pass % 2) + groups];
        const InnerPoint* inside = points.inside.data() + first;
        exec::for_each("solid.smooth", end - first,
                       [=] FLUMEN_DEVICE(int n) { relax(planes_at(fields, inside[n].k), inside[n]); });
    }
}

/// A CPU finishes one plane while it is in the cache.
template <int count>
void smooth_by_plane(Vec<Sites, count> fields, const SolidPoints& points, int groups, int first_plane) {
    const InnerPoint* inside = points.inside.data();
    const int* starts = points.starts.data();
    const int plane_count = points.planes;
    exec::for_each_tile("solid.smooth", plane_count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const Vec<double*, count> planes = planes_at(fields, first_plane + team.tile);
        for (int pass = 0; pass < smoothing_passes; ++pass)
            for (int group = 2 * (pass % 2); group < 2 * (pass % 2) + groups; ++group) {
                const int* start = starts + group * plane_count + team.tile;
                for (int n = start[0]; n < start[1]; ++n) relax(planes, inside[n]);
            }
    });
}

/// Gauss-Seidel sweeps of Laplace's equation in each plane, so that the transforms see no jump to ring at.
template <int count>
void smooth(Vec<Sites, count> fields, const SolidPoints& points, bool only_deep, int first_plane) {
    if constexpr (exec::on_gpu)
        smooth_by_colour(fields, points, only_deep ? 1 : 2);
    else
        smooth_by_plane(fields, points, only_deep ? 1 : 2, first_plane);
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
    // The Nyquist column would stay until the next step, whose fringe would mix it into the others.
    stop_ = &flow.transforms.add({.planes = cells, .out = flow.grid.resolved_band(), .recipe = [&flow](int k) {
                                      Recipe recipe{{at(flow.u, k), at(flow.v, k), at(flow.w, k)},
                                                    {{flow.u, k, true}, {flow.v, k, true}, {flow.w, k, true}}};
                                      if (k == 0) recipe.outputs.back() = {};
                                      return recipe;
                                  }});
    if (!has_stresses()) return;

    for (const char* key : {"surface_flux", "surface_temperature"})
        if (settings.table("heat").has(key) && std::ranges::max(shape_->plane(0)) <= 0)
            settings.table("heat").refuse(key, "has no effect: solids cover all the ground, and they pass no heat");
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
    ranks.together([&] { cells_ = find_points(*shape_, flow_, flow_.solids.distance, points_); });
    cells_ = ranks.sum(cells_);
    if (cells_ == 0 || cells_ == std::int64_t{flow_.grid.nx} * flow_.grid.ny * flow_.grid.nz)
        throw InputError("{}: {} cell's centre lies in a solid", place_, cells_ == 0 ? "no" : "every");
    extrapolated_.resize(4 * std::max(points_[0].skin.size(), points_[1].skin.size()));
}

void Solid::save(std::map<std::string, double>& numbers) const {
    if (exists()) numbers["solid.cells"] = static_cast<double>(cells_);
}

void Solid::load(const std::map<std::string, double>& numbers) const {
    if (exists() && numbers.at("solid.cells") != static_cast<double>(cells_))
        throw InputError(
            "{}: the solids cannot change in a resumed run: they filled {} cells, and would fill {}. Start a new run "
            "from this one with --from.",
            place_, numbers.at("solid.cells"), cells_);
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
    const Vec<Sites, 6> stress = stress_sites();
    const Vec<Sites, 4> on_centres{stress[xx], stress[yy], stress[zz], stress[xy]};
    const Vec<Sites, 2> on_faces{stress[xz], stress[yz]};
    const Vec<Sites, 3> velocity{flow_.sites(velocity_[0]), flow_.sites(velocity_[1]), flow_.sites(velocity_[2])};
    const double drag = std::pow(flow_.von_karman / std::log(1 + band_cells * grid.dx / flow_.solids.roughness), 2);
    detail::set_wall_stress<xx>(on_centres, points_[0], velocity, drag);
    detail::set_wall_stress<xz>(on_faces, points_[1], velocity, drag);
    std::vector<HaloPart> halos;
    halos.reserve(stress_.size());
    for (const Field field : stress_) halos.push_back({field, halo_depth, halo_depth});
    flow_.storage.exchange_halos(halos);
    detail::extrapolate(on_centres, points_[0], extrapolated_.data());
    detail::smooth(on_centres, points_[0], true, grid.slab.first);
    detail::extrapolate(on_faces, points_[1], extrapolated_.data());
    detail::smooth(on_faces, points_[1], true, grid.slab.first);
    run_sweep("solid.stresses", *push_stresses_, detail::PushStage<6>{stress});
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
    detail::smooth(Vec<Sites, 2>{copies[0], copies[1]}, points_[0], false, own.first);
    detail::smooth(Vec<Sites, 1>{copies[2]}, points_[1], false, own.first);
    run_sweep("solid.smooth_velocity", *push_velocity_, detail::PushStage<3>{{copies[0], copies[1], copies[2]}});
    const auto& smooth = flow_.solids.smooth;
    flow_.storage.exchange_halos({{smooth[0], 2, 1}, {smooth[1], 2, 1}, {smooth[2], 1, 2}});
}

}  // namespace flumen::les
