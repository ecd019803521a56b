// The arrays are counted. The constants of the factors are those of MUMPS, on 80 to 5,000 vertices.
#include "solvers/xmhd/solve/memory.hpp"

#include <algorithm>
#include <bit>

#include "solvers/xmhd/solve/split_stepper.hpp"

namespace flumen::xmhd {
namespace {

/// The pairs of vertices that triangles join.
double pairs_of(double vertices) { return std::max(vertices, 7 * vertices - 7 * std::sqrt(vertices)); }

/// The entries of the LU factors after nested dissection, over the vertices and the squared unknowns of each.
double fill_of(double vertices) { return std::max(7.0, 6.3 * std::log2(vertices) - 24); }

/// Of one system: its matrix, its factors and its Krylov vectors. The first is shared between the ranks.
std::array<double, 2> system_bytes(const RunSize& size, const Model& model, Mask outside, const Options& options,
                                   const Preconditioners& kinds) {
    const Toroidal& along = size.toroidal;
    const bool has_wedges = along.kind == Toroidal::wedges;
    const double vertices = size.vertices + size.outside;
    const auto blocks = blocks_of(model, along);
    const auto outer_blocks = std::ranges::count_if(
        blocks, [&](const Block& block) { return has_bit(outside, block[0]) && has_bit(outside, block[1]); });
    const double dofs = along.sides * vertex_dofs;
    const double matrix = 8 * pairs_of(vertices) * (has_wedges ? 3 * along.planes : 1) *
                          static_cast<double>(blocks.size()) * tile_size(along);
    const double entries = dofs * dofs *
                           (pairs_of(size.vertices) * static_cast<double>(blocks.size()) +
                            pairs_of(size.outside) * static_cast<double>(outer_blocks));
    const double factors = fill_of(vertices) * dofs * dofs *
                           (size.vertices * std::pow(std::popcount(model.solved()), 2) +
                            size.outside * std::pow(std::popcount(model.solved() & outside), 2));
    const bool on_device = linalg::direct_solver_name(size.ranks) == "cuDSS";
    const auto factored = [&](double systems, double number) {
        const double ours = entries * (8 + systems * number);
        if (exec::on_gpu && !on_device) return ours;
        return ours + systems * (factors * number * (on_device ? 1.0 : 1.15) + entries * (12 + number));
    };
    double shared = matrix;
    if (!has_wedges) shared += factored(1, 8 * along.depth) + (options.harmonic ? 32 * entries : 0);
    for (const auto kind : has_wedges ? kinds : Preconditioners{})
        shared += kind == ToroidalFactors::Kind::modes ? factored(std::floor(along.planes / 2.0) + 1, 16)
                                                       : factored(along.planes, 8);
    if (exec::on_gpu) {
        // The coefficients of one colour of elements.
        const double rows = static_cast<double>(live_results(model, along, Purpose::volume_jacobian).size() +
                                                2 * mhd_form().inputs.size());
        shared += std::min(
            2.6e9, 1.3 * 2 * vertices * along.planes / (has_wedges ? 14 : 7) * rows * along.slices * row_size * 8);
    }
    const double numbers = vertices * along.planes * along.depth * vertex_dofs *
                           (has_wedges ? mhd_form().unknown_count() : std::popcount(model.solved()));
    return {shared, 8 * numbers * (options.finds_eigenvalue ? 80 : 40)};
}

}  // namespace

double peak_memory(const RunSize& size, const Physics& physics, const Options& options) {
    const Toroidal& along = size.toroidal;
    const double vertices = size.vertices + size.outside;
    const auto system = [&](Mask unknowns, const Preconditioners& kinds) {
        Model part = physics.model.restricted_to(unknowns);
        if (part.solved() == 0) return 0.0;
        const auto [shared, own] = system_bytes(size, part.set("lag", options.scheme.is_split ? 1 : 0),
                                                physics.constraints.outside, options, kinds);
        return shared / size.ranks + own;
    };
    double bytes = 0;
    for (const Mask unknowns : solves_of(physics.model, options.scheme))
        bytes += system(unknowns, options.preconditioners);
    if (size.table_lines > 3) bytes += 2 * system(mhd_form().mask_of({"n"}), {ToroidalFactors::Kind::modes});

    // The shape functions of each space: the plane's, the run's, those of the harmonics, and the snapshots'.
    const double spaces = along.kind == Toroidal::axisymmetric ? 2 : 3 + std::min(std::floor(along.planes / 2.0), 16.0);
    bytes += 2 * vertices * 8 * (spaces * basis_size + size.table_lines * along.planes * along.slices * row_size) /
             size.ranks;
    bytes += 8 * 20 * vertices * along.planes * along.depth * vertex_dofs * mhd_form().unknown_count();
    return bytes + (exec::on_gpu ? 7e8 : 9e7);  // the libraries
}

}  // namespace flumen::xmhd
