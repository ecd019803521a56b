#include "linalg/planes/mode_preconditioner.hpp"

#include <algorithm>
#include <numbers>

#include "linalg/planes/for_each_plane.hpp"

namespace flumen::linalg {
namespace {

using Way = comm::Route::Way;

/// Rank r gets the `count` values of each row from `r * step` on, of the `pitch` that a row has.
struct Slices {
    int rows;
    int first_row;
    int pitch;
    int step;
    int count;
};

/// Copies between this rank's rows and the slices for `items`, each of which is a row on its way to one rank.
template <bool gathers, class T>
void copy_slices(Slices slices, const int* items, int count, T* rows, T* packed) {
    for_each_plane("modes.transpose", count, slices.count, [=] FLUMEN_DEVICE(int n, int k) {
        const int along = items[n] / slices.rows * slices.step + k;
        T& value = rows[items[n] % slices.rows * slices.pitch + smaller(along, slices.pitch - 1)];
        if (gathers)
            packed[n * slices.count + k] = value;
        else if (along < slices.pitch)
            value = packed[n * slices.count + k];
    });
}

/// `all` gets this rank's slice of every rank's rows.
template <class T>
void spread(comm::Route& route, Slices slices, T* rows, T* all) {
    copy_slices<true>(slices, route.sent_items(), route.sent(), rows, route.outbox<T>(Way::out, slices.count));
    route.start();
    copy_slices<true>(slices, route.kept_items(), route.kept(), rows, all + slices.first_row * slices.count);
    const T* inbox = route.finish<T>();
    const std::size_t before = route.received_from_lower_ranks() * slices.count;
    exec::copy(all, inbox, before * sizeof(T));
    exec::copy(all + before + route.kept() * slices.count, inbox + before,
               (route.received() * slices.count - before) * sizeof(T));
}

template <class T>
void take_back(comm::Route& route, Slices slices, T* rows, T* all) {
    T* outbox = route.outbox<T>(Way::back, slices.count);
    const std::size_t before = route.received_from_lower_ranks() * slices.count;
    exec::copy(outbox, all, before * sizeof(T));
    exec::copy(outbox + before, all + before + route.kept() * slices.count,
               (route.received() * slices.count - before) * sizeof(T));
    route.start();
    copy_slices<false>(slices, route.kept_items(), route.kept(), rows, all + slices.first_row * slices.count);
    copy_slices<false>(slices, route.sent_items(), route.sent(), rows, const_cast<T*>(route.finish<T>()));
}

template <class T>
std::vector<T> rows_of_all_ranks(comm::Route& route, const PlaneLayout& layout, const std::vector<T>& own, int width) {
    exec::Array<T> rows;
    rows.upload(own);
    exec::Array<T> all(static_cast<std::size_t>(route.kept() + route.received()) * width);
    spread(route, {layout.rows(), layout.first(), width, 0, width}, rows.data(), all.data());
    return all.download();
}

}  // namespace

ModePreconditioner::ModePreconditioner(const PlaneMatrix& matrix, const double* diagonal, bool rescales,
                                       const std::optional<std::vector<int>>& chains)
    : matrix_(matrix),
      layout_(matrix.layout()),
      diagonal_(diagonal),
      rescales_(rescales),
      modes_(layout_.planes() / 2 + 1),
      share_(modes_) {
    const auto& starts = matrix.starts();
    const int rows = layout_.rows();
    for (int row = 0; row < rows; ++row) width_ = std::max(width_, 1 + starts[row + 1] - starts[row]);
    width_ = static_cast<int>(layout_.ranks().max(width_));

    std::vector<Place> places = matrix.places();
    std::vector<Reach> columns;
    for (int row = 0; row < rows; ++row) {
        columns.resize(columns.size() + width_, {row, 0});
        std::copy(matrix.columns().begin() + starts[row], matrix.columns().begin() + starts[row + 1],
                  columns.end() - width_ + 1);
    }
    if (matrix.couples_ranks() && !chains) {
        plan_transposes();
        for (Reach& column : columns) column.row = layout_.global_row(column.row);
        columns = rows_of_all_ranks(*route_, layout_, columns, width_);
        places = rows_of_all_ranks(*route_, layout_, places, 1);
        all_means_.resize(columns.size());
        transposed_.resize(places.size() * share_);
    }

    std::vector<Complex> turns;
    for (int n = 0; n < share_; ++n) {
        const int mode = std::min(route_ ? layout_.ranks().rank() * share_ + n : n, modes_ - 1);
        const double angle = 2 * std::numbers::pi * mode / layout_.planes();
        turns.push_back({std::cos(angle), std::sin(angle)});
    }
    if (chains)
        chains_.emplace(*chains, columns, width_, turns);
    else
        cholesky_.emplace(places, columns, width_, turns);
    if (layout_.planes() > 1) fft_.emplace(std::vector{layout_.planes()}, rows);
    means_.resize(static_cast<std::size_t>(rows) * width_);
    spectrum_.resize(static_cast<std::size_t>(rows) * modes_);
    entries_.resize(matrix.assembled_rows());
    scales_.resize(layout_.size());
}

void ModePreconditioner::plan_transposes() {
    share_ = (modes_ + layout_.ranks().size() - 1) / layout_.ranks().size();
    std::vector<int> destinations;
    for (int rank = 0; rank * share_ < modes_; ++rank) destinations.insert(destinations.end(), layout_.rows(), rank);
    exec::Array<int> on_device;
    on_device.upload(destinations);
    route_.emplace(layout_.ranks()).plan(on_device);
}

// The means are taken times the number of planes, which the two transforms then divide out.
void ModePreconditioner::factor() {
    const int planes = layout_.planes();
    const int width = width_;
    const int* start = matrix_.device_starts();
    const int rows = layout_.rows();
    double* entries = entries_.data();
    double* means = means_.data();
    matrix_.average(entries);
    for_each_plane("modes.arrange", rows, width, [=] FLUMEN_DEVICE(int row, int place) {
        const int entry = start[row] + place - 1;
        means[row * width + place] = entry < start[row + 1] ? planes * entries[place == 0 ? row : rows + entry] : 0;
    });
    if (route_) spread(*route_, {layout_.rows(), layout_.first(), width, 0, width}, means, all_means_.data());
    chains_ ? chains_->factor(means) : cholesky_->factor(route_ ? all_means_.data() : means);
    follow_diagonal();
}

// No term of a stencil joins more than four cells, so the mean's inverse is at least a quarter of its diagonal's.
// Taking away less than that keeps the sum definite. The factor 0.8 gave the fewest iterations in turbulence.
void ModePreconditioner::follow_diagonal() {
    const bool rescales = rescales_;
    const double most_taken = matrix_.kind() == StencilKind::paired ? 0.19 : 0.24;  // there a term joins five
    const int planes = layout_.planes();
    const int width = width_;
    const double* diagonal = diagonal_;
    const double* means = means_.data();
    double* scale = scales_.data();
    for_each_plane("modes.follow", layout_.rows(), planes, [=] FLUMEN_DEVICE(int row, int k) {
        const double mean = means[row * width] / planes;
        const double ratio = mean / diagonal[row * planes + k];
        scale[row * planes + k] = rescales ? std::sqrt(ratio) : larger(0.8 * (ratio - 1), -most_taken) / mean;
    });
}

void ModePreconditioner::apply(const double* vector, double* result) {
    const int size = layout_.size();
    const double* scale = scales_.data();
    Complex* spectrum = spectrum_.data();
    if (rescales_)
        exec::for_each("modes.scale", size, [=] FLUMEN_DEVICE(std::int64_t i) { result[i] = scale[i] * vector[i]; });
    const double* given = rescales_ ? result : vector;
    if (fft_)
        fft_->forward(given, spectrum);
    else
        exec::for_each("modes.widen", size, [=] FLUMEN_DEVICE(std::int64_t i) { spectrum[i] = {given[i], 0}; });

    const Slices slices{layout_.rows(), layout_.first(), modes_, share_, share_};
    if (route_) spread(*route_, slices, spectrum, transposed_.data());
    chains_ ? chains_->solve(spectrum) : cholesky_->solve(route_ ? transposed_.data() : spectrum);
    if (route_) take_back(*route_, slices, spectrum, transposed_.data());

    if (fft_)
        fft_->inverse(spectrum, result);
    else
        exec::for_each("modes.narrow", size, [=] FLUMEN_DEVICE(std::int64_t i) { result[i] = spectrum[i].re; });
    if (rescales_)
        exec::for_each("modes.unscale", size, [=] FLUMEN_DEVICE(std::int64_t i) { result[i] *= scale[i]; });
    else
        exec::for_each("modes.add", size, [=] FLUMEN_DEVICE(std::int64_t i) { result[i] += scale[i] * vector[i]; });
}

}  // namespace flumen::linalg
