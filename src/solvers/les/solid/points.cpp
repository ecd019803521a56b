#include "solvers/les/solid/points.hpp"

#include "solvers/les/turbines/vectors.hpp"

namespace flumen::les {
namespace {

struct GridPoint {
    int k, i, j;
};

/// The points on the centres, or those on the faces. They are added plane by plane.
class Lists {
public:
    Lists(const Grid& grid, Range cells, bool on_faces)
        : grid_(grid),
          cells_(cells),
          own_(grid.slab.within(cells)),
          stress_planes_(on_faces ? cells.widened(0, 1).within(grid.inner_faces()) : cells),
          rise_(on_faces ? -0.5 : 0),
          inside_(std::size_t{4} * own_.count()) {}

    void add(const GridPoint& at, double distance, const Real3& slope) {
        const double size = std::sqrt(inner(slope, slope));
        // On a ridge of the distance there is no normal.
        const bool is_near = std::fabs(distance) <= band_cells && size > 1e-6;
        if (is_near)
            distance >= 0 ? add_band(at, distance, scaled(1 / size, slope)) : add_skin(at, scaled(1 / size, slope));
        if (distance > 0) return;
        const int group = 2 * ((at.i + at.j) % 2) + (is_near ? 1 : 0);
        inside_[group * own_.count() + at.k - own_.first].push_back(
            {at.k, site(at, 0, 0), site(at, -1, 0), site(at, 1, 0), site(at, 0, -1), site(at, 0, 1)});
    }

    void upload(SolidPoints& points) const {
        points.taps.upload(taps_);
        points.band.upload(band_);
        points.skin.upload(skin_);
        std::vector<InnerPoint> all;
        std::vector<int> starts{0};
        for (const auto& some : inside_) {
            all.insert(all.end(), some.begin(), some.end());
            starts.push_back(static_cast<int>(all.size()));
        }
        points.inside.upload(all);
        points.starts.upload(starts);
        points.planes = own_.count();
        for (int group = 0; group <= 4; ++group) points.group_starts[group] = starts[group * own_.count()];
    }

private:
    int site(const GridPoint& at, int di, int dj) const {
        return grid_.site(wrapped(at.i + di, grid_.nx), wrapped(at.j + dj, grid_.ny));
    }
    int tap_count() const { return static_cast<int>(taps_.size()); }

    /// Trilinear, at `shift` cells from a point. `planes` are those that hold values.
    void add_taps(const GridPoint& at, const Real3& shift, Range planes, double factor) {
        planes = planes.within({at.k - halo_depth, at.k + halo_depth + 1});
        const Real3 place{shift[0], shift[1], std::clamp<double>(at.k + shift[2], planes.first, planes.end - 1)};
        for (int corner = 0; corner < 8; ++corner) {
            Int3 node{};
            double weight = factor;
            for (int axis = 0; axis < 3; ++axis) {
                node[axis] = static_cast<int>(std::floor(place[axis])) + (corner >> axis & 1);
                weight *= 1 - std::fabs(place[axis] - node[axis]);
            }
            if (std::fabs(weight) > 1e-13) taps_.push_back({node[2], site(at, node[0], node[1]), weight});
        }
    }

    void add_band(const GridPoint& at, double distance, const Real3& normal) {
        BandPoint& point = band_.emplace_back(BandPoint{at.k, site(at, 0, 0), {tap_count()}, normal});
        for (int axis = 0; axis < 3; ++axis) {
            add_taps(at, plus(scaled(band_cells - distance, normal), {0, 0, rise_ + (axis == 2 ? 0.5 : 0)}), cells_, 1);
            point.taps[axis + 1] = tap_count();
        }
    }

    void add_skin(const GridPoint& at, const Real3& normal) {
        const int first = tap_count();
        add_taps(at, normal, stress_planes_, 2);
        add_taps(at, scaled(2, normal), stress_planes_, -1);
        skin_.push_back({at.k, site(at, 0, 0), first, tap_count()});
    }

    Grid grid_;
    Range cells_, own_, stress_planes_;
    double rise_;  // of these points over the centres of the same number, in cells
    std::vector<Tap> taps_;
    std::vector<BandPoint> band_;
    std::vector<SkinPoint> skin_;
    std::vector<std::vector<InnerPoint>> inside_;
};

}  // namespace

std::int64_t find_points(const Shape& shape, const Flow& flow, const std::array<Field, 2>& distances,
                         std::array<SolidPoints, 2>& points) {
    const Grid& grid = flow.grid;
    std::array lists{Lists(grid, shape.planes(), false), Lists(grid, shape.planes(), true)};
    std::int64_t solid_cells = 0;
    // The face above the slab is needed too, for its Cs².
    const Range planes = grid.slab.widened(0, 1).within(shape.planes().widened(0, 1));
    std::array<std::vector<double>, 3> around;  // the centres from k - 1 to k + 1
    for (int k = planes.first; k < planes.end; ++k) {
        if (k == planes.first) around = {{{}, shape.plane(k - 1), shape.plane(k)}};
        around = {std::move(around[1]), std::move(around[2]), shape.plane(k + 1)};
        for (const bool on_faces : {false, true}) {
            const auto centre = [&](int i, int j, int dk) {
                return around[1 + dk][wrapped(j, grid.ny) * grid.nx + wrapped(i, grid.nx)] / grid.dx;
            };
            const auto value = [&](int i, int j) {
                const double cells = on_faces ? 0.5 * (centre(i, j, -1) + centre(i, j, 0)) : centre(i, j, 0);
                return std::fabs(cells) < 1e-9 ? 0 : cells;  // so that rounding puts no surface on the wrong side
            };
            const bool is_listed = grid.slab.holds(k) && shape.planes().holds(k) && (!on_faces || k > 0);
            std::vector<double> sites(grid.sites(), Shape::reach * grid.dx);
            for (int j = 0; j < grid.ny; ++j)
                for (int i = 0; i < grid.nx; ++i) {
                    const double distance = value(i, j);
                    sites[grid.site(i, j)] = distance * grid.dx;
                    if (!is_listed || distance > band_cells) continue;
                    const double rise =
                        on_faces ? 2 * (centre(i, j, 0) - centre(i, j, -1)) : centre(i, j, 1) - centre(i, j, -1);
                    lists[int{on_faces}].add(
                        {k, i, j}, distance,
                        {value(i + 1, j) - value(i - 1, j), value(i, j + 1) - value(i, j - 1), rise});
                    solid_cells += int{!on_faces && distance <= 0};
                }
            exec::upload(&flow.sites(distances[int{on_faces}])(k, 0), sites.data(), sites.size() * sizeof(double));
        }
    }
    for (int n = 0; n < 2; ++n) lists[n].upload(points[n]);
    return solid_cells;
}

}  // namespace flumen::les
