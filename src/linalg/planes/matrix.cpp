#include "linalg/planes/matrix.hpp"

#include <algorithm>

#include "linalg/planes/for_each_plane.hpp"

namespace flumen::linalg {

PlaneMatrix::PlaneMatrix(const PlaneLayout& layout, const PlanePattern& pattern)
    : layout_(layout), places_(pattern.places()) {
    std::vector<int> term_starts{0};
    std::vector<Weighted> terms;
    for (const auto& row : pattern.entries()) {
        for (const auto& entry : row) {
            columns_.push_back(entry.column);
            terms.insert(terms.end(), entry.terms.begin(), entry.terms.end());
            term_starts.push_back(static_cast<int>(terms.size()));
        }
        starts_.push_back(static_cast<int>(columns_.size()));
    }
    couples_ranks_ =
        layout.ranks().any(std::ranges::any_of(columns_, [&](Reach column) { return column.row >= layout.rows(); }));
    device_starts_.upload(starts_);
    device_columns_.upload(columns_);
    term_starts_.upload(term_starts);
    terms_.upload(terms);
    values_.resize((layout.rows() + columns_.size()) * layout.planes());
    diagonal_.resize(layout.size());
}

void PlaneMatrix::fill(const double* coefficients) {
    const int planes = layout_.planes();
    const double* masses = values_.data();
    double* values = values_.data() + layout_.size();
    const int* term_start = term_starts_.data();
    const Weighted* terms = terms_.data();
    sum_each_plane<double>("matrix.fill", device_columns_.count(), planes, [=] FLUMEN_DEVICE(int entry) {
        double* value = values + std::int64_t{entry} * planes;
        return series(
            term_start[entry], term_start[entry + 1], planes, [=](int j) { return terms[j].at.shift; },
            [=](int j, std::int64_t k) { return coefficients[terms[j].at.row * planes + k]; },
            [=](int j, int, double coefficient) { return terms[j].weight * coefficient; },
            [=](int k, double sum) { value[k] = sum; });
    });
    const int* start = device_starts_.data();
    double* diagonal = diagonal_.data();
    sum_each_plane<double>("matrix.diagonal", layout_.rows(), planes, [=] FLUMEN_DEVICE(int row) {
        return series(
            start[row], start[row + 1], [=](std::int64_t j, int k) { return values[j * planes + k]; },
            [=](int k, double sum) { diagonal[row * planes + k] = masses[row * planes + k] - sum; });
    });
}

void PlaneMatrix::multiply(double* x, double mass_weight, double* result) const {
    if (couples_ranks_) layout_.exchange(x);
    const int planes = layout_.planes();
    const double* masses = values_.data();
    const double* values = masses + layout_.size();
    const int* start = device_starts_.data();
    const Reach* columns = device_columns_.data();
    sum_each_plane<double>("matrix.apply", layout_.rows(), planes, [=] FLUMEN_DEVICE(int row) {
        const int own = row * planes;
        return series(
            start[row], start[row + 1], planes, [=](int j) { return columns[j].shift; },
            [=](int j, std::int64_t k) { return x[columns[j].row * planes + k]; },
            [=](std::int64_t j, int k, double other) { return values[j * planes + k] * (other - x[own + k]); },
            [=](int k, double sum) { result[own + k] = sum + mass_weight * masses[own + k] * x[own + k]; });
    });
}

void PlaneMatrix::divide_by_diagonal(const double* x, double* result) const {
    const double* diagonal = diagonal_.data();
    exec::for_each("matrix.jacobi", layout_.size(),
                   [=] FLUMEN_DEVICE(std::int64_t i) { result[i] = x[i] / diagonal[i]; });
}

void PlaneMatrix::assemble(double* values) const {
    const std::size_t size = layout_.size();
    exec::copy(values, diagonal_.data(), size * sizeof(double));
    exec::copy(values + size, values_.data() + size, (values_.size() - size) * sizeof(double));
}

}  // namespace flumen::linalg
