#include "solvers/gk/fields/fields.hpp"

#include "exec/timers.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

namespace frozen {
enum : int { charge, current, pressure, polarisation, boltzmann_response, unit_diffusion, count };
}
namespace scratch {
enum : int { c, mass, source, solution, count };
}

constexpr const char* system_names[] = {"potential", "ampere", "ohm"};

/// The sum over the species of a moment times q^charge_power m^mass_power.
template <int charge_power, int mass_power>
FLUMEN_INLINE double total(const Stage& stage, int which, int index) {
    double sum = 0;
    for (int s = 0; s < stage.phase.all_species; ++s) {
        const SpeciesView& kind = stage.phase.kinds[s];
        double term = stage.moments(s, which, index);
        for (int n = 0; n < charge_power; ++n) term *= kind.charge;
        sum += mass_power == 0 ? term : (mass_power > 0 ? term * kind.mass : term / kind.mass);
    }
    return sum;
}

FLUMEN_INLINE double polarisation_at(const Stage& stage, const Spot& at) {
    const double radius = stage.model.delta / stage.mesh.metrics[at.table].field;
    return radius * radius * total<0, 1>(stage, moment::density, at.index);
}

/// delta^2 |grad potential|^2 / 2B^2, on the faces of the five-point operator, so that the energy is conserved.
void find_drift_energy(const Stage& stage) {
    for_each_point("gk.drift_energy", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const double* potential = stage.fields(0, field::potential);
        const double radius = stage.model.delta / stage.mesh.metrics[at.table].field;
        double sum = 0;
        for (int s = 0; s < side::count; ++s) {
            const double slope =
                (potential[stage.mesh.neighbour(at, s).index] - potential[at.index]) / stage.mesh.spacing[s / 2];
            sum += slope * slope;
        }
        stage.fields(0, field::drift_energy, at.index) = radius * radius * sum / 4;
    });
}

}  // namespace

void copy_values(const exec::Array<Copy>& list, double* values) {
    const Copy* copies = list.data();
    exec::for_each("gk.copy_field", list.count(),
                   [=] FLUMEN_DEVICE(int n) { values[copies[n].to] = values[copies[n].from]; });
}

Fields::Fields(const Model& model, const Mesh& mesh)
    : model_(model), mesh_(mesh), halo_(mesh.split(), field::sloped, mesh.view().stride, 1) {
    const std::size_t size = mesh.view().size();
    if (model.tolerance > 0) solver_.emplace(mesh, model.tolerance, model.most_iterations);
    images_.upload(mesh.copies(false));
    values_.assign_bytes(field::count * size, 0);
    changes_.assign_bytes(size * systems * slots, 0);
    background_.assign_bytes(frozen::count * size, 0);
    work_.assign_bytes(scratch::count * size, 0);
    slopes_.assign_bytes(size, 0);
    const auto set = [&](const std::optional<Profile>& profile, double* target, bool everywhere, double least) {
        if (profile)
            exec::upload(target, mesh.values_of(profile->formula, profile->place, everywhere, least).data(),
                         size * sizeof(double));
    };
    set(model.applied_potential, values()(0, field::potential), true, -HUGE_VAL);
    set(model.applied_a, values()(0, field::a), true, -HUGE_VAL);
    set(model.boltzmann_temperature, background()(0, frozen::boltzmann_response), false, 0);
}

const double* Fields::boltzmann_response() const {
    return model_.boltzmann_temperature ? background()(0, frozen::boltzmann_response) : nullptr;
}

const double* Fields::background_charge() const { return background()(0, frozen::charge); }

