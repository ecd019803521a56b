// f is interpolated linearly in the plane, in v and in mu, from the nearest plane. It is then scaled to the density
// that is interpolated in the same way, because the velocity grids' errors would be false charge. For the same reason
// one species then makes the net charge the parent's.
#include "solvers/gk/parent.hpp"

#include <algorithm>
#include <map>

#include "solvers/gk/kinetics/initial.hpp"

namespace flumen::gk {
namespace {

struct Share {
    int index;
    double weight;
};

/// None beyond the last cell, whose edge is `end`.
std::vector<Share> shares_at(const std::vector<double>& nodes, double at, double end) {
    if (std::abs(at) > end) return {};
    const int above = static_cast<int>(std::ranges::lower_bound(nodes, at) - nodes.begin());
    if (above == std::ssize(nodes)) return {{above - 1, 1}};
    if (above == 0 || nodes[above] == at) return {{above, 1}};
    const double weight = (at - nodes[above - 1]) / (nodes[above] - nodes[above - 1]);
    return {{above - 1, 1 - weight}, {above, weight}};
}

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

    /// For each point of `own`, the parent's active points around it.
    std::vector<std::vector<Share>> shares_for(const Plane& own, std::size_t plane) const {
        const std::size_t table = number("mesh.is_symmetric") != 0 ? 0 : plane;
        std::vector<int> counts(4 * (table + 1));
        file_.read("mesh/counts", io::Box::rows(0, 0, table + 1, 4), counts.data());
        std::size_t first = 0;
        for (std::size_t k = 0; k < table; ++k) first += counts[4 * k];
        std::vector<std::array<int, 2>> sites(counts[4 * table]);
        std::vector<int> kinds(sites.size());
        std::vector<int> sources(sites.size());
        file_.read("mesh/sites", io::Box::rows(0, first, sites.size(), 2), sites.front().data());
        file_.read("mesh/kinds", io::Box::rows(0, first, sites.size(), 1), kinds.data());
        file_.read("mesh/sources", io::Box::rows(0, first, sites.size(), 1), sources.data());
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

    /// Replaces the rows of one layer of one plane.
    void interpolate(const Species& species, double mu, Range v, std::size_t plane,
                     const std::vector<std::vector<Share>>& shares, std::vector<double>& rows) const {
        const std::size_t index = size(key_of(species, "index"));
        const std::size_t lanes = size("velocity.v_points");
        const SpeciesView kind{.most_v = number(key_of(species, "v_max")),
                               .dv = 2 * number(key_of(species, "v_max")) / static_cast<double>(lanes)};
        std::vector<double> speeds(lanes);
        for (std::size_t j = 0; j < lanes; ++j) speeds[j] = kind.v(static_cast<int>(j));
        const auto nodes = read("mu", {index, 0}, {1, size("velocity.mu_points")});
        for (std::size_t point = 0; point < shares.size(); ++point)
            if (!shares[point].empty()) std::fill_n(&rows[point * v.count], v.count, 0.0);
        for (const Share& in_mu : shares_at(nodes, mu, std::max(nodes.back(), number(key_of(species, "mu_max"))))) {
            const auto stored = read("f", {index, static_cast<std::size_t>(in_mu.index), plane, 0, 0},
                                     {1, 1, 1, size("mesh.stride"), lanes});
            for (int lane = 0; lane < v.count; ++lane)
                for (const Share& in_v : shares_at(speeds, species.view.v(v.first + lane), kind.most_v))
                    for (std::size_t point = 0; point < shares.size(); ++point)
                        for (const Share& in_plane : shares[point])
                            rows[point * v.count + lane] += in_mu.weight * in_v.weight * in_plane.weight *
                                                            stored[in_plane.index * lanes + in_v.index];
        }
    }

private:
    const io::CheckpointReader& file_;
};

/// The species without a density of its own or, failing that, the most negative.
int neutraliser_of(const Model& model) {
    const auto rank = [](const Species& one) {
        return std::pair(one.density || one.start == Species::Start::formula, one.view.charge);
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
            missing -= model.species[s].view.charge * density;
        }
        if (model.solves_potential && is_covered[n])
            wanted[neutraliser * size + n] += missing / model.species[neutraliser].view.charge;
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
                    {"velocity.v_points", model.v_points},
                    {"velocity.mu_points", model.mu_points}});
    const std::size_t species = model.species.size();
    const std::size_t size = mesh.view().size();
    std::vector<double> nodes;
    std::vector<double> densities((species + 1) * size);
    double* charge = &densities[species * size];
    exec::download(charge, plasma.fields().background_charge(), size * sizeof(double));
    for (std::size_t n = 0; n < size; ++n) charge[n] = -charge[n];
    for (std::size_t s = 0; s < species; ++s) {
        const Species& one = model.species[s];
        numbers.insert({{key_of(one, "index"), s},
                        {key_of(one, "mass"), one.view.mass},
                        {key_of(one, "charge"), one.view.charge},
                        {key_of(one, "v_max"), one.view.most_v},
                        {key_of(one, "mu_max"), one.view.most_mu}});
        for (const MuNode& node : one.mu) nodes.push_back(node.mu);
        exec::download(&densities[s * size], plasma.stage().moments(static_cast<int>(s), moment::density),
                       size * sizeof(double));
        for (std::size_t n = 0; n < size; ++n) charge[n] += one.view.charge * densities[s * size + n];
    }
    numbers["species"] = static_cast<double>(species);
    checkpoint.write("mu", "T0/B0",
                     io::Box::rows(species, 0, mesh.split().ranks().is_root() ? species : 0, model.mu_points),
                     nodes.data());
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
        if (parent.number(key_of(one, "mass")) != one.view.mass ||
            parent.number(key_of(one, "charge")) != one.view.charge)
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
        std::vector<double> rows(shares.size() * stage.phase.v.count);
        for (const int s : taken) {
            const Species& one = model.species[s];
            take_density(parent.size(key_of(one, "index")), s);
            for (int node = stage.phase.mu.first; stage.phase.species.holds(s) && node < stage.phase.mu.end(); ++node) {
                double* f = plasma.f() + stage.row(stage.phase.layer(s, node), k * stage.mesh.stride);
                exec::download(rows.data(), f, rows.size() * sizeof(double));
                parent.interpolate(one, one.mu[node].mu, stage.phase.v, plane, shares, rows);
                exec::upload(f, rows.data(), rows.size() * sizeof(double));
            }
        }
    }
    if (!mesh.split().ranks().any(std::ranges::count(is_covered, true) > 0))
        throw InputError("{}: its mesh covers no point of this case's", checkpoint.path().string());
    scale_to(plasma, model, wanted, is_covered);
}

}  // namespace flumen::gk
