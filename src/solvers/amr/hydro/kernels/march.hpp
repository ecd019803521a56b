// The fused update of a gas with gravity or a magnetic field, written once for both back ends; see tile.hpp.
// A gas with neither has leaner loops of its own, in update_cpu.cpp and update_cuda.cpp.
#pragma once

#include "solvers/amr/gravity/balance.hpp"
#include "solvers/amr/hydro/curvature.hpp"
#include "solvers/amr/hydro/hllc.hpp"
#include "solvers/amr/hydro/kernels/march_job.hpp"
#include "solvers/amr/hydro/kernels/tile.hpp"
#include "solvers/amr/mesh/shell.hpp"
#include "solvers/amr/mhd/hlld.hpp"
#include "solvers/amr/mhd/upwind_edge.hpp"

namespace flumen::amr {

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
class March {
    static constexpr bool is_3d = dimensions == 3;
    static constexpr bool has_field = magnetism != Magnetism::none;
    static constexpr bool on_faces = magnetism == Magnetism::faces;
    static constexpr bool needs_strata = !has_field || in_shell;
    /// Of the primitives and the fluxes; and of the state, where a field on faces has three more.
    static constexpr int width = on_faces ? field::magnetic + 3 : flow_fields(magnetism, 3);
    static constexpr int stored = flow_fields(magnetism, 3);
    static constexpr int in_state = flow_fields(magnetism, dimensions);
    static constexpr int refluxed = refluxed_fields(magnetism, dimensions);
    using Values = Vec<double, width>;
    using Place = typename T::Place;
    template <int N>
    using Shared = Planes<N, T::plane>;

    // Where things lie among the planes that the team shares, and among those that each column keeps to itself.
    static constexpr int depth = is_3d ? 3 : 1;
    static constexpr int faces_at = depth * stored;
    // Spare threads write a row past the faces along y, which in 2D must not be the first row of the strata.
    static constexpr int electric_at = faces_at + dimensions * width + (is_3d ? 0 : 1);
    static constexpr int metric_at = electric_at + (on_faces ? 6 : 0);
    static constexpr int strata_at = metric_at + (in_shell ? 4 + 2 * face_count : 0);
    static constexpr int behind_at = dimensions * width;
    static constexpr int change_at = behind_at + width;
    static constexpr int wings_at = change_at + stored;
    static constexpr int extra_density_at = wings_at + 6;
    static constexpr int rate_at = extra_density_at + 1;
    static constexpr int sources_at = rate_at + 1;
    static constexpr int own_count = sources_at + (in_shell ? width : 0);

public:
    static constexpr int scratch_doubles(bool has_gravity) {
        return T::plane *
                   (strata_at + (has_gravity || !exec::on_gpu ? 3 * depth : 0) + (exec::on_gpu ? 0 : own_count)) +
               2 * T::padding;
    }

    FLUMEN_KERNEL March(const MarchJob& job, const exec::Team& team)
        : job_(job), tile_(job.mesh.geometry.block()), scratch_(team.scratch + T::padding) {
        const int along_x = block() / tile_.nx;
        const int tiles = along_x * (block() / tile_.ny);
        leaf_ = job.blocks.leaf(team.tile / tiles);
        x0_ = team.tile % tiles % along_x * tile_.nx;
        y0_ = team.tile % tiles / along_x * tile_.ny;
        level_ = job.mesh.leaves[leaf_].key.level;
        keeps_edges_ = on_faces && job.skins.values != nullptr &&
                       (touches(job.mesh, leaf_, Beside::finer) || touches(job.mesh, leaf_, Beside::coarser));
    }

