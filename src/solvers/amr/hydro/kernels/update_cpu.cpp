// One thread marches through a block along z. Each plane is gathered into cache with its halo, and every stage is
// then one flat unit-stride loop, which also runs over the unused places at the ends of the rows.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "exec/for_each.hpp"
#include "solvers/amr/hydro/hllc.hpp"
#include "solvers/amr/hydro/kernels/update.hpp"
#include "solvers/amr/hydro/reconstruction.hpp"

namespace flumen::amr {
namespace {

/// A plane of each of the five variables. They lie a fixed distance apart, so one register addresses them all.
struct Planes {
    static constexpr std::ptrdiff_t size = 1320;  // 36 x 36, and room for loops to run to a whole vector
    static constexpr std::ptrdiff_t doubles = field::gas_count * size;
    double* first;

    template <class Values = Primitive>
    FLUMEN_INLINE Values read(std::ptrdiff_t p) const {
        Values values;
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) values[n] = first[n * size + p];
        return values;
    }

    FLUMEN_INLINE void write(std::ptrdiff_t p, const Conserved& values) const {
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) first[n * size + p] = values[n];
    }

    double* of(int variable) const { return first + variable * size; }
};

/// Places in a plane, widened to whole cache lines.
struct Span {
    std::ptrdiff_t begin;
    std::ptrdiff_t end;

    Span(std::ptrdiff_t first, std::ptrdiff_t last) : begin(first / 8 * 8), end((last + 8) / 8 * 8) {}
};

template <class Body>
FLUMEN_INLINE void sweep(Span span, const Body& body) {
    const std::ptrdiff_t count = (span.end - span.begin) / 8 * 8;  // tells the compiler that there is no remainder
    FLUMEN_VECTOR_LOOP
    for (std::ptrdiff_t n = 0; n < count; ++n) body(span.begin + n);
}

struct Reconstruction {
    Planes predicted;
    Vec<Planes, 2> half;  // along x and y
    Planes lower_z;
    Planes upper_z;
};

[[gnu::noinline, gnu::flatten]] void convert(Span span, Planes from, Planes to, IdealGas gas) {
    sweep(span, [&](std::ptrdiff_t p) { to.write(p, gas.to_primitive(from.read<Conserved>(p))); });
}

template <int dimensions>
[[gnu::noinline, gnu::flatten]] void reconstruct(Span span, std::ptrdiff_t pitch, Vec<Planes, 3> w, Reconstruction out,
                                                 Real3 courant, double limiter, double gamma) {
    sweep(span, [&](std::ptrdiff_t p) {
        const Primitive centre = w[1].read(p);
        Vec<Primitive, 3> half;
        half[0] = half_slopes(w[1].read(p - 1), centre, w[1].read(p + 1), limiter);
        half[1] = half_slopes(w[1].read(p - pitch), centre, w[1].read(p + pitch), limiter);
        if constexpr (dimensions == 3) half[2] = half_slopes(w[0].read(p), centre, w[2].read(p), limiter);
        const Primitive predicted = predict<dimensions>(centre, half, courant, gamma);
        out.predicted.write(p, predicted);
        out.half[0].write(p, half[0]);
        out.half[1].write(p, half[1]);
        if constexpr (dimensions == 3) {
            out.lower_z.write(p, at_face(predicted, half[2], -1));
            out.upper_z.write(p, at_face(predicted, half[2], 1));
        }
    });
}

template <class Solver, int axis>
[[gnu::noinline, gnu::flatten]] void solve_in_plane(Span span, std::ptrdiff_t step, Planes centre, Planes half,
                                                    Planes flux, IdealGas gas) {
    sweep(span, [&](std::ptrdiff_t p) {
        flux.write(p, Solver::template flux<axis>(at_face(centre.read(p - step), half.read(p - step), 1),
                                                  at_face(centre.read(p), half.read(p), -1), gas));
    });
}

/// The fluxes replace the left states.
template <class Solver>
[[gnu::noinline, gnu::flatten]] void solve_between_planes(Span span, Planes left, Planes right, IdealGas gas) {
    sweep(span, [&](std::ptrdiff_t p) { left.write(p, Solver::template flux<2>(left.read(p), right.read(p), gas)); });
}

