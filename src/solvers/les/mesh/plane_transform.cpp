#include "solvers/les/mesh/plane_transform.hpp"

#include "exec/for_each_in_box.hpp"

namespace flumen::les {

PlaneTransform::PlaneTransform(const Grid& grid)
    : grid_(grid), fft_({grid.ny, grid.nx}, 1), buffer_(static_cast<std::size_t>(grid.nx / 2 + 1) * grid.ny) {}

void PlaneTransform::to_modes(const double* values, Complex* modes) {
    Complex* all = buffer_.data();
    fft_.forward(values, all);
    const int half = grid_.nx / 2, ny = grid_.ny, width = grid_.width();
    const double scale = 1.0 / (grid_.nx * ny);
    exec::for_each_in_box("plane.trim", 1, ny, width, [=] FLUMEN_DEVICE(int, int row, int column) {
        modes[row * width + column] =
            column < half && 2 * row != ny ? scale * all[row * (half + 1) + column] : Complex{};
    });
}

void PlaneTransform::to_values(const Complex* modes, double* values) {
    Complex* all = buffer_.data();
    const int half = grid_.nx / 2, width = grid_.width();
    exec::for_each_in_box("plane.pad", 1, grid_.ny, half + 1, [=] FLUMEN_DEVICE(int, int row, int column) {
        all[row * (half + 1) + column] = column < half ? modes[row * width + column] : Complex{};
    });
    fft_.inverse(all, values);
}

}  // namespace flumen::les
