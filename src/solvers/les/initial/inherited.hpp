// Fields from another run's checkpoint, whose grid may differ.
#pragma once

#include "solvers/les/flow.hpp"

namespace flumen::les {

void save_grid(const Flow& flow, std::map<std::string, double>& numbers);

class Inherited {
public:
    /// Refuses a checkpoint in other units.
    Inherited(const io::CheckpointReader& checkpoint, const Flow& flow);

    bool has_same_grid() const;
    /// Writes this rank's own planes. It is linear in z, and constant beyond the old box. Over the same ground it keeps
    /// the modes that both grids have; over another, it is bilinear in copies of the old box set side by side,
    /// with noise of about 1% of the eddies. False if the other run had no such field.
    bool fill(Field field, bool on_faces) const;

private:
    /// The old modes at height z.
    std::vector<Complex> plane_at(const std::string& name, bool on_faces, double z) const;

    const io::CheckpointReader& checkpoint_;
    const Flow& flow_;
    Grid old_;
};

}  // namespace flumen::les
