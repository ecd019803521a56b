#include <cufft.h>

#include "config/error.hpp"
#include "linalg/planes/row_fft.hpp"

namespace flumen::linalg {
namespace {

void check(cufftResult status) {
    if (status != CUFFT_SUCCESS) throw RunError("cuFFT failed with error {}", static_cast<int>(status));
}

}  // namespace

struct RowFft::Plans {
    cufftHandle forward = 0;
    cufftHandle inverse = 0;
};

RowFft::RowFft(int rows, int length) {
    if (rows == 0) return;
    plans_ = std::make_unique<Plans>();
    check(cufftPlanMany(&plans_->forward, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_D2Z, rows));
    check(cufftPlanMany(&plans_->inverse, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_Z2D, rows));
}

RowFft::~RowFft() {
    if (!plans_) return;
    cufftDestroy(plans_->forward);
    cufftDestroy(plans_->inverse);
}

void RowFft::forward(const double* values, Complex* modes) const {
    if (plans_)
        check(cufftExecD2Z(plans_->forward, const_cast<double*>(values), reinterpret_cast<cufftDoubleComplex*>(modes)));
}

void RowFft::inverse(Complex* modes, double* values) const {
    if (plans_) check(cufftExecZ2D(plans_->inverse, reinterpret_cast<cufftDoubleComplex*>(modes), values));
}

}  // namespace flumen::linalg
