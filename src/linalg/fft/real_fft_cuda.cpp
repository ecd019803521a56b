#include <cufft.h>

#include "config/error.hpp"
#include "linalg/fft/real_fft.hpp"

namespace flumen::linalg {
namespace {

void check(cufftResult status) {
    if (status != CUFFT_SUCCESS) throw RunError("cuFFT failed with error {}", static_cast<int>(status));
}

}  // namespace

struct RealFft::Plans {
    cufftHandle forward = 0;
    cufftHandle inverse = 0;
};

RealFft::RealFft(std::vector<int> shape, int count) {
    if (count == 0) return;
    const int axes = static_cast<int>(shape.size());
    plans_ = std::make_unique<Plans>();
    check(cufftPlanMany(&plans_->forward, axes, shape.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_D2Z, count));
    check(cufftPlanMany(&plans_->inverse, axes, shape.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_Z2D, count));
}

RealFft::~RealFft() {
    if (!plans_) return;
    cufftDestroy(plans_->forward);
    cufftDestroy(plans_->inverse);
}

void RealFft::forward(const double* values, Complex* modes) const {
    if (plans_)
        check(cufftExecD2Z(plans_->forward, const_cast<double*>(values), reinterpret_cast<cufftDoubleComplex*>(modes)));
}

void RealFft::inverse(Complex* modes, double* values) const {
    if (plans_) check(cufftExecZ2D(plans_->inverse, reinterpret_cast<cufftDoubleComplex*>(modes), values));
}

}  // namespace flumen::linalg
