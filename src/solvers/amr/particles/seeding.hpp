// Where the particles of a [[particles]] entry come from: a table, or a lattice with formulas.
#pragma once

#include "comm/communicator.hpp"
#include "exec/formula_set.hpp"
#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/particles/family.hpp"

namespace flumen::amr {

/// Gives a family these particles, as rows of all its columns.
void set_rows(Family& family, const std::vector<double>& rows);

class Seeding {
public:
    Seeding(const config::Section& entry, const Family& family, const Geometry& geometry, const GasModel& model);

    /// Collective. Gives each rank a share, anywhere in the domain or just beyond it.
    void seed(Family& family, const comm::Communicator& ranks) const;
    /// At most.
    std::int64_t count() const { return count_; }

    static std::vector<config::Key> keys();

private:
    void read_table(const config::Section& entry, const Family& family);
    void read_lattice(const config::Section& entry, const Family& family, const GasModel& model);

    Geometry geometry_;
    std::int64_t count_ = 1;
    std::vector<double> rows_;
    Int3 lattice_{1, 1, 1};
    exec::FormulaSet formulas_;  // one for each column; in the place of the id, whether there is a particle
    std::string place_;
};

}  // namespace flumen::amr
