#include "solvers/gk/parallel/columns.hpp"

#include "exec/for_each_in_box.hpp"

namespace flumen::gk {

const double* Columns::gather(const Stage& stage, const double* f, const Spot* spots, int count) {
    const PhaseView phase = stage.phase;
    const int column = phase.all_species * phase.all_mu * phase.all_v;
    values_.resize(static_cast<std::size_t>(count) * column);
    if (phase.layers() * phase.v.count < column) values_.assign_bytes(values_.size(), 0);
    double* values = values_.data();
    exec::for_each_in_box("gk.gather_columns", phase.layers(), count, phase.v.count,
                          [=] FLUMEN_DEVICE(int layer, int n, int lane) {
                              const int s = phase.species.first + layer / phase.mu.count;
                              const int k = phase.mu.first + layer % phase.mu.count;
                              values[n * column + (s * phase.all_mu + k) * phase.all_v + phase.v.first + lane] =
                                  f[stage.row(layer, spots[n].index) + lane];
                          });
    exchange_.sum_each(values, values_.count());
    return values;
}

}  // namespace flumen::gk
