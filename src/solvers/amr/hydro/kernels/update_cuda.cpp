// A thread block marches a tile of columns through its block along z, with a few planes of primitives in shared
// memory. One thread takes each column of the tile, and one each column of the ring around it.
#include <type_traits>

#include "exec/for_each.hpp"
#include "solvers/amr/hydro/hllc.hpp"
#include "solvers/amr/hydro/kernels/update.hpp"
#include "solvers/amr/hydro/reconstruction.hpp"

namespace flumen::amr {
namespace {

/// Takes the solver, dual energy and first-order faces from the job at run time.
struct AnyOptions {};

template <int dimensions_, int nx_, int ny_, int resident_>
struct Tile {
    static constexpr int dimensions = dimensions_;
    static constexpr int nx = nx_;
    static constexpr int ny = ny_;
    static constexpr int resident = resident_;  // thread blocks on a multiprocessor, which bounds the registers
    static constexpr int columns = nx * ny;
    static constexpr int ring = 2 * (nx + ny);
    static constexpr int threads = (columns + ring + 31) / 32 * 32;
    // Rows of 16 or more get an odd pitch, so that the ring's columns fall into different banks.
    static constexpr int pitch = nx + 2 * halo_width + (nx >= 16 ? 1 : 0);
    static constexpr int plane = pitch * (ny + 2 * halo_width);

    FLUMEN_KERNEL static int place(int i, int j) { return i + halo_width + (j + halo_width) * pitch; }

    template <class Values>
    FLUMEN_KERNEL static Values read(const double* at) {
        Values values;
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) values[n] = at[n * plane];
        return values;
    }

    FLUMEN_KERNEL static void write(double* at, const Conserved& values) {
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) at[n * plane] = values[n];
    }
};

template <class T, class Solver, bool may_watch>
class Column {
public:
    // Shared memory holds the faces along x and y, the planes of primitives, and the block's links.
    static constexpr int planes = T::dimensions == 2 ? 1 : (may_watch ? 3 : 2);
    static constexpr int shared_doubles = (2 + planes) * field::gas_count * T::plane;
    static constexpr int shared_bytes = shared_doubles * sizeof(double) + direction_count * sizeof(Link);

    FLUMEN_KERNEL Column(const UpdateJob& job, double* shared) : job_(job), shared_(shared) {
        const int block = job.mesh.geometry.block();
        const int along_x = block / T::nx;
        const int tiles = along_x * (block / T::ny);
        leaf_ = job.blocks.leaf(blockIdx.x / tiles);
        x0_ = blockIdx.x % tiles % along_x * T::nx;
        y0_ = blockIdx.x % tiles / along_x * T::ny;

        const int t = threadIdx.x;
        const int n = t - T::columns;
        if (is_inner()) {
            i_ = t % T::nx;
            j_ = t / T::nx;
            // Two rows of 8 share a half-warp; rows two apart use different banks.
            if (T::nx == 8) j_ = (j_ & ~3) | (j_ & 1) << 1 | (j_ >> 1 & 1);
        } else if (n < 2 * T::ny) {
            i_ = n < T::ny ? -1 : T::nx;
            j_ = n % T::ny;
        } else {
            i_ = (n - 2 * T::ny) % T::nx;
            j_ = n - 2 * T::ny < T::nx ? -1 : T::ny;
        }
        place_ = T::place(i_, j_);
    }

