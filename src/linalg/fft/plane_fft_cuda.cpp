#include <cufft.h>

#include "config/error.hpp"
#include "linalg/fft/plane_fft.hpp"

namespace flumen::linalg {
namespace {

void check(cufftResult status) {
    if (status != CUFFT_SUCCESS) throw RunError("cuFFT failed with error {}", static_cast<int>(status));
}

}  // namespace

struct PlaneFft::Plans {
    cufftHandle forward = 0;
    cufftHandle inverse = 0;
};

PlaneFft::PlaneFft(int nx, int ny) : plans_(std::make_unique<Plans>()) {
    check(cufftPlan2d(&plans_->forward, ny, nx, CUFFT_D2Z));
    check(cufftPlan2d(&plans_->inverse, ny, nx, CUFFT_Z2D));
}

PlaneFft::~PlaneFft() {
    cufftDestroy(plans_->forward);
    cufftDestroy(plans_->inverse);
}

void PlaneFft::forward(const double* values, Complex* modes) const {
    check(cufftExecD2Z(plans_->forward, const_cast<double*>(values), reinterpret_cast<cufftDoubleComplex*>(modes)));
}

void PlaneFft::inverse(Complex* modes, double* values) const {
    check(cufftExecZ2D(plans_->inverse, reinterpret_cast<cufftDoubleComplex*>(modes), values));
}

}  // namespace flumen::linalg
