#include "solvers/les/output/profiles.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "solvers/les/mesh/loops.hpp"

namespace flumen::les {
namespace detail {

/// A plane's sums are: the means of some fields; then each product, by kx; then νt and Cs², by column of sites.
struct ProfileLayout {
    enum Mean : std::uint8_t { u, v, pressure, temperature, heat_flux, first_stress, means = first_stress + 6 };
    enum Product : std::uint8_t { uu, vv, uv, ww_centre, tt, ww, uw, vw, wt, products };  // the last four on faces

    int columns, nx;

    explicit ProfileLayout(const Grid& grid) : columns(grid.nx / 2), nx(grid.nx) {}
    FLUMEN_INLINE int product(int which) const { return means + which * columns; }
    FLUMEN_INLINE int site_mean(int which) const { return product(products) + which * nx; }
    int size() const { return site_mean(2); }
};

}  // namespace detail

using Layout = detail::ProfileLayout;

Profiles::Profiles(Flow& flow)
    : flow_(flow),
      sums_(flow.storage.add(
          {.name = "profile_sums", .form = Form::numbers, .life = Life::saved, .numbers = Layout(flow.grid).size()})) {}

void Profiles::add(double weight) const {
    const Grid grid = flow_.grid;
    const Layout layout(grid);
    const Sites sums = flow_.sites(sums_);
    const Range planes = grid.own_planes();
    const bool has_heat = flow_.heat.is_on;
    const Modes u = flow_.modes(flow_.u), v = flow_.modes(flow_.v), w = flow_.modes(flow_.w),
                theta = has_heat ? flow_.modes(flow_.temperature) : u;

    // A GPU thread sums a column; a CPU thread sums a plane, a row at a time.
    constexpr int rows_at_once = exec::on_gpu ? 1 << 30 : 1;
    exec::for_each_tile("averages.products", grid.slab.count(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int k = grid.slab.first + team.tile, below = larger(k - 1, 0);
        for (int first = 0; first < grid.ny; first += rows_at_once)
            team.for_each(layout.columns, [&](int column) {
                double sum[Layout::products] = {};
                for (int row = first; row < (rows_at_once == 1 ? first + 1 : grid.ny); ++row) {
                    const int n = row * grid.width() + column;
                    // A fringe leaves w a mean, until the next projection. That carries no turbulent flux.
                    const double kept = n == 0 ? 0 : 1;
                    const Complex w_face = kept * w(k, n), w_centre = 0.5 * (w_face + kept * w(k + 1, n));
                    const double terms[] = {dot(u(k, n), u(k, n)),
                                            dot(v(k, n), v(k, n)),
                                            dot(u(k, n), v(k, n)),
                                            dot(w_centre, w_centre),
                                            dot(theta(k, n), theta(k, n)),
                                            dot(w_face, w_face),
                                            dot(u(below, n) + u(k, n), w_face) / 2,
                                            dot(v(below, n) + v(k, n), w_face) / 2,
                                            dot(theta(below, n) + theta(k, n), w_face) / 2};
                    FLUMEN_UNROLL
                    for (int which = 0; which < Layout::products; ++which) sum[which] += terms[which];
                }
                FLUMEN_UNROLL
                for (int which = 0; which < Layout::products; ++which)
                    sums(k, layout.product(which) + column) += (column == 0 ? 1 : 2) * weight * sum[which];
            });
    });

    Vec<Modes, Layout::means> fields{u, v, flow_.modes(flow_.pressure), flow_.modes(flow_.temperature),
                                     flow_.modes(flow_.heat_flux[2])};
    for (int part = 0; part < 6; ++part) fields[Layout::first_stress + part] = flow_.modes(flow_.stress[part]);
    exec::for_each_in_box(
        "averages.means", 1, Layout::means, planes.count(), [=] FLUMEN_DEVICE(int, int which, int plane) {
            const int k = planes.first + plane;
            const bool on_faces = which == Layout::heat_flux || which >= Layout::first_stress + int{xz};
            if (fields[which].data != nullptr && (on_faces || k < grid.nz))
                sums(k, which) += weight * fields[which](k, 0).re;
        });

    if (!flow_.has_eddy_viscosity) return;
    const Vec<Sites, 2> on_sites{flow_.sites(flow_.eddy_viscosity), flow_.sites(flow_.coefficient)};
    exec::for_each_in_box("averages.subgrid", planes.count(), 2, grid.nx,
                          [=] FLUMEN_DEVICE(int plane, int which, int i) {
                              const int k = planes.first + plane;
                              double sum = 0;
                              for (int j = 0; j < grid.ny; ++j) sum += on_sites[which](k, grid.site(i, j));
                              sums(k, layout.site_mean(which) + i) += weight * sum / (grid.nx * grid.ny);
                          });
}

void Profiles::add_tables(const comm::Communicator& ranks, double total_weight,
                          std::map<std::string, std::string>& tables) const {
    const Grid& grid = flow_.grid;
    const Layout layout(grid);
    const bool has_heat = flow_.heat.is_on;
    std::vector<double> all = flow_.storage.download(sums_);
    for (double& value : all) value /= total_weight;

    std::string profiles, spectra;
    if (ranks.is_root()) {
        profiles =
            fmt::format("z,u,v,pressure,uu,vv,uv,tau_xx,tau_yy,tau_zz,tau_xy{},z_face,ww,uw,vw,tau_xz,tau_yz{}{}\n",
                        has_heat ? ",temperature,tt" : "", has_heat ? ",wt,heat_flux" : "",
                        flow_.has_eddy_viscosity ? ",eddy_viscosity,cs2" : "");
        spectra = fmt::format("z,kx,uu,vv,ww{}\n", has_heat ? ",tt" : "");
    }
    for (int k = grid.own_planes().first; k < grid.own_planes().end; ++k) {
        double* mean = &all[static_cast<std::size_t>(k - grid.slab.first) * layout.size()];
        const auto total = [&](int first, int count) {
            return std::accumulate(mean + first, mean + first + count, 0.0);
        };
        const auto product = [&](int which) { return total(layout.product(which), layout.columns); };
        const double static_pressure =
            mean[Layout::pressure] - (product(Layout::uu) + product(Layout::vv) + product(Layout::ww_centre)) / 2;
        // From here on the products are of departures from the means.
        mean[layout.product(Layout::uu)] -= mean[Layout::u] * mean[Layout::u];
        mean[layout.product(Layout::vv)] -= mean[Layout::v] * mean[Layout::v];
        mean[layout.product(Layout::uv)] -= mean[Layout::u] * mean[Layout::v];
        mean[layout.product(Layout::tt)] -= mean[Layout::temperature] * mean[Layout::temperature];

        const double* stress = mean + Layout::first_stress;
        std::vector centre{grid.centre_height(k),
                           mean[Layout::u],
                           mean[Layout::v],
                           static_pressure,
                           product(Layout::uu),
                           product(Layout::vv),
                           product(Layout::uv),
                           stress[xx],
                           stress[yy],
                           stress[zz],
                           stress[xy]};
        std::vector face{k * grid.dz,         product(Layout::ww), product(Layout::uw),
                         product(Layout::vw), stress[xz],          stress[yz]};
        if (has_heat) centre.insert(centre.end(), {mean[Layout::temperature], product(Layout::tt)});
        if (has_heat) face.insert(face.end(), {product(Layout::wt), mean[Layout::heat_flux]});
        if (flow_.has_eddy_viscosity)
            face.insert(face.end(), {total(layout.site_mean(0), grid.nx), total(layout.site_mean(1), grid.nx)});
        profiles += fmt::format(
            "{},{}\n", k < grid.nz ? fmt::format("{}", fmt::join(centre, ",")) : std::string(centre.size() - 1, ','),
            fmt::join(face, ","));

        for (int column = 0; column < layout.columns && k < grid.nz; ++column) {
            const auto density = [&](int which) { return mean[layout.product(which) + column] / grid.kx_step; };
            spectra += fmt::format("{},{},{},{},{}{}\n", grid.centre_height(k), column * grid.kx_step,
                                   density(Layout::uu), density(Layout::vv), density(Layout::ww_centre),
                                   has_heat ? fmt::format(",{}", density(Layout::tt)) : "");
        }
    }
    tables["profiles.csv"] = ranks.join_on_root(profiles);
    tables["spectra.csv"] = ranks.join_on_root(spectra);
}

}  // namespace flumen::les
