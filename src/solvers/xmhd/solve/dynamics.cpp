#include "solvers/xmhd/solve/dynamics.hpp"

#include "exec/timers.hpp"

namespace flumen::xmhd {

namespace {

std::unique_ptr<ImplicitSystem> make_system(Assembler& assembler, const Constraints& constraints,
                                            const Preconditioners& preconditioners, const char* name) {
    if (assembler.space().toroidal().kind == Toroidal::wedges)
        return std::make_unique<WedgeSystem>(assembler, constraints, preconditioners, name);
    return std::make_unique<LinearSystem>(assembler, constraints, name);
}

constexpr double tight_tolerance = 1e-10;

}  // namespace

Dynamics::Dynamics(const Space& space, const Model& model, const Constraints& constraints,
                   const Preconditioners& preconditioners)
    : assembler_(space, model), constraints_(constraints), preconditioners_(preconditioners) {}

ImplicitSystem& Dynamics::system() {
    if (!system_) system_ = make_system(assembler_, constraints_, preconditioners_, "the fields");
    return *system_;
}

void Dynamics::complete(Vector& values) {
    const Model algebraic = assembler_.model().restricted_to(assembler_.model().form().algebraic_unknowns());
    if (algebraic.solved() == 0) return;
    Assembler assembler(assembler_.space(), algebraic);
    const auto system = make_system(assembler, constraints_to_complete(), {ToroidalFactors::Kind::modes},
                                    "the unknowns without a time derivative");
    system->set({.values = shown(values, 0).values}, {});
    Vector defect;
    Vector excess;
    residual(values, zeros(values.size()), 0, defect);
    system->solve_whole(defect, excess, tight_tolerance);
    combine(1, values, -1, excess, values);
}

void complete_equilibrium(const Space& space, const Model& model, Vector& equilibrium) {
    const Model current = model.restricted_to(model.form().mask_of({"j"}));
    if (current.solved() != 0) Nonlinear(space, current, {}).complete(equilibrium);
}

Constraints Nonlinear::constraints_to_complete() const {
    // The current on the wall is yet to be found.
    Constraints loosened = constraints_;
    loosened.value &= ~assembler_.model().form().mask_of({"j"});
    return loosened;
}

std::unique_ptr<Nonlinear> Nonlinear::part(Mask unknowns) const {
    auto made = std::make_unique<Nonlinear>(
        assembler_.space(), assembler_.model().restricted_to(unknowns).set("lag", 1), constraints_, preconditioners_);
    made->assembler_.integrate_by(assembler_.method());
    made->whole_ = this;
    return made;
}

void Nonlinear::freeze(const Vector& equilibrium) {
    assembler_.residual({.values = equilibrium.data(), .with_sources = false}, frozen_);
}

void Nonlinear::residual(const Vector& values, const Vector& rates, double time, Vector& result) {
    assembler_.set_parameter("loop_voltage", whole_->assembler_.model().parameter("loop_voltage"));
    assembler_.residual({values.data(), rates.data(), time, true, table_}, result);
    if (whole_->frozen_.size() > 0) combine(1, result, -1, whole_->frozen_, result);
}

void Nonlinear::linearise(const Vector& values, const Vector& rates, double time, Weights weights) {
    system().set({values.data(), rates.data(), time, true, table_}, weights);
}

Linearised::Linearised(const Space& space, const Model& model, const Constraints& constraints,
                       const Vector& equilibrium)
    : Dynamics(space, model, constraints), equilibrium_(equilibrium.data()), product_(system().packed_size()) {
    const State background{.values = equilibrium_, .with_sources = false};
    system().assemble(background, {1, 0}, stiffness_);
    system().assemble(background, {0, 1}, mass_);
    system().end_assembly();
    assembler_.residual(background, without_sources_);
    for (const Setting& setting : model.form().settings)
        has_sources_ = has_sources_ || (setting.kind == Setting::source && model.is_on(setting.name));
}

void Linearised::residual(const Vector& values, const Vector& rates, double time, Vector& result) {
    const exec::Phase phase("solve");
    sum_.resize(system().packed_size());
    system().pack(values, packed_);
    system().multiply(stiffness_, packed_.data(), sum_.data());
    system().pack(rates, packed_);
    system().multiply(mass_, packed_.data(), product_.data());
    combine(1, sum_, 1, product_, sum_);
    system().unpack_rows(sum_, result);
    if (!has_sources_ && table_.count == 0 && !assembler_.space().applied().at) return;
    assembler_.residual({.values = equilibrium_, .time = time, .table = table_}, whole_);
    combine(1, whole_, -1, without_sources_, whole_);
    combine(1, result, 1, whole_, result);
}

void Linearised::linearise(const Vector& /*values*/, const Vector& /*rates*/, double /*time*/, Weights weights) {
    if (factored_ && factored_->state == weights.state && factored_->rate == weights.rate) return;
    system().set(weights.state, stiffness_, weights.rate, mass_);
    // Unless only round-off has changed the step, these factors will serve for long.
    if (!factored_ || std::abs(factored_->rate / weights.rate - 1) > 1e-6) system().factor();
    factored_ = weights;
}

std::vector<std::vector<int>> Linearised::conserved_rows() {
    const Model& model = assembler_.model();
    Mask conserved = model.form().mask_of({"F"});
    if (assembler_.space().toroidal().wavenumber == 0) conserved |= model.form().mask_of({"n"});
    std::vector<std::vector<int>> rows;
    for (int unknown = 0; unknown < model.form().unknown_count(); ++unknown)
        if (has_bit(conserved & model.solved() & ~constraints_.value, unknown))
            rows.push_back(system().value_rows(unknown));
    return rows;
}

// In a steady state each conserved total leaves the matrix singular. A changed diagonal entry mends that, and gives the
// null vector, of which so much is taken that the total stays zero.
Vector Linearised::response(double frequency) {
    constexpr double tolerance = 1e-8;  // without inertia the matrix is far worse conditioned
    Vector values = zeros(assembler_.vector_size());
    Vector sources;
    residual(values, values, 0, sources);
    combine(-1, sources, 0, sources, sources);
    const auto totals = frequency == 0 ? conserved_rows() : std::vector<std::vector<int>>{};
    system().set(1, stiffness_, {0, -frequency}, mass_);
    for (const auto& rows : totals) system().double_diagonal(rows[0]);
    system().factor();
    system().solve_whole(sources, values, tolerance);

    std::vector<Vector> vectors(totals.size() + 1);  // the null vectors, and the solution
    system().pack(values, vectors.back());
    for (std::size_t n = 0; n < totals.size(); ++n) {
        std::vector<double> unit(system().packed_size());
        unit[2 * totals[n][0]] = 1;
        system().solve(to_device(unit), vectors[n], tolerance);
    }
    for (std::size_t n = 0; n < totals.size(); ++n) {
        const auto total = [&](const Vector& vector) {
            system().multiply(mass_, vector.data(), product_.data());
            const auto parts = product_.download();
            Complex sum = 0;
            for (const int row : totals[n]) sum += Complex(parts[2 * row], parts[2 * row + 1]);
            return sum;
        };
        for (std::size_t later = n + 1; later < vectors.size(); ++later)
            add_combination(vectors[n].data(), std::array{-total(vectors[later]) / total(vectors[n])}, 1,
                            vectors[later], sum_);
    }
    system().unpack(vectors.back(), values);
    return values;
}

void Linearised::shift(Complex sigma) {
    system().set(1, stiffness_, sigma, mass_);
    system().factor();
    factored_.reset();
}

void Linearised::apply_inverse(const double* x, Vector& result) {
    const exec::Phase phase("solve");
    system().multiply(mass_, x, product_.data());
    system().solve(product_, result, tight_tolerance);
}

}  // namespace flumen::xmhd
