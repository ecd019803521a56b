#include "solvers/amr/diffusion/implicit_vectors.hpp"

#include <algorithm>
#include <numbers>

#include "solvers/amr/diffusion/fluxes.hpp"
#include "solvers/amr/diffusion/inputs.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"

namespace flumen::amr {

struct VectorProblem {
    /// The arrays, each in the order of the leaves. From `unknown` on they have three components.
    enum Row : std::uint8_t {
        capacity,
        conductivity,
        heat,
        unknown,
        residual = unknown + 3,
        correction = residual + 3,
        image = correction + 3,  // of the correction, under the matrix
        direction = image + 3,
        product = direction + 3,  // likewise, of the direction
        rows = product + 3
    };

    int which;
    GasView start;
    GasView stage;
    DiffusingView values;
    exec::FieldView rate;
    int first_rate;  // the field of the state that `rate` begins with
    double* arrays;
    std::int64_t size;
    double dt;  // of a stage

    FLUMEN_INLINE bool is_viscous() const { return which == process::viscosity; }
    /// The fields of the state that change.
    FLUMEN_INLINE int first() const { return is_viscous() ? int{field::momentum} : int{field::magnetic}; }
    FLUMEN_INLINE int end() const { return is_viscous() ? int{field::energy} : first_rate + rate.count; }

    double* row(int number) const { return arrays + number * size; }
    FLUMEN_KERNEL double& operator()(int number, const Cell& cell) const {
        return arrays[number * size + cell.leaf * cell.mesh.geometry.block_cells() + cell.number];
    }

    FLUMEN_KERNEL InFields inputs(const Cell& cell) const { return {cell.mesh, values, which, cell.leaf, cell.at()}; }

    /// Of the vector that is loaded: Δt ∇·Π, whose rates must have been found, or the curl.
    FLUMEN_KERNEL double drive(const Cell& cell, int axis) const {
        if (is_viscous()) return dt * rate(axis, cell.index);
        const InFields around = inputs(cell);
        const Real3 inverse_spacing = cell.mesh.geometry.inverse_spacing(cell.key.level);
        return curl_at(Centre<InFields>{around, inverse_spacing}, axis);
    }

    FLUMEN_KERNEL double& loaded(const Cell& cell, int axis) const {
        return values.fields(values.first[which] + axis, cell.index);
    }

    /// Π:∇v, or E²/η.
    FLUMEN_KERNEL double dissipation(const Cell& cell) const {
        const VectorProblem& at = *this;
        if (!is_viscous())
            return at(capacity, cell) * squared(Real3{at(unknown, cell), at(unknown + 1, cell), at(unknown + 2, cell)});
        const InFields around = inputs(cell);
        const Real3 inverse_spacing = cell.mesh.geometry.inverse_spacing(cell.key.level);
        const Centre<InFields> centre{around, inverse_spacing};
        const Vec<Vec<double, 4>, 3> fluxes{Viscosity::flux<0>(centre), Viscosity::flux<1>(centre),
                                            Viscosity::flux<2>(centre)};
        double work = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 9; ++n) work -= fluxes[n / 3][n % 3] * centre.derivative(1 + n % 3, n / 3);
        return larger(0.0, work);
    }

    /// The kinetic or magnetic energy that the stage has lost.
    FLUMEN_KERNEL double loss(int index) const {
        if (!is_viscous()) return start.magnetic_energy(index) - stage.magnetic_energy(index);
        double sum = 0;
        FLUMEN_UNROLL
        for (int n = field::momentum; n < field::energy; ++n)
            sum +=
                (start.fields(n, index) - stage.fields(n, index)) * (start.fields(n, index) + stage.fields(n, index));
        return 0.5 * sum / start.fields(field::density, index);
    }
};

namespace {

constexpr double stage_share = 1 - std::numbers::sqrt2 / 2;
constexpr int most_iterations = 200;
/// The curls between centres and edges miss waves of two cells, so a solve for E would go on for these alone.
/// Each iteration lowers the energy.
constexpr int electric_iterations = 6;

void begin(const Mesh& mesh, const VectorProblem& problem) {
    foreach_cell("implicit.begin", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        for (int n = 0; n < problem.start.fields.count; ++n)
            problem.stage.fields(n, cell.index) = problem.start.fields(n, cell.index);
        const double coefficient = problem.values.input(problem.which, 0, cell.index);
        const double negligible = 1e-12 * cell.size(0) * cell.size(0) / problem.dt;
        problem(VectorProblem::capacity, cell) = problem.is_viscous() ? problem.start.fields(field::density, cell.index)
                                                                      : 1 / larger(negligible, coefficient);
        problem(VectorProblem::conductivity, cell) = problem.dt * (problem.is_viscous() ? 4.0 / 3 * coefficient : 1);
        problem(VectorProblem::heat, cell) = 0;
    });
}

void begin_stage(const Mesh& mesh, const VectorProblem& problem) {
    foreach_cell("implicit.residual", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            problem(VectorProblem::residual + axis, cell) = problem.drive(cell, axis) * cell.volume();
            for (const int row : {VectorProblem::unknown, VectorProblem::direction, VectorProblem::product})
                problem(row + axis, cell) = 0;
        }
    });
}