    FLUMEN_KERNEL void run(const exec::Team& team) {
        tile_.foreach_place(inner(), [&](Place p, int /*i*/, int /*j*/) { own<1>(rate_at)(0, p) = 0; });
        if constexpr (in_shell) measure_cells();
        for (k_ = is_3d ? -3 : 0; k_ < (is_3d ? block() + 1 : 1); ++k_) {
            load(is_3d ? 1 : 0);
            if (k_ >= -1) advance_plane();
        }
        double rate = 0;
        tile_.foreach_place(inner(),
                            [&](Place p, int /*i*/, int /*j*/) { rate = larger(rate, own<1>(rate_at)(0, p)); });
        team.merge_max(job_.rates + leaf_, rate);
    }

private:
    /// Reconstructs plane k, which completes plane k - 1.
    FLUMEN_KERNEL void advance_plane() {
        const bool inside = k_ >= 0 && k_ < block();
        const Area cells = inside || on_faces ? ring() : inner();
        tile_.barrier();
        has_gravity() ? tile_.template sweep<&March::reconstruct<true>>(*this, cells)
                      : tile_.template sweep<&March::reconstruct<needs_strata>>(*this, cells);
        tile_.barrier();
        if constexpr (is_3d)
            if (k_ >= 0) find_fluxes<2>();
        if (inside || on_faces) {
            find_fluxes<0>();
            find_fluxes<1>();
        }
        tile_.barrier();
        if constexpr (on_faces) {
            tile_.template sweep<&March::find_edges>(*this, {0, tile_.nx + 1, 0, tile_.ny + 1});
            if (keeps_edges_ && k_ >= 0) keep_edges();
            tile_.barrier();
        }
        if (is_3d && k_ > 0) finish_plane();
        if (inside)
            has_gravity() ? tile_.template sweep<&March::begin<true>>(*this, inner())
                          : tile_.template sweep<&March::begin<needs_strata>>(*this, inner());
        if (!is_3d) finish_plane();
        if (has_gravity()) tile_.barrier();  // the next load replaces strata that `finish` reads
    }

    FLUMEN_KERNEL int block() const { return job_.mesh.geometry.block(); }
    FLUMEN_KERNEL bool has_gravity() const { return needs_strata || job_.in.strata.exist(); }
    FLUMEN_KERNEL Area inner() const { return {0, tile_.nx, 0, tile_.ny}; }
    FLUMEN_KERNEL Area ring() const { return {-1, tile_.nx + 1, -1, tile_.ny + 1}; }
    FLUMEN_KERNEL Place step(int axis) const { return axis == 0 ? 1 : (axis == 1 ? tile_.pitch : 0); }
    FLUMEN_KERNEL Real3 courant(double dt) const {
        const Real3 inverse = job_.mesh.geometry.inverse_spacing(level_);
        return {dt * inverse[0], dt * inverse[1], dt * inverse[2]};
    }

    /// In a shell: the curvature, the inverse lengths along θ and φ, and each face's area over the volume, plain and
    /// levered. All planes of a column have the same.
    FLUMEN_KERNEL Shared<4 + 2 * face_count> metric() const { return {plane(metric_at)}; }

    FLUMEN_KERNEL void measure_cells() const {
        tile_.foreach_place(ring(), [&](Place p, int i, int j) {
            const BlockKey& key = job_.mesh.leaves[leaf_].key;
            // Beyond a mirror the curvature must be the image of that inside, or the gas would leak.
            const Geometry& geometry = job_.mesh.geometry;
            Int3 at{x0_ + i, y0_ + j, 0};
            Vec<double, 2> signs{1, 1};
            FLUMEN_UNROLL
            for (int axis = 0; axis < 2; ++axis) {
                const int side = int{at[axis] >= 0};
                const int face = 2 * axis + side;
                if (at[axis] != (side == 0 ? -1 : block()) || job_.in.strata.folds[face] != Fold::mirror ||
                    job_.mesh.beside[leaf_ * direction_count + direction_of_face(face)] != Beside::wall)
                    continue;
                at[axis] += 1 - 2 * side;
                signs[axis] = -1;
            }
            const ShellCell cell(geometry, key, at);
            const Real3 inverse = inverse_lengths(geometry, key, at);
            Shared<4>{plane(metric_at)}.write(
                p, {signs[0] * cell.inverse_radius(), signs[0] * signs[1] * cell.cotangent(), inverse[1], inverse[2]});
            for (int n = 0; n < 2 * face_count; ++n)
                metric()(4 + n, p) = cell.area(n / 2, n % 2 == 1) / cell.volume(n % 2 == 1);
        });
    }

    /// `dt` over the lengths of a cell.
    FLUMEN_KERNEL Real3 courant(double dt, Place p) const {
        if constexpr (in_shell) return {courant(dt)[0], dt * metric()(2, p), dt * metric()(3, p)};
        return courant(dt);
    }

    /// With which the flux of field n through a face enters a cell's change.
    FLUMEN_KERNEL double weight(Place p, int face, int n) const {
        if constexpr (in_shell) return job_.dt * metric()(4 + 2 * face + int{n == field::momentum + 2}, p);
        return courant(job_.dt)[face / 2];
    }

