// The state, and its step: RK4, between two half steps of the collisions where those are stiff.
#pragma once

#include <functional>

#include "solvers/gk/fields/fields.hpp"
#include "solvers/gk/kinetics/distribution.hpp"
#include "solvers/gk/kinetics/landau.hpp"
#include "solvers/gk/kinetics/limits.hpp"
#include "solvers/gk/kinetics/sources.hpp"
#include "solvers/gk/kinetics/steady_background.hpp"
#include "solvers/gk/neutrals/neutrals.hpp"

namespace flumen::gk {

/// Every call is collective. Between calls, the moments, the fields and the halos are those of f.
class Plasma {
public:
    /// Holds the background.
    Plasma(const Model& model, const Mesh& mesh);

    /// From the background and its perturbation, after `replace`, if given, has changed f at active points.
    void start(double time, const std::function<void(Plasma&)>& replace = {});
    void resume(const io::CheckpointReader& checkpoint);
    void save(io::CheckpointWriter& checkpoint);

    double time_step() const { return time_step_; }
    std::string time_step_place() const { return limits_.place(); }
    void advance(double time, double dt);

    const Stage& stage() const { return stage_; }
    const Fields& fields() const { return fields_; }
    /// Null if there are none.
    Neutrals* neutrals() { return neutrals_ ? &*neutrals_ : nullptr; }
    const Neutrals* neutrals() const { return neutrals_ ? &*neutrals_ : nullptr; }
    double* f() { return f_.array(current_); }
    /// The time integrals, by `book::entry`.
    const std::vector<double>& books() const { return books_; }
    /// The moments of f at the active points, over all ranks.
    void find_moments() { find_moments(&MeshView::active); }

    // For benchmarks, which do the sweeps in another way, on the same arrays.
    void use(Sweeps& sweeps) { sweeps_ = &sweeps; }
    double* array(int which) { return f_.array(which); }
    int current_array() const { return current_; }

private:
    /// What a stage's rate holds. BGK goes with the motion.
    struct Parts {
        bool motion;
        bool diffusive_collisions;
    };

    void find_moments(PointList MeshView::* points);
    void hold_background();
    void clear_moments();
    void join_moments();
    void find_rate(int from, int to, double time, Parts parts, int slot, bool keeps_books = false);
    void update(const Update& update, std::optional<int> slot);
    void runge_kutta(double time, double dt);
    void collide(double dt);
    void close_books(double dt);
    void find_time_step();

    const Model& model_;
    const Mesh& mesh_;
    Fields fields_;
    Distribution f_;
    Sweeps* sweeps_ = &f_;
    Sources sources_;
    std::optional<SteadyBackground> steady_;
    std::optional<Landau> landau_;
    std::optional<Neutrals> neutrals_;
    Limits limits_;
    comm::Exchange exchange_;
    comm::ExactSums book_rates_;
    exec::Array<double> moments_;
    exec::Array<double> frictions_;
    exec::Array<double> current_rate_;
    Stage stage_;

    int current_ = 0;
    std::vector<double> books_;
    double time_step_ = 0;
    double unsplit_step_ = 0;
    double stiffness_ = 0;
};

}  // namespace flumen::gk
