#include <fftw3.h>

#include <vector>

#include "linalg/planes/row_fft.hpp"

namespace flumen::linalg {

struct RowFft::Plans {
    std::ptrdiff_t rows;
    int length;
    fftw_plan forward = nullptr;
    fftw_plan inverse = nullptr;
};

RowFft::RowFft(int rows, int length) : plans_(std::make_unique<Plans>(rows, length)) {
    std::vector<double> values(length);
    std::vector<Complex> modes(length / 2 + 1);
    auto* pairs = reinterpret_cast<fftw_complex*>(modes.data());
    constexpr unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;  // no choice is made by the clock
    plans_->forward = fftw_plan_dft_r2c_1d(length, values.data(), pairs, flags);
    plans_->inverse = fftw_plan_dft_c2r_1d(length, pairs, values.data(), flags);
}

RowFft::~RowFft() {
    fftw_destroy_plan(plans_->forward);
    fftw_destroy_plan(plans_->inverse);
}

void RowFft::forward(const double* values, Complex* modes) const {
    const auto& plans = *plans_;
#pragma omp parallel for if (plans.rows >= 512)
    for (std::ptrdiff_t row = 0; row < plans.rows; ++row)
        fftw_execute_dft_r2c(plans.forward, const_cast<double*>(values) + row * plans.length,
                             reinterpret_cast<fftw_complex*>(modes) + row * (plans.length / 2 + 1));
}

void RowFft::inverse(Complex* modes, double* values) const {
    const auto& plans = *plans_;
#pragma omp parallel for if (plans.rows >= 512)
    for (std::ptrdiff_t row = 0; row < plans.rows; ++row)
        fftw_execute_dft_c2r(plans.inverse, reinterpret_cast<fftw_complex*>(modes) + row * (plans.length / 2 + 1),
                             values + row * plans.length);
}

}  // namespace flumen::linalg
