#include "solvers/xmhd/sources/impurity.hpp"

#include "exec/for_each.hpp"
#include "exec/timers.hpp"

namespace flumen::xmhd {
namespace {

constexpr int most_states = 19;
constexpr int temperatures = 2048;
constexpr double coldest = 0.1;  // eV
constexpr double hottest = 1e5;

/// In m^3/s, and eV m^3/s for the last two. A step's rates are those of the charge below it, and of the one above.
std::vector<StateRates> rates_of_states(const atomic::Ladder& ladder, double temperature, double density) {
    std::vector<StateRates> states(ladder.element->charge + 1);
    for (int step = 0; step < ladder.element->charge; ++step) {
        const auto [up, down, loss, radiation] = ladder.at(step, temperature, density);
        const double potential = ladder.element->steps[step].potential();
        states[step].ionisation = up;
        states[step].cooling += loss;
        states[step].radiation += loss - potential * up;
        states[step + 1] = {0, down, radiation - potential * down, radiation};
    }
    return states;
}

}  // namespace

struct Impurity::View {
    const double* state;
    const double* densities;
    const StateRates* rates;
    int unknowns;
    int states;
    int n;
    int p;
    int pe;
    double share;  // of p that the electrons have beside pe
    double gamma;
    double least_temperature;

    /// The plasma at a point.
    struct Local {
        double ions;
        double pressure;  // of the electrons
        double charges[most_states];
    };

    FLUMEN_INLINE Local at(const PointTable& table, const PointTable::Place& place) const {
        Local here{table.value(place, state, unknowns, n),
                   table.value(place, state, unknowns, pe) + share * table.value(place, state, unknowns, p),
                   {}};
        for (int z = 0; z < states; ++z) here.charges[z] = table.value(place, densities, states, z);
        return here;
    }

    /// Sets the rates for each ion, and returns their sums over the ions. The element's ripples below zero do not
    /// count.
    FLUMEN_INLINE StateRates look_up(const Local& here, StateRates* each) const {
        double electrons = larger(here.ions, 1e-30);
        for (int z = 1; z < states; ++z) electrons += z * larger(here.charges[z], 0.0);
        const double place = std::log(larger(here.pressure / electrons / least_temperature, 1.0)) *
                             ((temperatures - 1) / std::log(hottest / coldest));
        const int row = static_cast<int>(smaller(place, temperatures - 2.0));
        const double above = electrons * smaller(place - row, 1.0);
        const double below = electrons - above;
        StateRates sums{};
        for (int z = 0; z < states; ++z) {
            const StateRates& a = rates[row * states + z];
            const StateRates& b = rates[(row + 1) * states + z];
            each[z] = {below * a.ionisation + above * b.ionisation, below * a.recombination + above * b.recombination,
                       below * a.cooling + above * b.cooling, below * a.radiation + above * b.radiation};
            sums.ionisation += each[z].ionisation * larger(here.charges[z], 0.0) / electrons;
            sums.cooling += each[z].cooling * larger(here.charges[z], 0.0);
            sums.radiation += each[z].radiation * larger(here.charges[z], 0.0);
        }
        return sums;
    }

