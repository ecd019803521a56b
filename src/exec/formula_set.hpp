// Users' formulas, made ready for kernels.
#pragma once

#include <vector>

#include "config/formula.hpp"
#include "exec/array.hpp"

namespace flumen::exec {

struct FormulaView {
    const config::Instruction* instructions = nullptr;
    const int* starts = nullptr;

    FLUMEN_INLINE double operator()(int which, const double* variables) const {
        return config::FormulaCode{instructions + starts[which], starts[which + 1] - starts[which]}(variables);
    }
};

/// Touches the device only when `view` is first called, so `flumen check` needs none.
class FormulaSet {
public:
    void add(const config::Formula& formula) {
        code_.insert(code_.end(), formula.instructions().begin(), formula.instructions().end());
        starts_.push_back(static_cast<int>(code_.size()));
    }

    int count() const { return static_cast<int>(starts_.size()) - 1; }
    FormulaView host_view() const { return {code_.data(), starts_.data()}; }

    FormulaView view() const {
        if (device_starts_.size() != starts_.size()) {
            device_code_.upload(code_);
            device_starts_.upload(starts_);
        }
        return {device_code_.data(), device_starts_.data()};
    }

private:
    std::vector<config::Instruction> code_;
    std::vector<int> starts_{0};
    mutable Array<config::Instruction> device_code_;
    mutable Array<int> device_starts_;
};

}  // namespace flumen::exec
