#include "solvers/amr/diffusion/implicit.hpp"

#include <numbers>

#include "solvers/amr/diffusion/conductivity.hpp"
#include "solvers/amr/elliptic/grid.hpp"
#include "solvers/amr/hydro/measures.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"

namespace flumen::amr {

/// The arrays are in the order of the leaves.
struct HeatProblem {
    GasView gas;
    TransportView transport;
    double* capacity;
    double* start;
    double* base;
    double* temperature;
    double* conductivity;  // times the step
    double* right_side;

    FLUMEN_KERNEL static int place(const Cell& cell) {
        return cell.leaf * cell.mesh.geometry.block_cells() + cell.number;
    }
};

namespace {

constexpr int most_halvings = 12;
constexpr int most_iterations = 40;
constexpr double tolerance = 1e-7;            // of a solve, as a share of the change that it makes
constexpr double nonlinear_tolerance = 1e-4;  // likewise

/// Returns the heat of the gas, and its capacity.
std::vector<double> begin(const Mesh& mesh, const HeatProblem& heat, bool has_background) {
    return sum_cells<2>("conduction.begin", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const int i = HeatProblem::place(cell);
        const Primitive w = heat.gas.primitive(cell.index);
        const double excess = has_background ? heat.gas.strata.at(cell.mesh.geometry, cell.key, cell.at()).excess : 0;
        heat.capacity[i] = w.density() * heat.gas.gas.energy_per_pressure;
        heat.start[i] = heat.base[i] = heat.temperature[i] = w.pressure() / w.density() - excess;
        return Vec<double, 2>{heat.capacity[i] * heat.start[i] * cell.volume(), heat.capacity[i] * cell.volume()};
    });
}

void set_conductivity(const Mesh& mesh, const HeatProblem& heat, bool varies, double constant, double time, double dt) {
    foreach_cell("conduction.coefficient", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const int i = HeatProblem::place(cell);
        double value = constant;
        if (varies) {
            LocalVariables variables =
                local_variables(cell.mesh.geometry, cell.key, cell.at(), time, heat.gas, cell.index);
            const double ratio =
                larger(1e-3, 1 + (heat.temperature[i] - heat.start[i]) / variables[temperature_variable]);
            variables[pressure_variable] *= ratio;
            variables[temperature_variable] *= ratio;
            value = conductivity_of(heat.transport, cell, variables, time);
        }
        heat.conductivity[i] = dt * value;
    });
}

/// Returns the heat that the walls of given flux let in.
double set_right_side(const Mesh& mesh, const HeatProblem& heat, const GridView& grid, double time, double dt) {
    return sum_cells<1>("conduction.right_side", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const int i = HeatProblem::place(cell);
        const Int3 at = cell.at();
        double entering = 0;
        double held = 0;
        FLUMEN_UNROLL
        for (int face = 0; face < face_count; ++face) {
            if (heat.transport.walls[face].heat == DiffusionWall::Heat::insulated || !grid.is_outer(face, at) ||
                grid.beside(cell.leaf, face) != Beside::wall)
                continue;
            const double given = heat.transport.wall_value(cell.mesh.geometry, cell.key, at, face, time);
            if (grid.fixed[face])
                held += grid.conductance(cell.leaf, face, at) * given;
            else
                entering += dt * given * cell.volume() / cell.size(face / 2);
        }
        heat.right_side[i] = grid.mass[i] * heat.base[i] + entering + held;
        return Vec<double, 1>{entering};
    })[0];
}

/// The first stage's rate comes from its change, since applying the operator again would amplify rounding.
void extrapolate(const Mesh& mesh, const HeatProblem& heat, double factor) {
    foreach_cell("conduction.stage", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const int i = HeatProblem::place(cell);
        heat.base[i] = heat.start[i] + factor * (heat.temperature[i] - heat.start[i]);
    });
}

/// The heat gained, and the cells that would lose their pressure.
std::vector<double> inspect(const Mesh& mesh, const HeatProblem& heat) {
    return sum_cells<2>("conduction.inspect", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const int i = HeatProblem::place(cell);
        const double gain = heat.capacity[i] * (heat.temperature[i] - heat.start[i]);
        const double held = heat.gas.primitive(cell.index).pressure() * heat.gas.gas.energy_per_pressure;
        return Vec<double, 2>{gain * cell.volume(), gain > -0.9999 * held ? 0.0 : 1.0};
    });
}

