// What joins the ions of a mixture: the electrons, collisions, the ladders of charges and the wall.
#pragma once

#include <span>

#include "atomic/sputtering.hpp"
#include "solvers/edge/plasma/model.hpp"
#include "solvers/edge/plasma/terms.hpp"
#include "solvers/edge/species/view.hpp"

namespace flumen::edge {

/// The calls stand in the order of a step.
class Mixture {
public:
    /// No ion's density falls far below this part of the electrons'. The balances list what that takes as a source.
    static constexpr double floor = 1e-10;

    /// `whole` is the stage of the whole plasma, for as long as this lives.
    Mixture(const Model& model, const Grid& grid, Stage& whole);

    std::span<Stage> ions() { return stages_; }
    /// Points the ions' stages at the step that the whole plasma's describes.
    void follow();

    // mixture.cpp
    /// Sets what follows from the ions' fields and the electrons' temperature, in this rank's cells.
    void derive(Fields state) const;
    void predict(const History& history);
    void add_up_fluxes() const;
    /// Gives the first ion what the sheaths have added to the whole plasma's fluxes.
    void share_sheath_heat() const;
    /// After each ion's explicit update.
    void couple() const;
    /// As `finish` of one species.
    void finish(Fields before, double* change) const;

    // collisions.cpp
    void close() const;
    void amend_ohms_law() const;
    void amend_current_heat() const;
    void relax_flows() const;
    void relax_temperatures() const;

    // reactions.cpp
    void release_atoms() const;
    void find_reactions(atomic::HydrogenRates hydrogen) const;
    /// Implicit, while `couple` has the momentum in the place of the velocity.
    void climb_ladders() const;
    void add_up_reactions() const;

private:
    MixtureView view() const { return {whole_, ions_.data(), ions_.count(), closure_.parts(), {closed_.view()}}; }

    const Model& model_;
    const Grid& grid_;
    Stage& whole_;
    std::vector<Stage> stages_;
    exec::Array<Ion> ions_;
    exec::Array<double> rates_;
    exec::Array<atomic::Sputtering> sputtering_;  // by the wall's species and the ion
    exec::FieldSet closed_;
    Closure closure_;
};

}  // namespace flumen::edge
