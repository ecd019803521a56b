#include "solvers/amr/elliptic/root_grid.hpp"

#include <cmath>
#include <numbers>

#include "exec/for_each.hpp"

namespace flumen::amr {
namespace {

struct Turn {
    Int3 size;
    int axis;
    const double* modes;
    bool to_modes;
    Vec<const double*, 3> eigenvalues;  // if not null, the result is divided by their sum
    const double* from;
    double* to;

    FLUMEN_KERNEL void operator()(int index) const {
        const Int3 at{index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
        const int count = axis == 0 ? size[0] : (axis == 1 ? size[1] : size[2]);
        const int own = axis == 0 ? at[0] : (axis == 1 ? at[1] : at[2]);
        const int stride = axis == 0 ? 1 : (axis == 1 ? size[0] : size[0] * size[1]);
        const double* line = from + (index - own * stride);
        const double* mode = modes + (to_modes ? own * count : own);
        const int mode_stride = to_modes ? 1 : count;
        double sum = 0;
        for (int n = 0; n < count; ++n) sum += mode[n * mode_stride] * line[n * stride];
        if (eigenvalues[0] != nullptr) {
            const double eigenvalue = eigenvalues[0][at[0]] + eigenvalues[1][at[1]] + eigenvalues[2][at[2]];
            sum = eigenvalue != 0 ? sum / eigenvalue : 0;  // the mean of a periodic box
        }
        to[index] = sum;
    }
};

}  // namespace

/// Hartley's modes along a periodic axis, and sines between walls.
RootGrid::RootGrid(const Geometry& geometry)
    : geometry_(geometry), values_(static_cast<std::size_t>(geometry.root_count())), turned_(values_.size()) {
    for (int axis = 0; axis < 3; ++axis) {
        const int count = geometry.roots[axis];
        std::vector<double> modes;
        std::vector<double> eigenvalues;
        for (int mode = 0; mode < count; ++mode) {
            const bool wraps = geometry.periodic[axis];
            const double wavenumber = std::numbers::pi * (wraps ? 2 * mode : mode + 1) / count;
            const double norm = std::sqrt((wraps || mode == count - 1 ? 1.0 : 2.0) / count);
            for (int n = 0; n < count; ++n)
                modes.push_back(norm * (wraps ? std::cos(wavenumber * n) + std::sin(wavenumber * n)
                                              : std::sin(wavenumber * (n + 0.5))));
            const double root = 2 * std::sin(wavenumber / 2) * geometry.inverse_base_spacing[axis] / geometry.block();
            eigenvalues.push_back(-root * root);
        }
        modes_[axis].upload(modes);
        eigenvalues_[axis].upload(eigenvalues);
    }
}

void RootGrid::solve() {
    double* from = values_.data();
    double* to = turned_.data();
    for (int n = 0; n < 2 * geometry_.dimensions; ++n) {
        const int axis = n % geometry_.dimensions;
        Turn turn{geometry_.roots, axis, modes_[axis].data(), n < geometry_.dimensions, {}, from, to};
        for (int along = 0; along < 3 && n == geometry_.dimensions - 1; ++along)
            turn.eigenvalues[along] = eigenvalues_[along].data();
        exec::for_each("poisson.roots", values_.count(), turn);
        std::swap(from, to);
    }
}

}  // namespace flumen::amr