    template <int axis>
    FLUMEN_KERNEL double inflow(Place p, int n) const {
        const double lower = faces(axis)(n, p);
        const double upper = faces(axis)(n, p + step(axis));
        return in_shell ? weight(p, 2 * axis, n) * lower - weight(p, 2 * axis + 1, n) * upper
                        : weight(p, 2 * axis, n) * (lower - upper);
    }

    FLUMEN_KERNEL double* plane(int number) const { return scratch_ + number * Place{T::plane}; }
    FLUMEN_KERNEL int turn(int dk) const { return is_3d ? static_cast<unsigned>(k_ + dk + 6) % 3 : 0; }
    /// Of plane k + dk. With a field on faces they are followed by half its change across the cell, along each axis.
    template <int N = width>
    FLUMEN_KERNEL Shared<N> primitives(int dk) const {
        return {plane(turn(dk) * stored)};
    }
    /// A cell's lower face holds the state on its left, and then its flux.
    FLUMEN_KERNEL Shared<width> faces(int axis) const { return {plane(faces_at + axis * width)}; }
    FLUMEN_KERNEL Shared<3> cell_fields() const { return {plane(electric_at)}; }
    FLUMEN_KERNEL Shared<3> edges() const { return {plane(electric_at + 3)}; }
    FLUMEN_KERNEL Shared<3> strata(int dk) const { return {plane(strata_at + 3 * turn(dk))}; }

    template <int N>
    FLUMEN_KERNEL typename T::template Own<N> own(int number) {
        return {exec::on_gpu ? registers_.items + number : plane(strata_at + 3 * depth + number)};
    }
    /// The state on the right of a cell's lower face.
    FLUMEN_KERNEL auto right_states(int axis) { return own<width>(axis * width); }

    FLUMEN_KERNEL Values beside(Place p, int axis, int side) const {
        return primitives(axis == 2 ? side : 0).read(p + side * step(axis));
    }
    FLUMEN_KERNEL Stratum stratum(Place p, int axis, int side) const {
        const Real3 values = strata(axis == 2 ? side : 0).read(p + side * step(axis));
        return {values[0], values[1], values[2], 0};
    }

    template <int N>
    FLUMEN_KERNEL static Primitive gas_of(const Vec<double, N>& w) {
        return {{w[0], w[1], w[2], w[3], w[4]}};
    }

    FLUMEN_KERNEL static Vec<double, stored> read_state(const exec::FieldView& fields, std::ptrdiff_t index) {
        Vec<double, stored> u;
        FLUMEN_UNROLL
        for (int n = 0; n < stored; ++n) u[n] = fields(n < in_state ? n : n - 3, index);
        return u;
    }

    FLUMEN_KERNEL Vec<double, stored> to_primitives(Vec<double, stored> u) const {
        if constexpr (has_field) {
            FLUMEN_UNROLL
            for (int n = field::magnetic; n < field::magnetic + 3; ++n) {
                if constexpr (on_faces) {
                    const double half = 0.5 * (u[n + 3] - u[n]);
                    u[n] = 0.5 * (u[n + 3] + u[n]);
                    u[n + 3] = half;
                }
                u[field::energy] -= 0.5 * u[n] * u[n];
            }
        }
        const Primitive w = job_.in.gas.to_primitive(gas_of(u));
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) u[n] = w[n];
        return u;
    }

    FLUMEN_KERNEL void convert(Place p) {
        primitives<stored>(1).write(p, to_primitives(primitives<stored>(1).read(p)));
    }

