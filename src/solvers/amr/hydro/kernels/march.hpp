// The fused update of a gas with gravity or a magnetic field, written once for both back ends; see tile.hpp.
// A gas with neither has leaner loops of its own, in update_cpu.cpp and update_cuda.cpp.
// Here are the order of its stages and the layout of its planes. march_launch.hpp includes the stages themselves.
#pragma once

#include "solvers/amr/gravity/balance.hpp"
#include "solvers/amr/hydro/hllc.hpp"
#include "solvers/amr/hydro/kernels/march_job.hpp"
#include "solvers/amr/hydro/kernels/tile.hpp"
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

    FLUMEN_KERNEL void measure_cells() const;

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

    FLUMEN_KERNEL void load(int dk);

    struct Slopes {
        Vec<Values, 3> half;
        Vec<Layering, 3> layers;
        Real3 induced;  // the change of a field on faces over half a step
    };

    template <int axis, bool stratified>
    FLUMEN_KERNEL void find_slopes(Place p, const Values& w, double courant, Slopes& slopes) const;

    template <int axis, bool stratified>
    FLUMEN_KERNEL void add_to_prediction(Values& next, const Values& w, const Slopes& slopes, double courant) const;

    template <int axis, bool stratified>
    FLUMEN_KERNEL void set_faces(Place p, const Values& w, const Values& next, const Slopes& slopes);

    template <bool stratified>
    FLUMEN_KERNEL void reconstruct(Place p);

    /// With a field on faces, the place of the normal component's flux gets the face's `upwind_share`.
    template <int axis, Riemann riemann>
    FLUMEN_KERNEL Values flux(const Values& left, const Values& right) const;

    template <int axis, Riemann riemann>
    FLUMEN_KERNEL void solve(Place p) {
        faces(axis).write(p, flux<axis, riemann>(faces(axis).read(p), right_states(axis).read(p)));
    }

    /// Takes out the background's pressure, and lets the mass carry its potential energy.
    template <int axis>
    FLUMEN_KERNEL void balance(Place p);

    template <int axis>
    FLUMEN_KERNEL void find_fluxes();

    /// Stores the fluxes that refluxing and the scalars need.
    template <int axis>
    FLUMEN_KERNEL void keep_fluxes(const Area& area) const;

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
    FLUMEN_KERNEL void find_flat_edge(Place p);

    FLUMEN_KERNEL void find_edges(Place p);

    FLUMEN_KERNEL void keep_edges() const;

    /// What the faces and edges between this plane and the one below add to the cell above (side = 0) or below.
    template <int side>
    FLUMEN_KERNEL void add_across(Place p, Vec<double, stored>& change, const Real3& factor) const;

    /// The change of a cell, but for what crosses its upper face along z.
    template <bool stratified>
    FLUMEN_KERNEL void begin(Place p);

    template <bool blends>
    FLUMEN_KERNEL void finish(Place p, Place i, int j);

    FLUMEN_KERNEL void finish_plane();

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

}  // namespace flumen::amr