/// What the cells of plane k request by one measure of primitive n.
template <int dimensions, int block, Differences::Measure how>
[[gnu::noinline, gnu::flatten]] std::uint32_t watch_plane(Watch watch, int n, Vec<Planes, 3> w, double gamma, int k) {
    constexpr std::ptrdiff_t pitch = block + 2 * halo_width;
    if (how != Differences::Measure::velocity_jump)  // then it can be judged as primitive 0, at a fixed place
        for (Planes& planes : w.items) planes.first = planes.of(n);
    std::uint32_t requests = 0;
    for (int j = 0; j < block; ++j) {
        const auto verdict_on = [&](std::ptrdiff_t i) {
            const std::ptrdiff_t p = i + halo_width + (j + halo_width) * pitch;
            return watch.differences.judge_by<dimensions, how>(
                0, w[1].read(p), gamma, [&](int variable, int axis, int side) {
                    return axis == 2 ? w[1 + side].of(variable)[p]
                                     : w[1].of(variable)[p + side * (axis == 0 ? 1 : pitch)];
                });
        };
        // The first and the last refining cell of a row reach as far as any.
        std::int64_t refine = 0;
        std::int64_t hold = 0;
#pragma GCC unroll 1
        for (std::int64_t i = 0; i < block; ++i) {
            const Verdict verdict = verdict_on(i);
            refine |= verdict.refine << i;
            hold |= verdict.hold;
        }
        const auto cells = static_cast<std::uint64_t>(refine);
        const Verdict row{refine, hold};
        requests |= watch.marking.request(row, block, {std::countr_zero(cells), j, k});
        requests |= watch.marking.request(row, block, {63 - std::countl_zero(cells), j, k});
    }
    return requests;
}

template <int dimensions, int block>
class March {
public:
    static constexpr int plane_sets = 15;

    March(const UpdateJob& job, int leaf, double* scratch)
        : job_(job), leaf_(leaf), inverse_spacing_(job.inverse_spacing(leaf)) {
        const auto take = [&] { return Planes{std::exchange(scratch, scratch + Planes::doubles)}; };
        take();  // loops may read a little before the first plane
        w_ = {take(), take(), take()};
        faces_ = {take(), {take(), take()}, take(), take()};
        flux_ = {take(), take(), take()};
        flux_below_ = take();
    }

    void run() {
        if constexpr (dimensions == 2) {
            gather(0, w_[1]);
            reconstruct_plane(ring_span());
            solve_plane(0);
            finish(0);
        } else {
            gather(-2, w_[1]);
            gather(-1, w_[2]);
            for (int k = -1; k <= block; ++k) advance_plane(k);
        }
        exec::atomic_max(job_.rates + leaf_, rate_);
        if (requests_ != 0) add_marks(job_, leaf_, requests_);
    }

private:
    static constexpr int pitch = block + 2 * halo_width;
    static constexpr std::ptrdiff_t place(int i, int j) {
        return i + halo_width + (j + halo_width) * std::ptrdiff_t{pitch};
    }
    static Span inner_span() { return {place(0, 0), place(block - 1, block - 1)}; }
    static Span ring_span() { return {place(0, -1), place(block - 1, block)}; }

    /// Reconstructs plane k, which completes plane k - 1.
    void advance_plane(int k) {
        std::rotate(w_.items, w_.items + 1, w_.items + 3);
        gather(k + 1, w_[2]);
        std::swap(flux_below_, flux_[2]);
        std::swap(flux_[2], faces_.upper_z);
        reconstruct_plane(k < 0 || k == block ? inner_span() : ring_span());
        if (k < 0) return;
        (job_.riemann == Riemann::hll ? solve_between_planes<Hll>
                                      : solve_between_planes<Hllc>)(inner_span(), flux_[2], faces_.lower_z, job_.gas);
        settle_fluxes<2>(k);
        if (k > 0) finish(k - 1);
        if (k < block) solve_plane(k);
    }

