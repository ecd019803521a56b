// Sources that make a chosen state steady are derived here in Cartesian coordinates, by finite differences, with
// nothing from the translator. A long implicit step from that state must then stay at it, to the element's order.
#include <gtest/gtest.h>

#include <algorithm>

#include "meshes.hpp"
#include "solvers/xmhd/equilibrium/along_phi.hpp"
#include "solvers/xmhd/solve/stepper.hpp"

namespace flumen::xmhd {
namespace {

template <std::size_t size>
using Tuple = std::array<double, size>;
using Vec3 = Tuple<3>;
using Matrix = std::array<Vec3, 3>;

constexpr int harmonic = 2;
constexpr double adiabatic = 1.6;
constexpr double skin_depth = 0.2;
constexpr double eta = 0.05;
constexpr double spitzer = 0.01;
constexpr double mu = 0.1;
constexpr double mu_c = 0.25;
constexpr double mu_parallel = 0.3;
constexpr double kappa = 0.05;
constexpr double kappa_parallel = 0.5;
constexpr double diffusion = 0.04;

Vec3 operator+(Vec3 a, Vec3 b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
Vec3 operator*(double factor, Vec3 a) { return {factor * a[0], factor * a[1], factor * a[2]}; }
Vec3 operator-(Vec3 a, Vec3 b) { return a + -1 * b; }
double inner(Vec3 a, Vec3 b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vec3 outer(Vec3 a, Vec3 b) { return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}; }
Vec3 times(const Matrix& m, Vec3 a) { return {inner(m[0], a), inner(m[1], a), inner(m[2], a)}; }
template <std::size_t size>
Vec3 part(const Tuple<size>& values, int first) {
    return {values[first], values[first + 1], values[first + 2]};
}

/// The gradient of each value, to fourth order.
template <std::size_t size>
std::array<Vec3, size> gradients(const std::function<Tuple<size>(Vec3)>& function, Vec3 at) {
    constexpr double step = 2e-3;
    std::array<Vec3, size> result{};
    for (int axis = 0; axis < 3; ++axis) {
        for (const auto& [steps, weight] : {std::pair{-2, 1}, {-1, -8}, {1, 8}, {2, -1}}) {
            Vec3 there = at;
            there[axis] += steps * step;
            const auto values = function(there);
            for (std::size_t n = 0; n < size; ++n) result[n][axis] += weight * values[n] / (12 * step);
        }
    }
    return result;
}

/// R, φ and Z.
Matrix frame(Vec3 at) {
    const Vec3 out = 1 / std::hypot(at[0], at[1]) * Vec3{at[0], at[1], 0};
    return {out, Vec3{-out[1], out[0], 0}, Vec3{0, 0, 1}};
}

/// `background` times an axisymmetric state, plus `wave` times a harmonic. No stress or heat flux reaches the wall.
struct Exact {
    enum Potential : int { psi, stream, f_big, omega, chi, p, pe, n, f, f_prime };  // as in the form, but the last
    enum Field : int { v = 0, b = 3, density = 6, pressure, electrons, heat_t, heat_te };
    double background;
    double wave;

    Tuple<10> potentials(Vec3 at) const {
        const double r = std::sqrt(at[0] * at[0] + at[1] * at[1]);
        const double z = at[2];
        const Complex turn = wave * Complex(at[0], at[1]) * Complex(at[0], at[1]) / (r * r);
        const double sr = std::sin(pi * (r - 1));
        const double cr = std::cos(pi * (r - 1));
        const double sz = std::sin(pi * z);
        const double cz = std::cos(pi * z);
        const double one = sr * sz;
        const double two = one * one;
        const auto both = [&](double steady, double real, double imaginary) {
            return background * steady + (Complex(real, imaginary) * turn).real();
        };
        const double laplacian = -2 * pi * pi * cr * cz - pi * sr * cz / r;
        return {both(0.1 * r * r * z + 0.1, 0.1 * z, 0.05) * one + background * 0.2 * r * r,
                both(0.01, 0.02, -0.01 * r) * two * one,
                both(2 + 0.2 * cr * z, 0.01 * r * r * laplacian, 0.005 * r * r * laplacian),
                both(0.1 * z, -0.1, 0.2 * z) * two,
                both(0.03 * z, 0.02 * r, 0.04) * two * one,
                background + both(0.3, 0.1 * z, 0.2) * two,
                0.4 * background + both(0.1 * z, 0.05, -0.03 * r) * two,
                background + both(0.1 * r, -0.1, 0.1 * z) * two,
                both(0, 0.01, 0.005) * cr * cz,
                both(0, -0.005 * harmonic, 0.01 * harmonic) * cr * cz};
    }

    Tuple<11> fields(Vec3 at) const {
        const auto u = potentials(at);
        const auto slopes = gradients<10>([&](Vec3 there) { return potentials(there); }, at);
        const double r = std::hypot(at[0], at[1]);
        const Vec3 toroidal = frame(at)[1];
        const Vec3 gphi = 1 / r * toroidal;
        const auto poloidal = [&](Vec3 a) { return a - inner(a, toroidal) * toroidal; };
        const Vec3 flow = r * r * (outer(slopes[stream], gphi) + u[omega] * gphi) + 1 / (r * r) * poloidal(slopes[chi]);
        const Vec3 field = outer(slopes[psi], gphi) - poloidal(slopes[f_prime]) + u[f_big] * gphi;
        return {flow[0], flow[1], flow[2], field[0], field[1], field[2], u[n], u[p], u[pe], u[p] / u[n], u[pe] / u[n]};
    }

    struct Local {
        Tuple<11> u;
        std::array<Vec3, 11> slopes;
        Matrix stress{};
        Tuple<18> fluxes{};  // of momentum, heat, the electrons' heat and particles
    };

    Local local(Vec3 at) const {
        Local here{fields(at), gradients<11>([&](Vec3 there) { return fields(there); }, at)};
        auto& [u, slopes, stress, fluxes] = here;
        const double strength = std::sqrt(inner(part(u, b), part(u, b)));
        const Vec3 along = 1 / strength * part(u, b);
        const double expansion = slopes[0][0] + slopes[1][1] + slopes[2][2];
        const Matrix unit{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
        Matrix w{};
        for (int k = 0; k < 9; ++k)
            w[k / 3][k % 3] = slopes[k / 3][k % 3] + slopes[k % 3][k / 3] - 2.0 / 3 * expansion * unit[k / 3][k % 3];
        const auto gyro = [&](int i, int j) { return outer(along, times(w, unit[j] + 3 * along[j] * along))[i]; };
        for (int k = 0; k < 9; ++k) {
            const int i = k / 3;
            const int j = k % 3;
            fluxes[k] = stress[i][j] =
                -mu * (slopes[i][j] + slopes[j][i]) - 2 * (mu_c - mu) * expansion * unit[i][j] -
                1.5 * mu_parallel * inner(along, times(w, along)) * (along[i] * along[j] - unit[i][j] / 3) +
                skin_depth * (u[pressure] - u[electrons]) / (4 * strength) * (gyro(i, j) + gyro(j, i));
        }
        for (int i = 0; i < 3; ++i) {
            for (const int t : {heat_t, heat_te})
                fluxes[9 + 3 * (t - heat_t) + i] =
                    -kappa * slopes[t][i] - kappa_parallel * along[i] * inner(along, slopes[t]);
            fluxes[15 + i] = u[density] * u[i] - diffusion * slopes[density][i];
        }
        return here;
    }

    /// The force and the electric field along R, φ and Z, then particles, heat and the electrons' heat.
    Tuple<9> sources(Vec3 at) const {
        const auto [u, slopes, stress, fluxes] = local(at);
        const auto flux_slopes = gradients<18>([&](Vec3 there) { return local(there).fluxes; }, at);
        const auto divergence = [&](int k) {
            return flux_slopes[k][0] + flux_slopes[k + 1][1] + flux_slopes[k + 2][2];
        };
        const Vec3 flow = part(u, v);
        const Vec3 current{slopes[5][1] - slopes[4][2], slopes[3][2] - slopes[5][0], slopes[4][0] - slopes[3][1]};
        const Vec3 lorentz = outer(current, part(u, b));
        const double resistivity = eta + spitzer * std::pow(u[heat_te], -1.5);
        const double expansion = slopes[0][0] + slopes[1][1] + slopes[2][2];
        const Vec3 force = u[density] * times({slopes[0], slopes[1], slopes[2]}, flow) - lorentz + slopes[pressure] +
                           Vec3{divergence(0), divergence(3), divergence(6)} + divergence(15) * flow;
        const Vec3 field =
            outer(flow, part(u, b)) - resistivity * current - skin_depth / u[density] * (lorentz - slopes[electrons]);
        const double hall =
            skin_depth / u[density] * inner(current, slopes[electrons] - adiabatic * u[heat_te] * slopes[density]);
        const auto heat = [&](int which, int flux) {
            return (inner(flow, slopes[which]) + adiabatic * u[which] * expansion - hall) / (adiabatic - 1) -
                   resistivity * inner(current, current) + divergence(flux);
        };
        const double work = inner(stress[0], slopes[0]) + inner(stress[1], slopes[1]) + inner(stress[2], slopes[2]);
        const Vec3 f_local = times(frame(at), force);
        const Vec3 e_local = times(frame(at), field);
        return {f_local[0],         f_local[1], f_local[2],     e_local[0],
                e_local[1],         e_local[2], divergence(15), heat(pressure, 9) + work,
                heat(electrons, 12)};
    }
};

Model full_model(bool has_waves) {
    Model model(mhd_form(),
                mhd_form().mask_of({"psi", "U", "F", "omega", "chi", "p", "pe", "n", has_waves ? "f" : "n"}));
    model.set("gamma", adiabatic).set("d", skin_depth).set("eta", eta).set("eta_spitzer", spitzer).set("eta_max", 1);
    model.set("mu", mu).set("mu_c", mu_c).set("mu_parallel", mu_parallel).set("gyroviscosity", 1).set("heating", 1);
    model.set("kappa", kappa).set("kappa_parallel", kappa_parallel).set("diffusion", diffusion).set("period", 2 * pi);
    return model.set("no_slip", has_waves ? 1 : 0);
}

Vec3 place(const Sample& sample, double phi) {
    return {sample.at.x * std::cos(phi), sample.at.x * std::sin(phi), sample.at.z};
}

/// A linear run takes the sources' change with the wave.
void set_sources(const Exact& exact, bool is_linear, Vec3 at, double* out) {
    constexpr double small = 2e-3;
    const auto above = (is_linear ? Exact{1, small} : exact).sources(at);
    const auto below = is_linear ? Exact{1, -small}.sources(at) : Tuple<9>{};
    for (int k = 0; k < 9; ++k) out[k] = (above[k] - below[k]) / (is_linear ? 2 * small : 1);
    // A frozen equilibrium has no source of particles to drag on the perturbed flow.
    const Vec3 flow = times(frame(at), part(exact.fields(at), Exact::v));
    for (int k = 0; k < 3 && is_linear; ++k) out[k] -= (above[6] + below[6]) / 2 * flow[k];
}

std::array<double, 2> errors_of(Dynamics& dynamics, const Vector& state, const Exact& exact) {
    const Form& form = mhd_form();
    const Space& space = dynamics.assembler().space();
    const Toroidal& toroidal = space.toroidal();
    const auto values = dynamics.assembler().fields(dynamics.shown(state, 0), space.volume());
    const auto velocity = std::ranges::find(form.fields, "velocity_x", &Measure::name) - form.fields.begin();
    std::array<double, 2> sums{};
    for (std::size_t n = 0; n < space.volume().on_host.size() * toroidal.slices; ++n) {
        const Element& element = space.volume().on_host[n / toroidal.slices];
        const auto slice = static_cast<int>(n % toroidal.slices);
        const auto& samples = space.volume().patches.on_host()[element.patch].samples;
        for (std::size_t point = 0; point < samples.size(); ++point) {
            const Vec3 at = place(samples[point], toroidal.phi(element.plane, slice));
            const auto wanted = exact.fields(at);
            for (int k = 0; k < 6; ++k) {
                const double found = values[(n * form.fields.size() + velocity + k) * row_size + point];
                sums[k / 3] += samples[point].weight * toroidal.weight[slice] / toroidal.period *
                               std::pow(found - inner(frame(at)[k % 3], part(wanted, k / 3 * 3)), 2);
            }
        }
    }
    space.sum_over_ranks(sums);
    return {std::sqrt(sums[0]), std::sqrt(sums[1])};
}

/// The root mean square errors of v and B.
std::array<double, 2> errors(int cells, const Toroidal& toroidal) {
    const Form& form = mhd_form();
    const bool is_linear = toroidal.kind == Toroidal::harmonic;
    const Exact exact{is_linear ? 0.0 : 1.0, is_linear ? 1 : toroidal.planes > 1 ? 0.5 : 0};
    const Constraints wall{form.mask_of({"psi", "U"}), form.mask_of({"chi", "f"}), form.mask_of({"chi", "f"})};
    const Space plane(box(cells), Toroidal::uniform(true, 2 * pi), everyone());
    const Space space(plane.mesh(), toroidal, everyone());
    Projector project(plane);
    const auto projected = [&](Exact wanted, int sets, Mask held) {
        HostVector state(plane.node_count(), form.unknown_count(), sets);
        for (int k = 0; k < sets * Exact::f_prime; ++k) {
            const auto value = [&](const Patch&, const Sample& at) {
                return wanted.potentials(place(at, -pi / (2 * harmonic) * (k % sets)))[k / sets];
            };
            state.add(k / sets, k % sets,
                      project(value, "", has_bit(held, k / sets) ? wall.of(k / sets) : Constraints{}));
        }
        return state;
    };
    const HostVector steady = projected({1, 0}, 1, form.mask_of({"U", "chi"}));
    HostVector first = is_linear ? projected({0, 1}, 2, ~0U) : laid_on(steady, space);
    if (toroidal.planes > 1) add_wave(first, held_part(projected({0, 1}, 2, ~0U), space), 1, exact.wave);

    const Vector background = to_device(steady.values);
    const Model model = full_model(exact.wave != 0);
    std::unique_ptr<Dynamics> dynamics = std::make_unique<Nonlinear>(space, model, wall);
    if (is_linear) dynamics = std::make_unique<Linearised>(space, model, wall, background);
    const Vector table = tabulate_sources(space, 9, [&](const Patch&, const Sample& at, double phi, double* out) {
        set_sources(exact, is_linear, place(at, phi), out);
    });
    dynamics->add_sources({table.data(), form.setting("force").first, 9, 9});
    Stepper stepper(*dynamics, {.is_bdf2 = false, .most_iterations = is_linear ? 1 : 8, .newton_tolerance = 1e-4},
                    to_device(first.values));
    stepper.advance(0, 2);
    return errors_of(*dynamics, stepper.values, exact);
}

void expect_order(const char* name, std::array<double, 2> coarse, std::array<double, 2> fine, double most) {
    for (int k = 0; k < 2; ++k) {
        const double order = std::log2(coarse[k] / fine[k]);
        fmt::print("{}, {}: error {:.3g}, order {:.3g}\n", name, "vB"[k], fine[k], order);
        EXPECT_GT(order, 2.7);
        EXPECT_LT(fine[k], most);
    }
}

TEST(Manufactured, EveryTermConvergesInATorus) {
    if (everyone().size() > 1) GTEST_SKIP() << "the tests of invariance cover several ranks";
    for (const Toroidal& toroidal : {Toroidal::uniform(true, 2 * pi), Toroidal::of_harmonic(true, 2 * pi, harmonic)})
        expect_order(toroidal.depth == 2 ? "n = 2" : "2D", errors(4, toroidal), errors(8, toroidal), 2e-3);
}

/// It takes a minute, so only the full tests ask for it, with the cells and planes of the coarser mesh.
TEST(Manufactured, EveryTermConvergesOnWedges) {
    const char* size = std::getenv("FLUMEN_MANUFACTURED_SIZE");
    if (size == nullptr) GTEST_SKIP() << "set FLUMEN_MANUFACTURED_SIZE";
    const int cells = std::stoi(size);
    expect_order("3D", errors(cells, Toroidal::of_wedges(true, pi, cells)),
                 errors(2 * cells, Toroidal::of_wedges(true, pi, 2 * cells)), 5e-3);
}

}  // namespace
}  // namespace flumen::xmhd
