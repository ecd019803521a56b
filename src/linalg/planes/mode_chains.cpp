#include "linalg/planes/mode_chains.hpp"

#include <algorithm>

#include "linalg/planes/for_each_plane.hpp"

namespace flumen::linalg {
namespace {

using Factor = ModeChains::Factor;

struct Row {
    Factor factor;
    Complex value;
};

/// Calls `use(row, load(row))` for `count` rows from `from` on, by `way`. A GPU has only one thread for each chain and
/// mode, so it loads several rows before it needs the first.
template <class Load, class Use>
FLUMEN_INLINE void sweep(int from, int count, int way, const Load& load, const Use& use) {
    constexpr int batch = exec::on_gpu ? 8 : 1;
    for (int done = 0; done < count; done += batch) {
        decltype(load(0)) loaded[batch];
        FLUMEN_UNROLL
        for (int n = 0; n < batch; ++n) loaded[n] = load(from + way * smaller(done + n, count - 1));
        FLUMEN_UNROLL
        for (int n = 0; n < batch; ++n)
            if (done + n < count) use(from + way * (done + n), loaded[n]);
    }
}

}  // namespace

std::optional<std::vector<int>> ModeChains::find(const PlaneMatrix& matrix) {
    if (matrix.couples_ranks() && matrix.kind() != StencilKind::links) return std::nullopt;
    std::vector<int> starts{0};
    std::vector<int> far_rows;  // of the present chain, that are reached from before the row before them
    bool is_wider = false;
    for (int row = 0, last = 0; row < matrix.layout().rows(); ++row) {
        for (int entry = matrix.starts()[row]; entry < matrix.starts()[row + 1]; ++entry) {
            const int column = matrix.columns()[entry].row;
            if (column >= matrix.layout().rows()) continue;
            if (column > row + 1) far_rows.push_back(column);
            last = std::max(last, column);
        }
        if (last > row) continue;
        is_wider = is_wider || std::ranges::any_of(far_rows, [&](int far) { return far != row; });
        far_rows.clear();
        starts.push_back(row + 1);
    }
    return matrix.layout().ranks().any(is_wider) ? std::nullopt : std::optional(starts);
}

ModeChains::ModeChains(const std::vector<int>& starts, const std::vector<Reach>& columns, int width,
                       const std::vector<Complex>& turns)
    : width_(width), modes_(static_cast<int>(turns.size())) {
    starts_.upload(starts);
    columns_.upload(columns);
    turns_.upload(turns);
    factors_.resize(static_cast<std::size_t>(starts.back()) * modes_);
}

void ModeChains::factor(const double* values) {
    const int modes = modes_;
    const int width = width_;
    const int* starts = starts_.data();
    const Reach* columns = columns_.data();
    const Complex* turns = turns_.data();
    Factor* factors = factors_.data();
    // First the entries themselves, with the diagonal in the place of the pivot's inverse.
    const int rows = static_cast<int>(factors_.size() / modes);
    for_each_plane("chains.assemble", rows, modes, [=] FLUMEN_DEVICE(int row, int mode) {
        Factor entries{};
        for (int entry = row * width; entry < (row + 1) * width; ++entry) {
            const Reach to = columns[entry];
            const Complex below =
                values[entry] * Complex{to.shift == 0 ? 1 : turns[mode].re, -to.shift * turns[mode].im};
            if (to.row == row) entries.inverse_pivot += below.re;
            if (to.row == row + 1) entries.to_next = entries.to_next + below;
            if (to.row > row + 1 && to.row < rows) entries.to_last = entries.to_last + below;
        }
        factors[row * modes + mode] = entries;
    });
    for_each_plane("chains.factor", starts_.count() - 1, modes, [=] FLUMEN_DEVICE(int chain, int mode) {
        const int last = starts[chain + 1] - 1;
        Factor* own = factors + mode;
        Complex border{};
        double from_before = 0;
        double from_all = 0;
        const auto load = [&](int row) { return own[row * modes]; };
        sweep(starts[chain], last - starts[chain], 1, load, [&](int row, const Factor& entries) {
            const double inverse = 1 / (entries.inverse_pivot - from_before);
            const Complex next = row + 1 == last ? Complex{} : entries.to_next;
            border = border + (row + 1 == last ? entries.to_next : entries.to_last);
            own[row * modes] = {inverse * next, inverse * border, inverse};
            from_before = inverse * dot(next, next);
            from_all += inverse * dot(border, border);
            // The fill dies away along the chain, and would go on in subnormal numbers, which are slow.
            border = (inverse * inverse * dot(border, border) > 1e-60 ? -inverse : 0) * (border * conjugate(next));
        });
        own[last * modes].inverse_pivot = 1 / (own[last * modes].inverse_pivot - from_all);
    });
}

void ModeChains::solve(Complex* vector) {
    const int modes = modes_;
    const int* starts = starts_.data();
    const Factor* factors = factors_.data();
    for_each_plane("chains.solve", starts_.count() - 1, modes, [=] FLUMEN_DEVICE(int chain, int mode) {
        const int first = starts[chain];
        const int last = starts[chain + 1] - 1;
        Complex* own = vector + mode;
        Complex passed{};
        Complex end = own[last * modes];
        const auto load = [&](int row) { return Row{factors[row * modes + mode], own[row * modes]}; };
        sweep(first, last - first, 1, load, [&](int row, const Row& loaded) {
            const auto& [factor, given] = loaded;
            const Complex value = given - passed;
            own[row * modes] = value;
            passed = factor.to_next * value;
            end = end - factor.to_last * value;
        });
        end = factors[last * modes + mode].inverse_pivot * end;
        own[last * modes] = passed = end;
        sweep(last - 1, last - first, -1, load, [&](int row, const Row& loaded) {
            const auto& [factor, given] = loaded;
            passed =
                (factor.inverse_pivot * given - conjugate(factor.to_last) * end) - conjugate(factor.to_next) * passed;
            own[row * modes] = passed;
        });
    });
}

}  // namespace flumen::linalg
