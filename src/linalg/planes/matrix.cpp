#include "linalg/planes/matrix.hpp"

#include <algorithm>

#include "exec/lanes.hpp"
#include "linalg/planes/for_each_plane.hpp"

namespace flumen::linalg {
namespace {

/// So many neighbouring planes of a row, from `first` on. The groups before and after it begin at the other two.
template <int count>
struct Planes {
    int before;
    int first;
    int after;

    FLUMEN_INLINE Planes(int start, int planes)
        : before((start == 0 ? planes : start) - count),
          first(start),
          after(start + count == planes ? 0 : start + count) {}

    FLUMEN_INLINE auto read(const double* row, int shift = 0) const {
        if constexpr (count == 1) return row[shift == 0 ? first : (shift > 0 ? after : before)];
#ifndef __CUDACC__
        else {
            using L = exec::Lanes<count>;
            const auto own = L::load(row + first);
            if (shift > 0) return L::shuffle(own, L::load(row + after), [](int n) { return n + 1; });
            return shift == 0 ? own : L::shuffle(L::load(row + before), own, [](int n) { return n + count - 1; });
        }
#endif
    }
};

template <StencilKind kind>
struct Multiplication {
    StencilView stencil;
    PlaneMatrix::Product product;
    const double* coefficients;
    const double* mass;
    int planes;

    /// Returns its part of the sum.
    template <int count>
    FLUMEN_INLINE auto operator()(int row, Planes<count> group) const {
        const auto x = [&](int at, int shift) { return group.read(product.x + at * planes, shift); };
        const auto c = [&](int at, int shift) { return group.read(coefficients + at * planes, shift); };
        const auto own = x(row, 0);
        const auto given = product.given == nullptr ? decltype(own){} : group.read(product.given + row * planes);
        const auto result = given + product.sign * (stencil.outflow<kind>(row, x, c) +
                                                    product.mass_weight * group.read(mass + row * planes) * own);
        if constexpr (count == 1) product.result[row * planes + group.first] = result;
#ifndef __CUDACC__
        else
            exec::Lanes<count>::store(product.result + row * planes + group.first, result);
#endif
        return own * (result + given);
    }
};

#ifndef __CUDACC__
template <int count, class Work>
double sum_rows(const Work& work, int first, int last) {
    decltype(work(0, Planes<count>(0, 0))) sum{};
    for (int row = first; row < last; ++row)
        for (int k = 0; k < work.planes; k += count) sum += work(row, Planes<count>(k, work.planes));
    if constexpr (count == 1) {
        return sum;
    } else {
        double total = 0;
        for (int n = 0; n < count; ++n) total += sum[n];
        return total;
    }
}
#endif

template <StencilKind kind>
void launch(const Multiplication<kind>& work, int rows, comm::ExactSumView sums, int which) {
    const int share = std::max(1, (exec::on_gpu ? (rows * work.planes > 1e5 ? 512 : 128) : 2048) / work.planes);
    exec::for_each_tile("matrix.apply", (rows + share - 1) / share, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int first = team.tile * share;
        const int last = smaller(first + share, rows);
        const int planes = work.planes;
#ifdef __CUDACC__
        double sum = 0;
        team.for_each((last - first) * planes,
                      [&](unsigned i) { sum += work(first + i / planes, Planes<1>(i % planes, planes)); });
#else
        const double sum = planes % exec::most_lanes == 0
                               ? sum_rows<exec::most_lanes>(work, first, last)
                               : (planes % 4 == 0 ? sum_rows<4>(work, first, last) : sum_rows<1>(work, first, last));
#endif
        if (sums.data != nullptr) team.merge_sum(sum, [&](double part) { sums.add(which, part, team.tile); });
    });
}

}  // namespace

PlaneMatrix::PlaneMatrix(const PlaneLayout& layout, const Stencil& stencil, const double* coefficients)
    : layout_(layout), kind_(stencil.kind), coefficients_(coefficients), places_(stencil.places) {
    PlanePattern pattern(stencil, layout.rows_with_ghosts(), layout.planes());
    starts_ = std::move(pattern.starts);
    columns_ = std::move(pattern.columns);
    couples_ranks_ =
        layout.ranks().any(std::ranges::any_of(columns_, [&](Reach column) { return column.row >= layout.rows(); }));
    sides_.upload(stencil.sides);
    links_.upload(stencil.links);
    mass_.resize(layout.size());
    device_starts_.upload(starts_);
    term_starts_.upload(pattern.term_starts);
    terms_.upload(pattern.terms);
    means_.resize(layout.rows() + 2 * layout.rows_with_ghosts());
}

void PlaneMatrix::multiply(const Product& product, comm::ExactSumView sums, int which) const {
    if (couples_ranks_) layout_.exchange(product.x);
    const StencilView view{sides_.data(), links_.data(), layout_.rows_with_ghosts()};
    const auto run = [&](auto kind) {
        launch<decltype(kind)::value>({view, product, coefficients_, mass_.data(), layout_.planes()}, layout_.rows(),
                                      sums, which);
    };
    using Kind = StencilKind;
    if (kind_ == Kind::smoothing) run(std::integral_constant<Kind, Kind::smoothing>{});
    if (kind_ == Kind::diffusion) run(std::integral_constant<Kind, Kind::diffusion>{});
    if (kind_ == Kind::links) run(std::integral_constant<Kind, Kind::links>{});
    if (kind_ == Kind::sides_and_links) run(std::integral_constant<Kind, Kind::sides_and_links>{});
    if (kind_ == Kind::paired) run(std::integral_constant<Kind, Kind::paired>{});
}

void PlaneMatrix::fill(const double* coefficients, const double* mass, int rows, int planes, double* values) const {
    const int* term_start = term_starts_.data();
    const Weighted* terms = terms_.data();
    const int diagonals = layout_.rows();
    if (kind_ == StencilKind::smoothing)
        return for_each_plane("matrix.fill", rows, planes, [=] FLUMEN_DEVICE(int entry, int k) {
            const double weight = term_start[entry] < term_start[entry + 1] ? terms[term_start[entry]].weight : 0;
            values[std::int64_t{entry} * planes + k] = weight + (entry < diagonals ? mass[entry * planes + k] : 0);
        });
    sum_each_plane<double>("matrix.fill", rows, planes, [=] FLUMEN_DEVICE(int entry) {
        double* value = values + std::int64_t{entry} * planes;
        const double* own_mass = mass + (entry < diagonals ? entry * planes : 0);
        const double mass_weight = entry < diagonals ? 1 : 0;
        return series(
            term_start[entry], term_start[entry + 1], planes, [=](int j) { return terms[j].at.shift; },
            [=](int j, std::int64_t k) { return coefficients[terms[j].at.row * planes + k]; },
            [=](int j, int, double coefficient) { return terms[j].weight * coefficient; },
            [=](int k, double sum) { value[k] = sum + mass_weight * own_mass[k]; });
    });
}

void PlaneMatrix::average(double* values) const {
    const int planes = layout_.planes();
    const int rows = layout_.rows();
    const double* mass = mass_.data();
    const double* coefficients = coefficients_;
    double* means = means_.data();
    exec::for_each("matrix.average", kind_ == StencilKind::smoothing ? rows : means_.count(),
                   [=] FLUMEN_DEVICE(int row) {
                       const double* value = row < rows ? mass + row * planes : coefficients + (row - rows) * planes;
                       double sum = 0;
                       for (int k = 0; k < planes; ++k) sum += value[k];
                       means[row] = sum / planes;
                   });
    fill(means + rows, means, assembled_rows(), 1, values);
}

}  // namespace flumen::linalg
