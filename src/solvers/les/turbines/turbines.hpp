// All the turbines of a case. Only the planes that they reach are transformed for them.
#pragma once

#include <memory>

#include "solvers/les/turbines/mean_power.hpp"
#include "solvers/les/turbines/model.hpp"

namespace flumen::les {

class Turbines {
public:
    Turbines(config::Case& settings, Flow& flow);
    static std::vector<config::Key> keys();

    std::vector<std::string> reading_names() const;
    /// The last step's force along an axis, z on faces; no field if there is no turbine.
    Field force(int axis) const { return fields_[axis]; }

    // These are collective.
    void start(const comm::Communicator& ranks);
    /// Adds to the tendencies.
    void apply(const Step& stage, bool is_averaged);
    /// The longest step in which no blade outruns its kernel.
    double longest_step() const;
    std::vector<double> readings() const;
    std::map<std::string, double> results() const;
    void add_tables(std::map<std::string, std::string>& tables) const;
    void save(io::CheckpointWriter& checkpoint, bool is_root) const;
    void load(const io::CheckpointReader& checkpoint, bool keeps_averages);
    void inherit(const io::CheckpointReader& checkpoint) {
        for (const auto& model : models_) model->inherit(checkpoint);
    }

private:
    Flow& flow_;
    std::vector<std::unique_ptr<TurbineModel>> models_;  // those that have turbines
    std::vector<std::string> names_;
    Range planes_;
    std::array<Field, 3> fields_;
    const Sweep* sample_ = nullptr;
    const Sweep* push_ = nullptr;
    exec::Array<double> powers_;
    MeanPower mean_power_;
};

}  // namespace flumen::les