void Fields::freeze_background(const Stage& stage) {
    const PointValues kept = background();
    const bool is_boltzmann = model_.boltzmann_temperature.has_value();
    for_each_point("gk.freeze", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const double charge = total<1, 0>(stage, moment::density, at.index);
        kept(0, frozen::charge, at.index) = charge;
        kept(0, frozen::current, at.index) = total<1, 0>(stage, moment::flux, at.index);
        kept(0, frozen::pressure, at.index) = total<0, 0>(stage, moment::mu, at.index);
        kept(0, frozen::polarisation, at.index) = polarisation_at(stage, at);
        kept(0, frozen::unit_diffusion, at.index) = stage.model.delta * stage.model.delta;
        double& response = kept(0, frozen::boltzmann_response, at.index);  // holds the temperature until now
        if (is_boltzmann) response = charge / response;
    });
    if (is_boltzmann)
        solver_->prepare_average({kept(0, frozen::polarisation), boltzmann_response(), work(scratch::source), true});
}

void Fields::copy_to_images(int which) { copy_values(images_, values()(0, which)); }

void Fields::solve_system(System system, const PlaneProblem& problem, int which, int slot) {
    const MeshView& mesh = mesh_.view();
    double* value = values()(0, which);
    double* solution = work(scratch::solution);
    double* change = slot == no_slot ? nullptr : changes_.data() + std::ptrdiff_t{system * slots + slot} * mesh.size();
    exec::for_each("gk.guess", mesh.size(),
                   [=] FLUMEN_DEVICE(int n) { solution[n] = value[n] + (change != nullptr ? change[n] : 0); });
    const auto convergence = solver_->solve(problem, solution);
    convergence.require(system == quasineutrality ? "the potential" : (system == ampere ? "A" : "dA/dt"));
    counts_[system][0] += 1;
    counts_[system][1] += convergence.iterations;
    for_each_point("gk.accept", mesh, mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        if (change != nullptr) change[at.index] = solution[at.index] - value[at.index];
        value[at.index] = solution[at.index];
    });
    copy_to_images(which);
}

void Fields::solve(const Stage& stage, int slot) {
    const exec::Phase phase("fields");
    const PointValues kept = background();
    double* source = work(scratch::source);
    if (model_.solves_potential) {
        double* c = model_.nonlinear_polarisation ? work(scratch::c) : nullptr;
        for_each_point("gk.charge", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
            source[at.index] = total<1, 0>(stage, moment::density, at.index) - kept(0, frozen::charge, at.index);
            if (c != nullptr) c[at.index] = polarisation_at(stage, at);
        });
        solve_system(quasineutrality,
                     {c != nullptr ? c : kept(0, frozen::polarisation), boltzmann_response(), source,
                      boltzmann_response() != nullptr},
                     field::potential, slot);
    }
    if (stage.model.solves_a) {
        for_each_point("gk.current", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
            source[at.index] = stage.model.beta / 2 *
                               (total<1, 0>(stage, moment::flux, at.index) - kept(0, frozen::current, at.index));
        });
        solve_system(ampere, {.c = kept(0, frozen::unit_diffusion), .source = source}, field::a, slot);
    }
    if (model_.solves_b) {
        for_each_point("gk.compression", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
            stage.fields(0, field::b, at.index) =
                -stage.model.beta / 2 *
                (total<0, 0>(stage, moment::mu, at.index) - kept(0, frozen::pressure, at.index));
        });
        copy_to_images(field::b);
    }
    if (model_.nonlinear_polarisation) {
        find_drift_energy(stage);
        copy_to_images(field::drift_energy);
    }
    find_slopes();
}

void Fields::solve_ohm(const Stage& stage, int slot) {
    if (!stage.model.solves_a) return;
    const exec::Phase phase("fields");
    double* mass = work(scratch::mass);
    double* source = work(scratch::source);
    for_each_point("gk.ohm", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        // With the update's own d/dv and weights: the analytic density would not cancel the current well enough.
        mass[at.index] = -stage.model.beta / 2 * total<2, -1>(stage, moment::response, at.index);
        source[at.index] = stage.model.beta / 2 * stage.current_rate[at.index];
    });
    solve_system(ohm, {background()(0, frozen::unit_diffusion), mass, source},
                 slot == no_slot ? field::collisional_a_rate : field::a_rate, slot);
}

