// The closed flux surfaces of a state's mean along φ: their safety factor, and the islands that waves open on them.
#pragma once

#include "solvers/xmhd/output/coil_fields.hpp"

namespace flumen::xmhd {

class FluxSurfaces {
public:
    /// `mean` is axisymmetric. `turn` is the length of φ by which q counts.
    FluxSurfaces(const Space& space, const HostVector& mean, const CoilFields& coils, double turn);

    /// Not without an axis, or without a toroidal field.
    bool exist() const { return !surfaces_.empty(); }
    /// A table of r, psi_n and q. r is the distance from the axis along x.
    std::string safety_factor() const;
    /// A row for each surface on which this wave, of the toroidal number n, is resonant.
    std::string resonances(const HostVector& wave, int n) const;
    static constexpr const char* resonance_header = "m,n,q,r,psi_n,resonant_field,phase,island_width\n";

private:
    struct Crossing {
        Xz at;
        int triangle;
        Xz gradient;    // of ψ
        double pitch;   // R² / F
        double travel;  // dφ/dθ along the field, times the angle between rays
    };
    struct Surface {
        double level;
        std::vector<Crossing> crossings;  // on even rays from the axis, the first along x
        double travel;                    // of φ, in a turn anticlockwise
    };

    HostField field(const std::vector<double>& dofs) const { return {mesh_, space_.triangles(), dofs.data()}; }
    bool find_axis();
    /// How far along a ray the flux goes on rising, inside the wall.
    double reach(Xz ray) const;
    Surface trace(double level, int rays) const;

    const Space& space_;
    const Mesh& mesh_;
    const CoilFields& coils_;
    double turn_;
    std::vector<double> psi_;
    std::vector<double> f_big_;
    Xz axis_;
    double axis_psi_ = 0;
    double edge_psi_ = 0;
    std::vector<double> reaches_;  // on even rays
    std::vector<Surface> surfaces_;
};

}  // namespace flumen::xmhd
