// The mesh and the vectors in a checkpoint.
#pragma once

#include "io/checkpoint.hpp"
#include "solvers/xmhd/equilibrium/fields.hpp"

namespace flumen::xmhd {

// The root writes all, and every rank reads all.
void save_mesh(io::CheckpointWriter& checkpoint, const Space& space);
Mesh load_mesh(const io::CheckpointReader& checkpoint);

/// Each unknown is an array of its own, so that a form may gain unknowns and still read older checkpoints.
void save_vector(io::CheckpointWriter& checkpoint, const std::string& name, const Space& space, const Vector& vector,
                 const std::vector<std::string>& unknowns = mhd_form().unknowns);
/// Collective. Into the space that it was saved from, on any ranks. Each reads only the vertices that it owns.
Vector resume_vector(const io::CheckpointReader& checkpoint, const std::string& name, const Space& space,
                     const std::vector<std::string>& unknowns = mhd_form().unknowns);
/// With all vertices.
HostVector load_vector(const io::CheckpointReader& checkpoint, const std::string& name,
                       const std::vector<std::string>& unknowns = mhd_form().unknowns);

/// Collective. Projects the unknowns in `which` from another mesh, whose polynomials go on a little past its wall.
HostVector transfer(const HostVector& stored, const Mesh& from, Projector& project, Mask which,
                    const Constraints& constraints);

}  // namespace flumen::xmhd
