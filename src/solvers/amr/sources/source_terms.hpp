// All the [[source]] entries of a case, with the fields that they bring.
#pragma once

#include <memory>
#include <vector>

#include "solvers/amr/sources/own_fields.hpp"

namespace flumen::amr {

/// Calls that take a mesh are collective. Times are those of the equations.
class SourceTerms {
public:
    /// Their fields are the last of `own`.
    SourceTerms(config::Case& settings, GasModel& model, OwnFields& own);

    bool exist() const { return !sources_.empty(); }
    /// Sets their fields, once the gas is set.
    void start(const Mesh& mesh, const GasView& gas) const;
    /// The longest step up to `dt` that all allow. None is asked about a time after `end`.
    double time_step(const Mesh& mesh, const GasView& gas, double time, double end, double dt) const;
    void apply(Mesh& mesh, const GasView& gas, double time, double dt, Ledger& ledger) const;

    std::vector<std::string> integral_names() const;
    std::vector<double> integrals(const Mesh& mesh) const;

    static std::vector<config::Key> keys();

private:
    OwnFields& own_;
    std::vector<std::unique_ptr<Source>> sources_;
    int first_field_;  // among the own fields
};

}  // namespace flumen::amr
