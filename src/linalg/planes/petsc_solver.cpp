// PETSc's conjugate gradients and algebraic multigrid. The pattern is given once, as coordinates.
#include <petscksp.h>

#include <cmath>

#include "exec/timers.hpp"
#include "linalg/planes/system_solver.hpp"

namespace flumen::linalg {
namespace {

#ifdef PETSC_HAVE_CUDA
constexpr bool petsc_is_on_gpu = exec::on_gpu;
#else
constexpr bool petsc_is_on_gpu = false;
#endif

// The fastest of those tried on `flumen bench edge`.
constexpr const char* gamg_options =
    "-pc_type gamg -pc_gamg_threshold 0.05 -pc_gamg_aggressive_coarsening 0 -pc_gamg_agg_nsmooths 0 "
    "-mg_levels_ksp_type richardson -mg_levels_ksp_max_it 1 -mg_levels_pc_type sor";
constexpr const char* boomeramg_options =
    "-pc_type hypre -pc_hypre_boomeramg_strong_threshold 0.25 -pc_hypre_boomeramg_coarsen_type HMIS "
    "-pc_hypre_boomeramg_interp_type ext+i -pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_no_CF "
    "-pc_hypre_boomeramg_agg_nl 1 -pc_hypre_boomeramg_relax_type_down SOR/Jacobi "
    "-pc_hypre_boomeramg_relax_type_up backward-SOR/Jacobi";

void check(PetscErrorCode status) {
    if (status != PETSC_SUCCESS) throw RunError("PETSc failed with error {}", static_cast<int>(status));
}

/// PETSc ends when MPI does, which deletes the attributes of MPI_COMM_SELF first.
void start_petsc() {
    if (PetscInitializeCalled) return;
    check(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
    check(PetscInitializeNoArguments());
    int key = 0;
    MPI_Comm_create_keyval(
        MPI_COMM_NULL_COPY_FN, [](MPI_Comm, int, void*, void*) { return static_cast<int>(PetscFinalize()); }, &key,
        nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

class PetscSolver : public SystemSolver {
public:
    PetscSolver(const PlaneMatrix& matrix, const SolverChoice& choice)
        : matrix_(matrix),
          size_(matrix.layout().size()),
          tolerance_(choice.tolerance),
          is_constant_(choice.is_constant) {
        start_petsc();
        MPI_Comm ranks = matrix.layout().ranks().handle();
        check(MatCreate(ranks, &operator_));
        check(MatSetSizes(operator_, size_, size_, PETSC_DECIDE, PETSC_DECIDE));
        check(MatSetType(operator_, petsc_is_on_gpu ? MATAIJCUSPARSE : MATAIJ));
        set_pattern();
        check(MatSetOption(operator_, MAT_SPD, PETSC_TRUE));
        check(MatSetOption(operator_, MAT_SPD_ETERNAL, PETSC_TRUE));
        check(MatCreateVecs(operator_, &x_, &b_));

        check(KSPCreate(ranks, &ksp_));
        check(KSPSetOperators(ksp_, operator_, operator_));
        check(KSPSetMinimumIterations(ksp_, 1));
        check(KSPSetInitialGuessNonzero(ksp_, PETSC_TRUE));
        // Each solver reads its options under a prefix of its own. The user's come last, so they win.
        static int made = 0;
        const std::string prefix = fmt::format("system{}_", made++);
        const std::string options =
            fmt::format("-ksp_type cg -ksp_norm_type natural {} {}",
                        choice.method == "gamg" ? gamg_options : boomeramg_options, choice.petsc_options);
        check(PetscOptionsPrefixPush(nullptr, prefix.c_str()));
        check(PetscOptionsInsertString(nullptr, options.c_str()));
        check(PetscOptionsPrefixPop(nullptr));
        check(KSPSetOptionsPrefix(ksp_, prefix.c_str()));
        check(KSPSetFromOptions(ksp_));
    }

    ~PetscSolver() override {
        KSPDestroy(&ksp_);
        VecDestroy(&x_);
        VecDestroy(&b_);
        MatDestroy(&operator_);
    }

    Convergence solve(const double* b, double* x) override {
        if (!is_constant_ || !has_values_) set_values();
        with_values(b_,
                    [&](double* values, bool on_host) { (on_host ? exec::download : exec::copy)(values, b, bytes()); });
        with_values(x_,
                    [&](double* values, bool on_host) { (on_host ? exec::download : exec::copy)(values, x, bytes()); });

        const bool renews = staleness_.calls_for_renewal();
        check(KSPSetReusePreconditioner(ksp_, renews ? PETSC_FALSE : PETSC_TRUE));
        if (renews) {
            const exec::Phase phase("factorisation");
            check(KSPSetUp(ksp_));
            staleness_.renewed();
        }
        // The test of ConjugateGradients. With no first guess to scale it, PETSc's own is the same to first order.
        double scale = 0;
        check(VecDot(x_, b_, &scale));
        scale = std::sqrt(std::abs(scale));
        check(KSPSetTolerances(ksp_, scale == 0 ? tolerance_.relative : 0, tolerance_.relative * scale + 1e-300, 1e300,
                               tolerance_.most_iterations));
        check(KSPSolve(ksp_, b_, x_));
        with_values(x_,
                    [&](double* values, bool on_host) { (on_host ? exec::upload : exec::copy)(x, values, bytes()); });

        KSPConvergedReason reason{};
        PetscInt iterations = 0;
        double residual = 0;
        check(KSPGetConvergedReason(ksp_, &reason));
        check(KSPGetIterationNumber(ksp_, &iterations));
        check(KSPGetResidualNorm(ksp_, &residual));
        staleness_.record(static_cast<int>(iterations));
        if (reason <= 0) staleness_ = Staleness(set_up_cost);
        return {reason > 0, static_cast<int>(iterations), residual / scale};
    }

    void drop_preconditioner() override { staleness_ = Staleness(set_up_cost); }

private:
    static constexpr int set_up_cost = 30;

    std::size_t bytes() const { return size_ * sizeof(double); }

    template <class Use>
    static void with_values(::Vec vector, const Use& use) {
        double* values = nullptr;
        PetscMemType memory{};
        check(VecGetArrayAndMemType(vector, &values, &memory));
        use(values, PetscMemTypeHost(memory));
        exec::synchronize();
        check(VecRestoreArrayAndMemType(vector, &values));
    }

    void set_values() {
        matrix_.assemble(values_.data());
        exec::synchronize();
        if (exec::on_gpu == petsc_is_on_gpu)
            check(MatSetValuesCOO(operator_, values_.data(), INSERT_VALUES));
        else
            check(MatSetValuesCOO(operator_, values_.download().data(), INSERT_VALUES));
        has_values_ = true;
    }

    /// In the order of PlaneMatrix::assemble.
    void set_pattern() {
        const PlaneLayout& layout = matrix_.layout();
        const int planes = layout.planes();
        std::vector<PetscInt> rows;
        std::vector<PetscInt> columns;
        const auto add = [&](int row, Reach column) {
            for (int k = 0; k < planes; ++k) {
                rows.push_back(PetscInt{layout.global_row(row)} * planes + k);
                columns.push_back(PetscInt{layout.global_row(column.row)} * planes + wrapped(k + column.shift, planes));
            }
        };
        for (int row = 0; row < layout.rows(); ++row) add(row, {row, 0});
        for (int row = 0; row < layout.rows(); ++row)
            for (int entry = matrix_.starts()[row]; entry < matrix_.starts()[row + 1]; ++entry)
                add(row, matrix_.columns()[entry]);
        values_.resize(rows.size());
        check(MatSetPreallocationCOO(operator_, std::ssize(rows), rows.data(), columns.data()));
    }

    const PlaneMatrix& matrix_;
    int size_;
    Tolerance tolerance_;
    bool is_constant_;
    bool has_values_ = false;
    Staleness staleness_{set_up_cost};
    exec::Array<double> values_;
    Mat operator_ = nullptr;
    ::Vec x_ = nullptr;
    ::Vec b_ = nullptr;
    KSP ksp_ = nullptr;
};

}  // namespace

std::unique_ptr<SystemSolver> make_petsc_solver(const PlaneMatrix& matrix, const SolverChoice& choice) {
    return std::make_unique<PetscSolver>(matrix, choice);
}

}  // namespace flumen::linalg
