#include "solvers/edge/species/closure.hpp"

#include "solvers/edge/species/batch.hpp"

namespace flumen::edge {
namespace {

using Pair = Closure::Pair;

Pair integrals_of(Closure::Particle a, Closure::Particle b) {
    const double y = a.mass / b.mass;
    const double m12 = 69.0 / 16 + y * (6 + y * 63 / 4);
    const double m22 = 433.0 / 64 + y * (17 + y * (459.0 / 8 + y * (28 + y * 175 / 8)));
    const double p01 = 9.0 / 5 + 21 * y / 5;
    const double charges = a.charge * b.charge;
    const double strength = charges * charges / Physics::collision_factor;
    Pair pair{{{1, 1.5, 15.0 / 8}, {1.5, 13.0 / 4 + y * (4 + 7.5 * y), m12}, {15.0 / 8, m12, m22}},
              {{1, 1.5 * y, 15 * y * y / 8},
               {1.5, 27 * y / 4, 225 * y * y / 16},
               {15.0 / 8, 225 * y / 16, 2625 * y * y / 64}},
              {{1.2 + 2 * y, p01}, {p01, 5.1 + y * (18.5 + y * (15.4 + 14 * y))}},
              {{0.8 * y, 2.4 * y * y}, {2.4 * y, 12 * y * y}},
              3 * strength * std::sqrt(a.mass / (1 + y)) / (a.mass + b.mass),
              1 / (1 + y),
              charges,
              a.mass,
              {}};
    for (int i = 0; i < 3; ++i)
        for (int j = 0; j < 3; ++j) {
            const double factor = strength * std::sqrt(a.mass) / std::pow(1 + y, i + j + 0.5);
            pair.own_flow[i][j] *= factor;
            pair.other_flow[i][j] *= factor;
            if (i == 2 || j == 2) continue;
            pair.own_stress[i][j] *= factor / (a.mass * (1 + y));
            pair.other_stress[i][j] *= factor / (a.mass * (1 + y));
        }
    return pair;
}

/// One batch's plasma, and where it stands among the slots.
struct Collisions {
    static constexpr int given = part::gradient + 1;

    const Pair* pairs;
    Parts parts;
    int species;
    double fixed_logarithm;

    FLUMEN_INLINE const Pair& pair(int a, int b) const { return pairs[a * species + b]; }
    FLUMEN_INLINE int electrons() const { return species - 1; }
    FLUMEN_INLINE int at(int a, int which) const { return a * given + which; }
    FLUMEN_INLINE int screening() const { return species * given; }
    FLUMEN_INLINE int rate(int a, int b) const { return screening() + 1 + triangle(larger(a, b)) + smaller(a, b); }
    FLUMEN_INLINE int end() const { return rate(species, 0); }

    /// Sets each pair's n n' lnL / T^1.5. All ions screen a pair of ions, so that splitting a species changes nothing.
    FLUMEN_KERNEL void load(const Batch& batch) const {
        batch.cells(screening(), [&](int n, int cell, CellSlots s) { s[n] = parts(n / given, n % given, cell); });
        batch.rows(0, 1, [&](int, PackSlots s) {
            Pack sum{};
            for (int a = 0; a < electrons(); ++a)
                sum += 2 * pair(a, a).charges * s[at(a, part::density)] / s[at(a, part::temperature)];
            s[screening()] = sum;
        });
        batch.cells(triangle(species), [&](int n, int, CellSlots s) {
            const int a = pairs[n].nth[0];
            const int b = pairs[n].nth[1];
            const Pair& both = pair(a, b);
            const double t =
                both.own_weight * s[at(a, part::temperature)] + (1 - both.own_weight) * s[at(b, part::temperature)];
            const double te = s[at(electrons(), part::temperature)];
            const double of_electrons = s[at(electrons(), part::density)];
            const double of_ions = both.charges * both.charges * s[screening()];
            const bool has_electrons = a == electrons();
            const double formula = (has_electrons ? 31 : 29.9066) +
                                   0.5 * exec::logarithm((has_electrons ? te * te : t * t) *
                                                         exec::reciprocal(has_electrons ? of_electrons : of_ions));
            s[rate(a, b)] = s[at(a, part::density)] * s[at(b, part::density)] * exec::root_of_ratio(1, t * t * t) *
                            (fixed_logarithm > 0 ? fixed_logarithm : larger(formula, 2.0));
        });
    }