    /// Backward Euler steps of the ladder, each so short that the electrons change by a few percent.
    FLUMEN_INLINE void react(Local& here, double dt) const {
        constexpr int most_steps = 200;
        for (int step = 0; dt > 0; ++step) {
            StateRates each[most_states];
            const StateRates sums = look_up(here, each);
            const double pace = (gamma - 1) * sums.cooling / larger(here.pressure, 1e-300) + sums.ionisation;
            const double span = pace * dt < 0.02 ? dt : larger(0.02 / pace, dt / (most_steps - step));
            double upper[most_states];
            for (int z = 0; z < states; ++z) {
                const double lower = z > 0 ? span * each[z - 1].ionisation : 0;
                const double pivot =
                    1 + span * (each[z].ionisation + each[z].recombination) - (z > 0 ? lower * upper[z - 1] : 0);
                upper[z] = z + 1 < states ? span * each[z + 1].recombination / pivot : 0;
                here.charges[z] = (here.charges[z] + (z > 0 ? lower * here.charges[z - 1] : 0)) / pivot;
            }
            double cooling = 0;
            for (int z = states - 1; z >= 0; --z) {
                if (z + 1 < states) here.charges[z] += upper[z] * here.charges[z + 1];
                cooling += each[z].cooling * larger(here.charges[z], 0.0);
            }
            here.pressure -= smaller((gamma - 1) * span * cooling, larger(here.pressure / 2, 0.0));
            dt -= span;
        }
    }
};

namespace {

void react(const Impurity::View view, const PointTable table, double dt) {
    exec::for_each("xmhd.ladder", table.size, [=] FLUMEN_DEVICE(std::int64_t item) {
        const auto place = table.place(item);
        if (table.row(place, Geometry::plasma) == 0) return;
        const auto before = view.at(table, place);
        auto after = before;
        after.charges[0] += dt * place.column[PointTable::neutrals * row_size];
        const double atoms = after.charges[0];
        view.react(after, dt);
        // Those that recombine take their momentum along.
        place.column[PointTable::ionised * row_size] = larger(atoms - after.charges[0], 0.0) / dt;
        for (int z = 0; z < view.states; ++z)
            place.column[(PointTable::neutrals + z) * row_size] = (after.charges[z] - before.charges[z]) / dt;
        place.column[PointTable::heat * row_size] = place.column[PointTable::electron_heat * row_size] =
            (after.pressure - before.pressure) / ((view.gamma - 1) * dt);
    });
}

/// For each slice of each element: the atoms, their charge and their radiation.
void sum_slices(const Impurity::View view, const PointTable table, double* sums) {
    exec::for_each("xmhd.radiation", table.size / patch_points, [=] FLUMEN_DEVICE(std::int64_t item) {
        double parts[3]{};
        for (int point = 0; point < patch_points; ++point) {
            const auto place = table.place(item * patch_points + point);
            const double weight = table.row(place, Geometry::weight) * table.toroidal.weight[place.slice];
            const auto here = view.at(table, place);
            StateRates each[most_states];
            parts[2] += weight * view.look_up(here, each).radiation;
            for (int z = 0; z < view.states; ++z) {
                parts[0] += weight * here.charges[z];
                parts[1] += weight * z * here.charges[z];
            }
        }
        for (int n = 0; n < 3; ++n) sums[3 * item + n] = parts[n];
    });
}

/// One unknown of a whole vector.
template <class Number>
struct Slot {
    Number* whole;
    int unknowns;
    int unknown;
};

/// to = keep to + factor from.
void move_field(const Space& space, Slot<const double> from, double factor, Slot<double> to, double keep) {
    const int dofs = space.node_dofs();
    exec::for_each("xmhd.move_field", space.node_count() * dofs, [=] FLUMEN_DEVICE(int n) {
        double& value = to.whole[(n / dofs * to.unknowns + to.unknown) * dofs + n % dofs];
        value = keep * value + factor * from.whole[(n / dofs * from.unknowns + from.unknown) * dofs + n % dofs];
    });
}

}  // namespace

std::vector<config::Key> Impurity::keys() {
    std::vector<std::string> names;
    for (const Atom& atom : Atom::all()) names.emplace_back(atom.name);
    std::vector<config::Key> keys{
        {.path = "impurity.element",
         .type = config::Type::choice,
         .help = "In a nonlinear run, follows its charge states and their radiation. L0 is then 1 m, and B0 1 T.",
         .choices = names,
         .fixed = true},
        {.path = "impurity.density",
         .type = config::Type::field,
         .help = "That of its neutral atoms at the start.",
         .fallback = "0",
         .unit = "n0",
         .variables = {"x", "z"},
         .fixed = true}};
    std::ranges::copy(atomic::Ladder::keys("impurity"), std::back_inserter(keys));
    return keys;
}

Impurity::Impurity(config::Case& settings, Physics& physics)
    : keys_(settings.table("impurity")),
      atom_(&*std::ranges::find(Atom::all(), keys_.text("element"), &Atom::name)),
      ladder_(atomic::Ladder::read(atom_->element(), keys_)),
      units_(Units::read(settings.table("equilibrium"))),
      first_(keys_.field("density")),
      model_(&physics.model) {
    if (!model_->is_on("p") || !(model_->parameter("gamma") > 1))
        keys_.refuse("element", "needs the pressure's equation, with physics.gamma above 1");
    if (!model_->is_on("n")) keys_.refuse("element", "needs the density to evolve: see model.density");
    physics.model.set("impurity_mass", atom_->element().mass * si::atomic_mass / (units_.ion_mass * si::proton_mass));
}

std::vector<std::string> Impurity::names() const {
    std::vector<std::string> all(states());
    for (int z = 0; z < states(); ++z) all[z] = fmt::format("{}_{}", atom_->name, z);
    return all;
}

HostVector Impurity::first_densities(Projector& project) const {
    HostVector first(project.space().node_count(), states(), 1);
    const auto density = [&](const Patch& patch, const Sample& sample) {
        const double value = first_(std::array{sample.at.x, sample.at.z}.data());
        return !project.space().mesh().in_plasma(patch.triangle) ? 0 : value < 0 ? -unbounded : value;
    };
    first.add(0, 0, project(density, keys_.place("density") + " must not be negative, but"));
    return first;
}

void Impurity::begin(const Space& space, Vector first) {
    space_ = &space;
    densities = std::move(first);
    for (auto& carrier : carriers_)
        carrier = std::make_unique<Nonlinear>(
            space, model_->restricted_to(mhd_form().mask_of({"n"})).set("particles", 0), Constraints{});
    still_ = zeros(carriers_[0]->assembler().vector_size());
    std::vector<StateRates> table;
    const double per_time = units_.density * units_.seconds();
    for (int row = 0; row < temperatures; ++row) {
        const double temperature = atomic::spaced(coldest, hottest, row, temperatures);
        for (const auto& [up, down, cooling, radiation] : rates_of_states(ladder_, temperature, units_.density)) {
            // Nothing cools the coldest plasma further.
            table.push_back({up * per_time, down * per_time, row == 0 ? 0 : cooling * per_time / units_.electronvolts(),
                             radiation * per_time / units_.electronvolts()});
        }
    }
    rates_.upload(table);
}

Impurity::View Impurity::view(const Vector& state) const {
    const Form& form = mhd_form();
    return {state.data(),
            densities.data(),
            rates_.data(),
            form.unknown_count(),
            states(),
            form.unknown("n"),
            form.unknown("p"),
            form.unknown("pe"),
            model_->is_on("pe") ? 0 : model_->parameter("electron_share"),
            model_->parameter("gamma"),
            coldest / units_.electronvolts()};
}

// Each charge state stands in turn in the place of n, and takes a Crank-Nicolson step of its equation.
void Impurity::advance(const Vector& state, double time, double dt, const PointTable& table) {
    const exec::Phase phase("impurity");
    react(view(state), table, dt);
    const int unknowns = mhd_form().unknown_count();
    const int n = mhd_form().unknown("n");
    for (int z = 0; z < states(); ++z) {
        Nonlinear& carrier = *carriers_[std::min(z, 1)];
        if (z < 2) {
            copy(z == 0 ? still_ : state, at_);
            carrier.linearise(at_, still_, time + dt / 2, {1, 2 / dt});
        }
        move_field(*space_, {densities.data(), states(), z}, 1, {at_.data(), unknowns, n}, 0);
        carrier.add_sources({table.values + (PointTable::neutrals + z) * row_size,
                             mhd_form().setting("particles").first, 1, table.lines});
        carrier.residual(at_, still_, time + dt / 2, residual_);
        carrier.system().solve_whole(residual_, excess_, 1e-10);
        move_field(*space_, {excess_.data(), unknowns, n}, -2, {densities.data(), states(), z}, 1);
    }
}

void Impurity::show_in(Vector& state) const {
    const Form& form = mhd_form();
    for (int z = 1; z < states(); ++z)
        for (const auto& [name, factor] : {std::pair{"n_z", 1}, {"e_z", z}})
            move_field(*space_, {densities.data(), states(), z}, factor,
                       {state.data(), form.unknown_count(), form.unknown(name)}, z == 1 ? 0 : 1);
}

std::vector<double> Impurity::integrals(const Vector& state) {
    sums_.resize(3 * space_->volume().on_host.size() * space_->toroidal().slices);
    sum_slices(view(state), {*space_, sums_.data(), 0}, sums_.data());
    const auto parts = sums_.download();
    std::vector<double> totals(3);
    for (std::size_t n = 0; n < parts.size(); ++n) totals[n % 3] += parts[n];
    space_->sum_over_ranks(totals);
    totals[1] = totals[0] > 0 ? totals[1] / totals[0] : 0;
    return totals;
}

}  // namespace flumen::xmhd
