#include "solvers/les/walls/wall.hpp"

#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/walls/stability.hpp"

namespace flumen::les {
namespace detail {

enum WallFormula : std::uint8_t { roughness, surface_condition, heat_roughness };

/// In: u and v of the adjacent cell, then u, v and θ as the wall sees them. Out: τxz, τyz, q, ∂u/∂z, ∂v/∂z.
struct WallStage {
    static constexpr int inputs = 5, carried = 0, outputs = 5;
    Grid grid;
    WallKind kind;
    Wall::Surface surface;
    double inward, wall_u, wall_v;
    double viscosity, von_karman;
    HeatModel heat;
    double time;
    exec::FormulaView formulas;
    WallShear shear;
    Sites momentum_psi, heat_psi;
    LayerView layer;
    Sites solid_distance;  // null unless solids would trap the heat that came up under them

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double* out) const {
        const double place[3] = {grid.column_of(point.site) * grid.dx, grid.row_of(point.site) * grid.dy, time};
        const double given = surface == Wall::Surface::none ? 0 : formulas(surface_condition, place);
        if (kind == WallKind::log_law)
            log_law(point, place, given, in, out);
        else
            resolved(given, in, out);
        if (surface == Wall::Surface::flux) out[2] = given;
        if (solid_distance.data != nullptr && solid_distance(0, point.site) <= 0) out[2] = 0;
        if (kind != WallKind::free) {
            shear.x(point.k, point.site) = out[3];
            shear.y(point.k, point.site) = out[4];
        }
        return 0;
    }

    FLUMEN_KERNEL void resolved(double given, const double* in, double* out) const {
        const double per_height = kind == WallKind::free ? 0 : 2 * inward / grid.dz;
        out[3] = per_height * (in[0] - wall_u);
        out[4] = per_height * (in[1] - wall_v);
        out[0] = -viscosity * out[3];
        out[1] = -viscosity * out[4];
        out[2] = surface == Wall::Surface::value ? -heat.diffusivity * (in[4] - given) * 2 / grid.dz : 0;
    }

    /// u* = C U and θ* = Ch (θ - θs). Written with C, calm air divides by nothing.
    FLUMEN_KERNEL void log_law(Point point, const double* place, double given, const double* in, double* out) const {
        const double height = grid.dz / 2;
        const double z0 = formulas(roughness, place);
        const double z0_heat = surface == Wall::Surface::value ? formulas(heat_roughness, place) : z0;
        const double speed = std::sqrt(in[2] * in[2] + in[3] * in[3]);
        const auto transfer = [&](double length, double psi) { return von_karman / (std::log(height / length) + psi); };

        double psi = 0, psi_heat = 0, phi = 1;
        if (momentum_psi.data != nullptr) {
            // One pass of the fixed point, from the last step's stability.
            const double friction = speed * transfer(z0, momentum_psi(point.k, point.site));
            const double flux = surface == Wall::Surface::flux
                                    ? given
                                    : -friction * (in[4] - given) * transfer(z0_heat, heat_psi(point.k, point.site));
            const double shear_power = friction * friction * friction * in[4];
            constexpr double limit = 1e12;  // where the functions are long flat, and do not yet overflow
            const double zeta =
                shear_power == 0
                    ? 0
                    : larger(-limit, smaller(limit, -height * von_karman * heat.gravity * flux / shear_power));
            psi = stability::momentum_psi(zeta * z0 / height) - stability::momentum_psi(zeta);
            psi_heat = stability::heat_psi(zeta * z0_heat / height) - stability::heat_psi(zeta);
            phi = stability::momentum_phi(zeta);
            momentum_psi(point.k, point.site) = psi;
            heat_psi(point.k, point.site) = psi_heat;
        }
        const double drag = transfer(z0, psi);
        out[0] = -inward * drag * drag * speed * in[2];
        out[1] = -inward * drag * drag * speed * in[3];
        out[2] = surface == Wall::Surface::value ? -drag * speed * (in[4] - given) * transfer(z0_heat, psi_heat) : 0;
        out[3] = inward * phi * drag / (von_karman * height) * in[0];
        out[4] = inward * phi * drag / (von_karman * height) * in[1];
        if (layer.values[0] == nullptr) return;
        // The layer is neutral, so it takes the same correction for stability.
        const double ratio = drag / transfer(z0, 0);
        for (int axis = 0; axis < 2; ++axis) {
            out[axis] = -ratio * ratio * layer(LayerView::stress + axis, point.site);
            out[3 + axis] = phi * ratio * layer(LayerView::shear + axis, point.site);
        }
    }
};

void keep_means(Vec<Modes, 3> fluxes, int face, Sites means) {
    exec::for_each("walls.means", 3, [=] FLUMEN_DEVICE(int n) {
        means(face, n) = fluxes[n].data == nullptr ? 0 : fluxes[n](face, 0).re;
    });
}

}  // namespace detail

