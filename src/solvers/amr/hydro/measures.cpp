#include "solvers/amr/hydro/measures.hpp"

#include "exec/algorithms.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/keys.hpp"
#include "solvers/amr/mesh/locate.hpp"

namespace flumen::amr {
namespace {

FLUMEN_KERNEL double rate_of(const GasView& gas, const Cell& cell) {
    return gas.signal_rate(cell.index, gas.primitive(cell.index), cell.inverse_lengths());
}

/// The index of the cell that holds a point, or -1 if another rank has it.
FLUMEN_KERNEL int cell_at(const TreeView& tree, const MeshView& mesh, const Real3& point) {
    const Int3 finest = finest_cell_at(tree.geometry, point);
    const int leaf = leaf_around(tree, finest);
    return leaf < 0 ? -1 : mesh.cell(leaf, cell_around(tree.geometry, finest, tree.leaves[leaf].key.level));
}

}  // namespace

double largest_of_leaves(const Mesh& mesh, const exec::Array<double>& rates) {
    if (mesh.geometry().local_levels == 0) return mesh.ranks().max(exec::largest(rates));
    static exec::Array<double> storage;
    storage.resize(rates.size());
    double* scaled = storage.data();
    const double* rate = rates.data();
    const MeshView view = mesh.view();
    exec::for_each("hydro.scale_rates", rates.count(), [=] FLUMEN_DEVICE(int leaf) {
        scaled[leaf] = rate[leaf] * view.geometry.step_share(view.leaves[leaf].key.level);
    });
    return mesh.ranks().max(exec::largest(storage));
}

double largest_rate(const Mesh& mesh, const GasView& gas, bool fresh_only) {
    static exec::Array<double> rates;
    rates.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
    const Leaf* leaves = mesh.view().leaves;
    raise_to_largest(
        "hydro.rate", mesh, rates.data(), [=] FLUMEN_DEVICE(const Cell& cell) { return rate_of(gas, cell); },
        [=] FLUMEN_DEVICE(int leaf) { return !fresh_only || leaves[leaf].fresh != 0; });
    return largest_of_leaves(mesh, rates);
}

std::string describe_fastest_cell(const Mesh& mesh, const GasView& gas, double rate) {
    const FoundCell found = find_cell("hydro.find_fastest", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        return rate_of(gas, cell) * cell.mesh.geometry.step_share(cell.key.level) >= 0.999 * rate;
    });
    std::string text;
    if (found.index >= 0) {
        std::vector<double> values(static_cast<std::size_t>(gas.fields.count));
        for (int n = 0; n < gas.fields.count; ++n)
            exec::download(&values[n], &gas.fields(n, found.index), sizeof(double));
        GasView copy = gas;
        copy.fields = {values.data(), 1, gas.fields.count};
        const Primitive w = copy.primitive(0);
        text = fmt::format("at {}, where density = {:.6g}, pressure = {:.6g} and speed = {:.6g}\n",
                           format_point(found.position, mesh.geometry().dimensions), w.density(), w.pressure(),
                           std::sqrt(w.speed_squared()));
    }
    text = mesh.ranks().broadcast(mesh.ranks().join_on_root(text));
    return text.substr(0, text.find('\n'));
}

std::vector<std::string> integral_names(const GasModel& model) {
    std::vector<std::string> names{"mass", "momentum_x", "momentum_y", "momentum_z", "energy", "kinetic_energy"};
    if (model.is_shell) names.emplace_back("angular_momentum");
    if (model.has_field()) names.emplace_back("magnetic_energy");
    if (model.gravity.exists()) names.emplace_back("potential_energy");
    for (const auto& scalar : model.scalars) names.push_back(scalar + "_mass");

    return names;
}

