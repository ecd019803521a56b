// The numbers in control() and info() are those of the MUMPS 5 users' guide.
#include <dmumps_c.h>
#include <zmumps_c.h>

#include "config/error.hpp"
#include "exec/device.hpp"
#include "linalg/direct/direct_solver.hpp"

namespace flumen::linalg::detail {
namespace {

enum Job : int { begin = -1, end = -2, analyse = 1, factorise = 2, substitute = 3 };

template <class Instance, class Scalar, void (*call)(Instance*)>
class Mumps : public DirectSolver {
public:
    Mumps(const comm::Communicator& ranks, const SparsePattern& pattern)
        : ranks_(ranks), columns_(pattern.columns), groups_(pattern.group_starts), side_(pattern.size()) {
        rows_.reserve(columns_.size());
        for (int row = 0; row < pattern.size(); ++row) rows_.resize(pattern.row_starts[row + 1], row + 1);
        for (auto* from_one : {&columns_, &groups_})
            for (int& index : *from_one) ++index;

        mumps_.par = 1;
        mumps_.comm_fortran = MPI_Comm_c2f(ranks.handle());
        run(begin);
        control(1) = control(2) = control(3) = -1;  // silent
        control(7) = 5;                             // METIS, which gives the same order every time
        control(18) = 3;                            // each rank brings a part of the matrix
        mumps_.n = pattern.size();
        mumps_.nnz_loc = std::ssize(columns_);
        mumps_.irn_loc = rows_.data();
        mumps_.jcn_loc = columns_.data();
        mumps_.rhs = side_.data();
        if (!groups_.empty()) {
            control(15) = 1;
            mumps_.nblk = static_cast<int>(groups_.size()) - 1;
            mumps_.blkptr = groups_.data();
        }
    }

    ~Mumps() override {
        // Ending is collective, and the other ranks may not be unwinding with this one.
        if (ranks_.size() == 1 || std::uncaught_exceptions() == 0) run(end);
    }

    void factor(const double* values) override {
        if constexpr (exec::on_gpu) {
            values_.resize(columns_.size());
            exec::download(values_.data(), values, values_.size() * sizeof(Scalar));
            values = reinterpret_cast<const double*>(values_.data());
        }
        mumps_.a_loc = reinterpret_cast<Scalar*>(const_cast<double*>(values));
        if (!is_analysed_) require(run(analyse));
        is_analysed_ = true;
        // Pivots that must wait make the factors larger than foreseen; 14 is the room for that, in percent.
        int status = run(factorise);
        while ((status == -8 || status == -9 || status == -17 || status == -20) && control(14) < 2000) {
            control(14) *= 2;
            status = run(factorise);
        }
        require(status);
    }

    void solve(const double* b, double* x) override {
        const std::size_t bytes = side_.size() * sizeof(Scalar);
        exec::download(side_.data(), b, bytes);
        require(run(substitute));
        MPI_Bcast(side_.data(), static_cast<int>(bytes / sizeof(double)), MPI_DOUBLE, 0, ranks_.handle());
        exec::upload(x, side_.data(), bytes);
    }

private:
    int& control(int number) { return mumps_.icntl[number - 1]; }
    int info(int number) const { return mumps_.infog[number - 1]; }

    int run(Job job) {
        mumps_.job = job;
        call(&mumps_);
        return info(1);
    }

    void require(int status) const {
        if (status == -6 || status == -10) throw RunError("the matrix is singular");
        if (status == -5 || status == -7 || status == -13)
            throw RunError("there is not enough memory for the LU factors; take a smaller mesh or more nodes");
        if (status < 0) throw RunError("MUMPS failed with INFOG(1) = {}, INFOG(2) = {}", status, info(2));
    }

    comm::Communicator ranks_;
    Instance mumps_{};
    std::vector<int> rows_;
    std::vector<int> columns_;
    std::vector<int> groups_;
    std::vector<Scalar> values_;
    std::vector<Scalar> side_;
    bool is_analysed_ = false;
};

}  // namespace

std::unique_ptr<DirectSolver> make_mumps(const comm::Communicator& ranks, const SparsePattern& pattern) {
    if (pattern.is_complex) return std::make_unique<Mumps<ZMUMPS_STRUC_C, ZMUMPS_COMPLEX, zmumps_c>>(ranks, pattern);
    return std::make_unique<Mumps<DMUMPS_STRUC_C, double, dmumps_c>>(ranks, pattern);
}

}  // namespace flumen::linalg::detail