void load_rows(const Mesh& mesh, const VectorProblem& problem, int first) {
    foreach_cell("implicit.load", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        for (int axis = 0; axis < 3; ++axis) problem.loaded(cell, axis) = problem(first + axis, cell);
    });
}

void load_induced_field(const Mesh& mesh, const VectorProblem& problem) {
    foreach_cell("implicit.induced", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        for (int axis = 0; axis < 3; ++axis)
            problem.loaded(cell, axis) =
                0.5 * problem.dt *
                (problem.rate(field::magnetic + axis - problem.first_rate, cell.index) +
                 problem.rate(problem.start.upper_face(axis) - problem.first_rate, cell.index));
    });
}

/// Sets the image of the correction z. With the last direction p: z·Az, z·Ap, p·Az and z·r.
std::vector<double> measure(const Mesh& mesh, const VectorProblem& problem) {
    return sum_cells<4>("implicit.measure", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        Vec<double, 4> sums{};
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const double z = problem(VectorProblem::correction + axis, cell);
            const double image =
                (problem(VectorProblem::capacity, cell) * z - problem.drive(cell, axis)) * cell.volume();
            problem(VectorProblem::image + axis, cell) = image;
            sums[0] += z * image;
            sums[1] += z * problem(VectorProblem::product + axis, cell);
            sums[2] += problem(VectorProblem::direction + axis, cell) * image;
            sums[3] += z * problem(VectorProblem::residual + axis, cell);
        }
        return sums;
    });
}

void descend(const VectorProblem& problem, double kept, double length) {
    exec::for_each("implicit.descend", 3 * problem.size, [=] FLUMEN_DEVICE(std::int64_t i) {
        const auto at = [&](int row) -> double& { return problem.arrays[row * problem.size + i]; };
        at(VectorProblem::direction) = at(VectorProblem::correction) + kept * at(VectorProblem::direction);
        at(VectorProblem::product) = at(VectorProblem::image) + kept * at(VectorProblem::product);
        at(VectorProblem::unknown) += length * at(VectorProblem::direction);
        at(VectorProblem::residual) -= length * at(VectorProblem::product);
    });
}

/// What the solve would add to the mean velocity.
Real3 drift(const Mesh& mesh, const VectorProblem& problem) {
    const auto sums = sum_cells<4>("implicit.drift", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double mass = problem(VectorProblem::capacity, cell) * cell.volume();
        const auto momentum = [&](int axis) { return mass * problem(VectorProblem::unknown + axis, cell); };
        return Vec<double, 4>{momentum(0), momentum(1), momentum(2), mass};
    });
    return {sums[0] / sums[3], sums[1] / sums[3], sums[2] / sums[3]};
}

/// B takes the rates that E causes.
void apply_unknown(const Mesh& mesh, const VectorProblem& problem, const Real3& shift) {
    foreach_cell("implicit.apply", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        for (int n = problem.first(); n < problem.end(); ++n) {
            const int axis = n - problem.first();
            problem.stage.fields(n, cell.index) +=
                problem.is_viscous() ? problem(VectorProblem::capacity, cell) *
                                           (problem(VectorProblem::unknown + axis, cell) - shift[axis])
                                     : problem.dt * problem.rate(n - problem.first_rate, cell.index);
        }
    });
}

/// Counts the stage's heat and its change `weight` times. Returns the heat so far, the loss, and the gas's own heat.
std::vector<double> end_stage(const Mesh& mesh, const VectorProblem& problem, double weight) {
    return sum_cells<3>("implicit.end_stage", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double heat = problem(VectorProblem::heat, cell) += weight * problem.dt * problem.dissipation(cell);
        for (int n = problem.first(); n < problem.end(); ++n)
            problem.stage.fields(n, cell.index) +=
                (weight - 1) * (problem.stage.fields(n, cell.index) - problem.start.fields(n, cell.index));
        const double own = problem.start.primitive(cell.index).pressure() * problem.start.gas.energy_per_pressure;
        return Vec<double, 3>{heat * cell.volume(), problem.loss(cell.index) * cell.volume(), own * cell.volume()};
    });
}

void commit(const Mesh& mesh, const VectorProblem& problem, double heat_factor, double stretch) {
    foreach_cell("implicit.commit", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const GasView& gas = problem.start;
        const Primitive w = gas.primitive(cell.index);
        gas.fields(field::energy, cell.index) -= problem.loss(cell.index);
        for (int n = problem.first(); n < problem.end(); ++n)
            gas.fields(n, cell.index) = problem.stage.fields(n, cell.index);
        const double heat = heat_factor * problem(VectorProblem::heat, cell);
        gas.add_pressure(cell.index, w, gas.gas.gamma_less_one * heat + stretch * w.pressure());
    });
}

}  // namespace

Vec<bool, face_count> ImplicitVectors::fixed_walls(int which, int axis) const {
    Vec<bool, face_count> fixed{};
    for (int face = 0; face < face_count; ++face) {
        const DiffusionWall wall = transport_.view().walls[face];
        const bool is_normal = axis == face / 2;
        fixed[face] = which == process::viscosity ? wall.stops_flow(is_normal) : wall.shorts_electric_field(is_normal);
    }
    return fixed;
}

