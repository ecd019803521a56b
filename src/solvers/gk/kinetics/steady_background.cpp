#include "solvers/gk/kinetics/steady_background.hpp"

#include "exec/for_each_in_box.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {

SteadyBackground::SteadyBackground(const Stage& stage, const double* rate)
    : rate_(stage.phase.layers() * stage.layer_size()),
      moments_(stage.moments.size * stage.moments.quantities * stage.phase.all_species) {
    exec::copy(rate_.data(), rate, rate_.size() * sizeof(double));
    exec::copy(moments_.data(), stage.moments.data, moments_.size() * sizeof(double));
}

void SteadyBackground::add(const Stage& stage, double* g) {
    const double* rate = rate_.data();
    exec::for_each_in_box("gk.steady", stage.phase.layers(), stage.mesh.size(), stage.phase.v.count,
                          [=] FLUMEN_DEVICE(int layer, int index, int lane) {
                              g[stage.row(layer, index) + lane] -= rate[stage.row(layer, index) + lane];
                          });
    if (!stage.phase.leads_species()) return;
    const PointValues moments{moments_.data(), stage.moments.size, stage.moments.quantities};
    for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s) {
        for_each_point("gk.steady_current", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
            stage.current_rate[at.index] -= stage.phase.kinds[s].charge * moments(s, moment::flux, at.index);
        });
        for (int content = 0; stage.books.data != nullptr && content < book::contents; ++content)
            integrate(
                "gk.steady_books", stage.mesh, stage.books,
                book::entry(s, book::source, static_cast<book::Content>(content)), [=] FLUMEN_DEVICE(const Spot& at) {
                    const SpeciesView& kind = stage.phase.kinds[s];
                    const double particles = moments(s, moment::density, at.index);
                    return -(content == book::particles ? particles
                                                        : stage.potential_energy(kind, at.index) * particles +
                                                              kind.mass / 2 * moments(s, moment::v_squared, at.index) +
                                                              stage.whole_field(at) * moments(s, moment::mu, at.index));
                });
    }
}

}  // namespace flumen::gk
