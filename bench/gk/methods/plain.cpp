#include "plain.hpp"

#include "exec/timers.hpp"
#include "plain_loops.hpp"
#include "solvers/gk/kinetics/lbd.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

using namespace plain;

void find_factors(const Stage& stage, int s, int k, Terms terms, Factors factors) {
    for_each_point("plain.factors", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const auto set = [&](int which, double value) { factors(which, at.index) = value; };
        const SpeciesView& kind = stage.phase.kinds[s];
        const MuNode& node = stage.phase.node(s, k);
        const Metric& metric = stage.mesh.metrics[at.table];
        const FieldSlopes& slopes = stage.slopes[at.index];
        const Motion motion = motion_of(stage.model, metric, slopes, kind, node.mu, false);
        for (int n = 0; n < 3; ++n) {
            const Quadratic speed = motion.speed[n] * (n < 2 ? 1 / (12 * stage.mesh.spacing[n]) : 1);
            set(factor::speeds + 3 * n, speed.constant);
            set(factor::speeds + 3 * n + 1, speed.linear);
            set(factor::speeds + 3 * n + 2, speed.square);
        }
        set(factor::push, motion.push.constant / (12 * kind.dv));
        set(factor::push + 1, motion.push.linear / (12 * kind.dv));
        const double bracket = bracket_factor(stage, at);
        for (int n = 0; n < 8; ++n)
            set(factor::drift + n, bracket / kind.charge * field_energy(kind, node.mu, [&](int which) {
                                       return slopes.bracket[which][n];
                                   }));
        const Lbd lbd = terms.lbd ? Lbd::at(stage, s, at.index) : Lbd{};
        const Real3 along_mu = lbd.along_mu(kind, metric.field, node);
        for (int n = 0; n < 3; ++n) set(factor::lbd_mu + n, along_mu[n]);
        if (k > 0) return;

        set_stencil_factors(stage, kind, at, factors);
        for (int n = 0; n < 8; ++n) set(factor::flutter + n, -bracket * slopes.bracket[field::a][n]);
        set(factor::lbd, lbd.rate);
        set(factor::lbd + 1, lbd.drift);
        set(factor::lbd + 2, lbd.diffusion);
        set(factor::lbd + 3, lbd.coldness);
        set(factor::excess_field, metric.field - 1);
        set(factor::twist, Jacobian::of(metric, kind, stage.model.delta).twist);
    });
}

void stream(const Stage& stage, const SpeciesView& kind, Factors factors, Vec<Csr, 4> maps, Layer f, Layer g) {
    for_each_slope(stage, factors, maps, f, [=] FLUMEN_DEVICE(int lane, int index, double slope, double damping) {
        const double v = kind.v(lane);
        g[lane][index] = -factors.speed(2, index, v) * slope / factors.jacobian(index)(v) - std::abs(v) * damping;
    });
}

void drift(const Stage& stage, const SpeciesView& kind, Factors factors, const int* neighbours, Layer f, Layer g) {
    for_each_value("plain.drift", stage, f.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
        const double* values = f[lane];
        const double* own = values + index;
        const double far_below = values[neighbours[index]];
        const double far_above = values[neighbours[3 * f.points + index]];
        const int below = neighbours[f.points + index];
        const int above = neighbours[2 * f.points + index];
        const Ring ring{own[1],  values[above + 1], values[above], values[above - 1],
                        own[-1], values[below - 1], values[below], values[below + 1]};
        const double v = kind.v(lane);
        double flow = factors.speed(0, index, v) * centred(own[-2], own[-1], own[1], own[2]) +
                      factors.speed(1, index, v) * centred(far_below, ring[6], ring[2], far_above);
        FLUMEN_UNROLL
        for (int n = 0; n < 8; ++n)
            flow += (factors(factor::drift + n, index) + v * factors(factor::flutter + n, index)) * ring[n];
        const double near = ring[0] + ring[2] + ring[4] + ring[6] - 4 * *own;
        const double far = own[-2] + own[2] + far_below + far_above - 4 * *own;
        g[lane][index] += factors(factor::buffer, index) * near -
                          factors(factor::plane_damping, index) * (far - 4 * near) - flow / factors.jacobian(index)(v);
    });
}

void accelerate(const Stage& stage, const SpeciesView& kind, Factors factors, Layer f, Layer g) {
    for_each_value("plain.accelerate", stage, f.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
        const double v = kind.v(lane);
        const double fourth = fourth_difference(f.at(lane - 2, index), f.at(lane - 1, index), f[lane][index],
                                                f.at(lane + 1, index), f.at(lane + 2, index));
        g[lane][index] -= (factors(factor::push, index) + v * factors(factor::push + 1, index)) * f.by_v(lane, index) /
                              factors.jacobian(index)(v) +
                          factors(factor::v_damping, index) * fourth;
    });
}

