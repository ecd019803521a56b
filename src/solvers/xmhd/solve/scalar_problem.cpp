#include "solvers/xmhd/solve/scalar_problem.hpp"

#include <algorithm>

namespace flumen::xmhd {

ScalarProblem::ScalarProblem(const Space& space, const std::string& kind, const Constraints& constraints)
    : assembler_(space, Model(elliptic_form(), 1).set(kind, 1)), system_(assembler_, constraints, kind) {
    system_.set({.with_sources = false}, {});
}

std::vector<double> ScalarProblem::solve(const Load& load, const std::vector<double>& start) {
    const Vector table = tabulate_sources(
        assembler_.space(), 1,
        [&](const Patch& patch, const Sample& sample, double, double* out) { *out = load(patch, sample); });
    Vector field = start.empty() ? zeros(assembler_.vector_size()) : to_device(start);
    Vector residual;
    Vector excess;
    assembler_.residual({.values = field.data(), .table = {table.data(), 0, 1, 1}}, residual);
    system_.solve_whole(residual, excess, 1e-12);
    combine(1, field, -1, excess, field);
    return field.download();
}

std::vector<double> ScalarProblem::at_points(const std::vector<double>& field) {
    const Region& volume = assembler_.space().volume();
    const auto by_element = assembler_.fields({.values = to_device(field).data()}, volume);
    std::vector<double> by_patch(by_element.size());
    for (std::size_t n = 0; n < volume.on_host.size(); ++n)
        std::copy_n(&by_element[n * row_size], row_size, &by_patch[volume.on_host[n].patch * row_size]);
    return by_patch;
}

}  // namespace flumen::xmhd
