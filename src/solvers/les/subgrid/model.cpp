#include "solvers/les/subgrid/model.hpp"

#include "solvers/les/mesh/loops.hpp"
#include "solvers/les/solid/shape.hpp"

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

void shield_solids(const Flow& flow, const DampedLength& length) {
    const Grid grid = flow.grid;
    const Sites coefficient = flow.sites(flow.coefficient), distances = flow.sites(flow.solids.distance[1]);
    const double roughness = flow.solids.roughness;
    const double bottom = flow.bottom.is_wall() ? 0 : -exec::infinity,
                 top = flow.top.is_wall() ? grid.lz : exec::infinity;
    for_each_site("subgrid.solids", grid, grid.slab.widened(0, 1).within(flow.solids.planes),
                  [=] FLUMEN_DEVICE(int k, const Site& site) {
                      const double distance = distances(k, site.index);
                      const double from_end = larger(grid.dz / 2, smaller(k * grid.dz - bottom, top - k * grid.dz));
                      if (distance <= 0) {
                          coefficient(k, site.index) = 0;
                      } else if (length.width > 0 && distance < smaller(from_end, (Shape::reach - 0.5) * grid.dx)) {
                          const double ratio = length(distance + roughness) / length(from_end);
                          coefficient(k, site.index) *= ratio * ratio;
                      }
                  });
}

}  // namespace flumen::les
