#include "solvers/amr/hydro/positivity.hpp"

#include "exec/select.hpp"
#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/foreach_patch.hpp"
#include "solvers/amr/mesh/keys.hpp"

namespace flumen::amr {
namespace {

constexpr double floor_fraction = 1e-6;

FLUMEN_KERNEL double rate_of(const GasView& gas, const Cell& cell) {
    return gas.rate_after(cell.index, cell.inverse_lengths());
}

/// Stops the run at the first cell that no floor can mend.
void refuse_broken_cells(const Mesh& mesh, const GasView& gas) {
    const FoundCell found = find_cell(
        "floors.find", mesh, [=] FLUMEN_DEVICE(const Cell& cell) { return rate_of(gas, cell) == exec::infinity; });
    mesh.ranks().together([&] {
        if (found.index >= 0)
            throw RunError("the gas is NaN or has overflowed at {}",
                           format_point(found.position, mesh.geometry().dimensions));
    });
}

}  // namespace

double Retries::flag(const Mesh& mesh, const Attempt& attempt, bool first) {
    if (first) {
        mesh.fit(flags_);
        flags_.set_to_zero();
    }
    const exec::FieldView flags = flags_.view();
    const bool forces = first && are_forced();
    const exec::FormulaView forced = forces ? forced_.view() : exec::FormulaView{};
    const auto flag_cell = [=] FLUMEN_DEVICE(const Cell& cell) {
        bool flagged = rate_of(attempt.after, cell) == exec::infinity;
        if (forces)
            flagged = flagged || forced(0, local_variables(cell.mesh.geometry, cell.key, cell.at(), attempt.time,
                                                           attempt.before, cell.index)
                                               .items) != 0;
        const bool is_new = flagged && flags(0, cell.index) == 0;
        if (is_new) flags(0, cell.index) = 1;
        return Vec<double, 1>{is_new ? 1.0 : 0.0};
    };
    return sum_cells<1>("retry.flag", mesh, flag_cell,
                        [=] FLUMEN_DEVICE(int leaf) { return forces || attempt.rates[leaf] == exec::infinity; })[0];
}

Blocks Retries::select(Mesh& mesh, double* rates) {
    mesh.fill_halos(flags_, {.rules = piecewise_constant_rules()});
    is_selected_.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
    int* is_selected = is_selected_.data();
    const exec::FieldView flags = flags_.view();
    foreach_patch("retry.select", mesh, {.halo = 1, .temporaries = 0}, [=] FLUMEN_DEVICE(const Patch& patch) {
        std::uint32_t any = 0;
        patch.foreach_cell(1, [&](int /*p*/, int cell) { any |= static_cast<std::uint32_t>(flags(0, cell) > 0); });
        patch.team.merge_or(reinterpret_cast<std::uint32_t*>(is_selected + patch.leaf), any);
    });

    marks_.resize(is_selected_.size());
    int* marks = marks_.data();
    exec::for_each("retry.reset", marks_.count(), [=] FLUMEN_DEVICE(int leaf) {
        marks[leaf] = is_selected[leaf];
        if (is_selected[leaf] != 0) rates[leaf] = 0;
    });
    exec::select_marked(marks_, selected_);
    return {selected_.data(), selected_.count()};
}

void apply_floors(const Mesh& mesh, const Attempt& attempt, double weight, Ledger& ledger) {
    const GasView gas = attempt.after;
    const auto floor_cell = [=] FLUMEN_DEVICE(const Cell& cell) {
        const Conserved u = gas.conserved(cell.index);
        if (rate_of(gas, cell) < exec::infinity) return Vec<double, 4>{};
        if (!(std::fabs(u[0] + u[1] + u[2] + u[3] + u[4]) < exec::infinity)) return Vec<double, 4>{0, 0, 0, 1};

        const Primitive old = attempt.before.primitive(cell.index);
        Primitive w = gas.gas.to_primitive(u);
        if (!(w.density() > 0)) {
            w = old;
            w[0] *= floor_fraction;
            for (int n = gas.first_scalar(); n < gas.fields.count; ++n)
                gas.fields(n, cell.index) = floor_fraction * attempt.before.fields(n, cell.index);
        }
        // The second bound keeps the pressure from being lost in the rounding of the total energy.
        w[4] = larger(floor_fraction * old.pressure(),
                      1e-14 * (w.density() * w.speed_squared() + 2 * gas.magnetic_energy(cell.index)));
        gas.set(cell.index, w);
        return Vec<double, 4>{1, (w.density() - u[0]) * cell.volume(), (gas.gas.total_energy(w) - u[4]) * cell.volume(),
                              rate_of(gas, cell) < exec::infinity ? 0.0 : 1.0};
    };
    const auto sums = sum_cells<4>("floors.apply", mesh, floor_cell,
                                   [=] FLUMEN_DEVICE(int leaf) { return attempt.rates[leaf] == exec::infinity; });
    if (sums[3] != 0) refuse_broken_cells(mesh, gas);
    ledger.floored_cells += sums[0];
    ledger.mass_added += weight * sums[1];
    ledger.energy_added += weight * sums[2];

    static exec::Array<int> storage;
    storage.resize(static_cast<std::size_t>(mesh.blocks().count));
    int* had_failed = storage.data();
    exec::for_each("floors.reset", storage.count(), [=] FLUMEN_DEVICE(int leaf) {
        had_failed[leaf] = static_cast<int>(attempt.rates[leaf] == exec::infinity);
        if (had_failed[leaf] != 0) attempt.rates[leaf] = 0;
    });
    raise_to_largest(
        "floors.rates", mesh, attempt.rates, [=] FLUMEN_DEVICE(const Cell& cell) { return rate_of(gas, cell); },
        [=] FLUMEN_DEVICE(int leaf) { return had_failed[leaf] != 0; });
}

}  // namespace flumen::amr