    FLUMEN_KERNEL void march() {
        const int block = job_.mesh.geometry.block();
        const Real3 inverse_spacing = job_.inverse_spacing(leaf_);
        const auto courant = [&](double dt) {
            return Real3{dt * inverse_spacing[0], dt * inverse_spacing[1], dt * inverse_spacing[2]};
        };
        const bool solves_x = is_active() && i_ >= 0 && j_ >= 0 && j_ < T::ny;
        const bool solves_y = is_active() && j_ >= 0 && i_ >= 0 && i_ < T::nx;
        const int x_register = register_at(0, x0_ + i_);
        const int y_register = register_at(1, y0_ + j_);

        if (threadIdx.x < direction_count)
            links()[threadIdx.x] = job_.mesh.links[leaf_ * direction_count + threadIdx.x];
        __syncthreads();
        Loaded ahead{};
        if (is_active()) {
            if (is_3d) T::write(primitives(-2), to_primitive(load(i_, j_, -2)));
            T::write(primitives(-1), to_primitive(load(i_, j_, is_3d ? -1 : 0)));
            if (is_3d) ahead = load(i_, j_, 0);
        }
        if (!is_3d) load_outer_ring(0);
        __syncthreads();

        Primitive behind{};  // at the upper face of the cell below
        Conserved sum{};     // the new state of that cell, but for the flux through that face
        double rate = 0;
        std::uint32_t refining = 0;  // a bit for each cell of the column
        bool holds = false;
        for (int k = is_3d ? -1 : 0; k < (is_3d ? block + 1 : 1); ++k) {
            const bool inside = k >= 0 && k < block;
            Primitive lower_x;
            Primitive lower_y;
            if (is_active()) {
                const double* here = primitives(k);
                const auto centre = T::template read<Primitive>(here);
                Vec<Primitive, 3> half;
                Primitive below{};
                if (is_3d) {
                    below = T::template read<Primitive>(primitives(k - 1));
                    const Primitive above = to_primitive(ahead);
                    T::write(primitives(k + 1), above);
                    if (k < block) ahead = load(i_, j_, k + 2);
                    half[2] = half_slopes(below, centre, above, job_.limiter);
                }
                if (inside || is_inner()) {
                    half[0] = half_slopes(T::template read<Primitive>(here - 1), centre,
                                          T::template read<Primitive>(here + 1), job_.limiter);
                    half[1] = half_slopes(T::template read<Primitive>(here - T::pitch), centre,
                                          T::template read<Primitive>(here + T::pitch), job_.limiter);
                    const Primitive predicted =
                        predict<T::dimensions>(centre, half, courant(job_.predictor_dt), job_.gas.gamma);
                    if (inside) {
                        if (i_ < T::nx) T::write(faces(0) + 1, at_face(predicted, half[0], 1));
                        if (j_ < T::ny) T::write(faces(1) + T::pitch, at_face(predicted, half[1], 1));
                    }
                    lower_x = at_face(predicted, half[0], -1);
                    lower_y = at_face(predicted, half[1], -1);

                    if (is_3d && is_inner()) {
                        const Primitive lower_z = at_face(predicted, half[2], -1);
                        const Primitive upper_z = at_face(predicted, half[2], 1);
                        if (k >= 0) {
                            const Conserved flux = is_first_order(i_, j_, k - 1, k)
                                                       ? Hll::flux<2>(below, centre, job_.gas)
                                                       : solve<2>(behind, lower_z);
                            keep<2>(flux, k, k == 0 || k == block ? register_at(2, k) : -1);
                            const double factor = job_.dt * inverse_spacing[2];
                            FLUMEN_UNROLL
                            for (int n = 0; n < field::gas_count; ++n) sum[n] -= factor * flux[n];
                            if (k > 0) rate = larger(rate, finish(sum, k - 1, inverse_spacing));
                            FLUMEN_UNROLL
                            for (int n = 0; n < field::gas_count; ++n) sum[n] = factor * flux[n];
                        }
                        behind = upper_z;
                    }
                }
                if (is_3d && k + 1 < block) load_outer_ring(k + 1);
            }
            if (k == block) break;
            __syncthreads();
            if (!inside) continue;

            Conserved old;
            if (is_inner()) old = load(i_, j_, k).conserved;
            const Real3 factor = courant(job_.dt);
            if (solves_x) add(sum, factor[0], solve_in_plane<0>(lower_x, k, x_register));
            if (solves_y) add(sum, factor[1], solve_in_plane<1>(lower_y, k, y_register));
            __syncthreads();
            if (is_inner()) {
                add(sum, -factor[0], T::template read<Conserved>(faces(0) + 1));
                add(sum, -factor[1], T::template read<Conserved>(faces(1) + T::pitch));
                add(sum, 1, old);
                if (!is_3d) rate = finish(sum, 0, inverse_spacing);
                // Here, where the fewest registers are in use.
                if (may_watch && job_.watch.marking.marks != nullptr) {
                    const Verdict verdict = watch(k);
                    refining |= std::uint32_t{verdict.refine} << k;
                    holds = holds || verdict.hold;
                }
            }
        }
        rate = exec::warp_max(rate);
        // The first and the last refining cell of a column reach as far as any.
        const auto request = [&](int k) {
            return job_.watch.marking.request({refining != 0, holds}, block, {x0_ + i_, y0_ + j_, k});
        };
        const std::uint32_t requests =
            may_watch ? __reduce_or_sync(~0U, request(__ffs(refining) - 1) | request(31 - __clz(refining))) : 0;
        if (threadIdx.x % 32 != 0 || !is_inner()) return;
        exec::atomic_max(job_.rates + leaf_, rate);
        if (requests != 0) add_marks(job_, leaf_, requests);
    }

private:
    static constexpr bool is_3d = T::dimensions == 3;
    static constexpr bool any_options = std::is_same_v<Solver, AnyOptions>;