    /// A charge state that is all but empty has no flow or temperature of its own, and is tied to the main ions'.
    FLUMEN_KERNEL Pack tie(PackSlots s, int a, int b) const {
        constexpr double frequency = 1e8;  // 1/s
        if (a == b || smaller(a, b) != 0 || larger(a, b) == electrons()) return Pack{};
        const Pack trace = 1e-7 * s[at(electrons(), part::density)];
        const Pack part = trace / (trace + s[at(larger(a, b), part::density)]);
        return frequency * trace * part * part;
    }
    FLUMEN_KERNEL Pack friction(PackSlots s, int a, int b) const {
        return s[rate(a, b)] * pair(a, b).own_flow[0][0] + pair(larger(a, b), 0).mass * tie(s, a, b);
    }
    FLUMEN_KERNEL Pack exchange(PackSlots s, int a, int b) const {
        return s[rate(a, b)] * pair(a, b).heat + 1.5 * tie(s, a, b);
    }

    /// Row `r` of a system with two moments a species, from `own(pair, i, j)` and `other(pair, i, j)`.
    template <class Own, class Other>
    FLUMEN_KERNEL void assemble(PackSlots s, const Packed& system, int r, const Own& own, const Other& other) const {
        const int a = r / 2;
        const int i = r % 2;
        const int row = system.row(r);
        Pack sums[2] = {};
        for (int b = 0; b < species; ++b) {
            const Pack strength = s[rate(a, b)];
            FLUMEN_UNROLL
            for (int j = 0; j < 2; ++j) {
                sums[j] += strength * own(pair(a, b), i, j);
                if (2 * b + j <= r) s[row + 2 * b + j] = -strength * other(pair(a, b), i, j);
            }
        }
        s[row + 2 * a] += sums[0];
        if (i == 1) s[row + r] += sums[1];
    }
};

enum Side : int { as_given, same_gradients, moving_electrons, side_count };

/// The unknowns are -2 q / (5 p) and the next moment.
FLUMEN_KERNEL void assemble_heat_fluxes(const Collisions& c, PackSlots s, const Packed& system, int r) {
    c.assemble(
        s, system, r, [](const Pair& pair, int i, int j) { return pair.own_flow[i + 1][j + 1]; },
        [](const Pair& pair, int i, int j) { return pair.other_flow[i + 1][j + 1]; });
    const int a = r / 2;
    const Pack drive = (r % 2 == 0 ? 2.5 : 0.0) * s[c.at(a, part::density)];
    Pack by_flows{};
    Pack by_electrons{};
    for (int b = 0; b < c.species; ++b) {
        const Pack weight = s[c.rate(a, b)] * c.pair(a, b).own_flow[r % 2 + 1][0];
        by_flows += weight * (s[c.at(b, part::velocity)] - s[c.at(a, part::velocity)]);
        by_electrons += weight * ((b == c.electrons() ? 1.0 : 0.0) - (a == c.electrons() ? 1.0 : 0.0));
    }
    s[system.side(as_given) + r] = drive * s[c.at(a, part::gradient)] + by_flows;
    s[system.side(same_gradients) + r] = drive;
    s[system.side(moving_electrons) + r] = by_electrons;
}

/// What the heat fluxes of one solution add to the force on species `a`.
FLUMEN_KERNEL Pack force_of_moments(const Collisions& c, PackSlots s, int solution, int a) {
    Pack force{};
    for (int b = 0; b < c.species; ++b) {
        const Pair& pair = c.pair(a, b);
        const Pack both = pair.other_flow[0][1] * s[solution + 2 * b] +
                          pair.other_flow[0][2] * s[solution + 2 * b + 1] - pair.own_flow[0][1] * s[solution + 2 * a] -
                          pair.own_flow[0][2] * s[solution + 2 * a + 1];
        force += s[c.rate(a, b)] * both;
    }
    return force;
}

}  // namespace

Closure::Closure(std::vector<Particle> ions, const Physics& physics, int cells)
    : species_(static_cast<int>(ions.size()) + 1),
      cells_(cells),
      coulomb_logarithm_(physics.coulomb_logarithm),
      parts_(std::vector<exec::FieldInfo>(species_ * part::count)) {
    ions.push_back({electron_mass, 1});
    std::vector<Pair> pairs;
    for (int a = 0; a < species_; ++a)
        for (int b = 0; b < species_; ++b)
            pairs.emplace_back(integrals_of(ions[a], ions[b])).heat *=
                larger(a, b) == species_ - 1 ? physics.heat_exchange : 1;
    for (int a = 0; a < species_; ++a)
        for (int b = 0; b <= a; ++b) pairs[triangle(a) + b].nth = {a, b};
    pairs_.upload(pairs);
    parts_.reserve(larger(cells, 1));
    parts_.set_to_zero();
}

void Closure::close() const {
    const Collisions c{pairs_.data(), parts(), species_, coulomb_logarithm_};
    const Packed heat{c.end(), 2 * species_, side_count};
    const Packed stress{c.end(), 2 * species_, 1};
    // The results wait where the factors stood, or for few species after the solutions.
    constexpr int results = part::exchange + 1 - part::force;
    const int waiting = triangle(heat.size) >= results * species_ ? heat.start : heat.end();
    const int slots = larger(heat.end(), waiting + results * species_);
    for_each_batch("collisions.close", cells_, slots, heat.size + heat.sides, [=] FLUMEN_DEVICE(const Batch& batch) {
        const auto result = [&](int a, int which) { return waiting + a * results + which - part::force; };
        c.load(batch);
        batch.rows(0, heat.size, [&](int r, PackSlots s) { assemble_heat_fluxes(c, s, heat, r); });
        batch.solve(heat);
        batch.rows(0, 2 * c.species, [&](int r, PackSlots s) {
            const int a = r % c.species;
            const Pack enthalpy = 2.5 * s[c.at(a, part::density)] * s[c.at(a, part::temperature)];
            if (r >= c.species) {
                s[result(a, part::conductivity)] = enthalpy * s[heat.side(same_gradients) + 2 * a];
                s[result(a, part::heat_flux)] = -enthalpy * s[heat.side(as_given) + 2 * a];
                s[result(a, part::thermal_force)] = force_of_moments(c, s, heat.side(same_gradients), a);
                return;
            }
            Pack force = force_of_moments(c, s, heat.side(as_given), a);
            Pack heating{};
            Pack drag{};
            Pack exchange{};
            for (int b = 0; b < c.species; ++b) {
                if (b == a) continue;
                const Pack friction = c.friction(s, a, b);
                const Pack conductance = c.exchange(s, a, b);
                force += friction * (s[c.at(b, part::velocity)] - s[c.at(a, part::velocity)]);
                heating += conductance * (s[c.at(b, part::temperature)] - s[c.at(a, part::temperature)]);
                drag += friction;
                exchange += conductance;
            }
            s[result(a, part::force)] = force;
            s[result(a, part::heating)] = heating;
            s[result(a, part::drag)] = drag;
            s[result(a, part::exchange)] = exchange;
            s[result(a, part::electron_drag)] = (a == c.electrons() ? -drag : c.friction(s, a, c.electrons())) +
                                                force_of_moments(c, s, heat.side(moving_electrons), a);
        });
        batch.cells<true>(results * c.species, [&](int n, int cell, CellSlots s) {
            const int which = part::force + n % results;
            if (which != part::viscosity) c.parts(n / results, which, cell) = s[waiting + n];
        });

        batch.rows(0, stress.size, [&](int r, PackSlots s) {
            c.assemble(
                s, stress, r, [](const Pair& pair, int i, int j) { return pair.own_stress[i][j]; },
                [](const Pair& pair, int i, int j) { return pair.other_stress[i][j]; });
            s[stress.side(0) + r] = (r % 2 == 0 ? 1.0 : 0.0) * s[c.at(r / 2, part::density)];
        });
        batch.solve(stress);
        batch.cells<true>(c.species, [&](int a, int cell, CellSlots s) {
            c.parts(a, part::viscosity, cell) =
                s[c.at(a, part::density)] * s[c.at(a, part::temperature)] * s[stress.side(0) + 2 * a];
        });
    });
}

void Closure::relax(Relaxed what) const {
    const Collisions c{pairs_.data(), parts(), species_, coulomb_logarithm_};
    const bool of_flows = what == Relaxed::flows;
    const Packed system{c.end(), of_flows ? species_ - 1 : species_, 1};
    for_each_batch("collisions.relax", cells_, system.end(), system.size + 1, [=] FLUMEN_DEVICE(const Batch& batch) {
        c.load(batch);
        batch.cells(system.size, [&](int a, int cell, CellSlots s) {
            s[system.row(a) + a] = c.parts(a, part::capacity, cell);
            s[system.side(0) + a] = c.parts(a, part::excess, cell);
        });
        batch.rows(0, system.size, [&](int a, PackSlots s) {
            Pack sum{};
            for (int b = 0; b < system.size; ++b) {
                const Pack coefficient = of_flows ? c.friction(s, a, b) : c.exchange(s, a, b);
                if (b < a) s[system.row(a) + b] = -coefficient;
                if (b != a) sum += coefficient;
            }
            s[system.row(a) + a] += sum;
        });
        batch.solve(system);
        batch.cells<true>(
            system.size, [&](int a, int cell, CellSlots s) { c.parts(a, part::excess, cell) = s[system.side(0) + a]; });
    });
}

}  // namespace flumen::edge
