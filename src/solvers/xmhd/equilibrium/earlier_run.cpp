#include "solvers/xmhd/equilibrium/earlier_run.hpp"

#include <algorithm>
#include <numbers>

#include "solvers/xmhd/equilibrium/along_phi.hpp"
#include "solvers/xmhd/mesh/refine.hpp"
#include "solvers/xmhd/output/stored.hpp"

namespace flumen::xmhd {

EarlierRun::EarlierRun(const io::CheckpointReader& checkpoint, config::Case& settings, const MeshRecipe& recipe,
                       const Physics& physics, const Coils& coils, bool is_for_linear_run)
    : checkpoint_(&checkpoint),
      recipe_(&recipe),
      physics_(&physics),
      mesh_(load_mesh(checkpoint)),
      state_(load_vector(checkpoint, "state")) {
    const auto mesh = settings.table("mesh");
    const bool is_3d = recipe.planes() > 1;
    if (is_mode() && !is_3d && !(recipe.share_to_refine() > 0 && is_for_linear_run))
        throw InputError("--from {}: a linear run has no state to go on from, but in 3D or to refine its mesh",
                         checkpoint.path().string());
    if ((checkpoint.number("mesh.torus") != 0) != recipe.is_torus())
        mesh.refuse("geometry", "differs from that of the earlier run");
    if (physics.model.is_on("pe") && checkpoint.number("has_electron_pressure") == 0)
        settings.table("model").refuse("electron_pressure", "was not evolved in the earlier run");
    if (is_3d && state_.sets == 2) periods_ = count_periods(mesh);
    if (std::ranges::any_of(mesh_.vertices(), [](const Vertex& vertex) { return vertex.twin >= 0; }) !=
        recipe.has_zones())
        mesh.refuse("thickness", "must be given in both this run and the earlier one, or in neither");
    // The state holds only the plasma's own flux.
    if (const double rings = checkpoint.number("rings"); rings != static_cast<double>(coils.rings().given.size()))
        throw InputError("--from {}: the coils of that run have {} filaments, and this case's have {}",
                         checkpoint.path().string(), rings, coils.rings().given.size());
}

int EarlierRun::count_periods(const config::Section& mesh) const {
    const auto& numbers = checkpoint_->manifest().numbers;
    const double periods =
        numbers.contains("wavenumber") ? numbers.at("wavenumber") * recipe_->period() / (2 * std::numbers::pi) : 0;
    const int whole = static_cast<int>(std::lround(periods));
    if (std::abs(periods - whole) > 1e-9 || (!is_mode() && whole != 1))
        mesh.refuse(recipe_->is_torus() ? "symmetry" : "length",
                    fmt::format("holds {:.6g} periods of the earlier run, but must hold {}", periods,
                                is_mode() ? "a whole number" : "one"));
    if (2 * std::abs(whole) > recipe_->planes())
        mesh.refuse("planes", fmt::format("are too few for the {} periods of the earlier run's mode", std::abs(whole)));
    return whole;
}

Mesh EarlierRun::next_mesh(const comm::Communicator& ranks) const {
    const double share = recipe_->share_to_refine();
    return share > 0 ? refined(mesh_, errors_of(state_, mesh_), share) : recipe_->build(&ranks);
}

HostVector EarlierRun::moved(const HostVector& vector, Projector& project) const {
    const Form& form = mhd_form();
    const Constraints& walls = physics_->constraints;
    const Mask flow = form.mask_of({"U", "chi"});
    // U differs between the walls of a periodic channel by the flow along it.
    const Constraints no_outflow{recipe_->is_periodic() ? 0 : walls.value & flow, walls.slope & flow, 0, walls.outside,
                                 walls.kinked};
    // pe means one thing where it is solved for, and another where it is not.
    const bool drops_pe = !physics_->model.is_on("pe") && checkpoint_->number("has_electron_pressure") != 0;
    return transfer(vector, mesh_, project, ~form.algebraic_unknowns() & ~(drops_pe ? form.mask_of({"pe"}) : 0),
                    no_outflow);
}

HostVector EarlierRun::state(Projector& project) const {
    if (is_mode()) return moved(load_vector(*checkpoint_, "equilibrium"), project);
    return recipe_->planes() > 1 ? moved(state_, project) : moved(resampled(state_, {}), project);
}

void EarlierRun::add_mode(HostVector& state, Projector& project, const Space& wedges, double energy) const {
    add_wave(state, held_part(moved(state_, project), wedges), periods_, std::sqrt(energy));
}

}  // namespace flumen::xmhd
