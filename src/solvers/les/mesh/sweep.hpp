// A sweep is the way into physical space and back. For each plane, from the bottom up, it transforms some
// combinations of modes to the sites, applies a stage at each site, and transforms the stage's outputs to modes.
// The values at the sites never leave the cache or the GPU's shared memory.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "linalg/fft/line_plan.hpp"
#include "solvers/les/mesh/combination.hpp"

namespace flumen::les {

/// Where an output goes; by default nowhere.
struct Target {
    Field field{};
    int plane = 0;
    bool adds = false;
};

struct Recipe {
    std::vector<Combination> inputs{};
    std::vector<Target> outputs{};
};

struct SweepSpec {
    Range planes;   // of the whole grid
    int below = 0;  // planes beyond its own that a rank sweeps
    int above = 0;
    bool padded = false;        // on the 3/2 grid, where products have no aliases
    std::optional<Band> in{};   // default: the resolved modes
    std::optional<Band> out{};  // default: the stored modes
    std::function<Recipe(int plane)> recipe;
};

/// What a stage is told. A stage has the constants `inputs`, `carried` and `outputs`, and a call
/// `double (Point, const double* in, double* carry, double* out)`. `carry` holds what the call one plane below left
/// there, which must not depend on the carry before that. The sweep can keep the largest magnitude that it returns.
struct Point {
    int k;
    int site;     // meaningless on the 3/2 grid
    bool at_end;  // on face 0 or face nz; known while compiling, so a branch on it costs the other planes nothing
};

/// A sweep as kernels see it.
struct SweepView {
    static constexpr int most_terms = 12;  // in a combination

    struct Term {
        std::ptrdiff_t offset;
        int width, height;
        double value, x, y;  // the last two for a wavenumber index of 1
    };
    struct Input {
        int first_term, end_term;
        std::ptrdiff_t multiplier;  // its offset, or -1
        double constant;
    };
    struct Output {
        std::ptrdiff_t offset;  // -1 for nowhere
        int width, height;
        bool adds;
    };

    Complex* fields;
    const Term* terms;
    const Input* all_inputs;
    const Output* all_outputs;
    const Complex* multipliers;  // each laid out as a plane of the grid
    int grid_width, grid_height;
    int top_face;
    Range planes;
    int inputs, outputs;
    Band in, out;
    linalg::LineFft along_x, along_y;

    FLUMEN_INLINE const Input& input(int k, int n) const { return all_inputs[(k - planes.first) * inputs + n]; }
    FLUMEN_INLINE const Output& output(int k, int n) const { return all_outputs[(k - planes.first) * outputs + n]; }
    FLUMEN_INLINE bool is_end(int k) const { return k == 0 || k == top_face; }
    /// Of the outputs: the transforms do not divide, and parting two rows doubles each.
    FLUMEN_INLINE double scale() const { return 0.5 / (static_cast<double>(along_x.length) * along_y.length); }
};

/// Where the row of a signed ky index starts.
FLUMEN_INLINE int row_start(int ky, int width, int height) { return (ky < 0 ? ky + height : ky) * width; }

class Transforms;

class Sweep {
public:
    explicit Sweep(SweepSpec spec) : spec_(std::move(spec)) {}

    const SweepView& view() const { return view_; }
    /// Memory for planes that are transformed in y only, which the CPU does without.
    std::span<Complex> workspace() const { return workspace_; }

    /// Writes each input to its output with no transform.
    void evaluate(const char* name) const;

private:
    friend class Transforms;

    SweepSpec spec_;
    SweepView view_{};
    std::span<Complex> workspace_;
    exec::Array<SweepView::Term> terms_;
    exec::Array<SweepView::Input> inputs_;
    exec::Array<SweepView::Output> outputs_;
};

/// Owns the sweeps. They are declared without a device, and built once the slab is known.
class Transforms {
public:
    Transforms(const Grid& grid, const Storage& storage) : grid_(grid), storage_(storage) {}

    const Sweep& add(SweepSpec spec) { return sweeps_.emplace_back(std::move(spec)); }
    Multiplier add_multiplier(std::function<Complex(double kx, double ky)> factor);

    double workspace_bytes(Range slab) const;
    void build();

private:
    void build(Sweep& sweep);

    const Grid& grid_;
    const Storage& storage_;
    std::deque<Sweep> sweeps_;
    std::vector<std::function<Complex(double, double)>> factors_;
    std::deque<linalg::LinePlan> plans_;  // x and y, then both padded
    exec::Array<Complex> multipliers_;
    exec::Array<Complex> workspace_;
};

}  // namespace flumen::les