    /// Calls `copy(p, index, count)` for the three pieces of each row of a plane.
    template <class Copy>
    FLUMEN_INLINE void foreach_piece(int k, const Copy& copy) const {
        const Link* links = job_.mesh.links + std::ptrdiff_t{leaf_} * direction_count;
        const int dk = k < 0 ? -1 : k / block;
        for (int j = -halo_width; j < block + halo_width; ++j) {
            const Link* link = links + direction_of(0, j < 0 ? -1 : j / block, dk);
            copy(place(-halo_width, j), link[-1].cell(-halo_width, j, k), halo_width);
            copy(place(0, j), link[0].cell(0, j, k), block);
            copy(place(block, j), link[1].cell(block, j, k), halo_width);
        }
    }

    void gather(int k, Planes to) const {
        const auto in = job_.in;
        foreach_piece(k, [&](std::ptrdiff_t p, int index, std::size_t count) {
            FLUMEN_UNROLL
            for (int n = 0; n < field::gas_count; ++n) std::memcpy(to.of(n) + p, in[n] + index, count * sizeof(double));
        });
        convert({0, place(block + 1, block + 1)}, to, to, job_.gas);
        if (job_.entropy == nullptr) return;
        foreach_piece(k, [&](std::ptrdiff_t p, int index, int count) {
            for (int i = 0; i < count; ++i)
                to.of(4)[p + i] = job_.gas.pressure_from_entropy(to.of(0)[p + i], job_.entropy[index + i]);
        });
    }

    Real3 courant(double dt) const {
        return {dt * inverse_spacing_[0], dt * inverse_spacing_[1], dt * inverse_spacing_[2]};
    }

    void reconstruct_plane(Span span) const {
        reconstruct<dimensions>(span, pitch, w_, faces_, courant(job_.predictor_dt), job_.limiter, job_.gas.gamma);
    }

    void solve_plane(int k) {
        job_.watch.differences.foreach_measure([&](auto how, int n) {
            requests_ |= watch_plane<dimensions, block, decltype(how)::value>(job_.watch, n, w_, job_.gas.gamma, k);
        });
        const bool hll = job_.riemann == Riemann::hll;
        (hll ? solve_in_plane<Hll, 0> : solve_in_plane<Hllc, 0>)({place(0, 0), place(block, block - 1)}, 1,
                                                                 faces_.predicted, faces_.half[0], flux_[0], job_.gas);
        (hll ? solve_in_plane<Hll, 1> : solve_in_plane<Hllc, 1>)({place(0, 0), place(block - 1, block)}, pitch,
                                                                 faces_.predicted, faces_.half[1], flux_[1], job_.gas);
        settle_fluxes<0>(k);
        settle_fluxes<1>(k);
    }

    /// Redoes the faces of flagged cells, and stores the fluxes that refluxing and the scalars need.
    template <int axis>
    void settle_fluxes(int k) const {
        const Planes flux = flux_[axis];
        const auto foreach_face = [&](const auto& body) {
            for (int j = 0; j < block + int{axis == 1}; ++j)
                for (int i = 0; i < block + int{axis == 0}; ++i) body(i, j);
        };
        if (job_.first_order != nullptr)
            foreach_face([&](int i, int j) {
                const Int3 left{i - int{axis == 0}, j - int{axis == 1}, k - int{axis == 2}};
                if (job_.first_order[job_.mesh.cell(leaf_, left)] > 0 ||
                    job_.first_order[job_.mesh.cell(leaf_, i, j, k)] > 0)
                    flux.write(place(i, j), Hll::flux<axis>(w_[axis == 2 ? 0 : 1].read(place(left[0], left[1])),
                                                            w_[1].read(place(i, j)), job_.gas));
            });
        if (job_.mass_fluxes.values != nullptr)
            foreach_face(
                [&](int i, int j) { job_.mass_fluxes(leaf_, axis, i, j, k) = flux.of(field::density)[place(i, j)]; });

        for (int side = 0; side < 2; ++side) {
            const int number = job_.registers.of_face[leaf_ * face_count + 2 * axis + side];
            if (number < 0 || (axis == 2 && k != side * block)) continue;
            for (int n = 0; n < (axis == 2 ? block * block : block); ++n) {
                const Int3 at{axis == 0 ? side * block : n % block,
                              axis == 0 ? n : (axis == 1 ? side * block : n / block), k};
                for (int variable = 0; variable < field::gas_count; ++variable)
                    job_.registers(number, variable, place_on_face(job_.mesh.geometry, axis, at)) =
                        flux.of(variable)[place(at[0], at[1])];
            }
        }
    }

