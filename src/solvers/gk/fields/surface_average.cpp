#include "solvers/gk/fields/surface_average.hpp"

#include <algorithm>
#include <numeric>

#include "solvers/gk/fields/team_sum.hpp"
#include "solvers/gk/mesh/stencils.hpp"
#include "solvers/gk/parallel/decomposition.hpp"

namespace flumen::gk {
namespace {

constexpr int most_intervals = 256;

}  // namespace

SurfaceAverage::SurfaceAverage(const Geometry& geometry, const std::vector<Place>& places,
                               const comm::Communicator& ranks)
    : ranks_(ranks), intervals_(std::min(geometry.surfaces, most_intervals)), size_(static_cast<int>(places.size())) {
    const auto position = [&](int cell) {
        const double share = (places[cell].rho - geometry.inner_rho) / (geometry.outer_rho - geometry.inner_rho);
        return std::clamp(share, 0.0, 1 - 1e-12) * intervals_;
    };
    std::vector<int> cells;
    for (int cell = 0; cell < size_; ++cell)
        if (places[cell].inside > 0) cells.push_back(cell);
    std::ranges::stable_sort(cells, {}, [&](int cell) { return static_cast<int>(position(cell)); });
    std::vector<double> positions;
    positions.reserve(cells.size());
    std::vector<int> starts(intervals_ + 1);
    for (const int cell : cells) ++starts[static_cast<int>(positions.emplace_back(position(cell))) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    cells_.upload(cells);
    starts_.upload(starts);
    positions_.upload(positions);
    parts_.resize(4 * intervals_);
}

std::vector<double> SurfaceAverage::project(const double* values, const double* weights) {
    const int* cells = cells_.data();
    const int* starts = starts_.data();
    const double* positions = positions_.data();
    double* parts = parts_.data();
    exec::for_each_tile("gk.project", 4 * intervals_, team_sum_shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int interval = team.tile / 4;
        const int first = starts[interval];
        const double sum = team_sum(team, starts[interval + 1] - first, [&](int n) {
            const int cell = cells[first + n];
            return cubic_spline(team.tile % 4, positions[first + n] - interval) * values[cell] *
                   (weights != nullptr ? weights[cell] : 1);
        });
        if (team.is_leader()) parts[team.tile] = sum;
    });
    const auto all = parts_.download();
    std::vector<double> sums(intervals_ + 3);
    for (int n = 0; n < 4 * intervals_; ++n) sums[n / 4 + n % 4] += all[n];
    sum_on_host(ranks_, sums);
    return sums;
}

void SurfaceAverage::expand(const std::vector<double>& coefficients, double factor, const double* weights,
                            double* result) {
    coefficients_.upload(coefficients);
    const double* sizes = coefficients_.data();
    const int* cells = cells_.data();
    const double* positions = positions_.data();
    exec::for_each("gk.expand", cells_.count(), [=] FLUMEN_DEVICE(int n) {
        const int interval = static_cast<int>(positions[n]);
        double sum = 0;
        FLUMEN_UNROLL
        for (int which = 0; which < 4; ++which)
            sum += sizes[interval + which] * cubic_spline(which, positions[n] - interval);
        result[cells[n]] += factor * sum * (weights != nullptr ? weights[cells[n]] : 1);
    });
}

void SurfaceAverage::prepare(const double* weights, const linalg::Operator& whole) {
    weights_ = weights;
    exec::Array<double> one_spline;
    exec::Array<double> image(size_);
    const auto factor_of = [&](const std::function<std::vector<double>()>& column) {
        std::vector<std::vector<double>> matrix;
        for (int n = 0; n < intervals_ + 3; ++n) {
            std::vector<double> unit(intervals_ + 3);
            unit[n] = 1;
            one_spline.assign_bytes(size_, 0);
            expand(unit, 1, nullptr, one_spline.data());
            matrix.push_back(column());
        }
        return SemidefiniteFactor(matrix);
    };
    gram_ = factor_of([&] { return project(one_spline.data(), weights); });
    zonal_ = factor_of([&] {
        whole(one_spline.data(), image.data());
        return project(image.data(), nullptr);
    });
}

void SurfaceAverage::subtract(const double* x, double* result) {
    expand(gram_.solve(project(x, weights_)), -1, weights_, result);
}

void SurfaceAverage::add_zonal_solution(const double* residual, double* result) {
    expand(zonal_.solve(project(residual, nullptr)), 1, nullptr, result);
}

}  // namespace flumen::gk
