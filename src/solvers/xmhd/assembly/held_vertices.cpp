#include "solvers/xmhd/assembly/held_vertices.hpp"

#include <algorithm>
#include <numeric>

#include "comm/shares.hpp"
#include "exec/for_each.hpp"

namespace flumen::xmhd {

Selection::Selection(int plane_count, int unknown_count, int dofs_each, Mask which)
    : planes(plane_count), unknowns(unknown_count), dofs(dofs_each) {
    for (int unknown = 0; unknown < unknowns; ++unknown)
        if (has_bit(which, unknown)) chosen[count++] = unknown;
}

HeldVertices::HeldVertices(const Mesh& mesh, const comm::Communicator& sharers)
    : sharers_(sharers),
      first_owned_(comm::Shares{mesh.vertex_count(), sharers.size()}.first(sharers.rank())),
      owned_(comm::Shares{mesh.vertex_count(), sharers.size()}.count(sharers.rank())),
      numbers_(owned_),
      places_(mesh.vertex_count(), -1),
      route_(sharers) {
    std::iota(numbers_.begin(), numbers_.end(), first_owned_);
    std::vector<bool> is_needed(mesh.vertex_count());
    const auto need = [&](int vertex) {
        is_needed[vertex] = true;
        if (const int twin = mesh.vertices()[vertex].twin; twin >= 0) is_needed[twin] = true;
    };
    std::ranges::for_each(numbers_, need);
    const comm::Shares triangles{mesh.triangle_count(), sharers.size()};
    for (int n = triangles.first(sharers.rank()); n < triangles.first(sharers.rank() + 1); ++n)
        std::ranges::for_each(mesh.triangles()[n], need);
    for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex)
        if (is_needed[vertex] && (vertex < first_owned_ || vertex >= first_owned_ + owned_)) numbers_.push_back(vertex);
    for (int place = 0; place < count(); ++place) places_[numbers_[place]] = place;
    if (sharers.size() > 1) plan_halo();
}

// The halo is in the order of its owners, which is that in which the route takes it.
void HeldVertices::plan_halo() {
    const std::vector halo(numbers_.begin() + owned_, numbers_.end());
    const comm::Shares vertices{static_cast<int>(places_.size()), sharers_.size()};
    std::vector<int> owners(halo.size());
    std::ranges::transform(halo, owners.begin(), [&](int vertex) { return vertices.owner(vertex); });
    exec::Array<int> destinations;
    destinations.upload(owners);
    route_.plan(destinations);
    exec::upload(route_.outbox<int>(comm::Route::Way::out), halo.data(), halo.size() * sizeof(int));
    route_.start();
    std::vector<int> served(route_.received());
    exec::download(served.data(), route_.finish<int>(), served.size() * sizeof(int));

    std::vector<int> starts(owned_ + 1);
    for (int& vertex : served) ++starts[(vertex -= first_owned_) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<int> arrivals(served.size());
    std::iota(arrivals.begin(), arrivals.end(), 0);
    std::ranges::stable_sort(arrivals, {}, [&](int arrival) { return served[arrival]; });
    served_.upload(served);
    arrivals_.upload(arrivals);
    arrival_starts_.upload(starts);
}

std::vector<double> HeldVertices::select(const std::vector<double>& of_all, int width) const {
    std::vector<double> of_held(numbers_.size() * width);
    for (std::ptrdiff_t place = 0; place < count(); ++place)
        std::copy_n(of_all.begin() + std::ptrdiff_t{numbers_[place]} * width, width, of_held.begin() + place * width);
    return of_held;
}

std::vector<double> HeldVertices::pad(const std::vector<double>& of_held, int width) const {
    std::vector<double> of_all(places_.size() * width);
    for (std::ptrdiff_t place = 0; place < count(); ++place)
        std::copy_n(of_held.begin() + place * width, width, of_all.begin() + std::ptrdiff_t{numbers_[place]} * width);
    return of_all;
}

std::vector<double> HeldVertices::gather(const std::vector<double>& of_held, int width) const {
    const comm::Shares vertices{static_cast<int>(places_.size()), sharers_.size()};
    std::vector<int> counts(sharers_.size());
    std::vector<int> starts(sharers_.size());
    for (int rank = 0; rank < sharers_.size(); ++rank) {
        counts[rank] = vertices.count(rank) * width;
        starts[rank] = vertices.first(rank) * width;
    }
    std::vector<double> of_all(places_.size() * width);
    MPI_Allgatherv(of_held.data(), owned_ * width, MPI_DOUBLE, of_all.data(), counts.data(), starts.data(), MPI_DOUBLE,
                   sharers_.handle());
    return of_all;
}

void HeldVertices::fill_halo(double* values, const Selection& selection) const {
    if (sharers_.size() == 1) return;
    const Selection part = selection;
    const int size = part.size();
    const int owned = owned_;
    const int* served = served_.data();
    auto* outbox = route_.outbox<double>(comm::Route::Way::back, size);
    exec::for_each("xmhd.pack_owned", std::int64_t{route_.received()} * size,
                   [=] FLUMEN_DEVICE(int n) { outbox[n] = values[part.index(served[n / size], n % size)]; });
    route_.start();
    const auto* inbox = route_.finish<double>();
    exec::for_each("xmhd.fill_halo", std::int64_t{route_.sent()} * size,
                   [=] FLUMEN_DEVICE(int n) { values[part.index(owned + n / size, n % size)] = inbox[n]; });
}

void HeldVertices::add_to_owners(double* values, const Selection& selection) const {
    if (sharers_.size() == 1) return;
    const Selection part = selection;
    const int size = part.size();
    const int owned = owned_;
    auto* outbox = route_.outbox<double>(comm::Route::Way::out, size);
    exec::for_each("xmhd.pack_halo", std::int64_t{route_.sent()} * size,
                   [=] FLUMEN_DEVICE(int n) { outbox[n] = values[part.index(owned + n / size, n % size)]; });
    route_.start();
    const auto* inbox = route_.finish<double>();
    const int* starts = arrival_starts_.data();
    const int* arrivals = arrivals_.data();
    exec::for_each("xmhd.add_to_owners", std::int64_t{owned} * size, [=] FLUMEN_DEVICE(int n) {
        for (int k = starts[n / size]; k < starts[n / size + 1]; ++k)
            values[part.index(n / size, n % size)] += inbox[std::ptrdiff_t{arrivals[k]} * size + n % size];
    });
}

}  // namespace flumen::xmhd