namespace {

void require_below_first_centre(const Grid& grid, const config::Section& table, const config::Formula& roughness) {
    for (int site = 0; site < (roughness.variables_used() > 0 ? grid.nx * grid.ny : 1); ++site) {
        const int row = site / grid.nx;
        const std::array place{site % grid.nx * grid.dx, row * grid.dy};
        if (const double z0 = roughness(place.data()); !(z0 > 0 && z0 < grid.dz / 2))
            table.refuse("roughness", fmt::format("must lie above 0 and below the first cell's centre, {:.4g}, but is "
                                                  "{:.4g} at x = {:.4g}, y = {:.4g}",
                                                  grid.dz / 2, z0, place[0], place[1]));
    }
}

}  // namespace

std::vector<config::Key> Wall::keys() {
    using config::Type;
    return {{.path = "heat.surface_temperature",
             .type = Type::field,
             .help = "θ of the bottom. With neither this nor a flux, it is insulated.",
             .unit = "temperature",
             .variables = {"x", "y", "t"}},
            {.path = "heat.surface_flux",
             .type = Type::field,
             .help = "Upward through the bottom.",
             .unit = "temperature·length/time",
             .variables = {"x", "y", "t"}},
            {.path = "heat.roughness",
             .type = Type::field,
             .help = "z0 for θ under the log law. Default: a tenth of bottom.roughness.",
             .unit = "length",
             .variables = {"x", "y"}}};
}

Wall::Wall(config::Case& settings, Flow& flow, const End& end, Multiplier filter) : flow_(flow), end_(end) {
    const int face = end.face(flow.grid);
    const auto add_plane = [&](const char* name, Form form, Life life) {
        return flow.storage.add({.name = fmt::format("{}_{}", end.name(), name),
                                 .form = form,
                                 .life = life,
                                 .planes = Range{face, face + 1},
                                 .numbers = 4});
    };
    means_ = add_plane("mean_fluxes", Form::numbers, Life::saved);
    formulas_.add(end.roughness);
    if (end.kind == WallKind::log_law)
        require_below_first_centre(
            flow.grid,
            settings.table(flow.role == Role::precursor && !end.is_top && settings.table("precursor").has("roughness")
                               ? "precursor"
                               : end.name()),
            end.roughness);
    if (end.has_layer) layer_.emplace(flow, filter);
    const bool passes_heat = flow.heat.is_on && !end.is_top;
    if (passes_heat) read_surface(settings);
    if (!end.is_wall() && surface_ == Surface::none) return;

    for (int axis = 0; axis < 2 && end.is_wall(); ++axis) {
        shear_sites_[axis] = add_plane("shear", Form::sites, Life::step);
        shear_modes_[axis] = add_plane("shear", Form::modes, Life::step);
    }
    if (end.kind == WallKind::log_law && surface_ != Surface::none && flow.heat.buoyancy > 0)
        psi_ = {add_plane("momentum_psi", Form::sites, Life::saved), add_plane("heat_psi", Form::sites, Life::saved)};

    if (end.kind != WallKind::log_law) filter = {};
    const int cell = end.cell(flow.grid);
    Recipe recipe{{at(flow.u, cell), at(flow.v, cell), filtered(filter, at(flow.u, cell)),
                   filtered(filter, at(flow.v, cell)), filtered(filter, at(flow.temperature, cell))},
                  {{flow.stress[xz], face},
                   {flow.stress[yz], face},
                   {passes_heat ? flow.heat_flux[2] : Field{}, face},
                   {shear_modes_[0], face},
                   {shear_modes_[1], face}}};
    sweep_ = &flow.transforms.add({.planes = {face, face + 1}, .recipe = [recipe](int) { return Recipe(recipe); }});
}

