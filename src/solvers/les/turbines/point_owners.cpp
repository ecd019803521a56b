#include "solvers/les/turbines/point_owners.hpp"

#include "exec/for_each.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"

namespace flumen::les {

PointOwners::PointOwners(const comm::Communicator& ranks, const Grid& grid, const LineFarm& farm)
    : exchange_(ranks), is_dealt_(farm.deals_points && ranks.size() > 1), count_(static_cast<int>(farm.points.size())) {
    if (!is_dealt_) return;
    const comm::Shares shares{count_, ranks.size()};
    first_ = shares.first(ranks.rank());
    count_ = shares.count(ranks.rank());
    const auto samples_for = [&](int holder, int owner) {
        if (shares.count(owner) == 0) return false;
        for (int turbine = farm.points[shares.first(owner)].turbine;
             turbine <= farm.points[shares.first(owner + 1) - 1].turbine; ++turbine)
            if (farm.reaches[turbine].cells(grid).within(slab_of(grid, holder, ranks.size())).count() > 0) return true;
        return false;
    };
    for (int rank = 0; rank < ranks.size(); ++rank) {
        if (samples_for(ranks.rank(), rank)) samples_out_.push_back({rank, shares.first(rank), shares.count(rank)});
        if (samples_for(rank, ranks.rank())) samples_in_.push_back({rank, std::ssize(samples_in_) * count_, count_});
        if (count_ > 0) loads_out_.push_back({rank, 0, count_});
        if (shares.count(rank) > 0) loads_in_.push_back({rank, shares.first(rank), shares.count(rank)});
    }
    parts_.resize(samples_in_.size() * count_);
    own_loads_.resize(count_);
}

void PointOwners::gather_samples(Sample* samples) {
    if (!is_dealt_)
        return exchange_.sum_each(reinterpret_cast<double*>(samples),
                                  count_ * static_cast<int>(sizeof(Sample) / sizeof(double)));
    exchange_.run(samples, samples_out_, parts_.data(), samples_in_);
    const Sample* parts = parts_.data();
    Sample* own = samples + first_;
    const int holders = static_cast<int>(samples_in_.size()), count = count_;
    exec::for_each("lines.gather", count, [=] FLUMEN_DEVICE(int point) {
        Sample sum{};
        for (int holder = 0; holder < holders; ++holder) {
            const Sample part = parts[holder * count + point];
            sum = {plus(sum.velocity, part.velocity), sum.weight + part.weight};
        }
        own[point] = sum;
    });
}

void PointOwners::share_loads(PointLoad* loads) {
    if (!is_dealt_) return;
    exec::copy(own_loads_.data(), loads + first_, count_ * sizeof(PointLoad));
    exchange_.run(own_loads_.data(), loads_out_, loads, loads_in_);
}

}  // namespace flumen::les
