#include "solvers/edge/steady/jacobian.hpp"

#include <algorithm>

#include "exec/for_each.hpp"
#include "exec/timers.hpp"

namespace flumen::edge {
namespace {

using Lists = std::vector<std::vector<int>>;

Lists find_reach(const Mesh& mesh, bool corners) {
    std::map<int, std::vector<int>> around;
    for (int n = 0; n < mesh.size() && corners; ++n)
        for (const Corner& corner : mesh.cells[n].corners) around[corner.node].push_back(n);
    Lists reach(mesh.size());
    for (int n = 0; n < mesh.size(); ++n) {
        auto& seen = reach[n] = {n};
        for (const int other : mesh.cells[n].neighbours) {
            if (other < 0) continue;
            seen.push_back(other);
            for (const int far : mesh.cells[other].neighbours) seen.push_back(far < 0 ? n : far);
        }
        for (const Corner& corner : mesh.cells[n].corners)
            for (const int other : around[corner.node]) seen.push_back(other);
        std::sort(seen.begin(), seen.end());
        seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    }
    return reach;
}

/// Each cell first tries the colour that tiles a regular mesh with 13.
std::vector<int> colour_cells(const Mesh& mesh, const Lists& reach) {
    std::vector<int> colours(mesh.size(), -1);
    for (int n = 0; n < mesh.size(); ++n) {
        std::vector<int> taken;
        for (const int row : reach[n])
            for (const int other : reach[row]) taken.push_back(colours[other]);
        const auto is_taken = [&](int colour) { return std::find(taken.begin(), taken.end(), colour) != taken.end(); };
        int colour = (5 * mesh.cells[n].place[0] + mesh.cells[n].place[1]) % 13;
        if (is_taken(colour))
            for (colour = 13; is_taken(colour);) ++colour;
        colours[n] = colour;
    }
    return colours;
}

}  // namespace

Jacobian::Jacobian(const Grid& grid, int width, bool corners) : grid_(grid), width_(width) {
    const Mesh& mesh = grid.mesh();
    const Lists reach = find_reach(mesh, corners);
    const auto colours = colour_cells(mesh, reach);
    colours_ = 1 + *std::max_element(colours.begin(), colours.end());

    linalg::SparsePattern pattern{{0}, {}};
    std::vector<int> own_colours;
    std::vector<int> starts{0};
    std::vector<int> blocks;
    for (int n = 0; n < mesh.size(); ++n) {
        const bool is_own = grid.own_row(n) >= 0;
        pattern.group_starts.push_back(n * width);
        for (int equation = 0; equation < width; ++equation) {
            for (const int other : reach[n])
                for (int unknown = 0; unknown < width && is_own; ++unknown)
                    pattern.columns.push_back(other * width + unknown);
            pattern.row_starts.push_back(static_cast<int>(pattern.columns.size()));
        }
        if (!is_own) continue;
        own_colours.push_back(colours[n]);
        const int count = static_cast<int>(reach[n].size());
        starts.push_back(starts.back() + count);
        blocks.resize(blocks.size() + colours_, -1);
        for (int m = 0; m < count; ++m) blocks[blocks.size() - colours_ + colours[reach[n][m]]] = m;
    }
    pattern.group_starts.push_back(mesh.size() * width);
    colour_.upload(own_colours);
    starts_.upload(starts);
    blocks_.upload(blocks);
    values_.resize(pattern.columns.size());
    for (auto* vector : {&moved_, &at_zero_, &result_}) vector->resize(own_colours.size() * width);
    factors_ = linalg::make_direct_solver(grid.ranks(), pattern);
}

void Jacobian::factor(const linalg::Operator& equations) {
    const int width = width_;
    const int colours = colours_;
    const int size = moved_.count();
    const int* colour_of = colour_.data();
    const int* starts = starts_.data();
    const int* blocks = blocks_.data();
    const double* at_zero = at_zero_.data();
    const double* result = result_.data();
    double* moved = moved_.data();
    double* values = values_.data();
    moved_.assign_bytes(size, 0);
    equations(moved, at_zero_.data());
    for (int colour = 0; colour < colours; ++colour)
        for (int unknown = 0; unknown < width; ++unknown) {
            exec::for_each("jacobian.move", size, [=] FLUMEN_DEVICE(int i) {
                moved[i] = i % width == unknown && colour_of[i / width] == colour ? nudge : 0;
            });
            equations(moved, result_.data());
            exec::for_each("jacobian.store", size, [=] FLUMEN_DEVICE(int i) {
                const int cell = i / width;
                const int block = blocks[cell * colours + colour];
                const std::int64_t row =
                    std::int64_t{starts[cell]} * width + i % width * (starts[cell + 1] - starts[cell]);
                if (block >= 0) values[(row + block) * width + unknown] = (result[i] - at_zero[i]) / nudge;
            });
        }
    const exec::Phase phase("factorisation");
    factors_->factor(values);
}

void Jacobian::solve(const double* b, double* x) {
    const exec::Phase phase("substitution");
    if (grid_.ranks().size() == 1) return factors_->solve(b, x);
    std::vector<double> own(moved_.size());
    exec::download(own.data(), b, own.size() * sizeof(double));
    whole_side_.upload(grid_.on_all_ranks(own));
    whole_solution_.resize(whole_side_.size());
    factors_->solve(whole_side_.data(), whole_solution_.data());
    exec::copy(x, whole_solution_.data() + grid_.layout().first() * width_, own.size() * sizeof(double));
}

}  // namespace flumen::edge
