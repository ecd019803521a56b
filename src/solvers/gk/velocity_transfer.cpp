#include "solvers/gk/velocity_transfer.hpp"

#include <algorithm>

namespace flumen::gk {
namespace {

/// None beyond the last cell, whose edge is `end`.
std::vector<Share> shares_at(const std::vector<double>& nodes, double at, double end) {
    if (std::abs(at) > end) return {};
    const int above = static_cast<int>(std::ranges::lower_bound(nodes, at) - nodes.begin());
    if (above == std::ssize(nodes)) return {{above - 1, 1}};
    if (above == 0 || nodes[above] == at) return {{above, 1}};
    const double weight = (at - nodes[above - 1]) / (nodes[above] - nodes[above - 1]);
    return {{above - 1, 1 - weight}, {above, weight}};
}

/// H_p(ratio s) as a sum of the first `count` H(s).
std::vector<Share> rescaled_hermite(int p, double ratio, int count) {
    std::vector<Share> shares;
    double weight = 1;
    for (int q = p, k = 1; q >= 0 && weight != 0; q -= 2, ++k) {
        if (q < count) shares.push_back({q, weight * std::pow(ratio, q)});
        weight *= std::sqrt(q * (q - 1.0)) * (ratio * ratio - 1) / (2 * k);
    }
    return shares;
}

}  // namespace

VelocityTransfer::VelocityTransfer(VelocitySpace from, VelocitySpace to, Range v, Range mu)
    : from_(std::move(from)), to_(std::move(to)), mu_(mu) {
    const SpeciesView& old = from_.grid.view;
    const SpeciesView& own = to_.grid.view;
    if (from_.spectrum.is_used() && to_.spectrum.is_used()) {
        const double ratio = old.thermal_speed / own.thermal_speed;
        for (int p = 0; p < to_.spectrum.hermite; ++p)
            in_v_.push_back(rescaled_hermite(p, ratio, from_.spectrum.hermite));
        // L_j(c y) is the sum of binomial(j, k) c^k (1 - c)^(j - k) L_k(y).
        for (int k = 0; k < from_.spectrum.laguerre; ++k) {
            auto& shares = in_mu_.emplace_back();
            double weight = std::pow(ratio, 2 * k);
            for (int j = k; j < to_.spectrum.laguerre && weight != 0; ++j) {
                shares.push_back({j, weight});
                weight *= (1 - ratio * ratio) * (j + 1) / (j + 1 - k);
            }
        }
    } else if (to_.spectrum.is_used()) {
        in_v_.resize(to_.spectrum.hermite);
        const auto speeds = from_.grid.speeds();
        for (int i = 0; i < std::ssize(speeds); ++i)
            each_hermite(to_.spectrum.hermite, speeds[i] / own.thermal_speed, -1,
                         [&](int p, double value) { in_v_[p].push_back({i, old.dv * value}); });
    } else if (from_.spectrum.is_used()) {
        for (int i = v.first; i < v.end(); ++i) {
            const double s = own.v(i) / old.thermal_speed;
            const double bell = std::exp(-s * s / 2) / (std::sqrt(2 * std::numbers::pi) * old.thermal_speed);
            auto& shares = in_v_.emplace_back();
            each_hermite(from_.spectrum.hermite, s, -1,
                         [&](int p, double value) { shares.push_back({p, bell * value}); });
        }
    } else {
        const auto speeds = from_.grid.speeds();
        for (int i = v.first; i < v.end(); ++i) in_v_.push_back(shares_at(speeds, own.v(i), old.most_v));
        const auto nodes = from_.grid.moments();
        in_mu_.resize(nodes.size());
        for (int k = 0; k < mu.count; ++k)
            for (const Share& share :
                 shares_at(nodes, to_.grid.mu[mu.first + k].mu, std::max(nodes.back(), old.most_mu)))
                in_mu_[share.index].push_back({k, share.weight});
    }
}

std::vector<Share> VelocityTransfer::mixed_shares(int index, double field) const {
    const double per_mass = 2 * std::numbers::pi / to_.grid.view.mass;
    const double tau = reference_temperature((to_.spectrum.is_used() ? to_ : from_).grid.view);
    std::vector<Share> shares;
    if (to_.spectrum.is_used()) {
        const MuNode& node = from_.grid.mu[index];
        each_laguerre(to_.spectrum.laguerre, node.mu * field / tau,
                      [&](int j, double value) { shares.push_back({j, per_mass * field * node.weight * value}); });
        return shares;
    }
    for (int k = 0; k < mu_.count; ++k) {
        const double y = to_.grid.mu[mu_.first + k].mu * field / tau;
        shares.push_back({k, std::exp(-y) * std::laguerre(index, y) / (per_mass * tau)});
    }
    return shares;
}

void VelocityTransfer::add(std::size_t layer, const double* row, double weight, double field, double* target,
                           std::size_t stride) const {
    if (to_.spectrum.is_used()) stride = to_.spectrum.hermite;
    for (int j = 0; j < std::max(from_.spectrum.laguerre, 1); ++j, row += from_.spectrum.hermite) {
        const int index = static_cast<int>(layer) + j;
        const auto mixed = is_mixed() ? mixed_shares(index, field) : std::vector<Share>{};
        const auto& targets = is_mixed() ? mixed : in_mu_[index];
        for (std::size_t i = 0; i < in_v_.size() && !targets.empty(); ++i) {
            double sum = 0;
            for (const Share& share : in_v_[i]) sum += share.weight * row[share.index];
            for (const Share& share : targets) target[share.index * stride + i] += weight * share.weight * sum;
        }
    }
}

}  // namespace flumen::gk