    FLUMEN_KERNEL void load(int dk) {
        const Int3 corner{x0_, y0_, k_ + dk};
        const auto to = primitives<stored>(dk);
        const exec::FieldView in = job_.in.fields;
        tile_.foreach_cell(job_.mesh, leaf_, corner, [&](Place p, int /*i*/, int /*j*/, std::ptrdiff_t index) {
            to.write(p, exec::on_gpu ? to_primitives(read_state(in, index)) : read_state(in, index));
        });
        if constexpr (!exec::on_gpu)
            tile_.template sweep<&March::convert>(
                *this, {-halo_width, tile_.nx + halo_width, -halo_width, tile_.ny + halo_width});
        if (job_.in.dual_energy)
            tile_.foreach_cell(job_.mesh, leaf_, corner, [&](Place p, int /*i*/, int /*j*/, std::ptrdiff_t index) {
                to(4, p) = job_.in.gas.pressure_from_entropy(to(0, p), in(job_.in.flow_count, index));
            });
        if (!has_gravity()) return;
        const Int3 first = job_.mesh.geometry.in_domain(job_.mesh.leaves[leaf_].key, corner);
        const Strata& table = job_.in.strata;
        const auto look_up = [&](int i, int j) {
            const Stratum found = table.at(job_.mesh.geometry, level_, {first[0] + i, first[1] + j, first[2]});
            return Real3{found.density, found.pressure, found.potential};
        };
        const Shared<3> layer = strata(dk);
        if (!exec::on_gpu && !table.is_radial && table.vector[0] == 0) {  // the CPU gains by looking up whole rows
            for (int j = -halo_width; j < tile_.ny + halo_width; ++j) {
                const Real3 row = look_up(0, j);
                tile_.foreach_place({-halo_width, tile_.nx + halo_width, j, j + 1},
                                    [&](Place p, int /*i*/, int /*j*/) { layer.write(p, row); });
            }
            return;
        }
        tile_.foreach_cell(job_.mesh, leaf_, corner,
                           [&](Place p, int i, int j, std::ptrdiff_t /*index*/) { layer.write(p, look_up(i, j)); });
    }

    struct Slopes {
        Vec<Values, 3> half;
        Vec<Layering, 3> layers;
        Real3 induced;  // the change of a field on faces over half a step
    };

    template <int axis, bool stratified>
    FLUMEN_KERNEL void find_slopes(Place p, const Values& w, double courant, Slopes& slopes) const {
        const Values below = beside(p, axis, -1);
        const Values above = beside(p, axis, 1);
        Values& half = slopes.half[axis];
        FLUMEN_UNROLL
        for (int n = 0; n < width; ++n) half[n] = half_slope(below[n], w[n], above[n], job_.limiter);
        if constexpr (stratified) {
            slopes.layers[axis] = layering({stratum(p, axis, -1), stratum(p, axis, 0), stratum(p, axis, 1)},
                                           {below[0], w[0], above[0]}, {below[4], w[4], above[4]}, job_.limiter);
            half[0] = slopes.layers[axis].density_half;
            half[4] = slopes.layers[axis].pressure_half;
        }
        if constexpr (on_faces) {
            // The mean of these central differences over a face's two cells is the curl of edge fields.
            constexpr int a = (axis + 1) % 3;
            constexpr int b = (axis + 2) % 3;
            half[field::magnetic + axis] = primitives<stored>(0)(width + axis, p);
            slopes.induced[a] += 0.25 * courant * (electric_field(above, b) - electric_field(below, b));
            slopes.induced[b] -= 0.25 * courant * (electric_field(above, a) - electric_field(below, a));
        }
    }

    template <int axis, bool stratified>
    FLUMEN_KERNEL void add_to_prediction(Values& next, const Values& w, const Slopes& slopes, double courant) const {
        const double inverse_density = exec::reciprocal(w[0]);
        if constexpr (stratified) next[1 + axis] += courant * inverse_density * slopes.layers[axis].borne_half;
        if constexpr (has_field) add_magnetic_change<axis>(next, w, slopes.half[axis], courant, inverse_density);
        if constexpr (magnetism == Magnetism::cleaned) {
            next[field::magnetic + axis] -= courant * job_.cleaning_speed * slopes.half[axis][field::cleaning];
            next[field::cleaning] -= courant * job_.cleaning_speed * slopes.half[axis][field::magnetic + axis];
        }
    }

    template <int axis, bool stratified>
    FLUMEN_KERNEL void set_faces(Place p, const Values& w, const Values& next, const Slopes& slopes) {
        const auto face = [&](double side) {
            Values values;
            FLUMEN_UNROLL
            for (int n = 0; n < width; ++n) {
                const bool is_normal = on_faces && n == field::magnetic + axis;
                values[n] = (is_normal ? w[n] + slopes.induced[axis] : next[n]) + side * slopes.half[axis][n];
            }
            if constexpr (stratified) {
                values[0] = larger(values[0] + slopes.layers[axis].density_bend, least_face_share * w[0]);
                values[4] = larger(values[4] + slopes.layers[axis].pressure_bend, least_face_share * w[4]);
            }
            return values;
        };
        right_states(axis).write(p, face(-1));
        if constexpr (axis == 2) {
            faces(2).write(p, own<width>(behind_at).read(p));
            own<width>(behind_at).write(p, face(1));
        } else {
            faces(axis).write(p + step(axis), face(1));
        }
    }

