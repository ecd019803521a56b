// Kinetic neutrals of one species. They are traced in the plasma of the moment, and so store nothing. Between two
// traces their profile stays, with the present rates, and is scaled so that they lose exactly what their sources give.
#pragma once

#include "io/checkpoint.hpp"
#include "solvers/edge/neutrals/geometry.hpp"
#include "solvers/edge/neutrals/options.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {

struct World;

/// Every call is collective. The ranks share out the histories, and each follows its own through the whole mesh.
class MonteCarlo {
public:
    MonteCarlo(const Grid& grid, const FaceRules& rules, const KineticOptions& options,
               const std::vector<Nozzle>& nozzles);

    /// As `diffuse_neutrals`. `puffs` has each nozzle's atoms a second and plane, and `step` counts the steps taken.
    void advance(const Stage& stage, Values electrons, atomic::HydrogenRates rates, const std::vector<double>& puffs,
                 std::int64_t step);
    /// The explicit update has taken the atoms to be cold and at rest. This corrects that.
    void give_momentum_and_heat(const Stage& stage, Values electrons) const;

    /// Of the last trace: the parts of the source that were pumped, with its standard error, and that went astray.
    std::map<std::string, double> results() const;
    void save(io::CheckpointWriter& checkpoint, const std::string& name) const;
    void resume(const io::CheckpointReader& checkpoint, const std::string& name);

    // Public for nvcc's sake.
    void gather_plasma(const Stage& stage, Values electrons);
    void share_out_histories(const std::vector<double>& puffs, std::uint64_t seed);
    void keep_profile(const World& world);
    std::array<double, 2> add_up_sources_and_sinks(const Stage& stage);

private:
    void trace(const Stage& stage, Values electrons, atomic::HydrogenRates rates, const std::vector<double>& puffs,
               std::int64_t step);

    const Grid& grid_;
    KineticOptions options_;
    FlightGeometry geometry_;
    exec::Array<Nozzle> nozzles_;
    exec::Array<double> background_;
    exec::Array<double> wall_sources_;
    exec::Array<double> sources_;
    exec::Array<int> first_histories_;  // of each source
    int histories_ = 0;
    exec::Array<std::int64_t> tallies_;
    exec::Array<double> profile_;
    comm::ExactSums sums_;
    std::map<std::string, double> results_;
};

}  // namespace flumen::edge
