#include "solvers/gk/mesh/velocity.hpp"

#include <cmath>

#include "solvers/gk/mesh/spectrum.hpp"

namespace flumen::gk {
namespace {

/// Zero number `index` of an orthogonal polynomial, by bisection on the Sturm sequence of its Jacobi matrix. `row(n)`
/// gives that matrix's diagonal, and the square of the entry beside it.
template <class Row>
double zero_of(int degree, int index, double low, double high, const Row& row) {
    for (int halvings = 0; halvings < 70; ++halvings) {
        const double x = (low + high) / 2;
        int below = 0;
        double pivot = 1;
        for (int n = 0; n < degree; ++n) {
            const auto [diagonal, square] = row(n);
            pivot = diagonal - x - square / pivot;
            below += pivot < 0 ? 1 : 0;
        }
        (below > index ? high : low) = x;
    }
    return low;
}

}  // namespace

std::vector<MuNode> mu_nodes(MuRule rule, int count, double most) {
    std::vector<MuNode> nodes(count);
    for (int k = 0; k < count; ++k) {
        const double middle = (k + 0.5) / count;
        if (rule == MuRule::laguerre) {
            const double x = zero_of(count, k, 0, 4.0 * count + 2, [](int n) { return std::pair(2 * n + 1, n * n); });
            const double next = (count + 1) * std::laguerre(count + 1, x) * std::exp(-x / 2);
            nodes[k] = {.mu = most / 12 * x, .weight = most / 12 * x / (next * next)};
        } else if (rule == MuRule::uniform) {
            nodes[k] = {.mu = most * middle, .weight = most / count};
        } else {
            nodes[k] = {.mu = most * middle * middle, .weight = 2 * most * middle / count};
        }
    }
    double face = 0;
    for (int k = 0; k + 1 < count; ++k) {
        face += nodes[k].weight;
        nodes[k].face[1] = nodes[k + 1].face[0] = face;
        nodes[k].gap[1] = nodes[k + 1].gap[0] = nodes[k + 1].mu - nodes[k].mu;
    }
    nodes.front().gap[0] = nodes.back().gap[1] = 1;
    return nodes;
}

std::vector<double> VelocityGrid::speeds() const {
    std::vector<double> all(std::lround(2 * view.most_v / view.dv));
    for (int i = 0; i < std::ssize(all); ++i) all[i] = view.v(i);
    return all;
}

std::vector<double> VelocityGrid::moments() const {
    std::vector<double> all;
    all.reserve(mu.size());
    for (const MuNode& node : mu) all.push_back(node.mu);
    return all;
}

std::vector<QuadratureNode> hermite_nodes(int count) {
    std::vector<QuadratureNode> nodes;
    const double reach = 2 * std::sqrt(count);
    for (int k = 0; k < count; ++k) {
        const double s = zero_of(count, k, -reach, 1.1 * reach, [](int n) { return std::pair(0, n); });
        const double root = std::exp(-s * s / 4);
        double squares = 0;
        each_hermite(count, s, -1, [&](int, double value) { squares += (root * value) * (root * value); });
        nodes.push_back({s, std::sqrt(2 * std::numbers::pi) / squares});
    }
    return nodes;
}

std::vector<double> ladders_of(const Spectrum& spectrum) {
    std::vector<double> table(static_cast<std::size_t>(ladder::count) * spectrum.size());
    const int top_p = spectrum.hermite - 1;
    const int top_j = spectrum.laguerre - 1;
    for (int lane = 0; lane < spectrum.size(); ++lane) {
        const auto set = [&](int which, double value) { table[which * spectrum.size() + lane] = value; };
        const int p = lane % spectrum.hermite;
        const int j = lane / spectrum.hermite;
        set(ladder::p, p);
        set(ladder::j, j);
        set(ladder::root, std::sqrt(p));
        set(ladder::pair, std::sqrt(p * (p - 1)));
        set(ladder::j_above, j < top_j ? j + 1 : 0);
        set(ladder::root_above, p < top_p ? std::sqrt(p + 1) : 0);
        set(ladder::pair_above, p + 1 < top_p ? std::sqrt((p + 1) * (p + 2)) : 0);
        // It spares the density, the flow and the two pressures.
        set(ladder::damping, std::max(p * (p - 1) * (p - 2.0) / (top_p * (top_p - 1) * (top_p - 2)),
                                      j * (j - 1.0) / std::max(top_j * (top_j - 1), 1)));
    }
    return table;
}

}  // namespace flumen::gk
