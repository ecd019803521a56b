// Refinement criteria, as plug-ins.
#pragma once

#include <optional>

#include "config/registry.hpp"
#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/mesh/mesh.hpp"
#include "solvers/amr/refinement/differences.hpp"

namespace flumen::amr {

struct MarkJob {
    const Mesh& mesh;
    GasView gas;  // with its halos
    double time;
    Marking marking;
    const int* only_where = nullptr;  // if not null, leaves with a zero here are skipped
};

class Criterion {
public:
    virtual ~Criterion() = default;
    /// See `mark_cells`.
    virtual void mark(const MarkJob& job) const = 0;
    virtual bool needs_gas() const { return true; }
    /// The same criterion in the form that the update of the gas can apply, if it has one.
    virtual std::optional<Differences> as_differences() const { return std::nullopt; }
};

using Criteria = config::Registry<Criterion, const config::Section&, const GasModel&>;

}  // namespace flumen::amr
