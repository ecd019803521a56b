// The physics half of assembly: from the state vector to coefficients at points, by the generated routines.
#pragma once

#include <functional>

#include "exec/formula_set.hpp"
#include "solvers/xmhd/assembly/space.hpp"
#include "solvers/xmhd/forms/model.hpp"
#include "solvers/xmhd/forms/point.hpp"

namespace flumen::xmhd {

/// Numbers at the points of the volume that are added to some of a form's sources: [patch][plane][slice][line][row].
struct SourceTable {
    const double* values = nullptr;
    int first = 0;  // among the coefficients and sources, of the first line
    int count = 0;
    int lines = 0;  // at least `count`
};

/// Where a form is evaluated.
struct State {
    const double* values = nullptr;  // axisymmetric, with one set a node, in a space of one harmonic; null for zero
    const double* rates = nullptr;   // ∂/∂t of them, or the perturbation; null for zero
    double time = 0;
    bool with_sources = true;
    SourceTable table{};
};

/// A table with `lines` lines, which `sources(patch, sample, phi, values)` sets at each point.
Vector tabulate_sources(const Space& space, int lines,
                        const std::function<void(const Patch&, const Sample&, double phi, double*)>& sources);

/// Elements of one colour, and all that kernels need to evaluate a form on them.
struct Batch {
    struct Wanted {
        Input input;
        int row;
    };
    struct Call {
        int routine;
        int first_slot;
    };

    const Element* elements;
    const int* pairs;
    int count;
    const double* basis;
    const double* geometry;
    Toroidal toroidal;  // with only the slices that are wanted
    int unknowns;

    State state;
    exec::FormulaView givens;
    Applied applied;
    Mask real_sources;  // those of a harmonic that have no imaginary part
    Uniforms uniforms;

    const Wanted* wanted;
    int wanted_count;
    int input_rows;
    const Call* calls;
    int call_count;
    const int* slots;
    int result_rows;  // of a slice

    /// The doubles that `evaluate_element` needs to work in.
    FLUMEN_INLINE int scratch_size() const { return input_rows * row_size + 2 * unknowns * 3 * triangle_dofs; }
    /// The results of an element are [slice][slot][row], after one spare row.
    FLUMEN_INLINE std::ptrdiff_t results_size() const { return (toroidal.slices * result_rows + 1) * row_size; }
    FLUMEN_INLINE int slice_size() const { return result_rows * row_size; }
};

/// The routines of one purpose, and the slot in which each of their results is wanted.
class PointProgram {
public:
    PointProgram() = default;
    /// The results take slots in the given order.
    PointProgram(const Form& form, Purpose purpose, const std::vector<const Result*>& results);

    void describe(Batch& batch) const;

private:
    exec::Array<Batch::Wanted> wanted_;
    exec::Array<Batch::Call> calls_;
    exec::Array<int> slots_;
    int input_rows_ = 0;
    int result_rows_ = 0;
};

/// Returns the first slot of the first element, in `results`; `inputs` is room to work in.
const double* evaluate_batch(const Batch& batch, Vector& inputs, Vector& results);

#ifndef FLUMEN_CUDA
/// The same for one element, so that its results stay in the cache. `results` points past the spare row.
void evaluate_element(const Batch& batch, int element, double* scratch, double* results);
#endif

}  // namespace flumen::xmhd
