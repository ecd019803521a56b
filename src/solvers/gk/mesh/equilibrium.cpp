// The geometry of a G-EQDSK file.
#include <algorithm>
#include <numbers>

#include "solvers/gk/mesh/geometry.hpp"
#include "tokamak/case_keys.hpp"

namespace flumen::gk {
namespace {

/// Answers `contains` from a coarse table, except near the contour.
class WallTable {
public:
    explicit WallTable(tokamak::Polygon wall) : lower(wall.points().front()), upper(lower), wall_(std::move(wall)) {
        for (const Point point : wall_.points()) {
            lower = {std::min(lower.r, point.r), std::min(lower.z, point.z)};
            upper = {std::max(upper.r, point.r), std::max(upper.z, point.z)};
        }
        size_ = std::max(upper.r - lower.r, upper.z - lower.z) / (side - 1);
        for (int j = 0; j < side; ++j)
            for (int i = 0; i < side; ++i)
                table_.push_back(wall_.contains(lower + size_ * Point{i + 0.5, j + 0.5}) ? inside : outside);
        for (int n = 0; n * size_ < wall_.perimeter(); ++n)
            for (const double right : {-size_, 0.0, size_})
                for (const double up : {-size_, 0.0, size_})
                    if (const int cell = cell_at(wall_.at(n * size_) + Point{right, up}); cell >= 0)
                        table_[cell] = near;
    }

    bool contains(Point point) const {
        const int cell = cell_at(point);
        return cell >= 0 && (table_[cell] == near ? wall_.contains(point) : table_[cell] == inside);
    }

    Point lower;
    Point upper;

private:
    static constexpr int side = 128;
    enum Answer : char { outside, inside, near };

    int cell_at(Point point) const {
        const Point at = (1 / size_) * (point - lower);
        const bool is_covered = at.r >= 0 && at.r < side && at.z >= 0 && at.z < side;
        return is_covered ? static_cast<int>(at.z) * side + static_cast<int>(at.r) : -1;
    }

    tokamak::Polygon wall_;
    double size_ = 0;
    std::vector<Answer> table_;
};

class EquilibriumGeometry : public Geometry {
public:
    EquilibriumGeometry(const config::Section& keys, const config::Section& mesh, const config::Section& units)
        : file_(tokamak::read_equilibrium(keys)),
          wall_(file_.wall()),
          metres_(units.number("length")),
          tesla_(units.number("field")),
          core_(mesh.number("core")),
          private_(mesh.number("private")),
          outer_(mesh.number("outer")) {
        if (outer_ <= core_) mesh.refuse("outer", "must lie above mesh.core");
        is_torus = has_wall = true;
        axis = (1 / metres_) * file_.axis();
        cover(mesh, (1 / metres_) * wall_.lower, (1 / metres_) * wall_.upper);
        flux_range = (file_.psi_at(1) - file_.psi_at(0)) / (tesla_ * metres_ * metres_);
        for (const Point point : file_.surface(1, rays)) reaches_.push_back(length(point - file_.axis()));

        const double last = std::min(outer_, 1.0);
        const auto radius = [&](double level) {
            return tokamak::along_midplane(file_, [&](Point at) { return file_.level(at).value > level; }).r / metres_;
        };
        surfaces = std::max(1, static_cast<int>((radius(last) - radius(core_)) / lattice.spacing.r));
        inner_rho = std::sqrt(core_);
        outer_rho = std::sqrt(last);

        std::vector<double> largest;
        for (int n = 0; n <= 32; ++n) {
            double& most = largest.emplace_back(0);
            for (const Point point : file_.surface(std::max(1e-6, n * n / 1024.0), 64)) {
                const Real3 vector = field_in_file(point);
                most = std::max(most, std::hypot(vector[0], vector[1], vector[2]));
            }
        }
        largest_field_.emplace(largest);
    }

    Real3 field(Point at, double) const override { return field_in_file(metres_ * at); }
    bool is_in_wall(Point at) const override { return wall_.contains(metres_ * at); }
    bool is_in_band(Point at, double, double margin) const override {
        const double level = file_.level(metres_ * at).value;
        if (level > outer_ + margin) return false;
        // The level can round to below zero on the axis.
        return is_closed(metres_ * at, level) ? std::max(level, 0.0) >= core_ - margin
                                              : outer_ > 1 && level >= private_ - margin;
    }

private:
    static constexpr int rays = 256;

    bool is_closed(Point at, double level) const {
        if (level >= 1) return false;
        const Point offset = at - file_.axis();
        const int ray = static_cast<int>((std::atan2(offset.z, offset.r) / (2 * std::numbers::pi) + 1) * rays) % rays;
        const auto is_behind = [&](const tokamak::XPoint& x_point) {
            const Point outwards = x_point.at - file_.axis();
            return dot(at - x_point.at, outwards) > 0 && length(at - x_point.at) < 0.2 * length(outwards) &&
                   std::abs(x_point.level - 1) < 1e-3;
        };
        return length(offset) < 1.05 * std::max(reaches_[ray], reaches_[(ray + 1) % rays]) &&
               std::ranges::none_of(file_.x_points(), is_behind);
    }

    Real3 field_in_file(Point at) const {
        const tokamak::Flux level = file_.level(at);
        const double scale = 1 / (tesla_ * at.r);
        const Point poloidal = (-scale * (file_.psi_at(1) - file_.psi_at(0))) * turned(level.gradient);
        return {poloidal.r, poloidal.z, scale * file_.f(is_closed(at, level.value) ? level.value : 1)};
    }

    void label(Place& place, double) const override {
        const Point at = metres_ * Point{place.x, place.y};
        place.psi = file_.level(at).value;
        place.inside = is_closed(at, place.psi) ? 1 : 0;
        place.rho = Place::rho_of(place.psi, place.is_private());
        if (!place.is_private()) place.largest_field = std::max(place.field, (*largest_field_)(place.rho));
    }

    tokamak::Equilibrium file_;
    WallTable wall_;
    double metres_;
    double tesla_;
    double core_;
    double private_;
    double outer_;
    std::vector<double> reaches_;                    // of the last closed surface from the axis, at even angles
    std::optional<tokamak::Profile> largest_field_;  // by rho
};

}  // namespace

std::unique_ptr<Geometry> read_equilibrium_geometry(config::Case& settings) {
    return std::make_unique<EquilibriumGeometry>(settings.table("equilibrium"), settings.table("mesh"),
                                                 settings.table("units"));
}

}  // namespace flumen::gk