void collide(const Stage& stage, const SpeciesView& kind, Factors factors, Layer below, Layer f, Layer above, Layer g) {
    for_each_value("plain.collide", stage, f.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
        const Lbd lbd{factors(factor::lbd, index), factors(factor::lbd + 1, index), factors(factor::lbd + 2, index),
                      factors(factor::lbd + 3, index)};
        const Jacobian jacobian = factors.jacobian(index);
        const double v = kind.v(lane);
        g[lane][index] +=
            lbd.along_v(kind, jacobian, v, f.at(lane - 1, index), f[lane][index], f.at(lane + 1, index)) / jacobian(v) +
            factors(factor::lbd_mu, index) * below[lane][index] + factors(factor::lbd_mu + 1, index) * f[lane][index] +
            factors(factor::lbd_mu + 2, index) * above[lane][index];
    });
}

/// Runs `body(index, sums)` for each point, with the sums over v of f times each of `count` rows of weights.
template <int count, class Body>
void sum_over_v(const char* name, Layer f, const double* weights, const Body& body) {
    constexpr int width = exec::on_gpu ? 1 : 64;  // points that a thread takes
    exec::for_each(name, (f.points + width - 1) / width, [=] FLUMEN_DEVICE(std::int64_t part) {
        const int first = static_cast<int>(part) * width;
        const int length = width == 1 ? 1 : static_cast<int>(smaller<std::ptrdiff_t>(width, f.points - first));
        double sums[count][width] = {};
        for (int lane = 0; lane < f.lanes; ++lane) {
            FLUMEN_VECTOR_LOOP
            for (int n = 0; n < length; ++n) {
                FLUMEN_UNROLL
                for (int row = 0; row < count; ++row)
                    sums[row][n] += weights[row * f.lanes + lane] * f[lane][first + n];
            }
        }
        for (int n = 0; n < length; ++n) body(first + n, &sums[0][n], width);
    });
}

void add_current(const Stage& stage, double weight, Factors factors, const double* flux_weights, Layer g) {
    sum_over_v<2>("plain.current", g, flux_weights, [=] FLUMEN_DEVICE(int index, const double* sums, int stride) {
        const Jacobian jacobian = factors.jacobian(index);
        stage.current_rate[index] += weight * (jacobian.field * sums[0] + jacobian.twist * sums[stride]);
    });
}

void step(const Stage& stage, const SpeciesView& kind, const Update& update, const double* is_active, Layer f,
          Layer base, Layer sum_from, Layer sum, Layer result) {
    const double push = kind.charge / (12 * kind.dv * kind.mass);
    const double* a_rate = stage.fields(0, update.a_rate);
    take_step(stage, update, base, sum_from, sum, result, [=] FLUMEN_DEVICE(int lane, int index) {
        return is_active[index] * (result[lane][index] + push * a_rate[index] * f.by_v(lane, index));
    });
}

void add_moments(const Stage& stage, int s, const SpeciesView& kind, const MuNode& node, const double* weights,
                 Layer f) {
    constexpr int rows = 2 * moment::mu_drag;  // the two in mu follow from the density's
    sum_over_v<rows>("plain.moments", f, weights, [=] FLUMEN_DEVICE(int index, const double* sums, int stride) {
        const Jacobian jacobian = Jacobian::of(
            stage.mesh.metrics[stage.mesh.tables == 1 ? index : index % stage.mesh.stride], kind, stage.model.delta);
        const auto sum = [&](int which) {
            return jacobian.field * sums[2 * which * stride] + jacobian.twist * sums[(2 * which + 1) * stride];
        };
        FLUMEN_UNROLL
        for (int which = 0; which < moment::mu_drag; ++which)
            stage.moments(s, which, index) += node.weight * (which == moment::mu ? node.mu : 1) * sum(which);
        const auto in_mu = lbd_mu_weights(node, jacobian.field * stage.frictions(s, friction::coldness, index));
        for (int n = 0; n < 2; ++n) stage.moments(s, moment::mu_drag + n, index) += in_mu[n] * sum(moment::density);
    });
}

void transpose(const Stage& stage, const double* from, double* to) {
    exec::for_each_in_box("plain.transpose", stage.phase.layers(), stage.phase.all_v, stage.mesh.size(),
                          [=] FLUMEN_DEVICE(int layer, int lane, int index) {
                              to[layer * stage.layer_size() + std::ptrdiff_t{lane} * stage.mesh.size() + index] =
                                  from[stage.row(layer, index) + lane];
                          });
}

