// A torus whose planes differ, between two of its closed surfaces.
#include "config/error.hpp"
#include "solvers/gk/stellarator/flux_surfaces.hpp"

namespace flumen::gk {
namespace {

class Stellarator : public Geometry {
public:
    Stellarator(ToroidalField field, const config::Section& keys, const config::Section& mesh)
        : field_(std::move(field)), surfaces_(field_, read_radii(keys).second, keys) {
        const auto [inner, outer] = read_radii(keys);
        is_torus = holds_its_lines = true;
        is_symmetric = false;
        inner_rho = inner / outer;
        const double cell = mesh.number("spacing");
        for (const double label : {inner_rho, (inner_rho + 1) / 2, 1.0})
            if (const double drift = surfaces_.drift(label) * outer; !(drift < cell / 2))
                keys.refuse(
                    "radii",
                    fmt::format("must lie on smooth, nested surfaces: {:.4g} from the axis, lines stray by {:.3g} "
                                "in a period, which is over half a cell. There may be islands, or the surfaces "
                                "may not be star-shaped.",
                                label * outer, drift));
        axis = surfaces_.axis(0);
        const Point margin = 0.01 * (surfaces_.upper - surfaces_.lower);
        cover(mesh, surfaces_.lower - margin, surfaces_.upper + margin);
        surfaces = static_cast<int>(std::ceil((outer - inner) / cell - 1e-9));
        mesh.set_default("wedges", std::to_string(field_.periods));
        if (field_.periods % mesh.integer("wedges") != 0)
            mesh.refuse("wedges", fmt::format("must divide the field's {} periods", field_.periods));
    }

    Real3 field(Point at, double z) const override { return field_.at(at, z); }
    Point axis_at(double z) const override { return surfaces_.axis(z); }
    bool is_in_band(Point at, double z, double margin) const override {
        const double rho = surfaces_.label(at, z);
        return rho >= inner_rho - margin - 1e-9 && rho <= 1 + margin;
    }

private:
    void label(Place& place, double z) const override {
        place.rho = surfaces_.label({place.x, place.y}, z);
        place.psi = place.rho * place.rho;
        place.inside = 1;
        if (std::isfinite(place.rho)) place.largest_field = std::max(place.field, surfaces_.largest_field(place.rho));
    }

    ToroidalField field_;
    FluxSurfaces surfaces_;
};

}  // namespace

std::unique_ptr<Geometry> read_stellarator_geometry(config::Case& settings) {
    const auto keys = settings.table("geometry");
    return std::make_unique<Stellarator>(
        keys.text("kind") == "dommaschk" ? read_dommaschk_field(settings) : read_gridded_field(settings), keys,
        settings.table("mesh"));
}

}  // namespace flumen::gk
