// The tables [[coil]], [[frame]] and [applied]: currents outside the plasma.
#pragma once

#include "config/case.hpp"
#include "solvers/xmhd/coils/biot_savart.hpp"
#include "solvers/xmhd/mesh/recipe.hpp"

namespace flumen::xmhd {

/// Rings, and the two patterns of currents in them by which a free-boundary equilibrium is held in place.
struct Rings {
    std::vector<Filament> given;
    std::array<std::vector<Filament>, 2> feedback;  // radial and vertical; the largest current of each is 1

    /// With so much of each pattern.
    std::vector<Filament> with(std::array<double, 2> amounts) const;
};

class Coils {
public:
    static std::vector<config::Key> keys();

    /// `harmonic` is the toroidal number of a linear run. Only a run that `has_sources` may have coils that vary
    /// along φ.
    Coils(config::Case& settings, const MeshRecipe& mesh, std::optional<int> harmonic, bool has_sources);

    const Rings& rings() const { return rings_; }
    /// What a current of the case is multiplied by.
    double current_unit() const { return current_unit_; }
    AppliedField field(std::array<double, 2> feedback) const;
    /// Refuses a coil in the plasma.
    void check(const Mesh& mesh) const;

private:
    struct Frame {
        Xz first;
        Xz second;
        std::complex<double> current;
    };
    struct Helix {
        int m;
        double field;
        Xz centre;
    };

    void read_ring(const config::Section& coil, bool is_held);

    double current_unit_;
    Rings rings_;
    std::vector<Frame> frames_;
    std::optional<Helix> helix_;
    int n_ = 0;
    double wavenumber_ = 0;
    std::vector<std::pair<std::string, Xz>> places_;  // of all conductors, each with its key
};

/// Refuses a key that is not two numbers.
Xz read_point(const config::Section& table, const std::string& key);

}  // namespace flumen::xmhd
