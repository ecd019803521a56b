#include "solvers/les/initial/cold_start.hpp"

#include "exec/for_each_in_box.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"
#include "solvers/les/mesh/noise.hpp"
#include "solvers/les/mesh/plane_transform.hpp"

namespace flumen::les {

std::vector<config::Key> ColdStart::keys() {
    using config::Type;
    const std::vector<std::string> place{"x", "y", "z"};
    std::vector<config::Key> keys{
        {.path = "initial.velocity",
         .type = Type::field,
         .help = "u, v and w. Default: a profile.",
         .unit = "length/time",
         .shape = config::Shape::list,
         .variables = place},
        {.path = "initial.temperature",
         .type = Type::field,
         .help = "θ. Without it, a case has none.",
         .unit = "temperature",
         .variables = place},
        {.path = "initial.profile",
         .type = Type::choice,
         .help = "The log law along the forcing, up to the geostrophic speed; the steady viscous flow; or a uniform "
                 "inflow's own. Default: the one that fits.",
         .choices = {"log", "laminar", "uniform"}},
        {.path = "initial.friction_velocity",
         .help = "Of the log profile. Default: 1 in a case with [units], else what balances the forcing.",
         .unit = "length/time",
         .range = {.least = 0}},
        {.path = "initial.noise",
         .help = "The rms of uniform noise on u, v and w at a wall. Default: 3 friction velocities on the log profile, "
                 "a tenth of the laminar one's top speed, else 0.",
         .unit = "length/time",
         .range = {.least = 0}},
        {.path = "initial.noise_depth",
         .help = "It falls linearly to nothing this far from the wall. Default: 1 in a case with [units], else the "
                 "box's height.",
         .unit = "length",
         .range = config::positive},
        {.path = "initial.noise_height",
         .help = "There is none farther than this from the wall.",
         .unit = "length",
         .range = {.least = 0}},
        {.path = "initial.seed",
         .type = Type::integer,
         .help = "Another gives other noise.",
         .fallback = "0",
         .range = {.least = 0}},
    };
    for (auto& key : keys) key.fixed = true;
    return keys;
}

ColdStart::ColdStart(config::Case& settings, Flow& flow, const End& ground, const LargeScaleForcing& forcing,
                     const Fringe& fringe)
    : flow_(flow), ground_(ground), table_(settings.table("initial")) {
    const bool is_given = table_.has("velocity") || table_.has("lesgo_restart");
    for (const auto& formula : table_.has("velocity") && !table_.has("lesgo_restart")
                                   ? table_.fields("velocity", 3, "for u, v and w")
                                   : std::vector<config::Formula>(3))
        formulas_.add(formula);
    if (flow.heat.is_on) formulas_.add(table_.field("temperature"));
    const double usual_noise = is_given ? 0 : choose_profile(forcing, fringe);
    noise_ = table_.number_or("noise", usual_noise);
    noise_depth_ = flow.scales.given ? 1 : flow.grid.lz;
    noise_height_ = flow.grid.lz;
    if (!is_given || table_.has("noise")) {  // else they shape nothing, and are refused
        noise_depth_ = table_.number_or("noise_depth", noise_depth_);
        noise_height_ = table_.number_or("noise_height", noise_height_);
    }
    if (noise_ > 0) seed_ = table_.integer("seed");

    const double first_cell[3] = {0, 0, flow.grid.dz / 2};
    if (flow.heat.buoyancy > 0 && flow.bottom.kind == WallKind::log_law &&
        formulas_.host_view()(3, first_cell) < 0.5 * flow.heat.gravity / flow.heat.buoyancy)
        table_.refuse(
            "temperature",
            "must be an absolute temperature, near heat.reference, since the surface's stability divides by it");
}

double ColdStart::choose_profile(const LargeScaleForcing& forcing, const Fringe& fringe) {
    const auto has = [&](WallKind kind) { return flow_.bottom.kind == kind || flow_.top.kind == kind; };
    const auto& inflow = fringe.uniform_target();
    if (!table_.has("profile") && inflow.empty() && !has(WallKind::log_law) && !has(WallKind::no_slip))
        table_.refuse("velocity",
                      "is missing, and a box with no wall and no uniform inflow has no profile to start from");
    const std::string kind = table_.has("profile")
                                 ? table_.text("profile")
                                 : (!inflow.empty() ? "uniform" : (has(WallKind::log_law) ? "log" : "laminar"));
    if (kind == "uniform") {
        if (inflow.empty())
            table_.refuse("profile", "is uniform, which needs a uniform inflow; or give initial.velocity");
        profile_ = [inflow](double z) {
            const double variables[2] = {z, 0};
            return std::array{inflow[0](variables), inflow[1](variables)};
        };
        return 0;
    }
    if (!has(kind == "log" ? WallKind::log_law : WallKind::no_slip))
        table_.refuse("profile", fmt::format("is {}, and there is no such wall", kind));
    return kind == "log" ? log_profile(table_, forcing) : laminar_profile(forcing);
}

double ColdStart::log_profile(const config::Section& initial, const LargeScaleForcing& forcing) {
    const Flow& flow = flow_;
    const double origin[2] = {};
    const double roughness = (ground_.kind == WallKind::log_law ? ground_ : flow.top).roughness(origin);
    const double depth = flow.bottom.is_wall() && flow.top.is_wall() ? flow.grid.lz / 2 : flow.grid.lz;
    const bool rotates = forcing.geostrophic_wind(0) != std::array{0.0, 0.0};
    const auto [along_x, along_y] = rotates ? forcing.geostrophic_wind(0) : forcing.mean_force(0);
    const double drive = std::hypot(along_x, along_y), angle = std::atan2(along_y, along_x);
    double friction = rotates ? flow.von_karman * drive / std::log(std::max(depth / 4, flow.grid.dz) / roughness)
                              : std::sqrt(drive * depth);
    if (initial.has("friction_velocity") || flow.scales.given) friction = initial.number_or("friction_velocity", 1);
    profile_ = [=, &flow](double z) {
        const double speed = std::min(friction / flow.von_karman * std::log(flow.wall_distance(z) / roughness),
                                      rotates ? drive : exec::infinity);
        return std::array{speed * std::cos(angle), speed * std::sin(angle)};
    };
    return 3 * friction;
}

double ColdStart::laminar_profile(const LargeScaleForcing& forcing) {
    profile_ = [force = forcing.mean_force(0), &flow = flow_](double z) {
        const bool is_channel = flow.bottom.is_wall() && flow.top.is_wall();
        const double height = flow.grid.lz, distance = is_channel ? z : flow.wall_distance(z);
        std::array<double, 2> velocity{};
        for (int axis = 0; axis < 2; ++axis) {
            const double bottom = flow.bottom.velocity[axis], top = flow.top.velocity[axis];
            velocity[axis] = (is_channel ? std::lerp(bottom, top, z / height) : bottom + top) +
                             force[axis] * distance * ((is_channel ? 1 : 2) * height - distance) / (2 * flow.viscosity);
        }
        return velocity;
    };
    double fastest = 0;
    for (int k = 0; k < flow_.grid.nz; ++k) {
        const auto [u, v] = profile_(flow_.grid.centre_height(k));
        fastest = std::max(fastest, std::hypot(u, v));
    }
    return fastest / 10;
}

void ColdStart::refuse(int field) const {
    table_.refuse(field < 3 ? "velocity" : "temperature", "is not finite everywhere in the box");
}

void ColdStart::require_disturbance() const {
    const bool needs_turbulence =
        flow_.has_eddy_viscosity && (flow_.bottom.is_wall() || flow_.top.is_wall() || flow_.heat.buoyancy > 0);
    if (!needs_turbulence || noise_ > 0 || table_.has("noise")) return;
    const Grid& grid = flow_.grid;
    for (int field = 0; field < formulas_.count(); ++field)
        for (int k = 0; k < grid.nz; ++k)
            for (int n = 1; n < std::max(grid.nx, grid.ny); ++n) {
                const double corner[3] = {0, 0, height_of(field, k)},
                             place[3] = {n % grid.nx * grid.dx, n % grid.ny * grid.dy, corner[2]};
                if (formulas_.host_view()(field, place) != formulas_.host_view()(field, corner)) return;
            }
    table_.refuse("noise",
                  "is needed: the flow starts the same all over each plane and would stay so, with no turbulence. "
                  "A tenth of the expected speeds will do; 0 keeps it uniform");
}

void ColdStart::check() const {
    const Grid& grid = flow_.grid;
    const auto stride = [](int count) { return count / 32 + 1; };
    for (int field = 0; field < formulas_.count(); ++field)
        for (int k = field == 2 ? 1 : 0; k < grid.nz; k += stride(grid.nz))
            for (int j = 0; j < grid.ny; j += stride(grid.ny))
                for (int i = 0; i < grid.nx; i += stride(grid.nx))
                    if (const double place[3] = {i * grid.dx, j * grid.dy, height_of(field, k)};
                        !std::isfinite(formulas_.host_view()(field, place)))
                        refuse(field);
}

void ColdStart::fill(const Flow& flow, int field) const {
    const Grid grid = flow.grid;
    const Modes modes = flow.modes(std::array{flow.u, flow.v, flow.w, flow.temperature}[field]);
    const exec::FormulaView formulas = formulas_.view();
    const std::uint64_t stream = 4 * seed_ + field;
    PlaneTransform transform(grid);
    exec::Array<double> plane(static_cast<std::size_t>(grid.nx) * grid.ny);
    double* values = plane.data();
    for (int k = std::max(grid.slab.first, field == 2 ? 1 : 0); k < grid.slab.end; ++k) {
        const double z = height_of(field, k), mean = field < 2 ? profile_(z)[field] : 0;
        const double distance = flow_.bottom.is_wall() || flow_.top.is_wall() ? flow_.wall_distance(z) : 0;
        const double rms =
            field == 3 || distance > noise_height_ ? 0 : noise_ * std::max(0.0, 1 - distance / noise_depth_);
        exec::for_each_in_box("initial.plane", 1, grid.ny, grid.nx, [=] FLUMEN_DEVICE(int, int j, int i) {
            const double place[3] = {i * grid.dx, j * grid.dy, z};
            values[j * grid.nx + i] = mean + formulas(field, place) + rms * cell_noise(grid, i, j, k, stream);
        });
        transform.to_modes(values, &modes(k, 0));
    }
}

}  // namespace flumen::les
