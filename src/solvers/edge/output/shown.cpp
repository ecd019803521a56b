#include "solvers/edge/output/shown.hpp"

#include "linalg/krylov/sum_over.hpp"
#include "linalg/planes/for_each_plane.hpp"

namespace flumen::edge {

// In a mixture the density is the electrons', and the others that one species has are the first's.
std::vector<ShownField> shown_fields(const Model& model) {
    const Physics& physics = model.physics;
    const auto stored = model.stored_fields();
    const int main = model.species.fields_of(model.species.front(), 1);
    const int main_work = physics.is_mixed ? work::count : 0;
    std::vector<ShownField> shown;
    const auto show = [&](int which, int set = 0) { shown.push_back({stored.at(which), true, set + which}); };
    show(field::density);
    show(field::velocity, main);
    show(field::ion_temperature, main);
    show(field::electron_temperature);
    for (const int which : {field::potential, field::vorticity, field::current})
        if (physics.currents) show(which);
    if (physics.induction) show(field::vector_potential);
    if (physics.neutrals) {
        show(field::neutral_density, main);
        shown.push_back({{"ionisation", "1/(m^3 s)"}, false, main_work + work::ionisation});
    }
    if (physics.neutrals || physics.is_mixed || !model.cooling_curve.empty())
        shown.push_back({{"radiation", "W/m^3"}, false, work::radiation, elementary_charge});
    if (physics.kinetic) shown.push_back({{"neutral_density_error", "m^-3"}, false, main_work + work::atom_error});
    if (model.kinetic.wall_temperature > 0)
        shown.push_back({{"molecule_density", "m^-3"}, false, main_work + work::molecules});
    for (auto field = stored.lower_bound(field::of_ion(0)); field != stored.end(); ++field) show(field->first);
    return shown;
}

std::vector<double> plane_means(Values values, int first, int rows, int planes) {
    exec::Array<double> means(rows);
    double* mean = means.data();
    exec::for_each("output.means", rows, [=] FLUMEN_DEVICE(int row) {
        double sum = 0;
        for (int k = 0; k < planes; ++k) sum += values((first + row) * planes + k);
        mean[row] = sum / planes;
    });
    return means.download();
}

std::vector<double> download_planes(const ShownField& field, const Stage& stage, const std::vector<int>& planes) {
    exec::Array<int> on_device;
    on_device.upload(planes);
    exec::Array<double> chosen(planes.size() * stage.grid.cells);
    const int* plane = on_device.data();
    double* to = chosen.data();
    const Values values = field.in(stage);
    const double factor = field.factor;
    const int count = on_device.count();
    const int all = stage.grid.planes;
    linalg::for_each_plane("output.planes", stage.grid.cells, count, [=] FLUMEN_DEVICE(int row, int n) {
        to[row * count + n] = factor * values(row * all + plane[n]);
    });
    return chosen.download();
}

double density_fluctuation(const Stage& stage, const comm::Communicator& ranks) {
    comm::ExactSums sums;
    const auto totals = sums.start(2);
    for (const int which : {0, 1})
        linalg::sum_over("output.fluctuation", stage.grid.cells, totals, which, [=] FLUMEN_DEVICE(int row) {
            const int planes = stage.grid.planes;
            const double* density = &stage.next[field::density](row * planes);
            double mean = 0;
            for (int k = 0; k < planes; ++k) mean += density[k] / planes;
            double variance = 0;
            for (int k = 0; k < planes; ++k) variance += (density[k] - mean) * (density[k] - mean) / planes;
            return stage.grid.metric[row].volume * (which == 0 ? variance : mean * mean);
        });
    const auto found = sums.finish(ranks);
    return std::sqrt(found[0] / found[1]);
}

}  // namespace flumen::edge
