// Evaluates a model on a space: its residual, its Jacobian and its measures.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "solvers/xmhd/assembly/integrator.hpp"

namespace flumen::xmhd {

/// The Jacobian is state ∂r/∂u + rate ∂r/∂(∂u/∂t).
struct Weights {
    double state = 1;
    double rate = 0;
};

class Assembler {
public:
    Assembler(const Space& space, const Model& model);

    const Space& space() const { return *space_; }
    const Model& model() const { return model_; }
    std::size_t vector_size() const { return space_->vector_size(model_.form().unknown_count()); }
    /// Those that the model fills, in order.
    const std::vector<Block>& blocks() const { return blocks_; }
    const Terms& volume_terms() const { return volume_terms_; }

    /// The terms stay those of the model as it came.
    void set_parameter(const std::string& name, double value) { model_.set(name, value); }
    /// For comparisons. `method` must outlive this.
    void integrate_by(Integrator* method) { method_ = method; }
    Integrator* method() const { return method_; }

    /// This rank's part, laid out as terms.hpp says. Wall conditions that fix unknowns are not applied.
    void jacobian(const State& state, Weights weights, Vector& matrix) {
        jacobian(state, weights, matrix, method_ != nullptr ? *method_ : fast_);
    }
    /// By another method, and of the volume's batches only while `goes_on(elements so far)`.
    void jacobian(const State& state, Weights weights, Vector& matrix, Integrator& method,
                  const std::function<bool(int)>& goes_on = nullptr);

    /// Collective. For a harmonic it is that of the sources, with the background's own in both parts.
    void residual(const State& state, Vector& sums);

    /// Collective. The form's integrals or, for a harmonic, its mode integrals.
    std::vector<double> integrals(const State& state) { return integrals(state, space_->toroidal()); }
    /// In a space of one harmonic, those of another.
    std::vector<double> integrals(const State& state, const Toroidal& harmonic);
    std::vector<double> wall_integrals(const State& state) {
        return integrate(describe(state, space_->wall(), wall_integrals_), space_->wall());
    }
    /// The form's fields, or their changes, as [patch][slice][field][row].
    std::vector<double> fields(const State& state, const Region& region);

    // Public only because they launch kernels.
    void add_residual(const Batch& batch, const exec::Array<Factor>& tests, double* sums);
    void sum_rows(const Batch& batch, double* sums);

private:
    struct Residual {
        PointProgram program;
        exec::Array<Factor> tests;
    };

    Residual plan_residual(Purpose purpose) const;
    PointProgram plan_measures(Purpose purpose) const;
    std::vector<double> integrate(const Batch& whole, const Region& region);
    Batch describe(const State& state, const Region& region, const PointProgram& program) const;
    /// Cuts each colour into batches that fit the memory set aside for them. Stops when `work` returns false.
    void for_each_batch(Batch batch, const Region& region, double bytes_per_element,
                        const std::function<bool(const Batch&, int first)>& work) const;

    const Space* space_;
    Model model_;
    exec::FormulaSet givens_;
    std::vector<Block> blocks_;
    Terms volume_terms_;
    Terms wall_terms_;
    Residual volume_residual_;
    Residual wall_residual_;
    PointProgram integrals_;
    PointProgram wall_integrals_;
    PointProgram fields_;
    Factorised fast_;
    Integrator* method_ = nullptr;
    Vector inputs_;
    Vector results_;
    Vector element_sums_;
};

/// The blocks that a model fills, in order.
std::vector<Block> blocks_of(const Model& model, const Toroidal& toroidal);

}  // namespace flumen::xmhd