    template <bool stratified>
    FLUMEN_KERNEL void reconstruct(Place p) {
        const Real3 factor = courant(job_.predictor_dt, p);
        const Values w = primitives(0).read(p);
        Slopes slopes{};
        find_slopes<0, stratified>(p, w, factor[0], slopes);
        find_slopes<1, stratified>(p, w, factor[1], slopes);
        if constexpr (is_3d) find_slopes<2, stratified>(p, w, factor[2], slopes);

        const Primitive gas =
            predict<dimensions>(gas_of(w), {gas_of(slopes.half[0]), gas_of(slopes.half[1]), gas_of(slopes.half[2])},
                                factor, job_.in.gas.gamma);
        Values next = w;
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) next[n] = gas[n];
        add_to_prediction<0, stratified>(next, w, slopes, factor[0]);
        add_to_prediction<1, stratified>(next, w, slopes, factor[1]);
        if constexpr (is_3d) add_to_prediction<2, stratified>(next, w, slopes, factor[2]);

        if constexpr (in_shell) {
            const Curvature curvature{metric()(0, p), metric()(1, p)};
            add_turning(next, w, curvature, 0.5 * job_.predictor_dt, job_.in.gas.gamma, job_.cleaning_speed);
            own<width>(sources_at)
                .write(p, curvature_sources(next, next[4] - strata(0)(1, p), curvature, job_.cleaning_speed));
        }

