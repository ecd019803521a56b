#include "solvers/xmhd/solve/dealt_systems.hpp"

#include <algorithm>
#include <numeric>

#include "exec/for_each.hpp"
#include "solvers/xmhd/solve/plane_layout.hpp"

namespace flumen::xmhd {
namespace {

linalg::SparsePattern repeated(const linalg::SparsePattern& one, int times) {
    linalg::SparsePattern all{.row_starts = {0}, .columns = {}, .is_complex = one.is_complex, .group_starts = {0}};
    all.columns.reserve(one.columns.size() * times);
    for (int copy = 0; copy < times; ++copy) {
        const auto append = [&](std::span<const int> from, std::vector<int>& to, int each) {
            for (const int index : from) to.push_back(index + copy * each);
        };
        append(std::span(one.row_starts).subspan(1), all.row_starts, one.row_starts.back());
        append(one.columns, all.columns, one.size());
        append(std::span(one.group_starts).subspan(1), all.group_starts, one.size());
    }
    return all;
}

std::ptrdiff_t end_of(const std::vector<comm::Message>& messages) {
    return messages.empty() ? 0 : messages.back().first + messages.back().count;
}

}  // namespace

DealtSystems::DealtSystems(const comm::Communicator& ranks, const linalg::SparsePattern& part, int rows, int systems)
    : ranks_(ranks),
      teams_(ranks.size(), systems),
      team_(teams_.leaders.owner(ranks.rank())),
      member_(ranks.rank() - teams_.leaders.first(team_)),
      own_systems_(member_ < teams_.size ? teams_.systems.count(team_) : 0),
      parts_(part.is_complex ? 2 : 1),
      exchange_(ranks) {
    require_indexable(ranks, static_cast<double>(part.columns.size()) * systems);
    if (ranks.size() == 1) {
        direct_ = linalg::make_direct_solver(ranks, repeated(part, systems));
        return;
    }
    entries_plan_ = plan(part.row_starts.back(), teams_.size);
    require_indexable(ranks, static_cast<double>(end_of(entries_plan_.receives)));
    rows_plan_ = plan(rows, 1);
    const linalg::SparsePattern sum = merge(part);
    MPI_Comm_split(ranks.handle(), own_systems_ > 0 ? team_ : MPI_UNDEFINED, member_, &team_handle_);
    if (own_systems_ == 0) return;
    direct_ = linalg::make_direct_solver(comm::Communicator(team_handle_), repeated(sum, own_systems_));
    entries_.resize(sum.columns.size() * own_systems_ * parts_);
    place_rows(part.size());
}

DealtSystems::~DealtSystems() {
    direct_.reset();
    // Freeing is collective, and the other ranks may not be unwinding with this one.
    if (team_handle_ != MPI_COMM_NULL && std::uncaught_exceptions() == 0) MPI_Comm_free(&team_handle_);
}

// The first `members` of each team share out the senders.
DealtSystems::Plan DealtSystems::plan(int items, int members) const {
    const comm::Shares senders{ranks_.size(), members};
    const auto counts = ranks_.all_gather(items);
    Plan made;
    for (int team = 0; team < teams_.count() && items > 0; ++team)
        made.sends.push_back({teams_.leaders.first(team) + senders.owner(ranks_.rank()),
                              std::ptrdiff_t{teams_.systems.first(team)} * items, teams_.systems.count(team) * items});
    for (int rank = senders.first(member_); member_ < members && rank < senders.first(member_ + 1); ++rank)
        if (counts[rank] > 0) made.receives.push_back({rank, end_of(made.receives), own_systems_ * counts[rank]});
    return made;
}

linalg::SparsePattern DealtSystems::merge(const linalg::SparsePattern& part) {
    const std::int64_t size = part.size();
    std::vector<std::int64_t> keys;  // row × size + column
    keys.reserve(part.columns.size());
    for (int row = 0; row < size; ++row)
        for (int entry = part.row_starts[row]; entry < part.row_starts[row + 1]; ++entry)
            keys.push_back(row * size + part.columns[entry]);
    Plan once = entries_plan_;
    for (auto& message : once.sends) message = {message.rank, 0, part.row_starts.back()};
    for (auto& message : once.receives)
        message = {message.rank, message.first / own_systems_, message.count / own_systems_};
    {
        exec::Array<std::int64_t> outbox;
        exec::Array<std::int64_t> inbox(end_of(once.receives));
        outbox.upload(keys);
        transpose(outbox.data(), once.sends, inbox.data(), once.receives, sizeof(std::int64_t));
        keys = inbox.download();
    }

    auto all = keys;
    std::ranges::stable_sort(all);  // a merge sort, which is quick on runs that are in order
    all.erase(std::unique(all.begin(), all.end()), all.end());
    linalg::SparsePattern sum{std::vector<int>(size + 1), {}, part.is_complex, part.group_starts};
    sum.columns.reserve(all.size());
    for (const std::int64_t key : all) {
        ++sum.row_starts[key / size + 1];
        sum.columns.push_back(static_cast<int>(key % size));
    }
    std::partial_sum(sum.row_starts.begin(), sum.row_starts.end(), sum.row_starts.begin());
    std::vector<int> places(keys.size());
    std::ranges::transform(keys, places.begin(), [&](std::int64_t key) {
        const int* row = &sum.row_starts[key / size];
        return static_cast<int>(std::lower_bound(all.begin() + row[0], all.begin() + row[1], key) - all.begin());
    });
    entry_places_.upload(places);
    return sum;
}

void DealtSystems::place_rows(int size) {
    std::vector<int> places;
    for (const auto& [rank, first, count] : rows_plan_.receives)
        for (int n = 0, rows = count / own_systems_; n < count; ++n)
            places.push_back(n / rows * size + static_cast<int>(first / own_systems_) + n % rows);
    row_places_.upload(places);
    arrived_.resize(places.size() * parts_);
    for (auto* vector : {&side_, &solution_}) vector->assign_bytes(std::size_t{1} * size * own_systems_ * parts_, 0);
}

void DealtSystems::transpose(const void* from, const std::vector<comm::Message>& sends, void* to,
                             const std::vector<comm::Message>& receives, std::size_t item_bytes) {
    exchange_.start(from, sends, to, receives, item_bytes);
    exchange_.finish();
}

void DealtSystems::factor(const double* entries) {
    if (ranks_.size() == 1) return direct_->factor(entries);
    {
        exec::Array<double> inbox(end_of(entries_plan_.receives) * parts_);
        transpose(entries, entries_plan_.sends, inbox.data(), entries_plan_.receives, parts_ * sizeof(double));
        entries_.assign_bytes(entries_.size(), 0);
        // One sender at a time, since two may bring the same entry.
        for (const comm::Message& message : entries_plan_.receives) {
            const int parts = parts_;
            const int count = message.count / own_systems_;
            const std::size_t stride = entries_.size() / own_systems_;
            const int* places = entry_places_.data() + message.first / own_systems_;
            const double* from = inbox.data() + message.first * parts;
            double* sums = entries_.data();
            exec::for_each("xmhd.add_entries", message.count, [=] FLUMEN_DEVICE(int n) {
                double* sum = sums + n / count * stride + std::ptrdiff_t{places[n % count]} * parts;
                for (int part = 0; part < parts; ++part) sum[part] += from[std::ptrdiff_t{n} * parts + part];
            });
        }
        exec::synchronize();
    }
    ranks_.together([&] {
        if (direct_) direct_->factor(entries_.data());
    });
}

void DealtSystems::solve(const double* b, double* x) {
    if (ranks_.size() == 1) return direct_->solve(b, x);
    const int parts = parts_;
    const int* places = row_places_.data();
    double* arrived = arrived_.data();
    double* side = side_.data();
    double* solution = solution_.data();
    transpose(b, rows_plan_.sends, arrived, rows_plan_.receives, parts * sizeof(double));
    exec::for_each("xmhd.to_systems", arrived_.count(),
                   [=] FLUMEN_DEVICE(int n) { side[places[n / parts] * parts + n % parts] = arrived[n]; });
    if (direct_) direct_->solve(side, solution);
    exec::for_each("xmhd.from_systems", arrived_.count(),
                   [=] FLUMEN_DEVICE(int n) { arrived[n] = solution[places[n / parts] * parts + n % parts]; });
    transpose(arrived, rows_plan_.receives, x, rows_plan_.sends, parts * sizeof(double));
}

}  // namespace flumen::xmhd
