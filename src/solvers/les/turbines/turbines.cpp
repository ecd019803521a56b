#include "solvers/les/turbines/turbines.hpp"

#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/turbines/disks.hpp"
#include "solvers/les/turbines/line_farm.hpp"
#include "solvers/les/turbines/lines.hpp"

namespace flumen::les {
namespace detail {

template <bool to_sites>
struct CopyStage {
    static constexpr int inputs = to_sites ? 3 : 0, carried = 0, outputs = 3 - inputs;
    Vec<Sites, 3> fields;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double* out) const {
        FLUMEN_UNROLL
        for (int n = 0; n < 3; ++n) {
            if constexpr (to_sites)
                fields[n](point.k, point.site) = in[n];
            else
                out[n] = fields[n](point.k, point.site);
        }
        return 0;
    }
};

}  // namespace detail

std::vector<config::Key> Turbines::keys() {
    auto keys = disk_keys();
    std::ranges::copy(LineFarm::keys(), std::back_inserter(keys));
    return keys;
}

Turbines::Turbines(config::Case& settings, Flow& flow) : flow_(flow), planes_{flow.grid.nz, 0} {
    std::set<std::string> taken;
    for (const auto read : {read_disks, read_lines})
        if (auto model = read(settings, flow, taken); !model->names().empty()) models_.push_back(std::move(model));
    for (const auto& model : models_) {
        names_.insert(names_.end(), model->names().begin(), model->names().end());
        for (const auto& reach : model->reaches()) {
            const Range cells = reach.cells(flow.grid);
            planes_ = {std::min(planes_.first, cells.first), std::max(planes_.end, cells.end)};
        }
    }
    if (models_.empty()) return;
    for (auto& field : fields_)
        field = flow.storage.add({.name = "rotor_zone", .form = Form::sites, .planes = planes_});
    sample_ = &flow.transforms.add({.planes = planes_, .above = 1, .recipe = [&flow](int k) {
                                        return Recipe{{at(flow.u, k), at(flow.v, k), mean_at_centre(flow.w, k)}};
                                    }});
    push_ = &flow.transforms.add(
        {.planes = planes_, .recipe = [&flow](int k) {
             return Recipe{{}, {{flow.tendency[0], k, true}, {flow.tendency[1], k, true}, {flow.tendency[2], k, true}}};
         }});
}

std::vector<std::string> Turbines::reading_names() const {
    std::vector<std::string> columns;
    for (const auto& model : models_)
        for (const auto& turbine : model->names())
            for (const auto& reading : model->reading_names())
                columns.push_back(fmt::format("{}.{}", turbine, reading));
    return columns;
}

void Turbines::start(const comm::Communicator& ranks) {
    for (const auto& model : models_) model->start(ranks);
    powers_.resize(names_.size());
    mean_power_.start(powers_.count());
}

double Turbines::longest_step() const {
    double dt = exec::infinity;
    for (const auto& model : models_) dt = std::min(dt, model->longest_step());
    return dt;
}

/// The forces of the first stage are held for the others.
void Turbines::apply(const Step& stage, bool is_averaged) {
    if (models_.empty()) return;
    const exec::Phase phase("turbines");
    const RotorZone zone{flow_.grid,
                         planes_.within(flow_.grid.slab),
                         {flow_.sites(fields_[0]), flow_.sites(fields_[1]), flow_.sites(fields_[2])}};
    if (!stage.is_first()) return run_sweep("turbines.forces", *push_, detail::CopyStage<false>{zone.fields});
    run_sweep("turbines.velocity", *sample_, detail::CopyStage<true>{zone.fields});
    double* powers = powers_.data();
    for (const auto& model : models_) {
        model->respond(stage, zone, powers);
        powers += model->names().size();
    }
    for (const Field field : fields_) flow_.storage.clear(field);
    for (const auto& model : models_) model->add_forces(zone);
    run_sweep("turbines.forces", *push_, detail::CopyStage<false>{zone.fields});
    if (is_averaged) mean_power_.add(powers_.data(), stage.dt);
}

std::vector<double> Turbines::readings() const {
    std::vector<double> values;
    for (const auto& model : models_) std::ranges::copy(model->readings(), std::back_inserter(values));
    return values;
}

std::map<std::string, double> Turbines::results() const {
    std::map<std::string, double> results;
    const auto means = mean_power_.results();
    for (std::size_t n = 0; n < means.size(); ++n) {
        results[names_[n] + ".mean_power"] = means[n].mean;
        if (means[n].standard_error) results[names_[n] + ".mean_power_standard_error"] = *means[n].standard_error;
    }
    return results;
}

void Turbines::add_tables(std::map<std::string, std::string>& tables) const {
    for (const auto& model : models_) model->add_tables(tables);
}

void Turbines::save(io::CheckpointWriter& checkpoint, bool is_root) const {
    for (const auto& model : models_) model->save(checkpoint, is_root);
    if (!models_.empty()) mean_power_.save(checkpoint, is_root);
}

void Turbines::load(const io::CheckpointReader& checkpoint, bool keeps_averages) {
    for (const auto& model : models_) model->load(checkpoint);
    if (!models_.empty() && keeps_averages) mean_power_.load(checkpoint);
}

}  // namespace flumen::les
