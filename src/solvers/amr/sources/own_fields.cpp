#include "solvers/amr/sources/own_fields.hpp"

#include <algorithm>

#include "solvers/amr/hydro/prolongation.hpp"
#include "solvers/amr/mesh/foreach_halo.hpp"

namespace flumen::amr {

void OwnFields::add(const config::Section& entry, const Source& source, GasModel& model) {
    const auto fields = source.own_fields();
    rows_[&source] = {values_.count(), static_cast<int>(fields.size())};
    for (const auto& field : fields) add(entry, "kind", field, model);
}

int OwnFields::add(const config::Section& table, const std::string& key, const OwnField& field, GasModel& model) {
    if (model.is_shell) table.refuse(key, "brings fields of its own, which a spherical shell cannot carry");
    if (model.has_name(field.info.name))
        table.refuse(key, fmt::format("brings a field \"{}\", and that name is taken", field.info.name));
    if (model.own_fields.size() == 64) table.refuse(key, "takes the sources past 64 fields of their own");
    if (field.axis >= 0) components_[field.axis] |= std::uint64_t{1} << model.own_fields.size();
    model.own_fields.push_back(field.info);
    values_ = exec::FieldSet(model.own_fields);
    model.own_values = &values_;
    return values_.count() - 1;
}

GasView OwnFields::seen_by(const Source& source, GasView gas) const {
    const auto [first, count] = rows_.at(&source);
    gas.own = rows(first, count);
    return gas;
}

void OwnFields::prolong(const CubeJob& job) const { prolong_within_bounds(job); }

void OwnFields::fill_walls(const WallJob& job, int axis) const {
    const std::uint64_t normal = components_[axis];
    for (int side = 0; side < 2; ++side) {
        const bool mirrors = folds_[2 * axis + side] == Fold::mirror;
        foreach_wall_cell("own_fields.walls", job, {axis, side == 0, side == 1},
                          [=] FLUMEN_DEVICE(const WallCell& cell) {
                              for (int n = 0; n < job.fields.count; ++n)
                                  job.fields(n, cell.index) = (mirrors && (normal >> n & 1) != 0 ? -1 : 1) *
                                                              job.fields(n, mirrors ? cell.mirror : cell.nearest);
                          });
    }
}

}  // namespace flumen::amr
