#include "solvers/xmhd/solve/ties.hpp"

#include "exec/for_each.hpp"

namespace flumen::xmhd {

Ties::Ties(const Assembler& assembler, const Constraints& constraints) {
    const Space& space = assembler.space();
    const int unknowns = assembler.model().form().unknown_count();
    const int stride = space.toroidal().planes * unknowns * space.node_dofs();
    std::vector<int> places;
    for (const int vertex : space.held().numbers()) {
        const int twin = space.mesh().vertices()[vertex].twin;
        for (int n = 0; twin >= 0 && n < stride; ++n) {
            const int unknown = n / space.node_dofs() % unknowns;
            if (has_bit(assembler.model().solved(), unknown) &&
                has_bit(constraints.tied_at(space.mesh(), vertex, unknown), n % vertex_dofs))
                places.insert(places.end(),
                              {space.held().place(twin) * stride + n, space.held().place(vertex) * stride + n});
        }
    }
    places_.upload(places);
}

void Ties::spread(double* whole) const {
    if (places_.size() == 0) return;
    const int* places = places_.data();
    exec::for_each("xmhd.spread", places_.count() / 2,
                   [=] FLUMEN_DEVICE(int n) { whole[places[2 * n + 1]] = whole[places[2 * n]]; });
}

void Ties::fold(double* whole) const {
    if (places_.size() == 0) return;
    const int* places = places_.data();
    exec::for_each("xmhd.fold", places_.count() / 2,
                   [=] FLUMEN_DEVICE(int n) { whole[places[2 * n]] += whole[places[2 * n + 1]]; });
}

}  // namespace flumen::xmhd