    struct Loaded {
        Conserved conserved;
        double entropy;
    };

    FLUMEN_KERNEL static bool is_inner() { return threadIdx.x < T::columns; }
    FLUMEN_KERNEL static bool is_active() {
        return T::threads == T::columns + T::ring || threadIdx.x < T::columns + T::ring;
    }
    FLUMEN_KERNEL bool has_dual_energy() const { return any_options && job_.entropy != nullptr; }

    FLUMEN_KERNEL static void add(Conserved& sum, double factor, const Conserved& term) {
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) sum[n] += factor * term[n];
    }

    /// This column in the planes of shared memory. A face's place holds its left state, and then its flux.
    FLUMEN_KERNEL double* faces(int axis) const { return shared_ + axis * field::gas_count * T::plane + place_; }
    FLUMEN_KERNEL double* primitives(int k) const { return faces(2 + static_cast<unsigned>(k + 6) % planes); }
    FLUMEN_KERNEL Link* links() const { return reinterpret_cast<Link*>(shared_ + shared_doubles); }

    FLUMEN_KERNEL int index_of(int i, int j, int k) const {
        return links()[job_.mesh.direction_to(x0_ + i, y0_ + j, k)].cell(x0_ + i, y0_ + j, k);
    }

    FLUMEN_KERNEL Loaded load(int i, int j, int k) const {
        const int index = index_of(i, j, k);
        Loaded loaded;
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) loaded.conserved[n] = __ldg(job_.in[n] + index);
        loaded.entropy = has_dual_energy() ? __ldg(job_.entropy + index) : 0;
        return loaded;
    }

    FLUMEN_KERNEL Primitive to_primitive(const Loaded& loaded) const {
        Primitive w = job_.gas.to_primitive(loaded.conserved);
        if (has_dual_energy()) w[4] = job_.gas.pressure_from_entropy(w.density(), loaded.entropy);
        return w;
    }

    /// The ring's threads have less to do, so they load what their own slopes need: a cell further out, and the
    /// corners.
    FLUMEN_KERNEL void load_outer_ring(int k) const {
        if (is_inner() || !is_active()) return;
        double* plane = primitives(k) - place_;
        const int n = threadIdx.x - T::columns;
        const int i = i_ < 0 ? -2 : (i_ == T::nx ? i_ + 1 : i_);
        const int j = j_ < 0 ? -2 : (j_ == T::ny ? j_ + 1 : j_);
        const int corner_i = n % 2 == 0 ? -1 : T::nx;
        const int corner_j = n / 2 == 0 ? -1 : T::ny;
        const Loaded outer = load(i, j, k);
        if (n < 4) T::write(plane + T::place(corner_i, corner_j), to_primitive(load(corner_i, corner_j, k)));
        T::write(plane + T::place(i, j), to_primitive(outer));
    }

    FLUMEN_KERNEL Verdict watch(int k) const {
        const auto beside = [&](int n, int axis, int side) {
            return axis == 2 ? primitives(k + side)[n * T::plane]
                             : primitives(k)[n * T::plane + side * (axis == 0 ? 1 : T::pitch)];
        };
        return job_.watch.differences.template judge<T::dimensions>(T::template read<Primitive>(primitives(k)),
                                                                    job_.gas.gamma, beside);
    }

    /// Of the face between cell (i, j, k) and this column's cell `own_k`.
    FLUMEN_KERNEL bool is_first_order(int i, int j, int k, int own_k) const {
        if (!any_options || job_.first_order == nullptr) return false;
        return job_.first_order[index_of(i, j, k)] > 0 || job_.first_order[index_of(i_, j_, own_k)] > 0;
    }

    template <int axis>
    FLUMEN_KERNEL Conserved solve(const Primitive& left, const Primitive& right) const {
        if constexpr (any_options)
            return job_.riemann == Riemann::hll ? Hll::flux<axis>(left, right, job_.gas)
                                                : Hllc::flux<axis>(left, right, job_.gas);
        else
            return Solver::template flux<axis>(left, right, job_.gas);
    }

    template <int axis>
    FLUMEN_KERNEL Conserved solve_in_plane(const Primitive& right, int k, int register_number) const {
        const double* here = primitives(k);
        const Conserved flux = is_first_order(i_ - (axis == 0), j_ - (axis == 1), k, k)
                                   ? Hll::flux<axis>(T::template read<Primitive>(here - (axis == 0 ? 1 : T::pitch)),
                                                     T::template read<Primitive>(here), job_.gas)
                                   : solve<axis>(T::template read<Primitive>(faces(axis)), right);
        T::write(faces(axis), flux);
        keep<axis>(flux, k, register_number);
        return flux;
    }

    /// The register for the lower faces of the cells at `at` along an axis, or -1.
    FLUMEN_KERNEL int register_at(int axis, int at) const {
        if (at != 0 && at != job_.mesh.geometry.block()) return -1;
        return job_.registers.of_face[leaf_ * face_count + 2 * axis + (at != 0)];
    }

    /// Stores a flux for refluxing and for the scalars.
    template <int axis>
    FLUMEN_KERNEL void keep(const Conserved& flux, int k, int register_number) const {
        if (register_number >= 0) {
            double* first =
                &job_.registers(register_number, 0, place_on_face(job_.mesh.geometry, axis, {x0_ + i_, y0_ + j_, k}));
            FLUMEN_UNROLL
            for (int n = 0; n < field::gas_count; ++n) first[n * job_.mesh.geometry.face_cells()] = flux[n];
        }
        if (job_.mass_fluxes.values != nullptr)
            job_.mass_fluxes(leaf_, axis, x0_ + i_, y0_ + j_, k) = flux[field::density];
    }

    /// Stores a cell, and returns its signal rate.
    FLUMEN_KERNEL double finish(Conserved u, int k, const Real3& inverse_spacing) const {
        const int index = index_of(i_, j_, k);
        if (job_.blend != 0) {
            FLUMEN_UNROLL
            for (int n = 0; n < field::gas_count; ++n) u[n] += job_.blend * (job_.start[n][index] - u[n]);
        }
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) job_.out[n][index] = u[n];
        return rate_after(u, job_.gas, inverse_spacing, has_dual_energy());
    }

    const UpdateJob& job_;
    double* shared_;
    int leaf_;
    int x0_;  // the tile's first cell in the block
    int y0_;
    int i_;  // this column in the tile
    int j_;
    int place_;
};

