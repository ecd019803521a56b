#include "solvers/gk/mesh/velocity.hpp"

#include <cmath>

namespace flumen::gk {
namespace {

/// Zero number `index` of the Laguerre polynomial, by bisection on the Sturm sequence of its Jacobi matrix.
double laguerre_zero(int degree, int index) {
    double low = 0;
    double high = 4.0 * degree + 2;
    for (int halvings = 0; halvings < 70; ++halvings) {
        const double x = (low + high) / 2;
        int below = 0;
        double pivot = 1;
        for (int n = 0; n < degree; ++n) {
            pivot = 2 * n + 1 - x - n * n / pivot;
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
            const double x = laguerre_zero(count, k);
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

}  // namespace flumen::gk
