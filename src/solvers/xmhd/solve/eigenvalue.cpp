#include "solvers/xmhd/solve/eigenvalue.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "exec/timers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name
extern "C" void zgeev_(const char* left, const char* right, const int* size, void* matrix, const int* stride,
                       void* values, void* left_vectors, const int* left_stride, void* right_vectors,
                       const int* right_stride, void* work, const int* work_size, double* real_work, int* status,
                       std::size_t left_length, std::size_t right_length);

namespace flumen::xmhd {
namespace {

constexpr int search_steps = 40;
constexpr int most_steps = 60;
constexpr double precision = 1e-9;
constexpr double shift_ratio = 6;

struct Estimate {
    Complex rate;
    double error;
    std::vector<Complex> weights;  // of the basis
};

class Arnoldi {
public:
    explicit Arnoldi(Linearised& dynamics)
        : dynamics_(dynamics), size_(dynamics.system().packed_size()), basis_((most_steps + 1) * size_) {
        scatter();
    }

    /// Makes the next start one that holds some of every mode.
    void scatter() {
        std::mt19937_64 bits(1);
        std::vector<double> noise(size_);
        for (double& value : noise) value = static_cast<double>(bits() >> 11) * 0x1p-52 - 1;
        start_.upload(noise);
    }

    void begin(Complex shift) {
        dynamics_.shift(shift);
        shift_ = shift;
        columns_.clear();
        // Two passes remove what breaks the equations that have no time derivative, and most of the noise.
        dynamics_.apply_inverse(start_.data(), next_);
        dynamics_.apply_inverse(next_.data(), start_);
        copy(start_, next_);
        append(0);
    }

    int steps() const { return static_cast<int>(columns_.size()); }

    std::vector<Estimate> extend(int more) {
        for (const int end = steps() + more; steps() < end;) {
            const int count = steps() + 1;
            dynamics_.apply_inverse(basis_.data() + steps() * size_, next_);
            auto& column = columns_.emplace_back(count);
            for (int pass = 0; pass < 2; ++pass) {
                auto parts = project_on(basis_.data(), count, next_, work_);
                for (int n = 0; n < count; ++n) column[n] += std::exchange(parts[n], -parts[n]);
                add_combination(basis_.data(), parts, 1, next_, work_);
            }
            column.emplace_back(append(count));
        }
        return estimates();
    }

    const Vector& restart_from(const Estimate& estimate) {
        add_combination(basis_.data(), estimate.weights, 0, start_, work_);
        return start_;
    }

    /// Moves the shift to an estimate until that is exact to `precision` of `scale`.
    Mode converge(Estimate best, double scale) {
        for (int pass = 0; !(best.error <= precision * scale); ++pass) {
            if (pass == 5)
                throw RunError("the eigenvalue near {:.5g} {:+.5g} i did not converge: it is uncertain by {:.3g}",
                               best.rate.real(), best.rate.imag(), best.error);
            const Complex target = best.rate;
            restart_from(best);
            begin(target + 2e-3 * scale);  // not on it, where the matrix is singular
            do {
                best = nearest(extend(2), target);
            } while (best.error > precision * scale && steps() < most_steps);
        }
        Mode mode{best.rate, {}};
        dynamics_.system().unpack(restart_from(best), mode.shape);
        normalise(mode.shape);
        return mode;
    }

    static Estimate nearest(const std::vector<Estimate>& estimates, Complex target) {
        return std::ranges::min(estimates, {}, [&](const Estimate& one) { return std::abs(one.rate - target); });
    }

private:
    void normalise(Vector& shape) const {
        const auto energies = dynamics_.assembler().integrals(dynamics_.shown(shape, 0));
        const double energy = std::reduce(energies.begin(), energies.end());
        auto values = shape.download();
        const auto at = [&](std::size_t n) { return Complex(values[n], values[n + vertex_dofs]); };
        Complex largest = 0;
        // A later vertex must be clearly larger, so that round-off does not choose between symmetric ones.
        for (std::size_t n = 0; n < values.size(); n += 2 * vertex_dofs)
            if (std::abs(at(n)) > 1.001 * std::abs(largest)) largest = at(n);
        const Complex factor = (energy > 0 ? std::abs(largest) / std::sqrt(energy) : 1) / largest;
        for (std::size_t first = 0; first < values.size(); first += 2 * vertex_dofs) {
            for (std::size_t n = first; n < first + vertex_dofs; ++n) {
                const Complex value = factor * at(n);
                values[n] = value.real();
                values[n + vertex_dofs] = value.imag();
            }
        }
        shape.upload(values);
    }

