// f is interpolated linearly in the plane, from the nearest plane, and taken to the new velocities. It is then scaled
// to the density that is interpolated in the same way, because the velocity grids' errors would be false charge. For
// the same reason one species then makes the net charge the parent's.
#include "solvers/gk/parent.hpp"

#include <algorithm>
#include <map>

#include "solvers/gk/kinetics/initial.hpp"
#include "solvers/gk/velocity_transfer.hpp"

namespace flumen::gk {
namespace {

std::string key_of(const Species& species, const char* what) {
    return fmt::format("species.{}.{}", species.name, what);
}

class Parent {
public:
    explicit Parent(const io::CheckpointReader& checkpoint) : file_(checkpoint) {}

    double number(const std::string& name) const { return file_.number(name); }
    std::size_t size(const std::string& name) const { return static_cast<std::size_t>(number(name)); }

    std::size_t plane_near(double z) const {
        const double turns = (z - number("mesh.first_z")) / number("mesh.period");
        return static_cast<std::size_t>(std::lround((turns - std::floor(turns)) * number("mesh.planes"))) %
               size("mesh.planes");
    }

    /// One of the mesh's tables, for one plane.
    template <class Row>
    std::vector<Row> table_of(const std::string& name, std::size_t plane) const {
        const std::size_t table = number("mesh.is_symmetric") != 0 ? 0 : plane;
        std::vector<int> counts(4 * (table + 1));
        file_.read("mesh/counts", io::Box::rows(0, 0, table + 1, 4), counts.data());
        std::size_t first = 0;
        for (std::size_t k = 0; k < table; ++k) first += counts[4 * k];
        std::vector<Row> rows(counts[4 * table]);
        constexpr std::size_t bytes = sizeof(Row);
        file_.read(name, io::Box::rows(0, first, rows.size(), bytes / sizeof(int)),
                   reinterpret_cast<int*>(rows.data()));
        return rows;
    }

    /// For each point of `own`, the parent's active points around it.
    std::vector<std::vector<Share>> shares_for(const Plane& own, std::size_t plane) const {
        const auto sites = table_of<std::array<int, 2>>("mesh/sites", plane);
        const auto kinds = table_of<int>("mesh/kinds", plane);
        const auto sources = table_of<int>("mesh/sources", plane);
        std::map<std::array<int, 2>, int> numbers;
        for (std::size_t n = 0; n < sites.size(); ++n)
            if (const int point = kinds[n] == kind::image ? sources[n] : static_cast<int>(n);
                kinds[point] == kind::active)
                numbers[sites[n]] = point;

        const Point origin{number("mesh.origin_x"), number("mesh.origin_y")};
        const Point spacing{number("mesh.spacing_x"), number("mesh.spacing_y")};
        std::vector<std::vector<Share>> all(own.size());
        for (const int point : own.active) {
            // Rounded, so that a point that the parent has too takes its value bit for bit.
            const auto cells = [](double length, double cell) { return std::round(length / cell * 0x1p24) / 0x1p24; };
            const Point at{cells(own.places[point].x - origin.r, spacing.r),
                           cells(own.places[point].y - origin.z, spacing.z)};
            double total = 0;
            for (int corner = 0; corner < 4; ++corner) {
                const std::array site{static_cast<int>(std::floor(at.r)) + corner % 2,
                                      static_cast<int>(std::floor(at.z)) + corner / 2};
                const double weight = (1 - std::abs(at.r - site[0])) * (1 - std::abs(at.z - site[1]));
                if (const auto found = numbers.find(site); found != numbers.end() && weight > 0)
                    total += all[point].emplace_back(found->second, weight).weight;
            }
            for (Share& share : all[point]) share.weight /= total;
        }
        return all;
    }

    std::vector<double> read(const std::string& name, const std::vector<std::size_t>& start,
                             const std::vector<std::size_t>& count) const {
        const io::Box box{{}, start, count};
        std::vector<double> values(box.size());
        file_.read(name, box, values.data());
        return values;
    }

    /// Of one of the parent's species.
    VelocitySpace space_of(const Species& species, std::size_t block) const {
        const std::size_t row = block * size("species") + size(key_of(species, "index"));
        const std::size_t nodes = size("velocity.mu_points");
        const auto ends = read("grids", {row, 0}, {1, 4});
        const auto mu = read("mu", {row, 0}, {1, nodes});
        const auto weights = read("mu_weights", {row, 0}, {1, nodes});
        VelocitySpace space{
            {{.mass = species.mass, .most_v = ends[0], .dv = ends[1], .most_mu = ends[2], .thermal_speed = ends[3]},
             {}},
            {static_cast<int>(number("velocity.hermite")), static_cast<int>(number("velocity.laguerre"))}};
        for (std::size_t k = 0; k < nodes; ++k) space.grid.mu.push_back({.mu = mu[k], .weight = weights[k]});
        return space;
    }

