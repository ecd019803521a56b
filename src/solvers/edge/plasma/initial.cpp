#include "solvers/edge/plasma/initial.hpp"

#include <algorithm>

#include "solvers/edge/species/mixture.hpp"

namespace flumen::edge {
namespace {

using StoredCell = InitialState::Parent::Cell;
constexpr std::size_t stored_values = sizeof(StoredCell) / sizeof(double);

std::vector<double> smoothed(const Mesh& mesh, const std::vector<double>& values) {
    std::vector<double> result = values;
    for (int n = 0; n < mesh.size(); ++n)
        for (const int other : mesh.cells[n].neighbours)
            if (other >= 0) result[n] += (values[other] - values[n]) / 8;
    return result;
}

}  // namespace

std::vector<config::Key> InitialState::keys() {
    const auto field = [](const char* path, const char* help, const char* unit, const char* fallback = "") {
        return config::Key{.path = path,
                           .type = config::Type::field,
                           .help = help,
                           .fallback = fallback,
                           .unit = unit,
                           .variables = variable_names(place_variables),
                           .fixed = true};
    };
    return {
        field("initial.density", "Of the first species' ions.", "m^-3", "\"2e18 + 1e19 * (1 + tanh(inside / 0.05))\""),
        field("initial.velocity", "The ions', along the field.", "m/s", "0"),
        field("initial.electron_temperature", "Te.", "eV", "\"10 + 40 * (1 + tanh(inside / 0.04))\""),
        field("initial.ion_temperature", "Default: Te.", "eV"),
        field("initial.potential", "Default: the floating potential.", "V"),
        field("initial.vector_potential", "Along the field.", "T m", "0"),
        field("initial.neutral_density", "Of the atoms.", "m^-3", "0"),
        field("initial.perturbation",
              "The density is multiplied by 1 plus this, in a run that starts from another too.", "", "0")};
}

InitialState::InitialState(const config::Section& keys, const Mesh& mesh, const Model& model)
    : mesh_(mesh),
      model_(model),
      physics_(model.physics),
      perturbation_(keys, "perturbation", {.least = -1, .open_below = true}) {
    fields_.try_emplace(field::density, keys, "density", config::positive);
    fields_.try_emplace(field::velocity, keys, "velocity", config::Range{});
    fields_.try_emplace(field::electron_temperature, keys, "electron_temperature", config::positive);
    fields_.try_emplace(field::ion_temperature, keys,
                        keys.has("ion_temperature") ? "ion_temperature" : "electron_temperature", config::positive);
    if (physics_.currents && keys.has("potential"))
        fields_.try_emplace(field::potential, keys, "potential", config::Range{});
    if (physics_.induction) fields_.try_emplace(field::vector_potential, keys, "vector_potential", config::Range{});
    if (physics_.neutrals && !physics_.kinetic) fields_.try_emplace(field::neutral_density, keys, "neutral_density");
}

Variables InitialState::variables(const Cell& cell, int plane) const {
    return variables_at(cell.centre.r, cell.centre.z, mesh_.third_coordinate(plane), cell.level, cell.inside());
}

InitialState::FieldValues InitialState::from_formulas(int first, int last) const {
    FieldValues values(field::count + (physics_.induction ? 1 : 0),
                       std::vector<double>(static_cast<std::size_t>(last - first) * mesh_.planes, 0.0));
    for (int place = 0; place < std::ssize(values[0]); ++place) {
        const Variables at = variables(mesh_.cells[first + place / mesh_.planes], place % mesh_.planes);
        for (const auto& [which, setting] : fields_) {
            Variables own = at;
            if (which == field::vector_potential) own[6] = own[7] = at[6] + mesh_.plane_step / 2;  // on the link
            values[which][place] = setting(own);
        }
        const double te = values[field::electron_temperature][place];
        if (physics_.currents && !fields_.contains(field::potential))
            values[field::potential][place] = te * physics_.sheath_drop(values[field::ion_temperature][place], te);
    }
    complete(values, first, true);
    return values;
}

void InitialState::complete(FieldValues& values, int first, bool perturbs) const {
    const std::size_t size = values[field::density].size();
    const auto at = [&](std::size_t place) {
        return variables(mesh_.cells[first + place / mesh_.planes], static_cast<int>(place % mesh_.planes));
    };
    values.resize(model_.field_count());
    std::vector<int> densities{field::density};
    for (const Species& species : model_.species)
        for (int charge = 1; charge <= species.element().charge && physics_.is_mixed; ++charge) {
            const int own = model_.species.fields_of(species, charge);
            densities.push_back(own + field::density);
            if (!values[own + field::density].empty()) continue;
            for (const int which : {field::density, field::velocity, field::ion_temperature})
                values[own + which] = values[which];
            if (species.first_ion == 0) values[own + field::neutral_density] = values[field::neutral_density];
            for (std::size_t place = 0; place < size && species.first_ion > 0; ++place)
                values[own + field::density][place] *=
                    larger(charge == species.initial_charge ? (*species.fraction)(at(place)) : 0, Mixture::floor);
        }
    for (auto& field : values) field.resize(size, 0.0);
    for (std::size_t place = 0; place < size && perturbs; ++place) {
        const double factor = 1 + perturbation_(at(place));
        for (const int which : densities) values[which][place] *= factor;
    }
}

void InitialState::save_mesh(io::CheckpointWriter& checkpoint, const Grid& grid) {
    const auto& layout = grid.layout();
    std::vector<double> cells;
    for (int row = 0; row < layout.rows(); ++row) {
        const Cell& cell = grid.cell(row);
        cells.insert(cells.end(), {cell.centre.r, cell.centre.z, cell.level, cell.inside()});
    }
    grid.save(checkpoint, "cells", "", stored_values, cells);
    auto& numbers = checkpoint.manifest().numbers;
    numbers["mesh.cells"] = layout.total_rows();
    numbers["mesh.planes"] = layout.planes();
    numbers["mesh.is_torus"] = grid.mesh().is_torus ? 1 : 0;
}

InitialState::Parent InitialState::Parent::of(const io::CheckpointReader& checkpoint, bool is_torus) {
    if ((checkpoint.number("mesh.is_torus") == 1) != is_torus)
        throw InputError("{}: a slab and a tokamak cannot start from each other", checkpoint.path().string());
    const auto rows = static_cast<std::size_t>(checkpoint.number("mesh.cells"));
    const auto planes = static_cast<std::size_t>(checkpoint.number("mesh.planes"));
    const auto& keys = checkpoint.manifest().fixed_keys;
    Parent parent{std::vector<Cell>(rows), planes, is_torus ? std::stoul(keys.at("mesh.wedges")) : 1,
                  keys.at("model.currents") == "true"};
    checkpoint.read("cells", io::Box::rows(rows, 0, rows, stored_values), &parent.cells.front().r);
    parent.read = [&checkpoint, rows, planes](const std::string& name) {
        std::vector<double> values(checkpoint.has(name) ? rows * planes : 0);
        if (!values.empty()) checkpoint.read(name, io::Box::rows(rows, 0, rows, planes), values.data());
        return values;
    };
    return parent;
}

InitialState::Parent InitialState::Parent::of(const Grid& grid, const Model& model, Fields state) {
    const Mesh& mesh = grid.mesh();
    Parent parent{
        {}, static_cast<std::size_t>(mesh.planes), static_cast<std::size_t>(mesh.wedges), model.physics.currents, true};
    for (const auto& cell : mesh.cells)
        parent.cells.push_back({cell.centre.r, cell.centre.z, cell.level, cell.inside()});
    std::map<std::string, std::vector<double>> fields;
    for (const auto& [which, info] : model.stored_fields()) {
        std::vector<double> own(grid.layout().size());
        exec::download(own.data(), state[which].data, own.size() * sizeof(double));
        fields[info.name] = grid.on_all_ranks(own);
    }
    parent.read = [fields](const std::string& name) { return fields.at(name); };
    return parent;
}

InitialState::FieldValues InitialState::from_parent(const Parent& parent, int first, int last) const {
    const auto& stored = parent.cells;
    const std::size_t rows = stored.size();
    const std::size_t planes = parent.planes;
    // The plasma varies far faster across the surfaces than along them.
    const double per_level = mesh_.is_torus ? 10 * mesh_.wall->perimeter() : 0;
    std::vector<std::size_t> parents;
    // On a finer mesh the parents' values are stairs, whose edges would drive currents that no step can follow.
    const int refinement = mesh_.size() / static_cast<int>(rows);
    const int passes = refinement < 2 ? 0 : std::min(refinement, 1000);
    const int from = passes > 0 ? 0 : first;
    for (int n = from; n < (passes > 0 ? mesh_.size() : last); ++n) {
        const Cell& cell = mesh_.cells[n];
        const auto distance = [&](const StoredCell& other) {
            const Point offset = cell.centre - Point{other.r, other.z};
            const double across =
                per_level * (std::abs(cell.level - other.level) + std::abs(cell.inside() - other.inside));
            return dot(offset, offset) + across * std::min(across, 0.01 * per_level) / 100;
        };
        parents.push_back(std::ranges::min_element(stored, {}, distance) - stored.begin());
    }

    // By the angle, so that filaments stay along the field in a wedge of another size.
    const double planes_a_step = static_cast<double>(planes * parent.wedges) / (mesh_.planes * mesh_.wedges);
    FieldValues values(model_.field_count());
    for (const auto& [which, info] : model_.stored_fields()) {
        const auto old = parent.read(info.name);
        if (old.empty()) continue;
        values[which].assign(static_cast<std::size_t>(last - first) * mesh_.planes, 0);
        const bool is_of_currents = which == field::potential || which == field::vorticity || which == field::current;
        if (is_of_currents ? !physics_.currents : which == field::neutral_density && !physics_.neutrals) continue;
        for (int k = 0; k < mesh_.planes; ++k) {
            const double place = (k + 0.5) * planes_a_step - 0.5 + static_cast<double>(planes);
            const auto before = static_cast<std::size_t>(place);
            std::vector<double> plane;
            plane.reserve(parents.size());
            for (const std::size_t row : parents)
                plane.push_back(std::lerp(old[row * planes + before % planes],
                                          old[row * planes + (before + 1) % planes], place - std::floor(place)));
            for (int pass = 0; pass < passes; ++pass) plane = smoothed(mesh_, plane);
            for (int n = first; n < last; ++n) values[which][(n - first) * mesh_.planes + k] = plane[n - from];
        }
    }
    complete(values, first, !parent.is_perturbed);
    const bool lacks_potential = physics_.currents && !parent.has_potential;
    for (int place = 0; place < std::ssize(values[0]); ++place) {
        const double te = values[field::electron_temperature][place];
        if (lacks_potential)
            values[field::potential][place] = te * physics_.sheath_drop(values[field::ion_temperature][place], te);
    }
    return values;
}

}  // namespace flumen::edge