void Wall::read_surface(config::Case& settings) {
    const auto heat = settings.table("heat");
    if (heat.has("surface_temperature") && heat.has("surface_flux"))
        heat.refuse("surface_flux", "is given with heat.surface_temperature; keep one of them");
    if (!heat.has("surface_temperature") && !heat.has("surface_flux")) return;
    surface_ = heat.has("surface_flux") ? Surface::flux : Surface::value;
    formulas_.add(heat.field(surface_ == Surface::flux ? "surface_flux" : "surface_temperature"));
    if (surface_ == Surface::flux) return;
    if (end_.kind != WallKind::log_law) {
        if (flow_.heat.diffusivity == 0)
            heat.refuse("surface_temperature", "passes no heat without heat.diffusivity or a log-law bottom");
        return;
    }
    if (!heat.has("roughness") && end_.roughness.variables_used() == 0)
        heat.set_default("roughness", fmt::format("{}", end_.roughness() / 10));
    const auto roughness = heat.field("roughness");
    require_below_first_centre(flow_.grid, heat, roughness);
    formulas_.add(roughness);
}

void Wall::apply(double time) const {
    const int face = end_.face(flow_.grid);
    if (sweep_ == nullptr || !flow_.grid.own_planes().holds(face)) return;
    const bool is_shielded = surface_ != Surface::none && flow_.has_eddy_viscosity;
    run_sweep("walls.rows", *sweep_,
              detail::WallStage{flow_.grid, end_.kind, surface_, end_.inward(), end_.velocity[0], end_.velocity[1],
                                flow_.viscosity, flow_.von_karman, flow_.heat, time, formulas_.view(), shear(),
                                flow_.sites(psi_[0]), flow_.sites(psi_[1]), layer_ ? layer_->view() : LayerView{},
                                flow_.sites(is_shielded ? flow_.solids.distance[0] : Field{})});
    detail::keep_means({flow_.modes(flow_.stress[xz]), flow_.modes(flow_.stress[yz]), flow_.modes(flow_.heat_flux[2])},
                       face, flow_.sites(means_));
}

void Wall::settle(double cfl) {
    if (layer_) layer_->start(formulas_.view(), cfl);
}

void Wall::update(const Step& step, const PlaneForcing& forcing) {
    if (layer_) layer_->update(step, formulas_.view(), forcing);
}

void Wall::save(std::map<std::string, double>& numbers) const {
    if (layer_) numbers["wall_layer.elapsed"] = layer_->elapsed;
}

void Wall::load(const std::map<std::string, double>& numbers) {
    if (layer_) layer_->elapsed = numbers.at("wall_layer.elapsed");
}

void Wall::reset() const {
    for (const Field field : psi_)
        if (field) flow_.storage.clear(field);
}

Combination Wall::shear_modes(int axis) const { return at(shear_modes_[axis], end_.face(flow_.grid)); }

double Wall::convective_rate(double time) const {
    if (surface_ != Surface::flux) return 0;
    const double middle[3] = {flow_.grid.lx / 2, flow_.grid.ly / 2, time};
    const double flux = formulas_.host_view()(detail::surface_condition, middle);
    return std::cbrt(flow_.heat.buoyancy * std::fabs(flux) / (flow_.grid.dz * flow_.grid.dz));
}

}  // namespace flumen::les
