// A named list of arrays over the same cells. Halos, checkpoints and snapshots each take one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "config/portable.hpp"
#include "exec/array.hpp"

namespace flumen::exec {

struct FieldInfo {
    std::string name;
    std::string unit;
};

/// A field set as kernels see it.
struct FieldView {
    double* data = nullptr;
    std::ptrdiff_t stride = 0;
    int count = 0;

    FLUMEN_INLINE double& operator()(int field, std::ptrdiff_t cell) const { return data[field * stride + cell]; }
};

class FieldSet {
public:
    FieldSet() = default;
    explicit FieldSet(std::vector<FieldInfo> fields) : fields_(std::move(fields)) {}

    const std::vector<FieldInfo>& fields() const { return fields_; }
    int count() const { return static_cast<int>(fields_.size()); }
    /// -1 if there is none of that name.
    int index_of(const std::string& name) const {
        const auto found = std::ranges::find(fields_, name, &FieldInfo::name);
        return found == fields_.end() ? -1 : static_cast<int>(found - fields_.begin());
    }

    /// Makes room for `cells` values a field, of which the first `keep` survive.
    void reserve(std::size_t cells, std::size_t keep = 0) {
        if (cells <= stride_) return;
        // Not a power of two, or the fields of one cell would compete for one set of a CPU's cache.
        const std::size_t stride = (cells + 511) / 512 * 512 + 96;
        keep = std::min(keep, stride_);
        if (keep == 0) release();
        Array<double> grown(stride * fields_.size());
        for (std::size_t field = 0; keep > 0 && field < fields_.size(); ++field)
            copy(grown.data() + field * stride, values_.data() + field * stride_, keep * sizeof(double));
        values_ = std::move(grown);
        stride_ = stride;
    }

    void release() {
        values_ = {};
        stride_ = 0;
    }

    void set_to_zero() { values_.assign_bytes(values_.size(), 0); }
    std::size_t capacity() const { return stride_; }
    FieldView view() const {
        return {const_cast<double*>(values_.data()), static_cast<std::ptrdiff_t>(stride_), count()};
    }

private:
    std::vector<FieldInfo> fields_;
    Array<double> values_;
    std::size_t stride_ = 0;
};

}  // namespace flumen::exec