    void finish(int k) {
        const std::ptrdiff_t first = job_.mesh.cell(leaf_, 0, 0, k);
        const Real3 factor = courant(job_.dt);
        const auto flux = flux_;
        const Planes below = flux_below_;
        for (int n = 0; n < field::gas_count; ++n) {
            const double* in = job_.in[n] + first;
            double* out = job_.out[n] + first;
            for (int j = 0; j < block; ++j, in += block, out += block) {
                const std::ptrdiff_t row = n * Planes::size + place(0, j);
                FLUMEN_VECTOR_LOOP
                for (std::ptrdiff_t i = 0; i < block; ++i) {
                    const std::ptrdiff_t p = row + i;
                    double change = factor[0] * (flux[0].first[p] - flux[0].first[p + 1]) +
                                    factor[1] * (flux[1].first[p] - flux[1].first[p + pitch]);
                    if constexpr (dimensions == 3) change += factor[2] * (below.first[p] - flux[2].first[p]);
                    out[i] = in[i] + change;
                }
            }
            if (const double blend = job_.blend; blend != 0)
                for (std::ptrdiff_t i = first; i < first + std::ptrdiff_t{block} * block; ++i)
                    job_.out[n][i] += blend * (job_.start[n][i] - job_.out[n][i]);
        }
        rate_ = larger(rate_, job_.entropy != nullptr ? largest_rate<true>(first) : largest_rate<false>(first));
    }

    template <bool dual_energy>
    double largest_rate(std::ptrdiff_t first) const {
        const auto out = job_.out;
        const IdealGas gas = job_.gas;
        const Real3 inverse_spacing = inverse_spacing_;
        std::int64_t largest = 0;  // a maximum of integers vectorises, one of doubles does not
        for (std::ptrdiff_t i = first; i < first + std::ptrdiff_t{block} * block; ++i) {
            const Conserved u{out[0][i], out[1][i], out[2][i], out[3][i], out[4][i]};
            largest = larger(largest, exec::bits_of(rate_after(u, gas, inverse_spacing, dual_energy)));
        }
        return std::bit_cast<double>(largest);
    }

    const UpdateJob& job_;
    int leaf_;
    Real3 inverse_spacing_;
    Vec<Planes, 3> w_{};  // the primitives below, here and above
    Reconstruction faces_{};
    Vec<Planes, 3> flux_{};  // through the lower faces of this plane; along x and y, until `solve_plane`, of the last
    Planes flux_below_{};
    double rate_ = 0;
    std::uint32_t requests_ = 0;
};

template <int dimensions, int block>
void march_blocks(const char* name, const UpdateJob& job) {
    const exec::TileShape shape{.scratch_doubles = March<dimensions, block>::plane_sets * Planes::doubles};
    exec::for_each_tile(name, job.blocks.count, shape, [job](const exec::Team& team) {
        March<dimensions, block>(job, job.blocks.leaf(team.tile), team.scratch).run();
    });
}

template <int dimensions>
void march_in(const char* name, const UpdateJob& job) {
    switch (job.mesh.geometry.block()) {
        case 4: return march_blocks<dimensions, 4>(name, job);
        case 8: return march_blocks<dimensions, 8>(name, job);
        case 16: return march_blocks<dimensions, 16>(name, job);
        default: return march_blocks<dimensions, 32>(name, job);
    }
}

}  // namespace

void update_gas(const char* name, const UpdateJob& job) {
    (job.mesh.geometry.dimensions == 3 ? march_in<3> : march_in<2>)(name, job);
}

}  // namespace flumen::amr
