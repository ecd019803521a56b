// The fields of currents, with μ0 = 1.
#pragma once

#include "solvers/xmhd/assembly/applied.hpp"
#include "solvers/xmhd/element/bell.hpp"

namespace flumen::xmhd {

/// A ring of current along +φ.
struct Filament {
    Xz at;
    double current;
};

struct Flux {
    double value = 0;  // R Aφ
    Xz gradient;
};

Flux flux_of(const std::vector<Filament>& filaments, Xz at);
/// The unknowns of that flux at a vertex that no filament is near.
Jet flux_at_vertex(const std::vector<Filament>& filaments, const Mesh& mesh, int vertex);

using Wave = std::array<std::complex<double>, 3>;

/// Two rings that carry ± exp(i n φ), the first along +φ, and the sheet current between them that closes it.
Wave frame_field(Xz first, Xz second, int n, Xz at);
/// In a cylinder, the curl-free field that goes as exp(i k φ + i m θ) and is radial with size 1 at r = 1, θ = 0.
Wave helical_field(int m, double k, Xz from_centre);

}  // namespace flumen::xmhd
