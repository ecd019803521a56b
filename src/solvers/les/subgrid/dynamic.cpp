#include "solvers/les/subgrid/dynamic.hpp"

#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"

namespace flumen::les {
namespace detail {

/// In: the velocity and S on a face. Out: uu and |S|S.
struct ProductStage {
    static constexpr int inputs = 9, carried = 0, outputs = 12;
    EndShears shears;
    Vec<Sites, 3> velocity;
    Sites strain_squared;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double* out) const {
        double s[6] = {in[3], in[4], in[5], in[6], in[7], in[8]};
        shears.add_to(s, point);
        const double size = magnitude(s);
        outer_square(in, out);
        FLUMEN_UNROLL
        for (int part = 0; part < 6; ++part) out[6 + part] = size * s[part];
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) velocity[axis](point.k, point.site) = in[axis];
        strain_squared(point.k, point.site) = size * size;
        return in[2];
    }
};

}  // namespace detail

std::vector<config::Key> DynamicModel::keys() {
    using config::Type;
    return {{.path = "subgrid.interval",
             .type = Type::integer,
             .help = "Dynamic models: the steps from one update of Cs² to the next. Default: 5, or 1 with rk3.",
             .range = {.least = 1}},
            {.path = "subgrid.first_step",
             .type = Type::integer,
             .help = "Dynamic models: before this step of a cold start, Cs² is 0.03.",
             .fallback = "100",
             .range = {.least = 0}}};
}

DynamicModel::DynamicModel(config::Case& settings, Flow& flow, const Walls& walls, int scales, int scratch_fields)
    : flow_(flow),
      walls_(walls),

      first_step_(settings.table("subgrid").integer("first_step")) {
    settings.table("subgrid").set_default("interval", std::to_string(flow.usual_interval()));
    interval_ = settings.table("subgrid").integer("interval");
    for (int scale = 0; scale < scales; ++scale) filters_.push_back(add_test_filter(settings, flow, 2 << scale));
    for (int n = 0; n < std::max(3, scratch_fields); ++n)
        scratch_.push_back(flow.storage.add({"scratch", Form::sites, Life::filter_scratch}));
    for (auto& field : products_)
        field = flow.storage.add({.name = "product", .life = Life::filter_scratch, .band = filters_[0].band});
    products_sweep_ = &add_products({});
}

const Sweep& DynamicModel::add_products(Multiplier filter) {
    return flow_.transforms.add({.planes = flow_.grid.all_faces(), .out = filters_[0].band, .recipe = [=, this](int k) {
                                     Recipe recipe;
                                     for (const auto& component : face_velocity(flow_, k))
                                         recipe.inputs.push_back(filtered(filter, component));
                                     std::ranges::copy(strain(flow_, k), std::back_inserter(recipe.inputs));
                                     for (auto& input : recipe.inputs) input = flow_.smoothed(input);
                                     for (int n = 0; n < 12; ++n)
                                         recipe.outputs.push_back(n < 6 || filter.id < 0 ? Target{products_[n], k}
                                                                                         : Target{});
                                     return recipe;
                                 }});
}

void DynamicModel::find_products(const Sweep& sweep) const {
    run_sweep("subgrid.products", sweep,
              detail::ProductStage{EndShears(walls_),
                                   {flow_.sites(scratch_[0]), flow_.sites(scratch_[1]), flow_.sites(scratch_[2])},
                                   flow_.sites(flow_.eddy_viscosity)},
              flow_.peak(vertical_speed));
}

const Sweep& DynamicModel::add_test(int scale, const std::vector<Field>& outputs, Band out) {
    return flow_.transforms.add(
        {.planes = flow_.grid.all_faces(), .in = filters_[scale].band, .out = out, .recipe = [=, this](int k) {
             auto s = strain(flow_, k);
             if (!flow_.grid.inner_faces().holds(k))
                 for (const int axis : {0, 1}) s[xz + axis] = s[xz + axis] + 0.5 * walls_.at_face(k).shear_modes(axis);
             Recipe recipe;
             std::ranges::copy(face_velocity(flow_, k), std::back_inserter(recipe.inputs));
             std::ranges::copy(s, std::back_inserter(recipe.inputs));
             for (const Field product : products_) recipe.inputs.push_back(at(product, k));
             for (auto& input : recipe.inputs) input = filtered(filters_[scale].multiplier, flow_.smoothed(input));
             for (const Field output : outputs) recipe.outputs.push_back({output, k});
             return recipe;
         }});
}

void DynamicModel::update(const Step& step) {
    elapsed_ += step.dt;
    if (step.number % interval_ != 0) return;
    const double elapsed = std::exchange(elapsed_, 0);
    if (!filters_in(step)) return;
    const exec::Phase phase("subgrid");
    exec::fill_bytes(flow_.peak(vertical_speed), 0, sizeof(double));
    find_products(*products_sweep_);
    auto halos = renew(elapsed);
    shield_solids(flow_);
    halos.push_back({flow_.coefficient, 0, 1});
    flow_.storage.exchange_halos(halos);
}

void DynamicModel::save(std::map<std::string, double>& numbers) const {
    numbers["subgrid.elapsed"] = elapsed_;
    numbers["subgrid.is_developed"] = is_developed_ ? 1 : 0;
}

void DynamicModel::load(const std::map<std::string, double>& numbers) {
    elapsed_ = numbers.at("subgrid.elapsed");
    is_developed_ = numbers.at("subgrid.is_developed") != 0;
    shield_solids(flow_);
}

void DynamicModel::inherit(const io::CheckpointReader& checkpoint, bool same_grid) {
    is_developed_ = true;
    if (same_grid) flow_.storage.load(checkpoint, flow_.coefficient);
    shield_solids(flow_);
}

}  // namespace flumen::les
