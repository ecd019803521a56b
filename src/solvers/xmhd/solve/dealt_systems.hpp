// Several linear systems with one pattern, of which each rank brings a part. Every call is collective.
//
// The systems are dealt to teams of ranks, and a team factors its own as one block-diagonal matrix. So a solve is one
// transpose from rows to systems, the substitutions, and one back.
#pragma once

#include <memory>

#include "comm/exchange.hpp"
#include "comm/shares.hpp"
#include "linalg/direct/direct_solver.hpp"

namespace flumen::xmhd {

/// A team is one rank, unless there are twice as many ranks as systems. Ranks that are left over are in none.
struct Teams {
    Teams(int ranks, int system_count)
        : size(std::max(1, ranks / system_count)),
          systems{system_count, std::min(ranks, system_count)},
          leaders{ranks, systems.ranks} {}

    int count() const { return systems.ranks; }

    int size;
    comm::Shares systems;
    comm::Shares leaders;  // a team begins at the first rank of its share
};

class DealtSystems {
public:
    /// The ranks own runs of the rows in turn; this one has `rows`.
    DealtSystems(const comm::Communicator& ranks, const linalg::SparsePattern& part, int rows, int systems);
    ~DealtSystems();
    DealtSystems(const DealtSystems&) = delete;
    DealtSystems& operator=(const DealtSystems&) = delete;

    /// This rank's part, as [system][entry]. It must last while the factors are used.
    void factor(const double* entries);
    /// Both are [system][own row].
    void solve(const double* b, double* x);

private:
    /// A transpose: to each team the items of its systems, which arrive as [sender][system][item].
    struct Plan {
        std::vector<comm::Message> sends;
        std::vector<comm::Message> receives;
    };

    Plan plan(int items, int members) const;
    /// The sum of the parts that this rank receives.
    linalg::SparsePattern merge(const linalg::SparsePattern& part);
    void place_rows(int size);
    void transpose(const void* from, const std::vector<comm::Message>& sends, void* to,
                   const std::vector<comm::Message>& receives, std::size_t item_bytes);

    comm::Communicator ranks_;
    Teams teams_;
    int team_;
    int member_;
    int own_systems_;
    int parts_;  // two for complex numbers
    MPI_Comm team_handle_ = MPI_COMM_NULL;
    comm::Exchange exchange_;
    std::unique_ptr<linalg::DirectSolver> direct_;

    Plan entries_plan_;
    exec::Array<int> entry_places_;  // in one system, as [sender][entry]
    exec::Array<double> entries_;
    Plan rows_plan_;
    exec::Array<int> row_places_;  // of all that arrive
    exec::Array<double> arrived_;
    exec::Array<double> side_;
    exec::Array<double> solution_;
};

}  // namespace flumen::xmhd