void Fields::find_slopes() {
    halo_.start(values_.data());
    halo_.finish();
    const PlaneStack stack = halo_.view(values_.data());
    const Vec<bool, field::sloped> acts{model_.solves_potential || model_.applied_potential.has_value(), model_.flutter,
                                        model_.solves_b, model_.nonlinear_polarisation};
    const MeshView& mesh = mesh_.view();
    FieldSlopes* slopes = slopes_.data();
    for_each_point("gk.field_slopes", mesh, mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const Landings& landings = mesh.landings[at.table];
        const AlongField along = AlongField::of(landings.length);
        const Int4 rows = mesh.rows[at.table];
        for (int which = 0; which < field::sloped; ++which) {
            if (!acts[which]) continue;
            const double* plane = stack(which, at.plane);
            const double* own = plane + at.point;
            double parallel = 0;
            for (int n = 0; n < 4; ++n) {
                const double* other = stack(which, at.plane + plane_offset(n));
                const Int4 starts = mesh.landing_rows[at.table][n];
                parallel +=
                    along.slope[n] * (interpolate(cubic_weights(landings.x[n]), cubic_weights(landings.y[n]),
                                                  [&](int row, int column) { return other[starts[row] + column]; }) -
                                      *own);
            }
            const auto around = plane_stencil(at.point, rows);
            Ring ring{};
            FLUMEN_UNROLL
            for (int n = 0; n < 8; ++n) ring[n] = plane[around[n]];
            slopes[at.index].slope[which] = {
                centred(own[-2], own[-1], own[1], own[2]) / (12 * mesh.spacing[0]),
                centred(plane[rows[0]], plane[rows[1]], plane[rows[2]], plane[rows[3]]) / (12 * mesh.spacing[1]),
                parallel};
            slopes[at.index].bracket[which] = bracket_weights(ring);
        }
    });
}

// A solved field's energy is half its product with its source. An applied potential has only that of the particles in
// it.
void Fields::add_energies(const Stage& stage, comm::ExactSumView sums, int first) const {
    const PointValues kept = background();
    const bool is_applied = !model_.solves_potential;
    integrate("gk.electric_energy", stage.mesh, sums, first, [=] FLUMEN_DEVICE(const Spot& at) {
        const double potential = stage.fields(0, field::potential, at.index);
        const double charge = total<1, 0>(stage, moment::density, at.index);
        return is_applied ? potential * charge - stage.fields(0, field::drift_energy, at.index) *
                                                     total<0, 1>(stage, moment::density, at.index)
                          : potential * (charge - kept(0, frozen::charge, at.index)) / 2;
    });
    if (stage.model.beta == 0) return;
    integrate("gk.magnetic_energy", stage.mesh, sums, first + 1, [=] FLUMEN_DEVICE(const Spot& at) {
        // Of A's own field, and of that with the field of the background's current.
        const double current = total<1, 0>(stage, moment::flux, at.index) + kept(0, frozen::current, at.index);
        const double b = stage.fields(0, field::b, at.index);
        return (stage.model.solves_a ? stage.fields(0, field::a, at.index) * current / 2 : 0) -
               b * b / stage.model.beta;
    });
}

void Fields::save(io::CheckpointWriter& checkpoint) const {
    checkpoint.write("fields", "potential, A, B1, ExB energy, dA/dt, its collisional part",
                     mesh_.box(field::count, true), values_.download().data());
    checkpoint.write("guesses", "changes of the potential, A and dA/dt in each stage",
                     mesh_.box(std::size_t{systems} * slots, true), changes_.download().data());
}

void Fields::resume(const io::CheckpointReader& checkpoint) {
    for (const auto& [name, array] : {std::pair{"fields", &values_}, {"guesses", &changes_}}) {
        std::vector<double> stored(array->size());
        checkpoint.read(name, mesh_.box(stored.size() / mesh_.view().size(), false), stored.data());
        array->upload(stored);
    }
    find_slopes();
}

std::map<std::string, double> Fields::mean_iterations() const {
    std::map<std::string, double> means;
    for (int system = 0; system < systems; ++system)
        if (counts_[system][0] > 0)
            means[std::string(system_names[system]) + "_iterations"] = counts_[system][1] / counts_[system][0];
    return means;
}

}  // namespace flumen::gk
