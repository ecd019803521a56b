#include <cudss.h>

#include "exec/array.hpp"
#include "linalg/direct/direct_solver.hpp"

namespace flumen::linalg::detail {
namespace {

void require(cudssStatus_t status) {
    if (status == CUDSS_STATUS_ALLOC_FAILED)
        throw RunError("the GPU has not enough memory for the LU factors; take a smaller mesh");
    if (status != CUDSS_STATUS_SUCCESS) throw RunError("cuDSS failed with status {}", static_cast<int>(status));
}

template <class Object>
using Owned = std::unique_ptr<Object, cudssStatus_t (*)(Object*)>;

template <class Object, class... Args, class... Given>
Owned<Object> create(cudssStatus_t (*make)(Object**, Args...), cudssStatus_t (*destroy)(Object*), Given... given) {
    Object* object = nullptr;
    require(make(&object, given...));
    return {object, destroy};
}

class Cudss : public DirectSolver {
public:
    explicit Cudss(const SparsePattern& pattern) : type_(pattern.is_complex ? CUDA_C_64F : CUDA_R_64F) {
        row_starts_.upload(pattern.row_starts);
        columns_.upload(pattern.columns);
        for (auto* vector : {&b_, &x_}) vector->assign_bytes(pattern.size() * (pattern.is_complex ? 2 : 1), 0);
        require(cudssDataCreate(handle_.get(), &data_));
    }
    ~Cudss() override { cudssDataDestroy(handle_.get(), data_); }

    void factor(const double* values) override {
        auto* entries = const_cast<double*>(values);
        if (matrix_) {
            require(cudssMatrixSetValues(matrix_.get(), entries));
        } else {
            const int size = row_starts_.count() - 1;
            matrix_ = create(cudssMatrixCreateCsr, cudssMatrixDestroy, size, size, columns_.count(), row_starts_.data(),
                             nullptr, columns_.data(), entries, CUDA_R_32I, type_, CUDSS_MTYPE_GENERAL,
                             CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO);
            side_ = create(cudssMatrixCreateDn, cudssMatrixDestroy, size, 1, size, b_.data(), type_,
                           CUDSS_LAYOUT_COL_MAJOR);
            solution_ = create(cudssMatrixCreateDn, cudssMatrixDestroy, size, 1, size, x_.data(), type_,
                               CUDSS_LAYOUT_COL_MAJOR);
            execute(CUDSS_PHASE_ANALYSIS);
        }
        execute(CUDSS_PHASE_FACTORIZATION);
        exec::synchronize();
        int failure = 0;
        std::size_t written = 0;
        require(cudssDataGet(handle_.get(), data_, CUDSS_DATA_INFO, &failure, sizeof failure, &written));
        if (failure != 0) throw RunError("the matrix is singular");
    }

    void solve(const double* b, double* x) override {
        exec::copy(b_.data(), b, b_.size() * sizeof(double));
        execute(CUDSS_PHASE_SOLVE);
        exec::copy(x, x_.data(), x_.size() * sizeof(double));
    }

private:
    void execute(cudssPhase_t phase) {
        require(cudssExecute(handle_.get(), phase, config_.get(), data_, matrix_.get(), solution_.get(), side_.get()));
    }

    cudaDataType_t type_;
    exec::Array<int> row_starts_;
    exec::Array<int> columns_;
    exec::Array<double> b_;
    exec::Array<double> x_;
    Owned<cudssContext> handle_ = create(cudssCreate, cudssDestroy);
    Owned<cudssConfig> config_ = create(cudssConfigCreate, cudssConfigDestroy);
    Owned<cudssMatrix> matrix_{nullptr, cudssMatrixDestroy};
    Owned<cudssMatrix> side_{nullptr, cudssMatrixDestroy};
    Owned<cudssMatrix> solution_{nullptr, cudssMatrixDestroy};
    cudssData_t data_ = nullptr;
};

}  // namespace

std::unique_ptr<DirectSolver> make_cudss(const SparsePattern& pattern) { return std::make_unique<Cudss>(pattern); }

}  // namespace flumen::linalg::detail
