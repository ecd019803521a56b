#include <fftw3.h>

#include <functional>
#include <numeric>

#include "linalg/fft/real_fft.hpp"

namespace flumen::linalg {

struct RealFft::Plans {
    std::ptrdiff_t count;
    std::ptrdiff_t values;  // of one array, as the next
    std::ptrdiff_t modes;
    fftw_plan forward = nullptr;
    fftw_plan inverse = nullptr;
};

RealFft::RealFft(std::vector<int> shape, int count) {
    const std::ptrdiff_t rows = std::reduce(shape.begin(), shape.end() - 1, 1, std::multiplies{});
    plans_ = std::make_unique<Plans>(count, rows * shape.back(), rows * (shape.back() / 2 + 1));
    std::vector<double> values(plans_->values);
    std::vector<Complex> storage(plans_->modes);
    auto* modes = reinterpret_cast<fftw_complex*>(storage.data());
    const int axes = static_cast<int>(shape.size());
    constexpr unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;  // a measured plan would change the bits from run to run
    plans_->forward = fftw_plan_dft_r2c(axes, shape.data(), values.data(), modes, flags);
    plans_->inverse = fftw_plan_dft_c2r(axes, shape.data(), modes, values.data(), flags);
}

RealFft::~RealFft() {
    fftw_destroy_plan(plans_->forward);
    fftw_destroy_plan(plans_->inverse);
}

void RealFft::forward(const double* values, Complex* modes) const {
    const auto& plans = *plans_;
#pragma omp parallel for if (plans.count >= 512)
    for (std::ptrdiff_t n = 0; n < plans.count; ++n)
        fftw_execute_dft_r2c(plans.forward, const_cast<double*>(values) + n * plans.values,
                             reinterpret_cast<fftw_complex*>(modes) + n * plans.modes);
}

void RealFft::inverse(Complex* modes, double* values) const {
    const auto& plans = *plans_;
#pragma omp parallel for if (plans.count >= 512)
    for (std::ptrdiff_t n = 0; n < plans.count; ++n)
        fftw_execute_dft_c2r(plans.inverse, reinterpret_cast<fftw_complex*>(modes) + n * plans.modes,
                             values + n * plans.values);
}

}  // namespace flumen::linalg
