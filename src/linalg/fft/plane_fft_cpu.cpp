#include <fftw3.h>

#include <vector>

#include "linalg/fft/plane_fft.hpp"

namespace flumen::linalg {

struct PlaneFft::Plans {
    fftw_plan forward;
    fftw_plan inverse;
};

PlaneFft::PlaneFft(int nx, int ny) {
    std::vector<double> values(static_cast<std::size_t>(nx) * ny);
    std::vector<Complex> storage(static_cast<std::size_t>(nx / 2 + 1) * ny);
    auto* modes = reinterpret_cast<fftw_complex*>(storage.data());
    constexpr unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;  // a measured plan would change the bits from run to run
    plans_ = std::make_unique<Plans>(fftw_plan_dft_r2c_2d(ny, nx, values.data(), modes, flags),
                                     fftw_plan_dft_c2r_2d(ny, nx, modes, values.data(), flags));
}

PlaneFft::~PlaneFft() {
    fftw_destroy_plan(plans_->forward);
    fftw_destroy_plan(plans_->inverse);
}

void PlaneFft::forward(const double* values, Complex* modes) const {
    fftw_execute_dft_r2c(plans_->forward, const_cast<double*>(values), reinterpret_cast<fftw_complex*>(modes));
}

void PlaneFft::inverse(Complex* modes, double* values) const {
    fftw_execute_dft_c2r(plans_->inverse, reinterpret_cast<fftw_complex*>(modes), values);
}

}  // namespace flumen::linalg