    /// Replaces what the parent covers in `rows`, which are this rank's [mu][point][v] of one species and plane.
    void interpolate(const Species& species, const PhaseView& phase, const Plane& own, std::size_t plane,
                     const std::vector<std::vector<Share>>& shares, std::vector<double>& rows) const {
        const std::size_t lanes = size("velocity.v_points");
        const auto row_of = [&](int k, std::size_t point) {
            return &rows[(k * shares.size() + point) * phase.v.count];
        };
        for (std::size_t point = 0; point < shares.size(); ++point)
            for (int k = 0; k < phase.mu.count && !shares[point].empty(); ++k)
                std::fill_n(row_of(k, point), phase.v.count, 0.0);
        const auto blocks = table_of<int>("mesh/blocks", plane);
        std::vector<VelocityTransfer> transfers;  // [the parent's block][own block]
        for (std::size_t block = 0; block < size("mesh.blocks"); ++block)
            for (const VelocityGrid& grid : species.grids)
                transfers.emplace_back(space_of(species, block), VelocitySpace{grid, phase.spectrum}, phase.v,
                                       phase.mu);
        for (std::size_t layer = 0; layer < size("velocity.mu_points"); ++layer) {
            if (std::ranges::none_of(transfers, [&](const auto& one) { return one.needs(layer); })) continue;
            const auto stored =
                read("f", {size(key_of(species, "index")), layer, plane, 0, 0}, {1, 1, 1, size("mesh.stride"), lanes});
            for (std::size_t point = 0; point < shares.size(); ++point)
                for (const Share& share : shares[point])
                    transfers[blocks[share.index] * species.grids.size() + own.blocks[point]].add(
                        layer, &stored[share.index * lanes], share.weight, own.metrics[point].field, row_of(0, point),
                        shares.size() * phase.v.count);
        }
    }

private:
    const io::CheckpointReader& file_;
};

/// The species without a density of its own or, failing that, the most negative.
int neutraliser_of(const Model& model) {
    const auto rank = [](const Species& one) {
        return std::pair(one.density || one.start == Species::Start::formula, one.charge);
    };
    return static_cast<int>(std::ranges::min_element(model.species, {}, rank) - model.species.begin());
}

/// `wanted` has each species' density, or zero to keep it, and then the charge over the background's.
void scale_to(Plasma& plasma, const Model& model, std::vector<double> wanted, const std::vector<bool>& is_covered) {
    plasma.find_moments();
    const Stage& stage = plasma.stage();
    const std::size_t size = stage.mesh.size();
    const int species = stage.phase.all_species;
    const int neutraliser = neutraliser_of(model);
    std::vector<double> found((species + 1) * size);
    for (int s = 0; s <= species; ++s)
        exec::download(&found[s * size],
                       s < species ? stage.moments(s, moment::density) : plasma.fields().background_charge(),
                       size * sizeof(double));
    for (std::size_t n = 0; n < size; ++n) {
        double missing = wanted[species * size + n] + found[species * size + n];
        for (int s = 0; s < species; ++s) {
            double& density = wanted[s * size + n];
            if (density == 0) density = found[s * size + n];
            missing -= model.species[s].charge * density;
        }
        if (model.solves_potential && is_covered[n])
            wanted[neutraliser * size + n] += missing / model.species[neutraliser].charge;
        for (int s = 0; s < species; ++s) {
            const double factor = wanted[s * size + n] / found[s * size + n];
            wanted[s * size + n] = std::abs(factor - 1) > 1e-14 ? factor : 1;  // round-off changes no bit
        }
    }
    exec::Array<double> factors;
    factors.upload(wanted);
    scale_rows(stage, stage.mesh.active, {factors.data(), stage.mesh.size(), 1}, plasma.f());
    exec::synchronize();
}

void take_atoms(const std::vector<double>& stored, const std::vector<std::vector<Share>>& shares, double* target) {
    std::vector<double> atoms(shares.size());
    exec::download(atoms.data(), target, atoms.size() * sizeof(double));
    for (std::size_t point = 0; point < shares.size(); ++point) {
        if (!shares[point].empty()) atoms[point] = 0;
        for (const Share& share : shares[point]) atoms[point] += share.weight * stored[share.index];
    }
    exec::upload(target, atoms.data(), atoms.size() * sizeof(double));
}

}  // namespace

void save_for_children(io::CheckpointWriter& checkpoint, const Plasma& plasma, const Model& model, const Mesh& mesh) {
    const Geometry& geometry = mesh.geometry();
    auto& numbers = checkpoint.manifest().numbers;
    numbers.insert({{"mesh.origin_x", geometry.lattice.origin.r},
                    {"mesh.origin_y", geometry.lattice.origin.z},
                    {"mesh.spacing_x", geometry.lattice.spacing.r},
                    {"mesh.spacing_y", geometry.lattice.spacing.z},
                    {"mesh.first_z", geometry.first_z},
                    {"mesh.period", geometry.period},
                    {"mesh.planes", geometry.planes},
                    {"mesh.is_symmetric", geometry.is_symmetric},
                    {"mesh.stride", mesh.view().stride},
                    {"mesh.blocks", geometry.blocks()},
                    {"velocity.hermite", model.spectrum.hermite},
                    {"velocity.laguerre", model.spectrum.laguerre},
                    {"velocity.v_points", model.v_points},
                    {"velocity.mu_points", model.mu_points}});
    const std::size_t species = model.species.size();
    const std::size_t size = mesh.view().size();
    std::vector<double> densities((species + 1) * size);
    double* charge = &densities[species * size];
    exec::download(charge, plasma.fields().background_charge(), size * sizeof(double));
    for (std::size_t n = 0; n < size; ++n) charge[n] = -charge[n];
    for (std::size_t s = 0; s < species; ++s) {
        const Species& one = model.species[s];
        numbers.insert(
            {{key_of(one, "index"), s}, {key_of(one, "mass"), one.mass}, {key_of(one, "charge"), one.charge}});
        exec::download(&densities[s * size], plasma.stage().moments(static_cast<int>(s), moment::density),
                       size * sizeof(double));
        for (std::size_t n = 0; n < size; ++n) charge[n] += one.charge * densities[s * size + n];
    }
    numbers["species"] = static_cast<double>(species);
    std::vector<double> ends;
    std::vector<double> nodes;
    std::vector<double> weights;
    for (const auto& [view, mu] : model.grids()) {
        ends.insert(ends.end(), {view.most_v, view.dv, view.most_mu, view.thermal_speed});
        for (const MuNode& node : mu) {
            nodes.push_back(node.mu);
            weights.push_back(node.weight);
        }
    }
    const std::size_t grids = species * geometry.blocks();
    const auto write = [&](const char* name, const char* unit, const std::vector<double>& values) {
        checkpoint.write(name, unit,
                         io::Box::rows(grids, 0, mesh.split().ranks().is_root() ? grids : 0, values.size() / grids),
                         values.data());
    };
    write("grids", "by block and species: v_max, dv, mu_max, and the thermal speed or that of tau", ends);
    write("mu", "T0/B0", nodes);
    write("mu_weights", "T0/B0", weights);
    checkpoint.write("densities", "n0: of each species, and then the charge less the background's",
                     mesh.box(species + 1, true), densities.data());
}

void take_from_parent(const io::CheckpointReader& checkpoint, Plasma& plasma, const Model& model, const Mesh& mesh) {
    const Parent parent(checkpoint);
    const Stage& stage = plasma.stage();
    const std::size_t size = stage.mesh.size();
    std::vector<int> taken;
    for (int s = 0; s < stage.phase.all_species; ++s) {
        const Species& one = model.species[s];
        if (!checkpoint.manifest().numbers.contains(key_of(one, "index"))) continue;
        if (parent.number(key_of(one, "mass")) != one.mass || parent.number(key_of(one, "charge")) != one.charge)
            one.keys.refuse("name", fmt::format("is that of a species with another mass or charge in {}",
                                                checkpoint.path().string()));
        taken.push_back(s);
    }
    if (taken.empty())
        throw InputError("{}: has no species with the name of one of this case", checkpoint.path().string());

    const int species = stage.phase.all_species;
    std::vector<double> wanted((species + 1) * size);  // the parent's densities and charge
    std::vector<bool> is_covered(size);
    for (int k = 0; k < stage.mesh.planes; ++k) {
        const std::size_t plane = parent.plane_near(stage.mesh.z(k));
        const auto shares = parent.shares_for(mesh.plane(k), plane);
        const auto take_density = [&](std::size_t from, int to) {
            const auto density = parent.read("densities", {from, plane, 0}, {1, 1, parent.size("mesh.stride")});
            for (std::size_t point = 0; point < shares.size(); ++point)
                for (const Share& share : shares[point]) {
                    wanted[to * size + k * stage.mesh.stride + point] += share.weight * density[share.index];
                    is_covered[k * stage.mesh.stride + point] = true;
                }
        };
        take_density(parent.size("species"), species);
        const std::size_t layer_size = shares.size() * stage.phase.v.count;
        std::vector<double> rows(layer_size * stage.phase.mu.count);
        if (plasma.neutrals() != nullptr && checkpoint.has("neutrals"))
            take_atoms(parent.read("neutrals", {0, plane, 0}, {1, 1, parent.size("mesh.stride")}), shares,
                       plasma.neutrals()->density() + k * stage.mesh.stride);
        for (const int s : taken) {
            const Species& one = model.species[s];
            take_density(parent.size(key_of(one, "index")), s);
            if (!stage.phase.species.holds(s)) continue;
            double* f = plasma.f() + stage.row(stage.phase.layer(s, stage.phase.mu.first), k * stage.mesh.stride);
            for (int node = 0; node < stage.phase.mu.count; ++node)
                exec::download(&rows[node * layer_size], f + node * stage.layer_size(), layer_size * sizeof(double));
            parent.interpolate(one, stage.phase, mesh.plane(k), plane, shares, rows);
            for (int node = 0; node < stage.phase.mu.count; ++node)
                exec::upload(f + node * stage.layer_size(), &rows[node * layer_size], layer_size * sizeof(double));
        }
    }
    if (!mesh.split().ranks().any(std::ranges::count(is_covered, true) > 0))
        throw InputError("{}: its mesh covers no point of this case's", checkpoint.path().string());
    scale_to(plasma, model, wanted, is_covered);
}

}  // namespace flumen::gk
