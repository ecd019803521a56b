// The fields that sources bring with them, such as a second fluid. The mesh carries them, and the gas does not.
#pragma once

#include <memory>

#include "solvers/amr/sources/source.hpp"

namespace flumen::amr {

/// Calls that take a mesh are collective.
class OwnFields : public HaloRules {
public:
    /// Enters the fields of a source in the model. Throws if a name is taken.
    void add(const config::Section& entry, const Source& source, GasModel& model);
    /// Likewise a field of the solver's own, which no source sees. Returns its number.
    int add(const config::Section& table, const std::string& key, const OwnField& field, GasModel& model);
    void set_folds(const Vec<Fold, face_count>& folds) { folds_ = folds; }

    exec::FieldSet& values() { return values_; }
    exec::FieldView rows(int first, int count) const {
        return count > 0 ? exec::FieldView{&values_.view()(first, 0), values_.view().stride, count} : exec::FieldView{};
    }
    /// `gas`, with only that source's fields as its `own`.
    GasView seen_by(const Source& source, GasView gas) const;

    /// With limited slopes. A mirror turns the component of a vector that is normal to it; other walls copy.
    void prolong(const CubeJob& job) const override;
    void fill_walls(const WallJob& job, int axis) const override;

private:
    exec::FieldSet values_;
    std::map<const Source*, std::pair<int, int>> rows_;  // the first, and how many
    Vec<std::uint64_t, 3> components_{};                 // along each axis, a bit for each field that is one
    Vec<Fold, face_count> folds_{};
};

}  // namespace flumen::amr
