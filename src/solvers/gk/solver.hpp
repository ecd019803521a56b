// The solver `gk`: full-f electromagnetic gyrokinetics, across the separatrix.
#pragma once

#include <optional>

#include "run/solver.hpp"
#include "solvers/gk/output/mode.hpp"
#include "solvers/gk/output/totals.hpp"

namespace flumen::gk {

class Gyrokinetics : public run::Solver {
public:
    explicit Gyrokinetics(config::Case& settings);

    std::vector<exec::FieldInfo> fields() const override;
    std::vector<exec::FieldInfo> probe_fields() const override;
    std::vector<std::string> logged_integrals() const override { return {"electric_energy"}; }
    std::vector<std::string> integral_names() const override;
    void add_probe(const config::Section& probe) override;
    run::SnapshotStager add_output(const config::Section& output, const std::vector<int>& fields) override;
    run::Estimate estimate(int ranks) const override;
    void check() const override;

    void start(const comm::Communicator& ranks) override;
    void resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override;
    void start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override;

    double time_step(const run::Clock&) override { return plasma_->time_step(); }
    std::string time_step_limit() override { return plasma_->time_step_place(); }
    void advance(const run::Clock& clock, double dt) override;

    std::int64_t cells() const override { return mesh_->active_points() * values_a_point(); }
    std::vector<double> integrals() override;
    std::vector<double> probe_values() override;
    std::map<std::string, double> results() override;
    std::map<std::string, std::string> tables() override;
    void save(io::CheckpointWriter& checkpoint) override;

    // For benchmarks, once started.
    const Model& model() const { return model_; }
    const Mesh& mesh() const { return *mesh_; }
    Plasma& plasma() { return *plasma_; }

private:
    struct Probe {
        Point at;
        int plane;
        std::optional<Spot> spot{};  // if this rank holds its plane
    };

    std::int64_t values_a_point() const { return std::ssize(model_.species) * model_.v_points * model_.mu_points; }
    AxisCounts sizes() const;
    AxisCounts splittable_sizes() const;
    AxisCounts split_for(int ranks) const;
    void prepare(const comm::Communicator& ranks, const io::CheckpointReader* stored_mesh);
    void begin(double time, const std::function<void(Plasma&)>& replace);

    config::Case& settings_;
    std::unique_ptr<Geometry> geometry_;
    Survey survey_;
    Model model_;
    AxisCounts wanted_split_{};
    std::optional<Mode> mode_;
    std::vector<Probe> probes_;

    std::optional<Decomposition> split_;
    std::optional<Mesh> mesh_;
    std::optional<Plasma> plasma_;
    std::optional<Totals> totals_;
};

}  // namespace flumen::gk
