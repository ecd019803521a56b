// On a CPU each thread takes a run of planes, and streams one at a time through its cache.
#pragma once

#include <omp.h>

#include <bit>

#include "exec/for_each.hpp"
#include "solvers/les/mesh/sweep.hpp"

namespace flumen::les {
namespace detail {

using Lanes [[gnu::vector_size(lanes * sizeof(double))]] = double;
using ComplexLanes = ComplexOf<Lanes>;

/// One thread's plane. Along y the lanes are neighbouring columns; along x they are pairs of rows.
class PlaneWorker {
public:
    PlaneWorker(const SweepView& sweep, int carried);

    int row_groups() const { return row_groups_; }
    int group_sites() const { return sweep_.along_x.length * rows_together; }
    /// From one field to the next, in `values` and in `carry`.
    int pitch() const { return line_pitch_ * rows_together; }
    double* values() const { return reinterpret_cast<double*>(lines_); }
    double* carry(int group) const { return reinterpret_cast<double*>(carry_ + group * carried_ * line_pitch_); }

    /// From here on it works on the rows of the other's plane.
    void join(const PlaneWorker& other) { columns_ = other.columns_; }

    void load_plane(int k) const;
    void load_rows(int group) const;
    void store_rows(int group) const;
    void store_plane(int k) const;

private:
    ComplexLanes* columns(int field, int tile) const {
        return columns_ + std::ptrdiff_t{field * tiles_ + tile} * column_pitch_;
    }

    const SweepView& sweep_;
    int carried_;
    int row_groups_;
    int tiles_;
    int column_pitch_;
    int line_pitch_;
    ComplexLanes* columns_;
    ComplexLanes* lines_;
    ComplexLanes* carry_;
};

template <class Stage>
struct SweepLaunch {
    SweepView sweep;
    Stage stage;
    double* peak;

    void operator()() const {
        if (Stage::carried == 0 && sweep.planes.count() == 1 && peak == nullptr)
            return share_one_plane(sweep.planes.first);
#pragma omp parallel
        run_share(omp_get_thread_num(), omp_get_num_threads());
    }

    /// A wall is one plane, with a costly stage, so the threads share its rows.
    void share_one_plane(int k) const {
        const PlaneWorker first(sweep, 0);
        first.load_plane(k);
#pragma omp parallel
        {
            PlaneWorker worker(sweep, 0);
            worker.join(first);
#pragma omp for schedule(dynamic) nowait
            for (int group = 0; group < first.row_groups(); ++group) run_rows(worker, k, group, true);
        }
        first.store_plane(k);
    }

    std::int64_t run_rows(const PlaneWorker& worker, int k, int group, bool stores) const {
        worker.load_rows(group);
        const std::int64_t largest = sweep.is_end(k) ? apply<true>(worker, k, group) : apply<false>(worker, k, group);
        if (stores) worker.store_rows(group);
        return largest;
    }

    void run_share(int thread, int threads) const {
        const Range all = sweep.planes;
        const Range own{all.first + all.count() * thread / threads, all.first + all.count() * (thread + 1) / threads};
        if (own.count() == 0) return;
        const PlaneWorker worker(sweep, Stage::carried);
        std::int64_t largest = 0;
        for (int k = larger(all.first, own.first - (Stage::carried > 0 ? 1 : 0)); k < own.end; ++k) {
            worker.load_plane(k);
            for (int group = 0; group < worker.row_groups(); ++group)
                largest = larger(largest, run_rows(worker, k, group, own.holds(k)));
            if (own.holds(k)) worker.store_plane(k);
        }
        if (peak != nullptr) exec::atomic_max(reinterpret_cast<std::int64_t*>(peak), largest);
    }

    /// Returns the bits of the largest magnitude.
    template <bool at_end>
    [[gnu::flatten, gnu::noinline]] std::int64_t apply(const PlaneWorker& worker, int k, int group) const {
        const Stage own = stage;  // so that the compiler knows that no store changes it
        double* values = worker.values();
        double* carries = worker.carry(group);
        const std::ptrdiff_t pitch = worker.pitch();
        const int count = worker.group_sites();
        std::int64_t largest = 0;
        FLUMEN_VECTOR_LOOP
        for (int n = 0; n < count; ++n) {
            double in[Stage::inputs + 1], carry[Stage::carried + 1], out[Stage::outputs + 1];
            FLUMEN_UNROLL
            for (int field = 0; field < Stage::inputs; ++field) in[field] = values[field * pitch + n];
            FLUMEN_UNROLL
            for (int field = 0; field < Stage::carried; ++field) carry[field] = carries[field * pitch + n];
            largest =
                larger(largest, exec::bits_of(std::fabs(own(Point{k, group * count + n, at_end}, in, carry, out))));
            FLUMEN_UNROLL
            for (int field = 0; field < Stage::carried; ++field) carries[field * pitch + n] = carry[field];
            FLUMEN_UNROLL
            for (int field = 0; field < Stage::outputs; ++field) values[field * pitch + n] = out[field];
        }
        return largest;
    }
};

}  // namespace detail

template <class Stage>
void run_sweep(const char* name, const Sweep& sweep, const Stage& stage, double* peak = nullptr) {
    if (sweep.view().planes.count() > 0) exec::launch(name, detail::SweepLaunch<Stage>{sweep.view(), stage, peak});
}

}  // namespace flumen::les
