#include "solvers/gk/fields/plane_solver.hpp"

#include "linalg/krylov/sum_over.hpp"
#include "solvers/gk/fields/team_sum.hpp"

namespace flumen::gk {
namespace {

Range dealt_planes(const Mesh& mesh) {
    const comm::Communicator& group = mesh.split().same_planes();
    const comm::Shares shares{mesh.view().planes, group.size()};
    return {shares.first(group.rank()), shares.count(group.rank())};
}

std::vector<const Hierarchy*> hierarchies_of(const Mesh& mesh, Range planes) {
    std::vector<const Hierarchy*> all;
    all.reserve(planes.count);
    for (int k = planes.first; k < planes.end(); ++k) all.push_back(&mesh.plane(k).hierarchy);
    return all;
}

}  // namespace

PlaneSolver::PlaneSolver(const Mesh& mesh, double tolerance, int most_iterations)
    : mesh_(mesh),
      dealt_(dealt_planes(mesh)),
      multigrid_(mesh.geometry().lattice, hierarchies_of(mesh, dealt_)),
      krylov_(mesh.split().ranks(), multigrid_.size()),
      // The sources are differences of moments near 1, so they are never known better than this.
      tolerance_{tolerance, 1e-18 * std::sqrt(static_cast<double>(mesh.active_points())), most_iterations},
      exchange_(mesh.split().same_planes()) {
    std::vector<Int2> spots;
    for (int k = dealt_.first; k < dealt_.end(); ++k)
        for (const int point : mesh.plane(k).active)
            spots.push_back({mesh.view().spot(k, point).index, mesh.view().spot(k, point).table});
    spots_.upload(spots);
    for (auto* array : {&c_, &mass_, &source_, &x_}) array->resize(spots.size());
}

void PlaneSolver::gather(const PlaneProblem& problem, const double* x) {
    const Int2* spots = spots_.data();
    const Metric* metrics = mesh_.view().metrics;
    double* c = c_.data();
    double* mass = mass_.data();
    double* source = source_.data();
    double* guess = x_.data();
    exec::for_each("gk.gather", spots_.count(), [=] FLUMEN_DEVICE(int cell) {
        const int index = spots[cell][0];
        const double radius = metrics[spots[cell][1]].radius;  // makes the operator symmetric
        c[cell] = radius * problem.c[index];
        mass[cell] = problem.mass != nullptr ? radius * problem.mass[index] : 0;
        source[cell] = radius * problem.source[index];
        guess[cell] = x[index];
    });
    multigrid_.set_coefficients(c, mass, problem.is_closed);
}

void PlaneSolver::remove_mean(double* vector, bool of_each_plane) {
    if (!of_each_plane) {
        linalg::sum_over("gk.mean", spots_.count(), sums_.start(1), 0,
                         [=] FLUMEN_DEVICE(std::int64_t cell) { return vector[cell]; });
        const double mean = sums_.finish(mesh_.split().ranks())[0] / static_cast<double>(mesh_.active_points());
        exec::for_each("gk.remove_mean", spots_.count(), [=] FLUMEN_DEVICE(int cell) { vector[cell] -= mean; });
        return;
    }
    const int cells = mesh_.view().active.most;
    exec::for_each_tile("gk.remove_means", dealt_.count, team_sum_shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
        double* plane = vector + team.tile * cells;
        const double mean = team_sum(team, cells, [&](int cell) { return plane[cell]; }) / cells;
        team.for_each(cells, [&](int cell) { plane[cell] -= mean; });
    });
}

void PlaneSolver::apply(bool spares_average, const double* x, double* result) {
    multigrid_.apply(x, result);
    if (spares_average) average_->subtract(x, result);
}

void PlaneSolver::prepare_average(const PlaneProblem& problem) {
    std::vector<Place> places;
    for (int k = dealt_.first; k < dealt_.end(); ++k)
        for (const int point : mesh_.plane(k).active) places.push_back(mesh_.plane(k).places[point]);
    gather(problem, problem.source);
    average_.emplace(mesh_.geometry(), places, mesh_.split().ranks())
        .prepare(mass_.data(), [&](const double* x, double* result) { apply(true, x, result); });
}

linalg::Convergence PlaneSolver::solve(const PlaneProblem& problem, double* x) {
    gather(problem, x);
    if (problem.finds_change) {
        image_.resize(x_.size());
        apply(problem.spares_average, x_.data(), image_.data());
        krylov_.combine(1, source_.data(), -1, image_.data(), source_.data());
        x_.assign_bytes(x_.size(), 0);
    }
    const bool is_singular = mesh_.greatest_depth() == 0 && (problem.mass == nullptr || problem.spares_average);
    // Twice, because the first mean is rounded, and may be all there is.
    for (int pass = 0; is_singular && pass < 2; ++pass) remove_mean(source_.data(), !problem.spares_average);
    const auto convergence =
        krylov_.cg([&](const double* vector, double* result) { apply(problem.spares_average, vector, result); },
                   [&](const double* residual, double* result) {
                       multigrid_.precondition(residual, result);
                       if (problem.spares_average) average_->add_zonal_solution(residual, result);
                       if (is_singular) remove_mean(result, !problem.spares_average);
                   },
                   source_.data(), x_.data(), tolerance_);
    if (is_singular) remove_mean(x_.data(), !problem.spares_average);

    const bool is_shared = mesh_.split().same_planes().size() > 1;
    if (is_shared) exec::fill_bytes(x, 0, mesh_.view().size() * sizeof(double));
    const Int2* spots = spots_.data();
    const double* solution = x_.data();
    exec::for_each("gk.scatter", spots_.count(), [=] FLUMEN_DEVICE(int cell) { x[spots[cell][0]] = solution[cell]; });
    exchange_.sum_each(x, mesh_.view().size());
    return convergence;
}

}  // namespace flumen::gk
