#include "solvers/xmhd/solve/eigenvalue.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>
#include <utility>

#include "exec/timers.hpp"
#include "solvers/xmhd/solve/mode_shape.hpp"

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
constexpr int most_shifts_in_a_row = 16;

struct Estimate {
    Complex rate;
    double error;
    std::vector<Complex> weights;  // of the basis
};

class Arnoldi {
public:
    Arnoldi(Linearised& dynamics, std::optional<int> periods_x)
        : dynamics_(dynamics),
          periods_x_(periods_x),
          size_(dynamics.system().packed_size()),
          basis_((most_steps + 1) * size_) {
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

    Estimate nearest(std::vector<Estimate> estimates, Complex target) {
        std::ranges::stable_sort(estimates, {}, [&](const Estimate& one) { return std::abs(one.rate - target); });
        for (const Estimate& one : estimates)
            if (counts(one)) return one;
        return {target, unbounded, estimates[0].weights};
    }

    /// The fastest mode that this shift brings out, if that grows faster than `slowest`.
    std::optional<Mode> fastest_at(Complex shift, double slowest) {
        scatter();
        begin(shift);
        std::optional<Estimate> best;
        do {
            auto found = extend(steps() == 0 ? 20 : 5);
            std::erase_if(found, [&](const Estimate& one) {
                return !(one.error < 0.05 * one.rate.real() && one.rate.real() > slowest);
            });
            std::ranges::stable_sort(found, {}, [](const Estimate& one) { return -one.rate.real(); });
            const auto first = std::ranges::find_if(found, [&](const Estimate& one) { return counts(one); });
            best = first == found.end() ? std::nullopt : std::optional(*first);
        } while (best ? best->error >= precision * best->rate.real() && steps() < most_steps : steps() < search_steps);
        if (!best) return std::nullopt;
        Mode mode = converge(*best, best->rate.real());
        if (!(mode.rate.real() > slowest)) return std::nullopt;
        return mode;
    }

private:
    bool counts(const Estimate& estimate) {
        if (!periods_x_) return true;
        Vector shape;
        dynamics_.system().unpack(restart_from(estimate), shape);
        return share_along_x(dynamics_.assembler().space(), shape.download(), *periods_x_) > 0.5;
    }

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
    std::optional<int> periods_x_;
    std::size_t size_;
    Vector basis_;
    Vector start_;
    Vector next_;
    Vector work_;
    Complex shift_;
    std::vector<std::vector<Complex>> columns_;  // of the Hessenberg matrix
};

}  // namespace

Mode mode_near(Linearised& dynamics, Complex target, std::optional<int> periods_x) {
    const exec::Phase phase("eigenvalue");
    Arnoldi arnoldi(dynamics, periods_x);
    const double scale = std::abs(target);
    arnoldi.begin(target + 1e-4 * scale);
    Estimate best;
    do {
        best = arnoldi.nearest(arnoldi.extend(5), target);
    } while (best.error > precision * scale && arnoldi.steps() < most_steps);
    return arnoldi.converge(best, scale);
}

std::optional<Mode> fastest_mode(Linearised& dynamics, const Search& search) {
    const exec::Phase phase("eigenvalue");
    Arnoldi arnoldi(dynamics, search.periods_x);
    const auto [least, greatest] = search.frequencies;
    std::optional<Mode> best;
    for (double shift = search.highest; !best && shift > search.slowest;) {
        // No frequency in the range lies farther from a shift than the shift does from the axis.
        const double count = std::max(1.0, std::ceil((greatest - least) / (2 * shift)));
        if (count > most_shifts_in_a_row)
            throw RunError(
                "no mode grows faster than about {:.2g}, and the flow is too sheared to look for slower ones at all "
                "frequencies from {:.4g} to {:.4g}. Give linear.frequency, as at the resonant surface, or raise "
                "linear.slowest",
                shift, least, greatest);
        for (int n = 0; n < count; ++n) {
            const double frequency = least + (greatest - least) * (n + 0.5) / count;
            auto mode = arnoldi.fastest_at({shift, -frequency}, best ? 1.001 * best->rate.real() : search.slowest);
            if (mode) best = std::move(mode);
        }
        shift /= shift_ratio;
    }
    return best;
}

std::optional<std::array<double, 2>> doppler_shifts(const Space& space, const std::vector<double>& equilibrium,
                                                    std::optional<int> periods_x) {
    const Form& form = mhd_form();
    const Mesh& mesh = space.mesh();
    const auto at = [&](const char* unknown, int vertex) {
        return to_jet(mesh, vertex,
                      &equilibrium[(vertex * form.unknown_count() + form.unknown(unknown)) * vertex_dofs]);
    };
    const double k_phi = space.toroidal().wavenumber;
    const double k_x = periods_x ? 2 * std::numbers::pi * *periods_x / mesh.period().x : 0;
    std::vector<double> shifts;
    for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
        const Jet stream = at("U", vertex);
        if (!periods_x && std::hypot(stream[1], stream[2]) > 1e-12) return std::nullopt;
        shifts.push_back(k_phi * at("omega", vertex)[0] - k_x * stream[2]);
        // With n = 0, the wave that runs the other way is only the conjugate.
        if (k_phi != 0) shifts.push_back(shifts.back() + 2 * k_x * stream[2]);
    }
    return std::array{std::ranges::min(shifts), std::ranges::max(shifts)};
}

}  // namespace flumen::xmhd
