// A fixed coefficient, with the length damped toward walls .
#include <cmath>

#include "solvers/les/subgrid/model.hpp"

namespace flumen::les {
namespace {

class Smagorinsky : public SubgridModel {
public:
    Smagorinsky(config::Case& settings, Flow& flow, const Walls&)
        : flow_(flow),
          length_{grid_width(flow.grid), settings.table("subgrid").number("constant"),
                  settings.table("subgrid").number("damping_exponent"), flow.von_karman} {}

    double length(int face) const override {
        return length_(std::max(flow_.grid.dz / 2, flow_.wall_distance(face * flow_.grid.dz)));
    }

    void start() override {
        fill_coefficient(flow_, length_.constant * length_.constant);
        shield_solids(flow_, length_);
    }

    /// The constant may have been changed.
    void load(const std::map<std::string, double>&) override { start(); }

private:
    const Flow& flow_;
    DampedLength length_;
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