PlainSweeps::Matrix map_of(const Mesh& mesh, int landing) {
    const MeshView& view = mesh.view();
    std::vector<int> starts{0};
    std::vector<int> columns;
    std::vector<double> values;
    for (int index = 0; index < view.size(); starts.push_back(static_cast<int>(columns.size())), ++index) {
        const Plane& plane = mesh.plane(index / view.stride);
        const int point = index % view.stride;
        if (point >= plane.size() || plane.kinds[point] != kind::active) continue;
        const int target = (index / view.stride + plane_offset(landing) + 2 * view.planes) % view.planes;
        for (int entry = 0; entry < 16; ++entry) {
            columns.push_back(target * view.stride + plane.landing_rows[point][landing][entry / 4] + entry % 4);
            values.push_back(cubic_weights(plane.landings[point].y[landing])[entry / 4] *
                             cubic_weights(plane.landings[point].x[landing])[entry % 4]);
        }
    }
    PlainSweeps::Matrix matrix;
    matrix.starts.upload(starts);
    matrix.columns.upload(columns);
    matrix.values.upload(values);
    return matrix;
}

}  // namespace

PlainSweeps::PlainSweeps(const Model& model, const Mesh& mesh, Plasma& plasma) : plasma_(plasma) {
    const Stage& stage = plasma.stage();
    if (mesh.split().ranks().size() > 1 || !model.sources.empty() || model.steady_background || model.gas ||
        !mesh.copies(model.zero_gradient).empty() || model.coefficients.collisions != Collisions::lbd ||
        model.splitting != Model::Splitting::never)
        throw InputError(
            "the plain path needs one rank, unsplit LBD collisions, fixed boundaries, no source, neutrals or blocks, "
            "and no period in the plane");
    const int size = stage.mesh.size();
    for (int n = 0; n < 4; ++n) maps_[n] = map_of(mesh, n);
    std::vector<int> neighbours(4 * static_cast<std::size_t>(size), 1);
    for (int k = 0; k < stage.mesh.planes; ++k)
        for (const int point : mesh.plane(k).active)
            for (int n = 0; n < 4; ++n)
                neighbours[n * size + stage.mesh.spot(k, point).index] =
                    stage.mesh.spot(k, mesh.plane(k).rows[point][n]).index;
    neighbours_.upload(neighbours);
    coefficients_.assign_bytes(static_cast<std::size_t>(size) * factor::count, 0);
    if (!model.spectrum.is_used()) moment_weights_.upload(moment_weights(model, stage.phase.v, moment::with_lbd));

    const int spare = (plasma.current_array() + 1) % Distribution::arrays;
    transpose(stage, plasma.f(), plasma.array(spare));
    for (int other = 0; other < Distribution::arrays; ++other)
        if (other != spare)
            exec::copy(plasma.array(other), plasma.array(spare),
                       stage.phase.layers() * stage.layer_size() * sizeof(double));
    for (const Species& one : model.species) {
        kinds_.push_back(one.grids.front().view);
        nodes_.push_back(one.grids.front().mu);
    }
}

Vec<Csr, 4> PlainSweeps::maps() const {
    Vec<Csr, 4> all{};
    for (int n = 0; n < 4; ++n) all[n] = {maps_[n].starts.data(), maps_[n].columns.data(), maps_[n].values.data()};
    return all;
}

void PlainSweeps::find_rate(const Stage& stage, int from, int to, Terms terms) {
    const exec::Phase timer("rate");
    const Factors factors{coefficients_.data(), stage.mesh.size()};
    for (int s = 0; s < stage.phase.all_species; ++s)
        for (int k = 0; k < stage.phase.all_mu; ++k) {
            const auto f = [&](int step) { return layer_of(stage, plasma_.array(from), s, k + step); };
            const Layer g = layer_of(stage, plasma_.array(to), s, k);
            find_factors(stage, s, k, terms, factors);
            stream(stage, kinds_[s], factors, maps(), f(0), g);
            drift(stage, kinds_[s], factors, neighbours_.data(), f(0), g);
            accelerate(stage, kinds_[s], factors, f(0), g);
            collide(stage, kinds_[s], factors, f(-1), f(0), f(1), g);
            add_current(stage, kinds_[s].charge * nodes_[s][k].weight, factors,
                        moment_weights_.data() + 2 * (s * moment::with_lbd + moment::flux) * g.lanes, g);
        }
}

void PlainSweeps::update(const Stage& stage, const Update& update) {
    const exec::Phase timer("update");
    exec::fill_bytes(stage.moments.data, 0,
                     stage.moments.size * stage.moments.quantities * stage.phase.all_species * sizeof(double));
    const double* is_active = coefficients_.data() + std::ptrdiff_t{factor::is_active} * stage.mesh.size();
    for (int s = 0; s < stage.phase.all_species; ++s)
        for (int k = 0; k < stage.phase.all_mu; ++k) {
            const auto layer = [&](int which) { return layer_of(stage, plasma_.array(std::max(which, 0)), s, k); };
            step(stage, kinds_[s], update, is_active, layer(update.stage), layer(update.base), layer(update.sum_from),
                 layer(update.sum), layer(update.result));
            add_moments(stage, s, kinds_[s], nodes_[s][k],
                        moment_weights_.data() + 2 * s * moment::with_lbd * stage.phase.all_v, layer(update.result));
        }
}

}  // namespace flumen::gk