template <class T, class Solver, bool may_watch>
__global__ void __launch_bounds__(T::threads, std::is_same_v<Solver, AnyOptions> ? (T::resident + 1) / 2 : T::resident)
    update_kernel(const __grid_constant__ UpdateJob job) {
    extern __shared__ double shared[];
    Column<T, Solver, may_watch>(job, shared).march();
}

template <class T, class Solver, bool may_watch = true>
void start_kernel(const UpdateJob& job) {
    constexpr int bytes = Column<T, Solver, may_watch>::shared_bytes;
    [[maybe_unused]] static const auto once =
        cudaFuncSetAttribute(update_kernel<T, Solver, may_watch>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    const int block = job.mesh.geometry.block();
    update_kernel<T, Solver, may_watch><<<job.blocks.count*(block / T::nx) * (block / T::ny), T::threads, bytes>>>(job);
}

template <class T>
void start_with_tile(const UpdateJob& job) {
    if (job.entropy != nullptr || job.first_order != nullptr)
        start_kernel<T, AnyOptions>(job);
    else if (job.riemann == Riemann::hll)
        start_kernel<T, Hll>(job);
    else if (job.watch.marking.marks != nullptr)
        start_kernel<T, Hllc>(job);
    else
        start_kernel<T, Hllc, false>(job);
}

struct Update {
    UpdateJob job;

    /// In 3D, five small thread blocks hide each other's barriers better than two large ones, for all their larger
    /// ring.
    void operator()() const {
        const int block = job.mesh.geometry.block();
        if (job.mesh.geometry.dimensions == 3)
            return block == 4 ? start_with_tile<Tile<3, 4, 4, 16>>(job) : start_with_tile<Tile<3, 8, 8, 5>>(job);
        if (block == 4) return start_with_tile<Tile<2, 4, 4, 16>>(job);
        block == 8 ? start_with_tile<Tile<2, 8, 8, 6>>(job) : start_with_tile<Tile<2, 16, 16, 3>>(job);
    }
};

}  // namespace

void update_gas(const char* name, const UpdateJob& job) {
    if (job.blocks.count > 0) exec::launch(name, Update{job});
}

}  // namespace flumen::amr
