// Registers: values on the block faces at which the level changes, on both sides, also across ranks.
#pragma once

#include "comm/requests.hpp"
#include "solvers/amr/mesh/view.hpp"

namespace flumen::amr {

/// The cells of a face are numbered along the other two axes, the lower axis fastest.
FLUMEN_INLINE int place_on_face(const Geometry& geometry, int axis, const Int3& at) {
    return (axis == 0 ? at[1] : at[0]) + ((axis == 2 ? at[1] : at[2]) << geometry.block_shift);
}

FLUMEN_INLINE Int3 cell_on_face(const Geometry& geometry, int face, int place) {
    const int normal = face % 2 == 0 ? 0 : geometry.block() - 1;
    const int first = place & (geometry.block() - 1);
    const int second = place >> geometry.block_shift;
    if (face < 2) return {normal, first, second};
    return face < 4 ? Int3{first, normal, second} : Int3{first, second, normal};
}

struct Registers {
    const int* of_face;  // [leaf][face]; -1 where the level does not change
    const int* faces;    // the reverse. The first `coarse_count` have finer neighbours
    const int* finer;    // [register][quadrant], for those
    int coarse_count;
    int own_count;
    int dimensions;
    int block_shift;
    int width;       // values a cell
    double* values;  // [register][value][place]

    FLUMEN_INLINE double& operator()(int number, int value, int place) const {
        return values[((std::int64_t{number} * width + value) << (block_shift * (dimensions - 1))) + place];
    }

    FLUMEN_INLINE bool has_finer(int number) const { return number >= 0 && number < coarse_count; }

    struct Corner {
        int number;
        int place;
    };

    /// The first of the finer faces that cover one face of a coarse cell.
    FLUMEN_INLINE Corner finer_corner(int number, int place) const {
        const int block = 1 << block_shift;
        const int first = 2 * (place & (block - 1));
        const int second = 2 * (place >> block_shift);
        return {finer[4 * number + (first >> block_shift) + 2 * (second >> block_shift)],
                (first & (block - 1)) + (second & (block - 1)) * block};
    }

    /// Calls `visit(register, place)` for each of them.
    template <class Visit>
    FLUMEN_INLINE void foreach_finer(int number, int place, const Visit& visit) const {
        const Corner fine = finer_corner(number, place);
        for (int n = 0; n < 2 * (dimensions - 1); ++n)
            visit(fine.number, fine.place + (n & 1) + (n >> 1 << block_shift));
    }
};

/// Asks for the register of a fine face.
struct FineFace {
    int face;   // leaf * face_count + face, on the supplying rank
    int entry;  // in `Registers::finer`
};

class Jumps {
public:
    explicit Jumps(const comm::Communicator& ranks) : requests_(ranks) {}

    /// Collective.
    void build(const TreeView& tree);

    /// Makes `storage` large enough for `width` values a cell.
    Registers registers(exec::Array<double>& storage, int width) const;
    /// Collective. Brings the fine side's values to the ranks of the coarse side.
    void exchange(const Registers& registers);

private:
    Geometry geometry_;
    int coarse_count_ = 0;
    exec::Array<int> starts_;
    exec::Array<int> of_face_;
    exec::Array<int> faces_;
    exec::Array<int> finer_;
    comm::Requests<FineFace> requests_;
};

}  // namespace flumen::amr
