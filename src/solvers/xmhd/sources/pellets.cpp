#include "solvers/xmhd/sources/pellets.hpp"

#include "config/key_makers.hpp"
#include "exec/for_each.hpp"

namespace flumen::xmhd {
namespace {

constexpr double pi = std::numbers::pi;

struct Cloud {
    double x;
    double z;
    double phi;
    double width;
    double angle;  // its width along φ, or zero for a ring
    double period;

    FLUMEN_INLINE double across(double at_x, double at_z) const {
        return std::exp(-((at_x - x) * (at_x - x) + (at_z - z) * (at_z - z)) / (2 * width * width));
    }
    /// A Gaussian that closes round the period.
    FLUMEN_INLINE double along(double at_phi) const {
        const double apart = angle > 0 ? std::sin(pi * (at_phi - phi) / period) * period / (pi * angle) : 0;
        return std::exp(-apart * apart / 2);
    }
};

void add_cloud(const PointTable table, const Cloud cloud, int line, double peak) {
    exec::for_each("xmhd.pellet", table.size, [=] FLUMEN_DEVICE(std::int64_t item) {
        const auto at = table.place(item);
        at.column[line * row_size] += peak * table.row(at, Geometry::plasma) *
                                      cloud.across(table.row(at, Geometry::x), table.row(at, Geometry::z)) *
                                      cloud.along(table.toroidal.phi(at.element.plane, at.slice));
    });
}

/// By the quadrature itself, so that no atom is lost however coarse the mesh is.
double volume_of(const Cloud& cloud, const Space& space) {
    const Toroidal& toroidal = space.toroidal();
    double volume = 0;
    for (const Element& element : space.volume().on_host) {
        const Patch& patch = space.volume().patches.on_host()[element.patch];
        if (!space.mesh().in_plasma(patch.triangle)) continue;
        double along = 0;
        for (int slice = 0; slice < toroidal.slices; ++slice)
            along += toroidal.weight[slice] * cloud.along(toroidal.phi(element.plane, slice));
        for (const Sample& sample : patch.samples)
            volume +=
                along * sample.weight * (toroidal.torus ? sample.at.x : 1) * cloud.across(sample.at.x, sample.at.z);
    }
    space.sum_over_ranks({&volume, 1});
    return volume;
}

/// Collective. All the unknowns at one point.
std::vector<double> unknowns_at(const Space& space, const Vector& state, Xz at, double phi) {
    const Toroidal& toroidal = space.toroidal();
    const Toroidal cut = toroidal.planes > 1 ? toroidal.cut_at(phi) : toroidal;
    const int triangle = space.mesh().nearest(at);
    const auto shapes = space.triangles()[triangle].shapes(at);
    std::vector<double> values(mhd_form().unknown_count());
    std::vector<double> node(values.size() * space.node_dofs());
    for (int corner = 0; corner < 3 * toroidal.sides && space.has_triangle(triangle); ++corner) {
        const std::size_t number =
            space.node(space.mesh().triangles()[triangle][corner % 3], toroidal.plane_before(phi) + corner / 3);
        exec::download(node.data(), state.data() + number * node.size(), node.size() * sizeof(double));
        for (std::size_t n = 0; n < node.size(); ++n)
            values[n / space.node_dofs()] += node[n] * shapes[corner % 3 * vertex_dofs + n % vertex_dofs][0] *
                                             cut.shape[0][0][corner / 3 * 2 + n % space.node_dofs() / vertex_dofs];
    }
    space.sum_over_ranks(values);
    return values;
}

}  // namespace

std::vector<config::Key> Pellet::keys() {
    using config::positive;
    using config::make::number;
    std::vector<config::Key> all{
        number("pellet.at", "Where a pellet starts, [x, phi, z].", "", "L0", {}),
        number("pellet.velocity", "Its velocity there, along x, phi and z.", "[0, 0, 0]", "vA", {}),
        number("pellet.launch", "When it starts.", "0", "L0/vA", {}),
        number("pellet.width", "The standard deviation of its cloud, along x and z.", "", "L0", positive),
        number("pellet.length", "In 3D, that along phi. Default: a ring.", "", "L0", positive),
        number("pellet.radius", "It ablates, by Parks's law for deuterium and neon. L0 is then 1 m, and B0 1 T.", "",
               "m", positive),
        number("pellet.rate", "Or it loses so many atoms in unit time.", "", "n0 L0^2 vA", positive),
        number("pellet.impurity_share", "Of its atoms, those of impurity.element.", "0", "", {0, 1})};
    all[0].shape = all[1].shape = config::Shape::list;
    for (auto& key : all) key.fixed = true;
    return all;
}

Pellet::Pellet(const config::Section& table, config::Case& settings, const MeshRecipe& mesh, const Atom* impurity)
    : is_torus_(mesh.is_torus()), first_{}, launch_(table.number("launch")), width_(table.number("width")) {
    for (const char* key : {"at", "velocity"})
        if (table.numbers(key).size() != 3) table.refuse(key, "must be three numbers: x, phi and z");
    const auto at = table.numbers("at");
    first_ = {{at[0], at[2]}, at[1]};
    std::ranges::copy(table.numbers("velocity"), velocity_.begin());
    if (mesh.planes() > 1 && table.has("length")) length_ = table.number("length");
    if (impurity != nullptr) impurity_share_ = table.number("impurity_share");
    if (table.has("rate")) {
        rate_ = table.number("rate");
        return;
    }
    radius_ = table.number("radius");
    units_ = Units::read(settings.table("equilibrium"));
    if (impurity_share_ > 0 && impurity->name != std::string("neon"))
        table.refuse("radius", "is for deuterium and neon; give pellet.rate for another element");
}

Pellet::Position Pellet::position(double time) const {
    const double flight = time - launch_;
    const Xz moved = first_.at + Xz{velocity_[0], velocity_[2]} * flight;
    const double aside = velocity_[1] * flight;
    if (!is_torus_) return {moved, first_.phi + aside};
    return {{std::hypot(moved.x, aside), moved.z}, first_.phi + std::atan2(aside, moved.x)};
}

// Parks (2017): it loses λ (Te / 2 keV)^(5/3) (r / 2 mm)^(4/3) (ne / 1e20 m^-3)^(1/3) g/s, so r^(5/3) falls evenly.
double Pellet::ablated(double density, double temperature, double dt) const {
    const double molecules = (1 - impurity_share_) / 2;  // of deuterium, for each atom
    const double deuterium_grams = molecules * 4.0282 * 1e3 * si::atomic_mass;
    const double neon_grams = impurity_share_ * 20.18 * 1e3 * si::atomic_mass;
    const double atom_volume = 1e-6 * (deuterium_grams / 0.2 + neon_grams / 1.444);  // m^3
    const double lambda = 27.0837 + std::tan(1.48709 * molecules / (molecules + impurity_share_));
    const double whole = 4 * pi / 3 * std::pow(radius_, 3) / atom_volume / units_.density;
    const double at_first = lambda * std::pow(temperature * units_.electronvolts() / 2000, 5.0 / 3) *
                            std::pow(radius_ / 2e-3, 4.0 / 3) * std::cbrt(density * units_.density / 1e20) /
                            (deuterium_grams + neon_grams) * units_.seconds() / units_.density;
    const double left = std::max(0.0, 1 - atoms_lost / whole);
    return whole * (left - std::pow(std::max(0.0, std::pow(left, 5.0 / 9) - 5.0 / 9 * at_first / whole * dt), 9.0 / 5));
}

void Pellet::deposit(const Space& space, const Model& model, const Vector& state, double time, double dt,
                     const PointTable& table) {
    const double flown = std::min(dt, time + dt - launch_);
    const auto [at, phi] = position(time + dt - flown / 2);
    if (flown <= 0 || !space.mesh().holds_plasma_at(at)) return;
    double lost = rate_.value_or(0) * flown;
    if (!rate_) {
        const auto u = unknowns_at(space, state, at, phi);
        const auto of = [&](const char* name) { return u[mhd_form().unknown(name)]; };
        const double pressure = of("pe") + (model.is_on("pe") ? 0 : model.parameter("electron_share") * of("p"));
        const double density = of("n") + of("e_z");
        if (pressure > 0 && density > 0) lost = ablated(density, pressure / density, flown);
    }
    if (!(lost > 0)) return;
    const Cloud cloud{at.x, at.z, phi, width_, length_ / (is_torus_ ? at.x : 1), space.toroidal().period};
    const double peak = lost / dt / volume_of(cloud, space);
    if (!std::isfinite(peak)) throw RunError("the cloud of the pellet at {} is too small for the mesh", to_string(at));
    add_cloud(table, cloud, PointTable::particles, (1 - impurity_share_) * peak);
    if (impurity_share_ > 0) add_cloud(table, cloud, PointTable::neutrals, impurity_share_ * peak);
    atoms_lost += lost;
}

}  // namespace flumen::xmhd
