// The flexible blades of a farm. Every rank steps them all, as it does the controllers.
#pragma once

#include "solvers/les/turbines/lines_view.hpp"

namespace flumen::les {

class Bending {
public:
    /// The blades are straight and at rest.
    void start(const LineFarm& farm);
    /// Under the last loads. Renews the flexures. `dt` is in seconds.
    void advance(const LinesView& farm, std::int64_t step, double density, double dt);
    /// Of each turbine's first blade: flap and edge in m, and twist in degrees. Empty before `start`.
    std::vector<Real3> tips() const { return tips_.size() > 0 ? tips_.download() : std::vector<Real3>{}; }

    void save(io::CheckpointWriter& checkpoint, bool is_root) const;
    void load(const io::CheckpointReader& checkpoint);

    struct Blade {
        int turbine, number;
    };

private:
    exec::Array<Beam> beams_;
    exec::Array<Blade> blades_;
    exec::Array<BeamState> states_;  // by blade and `bend`
    exec::Array<Real3> tips_;
};

}  // namespace flumen::les
