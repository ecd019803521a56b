// A fixed coefficient, with the length damped toward walls (Mason and Thomson 1992).
#include <cmath>

#include "solvers/les/subgrid/model.hpp"

namespace flumen::les {
namespace {

class Smagorinsky : public SubgridModel {
public:
    Smagorinsky(config::Case& settings, Flow& flow, const Walls&)
        : flow_(flow),
          constant_(settings.table("subgrid").number("constant")),
          exponent_(settings.table("subgrid").number("damping_exponent")) {}

    double length(int face) const override {
        const Grid& grid = flow_.grid;
        const double distance = std::max(grid.dz / 2, flow_.wall_distance(face * grid.dz));
        return std::pow(
            std::pow(grid_width(grid), -exponent_) + std::pow(constant_ / (flow_.von_karman * distance), exponent_),
            -1 / exponent_);
    }

    void start() override { fill_coefficient(flow_, constant_ * constant_); }
    /// The constant may have been changed.
    void load(const std::map<std::string, double>&) override { start(); }

private:
    const Flow& flow_;
    double constant_;
    double exponent_;
};

const SubgridModels::Entry<Smagorinsky> smagorinsky{
    "smagorinsky",
    {{.path = "subgrid.constant", .help = "smagorinsky: Cs.", .fallback = "0.16", .range = config::positive},
     {.path = "subgrid.damping_exponent",
      .help = "smagorinsky: m of ℓ^-m = Δ^-m + (Cs/κd)^m, at a distance d from a wall.",
      .fallback = "2",
      .range = {0.1, 20}}}};

}  // namespace
}  // namespace flumen::les