    /// Makes `next_` a unit vector of the basis, and returns the length that it had.
    double append(int place) {
        const double length = std::sqrt(project_on(next_.data(), 1, next_, work_)[0].real());
        combine(1 / length, next_, 0, next_, next_);
        exec::copy(basis_.data() + place * size_, next_.data(), size_ * sizeof(double));
        return length;
    }

    std::vector<Estimate> estimates() const {
        const int size = steps();
        const int work_size = 4 * size;
        std::vector<Complex> matrix(static_cast<std::size_t>(size) * size);
        for (int n = 0; n < size; ++n) std::copy_n(columns_[n].begin(), std::min(n + 2, size), &matrix[n * size]);
        std::vector<Complex> values(size);
        std::vector<Complex> vectors(matrix.size());
        std::vector<Complex> work(work_size);
        std::vector<double> real_work(work_size);
        int status = 0;
        zgeev_("N", "V", &size, matrix.data(), &size, values.data(), nullptr, &size, vectors.data(), &size, work.data(),
               &work_size, real_work.data(), &status, 1, 1);
        if (status != 0) throw RunError("LAPACK found no eigenvalues of Arnoldi's matrix (status {})", status);
        // Ranks with different thread counts could round differently, and all must take the same turns.
        for (auto* shared : {&values, &vectors})
            MPI_Bcast(shared->data(), 2 * static_cast<int>(shared->size()), MPI_DOUBLE, 0,
                      dynamics_.assembler().space().ranks().handle());
        std::vector<Estimate> found;
        for (int n = 0; n < size; ++n) {
            const std::vector weights(vectors.begin() + n * size, vectors.begin() + (n + 1) * size);
            const double residual = std::abs(columns_.back().back() * weights.back());
            found.push_back({shift_ - 1.0 / values[n], residual / std::norm(values[n]), weights});
        }
        return found;
    }

    Linearised& dynamics_;
    std::size_t size_;
    Vector basis_;
    Vector start_;
    Vector next_;
    Vector work_;
    Complex shift_;
    std::vector<std::vector<Complex>> columns_;  // of the Hessenberg matrix
};

}  // namespace

Mode mode_near(Linearised& dynamics, Complex target) {
    const exec::Phase phase("eigenvalue");
    Arnoldi arnoldi(dynamics);
    const double scale = std::abs(target);
    arnoldi.begin(target + 1e-4 * scale);
    Estimate best;
    do {
        best = Arnoldi::nearest(arnoldi.extend(5), target);
    } while (best.error > precision * scale && arnoldi.steps() < most_steps);
    return arnoldi.converge(best, scale);
}

std::optional<Mode> fastest_mode(Linearised& dynamics, double highest, double slowest, double frequency) {
    const exec::Phase phase("eigenvalue");
    Arnoldi arnoldi(dynamics);
    for (double shift = highest; shift > slowest;) {
        arnoldi.begin({shift, -frequency});
        const auto credible_growth = [&](const Estimate& one) {
            return one.error < 0.05 * one.rate.real() && one.rate.real() > slowest ? one.rate.real() : 0;
        };
        Estimate best;
        do {
            best = std::ranges::max(arnoldi.extend(arnoldi.steps() == 0 ? 20 : 5), {}, credible_growth);
        } while (!(best.error < precision * credible_growth(best)) &&
                 arnoldi.steps() < (credible_growth(best) > 0 ? most_steps : search_steps));
        if (credible_growth(best) > 0) {
            Mode mode = arnoldi.converge(best, best.rate.real());
            if (mode.rate.real() > slowest) return mode;
        }
        arnoldi.scatter();
        shift /= shift_ratio;
    }
    return std::nullopt;
}

}  // namespace flumen::xmhd
