// How the gas is continued into halos: across level jumps and beyond walls.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "comm/exact_sum.hpp"
#include "solvers/amr/hydro/boundary.hpp"
#include "solvers/amr/hydro/unpaid.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

class GasHalos : public HaloRules {
public:
    GasHalos(config::Case& settings, const GasModel& model);

    void prepare(Mesh& mesh, exec::FieldView fields) const override;
    void copy_or_restrict(const CubeJob& job) const override;
    void prolong(const CubeJob& job) const override;
    void fill_walls(const WallJob& job, int axis) const override;

    /// Collective. The largest signal rate of gas that the walls impose.
    double wall_rate(const Mesh& mesh, const exec::FieldSet& state, double time) const;

    /// Collective. Regrids, and adds to `energy_added` what the gas could not pay for the field of the new blocks.
    bool regrid(Mesh& mesh, exec::Array<Marks>& marks, const Carried& carried, double& energy_added);

    /// Null where the domain is periodic.
    const Boundary* at(int face) const;
    Vec<Fold, face_count> folds() const;

    static std::vector<config::Key> keys();

private:
    struct Side {
        const Boundary* boundary;
        Walls walls;
    };

    Unpaid unpaid_of(const CubeJob& job) const { return job.makes_blocks ? unpaid_ : Unpaid{}; }

    const GasModel& model_;
    std::map<std::string, std::unique_ptr<Boundary>> boundaries_;
    std::vector<Side> sides_;
    mutable exec::Array<double> storage_;
    mutable Registers fine_faces_{};
    comm::ExactSums sums_;
    Unpaid unpaid_{};
};

}  // namespace flumen::amr
