#include "solvers/edge/neutrals/atoms.hpp"

#include <algorithm>
#include <numeric>

namespace flumen::edge {

Atoms::Atoms(const Model& model, const Grid& its_grid, int number, const double* coefficients)
    : grid(its_grid), species(model.species[number]) {
    std::vector<Nozzle> nozzles;
    for (const Puff& puff : model.puffs) {
        if (puff.species != number) continue;
        puffs.push_back(&puff);
        nozzles.push_back(puff.nozzle);
    }
    if (!model.physics.kinetic) {
        fluid.emplace(number == 0 ? "neutrals" : species.name + ".neutrals", grid.layout(),
                      grid.stencil(linalg::StencilKind::diffusion), coefficients, model.solver("neutrals"), 0);
        return;
    }
    KineticOptions options = model.kinetic;
    options.seed = 64 * options.seed + number;
    if (!species.is_hydrogen()) options.wall_temperature = 0;
    FaceRules rules = model.face_rules();
    rules.wall = [shared = rules.wall, sticking = species.sticking()](const auto&... place) {
        auto wall = shared(place...);
        wall.albedo *= 1 - sticking;
        return wall;
    };
    kinetic.emplace(grid, rules, options, nozzles);
}

void Atoms::open_valves(const Stage& whole) {
    const Mesh& mesh = grid.mesh();
    const auto separatrix_density = [&] {
        const int row =
            grid.own_row(std::ranges::find_if(mesh.midplane, [](auto point) { return point.distance > 0; })->cell);
        std::vector<double> ring(mesh.planes, 0.0);
        if (row >= 0)
            exec::download(ring.data(), &whole.star[field::density](row * mesh.planes), ring.size() * sizeof(double));
        return grid.ranks().max(std::accumulate(ring.begin(), ring.end(), 0.0) / mesh.planes);
    };
    puff_rates.clear();
    puffed = 0;
    for (const Puff* puff : puffs) {
        double rate = puff->rate.at_time(whole.time);
        if (puff->held_density > 0)
            rate *= std::max(0.0, 1 + puff->gain * (1 - separatrix_density() / puff->held_density));
        puffed += rate;
        puff_rates.push_back(rate / (mesh.planes * mesh.wedges));
    }
}

void Atoms::advance(const Stage& stage, Values electrons, atomic::HydrogenRates rates, std::int64_t step) {
    if (kinetic) return kinetic->advance(stage, electrons, rates, puff_rates, step);
    std::vector<Puffing> own;
    for (std::size_t n = 0; n < puffs.size(); ++n)
        if (const int row = grid.own_row(puffs[n]->nozzle.cell); row >= 0) own.push_back({row, puff_rates[n]});
    diffuse_neutrals(stage, *fluid, own);
}

}  // namespace flumen::edge
