// What the two baselines share. Include this only in files that CMake lists under KERNELS.
#pragma once

#include "exec/for_each_in_box.hpp"
#include "plain.hpp"
#include "solvers/gk/kinetics/motion.hpp"

namespace flumen::gk::plain {

/// Arrays by point, for one layer. All are zero at the points that do not evolve, and so is g there.
namespace factor {
enum : int {
    speeds = 0,
    push = 9,
    drift = 11,
    flutter = 19,
    slope = 27,
    along_damping = 31,
    plane_damping = 35,
    buffer,
    v_damping,
    lbd_mu,
    lbd = lbd_mu + 3,
    excess_field = lbd + 4,
    twist,
    is_active,
    count
};
}  // namespace factor

inline constexpr int chunk = 256;

/// One layer of one array.
struct Layer {
    double* data;
    std::ptrdiff_t points;
    int lanes;

    FLUMEN_INLINE double* operator[](int lane) const { return data + lane * points; }
    /// Zero beyond the grid.
    FLUMEN_INLINE double at(int lane, int index) const {
        return (lane >= 0 && lane < lanes ? 1.0 : 0.0) * (*this)[larger(0, smaller(lane, lanes - 1))][index];
    }
    FLUMEN_INLINE double by_v(int lane, int index) const {
        return centred(at(lane - 2, index), at(lane - 1, index), at(lane + 1, index), at(lane + 2, index));
    }
};

inline Layer layer_of(const Stage& stage, double* array, int s, int k) {
    return {array + stage.phase.layer(s, std::clamp(k, 0, stage.phase.all_mu - 1)) * stage.layer_size(),
            stage.mesh.size(), stage.phase.all_v};
}

struct Factors {
    double* data;
    std::ptrdiff_t points;

    FLUMEN_INLINE double& operator()(int which, int index) const { return data[which * points + index]; }
    FLUMEN_INLINE double speed(int along, int index, double v) const {
        return Quadratic{(*this)(3 * along, index), (*this)(3 * along + 1, index), (*this)(3 * along + 2, index)}(v);
    }
    FLUMEN_INLINE Jacobian jacobian(int index) const {
        return {1 + (*this)(factor::excess_field, index), (*this)(factor::twist, index)};
    }
};

/// Runs `body(lane, index)` for all but the first and last two points, which never evolve.
template <class Body>
void for_each_value(const char* name, const Stage& stage, int lanes, const Body& body) {
    const int points = stage.mesh.size() - 4;
    exec::for_each_in_box(name, points / chunk, lanes, chunk,
                          [=] FLUMEN_DEVICE(int part, int lane, int n) { body(lane, 2 + part * chunk + n); });
    exec::for_each_in_box(name, 1, lanes, points % chunk,
                          [=] FLUMEN_DEVICE(int, int lane, int n) { body(lane, 2 + points / chunk * chunk + n); });
}

FLUMEN_INLINE void set_stencil_factors(const Stage& stage, const SpeciesView& kind, const Spot& at, Factors factors) {
    const auto set = [&](int which, double value) { factors(which, at.index) = value; };
    const AlongField along = AlongField::of(stage.mesh.landings[at.table].length);
    const Damping damping = Damping::at(stage, at, kind);
    for (int n = 0; n < 4; ++n) {
        set(factor::slope + n, along.slope[n]);
        set(factor::along_damping + n, along.damping[n] * stage.model.along_damping);
    }
    set(factor::plane_damping, damping.plane);
    set(factor::buffer, damping.buffer);
    set(factor::v_damping, damping.v);
    set(factor::is_active, 1);
}

/// Runs `body(lane, index, slope along the field, its damping)`. It may run twice for the last lane.
template <class Body>
void for_each_slope(const Stage& stage, Factors factors, Vec<Csr, 4> maps, Layer f, const Body& body) {
    constexpr int block = exec::on_gpu ? 10 : 1;  // velocities for which a thread reads a row of a matrix once
    for_each_value("plain.stream", stage, (f.lanes + block - 1) / block, [=] FLUMEN_DEVICE(int part, int index) {
        const auto lane = [&](int m) { return smaller(part * block + m, f.lanes - 1); };
        Vec<double, block> slope{};
        Vec<double, block> damping{};
        for (int n = 0; n < 4; ++n) {
            const int first = maps[n].starts[index];
            if (first == maps[n].starts[index + 1]) continue;
            constexpr int chains = block == 1 ? 4 : 1;
            Vec<Vec<double, chains>, block> parts{};
            FLUMEN_UNROLL
            for (int entry = 0; entry < 16; ++entry) {
                const double value = maps[n].values[first + entry];
                const int column = maps[n].columns[first + entry];
                FLUMEN_UNROLL
                for (int m = 0; m < block; ++m) parts[m][entry % chains] += value * f[lane(m)][column];
            }
            FLUMEN_UNROLL
            for (int m = 0; m < block; ++m) {
                double excess = -f[lane(m)][index];
                for (const double sum : parts[m].items) excess += sum;
                slope[m] += factors(factor::slope + n, index) * excess;
                damping[m] += factors(factor::along_damping + n, index) * excess;
            }
        }
        FLUMEN_UNROLL
        for (int m = 0; m < block; ++m) body(lane(m), index, slope[m], damping[m]);
    });
}

/// `rate(lane, index)` is k of `Update`.
template <class Rate>
void take_step(const Stage& stage, const Update& update, Layer base, Layer sum_from, Layer sum, Layer result,
               const Rate& rate) {
    if (update.sum == Update::none)
        return for_each_value("plain.last_step", stage, result.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
            result[lane][index] = base[lane][index] + update.step * rate(lane, index);
        });
    for_each_value("plain.step", stage, result.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
        const double k = rate(lane, index);
        sum[lane][index] = sum_from[lane][index] + update.sum_step * k;
        result[lane][index] = base[lane][index] + update.step * k;
    });
}

}  // namespace flumen::gk::plain
