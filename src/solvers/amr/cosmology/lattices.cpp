#include "solvers/amr/cosmology/lattices.hpp"

#include <map>

#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/host_copy.hpp"
#include "solvers/amr/mesh/keys.hpp"

namespace flumen::amr {
namespace {

bool covers(const Lattice& lattice, int axis, int cell) {
    return cell >= lattice.first[axis] && cell < lattice.first[axis] + lattice.size[axis];
}

std::size_t place_in_plane(const Lattice& lattice, int x, int y) {
    return static_cast<std::size_t>(y - lattice.first[1]) * lattice.size[0] + (x - lattice.first[0]);
}

/// The fields come with the density and the velocity. All gas lies on one adiabat.
void complete_gas(const Mesh& mesh, const GasView& gas, double entropy, exec::FormulaView scalars) {
    foreach_cell("initial.lattices", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const int i = cell.index;
        const double density = gas.fields(field::density, i);
        const auto variables = initial_variables(cell.mesh.geometry, gas.strata, cell.key, cell.at());
        for (int n = gas.first_scalar(); n < gas.fields.count; ++n)
            gas.fields(n, i) = density * scalars(n - gas.first_scalar(), variables.items);
        gas.set(i, {{density, gas.fields(1, i), gas.fields(2, i), gas.fields(3, i),
                     entropy * std::pow(density, gas.gas.gamma)}});
    });
}

}  // namespace

LatticeState::LatticeState(config::Case& settings, const GasModel& model)
    : model_(model), geometry_(read_geometry(settings.table("mesh"))), field_(settings.table("initial"), model) {
    const auto initial = settings.table("initial");
    if (!model.cosmology) initial.refuse("kind", "needs a [cosmology] with omega_matter");
    if (model.dimensions != 3) initial.refuse("kind", "needs a 3D mesh");
    if (!model.has_gas) return;
    // Compton scattering holds the gas at the background's temperature until a = 1/137 or so.
    initial.set_default("temperature", fmt::format("{:.6g}", cgs::background_temperature /
                                                                 (cosmology().start * (1 + 137 * cosmology().start))));
    temperature_ = initial.number("temperature");
    for (const auto& [table, key] : model.initial_scalars(settings)) scalars_.add(table.field(key));
}

double LatticeState::velocity_per_displacement() const {
    const double a = cosmology().start;
    return a * a * cosmology().rate(a) * cosmology().growth_rate(a);
}

std::vector<std::vector<double>> LatticeState::sample_gas(const std::vector<BlockKey>& keys) const {
    const int block = geometry_.block();
    const double mean = cosmology().baryons / cosmology().matter;
    std::vector values(4, std::vector<double>(keys.size() * geometry_.block_cells()));
    for (int level = 0; level < std::ssize(lattices()); ++level) {
        const Lattice& lattice = lattices()[level];
        std::map<int, std::vector<std::size_t>> layers;  // of cells, that lie in each plane
        for (std::size_t layer = 0; layer < keys.size() * block; ++layer)
            if (const BlockKey& key = keys[layer / block]; key.level >= level)
                if (const int z = (key.at[2] * block + static_cast<int>(layer % block)) >> (key.level - level);
                    covers(lattice, 2, z))
                    layers[z].push_back(layer);
        for (const auto& [z, in_plane] : layers)
            for (int n = 0; n < 4; ++n) {
                const auto given = plane(level, n == 0 ? Quantity::overdensity : Quantity::gas_velocity,
                                         std::max(n - 1, 0), z - lattice.first[2]);
                for (const std::size_t layer : in_plane)
                    for (int cell = 0; cell < block * block; ++cell) {
                        const BlockKey& key = keys[layer / block];
                        const int x = (key.at[0] * block + cell % block) >> (key.level - level);
                        const int y = (key.at[1] * block + cell / block) >> (key.level - level);
                        if (!covers(lattice, 0, x) || !covers(lattice, 1, y)) continue;
                        const double value = given[place_in_plane(lattice, x, y)];
                        values[n][layer * block * block + cell] = n == 0 ? mean * (1 + value) : value;
                    }
            }
    }
    return values;
}

void LatticeState::set(const Mesh& mesh, const GasView& gas) const {
    if (!gas.exists()) return;
    field_.set(mesh, gas);
    std::vector<std::vector<double>> values;
    mesh.ranks().together([&] { values = sample_gas(download_keys(mesh)); });
    for (int n = 0; n < 4; ++n) upload_cells(mesh, values[n].data(), &gas.fields(n, 0));
    const double mean = cosmology().baryons / cosmology().matter;
    const double pressure =
        mean * temperature_ * model_.atoms_per_mass() / cosmology().scales(cosmology().start).kelvin();
    complete_gas(mesh, gas, pressure / std::pow(mean, gas.gas.gamma), scalars_.view());
}

std::vector<char> LatticeState::holders(int level, int z) const {
    const Lattice& lattice = lattices()[level];
    std::vector<char> found(static_cast<std::size_t>(lattice.size[0]) * lattice.size[1], 1);
    const bool has_finer = level + 1 < std::ssize(lattices());
    const auto above = level > 0 ? holders(level - 1, z >> 1) : std::vector<char>();
    const auto refined = has_finer ? plane(level, Quantity::refined, 0, z - lattice.first[2]) : std::vector<double>();
    const auto finer_covers = [&](int axis, int cell) {
        return covers(lattices()[level + 1], axis, 2 * cell) && covers(lattices()[level + 1], axis, 2 * cell + 1);
    };
    for (int y = lattice.first[1]; covers(lattice, 1, y); ++y)
        for (int x = lattice.first[0]; covers(lattice, 0, x); ++x) {
            const std::size_t place = place_in_plane(lattice, x, y);
            if (level > 0 && above[place_in_plane(lattices()[level - 1], x >> 1, y >> 1)] != 2)
                found[place] = 0;
            else if (has_finer && refined[place] > 0 && finer_covers(0, x) && finer_covers(1, y) && finer_covers(2, z))
                found[place] = 2;
        }
    return found;
}

std::vector<double> LatticeState::dark_matter(const comm::Communicator& ranks) const {
    std::vector<double> rows;
    ranks.together([&] {
        double first_id = 0;
        for (int level = 0; level < std::ssize(lattices()); ++level) {
            const Lattice& lattice = lattices()[level];
            const double mass = geometry_.cell_volume(level) * (1 - cosmology().baryons / cosmology().matter);
            const auto [first, count] = share_of(lattice.size[2], ranks.rank(), ranks.size());
            for (int z = static_cast<int>(first); z < first + count; ++z) {
                const auto held = holders(level, lattice.first[2] + z);
                std::array<std::vector<double>, 6> given;
                for (int n = 0; n < 6; ++n)
                    given[n] = plane(level, n < 3 ? Quantity::displacement : Quantity::velocity, n % 3, z);
                for (std::size_t place = 0; place < held.size(); ++place) {
                    if (held[place] != 1) continue;
                    const Real3 centre =
                        geometry_.position({{}, level}, {lattice.first[0] + static_cast<int>(place % lattice.size[0]),
                                                         lattice.first[1] + static_cast<int>(place / lattice.size[0]),
                                                         lattice.first[2] + z});
                    for (int n = 0; n < 6; ++n) rows.push_back(given[n][place] + (n < 3 ? centre[n] : 0));
                    rows.insert(rows.end(), {mass, first_id + static_cast<double>(z * held.size() + place)});
                }
            }
            first_id += static_cast<double>(lattice.size[0]) * lattice.size[1] * lattice.size[2];
        }
    });
    return rows;
}

}  // namespace flumen::amr
