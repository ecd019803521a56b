#include "solvers/xmhd/output/probes.hpp"

#include <utility>

namespace flumen::xmhd {

void Probes::add(const config::Section& probe, bool is_3d) {
    const auto at = probe.numbers("at");
    if (at.size() != (is_3d ? 3 : 2))
        probe.refuse("at", is_3d ? "must be three numbers, x, z and phi" : "must be two numbers, x and z");
    probes_.push_back({probe, {at[0], at[1]}, is_3d ? at[2] : 0});
}

void Probes::check(const Mesh& mesh) const {
    for (const auto& [probe, at, phi] : probes_)
        if (!mesh.find(at)) probe.refuse("at", to_string(at) + " lies outside the mesh");
}

void Probes::place_in(const Space& space) {
    for (int n = 0; n < std::ssize(probes_); ++n)
        if (space.has_triangle(space.mesh().nearest(probes_[n].at))) own_.push_back(n);
    std::vector<Patch> patches;
    for (std::size_t n = 0; n < own_.size(); ++n) {
        const Probe& probe = probes_[own_[n]];
        patches.push_back({space.mesh().nearest(probe.at), {{probe.at}}});
        if (n + 1 == own_.size() || probes_[own_[n + 1]].phi != probe.phi)
            points_.push_back(space.sampled_at(std::exchange(patches, {}), probe.phi));
    }
}

std::vector<double> Probes::values(Assembler& assembler, const State& state, int fields) const {
    std::vector<double> all(probes_.size() * fields);
    int found = 0;
    for (const Region& points : points_) {
        const auto rows = assembler.fields(state, points);
        for (std::size_t n = 0; n < rows.size(); n += row_size, ++found)
            all[own_[found / fields] * fields + found % fields] = rows[n];
    }
    if (!all.empty()) assembler.space().sum_over_ranks(all);
    return all;
}

}  // namespace flumen::xmhd