        set_faces<0, stratified>(p, w, next, slopes);
        set_faces<1, stratified>(p, w, next, slopes);
        if constexpr (is_3d) set_faces<2, stratified>(p, w, next, slopes);
        if constexpr (on_faces)
            cell_fields().write(p, {electric_field(next, 0), electric_field(next, 1), electric_field(next, 2)});
        if constexpr (stratified) own<1>(extra_density_at)(0, p) = next[0] - strata(0)(0, p);
    }

    /// With a field on faces, the place of the normal component's flux gets the face's `upwind_share`.
    template <int axis, Riemann riemann>
    FLUMEN_KERNEL Values flux(const Values& left, const Values& right) const {
        const IdealGas& gas = job_.in.gas;
        if constexpr (has_field) {
            constexpr int along = field::magnetic + axis;
            double normal = 0.5 * (left[along] + right[along]);
            if constexpr (!on_faces) normal -= 0.5 * (right[field::cleaning] - left[field::cleaning]);
            using Solver = std::conditional_t<riemann == Riemann::hll, MagneticHll, Hlld>;
            const Magnetised found = Solver::template flux<axis>(FaceGas::from<axis>(left, normal, gas),
                                                                 FaceGas::from<axis>(right, normal, gas), normal);
            Values f;
            FLUMEN_UNROLL
            for (int n = 0; n < field::magnetic + 3; ++n) f[n] = found[n];
            if constexpr (on_faces) {
                f[along] = upwind_share(2 * courant(job_.dt)[axis] * f[0] * exec::reciprocal(left[0] + right[0]));
            } else {  // Dedner et al. 2002, with ψ over the cleaning speed
                f[along] = 0.5 * job_.cleaning_speed *
                           (left[field::cleaning] + right[field::cleaning] - (right[along] - left[along]));
                f[field::cleaning] = job_.cleaning_speed * normal;
            }
            return f;
        } else {
            using Solver = std::conditional_t<riemann == Riemann::hll, Hll, Hllc>;
            return Solver::template flux<axis>(gas_of(left), gas_of(right), gas);
        }
    }

    template <int axis, Riemann riemann>
    FLUMEN_KERNEL void solve(Place p) {
        faces(axis).write(p, flux<axis, riemann>(faces(axis).read(p), right_states(axis).read(p)));
    }

    /// Takes out the background's pressure, and lets the mass carry its potential energy.
    template <int axis>
    FLUMEN_KERNEL void balance(Place p) {
        const Stratum below = stratum(p, axis, -1);
        const Stratum here = stratum(p, axis, 0);
        faces(axis)(field::momentum + axis, p) -= 0.5 * (below.pressure + here.pressure);
        faces(axis)(field::energy, p) += faces(axis)(field::density, p) * 0.5 * (below.potential + here.potential);
    }

    template <int axis>
    FLUMEN_KERNEL void find_fluxes() {
        const Area own_faces{0, tile_.nx + int{axis == 0}, 0, tile_.ny + int{axis == 1}};
        const Area all =
            on_faces ? Area{axis == 0 ? 0 : -1, tile_.nx + 1, axis == 1 ? 0 : -1, tile_.ny + 1} : own_faces;
        job_.riemann == Riemann::hll ? tile_.template sweep<&March::solve<axis, Riemann::hll>>(*this, all)
                                     : tile_.template sweep<&March::solve<axis, Riemann::hllc>>(*this, all);
        if (job_.first_order != nullptr)
            tile_.foreach_place(all, [&](Place p, int i, int j) {
                const auto is_flagged = [&](int back) {
                    return job_.first_order[job_.mesh.cell(leaf_, x0_ + i - (axis == 0 ? back : 0),
                                                           y0_ + j - (axis == 1 ? back : 0),
                                                           k_ - (axis == 2 ? back : 0))] > 0;
                };
                if (is_flagged(0) || is_flagged(1))
                    faces(axis).write(p, flux<axis, Riemann::hll>(beside(p, axis, -1), beside(p, axis, 0)));
            });
        if (axis != 2 && (k_ < 0 || k_ == block())) return;
        if (has_gravity()) tile_.template sweep<&March::balance<axis>>(*this, own_faces);
        keep_fluxes<axis>(own_faces);
    }

    /// Stores the fluxes that refluxing and the scalars need.
    template <int axis>
    FLUMEN_KERNEL void keep_fluxes(const Area& area) const {
        if (job_.mass_fluxes.values != nullptr)
            tile_.foreach_place(area, [&](Place p, int i, int j) {
                job_.mass_fluxes(leaf_, axis, x0_ + i, y0_ + j, k_) = faces(axis)(field::density, p);
            });
        for (int side = 0; side < 2 && job_.registers.own_count > 0; ++side) {
            const int number = job_.registers.of_face[leaf_ * face_count + 2 * axis + side];
            const int at = side * block() - (axis == 0 ? x0_ : (axis == 1 ? y0_ : k_));
            if (number < 0 || at != (axis == 2 ? 0 : side * (axis == 0 ? tile_.nx : tile_.ny))) continue;
            const Area line{axis == 0 ? at : 0, axis == 0 ? at + 1 : tile_.nx, axis == 1 ? at : 0,
                            axis == 1 ? at + 1 : tile_.ny};
            tile_.foreach_place(line, [&](Place p, int i, int j) {
                const int place = place_on_face(job_.mesh.geometry, axis, {x0_ + i, y0_ + j, k_});
                FLUMEN_UNROLL
                for (int n = 0; n < refluxed; ++n)
                    job_.registers(number, n, place) =
                        on_faces && n >= field::magnetic && n < field::magnetic + 2 ? 0 : faces(axis)(n, p);
            });
        }
    }

    /// The component `along` of E on a lower face normal to `axis`.
    template <int axis, int along>
    FLUMEN_KERNEL EdgeFace edge_face(Place p) const {
        const double flux = faces(axis)(field::magnetic + 3 - axis - along, p);
        return {along == (axis + 1) % 3 ? flux : -flux, faces(axis)(field::magnetic + axis, p)};
    }

    template <int axis, int along>
    FLUMEN_KERNEL EdgeWing wing(Place p) const {
        return edge_wing(edge_face<axis, along>(p), cell_fields()(along, p - step(axis)), cell_fields()(along, p));
    }

    /// An edge between this plane and the one below, whose wing was kept.
    template <int along>
    FLUMEN_KERNEL void find_flat_edge(Place p) {
        constexpr int across = 1 - along;
        const auto kept = own<3>(wings_at + 3 * along);
        const EdgeWing here = wing<across, along>(p);
        edges()(along, p) =
            edge_field(kept.read(p), here, edge_face<2, along>(p - step(across)), edge_face<2, along>(p));
        kept.write(p, here);
    }

    FLUMEN_KERNEL void find_edges(Place p) {
        edges()(2, p) = edge_field(wing<0, 2>(p - step(1)), wing<0, 2>(p), edge_face<1, 2>(p - 1), edge_face<1, 2>(p));
        if constexpr (is_3d) {
            find_flat_edge<0>(p);
            find_flat_edge<1>(p);
        }
    }

    FLUMEN_KERNEL void keep_edges() const {
        tile_.foreach_place({0, tile_.nx + 1, 0, tile_.ny + 1}, [&](Place p, int i, int j) {
            const Int3 at{x0_ + i, y0_ + j, k_};
            FLUMEN_UNROLL
            for (int axis = is_3d ? 0 : 2; axis < 3; ++axis) {
                const bool is_own = axis == 0 ? i < tile_.nx : (axis == 1 ? j < tile_.ny : k_ < block());
                if (is_own && job_.skins.holds(axis, at)) job_.skins(leaf_, axis, at) = edges()(axis, p);
            }
            if (is_3d || !job_.skins.holds(2, at)) return;
            const auto of_cell = [&](Place cell) { return electric_field(primitives(0).read(cell), 2); };
            const double sum = (of_cell(p) + of_cell(p - 1)) + (of_cell(p - step(1)) + of_cell(p - step(1) - 1));
            job_.skins.half_step()(leaf_, 2, at) = job_.predictor_dt > 0 ? 0.125 * sum : 0;
        });
    }

    /// What the faces and edges between this plane and the one below add to the cell above (side = 0) or below.
    template <int side>
    FLUMEN_KERNEL void add_across(Place p, Vec<double, stored>& change, const Real3& factor) const {
        FLUMEN_UNROLL
        for (int n = 0; n < refluxed; ++n) change[n] += (side == 0 ? 1 : -1) * weight(p, 4, n) * faces(2)(n, p);
        if constexpr (on_faces) {
            const auto e = edges();
            const double inward = side == 0 ? factor[2] : -factor[2];
            FLUMEN_UNROLL
            for (int upper = 0; upper < 2; ++upper) {
                change[field::magnetic + 3 * upper] -= inward * e(1, p + upper);
                change[field::magnetic + 3 * upper + 1] += inward * e(0, p + upper * step(1));
            }
            change[field::magnetic + 3 * side + 2] =
                factor[1] * (e(0, p + step(1)) - e(0, p)) - factor[0] * (e(1, p + 1) - e(1, p));
        }
    }

    /// The change of a cell, but for what crosses its upper face along z.
    template <bool stratified>
    FLUMEN_KERNEL void begin(Place p) {
        const Real3 factor = courant(job_.dt);
        Vec<double, stored> change{};
        FLUMEN_UNROLL
        for (int n = 0; n < refluxed; ++n) change[n] = inflow<0>(p, n) + inflow<1>(p, n);
        if constexpr (in_shell) {
            FLUMEN_UNROLL
            for (int n = 0; n < width; ++n) change[n] += job_.dt * own<width>(sources_at)(n, p);
        }
        if constexpr (on_faces) {
            FLUMEN_UNROLL
            for (int upper = 0; upper < 2; ++upper) {
                const Place x_face = p + upper;
                const Place y_face = p + upper * step(1);
                change[field::magnetic + 3 * upper] = factor[1] * (edges()(2, x_face) - edges()(2, x_face + step(1)));
                change[field::magnetic + 3 * upper + 1] = factor[0] * (edges()(2, y_face + 1) - edges()(2, y_face));
            }
            if constexpr (!is_3d) change[field::magnetic + 5] = change[field::magnetic + 2];
        }
        if constexpr (is_3d) add_across<0>(p, change, factor);
        if constexpr (stratified) {
            FLUMEN_UNROLL
            for (int axis = 0; axis < dimensions; ++axis)
                change[field::momentum + axis] -= 0.5 * factor[axis] * own<1>(extra_density_at)(0, p) *
                                                  (stratum(p, axis, 1).potential - stratum(p, axis, -1).potential);
        }
        own<stored>(change_at).write(p, change);
    }

    template <bool blends>
    FLUMEN_KERNEL void finish(Place p, Place i, int j) {
        const std::ptrdiff_t index = first_cell_ + i + std::ptrdiff_t{j} * block();
        Vec<double, stored> change = own<stored>(change_at).read(p);
        if constexpr (is_3d) add_across<1>(p, change, courant(job_.dt));
        // The CPU always has this plane, and a select there is cheaper than a branch.
        const double potential = exec::on_gpu && !has_gravity() ? 0 : strata(is_3d ? -1 : 0)(2, p);
        change[field::energy] -= (has_gravity() ? potential : 0.0) * change[field::density];

        Vec<double, stored> u = read_state(job_.in.fields, index);
        FLUMEN_UNROLL
        for (int n = 0; n < stored; ++n) u[n] += change[n];
        if constexpr (magnetism == Magnetism::cleaned)
            u[field::cleaning] *= exec::reciprocal(1 + job_.cleaning_rate * job_.dt);
        if constexpr (blends) {
            const Vec<double, stored> start = read_state(job_.start, index);
            FLUMEN_UNROLL
            for (int n = 0; n < stored; ++n) u[n] += job_.blend * (start[n] - u[n]);
        }
        FLUMEN_UNROLL
        for (int n = 0; n < in_state; ++n) job_.out(n, index) = u[n];

        const Vec<double, stored> w = to_primitives(u);
        const Real3 inverse_spacing = courant(1, p);
        double rate = 0;
        if constexpr (has_field)
            rate = signal_rate(job_.in.gas, gas_of(w), {w[5], w[6], w[7]}, inverse_spacing);
        else
            rate = job_.in.gas.signal_rate(gas_of(w), inverse_spacing);
        const double without_pressure = rate_without_pressure(gas_of(u));
        own<1>(rate_at)(0, p) = larger(own<1>(rate_at)(0, p), job_.in.dual_energy ? without_pressure : rate);
    }

    FLUMEN_KERNEL void finish_plane() {
        first_cell_ = job_.mesh.cell(leaf_, x0_, y0_, is_3d ? k_ - 1 : 0);
        job_.blend != 0 ? tile_.template sweep_rows<&March::finish<true>>(*this, inner())
                        : tile_.template sweep_rows<&March::finish<false>>(*this, inner());
    }

    // On the CPU a copy, which each sweep holds in its own frame.
    std::conditional_t<exec::on_gpu, const MarchJob&, MarchJob> job_;
    T tile_;
    double* scratch_;
    int leaf_;
    int level_;
    int x0_;  // the tile's first cell in the block
    int y0_;
    int k_ = 0;
    int first_cell_ = 0;  // in the fields, of the plane that is being finished
    bool keeps_edges_;
    Vec<double, exec::on_gpu ? own_count : 1> registers_{};
};

