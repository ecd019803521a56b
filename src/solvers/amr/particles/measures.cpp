#include "solvers/amr/particles/measures.hpp"

#include "solvers/amr/particles/foreach_particle.hpp"

namespace flumen::amr {

double total_of(const Family& family, int column, const comm::Communicator& ranks) {
    return sum_particles<1>("particles.total", family, ranks, [=] FLUMEN_DEVICE(const Particle& particle) {
        return Vec<double, 1>{particle[column]};
    })[0];
}

std::vector<double> motion_of(const Family& family, const comm::Communicator& ranks) {
    return sum_particles<5>("series.particles", family, ranks, [=] FLUMEN_DEVICE(const Particle& particle) {
        const double mass = particle[column::mass];
        const Real3 v = particle.vector(column::velocity);
        return Vec<double, 5>{mass, mass * v[0], mass * v[1], mass * v[2],
                              0.5 * mass * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2])};
    });
}

}  // namespace flumen::amr
