#include "solvers/amr/hydro/halos.hpp"

#include <algorithm>

#include "config/text.hpp"
#include "solvers/amr/hydro/prolongation.hpp"
#include "solvers/amr/hydro/restriction.hpp"
#include "solvers/amr/mesh/keys.hpp"

namespace flumen::amr {

std::vector<config::Key> GasHalos::keys() {
    std::vector<config::Key> keys{{.path = "boundary.name",
                                   .type = config::Type::name,
                                   .help = "The name by which mesh.boundary refers to it.",
                                   .required = true},
                                  {.path = "boundary.kind",
                                   .type = config::Type::choice,
                                   .help = "The condition.",
                                   .fallback = "\"given\"",
                                   .choices = Boundaries::names()}};
    std::ranges::copy(Boundaries::keys(), std::back_inserter(keys));
    return keys;
}

GasHalos::GasHalos(config::Case& settings, const GasModel& model) : model_(model) {
    const auto mesh = settings.table("mesh");
    const auto names = read_boundary_names(mesh, model.dimensions);
    auto known = Boundaries::names();
    known.emplace_back("periodic");
    for (const auto& entry : settings.entries("boundary")) {
        const auto name = config::lower_case(entry.text("name"));
        if (std::ranges::count(known, name) != 0) entry.refuse("name", fmt::format("\"{}\" is taken", name));
        if (std::ranges::none_of(names, [&](const auto& pair) { return pair[0] == name || pair[1] == name; }))
            entry.refuse("name", fmt::format("\"{}\" has no effect, for mesh.boundary does not name it", name));
        boundaries_[name] = Boundaries::make(entry.text("kind"), entry, model);
        known.push_back(name);
    }

    const auto named = [&](const std::string& name) {
        if (std::ranges::count(known, name) == 0)
            mesh.refuse("boundary", fmt::format("names the unknown boundary \"{}\"{}", name,
                                                config::suggestion_or_list(name, known)));
        try {
            if (!boundaries_.contains(name)) boundaries_[name] = Boundaries::make(name, std::nullopt, model);
        } catch (const InputError& error) {
            throw InputError("{}: {}", mesh.place("boundary"), error.what());
        }
        return boundaries_[name].get();
    };
    for (int axis = 0; axis < model.dimensions; ++axis) {
        const auto& [lower, upper] = names[axis];
        if (lower == "periodic") continue;
        sides_.push_back({named(lower), {axis, true, lower == upper}});
        if (lower != upper) sides_.push_back({named(upper), {axis, false, true}});
    }
}

const Boundary* GasHalos::at(int face) const {
    for (const auto& [boundary, walls] : sides_)
        if (walls.axis == face / 2 && (face % 2 == 0 ? walls.lower : walls.upper)) return boundary;
    return nullptr;
}

Vec<Fold, face_count> GasHalos::folds() const {
    Vec<Fold, face_count> folds{};
    for (int face = 0; face < face_count; ++face) folds[face] = at(face) != nullptr ? at(face)->fold() : Fold::wrap;
    return folds;
}

void GasHalos::prepare(Mesh& mesh, exec::FieldView fields) const {
    if (model_.magnetism == Magnetism::faces && mesh.geometry().levels > 0)
        fine_faces_ = load_fine_faces(mesh, model_.view(fields), storage_);
}

void GasHalos::copy_or_restrict(const CubeJob& job) const {
    amr::copy_or_restrict(job);
    if (job.mesh.geometry.levels > 0 &&
        (model_.magnetism == Magnetism::faces || model_.is_shell || model_.gravity.is_curved() ||
         (model_.dual_energy && model_.gravity.has_background())))
        mend_restriction(job, model_.view(job.fields), model_.gravity, unpaid_of(job));
}

void GasHalos::prolong(const CubeJob& job) const {
    prolong_gas(job, model_.view(job.fields), model_.gravity.has_background(), fine_faces_, unpaid_of(job));
}

bool GasHalos::regrid(Mesh& mesh, exec::Array<Marks>& marks, const Carried& carried, double& energy_added) {
    if (!model_.has_field()) return mesh.regrid(marks, carried);
    unpaid_ = {sums_.start(1), true};
    const bool has_changed = mesh.regrid(marks, carried);
    if (has_changed) energy_added += sums_.finish(mesh.ranks())[0];
    unpaid_ = {};
    return has_changed;
}

void GasHalos::fill_walls(const WallJob& job, int axis) const {
    for (const auto& side : sides_)
        if (side.walls.axis == axis) side.boundary->fill(job, side.walls);
}

double GasHalos::wall_rate(const Mesh& mesh, const exec::FieldSet& state, double time) const {
    std::optional<double> largest;
    for (const auto& side : sides_)
        largest = std::max(largest, side.boundary->signal_rate(mesh.halo().wall_job(state.view(), time), side.walls));
    return largest ? mesh.ranks().max(*largest) : 0;
}

}  // namespace flumen::amr
