// Loops over the points of a rank's planes. Include this only in files that CMake lists under KERNELS.
#pragma once

#include "linalg/krylov/sum_over.hpp"
#include "solvers/gk/mesh/view.hpp"

namespace flumen::gk {

template <class Body>
void for_each_point(const char* name, const MeshView& mesh, const PointList& list, const Body& body) {
    exec::for_each(name, mesh.planes * list.most, [=] FLUMEN_DEVICE(int n) {
        const int plane = n / list.most;
        if (n % list.most < mesh.count(list, plane)) body(mesh.spot(list, plane, n % list.most));
    });
}

/// Adds the volume integral of `term` over the active points to sum number `which`.
template <class Term>
void integrate(const char* name, const MeshView& mesh, comm::ExactSumView sums, int which, const Term& term) {
    linalg::sum_over(name, mesh.planes * mesh.active.most, sums, which, [=] FLUMEN_DEVICE(std::int64_t i) {
        const int plane = static_cast<int>(i) / mesh.active.most;
        const int n = static_cast<int>(i) % mesh.active.most;
        if (n >= mesh.count(mesh.active, plane)) return 0.0;
        const Spot at = mesh.spot(mesh.active, plane, n);
        return mesh.volume(at) * term(at);
    });
}

}  // namespace flumen::gk
