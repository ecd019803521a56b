// What diffuses, and the coefficients that vary, as fields with halos of their own.
#pragma once

#include "solvers/amr/diffusion/transport.hpp"

namespace flumen::amr {

struct DiffusingView {
    exec::FieldView fields;
    Vec<int, process::count> first;        // field of T, v and B; -1 if it does not diffuse
    Vec<int, process::count> coefficient;  // field; -1 if it is constant
    Vec<double, process::count> constant;

    /// Input n of a process, as in fluxes.hpp.
    FLUMEN_INLINE double input(int which, int n, int cell) const {
        if (n > 0) return fields(first[which] + n - 1, cell);
        return coefficient[which] >= 0 ? fields(coefficient[which], cell) : constant[which];
    }
};

/// One stage of an explicit method: next = start + a (last - start) + b (next - start) + c rate + d first_rate.
struct Combination {
    exec::FieldView last;
    exec::FieldView rate;  // these two hold only the fields that change
    exec::FieldView first_rate;
    int first_field;
    Vec<double, 4> weights;
    bool is_new;  // `next` has not yet been set
};

/// Every call is collective.
class Diffusing : private HaloRules {
public:
    Diffusing(const Transport& transport, const GasModel& model);

    /// Takes the values from `gas`, and fills their halos.
    void load(Mesh& mesh, const GasView& gas, double time);
    /// Takes only v or B anew, for the process of that vector.
    void load_vector(Mesh& mesh, const GasView& gas, int which);
    /// For a solve, which needs halos that are linear in that vector. E may stand in place of B.
    void fill_vector_halos(Mesh& mesh, int which, bool is_electric);
    /// Sets `next`, and loads it.
    void combine_and_load(Mesh& mesh, const GasView& start, const GasView& next, const Combination& how, double time);
    /// Sets `next`, and returns its largest signal rate.
    double combine_and_judge(const Mesh& mesh, const GasView& start, const GasView& next, const Combination& how);

    /// For the gas that was loaded: 1/Δt_e, the inverse of the longest explicit step.
    double stiffness(const Mesh& mesh, const GasView& gas, int which);

    DiffusingView view() const;

private:
    void prolong(const CubeJob& job) const override;
    void fill_walls(const WallJob& job, int axis) const override;

    const Transport& transport_;
    const GasModel& model_;
    DiffusingView layout_{};
    exec::FieldSet fields_;
    exec::Array<double> of_leaves_;
    int first_linear_ = -1;  // of the three fields that are prolonged without limits
    bool holds_electric_field_ = false;
};

}  // namespace flumen::amr
