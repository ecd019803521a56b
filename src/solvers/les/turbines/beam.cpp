#include "solvers/les/turbines/beam.hpp"

namespace flumen::les {
namespace {

void add_outer(BeamMatrix& matrix, int first, double factor, const Vec<double, 4>& values) {
    for (int row = std::max(0, -first); row < 4; ++row)
        for (int column = std::max(0, -first); column <= row; ++column)
            matrix.rows[first + row][row - column] += factor * values[row] * values[column];
}

}  // namespace

/// By the midpoint rule, from the tip inward, so that the tension adds up on the way.
Beam make_beam(const RotorType& type) {
    constexpr int slices = 100 * beam_elements;
    Beam beam{};
    beam.length = type.rotor.tip_radius - type.rotor.hub_radius;
    const double width = beam.length / slices, size = beam.length / beam_elements;
    double outer_mass = 0, outer_moment = 0;
    for (int slice = slices - 1; slice >= 0; --slice) {
        const double along = (slice + 0.5) * width, radius = type.rotor.hub_radius + along;
        const BladeSection section = type.section_at(radius);
        const BeamShape shape = BeamShape::at(along, beam.length);
        const double s = along / size - std::floor(along / size), t = 1 - s, mass = section.mass * width;
        const Vec<double, 4> slopes{-6 * s * t / size, t * (1 - 3 * s), 6 * s * t / size, s * (1 - 3 * t)};
        const Vec<double, 4> bends{6 * (s - t) / (size * size), (6 * s - 4) / size, 6 * (t - s) / (size * size),
                                   (6 * s - 2) / size};

        add_outer(beam.mass, shape.first, mass, shape.values);
        add_outer(beam.bending[bend::flap], shape.first, section.flap_stiffness * width, bends);
        add_outer(beam.bending[bend::edge], shape.first, section.edge_stiffness * width, bends);
        add_outer(beam.hanging, shape.first, (outer_mass + mass / 2) * width, slopes);
        add_outer(beam.centrifugal, shape.first, (outer_moment + mass * radius / 2) * width, slopes);
        add_outer(beam.air, shape.first, std::numbers::pi * section.chord * radius * width, shape.values);
        shape.add_load(mass, beam.weight);
        shape.add_load(mass * radius, beam.moment_of_mass);
        outer_mass += mass;
        outer_moment += mass * radius;
    }
    return beam;
}

}  // namespace flumen::les
