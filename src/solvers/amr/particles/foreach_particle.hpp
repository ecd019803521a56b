// Physics as a function of one particle.
#pragma once

#include <cmath>
#include <vector>

#include "comm/exact_sum.hpp"
#include "exec/for_each.hpp"
#include "solvers/amr/particles/family.hpp"

namespace flumen::amr {

struct Particle {
    const exec::FieldView& values;
    const int* leaves;
    int index;

    FLUMEN_KERNEL double& operator[](int column) const { return values(column, index); }
    FLUMEN_KERNEL Real3 vector(int first) const { return {(*this)[first], (*this)[first + 1], (*this)[first + 2]}; }
    FLUMEN_KERNEL Real3 position() const { return vector(column::position); }
    FLUMEN_KERNEL int leaf() const { return leaves[index]; }
};

template <class Body>
void foreach_particle(const char* name, const Family& family, const Body& body) {
    const exec::FieldView values = family.values.view();
    const int* leaves = family.leaves.data();
    exec::for_each(name, family.count, [=] FLUMEN_DEVICE(int index) { body(Particle{values, leaves, index}); });
}

inline constexpr int particles_a_team = 1024;

/// A family's particles, dealt out to teams.
struct TeamShares {
    exec::FieldView values;
    const int* leaves;
    int count;

    int teams() const { return (count + particles_a_team - 1) / particles_a_team; }

    template <class Body>
    FLUMEN_INLINE void for_each(const exec::Team& team, const Body& body) const {
        const int first = team.tile * particles_a_team;
        team.for_each(smaller(+particles_a_team, count - first),
                      [&](int i) { body(Particle{values, leaves, first + i}); });
    }
};

/// Collective. The largest of each of the N values that `body(particle)` returns; infinite if one is NaN.
template <int N, class Body>
Vec<double, N> largest_of_particles(const char* name, const Family& family, const comm::Communicator& ranks,
                                    const Body& body) {
    constexpr int copies = 32;
    static exec::Array<double> storage;
    storage.assign_bytes(N * copies, 0);
    double* largest = storage.data();
    const TeamShares shares{family.values.view(), family.leaves.data(), family.count};
    exec::for_each_tile(name, shares.teams(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        Vec<double, N> own{};
        shares.for_each(team, [&](const Particle& particle) {
            const Vec<double, N> terms = body(particle);
            FLUMEN_UNROLL
            for (int n = 0; n < N; ++n) own[n] = larger(own[n], terms[n] < exec::infinity ? terms[n] : exec::infinity);
        });
        FLUMEN_UNROLL
        for (int n = 0; n < N; ++n) team.merge_max(largest + (team.tile % copies * N + n), own[n]);
    });
    Vec<double, N> found{};
    const auto all = storage.download();
    for (int n = 0; n < N * copies; ++n) found[n % N] = larger(found[n % N], all[n]);
    ranks.max_each(found.items);
    return found;
}

/// Collective. Each term is rounded to 42 bits of the largest, so that a team's sum is exact in any order.
template <int N, class Body>
std::vector<double> sum_particles(const char* name, const Family& family, const comm::Communicator& ranks,
                                  const Body& body) {
    Vec<double, N> unit = largest_of_particles<N>(name, family, ranks, [=] FLUMEN_DEVICE(const Particle& particle) {
        Vec<double, N> terms = body(particle);
        FLUMEN_UNROLL
        for (int n = 0; n < N; ++n) terms[n] = std::fabs(terms[n]);
        return terms;
    });
    for (double& size : unit.items)
        size = std::isnormal(size) ? std::ldexp(1, std::max(std::ilogb(size) - 42, -1000)) : 1;
    static comm::ExactSums storage;
    const comm::ExactSumView sums = storage.start(N);
    const TeamShares shares{family.values.view(), family.leaves.data(), family.count};
    exec::for_each_tile(name, shares.teams(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        Vec<double, N> own{};
        shares.for_each(team, [&](const Particle& particle) {
            const Vec<double, N> terms = body(particle);
            FLUMEN_UNROLL
            for (int n = 0; n < N; ++n) own[n] += std::rint(terms[n] / unit[n]);
        });
        FLUMEN_UNROLL
        for (int n = 0; n < N; ++n)
            team.merge_sum(own[n], [&](double part) { sums.add(n, part * unit[n], team.tile); });
    });
    return storage.finish(ranks);
}

}  // namespace flumen::amr
