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

/// The vertices by which a rank's triangles, a band across the mesh, border on those of the others.
double border_of(double vertices, int ranks) {
    return (1 - 1.0 / ranks) * std::min(4.4 * std::sqrt(vertices), 2 * vertices / ranks + 2);
}

/// Of the vertices, what a rank's vectors hold.
double held_share(const RunSize& size) {
    const double vertices = size.vertices + size.outside;
    return size.toroidal.kind == Toroidal::wedges ? 1.0 / size.ranks + border_of(vertices, size.ranks) / vertices : 1;
}

/// Of one system on the busiest rank: its matrix, its factors and its Krylov vectors.
double system_bytes(const RunSize& size, const Model& model, Mask outside, const Options& options,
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
    // What the direct solver takes for one system, on all its ranks.
    const auto factored = [&](int ranks, double number) {
        const bool on_device = linalg::direct_solver_name(ranks) == "cuDSS";
        if (exec::on_gpu && !on_device) return 0.0;
        return factors * number * (on_device ? 1.0 : 1.15) + entries * (12 + number);
    };
    const double share = 1.0 / size.ranks + 1.5 * border_of(vertices, size.ranks) / pairs_of(vertices);
    double bytes = 0;
    if (!has_wedges) {
        const double number = 8 * along.depth;
        // A linear run assembles its two matrices before it factors, and keeps only their entries.
        bytes = share * (entries * (8 + number) + (options.harmonic ? 32 * entries : matrix)) +
                factored(size.ranks, number) / size.ranks;
    }
    for (const auto kind : has_wedges ? kinds : Preconditioners{}) {
        const int systems = ToroidalFactors::system_count(kind, along.planes);
        const double number = kind == ToroidalFactors::Kind::modes ? 16 : 8;
        const Teams teams(size.ranks, systems);
        const double dealt = std::ceil(1.0 * systems / teams.count()) / teams.size;
        bytes += share * entries * (8 + systems * number) + dealt * factored(teams.size, number);
        if (size.ranks > 1) bytes += entries * (dealt * number + 4 * share * size.ranks / teams.size);
    }
    if (has_wedges) bytes += share * matrix;
    if (exec::on_gpu) {
        // The coefficients of one colour of elements.
        const double rows = static_cast<double>(live_results(model, along, Purpose::volume_jacobian).size() +
                                                2 * mhd_form().inputs.size());
        bytes += std::min(2.6e9, 1.3 * 2 * vertices * along.planes / size.ranks / (has_wedges ? 14 : 7) * rows *
                                     along.slices * row_size * 8);
    }
    const double vector = 8 * vertices * along.planes * along.depth * vertex_dofs;
    if (!has_wedges) return bytes + vector * std::popcount(model.solved()) * (options.finds_eigenvalue ? 80 : 40);
    return bytes + vector * (40.0 * std::popcount(model.solved()) / size.ranks +
                             4 * mhd_form().unknown_count() * held_share(size));
}

}  // namespace

int ranks_of_a_factorisation(int planes, int ranks, const Options& options) {
    return planes == 1 ? ranks : Teams(ranks, ToroidalFactors::system_count(options.preconditioners[0], planes)).size;
}

double peak_memory(const RunSize& size, const Physics& physics, const Options& options) {
    const Toroidal& along = size.toroidal;
    const double vertices = size.vertices + size.outside;
    const auto system = [&](Mask unknowns, const Preconditioners& kinds) {
        Model part = physics.model.restricted_to(unknowns);
        if (part.solved() == 0) return 0.0;
        return system_bytes(size, part.set("lag", options.scheme.is_split ? 1 : 0), physics.constraints.outside,
                            options, kinds);
    };
    double bytes = 0;
    for (const Mask unknowns : solves_of(physics.model, options.scheme))
        bytes += system(unknowns, options.preconditioners);
    if (size.table_lines > 3) bytes += 2 * system(mhd_form().mask_of({"n"}), {ToroidalFactors::Kind::modes});

    // The shape functions of each space: the plane's, the run's, the harmonics', and the snapshots'.
    const double spaces = along.kind == Toroidal::axisymmetric ? 2 : along.kind == Toroidal::harmonic ? 3 : 4;
    bytes += 2 * vertices * 8 * (spaces * basis_size + size.table_lines * along.planes * along.slices * row_size) /
             size.ranks;
    bytes += 2 * vertices * (spaces - 1) * sizeof(BellTriangle);
    // The state's vectors, and the three fields that are gathered to trace lines.
    bytes += 8 * vertices * along.planes * along.depth * vertex_dofs *
             (20 * mhd_form().unknown_count() * held_share(size) + 3);
    return bytes + (exec::on_gpu ? 7e8 : 9e7);  // the libraries
}

}  // namespace flumen::xmhd
