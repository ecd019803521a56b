// Dommaschk's (1986) vacuum fields: B = grad(V), with lengths over the major radius and
//     V = phi + sum of (a cos(m phi) + b sin(m phi)) D(m, l) + (c cos(m phi) + d sin(m phi)) N(m, l - 1).
// D(m, l) and N(m, l) are sums over k of Z^(l - 2k) / (l - 2k)! C_k(R). At R = 1, D is Z^l / l! with no slope in R,
// and N is zero with that slope. Laplace's equation then fixes each C_k, here as a power series in ln R.
#include <array>
#include <numeric>
#include <utility>

#include "solvers/gk/stellarator/fields.hpp"

namespace flumen::gk {
namespace {

constexpr double reach = 0.7;  // in ln R
constexpr int most_terms = 150;

/// D or N, with its factors on cos(m phi) and sin(m phi).
struct Potential {
    int m;
    int degree;  // in Z
    Vec<double, 2> factors;
    std::vector<std::vector<double>> series{};  // of each C_k / (l - 2k)!
    std::vector<std::vector<double>> slopes{};  // by ln R
};

/// With t = ln R: C_k'' - m^2 C_k = -exp(2t) C_(k-1).
void expand(Potential& potential, bool is_neumann) {
    int terms = 4;
    for (double size = 1; size > 1e-17 && terms < most_terms; ++terms)
        size *= (potential.m + potential.degree + 1) * reach / (terms - 3);
    terms += potential.degree;
    std::vector<double> before(terms);
    for (int k = 0; 2 * k <= potential.degree; ++k) {
        std::vector<double> own(terms);
        if (k == 0) own[is_neumann ? 1 : 0] = 1;
        for (int n = 0; n + 2 < terms; ++n) {
            double drive = 0;
            for (int i = 0; i <= n; ++i) drive += before[n - i] * std::pow(2, i) / std::tgamma(i + 1);
            own[n + 2] = (potential.m * potential.m * own[n] - drive) / ((n + 1) * (n + 2));
        }
        before = own;
        auto& slope = potential.slopes.emplace_back(terms);
        for (double& value : own) value /= std::tgamma(potential.degree - 2 * k + 1);
        for (int n = 1; n < terms; ++n) slope[n - 1] = n * own[n];
        potential.series.push_back(std::move(own));
    }
}

double sum_of(const std::vector<double>& series, const double* powers) {
    double sum = 0;
    const int terms = static_cast<int>(series.size());
#pragma omp simd reduction(+ : sum)
    for (int n = 0; n < terms; ++n) sum += series[n] * powers[n];
    return sum;
}

Real3 gradient_of(const std::vector<Potential>& potentials, int terms, Point at, double phi) {
    const double t = std::log(at.r);
    if (!(std::abs(t) < reach)) return {NAN, NAN, NAN};
    std::array<double, most_terms + 24> powers;
    powers[0] = 1;
    for (int n = 1; n < 4; ++n) powers[n] = powers[n - 1] * t;
    for (int n = 4; n < terms; ++n)
        powers[n] = std::abs(powers[n - 4]) > 1e-200 ? powers[n - 4] * (powers[2] * powers[2]) : 0;
    Real3 gradient{0, 0, 1};  // by t, Z and phi
    int m = 0;
    Vec<double, 2> wave{1, 0};
    for (const Potential& one : potentials) {
        if (std::exchange(m, one.m) != one.m) wave = {std::cos(m * phi), std::sin(m * phi)};
        Real3 sums{};  // its slopes by t and by Z, and its value
        int power = one.degree % 2;
        double of_z = power == 0 ? 1 : at.z;
        double by_z = power;
        for (int k = one.degree / 2; k >= 0; --k, power += 2) {
            const double value = sum_of(one.series[k], powers.data());
            sums[0] += of_z * sum_of(one.slopes[k], powers.data());
            sums[1] += by_z * value;
            sums[2] += of_z * value;
            by_z = (power + 2) * of_z * at.z;
            of_z *= at.z * at.z;
        }
        const double factor = one.factors[0] * wave[0] + one.factors[1] * wave[1];
        gradient[0] += factor * sums[0];
        gradient[1] += factor * sums[1];
        gradient[2] += m * (one.factors[1] * wave[0] - one.factors[0] * wave[1]) * sums[2];
    }
    return {gradient[0] / at.r, gradient[1], gradient[2] / at.r};
}

}  // namespace

ToroidalField read_dommaschk_field(config::Case& settings) {
    const auto keys = settings.table("geometry");
    const double strength = keys.number("field");
    const double radius = keys.number("major_radius");
    if (strength == 0) keys.refuse("field", "must not be zero");
    std::vector<Potential> potentials;
    int periods = 0;
    int terms = 0;
    for (const auto& entry : settings.entries("harmonic")) {
        const int m = static_cast<int>(entry.integer("m"));
        const int l = static_cast<int>(entry.integer("l"));
        periods = std::gcd(periods, m);
        for (const bool is_neumann : {false, true}) {
            Potential one{m,
                          is_neumann ? l - 1 : l,
                          {entry.number(is_neumann ? "c" : "a"), entry.number(is_neumann ? "d" : "b")}};
            if (m == 0 && one.factors[1] != 0) entry.refuse(is_neumann ? "d" : "b", "has no effect with m = 0");
            if (one.factors[0] == 0 && one.factors[1] == 0) continue;
            if (one.degree < 0) entry.refuse("l", "must be 1 or more with c or d");
            expand(one, is_neumann);
            terms = std::max(terms, static_cast<int>(one.series.front().size()));
            potentials.push_back(std::move(one));
        }
    }
    if (periods == 0) keys.refuse("kind", "is dommaschk, which needs a [[harmonic]] with m above 0");
    return {[=](Point at, double phi) {
                Real3 field = gradient_of(potentials, terms, (1 / radius) * at, phi);
                for (double& part : field.items) part *= strength;
                return field;
            },
            periods,
            {radius, 0}};
}

}  // namespace flumen::gk