#ifdef __CUDACC__

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
__global__ void __launch_bounds__(T::most_threads, T::resident) march_kernel(const __grid_constant__ MarchJob job) {
    extern __shared__ double shared[];
    const exec::Team team{static_cast<int>(blockIdx.x), shared};
    March<T, magnetism, dimensions, in_shell>(job, team).run(team);
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
struct MarchLaunch {
    MarchJob job;

    void operator()() const {
        using Column = March<T, magnetism, dimensions, in_shell>;
        [[maybe_unused]] static const auto once = cudaFuncSetAttribute(march_kernel<T, magnetism, dimensions, in_shell>,
                                                                       cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                                       Column::scratch_doubles(true) * sizeof(double));
        const int block = job.mesh.geometry.block();
        const T tile(block);
        march_kernel<T, magnetism, dimensions, in_shell>
            <<<job.blocks.count*(block / tile.nx) * (block / tile.ny), tile.threads(),
               Column::scratch_doubles(job.in.strata.exist()) * sizeof(double)>>>(job);
    }
};

template <Magnetism magnetism, int dimensions, int resident, bool in_shell = false>
void march_blocks(const char* name, const MarchJob& job) {
    if (job.blocks.count > 0)
        exec::launch(name, MarchLaunch<Tile<8, 8, resident>, magnetism, dimensions, in_shell>{job});
}

#else

template <Magnetism magnetism, int dimensions, int resident, bool in_shell = false>
void march_blocks(const char* name, const MarchJob& job) {
    using Column = March<Tile, magnetism, dimensions, in_shell>;
    const int block = job.mesh.geometry.block();
    exec::for_each_tile(name, job.blocks.count * (block / Tile(block).ny),
                        {.scratch_doubles = Column::scratch_doubles(true)},
                        [job](const exec::Team& team) { Column(job, team).run(team); });
}

#endif

}  // namespace flumen::amr
