// Where the points of points.hpp find their inputs.
#pragma once

#include "solvers/amr/diffusion/diffusing.hpp"
#include "solvers/amr/mesh/foreach_patch.hpp"

namespace flumen::amr {

/// Around a cell, straight from the fields.
struct InFields {
    const MeshView& mesh;
    const DiffusingView& values;
    int process;
    int leaf;
    Int3 at;

    FLUMEN_KERNEL double operator()(int n, const Int3& offset) const {
        const int k = mesh.geometry.dimensions == 3 ? at[2] + offset[2] : 0;
        return values.input(process, n, mesh.cell(leaf, at[0] + offset[0], at[1] + offset[1], k));
    }
};

/// Around a place of a patch, from its temporaries.
template <int count>
struct InPatch {
    const Vec<const double*, count>& inputs;
    const Int3& stride;
    int place;

    FLUMEN_KERNEL double operator()(int n, const Int3& offset) const {
        return inputs[n][place + offset[0] + offset[1] * stride[1] + offset[2] * stride[2]];
    }
};

template <class Term>
FLUMEN_KERNEL Vec<const double*, Term::inputs> load_inputs(const Patch& patch, const DiffusingView& values) {
    Vec<const double*, Term::inputs> inputs;
    FLUMEN_UNROLL
    for (int n = 0; n < Term::inputs; ++n) inputs[n] = patch.temporary(n);
    patch.foreach_cell(1, [&](int p, int cell) {
        FLUMEN_UNROLL
        for (int n = 0; n < Term::inputs; ++n) patch.temporary(n)[p] = values.input(Term::process, n, cell);
    });
    return inputs;
}

}  // namespace flumen::amr