void ImplicitVectors::run_rates(Mesh& mesh, const VectorProblem& problem) {
    RateJob job{problem.values, {}, problem.rate, problem.first_rate, !problem.is_viscous()};
    job.processes[problem.which] = true;
    rates_.find(mesh, job);
}

void ImplicitVectors::find_rates(Mesh& mesh, const VectorProblem& problem, int first) {
    load_rows(mesh, problem, first);
    diffusing_.fill_vector_halos(mesh, problem.which, !problem.is_viscous());
    run_rates(mesh, problem);
}

double ImplicitVectors::precondition(const Mesh& mesh, const VectorProblem& problem, double tolerance) {
    exec::fill_bytes(problem.row(VectorProblem::correction), 0, 3 * problem.size * sizeof(double));
    double largest = 0;
    for (int axis = 0; axis < 3; ++axis) {
        multigrid_.set(mesh, problem.row(VectorProblem::capacity), problem.row(VectorProblem::conductivity),
                       fixed_walls(problem.which, axis));
        const auto outcome = multigrid_.solve(mesh, problem.row(VectorProblem::residual + axis),
                                              problem.row(VectorProblem::correction + axis), tolerance, 0);
        most_cycles_ = std::max(most_cycles_, outcome.cycles);
        largest = std::max(largest, outcome.converged ? outcome.first_correction : exec::infinity);
    }
    return largest;
}

void ImplicitVectors::solve_stage(Mesh& mesh, const VectorProblem& problem, double tolerance) {
    diffusing_.load_vector(mesh, problem.stage, problem.which);
    if (problem.is_viscous()) run_rates(mesh, problem);
    begin_stage(mesh, problem);
    double first = 0;
    Conjugation step;
    for (int count = 0; problem.is_viscous() || count < electric_iterations; ++count) {
        const double size = precondition(mesh, problem, problem.is_viscous() ? 1 : tolerance);
        if (size == exec::infinity || count == most_iterations)
            throw RunError("the implicit solve for {} does not converge; try a smaller time.max_dt",
                           transport_.place(problem.which));
        if (count == 0) first = size;
        if (size <= (problem.is_viscous() ? tolerance : 1e-4) * first) break;
        find_rates(mesh, problem, VectorProblem::correction);
        if (!problem.is_viscous()) {
            load_induced_field(mesh, problem);
            diffusing_.fill_vector_halos(mesh, problem.which, false);
        }
        if (!step.turn(measure(mesh, problem))) break;
        descend(problem, step.kept, step.length);
    }

    Real3 shift = problem.is_viscous() ? drift(mesh, problem) : Real3{};
    for (int axis = 0; axis < 3; ++axis)
        if (std::ranges::count(fixed_walls(problem.which, axis).items, true) > 0) shift[axis] = 0;
    if (!problem.is_viscous()) find_rates(mesh, problem, VectorProblem::unknown);
    apply_unknown(mesh, problem, shift);
    if (problem.is_viscous()) diffusing_.load_vector(mesh, problem.stage, problem.which);  // for the dissipation
}

void ImplicitVectors::advance(Mesh& mesh, std::span<exec::FieldSet> states, int which, double stiffness, double time,
                              double dt) {
    Processes processes{};
    processes[which] = true;
    const auto [first_rate, changed] = rates_.changed_fields(processes);
    if (rate_.count() < changed)
        rate_ = exec::FieldSet(std::vector<exec::FieldInfo>(static_cast<std::size_t>(changed)));
    mesh.fit(rate_);
    exec::FieldView rate = rate_.view();
    rate.count = changed;
    const std::int64_t size = std::int64_t{mesh.blocks().count} * mesh.geometry().block_cells();
    arrays_.resize(static_cast<std::size_t>(size) * VectorProblem::rows);
    diffusing_.load(mesh, model_.view(states[0]), time + dt / 2);
    const VectorProblem problem{
        which, model_.view(states[0]), model_.view(states[1]), diffusing_.view(), rate, first_rate, arrays_.data(),
        size,  stage_share * dt};
    // A derivative on the finest cells multiplies a solve's error by the root of the stiffness.
    const double tolerance = std::max(1e-9, 0.001 / std::sqrt(1 + dt * stiffness));

    begin(mesh, problem);
    solve_stage(mesh, problem, tolerance);
    end_stage(mesh, problem, (1 - stage_share) / stage_share);
    solve_stage(mesh, problem, tolerance);
    const auto totals = end_stage(mesh, problem, 1);

    // Stiff fluxes cannot be applied again, so the loss heats the gas where the stages dissipate. They miss waves that
    // die early in the step, and what they cannot place is spread over all the heat.
    const double heat_factor = totals[0] > 0 ? std::clamp(totals[1] / totals[0], 0.0, 4.0) : 0;
    commit(mesh, problem, heat_factor, (totals[1] - heat_factor * totals[0]) / totals[2]);
}

}  // namespace flumen::amr
