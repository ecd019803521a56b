// The vertices of which a rank's vectors hold the numbers, on all planes.
//
// The sharers own runs of vertices and have runs of triangles. A rank holds its own vertices, and then its halo: the
// other corners of its triangles, and the twins of all those. A lone rank so holds all, in the mesh's order.
#pragma once

#include <vector>

#include "comm/route.hpp"
#include "config/portable.hpp"
#include "solvers/xmhd/forms/form.hpp"
#include "solvers/xmhd/mesh/mesh.hpp"

namespace flumen::xmhd {

/// Some of the unknowns of a vector whose vertices have [plane][unknown][dofs].
struct Selection {
    Selection(int plane_count, int unknown_count, int dofs_each, Mask which);

    FLUMEN_INLINE int size() const { return planes * count * dofs; }
    FLUMEN_INLINE std::ptrdiff_t index(std::ptrdiff_t place, int n) const {
        return ((place * planes + n / dofs / count) * unknowns + chosen[n / dofs % count]) * dofs + n % dofs;
    }

    int planes;
    int unknowns;
    int dofs;
    int count = 0;
    int chosen[8 * sizeof(Mask)]{};
};

class HeldVertices {
public:
    /// Collective.
    HeldVertices(const Mesh& mesh, const comm::Communicator& sharers);

    const comm::Communicator& sharers() const { return sharers_; }
    /// Their numbers in the mesh, by place.
    const std::vector<int>& numbers() const { return numbers_; }
    int count() const { return static_cast<int>(numbers_.size()); }
    /// Of a vertex of the mesh; -1 if it is not held.
    int place(int vertex) const { return places_[vertex]; }
    int first_owned() const { return first_owned_; }
    int owned() const { return owned_; }

    // On the host, with `width` numbers a vertex.

    /// From all vertices to the held ones.
    std::vector<double> select(const std::vector<double>& of_all, int width) const;
    /// Back, with zeros for those that are not held.
    std::vector<double> pad(const std::vector<double>& of_held, int width) const;
    /// Collective. Back, with the owners' numbers.
    std::vector<double> gather(const std::vector<double>& of_held, int width) const;

    // On the device, and collective. Each takes one message to each neighbour.

    void fill_halo(double* values, const Selection& selection) const;
    /// The owners add the halos' numbers to theirs, in the order of the ranks.
    void add_to_owners(double* values, const Selection& selection) const;

private:
    void plan_halo();

    comm::Communicator sharers_;
    int first_owned_;
    int owned_;
    std::vector<int> numbers_;
    std::vector<int> places_;
    mutable comm::Route route_;  // from the halo to its owners
    exec::Array<int> served_;    // the places of the vertices that arrive by it
    exec::Array<int> arrivals_;  // those, sorted by place
    exec::Array<int> arrival_starts_;
};

}  // namespace flumen::xmhd
