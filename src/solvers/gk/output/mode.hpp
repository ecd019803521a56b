// Follows one mode of the potential, and fits its frequency and growth rate.
#pragma once

#include <map>

#include "solvers/gk/mesh/mesh.hpp"
#include "solvers/gk/model.hpp"
#include "solvers/gk/output/wave_fit.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

class Mode {
public:
    static std::vector<config::Key> keys();
    explicit Mode(const config::Section& keys);

    /// Collective, as those below.
    void place_on(const Mesh& mesh);
    /// The volume integral of the potential times weight exp(-i phase), over that of the weight's size.
    std::complex<double> amplitude(const Stage& stage);
    void record(const Stage& stage, double time);
    std::map<std::string, double> results() const;
    void save(io::CheckpointWriter& checkpoint) const;
    void resume(const io::CheckpointReader& checkpoint);

private:
    Profile phase_;
    Profile weight_;
    double start_;
    bool has_steady_part_;
    const Mesh* mesh_ = nullptr;
    exec::Array<Real3> factors_;  // real, imaginary, size
    comm::ExactSums sums_;
    std::vector<Sample> samples_;  // the first is from the start of the run
    double least_gap_ = 0;         // between samples, so that their number stays bounded
};

}  // namespace flumen::gk
