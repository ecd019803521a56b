// Refines where a formula is above zero.
#include "exec/formula_set.hpp"
#include "solvers/amr/refinement/mark_cells.hpp"

namespace flumen::amr {
namespace {

struct Remembered {
    BlockKey key;
    Marks marks;
};

void mark_by_formula(const MarkJob& job, exec::FormulaView where) {
    const double time = job.time;
    const GasView gas = job.gas;
    mark_cells(
        "refine.region", job, {.halo = 0, .temporaries = 0}, [=] FLUMEN_DEVICE(const Patch& /*patch*/) {},
        [=] FLUMEN_DEVICE(const Patch& patch, int /*p*/, const Int3& at) {
            const auto variables =
                local_variables(patch.mesh.geometry, patch.key, at, time, gas, patch.mesh.cell(patch.leaf, at));
            return Thresholds{0, 0}.judge(where(0, variables.items), 1);
        });
}

class Region : public Criterion {
public:
    Region(const config::Section& entry, const GasModel& /*model*/) {
        const config::Formula formula = entry.field("where");
        where_.add(formula);
        is_fixed_ = formula.variables_used() <= fixed_local_variables;
        uses_gas_ = formula.variables_used() > fixed_local_variables + 1;  // which is the time
    }

    bool needs_gas() const override { return uses_gas_; }

    /// A formula costs more than a step, so one of the position alone is evaluated once for each block.
    void mark(const MarkJob& job) const override {
        if (!is_fixed_) return mark_by_formula(job, where_.view());
        const int count = job.mesh.blocks().count;
        if (by_slot_.count() != job.mesh.slot_count())
            by_slot_.assign_bytes(static_cast<std::size_t>(job.mesh.slot_count()), 0xFF);
        is_new_.resize(static_cast<std::size_t>(count));
        fresh_.assign_bytes(is_new_.size(), 0);
        const Leaf* leaves = job.mesh.view().leaves;
        Remembered* by_slot = by_slot_.data();
        int* is_new = is_new_.data();
        Marks* fresh = fresh_.data();
        Marks* marks = job.marking.marks;

        exec::for_each("region.look_up", count, [=] FLUMEN_DEVICE(int leaf) {
            is_new[leaf] = by_slot[leaves[leaf].slot].key == leaves[leaf].key ? 0 : 1;
        });
        mark_by_formula({job.mesh, job.gas, job.time, {fresh, job.marking.max_level, job.marking.buffer}, is_new},
                        where_.view());
        exec::for_each("region.apply", count, [=] FLUMEN_DEVICE(int leaf) {
            Remembered& known = by_slot[leaves[leaf].slot];
            if (is_new[leaf] != 0) known = {leaves[leaf].key, fresh[leaf]};
            marks[leaf] = {marks[leaf].finer | known.marks.finer, marks[leaf].hold | known.marks.hold};
        });
    }

private:
    exec::FormulaSet where_;
    bool is_fixed_;
    bool uses_gas_;
    mutable exec::Array<Remembered> by_slot_;
    mutable exec::Array<int> is_new_;
    mutable exec::Array<Marks> fresh_;
};

const Criteria::Entry<Region> region{"region",
                                     {{.path = "refine.where",
                                       .type = config::Type::field,
                                       .help = "region: refine where this is above zero at a cell's centre.",
                                       .variables = local_variable_names()}}};

}  // namespace
}  // namespace flumen::amr
