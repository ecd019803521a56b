#include "solvers/les/solid/points.hpp"

#include "solvers/les/turbines/vectors.hpp"

namespace flumen::les {
namespace {

struct Lists {
    std::vector<SurfacePoint> band, skin;
    std::array<std::vector<GridPoint>, 2> deep, shallow;

    void add(const GridPoint& at, double distance, const Real3& slope) {
        const double size = std::sqrt(inner(slope, slope));
        // On a ridge of the distance there is no normal.
        const bool is_near = std::fabs(distance) <= band_cells && size > 1e-6;
        if (is_near) (distance >= 0 ? band : skin).push_back({at, distance, scaled(1 / size, slope)});
        if (distance <= 0) (is_near ? shallow : deep)[(at.i + at.j) % 2].push_back(at);
    }

    void upload(SolidPoints& points) {
        points.band.upload(band);
        points.skin.upload(skin);
        for (int colour = 0; colour < 2; ++colour) {
            points.deep[colour] = static_cast<int>(deep[colour].size());
            deep[colour].insert(deep[colour].end(), shallow[colour].begin(), shallow[colour].end());
            points.inside[colour].upload(deep[colour]);
        }
    }
};

}  // namespace

std::int64_t find_points(const Shape& shape, const Flow& flow, const std::array<Field, 2>& distances,
                         std::array<SolidPoints, 2>& points) {
    const Grid& grid = flow.grid;
    std::array<Lists, 2> lists;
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
                        {k, static_cast<std::int16_t>(i), static_cast<std::int16_t>(j)}, distance,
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
