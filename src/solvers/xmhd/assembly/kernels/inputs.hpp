// Evaluates what the point functions read, on one slice of an element.
#pragma once

#include "exec/for_each.hpp"
#include "solvers/xmhd/assembly/points.hpp"

namespace flumen::xmhd {

/// The unknowns that the slice sees on its triangle: [values or rates][unknown][derivatives along φ][18].
FLUMEN_KERNEL void gather_slice(const exec::Team& team, const Batch& batch, const Element& element, int slice,
                                double* local) {
    const Toroidal& toroidal = batch.toroidal;
    team.for_each(2 * batch.unknowns * triangle_dofs, [&](int item) {
        const int dof = item % triangle_dofs;
        const int field = item / triangle_dofs;
        const bool is_rate = field >= batch.unknowns;
        const int unknown = is_rate ? field - batch.unknowns : field;
        const double* vector = is_rate ? batch.state.rates : batch.state.values;
        const bool is_background = toroidal.kind == Toroidal::harmonic && !is_rate;
        const int depth = is_background ? 1 : toroidal.depth;
        double sums[3]{};
        for (int side = 0; vector != nullptr && side < toroidal.sides; ++side) {
            const std::ptrdiff_t node = element.nodes[3 * side + dof / vertex_dofs];
            for (int set = 0; set < depth; ++set) {
                const double value =
                    vector[((node * batch.unknowns + unknown) * depth + set) * vertex_dofs + dof % vertex_dofs];
                FLUMEN_UNROLL
                for (int order = 0; order < 3; ++order)
                    sums[order] += value * (is_background ? order == 0 : toroidal.shape[slice][order][2 * side + set]);
            }
        }
        FLUMEN_UNROLL
        for (int order = 0; order < 3; ++order) local[(field * 3 + order) * triangle_dofs + dof] = sums[order];
    });
}

FLUMEN_KERNEL double given_at(const Batch& batch, const Element& element, int slice, const Input& input, int point) {
    const Toroidal& toroidal = batch.toroidal;
    const int index = input.of.unknown;
    const std::ptrdiff_t patch = element.patch;
    double added = 0;
    if (input.kind == Input::source) {
        if (!batch.state.with_sources) return 0;
        const SourceTable& table = batch.state.table;
        const std::ptrdiff_t layer = (patch * toroidal.planes + element.plane) * toroidal.slices + slice;
        if (index >= table.first && index < table.first + table.count)
            added = table.values[(layer * table.lines + index - table.first) * row_size + point];
        if (slice == 1 && has_bit(batch.real_sources, index)) return added;
    }
    const int* starts = batch.givens.starts + index;
    const config::Instruction& first = batch.givens.instructions[starts[0]];
    if (starts[1] == starts[0] + 1 && first.operation == config::Operation::number) return added + first.number;
    const double* geometry = batch.geometry + patch * Geometry::rows * row_size + point;
    const double variables[]{geometry[Geometry::x * row_size], geometry[Geometry::z * row_size], batch.state.time,
                             toroidal.phi(element.plane, slice)};
    return added + batch.givens(index, variables);
}

/// Sets `width` points of one of `Applied`'s inputs.
template <int width>
FLUMEN_KERNEL void applied_at(const Batch& batch, const Element& element, int slice, int which, int point,
                              double* out) {
    const Toroidal& toroidal = batch.toroidal;
    const double phi = toroidal.phi(element.plane, slice);
    const bool has_wedges = toroidal.kind == Toroidal::wedges;
    if (which >= Applied::cos_phi || batch.applied.table == nullptr) {
        // Round an axisymmetric torus both have the mean zero, and a slab does not turn.
        double value = which == Applied::cos_phi && !toroidal.torus ? 1 : 0;
        if (which >= Applied::cos_phi && toroidal.torus && has_wedges)
            value = which == Applied::cos_phi ? std::cos(phi) : std::sin(phi);
        for (int n = 0; n < width; ++n) out[n] = value;
        return;
    }
    const int part = which - which % 3;
    const double* rows = batch.applied.table + std::ptrdiff_t{element.patch} * Applied::rows * row_size + point;
    const double* steady = rows + (part == Applied::flux ? Applied::flux_row : which % 3) * row_size;
    const bool has_wave = batch.state.with_sources && part == (has_wedges ? Applied::field : Applied::wave);
    const double of_real = has_wave ? std::cos(batch.applied.wavenumber * phi) : 0;
    const double of_imaginary = has_wave ? -std::sin(batch.applied.wavenumber * phi) : 0;
    for (int n = 0; n < width; ++n)
        out[n] = (part != Applied::wave ? steady[n] : 0) +
                 of_real * rows[(Applied::real_row + which % 3) * row_size + n] +
                 of_imaginary * rows[(Applied::imaginary_row + which % 3) * row_size + n];
}

FLUMEN_KERNEL void evaluate_inputs(const exec::Team& team, const Batch& batch, const Element& element, int slice,
                                   double* local, double* inputs) {
    gather_slice(team, batch, element, slice, local);
    team.barrier();
    const std::ptrdiff_t patch = element.patch;
    // A CPU takes a row at a time, so that the sums of its packs overlap.
    constexpr int width = exec::on_gpu ? 1 : row_size;
    constexpr int packs = width / lanes;
    team.for_each(batch.wanted_count * (row_size / width), [&](int item) {
        const auto [input, row] = batch.wanted[item / (row_size / width)];
        const int point = item % (row_size / width);
        double* out = inputs + row * row_size + point;
        if (input.kind == Input::geometry) {
            const double scale = input.of.unknown == Geometry::weight ? batch.toroidal.weight[slice] : 1;
            const double* from = batch.geometry + (patch * Geometry::rows + input.of.unknown) * row_size + point;
            for (int n = 0; n < width; ++n) out[n] = scale * from[n];
        } else if (input.kind == Input::applied) {
            applied_at<width>(batch, element, slice, input.of.unknown, point, out);
        } else if (input.kind == Input::coefficient || input.kind == Input::source) {
            for (int n = 0; n < width; ++n) out[n] = given_at(batch, element, slice, input, point + n);
        } else {
            const int field = input.of.unknown + (input.kind == Input::rate ? batch.unknowns : 0);
            const double* dofs = local + (field * 3 + input.of.toroidal) * triangle_dofs;
            const double* shapes = batch.basis + patch * basis_size + input.of.poloidal * triangle_dofs * row_size;
            Pack sums[packs]{};
            if (input.of.toroidal == 0 || batch.toroidal.kind != Toroidal::axisymmetric) {
                for (int dof = 0; dof < triangle_dofs; ++dof) {
                    FLUMEN_UNROLL
                    for (int n = 0; n < packs; ++n)
                        sums[n] += dofs[dof] * load(shapes + dof * row_size + point + n * lanes);
                }
            }
            FLUMEN_UNROLL
            for (int n = 0; n < packs; ++n) store(out + n * lanes, sums[n]);
        }
    });
}

}  // namespace flumen::xmhd
