#include "solvers/les/subgrid/model.hpp"

#include "solvers/les/mesh/loops.hpp"

namespace flumen::les {

std::vector<config::Key> subgrid_keys() {
    using config::Type;
    auto models = SubgridModels::names();
    models.insert(models.begin(), "none");
    std::vector<config::Key> keys{
        {.path = "subgrid.model",
         .type = Type::choice,
         .help = "With none, the run is a DNS.",
         .fallback = "\"lagrangian_scale_dependent\"",
         .choices = models,
         .fixed = true},
        {.path = "subgrid.filter",
         .type = Type::choice,
         .help = "The test filter of the dynamic models and of the log law.",
         .fallback = "\"cutoff\"",
         .choices = {"cutoff", "gaussian", "box"}},
    };
    std::ranges::copy(SubgridModels::keys(), std::back_inserter(keys));
    return keys;
}

double grid_width(const Grid& grid) { return std::cbrt(grid.dx * grid.dy * grid.dz); }

void fill_coefficient(const Flow& flow, double value) {
    const Sites coefficient = flow.sites(flow.coefficient);
    for_each_site("subgrid.fill", flow.grid, flow.grid.slab.widened(0, 1),
                  [=] FLUMEN_DEVICE(int k, const Site& site) { coefficient(k, site.index) = value; });
}

}  // namespace flumen::les
