#include "solvers/gk/parallel/decomposition.hpp"

#include <cmath>

#include "config/error.hpp"

namespace flumen::gk {
namespace {

AxisCounts place_of(int rank, const AxisCounts& parts) {
    AxisCounts place{};
    for (int which = axis::count - 1; which >= 0; rank /= parts[which--]) place[which] = rank % parts[which];
    return place;
}

comm::Communicator group_of(const comm::Communicator& ranks, int colour) {
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Comm_split(ranks.handle(), colour, ranks.rank(), &group);
    return comm::Communicator(group);
}

/// The values of the busiest rank, with those of its halos weighed by what they cost.
double cost_of(const AxisCounts& sizes, const AxisCounts& parts) {
    constexpr double halo_cost[] = {2, 6, 0.25, 0};  // short rows in v also waste the vector lanes
    double values = 1;
    double halos = 0;
    for (int which = 0; which < axis::count; ++which) {
        const int most = (sizes[which] + parts[which] - 1) / parts[which];
        values *= most;
        if (parts[which] > 1) halos += halo_cost[which] / most;
    }
    return values * (1 + halos);
}

}  // namespace

AxisCounts most_parts(const AxisCounts& sizes) {
    AxisCounts most = sizes;
    most[axis::velocity] /= 2;
    return most;
}

AxisCounts choose_split(const AxisCounts& sizes, const AxisCounts& wanted, int ranks, const std::string& place) {
    const AxisCounts most = most_parts(sizes);
    AxisCounts parts{};
    AxisCounts best{};
    const auto search = [&](const auto& self, int which, int left) -> void {
        if (which == axis::count) {
            if (left == 1 && (best[0] == 0 || cost_of(sizes, parts) < cost_of(sizes, best))) best = parts;
            return;
        }
        for (parts[which] = 1; parts[which] <= std::min(left, most[which]); ++parts[which])
            if (left % parts[which] == 0 && (wanted[which] == 0 || wanted[which] == parts[which]))
                self(self, which + 1, left / parts[which]);
    };
    search(search, 0, ranks);
    if (best[0] == 0)
        throw InputError(
            "{}: {} ranks cannot be used: their number must be a product of at most {} in planes, {} in v, {} in mu "
            "and "
            "{} in species{}",
            place, ranks, most[0], most[1], most[2], most[3],
            wanted == AxisCounts{} ? "" : ", with the factors given here. Zeros leave them free.");
    return best;
}

Decomposition::Decomposition(const comm::Communicator& ranks, const AxisCounts& sizes, const AxisCounts& parts)
    : sizes_(sizes),
      parts_(parts),
      place_(place_of(ranks.rank(), parts)),
      ranks_(ranks),
      same_planes_(group_of(ranks, place_[axis::plane])),
      same_velocities_(group_of(ranks, same_planes_.rank())) {}

Decomposition::~Decomposition() {
    for (MPI_Comm group : {same_planes_.handle(), same_velocities_.handle()}) MPI_Comm_free(&group);
}

int Decomposition::neighbour(int which, int step) const {
    if (place_[which] + step < 0 || place_[which] + step >= parts_[which]) return -1;
    for (int faster = which + 1; faster < axis::count; ++faster) step *= parts_[faster];
    return same_planes_.rank() + step;
}

void sum_on_host(const comm::Communicator& ranks, std::span<double> values) {
    if (ranks.size() > 1)
        MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                      ranks.handle());
}

}  // namespace flumen::gk
