#include "solvers/xmhd/assembly/assembler.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "exec/for_each.hpp"
#include "exec/timers.hpp"

namespace flumen::xmhd {
namespace {

Terms terms_of(const Model& model, const Toroidal& toroidal, Purpose purpose) {
    return {model.form(), purpose, live_results(model, toroidal, purpose), blocks_of(model, toroidal), toroidal};
}

double point_bytes(const Batch& batch) {
    return 8.0 * static_cast<double>(batch.results_size() + batch.toroidal.slices * batch.input_rows * row_size);
}

}  // namespace

std::vector<Block> blocks_of(const Model& model, const Toroidal& toroidal) {
    std::set<Block> blocks;
    for (const Purpose purpose : {Purpose::volume_jacobian, Purpose::wall_jacobian})
        for (const Result* result : live_results(model, toroidal, purpose))
            blocks.insert({result->test.unknown, result->trial.unknown});
    return {blocks.begin(), blocks.end()};
}

Assembler::Assembler(const Space& space, const Model& model)
    : space_(&space),
      model_(model),
      blocks_(blocks_of(model, space.toroidal())),
      volume_terms_(terms_of(model, space.toroidal(), Purpose::volume_jacobian)),
      wall_terms_(terms_of(model, space.toroidal(), Purpose::wall_jacobian)),
      volume_residual_(plan_residual(Purpose::volume_residual)),
      wall_residual_(plan_residual(Purpose::wall_residual)) {
    if (model.parameters().size() > Uniforms::most_parameters || model.givens().size() > 32)
        throw std::logic_error("the form has too many settings");
    const bool is_mode = space.toroidal().kind == Toroidal::harmonic;
    integrals_ = plan_measures(is_mode ? Purpose::mode_integral : Purpose::integral);
    wall_integrals_ = plan_measures(Purpose::wall_integral);
    fields_ = plan_measures(is_mode ? Purpose::mode_field : Purpose::field);
    for (const auto& formula : model.givens()) givens_.add(formula);
}

Assembler::Residual Assembler::plan_residual(Purpose purpose) const {
    const auto results = live_results(model_, space_->toroidal(), purpose);
    std::vector<Factor> tests;
    tests.reserve(results.size());
    for (const Result* result : results) tests.push_back(result->test);
    Residual plan{{model_.form(), purpose, results}, {}};
    plan.tests.upload(tests);
    return plan;
}

PointProgram Assembler::plan_measures(Purpose purpose) const {
    std::vector<const Result*> results;
    for (const Routine& routine : model_.form().routines)
        for (const Result& result : routine.results)
            if (routine.purpose == purpose) results.push_back(&result);
    return {model_.form(), purpose, results};
}

Batch Assembler::describe(const State& state, const Region& region, const PointProgram& program) const {
    const Toroidal& toroidal = space_->toroidal();
    Batch batch{};
    batch.basis = region.patches.basis();
    batch.geometry = region.patches.geometry();
    batch.toroidal = toroidal.kind == Toroidal::wedges && region.phi ? toroidal.cut_at(*region.phi) : toroidal;
    batch.unknowns = model_.form().unknown_count();
    batch.state = state;
    // The table holds the points of the volume, where all sources act.
    if (&region != &space_->volume()) batch.state.table = {};
    batch.givens = givens_.view();
    batch.applied = {region.applied.size() > 0 ? region.applied.data() : nullptr, space_->applied().wavenumber};
    for (int n = 0; n < givens_.count() && toroidal.kind == Toroidal::harmonic; ++n)
        if (!depends_on(model_.givens()[n], "phi")) batch.real_sources |= 1U << n;
    std::ranges::copy(model_.parameters(), batch.uniforms.parameters);
    batch.uniforms.conditions = model_.conditions(toroidal.torus, toroidal.kind == Toroidal::wedges);
    program.describe(batch);
    return batch;
}

void Assembler::for_each_batch(Batch batch, const Region& region, double bytes_per_element,
                               const std::function<bool(const Batch&, int first)>& work) const {
    if (batch.result_rows == 0) return;
    const double room = std::min(exec::on_gpu ? 2e9 : 4e8, 0.05 * static_cast<double>(exec::memory_budget()));
    const int most = static_cast<int>(std::clamp(room / bytes_per_element, 1.0, 1e5));
    const std::ptrdiff_t pairs = 9 * batch.toroidal.sides * batch.toroidal.sides;
    for (std::size_t colour = 0; colour + 1 < region.colour_starts.size(); ++colour) {
        const int end = region.colour_starts[colour + 1];
        for (int first = region.colour_starts[colour]; first < end; first += batch.count) {
            const int batches_left = (end - first - 1) / most + 1;
            batch.count = (end - first - 1) / batches_left + 1;
            batch.elements = region.elements.data() + first;
            batch.pairs = region.pairs.size() > 0 ? region.pairs.data() + first * pairs : nullptr;
            if (!work(batch, first)) return;
        }
    }
}

void Assembler::jacobian(const State& state, Weights weights, Vector& matrix, Integrator& method,
                         const std::function<bool(int)>& goes_on) {
    const exec::Phase phase("assembly");
    matrix.resize(space_->columns().size() * volume_terms_.view().pair_size);
    for (const auto& [region, terms] :
         {std::pair{&space_->volume(), &volume_terms_}, {&space_->wall(), &wall_terms_}}) {
        Batch whole = describe(state, *region, terms->program());
        whole.uniforms.state_weight = weights.state;
        whole.uniforms.rate_weight = weights.rate;
        if (whole.toroidal.kind == Toroidal::harmonic) whole.toroidal.slices = 1;  // the coefficients are real
        const TermsView view = terms->view();
        for_each_batch(whole, *region, method.bytes_per_element(whole, view), [&](const Batch& batch, int first) {
            method.add(batch, view, matrix.data());
            return !goes_on || goes_on(first + batch.count);
        });
        if (goes_on) return;
    }
}

void Assembler::add_residual(const Batch& batch, const exec::Array<Factor>& tests, double* sums) {
    const double* fluxes = evaluate_batch(batch, inputs_, results_);
    const Factor* factors = tests.data();
    const int per_element = batch.unknowns * triangle_dofs;
    exec::for_each("xmhd.residual", std::int64_t{batch.count} * per_element, [=] FLUMEN_DEVICE(int item) {
        const Toroidal& toroidal = batch.toroidal;
        const Element& element = batch.elements[item / per_element];
        const int unknown = item % per_element / triangle_dofs;
        const int dof = item % triangle_dofs;
        double totals[4]{};
        for (int slot = 0; slot < batch.result_rows; ++slot) {
            const Factor test = factors[slot];
            if (test.unknown != unknown) continue;
            const double* shape = batch.basis + std::ptrdiff_t{element.patch} * basis_size +
                                  (test.poloidal * triangle_dofs + dof) * row_size;
            for (int slice = 0; slice < toroidal.slices; ++slice) {
                const double* flux =
                    fluxes + item / per_element * batch.results_size() + slice * batch.slice_size() + slot * row_size;
                Pack products{};
                for (int point = 0; point < row_size; point += lanes)
                    products += load(shape + point) * load(flux + point);
                FLUMEN_UNROLL
                for (int k = 0; k < 4; ++k) totals[k] += sum_of(products) * toroidal.shape[slice][test.toroidal][k];
            }
        }
        FLUMEN_UNROLL
        for (int k = 0; k < 4; ++k) {
            if (k >= toroidal.sides * toroidal.depth) break;
            const std::ptrdiff_t node = element.nodes[k / 2 * 3 + dof / vertex_dofs];
            sums[((node * batch.unknowns + unknown) * toroidal.depth + k % 2) * vertex_dofs + dof % vertex_dofs] +=
                totals[k];
        }
    });
}

void Assembler::residual(const State& state, Vector& sums) {
    const exec::Phase phase("assembly");
    sums.assign_bytes(vector_size(), 0);
    for (const auto& [region, plan] :
         {std::pair{&space_->volume(), &volume_residual_}, {&space_->wall(), &wall_residual_}}) {
        const Batch whole = describe(state, *region, plan->program);
        for_each_batch(whole, *region, point_bytes(whole), [&](const Batch& batch, int /*first*/) {
            add_residual(batch, plan->tests, sums.data());
            return true;
        });
    }
    space_->sum_vector(sums, model_.form().unknown_count(), model_.solved());
}

void Assembler::sum_rows(const Batch& batch, double* sums) {
    const double* values = evaluate_batch(batch, inputs_, results_);
    const int rows = batch.result_rows;
    exec::for_each("xmhd.integrals", std::int64_t{batch.count} * rows, [=] FLUMEN_DEVICE(int item) {
        const double* row = values + item / rows * batch.results_size() + item % rows * row_size;
        double sum = 0;
        for (int slice = 0; slice < batch.toroidal.slices; ++slice)
            for (int point = 0; point < patch_points; ++point) sum += row[slice * batch.slice_size() + point];
        sums[item] = sum;
    });
}

std::vector<double> Assembler::integrals(const State& state, const Toroidal& harmonic) {
    Batch whole = describe(state, space_->volume(), integrals_);
    whole.toroidal = harmonic;
    return integrate(whole, space_->volume());
}

std::vector<double> Assembler::integrate(const Batch& whole, const Region& region) {
    const std::size_t rows = whole.result_rows;
    element_sums_.resize(region.elements.size() * rows);
    for_each_batch(whole, region, point_bytes(whole), [&](const Batch& batch, int first) {
        sum_rows(batch, element_sums_.data() + first * rows);
        return true;
    });
    const auto parts = element_sums_.download();
    std::vector<double> sums(rows);
    for (std::size_t n = 0; n < parts.size(); ++n) sums[n % rows] += parts[n];
    space_->sum_over_ranks(sums);
    return sums;
}

std::vector<double> Assembler::fields(const State& state, const Region& region) {
    const Batch whole = describe(state, region, fields_);
    const std::size_t size = whole.results_size() - row_size;
    std::vector<double> values(region.elements.size() * size);
    for_each_batch(whole, region, point_bytes(whole), [&](const Batch& batch, int first) {
        evaluate_batch(batch, inputs_, results_);
        const auto results = results_.download();
        for (int n = 0; n < batch.count; ++n)
            std::copy_n(results.data() + n * batch.results_size() + row_size, size, values.data() + (first + n) * size);
        return true;
    });
    return values;
}

}  // namespace flumen::xmhd