void commit(const Mesh& mesh, const HeatProblem& heat, double stretch) {
    foreach_cell("conduction.commit", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const int i = HeatProblem::place(cell);
        const Primitive w = heat.gas.primitive(cell.index);
        heat.gas.add_pressure(cell.index, w,
                              w.density() * (heat.temperature[i] - heat.start[i] + stretch * heat.temperature[i]));
    });
}

}  // namespace

std::optional<double> ImplicitConduction::solve_stage(const Mesh& mesh, const HeatProblem& problem, double time,
                                                      double dt, double scale) {
    Vec<bool, face_count> fixed{};
    for (int face = 0; face < face_count; ++face)
        fixed[face] = problem.transport.walls[face].heat == DiffusionWall::Heat::temperature;
    const bool iterates = transport_.is_nonlinear();
    double target = 1e-14 * scale;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        set_conductivity(mesh, problem, transport_.varies(process::conduction),
                         transport_.constant(process::conduction), time, dt);
        multigrid_.set(mesh, problem.capacity, problem.conductivity, fixed);
        const double entering = set_right_side(mesh, problem, multigrid_.view(mesh), time, dt);
        const auto outcome =
            multigrid_.solve(mesh, problem.right_side, problem.temperature, iterates ? 0.02 : tolerance, target);
        most_cycles_ = std::max(most_cycles_, outcome.cycles);
        if (!outcome.converged) break;
        if (!iterates || outcome.first_correction <= target) return entering;
        if (iteration == 0) target = std::max(target, nonlinear_tolerance * outcome.first_correction);
    }
    return std::nullopt;
}

bool ImplicitConduction::try_step(const Mesh& mesh, const GasView& gas, double time, double dt, bool second_order,
                                  Ledger& ledger) {
    for (auto* array : {&capacity_, &start_, &base_, &temperature_, &conductivity_, &right_side_})
        array->resize(static_cast<std::size_t>(mesh.blocks().count) * mesh.geometry().block_cells());
    const HeatProblem problem{gas,          transport_.view(),   capacity_.data(),     start_.data(),
                              base_.data(), temperature_.data(), conductivity_.data(), right_side_.data()};
    const auto totals = begin(mesh, problem, model_.gravity.has_background());
    const double share = second_order ? 1 - std::numbers::sqrt2 / 2 : 1;
    const double scale = totals[0] / totals[1];
    auto entering = solve_stage(mesh, problem, time + share * dt, share * dt, scale);
    if (entering && second_order) {
        const double factor = (1 - share) / share;
        extrapolate(mesh, problem, factor);
        const auto second = solve_stage(mesh, problem, time + dt, share * dt, scale);
        entering = second ? std::optional(factor * *entering + *second) : std::nullopt;
    }
    if (!entering) return false;
    const auto found = inspect(mesh, problem);
    if (found[1] != 0) return false;
    // What the solves left unbalanced is spread over all the heat. Only they know what a held wall gave.
    const double added = transport_.has_wall(DiffusionWall::Heat::temperature) ? found[0] : *entering;
    commit(mesh, problem, (added - found[0]) / (totals[0] + found[0]));
    ledger.energy_added += added;
    return true;
}

double ImplicitConduction::advance(const Mesh& mesh, const GasView& gas, double time, double dt, Ledger& ledger) {
    int halvings = 0;
    for (double left = dt; left > 0;) {
        const double piece = std::ldexp(left, -halvings);
        const double now = time + (dt - left);
        if (try_step(mesh, gas, now, piece, true, ledger) || try_step(mesh, gas, now, piece, false, ledger)) {
            left -= piece;
            halvings = std::max(0, halvings - 1);
        } else if (++halvings > most_halvings) {
            throw RunError(
                "implicit conduction does not converge to a positive temperature, even in steps of {:.3g}; "
                "check {} and the heat that the walls take",
                piece, transport_.place(process::conduction));
        }
    }
    return largest_rate(mesh, gas, false);
}

}  // namespace flumen::amr