std::vector<double> integrals(const Mesh& mesh, const GasView& gas) {
    auto sums = sum_cells<6>("series.gas", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const Conserved u = gas.conserved(cell.index);
        const double kinetic = 0.5 * (u[1] * u[1] + u[2] * u[2] + u[3] * u[3]) * exec::reciprocal(u[0]);
        const double volume = cell.volume();
        return Vec<double, 6>{u[0] * volume,
                              u[1] * volume,
                              u[2] * volume,
                              u[3] * volume,
                              gas.fields(field::energy, cell.index) * volume,
                              kinetic * volume};
    });
    if (mesh.geometry().is_shell)
        sums.push_back(sum_cells<1>("series.spin", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            return Vec<double, 1>{gas.fields(field::momentum + 2, cell.index) *
                                  ShellCell(cell.mesh.geometry, cell.key, cell.at()).volume(true)};
        })[0]);
    if (gas.has_field())
        sums.push_back(sum_cells<1>("series.magnetic", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            return Vec<double, 1>{gas.magnetic_energy(cell.index) * cell.volume()};
        })[0]);
    if (gas.strata.exist())
        sums.push_back(sum_cells<1>("series.potential", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            const double potential = gas.strata.at(cell.mesh.geometry, cell.key, cell.at()).potential;
            return Vec<double, 1>{gas.fields(field::density, cell.index) * potential * cell.volume()};
        })[0]);
    for (int scalar = gas.first_scalar(); scalar < gas.fields.count; ++scalar)
        sums.push_back(sum_cells<1>("series.scalar", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            return Vec<double, 1>{gas.fields(scalar, cell.index) * cell.volume()};
        })[0]);
    return sums;
}

double total(const Mesh& mesh, const double* density) {
    return sum_cells<1>("series.own", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        return Vec<double, 1>{density[cell.index] * cell.volume()};
    })[0];
}

std::array<double, 2> extremes(const Mesh& mesh, const double* values) {
    static exec::Array<double> by_leaf;
    std::array<double, 2> found{};
    for (const int side : {0, 1}) {
        by_leaf.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
        raise_to_largest("series.extremes", mesh, by_leaf.data(), [=] FLUMEN_DEVICE(const Cell& cell) {
            return side == 0 ? 1 / values[cell.index] : values[cell.index];
        });
        found[side] = mesh.ranks().max(exec::largest(by_leaf));
    }
    return {1 / found[0], found[1]};
}

void find_temperature(const Mesh& mesh, const GasModel& model, const GasView& gas, double kelvin, int own_field) {
    const double atoms = model.atoms_per_mass();
    const double electrons = model.has_radiation ? model.hydrogen_fraction : 0;  // for each unit of the last scalar
    foreach_cell("output.temperature", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const Primitive w = gas.primitive(cell.index);
        gas.own(own_field, cell.index) =
            kelvin * w.pressure() / (atoms * w.density() + electrons * gas.fields(gas.fields.count - 1, cell.index));
    });
}

std::vector<double> background_integrals(const Mesh& mesh, const GasView& gas) {
    return sum_cells<2>("series.background", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const Stratum stratum = gas.strata.at(cell.mesh.geometry, cell.key, cell.at());
        return Vec<double, 2>{stratum.density * cell.volume(),
                              stratum.pressure * gas.gas.energy_per_pressure * cell.volume()};
    });
}

std::vector<double> sample(const Mesh& mesh, const GasView& gas, const std::vector<Real3>& points) {
    if (points.empty()) return {};
    static exec::Array<Real3> places;
    static exec::Array<double> found;
    const int width = gas.first_shown_own() + gas.own.count;
    places.upload(points);
    found.resize(points.size() * width);
    const Real3* place = places.data();
    double* values = found.data();
    const TreeView tree = mesh.tree().view();
    const MeshView view = mesh.view();
    exec::for_each("series.probes", places.count(), [=] FLUMEN_DEVICE(int probe) {
        const int cell = cell_at(tree, view, place[probe]);
        for (int n = 0; n < width; ++n) values[probe * width + n] = cell >= 0 ? gas.shown(n, cell) : -exec::infinity;
    });
    auto all = found.download();
    mesh.ranks().max_each(all);
    return all;
}

}  // namespace flumen::amr
